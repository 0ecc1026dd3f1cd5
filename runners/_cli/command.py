"""The frame of every command: its parser, its streams, and how it ends."""

import argparse
import difflib
import io
import os
import signal
import sys
from collections.abc import Callable
from enum import IntEnum
from typing import NoReturn

from models._errors import InputError, describe_exception


class Exit(IntEnum):
    YES = 0
    NO = 1
    BAD_INPUT = 2
    NO_ANSWER = 3
    FAULT = 4
    INTERRUPTED = 130


class Parser(argparse.ArgumentParser):
    """Reports bad arguments in one line. `examples` follow `python -m runners.NAME`."""

    def __init__(self, name: str, description: str | None, examples: list[str]) -> None:
        program = f"python -m runners.{name}"
        lines = [f"  {program} {example}".rstrip() for example in examples]
        super().__init__(
            prog=program,
            description=description,
            epilog="\n".join(["examples:", *lines]),
            formatter_class=argparse.RawDescriptionHelpFormatter,
            # An abbreviation that works today would break when a flag is added.
            allow_abbrev=False,
        )

    def error(self, message: str) -> NoReturn:
        raise InputError(message)

    def read(self) -> argparse.Namespace:
        """The command line, with options and positional arguments in any order."""
        arguments, others = self.parse_known_intermixed_args()
        if others:
            word = others[0].partition("=")[0]
            near = difflib.get_close_matches(word, self._option_string_actions, n=1)
            hint = f"did you mean {near[0]}?" if near else "see --help"
            self.error(f"unknown argument '{word}'; {hint}")
        return arguments


def say(message: str) -> None:
    """A message for the person, apart from the results."""
    print(message, file=sys.stderr, flush=True)


def run_command(main: Callable[[], int]) -> NoReturn:
    """Runs `main` and exits. Whatever happens, the user sees one line and no traceback."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    # A shell starts background jobs with Ctrl-C ignored; `kill -INT` should still stop us.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    status: int = Exit.YES
    try:
        status = main()
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader has seen enough. Python would complain when it flushes on exit.
        for stream in (sys.stdout, sys.stderr):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    except KeyboardInterrupt:
        say("interrupted")
        status = Exit.INTERRUPTED
    except InputError as error:
        say(f"error: {error}")
        status = Exit.BAD_INPUT
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        say(f"error: {place}{error.strerror or error}")
        status = Exit.BAD_INPUT if error.filename else Exit.FAULT
    except Exception as error:
        say(f"internal error: {describe_exception(error, '')}")
        status = Exit.FAULT
    sys.exit(status)
