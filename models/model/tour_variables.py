"""The variables that spell a tour. An encoding returns one of these, and the driver does the rest.

They hold the variables of any back end.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, compress, product
from typing import Any, ClassVar

import numpy as np

from models.errors import NotATour

Pair = tuple[int, int]
# The value of a variable in one assignment.
Value = Callable[[Any], int]


class TourVariables(dict[Pair, Any]):
    """Maps pairs to Boolean variables, for a graph of `n` vertices.

    The back end sets `skips`: for each vertex that may be left out, a variable that says it is.
    """

    def __init__(self, n: int, variables: Mapping[Pair, Any] | Iterable[tuple[Pair, Any]]) -> None:
        super().__init__(variables)
        self.n = n
        self.skips: Mapping[int, Any] = {}

    def present(self, pairs: Iterable[Pair]) -> list[Any]:
        """The variables of those pairs that have one."""
        return [self[pair] for pair in pairs if pair in self]

    def chosen(self, value: Value) -> list[Pair]:
        """The pairs whose variable is true."""
        return list(compress(self, map(value, self.values())))

    def decode(self, value: Value) -> list[int]:
        """The vertices in the order of the tour."""
        raise NotImplementedError

    def pairs_of(self, tour: Sequence[int]) -> list[Pair]:
        """The pairs that are true in this tour. One that has no variable rules the tour out."""
        raise NotImplementedError

    def meaning(self, pair: Pair, name: Callable[[int], str]) -> str:
        raise NotImplementedError


class _Moves(TourVariables):
    # The places in a pair from which its move leads on.
    _tail_places: ClassVar[list[int]]
    _indexed = -1
    _at: dict[int, list[tuple[int, Pair]]]
    # A lazy encoding and then the driver ask for the cycles of the same assignment.
    _last_cycles: tuple[Value | None, list[list[int]]] = None, []

    def leaving(self, vertices: Iterable[int]) -> list[Any]:
        """The variables of the moves from these vertices to the others."""
        if self._indexed != len(self):
            self._indexed, self._at = len(self), defaultdict(list)
            for pair, end in product(self, self._tail_places):
                self._at[pair[end]].append((pair[1 - end], pair))
        inside = set(vertices)
        return [self[pair] for u in inside for v, pair in self._at[u] if v not in inside]

    def cycles(self, value: Value) -> list[list[int]]:
        """The cycles that the chosen moves form. A tour is one cycle through all vertices."""
        if self._last_cycles[0] is not value:
            self._last_cycles = value, self._walk(*self._onward(value))
        return [cycle.copy() for cycle in self._last_cycles[1]]

    def _walk(self, one: list[int], other: list[int]) -> list[list[int]]:
        seen = [vertex < 0 for vertex in one]
        cycles = []
        for first in range(self.n):
            cycle, previous, vertex = [], -1, first
            while not seen[vertex]:
                seen[vertex] = True
                cycle.append(vertex)
                previous, vertex = vertex, other[vertex] if one[vertex] == previous else one[vertex]
            if vertex != first:
                how = "twice" if one[vertex] >= 0 else "and leaves it out"
                raise NotATour(f"the assignment enters vertex {vertex} {how}")
            if cycle:
                cycles.append(cycle)
        return cycles

    def decode(self, value: Value) -> list[int]:
        cycles = self.cycles(value)
        if len(cycles) > 1:
            sizes = ", ".join(str(len(cycle)) for cycle in cycles[:8])
            if len(cycles) > 8:
                sizes += ", ..."
            raise NotATour(f"the assignment is {len(cycles)} cycles (of {sizes} vertices), not one")
        return cycles[0]

    def _onward(self, value: Value) -> tuple[list[int], list[int]]:
        """For each vertex, the first and the last of those that its chosen moves lead to.

        Both are -1 for a vertex that is left out.
        """
        moves = np.fromiter(chain.from_iterable(self.chosen(value)), np.int32).reshape(-1, 2)
        tails = moves[:, self._tail_places].ravel("F")
        heads = moves[:, ::-1][:, self._tail_places].ravel("F")
        counts, each = np.bincount(tails, minlength=self.n), len(self._tail_places)
        expected = np.full(self.n, each)
        expected[[vertex for vertex, skip in self.skips.items() if value(skip)]] = 0
        for vertex in np.flatnonzero(counts[: self.n] != expected)[:1]:
            raise NotATour(
                f"the assignment has {counts[vertex]} moves from vertex {vertex}, "
                f"not {expected[vertex]}"
            )
        onward = np.full((self.n, each), -1)
        onward[expected > 0] = heads[tails.argsort(kind="stable")][: expected.sum()].reshape(
            -1, each
        )
        return onward[:, 0].tolist(), onward[:, -1].tolist()


def _moves_of(cycle: Sequence[int]) -> Iterator[Pair]:
    return zip(cycle, [*cycle[1:], cycle[0]], strict=True)


class Arcs(_Moves):
    """`arcs[u, v]`: the cycle goes from u straight to v."""

    _tail_places: ClassVar[list[int]] = [0]

    def pairs_of(self, tour: Sequence[int]) -> list[Pair]:
        return list(_moves_of(tour))

    def meaning(self, pair: Pair, name: Callable[[int], str]) -> str:
        return f"arc {name(pair[0])} -> {name(pair[1])}"


class Edges(_Moves):
    """`edges[u, v]`: the cycle joins u and v. The keys have u < v, but either order looks up."""

    _tail_places: ClassVar[list[int]] = [0, 1]

    def __missing__(self, pair: Pair) -> Any:
        if pair not in self:
            raise KeyError(pair)
        return self[pair[::-1]]

    def __contains__(self, pair: Any) -> bool:
        return super().__contains__(pair) or super().__contains__(pair[::-1])

    def get(self, pair: Pair, default: Any = None, /) -> Any:
        return self[pair] if pair in self else default  # noqa: SIM401 (this is `get`)

    def pairs_of(self, tour: Sequence[int]) -> list[Pair]:
        return [(min(move), max(move)) for move in _moves_of(tour)]

    def meaning(self, pair: Pair, name: Callable[[int], str]) -> str:
        return f"edge {name(pair[0])} -- {name(pair[1])}"


class Positions(TourVariables):
    """`positions[v, t]`: vertex v is visited at step t, counted from 0."""

    def decode(self, value: Value) -> list[int]:
        chosen = sorted(self.chosen(value), key=lambda pair: pair[1])
        if [step for _, step in chosen] != list(range(self.n)):
            raise NotATour("the assignment does not have exactly one vertex at each step")
        return [vertex for vertex, _ in chosen]

    def pairs_of(self, tour: Sequence[int]) -> list[Pair]:
        return [(vertex, step) for step, vertex in enumerate(tour)]

    def meaning(self, pair: Pair, name: Callable[[int], str]) -> str:
        return f"{name(pair[0])} at step {pair[1] + 1}"
