"""The SAT solvers of python-sat that are offered, what each can do, and the choice of one."""

import os
from collections.abc import Mapping
from typing import Any

from models.errors import InputError
from models.model.command import command_words
from models.model.declaration import Model, Options

SOLVER_TITLES = {
    "cadical195": "CaDiCaL 1.9.5",
    "cadical153": "CaDiCaL 1.5.3",
    "cadical300": "CaDiCaL 3.0.0",
    "glucose3": "Glucose 3",
    "glucose4": "Glucose 4.1",
    "glucose42": "Glucose 4.2.1",
    "gluecard4": "Gluecard 4.1",
    "maplechrono": "MapleLCMDistChronoBT",
    "mergesat3": "MergeSat 3",
    "minicard": "Minicard 1.2",
    "minisat22": "MiniSat 2.2",
    "kissat404": "Kissat 4.0.4",
}
SOLVERS = tuple(SOLVER_TITLES)
# Kissat aborts the process on a second call, and has no statistics.
INCREMENTAL_SOLVERS = tuple(name for name in SOLVERS if name != "kissat404")
# They take "at most k" as it is, which loads ten times as fast as its clauses.
CARDINALITY_SOLVERS = ("minicard", "gluecard4")
# The one whose callbacks the propagators are tested with.
PROPAGATOR_SOLVER = "cadical195"

# Until it has learnt better, CaDiCaL sets the highest variable to true. An encoding numbers its
# tour variables first, and the rest follow from them, so the lowest is often the better start.
BRANCHINGS: dict[str, dict[str, float]] = {
    "solver": {},
    "low-true": {"reverse": 1},
    "low-false": {"reverse": 1, "phase": 0},
}


# Solvers that descend from one code base can share a fault, so they count as one engine.
_ENGINES = {
    "cadical": "CaDiCaL",
    "kissat": "Kissat",
    "cryptominisat": "CryptoMiniSat",
    **dict.fromkeys(("minisat", "minicard", "glucose", "gluecard", "maple", "mergesat"), "MiniSat"),
}
_EFFORT = ("conflicts", "decisions", "propagations")
# In a `command`, these stand for the names of files.
FORMULA_FILE, RESULT_FILE = "{in}", "{out}"


class UsesSatSolver(Model):
    """A model with the options `solver` and `command`."""

    driver_imports = ("pysat.solvers",)
    driver_statistics = ("variables", "clauses", "sat_calls", "rounds", *_EFFORT)
    uses_sat = True

    def resolve(self, typed: Mapping[str, str]) -> dict[str, Any]:
        options = super().resolve(typed)
        if (command := options["command"]) is not None:
            if "solver" in typed:
                raise InputError("solver= and command= each name the solver: give one of them")
            command_words(command)
            if os.name == "nt" and (FORMULA_FILE in command or RESULT_FILE in command):
                raise InputError(
                    "on Windows, the program must read standard input and print its answer"
                )
            options["solver"] = None
        return options

    def engine_for(self, options: Options) -> str:
        return self.engine or engine_of(options["command"] or options["solver"])

    def solver_setup(self, options: Options) -> tuple[str, Options]:
        if options["command"]:
            return f"the program {options['command']}", {}
        name: str = options["solver"]
        return SOLVER_TITLES.get(name, name), {}


def engine_of(solver: str) -> str:
    """From the name of a solver, or of a command's program. Empty if that tells nothing."""
    program = os.path.basename(solver.strip().partition(" ")[0]).lower()
    return next((engine for name, engine in _ENGINES.items() if name in program), "")


def new_solver(name: str, settings: Mapping[str, float] | None = None) -> Any:
    from pysat.solvers import Solver

    solver = Solver(name=name)
    # Glucose takes only one setting of each call.
    for option, value in (settings or {}).items():
        solver.configure({option: value})
    return solver


def search_effort(solver: Any) -> dict[str, int]:
    try:
        counts = solver.accum_stats()
    except NotImplementedError:
        return {}
    return {name: counts[name] for name in _EFFORT}
