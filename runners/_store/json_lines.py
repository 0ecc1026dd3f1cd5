"""Append-only files of one JSON object a line, which survive a kill or a full disk."""

import json
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from models.errors import InputError
from runners._store.record import FORMAT
from runners._terminal.messages import say

Item = TypeVar("Item")


def reader_of(kind: type[Item]) -> Callable[[dict[str, Any]], Item]:
    """Keys that `kind` lacks are ignored: a later release may add some in the same format."""
    return partial(msgspec.convert, type=kind)


def read_lines(path: Path, convert: Callable[[dict[str, Any]], Item]) -> Iterator[Item]:
    """Leaves out what `convert` cannot read, with a warning unless it is a torn last line."""
    if not path.exists():
        return
    damaged = []
    with path.open("rb") as lines:
        for number, line in enumerate(lines, 1):
            try:
                fields = json.loads(_without_tour(line).decode().removeprefix("\ufeff"))
                if fields["format"] > FORMAT:
                    raise InputError(
                        f"{path} has format {fields['format']}, and this version of "
                        f"knights-tour-lab reads format {FORMAT}: upgrade it"
                    )
                yield convert(fields)
            except InputError:
                raise
            except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
                if line.endswith(b"\n") and line.strip():
                    damaged.append(number)
    if damaged:
        others = f" and {len(damaged) - 1:,} more" if len(damaged) > 1 else ""
        say(f"warning: {path}: left out line {damaged[0]}{others}, which could not be read")


def _without_tour(line: bytes) -> bytes:
    """No reader wants the tour that ends a run's line, and parsing it is most of the work."""
    head, key, tour = line.rpartition(b', "tour": [')
    return head + b"}" if key and tour.translate(None, b"0123456789[], ") == b"}\n" else line


def append_line(path: Path, fields: Mapping[str, Any]) -> None:
    """The line is on the disk when this returns. If it fails, the file is as it was."""
    line = memoryview(json.dumps({"format": FORMAT, **fields}).encode() + b"\n")
    try:
        with path.open("ab", buffering=0) as file:
            size = file.seek(0, os.SEEK_END)
            try:
                while line:
                    line = line[file.write(line) :]
                os.fsync(file.fileno())
            except OSError:
                with suppress(OSError):
                    file.truncate(size)
                raise
    except OSError as error:
        advice = "The runs stored so far are safe, and the same command resumes"
        raise OSError(error.errno, f"cannot write {path}: {error.strerror}. {advice}") from None


def mend_last_line(path: Path) -> None:
    """Ends a last line that lacks only its newline, and cuts off one that is torn."""
    if not path.exists():
        return
    with path.open("r+b") as file:
        if file.seek(0, os.SEEK_END) == 0:
            return
        file.seek(-1, os.SEEK_END)
        if file.read(1) == b"\n":
            return
        file.seek(0)
        tail = next(line for line in file if not line.endswith(b"\n"))
        size = file.seek(0, os.SEEK_END)
        try:
            json.loads(tail)
        except ValueError:
            file.truncate(size - len(tail))
        else:
            file.write(b"\n")
