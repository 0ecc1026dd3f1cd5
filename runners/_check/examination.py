"""The whole check of one model: its stages, the shrinking of a failure, and the conclusion."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from models.model.declaration import Model
from runners._check.batches import Batch
from runners._check.brute_force import TooLarge
from runners._check.case_text import Case
from runners._check.planted_cases import planted_cases
from runners._check.probe import is_encoding
from runners._check.small_cases import (
    Ask,
    SmallCase,
    large_boards,
    narrow_cases,
    small_boards,
    small_graphs,
)
from runners._check.trial import Candidate, Finding, Result

# A stage runs from small to large, so after this many the rest would meet the limit too.
_MOST_LIMITS_MET = 2
_MOST_LISTED_SLOWLY = 16
_SHRINK_SECONDS = 10
_SHRINK_BATCH = 16


@dataclass
class Examination:
    """`repeats` says that the counterexample also fails alone, in a new process."""

    stages: dict[str, list[Finding]] = field(default_factory=dict)
    counterexample: Finding | None = None
    fully_shrunk: bool = True
    repeats: bool = True

    @property
    def findings(self) -> list[Finding]:
        return [finding for stage in self.stages.values() for finding in stage]

    @property
    def conclusive(self) -> bool:
        """A slow model may leave large cases open, but not the first stage, and not every case."""
        first_stage = next(iter(self.stages.values()))
        return all(finding.result is not Result.LIMIT for finding in first_stage) and any(
            finding.result is Result.RIGHT for finding in self.findings
        )


def examine(
    candidate: Candidate, batch: Batch, announce: Callable[[str], object] = lambda stage: None
) -> Examination:
    """Runs the stages until one fails. The failure is as it was met, not yet shrunk."""
    examination = Examination()
    for name, cases in _stages(candidate, examination):
        announce(name)
        findings = examination.stages[name] = _run_stage(candidate, batch, cases)
        if findings[-1].fails:
            examination.counterexample = findings[-1]
            break
        if len(examination.stages) == 1 and findings[-1].result is Result.NOT_TRIED:
            break
    return examination


def examine_case(candidate: Candidate, batch: Batch, case: Case) -> Examination:
    (finding,) = batch(candidate, [case])
    return Examination({"the given case": [finding]}, finding if finding.fails else None)


def _stages(candidate: Candidate, so_far: Examination) -> Iterator[tuple[str, Sequence[Case]]]:
    model = candidate.choice.model
    graphs = _graphs_in_order(candidate.seed, model.given_steps, model.takes == "graph")
    yield "small graphs", _with_asks(model, graphs)
    yield "small boards", _with_asks(model, small_boards())
    if model.exact:
        yield "narrow graphs", [replace(case, ask="all") for case in narrow_cases(candidate.seed)]
    else:
        yield "large boards", large_boards()
    quadratic = any(finding.has_positions for finding in so_far.findings)
    yield "planted graphs", planted_cases(candidate.seed, is_encoding(model), quadratic)


@cache
def _graphs_in_order(seed: int, constrained: bool, reduced: bool) -> Sequence[SmallCase]:
    return sorted(small_graphs(seed, constrained), key=lambda case: case.size(reduced))


def _with_asks(model: Model, cases: Sequence[SmallCase]) -> list[SmallCase]:
    asks: list[Ask] = ["one", "all"] if model.exact else ["one"]
    # Only a function that sees the run can build one formula to solve and another to count.
    if model.exact and is_encoding(model) and model.takes_run:
        asks.append("formula")
    return [
        replace(case, ask=ask)
        for case in cases
        for ask in asks
        if ask == "one" or _is_worth_listing(model, case)
    ]


def _is_worth_listing(model: Model, case: SmallCase) -> bool:
    return not model.lists_slowly or len(case.tours()) <= _MOST_LISTED_SLOWLY


def _run_stage(candidate: Candidate, batch: Batch, cases: Sequence[Case]) -> list[Finding]:
    findings: list[Finding] = []
    for _ in range(_MOST_LIMITS_MET):
        findings += batch(candidate, cases[len(findings) :])
        if len(findings) == len(cases) or findings[-1].fails:
            return findings
    return findings + [Finding(case, Result.NOT_TRIED) for case in cases[len(findings) :]]


def shrink(candidate: Candidate, batch: Batch, examination: Examination) -> None:
    """Takes away vertices, edges and ends from the counterexample for as long as it still fails."""
    if not (first := examination.counterexample):
        return
    reduced = candidate.choice.model.takes == "graph"
    deadline = time.monotonic() + _SHRINK_SECONDS
    best = first
    waiting: Sequence[Case] = best.case.smaller(reduced)
    while waiting and time.monotonic() < deadline:
        cases = [case for case in waiting[:_SHRINK_BATCH] if _is_decidable(candidate, case)]
        findings = batch(candidate, cases) if cases else []
        waiting = [*cases[len(findings) :], *waiting[_SHRINK_BATCH:]]
        if findings and findings[-1].fails:
            best = findings[-1]
            waiting = best.case.smaller(reduced)
    examination.fully_shrunk = not waiting
    # A model that keeps state between calls, or draws on chance, may not fail again.
    examination.repeats = batch(candidate, [best.case])[0].fails
    examination.counterexample = best if examination.repeats else first


def _is_decidable(candidate: Candidate, case: Case) -> bool:
    try:
        candidate.known_tours(case)
    except TooLarge:
        return False
    return True
