"""DIMACS: writing a formula, reading a solver's answer, and running a solver that is a program."""

import os
import re
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import IO

from models.backends.encoding import Legend
from models.backends.sat.formula import Formula
from models.backends.sat.solvers import FORMULA_FILE, RESULT_FILE
from models.errors import GaveUp, InputError, SolverFailed
from models.model.command import command_words, path_of_open_file
from models.model.tour_variables import TourVariables

_CLAIMS = {
    "SAT": "sat",
    "SATISFIABLE": "sat",
    "OPTIMUM FOUND": "sat",
    "UNSAT": "unsat",
    "UNSATISFIABLE": "unsat",
    "UNKNOWN": "unknown",
    "INDET": "unknown",
    "INDETERMINATE": "unknown",
}
_LITERALS = re.compile(r"(?:v\s+)?(-?[0-9]{1,10}(?:\s+-?[0-9]{1,10})*+)")
# CaDiCaL and Kissat repeat the header of the formula that they read.
_ECHOED_HEADER = re.compile(r"^c .*'p cnf ([0-9]{1,12}) ([0-9]{1,12})' header", re.MULTILINE)


def write_dimacs(
    file: IO[str],
    variables: int,
    clauses: Sequence[list[int]],
    comments: Iterable[str] = (),
    costs: Sequence[list[int]] = (),
) -> None:
    """With `costs`, it is weighted CNF for a MaxSAT solver: a soft clause for each literal."""
    file.writelines(map(_comment, comments))
    soft, weight = [], 1
    for cost in reversed(costs):
        soft += [f"{weight} {-literal} 0\n" for literal in cost]
        weight *= len(cost) + 1
    size = f"{variables} {len(clauses) + len(soft)}"
    file.write(f"p wcnf {size} {weight}\n" if costs else f"p cnf {size}\n")
    hard = [weight] if costs else []
    file.writelines(" ".join(map(str, [*hard, *clause, 0])) + "\n" for clause in clauses)
    file.writelines(soft)


def _comment(text: str) -> str:
    # A line break in a problem's name must not end the comment.
    return f"c {' '.join(text.splitlines())}".rstrip() + "\n"


def comments_on(formula: Formula, variables: TourVariables, legend: Legend) -> Iterator[str]:
    yield from legend.heading
    yield "To read a solver's answer, repeat the export with --decode FILE in place of --out."
    yield ""
    yield "Variables. An auxiliary one is, say, a carry or part of an at-most-one constraint."
    name = legend.vertex_name
    for pair, variable in variables.items():
        yield f"{variable}: {variables.meaning(pair, name)}"
    for vertex, skip in formula.skips.items():
        yield f"{skip}: {name(vertex)} is left out"
    for block, vertex, meaning in formula.legend:
        if block:
            yield f"{_numbers(block)}: for {name(vertex)}, {meaning}"
    named = {*map(abs, variables.values()), *formula.skips.values()}
    named.update(*(block for block, _, _ in formula.legend))
    families = formula.owners()[0]
    for (is_named, family), alike in groupby(
        range(1, formula.top + 1), lambda variable: (variable in named, families[variable - 1])
    ):
        if not is_named:
            meaning = "of the encoding" if family is None else f"in the family '{family}'"
            yield f"{_numbers(list(alike))}: auxiliary, {meaning}"


def _numbers(block: Sequence[int]) -> str:
    return f"{block[0]}..{block[-1]}" if len(block) > 1 else str(block[0])


# A small formula for a person to read: named variables, and clauses under their constraints.


_MOST_CLAUSES = 50_000


def explained(
    formula: Formula, variables: TourVariables, legend: Legend
) -> Iterator[str | tuple[str, list[int]]]:
    """Lines of text. One that states a clause comes with that clause."""
    if len(formula.clauses) > _MOST_CLAUSES:
        raise InputError(
            f"--explain is for up to {_MOST_CLAUSES:,} clauses, and this formula has "
            f"{len(formula.clauses):,}: try a board such as 3x4"
        )
    names = {x: f"[{variables.meaning(pair, legend.vertex_name)}]" for pair, x in variables.items()}
    letters: dict[str, str] = {}
    for block, vertex, meaning in formula.legend:
        letter = letters.setdefault(
            meaning, f"{'pqrstuvw'[len(letters) % 8]}{len(letters) // 8 or ''}"
        )
        names |= {x: f"{letter}({legend.vertex_name(vertex)})[{i}]" for i, x in enumerate(block)}

    def worded(literal: int) -> str:
        if literal in names:
            return names[literal]
        return f"not {worded(-literal)}" if literal < 0 else f"aux{literal}"

    yield from legend.heading
    yield ""
    yield "A variable in brackets spells the tour, and is true if what it says holds."
    for meaning, letter in letters.items():
        yield f"{letter}(v)[0], {letter}(v)[1], ... say of v: {meaning}"
    yield "An aux variable is a helper, such as a carry or a part of an at-most-one constraint."

    groups = [(name, family.constraints) for name, family in formula.by_family().items()]
    for name, indices in sorted((g for g in groups if g[1]), key=lambda group: group[1][0]):
        clauses = [formula.clauses[index] for index in indices]
        count = "1 clause" if len(clauses) == 1 else f"{len(clauses):,} clauses"
        yield ""
        yield f"== {'in no named constraint' if name is None else name}: {count} =="
        for clause in clauses:
            yield " or ".join(map(worded, clause)) or "false", clause
    for cost in formula.costs:
        yield ""
        yield "== as few as possible are true =="
        yield ", ".join(map(worded, cost))


def write_explained(
    file: IO[str], formula: Formula, lines: Iterable[str | tuple[str, list[int]]]
) -> None:
    file.write(f"p cnf {formula.top} {len(formula.clauses)}\n")
    for line in lines:
        if isinstance(line, str):
            file.write(_comment(line))
        else:
            file.write(_comment(line[0]) + " ".join(map(str, [*line[1], 0])) + "\n")


# Reading a solver's answer.


@dataclass(frozen=True)
class SolverAnswer:
    """`claim` is sat, unsat or unknown. `header` is the formula's size, if the solver gave it."""

    claim: str
    literals: list[int]
    header: tuple[int, int] | None = None

    def in_order(self, variables: int) -> list[int]:
        """A literal for each variable. Some solvers list the true ones alone."""
        true = set(self.literals)
        return [v if v in true else -v for v in range(1, variables + 1)]


def read_answer(text: str) -> SolverAnswer:
    """Reads the competition's style (`s` and `v` lines) and MiniSat's. Other lines are chatter."""
    claims, on_v_lines, bare = set(), list[int](), list[int]()
    for line in map(str.strip, _as_from_a_sat_solver(text).splitlines()):
        # Some versions of CaDiCaL give up in a comment.
        if claim := _CLAIMS.get(re.sub(r"^S\s+|^C\s+(?=UNKNOWN$)", "", line.upper())):
            claims.add(claim)
        elif match := _LITERALS.fullmatch(line):
            (on_v_lines if line[0] == "v" else bare).extend(map(int, match[1].split()))
        elif line.startswith("v ") and line != "v -":
            raise InputError(f"a line of values is cut short or garbled: '...{line[-30:]}'")
        elif line.startswith(("p cnf", "p wcnf")):
            raise InputError("this is a formula, not a solver's answer to one")
    literals = on_v_lines or bare
    if len(claims) > 1 or (on_v_lines and claims - {"sat"}):
        raise InputError("the answer contradicts itself, or holds several answers")
    # Glucose's result file has the values alone.
    if not claims and not on_v_lines and not (len(bare) > 1 and bare[-1] == 0):
        raise InputError(
            "there is no complete answer in it: no 's SATISFIABLE', 's UNSATISFIABLE', "
            "'SAT' or 'UNSAT' line"
        )
    header = _ECHOED_HEADER.search(text)
    size = (int(header[1]), int(header[2])) if header else None
    claim = claims.pop() if claims else "sat"
    if claim != "sat":
        return SolverAnswer(claim, [], size)
    if not literals:
        raise InputError("the answer says satisfiable, but gives no values")
    if literals[-1] != 0:
        raise InputError("the answer is cut short: its values do not end with 0")
    if literals.count(0) > 1:
        raise InputError("the answer holds several assignments")
    return SolverAnswer(claim, literals[:-1], size)


def _as_from_a_sat_solver(text: str) -> str:
    """A MaxSAT solver prints its cost, and then bits or else literals without a closing 0."""
    values = re.findall(r"^v\s+(.*\S)", text, re.MULTILINE)
    if not values or not re.search(r"^(o\s+[0-9]+|s OPTIMUM FOUND)\s*$", text, re.MULTILINE):
        return text
    words = " ".join(values).split()
    if re.fullmatch("[01]+", bits := "".join(words)):
        words = [str(number) for number, bit in enumerate(bits, 1) if bit == "1"]
    return "v " + " ".join(word for word in words if word != "0") + " 0"


def check_answer(answer: SolverAnswer, variables: int, clauses: Sequence[list[int]]) -> None:
    """Raises InputError unless the answer fits this formula, and any assignment satisfies it."""
    other = "the answer belongs to another formula"
    if answer.header not in (None, (variables, len(clauses))):
        assert answer.header
        raise InputError(
            f"{other}: the solver read {answer.header[0]:,} variables and {answer.header[1]:,} "
            f"clauses, and this one has {variables:,} and {len(clauses):,}"
        )
    if answer.claim != "sat":
        return
    true = set(answer.literals)
    highest = max(map(abs, true), default=0)
    if highest > variables:
        raise InputError(f"{other}: it sets variable {highest}, and this one has {variables}")
    if both := next((abs(literal) for literal in true if -literal in true), None):
        raise InputError(f"the answer makes variable {both} both true and false")
    true = set(answer.in_order(variables))
    for number, clause in enumerate(clauses, 1):
        if true.isdisjoint(clause):
            raise InputError(f"{other}, or is incomplete: it does not satisfy clause {number}")


# A DIMACS solver program in place of a built-in solver: the `command=` option.
#
# The files have no name in any folder, so none is left behind when a run is killed.


# CryptoMiniSat gives up with 15.
_EXIT_STATUSES = {"sat": (0, 10), "unsat": (0, 20), "unknown": (0, 15)}
_EFFORT = re.compile(r"^(?:c +)?(conflicts|decisions|propagations) *: +(\S+)", re.MULTILINE)


def run_program(
    command: str, variables: int, clauses: Sequence[list[int]]
) -> tuple[list[int] | None, dict[str, int]]:
    """An assignment that satisfies the clauses, or None if the program says that there is none."""
    finished, output = _run(command_words(command), variables, clauses)
    status = finished.returncode
    try:
        answer = read_answer(output)
        check_answer(answer, variables, clauses)
        if status not in _EXIT_STATUSES[answer.claim]:
            raise InputError(f"that does not go with its answer, {answer.claim}")
    except InputError as error:
        last_words = _text(finished.stderr).strip().splitlines()[-1:]
        said = "".join(f" (it said: {line[:200]})" for line in last_words)
        raise SolverFailed(f"'{command}' ended with status {status}, and {error}{said}") from None
    if answer.claim == "unknown":
        raise GaveUp(f"'{command}' stopped without an answer")
    # The last figure of each name counts, unless it is rounded, as in 34K.
    figures = dict(_EFFORT.findall(_text(finished.stdout))).items()
    effort = {name: int(text) for name, text in figures if re.fullmatch(r"[0-9]{1,18}", text)}
    return answer.in_order(variables) if answer.claim == "sat" else None, effort


def _run(
    words: list[str], variables: int, clauses: Sequence[list[int]]
) -> tuple["subprocess.CompletedProcess[bytes]", str]:
    with (
        tempfile.TemporaryFile("w+", encoding="utf-8", newline="\n") as formula,
        tempfile.TemporaryFile() as result,
    ):
        write_dimacs(formula, variables, clauses)
        formula.seek(0)
        has_result_file = any(RESULT_FILE in word for word in words[1:])
        if os.name != "nt" and not any(FORMULA_FILE in word for word in words[1:]):
            words = [*words, FORMULA_FILE]
        arguments = [
            word.replace(FORMULA_FILE, path_of_open_file(formula)).replace(
                RESULT_FILE, path_of_open_file(result)
            )
            for word in words[1:]
        ]
        finished = subprocess.run(
            [words[0], *arguments],
            stdin=formula,
            capture_output=True,
            pass_fds=() if os.name == "nt" else (formula.fileno(), result.fileno()),
            check=False,
        )
        result.seek(0)
        return finished, _text(result.read() if has_result_file else finished.stdout)


def _text(output: bytes) -> str:
    return output.decode("utf-8", errors="replace")
