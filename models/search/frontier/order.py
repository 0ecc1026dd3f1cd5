"""Chooses the order of the vertices, with an effort in proportion to the work that it may save."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from models.errors import GaveUp
from models.kernels.compiling import Int32s, Int64s, Kernels, inner
from models.kernels.ordering import adjacency_matrix
from models.problem.graph import Graph

kernel = Kernels("ordering the squares for a count", seconds=3)

# The most vertices that a frontier may have.
WIDEST = 30
_BEAMS = (1, 8, 64, 512)
_STARTS = 6
# A search of beam b visits b partial orders for each vertex. It is made if the estimate is
# this many times as large, and if they are not too many.
_WORTH_A_VISIT = 4_000
_MOST_VISITS = 200_000


@dataclass(frozen=True, eq=False)
class VertexOrder:
    """`mirror` may be the identity. `estimate` is of all layers together, and is mostly high."""

    order: Int32s
    mirror: Int32s
    estimate: float


def plan_for(graph: Graph, use_mirror: bool = True, most_states: float = math.inf) -> VertexOrder:
    """For a connected graph. Gives up if each order that it tries is too wide."""
    starts = _outermost(graph)
    tags = np.random.default_rng(0).integers(2**63, size=graph.n)
    offsets, targets = graph.offsets.astype(np.int32), graph.targets.astype(np.int32)

    def search(mirror: Int32s, beam: int) -> VertexOrder:
        order = np.empty(graph.n, dtype=np.int32)
        estimate = _beam_search(offsets, targets, mirror, starts, tags, beam, order)
        return VertexOrder(order, mirror, estimate if mirror is identity else estimate / 2)

    identity = np.arange(graph.n, dtype=np.int32)
    best = search(identity, _BEAMS[0])
    candidates: list[Int32s] = [identity]
    for beam in _BEAMS[1:]:
        visits = beam * graph.n
        if visits > min(_MOST_VISITS, most_states, best.estimate / _WORTH_A_VISIT):
            break
        if use_mirror and best.estimate < math.inf:
            candidates += mirrors(graph, best.order)
            use_mirror = False
        plans = [search(mirror, beam) for mirror in candidates]
        best = min(best, *plans, key=lambda plan: plan.estimate)
        candidates = [plan.mirror for plan in plans if plan.estimate <= 30 * best.estimate] or [
            best.mirror
        ]
    if best.estimate == math.inf:
        raise GaveUp(f"the frontier is too wide: over {WIDEST} vertices in every order tried")
    return best


def _outermost(graph: Graph) -> Int32s:
    """Vertices at one end of a long graph. A hub, such as an open tour's, would hide its length."""
    from scipy.sparse.csgraph import breadth_first_order

    is_hub = graph.degrees > max(graph.n // 2, 4 * graph.degrees.min())
    if is_hub.any():
        graph = Graph.from_edges(graph.n, graph.edge_array[~is_hub[graph.edge_array].any(axis=1)])
    middle = int(graph.degrees.argmax())
    reached = breadth_first_order(adjacency_matrix(graph), middle, return_predecessors=False)
    far = reached[::-1][: 4 * _STARTS]
    return np.array(far[np.argsort(graph.degrees[far], kind="stable")[:_STARTS]], dtype=np.int32)


# A beam search for an order of the vertices in which the layers are small.
#
# The size of a layer is estimated as a product, with one factor for each frontier vertex.


# An end counts for more than a bare or an inner vertex, since it has a choice of mates.
_END = 2.5
# The present layer stands for this many more.
_FORESIGHT = 6


@inner
def _factor(degree: int, undecided: int) -> float:
    decided = degree - undecided
    if decided == 0 or undecided == 0:
        return 1.0
    return (undecided >= 2) + _END + (decided >= 2)


@inner
def _take(offsets: Int32s, targets: Int32s, row: Int32s, v: int) -> None:
    n, width = len(offsets) - 1, 0
    for i in range(row[n]):
        if row[n + 1 + i] != v:
            row[n + 1 + width] = row[n + 1 + i]
            width += 1
    row[v] = -1
    for arc in range(offsets[v], offsets[v + 1]):
        u = targets[arc]
        if row[u] == offsets[u + 1] - offsets[u]:
            row[n + 1 + width] = u
            width += 1
        if row[u] >= 0:
            row[u] -= 1
    row[n] = width


@kernel
def _beam_search(
    offsets: Int32s,
    targets: Int32s,
    mirror: Int32s,
    starts: Int32s,
    tags: Int64s,
    beam: int,
    order: Int32s,
) -> float:
    """Fills `order`, and returns the estimated sum of its layers, or infinity if all are too wide.

    A vertex is followed at once by its image. `tags` are random, and their XOR names a set.
    """
    n = len(order)
    # A row is a partial order: for each vertex its undecided edges, or -1 once it is taken; then
    # the frontier's width, and the frontier.
    rows = np.empty((beam, n + WIDEST + 3), dtype=np.int32)
    past = np.empty((n, beam, 2), dtype=np.int32)  # the row before, and the vertex taken
    # The best orders of this length and of the next, best first: (score, sum, layer), and
    # (row, last vertex, set, row before).
    costs, marks = np.empty((2, beam + 1, 3)), np.empty((2, beam + 1, 4), dtype=np.int64)
    claimed, seen = np.empty(beam, dtype=np.int32), np.empty(n, dtype=np.int64)
    candidates = np.empty(n, dtype=np.int32)
    for v in range(n):
        rows[0, v], seen[v] = offsets[v + 1] - offsets[v], -1
    rows[0, n] = marks[0, 0, 0] = marks[0, 0, 2] = 0
    costs[0, 0, 1], costs[0, 0, 2] = 0.0, 1.0
    alive = 1

    for taken in range(n):
        now, then, kept = taken % 2, 1 - taken % 2, 0
        for parent in range(alive):
            row, stamp, count = marks[now, parent, 0], taken * beam + parent, 0
            if taken == 0:
                for count in range(1, len(starts) + 1):
                    candidates[count - 1] = starts[count - 1]
            elif rows[row, mirror[marks[now, parent, 1]]] >= 0:
                candidates[0], count = mirror[marks[now, parent, 1]], 1
            else:
                for i in range(rows[row, n]):
                    u = rows[row, n + 1 + i]
                    last = offsets[u + 1] if rows[row, u] <= WIDEST else offsets[u]
                    for arc in range(offsets[u] - 1, last):
                        v = u if arc < offsets[u] else targets[arc]
                        if seen[v] != stamp and 0 <= rows[row, v] <= WIDEST:
                            seen[v], candidates[count] = stamp, v
                            count += 1

            for i in range(count):
                v = candidates[i]
                degree = offsets[v + 1] - offsets[v]
                layer = costs[now, parent, 2] / _factor(degree, rows[row, v])
                width = rows[row, n] - (rows[row, v] < degree)
                for arc in range(offsets[v], offsets[v + 1]):
                    u = targets[arc]
                    degree, undecided = offsets[u + 1] - offsets[u], rows[row, u]
                    if undecided >= 0:
                        # With no edge left, a vertex is inner for sure, but it keeps its slot.
                        layer *= _factor(degree, undecided - 1) / _factor(degree, undecided)
                        width += undecided == degree
                total = costs[now, parent, 1] + layer
                score, name = total + _FORESIGHT * layer, marks[now, parent, 2] ^ tags[v]
                if width > WIDEST or (kept == beam and score >= costs[then, kept - 1, 0]):
                    continue
                place = 0
                while place < kept and marks[then, place, 2] != name:
                    place += 1
                if place < kept and costs[then, place, 0] <= score:
                    continue
                if place == kept and kept < beam:
                    kept += 1
                while place > 0 and costs[then, place - 1, 0] > score:
                    for k in range(3):
                        costs[then, place, k] = costs[then, place - 1, k]
                        marks[then, place, k + 1] = marks[then, place - 1, k + 1]
                    place -= 1
                costs[then, place, 0], costs[then, place, 1] = score, total
                costs[then, place, 2] = layer
                marks[then, place, 1], marks[then, place, 2], marks[then, place, 3] = v, name, row
        if kept == 0:
            return np.inf
        alive = kept

        # The first child takes over its parent's row, so that a narrow beam copies little.
        for row in range(beam):
            claimed[row] = -1
        for child in range(alive - 1, -1, -1):
            claimed[marks[then, child, 3]] = child
        spare = 0
        for child in range(alive):
            row = before = marks[then, child, 3]
            if claimed[row] != child:
                while claimed[spare] >= 0:
                    spare += 1
                row, claimed[spare] = spare, child
                for k in range(rows.shape[1]):
                    rows[row, k] = rows[before, k]
            marks[then, child, 0] = row
            past[taken, row, 0], past[taken, row, 1] = before, marks[then, child, 1]
        for child in range(alive):
            _take(offsets, targets, rows[marks[then, child, 0]], marks[then, child, 1])

    row = marks[n % 2, 0, 0]
    for taken in range(n - 1, -1, -1):
        row, order[taken] = past[taken, row, 0], past[taken, row, 1]
    return float(costs[n % 2, 0, 1])


# Looks for mirrors: symmetries of a graph that are their own inverse.
#
# Two copies of the graph are coloured so that a vertex and its image must match. Colours spread to
# the neighbours until nothing changes; where that leaves a choice, the first is taken. So a mirror
# may be missed, but what is returned has been checked.


_MOST_TRIES = 4
_MOST_CHOICES = 8


def mirrors(graph: Graph, order: Int32s) -> Iterator[Int32s]:
    """Those that swap early vertices of the order, since a far image would double the frontier."""
    colours = _spread(graph, np.zeros(graph.n, dtype=np.int64))
    _, kinds, sizes = np.unique(colours, return_inverse=True, return_counts=True)
    movable = order[sizes[kinds[order]] > 1]
    for image in movable[colours[movable] == colours[movable[:1]]][1 : 1 + _MOST_TRIES]:
        mirror = _swapping(graph, colours, movable[0], image)
        if mirror is not None and _is_mirror(graph, mirror):
            yield mirror


def _swapping(graph: Graph, colours: Int64s, u: int, v: int) -> Int32s | None:
    left, right = colours.copy(), colours.copy()
    for choice in range(_MOST_CHOICES):
        left[u] = right[v] = 2 * choice
        left[v] = right[u] = 2 * choice + 1
        left, right = _spread(graph, left), _spread(graph, right)
        by_left, by_right = np.argsort(left), np.argsort(right)
        if not np.array_equal(left[by_left], right[by_right]):
            break
        ties = np.flatnonzero(np.diff(left[by_left]) == 0)
        if not len(ties):
            return by_right[np.argsort(by_left)].astype(np.int32)
        u, v = by_left[ties[0]], by_right[ties[0]]
    return None


def _spread(graph: Graph, colours: Int64s) -> Int64s:
    kinds = 0
    while kinds < (kinds := len(np.unique(colours))):
        mixed = (colours + 1) * 0x5851F42D4C957F2D
        mixed = (mixed ^ mixed >> 29) * 0x2545F4914F6CDD1D
        colours = colours * 3 + np.add.reduceat(mixed[graph.targets], graph.offsets[:-1])
    return colours


def _is_mirror(graph: Graph, mirror: Int32s) -> bool:
    edges, images = (
        Graph.from_edges(graph.n, e) for e in (graph.edge_array, mirror[graph.edge_array])
    )
    is_own_inverse = np.array_equal(mirror[mirror], np.arange(graph.n))
    return is_own_inverse and np.array_equal(edges.edge_array, images.edge_array)
