"""Runs the steps, one layer after another, and counts the cycles.

During a step the frontier stands in *slots*, followed by the vertices that the step meets first.
A state's *key* has a field for each slot i: i - j if its mate is in an earlier slot j, i + 1 if it
is inner, and otherwise 0. So the key is the XOR of one code for each pair of mates, and a step
changes it by a few more. One word holds 18 slots, and two hold 30.

First comes what each step does, as arrays; then the loop over the layers; then its two kernels,
which make the successors of the states and merge them into the next layer.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from models.errors import GaveUp
from models.kernels.compiling import Bools, Int32s, Int64Rows, Int64s, Kernels, array_of, prefetch
from models.kernels.ordering import is_connected
from models.problem.graph import Graph, Ints
from models.search.frontier.order import WIDEST, VertexOrder

kernel = Kernels("counting tours", seconds=3)

# A bare vertex is its own mate, and an inner one has this.
INNER = 31
# A watch is a mask. Bit i stands for an edge to slot i, this bit for an edge to a vertex beyond
# the slots, and bit 32 + i for the edge that the watched vertex, in slot i, may have already.
BEYOND = 1 << 31

_SLOTS_IN_A_WORD = 18


def _lay_out_keys() -> tuple[Int64Rows, NDArray[np.int64]]:
    """The word, shift and mask of each slot's field; and the two words of each pair's code."""
    fields = np.zeros((WIDEST, 3), dtype=np.int64)
    codes = np.zeros((INNER + 1, INNER + 1, 2), dtype=np.uint64)
    used = 0
    for i in range(WIDEST):
        word, shift = divmod(used, 64)
        bits = (i + 1).bit_length()
        fields[i] = word, shift, (1 << bits) - 1
        for j in range(-1, i):
            codes[i, j, word] = codes[j, i, word] = (i - j) << shift
        used += bits
    return fields, codes.view(np.int64)


FIELDS, _CODES = _lay_out_keys()


def _key_words(width: int) -> int:
    return 1 if width <= _SLOTS_IN_A_WORD else 2


@dataclass(frozen=True, eq=False)
class Step:
    """`codes[i, j]` is what mates in slots i and j add to the next key, and then to its image's."""

    vertices: list[int]  # by slot
    width: int  # of the frontier before the step
    own: int  # the slot of the step's vertex
    onward: Int64s  # the slots of its neighbours that are still to come
    watches: Int64s  # one for each vertex that the step may leave short of edges
    codes: NDArray[np.int64]
    mirrored: bool  # whether the mirror maps the taken vertices onto themselves after the step
    may_close: bool  # whether every vertex still to come has a slot


def _steps_of(neighbours: list[list[int]], order: Int32s, mirror: Int32s) -> Iterator[Step]:
    undecided = [set(others) for others in neighbours]
    image = mirror.tolist()
    frontier: list[int] = []
    unmatched: set[int] = set()
    for taken, v in enumerate(order.tolist()):
        vertices = list(dict.fromkeys([*frontier, v, *sorted(undecided[v])]))
        slot = {vertex: i for i, vertex in enumerate(vertices)}
        for u in undecided[v]:
            undecided[u].remove(v)
        width, frontier = len(frontier), [u for u in vertices if u != v]
        if image[v] != v:
            unmatched ^= {min(v, image[v])}
        images = frontier if unmatched else [image[u] for u in frontier]
        yield Step(
            vertices,
            width,
            slot[v],
            np.array(sorted(slot[u] for u in undecided[v]), dtype=np.int64),
            np.array(_watches(undecided, v, slot), dtype=np.int64),
            np.concatenate([_codes(slot, frontier), _codes(slot, images)], axis=2),
            images != frontier,
            taken + len(vertices) == len(order),
        )


def _codes(slot: dict[int, int], frontier: list[int]) -> NDArray[np.int64]:
    """The step's own vertex goes to a slot that has no field."""
    moved = np.full(INNER + 1, WIDEST)
    moved[[*(slot[u] for u in frontier), INNER]] = [*range(len(frontier)), INNER]
    return _CODES.take(moved, axis=0).take(moved, axis=1)


def _watches(undecided: list[set[int]], v: int, slot: dict[int, int]) -> list[int]:
    """A vertex with two edges beyond the slots is safe, and so is one that is far from v."""
    near = undecided[v].union(*(undecided[u] for u in undecided[v] if len(undecided[u]) <= WIDEST))
    watches = []
    for u in sorted(near):
        if len(undecided[u]) <= WIDEST and (beyond := len(undecided[u].difference(slot))) < 2:
            edges = sum(1 << slot[w] for w in undecided[u] if w in slot)
            watches.append(edges + beyond * BEYOND + (1 << 32 + slot[u] if u in slot else 0))
    return watches


# The layers, one after another.

# Successors are made and merged in batches that stay in the processor's cache.
_BATCH = 1 << 14
# The estimate can be far too high, so it is believed only once the layers are growing.
_TOO_LARGE_ESTIMATE = 5e11
_STATES_THAT_CONFIRM_IT = 1_000_000
# The index numbers the rows in 32 bits.
_MOST_ROWS = 1_400_000_000

# Told after each step how many vertices are taken, the frontier's width and the layer's size.
Observer = Callable[[int, int, int], None]


@dataclass(frozen=True, eq=False)
class Transitions:
    """Arc i leads from state `sources[i]` of one layer to state `targets[i]` of the next."""

    sources: Int32s
    targets: Int32s
    choices: NDArray[np.int16]

    def __getitem__(self, which: Ints | Bools) -> "Transitions":
        return Transitions(self.sources[which], self.targets[which], self.choices[which])


def budget(most_states: float) -> Observer:
    """An observer that gives up once the layers have held that many states together."""
    spent = 0

    def spend(taken: int, width: int, states: int) -> None:
        nonlocal spent
        spent += states
        if spent > most_states:
            raise GaveUp(f"it met its budget of {most_states:,.0f} states")

    return spend


def is_plainly_without_cycle(graph: Graph) -> bool:
    """The other functions take a graph for which this is false."""
    return graph.n < 3 or graph.degrees.min() < 2 or not is_connected(graph)


def count_cycles(graph: Graph, plan: VertexOrder, observer: Observer) -> int:
    for _, states, _ in layers(graph, plan, observer, with_arcs=False):  # noqa: B007
        pass
    limbs = states[:, 1:].ravel().tolist()
    return sum(limb << LIMB_BITS * place for place, limb in enumerate(limbs))


def layers(
    graph: Graph, plan: VertexOrder, observer: Observer, with_arcs: bool
) -> Iterator[tuple[Step, Int64Rows, Transitions]]:
    """Ends early with an empty layer if there is no cycle. With arcs, nothing is counted."""
    states = np.array([[0] if with_arcs else [0, 1]], dtype=np.int64)
    batch = np.empty((_BATCH, 4), dtype=np.int64)
    for taken, step in enumerate(_steps_of(graph.neighbours, plan.order, plan.mirror), 1):
        states, arcs = _next_layer(states, step, batch, with_arcs)
        observer(taken, len(step.vertices) - 1, len(states))
        if plan.estimate > _TOO_LARGE_ESTIMATE * max(1, graph.n / 100) and (
            len(states) > _STATES_THAT_CONFIRM_IT
        ):
            raise GaveUp(
                f"the frontier is too wide: {len(states):,} states after only {taken:,} of "
                f"{graph.n:,} vertices, and far more to come"
            )
        yield step, states, arcs
        if not len(states):
            return


def _next_layer(
    sources: Int64Rows, step: Step, batch: Int64Rows, with_arcs: bool
) -> tuple[Int64Rows, Transitions]:
    """Room is guessed. If it runs out, which is rare, the step is begun again with more."""
    source_words, words = _key_words(step.width), _key_words(len(step.vertices) - 1)
    most_successors = max(1, len(step.onward), math.comb(len(step.onward), 2))
    growth = min(most_successors, 3 if len(sources) < 2**24 else 1.8)
    room, stride = int(growth * len(sources)) + 1000, _BATCH // most_successors
    shape = FIELDS[: step.width], step.own, step.onward, step.watches, step.codes
    traits = len(step.vertices), step.mirrored, step.may_close
    targets = np.empty(_BATCH, dtype=np.int64)
    while room <= _MOST_ROWS:
        states = np.zeros((room, words + sources.shape[1] - source_words), dtype=np.int64)
        index = np.zeros(room * 3 // 2, dtype=np.int32)
        size, parts = 0, [np.empty((3, 0), dtype=np.int32)]
        for first in range(0, len(sources), stride):
            last = min(first + stride, len(sources))
            new = batch[: _successors(sources, first, last, *shape, *traits, batch)]
            size = _merge(new, sources, source_words, states, words, size, index, targets)
            if size < 0:
                break
            if with_arcs:
                columns = new[:, SOURCE], targets[: len(new)], new[:, CHOICE]
                parts.append(np.array(columns, dtype=np.int32))
        if size == OUT_OF_ROWS:
            room = int(room * min(2, 1.2 * len(sources) / last))
        elif size == OUT_OF_LIMBS:
            sources = np.pad(sources, ((0, 0), (0, 1)))
        else:
            tails, heads, choices = np.concatenate(parts, axis=1)
            return states[:size], Transitions(tails.copy(), heads.copy(), choices.astype(np.int16))
        del states, index
    raise GaveUp(f"the frontier is too wide: a layer needs room for over {_MOST_ROWS:,} states")


# Gives one vertex its edges by every choice that a state allows.


Codes = Annotated[NDArray[np.int64], array_of(np.int64, 3)]
Key = tuple[int, int, int, int]

# A successor is a row: the two words of its key, the state that it came from, and the choice.
SOURCE, CHOICE = 2, 3
# A choice is the slots that the vertex was joined to, of 5 bits each; its own slot stands for none.
# This bit says that the successor was replaced by its mirror image.
FLIPPED = 1 << 10


@kernel
def _successors(
    states: Int64Rows,
    first: int,
    last: int,
    fields: Int64Rows,
    own: int,
    onward: Int64s,
    watches: Int64s,
    codes: Codes,
    slots: int,
    mirrored: bool,
    may_close: bool,
    out: Int64Rows,
) -> int:
    """Writes the successors of `states[first:last]` into `out`, and returns how many there are."""

    def toggled(key: Key, i: int, j: int) -> Key:
        a, b, c, d = key
        return a ^ codes[i, j, 0], b ^ codes[i, j, 1], c ^ codes[i, j, 2], d ^ codes[i, j, 3]

    mate = np.empty(INNER + 1, dtype=np.int64)
    free = np.empty(INNER + 1, dtype=np.int64)
    for i in range(INNER + 1):
        mate[i] = i
    every = (1 << slots) - 1
    made = 0
    for source in range(first, last):
        kept = (0, 0, 0, 0)
        inner = touched = 0
        for i in range(len(fields)):
            j = (i - (states[source, fields[i, 0]] >> fields[i, 1] & fields[i, 2])) & INNER
            mate[j] = i
            mate[i] = j
            kept = toggled(kept, i, j)
            inner |= (j == INNER) << i
            touched |= ((j != i) << i) | ((j != i) << j)

        # The vertex joins u to w. If it is an end, u is itself; if it is inner, so is w.
        free[0] = own
        count = 1
        for i in range(len(onward)):
            free[count] = onward[i]
            count += mate[onward[i]] != INNER
        is_bare, is_inner = mate[own] == own, mate[own] == INNER
        for x in range(is_bare, count if is_bare else 1):
            for y in range(0 if is_inner else x + 1, 1 if is_inner else count):
                u, w = free[x], free[y]
                pair = 1 << u | 1 << w | 1 << own
                now_inner = inner | (touched & pair) | 1 << own
                key = kept
                if not is_inner:
                    if mate[u] == w:
                        if not (may_close and now_inner == every):
                            continue
                        key = toggled(key, u, w)
                    else:
                        key = toggled(toggled(key, u, mate[u]), w, mate[w])
                        key = toggled(key, mate[u], mate[w])
                    key = toggled(key, u, u if mate[u] == u else INNER)
                    key = toggled(key, w, w if mate[w] == w else INNER)

                usable = (every & ~now_inner) | BEYOND | (touched | pair) << 32
                can_go_on = True
                for i in range(len(watches)):
                    edges = watches[i] & usable
                    can_go_on &= ((edges & (edges - 1)) | (edges >> 32 & now_inner)) != 0

                flip = mirrored & ((key[2] < key[0]) | ((key[2] == key[0]) & (key[3] < key[1])))
                out[made, 0] = key[2] if flip else key[0]
                out[made, 1] = key[3] if flip else key[1]
                out[made, SOURCE] = source
                out[made, CHOICE] = u | w << 5 | flip * FLIPPED
                made += can_go_on
    return made


# Adds successors to a layer, where equal states become one and their counts add up.
#
# A state is a row: its key, then its count in limbs, the lowest first. A hash index finds the row.


LIMB_BITS = 62
OUT_OF_ROWS, OUT_OF_LIMBS = -1, -2

# A large layer is in no cache. Asking for memory this many successors early hides the wait.
_AHEAD = 16


@kernel
def _merge(
    new: Int64Rows,
    sources: Int64Rows,
    source_words: int,
    states: Int64Rows,
    words: int,
    size: int,
    index: Int32s,
    targets: Int64s,
) -> int:
    """Returns the layer's new size, or what it ran out of. `targets` gets each successor's row.

    `index` holds row numbers from 1, and is longer than `states`, so that it is never full.
    """
    columns = states.shape[1]
    limbs = columns - words
    for i in range(len(new)):
        mixed = new[i, 0] + new[i, 1] * 0x2545F4914F6CDD1D
        mixed = (mixed ^ mixed >> 32) * 0x5851F42D4C957F2D
        mixed = (mixed ^ mixed >> 29) * 0x2545F4914F6CDD1D
        targets[i] = (mixed >> 32 & 0xFFFFFFFF) * len(index) >> 32

    for i in range(len(new)):
        if i + 2 * _AHEAD < len(new):
            prefetch(index, targets[i + 2 * _AHEAD])
            soon = targets[i + _AHEAD]
            prefetch(states, (index[soon] - 1) * columns)
            prefetch(states, (index[min(soon + 1, len(index) - 1)] - 1) * columns)
        place = targets[i]
        row = index[place] - 1
        while row >= 0 and (
            states[row, 0] != new[i, 0] or (words == 2 and states[row, 1] != new[i, 1])
        ):
            place = place + 1 if place + 1 < len(index) else 0
            row = index[place] - 1
        source = new[i, SOURCE]
        if row < 0:
            if size == len(states):
                return OUT_OF_ROWS
            row = size
            size += 1
            index[place] = size
            states[row, 0] = new[i, 0]
            states[row, words - 1] = new[i, words - 1]
        carry = 0
        for limb in range(limbs):
            total = states[row, words + limb] + sources[source, source_words + limb] + carry
            states[row, words + limb] = total & (1 << LIMB_BITS) - 1
            carry = total >> LIMB_BITS
        if carry:
            return OUT_OF_LIMBS
        targets[i] = row
    return size
