"""Lets code that is no part of a search, such as compiling, stop the clock of the run it is in."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

# The process of a run puts its own here. It takes the reason.
stop_clock: Callable[[str], AbstractContextManager[object]] = nullcontext


@contextmanager
def off_the_clock(why: str = "") -> Iterator[None]:
    """The time within counts towards no figure and no time limit. A waiting user is told `why`."""
    with stop_clock(why):
        yield
