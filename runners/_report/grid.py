"""Records sorted into a grid: a row for each problem, and a column for each model.

A cell of the grid is the list of its repeats' records. A metric turns that list into a figure.
"""

import math
import statistics
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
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

Item = TypeVar("Item")
Key = TypeVar("Key")


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    """In order of first appearance."""
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


# What the repeats of one model on one problem come to.

SKIPPED = "skipped"
ANSWERS = (Status.FOUND, Status.INFEASIBLE)


def shown_status(run: Record) -> str:
    return SKIPPED if run.skipped else str(run.status)


def is_wrong(runs: list[Record]) -> bool:
    return Status.WRONG in [run.status for run in runs]


def solved_runs(runs: list[Record]) -> list[Record]:
    """One wrong answer discredits the other repeats too."""
    solved = [run for run in runs if run.status in ANSWERS]
    return [] if len(solved) < len(runs) and is_wrong(runs) else solved


def is_solved(runs: list[Record]) -> bool:
    """Whether the median run is."""
    return 2 * len(solved_runs(runs)) > len(runs)


def is_presolved(runs: list[Record]) -> bool:
    return runs[0].presolved and all(run.presolved for run in runs) and not is_wrong(runs)


def failure(runs: list[Record]) -> str:
    """The status that stands for the unsolved runs."""
    if is_wrong(runs):
        return Status.WRONG.value
    return statistics.mode(shown_status(run) for run in runs if run.status not in ANSWERS)


def sat_mark(runs: Iterable[Record]) -> str:
    """The dagger, for answers that are not a SAT solver's work though the model can use one."""
    kinds = {run.without_sat for run in runs if run.status in ANSWERS or run.value is not None}
    if True not in kinds:
        return ""
    return PARTLY_NO_SAT if False in kinds else NO_SAT


def par2(runs: list[Record], time_limit: float | None) -> float:
    """The mean time, with twice the limit for each unsolved run, or if there is no run."""
    penalty = 2 * (time_limit or math.inf)
    if len(runs) == 1:
        return runs[0].time if runs[0].status in ANSWERS else penalty
    times = [run.time for run in solved_runs(runs)]
    if not times:
        return penalty
    unsolved = len(runs) - len(times)
    return (sum(times) + (unsolved * penalty if unsolved else 0)) / len(runs)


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
    def noun(self) -> str:
        """The title without its unit."""
        return self.title.partition(" (")[0]

    @cached_property
    def is_time(self) -> bool:
        return self.name.endswith("seconds")

    @cached_property
    def floor(self) -> float:
        """What stands in for zero, in a ratio or on a logarithmic axis."""
        return 1e-5 if self.is_time else 1.0

    def of(self, run: Record) -> float | None:
        if run.skipped:
            return None
        name = self.name
        value = getattr(run, _FIELDS[name]) if name in _FIELDS else run.statistics.get(name)
        return value if isinstance(value, (int, float)) else None

    def values(self, runs: list[Record]) -> list[float]:
        """In rising order, with infinity for each unsolved run."""
        solved = solved_runs(runs)
        recorded = sorted([value for run in solved if (value := self.of(run)) is not None])
        return recorded + [math.inf] * (len(runs) - len(solved))

    def median(self, runs: list[Record]) -> float | None:
        """Infinite if the problem is unsolved, and None if it is solved without this figure."""
        if len(runs) == 1:
            return self.of(runs[0]) if runs[0].status in ANSWERS else math.inf
        middle = statistics.median(self.values(runs) or [math.inf])
        return None if middle == math.inf and is_solved(runs) else middle

    def reached(self, runs: list[Record]) -> float | None:
        """The median of what was recorded, solved or not."""
        values = [value for run in runs if (value := self.of(run)) is not None]
        return statistics.median(values) if values else None

    def spent_budget(self, runs: list[Record]) -> float | None:
        """For the metric `nodes`, the option `max-nodes`, if the runs gave up on reaching it."""
        budget = runs[0].options.get(f"max-{self.name}", "")
        if not budget.isdecimal() or is_solved(runs) or failure(runs) != Status.GAVE_UP:
            return None
        reached = self.reached([run for run in runs if run.status == Status.GAVE_UP])
        return int(budget) if reached is not None and reached >= int(budget) else None

    def show(self, value: float) -> str:
        if self.is_time:
            return duration(value)
        if self.name in MEASURED or value == math.inf:
            return figure(float(value))
        # A count keeps all of its digits.
        return figure(round(value) if abs(value) >= 100 or float(value).is_integer() else value)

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


# The grid.


@dataclass(eq=False, slots=True)
class ProblemRow:
    title: str
    first: Record
    finding: Finding


@dataclass(eq=False)
class ModelColumn:
    """`earlier` has the runs of the model's previous version, if its code has changed."""

    label: str
    first: Record
    cells: dict[ProblemRow, list[Record]]
    earlier: "ModelColumn | None" = None
    _medians: dict[Metric, dict[ProblemRow, float]] = field(default_factory=dict)

    def records(self) -> Iterator[Record]:
        return (run for runs in self.cells.values() for run in runs)

    def medians(self, metric: Metric) -> dict[ProblemRow, float]:
        """Infinite where unsolved. A problem that was solved without this figure is left out."""
        if metric not in self._medians:
            every = ((row, metric.median(runs)) for row, runs in self.cells.items())
            self._medians[metric] = {row: value for row, value in every if value is not None}
        return self._medians[metric]

    @property
    def upgraded_from(self) -> str:
        """The lab's version in the `earlier` runs, if it is another than in these."""
        if self.earlier is None:
            return ""
        old, new = (c.first.machine.get("knights-tour-lab", "") for c in (self.earlier, self))
        return old if old != new else ""

    @cached_property
    def solved(self) -> set[ProblemRow]:
        return {row for row, time in self.medians(TIME).items() if time < math.inf}

    @cached_property
    def was_wrong(self) -> bool:
        return is_wrong(list(self.records()))

    @cached_property
    def mark(self) -> str:
        return sat_mark(self.records())

    def has(self, metric: Metric) -> bool:
        return metric.name in MEASURED or metric.name in self._numbers_recorded

    @cached_property
    def _numbers_recorded(self) -> set[str]:
        pairs = (pair for run in self.records() for pair in run.statistics.items())
        return {name for name, value in pairs if isinstance(value, (int, float))}


def column_key(record: Record) -> Hashable:
    """Merged folders may give one label to different things, which must not be averaged."""
    return record.label, record.name, tuple(sorted(record.options.items())), record.presolve


class Grid:
    """Rows and columns come in order of first appearance, and no two have the same name.

    Its records are as judged: one that the evidence refutes has the status `wrong`. `labels` puts
    the columns in another order, and `earlier` has the runs of models' previous versions, by label.
    """

    def __init__(
        self,
        verdict: Verdict,
        labels: Sequence[str] = (),
        earlier: Mapping[str, Sequence[Record]] | None = None,
    ) -> None:
        self.verdict = verdict
        self.records = list(map(self._judged, verdict.records))
        self._rows = {
            key: ProblemRow(shareable(run.problem), run, verdict.findings[run.problem_id])
            for key, (run, *_) in grouped(self.records, _row_key).items()
        }
        self.rows = list(self._rows.values())
        self.columns = list(map(self._column, grouped(self.records, column_key).values()))
        if labels:
            self.columns.sort(key=lambda column: labels.index(column.first.label))
        self._tell_equal_names_apart()
        for column in self.columns:
            self._add_earlier(column, (earlier or {}).get(column.first.label, ()))
        self.exact = [column for column in self.columns if column.first.exact]
        self.heuristics = [column for column in self.columns if not column.first.exact]
        self.has_repeats = len(self.records) > sum(len(column.cells) for column in self.columns)
        # The largest, so that a lower limit is no advantage.
        self.time_limit = max((r.time_limit for r in self.records if r.time_limit), default=None)
        self._par2s: dict[ModelColumn, dict[ProblemRow, float]] = {}

    def shared_rows(self, columns: Iterable[ModelColumn]) -> list[ProblemRow]:
        """The problems that all of these models were run on."""
        rows = self.rows
        for column in columns:
            rows = [row for row in rows if row in column.cells]
        return rows

    def par2s(self, column: ModelColumn) -> dict[ProblemRow, float]:
        if column not in self._par2s:
            cells = column.cells.items()
            self._par2s[column] = {row: par2(runs, self.time_limit) for row, runs in cells}
        return self._par2s[column]

    def virtual_best(self, metric: Metric) -> ModelColumn | None:
        """On each problem, the runs of the best exact model that was never wrong."""
        trusted = [column for column in self.exact if not column.was_wrong and column.has(metric)]
        if not trusted:
            return None
        least, cells = dict(trusted[0].medians(metric)), dict(trusted[0].cells)
        for column in trusted[1:]:
            for row, value in column.medians(metric).items():
                if row not in least or value < least[row]:
                    least[row], cells[row] = value, column.cells[row]
        return ModelColumn("virtual best", trusted[0].first, cells, _medians={metric: least})

    def _judged(self, run: Record) -> Record:
        status = self.verdict.status(run)
        if status == run.status:
            return run
        return replace(run, status=status, reason=self.verdict.reason(run))

    def _column(self, records: list[Record]) -> ModelColumn:
        cells = grouped(records, lambda run: self._rows[_row_key(run)])
        return ModelColumn(shareable(records[0].label), records[0], cells)

    def _add_earlier(self, column: ModelColumn, records: Sequence[Record]) -> None:
        comparable = [
            self._judged(run)
            for run in records
            if self._rows.get(_row_key(run)) in column.cells
            and run.presolve == column.first.presolve
        ]
        if comparable:
            column.earlier = self._column(comparable)

    def _tell_equal_names_apart(self) -> None:
        for rows in grouped(self.rows, attrgetter("title")).values():
            if len(rows) > 1:
                for row in rows:
                    row.title += f" ({row.first.problem_id[:6]})"
        presolving = [column for column in self.columns if column.first.presolve]
        if presolving != self.columns:
            for column in presolving:
                column.label += " with presolve"
        for columns in grouped(self.columns, attrgetter("label")).values():
            for number, column in enumerate(columns[1:], 2):
                column.label += f" ({number})"


_row_key = attrgetter("problem", "problem_id")
