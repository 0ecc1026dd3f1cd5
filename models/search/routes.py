"""Routes between two squares: the fewest jumps, and how many routes there are."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models.errors import InputError
from models.problem.graph import Ints
from models.problem.problem import Problem


class Routes:
    """The routes from a problem's start to its end, as lists of vertices.

    Counts are exact, and list nothing. A route follows the arcs of a directed graph, and ignores
    all else that is asked of a tour. If `rightward`, each jump must land in a column further right.
    No route can then come back to a square, so all can be counted, and not only the shortest.
    """

    def __init__(self, problem: Problem, rightward: bool = False) -> None:
        if rightward and problem.board is None:
            raise InputError("--rightward needs a board: a graph has no columns")
        if problem.start is None or problem.end is None:
            raise InputError("a route needs --start and --end, or S and E in a drawing")
        graph = problem.graph
        self._start, self._end = problem.start, problem.end
        self._board = problem.board if rightward else None
        self._offsets, self._targets = graph.offsets, graph.targets
        kept = None
        if self._board:
            column = self._board.cells % self._board.columns
            kept = column[graph.targets] > column[graph.sources]
        elif problem.directed:
            arcs = graph.sources * np.int64(graph.n) + graph.targets
            kept = np.isin(arcs, problem.moves @ (graph.n, 1))
        self._is_one_way = kept is not None
        if kept is not None:
            kept_before = np.zeros(len(kept) + 1, dtype=np.int32)
            np.cumsum(kept, out=kept_before[1:])
            self._offsets, self._targets = kept_before[graph.offsets], graph.targets[kept]
        self._to_end = self._jumps_to_end()

    @property
    def fewest_jumps(self) -> int | None:
        jumps = int(self._to_end[self._start])
        return None if jumps < 0 else jumps

    @cached_property
    def shortest_count(self) -> int:
        if self.fewest_jumps is None:
            return 0
        counts = {self._start: 1}
        for _ in range(self.fewest_jumps):
            onward: dict[int, int] = defaultdict(int)
            for vertex, count in counts.items():
                for other in self._next(vertex, shortest=True):
                    onward[other] += count
            counts = onward
        return counts[self._end]

    @cached_property
    def rightward_count(self) -> int | None:
        """None unless the routes are rightward."""
        if self._board is None:
            return None
        board = self._board
        is_square = board.vertex_grid() >= 0
        (row, first), (last_row, last) = board.labels(np.array([self._start, self._end])).tolist()
        moves = [move for move in board.piece.moves if move[1] > 0 and abs(move[0]) < board.rows]
        # For each column within a leap, the routes to each square, in Python's own integers.
        counts: dict[int, NDArray[Any]] = defaultdict(lambda: np.zeros(board.rows, dtype=object))
        counts[first][row] = 1
        for column in range(first, last):
            here = counts.pop(column, None)
            if here is None:
                continue
            here[~is_square[:, column]] = 0
            for down, right in moves:
                arriving = here[max(-down, 0) : board.rows - max(down, 0)]
                counts[column + right][max(down, 0) :][: len(arriving)] += arriving
        return int(counts[last][last_row])

    def __iter__(self) -> Iterator[list[int]]:
        """The shortest routes; and after them, if the routes are rightward, the longer ones."""
        if (jumps := self.fewest_jumps) is not None:
            yield from self._walk(shortest=True)
            if self._board:
                yield from (route for route in self._walk(shortest=False) if len(route) > jumps + 1)

    def _walk(self, shortest: bool) -> Iterator[list[int]]:
        route: list[int] = []
        untried = [iter([self._start])]
        while untried:
            vertex = next(untried[-1], None)
            del route[len(untried) - 1 :]
            if vertex is None:
                untried.pop()
            elif vertex == self._end:
                yield [*route, vertex]
            else:
                route.append(vertex)
                untried.append(iter(self._next(vertex, shortest)))

    def _next(self, vertex: int, shortest: bool) -> list[int]:
        """The jumps from which the end can still be reached, or reached soonest."""
        to_end = self._to_end.item
        others = self._targets[self._offsets.item(vertex) : self._offsets.item(vertex + 1)].tolist()
        if shortest:
            nearer = to_end(vertex) - 1
            return [other for other in others if to_end(other) == nearer]
        return [other for other in others if to_end(other) >= 0]

    def _jumps_to_end(self) -> Ints:
        """From each vertex; -1 where there is no route."""
        from scipy.sparse import csr_array
        from scipy.sparse.csgraph import dijkstra

        n = len(self._offsets) - 1
        jumps = csr_array((np.ones(len(self._targets)), self._targets, self._offsets), (n, n))
        # Moves that may go either way are their own reverse.
        distances = dijkstra(jumps.T.tocsr() if self._is_one_way else jumps, indices=self._end)
        return np.where(np.isfinite(distances), distances, -1).astype(np.int32)
