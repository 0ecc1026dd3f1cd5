"""Warnsdorff's rule: always move to the vertex that has the fewest onward moves.

It never takes a move back, so it may get stuck although a tour exists. Ties go to:

first   the first in move order
pohl    the one whose best onward vertex has the fewest moves (Pohl 1967)
roth    the one farthest from the centre of the board (Roth 1992)
random  any one, by the run's seed

Source       Warnsdorff 1823; for ties, Pohl 1967, doi:10.1145/363427.363463, and Roth 1992
"""

import random
from collections.abc import Callable
from math import inf
from typing import Annotated, Literal

import numpy as np
from numpy.typing import NDArray

from models import GaveUp, Graph, Problem, Run, Unsupported, tour_model
from models.search.walking import (
    TEXTBOOK_ORDER,
    MoveOrder,
    Walk,
    check_move_order,
    graph_in_move_order,
    walks,
)

Tie = Literal["first", "pohl", "roth", "random"]


@tour_model(validate=check_move_order, statistics="nodes")
def warnsdorff(
    problem: Problem,
    run: Run,
    tie: Annotated[Tie, "how to choose among equally good moves"] = "first",
    moves: MoveOrder = TEXTBOOK_ORDER,
) -> list[int]:
    """The reference heuristic: go where the fewest onward moves are, and never go back.

    It is a rule for walking, and states no constraints. It may get stuck although a tour exists,
    and how often depends on how it breaks ties.
    """
    graph = graph_in_move_order(problem, moves)
    # A vertex's score is its number of onward moves. Roth's rule is a fraction on top of that.
    score: list[float] = (graph.degrees + (_centrality(problem) if tie == "roth" else 0.0)).tolist()
    offsets, targets = graph.offsets.data, graph.targets.data

    def best_onward_score(vertex: int) -> float:
        return min(score[other] for other in targets[offsets[vertex] : offsets[vertex + 1]])

    tie_breakers: dict[str, Callable[[list[int]], int]] = {
        "pohl": lambda tied: min(tied, key=best_onward_score),
        "random": random.Random(run.seed).choice,
    }
    walk = next(walks(problem, graph, fewest_moves_first=True), None)
    run.built()
    path = _follow(walk, graph, score, tie_breakers.get(tie)) if walk else []
    run.record(nodes=len(path))
    if walk is None or len(path) < problem.n:
        raise GaveUp(
            f"it got stuck after {len(path):,} of {problem.n:,} steps, "
            "which does not show that there is no tour",
            walk=path,
        )
    return walk.tour(path)


def _centrality(problem: Problem) -> NDArray[np.float64]:
    """For each square a number in [0, 1), the smaller the farther it is from the centre."""
    board = problem.board
    if board is None:
        raise Unsupported("Roth's rule needs a board, since a graph has no centre")
    row, column = np.divmod(board.cells.astype(np.int64), board.columns)
    distance = (2 * row - board.rows + 1) ** 2 + (2 * column - board.columns + 1) ** 2
    farthest = int(distance.max())
    # Dividing by a power of two keeps the scores exact, so that equal distances still tie.
    return np.asarray((farthest - distance) / 2.0 ** farthest.bit_length())


def _follow(
    walk: Walk, graph: Graph, score: list[float], break_tie: Callable[[list[int]], int] | None
) -> list[int]:
    """The path as far as the rule gets. A vertex that may not be entered scores infinity."""
    offsets, targets, partners = graph.offsets.data, graph.targets.data, walk.partners
    vertex, end = walk.start, walk.end
    path = [vertex]
    if end is not None and end != vertex:
        score[end] = inf
        # The way to the end stays open longer if its neighbours count it twice.
        for other in targets[offsets[end] : offsets[end + 1]]:
            score[other] += 1.0
    else:
        end = None
    for _ in range(graph.n - 1 - (end is not None)):
        score[vertex] = best = inf
        around = targets[offsets[vertex] : offsets[vertex + 1]]
        for other in around:
            score[other] = onward = score[other] - 1.0
            if onward < best:
                best, choice = onward, other
        if best == inf:
            return path
        if partners and (owed := _partners_owed(walk, path)):
            choice = owed[0]
            if len(owed) > 1 or choice not in around or score[choice] == inf:
                return path
        elif break_tie and len(tied := [other for other in around if score[other] == best]) > 1:
            choice = break_tie(tied)
        vertex = choice
        path.append(vertex)
    beside_end = end in targets[offsets[vertex] : offsets[vertex + 1]]
    if end is not None and beside_end and _partners_owed(walk, path) in ([], [end]):
        path.append(end)
    return path


def _partners_owed(walk: Walk, path: list[int]) -> list[int]:
    """The required edges at the head of the path that it has not come by."""
    return [other for other in walk.partners.get(path[-1], ()) if other not in path[-2:-1]]
