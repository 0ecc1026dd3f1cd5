"""One run: a model on a problem in a child process, and the record of what came back.

The model returns an outcome. Its tours are checked here, in the caller's process, where nothing
that the model did to its own can reach.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from models.checker import find_fault, find_fault_among, rank_of, value_of
from models.errors import InputError
from models.model.choice import Choice
from models.model.declaration import Model, Options, TallyingModel, Wanted
from models.model.run import Run
from models.model.solving import Outcome, Status, list_or_count, solve
from models.no_tour.arguments import presolve
from models.problem.graph import Ints
from models.problem.problem import Problem, value_of_cost
from runners._isolation.child import Channel
from runners._isolation.isolator import Isolator, OnProgress
from runners._isolation.messages import Limits, Usage
from runners._run.verdict import with_output_read
from runners._store.record import PRESOLVE, Record

MAX_SEED = 2**31 - 1
# A value that lasted less than this share of the time so far is dropped from the history.
_BRIEF = 0.01
_LIMITS = (Status.TIMEOUT, Status.MEMOUT)
_WITHOUT_BOUND = (Status.INFEASIBLE, Status.WRONG)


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

    def numbered(self, problem: Problem, choice: Choice) -> Problem:
        """The problem as this run's model gets it: the same labels, on shuffled vertices."""
        shuffles = bool(self.seed) and not choice.model.draws_on_the_seed
        return problem.renumbered(self.seed, self.repeat, always=shuffles)


def find_tour(
    isolator: Isolator,
    problem: Problem,
    choice: Choice,
    settings: RunSettings,
    on_progress: OnProgress | None = None,
    best: "BestTour | None" = None,
) -> Record:
    """A caller that wants to watch the best tour so far passes its own `best`."""
    kept = best or BestTour(problem)

    def check(timed: tuple[Ints, float]) -> Outcome | None:
        if fault := find_fault(problem, timed[0]):
            return Outcome(Status.WRONG, reason=fault.message)
        kept.consider(*timed)
        return None

    task = partial(_find_in_child, problem, choice, settings)
    imports = choice.imports_for(problem, wants_all=False)
    outcome, usage = isolator.run(task, settings.limits, imports, check, on_progress)
    return kept.added_to(record_of(problem, settings, outcome, usage))


def many_tours(
    isolator: Isolator,
    problem: Problem,
    choice: Choice,
    settings: RunSettings,
    wanted: Wanted,
    take: Callable[[Ints | int], None],
    on_progress: OnProgress | None = None,
) -> Record:
    """Hands `take` each batch of tours once it is checked, or a count that no checker has seen.

    `found` and `infeasible` say that nothing that was wanted is missing.
    """
    has_tours = False

    def check(tours: Ints | int) -> Outcome | None:
        nonlocal has_tours
        has_tours = True
        if not isinstance(tours, int):
            tours = tours.astype(np.promote_types(tours.dtype, np.int32), copy=False)
            if fault := find_fault_among(problem, tours):
                return Outcome(Status.WRONG, reason=fault.message)
        take(tours)
        return None

    counters = choice.model.counters(problem, choice.options, wanted)
    if wanted.sample and not all(isinstance(model, TallyingModel) for model, _ in counters):
        raise InputError(f"{choice.label} cannot draw tours uniformly: use frontier, or auto")
    # Once glibc has freed a large block, it keeps smaller ones for reuse. Otherwise the arrays
    # of each batch are fresh pages, whose faults cost as much as checking does.
    np.empty(2**24, dtype=np.uint8)
    task = partial(_list_in_child, problem, choice, settings, wanted)
    imports = tuple(name for model, _ in counters for name in model.imports_for(problem, True))
    outcome, usage = isolator.run(task, settings.limits, imports, check, on_progress)
    if usage.account.reached and not has_tours and outcome.status in _LIMITS:
        outcome = replace(outcome, reason=f"{outcome.reason}, after {usage.account.reached}")
    return record_of(problem, settings, replace(outcome, tour=None), usage)


def _find_in_child(
    problem: Problem, choice: Choice, settings: RunSettings, channel: Channel
) -> Outcome:
    def emit_better(tour: Ints) -> None:
        channel.emit((tour, channel.seconds(settings.limits.clock)))

    problem, run, presolved = _begin(problem, choice, settings, channel)
    return presolved or solve(problem, choice, run, each_better=emit_better)


def _list_in_child(
    problem: Problem, choice: Choice, settings: RunSettings, wanted: Wanted, channel: Channel
) -> Outcome:
    def list_by(model: Model, options: Options) -> Outcome:
        if model is not choice.model:
            run.pick(model.name, model.engine_for(options))
        member = replace(choice, model=model, options=options)
        return list_or_count(problem, member, run, wanted, channel.emit)

    counters = choice.model.counters(problem, choice.options, wanted)
    problem, run, presolved = _begin(problem, choice, settings, channel)
    if presolved:
        return presolved
    run.wants_all = True
    for model, options in counters[:-1]:
        outcome = list_by(model, options)
        if outcome.status not in (Status.GAVE_UP, Status.UNSUPPORTED):
            return outcome
        run.record(**{f"{model.name}_gave_up": str(outcome.reason)})
        run.reach("")
        if wanted.number:
            why = f"since {model.name} gave up: {outcome.reason}"
            run.warn(f"Listing the tours one by one, which may never end, {why}")
    return list_by(*counters[-1])


def _begin(
    problem: Problem, choice: Choice, settings: RunSettings, channel: Channel
) -> tuple[Problem, Run, Outcome | None]:
    """Starts the clock. Returns the problem as the model gets it, and presolve's answer if any."""
    problem = settings.numbered(problem, choice)
    run = Run(settings.model_seed, listener=channel.record)
    # On a cluster, only this process knows the model.
    run.introduce(choice.engine, choice.model.exact, choice.model.uses_sat)
    channel.start_clock()
    if settings.presolve and (reason := presolve(problem)):
        return problem, run, Outcome(Status.INFEASIBLE, reason=reason, presolved=True)
    return problem, run, None


def record_of(problem: Problem, settings: RunSettings, outcome: Outcome, usage: Usage) -> Record:
    """The record of a run, with the checker's word on its tour. An experiment adds the names."""
    outcome, account, limits = _checked(problem, outcome), usage.account, settings.limits
    is_answered = outcome.status in (Status.FOUND, Status.INFEASIBLE)
    # Techniques take turns, so the last one gets the credit only if there is an answer.
    is_sat_work = account.by_sat if is_answered else bool(account.sat_solver)
    # A model that never said that it was built has no such phase, unless it was stopped in it.
    was_stopped = outcome.status in (*_LIMITS, Status.ERROR)
    unmarked = (usage.seconds, usage.cpu_seconds) if was_stopped else (0.0, 0.0)
    record = Record(
        problem=problem.title(),
        repeat=settings.repeat,
        seed=settings.seed,
        presolve=settings.presolve,
        time_limit=limits.seconds,
        memory_limit=limits.memory_mb,
        status=outcome.status,
        reason=outcome.reason,
        presolved=outcome.presolved,
        picked=account.picked,
        engine=PRESOLVE if outcome.presolved else account.engine,
        sat_solver=account.sat_solver,
        without_sat=account.uses_sat and not is_sat_work and not outcome.presolved,
        seconds=usage.seconds,
        cpu_seconds=usage.cpu_seconds,
        built=usage.built or unmarked,
        build_seconds=0.0,
        solve_seconds=0.0,
        peak_mb=usage.peak_mb,
        busy_share=usage.busy_share,
        statistics=account.statistics,
        objective=problem.objective,
        bound=None if outcome.status in _WITHOUT_BOUND else bound_of(problem, usage),
        tour=outcome.tour,
        walk=outcome.walk,
    )
    return record.on_clock(limits.clock)


def bound_of(problem: Problem, usage: Usage) -> int | None:
    """The bound on the tour's value that the model claims. A heuristic proves none."""
    account = usage.account
    if problem.objective and account.is_exact and account.least_cost is not None:
        return value_of_cost(problem, account.least_cost)
    return None


def _checked(problem: Problem, outcome: Outcome) -> Outcome:
    outcome = with_output_read(outcome)
    if outcome.tour is not None and (fault := find_fault(problem, outcome.tour)):
        return Outcome(Status.WRONG, reason=fault.message)
    plain = Problem(problem.name, problem.layout)
    if outcome.walk is not None and (fault := find_fault(plain, outcome.walk, visit_all=False)):
        return Outcome(Status.WRONG, reason=f"its walk: {fault.message}")
    return outcome


class BestTour:
    """The best tour so far. It is kept outside the model's process, so it survives a kill.

    `history` has a pair (seconds, value) for each improvement.
    """

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.tour: Ints | None = None
        self.history: list[tuple[float, int]] = []
        self._rank: tuple[int, int] | None = None

    @property
    def value(self) -> int | None:
        return self.history[-1][1] if self.history else None

    def consider(self, tour: Ints, seconds: float) -> None:
        """The tour must have been checked. Of two that rank alike, the later is kept."""
        rank = rank_of(self.problem, tour)
        if self._rank is not None and rank > self._rank:
            return
        self.tour, self._rank = tour, rank
        if self.problem.objective and (value := value_of(self.problem, rank)) != self.value:
            if len(self.history) > 2 and seconds < self.history[-2][0] * (1 + _BRIEF):
                self.history.pop()
            self.history.append((round(seconds, 6), value))

    def added_to(self, record: Record) -> Record:
        """The record with this tour, or `wrong` if the tour refutes the model's own bound."""
        value, bound = self.value, record.bound
        if value is not None and bound is not None and record.cost(value) < record.cost(bound):
            reason = (
                f"it claims a bound of {bound} {record.objective}, and its own tour has {value}"
            )
            return replace(record, status=Status.WRONG, reason=reason, tour=None, bound=None)
        if self.tour is None or record.status == Status.WRONG:
            return record
        record = replace(record, value=value, history=tuple(self.history))
        if record.status == Status.FOUND:
            return replace(record, tour=self.tour, bound=value)
        return replace(record, best=self.tour)

    def words(self, bound: int | None = None) -> list[str]:
        """Such as `best 46 turns` and `bound 41`."""
        best = [] if self.value is None else [f"best {self.value} {self.problem.objective}"]
        return best + ([] if bound is None else [f"bound {bound}"])
