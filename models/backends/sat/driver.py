"""The SAT back end: solves an encoding's formula, lists its tours, and exports it."""

from collections.abc import Callable, Collection, Generator, Mapping, Sequence
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, overload

from models.backends.encoding import DROP, Encoding, Legend
from models.backends.question import FOR_EVERY_ENCODING
from models.backends.sat import dimacs
from models.backends.sat.formula import AT_MOST_ONE, Formula
from models.backends.sat.solver_options import CONFIGURABLE_SOLVERS, option_ranges, read_setting
from models.backends.sat.solvers import BRANCHINGS, INCREMENTAL_SOLVERS, SOLVERS, UsesSatSolver
from models.backends.sat.solving import Solving, assignment, descent
from models.errors import GaveUp, InputError, unknown
from models.model.declaration import Offer, Options, Subject, declare
from models.model.gc_pause import collector_paused
from models.model.options import Option
from models.model.run import Run, to_the_end
from models.model.tour_variables import TourVariables, Value
from models.problem.problem import Problem


class CnfModel(UsesSatSolver, Encoding[Formula]):
    driver_options: ClassVar[Mapping[str, Option]] = {
        "amo": Option("auto", str, tuple(AT_MOST_ONE), "the at-most-one encoding"),
        "drop": DROP,
        "solver": Option(
            "cadical195", str, SOLVERS, "the SAT solver; its own options pass too, like chrono=0"
        ),
        # One default for all, or a table would compare tunings. See results/branching.
        "branch": Option("low-true", str, tuple(BRANCHINGS), "CaDiCaL's first variable and value"),
        "max-conflicts": Option(None, int, help="give up after so many conflicts in all"),
        "command": Option(None, str, help="a DIMACS solver program, to run in its place"),
    }
    driver_handles = FOR_EVERY_ENCODING
    reserved_options = ("label", "command")
    solver_options = ("solver", "branch", "max-conflicts", "command", "version")
    export_formats: ClassVar[Mapping[str, str]] = dict.fromkeys((".cnf", ".dimacs", ""), "DIMACS")
    explained_formats: ClassVar[Mapping[str, str]] = {
        ".txt": "explained",
        **dict.fromkeys((".cnf", ".dimacs"), "explained DIMACS"),
        "": "explained",
    }

    def resolve(self, typed: Mapping[str, str]) -> dict[str, Any]:
        options = super().resolve(typed)
        if self.lazy and options["solver"] not in (None, *INCREMENTAL_SOLVERS):
            raise InputError(
                f"{options['solver']} is not incremental, and a lazy encoding solves many times; "
                f"try solver={INCREMENTAL_SOLVERS[0]}"
            )
        if not str(options["solver"]).startswith("cadical"):
            if "branch" in typed and options["branch"] != "solver":
                raise InputError("branch= works only with the built-in cadical solvers")
            options["branch"] = "solver"
        self._check_max_conflicts(options)
        for name in sorted(options.keys() - self.options.keys()):
            if name not in option_ranges(options["solver"]):
                raise self._no_such_option(name, options)
            options[name] = read_setting(options["solver"], name, options[name])
        return options

    def resolve_other(self, name: str, text: str) -> dict[str, Any]:
        """It is read once the solver is known."""
        return {name.replace("_", "-"): text}

    def _no_such_option(self, name: str, options: Options) -> InputError:
        solvers = [solver for solver in CONFIGURABLE_SOLVERS if name in option_ranges(solver)]
        if solvers and options["command"]:
            return InputError(f"{name}= is for a built-in solver: put it in the command instead")
        if solvers:
            return InputError(
                f"{options['solver']} has no option {name}; it needs solver={' or '.join(solvers)}"
            )
        own = [*self.options, "label"]
        everything = [*own, *option_ranges(options["solver"])]
        # The solver's options are too many to list.
        is_near_own = set(get_close_matches(name, everything, n=1)) <= set(own)
        return unknown("option", name, own if is_near_own else everything)

    def _check_max_conflicts(self, options: Options) -> None:
        most = self.driver_option(options, "max-conflicts")
        if most is not None and most < 1:
            raise InputError(f"max-conflicts takes 1 or more, not {most}")
        if most is not None and options["solver"] not in INCREMENTAL_SOLVERS:
            solver = options["solver"] or "an outside program"
            raise InputError(f"max-conflicts= needs a count of conflicts, and {solver} gives none")

    def _settings(self, options: Options) -> dict[str, float]:
        """The solver's own options."""
        passed_on = {name: options[name] for name in sorted(options.keys() - self.options.keys())}
        return BRANCHINGS[options["branch"]] | passed_on

    def of_statement(self, options: Options) -> Options:
        return {k: value for k, value in super().of_statement(options).items() if k in self.options}

    def new_statement(self, options: Options, dropped: Collection[str]) -> Formula:
        return Formula(options["amo"], dropped, options.get("solver"))

    def solver_setup(self, options: Options) -> tuple[str, Options]:
        return super().solver_setup(options)[0], self._settings(options)

    def search(self, subject: Subject, options: Options, run: Run, offer: Offer) -> None:
        with collector_paused():
            solving, variables = self.prepare(subject, options, run)
            if solving.formula.costs:
                return to_the_end(descent(solving, run, lambda v: offer(variables.decode(v))))
            while value := to_the_end(solving.lazy_loop(solving.value_or_cuts)):
                if not offer(variables.decode(value)):
                    return
                solving.formula.add(-variables[pair] for pair in variables.chosen(value))

    def descent_in_turns(
        self,
        subject: Subject,
        options: Options,
        run: Run,
        offer: Offer,
        best_costs: Callable[[], Sequence[int] | None],
    ) -> Generator[int, None, None]:
        """The search for the best tour, as a member of a portfolio. See `descent`."""
        solving, variables = self.prepare(subject, options, run)
        return descent(solving, run, lambda value: offer(variables.decode(value)), best_costs)

    def prepare(
        self, subject: Subject, options: Options, run: Run
    ) -> tuple[Solving, TourVariables]:
        run.record(sat_calls=run.statistics.get("sat_calls", 0))
        formula, variables = self.build(subject, options, run)
        settings, most = self._settings(options), self.driver_option(options, "max-conflicts")
        solving = Solving(formula, run, options["solver"], options["command"], settings, most)
        return solving, variables

    def formats_for(self, problem: Problem, explain: bool) -> Mapping[str, str]:
        if not problem.objective:
            return super().formats_for(problem, explain)
        ending, form = (".txt", "explained") if explain else (".wcnf", "DIMACS")
        return {ending: form, "": form}

    def write(
        self, formula: Formula, variables: TourVariables, legend: Legend, form: str, path: Path
    ) -> None:
        with path.open("w", encoding="utf-8", errors="backslashreplace", newline="\n") as file:
            if form == "DIMACS":
                comments = dimacs.comments_on(formula, variables, legend)
                dimacs.write_dimacs(file, formula.top, formula.clauses, comments, formula.costs)
            elif form == "explained DIMACS":
                dimacs.write_explained(file, formula, dimacs.explained(formula, variables, legend))
            else:
                lines = dimacs.explained(formula, variables, legend)
                file.writelines(f"{line if isinstance(line, str) else line[0]}\n" for line in lines)

    def read_answer(self, text: str) -> Callable[[Formula], Value | None]:
        return partial(_checked_assignment, dimacs.read_answer(text))


def _checked_assignment(answer: dimacs.SolverAnswer, formula: Formula) -> Value | None:
    dimacs.check_answer(answer, formula.top, formula.clauses)
    if answer.claim == "unknown":
        raise GaveUp("the outside solver stopped without an answer")
    return assignment(answer.in_order(formula.top), formula.top) if answer.claim == "sat" else None


@overload
def cnf_model(function: Callable[..., Any], /, **traits: Any) -> CnfModel: ...
@overload
def cnf_model(**traits: Any) -> Callable[[Callable[..., Any]], CnfModel]: ...
def cnf_model(function: Callable[..., Any] | None = None, /, **traits: Any) -> Any:
    """Makes a model of `function(cnf, graph)`, which states a Hamiltonian cycle as clauses.

    The function returns the variables that spell the cycle: its Arcs, Edges or Positions.
    """
    return declare(CnfModel, function, **traits)
