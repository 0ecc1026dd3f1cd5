"""Measures encodings on one problem, in child processes: sizes, strength, and each family's role.

The time limit is turned into a budget of work, so that the figures are the same on every machine.
A child sends each figure as it has it, so a limit loses only those that were still to come.
"""

import math
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import partial
from itertools import islice
from typing import Any

from models.backends.encoding import (
    CONSTRAINT_COUNTS,
    ONE_DIRECTION,
    VARIABLE_COUNTS,
    Encoding,
    Statement,
    typed_name,
)
from models.backends.sat.driver import CnfModel
from models.backends.sat.formula import Formula
from models.backends.sat.solvers import new_solver
from models.checker import find_fault
from models.errors import NotATour, Unsupported
from models.model.choice import Choice
from models.model.run import Run
from models.model.solving import Outcome, Status, outcome_of_error, solve, subject_of, tour_of
from models.model.tour_variables import TourVariables
from models.problem.graph import Ints
from models.problem.problem import Problem
from runners._explain import propagation
from runners._explain.propagation import Walk, WalkTree
from runners._explain.strength import (
    DeadEnd,
    WalkCount,
    count_walks,
    count_without,
    encoding_tree,
    first_start,
    plain_tree,
    shortest_dead_end,
    some_tours,
    tour_tree,
)
from runners._isolation.child import Channel
from runners._isolation.isolator import Isolator
from runners._isolation.messages import Limits

SECONDS = 30.0
NO_FAMILY = "(no family)"

# The yardsticks and the CNF encodings all load these, and so can share one supervisor.
_CNF_IMPORTS = (*CnfModel.driver_imports, propagation.__name__)
# For each second of the limit. A machine that is too slow for it stops counting after this share.
_WORK_A_SECOND, _COUNTING_SHARE = 2.5e8, 0.7
_TOO_SLOW = "the time ran short, so a faster machine may count what is estimated here"
# For each second of the limit, an estimate asks for so many effective probes. At the default, that
# is an interval of about 18% either way, or of 60% for the walks without a family.
_EFFECTIVE, _EFFECTIVE_WITHOUT, _LEAST_EFFECTIVE = 4, 0.5, 15
# With more tours than can be listed, a few solutions are still searched for one that is no tour.
_MOST_LISTED, _FEW_LISTED, _MOST_LISTED_SLOWLY = 3000, 30, 16
_GLANCE_SHARE = 0.03


class Role(StrEnum):
    NEEDED = "needed"
    HELPS = "redundant, helps"
    DOES_NOTHING = "does nothing"
    REDUNDANT = "redundant"
    HELPS_AT_LEAST = "unknown, helps"
    SYMMETRY = "breaks symmetry"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Yardsticks:
    """What is the same for every model. `started` is the problem with the start of the walks.

    `begins_tour` is None if it is unknown whether that start does. `tours` are some of the tours.
    `failure` is how the child ended, if not well.
    """

    problem: Problem
    started: Problem
    begins_tour: bool | None = None
    plain: WalkCount = field(default_factory=WalkCount)
    ideal: WalkCount = field(default_factory=WalkCount)
    dead_end: DeadEnd | None = None
    tours: tuple[Walk, ...] = ()
    failure: Outcome | None = None


@dataclass
class FamilyFigures:
    """`variables` are those that occur in it, and `lengths` counts its clauses by their length.

    `is_idle` says that it has no constraint once the start is set. `helps` is whether propagation
    refutes fewer walks without it, and `still_forced` whether each solution is then still a tour.
    """

    name: str
    variables: int = 0
    constraints: int = 0
    lengths: dict[int, int] | None = None
    is_idle: bool = False
    breaks_symmetry: bool = False
    without: WalkCount = field(default_factory=WalkCount)
    helps: bool | None = None
    still_forced: bool | None = None

    @property
    def role(self) -> Role:
        if self.breaks_symmetry:
            return Role.SYMMETRY
        if self.is_idle:
            return Role.DOES_NOTHING
        if self.still_forced is None:
            return Role.HELPS_AT_LEAST if self.helps else Role.UNKNOWN
        if not self.still_forced:
            return Role.NEEDED
        return {True: Role.HELPS, False: Role.DOES_NOTHING, None: Role.REDUNDANT}[self.helps]


@dataclass
class ModelFigures:
    """`notes` say why a figure is missing. `failure` is how a child ended, if not well.

    The `walks` of a lazy encoding are those of its first formula.
    """

    variables: int | None = None
    constraints: int | None = None
    is_lazy: bool = False
    families: list[FamilyFigures] = field(default_factory=list)
    has_walks: bool = False
    walks: WalkCount = field(default_factory=WalkCount)
    dead_end: DeadEnd | None = None
    notes: list[str] = field(default_factory=list)
    failure: Status | None = None


@dataclass(frozen=True)
class Measuring:
    """The limits hold for the yardsticks of a problem, and for each model on it."""

    isolator: Isolator
    limits: Limits
    seed: int = 0

    @property
    def _seconds(self) -> float:
        return self.limits.seconds or SECONDS

    def _run(
        self, task: Callable[..., Any], seconds: float, imports: tuple[str, ...]
    ) -> tuple[Any, Outcome | None, float]:
        """The last thing that the task sent, how it failed if it did, and the time that it took."""
        sent: list[Any] = [None]
        limits = replace(self.limits, seconds=seconds, clock="wall")
        failure, usage = self.isolator.run(task, limits, imports, sent.append)
        if failure and failure.status is Status.TIMEOUT:
            failure = replace(failure, reason=f"it met the time limit of {self._seconds:g} s")
        return sent[-1], failure, usage.seconds

    def yardsticks(self, problem: Problem) -> Yardsticks:
        found = Yardsticks(problem, replace(problem, start=problem.start or 0))
        if problem.longest:
            return replace(found, started=problem)
        task = partial(_measure_yardsticks, problem, self._seconds, self.seed)
        last, failure, _ = self._run(task, self._seconds, _CNF_IMPORTS)
        if failure and failure.status is Status.ERROR:
            raise RuntimeError(failure.reason)
        return replace(last or found, failure=failure)

    def model(self, choice: Choice, yardsticks: Yardsticks) -> ModelFigures:
        if not isinstance(choice.model, Encoding):
            return ModelFigures(notes=["it is no encoding, so it has no formula to explain"])
        task = partial(_measure_model, choice, yardsticks, self._seconds, self.seed)
        last, failure, spent = self._run(task, self._seconds, _imports(choice))
        figures: ModelFigures = last or ModelFigures()
        if failure:
            figures.notes.append(failure.reason or failure.status)
            figures.failure = failure.status
        elif not yardsticks.problem.longest:
            self._find_roles(choice, yardsticks, figures, self._seconds - spent)
        return figures

    def _find_roles(
        self, choice: Choice, yardsticks: Yardsticks, figures: ModelFigures, seconds: float
    ) -> None:
        """Lists the solutions without each family, until one is no tour."""
        problem, ideal = replace(yardsticks.started, minimise=None), yardsticks.ideal
        tours = (ideal.by_moves or [0])[-1] if ideal.is_exact else math.inf
        most = _MOST_LISTED if tours <= _MOST_LISTED else _FEW_LISTED
        most = _MOST_LISTED_SLOWLY if choice.model.lists_slowly else most
        families = [f for f in figures.families if not (f.is_idle or f.breaks_symmetry)]
        whole = FamilyFigures("")
        waiting = [whole, *families]
        while waiting and seconds > 0:
            family = waiting.pop(0)
            task = partial(_forces_tours, problem, choice, family.name, most, self.seed)
            share = seconds / (len(waiting) + 1)
            if tours > most:
                share = min(share, _GLANCE_SHARE * self._seconds)
            family.still_forced, _, spent = self._run(task, share, _imports(choice))
            seconds -= spent
            if whole.still_forced is False:
                figures.notes.append(
                    "it has a solution that is no tour, so its families have no roles: "
                    "runners.check finds a small case of that"
                )
                return


def _imports(choice: Choice) -> tuple[str, ...]:
    is_cnf = isinstance(choice.model, CnfModel)
    return _CNF_IMPORTS + choice.model.imports if is_cnf else choice.imports


# The rest runs in a child.


def _measure_yardsticks(problem: Problem, seconds: float, seed: int, channel: Channel) -> None:
    channel.start_clock()
    work, effective = _WORK_A_SECOND * seconds, max(_EFFECTIVE * seconds, _LEAST_EFFECTIVE)
    deadline = time.monotonic() + _COUNTING_SHARE * seconds
    start, begins_tour = problem.start, None
    if start is None:
        start, begins_tour = first_start(problem, 0.2 * work)
    started = replace(problem, start=start)
    channel.emit(found := Yardsticks(problem, started, begins_tour))

    plain, tours = plain_tree(started), tour_tree(started)
    ideal = count_walks(tours, 0.5 * work, effective, seed, ideal=True, deadline=deadline)
    some = tuple(some_tours(tours, 0.1 * work, seed))
    if some or ideal.is_exact:
        found = replace(found, begins_tour=bool(some or ideal.total))
    channel.emit(found := replace(found, ideal=ideal, tours=some))
    walks = count_walks(plain, 0.4 * work, effective, seed, deadline=deadline)
    channel.emit(found := replace(found, plain=walks))
    dead_end = shortest_dead_end(started, plain, walks, ideal, 0.1 * work)
    channel.emit(replace(found, dead_end=dead_end))


def _measure_model(
    choice: Choice, yardsticks: Yardsticks, seconds: float, seed: int, channel: Channel
) -> Outcome | None:
    channel.start_clock()
    try:
        statement, _ = _build(choice, yardsticks.problem, Run(seed))
        size = statement.size()
        figures = ModelFigures(
            variables=sum(size.get(name, 0) for name in VARIABLE_COUNTS),
            constraints=sum(size.get(name, 0) for name in CONSTRAINT_COUNTS),
            is_lazy=_is_lazy(statement),
        )
        channel.emit(figures)
        figures.families = list(_families(statement, choice, yardsticks, seed))
        if not isinstance(statement, Formula):
            figures.notes.append("it is not CNF, so unit propagation says nothing of it")
        elif yardsticks.problem.longest:
            figures.notes.append("walks are not counted where a tour may leave squares out")
        channel.emit(figures)
        if not figures.notes:
            for _ in _strength(figures, choice, yardsticks, seconds, seed):
                channel.emit(figures)
    except (Exception, SystemExit) as error:
        return outcome_of_error(choice.model, error)
    return None


def _build(
    choice: Choice, problem: Problem, run: Run, dropped: str = "", every_direction: bool = False
) -> tuple[Statement, TourVariables]:
    """The statement as it is exported, but for the `dropped` family."""
    model = choice.model
    assert isinstance(model, Encoding)
    statement, variables = model.build(
        subject_of(problem, model),
        choice.options,
        run,
        dropped=[] if dropped in ("", NO_FAMILY) else [dropped],
        for_any_solver=True,
        every_direction=every_direction,
    )
    statement.check_literals()
    if dropped == NO_FAMILY and isinstance(statement, Formula):
        unnamed = set(statement.by_family()[None].constraints)
        statement.clauses = [c for index, c in enumerate(statement.clauses) if index not in unnamed]
    return statement, variables


def _is_lazy(statement: Statement) -> bool:
    return bool(statement.refinement or (isinstance(statement, Formula) and statement.propagator))


def _families(
    statement: Statement, choice: Choice, yardsticks: Yardsticks, seed: int
) -> Iterator[FamilyFigures]:
    """With their sizes in the `statement`, which is that of the problem as it was asked."""
    started = statement
    if yardsticks.started.start != yardsticks.problem.start:
        started, _ = _build(choice, yardsticks.started, Run(seed))
    unbroken, _ = _build(choice, yardsticks.started, Run(seed), every_direction=True)
    families = statement.by_family()
    in_started, in_unbroken = (
        {name for name, family in built.by_family().items() if family.constraints}
        for built in (started, unbroken)
    )
    for name in dict.fromkeys([*statement.families, *started.families, None]):
        indices = families[name].constraints if name in families else []
        is_dropped = name is not None and statement.drops(name)
        if is_dropped or (name is None and not indices):
            continue
        occurring = {variable for index in indices for variable in statement.variables_of(index)}
        family = FamilyFigures(NO_FAMILY if name is None else name, len(occurring), len(indices))
        if isinstance(statement, Formula):
            lengths = Counter(len(statement.clauses[index]) for index in indices)
            family.lengths = dict(sorted(lengths.items()))
        family.breaks_symmetry = name == ONE_DIRECTION or name in in_started - in_unbroken
        family.is_idle = name not in in_started and not (_is_lazy(started) and name == "cuts")
        yield family


def _strength(
    figures: ModelFigures, choice: Choice, yardsticks: Yardsticks, seconds: float, seed: int
) -> Iterator[None]:
    """Fills in the figures about walks, and yields after each."""
    problem, work = yardsticks.started, _WORK_A_SECOND * seconds
    deadline = time.monotonic() + _COUNTING_SHARE * seconds

    def tree_without(dropped: str = "") -> WalkTree:
        formula, variables = _build(choice, problem, Run(seed), dropped, every_direction=True)
        assert isinstance(formula, Formula)
        return encoding_tree(problem, formula, variables, choice.model.takes == "graph")

    try:
        tree = tree_without()
    except Unsupported as error:
        figures.notes.append(f"walks are not counted: {error}")
        yield
        return
    effective = max(_EFFECTIVE * seconds, _LEAST_EFFECTIVE)
    walks = count_walks(tree, 0.7 * work, effective, seed, deadline=deadline)
    if _loses_tours(tree, walks, yardsticks):
        figures.notes.append(
            "walks are not counted, since it refutes some that begin a tour. It loses tours, or "
            "breaks symmetry where run.wants_all is true, or has its own first square: try that "
            "as --start"
        )
        yield
        return
    figures.has_walks, figures.walks = True, walks
    yield
    figures.dead_end = shortest_dead_end(problem, tree, walks, yardsticks.ideal, 0.1 * work)
    yield
    families = [] if figures.is_lazy else figures.families
    for family in families:
        if family.is_idle or family.breaks_symmetry:
            family.without, family.helps = walks, False
    waiting = [family for family in families if family.helps is None]
    effective = max(_EFFECTIVE_WITHOUT * seconds, _LEAST_EFFECTIVE)
    while waiting and walks.total is not None and work > tree.work:
        family = waiting.pop(0)
        weaker = tree_without(family.name)
        # Where the whole was counted, a count is worth more than an equal share.
        share = 0.8 if walks.is_exact else 1 / (len(waiting) + 1)
        family.without, family.helps = count_without(
            weaker, tree, walks, share * (work - tree.work), effective, seed, deadline
        )
        work -= weaker.work
        yield
    counts = [walks, *(family.without for family in families)]
    if time.monotonic() > deadline and any(count.interval for count in counts):
        figures.notes.append(_TOO_SLOW)
    yield


def _loses_tours(tree: WalkTree, walks: WalkCount, yardsticks: Yardsticks) -> bool:
    ideal = yardsticks.ideal
    if walks.is_exact and ideal.is_exact:
        own = [*walks.by_moves, *[0] * tree.n]
        if any(count < least for count, least in zip(own, ideal.by_moves, strict=False)):
            return True
    return not all(map(tree.allows, yardsticks.tours))


def _forces_tours(
    problem: Problem, choice: Choice, dropped: str, most: int, seed: int, channel: Channel
) -> None:
    """Sends whether every solution is a tour, unless the first `most` do not tell."""
    channel.start_clock()
    statement, variables = _build(choice, problem, Run(seed, wants_all=True), dropped)
    try:
        if isinstance(statement, Formula) and not _is_lazy(statement):
            solutions = _solutions(statement, variables)
            # A formula that does not fix the direction spells each tour twice.
            for solution in islice(solutions, 2 * most):
                _check(problem, problem.layout.labels(tour_of(problem, choice.model, solution)))
            is_complete = next(solutions, None) is None
        else:
            is_complete = _lists_only_tours(problem, choice, dropped, most, seed)
    except NotATour:
        channel.emit(False)
    else:
        channel.emit(is_complete or None)


def _solutions(formula: Formula, variables: TourVariables) -> Iterator[list[int]]:
    """Each assignment of the tour variables, decoded.

    A back end's own listing would skip those that have a tour and further variables true.
    """
    if not all(formula.clauses):
        return
    solver = new_solver("cadical195")
    solver.append_formula(formula.clauses)
    # So that the solver gives each a value, even if it is in no clause.
    solver.append_formula([variable, -variable] for variable in variables.values())
    while solver.solve():
        true = set(solver.get_model())
        yield variables.decode(true.__contains__)
        solver.add_clause([-x if x in true else x for x in variables.values()])


def _check(problem: Problem, labels: Ints) -> None:
    if fault := find_fault(problem, labels):
        raise NotATour(fault.message)


def _lists_only_tours(problem: Problem, choice: Choice, dropped: str, most: int, seed: int) -> bool:
    """Whether the back end's listing came to its end. Raises if it gives what is no tour."""
    if "drop" in choice.model.own_options or dropped == NO_FAMILY:
        return False
    drop = "+".join(filter(None, [choice.options["drop"], typed_name(dropped)])) or None
    tours: list[Ints] = []

    def keep(labels: Ints) -> bool:
        _check(problem, labels)
        tours.append(labels)
        return len(tours) <= most

    weaker = replace(choice, options={**choice.options, "drop": drop})
    outcome = solve(problem, weaker, Run(seed, wants_all=True), keep)
    if outcome.status is Status.WRONG:
        raise NotATour(outcome.reason or "")
    return outcome.status in (Status.FOUND, Status.INFEASIBLE) and len(tours) <= most
