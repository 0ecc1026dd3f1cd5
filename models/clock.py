"""Lets code that is no part of a search, such as compiling, stop the clock of the run it is in."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

# The process of a run puts its own here.
stop_clock: Callable[[], AbstractContextManager[object]] = nullcontext


def off_the_clock() -> AbstractContextManager[object]:
    """The time within counts towards no figure and no time limit."""
    return stop_clock()
