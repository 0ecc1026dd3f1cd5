"""Finds the first cover of a two-coloured graph as a maximum flow.

Where every edge joins a black vertex to a white one, the degree constraints are a matching
problem. For a SAT solver that is a pigeonhole problem; as a flow it is easy, and a flow that falls
short shows that there is no cover, and so no cycle.

One vertex may be joined to both colours, as the dummy of an open tour is. Counting tells how many
of its two edges go to each colour.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, maximum_flow

from models._problems.graph import Graph, Ints


@dataclass(frozen=True, eq=False)
class Colouring:
    """Every edge changes colour, but for those of `odd_vertex`."""

    black: NDArray[np.bool_]
    odd_vertex: int | None


def find_colouring(graph: Graph) -> Colouring | None:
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
        as_black, as_white = connected_components(doubled, directed=False)[1].reshape(2, -1)
        if (as_black != as_white).all():
            return Colouring(as_black < as_white, odd_vertex)
    return None


def cover_by_flow(graph: Graph, colouring: Colouring) -> Ints | None:
    """The edges of a cover, as indices into `graph.edge_array`, or None if there is no cover."""
    # The odd vertex is split in two: itself, black, and vertex n, white.
    twin, source, sink = graph.n, graph.n + 1, graph.n + 2
    black = np.append(colouring.black, False)
    wanted = np.append(np.full(graph.n, 2), 0)
    edges = graph.edge_array.copy()
    if (odd := colouring.odd_vertex) is not None:
        black[odd], wanted[odd] = True, 0
        edges[(edges == odd) & black[edges[:, ::-1]]] = twin
        surplus = (wanted[black].sum() - wanted[~black].sum()) // 2
        wanted[odd], wanted[twin] = 1 - surplus, 1 + surplus
    if wanted.min() < 0 or wanted[black].sum() != wanted[~black].sum():
        return None

    tails, heads = np.where(black[edges[:, :1]], edges, edges[:, ::-1]).T
    vertices = np.arange(graph.n + 1)
    capacities = np.concatenate([np.ones(len(edges)), wanted]).astype(np.int32)
    all_tails = np.concatenate([tails, np.where(black, source, vertices)]).astype(np.int32)
    all_heads = np.concatenate([heads, np.where(black, vertices, sink)]).astype(np.int32)
    network = csr_array((capacities, (all_tails, all_heads)), shape=(sink + 1, sink + 1))
    result = maximum_flow(network, source, sink)
    return np.flatnonzero(result.flow[tails, heads]) if result.flow_value == graph.n else None
