"""Sets of vertices that need more moves than their neighbours can take.

Such a set rules out every cover by cycles. It is a pigeonhole argument, on which a SAT solver
would not finish; a maximum flow finds it.
"""

import numpy as np

from models._certificates.circuit import Circuit


def find_crowded_set(circuit: Circuit) -> list[int] | None:
    """No vertex may have more than two required edges."""
    from scipy.sparse import csgraph, csr_array

    graph, n = circuit.graph, circuit.graph.n
    required = np.array(circuit.required, dtype=np.int64).reshape(-1, 2)
    need = 2 - np.bincount(required.ravel(), minlength=n)
    keys = graph.sources.astype(np.int64) * n + graph.targets
    free = ~np.isin(keys, np.concatenate([required @ (n, 1), required @ (1, n)]))
    tails, heads = graph.sources[free], graph.targets[free]

    # Vertex v sends its moves from node v, and takes its neighbours' at node n + v.
    source, sink, every = 2 * n, 2 * n + 1, np.arange(n)
    arcs = (
        np.concatenate([np.full(n, source), tails, n + every]).astype(np.int32),
        np.concatenate([every, n + heads, np.full(n, sink)]).astype(np.int32),
    )
    capacities = np.concatenate([need, np.ones(len(tails)), need]).astype(np.int32)
    network = csr_array((capacities, arcs), shape=(sink + 1, sink + 1))
    spare = (network - csgraph.maximum_flow(network, source, sink).flow) > 0
    short = spare[[source]].nonzero()[1]
    if not len(short):
        return None
    reached = csgraph.breadth_first_order(
        spare[:source, :source], short.min(), return_predecessors=False
    )
    crowded = np.sort(reached[reached < circuit.n])
    # The vertex that closes an open tour has been left out, so count again.
    offered = np.bincount(heads[np.isin(tails, crowded)], minlength=n)
    return crowded.tolist() if need[crowded].sum() > np.minimum(offered, need).sum() else None
