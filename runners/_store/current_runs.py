"""Which stored run stands. A stored line never changes, and this file alone decides.

An *attempt* is one stored line; a run may have several. A *cell* is a model on a problem.

1. Of a run's attempts, the latest stands that tells how it ends under the limits asked for.
2. Of a folder, each cell stands as the latest command asked for it. An edited file or model
   replaces its earlier self.
3. Of several folders, the newest version of each model stands.

The version of a model before the one that stands is kept apart, to be compared with it.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from models.backends.encoding import CONSTRAINT_COUNTS, VARIABLE_COUNTS
from models.model.solving import Status
from runners._isolation.messages import Limits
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
    title_prefixes,
    without_prefix,
)

Attempts = Mapping[RunKey, Sequence[Record]]
Key = TypeVar("Key")
Item = TypeVar("Item")

# These hold for a run that is cut short. Its search effort until then is not known.
_SIZES = ("solver", *VARIABLE_COUNTS, *CONSTRAINT_COUNTS)


@dataclass(frozen=True)
class Selection:
    """The runs that stand, and by label those of each model's previous version.

    The earlier runs are on problems of the current ones, under the same names, seeds and limits.
    """

    records: list[Record]
    earlier: dict[str, list[Record]]


def select(folders: Sequence[tuple[Attempts, Sequence[Request]]]) -> Selection:
    """What a report on these folders shows."""
    records, outdated = _merged(_as_last_asked(*folder) for folder in folders)
    outdated += [run for folder in folders for run in _of_replaced_models(*folder)]
    return Selection(records, _previous_versions(records, outdated))


# One run


def standing_attempt(attempts: Sequence[Record], request: Request) -> Record | None:
    """The attempt that answers the request, if any does.

    Nobody knows what an outside program depends on. Unless it is pinned, its runs answer only the
    command that made them.
    """
    if attempts and attempts[-1].program and not attempts[-1].pinned:
        attempts = [record for record in attempts if record.request_id == request.id]
    return _latest_under(attempts, request.limits)


def _latest_under(attempts: Sequence[Record], limits: Limits) -> Record | None:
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
        record.on_clock(limits.clock), time_limit=limits.seconds, memory_limit=limits.memory_mb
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
    record = replace(record, without_sat=record.without_sat and not record.sat_solver)
    record = replace(record, value=None, bound=None, history=())
    return replace(record, status=status, reason=reason, presolved=False, statistics=known)


# One folder


def current_entries(
    requests: Sequence[Request],
) -> tuple[dict[RowKey, ProblemEntry], dict[ColumnKey, ModelEntry]]:
    """The problems and models that no later command has replaced, in the order of the table."""
    return _current_rows(requests), _current_columns(requests)


def _as_last_asked(attempts: Attempts, requests: Sequence[Request]) -> list[Record]:
    """In the order of the requests' rows and columns, however the runs happened to finish."""
    rows, columns = current_entries(requests)
    row_requests: dict[RowKey, set[int]] = defaultdict(set)
    column_requests: dict[ColumnKey, set[int]] = defaultdict(set)
    for number, request in enumerate(requests):
        for row in request.rows:
            row_requests[row_key(row)].add(number)
        for column in request.columns:
            column_requests[column_key(column)].add(number)

    wanted: dict[RunKey, Record] = {}
    unrequested: list[Record] = []  # as in a `runs.jsonl` that was copied without its requests
    for key, tries in attempts.items():
        numbers = row_requests[key.row] & column_requests[key.column]
        if not numbers:
            unrequested.append(tries[-1])
        elif key.row in rows and key.column in columns:
            request = requests[max(numbers)]
            is_asked = key.seed in request.seeds and key.presolve == request.presolve
            if is_asked and (record := _shown_attempt(tries, request)):
                wanted[key] = reworded(record, rows[key.row], columns[key.column])

    row_at = {key: place for place, key in enumerate(rows)}
    column_at = {key: place for place, key in enumerate(columns)}
    order = sorted(wanted, key=lambda k: (row_at[k.row], k.seed, k.repeat, column_at[k.column]))
    return [wanted[key] for key in order] + unrequested


def _shown_attempt(attempts: Sequence[Record], request: Request) -> Record | None:
    """Until a run is made under new limits, its last attempt is shown with the old ones."""
    last = attempts[-1]
    is_reusable = last.pinned or not last.program
    return standing_attempt(attempts, request) or (last if is_reusable else None)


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


def _current_rows(requests: Sequence[Request]) -> dict[RowKey, ProblemEntry]:
    """An edited file replaces its earlier self. A namesake from elsewhere stays beside it."""
    rows: dict[RowKey, ProblemEntry] = {}
    for request in requests:
        asked = {row_key(row): row for row in request.rows}
        for key, row in asked.items():
            # The folder's own experiment reads the copy, which still stands for the original.
            if key in rows and row.copy and row.source == row.copy:
                asked[key] = replace(row, source=rows[key].source)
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


# Several folders


def _merged(folders: Iterable[Sequence[Record]]) -> tuple[list[Record], list[Record]]:
    """The runs of each model's newest version, each once however many folders hold it; the others.

    A run that was made twice counts as two repeats, unless the first crashed or one merely met
    a lower limit.
    """
    records = list(_under_first_titles(folders))
    keys = [(run.label, run.name, frozenset(run.options.items()), run.presolve) for run in records]
    in_order = sorted(zip(keys, records, strict=True), key=lambda pair: pair[1].finished)
    newest = {key: run.model_version for key, run in in_order}
    # An edit may change a model's options too, and it is then known only by how it was typed.
    newest_as_typed = {(run.label, run.model): run.model_version for _, run in in_order}
    outdated = []
    tries: dict[Hashable, dict[Hashable, Record]] = defaultdict(dict)
    for key, run in zip(keys, records, strict=True):
        if run.model_version == newest[key] == newest_as_typed[run.label, run.model]:
            same_run = tries[key, run.problem, run.problem_id, run.seed, run.repeat]
            same_run.setdefault((run.finished, run.seconds, run.status), run)
        else:
            outdated.append(run)
    kept = [
        run
        for same_run in tries.values()
        for run in same_run.values()
        if len(same_run) == 1 or not any(_supersedes(other, run) for other in same_run.values())
    ]
    return kept, outdated


def _under_first_titles(folders: Iterable[Sequence[Record]]) -> Iterator[Record]:
    """A problem is one row, even if a folder names its file or counts its squares otherwise."""
    earlier: dict[str, Record] = {}
    for folder in folders:
        own = {(run.problem_id, run.problem): run for run in folder}
        # One folder may hold a problem under two titles, and those stay two rows.
        titles = Counter(problem_id for problem_id, _ in own)
        for run in folder:
            first = earlier.get(run.problem_id, run)
            if first.problem != run.problem and titles[run.problem_id] == 1:
                yield replace(run, problem=first.problem, instance=first.instance)
            else:
                yield run
        earlier = {run.problem_id: run for run in own.values()} | earlier


def _supersedes(other: Record, run: Record) -> bool:
    if other.skipped:
        return False
    if run.status == Status.ERROR:
        return other.finished > run.finished
    if run.status == Status.TIMEOUT:
        had_longer = (other.time_limit or math.inf) > (run.time_limit or math.inf)
        return run.skipped or (other.clock == run.clock and had_longer)
    return run.status == Status.MEMOUT and other.memory_limit > run.memory_limit


# The previous version of a model


def _of_replaced_models(attempts: Attempts, requests: Sequence[Request]) -> Iterator[Record]:
    """Every attempt by an older version of a folder's models, under the present label."""
    current = _current_columns(requests)
    asked = {column_key(column): column for request in requests for column in request.columns}
    labels = {
        key: heir.label
        for key, old in asked.items()
        if key not in current and (heir := _successor(old, current.values()))
    }
    for key, tries in attempts.items():
        if key.column in labels:
            yield from (replace(run, label=labels[key.column]) for run in tries)


def _successor(old: ModelEntry, columns: Iterable[ModelEntry]) -> ModelEntry | None:
    """An edit may change the options, and a command the label, but one of the two must remain."""
    edited = [c for c in columns if c.name == old.name and c.model_version != old.model_version]
    same_label = [c for c in edited if c.label == old.label]
    same_options = [c for c in edited if (c.source, c.options) == (old.source, old.options)]
    return next(iter(same_label + same_options), None)


def _previous_versions(
    records: Sequence[Record], outdated: Sequence[Record]
) -> dict[str, list[Record]]:
    """A version that only ever crashed was a slip, and is passed over."""
    if not outdated:
        return {}
    current = {(run.label, run.problem_id, run.seed, run.presolve): run for run in records}
    comparable = [
        (run, now)
        for run in sorted(outdated, key=lambda run: run.finished)
        if (now := current.get((run.label, run.problem_id, run.seed, run.presolve)))
        and run.model_version != now.model_version
    ]
    previous = {run.label: column_key(run) for run, _ in comparable if run.status != Status.ERROR}
    tries: dict[Hashable, tuple[Record, list[Record]]] = {}
    for run, now in comparable:
        if column_key(run) == previous.get(run.label):
            same_run = run.label, run.problem_id, run.seed, run.presolve, run.repeat
            tries.setdefault(same_run, (now, []))[1].append(run)
    earlier = defaultdict(list)
    for now, attempts in tries.values():
        if then := _latest_under(attempts, Limits(now.time_limit, now.memory_limit, now.clock)):
            renamed = replace(then, problem=now.problem, instance=now.instance, family=now.family)
            earlier[now.label].append(renamed)
    return dict(earlier)
