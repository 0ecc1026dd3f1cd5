"""Depth-first search over paths, on an explicit stack.

A node is one placing of the piece, the start included, so a search that never goes back visits
n nodes. By default this is the textbook's search: it goes back only when it has no move left,
or when what was asked (an end, a required edge, a clue) is out of reach.

`prune=on` also looks ahead. Every vertex but the last needs a way in and a way out, so at most
one unvisited vertex may be left with a single way, and none if the end is fixed.
"""

from collections.abc import Iterator
from math import inf
from typing import Annotated, Literal

from models import GaveUp, InputError, Problem, Run, tour_model
from models.model.declaration import Options
from models.search.walking.move_order import (
    TEXTBOOK_ORDER,
    MoveOrder,
    check_move_order,
    graph_in_move_order,
)
from models.search.walking.next_moves import NextMoves
from models.search.walking.walks import Walk, walks

_NODES_BETWEEN_RECORDS = 20_000


def _check_options(options: Options) -> None:
    check_move_order(options)
    if options["max-nodes"] is not None and options["max-nodes"] < 1:
        raise InputError(f"max-nodes must be at least 1, not {options['max-nodes']}")


@tour_model(exact=True, given_steps=True, validate=_check_options)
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
    search = _Search(graph.neighbours, order == "warnsdorff", prune, max_nodes or inf, run)
    run.built()
    try:
        for walk in walks(problem, graph, fewest_moves_first=order == "warnsdorff"):
            yield from search.tours(walk)
    finally:
        run.record(nodes=search.nodes)


class _Search:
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
        moves = None if plain else NextMoves(walk, neighbours, visited, self._ordered, self._prune)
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
