"""Where exported files go. A file appears whole or not at all."""

import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from models.errors import InputError
from models.problem.problem import Problem
from runners._export.endings import opener_of
from runners._files import writing

STANDARD_OUTPUT = Path("-")


def destinations(
    out: str, problems: Sequence[Problem], sources: Sequence[str], suffix: str, one_based: bool
) -> list[Path]:
    """A path for each problem. `sources` are the files that must not be overwritten."""
    if not out:
        raise InputError("--out is empty: name a file or a folder")
    path = Path(out)
    if path == STANDARD_OUTPUT:
        if len(problems) > 1:
            raise InputError("standard output takes one problem; name a folder for several")
        return [path]
    several = len(problems) > 1 or any(map(os.path.isdir, sources))
    if several or path.is_dir() or out.endswith(("/", os.sep)):
        if path.exists() and not path.is_dir():
            raise InputError(f"--out {out} is a file, and several problems need a folder")
        paths = [path / f"{name}{suffix}" for name in _file_names(problems, one_based)]
    else:
        paths = [path]
    for target in filter(Path.exists, paths):
        if any(os.path.exists(source) and target.samefile(source) for source in sources):
            raise InputError(f"--out would overwrite {target}, which is an input")
        if target.is_dir() or not os.access(target, os.W_OK):
            raise InputError(f"cannot write {target}")
    return paths


def _file_names(problems: Sequence[Problem], one_based: bool) -> Iterator[str]:
    taken: set[str] = set()
    for problem in problems:
        name = stem = re.sub(r"[^\w.]+", "-", problem.title(one_based)).strip("-.")[-80:]
        copy = 1
        while name.casefold() in taken:
            copy += 1
            name = f"{stem}-{copy}"
        taken.add(name.casefold())
        yield name


@contextmanager
def draft_of(path: Path) -> Iterator[Path]:
    """A temporary file for `publish`, which is removed whatever happens."""
    beside = None if is_stream(path) else path.resolve().parent
    with writing(path), tempfile.TemporaryDirectory(prefix=".export-", dir=beside) as folder:
        yield Path(folder, "draft")


def publish(draft: Path, path: Path) -> None:
    opener = opener_of(path)
    if opener is open and not is_stream(path):
        draft.replace(path.resolve())
        return
    with draft.open("rb") as source:
        if path == STANDARD_OUTPUT:
            shutil.copyfileobj(source, sys.stdout.buffer)
            return
        target = path if is_stream(path) else draft.with_name("packed") / path.name
        target.parent.mkdir(exist_ok=True)
        with opener(target, "wb") as stream:
            shutil.copyfileobj(source, stream)
    if target != path:
        target.replace(path.resolve())


def is_stream(path: Path) -> bool:
    """A pipe or a device is written to, and never replaced."""
    return path == STANDARD_OUTPUT or (path.exists() and not path.is_file())
