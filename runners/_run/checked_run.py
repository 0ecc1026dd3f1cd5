"""One run: a model on a problem in a child process, and the checker's word on what came back."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from models.checker import find_fault
from models.model.choice import Choice
from models.model.run import Run, Statistic
from models.model.solving import Outcome, Status, solve
from models.no_tour.arguments import presolve
from models.problem.graph import Ints
from models.problem.problem import Problem, value_of_cost
from runners._isolation.child import Channel
from runners._isolation.isolator import Isolator
from runners._isolation.messages import Ending, Limits, Progress
from runners._run.best_tour import BestTour

MAX_SEED = 2**31 - 1


@dataclass(frozen=True)
class RunSettings:
    limits: Limits = field(default_factory=Limits)
    seed: int = 0
    presolve: bool = False
    repeat: int = 0

    @property
    def model_seed(self) -> int:
        """Repeats lie far apart, or one seed's second run would be the next seed's first."""
        return (self.seed + 1_000_003 * self.repeat) % 2**31


@dataclass(frozen=True, eq=False, kw_only=True)
class RunResult(Outcome):
    """An outcome and its cost. There is a `tour` only if the checker accepted it.

    With an objective, `tour` is proved best, and otherwise `best` is the best that was checked.
    """

    best: Ints | None = None
    value: int | None = None
    bound: int | None = None
    history: tuple[tuple[float, int], ...] = ()
    seconds: float = 0.0
    build_seconds: float = 0.0
    solve_seconds: float = 0.0
    cpu_seconds: float = 0.0
    peak_mb: float = 0.0
    busy_share: float | None = None
    statistics: dict[str, Statistic] = field(default_factory=dict)

    def squares(self) -> dict[str, Ints | None]:
        """The fields that list squares or vertices."""
        return {"tour": self.tour, "best": self.best, "walk": self.walk}

    def facts(self) -> dict[str, Any]:
        """Every other field, for JSON, records and `runners.api`."""
        return {name: value for name, value in vars(self).items() if name not in self.squares()}

    def __str__(self) -> str:
        return f"{self.status}: {self.reason}" if self.reason else str(self.status)


def find_tour(
    isolator: Isolator,
    problem: Problem,
    choice: Choice,
    settings: RunSettings,
    on_progress: Callable[[Progress], None] | None = None,
    best: BestTour | None = None,
) -> RunResult:
    """A caller that wants to watch the best tour so far passes its own `best`."""
    kept = best or BestTour(problem)

    def check(timed: tuple[Ints, float]) -> None:
        if fault := find_fault(problem, timed[0]):
            raise Rejected(fault.message)
        kept.consider(*timed)

    task = partial(_search, problem, choice, settings)
    imports = choice.imports_for(problem, wants_all=False)
    try:
        ending = isolator.run(task, settings.limits, imports, check, on_progress)
    except Rejected as rejection:
        ending = Ending(failure=Status.WRONG, reason=str(rejection))
    result = checked(problem, result_of(ending))
    has_bound = result.status not in (Status.INFEASIBLE, Status.WRONG)
    bound = bound_in(problem, result.statistics) if has_bound else None
    result.statistics.pop("least_cost", None)
    return replace(result, **{"bound": bound, **kept.facts(result.status, bound)})


def bound_in(problem: Problem, statistics: Mapping[str, Statistic]) -> int | None:
    """The bound on the tour's value that the model has recorded."""
    cost = statistics.get("least_cost")
    return value_of_cost(problem, cost) if problem.objective and isinstance(cost, int) else None


def checked(problem: Problem, result: RunResult) -> RunResult:
    """The check is made here, where nothing that the model did to its own process can reach."""
    if result.tour is not None and (fault := find_fault(problem, result.tour)):
        return replace(result, status=Status.WRONG, tour=None, reason=fault.message)
    plain = Problem(problem.name, problem.layout)
    if result.walk is not None and (fault := find_fault(plain, result.walk, visit_all=False)):
        return replace(result, status=Status.WRONG, walk=None, reason=f"its walk: {fault.message}")
    return result


class Rejected(Exception):
    """The checker found a fault in what a run sent, which ends the run."""


def begin(
    problem: Problem, choice: Choice, settings: RunSettings, channel: Channel
) -> tuple[Problem, Outcome | None]:
    """Starts the clock. Returns the problem as the model gets it, and presolve's answer if any."""
    shuffles = bool(settings.seed) and not choice.model.draws_on_the_seed
    problem = problem.renumbered(settings.seed, settings.repeat, always=shuffles)
    channel.start_clock()
    if settings.presolve and (reason := presolve(problem)):
        return problem, Outcome(Status.INFEASIBLE, reason=reason, presolved=True)
    return problem, None


def _search(problem: Problem, choice: Choice, settings: RunSettings, channel: Channel) -> Outcome:
    def emit_better(tour: Ints) -> None:
        channel.emit((tour, clock() - began))

    def record(statistics: dict[str, Statistic]) -> None:
        # A heuristic proves no bound. On a cluster, only this process knows the model.
        if choice.model.exact or "least_cost" not in statistics:
            channel.record(statistics)

    clock = time.process_time if settings.limits.clock == "cpu" else time.perf_counter
    problem, outcome = begin(problem, choice, settings, channel)
    began = clock()
    run = Run(settings.model_seed, listener=record)
    return outcome or solve(problem, choice, run, each_better=emit_better)


def result_of(ending: Ending) -> RunResult:
    outcome = Outcome(ending.failure, reason=ending.reason) if ending.failure else ending.value
    statistics = dict(ending.statistics)
    # A model that never said that it was built has no such phase, unless it was stopped in it.
    unmarked = ending.seconds if ending.failure else 0.0
    marked = statistics.pop("build_seconds", unmarked)
    build_seconds = min(max(0.0, unmarked if isinstance(marked, str) else marked), ending.seconds)
    return RunResult(
        **vars(outcome),
        seconds=ending.seconds,
        build_seconds=build_seconds,
        solve_seconds=ending.seconds - build_seconds,
        cpu_seconds=ending.cpu_seconds,
        peak_mb=ending.peak_mb,
        busy_share=ending.busy_share,
        statistics=statistics,
    )
