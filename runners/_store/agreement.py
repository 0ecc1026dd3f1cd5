"""What the records say about each problem when they are read together, and which are wrong.

A checked tour and a verified certificate settle a problem. Anything else is somebody's word: a
solver's `infeasible`, or the answer that an experiment expects. So is a bound.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import chain

from models.model.solving import Status
from runners._store.record import PRESOLVE, Certification, Record


class Standing(StrEnum):
    """How well it is known whether a problem has a tour."""

    TOUR = "tour"  # the checker accepted one
    CERTIFIED = "certified"  # none, and a certificate was verified
    UNANIMOUS = "unanimous"  # none, say two or more models, each on its own engine
    EXPECTED = "as expected"  # none, say one method and the experiment
    UNCONFIRMED = "unconfirmed"  # none, and nothing else supports that
    UNDECIDED = "undecided"


@dataclass(frozen=True, slots=True)
class Finding:
    """All that is known of one problem.

    finder     the label of a model whose tour was accepted
    witnesses  the models that say that there is no tour, less those that may share a fault
    echoes     those others: each has the engine of a witness, or one that is not known
    conflict   set if the fault is not a run's: a false expectation, or a false certificate
    by_cycle   the finder's tour is a closed one of another problem, and serves every start
    value      with an objective, the best of any checked tour, which is then the finder's
    bound      the tightest that a run claims, among the models that were never refuted
    """

    standing: Standing
    expected: Status | None
    finder: str | None
    witnesses: tuple[str, ...]
    certification: Certification | None
    conflict: str | None
    by_cycle: bool = False
    value: int | None = None
    bound: int | None = None
    echoes: tuple[str, ...] = ()

    @property
    def has_tour(self) -> bool | None:
        if self.standing is not Standing.UNDECIDED:
            return self.standing is Standing.TOUR
        return None if self.expected is None else self.expected == Status.FOUND


@dataclass(frozen=True)
class Verdict:
    """`findings`, by problem id, may rest on more runs than the `records` that are judged."""

    records: Sequence[Record]
    findings: dict[str, Finding]

    def status(self, record: Record) -> Status:
        """The status to show. A stored record never changes, but it may be refuted."""
        if record.status == Status.INFEASIBLE and self.findings[record.problem_id].has_tour:
            return Status.WRONG
        if record.bound is not None and _beats(self.findings[record.problem_id].value, record):
            return Status.WRONG
        return record.status

    def reason(self, record: Record) -> str:
        if self.status(record) == record.status:
            return record.reason or "no reason was recorded"
        finding = self.findings[record.problem_id]
        if record.status != Status.INFEASIBLE:
            claim = f"it said that no tour beats {record.bound} {record.objective}"
            return f"{claim}, but {finding.finder} found one with {finding.value}"
        claim = "presolve said infeasible" if record.presolved else "it said infeasible"
        if finding.finder:
            tour = "closed tour of this board or graph" if finding.by_cycle else "tour"
            return f"{claim}, but {finding.finder} found a {tour} that the checker accepted"
        return f"{claim}, but the experiment expects a tour"

    @property
    def faulty(self) -> list[Record]:
        """The runs that are wrong or crashed."""
        return [run for run in self.records if self.status(run) in (Status.WRONG, Status.ERROR)]

    @property
    def exit_status(self) -> int:
        conflicts = (self.findings[run.problem_id].conflict for run in self.records)
        return int(bool(self.faulty) or any(conflicts))

    def about(self, records: Sequence[Record]) -> "Verdict":
        """The verdict on some of the runs, with the evidence of them all."""
        return replace(self, records=records)


def judge(
    records: Iterable[Record],
    certifications: Iterable[Certification] = (),
    stored_tours: Iterable[Record] = (),
) -> Verdict:
    """`stored_tours` are runs that found one. They are evidence, even if they are superseded."""
    records = list(records)
    runs_of: dict[str, list[Record]] = defaultdict(list)
    for record in records:
        runs_of[record.problem_id].append(record)
    # An attempt that reached an answer outlasts any that failed, earlier or later.
    by_weight = sorted(certifications, key=lambda c: (c.certified, c.found_tour))
    attempts = {c.problem_id: c for c in by_weight}
    toured = [record for record in chain(records, stored_tours) if record.has_tour]
    best: dict[str, Record] = {}
    for run in toured:
        if run.cost(run.value or 0) < run.cost(best.setdefault(run.problem_id, run).value or 0):
            best[run.problem_id] = run
    cycles = {run.cycle_id: run for run in reversed(toured) if run.closed and run.cycle_id}
    best = {
        run.problem_id: cycles[run.cycle_id] for run in records if run.cycle_id in cycles
    } | best
    refuted = {
        _claimant(run)
        for run in records
        if (tour := best.get(run.problem_id))
        and (run.status == Status.INFEASIBLE or _beats(tour.value, run))
    }
    findings = {
        key: _finding(runs, best.get(key), attempts.get(key), refuted)
        for key, runs in runs_of.items()
    }
    return Verdict(records, findings)


def _beats(value: int | None, run: Record) -> bool:
    """Whether the value of a checked tour refutes the run's bound."""
    return value is not None and run.bound is not None and run.cost(value) < run.cost(run.bound)


def _method(record: Record) -> str:
    """Runs of one model fail together, whatever their repeat, options or label."""
    # `auto` speaks for the model that it picked.
    return PRESOLVE if record.presolved else record.picked or record.name


def _independent(claims: Sequence[Record]) -> tuple[str, ...]:
    """Some of the claims' models, no two of which have one engine. Two, if there are such.

    An engine that is not known may be any of the others.
    """
    pairs = list(dict.fromkeys((_method(claim), claim.engine) for claim in claims))
    known = [(model, engine) for model, engine in pairs if engine]
    most = dict(pairs[:1])
    for first in known:
        engines = dict([first])
        for model, engine in known:
            if engine not in engines.values():
                engines.setdefault(model, engine)
        most = max(most, engines, key=len)
    return tuple(most)


def _claimant(record: Record) -> Hashable:
    return PRESOLVE if record.presolved else (record.name, frozenset(record.options.items()))


def _finding(
    runs: list[Record],
    best: Record | None,
    certification: Certification | None,
    refuted: set[Hashable],
) -> Finding:
    finder = best.label if best else None
    claims = [run for run in runs if run.status == Status.INFEASIBLE]
    # The word of a model that was refuted on another problem confirms nothing.
    credible = [claim for claim in claims if _claimant(claim) not in refuted]
    witnesses = _independent(credible)
    echoes = tuple(name for name in dict.fromkeys(map(_method, credible)) if name not in witnesses)
    expectations = {run.expected for run in runs if run.expected}
    expected = next(iter(expectations)) if len(expectations) == 1 else None
    certified = certification is not None and certification.certified

    conflict = None
    if finder is not None:
        standing = Standing.TOUR
        if certified:
            conflict = f"a certificate says that there is no tour, but {finder} found one"
        elif Status.INFEASIBLE in expectations:
            conflict = f"the experiment expects no tour, but {finder} found one"
    elif certified:
        standing = Standing.CERTIFIED
        if Status.FOUND in expectations:
            conflict = "the experiment expects a tour, but a certificate shows that there is none"
    elif certification and certification.found_tour and claims:
        standing = Standing.UNDECIDED
        conflict = "it is said to have no tour, but the search for a certificate found one"
    elif not claims or expected == Status.FOUND:
        standing = Standing.UNDECIDED
    elif len(witnesses) > 1:
        standing = Standing.UNANIMOUS
    elif witnesses and expected == Status.INFEASIBLE:
        standing = Standing.EXPECTED
    else:
        standing = Standing.UNCONFIRMED
    if len(expectations) > 1 and not conflict:
        conflict = "one experiment expects a tour, and another expects none"
    by_cycle = best is not None and best.problem_id != runs[0].problem_id
    bounds = [
        run.bound
        for run in runs
        if run.bound is not None and run.status != Status.WRONG and _claimant(run) not in refuted
    ]
    value, bound = best.value if best else None, max(bounds, key=runs[0].cost) if bounds else None
    return Finding(
        standing,
        expected,
        finder,
        witnesses,
        certification,
        conflict,
        by_cycle,
        value,
        bound,
        echoes,
    )
