"""The exceptions that carry a message for the user, and the helpers that word them."""

import difflib
import traceback
from collections.abc import Iterable


class InputError(ValueError):
    """The user asked for something that makes no sense. The message names the cause."""


class GaveUp(Exception):
    """A model stopped without an answer. This says nothing about whether a tour exists."""


class Unsupported(Exception):
    """A model does not handle this kind of problem. The message says why."""


class NotATour(Exception):
    """A model's answer cannot even be written as a tour, so the checker never sees it."""


def unknown(what: str, word: str, known: Iterable[str]) -> InputError:
    """The error for a name that is not among the known ones, with the near miss if there is one."""
    known = list(known)
    near = difflib.get_close_matches(word.lower(), known, n=1)
    hint = f"; did you mean '{near[0]}'?" if near else "."
    listing = f" Choose from: {', '.join(known)}" if 0 < len(known) <= 20 else ""
    return InputError(f"unknown {what} '{word}'{hint}{listing}")


def describe_exception(error: BaseException, filename: str) -> str:
    """One line for an exception, placed at the last line of `filename` that it passed through."""
    if isinstance(error, SyntaxError):
        return f"{error.filename}, line {error.lineno}: {type(error).__name__}: {error.msg}"
    what = f"{type(error).__name__}: {error}".removesuffix(": ")
    frames = traceback.extract_tb(error.__traceback__)
    frames_in_file = [frame for frame in frames if frame.filename == filename]
    if not frames:
        return what
    frame = (frames_in_file or frames)[-1]
    return f"{frame.filename}, line {frame.lineno}: {what}"
