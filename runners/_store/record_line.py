"""A record to and from its line of `runs.jsonl`. Older lines are brought up to date on reading."""

import base64
import re
import sys
import zlib
from dataclasses import fields
from functools import lru_cache
from typing import Any

import msgspec
import numpy as np

from models.backends.sat.solvers import engine_of
from models.problem.graph import Ints
from runners._store.record import MOST_DRAWN_SQUARES, PRESOLVE, TOUR_FIELDS, Record

Line = dict[str, Any]

_LONGEST_PLAIN_TOUR = 400
_NAMES = [field.name for field in fields(Record) if field.name not in TOUR_FIELDS]
_TEXTS = {field.name for field in fields(Record) if field.type in (str, str | None)}

# What the lines of versions 0.1.0 and 0.2.0 tell only by their titles, names and statistics.
_ENDS = re.compile(r"(?: from (\d+(?:,\d+)?))?(?: to (\d+(?:,\d+)?))?")
_PLAIN_BOARD = re.compile(r"((\d+)x(\d+))( \S+)? (open|closed)")
_HYBRIDS = ("sat-lazy", "auto")
_SEARCHES = ("backtracking", "branch-and-bound", "frontier", "rotations", "tiles", "warnsdorff")
_OTHER_SOLVERS = ("CP-SAT", "SCIP", "HiGHS", "CBC", "clingo")


def line_of(record: Record) -> Line:
    line = {name: getattr(record, name) for name in _NAMES} | dict.fromkeys(TOUR_FIELDS)
    for key in TOUR_FIELDS:
        if (tour := getattr(record, key)) is None:
            continue
        if len(tour) <= _LONGEST_PLAIN_TOUR:
            line[key] = tour.tolist()
        else:
            steps = np.diff(tour, axis=0, prepend=0).astype("<i4").tobytes()
            packed = base64.b64encode(zlib.compress(steps, 3)).decode()
            line[f"packed_{key}"] = {"shape": tour.shape, "steps": packed}
    return line


def tour_in(line: Line) -> Ints:
    if packed := line.get("packed_tour") or line.get("packed_best"):
        steps = np.frombuffer(zlib.decompress(base64.b64decode(packed["steps"])), "<i4")
        return np.cumsum(steps.reshape(packed["shape"]), axis=0)
    return np.array(line["tour"] or line["best"], dtype=int)


class RecordReader:
    """Records share their equal strings and dictionaries, which are most of a line."""

    def __init__(self) -> None:
        self._shared: dict[tuple[tuple[str, str], ...], dict[str, str]] = {}

    def __call__(self, line: Line) -> Record:
        problem, model = line["problem"], line["model"]
        # A line that another program wrote need give only one name for each.
        names = {"problem_id": problem, "instance": problem, "label": model, "name": model}
        line = _up_to_date(names | line | dict.fromkeys(TOUR_FIELDS))
        for name in _TEXTS.intersection(line):
            line[name] = line[name] and sys.intern(line[name])
        record = msgspec.convert(line, Record, strict=False)
        for name in ("options", "machine"):
            own = getattr(record, name)
            object.__setattr__(record, name, self._shared.setdefault(tuple(own.items()), own))
        statistics = {sys.intern(name): value for name, value in record.statistics.items()}
        object.__setattr__(record, "statistics", statistics)
        return record


def _up_to_date(line: Line) -> Line:
    if "clock" not in line:
        line = _from_version_1(line)
    return line if "engine" in line else _credits_of_version_2(line) | line


def _from_version_1(line: Line) -> Line:
    statistics = line.get("statistics", {})
    if statistics.get("technique") in ("flow", "forced edges"):
        # It gave the flow's network the sizes of a formula, and named the flow as its solver.
        kept = statistics.keys() - {"solver", "variables", "clauses"}
        line["statistics"] = {name: statistics[name] for name in sorted(kept)} | {"sat_calls": 0}
    return _facts_in_title(line["problem"], line["instance"]) | line


@lru_cache(maxsize=1024)
def _facts_in_title(title: str, instance: str) -> Line:
    ends = _ENDS.fullmatch(title.removeprefix(instance))
    if not ends:
        return {}
    start, end = (tuple(map(int, text.split(","))) if text else () for text in ends.groups())
    facts: Line = {"start": start, "end": end}
    # The title of a file does not tell its holes or its clues.
    if board := _PLAIN_BOARD.fullmatch(instance):
        size, rows, columns, piece, kind = board.groups("")
        facts["closed"] = kind == "closed"
        facts["cycle_id"] = "" if end else size + piece
        facts["board"] = size if int(rows) * int(columns) <= MOST_DRAWN_SQUARES else ""
    return facts


def _credits_of_version_2(line: Line) -> Line:
    """Who answered, and the outside program. Later lines say so themselves."""
    statistics, is_presolved = line.get("statistics", {}), line.get("presolved")
    picked = str(statistics.get("picked", "")).partition(":")[0]
    technique = str(statistics.get("technique", "formula"))
    was_idle = statistics.get("sat_calls") == 0
    solver = "" if was_idle else str(statistics.get("solver", ""))
    other_solver = next((name for name in _OTHER_SOLVERS if solver.startswith(name)), "")
    engine, without_sat = other_solver or engine_of(solver), was_idle
    if line["name"] in _HYBRIDS and statistics and not is_presolved:
        is_answered = line["status"] in ("found", "infeasible")
        without_sat = not solver or (is_answered and not technique.endswith("formula"))
        if not technique.endswith("formula"):
            engine = technique
    if (picked or line["name"]) in _SEARCHES:
        engine = picked or line["name"]
    command = line.get("options", {}).get("command", "none")
    return {
        "picked": picked,
        "engine": PRESOLVE if is_presolved else engine,
        "sat_solver": "" if other_solver else solver,
        "without_sat": without_sat,
        "program": "" if command == "none" else command,
    }
