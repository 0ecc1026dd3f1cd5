"""Lets searches take turns on one thread, so that none is far behind what it would do alone.

A search is a generator. After each turn it yields the work that it did, in units of about ten
nanoseconds. It returns a cycle, or None if there is none, or it raises GaveUp. Work is counted and
never timed, so a seed gives the same run on every machine.
"""

from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass

from models.errors import GaveUp
from models.problem.graph import Graph, Ints

Turns = Generator[int, None, Ints | None]

# A heuristic that has not won after this much work, for each edge or in all, will hardly win.
_TRIAL_OF_AN_EDGE = 5000
_LONGEST_TRIAL = 30_000_000
_LEAST_TRIAL_OF_AN_EDGE = 300
SMALL_SHARE = 1 / 30


@dataclass(eq=False)
class Contestant:
    """It has a full share until it has done `trial` work, and after that this `share` of one.

    Work that it is given at the start delays its first turn.
    """

    turns: Turns
    share: float = 1
    trial: int = 0
    work: int = 0

    @property
    def due(self) -> float:
        return min(self.work, self.trial) + max(self.work - self.trial, 0) / self.share


def heuristic(turns: Turns, graph: Graph) -> Contestant:
    m = len(graph.targets) // 2
    trial = max(min(_TRIAL_OF_AN_EDGE * m, _LONGEST_TRIAL), _LEAST_TRIAL_OF_AN_EDGE * m)
    return Contestant(turns, SMALL_SHARE, 0 if is_tight(graph) else trial)


def is_tight(graph: Graph) -> bool:
    """Whether many edges are forced, as in gadgets. Local changes then seldom lead anywhere."""
    return bool(20 * (graph.degrees == 2).sum() > graph.n)


def take_turns(contestants: Iterable[Contestant]) -> Turns:
    """Ends with the first answer. The next turn goes to whoever is due first."""
    left = list(contestants)
    while True:
        contestant = min(left, key=lambda one: one.due)
        try:
            work = next(contestant.turns)
        except StopIteration as stop:
            cycle: Ints | None = stop.value
            return cycle
        except GaveUp:
            left.remove(contestant)
            if not left:
                raise
        else:
            contestant.work += work
            yield work


def each_turn_after(prelude: Callable[[], None], turns: Turns) -> Turns:
    """The same turns. Before each, `prelude` can tell the run whose turn it is."""
    while True:
        prelude()
        try:
            work = next(turns)
        except StopIteration as stop:
            cycle: Ints | None = stop.value
            return cycle
        yield work


def answer_of(turns: Turns) -> Ints | None:
    while True:
        try:
            next(turns)
        except StopIteration as stop:
            cycle: Ints | None = stop.value
            return cycle
