"""Degree constraints alone, with cuts added when subtours appear.

Variables    edge[u, v]: the cycle joins u and v
Constraints  degree: each vertex has exactly two edges
             cut: at least two edges leave a subtour's vertices; added when that subtour appears
Size         m variables and 2n cardinality constraints, before the cuts
Source       the lazy loop: Soh and others 2014, doi:10.1007/978-3-319-11558-0_52;
             cut sets: Ohashi and others, SAT 2025, doi:10.4230/LIPIcs.SAT.2025.24

Start at order_of_work.py. Most techniques that the options switch are in models/kernels.
"""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal

from models import Graph, Run
from models.backends.sat.solvers import UsesSatSolver
from models.model.declaration import TourFunction, declare
from models.problem.graph import Ints
from models.search.sat_lazy.settings import Settings
from models.search.turns import Turns

_Solver = Literal[
    "auto", "cadical195", "cadical153", "glucose4", "gluecard4", "minicard", "minisat22"
]

_UNTUNED = dict.fromkeys(
    ("force", "flow", "reroute", "sweep", "eliminate", "reorder", "split", "relax"), "off"
)
_PRESETS = {
    "tuned": {},
    "plain": _UNTUNED | {"solver": "cadical195"},
    "paper": _UNTUNED | {"solver": "cadical195", "variables": "arcs"},
}


class _ModelWithPresets(UsesSatSolver, TourFunction):
    def resolve(self, typed: Mapping[str, str]) -> dict[str, Any]:
        preset = _PRESETS[self.options["preset"].parse("preset", typed.get("preset", "tuned"))]
        if "command" in typed:
            preset = {key: text for key, text in preset.items() if key != "solver"}
        return super().resolve({**preset, **typed})


def _sat_lazy(
    graph: Graph,
    run: Run,
    preset: Annotated[Literal["tuned", "plain", "paper"], "sets the other options"] = "tuned",
    variables: Annotated[Literal["edges", "arcs"], "undirected or directed"] = "edges",
    solver: Annotated[_Solver, "auto picks one for each formula"] = "auto",
    command: Annotated[str | None, "a DIMACS solver program, to run in its place"] = None,
    merge: Annotated[bool, "repair a cover by merging its subtours"] = True,
    reroute: Annotated[bool, "merge by swapping more than two edges, too"] = True,
    force: Annotated[bool, "first see whether forced edges close a subtour"] = True,
    flow: Annotated[bool, "find covers along augmenting paths, without a solver"] = True,
    reorder: Annotated[bool, "number the vertices so that neighbours are close"] = True,
    sweep: Annotated[bool, "decide a hard, thin graph by dynamic programming"] = True,
    eliminate: Annotated[bool, "on a hard graph, eliminate vertices of low degree"] = True,
    split: Annotated[bool, "on a hard graph, replace gadgets by the ways to cross them"] = True,
    relax: Annotated[bool, "refute a hard two-coloured graph by linear programming"] = True,
) -> Iterator[Ints]:
    """A hybrid: forced edges, a flow and merging first, and a lazy CNF formula only if they fail.

    On most boards it finds a cover along augmenting paths, and merges its subtours into a tour
    with no call of a SAT solver. Its times are then not those of an encoding.
    """
    from models.search.sat_lazy.order_of_work import hamiltonian_cycles

    settings = Settings(
        variables=variables,
        solver=solver,
        command=command,
        merge=merge,
        flow=flow,
        reroute=reroute,
        sweep=sweep,
        eliminate=eliminate,
        reorder=reorder,
        force=force,
        split=split,
        relax=relax,
    )
    return hamiltonian_cycles(graph, run, settings)


def tuned_turns(graph: Graph, run: Run) -> Turns:
    """The search for one cycle with the default options, for a portfolio."""
    from models.search.sat_lazy.order_of_work import lazy_turns

    return lazy_turns(graph, run, Settings())


sat_lazy = declare(
    _ModelWithPresets,
    _sat_lazy,
    name="sat-lazy",
    takes="graph",
    lazy=True,
    imports=("models.search.sat_lazy.order_of_work", "pysat.solvers"),
)
