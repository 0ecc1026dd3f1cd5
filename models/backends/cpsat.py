"""The CP-SAT back end: a model under construction, the solver's parameters, and the three searches.

It finds one tour, lists them all, or improves on a tour. OR-Tools is slow to import, so this file
imports it only where it is used.
"""

import errno
import math
import re
import sys
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from operator import invert
from pathlib import Path
from typing import Any, ClassVar, overload

from models.backends.encoding import DROP, ONE_DIRECTION, Encoding, Legend, Statement
from models.backends.question import FOR_EVERY_ENCODING, Question
from models.errors import GaveUp, InputError, Unsupported, unknown
from models.model.declaration import Offer, Options, Subject, declare
from models.model.options import Option
from models.model.run import Run
from models.model.tour_variables import Arcs, Positions, TourVariables, Value
from models.problem.graph import Graph

# The values of the `search` option, and CP-SAT's `search_branching` for each.
SEARCHES = {
    "auto": "AUTOMATIC_SEARCH",
    "fixed": "FIXED_SEARCH",
    "first-fail": "FIXED_SEARCH",
    "portfolio": "PORTFOLIO_SEARCH",
    "restarts": "PORTFOLIO_WITH_QUICK_RESTART_SEARCH",
    "lp": "LP_SEARCH",
}
MAX_WORKERS = 1024
# Of some 300 parameters, many may drop solutions so long as one is left. These are known not to.
_KEEP_EVERY_SOLUTION = (
    *("max_time_in_seconds", "max_deterministic_time", "max_number_of_conflicts"),
    *("random_seed", "log_search_progress", "search_branching", "linearization_level"),
    *("cp_model_presolve", "cp_model_probing_level", "symmetry_level"),
)
# The fields that hold variables or literals, in the text of a constraint of any kind.
_MENTION = re.compile(r"\b(?:vars|\w*literals?|f_direct|f_inverse): (-?\d+)")
# A listing's first restart waits for this many repeats. After it, auxiliary variables are known to
# be free, and a tour that has begun to return is likely to go on.
_REPEATS_BEFORE_RESTART = 50
_REPEATS_BEFORE_LATER_RESTARTS = 4


class CpSat(Statement):
    """Has every method of OR-Tools' `CpModel`, which is `model`, and a few more.

    Set `decisions` to the variables that a fixed search branches on, if not those of the tour.
    """

    def __init__(self, dropped: Collection[str] = ()) -> None:
        from ortools.sat.python.cp_model import CpModel

        super().__init__(dropped)
        self.model: Any = CpModel()
        self.decisions: list[Any] = []
        self._emptied: set[int] = set()

    def __getattr__(self, name: str) -> Any:
        return getattr(self.model, name)

    def size(self) -> dict[str, int]:
        variables, constraints = self._counts()
        return {"variables": variables, "constraints": constraints - len(self._emptied)}

    def _counts(self) -> tuple[int, int]:
        return len(self.model.proto.variables), len(self.model.proto.constraints)

    def variables_of(self, constraint: int) -> Iterable[int]:
        mentions = _MENTION.findall(str(self.model.proto.constraints[constraint]))
        return [max(literal, ~literal) for literal in map(int, mentions)]

    @contextmanager
    def _discarding(self) -> Iterator[None]:
        """Constraints refer to each other by index, so each leaves an empty one in its place."""
        constraints = self.model.proto.constraints
        first = len(constraints)
        yield
        for index in range(first, len(constraints)):
            constraints[index].copy_from(type(constraints[index])())
            self._emptied.add(index)

    def require_one_of(self, conjunctions: Sequence[Sequence[Any]]) -> None:
        selectors = [self.model.new_bool_var("") for _ in conjunctions]
        self.model.add_bool_or(selectors)
        for selector, literals in zip(selectors, conjunctions, strict=True):
            self.model.add_bool_and(literals).only_enforce_if(selector)

    def variable(self) -> Any:
        return self.model.new_bool_var("")

    def ask(self, question: Question) -> None:
        model, literal = self.model, question.literals(self.variable, invert).__getitem__
        for clause in question.clauses:
            model.add_bool_or(list(map(literal, clause)))
        for group in question.exactly_ones:
            model.add_exactly_one(list(map(literal, group)))
        self.costs = [list(map(literal, cost)) for cost in question.costs]
        if self.costs:
            if model.has_objective():
                raise Unsupported("it has an objective of its own, and the problem has another")
            objective = 0
            for cost in self.costs:
                objective = objective * (len(cost) + 1) + sum(cost)
            model.minimize(objective)

    def arc_variables(self, graph: Graph) -> Arcs:
        """A variable for each arc, without constraints."""
        new_variable = self.model.new_bool_var
        return Arcs(graph.n, {arc: new_variable("") for arc in graph.arcs})

    def successor_arcs(self, graph: Graph) -> Arcs:
        """A variable for each arc: each vertex is left once and entered once, or skipped."""
        arcs = self.arc_variables(graph)
        with self.family("one successor"):
            for u, others in enumerate(graph.neighbours):
                self.model.add_exactly_one(*(arcs[u, v] for v in others), *self._skip(u))
        with self.family("one predecessor"):
            for v, others in enumerate(graph.neighbours):
                self.model.add_exactly_one(*(arcs[u, v] for u in others), *self._skip(v))
        return arcs

    def one_direction(self, graph: Graph, arcs: Arcs, root: int) -> None:
        """Breaks symmetry: the root's successor has a lower number than its predecessor."""
        self.breaks_symmetry |= not self.drops(ONE_DIRECTION)
        around = graph.neighbours[root]
        with self.family(ONE_DIRECTION):
            after = sum(v * arcs[root, v] for v in around)
            before = sum(u * arcs[u, root] for u in around)
            self.model.add(after < before + self.skips.get(root, 0))

    def positions_of(self, order: Sequence[Any]) -> Positions:
        """The Positions of a tour whose vertex at step t is the integer variable `order[t]`."""
        positions = Positions(len(order), {})
        with self.family("positions"):
            for step, variable in enumerate(order):
                bounds = list(variable.proto.domain)
                for low, high in zip(bounds[::2], bounds[1::2], strict=True):
                    for vertex in range(low, high + 1):
                        here = positions[vertex, step] = self.model.new_bool_var("")
                        self.model.add(variable == vertex).only_enforce_if(here)
                        self.model.add(variable != vertex).only_enforce_if(~here)
        return positions


class CpSatModel(Encoding[CpSat]):
    driver_options: ClassVar[Mapping[str, Option]] = {
        "drop": DROP,
        "search": Option("auto", str, tuple(SEARCHES), "CP-SAT's search strategy"),
        "workers": Option(1, int, help="threads; any other CP-SAT parameter is an option too"),
    }
    driver_imports = ("ortools.sat.python.cp_model",)
    driver_statistics = (
        *("variables", "constraints", "conflicts", "branches"),
        *("own_objective", "own_bound"),
    )
    driver_handles = FOR_EVERY_ENCODING
    reserved_options = ("label", "search")
    export_formats: ClassVar[Mapping[str, str]] = {
        **dict.fromkeys((".pb.txt", "txt", ".textproto"), "text"),
        **dict.fromkeys((".pb", ""), "binary"),
    }

    def resolve(self, typed: Mapping[str, str]) -> dict[str, Any]:
        options = super().resolve(typed)
        if not 1 <= options["workers"] <= MAX_WORKERS:
            raise InputError(f"workers takes 1 to {MAX_WORKERS}, not {options['workers']}")
        if options.keys() - self.options.keys():
            check_parameters(self._solver(options, seed=0))
        return options

    def resolve_other(self, name: str, text: str) -> dict[str, Any]:
        return read_parameter(name, text, [*self.options, "label"])

    def engine_for(self, options: Options) -> str:
        return "CP-SAT"

    def solver_setup(self, options: Options) -> tuple[str, Options]:
        settings = {"num_workers": options["workers"], "random_seed": "the run's seed"}
        if options["search"] != "auto":
            settings["search_branching"] = SEARCHES[options["search"]]
        return "CP-SAT", settings | self._passed_on(options)

    def _passed_on(self, options: Options) -> dict[str, str]:
        return {name: text for name, text in options.items() if name not in self.options}

    def _solver(self, options: Options, seed: int, lists: bool = False) -> Any:
        passed_on = self._passed_on(options)
        if lists:
            passed_on = safe_for_listing(passed_on)
        return new_solver(options["workers"], options["search"], seed, passed_on)

    def new_statement(self, options: Options, dropped: Collection[str]) -> CpSat:
        return CpSat(dropped)

    def complete(self, builder: CpSat, variables: TourVariables, options: Options) -> None:
        decisions = builder.decisions or list(variables.values())
        add_strategy(builder.model, options["search"], decisions)

    def search(self, subject: Subject, options: Options, run: Run, offer: Offer) -> None:
        from ortools.sat.python import cp_model

        builder, variables = self.build(subject, options, run)
        run.record(solver="CP-SAT", **builder.size())
        solver = self._solver(options, run.seed, run.wants_all)
        run.built()
        effort = _Effort(solver)
        if run.wants_all:
            reversible = self.takes == "graph" and isinstance(variables, Arcs)
            lister = _Lister(variables, offer, reversible)
            status = lister.list_tours(effort, builder.model)
            answered = not lister.wants_more or status in (cp_model.OPTIMAL, cp_model.INFEASIBLE)
        elif builder.costs or (
            builder.model.has_objective() and not solver.parameters.stop_after_first_solution
        ):
            run.wants_best = True
            solver.parameters.enumerate_all_solutions = False
            status = _improve(effort, builder, run, lambda value: offer(variables.decode(value)))
            # Under a gap limit, CP-SAT says OPTIMAL of a tour that is only near its bound.
            gap = abs(solver.objective_value - solver.best_objective_bound)
            answered = status == cp_model.INFEASIBLE or (status == cp_model.OPTIMAL and gap <= 1e-4)
        else:
            solver.parameters.enumerate_all_solutions = False
            status = solver.solve(builder.model)
            effort.add_last_solve()
            if status in (cp_model.OPTIMAL, cp_model.FEASIBLE):
                offer(variables.decode(solver.value))
            answered = status != cp_model.UNKNOWN
        run.record(conflicts=effort.conflicts, branches=effort.branches)
        if status == cp_model.MODEL_INVALID:
            raise ValueError(f"CP-SAT refuses the model: {solver.solution_info()}")
        if not answered:
            raise GaveUp("CP-SAT stopped at a limit among its own parameters")

    def write(
        self, builder: CpSat, variables: TourVariables, legend: Legend, form: str, path: Path
    ) -> None:
        builder.model.name = legend.title
        for pair, variable in variables.items():
            if variable.index >= 0:
                variable.name = variables.meaning(pair, legend.vertex_name)
        # OR-Tools takes the format from the name.
        written = path.with_suffix(".txt" if form == "text" else ".pb")
        if not builder.model.export_to_file(str(written)):
            raise OSError(errno.EIO, "CP-SAT could not write the model", str(path))
        written.replace(path)


@overload
def cpsat_model(function: Callable[..., Any], /, **traits: Any) -> CpSatModel: ...
@overload
def cpsat_model(**traits: Any) -> Callable[[Callable[..., Any]], CpSatModel]: ...
def cpsat_model(function: Callable[..., Any] | None = None, /, **traits: Any) -> Any:
    """Makes a model of `function(cp, graph)`, which states a Hamiltonian cycle for CP-SAT.

    The function returns the variables that spell the cycle: its Arcs, Edges or Positions.
    """
    return declare(CpSatModel, function, **traits)


# From a model's options to CP-SAT's parameters and search strategy.


def read_parameter(name: str, text: str, other_names: Sequence[str]) -> dict[str, str]:
    """Any field of SatParameters, as `{field: value}` in protobuf's text format."""
    from google.protobuf import text_format
    from ortools.sat.sat_parameters_pb2 import SatParameters

    parameter = name.replace("-", "_")
    fields = SatParameters.DESCRIPTOR.fields_by_name
    if parameter not in fields:
        raise unknown("option", name, [*other_names, *fields])
    field = fields[parameter]
    if field.enum_type:
        text = text.upper().replace("-", "_")
        if text not in field.enum_type.values_by_name and not text.isdecimal():
            raise unknown(f"value of {parameter}", text, field.enum_type.values_by_name)
    elif field.type == field.TYPE_BOOL:
        switches = {"on": "true", "yes": "true", "off": "false", "no": "false"}
        text = switches.get(text.lower(), text.lower())
    elif field.type == field.TYPE_STRING and not text.startswith(('"', "'", "[")):
        text = "[" + ", ".join(f'"{part}"' for part in text.split("+")) + "]"
        text = text if field.is_repeated else text[1:-1]
    try:
        text_format.Parse(f"{parameter}: {text}", SatParameters())
    except text_format.ParseError:
        raise InputError(f"'{text}' is not a value of CP-SAT's {parameter}") from None
    return {parameter: text}


def safe_for_listing(parameters: Mapping[str, str]) -> dict[str, str]:
    for name in parameters.keys() - _KEEP_EVERY_SOLUTION:
        _say_overridden(name)
    return {name: text for name, text in parameters.items() if name in _KEEP_EVERY_SOLUTION}


@cache
def _say_overridden(name: str) -> None:
    print(f"note: {name} could lose tours, so listing keeps CP-SAT's default", file=sys.stderr)


def new_solver(workers: int, search: str, seed: int, parameters: Mapping[str, str]) -> Any:
    from ortools.sat.python.cp_model import CpSolver

    solver = CpSolver()
    # The older name of this parameter may not be set together with the newer.
    if "num_search_workers" not in parameters:
        solver.parameters.num_workers = workers
    solver.parameters.random_seed = seed % 2**31
    # Otherwise Ctrl-C would look like a limit that was met.
    solver.parameters.catch_sigint_signal = False
    for name, text in {"search_branching": SEARCHES[search], **parameters}.items():
        solver.parameters.merge_text_format(f"{name}: {text}")
    return solver


def check_parameters(solver: Any) -> None:
    """Only CP-SAT knows their ranges, and it tells when it is given a model."""
    from ortools.sat.python import cp_model

    solver.parameters.log_search_progress = False
    if solver.solve(cp_model.CpModel()) == cp_model.MODEL_INVALID:
        raise InputError(f"CP-SAT refuses its parameters: {solver.solution_info()}")


def add_strategy(model: Any, search: str, decisions: Sequence[Any]) -> None:
    """A fixed search tries the highest value first: for a Boolean, it makes the move."""
    from ortools.sat.python import cp_model

    if SEARCHES[search] == "FIXED_SEARCH" and not len(model.proto.search_strategy):
        choice = cp_model.CHOOSE_FIRST if search == "fixed" else cp_model.CHOOSE_MIN_DOMAIN_SIZE
        model.add_decision_strategy(decisions, choice, cp_model.SELECT_MAX_VALUE)


# The searches that hear of each solution.


class _Effort:
    """Holds a search to the limits among CP-SAT's parameters, over all of its solves.

    Left to itself, CP-SAT renews its limit on conflicts after each solution.
    """

    def __init__(self, solver: Any) -> None:
        self.solver = solver
        self.conflicts = self.branches = 0
        self._most_conflicts = solver.parameters.max_number_of_conflicts

    def solve(self, model: Any, take: Callable[[Any], bool]) -> Any:
        """Hands `take` each solution for as long as it returns True. Returns CP-SAT's status."""
        from ortools.sat.python import cp_model

        conflicts_left = self._most_conflicts - self.conflicts

        class SolutionCallback(cp_model.CpSolverSolutionCallback):
            goes_on = True
            error: BaseException | None = None

            def on_solution_callback(self) -> None:
                # An exception must not pass through the solver's C++ frames.
                try:
                    is_within = self.goes_on and self.num_conflicts <= conflicts_left
                    self.goes_on = is_within and take(self)
                except BaseException as error:
                    self.goes_on, self.error = False, error
                if not self.goes_on:
                    self.stop_search()

        callback = SolutionCallback()
        status = self.solver.solve(model, callback)
        self.add_last_solve()
        if callback.error:
            raise callback.error
        return cp_model.UNKNOWN if self.conflicts > self._most_conflicts else status

    def add_last_solve(self) -> None:
        """The next solve has only what is then left of each limit."""
        solver, limits = self.solver, self.solver.parameters
        self.conflicts += solver.num_conflicts
        self.branches += solver.num_branches
        limits.max_number_of_conflicts = max(self._most_conflicts - self.conflicts, 0)
        limits.max_time_in_seconds = max(limits.max_time_in_seconds - solver.wall_time, 0)
        limits.max_deterministic_time = max(
            limits.max_deterministic_time - solver.deterministic_time, 0
        )

    @property
    def is_spent(self) -> bool:
        limits = self.solver.parameters
        has_time = limits.max_time_in_seconds > 0 and limits.max_deterministic_time > 0
        return not has_time or self.conflicts > self._most_conflicts


def _improve(effort: _Effort, builder: CpSat, run: Run, offer: Callable[[Value], bool]) -> Any:
    """Passes on each better tour and bound as CP-SAT finds it, so that a limit loses neither.

    The checker cannot count an encoding's own objective, so that is only a statistic.
    """
    from ortools.sat.python import cp_model

    def take_bound(bound: float) -> None:
        if builder.costs:
            weight = math.prod(len(cost) + 1 for cost in builder.costs[1:])
            run.bound_cost(max(round(bound), 0) // weight)
        else:
            run.record(own_bound=bound)

    def take(solution: Any) -> bool:
        offer(solution.value)
        take_bound(solution.best_objective_bound)
        if not builder.costs:
            run.record(own_objective=solution.objective_value)
        return True

    effort.solver.best_bound_callback = take_bound
    status = effort.solve(builder.model, take)
    if status in (cp_model.OPTIMAL, cp_model.FEASIBLE):
        take_bound(effort.solver.best_objective_bound)
    return status


class _Lister:
    """Lists each tour once. CP-SAT lists assignments, so a tour returns for each setting of the
    auxiliary variables. When repeats pile up, the search restarts with the known tours blocked.

    `reversible` says that the same pairs, each turned round, are the same tour.
    """

    def __init__(self, variables: TourVariables, offer: Offer, reversible: bool) -> None:
        self.wants_more = True
        self._variables, self._offer, self._reversible = variables, offer, reversible
        self._blocked = self._repeats = 0
        self._unblocked: set[tuple[tuple[int, int], ...]] = set()

    def list_tours(self, effort: _Effort, model: Any) -> Any:
        """Offers tours for as long as they are wanted, and returns CP-SAT's last status."""
        # With several workers, solutions are repeated; with an objective, only better ones come.
        effort.solver.parameters.merge_text_format(
            "enumerate_all_solutions: true stop_after_first_solution: false "
            "num_workers: 1 num_search_workers: 0"
        )
        model.clear_objective()
        while True:
            self._repeats = 0
            status = effort.solve(model, self._take)
            if effort.is_spent or not (self.wants_more and self._needs_restart):
                return status
            for pairs in self._unblocked:
                self._block(model, pairs)
                if self._reversible:
                    self._block(model, [(v, u) for u, v in pairs])
            self._blocked += len(self._unblocked)
            self._unblocked.clear()

    def _take(self, solution: Any) -> bool:
        pairs = tuple(self._variables.chosen(solution.value))
        if pairs in self._unblocked:
            self._repeats += 1
        else:
            self._unblocked.add(pairs)
            self.wants_more = self._offer(self._variables.decode(solution.value))
        return self.wants_more and not self._needs_restart

    def _block(self, model: Any, pairs: Sequence[tuple[int, int]]) -> None:
        if all(pair in self._variables for pair in pairs):
            model.add_bool_or([~self._variables[pair] for pair in pairs])

    @property
    def _needs_restart(self) -> bool:
        patience = _REPEATS_BEFORE_LATER_RESTARTS if self._blocked else _REPEATS_BEFORE_RESTART
        # A restart costs more with each tour that is blocked.
        return self._repeats > patience + len(self._unblocked) + self._blocked // 8
