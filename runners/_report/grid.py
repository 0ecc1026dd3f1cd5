"""Records sorted into a grid: a row for each problem, a column for each model."""

import math
import statistics
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter
from typing import TypeVar

from models.errors import unknown
from models.model.solving import Status
from runners._report.parts import (
    NO_FIGURE,
    NO_SAT,
    PARTLY_NO_SAT,
    Cell,
    duration,
    figure,
    shareable,
)
from runners._store.agreement import Finding, Verdict
from runners._store.record import Record

# What runs can be ranked by: time, memory, or any number that a model recorded.


MEASURED = {
    "seconds": "time (s)",
    "wall_seconds": "wall time (s)",
    "build_seconds": "build time (s)",
    "solve_seconds": "solve time (s)",
    "cpu_seconds": "CPU time (s)",
    "peak_mb": "peak memory (MB)",
}
_SHORT_NAMES = {"time": "seconds", "memory": "peak_mb"}
_SHORT_NAMES |= {phase: f"{phase}_seconds" for phase in ("wall", "build", "solve", "cpu")}
_FIELDS = {name: name for name in MEASURED} | {"seconds": "time", "wall_seconds": "seconds"}


@dataclass(frozen=True)
class Metric:
    """Less is better. `seconds` is the time on each run's own clock, which `clock` may name."""

    name: str
    clock: str = field(default="", compare=False)

    @property
    def title(self) -> str:
        if self.clock == "cpu":
            return MEASURED["cpu_seconds"]
        return MEASURED.get(self.name) or shareable(self.name)

    @property
    def is_time(self) -> bool:
        return self.name.endswith("seconds")

    @property
    def floor(self) -> float:
        """What stands in for zero, in a ratio or on a logarithmic axis."""
        return 1e-5 if self.is_time else 1.0

    def of(self, record: Record) -> float | None:
        if record.skipped:
            return None
        name = self.name
        value = getattr(record, _FIELDS[name]) if name in _FIELDS else record.statistics.get(name)
        return value if isinstance(value, (int, float)) else None

    def show(self, value: float) -> str:
        if self.is_time:
            return duration(value)
        return figure(int(value) if float(value).is_integer() else value)

    def cell(self, value: float) -> Cell:
        return Cell(self.show(value), value=value) if value < math.inf else NO_FIGURE


TIME = Metric("seconds")


def find_metric(name: str, records: Iterable[Record]) -> Metric:
    spellings = (name, name.lower().replace("-", "_"), _SHORT_NAMES.get(name.lower()))
    if TIME.name in spellings:
        clocks = {record.clock for record in records}
        return Metric(TIME.name, clocks.pop()) if len(clocks) == 1 else TIME
    known = dict.fromkeys(MEASURED)
    for record in records:
        known |= {k: None for k, value in record.statistics.items() if not isinstance(value, str)}
    for spelling in spellings:
        if spelling is not None and spelling in known:
            return Metric(spelling)
    raise unknown("metric", name, known)


SKIPPED = "skipped"
_ANSWERS = (Status.FOUND, Status.INFEASIBLE)

Item = TypeVar("Item")
Key = TypeVar("Key")


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    """In order of first appearance."""
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


class Repeats:
    """The repeats of one model on one problem.

    statuses   what each is shown as
    solved     for each, whether it counts; one wrong answer discredits the other repeats too
    is_solved  whether the median run does
    without_sat  how many are not a SAT solver's work, though the model can use one
    """

    def __init__(self, records: list[Record], verdict: Verdict) -> None:
        self.records = records
        self.statuses = [SKIPPED if run.skipped else verdict.status(run) for run in records]
        self.wrong = Status.WRONG in self.statuses
        self.presolved = not self.wrong and all(run.presolved for run in records)
        self.solved = [not self.wrong and status in _ANSWERS for status in self.statuses]
        self.is_solved = 2 * sum(self.solved) > len(records)
        self.without_sat = sum([run.without_sat for run in records])
        self._times = self._values(TIME)  # nearly every table asks for these
        self._time = self._times[0] if len(records) == 1 else statistics.median(self._times)

    @property
    def failure(self) -> str:
        """The status that stands for the unsolved runs."""
        if self.wrong:
            return Status.WRONG.value
        failures = [status for status in self.statuses if status not in _ANSWERS]
        return str(max(failures, key=failures.count))

    def values(self, metric: Metric) -> list[float]:
        """In rising order, with infinity for each unsolved run."""
        return self._times if metric.name == TIME.name else self._values(metric)

    def _values(self, metric: Metric) -> list[float]:
        pairs = zip(self.records, self.solved, strict=True)
        values = (metric.of(record) if solved else math.inf for record, solved in pairs)
        return sorted(value for value in values if value is not None)

    def median(self, metric: Metric) -> float:
        """Infinite unless the problem is solved and the metric was recorded."""
        if metric.name == TIME.name:
            return self._time
        return statistics.median(self._values(metric) or [math.inf])

    def lacks(self, metric: Metric) -> bool:
        """Solved without recording the metric, which must not pass for unsolved."""
        return self.is_solved and self.median(metric) == math.inf

    def reached(self, metric: Metric) -> float | None:
        """The median of what was recorded, solved or not."""
        values = [value for record in self.records if (value := metric.of(record)) is not None]
        return statistics.median(values) if values else None


def sat_mark(cells: Iterable[Repeats]) -> str:
    cells = list(cells)
    if not (without := sum([runs.without_sat for runs in cells])):
        return ""
    return NO_SAT if without == sum(len(runs.records) for runs in cells) else PARTLY_NO_SAT


def par2(runs: Repeats | None, time_limit: float | None) -> float:
    """The mean time of the repeats, with twice the limit for each unsolved one."""
    penalty = 2 * (time_limit or math.inf)
    times = runs.values(TIME) if runs else [math.inf]
    return sum([penalty if time == math.inf else time for time in times]) / len(times)


def par2_note(time_limit: float | None) -> str:
    if time_limit is None:
        return "PAR-2 is the mean time of a run; with no time limit, it needs every run solved."
    return f"PAR-2 is the mean time of a run, with {2 * time_limit:g} s for each unsolved one."


@dataclass(eq=False, slots=True)
class ProblemRow:
    title: str
    first: Record
    finding: Finding


@dataclass(eq=False)
class ModelColumn:
    label: str
    first: Record
    cells: dict[ProblemRow, Repeats]

    def records(self) -> Iterator[Record]:
        return (record for runs in self.cells.values() for record in runs.records)

    def medians(self, rows: list[ProblemRow], metric: Metric) -> list[float]:
        return [self.cells[row].median(metric) if row in self.cells else math.inf for row in rows]

    @cached_property
    def was_wrong(self) -> bool:
        return any(runs.wrong for runs in self.cells.values())

    def has(self, metric: Metric) -> bool:
        return metric.name in MEASURED or metric.name in self._numbers_recorded

    @cached_property
    def _numbers_recorded(self) -> set[str]:
        pairs = (pair for record in self.records() for pair in record.statistics.items())
        return {name for name, value in pairs if isinstance(value, int | float)}


def column_key(record: Record) -> Hashable:
    """Merged folders may give one label to different things, which must not be averaged."""
    return record.label, record.name, tuple(sorted(record.options.items())), record.presolve


class Grid:
    """Rows and columns come in order of first appearance, and no two have the same name.

    `labels`, if given, puts the columns in another order.
    """

    def __init__(self, verdict: Verdict, labels: Sequence[str] = ()) -> None:
        self.verdict = verdict
        self.records = verdict.records
        problems = grouped(self.records, attrgetter("problem", "problem_id"))
        rows = {
            key: ProblemRow(shareable(run.problem), run, verdict.findings[run.problem_id])
            for key, (run, *_) in problems.items()
        }
        self.rows = list(rows.values())
        self.columns = []
        for records in grouped(self.records, column_key).values():
            repeats = grouped(records, lambda run: rows[run.problem, run.problem_id])
            cells = {row: Repeats(runs, verdict) for row, runs in repeats.items()}
            self.columns.append(ModelColumn(shareable(records[0].label), records[0], cells))
        if labels:
            self.columns.sort(key=lambda column: labels.index(column.first.label))
        self._tell_equal_names_apart()
        self.exact = [column for column in self.columns if column.first.exact]
        self.heuristics = [column for column in self.columns if not column.first.exact]
        self.has_repeats = len(self.records) > sum(len(column.cells) for column in self.columns)
        # The largest, so that a model gains nothing from having had less time.
        self.time_limit = max((r.time_limit for r in self.records if r.time_limit), default=None)

    def virtual_best(self, metric: Metric) -> ModelColumn | None:
        """On each problem, the runs of the best exact model that was never wrong."""
        trusted = [column for column in self.exact if not column.was_wrong and column.has(metric)]
        if len(trusted) < 2:
            return None
        rivals = {row: [c.cells[row] for c in trusted if row in c.cells] for row in self.rows}
        best = {row: min(own, key=lambda r: r.median(metric)) for row, own in rivals.items() if own}
        return ModelColumn("virtual best", trusted[0].first, best)

    def run_with_best_tour(self, row: ProblemRow) -> Record | None:
        cells = (column.cells[row] for column in self.columns if row in column.cells)
        toured = (run for runs in cells for run in runs.records if run.has_tour)
        return min(toured, key=lambda run: run.cost(run.value or 0), default=None)

    def _tell_equal_names_apart(self) -> None:
        for rows in grouped(self.rows, attrgetter("title")).values():
            for row in rows:
                row.title += f" ({row.first.problem_id[:6]})" * (len(rows) > 1)
        if not all(column.first.presolve for column in self.columns):
            for column in self.columns:
                column.label += " with presolve" * column.first.presolve
        for columns in grouped(self.columns, attrgetter("label")).values():
            for number, column in enumerate(columns[1:], 2):
                column.label += f" ({number})"
