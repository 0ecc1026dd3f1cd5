"""Texts as files, read as a user's would be."""

import functools
import inspect
import tempfile
from pathlib import Path

import pytest

from models.formats.loading import ProblemOptions, load_problems
from runners import api

INPUTS = Path(__file__).parent / "inputs"
_FOLDER = tempfile.TemporaryDirectory()

# An open tour of 5x6, and the same with two steps exchanged.
GRID = [
    [19, 24, 3, 12, 17, 26],
    [2, 13, 18, 25, 4, 11],
    [23, 20, 7, 14, 27, 16],
    [8, 1, 22, 29, 10, 5],
    [21, 30, 9, 6, 15, 28],
]
SWAPPED = [[{20: 25, 25: 20}.get(step, step) for step in row] for row in GRID]


def saved(text, name="file"):
    path = Path(_FOLDER.name, name)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def read_all(text, **options):
    return load_problems(str(saved(text)), ProblemOptions(**options))


def read(text, hole=None, **options):
    (problem,) = read_all(text, hole=hole, **options)
    return problem


def verify(text, problem=None, **options):
    """For each tour, what `verify --format json` prints."""
    return api.verify(saved(text, "tour"), problem, **options).verdicts


def legal(text, problem=None, **options):
    return [verdict["legal"] for verdict in verify(text, problem, **options)]


def fault(text, problem=None, **options):
    (verdict,) = verify(text, problem, **options)
    return verdict["fault"]


def for_each(names, table):
    """Makes one test of a table of like cases. A failure names each row that fails."""
    names = [names] if isinstance(names, str) else list(names)

    def decorate(test):
        @functools.wraps(test)
        def on_each_row(**fixtures):
            failures = []
            for row in table:
                values = [row] if len(names) == 1 else row
                try:
                    test(**dict(zip(names, values, strict=True)), **fixtures)
                except (Exception, pytest.fail.Exception) as error:
                    failures.append(f"{row!r:.300}\n  {type(error).__name__}: {error!s:.900}")
            if failures:
                pytest.fail("\n".join(failures), pytrace=False)

        signature = inspect.signature(test)
        others = [each for each in signature.parameters.values() if each.name not in names]
        on_each_row.__signature__ = signature.replace(parameters=others)
        return on_each_row

    return decorate
