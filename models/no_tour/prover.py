"""Writes a certificate, with the first kind of evidence that it finds.

It tries the arguments, then weights from the linear relaxation, then a narrow order for dynamic
programming, and last a SAT solver, which alone settles every problem.
"""

import json
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from models.backends.sat.solvers import new_solver
from models.errors import GaveUp, Unsupported
from models.model.command import file_digest
from models.model.run import to_the_end
from models.no_tour.arguments import Argument, find_reason
from models.no_tour.circuit import Circuit, Proposals
from models.no_tour.verifier.certificate import CERTIFICATE, FORMULA, NAME, PROOF, format_of
from models.no_tour.verifier.drat import TourFormula
from models.no_tour.verifier.problem import (
    StoredProblem,
    pieces,
    stored_form,
    stored_problem,
    unstated_constraints,
    vertex_numbers,
)
from models.problem.problem import BASIC_CONSTRAINTS, Problem
from models.problem.reduction import cycle_graph
from models.search.frontier.layers import budget, count_cycles, is_plainly_without_cycle
from models.search.frontier.order import plan_for

# The formula names the digest of its proof in a comment, since not every DRAT checker takes one.
PROOF_DIGEST = f"c {PROOF} has the SHA-256 digest "

# Up to here a SAT solver's proof comes as quickly, and other people's tools can check it.
_MOST_VERTICES_FOR_SAT_AT_ONCE = 40
# More than sat-lazy relaxes, so that what it refutes there gets a certificate.
_MOST_EDGES_TO_RELAX = 20_000
# The verifier prunes less, so it needs several tries for each of these.
_MOST_STATES = 1_000_000


def imports(problem: Problem) -> tuple[str, ...]:
    """What to load before the clock starts."""
    for_sat = "scipy.sparse.csgraph", "pysat.solvers", "dratify"
    if problem.n <= _MOST_VERTICES_FOR_SAT_AT_ONCE:
        return for_sat
    return (*for_sat, "models.kernels.relaxation")


def write_certificate(problem: Problem, folder: Path) -> bool:
    """Writes into an empty folder. False if there is a tour."""
    if constraints := unstated_constraints(problem):
        raise Unsupported(f"there are no certificates for problems with {constraints}")
    if problem.n == 1 and not problem.closed:
        return False
    reason = find_reason(problem)
    if reason is None and problem.n > _MOST_VERTICES_FOR_SAT_AT_ONCE:
        if write_weights(problem, folder):
            return True
        reason = find_reason(problem, [Argument(_narrow_order, BASIC_CONSTRAINTS)])
    if reason is None:
        return write_refutation(problem, folder)
    _write_document(problem, reason.kind, reason.evidence, folder)
    return True


def write_weights(problem: Problem, folder: Path) -> bool:
    """Writes a certificate of the kind `weights`. False says nothing."""
    from models.kernels.relaxation import refute_by_relaxation

    if len(problem.graph.edge_array) > _MOST_EDGES_TO_RELAX:
        return False
    circuit, numbers = Circuit(problem), vertex_numbers(problem)
    try:
        weights = to_the_end(refute_by_relaxation(circuit.graph, circuit.required))
    except GaveUp:
        return False
    # The vertex that closes an open tour has no number, so a cut is written by its other side.
    vertices = np.arange(problem.n)
    cuts = [np.setdiff1d(vertices, cut) if problem.n in cut else cut for cut in weights.cuts]
    order = [*np.argsort(numbers), *range(problem.n, circuit.graph.n)]
    evidence = {
        "weights": weights.of_vertices[order],
        "cuts": [np.sort(numbers[cut]) for cut in cuts],
        "cut_weights": weights.of_cuts,
    }
    _write_document(problem, "weights", evidence, folder)
    return True


def _narrow_order(problem: Problem) -> Proposals:
    """An order of the vertices in which dynamic programming has found no tour."""
    if problem.n > _MOST_STATES:
        return
    graph = cycle_graph(problem)
    if is_plainly_without_cycle(graph):
        return
    with suppress(GaveUp):
        plan = plan_for(graph, use_mirror=False, most_states=_MOST_STATES)
        if not count_cycles(graph, plan, budget(_MOST_STATES)):
            yield "frontier", {"vertices": plan.order[plan.order < problem.n]}


def write_refutation(problem: Problem, folder: Path) -> bool:
    """Writes a certificate of the kind `drat`. False if there is a tour."""
    stated = stored_problem(problem)
    cuts = _refuting_cuts(stated)
    if cuts is None:
        return False
    formula = TourFormula(stated, cuts)
    clauses = [clause for clause, _ in formula.clauses()]
    _write(folder / PROOF, _proof(clauses))
    header = [
        f"c {NAME}",
        PROOF_DIGEST + file_digest(folder / PROOF),
        f"p cnf {formula.variables} {len(clauses)}",
    ]
    _write(folder / FORMULA, header + [" ".join(map(str, [*clause, 0])) for clause in clauses])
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
    version = format_of(kind, problem.has_direction)
    head = {"certificate": NAME, "format": version, "problem": stored_form(problem), "kind": kind}
    entries = [
        f' "{key}": {json.dumps(value, default=lambda array: array.tolist())}'
        for key, value in (head | evidence).items()
    ]
    _write(folder / CERTIFICATE, ["{", ",\n".join(entries), "}"])


def _write(path: Path, lines: Iterable[str]) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{line}\n" for line in lines)
