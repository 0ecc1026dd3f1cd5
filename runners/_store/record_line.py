"""A record to and from its line of `runs.jsonl`."""

import base64
import sys
import zlib
from dataclasses import fields
from typing import Any

import msgspec
import numpy as np

from models.model.solving import Status
from models.problem.graph import Ints
from runners._store.older_lines import up_to_date
from runners._store.record import Record

_LONGEST_PLAIN_TOUR = 400
_NAMES = [field.name for field in fields(Record)]
_TEXTS = {field.name for field in fields(Record) if field.type in (str, str | None)}


def line_of(record: Record, tour: Ints | None) -> dict[str, Any]:
    """A tour that is not proved best goes under `best`, and a heuristic's part under `walk`."""
    line = {name: getattr(record, name) for name in _NAMES} | dict.fromkeys(
        ("walk", "best", "tour")
    )
    key = "tour" if record.status == Status.FOUND else "walk" if record.value is None else "best"
    if tour is None or len(tour) <= _LONGEST_PLAIN_TOUR:
        return line | {key: None if tour is None else tour.tolist()}
    steps = np.diff(tour, axis=0, prepend=0).astype("<i4").tobytes()
    packed = {"shape": tour.shape, "steps": base64.b64encode(zlib.compress(steps, 3)).decode()}
    return line | {f"packed_{key}": packed}


def tour_in(line: dict[str, Any]) -> Ints:
    if packed := line.get("packed_tour") or line.get("packed_best"):
        steps = np.frombuffer(zlib.decompress(base64.b64decode(packed["steps"])), "<i4")
        return np.cumsum(steps.reshape(packed["shape"]), axis=0)
    return np.array(line["tour"] or line["best"], dtype=int)


class RecordReader:
    """Records share their equal strings and dictionaries, which are most of a line."""

    def __init__(self) -> None:
        self._shared: dict[tuple[tuple[str, str], ...], dict[str, str]] = {}

    def __call__(self, line: dict[str, Any]) -> Record:
        problem, model = line["problem"], line["model"]
        # A line that another program wrote need give only one name for each.
        names = {"problem_id": problem, "instance": problem, "label": model, "name": model}
        for name in _TEXTS.intersection(line):
            line[name] = line[name] and sys.intern(line[name])
        record = msgspec.convert(up_to_date(names | line), Record, strict=False)
        for name in ("options", "machine"):
            own = getattr(record, name)
            object.__setattr__(record, name, self._shared.setdefault(tuple(own.items()), own))
        statistics = {sys.intern(name): value for name, value in record.statistics.items()}
        object.__setattr__(record, "statistics", statistics)
        return record
