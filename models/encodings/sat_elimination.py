"""Successor arcs, and vertex elimination to show that every cycle passes through the root.

The root is set aside, and the other vertices are eliminated one by one, that of least degree
first. Eliminating v joins all of its remaining neighbours to each other.

Variables    arc[u, v]: the cycle goes from u to v
             path[u][w], for each edge, old or new: arcs lead from u to w through vertices that
                 are eliminated before both
Constraints  one successor, one predecessor: each vertex is left once and entered once
             arcs are paths: arc[u, v] implies path[u][v]
             shortcuts: when v is eliminated, path[u][v] and path[v][w] imply path[u][w]
             no return: path[u][w] and path[w][u] are not both true. Shortcuts would shrink any
                 cycle without the root to such a pair.
             no u-turns (implied=on), one direction (symmetry=on): see Formula
Redundant    no u-turns, one direction
Size         O(m + nw) variables and O(m + nw^2) clauses, where w is the largest degree at
             elimination; on a square board, w grows with the side
Source       Rankooh and Rintanen, AAAI 2022, doi:10.1609/aaai.v36i5.20530; for Hamiltonian
             cycles, Zhou, CP 2024
"""

from models import Arcs, Formula, Graph, cnf_model
from models.encodings.parts import Implied, Root, Symmetry, eliminated, rooted_arcs


@cnf_model
def sat_elimination(
    cnf: Formula,
    graph: Graph,
    root: Root = "min-degree",
    symmetry: Symmetry = True,
    implied: Implied = True,
) -> Arcs:
    """Successor arcs, with acyclicity by vertex elimination.

    A variable for each arc says that the tour takes it, and each vertex is left once and entered
    once. The vertices other than a root are eliminated one by one, and further variables say which
    of those that remain are joined by a path. No two may reach each other, so every cycle passes
    through the root.
    """
    arcs, first = rooted_arcs(cnf, graph, root, symmetry, implied)
    order = list(eliminated(graph, without=first))
    path: list[dict[int, int]] = [{} for _ in range(graph.n)]
    for v, around in order:
        meaning = "a path to, and a path from, each neighbour that it has when it is eliminated"
        variables = iter(cnf.vertex_variables(v, 2 * len(around), meaning))
        for u in around:
            path[v][u], path[u][v] = next(variables), next(variables)

    with cnf.family("arcs are paths"):
        cnf.extend([-arc, path[u][v]] for (u, v), arc in arcs.items() if first not in (u, v))
    with cnf.family("shortcuts"):
        for v, around in order:
            onward = [(w, -path[v][w]) for w in around]
            for u in around:
                from_u, not_in = path[u], -path[u][v]
                cnf.extend([[not_in, not_out, from_u[w]] for w, not_out in onward if w != u])
    with cnf.family("no return"):
        cnf.extend([-path[u][v], -path[v][u]] for v, around in order for u in around)
    return arcs
