"""What warnsdorff and backtracking share: the order of the moves, and a problem as walks.

Both know only walks from a fixed start. A closed tour is a walk that ends next to its start. A tour
with an end and no start is walked backwards, from the end.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Annotated

import numpy as np

from models.errors import InputError, Unsupported
from models.model.declaration import Options
from models.problem.graph import Graph
from models.problem.problem import Problem

TEXTBOOK_ORDER = (1, 2, 3, 4, 5, 6, 7, 8)
MoveOrder = Annotated[tuple[int, ...], "the textbook's moves 1 to 8, in the order to try them"]


def check_move_order(options: Options) -> None:
    if tuple(sorted(options["moves"])) != TEXTBOOK_ORDER:
        raise InputError("moves takes each of 1 to 8 once, such as 8+7+6+5+4+3+2+1")


def graph_in_move_order(problem: Problem, order: tuple[int, ...]) -> Graph:
    """The problem's graph, with each square's neighbours in that order."""
    graph, board = problem.graph, problem.board
    if order == TEXTBOOK_ORDER:
        return graph
    if board is None:
        raise Unsupported("a move order needs a board")
    down, right = (board.labels(graph.targets) - board.labels(graph.sources)).T
    rank = np.zeros(len(graph.targets), dtype=np.int8)
    for number, move in enumerate(board.piece.moves, start=1):
        rank[(down == move[0]) & (right == move[1])] = order.index(number)
    return Graph(graph.offsets, graph.targets[np.lexsort((rank, graph.sources))])


class Goal:
    """A clue: be at `vertex` at `step`. A path is worth following only while it can be on time.

    It can be asked about the `horizon` steps before that.
    """

    def __init__(self, graph: Graph, vertex: int, step: int, horizon: int) -> None:
        self._step = step
        # The fewest moves to the goal, an even and an odd number apart: colours matter too.
        self._fewest: tuple[dict[int, int], dict[int, int]] = {vertex: 0}, {}
        frontier = {vertex}
        for moves in range(1, horizon + 1):
            known = self._fewest[moves % 2]
            frontier = {v for u in frontier for v in graph.neighbours[u] if v not in known}
            known |= dict.fromkeys(frontier, moves)

    def is_in_reach(self, vertex: int, step: int) -> bool:
        moves_left = self._step - step
        return self._fewest[moves_left % 2].get(vertex, moves_left + 1) <= moves_left


def goals_by_step(graph: Graph, vertex_at: Mapping[int, int]) -> dict[int, Goal]:
    """For each step without a clue, the next clue."""
    goals: dict[int, Goal] = {}
    for previous, step in pairwise([-1, *sorted(vertex_at)]):
        before = range(previous + 1, step)
        goals |= dict.fromkeys(before, Goal(graph, vertex_at[step], step, len(before)))
    return goals


@dataclass(frozen=True)
class Walk:
    """A path through all vertices.

    partners      for each vertex on a required edge, the vertices that it must be next to
    vertex_at     the vertex at each clue
    goals         for the steps before those, what the path must be able to reach
    barred_first  vertices that may not follow the start: other walks find those cycles reversed
    """

    start: int
    end: int | None
    partners: Mapping[int, list[int]]
    vertex_at: Mapping[int, int]
    goals: Mapping[int, Goal]
    barred_first: frozenset[int]
    backwards: bool

    @property
    def is_free(self) -> bool:
        """Whether any path from the start will do."""
        return self.end is None and not self.partners and not self.vertex_at

    def tour(self, path: list[int]) -> list[int]:
        return path[::-1] if self.backwards else path.copy()


def walks(problem: Problem, graph: Graph, fewest_moves_first: bool) -> Iterator[Walk]:
    """Walks that between them hold every tour. The flag orders the starts, if those are free."""
    last = problem.n - 1
    vertex_at = _fixed_steps(problem)
    if vertex_at is None or (problem.closed and problem.n < 3):
        return
    backwards = last in vertex_at and 0 not in vertex_at
    if backwards:
        vertex_at = {last - step: vertex for step, vertex in vertex_at.items()}
    end = vertex_at.get(last)
    between = {step: vertex for step, vertex in vertex_at.items() if 0 < step < last}
    goals = goals_by_step(graph, vertex_at) if between else {}
    required = {frozenset(edge) for edge in problem.required_edges}

    starts: Iterable[int]
    if 0 in vertex_at:
        starts = [vertex_at[0]]
    elif problem.closed and not between:
        starts = [int(graph.degrees.argmin()) if fewest_moves_first else 0]
    else:
        order = graph.degrees.argsort(kind="stable") if fewest_moves_first else range(problem.n)
        taken = set(between.values())
        starts = (int(vertex) for vertex in order if vertex not in taken)

    for start in starts:
        if 0 in goals and not goals[0].is_in_reach(start, 0):
            continue
        if not problem.closed:
            yield Walk(start, end, _partners(required), between, goals, frozenset(), backwards)
            continue
        closing = graph.targets[graph.offsets[start] : graph.offsets[start + 1]].tolist()
        # A required edge at the start is best kept for the return.
        closing.sort(key=lambda vertex: frozenset((start, vertex)) not in required)
        either_way_round = end is None and not between
        for index, vertex in enumerate(closing):
            if end in (None, vertex) and vertex not in between.values():
                partners = _partners(required - {frozenset((start, vertex))})
                barred = frozenset(closing[:index] if either_way_round else ())
                yield Walk(start, vertex, partners, between, goals, barred, backwards)


def _fixed_steps(problem: Problem) -> dict[int, int] | None:
    """The vertex at each step that the problem fixes, or None if it contradicts itself."""
    fixed = {(step, vertex) for vertex, step in problem.given_steps.items()}
    for step, vertex in ((0, problem.start), (problem.n - 1, problem.end)):
        if vertex is not None:
            fixed.add((step, vertex))
    vertex_at = dict(fixed)
    one_to_one = len(set(vertex_at.values())) == len(fixed)
    return vertex_at if one_to_one and all(0 <= step < problem.n for step in vertex_at) else None


def _partners(edges: Iterable[frozenset[int]]) -> dict[int, list[int]]:
    partners: dict[int, list[int]] = {}
    for u, v in edges:
        partners.setdefault(u, []).append(v)
        partners.setdefault(v, []).append(u)
    return partners
