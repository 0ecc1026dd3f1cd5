"""Carries out a plan: runs what the store lacks, and stores each run as it ends."""

import time
from bisect import insort
from collections import Counter, defaultdict, deque
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import replace
from queue import Empty, SimpleQueue

from models.model.solving import Outcome, Status
from runners._experiment.plan import Plan, PlannedRun
from runners._experiment.workers import Workers
from runners._isolation.messages import Usage
from runners._run.checked_run import record_of
from runners._store.current_runs import reworded, standing_attempt
from runners._store.machine import this_machine
from runners._store.record import Record
from runners._store.request import ColumnKey, RowKey, RunKey
from runners._store.store import Store
from runners._terminal.messages import say
from runners._terminal.progress_line import ProgressLine

_WAKE_SECONDS = 0.1


class Campaign:
    """`due` lists the runs that the store cannot answer. Making one changes nothing."""

    def __init__(
        self, plan: Plan, store: Store, retry: Collection[Status] = (), request_id: str = ""
    ) -> None:
        self.runs = list(plan.runs())
        self._store = store
        self._request = replace(plan.request, id=request_id)
        self._skipper = Skipper(plan)
        self._records: dict[RunKey, Record] = {}
        self._running: dict[PlannedRun, float] = {}
        self._endings: SimpleQueue[tuple[PlannedRun, Record | Exception]] = SimpleQueue()
        again = {Status.ERROR, *retry}
        self.due: list[PlannedRun] = []
        for run in self._skipper.in_order(self.runs):
            record = standing_attempt(store.attempts.get(run.key, ()), self._request)
            # A stored skip stands only while the timeouts that caused it do.
            if record and record.status not in again and self._still_holds(run, record):
                self._keep(run, record)
            else:
                self.due.append(run)

    def carry_out(self, workers: Workers, show_progress: bool = False) -> list[Record]:
        """A record for each run of the plan, in its order. Closes the workers."""
        meter = Meter(self.due, show_progress)
        try:
            waiting = deque(self.due)
            while waiting or self._running:
                slots = workers.slots()
                while waiting and len(self._running) < slots:
                    self._start(waiting.popleft(), workers, meter)
                meter.update(self._running, slots)
                # Waking up keeps the progress line alive, and lets Ctrl-C in on Windows.
                with suppress(Empty):
                    self._finish(*self._endings.get(timeout=_WAKE_SECONDS), meter)
        except KeyboardInterrupt:
            while not self._endings.empty():
                self._finish(*self._endings.get(), meter)
            raise
        finally:
            workers.close()
            meter.close()
        return [self._records[run.key] for run in self.runs]

    def _still_holds(self, run: PlannedRun, record: Record) -> bool:
        return not record.skipped or self._skipper.skips(run)

    def _start(self, run: PlannedRun, workers: Workers, meter: "Meter") -> None:
        if self._skipper.skips(run):
            # A run that was really made, and is only being tried again, says more than a skip.
            stored = standing_attempt(self._store.attempts.get(run.key, ()), self._request)
            if stored:
                self._keep(run, stored)
            else:
                self._add(run, self._skipper.record(run, workers.slots()))
            meter.ended(run, 0.0)
        else:
            self._running[run] = time.monotonic()
            workers.start(run, lambda run, ending: self._endings.put((run, ending)))

    def _finish(self, run: PlannedRun, ending: Record | Exception, meter: "Meter") -> None:
        if isinstance(ending, Exception):
            raise ending
        self._add(run, run.named(ending))
        meter.ended(run, time.monotonic() - self._running.pop(run))

    def _add(self, run: PlannedRun, record: Record) -> None:
        if record.program and not record.pinned:
            record = replace(record, request_id=self._request.id)
        self._store.add_run(record)
        self._keep(run, record.without_tours())

    def _keep(self, run: PlannedRun, record: Record) -> None:
        self._records[run.key] = reworded(record, run.row, run.column)
        self._skipper.note(run, record)


class Skipper:
    """Leaves out the larger problems of a family, once a model has timed out on smaller ones."""

    def __init__(self, plan: Plan) -> None:
        self._after: int | None = plan.options.get("skip_after")
        self._runs_per_cell = plan.runs_per_cell
        self._timeouts: Counter[tuple[RowKey, ColumnKey]] = Counter()
        self._sizes_missed: dict[tuple[str, ColumnKey], list[int]] = defaultdict(list)

    def in_order(self, runs: list[PlannedRun]) -> list[PlannedRun]:
        """Small problems go first, for they decide about the large ones."""
        return sorted(runs, key=lambda run: run.problem.n) if self._after else runs

    def note(self, run: PlannedRun, record: Record) -> None:
        if self._after and record.status == Status.TIMEOUT and not record.skipped:
            cell = run.key.row, run.key.column
            self._timeouts[cell] += 1
            if self._timeouts[cell] == self._runs_per_cell:
                insort(self._sizes_missed[run.row.family, run.key.column], run.problem.n)

    def skips(self, run: PlannedRun) -> bool:
        if not self._after:
            return False
        sizes = self._sizes_missed[run.row.family, run.key.column]
        return len(sizes) >= self._after and sizes[self._after - 1] < run.problem.n

    def record(self, run: PlannedRun, jobs: int) -> Record:
        reason = f"skipped, since it timed out on {self._after} of this family's smaller problems"
        seconds = run.settings.limits.seconds or 0.0
        usage = Usage(seconds, seconds if run.settings.limits.clock == "cpu" else 0.0, built=(0, 0))
        record = record_of(run.problem, run.settings, Outcome(Status.TIMEOUT, reason=reason), usage)
        return replace(run.named(record), machine=this_machine(), jobs=jobs, skipped=True)


def time_in_words(seconds: float) -> str:
    for unit, length in (("days", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:,.1f} {unit}"
    return f"{seconds:.0f} s" if seconds >= 10 else f"{seconds:.2g} s"


class Meter:
    """Counts runs and estimates the time left. It shows nothing if it is not `shown`."""

    def __init__(self, due: Iterable[PlannedRun], shown: bool) -> None:
        self._shown = shown
        self._line = ProgressLine(shown)
        self._left = Counter(run.column.label for run in due)
        self._total = self._left.total()
        self._done: Counter[str] = Counter()
        self._spent: dict[str, float] = defaultdict(float)
        self._began = time.monotonic()

    def ended(self, run: PlannedRun, seconds: float) -> None:
        self._left[run.column.label] -= 1
        self._done[run.column.label] += 1
        self._spent[run.column.label] += seconds

    def seconds_left(self, slots: int) -> float | None:
        """Models differ by orders of magnitude, so each is charged its own mean."""
        if not self._done:
            return None
        means = {label: self._spent[label] / done for label, done in self._done.items()}
        unknown = sum(means.values()) / len(means)
        return sum(left * means.get(label, unknown) for label, left in self._left.items()) / slots

    def update(self, running: Collection[PlannedRun], slots: int) -> None:
        line = f"{self._done.total():,}/{self._total:,} runs"
        if not slots:
            line += ", waiting for a worker"
        elif (left := self.seconds_left(slots)) is not None:
            line += f", about {time_in_words(max(round(left), 1))} left"
        if run := next(iter(running), None):
            others = f" and {len(running) - 1} more" if len(running) > 1 else ""
            line += f"; now {run.column.label} on {run.row.shown}{others}"
        self._line.show(time.monotonic() - self._began, line)

    def close(self) -> None:
        self._line.clear()
        if self._shown and self._total:
            spent = time_in_words(time.monotonic() - self._began)
            say(f"{self._done.total():,}/{self._total:,} runs in {spent}")
