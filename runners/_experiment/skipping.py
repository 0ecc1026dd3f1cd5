"""Leaves out the larger problems of a family, once a model has timed out on smaller ones."""

from bisect import insort
from collections import Counter, defaultdict
from dataclasses import replace

from models.model.solving import Status
from runners._experiment.plan import Plan, PlannedRun
from runners._run.checked_run import RunResult
from runners._store.machine import this_machine
from runners._store.record import Record
from runners._store.request import ColumnKey, RowKey


class Skipper:
    def __init__(self, plan: Plan) -> None:
        self._after = plan.skip_after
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
        result = RunResult(Status.TIMEOUT, reason=reason, seconds=seconds, solve_seconds=seconds)
        if run.settings.limits.clock == "cpu":
            result = replace(result, cpu_seconds=seconds)
        return replace(run.record(result, this_machine(), jobs), skipped=True)
