"""Puts cases to a model, in a child process, and judges what it says of each."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, fields, replace
from enum import StrEnum
from functools import partial
from typing import Any

from models.backends.encoding import Encoding, Statement
from models.checker import find_fault, value_of
from models.model.choice import Choice
from models.model.declaration import Model, Options, Subject
from models.model.run import Run
from models.model.solving import Outcome, Status, solve
from models.model.tour_variables import Arcs, Positions, TourVariables, Value
from models.problem.graph import Ints
from models.problem.problem import Problem, value_of_cost
from runners._check.brute_force import Tours, identity, rank, vertices_of
from runners._check.cases import Case, PlantedCase, SmallCase
from runners._isolation.child import Channel
from runners._isolation.isolator import Isolator
from runners._isolation.messages import Limits
from runners._run.verdict import with_output_read

Pairs = list[tuple[int, int]]


class Result(StrEnum):
    RIGHT = "right"
    UNSUPPORTED = "unsupported"
    GAVE_UP = "gave up"
    LIMIT = "met a limit"
    NOT_TRIED = "not tried"
    ADMITS = "admits something that is no tour"
    LOSES = "loses tours"
    NOT_BEST = "is wrong about the best tour"
    CRASHES = "crashes"


@dataclass(frozen=True)
class Trial:
    """How one case went. `assignment` has the true variables of one that spells no tour."""

    case: Case
    result: Result
    detail: str = ""
    assignment: tuple[str, ...] = ()
    has_positions: bool = False

    @property
    def fails(self) -> bool:
        return self.result in (Result.ADMITS, Result.LOSES, Result.NOT_BEST, Result.CRASHES)

    @property
    def ends_the_batch(self) -> bool:
        return self.fails or self.result is Result.LIMIT


def is_encoding(model: Model) -> bool:
    return isinstance(model, Encoding)


@dataclass
class Probe:
    """Watches an encoding build. Two fields alter the formula; the others say what it saw."""

    held_to: PlantedCase | None = None
    as_for_one_tour: bool = False

    breaks_symmetry: bool = False
    has_positions: bool = False
    assignment: list[str] = field(default_factory=list)

    def attach(self, choice: Choice) -> Choice:
        """The choice with this probe in its driver, if it is an encoding."""
        model: Any = choice.model
        if not is_encoding(model):
            return choice

        def build(_: Model, subject: Subject, options: Options, run: Run, *unused: Any) -> Any:
            seen_run = Run(run.seed) if self.as_for_one_tour else run
            builder, variables = model.build(subject, options, seen_run)
            self._watch(builder, variables)
            if self.held_to:
                _require_one(builder, variables, _plantings(self.held_to, variables))
            else:
                # A solver takes a literal beyond the last variable, which a later one then shares.
                builder.check_literals()
            return builder, variables

        probed = type(type(model).__name__, (type(model),), {"build": build})
        traits = {trait.name: getattr(model, trait.name) for trait in fields(model)}
        return replace(choice, model=probed(**traits))

    def _watch(self, builder: Statement, variables: TourVariables) -> None:
        self.breaks_symmetry = builder.breaks_symmetry
        self.has_positions = isinstance(variables, Positions)
        decode = variables.decode

        def note_and_decode(value: Value) -> list[int]:
            try:
                return decode(value)
            except Exception:
                self.assignment = [variables.meaning(p, str) for p in variables.chosen(value)]
                raise

        vars(variables)["decode"] = note_and_decode


def _plantings(case: PlantedCase, variables: TourVariables) -> Iterator[Pairs]:
    """Each way to spell what is planted. Symmetry breaking may rule out all of them but one."""
    # An open tour is a cycle through the vertex that the reduction adds.
    added = list(range(case.n, variables.n))
    factors = [[added + first, second] for first, second in case.pairs] or [[added + case.order]]
    # These are whole cycles already, and a kind of Arcs may add a dummy vertex to what it is given.
    spelling = Arcs(variables.n, {}) if isinstance(variables, Arcs) else variables
    for cycles in factors:
        if isinstance(variables, Positions):
            # Steps can spell two cycles only as a jump from one into the middle of the other.
            order = [*cycles[0], *(v for cycle in cycles[1:] for v in cycle[1:] + cycle[:1])]
            for listing in _listings(order, rotate=case.closed or bool(added)):
                if (listing[0], 0) in variables:
                    yield variables.pairs_of(listing)
        else:
            for sign in (1, -1):
                yield [pair for cycle in cycles for pair in spelling.pairs_of(cycle[::sign])]


def _listings(order: list[int], rotate: bool) -> Iterator[Sequence[int]]:
    for listing in (order, order[::-1]):
        for first in range(len(listing) if rotate else 1):
            yield listing[first:] + listing[:first]


def _require_one(builder: Statement, variables: TourVariables, plantings: Iterator[Pairs]) -> None:
    """A pair that has no variable is false, and rules out its planting."""
    possible = [
        [variables[pair] for pair in pairs]
        for pairs in plantings
        if all(pair in variables for pair in pairs)
    ]
    builder.require_one_of(possible)


@dataclass(frozen=True)
class Candidate:
    """A model under test."""

    choice: Choice
    seed: int = 0

    def known_tours(self, case: Case) -> Tours:
        """What `try_case` needs. A heuristic claims nothing that brute force could refute."""
        return case.tours() if isinstance(case, SmallCase) and self.choice.model.exact else {}

    def try_case(self, case: Case, known: Tours) -> Trial:
        probe = Probe()
        if isinstance(case, PlantedCase):
            result, detail = self._planted(case, probe)
        elif case.minimise or case.longest:
            result, detail = self._best_tour(case, known, probe)
        elif case.ask == "one":
            result, detail = self._one_tour(case, known, probe)
        else:
            result, detail = self._all_tours(case, known, probe)
        return Trial(case, result, detail, tuple(probe.assignment), probe.has_positions)

    def _solve(self, case: Case, probe: Probe) -> Outcome:
        outcome = with_output_read(solve(case.problem(), probe.attach(self.choice), Run(self.seed)))
        return _checked(case.problem(), outcome, [] if outcome.tour is None else [outcome.tour])

    def _one_tour(self, case: SmallCase, known: Tours, probe: Probe) -> tuple[Result, str]:
        return _result_given(known, case.problem(), self._solve(case, probe))

    def _best_tour(self, case: SmallCase, known: Tours, probe: Probe) -> tuple[Result, str]:
        """Each tour on the way must be legal, and no bound may rule out the best."""
        offered: list[Ints] = []
        run = Run(self.seed)
        outcome = solve(case.problem(), probe.attach(self.choice), run, each_better=offered.append)
        problem = case.problem()
        outcome = _checked(problem, outcome, offered)
        if outcome.status is Status.GAVE_UP and offered and not self.choice.model.exact:
            return Result.RIGHT, ""
        if not known or outcome.status not in (Status.FOUND, Status.GAVE_UP):
            return _result_given(known, problem, outcome)
        best = next(iter(known.values()))
        best_rank = rank(problem, best)
        value = value_of(problem, best_rank)
        truth = f"this one has {_measures(problem, best_rank)}: {_named(problem, best)}"
        if outcome.tour is not None:
            its_rank = rank(problem, vertices_of(problem, outcome.tour))
            if its_rank != best_rank:
                claim = f"it calls a tour with {_measures(problem, its_rank)} best"
                return Result.NOT_BEST, f"{claim}, and {truth}"
        bound = value_of_cost(problem, run.account.least_cost or 0)
        if bound < value if problem.longest else bound > value:
            return Result.NOT_BEST, f"it claims a bound of {bound} {problem.objective}, and {truth}"
        return _plain_result(outcome)

    def _all_tours(self, case: SmallCase, known: Tours, probe: Probe) -> tuple[Result, str]:
        listed: list[Ints] = []

        def keep(tour: Ints) -> bool:
            listed.append(tour)
            return len(listed) <= len(known)

        probe.as_for_one_tour = case.ask == "formula"
        run = Run(self.seed, wants_all=True)
        outcome = solve(case.problem(), probe.attach(self.choice), run, each_tour=keep)
        problem = case.problem()
        outcome = _checked(problem, outcome, listed)
        if outcome.status not in (Status.FOUND, Status.INFEASIBLE):
            return _plain_result(outcome)
        found = {identity(vertices_of(problem, tour), case.closed) for tour in listed}
        lost = [tour for key, tour in known.items() if key not in found]
        if not lost or (found and probe.as_for_one_tour and probe.breaks_symmetry):
            return Result.RIGHT, ""
        detail = f"it has {len(found)} of the {len(known)} tours, and lacks this one: "
        detail += _named(problem, lost[0])
        if found and (probe.as_for_one_tour or probe.breaks_symmetry):
            detail += (
                ". To leave out whole tours on purpose, set breaks_symmetry, "
                "and do it only if not run.wants_all"
            )
        return Result.LOSES, detail

    def _planted(self, case: PlantedCase, probe: Probe) -> tuple[Result, str]:
        probe.held_to = case if case.plant in ("tour", "pair") else None
        outcome = self._solve(case, probe)
        if outcome.status is not Status.INFEASIBLE or case.plant in ("pair", "joined"):
            return _plain_result(outcome)
        if probe.breaks_symmetry and self.choice.model.takes_run:
            # It may have left out this tour on purpose, for a mirror image.
            outcome = self._solve(case, Probe())
            if outcome.status is not Status.INFEASIBLE:
                return _plain_result(outcome)
        return Result.LOSES, f"it rules out this tour: {_named(case.problem(), case.order)}"


def _checked(problem: Problem, outcome: Outcome, tours: list[Ints]) -> Outcome:
    for tour in tours:
        if fault := find_fault(problem, tour):
            labels = " ".join(",".join(map(str, label.ravel())) for label in tour)
            return replace(
                outcome, status=Status.WRONG, reason=f"it answers {labels}, but {fault.message}"
            )
    return outcome


def _result_given(known: Tours, problem: Problem, outcome: Outcome) -> tuple[Result, str]:
    if outcome.status is Status.INFEASIBLE and known:
        tour = _named(problem, next(iter(known.values())))
        return Result.LOSES, f"it says that there is no tour, and this is one: {tour}"
    return _plain_result(outcome)


def _measures(problem: Problem, tour_rank: tuple[int, int]) -> str:
    words = f"{value_of(problem, tour_rank)} {problem.objective}"
    if problem.longest and problem.minimise:
        return f"{words} and {tour_rank[1]} {problem.minimise}"
    return words


def _plain_result(outcome: Outcome) -> tuple[Result, str]:
    results = {
        Status.WRONG: Result.ADMITS,
        Status.ERROR: Result.CRASHES,
        Status.UNSUPPORTED: Result.UNSUPPORTED,
        Status.GAVE_UP: Result.GAVE_UP,
        Status.MEMOUT: Result.LIMIT,
    }
    return results.get(outcome.status, Result.RIGHT), outcome.reason or ""


def _named(problem: Problem, tour: Collection[int]) -> str:
    return " ".join(map(problem.layout.vertex_name, tour))


# Takes cases and returns their trials, in order. It stops after one that fails or meets a limit.
Batch = Callable[[Candidate, Sequence[Case]], list[Trial]]


def isolated_batch(
    isolator: Isolator, limits: Limits, candidate: Candidate, cases: Sequence[Case]
) -> list[Trial]:
    """Many cases share one child process, and the limits apply to each."""
    trials: list[Trial] = []
    task = partial(_work, candidate, [(case, candidate.known_tours(case)) for case in cases])
    stop, _ = isolator.run(task, limits, candidate.choice.imports, trials.append)
    stopped_itself = bool(trials) and trials[-1].ends_the_batch
    if stop and len(trials) < len(cases) and not stopped_itself:
        result = Result.CRASHES if stop.status is Status.ERROR else Result.LIMIT
        trials.append(Trial(cases[len(trials)], result, stop.reason or ""))
    return trials


def _work(candidate: Candidate, cases: list[tuple[Case, Tours]], channel: Channel) -> None:
    channel.start_clock()
    for trial in trials_of(candidate, cases):
        channel.emit(trial)
        channel.start_clock()


def trials_of(candidate: Candidate, cases: list[tuple[Case, Tours]]) -> Iterator[Trial]:
    for case, known in cases:
        yield (trial := candidate.try_case(case, known))
        if trial.ends_the_batch:
            return
