"""A compiled search for symmetric, uncrossed and best tours. Two searches take turns.

The proof searches the whole tree for a tour that costs little more than the bound. Each time that
it finds none, the bound rises. The other search finds good tours early: it dives for one, and then
frees one region of it at a time. The best tour is proved when the bound meets its cost.
"""

from collections.abc import Iterator
from typing import Annotated

import numpy as np

from models.model.declaration import tour_model
from models.model.run import Run
from models.problem.geometry import symmetry_obstacle
from models.problem.graph import Ints
from models.problem.problem import QUESTION_CONSTRAINTS, Problem

# About as long as a step of the other search takes.
_NODES_OF_A_TURN = 300


@tour_model(
    exact=True,
    handles=QUESTION_CONSTRAINTS,
    imports=(f"{__package__}.regions", f"{__package__}.tree"),
)
def branch_and_bound(
    problem: Problem,
    run: Run,
    regions: Annotated[bool, "also restart, and improve a tour one region at a time"] = True,
) -> Iterator[Ints]:
    """Branch and bound on moves, for symmetric, uncrossed and best tours."""
    from models.kernels.branching import ANY_COST
    from models.search.branch_and_bound.regions import Regions
    from models.search.branch_and_bound.tree import Search, Tree

    tree, rng = Tree(problem), np.random.default_rng(run.seed)
    run.built()
    yield from _lone_square(problem)
    if (tree.given < 0).any() or _has_no_move(problem):
        return
    proof = Search(tree, rng)
    if run.wants_all:
        while found := proof.next_tour(ANY_COST):
            yield tree.tour(found[1])
        return

    walk, unit = Regions(tree, rng), max(tree.per_skip, 1)
    best, bound, stride, last_nodes = ANY_COST + 1, 0, 1, _NODES_OF_A_TURN
    while bound < best:
        found = proof.next_tour(proof.nodes + _NODES_OF_A_TURN)
        tours = [found] if found else walk.step() if regions and not proof.is_exhausted else []
        for cost, taken in tours:
            if cost < best:
                best = cost
                yield tree.tour(taken)
        # The stride is such that each proof takes a few times the nodes of the one before.
        if proof.is_exhausted:
            stride *= 2 if proof.nodes < 3 * last_nodes else 1
            last_nodes = max(proof.nodes, _NODES_OF_A_TURN)
            bound, proof = proof.limit + 1, Search(tree, rng)
        elif proof.nodes > 10 * last_nodes:
            stride = max(stride // 2, 1)
        if run.wants_best and best <= ANY_COST:
            run.bound_cost(min(bound, best) // unit)
            proof.limit = min(proof.limit, bound + stride * unit - 1, best - 1)


def _has_no_move(problem: Problem) -> bool:
    """Cases that the search would miss, or see only after very long."""
    board, closed, visits_all = problem.board, problem.closed, not problem.longest
    return bool(
        (not closed and problem.start is not None and problem.start == problem.end)
        or (visits_all and not problem.graph.degrees.all())
        or (
            board
            and problem.symmetry
            and symmetry_obstacle(board, problem.symmetry, closed, visits_all)
        )
    )


def _lone_square(problem: Problem) -> Iterator[Ints]:
    """A tour without moves is no cycle through the dummy."""
    ends = {problem.start, problem.end} - {None}
    may_stay = not (problem.closed or problem.required_edges or len(ends) > 1)
    if may_stay and (problem.longest or problem.n == 1):
        yield np.array([*ends] or [0])
