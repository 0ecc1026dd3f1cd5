"""Sets of vertices that need more moves than their neighbours can take.

These are pigeonhole arguments, on which a SAT solver would not finish; a maximum flow finds them.
A set that is crowded as it stands rules out every 2-factor. One that is only just served
may be served only if some vertices close a cycle of their own: an enclosure.
"""

import numpy as np

from models.kernels.flow import degree_flow
from models.no_tour.circuit import Circuit, Proposals
from models.no_tour.verifier.problem import pieces
from models.problem.graph import Ints
from models.problem.problem import Problem

_MOST_ENCLOSURES = 32


def find(problem: Problem) -> Proposals:
    """In the flow, v sends its moves from node v, and takes others' at node n + v."""
    from scipy.sparse import csgraph

    circuit = Circuit(problem)
    graph, n = circuit.graph, circuit.graph.n
    required = np.array(circuit.required, dtype=np.int64).reshape(-1, 2)
    need = np.maximum(2 - np.bincount(required.ravel(), minlength=n), 0)
    keys = graph.sources.astype(np.int64) * n + graph.targets
    free = ~np.isin(keys, np.concatenate([required @ (n, 1), required @ (1, n)]))
    tails, heads = graph.sources[free], n + graph.targets[free]

    source, sends = 2 * n, np.arange(2 * n) < n
    network, flow, _ = degree_flow(tails, heads, sends, np.tile(need, 2))
    spare = (network - flow) > 0
    short, spare = spare[[source]].nonzero()[1], spare[:source, :source]

    def crowded_from(nodes: Ints) -> Ints:
        distance = csgraph.dijkstra(spare, indices=nodes, unweighted=True, min_only=True)
        # The vertex that closes an open tour cannot be listed.
        return np.flatnonzero(np.isfinite(distance[: problem.n]))

    if len(short):
        yield "crowding", {"vertices": crowded_from(np.sort(short)[:1])}
    elif len(tails):
        # The moves that some flow uses. A piece of them is closed off in every 2-factor.
        _, group = csgraph.connected_components(spare, connection="strong")
        usable = (flow[tails, heads] > 0) | (group[tails] == group[heads])
        piece_of = pieces(2 * n, np.column_stack([tails, heads])[usable])
        names, sizes = np.unique(piece_of, return_counts=True)
        by_size = np.argsort(sizes, kind="stable")
        for name in names[by_size[sizes[by_size] > 2][:_MOST_ENCLOSURES]]:
            nodes = np.flatnonzero(piece_of == name)
            enclosed = np.unique(nodes % n)
            if len(enclosed) < n and enclosed[-1] < problem.n:
                yield "enclosure", {"vertices": crowded_from(nodes), "enclosed": enclosed}
