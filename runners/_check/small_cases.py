"""Cases whose every tour is known, by brute force or from the second oracle."""

import random
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import combinations
from typing import Literal, Self

import numpy as np

from models.problem.layouts import Board
from models.problem.problem import Problem
from models.problem.reduction import cycle_graph
from runners._check.brute_force import TooLarge, Tours, all_tours
from runners._check.second_oracle import FEWEST_VERTICES, tours_by_frontier

Pair = tuple[int, int]
# one: a tour, as in `solve`. all: every tour, as in `count`. formula: every solution of the
# formula that an encoding builds when only one tour is wanted.
Ask = Literal["one", "all", "formula"]

_RANDOM_GRAPHS = 120
_MOST_RANDOM_TOURS = 40
_FEWEST_NARROW_TOURS = 6


@dataclass(frozen=True)
class SmallCase:
    """A graph of `n` vertices, or the `n` cells of a `board` that are not among its `holes`."""

    n: int
    closed: bool
    edges: tuple[Pair, ...] = ()
    board: Pair | None = None
    holes: tuple[int, ...] = ()
    start: int | None = None
    end: int | None = None
    steps: tuple[Pair, ...] = ()  # (vertex, step)
    required: tuple[Pair, ...] = ()
    ask: Ask = "one"

    @classmethod
    def on_board(cls, rows: int, columns: int, closed: bool, holes: tuple[int, ...] = ()) -> Self:
        return cls(rows * columns - len(holes), closed, board=(rows, columns), holes=holes)

    def problem(self) -> Problem:
        """A new one each time, since a model may spoil the one that it is given."""
        if self.board is None:
            bare = Problem.from_edges(self.n, self.edges)
        else:
            rows, columns = self.board
            cells = np.setdiff1d(np.arange(rows * columns), self.holes).astype(np.int32)
            bare = Problem(f"{rows}x{columns}", Board(rows, columns, cells))
        asked = self.closed, self.start, self.end, self.required, dict(self.steps)
        return Problem(bare.name, bare.layout, *asked)

    def tours(self) -> Tours:
        return _tours(replace(self, ask="one"))

    def size(self, reduced: bool) -> tuple[int, ...]:
        """Orders cases from the plainest. `reduced` counts the vertices that the reduction adds."""
        n = cycle_graph(self.problem()).n if reduced else self.n
        conditions = (self.start is not None) + (self.end is not None)
        conditions += len(self.steps) + len(self.required)
        return n, self.board is not None, not self.closed, conditions, len(self.edges), self.n

    def smaller(self, reduced: bool) -> list[Self]:
        """The cases that are one step plainer, from the plainest."""
        size = self.size(reduced)
        sizes = {case: case.size(reduced) for case in self._neighbours(reduced)}
        return sorted((case for case in sizes if sizes[case] < size), key=sizes.__getitem__)

    def _neighbours(self, reduced: bool) -> Iterator[Self]:
        yield replace(self, start=None)
        yield replace(self, end=None)
        yield replace(self, closed=True)
        yield replace(self, required=())
        for step in self.steps:
            yield replace(self, steps=tuple(other for other in self.steps if other != step))
        if reduced:
            graph = cycle_graph(self.problem())
            yield type(self)(graph.n, True, tuple(graph.edges), ask=self.ask)
        if self.board:
            yield replace(self, edges=tuple(self.problem().graph.edges), board=None, holes=())
            return
        for u, v in self.edges:
            yield replace(self, edges=tuple(edge for edge in self.edges if edge != (u, v)))
            yield self._without(v, heir=u)
        if self.n > 1:
            yield from (self._without(vertex, heir=None) for vertex in range(self.n))

    def _without(self, gone: int, heir: int | None) -> Self:
        """One vertex fewer. Its `heir`, if any, takes over its edges and its being an end."""
        new = {vertex: vertex - (vertex > gone) for vertex in range(self.n) if vertex != gone}
        if heir is not None:
            new[gone] = new[heir]

        def renamed(edges: tuple[Pair, ...]) -> tuple[Pair, ...]:
            pairs = [(new[u], new[v]) for u, v in edges if u in new and v in new]
            return tuple(sorted({(min(u, v), max(u, v)) for u, v in pairs if u != v}))

        return replace(
            self,
            n=self.n - 1,
            edges=renamed(self.edges),
            required=renamed(self.required),
            start=None if self.start is None else new.get(self.start),
            end=None if self.end is None else new.get(self.end),
            steps=tuple((new[v], t) for v, t in self.steps if v != gone and t < self.n - 1),
        )


@lru_cache(maxsize=4096)
def _tours(case: SmallCase) -> Tours:
    if case.n < FEWEST_VERTICES:
        with suppress(TooLarge):
            return all_tours(case.problem())
    return tours_by_frontier(case.problem())


def small_graphs(seed: int, constrained: bool) -> list[SmallCase]:
    """Every graph of up to four vertices, some complete ones, and random ones of up to nine.

    If `constrained`, some have clues or a required edge.
    """
    cases = []
    for n in range(1, 5):
        ends: list[tuple[int | None, int | None]] = [(None, None)]
        if n < 4:
            ends += [(0, None), (None, 0), (0, 0), (0, n - 1)]
        for edges in _every_graph(n):
            for closed in (True, False) if n < 4 else (True,):
                cases += [SmallCase(n, closed, edges, start=s, end=e) for s, e in ends]
    # Whatever an encoding admits on any graph of n vertices, it likely admits on the complete one.
    for n, closed in (4, False), (5, True), (5, False), (6, True):
        cases.append(SmallCase(n, closed, tuple(combinations(range(n), 2))))
    for closed in (True, False) if constrained else ():
        complete = SmallCase(4, closed, tuple(combinations(range(4), 2)))
        cases += [replace(complete, required=((0, 2),)), replace(complete, steps=((1, 2),))]
        # Two vertices claim the first step.
        cases.append(replace(complete, start=0, steps=((1, 0),)))
    rng = random.Random(seed)
    drawn: list[SmallCase] = []
    while len(drawn) < _RANDOM_GRAPHS:
        case = _random_graph(rng, constrained)
        if len(case.tours()) <= _MOST_RANDOM_TOURS:
            drawn.append(case)
    return list(dict.fromkeys(cases + drawn))


def _every_graph(n: int) -> Iterator[tuple[Pair, ...]]:
    pairs = list(combinations(range(n), 2))
    for count in range(len(pairs) + 1):
        yield from combinations(pairs, count)


def _random_graph(rng: random.Random, constrained: bool) -> SmallCase:
    """Plain random graphs mostly fail on degrees, so most begin as one cycle or as two."""
    n = rng.randint(4, 9)
    order = rng.sample(range(n), n)
    cut = rng.randint(2, n - 2)
    cycles = rng.choice([[], [order], [order[:cut], order[cut:]], [order[:cut], order[cut:]]])
    edges = {(min(u, v), max(u, v)) for c in cycles for u, v in zip(c, c[1:] + c[:1], strict=True)}
    density = rng.uniform(0.05, 0.35) if cycles else rng.uniform(0.3, 0.7)
    edges |= {pair for pair in combinations(range(n), 2) if rng.random() < density}
    start = rng.choice([None, None, order[0], rng.randrange(n)])
    end = rng.choice([None, None, None, order[-1], rng.randrange(n)])
    given = rng.sample(range(n), rng.choice([0, 0, 1, 2])) if constrained else []
    pairs = tuple(sorted(edges))
    required = (rng.choice(pairs),) if constrained and pairs and rng.random() < 0.2 else ()
    steps = tuple((order[step], step) for step in sorted(given))
    return SmallCase(n, rng.random() < 0.5, pairs, None, (), start, end, steps, required)


def small_boards() -> list[SmallCase]:
    board = SmallCase.on_board
    sides = [(1, 1), (1, 2), (2, 2), (2, 3), (3, 3), (3, 4), (4, 3), (3, 5), (4, 4)]
    cases = [board(rows, columns, closed) for rows, columns in sides for closed in (True, False)]
    cases += [board(3, 3, closed, holes=(4,)) for closed in (True, False)]
    cases += [board(4, 4, closed, holes=(0, 3, 12, 15)) for closed in (True, False)]
    cases += [replace(board(3, 3, True, holes=(4,)), start=0, end=end) for end in (None, 4, 1)]
    cases += [replace(board(3, 4, False), start=start) for start in (0, 1, 4)]
    cases += [replace(board(3, 4, False), start=start, end=3) for start in (None, 0, 4)]
    cases += [replace(board(3, 7, False), start=start) for start in (0, 10)]
    cases += [replace(board(4, 5, False), start=0)]
    return sorted(cases, key=lambda case: case.n)


def narrow_cases(seed: int) -> list[SmallCase]:
    """For the second oracle: shuffled strips, which have few tours but many covers by cycles."""
    rng = random.Random(seed)
    cases = [SmallCase.on_board(3, 10, True)]
    for n, closed in (30, False), (33, True), (36, True), (42, True):
        order = rng.sample(range(n), n)
        # A ring laid flat, so that its two sides run along the strip.
        edges = {(i, i + 2) for i in range(n - 2)} | {(0, 1), (n - 2, n - 1)}
        chords = [(i, i + gap) for gap in (1, 3, 4, 5) for i in range(n - gap)]
        for chord in rng.sample(chords, n):
            edges.add(chord)
            pairs = sorted((min(order[u], order[v]), max(order[u], order[v])) for u, v in edges)
            ends = (None, None) if closed else (order[0], order[1])
            case = SmallCase(n, closed, tuple(pairs), None, (), *ends)
            if len(case.tours()) >= _FEWEST_NARROW_TOURS:
                break
        cases.append(case)
    return cases


def large_boards() -> list[SmallCase]:
    """For heuristics. They never deny a tour, so the checker is enough and brute force is not."""
    sides = [(5, 5), (5, 6), (6, 6), (7, 7), (8, 8), (9, 12), (16, 16), (15, 20)]
    cases = [SmallCase.on_board(*side, closed) for side in sides for closed in (True, False)]
    return [replace(case, start=start) for case in cases for start in (None, case.n // 2)]
