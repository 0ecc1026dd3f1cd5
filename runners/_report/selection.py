"""Puts the runs of several folders together, and picks out those that a report is about."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

from models.errors import InputError, unknown
from models.model.solving import Status
from runners._report.grid import Grid, Metric, ModelColumn, column_key, grouped
from runners._report.parts import listed, shareable
from runners._store.agreement import judge
from runners._store.record import Record
from runners._store.store import read_certifications, read_store
from runners._terminal.messages import counted


def read_grid(
    folders: Sequence[Path], models: Sequence[str], problems: Sequence[str]
) -> tuple[Grid, list[str]]:
    """The runs that `--models` and `--problems` ask for, and warnings about the others."""
    stores = list(map(read_store, folders))
    records, warnings = merge(store.current_records() for store in stores)
    if not records:
        raise InputError(f"there are no runs in {listed(map(str, folders))}")
    # Runs that are not shown can still refute those that are.
    certifications = [c for folder in folders for c in read_certifications(folder)]
    verdict = judge(records, certifications, (run for store in stores for run in store.tours()))
    labels = _select_labels(records, models)
    shown = verdict.about(_select_problems([r for r in records if r.label in labels], problems))
    if hidden := len(verdict.faulty) - len(shown.faulty):
        warnings.append(f"Not selected, but wrong or in error: {counted(hidden, 'run')}.")
    return Grid(shown, labels), warnings


def merge(folders: Iterable[Sequence[Record]]) -> tuple[list[Record], list[str]]:
    """The runs, each once however many folders hold it, and warnings about those left out.

    A run that was made twice counts as two repeats, unless the first crashed or one merely met
    a lower limit.
    """
    records = list(_under_first_titles(folders))
    keys = [column_key(record) for record in records]
    in_order = sorted(zip(keys, records, strict=True), key=lambda pair: pair[1].finished)
    newest = {key: record.model_version for key, record in in_order}
    # An edit may change a model's options too, and it is then known only by how it was typed.
    newest_as_typed = {(run.label, run.model): run.model_version for _, run in in_order}
    outdated: Counter[str] = Counter()
    tries: dict[Hashable, dict[Hashable, Record]] = defaultdict(dict)
    for key, run in zip(keys, records, strict=True):
        if run.model_version == newest[key] == newest_as_typed[run.label, run.model]:
            same_run = tries[key, run.problem, run.problem_id, run.seed, run.repeat]
            same_run.setdefault((run.finished, run.seconds, run.status), run)
        else:
            outdated[run.label] += 1
    kept = [
        run
        for same_run in tries.values()
        for run in same_run.values()
        if len(same_run) == 1 or not any(_supersedes(other, run) for other in same_run.values())
    ]
    warnings = [
        f"Left out: {counted(count, 'run')} of an older version of {shareable(label)}. To compare "
        "versions, run them under different labels."
        for label, count in outdated.items()
    ]
    return kept, warnings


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


def _select_labels(records: Iterable[Record], lists: Sequence[str]) -> list[str]:
    """The labels that `--models` stands for, in its order."""
    firsts = {label: runs[0] for label, runs in grouped(records, lambda run: run.label).items()}
    labels = []
    for text in lists or ["all"]:
        for word in [text] if text in firsts else map(str.strip, text.split(",")):
            matching = [label for label, run in firsts.items() if word in _names(run)]
            if not matching:
                raise unknown("model", word, map(shareable, firsts))
            labels += matching
    return list(dict.fromkeys(labels))


def _names(run: Record) -> set[str]:
    """A name stands for all of its option sets, and a user's file for all of its models."""
    typed = {run.label, run.model, run.model.partition("@")[0]}
    return {"all", run.name, *typed, *map(shareable, typed)}


def _select_problems(records: list[Record], patterns: Sequence[str]) -> list[Record]:
    """A pattern names a family, or whole words of a problem's title; * and ? are wildcards."""

    @cache
    def matches(pattern: str, title: str, family: str) -> bool:
        return (
            fnmatchcase(family, pattern)
            or f" {pattern} " in f" {title} "
            or fnmatchcase(f" {title} ", f"* {pattern} *")
        )

    for pattern in patterns:
        if not any(matches(pattern, run.problem, run.family) for run in records):
            titles = listed(dict.fromkeys(run.problem for run in records), 5, "; ")
            raise InputError(f"no problem matches '{pattern}'. The runs are on: {titles}")
    if not patterns:
        return records
    return [run for run in records if any(matches(p, run.problem, run.family) for p in patterns)]


def find_baseline(grid: Grid, word: str | None, metric: Metric) -> ModelColumn | None:
    """By default, the first exact model that recorded the metric and gave no wrong answer."""
    if word is None:
        able = [column for column in grid.exact if column.has(metric)]
        return min(able, key=lambda column: column.was_wrong, default=None)
    named = (
        [c for c in grid.columns if c.label == word]
        or [c for c in grid.columns if word in (c.first.label, c.first.model)]
        or [c for c in grid.columns if c.first.name == word]
    )
    if not named:
        raise unknown("baseline", word, [column.label for column in grid.columns])
    if len(named) > 1:
        labels = ", ".join(column.label for column in named)
        raise InputError(f"the baseline '{word}' stands for several models: {labels}")
    if not named[0].has(metric):
        raise InputError(f"the baseline '{word}' did not record {metric.name}")
    return named[0]
