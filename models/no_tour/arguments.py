"""The arguments that a problem has no tour, the plainest and cheapest first.

A new kind of certificate is a finder in ARGUMENTS, and a check in the verifier's KINDS.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from typing import NamedTuple

import numpy as np

from models.no_tour.finders import Proposals, crowding, forced_moves, one_way, quick, separator
from models.no_tour.verifier.certificate import check_evidence
from models.no_tour.verifier.data import Finding, Rejected
from models.no_tour.verifier.statement import statement_of, vertex_numbers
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
    Argument(one_way.single_vertices, NARROWING),
)
ARGUMENTS = (
    *PRESOLVE,
    Argument(one_way.strong_pieces, NARROWING),
    Argument(forced_moves.find, NARROWING),
    Argument(separator.find, NARROWING),
    Argument(crowding.find, NARROWING),
)


class Reason(NamedTuple):
    """`kind` and `evidence` are as a certificate stores them."""

    kind: str
    evidence: dict[str, Ints]
    finding: Finding


def find_reason(
    problem: Problem, arguments: Iterable[Argument] = ARGUMENTS, one_based: bool = False
) -> Reason | None:
    """The first proposal that the verifier accepts. None says nothing."""
    if problem.n == 1 and not problem.closed:
        return None
    # Most problems draw no proposal from presolve, and should not pay for a statement.
    stated = cache(lambda: statement_of(problem, one_based))
    numbers, constraints = vertex_numbers(problem), problem.constraints
    for argument in arguments:
        for kind, lists in argument.find(problem) if constraints <= argument.sound_for else ():
            evidence = {key: numbers[vertices] for key, vertices in lists.items()}
            with suppress(Rejected):
                return Reason(kind, evidence, check_evidence(stated(), kind, evidence))
    return None


def marks(problem: Problem, finding: Finding) -> Marks:
    """What to draw, in the problem's vertices. The verifier has them in their numbers' order."""
    vertex = np.argsort(vertex_numbers(problem))
    moves = [(int(vertex[u]), int(vertex[v])) for u, v in finding.moves]
    return vertex[finding.vertices].tolist(), moves
