"""Counts, lists and draws Hamiltonian cycles by dynamic programming over the ends of paths.

The vertices are taken one by one, and each step gives its vertex the edges that it still lacks.
The edges so far form paths. The *frontier* is the vertices still to come that have a taken
neighbour. Each is *bare* (no edge yet), an *end* of a path, or *inner* (both edges). That, and
which ends are *mates* (ends of one path), is a *state*: nothing else matters to the later steps.
So a *layer* holds each state once, with the number of edge sets that lead to it.

Take the complete graph on a, b, c, d. `b-c` says that b and c are mates; `c*` that c is inner.

    step  state before  takes   state after   count
    a     (empty)       ab, ac  b-c           1
                        ab, ad  b-d           1
                        ac, ad  c-d           1
    b     b-c           bd      c-d           1    (bc would close a cycle that leaves out d)
          b-d           bc      c-d           +1   (two edge sets meet in one state)
          c-d           bc, bd  c* d*         1    (closes a cycle, but through every vertex)
    c     c-d           cd      d*            2
          c* d*                 d*            +1
    d     d*                    (empty)       3    so there are three cycles

Two things keep the layers small. A state is dropped as soon as some vertex can no longer get two
edges. And if the graph has a *mirror*, a symmetry that swaps vertices in pairs, then a state and
its image have as many completions, and are kept as one.

    __init__   the model, which turns a problem into cycles and those into its tours
    order      chooses the order of the vertices, and a mirror
    layers     runs the steps, and counts
    diagram    keeps the arcs between the layers, to list and to draw cycles, and to meet clues
"""

import math
import random
import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Annotated

import numpy as np

from models.model.declaration import Tally, TallyingModel, declare
from models.model.options import check_budget
from models.model.run import Run
from models.problem.graph import Graph, Ints
from models.problem.problem import Problem
from models.problem.reduction import cycle_graph, reverse_is_a_tour, tour_from_cycle
from models.search.frontier.diagram import Numbering, Ranking, diagram_of
from models.search.frontier.layers import budget, count_cycles, is_plainly_without_cycle
from models.search.frontier.order import VertexOrder, plan_for


def _frontier(
    problem: Problem,
    run: Run,
    mirror: Annotated[bool, "keep a state and its mirror image as one"] = True,
    max_states: Annotated[int | None, "give up after this many states in all"] = None,
) -> Tally:
    """Dynamic programming over the ends of paths: counts and draws tours without listing them.

    It takes the vertices in an order that keeps few of them half done, and counts the edge sets
    that make each pattern of path ends among those few. Its cost grows with the graph's width, and
    not with the number of tours.
    """
    return FrontierTally(problem, run, mirror, max_states)


frontier = declare(
    TallyingModel,
    _frontier,
    name="frontier",
    takes="problem",
    given_steps=True,
    imports=("scipy.sparse.csgraph", f"{__name__}.order", f"{__name__}.layers"),
    validate=partial(check_budget, "max-states"),
    engine="frontier",
    statistics=("states", "width"),
)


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
        self._plan: VertexOrder | None = None
        self._numbering: Numbering | None = None
        self._fitting: Ints | None = None
        self._needs_numbers = False
        if problem.given_steps:
            self._take_clues()
        if not is_plainly_without_cycle(self._graph):
            use_mirror = mirror and not self._needs_numbers
            self._plan = plan_for(self._graph, use_mirror, most_states or math.inf)
        run.built()

    def count(self) -> int:
        if self._plan is None or self._needs_numbers:
            return self._rank()
        return self._tours_a_cycle * count_cycles(self._graph, self._plan, self._observe)

    def any_one(self) -> Iterator[Ints]:
        if self._rank(one_path=not self._needs_numbers):
            yield self._tours(np.array([0]))

    def every_one(self) -> Iterator[Ints]:
        return map(self._tours, self._parts(self._rank()))

    def drawn(self, how_many: int) -> Iterator[Ints]:
        rng, tours = random.Random(self._run.seed), self._rank()
        for part in self._parts(how_many if tours else 0):
            yield self._tours(np.array([rng.randrange(tours) for _ in part], dtype=object))

    def _take_clues(self) -> None:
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

    def _rank(self, one_path: bool = False) -> int:
        """Gets ready for `_tours`, and returns how many ranks there are."""
        if self._plan is None:
            return 0
        diagram = diagram_of(self._graph, self._plan, self._observe, one_path)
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
            self._run.record(states=self._states, width=self._width)
            self._run.reach(f"{taken:,} of {self._graph.n:,} vertices")
        self._spend(taken, width, states)
