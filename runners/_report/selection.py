"""Picks out the models and problems that a report is about, and its baseline."""

from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

from models.errors import InputError, unknown
from runners._report.grid import Grid, Metric, ModelColumn, grouped
from runners._report.parts import listed, shareable
from runners._store.record import Record
from runners._store.store import read_folders
from runners._terminal.messages import counted


def read_grid(
    folders: Sequence[Path], models: Sequence[str], problems: Sequence[str]
) -> tuple[Grid, list[str]]:
    """The runs that `--models` and `--problems` ask for, and warnings about the others."""
    verdict, selection = read_folders(folders)
    records, warnings = selection.records, []
    labels = _select_labels(records, models)
    shown = verdict.about(_select_problems([r for r in records if r.label in labels], problems))
    if hidden := len(verdict.faulty) - len(shown.faulty):
        warnings.append(f"Not selected, but wrong or in error: {counted(hidden, 'run')}.")
    return Grid(shown, labels, selection.earlier), warnings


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
    """By default, the first exact model that has figures of this metric, and no wrong answer."""
    if word is None:
        able = [column for column in grid.exact if column.has(metric)]
        return min(able, key=lambda column: (column.was_wrong, not column.solved), default=None)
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
