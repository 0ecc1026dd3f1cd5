"""What a stored run says about the same run under other limits."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from models.backends.encoding import CONSTRAINT_COUNTS, VARIABLE_COUNTS
from models.model.solving import Status
from runners._isolation.messages import Limits
from runners._store.record import Record
from runners._store.request import ModelEntry, ProblemEntry

# These hold for a run that is cut short. Its search effort until then is not known.
_SIZES = ("solver", *VARIABLE_COUNTS, *CONSTRAINT_COUNTS)


def standing_attempt(attempts: Sequence[Record], limits: Limits) -> Record | None:
    """The latest attempt that tells how the run ends under `limits`; a real one before a skip."""
    latest_first = attempts[::-1]
    for record in sorted(latest_first, key=lambda record: record.skipped):
        if restated := under_limits(record, limits):
            return restated
    return None


def under_limits(record: Record, limits: Limits) -> Record | None:
    """The record that the run would have left under `limits`, or None if that is not known."""
    then = record.time_limit, record.memory_limit, record.clock
    if then == (limits.seconds, limits.memory_mb, limits.clock):
        return record
    if record.skipped and record.clock != limits.clock:
        return None
    restated = replace(
        record, time_limit=limits.seconds, memory_limit=limits.memory_mb, clock=limits.clock
    )
    if record.status in (Status.WRONG, Status.ERROR):
        return restated  # a lower limit must not hide a fault
    # What a run took beyond its own limit says nothing.
    old_limit, limit = record.time_limit or math.inf, limits.seconds or math.inf
    times = {"wall": record.seconds, "cpu": record.cpu_seconds}
    times[record.clock] = min(record.time, old_limit)
    late = limits.why_late(times["wall"], times["cpu"])
    large = min(record.peak_mb, record.memory_limit) > limits.memory_mb
    if late and large:
        return None
    if late:
        return _timed_out(restated, limit, late)
    if large:
        return _cut_short(restated, Status.MEMOUT, limits.memory_reason)
    if record.status == Status.TIMEOUT and (limit > old_limit or limits.clock != record.clock):
        return None
    if record.status == Status.MEMOUT and limits.memory_mb > record.memory_limit:
        return None
    return restated


def _timed_out(record: Record, limit: float, reason: str) -> Record:
    share = limit / max(record.time, limit)
    seconds = limit if record.clock == "wall" else record.seconds * share
    build_seconds = min(record.build_seconds, seconds)
    history = tuple(step for step in record.history if step[0] <= seconds)
    return replace(
        _cut_short(record, Status.TIMEOUT, record.reason if record.skipped else reason),
        seconds=seconds,
        build_seconds=build_seconds,
        solve_seconds=seconds - build_seconds,
        cpu_seconds=record.cpu_seconds * share,
        value=history[-1][1] if history else None,
        history=history,
    )


def _cut_short(record: Record, status: Status, reason: str | None) -> Record:
    known = {name: value for name, value in record.statistics.items() if name in _SIZES}
    if record.statistics.get("sat_calls") == 0:
        known["sat_calls"] = 0
    record = replace(record, value=None, bound=None, history=())
    return replace(record, status=status, reason=reason, presolved=False, statistics=known)


def reworded(record: Record, row: ProblemEntry, column: ModelEntry) -> Record:
    """The record under the names that the latest command gave its problem and its model."""
    words: dict[str, Any] = {
        "problem": row.shown,
        "instance": row.instance,
        "family": row.family,
        "expected": row.expected,
        "random_starts": row.random_starts,
        "description": column.description,
        "citation": column.citation,
        "model": column.model,
        "label": column.label,
    }
    changed = {name: word for name, word in words.items() if getattr(record, name) != word}
    return replace(record, **changed) if changed else record
