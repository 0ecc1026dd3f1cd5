"""Cases that are too large for brute force, and whose answer is known since it was planted.

Each graph is built on a ring of all the vertices, in a random order.

tour    the ring and many chords. The encoding is held to the ring, and must accept it.
pair    the ring, and for each cut two chords that part it into two cycles. The encoding is held
        to one of these pairs, and must refuse them all.
ring    the ring and a few chords, for a model that cannot be held to anything: it has a tour.
joined  two cycles, joined by two edges that no tour can use: it has none.
"""

import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal, Self

from models.problem.problem import Problem

Plant = Literal["tour", "pair", "ring", "joined"]

FEWEST_VERTICES = 8
MOST_VERTICES = 300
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
        fewest = max(FEWEST_VERTICES, max(self.lengths, default=0) + 3)
        # Past the first few sizes, halve the distance to this one.
        sizes = {*range(fewest, fewest + 24), *(self.n - (self.n >> k) for k in range(1, 9))}
        return [replace(self, n=n) for n in sorted(sizes) if fewest <= n < self.n]


def _ring(vertices: list[int]) -> Iterator[tuple[int, int]]:
    return pairwise([*vertices, vertices[0]])


def planted_cases(seed: int, held: bool, quadratic: bool) -> list[PlantedCase]:
    """`held` is for encodings. `quadratic` is for those with a variable for each step."""
    sizes = [(n, True) for n in (*_CLOSED_SIZES, *_CLOSED_SIZES_WITHOUT_PAIRS, MOST_VERTICES)]
    sizes += [(n, False) for n in _OPEN_SIZES]
    cases = []
    for n, closed in sorted(sizes):
        if not held:
            cases.append(PlantedCase(n, closed, "ring", (), seed))
            cases += [PlantedCase(n, closed, "joined", (), seed)] * closed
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
