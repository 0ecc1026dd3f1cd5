"""The classic CNF encoding of a Hamiltonian path: which vertex is visited at which step.

Variables    at[v, t]: vertex v is visited at step t
Constraints  one vertex a step: each step has exactly one vertex
             one step a vertex: each vertex has exactly one step
             moves: a vertex at step t has a neighbour at step t + 1; in a closed tour, step 0
                 follows the last
             moves back (implied=on): it also has a neighbour at step t - 1
             fixed steps: the start, the end and the clues; a closed tour without any
                 begins at the root
             required edges: one end of such an edge has the other at a step beside its own
             three vertices: a closed tour has at least three
             one direction (symmetry=on): of a tour and its reverse, one is ruled out
Redundant    one direction; moves, moves back and one vertex a step, each given the other two;
             with prune=on, fixed steps, unless two vertices claim one step
Size         n^2 variables; O(n^2) clauses with O(nm) literals, and O(n^3) with amo=pairwise
Source       the "absolute" encoding in Velev and Gao, SARA 2009
"""

from models import Formula, Positions, Problem, cnf_model
from models.encodings.parts import (
    Implied,
    Prune,
    Root,
    Symmetry,
    candidates,
    fixed_steps,
    is_reversible,
    steps_beside,
)


@cnf_model(takes="problem", given_steps=True)
def sat_position(
    cnf: Formula,
    problem: Problem,
    root: Root = "min-degree",
    symmetry: Symmetry = True,
    prune: Prune = True,
    implied: Implied = True,
) -> Positions:
    """The classic CNF Hamiltonian-path encoding: square v is visited at step t.

    Each step has exactly one vertex, and each vertex exactly one step. A vertex at one step has a
    neighbour at the next. No subtour can arise, but there are n^2 variables.
    """
    n, closed, neighbours = problem.n, problem.closed, problem.graph.neighbours
    fixed = fixed_steps(problem, root)
    cnf.breaks_symmetry = closed
    # by_step[t][v] is at[v, t]. A pair that is pruned has no variable.
    by_step = [
        dict(zip(vertices, cnf.variables(len(vertices)), strict=True))
        for vertices in candidates(problem.graph, closed, fixed, prune)
    ]
    at = Positions(n, {(v, t): x for t, row in enumerate(by_step) for v, x in row.items()})

    with cnf.family("one vertex a step"):
        for row in by_step:
            cnf.exactly_one(row.values())
    with cnf.family("one step a vertex"):
        for v in range(n):
            cnf.exactly_one([row[v] for row in by_step if v in row])

    def neighbour_at(shift: int) -> None:
        for t in range(n):
            if closed or 0 <= t + shift < n:
                then = by_step[(t + shift) % n]
                cnf.extend(
                    [-x, *[then[w] for w in neighbours[v] if w in then]]
                    for v, x in by_step[t].items()
                )

    with cnf.family("moves"):
        neighbour_at(+1)
    if implied:
        with cnf.family("moves back"):
            neighbour_at(-1)
    with cnf.family("fixed steps"):
        for pair in fixed:
            cnf.add(at.present([pair]))
    with cnf.family("required edges"):
        for u, v in problem.required_edges:
            for t in range(n):
                if (u, t) in at:
                    cnf.add([-at[u, t], *at.present((v, s) for s in steps_beside(t, n, closed))])
    with cnf.family("three vertices"):
        if closed and n < 3:
            cnf.add([])
    if symmetry and is_reversible(problem):
        cnf.breaks_symmetry = True
        with cnf.family("one direction"):
            if closed:
                _leave_by_the_lower_neighbour(cnf, at, neighbours, *fixed[0])
            else:
                cnf.extend([-at[0, t]] for t in range((n + 1) // 2, n))
    return at


def _leave_by_the_lower_neighbour(
    cnf: Formula, at: Positions, neighbours: list[list[int]], root: int, step: int
) -> None:
    before, after = steps_beside(step, at.n, closed=True)
    for v in neighbours[root]:
        if (v, after) in at:
            cnf.add([-at[v, after], *at.present((u, before) for u in neighbours[root] if u > v)])
