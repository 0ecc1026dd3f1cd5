"""Puts one case to a model, in this process, and judges what it says."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from enum import StrEnum

from models.checker import find_fault
from models.model.choice import Choice
from models.model.run import Run
from models.model.solving import Outcome, Status, solve
from models.problem.graph import Ints
from models.problem.problem import Problem
from runners._check.brute_force import Tours, identity
from runners._check.case_text import Case
from runners._check.planted_cases import PlantedCase
from runners._check.probe import Probe
from runners._check.small_cases import SmallCase


class Result(StrEnum):
    RIGHT = "right"
    UNSUPPORTED = "unsupported"
    GAVE_UP = "gave up"
    LIMIT = "met a limit"
    NOT_TRIED = "not tried"
    ADMITS = "admits something that is no tour"
    LOSES = "loses tours"
    CRASHES = "crashes"


@dataclass(frozen=True)
class Finding:
    case: Case
    result: Result
    detail: str = ""
    assignment: tuple[str, ...] = ()
    families: tuple[str, ...] = ()
    has_positions: bool = False

    @property
    def fails(self) -> bool:
        return self.result in (Result.ADMITS, Result.LOSES, Result.CRASHES)

    @property
    def ends_the_batch(self) -> bool:
        return self.fails or self.result is Result.LIMIT


@dataclass(frozen=True)
class Candidate:
    """A model under test. An encoding is built without its `dropped` constraint families."""

    choice: Choice
    seed: int = 0
    dropped: Collection[str] = ()

    def known_tours(self, case: Case) -> Tours:
        """What `try_case` needs. A heuristic claims nothing that brute force could refute."""
        return case.tours() if isinstance(case, SmallCase) and self.choice.model.exact else {}

    def try_case(self, case: Case, known: Tours) -> Finding:
        probe = Probe(self.dropped)
        if isinstance(case, PlantedCase):
            result, detail = self._planted(case, probe)
        elif case.ask == "one":
            result, detail = self._one_tour(case, known, probe)
        else:
            result, detail = self._all_tours(case, known, probe)
        seen = tuple(probe.assignment), tuple(probe.families), probe.has_positions
        return Finding(case, result, detail, *seen)

    def _solve(self, case: Case, probe: Probe) -> Outcome:
        outcome = solve(case.problem(), probe.attach(self.choice), Run(self.seed))
        return _checked(case.problem(), outcome, [] if outcome.tour is None else [outcome.tour])

    def _one_tour(self, case: SmallCase, known: Tours, probe: Probe) -> tuple[Result, str]:
        outcome = self._solve(case, probe)
        if outcome.status is Status.INFEASIBLE and known:
            tour = _named(case.problem(), next(iter(known.values())))
            return Result.LOSES, f"it says that there is no tour, and this is one: {tour}"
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
        found = {identity(_vertices(problem, tour), case.closed) for tour in listed}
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
            outcome = self._solve(case, Probe(self.dropped))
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


def _plain_result(outcome: Outcome) -> tuple[Result, str]:
    results = {
        Status.WRONG: Result.ADMITS,
        Status.ERROR: Result.CRASHES,
        Status.UNSUPPORTED: Result.UNSUPPORTED,
        Status.GAVE_UP: Result.GAVE_UP,
        Status.MEMOUT: Result.LIMIT,
    }
    return results.get(outcome.status, Result.RIGHT), outcome.reason or ""


def _vertices(problem: Problem, labels: Ints) -> list[int]:
    """A case's graph is labelled by its vertices."""
    vertices = problem.board.vertex_grid()[tuple(labels.T)] if problem.board else labels
    return list(vertices.tolist())


def _named(problem: Problem, tour: Collection[int]) -> str:
    return " ".join(map(problem.layout.vertex_name, tour))
