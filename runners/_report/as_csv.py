"""Tables and records for a spreadsheet or a script."""

import csv
import io
from collections.abc import Iterable
from functools import lru_cache
from operator import attrgetter
from typing import TextIO

from runners._report.grid import Grid
from runners._report.metrics import MEASURED
from runners._report.table import Table
from runners._report.wording import shareable

_FIELDS = ("problem_id", "instance", "family", "vertices", "name", "exact", "seed", "presolve")
_FIELDS_AFTER = ("presolved", "skipped", "time_limit", "memory_limit", "jobs", "finished")


def csv_table(table: Table) -> str:
    """Plain numbers, without the marks and notes of the other formats."""
    stream = io.StringIO()
    rows = ([c.whole if c.value is None else c.value for c in row] for row in table.rows)
    _write(stream, table.headers, rows)
    return stream.getvalue().removesuffix("\n")


def write_runs(stream: TextIO, grid: Grid) -> None:
    """A line for each run. `status` is as judged, and `stored_status` as the run ended."""
    names = (*MEASURED, *_FIELDS, *_FIELDS_AFTER)
    headers = ["problem", "model", "label", "repeat", "status", "stored_status", "evidence", *names]
    headers += ["options", "reason"]
    statistics = list(dict.fromkeys(name for run in grid.records for name in run.statistics))
    headers += [f"statistic_{name}" if name in headers else name for name in statistics]
    plain_fields = attrgetter(*names)
    rows = (
        [
            *(row.title, run.model, column.label, run.repeat),
            *(grid.verdict.status(run), run.status, row.finding.standing),
            *plain_fields(run),
            " ".join(f"{name}={value}" for name, value in run.options.items()),
            run.reason if grid.verdict.status(run) == run.status else grid.verdict.reason(run),
            *map(run.statistics.get, statistics),
        ]
        for row in grid.rows
        for column in grid.columns
        if row in column.cells
        for run in column.cells[row].records
    )
    _write(stream, headers, rows)


def _write(stream: TextIO, headers: list[str], rows: Iterable[Iterable[object]]) -> None:
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(map(_text, headers))
    writer.writerows(
        [_text(v) if type(v) is str else f"{v:.9g}" if type(v) is float else v for v in row]
        for row in rows
    )


@lru_cache(maxsize=4096)
def _text(text: str) -> str:
    text = shareable(text)
    # A spreadsheet would run it as a formula.
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
