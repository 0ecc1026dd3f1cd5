"""Which of a folder's runs reports use: each cell of the table as it was last asked for."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from runners._store.changed_limits import reworded, standing_attempt
from runners._store.distinct_titles import title_prefixes, without_prefix
from runners._store.record import Record
from runners._store.request import (
    ColumnKey,
    ModelEntry,
    ProblemEntry,
    Request,
    RowKey,
    RunKey,
    column_key,
    row_key,
)

Attempts = Mapping[RunKey, Sequence[Record]]
Key = TypeVar("Key")
Item = TypeVar("Item")


def current_records(attempts: Attempts, requests: Sequence[Request]) -> list[Record]:
    """In the order of the requests' rows and columns, however the runs happened to finish."""
    rows, columns = _current_rows(requests), _current_columns(requests)
    row_requests: dict[RowKey, set[int]] = defaultdict(set)
    column_requests: dict[ColumnKey, set[int]] = defaultdict(set)
    for number, request in enumerate(requests):
        for row in request.rows:
            row_requests[row_key(row)].add(number)
        for column in request.columns:
            column_requests[column_key(column)].add(number)

    wanted: dict[RunKey, Record] = {}
    unrequested: list[Record] = []
    for key, tries in attempts.items():
        numbers = row_requests[key.row] & column_requests[key.column]
        if not numbers:
            unrequested.append(tries[-1])
        elif key.row in rows and key.column in columns:
            request = requests[max(numbers)]
            if key.seed in request.seeds and key.presolve == request.presolve:
                record = standing_attempt(tries, request.limits) or tries[-1]
                wanted[key] = reworded(record, rows[key.row], columns[key.column])

    row_at = {key: place for place, key in enumerate(rows)}
    column_at = {key: place for place, key in enumerate(columns)}
    order = sorted(wanted, key=lambda k: (row_at[k.row], k.seed, k.repeat, column_at[k.column]))
    return [wanted[key] for key in order] + _newest_versions(unrequested)


def _current_rows(requests: Sequence[Request]) -> dict[RowKey, ProblemEntry]:
    """An edited file replaces its earlier self. A namesake from elsewhere stays beside it."""
    rows: dict[RowKey, ProblemEntry] = {}
    for request in requests:
        asked = {row_key(row): row for row in request.rows}
        places = {(row.source, key[1]) for key, row in asked.items()}
        kept = {key: row for key, row in rows.items() if (row.source, key[1]) not in places}
        rows = asked if kept.keys() <= asked.keys() else _updated(rows, kept, asked)
    return rows | _retitled(rows)


def _retitled(rows: dict[RowKey, ProblemEntry]) -> dict[RowKey, ProblemEntry]:
    """New titles for the namesakes that separate commands did not tell apart."""
    by_title: dict[str, dict[RowKey, ProblemEntry]] = defaultdict(dict)
    for key, row in rows.items():
        by_title[without_prefix(row.shown)][key] = row
    retitled = {}
    for title, group in by_title.items():
        if len({row.shown for row in group.values()}) < len(group):
            prefixes = title_prefixes({row.problem_id: row.source for row in group.values()})
            for key, row in group.items():
                prefix = prefixes[row.problem_id]
                instance = prefix + without_prefix(row.instance)
                retitled[key] = replace(row, shown=prefix + title, instance=instance)
    return retitled


def _current_columns(requests: Sequence[Request]) -> dict[ColumnKey, ModelEntry]:
    """A model replaces its other versions, and whichever model had its label."""
    columns: dict[ColumnKey, ModelEntry] = {}
    for request in requests:
        asked = {column_key(column): column for column in request.columns}
        labels = {column.label for column in request.columns}
        versions = {_origin(column): column.model_version for column in request.columns}
        kept = {
            key: old
            for key, old in columns.items()
            if old.label not in labels
            and versions.get(_origin(old), old.model_version) == old.model_version
        }
        columns = asked if kept.keys() <= asked.keys() else _updated(columns, kept, asked)
    return columns


def _origin(column: ModelEntry) -> tuple[str, str, str | None]:
    """What a version is the version of. An external solver's program is part of that."""
    return column.source, column.name, column.options.get("command")


def _updated(
    old: dict[Key, Item], kept: dict[Key, Item], asked: dict[Key, Item]
) -> dict[Key, Item]:
    """What is kept and what is asked, with the older ones in their old places."""
    return {key: item for key, item in old.items() if key in kept or key in asked} | asked


def _newest_versions(records: list[Record]) -> list[Record]:
    """For a `runs.jsonl` that was copied without its requests."""
    newest = {r.label: r.model_version for r in sorted(records, key=lambda r: r.finished)}
    return [record for record in records if record.model_version == newest[record.label]]
