"""Brings a run's line from version 0.1.0 up to date as it is read. The file stays as it is."""

import re
from functools import lru_cache
from typing import Any

from runners._store.problem_facts import MOST_DRAWN_SQUARES

_ENDS = re.compile(r"(?: from (\d+(?:,\d+)?))?(?: to (\d+(?:,\d+)?))?")
_PLAIN_BOARD = re.compile(r"((\d+)x(\d+))( \S+)? (open|closed)")


def up_to_date(line: dict[str, Any]) -> dict[str, Any]:
    if "clock" in line:
        return line
    statistics = line.get("statistics", {})
    if statistics.get("technique") in ("flow", "forced edges"):
        # It gave the flow's network the sizes of a formula, and named the flow as its solver.
        kept = statistics.keys() - {"solver", "variables", "clauses"}
        line["statistics"] = {name: statistics[name] for name in sorted(kept)} | {"sat_calls": 0}
    return _facts_in_title(line["problem"], line["instance"]) | line


@lru_cache(maxsize=1024)
def _facts_in_title(title: str, instance: str) -> dict[str, Any]:
    ends = _ENDS.fullmatch(title.removeprefix(instance))
    if not ends:
        return {}
    start, end = (tuple(map(int, text.split(","))) if text else () for text in ends.groups())
    facts: dict[str, Any] = {"start": start, "end": end}
    # The title of a file does not tell its holes or its clues.
    if board := _PLAIN_BOARD.fullmatch(instance):
        size, rows, columns, piece, kind = board.groups("")
        facts["closed"] = kind == "closed"
        facts["cycle_id"] = "" if end else size + piece
        facts["board"] = size if int(rows) * int(columns) <= MOST_DRAWN_SQUARES else ""
    return facts
