"""What runs can be ranked by: time, memory, or any number that a model recorded."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field

from models.errors import unknown
from runners._report.parts import NO_FIGURE, Cell
from runners._report.wording import duration, figure, shareable
from runners._store.record import Record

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
