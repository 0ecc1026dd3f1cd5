"""Finds 2-factors without a solver: as flows in a two-coloured graph, and along augmenting paths.

Where every edge joins a black vertex to a white one, the degree constraints are a matching
problem. For a SAT solver that is a pigeonhole problem; as a flow it is easy, and a flow that falls
short shows that there is no 2-factor, and so no cycle.

Point each edge of a 2-factor from white to black, and each other edge from black to white. Any
other 2-factor comes from turning directed cycles round, so an edge on no such cycle never changes.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.kernels.compiling import Int32Rows, Int32s, Kernels, inner, random_below, seed_generator
from models.kernels.two_factor import is_linked, relink
from models.problem.graph import Graph, Ints

kernel = Kernels("finding 2-factors", seconds=3)


class DegreeFlow(NamedTuple):
    """Sparse matrices over the nodes, then the source, then the sink."""

    network: Any
    flow: Any
    arcs_chosen: int


def degree_flow(tails: Ints, heads: Ints, sends: NDArray[np.bool_], most: Ints) -> DegreeFlow:
    """Chooses as many arcs as possible, with at most `most[v]` at node v, by maximum flow.

    Each arc leads from a node that `sends` to one that does not.
    """
    from scipy.sparse import csgraph, csr_array

    nodes = np.arange(len(sends))
    source, sink = len(nodes), len(nodes) + 1
    capacities = np.concatenate([np.ones(len(tails)), most]).astype(np.int32)
    arcs = (
        np.concatenate([tails, np.where(sends, source, nodes)]).astype(np.int32),
        np.concatenate([heads, np.where(sends, nodes, sink)]).astype(np.int32),
    )
    network = csr_array((capacities, arcs), shape=(sink + 1, sink + 1))
    result = csgraph.maximum_flow(network, source, sink)
    return DegreeFlow(network, result.flow, result.flow_value)


@dataclass(frozen=True, eq=False)
class Colouring:
    """Every edge changes colour, but for those of `odd_vertex`: an open tour's dummy."""

    black: NDArray[np.bool_]
    odd_vertex: int | None

    def renumbered(self, old_number: Ints) -> "Colouring":
        odd = None if self.odd_vertex is None else int((old_number == self.odd_vertex).argmax())
        return Colouring(self.black[old_number], odd)


def find_colouring(graph: Graph) -> Colouring | None:
    from scipy.sparse import csgraph, csr_array

    # The reduction puts its dummy vertices last; one that is joined to all has the most edges.
    hub, last = int(graph.degrees.argmax()), graph.n - 1
    candidates = [hub, None] if graph.degrees[hub] > graph.n / 2 else [None, last, hub]
    for odd_vertex in candidates:
        u, v = graph.edge_array.T
        if odd_vertex is not None:
            u, v = graph.edge_array[(u != odd_vertex) & (v != odd_vertex)].T
        # Take each vertex in both colours, and join unlike copies: an odd cycle joins the two.
        copies = np.concatenate([u, v]), np.concatenate([v, u]) + graph.n
        doubled = csr_array((np.ones(2 * len(u)), copies), shape=(2 * graph.n, 2 * graph.n))
        as_black, as_white = csgraph.connected_components(doubled, directed=False)[1].reshape(2, -1)
        if (as_black != as_white).all():
            return Colouring(as_black < as_white, odd_vertex)
    return None


# One truth value for each row of `graph.edge_array`.
EdgeMask = NDArray[np.bool_]


class TwoFactorFlow:
    def __init__(self, graph: Graph, colouring: Colouring) -> None:
        self._n = twin = graph.n
        black = np.append(colouring.black, False)
        wanted = np.append(np.full(graph.n, 2), 0)
        edges = graph.edge_array.copy()
        if (odd := colouring.odd_vertex) is not None:
            # Split it into a black half and a white twin. Counting gives each half its degree.
            black[odd], wanted[odd] = True, 0
            edges[(edges == odd) & black[edges[:, ::-1]]] = twin
            surplus = (wanted[black].sum() - wanted[~black].sum()) // 2
            wanted[odd], wanted[twin] = 1 - surplus, 1 + surplus
        self._black, self._wanted = black, wanted
        self._tails, self._heads = np.where(black[edges[:, :1]], edges, edges[:, ::-1]).T

    def any_two_factor(self) -> EdgeMask | None:
        black, wanted = self._black, self._wanted
        if wanted.min() < 0 or wanted[black].sum() != wanted[~black].sum():
            return None
        result = degree_flow(self._tails, self._heads, black, wanted)
        if result.arcs_chosen < self._n:
            return None
        return np.asarray(result.flow[self._tails, self._heads] > 0)

    def usable_edges(self, two_factor: EdgeMask) -> EdgeMask:
        """The edges that are in some 2-factor."""
        from scipy.sparse import csgraph, csr_array

        ends = np.where(two_factor, [self._heads, self._tails], [self._tails, self._heads])
        directed = csr_array((np.ones(len(two_factor)), ends), shape=(self._n + 1, self._n + 1))
        _, component = csgraph.connected_components(directed, connection="strong")
        return np.asarray(two_factor | (component[self._tails] == component[self._heads]))


# Any graph: greedily, and then along augmenting paths.
#
# An augmenting path leads from one vertex that lacks a link to another, by edges that are by turns
# outside the 2-factor and in it: from an end to a pivot, and on to the next end. A search gives
# each vertex one of those two parts. In a graph with odd cycles it may so miss a path, and failure
# shows nothing.

# The columns of `reached`: the last search that came by, and for an end the two vertices before it.
_SEARCH, _PIVOT, _BEFORE = range(3)
_MOST_FAILURES = 20
_FEW = 32


@inner
def _lacks(links: Int32Rows, v: int) -> bool:
    return bool(links[v, 0] < 0 or links[v, 1] < 0)


@inner
def _greedy_links(offsets: Int32s, targets: Int32s) -> Int32Rows:
    """Each vertex in turn takes the neighbours that have the fewest chances left."""
    n = len(offsets) - 1
    links = np.empty((n, 2), np.int32)
    chances = np.empty(n, np.int32)
    for v in range(n):
        links[v, 0] = links[v, 1] = -1
        chances[v] = offsets[v + 1] - offsets[v]
    for u in range(n):
        while _lacks(links, u):
            best, fewest = -1, 4 * n
            for index in range(offsets[u], offsets[u + 1]):
                v = targets[index]
                score = 4 * chances[v] + random_below(4)
                if score < fewest and _lacks(links, v) and not is_linked(links, u, v):
                    best, fewest = v, score
            if best < 0:
                break
            relink(links, u, -1, best)
            relink(links, best, -1, u)
        for index in range(offsets[u], offsets[u + 1]):
            chances[targets[index]] -= 1
    return links


@inner
def _take_path(links: Int32Rows, reached: Int32Rows, source: int, end: int, pivot: int) -> None:
    """From the source to this end, and on to a pivot that lacks a link."""
    relink(links, pivot, -1, end)
    while end != source:
        relink(links, end, reached[end, _PIVOT], pivot)
        pivot = reached[end, _PIVOT]
        relink(links, pivot, end, reached[end, _BEFORE])
        end = reached[end, _BEFORE]
    relink(links, source, -1, pivot)


@inner
def _augment(
    offsets: Int32s,
    targets: Int32s,
    links: Int32Rows,
    reached: Int32Rows,
    queue: Int32s,
    source: int,
    search: int,
) -> tuple[bool, int]:
    """Whether the 2-factor has gained a link, and the work done."""
    queue[0], head, tail, work = source, 0, 1, 0
    reached[source, _SEARCH] = search
    while head < tail:
        end, head = queue[head], head + 1
        work += offsets[end + 1] - offsets[end]
        for index in range(offsets[end], offsets[end + 1]):
            pivot = targets[index]
            # The source may be the last pivot too, if it lacks both links.
            has_a_part = reached[pivot, _SEARCH] == search and links[pivot, 0] != links[pivot, 1]
            if has_a_part or is_linked(links, end, pivot):
                continue
            if _lacks(links, pivot):
                _take_path(links, reached, source, end, pivot)
                return True, work
            # Beyond the dummy vertex of an open tour, a board's two colours would change parts.
            if 2 * (offsets[pivot + 1] - offsets[pivot]) > max(len(links), _FEW):
                continue
            reached[pivot, _SEARCH] = search
            for side in range(2):
                v = links[pivot, side]
                if reached[v, _SEARCH] != search and not _lacks(links, v):
                    reached[v, _SEARCH], reached[v, _PIVOT] = search, pivot
                    reached[v, _BEFORE] = end
                    queue[tail], tail = v, tail + 1
    # Where the odd cycles are long, the lack has to go a long way round one.
    if tail > 1 and random_below(2):
        farthest = queue[tail - 1]
        pivot = reached[farthest, _PIVOT]
        relink(links, farthest, pivot, -1)
        relink(links, pivot, farthest, -1)
        _take_path(links, reached, source, reached[farthest, _BEFORE], pivot)
    return False, work


@inner
def _rob_a_neighbour(offsets: Int32s, targets: Int32s, links: Int32Rows, u: int) -> None:
    """Moves the lack, so that the next search meets the odd cycles in another way.

    A neighbour of far more edges than the others is the most likely to be robbed.
    """
    pivot = targets[offsets[u] + random_below(offsets[u + 1] - offsets[u])]
    for index in range(offsets[u], offsets[u + 1] if random_below(4) else 0):
        v = targets[index]
        if offsets[v + 1] - offsets[v] > 2 * (offsets[pivot + 1] - offsets[pivot]):
            pivot = v
    if _lacks(links, u) and not is_linked(links, u, pivot) and not _lacks(links, pivot):
        robbed = links[pivot, random_below(2)]
        relink(links, robbed, pivot, -1)
        relink(links, pivot, robbed, u)
        relink(links, u, -1, pivot)


@kernel
def find_two_factor(offsets: Int32s, targets: Int32s, seed: int) -> tuple[Int32Rows, bool, int]:
    """The links, whether they are whole, and the work done."""
    n = len(offsets) - 1
    seed_generator(seed)
    links = _greedy_links(offsets, targets)
    reached = np.zeros((n, 3), np.int32)
    queue = np.empty(n, np.int32)
    work, search, failures, failures_before = 2 * len(targets), 0, 0, -1
    while failures > failures_before:
        failures_before = failures
        for u in range(n):
            gained = True
            while gained and _lacks(links, u):
                if failures == _MOST_FAILURES or offsets[u + 1] - offsets[u] < 2:
                    return links, False, work
                search += 1
                gained, spent = _augment(offsets, targets, links, reached, queue, u, search)
                work += spent
            if not gained:
                failures += 1
                _rob_a_neighbour(offsets, targets, links, u)
    return links, True, work
