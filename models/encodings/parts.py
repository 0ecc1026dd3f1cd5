"""What several encodings share. The names in `__all__` are public: see docs/python.md."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Annotated, Literal, Protocol

import numpy as np

from models import Arcs, Graph, Problem
from models.kernels.ordering import close_order, eliminated
from models.kernels.two_factor import cycles_of, links_of, merge_subtours
from models.model.tour_variables import Pair, Value
from models.problem.graph import Ints

if TYPE_CHECKING:
    # Or the versions of the other back ends' models would follow the code of this one.
    from models import Formula

__all__ = [
    "KERNELS",
    "AnchoredArcs",
    "Binary",
    "Implied",
    "Pin",
    "Prune",
    "Ring",
    "Root",
    "ShiftRegister",
    "Symmetry",
    "candidates",
    "count_along",
    "eliminated",
    "fix_parities",
    "fixed_steps",
    "is_reversible",
    "merged",
    "neighbours_close",
    "rooted_arcs",
    "steps_beside",
]

# The departures from a plain technique that several encodings offer, as option types.
Root = Annotated[Literal["min-degree", "first"], "the vertex at which the cycle begins"]
Symmetry = Annotated[bool, "allow a tour in one of its two directions only"]
Prune = Annotated[bool, "rule out positions by distance and parity"]
Implied = Annotated[bool, "add clauses that follow from the others"]
Pin = Annotated[bool, "fix the positions of the root and of the last vertex"]


def choose_root(graph: Graph, rule: Root = "min-degree") -> int:
    """On a board, the least degree is in a corner, where the root's two moves are forced."""
    return 0 if rule == "first" else int(graph.degrees.argmin())


def rooted_arcs(
    cnf: Formula, graph: Graph, rule: Root, symmetry: bool, implied: bool
) -> tuple[Arcs, int]:
    """Successor arcs and a root, which is how every encoding on arcs begins."""
    arcs, root = cnf.successor_arcs(graph), choose_root(graph, rule)
    if symmetry:
        cnf.one_direction(graph, arcs, root)
    if implied:
        cnf.no_u_turns(arcs)
    return arcs, root


class AnchoredArcs(Arcs):
    """Arcs that spell the tour of a problem, listed so that `root` is at `step`.

    If the tour is open, the root is a dummy, the last vertex, and no part of the tour.
    """

    def __init__(self, arcs: Arcs, root: int, step: int, closed: bool) -> None:
        super().__init__(arcs.n, arcs)
        self._root, self._step, self._closed = root, step, closed

    def decode(self, value: Value) -> list[int]:
        cycle = super().decode(value)
        first = (cycle.index(self._root) - self._step) % self.n
        tour = cycle[first:] + cycle[:first]
        return tour if self._closed else tour[:-1]

    def pairs_of(self, tour: Sequence[int]) -> list[Pair]:
        return super().pairs_of(tour if self._closed else [*tour, self._root])


# What is known of the step at which each vertex is visited, before any search.


# Pairs (vertex, step). They may contradict each other.
Fixed = list[tuple[int, int]]


def fixed_steps(problem: Problem, rule: Root = "min-degree") -> Fixed:
    """The start, the end and the clues. A closed tour without any begins at a root."""
    ends = [(problem.start, 0), (problem.end, problem.n - 1)]
    fixed = [(vertex, step) for vertex, step in ends if vertex is not None]
    fixed += problem.given_steps.items()
    if problem.closed and not fixed:
        return [(choose_root(problem.graph, rule), 0)]
    return fixed


def is_reversible(problem: Problem) -> bool:
    """Whether each tour is still a tour, and the same to the count, in the other direction."""
    ends = (problem.start is not None) + (problem.end is not None)
    return not problem.given_steps and ends <= problem.closed and problem.n > 1


def steps_beside(step: int, n: int, closed: bool) -> list[int]:
    """The step before and the step after, where there are such."""
    return [other % n for other in (step - 1, step + 1) if closed or 0 <= other < n]


def shortest_walks(graph: Graph, source: int) -> Ints:
    """`[p, v]`: the fewest moves from `source` to v that has parity p; 2n if there is no walk."""
    never = 2 * graph.n
    moves = [[never] * graph.n, [never] * graph.n]
    moves[0][source] = 0
    queue = [(source, 0)]
    for vertex, length in queue:
        onward = moves[(length + 1) % 2]
        for other in graph.neighbours[vertex]:
            if onward[other] == never:
                onward[other] = length + 1
                queue.append((other, length + 1))
    return np.array(moves)


def known_parities(graph: Graph, root: int) -> dict[int, int]:
    """The parity of each vertex's position, counted from the root, where only one is possible."""
    even, odd = shortest_walks(graph, root) < 2 * graph.n
    return {int(vertex): int(odd[vertex]) for vertex in np.flatnonzero(even != odd)}


def candidates(graph: Graph, closed: bool, fixed: Fixed, prune: bool) -> Iterator[list[int]]:
    """For each step, the vertices that may be visited then.

    Pruning keeps those with walks of the right lengths to the fixed steps before and after.
    """
    n = graph.n
    vertex_at = {step: vertex for vertex, step in fixed if prune}
    if closed:
        vertex_at |= {step + lap: v for step, v in vertex_at.items() for lap in (-n, n)}
    steps = sorted(vertex_at)
    walks = cache(lambda vertex: shortest_walks(graph, vertex))
    free = np.ones(n, dtype=bool)
    free[list(vertex_at.values())] = False
    for step in range(n):
        possible = np.arange(n) == vertex_at[step] if step in vertex_at else free.copy()
        after = bisect_left(steps, step)
        for other in steps[max(after - 1, 0) : after + 1]:
            moves = abs(step - other)
            possible &= walks(vertex_at[other])[moves % 2] <= moves
        yield np.flatnonzero(possible).tolist()


# Positions that count round and round, and the clauses that tie them to the arcs.
#
# A counter says how a position is written in bits, and what the bits of the next position are.


# For each width, the bits (from 1) whose XOR feeds a register that runs through all nonzero states.
_TAPS = {
    2: (2, 1), 3: (3, 2), 4: (4, 3), 5: (5, 3), 6: (6, 5), 7: (7, 6), 8: (8, 6, 5, 4), 9: (9, 5),
    10: (10, 7), 11: (11, 9), 12: (12, 6, 4, 1), 13: (13, 4, 3, 1), 14: (14, 5, 3, 1),
    15: (15, 14), 16: (16, 15, 13, 4), 17: (17, 14), 18: (18, 11), 19: (19, 6, 2, 1),
    20: (20, 17), 21: (21, 19), 22: (22, 21), 23: (23, 18), 24: (24, 23, 22, 17),
}  # fmt: skip


class Counter(Protocol):
    @property
    def width(self) -> int: ...

    @property
    def meaning(self) -> str: ...

    def state(self, position: int) -> int:
        """The bits of a position, as a number."""

    def restrict(self, cnf: Formula, bits: list[int]) -> None:
        """Rules out the patterns that are no position."""

    def following(self, cnf: Formula, bits: list[int]) -> list[int]:
        """Literals that spell the next position."""


@dataclass(frozen=True)
class Binary:
    """Counts modulo 2^width, with a ripple-carry incrementer."""

    width: int

    @property
    def meaning(self) -> str:
        return f"its position modulo {2**self.width} in binary, lowest bit first"

    def state(self, position: int) -> int:
        return position % (1 << self.width)

    def restrict(self, cnf: Formula, bits: list[int]) -> None:
        pass

    def following(self, cnf: Formula, bits: list[int]) -> list[int]:
        sums, carry = [-bits[0]], bits[0]
        for place, bit in enumerate(bits[1:], 2):
            sums.append(cnf.xor(bit, carry))
            if place < self.width:
                carried, carry = carry, cnf.variable()
                cnf.extend([[-carry, bit], [-carry, carried], [carry, -bit, -carried]])
        return sums


@dataclass(frozen=True)
class ShiftRegister:
    """Counts modulo 2^width - 1: the bits move up, and an XOR of a few enters at the bottom."""

    width: int

    @property
    def meaning(self) -> str:
        return f"its position modulo {2**self.width - 1}, as the state of a shift register"

    def state(self, position: int) -> int:
        mask = (1 << self.width) - 1
        taps = sum(1 << tap - 1 for tap in _TAPS[self.width])
        state = 1
        for _ in range(position % mask):
            state = (state << 1 | (state & taps).bit_count() % 2) & mask
        return state

    def restrict(self, cnf: Formula, bits: list[int]) -> None:
        # All zeros would follow itself.
        cnf.add(bits)

    def following(self, cnf: Formula, bits: list[int]) -> list[int]:
        feedback, *others = (bits[tap - 1] for tap in _TAPS[self.width])
        for bit in others:
            feedback = cnf.xor(feedback, bit)
        return [feedback, *bits[:-1]]


@dataclass(frozen=True)
class Ring:
    """Counts modulo its width: one bit is set, and it moves round."""

    width: int

    @property
    def meaning(self) -> str:
        return f"its position modulo {self.width} is 0, 1, ..."

    def state(self, position: int) -> int:
        return 1 << position % self.width

    def restrict(self, cnf: Formula, bits: list[int]) -> None:
        cnf.exactly_one(bits)

    def following(self, cnf: Formula, bits: list[int]) -> list[int]:
        return [bits[-1], *bits[:-1]]


def count_along(
    cnf: Formula, graph: Graph, arcs: Arcs, root: int, counter: Counter, pin: bool, suffix: str = ""
) -> list[list[int]]:
    """Gives each vertex a position, which every arc but the one into the root moves on by one.

    The length of a cycle without the root is then a multiple of the counter's period.
    `suffix` tells the families of several counters apart.
    """
    bits = [cnf.vertex_variables(v, counter.width, counter.meaning) for v in range(graph.n)]
    with cnf.family("valid position" + suffix):
        for own in bits:
            counter.restrict(cnf, own)
    with cnf.family("next position" + suffix):
        for u, others in enumerate(graph.neighbours):
            following = counter.following(cnf, bits[u])
            for v in others:
                if v != root:
                    cnf.equal(following, bits[v], when=[arcs[u, v]])
    if pin:
        with cnf.family("root position" + suffix):
            cnf.spell(bits[root], counter.state(0))
        with cnf.family("last position" + suffix):
            last = counter.state(graph.n - 1)
            for u in graph.neighbours[root]:
                cnf.spell(bits[u], last, when=[arcs[u, root]])
    return bits


def fix_parities(cnf: Formula, graph: Graph, arcs: Arcs, root: int, bits: list[list[int]]) -> None:
    """Sets the lowest bit of the last binary position, and of each whose parity is known."""
    with cnf.family("parity"):
        for vertex, parity in known_parities(graph, root).items():
            cnf.spell(bits[vertex][:1], parity)
        for u in graph.neighbours[root]:
            cnf.spell(bits[u][:1], graph.n - 1, when=[arcs[u, root]])


# The two kernels that a lazy encoding needs, on lists. Name `KERNELS` in the model's `imports`.
KERNELS = ("models.kernels.two_factor", "scipy.sparse.csgraph")


def neighbours_close(graph: Graph) -> list[int]:
    """The vertices, in an order in which neighbours are close."""
    order: list[int] = close_order(graph).tolist()
    return order


def merged(graph: Graph, subtours: list[list[int]]) -> list[list[int]]:
    """The subtours that are left after joining those that a swap of two edges joins."""
    tails = [vertex for subtour in subtours for vertex in subtour]
    heads = [vertex for subtour in subtours for vertex in (*subtour[1:], subtour[0])]
    links = links_of(np.column_stack([tails, heads]))
    merge_subtours(graph.offsets, graph.targets, links)
    return [cycle.tolist() for cycle in cycles_of(links)]
