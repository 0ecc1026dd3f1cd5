"""Degree constraints alone, and a cut for each subtour when it appears.

Variables    edge[u, v]: the cycle joins u and v; or, with variables=arcs, arc[u, v]
Constraints  two edges: each vertex has exactly two. An assignment is then a 2-factor: disjoint
                 cycles, the subtours, through all vertices.
             cuts: at least two edges leave a subtour's vertices. If vertices may be left
                 out, an edge leaves them unless the cycle is all inside or all outside.
             On arcs, one leaves and one enters each vertex and each subtour, and none turns back.
Size         m variables and 2n cardinality constraints, before the cuts
Source       the lazy loop: Soh and others 2014, doi:10.1007/978-3-319-11558-0_52; cut sets and
             merging: Ohashi and others, SAT 2025, doi:10.4230/LIPIcs.SAT.2025.24
"""

from collections.abc import Callable
from typing import Annotated, Literal

from models import Arcs, Edges, Formula, Graph, cnf_model
from models.encodings.parts import KERNELS, merged, neighbours_close


@cnf_model(lazy=True, handles="longest", defaults={"solver": "minicard"}, imports=KERNELS)
def sat_cuts(
    cnf: Formula,
    graph: Graph,
    variables: Annotated[Literal["edges", "arcs"], "undirected or directed"] = "edges",
    merge: Annotated[bool, "join subtours by swapping two edges, before cutting"] = True,
    reorder: Annotated[bool, "number the edges so that neighbours are close"] = True,
) -> Edges | Arcs:
    """The lazy CNF encoding: two edges at each vertex, and cuts only when subtours appear.

    Every 2-factor of the graph comes from the SAT solver. Its subtours are merged where
    swapping two edges joins them. If one cycle is left, the solver confirms it; otherwise two edges
    are required to leave each subtour, and the solver goes on.
    """
    moves: Edges | Arcs
    if variables == "edges":
        moves = cnf.cycle_edges(graph, neighbours_close(graph) if reorder else None)
    else:
        moves = cnf.successor_arcs(graph)
        cnf.no_u_turns(moves)

    def cut_subtours(value: Callable[[int], int]) -> None:
        subtours = moves.cycles(value)
        if len(subtours) == 1:
            return
        if cnf.skips:
            return _cut_if_on_both_sides(cnf, moves, subtours)
        if merge:
            fewer = merged(graph, subtours)
            if len(fewer) > 1:
                subtours = fewer
            elif cnf.accepts(moves.present(moves.pairs_of(fewer[0]))):
                return
        for subtour in map(set, subtours):
            if variables == "edges":
                cnf.at_least_two(moves.leaving(subtour))
            else:
                out = [(u, v) for u in subtour for v in graph.neighbours[u] if v not in subtour]
                cnf.add(moves[u, v] for u, v in out)
                cnf.add(moves[v, u] for u, v in out)

    cnf.refine(cut_subtours)
    return moves


def _cut_if_on_both_sides(cnf: Formula, moves: Edges | Arcs, subtours: list[list[int]]) -> None:
    for subtour in map(set, subtours):
        inside, outside = cnf.variables(2)
        for v in range(moves.n):
            side = inside if v in subtour else outside
            cnf.add([side, cnf.skips[v]] if v in cnf.skips else [side])
        cnf.add([-inside, -outside, *moves.leaving(subtour)])
