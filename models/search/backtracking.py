"""Depth-first search over paths, on an explicit stack.

A node is one placing of the piece, the start included, so a search that never goes back visits
n nodes. By default this is the textbook's search: it goes back only when it has no move left,
or when what was asked (an end, a required edge, a clue) is out of reach.

`prune=on` also looks ahead. Every vertex but the last needs a move in and a move out, so at most
one unvisited vertex may be left with a single move, and none if the end is fixed.
"""

from collections.abc import Iterator
from math import inf
from typing import Annotated, Literal

from models import GaveUp, Problem, Run, tour_model
from models.model.declaration import Options
from models.model.options import check_budget
from models.search.walking import (
    TEXTBOOK_ORDER,
    MoveOrder,
    Walk,
    check_move_order,
    graph_in_move_order,
    walks,
)

_NODES_BETWEEN_RECORDS = 20_000


def _check_options(options: Options) -> None:
    check_move_order(options)
    check_budget("max-nodes", options)


@tour_model(
    exact=True, given_steps=True, validate=_check_options, engine="backtracking", statistics="nodes"
)
def backtracking(
    problem: Problem,
    run: Run,
    order: Annotated[
        Literal["warnsdorff", "plain"], "try the fewest onward moves first, or keep the move order"
    ] = "warnsdorff",
    moves: MoveOrder = TEXTBOOK_ORDER,
    max_nodes: Annotated[int | None, "give up after this many nodes"] = None,
    prune: Annotated[bool, "go back as soon as too many squares are dead ends"] = False,
) -> Iterator[list[int]]:
    """Depth-first search, in Warnsdorff's order or in plain move order.

    It extends a path one move at a time, and takes moves back when it is stuck. So it tries every
    path in the end, and can show that there is no tour.
    """
    graph = graph_in_move_order(problem, moves)
    search = _DepthFirst(graph.neighbours, order == "warnsdorff", prune, max_nodes or inf, run)
    run.built()
    try:
        for walk in walks(problem, graph, fewest_moves_first=order == "warnsdorff"):
            yield from search.tours(walk)
    finally:
        run.record(nodes=search.nodes)


class _DepthFirst:
    """Counts nodes across all the walks of one problem."""

    def __init__(
        self, neighbours: list[list[int]], ordered: bool, prune: bool, budget: float, run: Run
    ) -> None:
        self.nodes = 0
        self._neighbours = neighbours
        self._ordered = ordered
        self._prune = prune
        self._budget = budget
        self._run = run

    def tours(self, walk: Walk) -> Iterator[list[int]]:
        neighbours, n = self._neighbours, len(self._neighbours)
        visited = [False] * n
        path: list[int] = []
        # With nothing to sort or filter, the search need not keep count of onward moves.
        plain = walk.is_free and not (self._ordered or self._prune)
        moves = None if plain else _NextMoves(walk, neighbours, visited, self._ordered, self._prune)
        untried = [iter([walk.start])]
        next_record = self.nodes
        while True:
            for vertex in untried[-1]:
                if not visited[vertex]:
                    break
            else:
                if not path:
                    return
                untried.pop()
                vertex = path.pop()
                visited[vertex] = False
                if moves:
                    moves.leave(vertex)
                continue
            if self.nodes >= next_record:
                next_record = self._record_nodes()
            self.nodes += 1
            visited[vertex] = True
            untried.append(iter(moves.enter(vertex, len(path)) if moves else neighbours[vertex]))
            path.append(vertex)
            if len(path) == n:
                yield walk.tour(path)

    def _record_nodes(self) -> int:
        """Returns the count at which to call it again."""
        if self.nodes >= self._budget:
            raise GaveUp(f"it met its budget of {self.nodes:,} nodes")
        self._run.record(nodes=self.nodes)
        return int(min(self.nodes + _NODES_BETWEEN_RECORDS, self._budget))


class _NextMoves:
    """Which moves the search tries from the head of its path, and in what order.

    It follows the search through `enter` and `leave`. `visited` is the search's own list.
    """

    def __init__(
        self,
        walk: Walk,
        neighbours: list[list[int]],
        visited: list[bool],
        ordered: bool,
        prune: bool,
    ) -> None:
        self._walk = walk
        self._neighbours = neighbours
        self._visited = visited
        self._ordered = ordered
        self._prune = prune
        self._last = len(neighbours) - 1
        self._given = set(walk.vertex_at.values())
        self._constrained = bool(walk.partners or walk.vertex_at)
        # The exits of each vertex: its unvisited neighbours. To stop is an exit of the end.
        self._onward = [len(around) for around in neighbours]
        if walk.end is not None:
            self._onward[walk.end] += 1
        # For each step, how many more vertices may become dead ends.
        self._spare = [0] * (len(neighbours) + 1)
        dead_ends = sum(exits < 2 for exits in self._onward) - (self._onward[walk.start] < 2)
        self._spare[0] = (walk.end is None) - dead_ends

    def enter(self, vertex: int, step: int) -> list[int]:
        """The vertices to try next, now that the path has reached `vertex` at `step`."""
        onward, visited, end = self._onward, self._visited, self._walk.end
        moves = []
        for other in self._neighbours[vertex]:
            onward[other] -= 1
            if not visited[other]:
                moves.append(other)
        if step + 1 < self._last:
            if end is not None and onward[end] == 1:
                return []
            if self._prune:
                moves = self._without_dead_ends(vertex, step, moves)
            if end in moves:
                moves.remove(end)
        if step == 0:
            moves = [other for other in moves if other not in self._walk.barred_first]
        if self._constrained:
            moves = self._as_asked(vertex, step, moves)
        if self._ordered and len(moves) > 1:
            moves.sort(key=onward.__getitem__)
        return moves

    def leave(self, vertex: int) -> None:
        onward = self._onward
        for other in self._neighbours[vertex]:
            onward[other] += 1

    def _without_dead_ends(self, vertex: int, step: int, moves: list[int]) -> list[int]:
        """A neighbour with one exit becomes a dead end, unless the path goes there now."""
        onward = self._onward
        urgent = []
        for other in moves:
            if onward[other] < 2:
                if not onward[other]:
                    return []
                urgent.append(other)
        # The step before charged for all its urgent moves, and this vertex may be one of them.
        refund = step > 0 and onward[vertex] == 1
        self._spare[step + 1] = spare = self._spare[step] + refund - len(urgent)
        if spare >= 0:
            return moves
        return urgent if spare == -1 else []

    def _as_asked(self, vertex: int, step: int, moves: list[int]) -> list[int]:
        """The moves that keep to the required edges and the clues."""
        for partner in self._walk.partners.get(vertex, ()):
            if not self._visited[partner]:
                moves = [partner] if partner in moves else []
        if step + 1 in self._walk.vertex_at:
            return [other for other in moves if other == self._walk.vertex_at[step + 1]]
        moves = [other for other in moves if other not in self._given]
        if goal := self._walk.goals.get(step + 1):
            return [other for other in moves if goal.is_in_reach(other, step + 1)]
        return moves
