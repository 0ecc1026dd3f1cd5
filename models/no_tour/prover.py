"""Writes a certificate: the plainest argument that holds, a narrow order, or a SAT refutation."""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from models.backends.sat.solvers import new_solver
from models.errors import GaveUp, Unsupported
from models.no_tour.arguments import ARGUMENTS, Argument, find_reason
from models.no_tour.circuit import Proposals
from models.no_tour.verifier.certificate import CERTIFICATE, FORMULA, NAME, PROOF
from models.no_tour.verifier.drat import TourFormula
from models.no_tour.verifier.problem import (
    StoredProblem,
    pieces,
    stored_form,
    stored_problem,
    unstated_constraints,
)
from models.problem.problem import BASIC_CONSTRAINTS, Problem
from models.problem.reduction import cycle_graph
from models.search.frontier import frontier


def write_certificate(problem: Problem, folder: Path) -> bool:
    """Writes into an empty folder. False if there is a tour."""
    if constraints := unstated_constraints(problem):
        raise Unsupported(f"certificates do not cover problems with {constraints}")
    if reason := find_reason(problem, (*ARGUMENTS, Argument(_narrow_order, BASIC_CONSTRAINTS))):
        _write_document(problem, reason.kind, reason.evidence, folder)
        return True
    return (problem.closed or problem.n > 1) and write_refutation(problem, folder)


def write_refutation(problem: Problem, folder: Path) -> bool:
    """Writes a certificate of the kind `drat`. False if there is a tour."""
    stated = stored_problem(problem)
    cuts = _refuting_cuts(stated)
    if cuts is None:
        return False
    formula = TourFormula(stated, cuts)
    clauses = [clause for clause, _ in formula.clauses()]
    header = [f"c {NAME}", f"p cnf {formula.variables} {len(clauses)}"]
    _write(folder / FORMULA, header + [" ".join(map(str, [*clause, 0])) for clause in clauses])
    _write(folder / PROOF, _proof(clauses))
    _write_document(problem, "drat", {"cuts": [stated.numbers[cut] for cut in cuts]}, folder)
    return True


def _refuting_cuts(stated: StoredProblem) -> list[list[int]] | None:
    """Cuts are added for as long as the solver's answer falls into several cycles."""
    formula, edges = TourFormula(stated, []), stated.circuit_edges
    cuts: list[list[int]] = []
    with new_solver("cadical195") as solver:
        solver.append_formula([clause for clause, _ in formula.clauses()])
        while solver.solve():
            chosen = np.array(solver.get_model()[: len(edges)]) > 0
            cycles: dict[int, list[int]] = {}
            for vertex, cycle in enumerate(pieces(stated.circuit_size, edges[chosen]).tolist()):
                cycles.setdefault(cycle, []).append(vertex)
            if len(cycles) == 1:
                return None
            # The vertex that closes an open tour has no number, so its cycle cannot be written.
            found = sorted((cycle for cycle in cycles.values() if cycle[-1] < stated.n), key=len)
            for cut in found[:1] if len(cycles) == 2 else found:
                cuts.append(cut)
                solver.append_formula(formula.cut_clauses(cut))
    return cuts


def _proof(clauses: list[list[int]]) -> list[str]:
    """From a fresh solver: an incremental one logs the deletion of clauses that it later needs."""
    from pysat.solvers import Solver

    with Solver(name="cadical195", with_proof=True) as solver:
        solver.append_formula(clauses)
        solver.solve()
        lines: list[str] = solver.get_proof()
    return [*(lines[: lines.index("0")] if "0" in lines else lines), "0"]


def _write_document(problem: Problem, kind: str, evidence: dict[str, Any], folder: Path) -> None:
    version = 2 if problem.has_direction else 1
    head = {"certificate": NAME, "format": version, "problem": stored_form(problem), "kind": kind}
    entries = [
        f' "{key}": {json.dumps(value, default=lambda array: array.tolist())}'
        for key, value in (head | evidence).items()
    ]
    _write(folder / CERTIFICATE, ["{", ",\n".join(entries), "}"])


def _write(path: Path, lines: Iterable[str]) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{line}\n" for line in lines)


# Below this a SAT solver's proof comes as quickly, and other people's tools can check it.
_FEWEST_VERTICES = 41
# The verifier prunes less, so it needs several tries for each of these.
_MOST_STATES = 1_000_000


def imports(problem: Problem) -> tuple[str, ...]:
    """What to load before the clock starts."""
    return frontier.imports if problem.n >= _FEWEST_VERTICES else ()


def _narrow_order(problem: Problem) -> Proposals:
    """An order of the vertices in which dynamic programming has found no tour."""
    if not _FEWEST_VERTICES <= problem.n <= _MOST_STATES:
        return
    from models.search.frontier.layers import budget, count_cycles, is_plainly_without_cycle
    from models.search.frontier.order import plan_for

    graph = cycle_graph(problem)
    if is_plainly_without_cycle(graph):
        return
    with suppress(GaveUp):
        plan = plan_for(graph, use_mirror=False, most_states=_MOST_STATES)
        if not count_cycles(graph, plan, budget(_MOST_STATES)):
            yield "frontier", {"vertices": plan.order[plan.order < problem.n]}
