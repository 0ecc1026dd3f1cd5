"""The problems that a model is tested on: small ones, whose every tour is known, and large ones,
whose answer is planted. Each can be made smaller, and written as one word of a command line.
"""

import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import combinations, pairwise, product
from typing import Any, Literal, Self, get_args

import numpy as np

from models.errors import InputError
from models.problem.layouts import Board
from models.problem.problem import QUESTION_CONSTRAINTS, Problem
from models.problem.reduction import cycle_graph
from runners._check.brute_force import Tours, right_tours

Pair = tuple[int, int]
# one: a tour, as in `solve`. all: every tour, as in `count`. formula: every solution of the
# formula that an encoding builds when only one tour is wanted.
Ask = Literal["one", "all", "formula"]

_RANDOM_GRAPHS = 120
_LONGEST_GRAPHS = 20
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
    symmetry: str | None = None
    uncrossed: bool = False
    minimise: str | None = None
    longest: bool = False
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
        return Problem(bare.name, bare.layout, *asked, **self.question)

    @property
    def question(self) -> dict[str, Any]:
        """What it asks of a special or best tour, under the names that a problem has for that."""
        return {name: value for name in QUESTION_CONSTRAINTS if (value := getattr(self, name))}

    def tours(self) -> Tours:
        return _tours(replace(self, ask="one"))

    def size(self, reduced: bool) -> tuple[int, ...]:
        """Orders cases from the plainest. `reduced` counts the vertices that the reduction adds."""
        n = cycle_graph(self.problem()).n if reduced else self.n
        conditions = (self.start is not None) + (self.end is not None)
        conditions += len(self.steps) + len(self.required) + len(self.question)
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
        yield replace(self, symmetry=None)
        yield replace(self, uncrossed=False)
        yield replace(self, minimise=None)
        yield replace(self, longest=False)
        for step in self.steps:
            yield replace(self, steps=tuple(other for other in self.steps if other != step))
        if reduced:
            graph = cycle_graph(self.problem())
            yield type(self)(graph.n, True, tuple(graph.edges), ask=self.ask)
        if self.board:
            if self.question.keys() <= {"longest"}:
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
    return right_tours(case.problem())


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
    """For the second oracle: shuffled strips, which have few tours but many 2-factors."""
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


def special_cases(seed: int) -> list[SmallCase]:
    """Symmetric, uncrossed, best and longest tours, mostly where other tours exist beside them."""
    board = SmallCase.on_board
    ring, cross = board(3, 3, True, holes=(4,)), board(4, 4, True, holes=(0, 3, 12, 15))
    oblongs = [board(3, 4, False), replace(board(4, 5, False), start=0), board(3, 10, True)]
    # Of the twelve tours of these six squares, four are uncrossed.
    hexagon = board(4, 4, False, holes=(1, 2, 3, 4, 5, 10, 11, 12, 13, 15))
    cases = [replace(case, symmetry="quarter-turn") for case in (ring, cross)]
    cases += [replace(case, uncrossed=True) for case in (ring, hexagon, oblongs[0])]
    for case in (*oblongs, cross, board(3, 7, False)):
        cases += [replace(case, symmetry=s) for s in ("half-turn", "left-right", "top-bottom")]
    for case in (*oblongs, cross):
        cases += [replace(case, minimise=what) for what in ("turns", "crossings")]
    cases.append(replace(oblongs[2], symmetry="half-turn", minimise="turns"))
    for side, closed in product([(2, 2), (3, 3), (3, 4), (4, 4)], (True, False)):
        longest = replace(board(*side, closed), longest=True)
        cases += [longest, replace(longest, uncrossed=True)]
        if side == (3, 4):
            cases += [replace(longest, symmetry="half-turn"), replace(longest, minimise="turns")]
    rng = random.Random(seed)
    graphs = [_random_graph(rng, constrained=False) for _ in range(_LONGEST_GRAPHS)]
    cases += [replace(case, longest=True) for case in graphs]
    return sorted(cases, key=lambda case: case.n)


def large_boards() -> list[SmallCase]:
    """For heuristics. They never deny a tour, so the checker is enough and brute force is not."""
    sides = [(5, 5), (5, 6), (6, 6), (7, 7), (8, 8), (9, 12), (16, 16), (15, 20)]
    cases = [SmallCase.on_board(*side, closed) for side in sides for closed in (True, False)]
    return [replace(case, start=start) for case in cases for start in (None, case.n // 2)]


# Cases that are too large for brute force, and whose answer is known since it was planted.
#
# Each graph is built on a ring of all the vertices, in a random order.
#
# tour    the ring and many chords. The encoding is held to the ring, and must accept it.
# pair    the ring, and for each cut two chords that split it into two cycles. The encoding is held
#         to one of these pairs, and must refuse them all.
# ring    the ring and a few chords, for a model that cannot be held to anything: it has a tour.
# joined  two cycles, joined by two edges that no tour can use: it has none.


Plant = Literal["tour", "pair", "ring", "joined"]

_FEWEST_VERTICES = 8
_MOST_VERTICES = 300
# A counter of b bits fails near 2^b vertices. The reduction adds one to an open problem.
_CLOSED_SIZES = (10, 15, 16, 17, 20, 30, 31, 32, 33, 36, 60, 63, 64, 65, 127, 128, 129, 250)
_CLOSED_SIZES_WITHOUT_PAIRS = (255, 256, 257)  # 250 and 300 hold every length that these would
_SIZE_WITHOUT_TOUR = 250  # a counter that overflows here does so at 255 too
_OPEN_SIZES = (14, 15, 16, 30, 31, 32, 64, 128)
# With n^2 variables, one formula of 257 vertices is all that there is time for.
_FEWER_SIZES = (10, 15, 16, 17, 30, 31, 32, 33, 64, 65, 129)


@dataclass(frozen=True)
class PlantedCase:
    """`lengths` are those of the second cycle in each pair."""

    n: int
    closed: bool
    plant: Plant
    lengths: tuple[int, ...] = ()
    seed: int = 0

    @property
    def order(self) -> list[int]:
        """The vertices along the ring.

        A short counter shows only in a cycle that misses the root, so the likely roots stand at
        the beginning: the last vertex, which has the most chords, and the first, which has none.
        """
        others = random.Random(self.seed + self.n).sample(range(1, self.n - 1), self.n - 2)
        return [self.n - 1, 0, *others]

    @property
    def pairs(self) -> list[tuple[list[int], list[int]]]:
        order = self.order
        return [(order[:-length], order[-length:]) for length in self.lengths]

    def problem(self) -> Problem:
        return Problem.from_edges(self.n, self._edges(), closed=self.closed)

    def _edges(self) -> Iterator[tuple[int, int]]:
        order = self.order
        if self.plant == "joined":
            first, second = order[: self.n // 2], order[self.n // 2 :]
            yield from (*_ring(first), *_ring(second), (first[0], second[0]), (first[2], second[2]))
            return
        yield from _ring(order)
        for cycles in self.pairs:
            yield from ((cycle[0], cycle[-1]) for cycle in cycles)
        rng = random.Random(self.seed)
        for _ in range({"tour": self.n // 8, "ring": 3, "pair": 0}[self.plant]):
            u, v = rng.sample(order, 2)
            yield u, v

    def smaller(self, reduced: bool) -> list[Self]:
        """The cases of this kind with fewer pairs or fewer vertices, from the plainest."""
        if len(self.lengths) > 1:
            return [replace(self, lengths=(length,)) for length in self.lengths]
        fewest = max(_FEWEST_VERTICES, max(self.lengths, default=0) + 3)
        # Past the first few sizes, halve the distance to this one.
        sizes = {*range(fewest, fewest + 24), *(self.n - (self.n >> k) for k in range(1, 9))}
        return [replace(self, n=n) for n in sorted(sizes) if fewest <= n < self.n]


def _ring(vertices: list[int]) -> Iterator[tuple[int, int]]:
    return pairwise([*vertices, vertices[0]])


def planted_cases(seed: int, held: bool, quadratic: bool) -> list[PlantedCase]:
    """`held` is for encodings. `quadratic` is for those with a variable for each step."""
    sizes = [(n, True) for n in (*_CLOSED_SIZES, *_CLOSED_SIZES_WITHOUT_PAIRS, _MOST_VERTICES)]
    sizes += [(n, False) for n in _OPEN_SIZES]
    cases = []
    for n, closed in sorted(sizes):
        if not held:
            cases.append(PlantedCase(n, closed, "ring", (), seed))
            if closed:
                cases.append(PlantedCase(n, closed, "joined", (), seed))
        elif not quadratic or (n in _FEWER_SIZES and (closed or n < 64)):
            if n != _SIZE_WITHOUT_TOUR:
                cases.append(PlantedCase(n, closed, "tour", (), seed))
            if n not in _CLOSED_SIZES_WITHOUT_PAIRS:
                cases.append(PlantedCase(n, closed, "pair", _lengths(n, quadratic), seed))
        elif n == 257:
            cases.append(PlantedCase(n, closed, "tour", (), seed))
    return cases


def _lengths(n: int, quadratic: bool) -> tuple[int, ...]:
    """A counter with period p admits a cycle whose length is a multiple of p."""
    if quadratic:
        return (n // 2,)
    if n <= 65:
        return tuple(range(3, n - 2))
    periods = [length for bits in range(6, 9) for length in (2**bits - 1, 2**bits)]
    # Between them, these are multiples of the usual products of small moduli.
    periods += [70, 84, 90, 105, 120, 154, 165, 182, 195, 198, 200, 210, 220, 231, 252, 280, 286]
    return tuple(sorted(length for length in periods if n // 3 <= length <= n - 3))


# A case as one word of a command line, such as `closed:n=4:edges=0-1+2-3:ask=one`.


Case = SmallCase | PlantedCase


def case_text(case: Case) -> str:
    words = ["closed" if case.closed else "open"]
    for name, value in vars(case).items():
        if name != "closed" and value not in (None, ()) and value is not False:
            words.append(f"{name}={_shown(name, value)}")
    return ":".join(words)


def _shown(name: str, value: Any) -> str:
    if value is True:
        return "on"
    if name == "board":
        return "{}x{}".format(*value)
    if name in ("edges", "steps", "required"):
        return "+".join(f"{a}-{b}" for a, b in value)
    return "+".join(map(str, value)) if isinstance(value, tuple) else str(value)


def parse_case(text: str) -> Case:
    closure, *words = text.split(":")
    try:
        fields = {name: _read(name, value) for name, value in (word.split("=") for word in words)}
        closed = {"closed": True, "open": False}[closure]
        case = (PlantedCase if "plant" in fields else SmallCase)(closed=closed, **fields)
        if _is_planted(case) if isinstance(case, PlantedCase) else _is_small(case):
            return case
    except (KeyError, TypeError, ValueError):
        pass
    raise InputError(f"'{text}' is not a case: copy one from the command that a check printed")


def _read(name: str, text: str) -> Any:
    if name == "board":
        return _pair(text, "x")
    if name in ("edges", "steps", "required"):
        return tuple(_pair(part, "-") for part in text.split("+"))
    if name in ("holes", "lengths"):
        return tuple(map(int, text.split("+")))
    if name in ("uncrossed", "longest"):
        return {"on": True}[text]
    return text if name in ("ask", "plant", "symmetry", "minimise") else int(text)


def _pair(text: str, separator: str) -> tuple[int, int]:
    first, second = map(int, text.split(separator))
    return first, second


def _is_planted(case: PlantedCase) -> bool:
    return (
        case.plant in get_args(Plant)
        and _FEWEST_VERTICES <= case.n <= _MOST_VERTICES
        and bool(case.lengths) == (case.plant == "pair")
        and (case.closed or case.plant != "joined")
        and all(3 <= length <= case.n - 3 for length in case.lengths)
    )


def _is_small(case: SmallCase) -> bool:
    rows, columns = case.board or (1, case.n)
    numbers = [number for pair in (*case.edges, *case.steps, *case.required) for number in pair]
    numbers += [end for end in (case.start, case.end) if end is not None]
    return (
        case.ask in get_args(Ask)
        and not (case.edges if case.board else case.holes)
        and rows > 0 < columns
        and rows * columns <= _MOST_VERTICES
        and 0 < case.n == len(set(range(rows * columns)) - set(case.holes))
        and all(0 <= number < case.n for number in numbers)
        and (case.ask == "one" or not case.problem().objective)
    )
