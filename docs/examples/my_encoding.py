"""A Hamiltonian cycle as a linear order of the vertices. See docs/own-encoding.md.

Variables    arc[u, v]: the cycle goes from u to v
             before[u, v]: counted from vertex 0, u comes before v
Constraints  one successor, one predecessor
             arcs go forward: an arc u -> v puts u before v, unless it returns to vertex 0
             order is inherited: with it, all that is before u is before v too
Size         n^2 / 2 + 2m variables, O(nm) clauses

A subtour that misses vertex 0 would put one of its vertices both before and after another.
"""

from itertools import combinations

from models import Arcs, Formula, Graph, cnf_model


@cnf_model
def my_encoding(cnf: Formula, graph: Graph, symmetry: bool = True) -> Arcs:
    """Successor arcs, and a variable for each pair of vertices that says which comes first."""
    arcs = cnf.successor_arcs(graph)
    others = range(1, graph.n)
    before = {}
    for u, v in combinations(others, 2):
        before[u, v] = cnf.variable()
        before[v, u] = -before[u, v]

    inner = [(u, v, arc) for (u, v), arc in arcs.items() if 0 not in (u, v)]
    with cnf.family("arcs go forward"):
        for u, v, arc in inner:
            cnf.add([-arc, before[u, v]])
    with cnf.family("order is inherited"):
        for u, v, arc in inner:
            cnf.extend([-arc, -before[w, u], before[w, v]] for w in others if w not in (u, v))
    if symmetry:
        cnf.one_direction(graph, arcs, root=0)
    return arcs
