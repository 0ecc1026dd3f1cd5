"""The arguments that a problem has no tour, the plainest and cheapest first.

A finder only proposes evidence. The verifier judges it, and words it.
A new kind of certificate is a finder in ARGUMENTS, and a check in the verifier's KINDS.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from typing import NamedTuple

import numpy as np

from models.no_tour import crowding, forced_moves, quick, separator
from models.no_tour.circuit import Proposals
from models.no_tour.verifier.certificate import check_evidence
from models.no_tour.verifier.problem import (
    Conclusion,
    InvalidCertificate,
    stored_problem,
    vertex_numbers,
)
from models.problem.geometry import symmetry_obstacle
from models.problem.graph import Ints
from models.problem.problem import BASIC_CONSTRAINTS, Problem

Marks = tuple[list[int], list[tuple[int, int]]]

# These constraints only take tours away, so an argument that overlooks one of them still holds.
NARROWING = BASIC_CONSTRAINTS | {"given_steps", "directed", "required_moves"}
NARROWING |= {"symmetry", "uncrossed", "minimise"}


class Argument(NamedTuple):
    """It is skipped if the problem has a constraint that it is not sound for."""

    find: Callable[[Problem], Proposals]
    sound_for: frozenset[str]


PRESOLVE = (
    Argument(quick.question, NARROWING),
    Argument(quick.few_moves, NARROWING),
    Argument(quick.disconnected, NARROWING),
    Argument(quick.colours, NARROWING),
    Argument(quick.one_way_vertices, NARROWING),
)
ARGUMENTS = (
    *PRESOLVE,
    Argument(quick.one_way_components, NARROWING),
    Argument(forced_moves.find, NARROWING),
    Argument(separator.find, NARROWING),
    Argument(crowding.find, NARROWING),
)


class Reason(NamedTuple):
    """`kind` and `evidence` are as a certificate stores them."""

    kind: str
    evidence: dict[str, Ints]
    conclusion: Conclusion


def find_reason(
    problem: Problem, arguments: Iterable[Argument] = ARGUMENTS, one_based: bool = False
) -> Reason | None:
    """The first proposal that the verifier accepts. None says nothing."""
    if problem.n == 1 and not problem.closed:
        return None
    # Most problems draw no proposal from presolve, and should not pay for a statement.
    stated = cache(lambda: stored_problem(problem, one_based))
    numbers, constraints = vertex_numbers(problem), problem.constraints
    for argument in arguments:
        for kind, lists in argument.find(problem) if constraints <= argument.sound_for else ():
            evidence = {key: numbers[vertices] for key, vertices in lists.items()}
            with suppress(InvalidCertificate):
                return Reason(kind, evidence, check_evidence(stated(), kind, evidence))
    return None


def marks(problem: Problem, conclusion: Conclusion) -> Marks:
    """What to draw, in the problem's vertices. The verifier has them in their numbers' order."""
    vertex = np.argsort(vertex_numbers(problem))
    moves = [(int(vertex[u]), int(vertex[v])) for u, v in conclusion.moves]
    return vertex[conclusion.vertices].tolist(), moves


def presolve(problem: Problem) -> str | None:
    """The cheap step in front of every model: why there is no tour, or None if it cannot tell."""
    reason = find_reason(problem, PRESOLVE)
    if reason:
        return reason.conclusion.sentence
    # Open, a lone square has every symmetry.
    may_stay = not problem.closed and (problem.longest or problem.n == 1)
    if problem.board and problem.symmetry and not may_stay:
        visits_all = not problem.longest
        return symmetry_obstacle(problem.board, problem.symmetry, problem.closed, visits_all)
    return None
