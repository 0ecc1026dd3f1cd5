"""A CP-SAT encoding: vertex 0 sends one unit to each other vertex. See docs/own-encoding.md."""

from models import Arcs, CpSat, Graph, cpsat_model


@cpsat_model
def flow_encoding(cp: CpSat, graph: Graph) -> Arcs:
    """Successor arcs that carry a flow, which no subtour without vertex 0 could take in."""
    arcs = cp.successor_arcs(graph)
    flow = {(u, v): cp.new_int_var(0, graph.n - 1 if v else 0, "") for u, v in arcs}
    with cp.family("flow follows arcs"):
        for pair, arc in arcs.items():
            cp.add(flow[pair] == 0).only_enforce_if(~arc)
    with cp.family("each vertex keeps one unit"):
        for v in range(1, graph.n):
            cp.add(sum(flow[u, v] - flow[v, u] for u in graph.neighbours[v]) == 1)
    return arcs
