"""The usual constraint-programming model: one integer for each step.

Variables    order[t]: the vertex that is visited at step t
             at[v, t]: order[t] = v, as CP-SAT itself would expand it; the tour is read from these
Constraints  all different: no vertex is visited twice
             moves: each (order[t], order[t + 1]) is in the table of moves; in a closed tour,
                 step 0 follows the last
             positions: at[v, t] is true exactly when order[t] = v
             fixed steps: the start, the end and the clues; a closed tour without any
                 begins at the root
             required edges: one end of such an edge has the other at a step beside its own
             three vertices: a closed tour has at least three
             one direction (symmetry=on): the vertex after the root is below the one before it;
                 in an open tour, the first is below the last
Redundant    one direction; with prune=on, fixed steps, unless two vertices claim one step
Size         n integers and n^2 Booleans; n tables of 2m rows
Source       the usual constraint-programming model
"""

from models import CpSat, Positions, Problem, cpsat_model
from models.encodings.parts import (
    Prune,
    Root,
    Symmetry,
    candidates,
    fixed_steps,
    is_reversible,
    steps_beside,
)


@cpsat_model(takes="problem", given_steps=True)
def cpsat_alldiff(
    cp: CpSat,
    problem: Problem,
    root: Root = "min-degree",
    symmetry: Symmetry = True,
    prune: Prune = True,
) -> Positions:
    """One integer for each step, all different, joined by a table of moves.

    The variable of step t is the vertex that is visited then. No two steps have the same vertex,
    and each pair of consecutive steps must be in the table of legal moves.
    """
    from ortools.sat.python.cp_model import Domain

    n, closed, graph = problem.n, problem.closed, problem.graph
    fixed = fixed_steps(problem, root)
    cp.breaks_symmetry = closed
    domains = list(candidates(graph, closed, fixed, prune))
    # CP-SAT refuses an empty domain. Any stand-in will do, since pruning removed no tour.
    order = cp.decisions = [
        cp.new_int_var_from_domain(Domain.from_values(vertices or [0]), f"vertex at step {t + 1}")
        for t, vertices in enumerate(domains)
    ]

    with cp.family("all different"):
        cp.add_all_different(order)
    with cp.family("moves"):
        for t in range(n if closed else n - 1):
            moves = [(u, v) for u in domains[t] for v in graph.neighbours[u]]
            cp.add_allowed_assignments([order[t], order[(t + 1) % n]], moves)
    at = cp.positions_of(order)
    with cp.family("fixed steps"):
        for vertex, step in fixed:
            cp.add(order[step] == vertex)
    with cp.family("required edges"):
        for u, v in problem.required_edges:
            for t in range(n):
                if (u, t) in at:
                    beside = at.present((v, s) for s in steps_beside(t, n, closed))
                    cp.add_bool_or([~at[u, t], *beside])
    with cp.family("three vertices"):
        if closed and n < 3:
            cp.add_bool_or([])
    if symmetry and is_reversible(problem):
        cp.breaks_symmetry = True
        before, after = steps_beside(fixed[0][1], n, closed) if closed else (n - 1, 0)
        with cp.family("one direction"):
            cp.add(order[after] < order[before])
    return at
