"""Miller, Tucker and Zemlin's formulation: arcs, and an integer rank that rises along them.

The cycle begins at a root: a dummy vertex that closes an open tour, a vertex whose step is fixed,
or else one of the encoding's choice.

Variables    arc[u, v]: the cycle goes from u to v
             rank[v]: how many moves v is after the root; 1 to n - 1 for the others
Constraints  one successor, one predecessor: each vertex is left once and entered once
             ranks: an arc that avoids the root leads to a higher rank. With ranks=linear, that is
                 rank[u] - rank[v] + (n - 1) arc[u, v] <= n - 2; with ranks=enforced, the arc
                 enforces rank[v] = rank[u] + 1.
             fixed steps: the ranks of the start, the end and the vertices with clues
             required edges: one of such an edge's two arcs is chosen
             three vertices: a closed tour has at least three
             one direction (symmetry=on): the root's successor is below its predecessor
Redundant    one direction; with ranks=enforced, one successor and one predecessor, each given
             the other
Size         2m + n variables and 2m + 2n constraints
Source       Miller, Tucker and Zemlin 1960, doi:10.1145/321043.321046
"""

from typing import Annotated, Literal

from models import Arcs, CpSat, Graph, Problem, cpsat_model
from models.encodings.parts import AnchoredArcs, Root, Symmetry, fixed_steps, is_reversible

Ranks = Annotated[Literal["enforced", "linear"], "linear is the inequality with a large constant"]


@cpsat_model(takes="problem", given_steps=True)
def cpsat_mtz(
    cp: CpSat,
    problem: Problem,
    ranks: Ranks = "enforced",
    root: Root = "min-degree",
    symmetry: Symmetry = True,
) -> Arcs:
    """Arcs and integer ranks, after Miller, Tucker and Zemlin.

    A variable for each arc says that the tour takes it, and each vertex is left once and entered
    once. Each vertex has an integer rank, which rises along every chosen arc but the one into the
    root. A cycle that misses the root would have to rise for ever.
    """
    fixed = fixed_steps(problem, root)
    graph = problem.graph if problem.closed else _with_dummy(problem.graph)
    first, first_step = fixed[0] if problem.closed else (problem.n, problem.n)
    n = graph.n
    arcs = cp.successor_arcs(graph)
    rank = [0 if v == first else cp.new_int_var(1, n - 1, f"rank of {v}") for v in range(n)]

    with cp.family("ranks"):
        for (u, v), arc in arcs.items():
            if ranks == "enforced":
                cp.add(rank[u] + 1 == (n if v == first else rank[v])).only_enforce_if(arc)
            elif first not in (u, v):
                cp.add(rank[u] - rank[v] + (n - 1) * arc <= n - 2)
    with cp.family("fixed steps"):
        for vertex, step in fixed:
            cp.add(rank[vertex] == (step - first_step) % n)
    with cp.family("required edges"):
        for u, v in problem.required_edges:
            cp.add_bool_or(arcs.present([(u, v), (v, u)]))
    with cp.family("three vertices"):
        if problem.closed and n < 3:
            cp.add_bool_or([])
    if symmetry and is_reversible(problem):
        cp.one_direction(graph, arcs, first)
    return AnchoredArcs(arcs, first, first_step, problem.closed)


def _with_dummy(graph: Graph) -> Graph:
    spokes = [(v, graph.n) for v in range(graph.n)]
    return Problem.from_edges(graph.n + 1, graph.edges + spokes).graph
