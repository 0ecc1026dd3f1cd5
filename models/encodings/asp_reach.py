"""Answer-set programming on clingo, in the usual reachability encoding.

Atoms        cycle(U,V): the cycle goes from U to V;  reached(V): it leads from the root to V
Constraints  degree: one arc leaves each vertex, and one enters it
             no two-cycles: an edge is not taken both ways
             reachability: every vertex is reached. Answer sets admit no circular support, so
             this rules out subtours.
             symmetry: the root's successor is below its predecessor, so each cycle comes once
Size         2m + n atoms and O(m) ground rules

The root is a vertex of least degree. clingo runs on one thread.
"""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

from models import Graph, Run, tour_model

_PROGRAM = """
arc(U,V) :- edge(U,V).
arc(V,U) :- edge(U,V).

{ cycle(U,V) : arc(U,V) } = 1 :- vertex(U).
{ cycle(U,V) : arc(U,V) } = 1 :- vertex(V).

:- edge(U,V), cycle(U,V), cycle(V,U).

reached(R) :- root(R).
reached(V) :- reached(U), cycle(U,V).
:- vertex(V), not reached(V).

:- root(R), cycle(R,V), cycle(U,R), V > U.

#defined edge/2.
#show cycle/2.
"""

_STATISTICS = ("variables", "constraints", "conflicts", "decisions", "restarts")

Configuration = Literal["auto", "frumpy", "jumpy", "tweety", "handy", "crafty", "trendy"]


@tour_model(takes="graph", exact=True, imports=("clingo",), engine="clingo", statistics=_STATISTICS)
def asp_reach(
    graph: Graph,
    run: Run,
    configuration: Annotated[Configuration, "one of clingo's preset configurations"] = "auto",
) -> Iterator[list[int]]:
    """Answer-set programming on clingo: every vertex is reached from a root.

    One chosen arc leaves each vertex, and one enters it. A vertex is reached if a chosen arc leads
    to it from one that is. Answer sets admit no circular support, so a subtour is never reached.
    """
    import clingo

    root = int(graph.degrees.argmin())
    arguments = [f"--configuration={configuration}", f"--seed={run.seed % 2**31}", "--stats"]
    control = clingo.Control([*arguments, f"--models={0 if run.wants_all else 1}"])
    edges = "".join(f"edge({u},{v})." for u, v in graph.edges)
    control.add(f"vertex(0..{graph.n - 1}). root({root}). {edges}\n{_PROGRAM}")
    control.ground()
    run.record(solver=f"clingo {clingo.__version__}", variables=int(graph.degrees.sum()) + graph.n)
    run.built()

    first = None
    with control.solve(yield_=True) as answer_sets:
        for answer_set in answer_sets:
            cycle = _cycle(answer_set.symbols(shown=True), root)
            if run.wants_all:
                yield cycle
            else:
                first = cycle
    # clingo gives its statistics only once the search is over.
    _record_statistics(control.statistics, run)
    if first:
        yield first


def _cycle(atoms: Any, root: int) -> list[int]:
    successor = {u.number: v.number for u, v in (atom.arguments for atom in atoms)}
    cycle = [root]
    for _ in range(len(successor) - 1):
        cycle.append(successor[cycle[-1]])
    return cycle


def _record_statistics(statistics: Any, run: Run) -> None:
    effort = statistics["solving"]["solvers"]
    run.record(
        constraints=int(statistics["problem"]["lp"]["rules"]),
        conflicts=int(effort["conflicts"]),
        decisions=int(effort["choices"]),
        restarts=int(effort["restarts"]),
    )
