"""The option `command` of any model: an outside program, and the files that it names."""

import hashlib
import os
import shlex
import shutil
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from models.errors import InputError
from models.problem.problem import Problem


@dataclass(frozen=True)
class ProgramOutput:
    """What a program printed for a problem, of which it was told these `fields`."""

    printed: bytes
    fields: frozenset[str]
    problem: Problem


def command_words(command: str) -> list[str]:
    """The program's full path and its arguments. No shell is involved."""
    try:
        words = shlex.split(command, posix=os.name != "nt")
    except ValueError as error:
        raise InputError(f"cannot read command={command}: {str(error).lower()}") from None
    if os.name == "nt":
        words = [word.strip('"') for word in words]
    if not words or shutil.which(command):
        words = [command]
    program = shutil.which(os.path.expanduser(words[0]))
    if program is None:
        raise InputError(f"command: the program '{words[0]}' is not found, or is not executable")
    return [os.path.abspath(program), *words[1:]]


def files_named_by(command: object) -> list[str]:
    """In `python solver.py`, the solver is the second word."""
    try:
        words = command_words(command) if isinstance(command, str) else []
    except InputError:
        # A user's model may mean something else by the option.
        return []
    return list(filter(os.path.isfile, words))


def digests_of(command: str) -> str:
    """Such as `python sha256:0a1b2c3d4e5f, rival.py sha256:6a7b8c9d0e1f`."""
    digests = []
    for path in files_named_by(command):
        with suppress(OSError):
            digests.append(f"{os.path.basename(path)} sha256:{file_digest(Path(path))[:12]}")
    return ", ".join(digests)


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def path_of_open_file(file: IO[str] | IO[bytes]) -> str:
    # Unlike /dev/fd, /proc also serves a solver that a wrapper script starts.
    folder = f"/proc/{os.getpid()}/fd" if sys.platform == "linux" else "/dev/fd"
    return f"{folder}/{file.fileno()}"
