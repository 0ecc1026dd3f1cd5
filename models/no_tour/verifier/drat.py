"""Checks a SAT solver's refutation.

It builds the formula that every tour satisfies, compares the stored CNF with it, and has dratify
check the proof against the one that it built.
"""

from collections.abc import Iterator
from itertools import combinations, zip_longest
from pathlib import Path
from typing import Any

from models.no_tour.verifier.problem import (
    Conclusion,
    InvalidCertificate,
    StoredProblem,
    counted,
    require,
)

_LONGEST_LINE = 2**26


class TourFormula:
    """As docs/certificates.md defines it. Stored certificates depend on every clause."""

    def __init__(self, problem: StoredProblem, cuts: list[list[int]]) -> None:
        require(problem.missing_edge() is None, "a required edge is no edge, and has no variable")
        self.problem, self.cuts = problem, cuts
        self.edges: list[list[int]] = problem.circuit_edges.tolist()
        self.variables_at: list[list[int]] = [[] for _ in range(problem.circuit_size)]
        for index, edge in enumerate(self.edges):
            for vertex in edge:
                self.variables_at[vertex].append(index + 1)
        counters = sum(len(xs) + 1 for xs in self.variables_at if len(xs) > 9)
        self.variables = len(self.edges) + 2 * counters
        if problem.has_direction:
            self.variables += 2 * len(self.edges)

    def clauses(self) -> Iterator[tuple[list[int], str]]:
        """Each clause in the format's order, and what it is for."""
        unused = len(self.edges) + 1
        for xs in self.variables_at:
            if len(xs) > 9:
                clauses = _count_to_two(xs, unused)
                unused += 2 * len(xs) + 2
            else:
                clauses = _all_but_one(xs) + [[-x for x in trio] for trio in combinations(xs, 3)]
            yield from ((clause, "a degree clause") for clause in clauses)
        for variable, (u, v) in enumerate(self.edges, 1):
            if (u, v) in self.problem.circuit_required:
                yield [variable], "a required edge"
        if self.problem.has_direction:
            yield from ((clause, "a direction clause") for clause in self._direction(unused))
        for number, cut in enumerate(self.cuts, 1):
            yield from ((clause, f"a clause of cut {number}") for clause in self.cut_clauses(cut))

    def _direction(self, first: int) -> Iterator[list[int]]:
        """Of the two edges at each vertex, the tour leaves by one and arrives by the other."""
        problem = self.problem
        allowed = set(map(tuple, problem.arcs.tolist()))
        leaving: list[list[int]] = [[] for _ in self.variables_at]
        arriving: list[list[int]] = [[] for _ in self.variables_at]
        for index, (u, v) in enumerate(self.edges):
            forth, back = first + 2 * index, first + 2 * index + 1
            yield [-forth, -back]
            for arc, tail, head in ((forth, u, v), (back, v, u)):
                yield [-arc, index + 1]
                if v < problem.n and (tail, head) not in allowed:
                    yield [-arc]
                if (tail, head) in problem.circuit_moves:
                    yield [arc]
                leaving[tail].append(arc)
                arriving[head].append(arc)
        yield from leaving
        yield from arriving

    def cut_clauses(self, cut: list[int]) -> list[list[int]]:
        # An edge with both ends in the cut is toggled twice.
        leaving: set[int] = set()
        for vertex in cut:
            leaving.symmetric_difference_update(self.variables_at[vertex])
        xs = sorted(leaving)
        return [xs] if len(xs) > 24 else _all_but_one(xs)


def _all_but_one(xs: list[int]) -> list[list[int]]:
    """At least two of xs are true."""
    return [xs[:i] + xs[i + 1 :] for i in range(max(len(xs), 1))]


def _count_to_two(xs: list[int], first: int) -> list[list[int]]:
    """Exactly two of xs are true. a[i] and b[i]: at least one, at least two, of the first i."""
    a = range(first, first + 2 * len(xs) + 2, 2)
    b = [variable + 1 for variable in a]
    clauses = [[-a[0]], [-b[0]]]
    for i, x in enumerate(xs, 1):
        clauses += [
            [-x, a[i]],
            [-a[i - 1], a[i]],
            [-a[i], a[i - 1], x],
            [-x, -a[i - 1], b[i]],
            [-b[i - 1], b[i]],
            [-b[i], b[i - 1], x],
            [-b[i], a[i - 1]],
            [-x, -b[i - 1]],
        ]
    return [*clauses, [b[-1]]]


def check_refutation(
    problem: StoredProblem, stored_cuts: Any, cnf: Path, proof: Path
) -> Conclusion:
    cuts = [cut.tolist() for cut in problem.cut_list(stored_cuts)]
    for path in (cnf, proof):
        require(path.is_file(), f"{path.name} is missing")
    # A short file cannot make us build a formula of gigabytes.
    require(cnf.stat().st_size >= len(problem.edges), f"{cnf.name} is too short for this problem")
    formula = TourFormula(problem, cuts)
    clauses = _matching_clauses(formula, cnf)
    added = _check_proof(formula.variables, clauses, proof)
    return Conclusion(
        f"a DRAT proof of {counted(added, 'step')} refutes the formula of "
        f"{counted(formula.variables, 'variable')} and {counted(len(clauses), 'clause')}, "
        f"with {counted(len(cuts), 'cut')}, that every tour would satisfy"
    )


def _matching_clauses(formula: TourFormula, path: Path) -> list[list[int]]:
    lines = _lines(path)
    _, header = next(lines, (0, []))
    require(header[:2] == [b"p", b"cnf"], f"{path.name} does not begin with 'p cnf'")
    clauses = []
    for line, rebuilt in zip_longest(lines, formula.clauses()):
        if line is None:
            raise InvalidCertificate(f"{path.name} ends early: {rebuilt[1]} is missing")
        place = f"{path.name}, line {line[0]}"
        if rebuilt is None:
            raise InvalidCertificate(f"{place}: the problem and the cuts do not give this clause")
        if sorted(_literals(line[1], place)) != sorted(rebuilt[0]):
            raise InvalidCertificate(
                f"{place}: the problem and the cuts give {rebuilt[1]} that differs"
            )
        clauses.append(rebuilt[0])
    require(
        header[2:] == [b"%d" % formula.variables, b"%d" % len(clauses)],
        f"the header of {path.name} should be 'p cnf {formula.variables} {len(clauses)}'",
    )
    return clauses


def _check_proof(variables: int, clauses: list[list[int]], path: Path) -> int:
    """Returns the number of clauses that the proof adds."""
    from dratify import CNF, DRATChecker, from_dimacs

    cnf = CNF(variables)
    for clause in clauses:
        cnf.add_dimacs(clause)
    # dratify keeps a unit after its reason is deleted, and then takes the unit's negation for a
    # RAT step, which "refutes" satisfiable formulas. Steps by unit propagation alone are sound.
    checker = DRATChecker(cnf, check_rat=False)
    added = 0
    for number, words in _lines(path):
        place = f"{path.name}, line {number}"
        deletes = words[0] == b"d"
        literals = _literals(words[deletes:], place)
        require(all(abs(x) <= variables for x in literals), f"{place}: no such variable")
        require(
            checker.check_step("d" if deletes else "a", [from_dimacs(x) for x in literals]),
            f"{place}: this clause does not follow from the earlier ones by unit propagation",
        )
        added += not deletes
        if not deletes and not literals:
            return added
    raise InvalidCertificate(f"{path.name} ends before the empty clause")


def _lines(path: Path) -> Iterator[tuple[int, list[bytes]]]:
    """The number and the words of each line that is neither blank nor a comment."""
    with path.open("rb") as file:
        for number, line in enumerate(iter(lambda: file.readline(_LONGEST_LINE), b""), 1):
            require(len(line) < _LONGEST_LINE, f"{path.name}, line {number} is too long")
            words = line.removeprefix(b"\xef\xbb\xbf").split()
            if words and not words[0].startswith(b"c"):
                yield number, words


def _literals(words: list[bytes], place: str) -> list[int]:
    try:
        literals = [int(word) for word in words]
    except ValueError:
        raise InvalidCertificate(f"{place}: a clause in plain ASCII text is expected") from None
    require(literals[-1:] == [0], f"{place}: the clause is cut off before its final 0")
    require(0 not in literals[:-1], f"{place}: one clause a line is expected")
    return literals[:-1]
