"""Finds gadgets: pieces that have far fewer states than their edges would suggest.

One clustering spoils some gadgets, by merging a part of one with a neighbour. So several are made,
and the pieces that save most are taken from them all. Each leaves out most of the good gadgets
found so far, which then spoil no other. Gadgets that many edges join stay spoilt even so. They are
found as copies of the commonest gadget.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from models.kernels.compiling import Bools, Int32Rows, Int32s, Kernels, random_below, seed_generator
from models.kernels.two_factor import root_of
from models.problem.graph import Graph, Ints
from models.search.sat_lazy.pieces import Splitting

kernel = Kernels("finding gadgets", seconds=2)

_CLUSTERINGS = 12
_MOST_STATES = 100
# The greedy joins find smaller savings by themselves.
_LEAST_SAVING = 30
_GOOD_SAVING = 100
_CHANCE_TO_HIDE = 0.8
_LEAST_COPIES = 10
# Whole gadgets propagate better than spoilt ones that save a little more.
_SAVING_TO_KEEP = 0.99
# For each start of a copy, and each vertex of the gadget.
_MATCHING_STEPS = 20
# Matching recurses once for each vertex, and Python allows a depth of 1,000.
_MOST_VERTICES_TO_MATCH = 800

# A queued merge is one integer: its score, and the numbers of its two clusters.
_BITS = 21
_LAST = (1 << _BITS) - 1
_MOST_EXITS = 32
# A forced edge ties two clusters like this many others.
_FORCED = 100


class _Gadget(NamedTuple):
    """`edges` are numbers of edges. In `joins`, they count from 0, and the joins follow them."""

    saving: int
    edges: Ints
    joins: Ints


def gadget_plan(graph: Graph, seed: int) -> tuple[Int32Rows, int]:
    """The joins that make the gadgets, and the work of finding them."""
    m, random = len(graph.edge_array), np.random.RandomState(seed)
    best: list[_Gadget] = []
    work = 0
    for attempt in range(_CLUSTERINGS):
        hidden = np.zeros(graph.n, dtype=bool)
        for gadget in best:
            if gadget.saving >= _GOOD_SAVING and random.rand() < _CHANCE_TO_HIDE:
                hidden[graph.edge_array[gadget.edges]] = True
        plan = _plan_without(graph, hidden, seed + attempt)
        trial = Splitting(graph, plan, _MOST_STATES, greedy_work=0)
        found = [*best, *_gadgets_of(trial, plan, m)]
        best = _apart(graph, sorted(found, key=lambda gadget: -gadget.saving))
        work += trial.work
        if not best:
            break
    best = _with_copies(graph, best)
    joins: list[list[int]] = []
    for gadget in best:
        pieces = np.append(gadget.edges, m + len(joins) + np.arange(len(gadget.joins)))
        joins += pieces[gadget.joins].tolist()
    return np.array(joins, np.int32).reshape(-1, 2), work


def _plan_without(graph: Graph, hidden: Bools, seed: int) -> Int32Rows:
    """Clusters the vertices that are not hidden."""
    m = len(graph.edge_array)
    shown = ~(hidden[graph.sources] | hidden[graph.targets])
    offsets = np.append(0, np.cumsum(shown))[graph.offsets].astype(np.int32)
    edges, own_edge_of = np.unique(graph.edge_numbers[shown], return_inverse=True)
    forced = np.asarray((graph.degrees[graph.edge_array[edges]] == 2).any(axis=1))
    plan = plan_by_clusters(
        offsets, graph.targets[shown], own_edge_of.astype(np.int32), forced, seed
    )
    return np.append(edges, m + np.arange(len(plan))).astype(np.int32)[plan]


def _gadgets_of(trial: Splitting, plan: Int32Rows, m: int) -> Iterator[_Gadget]:
    pieces = trial.kept[trial.saving[trial.kept] >= _LEAST_SAVING]
    parts = np.argsort(trial.kept_in, kind="stable")
    bounds = np.searchsorted(trial.kept_in[parts], [pieces, pieces + 1])
    for saving, low, high in zip(trial.saving[pieces].tolist(), *bounds.tolist(), strict=True):
        # Its parts are k edges and then k - 1 joins.
        middle = (low + high + 1) // 2
        joins = np.searchsorted(parts[low:high], plan[parts[middle:high] - m])
        yield _Gadget(saving, parts[low:middle], joins)


def _apart(graph: Graph, gadgets: list[_Gadget]) -> list[_Gadget]:
    """Those that share no vertex with an earlier one."""
    is_taken = np.zeros(graph.n, dtype=bool)
    kept = []
    for gadget in gadgets:
        vertices = graph.edge_array[gadget.edges]
        if not is_taken[vertices].any():
            is_taken[vertices] = True
            kept.append(gadget)
    return kept


def _with_copies(graph: Graph, gadgets: list[_Gadget]) -> list[_Gadget]:
    """Further copies of the commonest good gadget displace others, unless that saves less."""
    by_shape = defaultdict(list)
    for gadget in gadgets:
        if gadget.saving >= _GOOD_SAVING:
            by_shape[gadget.saving, len(gadget.edges)].append(gadget)
    common = max(by_shape.values(), key=len, default=[])
    if len(common) < _LEAST_COPIES:
        return gadgets
    taken = set(graph.edge_array[np.concatenate([each.edges for each in common])].ravel().tolist())
    changed = _apart(graph, [*common, *_copies(graph, common[0], taken), *gadgets])
    before, after = (sum(gadget.saving for gadget in each) for each in (gadgets, changed))
    return changed if after >= _SAVING_TO_KEEP * before else gadgets


def _copies(graph: Graph, gadget: _Gadget, taken: set[int]) -> Iterator[_Gadget]:
    """Maps its vertices one by one to free vertices of the same degree, keeping its edges."""
    neighbours = graph.neighbours
    edges = graph.edge_array[gadget.edges].tolist()
    inside = Graph.from_edges(graph.n, edges)
    distance = inside.distances(edges[0][0])
    order = sorted({v for edge in edges for v in edge}, key=distance.__getitem__)
    if len(order) > _MOST_VERTICES_TO_MATCH:
        return
    steps = 0

    def extend(image: dict[int, int], choices: list[int]) -> dict[int, int] | None:
        nonlocal steps
        v = order[len(image)]
        placed = {image[u] for u in inside.neighbours[v] if u in image}
        for w in choices or neighbours[min(placed)]:
            is_free = w not in taken and w not in image.values()
            if (
                is_free
                and len(neighbours[w]) == len(neighbours[v])
                and placed <= set(neighbours[w])
            ):
                steps += 1
                if len(image) + 1 == len(order):
                    return image | {v: w}
                if steps < _MATCHING_STEPS * len(order) and (whole := extend(image | {v: w}, [])):
                    return whole
        return None

    def edge_number(u: int, v: int) -> int:
        return int(graph.edge_numbers[graph.offsets[u] + neighbours[u].index(v)])

    for start in range(graph.n):
        steps = 0
        if image := extend({}, [start]):
            taken.update(image.values())
            copied = [edge_number(image[u], image[v]) for u, v in edges]
            yield gadget._replace(edges=np.array(copied))


@kernel
def plan_by_clusters(
    offsets: Int32s, targets: Int32s, edge_of: Int32s, forced: Bools, seed: int
) -> Int32Rows:
    """Plans joins that are likely to make gadgets: sets of vertices with many edges among them.

    Clusters of vertices are merged two at a time: those that a forced edge joins, and then those
    that most edges join. A cluster's piece has only the edges within it. Row i of the plan names
    the two pieces that make piece m + i. Ties are broken by the seed.
    """
    n, m = len(offsets) - 1, len(targets) // 2
    seed_generator(seed)
    roots = np.empty(2 * n, np.int32)
    piece_of = np.empty(2 * n, np.int32)
    ties = np.zeros(2 * n, np.int32)
    # The exits of cluster c, as indices of `targets`, are `exits[firsts[c]:firsts[c + 1]]`.
    firsts = np.empty(2 * n + 1, np.int32)
    exits = np.empty(2 * m + n * _MOST_EXITS, np.int32)
    for cluster in range(2 * n):
        roots[cluster], piece_of[cluster], firsts[cluster] = cluster, -1, offsets[min(cluster, n)]
    for index in range(2 * m):
        exits[index] = index
    plan = np.empty((m, 2), np.int32)
    queue = [0 for _ in range(0)]
    queued, new, joins = 0, n, 0
    while True:
        for a in range(queued, new):
            if firsts[a + 1] - firsts[a] > _MOST_EXITS:
                continue
            for at in range(firsts[a], firsts[a + 1]):
                ties[root_of(roots, targets[exits[at]])] += 1 + _FORCED * forced[edge_of[exits[at]]]
            for at in range(firsts[a], firsts[a + 1]):
                b = root_of(roots, targets[exits[at]])
                left = firsts[a + 1] - firsts[a] + firsts[b + 1] - firsts[b]
                left -= 2 * (ties[b] % _FORCED)
                if b < a and ties[b] and left <= _MOST_EXITS:
                    score = 25 * (50 - min(ties[b], 50)) + left + random_below(8)
                    heapq.heappush(queue, (score << _BITS | a) << _BITS | b)
                ties[b] = 0
        queued = new
        if not queue:
            return plan[:joins]
        key = heapq.heappop(queue)
        a, b = key >> _BITS & _LAST, key & _LAST
        if roots[a] != a or roots[b] != b:
            continue
        if firsts[a + 1] - firsts[a] > firsts[b + 1] - firsts[b]:
            a, b = b, a
        roots[a] = roots[b] = new
        top, piece = firsts[new], piece_of[a]
        # The edges between them go to the smaller cluster's piece, and that to the other.
        for side in range(2):
            cluster = b if side else a
            if side and piece_of[b] >= 0:
                plan[joins, 0], plan[joins, 1] = piece, piece_of[b]
                piece, joins = m + joins, joins + 1
            for at in range(firsts[cluster], firsts[cluster + 1]):
                if root_of(roots, targets[exits[at]]) != new:
                    exits[top], top = exits[at], top + 1
                elif not side and piece < 0:
                    piece = edge_of[exits[at]]
                elif not side:
                    plan[joins, 0], plan[joins, 1] = piece, edge_of[exits[at]]
                    piece, joins = m + joins, joins + 1
        piece_of[new], firsts[new + 1], new = piece, top, new + 1
