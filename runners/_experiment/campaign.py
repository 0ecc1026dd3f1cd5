"""Carries out a plan: runs what the store lacks, and stores each run as it ends."""

import time
from collections import deque
from collections.abc import Collection
from contextlib import suppress
from queue import Empty, SimpleQueue

from models.model.solving import Status
from models.problem.graph import Ints
from runners._experiment.certifying import certify_infeasible
from runners._experiment.plan import Plan, PlannedRun
from runners._experiment.progress import Meter
from runners._experiment.skipping import Skipper
from runners._experiment.workers import Finished, Workers
from runners._store.agreement import Verdict
from runners._store.changed_limits import reworded, standing_attempt
from runners._store.record import Record
from runners._store.request import RunKey
from runners._store.store import Store

_WAKE_SECONDS = 0.1


class Campaign:
    """`due` lists the runs that the store cannot answer. Making one changes nothing."""

    def __init__(self, plan: Plan, store: Store, retry: Collection[Status] = ()) -> None:
        self.plan = plan
        self.runs = list(plan.runs())
        self._store = store
        self._skipper = Skipper(plan)
        self._records: dict[RunKey, Record] = {}
        self._running: dict[PlannedRun, float] = {}
        self._endings: SimpleQueue[tuple[PlannedRun, Finished | Exception]] = SimpleQueue()
        again = {Status.ERROR, *retry}
        self.due: list[PlannedRun] = []
        for run in self._skipper.in_order(self.runs):
            record = standing_attempt(store.attempts.get(run.key, ()), plan.limits)
            # A stored skip stands only while the timeouts that caused it do.
            if record and record.status not in again and self._still_holds(run, record):
                self._keep(run, record)
            else:
                self.due.append(run)

    def compare(self, workers: Workers, show_progress: bool = False) -> Verdict:
        """Runs, certifies and judges. `compare` comes here, as a command and from Python."""
        records = self.carry_out(workers, show_progress)
        if self.plan.certify and self._store.folder:
            certify_infeasible(self.plan, records, self._store.folder)
        return self._store.judge(records)

    def carry_out(self, workers: Workers, show_progress: bool = False) -> list[Record]:
        """A record for each run of the plan, in its order. Closes the workers."""
        meter = Meter(self.due, show_progress)
        try:
            self._store.add_request(self.plan.request)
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

    def _start(self, run: PlannedRun, workers: Workers, meter: Meter) -> None:
        if self._skipper.skips(run):
            # A run that was really made, and is only being tried again, says more than a skip.
            stored = standing_attempt(self._store.attempts.get(run.key, ()), self.plan.limits)
            if stored:
                self._keep(run, stored)
            else:
                self._add(run, self._skipper.record(run, workers.slots()), None)
            meter.ended(run, 0.0)
        else:
            self._running[run] = time.monotonic()
            workers.start(run, lambda run, ending: self._endings.put((run, ending)))

    def _finish(self, run: PlannedRun, ending: Finished | Exception, meter: Meter) -> None:
        if isinstance(ending, Exception):
            raise ending
        tour = next((t for t in ending.result.squares().values() if t is not None), None)
        self._add(run, run.record(ending.result, ending.machine, ending.jobs), tour)
        meter.ended(run, time.monotonic() - self._running.pop(run))

    def _add(self, run: PlannedRun, record: Record, tour: Ints | None) -> None:
        self._store.add_run(record, tour)
        self._keep(run, record)

    def _keep(self, run: PlannedRun, record: Record) -> None:
        self._records[run.key] = reworded(record, run.row, run.column)
        self._skipper.note(run, record)
