"""Puts a problem to the frontier kernels, and turns their cycles into its tours."""

import math
import random
import time
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from models.kernels.frontier.diagram import Ranking, diagram_of
from models.kernels.frontier.layers import budget, count_cycles, is_plainly_without_cycle
from models.kernels.frontier.numbering import Numbering
from models.kernels.frontier.order import Plan, plan_for
from models.model.declaration import Tally
from models.model.run import Run
from models.problem.graph import Graph, Ints
from models.problem.problem import Problem
from models.problem.reduction import cycle_graph, reverse_is_a_tour, tour_from_cycle

_STEPS_IN_A_BATCH = 100_000
# Up to here, testing each cycle against the clues beats putting steps into the states.
_MOST_CYCLES_TO_SIFT = 20_000_000
_COST_OF_A_SPLIT_STATE = 20
_SECONDS_BETWEEN_RECORDS = 0.05


class FrontierTally(Tally):
    def __init__(self, problem: Problem, run: Run, mirror: bool, most_states: int | None) -> None:
        self._problem, self._run = problem, run
        self._tours_a_cycle = 2 if reverse_is_a_tour(problem) else 1
        self._spend = budget(most_states or math.inf)
        self._states = self._width = 0
        self._recorded = -math.inf
        self._graph = cycle_graph(problem)
        self._plan: Plan | None = None
        self._numbering: Numbering | None = None
        self._fitting: Ints | None = None
        self._needs_numbers = False
        if problem.given_steps:
            self._take_given_steps()
        if not is_plainly_without_cycle(self._graph):
            use_mirror = mirror and not self._needs_numbers
            self._plan = plan_for(self._graph, use_mirror, most_states or math.inf)
        run.built()

    def count(self) -> int:
        if self._plan is None or self._needs_numbers:
            return self._rank()
        return self._tours_a_cycle * count_cycles(self._graph, self._plan, self._observe)

    def any_one(self) -> Iterator[Ints]:
        if self._rank(one_way=not self._needs_numbers):
            yield self._tours(np.array([0]))

    def every_one(self) -> Iterator[Ints]:
        return map(self._tours, self._parts(self._rank()))

    def drawn(self, how_many: int) -> Iterator[Ints]:
        chance, tours = random.Random(self._run.seed), self._rank()
        for part in self._parts(how_many if tours else 0):
            yield self._tours(np.array([chance.randrange(tours) for _ in part], dtype=object))

    def _take_given_steps(self) -> None:
        """An open tour's two extra vertices take the two numbers after its last step."""
        problem, n = self._problem, self._problem.n
        pairs = {*problem.given_steps.items(), (problem.start, 0), (problem.end, n - 1)}
        known = [(vertex, step) for vertex, step in pairs if vertex is not None]
        given = dict(known)
        is_consistent = len(known) == len(given) == len(set(given.values()))
        if not is_consistent or max(given.values()) >= n or (problem.closed and n < 3):
            self._graph = Graph.from_edges(0, [])
            return
        # One step only says where a closed tour begins, and thinning sees to an open tour's ends.
        self._needs_numbers = (
            len(given) > 1 if problem.closed else not set(given.values()) <= {0, n - 1}
        )
        if not problem.closed:
            given |= {n + 1: n, n: n + 1}
            # With neither end given, nothing else makes a cycle take the edge between the two.
            edges, middle = {*self._graph.edges} - {(n, n + 1)}, self._graph.n
            self._graph = Graph.from_edges(middle + 1, [*edges, (n, middle), (n + 1, middle)])
        self._numbering = Numbering(
            cycle_graph(replace(problem, required_edges=(), end=None)), given
        )
        self._graph = self._numbering.thinned(self._graph)

    def _rank(self, one_way: bool = False) -> int:
        """Gets ready for `_tours`, and returns how many ranks there are."""
        if self._plan is None:
            return 0
        diagram = diagram_of(self._graph, self._plan, self._observe, one_way)
        self._ranking = ranking = Ranking(diagram)
        if not (self._numbering and self._needs_numbers and ranking.count):
            return self._tours_a_cycle * ranking.count
        if ranking.count > _MOST_CYCLES_TO_SIFT:
            self._ranking = Ranking(self._numbering.narrowed(diagram, self._observe_split))
            return self._ranking.count
        self._spend(0, 0, ranking.count)
        parts, in_order = self._parts(ranking.count), self._numbering.in_order
        self._fitting = np.concatenate([part[in_order(ranking.cycles(part))[1]] for part in parts])
        return len(self._fitting)

    def _parts(self, total: int) -> Iterator[Ints]:
        size = 1 + _STEPS_IN_A_BATCH // max(1, self._graph.n)
        return (np.arange(first, min(first + size, total)) for first in range(0, total, size))

    def _tours(self, ranks: Ints) -> Ints:
        problem = self._problem
        if self._fitting is not None:
            ranks = self._fitting[ranks.astype(int)]
        tours = self._ranking.cycles(ranks // self._tours_a_cycle)
        if self._numbering:
            return self._numbering.in_order(tours)[0][:, : problem.n]
        if problem.constraints != {"closed"}:
            tours = np.array([tour_from_cycle(problem, cycle) for cycle in tours])
        return np.where((ranks % self._tours_a_cycle == 1)[:, None], tours[:, ::-1], tours)

    def _observe_split(self, taken: int, width: int, states: int) -> None:
        self._observe(taken, width, states)
        self._spend(taken, width, _COST_OF_A_SPLIT_STATE * states)

    def _observe(self, taken: int, width: int, states: int) -> None:
        self._states, self._width = self._states + states, max(self._width, width)
        now, is_last = time.perf_counter(), taken == self._graph.n or not states
        if is_last or now > self._recorded + _SECONDS_BETWEEN_RECORDS:
            self._recorded = now
            taken_so_far = f"{taken:,} of {self._graph.n:,} vertices"
            self._run.record(states=self._states, width=self._width, reached=taken_so_far)
        self._spend(taken, width, states)
