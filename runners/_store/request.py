"""What one command asked for: a line of `requests.jsonl`.

Records never change, so only the requests can tell which of a folder's runs are still wanted.
"""

import os
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, Self

from models.model.solving import Status
from runners._isolation.messages import Limits
from runners._store.record import Record

RowKey = tuple[str, str]
ColumnKey = tuple[str, tuple[tuple[str, str], ...], str, int]


class RunKey(NamedTuple):
    """Runs with equal keys are attempts at the same thing. Limits and labels are no part of it."""

    row: RowKey
    column: ColumnKey
    seed: int
    repeat: int
    presolve: bool


@dataclass(frozen=True, slots=True)
class ProblemEntry:
    """A problem. `shown` is its title in tables, and `source` its file, if any."""

    problem: str
    problem_id: str
    shown: str
    instance: str
    family: str
    expected: Status | None
    source: str
    random_starts: int = 0
    arguments: tuple[str, ...] = ()  # that give a command this problem
    copy: str = ""  # its file as experiment.toml names it


@dataclass(frozen=True, slots=True)
class ModelEntry:
    """A model with its options. `source` is the user's file that defines it, if any."""

    model: str
    label: str
    name: str
    options: dict[str, str]
    model_version: str
    twin: int
    source: str
    description: str = ""
    citation: str = ""


def row_key(row: ProblemEntry | Record) -> RowKey:
    # A title gains a folder when a namesake joins the comparison, and is still the same problem.
    return row.problem_id, without_prefix(row.problem)


def column_key(column: ModelEntry | Record) -> ColumnKey:
    return column.name, tuple(sorted(column.options.items())), column.model_version, column.twin


def run_key(record: Record) -> RunKey:
    return RunKey(row_key(record), column_key(record), record.seed, record.repeat, record.presolve)


@dataclass(frozen=True)
class Request:
    rows: tuple[ProblemEntry, ...]
    columns: tuple[ModelEntry, ...]
    seeds: tuple[int, ...]
    presolve: bool
    limits: Limits
    id: str = ""  # tells apart commands that run an outside program; see Record.request_id
    experiment: dict[str, Any] = field(default_factory=dict)  # the command, for experiment.toml

    def seen_from(self, folder: Path) -> Self:
        """With relative sources, a file is still itself after it has moved with the folder."""
        relative = cache(lambda source: source and relative_to(folder, source))
        rows = tuple(replace(row, source=relative(row.source)) for row in self.rows)
        columns = tuple(replace(c, source=relative(c.source)) for c in self.columns)
        return replace(self, rows=rows, columns=columns)


def relative_to(folder: Path, file: str) -> str:
    try:
        return Path(os.path.relpath(file, folder.resolve())).as_posix()
    except ValueError:  # it is on another drive
        return Path(file).as_posix()


# Different problems may have one title.


def title_prefixes(sources: dict[str, str]) -> dict[str, str]:
    """From the source of each digest: the fewest folders that tell it apart, or else the digest."""
    if len(sources) == 1:
        return dict.fromkeys(sources, "")
    folders = {digest: _folders(Path(source)) for digest, source in sources.items()}
    for depth in range(1, max(map(len, folders.values())) + 1):
        prefixes = {d: "".join(f"{p}/" for p in parts[-depth:]) for d, parts in folders.items()}
        if len(set(prefixes.values())) == len(sources):
            return prefixes
    return {digest: f"{digest[:6]}/" for digest in sources}


def without_prefix(title: str) -> str:
    return title.rpartition("/")[2]


def _folders(file: Path) -> list[str]:
    return [part for part in file.parent.parts if part not in (file.anchor, "..")]
