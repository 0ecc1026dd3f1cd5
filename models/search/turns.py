"""Lets searches take turns on one thread, so that none is far behind what it would do alone.

A search is a generator. After each turn it yields the work that it did, in units of about ten
nanoseconds. It returns a tour, or None if there is none, or it raises GaveUp. Work is counted and
never timed, so a seed gives the same run on every machine.

Searches for the best tour hand each tour to one incumbent, and each tries to beat what any of them
has found. Such a search returns None when nothing is left to find.
"""

from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from models.errors import GaveUp
from models.model.declaration import Offer
from models.problem import geometry
from models.problem.graph import Graph, Ints
from models.problem.problem import Problem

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


class Incumbent:
    """The `costs` of the best tour so far: see models/problem/problem.py. None before the first."""

    def __init__(self, problem: Problem, offer: Offer) -> None:
        self.problem = problem
        self.costs: tuple[int, ...] | None = None
        self._offer = offer

    def consider(self, tour: Ints) -> bool:
        """Offers the tour if it is better. Returns whether a still better one is wanted."""
        costs = self._costs_of(tour)
        if self.costs is not None and costs >= self.costs:
            return True
        self.costs = costs
        return self._offer(tour)

    def _costs_of(self, tour: Ints) -> tuple[int, ...]:
        problem = self.problem
        costs = [problem.n - len(tour)] if problem.longest else []
        if problem.minimise:
            walk = np.append(tour, tour[0]) if problem.closed else tour
            is_taken = np.zeros(len(problem.graph.edge_array), dtype=bool)
            is_taken[geometry.moves_between(problem.graph, walk[:-1], walk[1:])] = True
            pairs = int(is_taken[self._counted_pairs].all(axis=1).sum())
            costs.append(problem.n - pairs if problem.minimise == "turns" else pairs)
        return tuple(costs)

    @cached_property
    def _counted_pairs(self) -> Ints:
        """The pairs of moves that pass a square straight, or that cross."""
        board, graph = self.problem.board, self.problem.graph
        assert board
        if self.problem.minimise == "turns":
            return geometry.straight_pairs(board, graph)[:, 1:]
        return geometry.crossing_pairs(board, graph)
