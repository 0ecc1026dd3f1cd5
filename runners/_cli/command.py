"""The frame of every command: its parser, its streams, and how it ends."""

import argparse
import gc
import io
import logging
import os
import signal
import sys
import warnings
from collections.abc import Callable
from typing import ClassVar, NoReturn

from models.errors import InputError, InputWarning, describe_exception
from runners._cli.mistakes import correction, nearest_flag
from runners._files import is_full_disk
from runners._terminal.messages import Exit, say, until_the_pipe_closes


class Parser(argparse.ArgumentParser):
    """Reports bad arguments in one line. `examples` follow `python -m runners.NAME`."""

    # The one that has read this process's command line.
    in_use: ClassVar["Parser | None"] = None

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
        Parser.in_use = self
        arguments, others = self.parse_known_intermixed_args()
        if others:
            word = others[0].partition("=")[0]
            near = nearest_flag(word, self._option_string_actions)
            hint = f"did you mean {near}?" if near else "see --help"
            self.error(f"unknown argument '{word}'; {hint}")
        return arguments


def run_command(main: Callable[[], int]) -> NoReturn:
    """Runs `main` and exits. Whatever happens, the user sees one line and no traceback."""
    # Imports leave little garbage, and the collector need not go through them, now or on exit.
    gc.freeze()
    gc.enable()
    _prepare_streams()
    warnings.formatwarning = _warning_line
    # The readers tell how they took a file that does not declare its format.
    notes = logging.getLogger("models")
    notes.handlers, notes.propagate = [logging.StreamHandler()], False
    notes.setLevel(logging.INFO)
    # A shell starts background jobs with Ctrl-C ignored; `kill -INT` should still stop us.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    status: int = Exit.YES
    Parser.in_use = None
    try:
        with until_the_pipe_closes():
            status = main()
            sys.stdout.flush()
    except KeyboardInterrupt:
        say("interrupted")
        status = Exit.INTERRUPTED
    except InputError as error:
        say(f"error: {_with_the_right_command(str(error))}")
        status = Exit.BAD_INPUT
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        say(f"error: {place}{error.strerror or error}")
        status = Exit.BAD_INPUT if error.filename and not is_full_disk(error) else Exit.FAULT
    except Exception as error:
        say(f"internal error: {describe_exception(error, '')}")
        status = Exit.FAULT
    finally:
        _drop_what_cannot_be_written()
    sys.exit(status)


def _with_the_right_command(refusal: str) -> str:
    return correction(Parser.in_use, sys.argv[1:], refusal) if Parser.in_use else refusal


def _warning_line(
    message: Warning | str, category: type[Warning], *place: object, **_: object
) -> str:
    kind = "warning" if category is InputWarning else category.__name__
    return f"{kind}: {message}\n"


def _prepare_streams() -> None:
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            # It was closed from the start, as by `2>&-`. The runs inherit the stand-in.
            descriptor = os.open(os.devnull, os.O_WRONLY)
            os.set_inheritable(descriptor, True)
            setattr(sys, name, os.fdopen(descriptor, "w", encoding="utf-8"))
        if isinstance(stream := getattr(sys, name), io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def _drop_what_cannot_be_written() -> None:
    """Python would try again on exit, complain, and replace the exit status with 120."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
