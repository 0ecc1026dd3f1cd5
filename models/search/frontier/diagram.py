"""The layers with the arcs between them. Each path through them is one cycle.

The cycles are ranked from 0, so that to list them is to count up, and to draw one uniformly is to
draw a number. The paths into a layer are ranked by their last arc, and then as the paths before it.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models.kernels.compiling import Bools, Int32Rows, Int32s, Kernels
from models.problem.graph import Graph, Ints
from models.search.frontier.layers import FLIPPED, INNER, Observer, Transitions, layers
from models.search.frontier.order import VertexOrder

kernel = Kernels("listing tours", seconds=1)


@dataclass(frozen=True, eq=False)
class Diagram:
    """`slots[i]` holds the vertex in each slot of step i. Every arc is on some path through."""

    plan: VertexOrder
    slots: Int32Rows
    arcs: list[Transitions]


def diagram_of(
    graph: Graph, plan: VertexOrder, observer: Observer, one_path: bool = False
) -> Diagram:
    """With `one_path`, a state keeps only the arc that first reached it."""
    slots = np.zeros((graph.n, INNER), dtype=np.int32)
    kept: list[Transitions] = []
    for step, _, arcs in layers(graph, plan, observer, with_arcs=True):
        slots[len(kept), : len(step.vertices)] = step.vertices
        if one_path:
            arcs = arcs[np.diff(np.maximum.accumulate(arcs.targets), prepend=-1) > 0]
        kept.append(arcs)
    return Diagram(plan, slots, trimmed(kept))


def trimmed(arcs: list[Transitions]) -> list[Transitions]:
    """Drops, in place, what does not lead to the last layer, and sorts the rest by target."""
    needed: Int32s = np.zeros(1, dtype=np.int32)
    for i in reversed(range(len(arcs))):
        live = arcs[i][np.isin(arcs[i].targets, needed, kind="table")]
        arcs[i] = live[np.argsort(live.targets, kind="stable")]
        needed = live.sources
    return arcs


class Ranking:
    def __init__(self, diagram: Diagram) -> None:
        self._diagram = diagram
        # For each step, the first rank of each arc, and how a rank changes on going back along it.
        self._firsts: list[NDArray[Any]] = []
        self._shifts: list[NDArray[Any]] = []
        states: NDArray[Any] = np.zeros(1, dtype=np.int32)
        bounds: NDArray[Any] = np.array([0, 1])
        for arcs in diagram.arcs:
            at = np.searchsorted(states, arcs.sources)
            paths = np.diff(bounds)[at]
            if paths.dtype != object and paths.sum(dtype=float) > 2**62:
                paths = paths.astype(object)
            firsts = np.concatenate([[0], np.cumsum(paths)])
            self._firsts.append(firsts[:-1])
            self._shifts.append(firsts[:-1] - bounds[at])
            states, beginnings = np.unique(arcs.targets, return_index=True)
            bounds = firsts[np.append(beginnings, len(paths))]
        self.count = int(bounds[-1])

    def cycles(self, ranks: Any) -> Int32Rows:
        """One row of vertices for each rank."""
        diagram = self._diagram
        choices = np.empty((len(diagram.arcs), len(ranks)), dtype=np.int32)
        for i in reversed(range(len(choices))):
            ranks = np.asarray(ranks, dtype=self._firsts[i].dtype)
            arc = np.searchsorted(self._firsts[i], ranks, side="right") - 1
            choices[i] = diagram.arcs[i].choices[arc]
            ranks = ranks - self._shifts[i][arc]
        cycles = np.empty(choices.shape[::-1], dtype=np.int32)
        _follow(choices, diagram.slots, diagram.plan.order, diagram.plan.mirror, cycles)
        return cycles


@kernel
def _follow(
    choices: Int32Rows, slots: Int32Rows, order: Int32s, mirror: Int32s, cycles: Int32Rows
) -> None:
    """Turns each column of choices into a row of vertices."""
    n = len(order)
    # The XOR of a vertex's two neighbours gives the next from the one before.
    both = np.empty(n, dtype=np.int32)
    for k in range(len(cycles)):
        for v in range(n):
            both[v] = 0
        flipped = False
        for i in range(n):
            v = mirror[order[i]] if flipped else order[i]
            for shift in range(0, 10, 5):
                u = slots[i, choices[i, k] >> shift & INNER]
                u = mirror[u] if flipped else u
                both[u] ^= v
                both[v] ^= u
            flipped ^= (choices[i, k] & FLIPPED) != 0
        cycles[k, 0], cycles[k, 1] = order[0], slots[0, choices[0, k] & INNER]
        for i in range(2, n):
            cycles[k, i] = both[cycles[k, i - 1]] ^ cycles[k, i - 2]


# Keeps the cycles that can be numbered 0, 1, 2, ... so that given vertices get given numbers.
#
# Numbers go round, modulo `period`. A vertex from `period` on takes none: it sits on an edge. A set
# of numbers is a bit mask. Each state of a diagram is split by what its paths are like: for each
# end, the other end, how many numbers the path takes, and where it can begin if it counts up from
# here. That multiplies the states, and it runs in Python, so it is far slower than the rest.


Paths = dict[int, tuple[int, int, int]]


class Numbering:
    def __init__(self, graph: Graph, given: Mapping[int, int]) -> None:
        """`graph` has only the vertices that take a number."""
        self._period, self._given = graph.n, given
        self._any = (1 << graph.n) - 1
        free = self._any - sum(1 << number for number in given.values())
        # A vertex can take a number only if its neighbours can take the one before and the next.
        self._possible = {v: 1 << given[v] if v in given else free for v in range(graph.n)}
        waiting = set(self._possible)
        while waiting:
            due, waiting = waiting, set()
            for v in due:
                around = 0
                for u in graph.neighbours[v]:
                    around |= self._possible[u]
                left = self._possible[v] & self._less(around, 1) & self._less(around, -1)
                if left != self._possible[v]:
                    self._possible[v] = left
                    waiting.update(graph.neighbours[v])

    def thinned(self, graph: Graph) -> Graph:
        """Without the edges whose vertices cannot take numbers that follow each other."""

        def fits(u: int, v: int) -> bool:
            here, there = (self._possible.get(vertex, self._any) for vertex in (u, v))
            return bool(here & (self._less(there, 1) | self._less(there, -1)))

        return Graph.from_edges(graph.n, [edge for edge in graph.edges if fits(*edge)])

    def narrowed(self, diagram: Diagram, observer: Observer) -> Diagram:
        """The diagram must have been made without a mirror."""
        states: dict[tuple[int, tuple[tuple[int, tuple[int, int, int]], ...]], int] = {(0, ()): 0}
        narrowed = []
        for i, (arcs, slots) in enumerate(zip(diagram.arcs, diagram.slots.tolist(), strict=False)):
            v = int(diagram.plan.order[i])
            leaving: dict[int, list[tuple[int, int]]] = {}
            for source, target, choice in np.array([*vars(arcs).values()]).T.tolist():
                leaving.setdefault(source, []).append((target, choice))
            sources, states, rows = states, {}, []
            for (source, ends), number in sources.items():
                for target, choice in leaving[source]:
                    paths, others = dict(ends), (slots[choice & INNER], slots[choice >> 5 & INNER])
                    if all(self._join(paths, v, u) for u in others if u != v):
                        state = target, tuple(sorted(paths.items()))
                        rows.append((number, states.setdefault(state, len(states)), choice))
            tails, heads, choices = np.array(rows, dtype=np.int32).reshape(-1, 3).T
            narrowed.append(Transitions(tails, heads, choices.astype(np.int16)))
            observer(i + 1, 0, len(states))
        return Diagram(diagram.plan, diagram.slots, trimmed(narrowed))

    def in_order(self, cycles: Ints) -> tuple[Ints, Bools]:
        """Each row's vertices by their numbers, and whether the row can be numbered at all."""
        vertices, numbers = list(self._given), list(self._given.values())
        cycles = cycles[cycles < self._period].reshape(-1, self._period)
        place = np.argmax(cycles == vertices[0], axis=1)[:, None]
        rows = np.arange(len(cycles))[:, None]
        offsets = np.arange(self._period) - numbers[0]
        forward, backward = (
            (cycles[rows, (place + sign * offsets[numbers]) % self._period] == vertices).all(axis=1)
            for sign in (1, -1)
        )
        places = place + np.where(forward, 1, -1)[:, None] * offsets
        return cycles[rows, places % self._period], forward | backward

    def _join(self, paths: Paths, u: int, v: int) -> bool:
        """Adds the edge to make the path a ... u, v ... b. False if that cannot be numbered."""
        a, size, from_u = paths.pop(u, self._alone(u))
        b, other_size, from_v = paths.pop(v, self._alone(v))
        if a == v:
            return True
        from_a = (from_u if a == u else paths[a][2]) & self._less(from_v, size)
        from_b = (from_v if b == v else paths[b][2]) & self._less(from_u, other_size)
        paths[a], paths[b] = (b, size + other_size, from_a), (a, size + other_size, from_b)
        possible = self._possible.get
        return bool(from_a & possible(a, self._any) or from_b & possible(b, self._any))

    def _alone(self, v: int) -> tuple[int, int, int]:
        return v, int(v < self._period), 1 << self._given[v] if v in self._given else self._any

    def _less(self, numbers: int, amount: int) -> int:
        amount %= self._period
        return (numbers >> amount | numbers << self._period - amount) & self._any
