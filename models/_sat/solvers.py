"""The SAT solvers of python-sat that are offered, and what each can do."""

from typing import Any

from models._run import Statistic

INCREMENTAL_SOLVERS = (
    "cadical195",
    "cadical153",
    "cadical300",
    "glucose3",
    "glucose4",
    "glucose42",
    "gluecard4",
    "maplechrono",
    "mergesat3",
    "minicard",
    "minisat22",
)
# Kissat aborts the process on a second call, and has no statistics.
SOLVERS = (*INCREMENTAL_SOLVERS, "kissat404")


def new_solver(name: str) -> Any:
    from pysat.solvers import Solver

    return Solver(name=name)


def search_effort(solver: Any) -> dict[str, Statistic]:
    try:
        counts = solver.accum_stats()
    except NotImplementedError:
        return {}
    return {name: counts[name] for name in ("conflicts", "decisions", "propagations")}
