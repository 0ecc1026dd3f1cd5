"""Sets of k vertices whose removal leaves more pieces than a tour could join.

Conclusion one is hard in general. Three sorts are easy: a single cut vertex; the neighbours of an
independent set that has no more neighbours than members, which a matching reveals; and the
neighbours of the vertices with fewest moves.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from models.kernels.flow import degree_flow
from models.no_tour.circuit import Proposals, given_ends
from models.problem.graph import Graph, Ints
from models.problem.layouts import NumberedGraph
from models.problem.problem import Problem
from models.problem.reduction import cycle_graph

_MOST_TIGHT_SETS = 8
_MOST_DEGREES = 3


def find(problem: Problem) -> Proposals:
    for candidate in _candidates(_without_direction(problem)):
        if removed := [vertex for vertex in candidate if vertex < problem.n]:
            yield "separator", {"vertices": removed}


def _without_direction(problem: Problem) -> Problem:
    if not problem.has_direction:
        return problem
    layout = NumberedGraph(np.arange(problem.n), problem.graph.edge_array)
    required = (*problem.required_edges, *problem.required_moves)
    return replace(problem, layout=layout, required_edges=required, required_moves=())


def _candidates(problem: Problem) -> Iterator[list[int]]:
    yield [_best_cut_vertex(problem.graph)]
    ends = given_ends(problem)
    if not problem.closed:
        yield from ([vertex] for vertex in ends)
        if len(ends) == 2:
            yield [_best_cut_vertex(cycle_graph(problem))]
    yield from _neighbours_of_tight_sets(cycle_graph(problem))
    # The vertices that stand for a required edge can hide a set that is there without them.
    if problem.closed and (problem.required_edges or len(ends) == 2):
        yield from _neighbours_of_tight_sets(problem.graph)
    elif problem.required_edges:
        yield from _neighbours_of_tight_sets(cycle_graph(replace(problem, required_edges=())))
    yield from _neighbours_of_low_degrees(problem.graph)


def _neighbours_of_low_degrees(graph: Graph) -> Iterator[list[int]]:
    """Few removals cut off each of these vertices, and may split what is left as well."""
    for most in np.unique(graph.degrees)[:_MOST_DEGREES]:
        low = graph.degrees <= most
        yield np.unique(graph.targets[low[graph.sources] & ~low[graph.targets]]).tolist()


def _best_cut_vertex(graph: Graph) -> int:
    """The vertex that leaves most pieces, by Hopcroft and Tarjan's low points."""
    depth, low, left = [-1] * graph.n, [0] * graph.n, [1] * graph.n
    depth[0] = left[0] = 0
    path = [(0, iter(graph.neighbours[0]))]
    while path:
        vertex, others = path[-1]
        for other in others:
            if depth[other] < 0:
                depth[other] = low[other] = len(path)
                path.append((other, iter(graph.neighbours[other])))
                break
            low[vertex] = min(low[vertex], depth[other])
        else:
            path.pop()
            if path:
                parent = path[-1][0]
                left[parent] += low[vertex] >= depth[parent]
                low[parent] = min(low[parent], low[vertex])
    return left.index(max(left))


def _neighbours_of_tight_sets(graph: Graph) -> Iterator[list[int]]:
    """Match each vertex to a neighbour, and let a vertex point at those matched to its neighbours.

    A set that no pointer leaves has no more neighbours than members (Dulmage and Mendelsohn).
    """
    from scipy.sparse import csgraph, csr_array

    owner = _matching(graph)
    matched = owner[graph.targets] >= 0
    tails, heads = graph.sources[matched], owner[graph.targets[matched]]
    pointers = csr_array((np.ones(len(tails), np.int8), (tails, heads)), shape=(graph.n, graph.n))
    seeds = np.setdiff1d(np.arange(graph.n), owner)
    if not len(seeds):
        _, group = csgraph.connected_components(pointers, connection="strong")
        groups, first, sizes = np.unique(group, return_index=True, return_counts=True)
        closed = ~np.isin(groups, group[tails[group[tails] != group[heads]]])
        seeds = first[closed][np.argsort(sizes[closed], kind="stable")]
    for seed in seeds[:_MOST_TIGHT_SETS]:
        members = np.zeros(graph.n, dtype=np.bool_)
        members[csgraph.breadth_first_order(pointers, seed, return_predecessors=False)] = True
        members[graph.targets[members[graph.sources]]] = False
        yield np.unique(graph.targets[members[graph.sources]]).tolist()


def _matching(graph: Graph) -> Ints:
    """For each vertex, the neighbour that is matched to it, or -1.

    It is a flow, since SciPy's own bipartite matching does not finish on large boards with holes.
    """
    n = graph.n
    flow = degree_flow(
        graph.sources, n + graph.targets, np.arange(2 * n) < n, np.full(2 * n, 1)
    ).flow
    senders, takers = (flow[:n, n : 2 * n] > 0).nonzero()
    owner = np.full(n, -1)
    owner[takers] = senders
    return owner
