"""The portfolio: puts the problem to the members that suit it, and chooses who counts.

Members are tried in the order of `_MEMBERS`, until one does not give up. Neighbours in that list
that can take turns run side by side, so that the whole is never far behind the best of them.

A small problem goes first to members that are plain Python or a library's, on a small budget. They
settle nearly all such problems, in less time than it takes to load a kernel, let alone compile it.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count, groupby
from typing import Any, ClassVar

import numpy as np

from models.encodings.sat_cuts import sat_cuts
from models.encodings.sat_position import sat_position
from models.errors import GaveUp, Unsupported
from models.kernels.compiling import load
from models.model.declaration import Model, Offer, Options, Subject, Wanted, declare
from models.model.run import Run, to_the_end
from models.model.solving import subject_of, tour_of
from models.problem.graph import Graph
from models.problem.problem import QUESTION_CONSTRAINTS, Problem
from models.search.backtracking import backtracking
from models.search.belief_propagation import belief_propagation, belief_turns, can_propagate
from models.search.branch_and_bound import branch_and_bound, improving_turns
from models.search.frontier import frontier
from models.search.rotations import rotation_turns, rotations
from models.search.sat_lazy import sat_lazy, tuned_turns
from models.search.tiles import can_tile, tiles
from models.search.turns import (
    Contestant,
    Incumbent,
    Turns,
    each_turn_after,
    heuristic,
    take_turns,
)
from models.search.uncrossed import can_grow

_SMALL = 64
# Beyond this, a formula that counts a tour's costs is large, and proves nothing.
_MOST_VERTICES_TO_PROVE_BEST = 150
# The work that branch and bound does first. A good tour makes that formula smaller.
_HEAD_START = 3_000_000
_NODES_TO_FIND_ONE = 10_000
_NODES_TO_FIND_MANY = 50_000
_TOURS_OF_A_TRIAL = 100
# Where there are this few, a search has listed the tours before frontier is loaded.
_FEW_SQUARES = 25
_FEW_SPARE_EDGES = 14
# This many clues leave few tours, and they make frontier's states many.
_SHARE_OF_CLUES = 0.2
# To list, or to count with clues, frontier keeps all its layers, and shows nothing until then.
_STATES_TO_KEEP = 10_000_000
# The work of building sat-position, for each pair of a vertex and a step.
_BUILDING_POSITIONS = 500
# The reduction takes these away before a model sees the problem.
_DIRECTION = frozenset({"directed", "required_moves"})


@dataclass(frozen=True)
class _Member:
    """It is used if its model declares all that the problem asks, and it suits the problem.

    suits         takes the problem, and whether every tour is wanted
    is_sure       it always answers, so the members after it need not be loaded beforehand
    has_kernels   False if its options keep the model from calling any
    on_trial      it is used only if it gets on within a few nodes
    turns         its search for one tour, as turns; takes the model's subject and the run
    improves      its search for better tours, as turns; takes the incumbent too
    share, delay  its part of the work, and the work that the others do before its first turn
    """

    model: Model
    suits: Callable[[Problem, bool], bool] = lambda problem, wants_all: True
    options: Mapping[str, str] = field(default_factory=dict)
    is_sure: bool = True
    has_kernels: bool = True
    on_trial: bool = False
    turns: Callable[[Any, Run], Turns] | None = None
    improves: Callable[[Problem, Run, Incumbent], Turns] | None = None
    share: float = 1
    delay: int = 0

    def imports_for(self, problem: Problem, wants_all: bool) -> tuple[str, ...]:
        model = self.model
        return model.imports_for(problem, wants_all) if self.has_kernels else model.driver_imports

    def search(self, problem: Problem, run: Run, offer: Offer, **more_options: str) -> None:
        def pass_on(answer: Any) -> bool:
            return offer(tour_of(problem, self.model, answer))

        load(self.imports_for(problem, run.wants_all))
        options = self.model.resolve({**self.options, **more_options})
        run.pick(self.model.name, self.model.engine_for(options))
        self.model.search(subject_of(problem, self.model), options, run, pass_on)

    def gets_on(self, problem: Problem, wants_all: bool) -> bool:
        """Whether it finds its first tours, or finishes."""
        found, wanted = count(1), _TOURS_OF_A_TRIAL if wants_all else 1
        nodes = str(problem.n + (_NODES_TO_FIND_MANY if wants_all else _NODES_TO_FIND_ONE))
        with suppress(GaveUp):
            self.search(problem, Run(), lambda tour: next(found) < wanted, max_nodes=nodes)
            return True
        return False

    def contestant(self, subject: Subject, run: Run, incumbent: Incumbent) -> Contestant:
        def pick() -> None:
            run.pick(self.model.name, engine)
            run.record(technique=self.model.name)

        engine = self.model.engine_for(self.model.resolve(self.options))
        turns = each_turn_after(pick, self._turns(subject, run, incumbent))
        if isinstance(subject, Graph) and not self.model.exact:
            return heuristic(turns, subject)
        return Contestant(turns, self.share, work=self.delay)

    def _turns(self, subject: Subject, run: Run, incumbent: Incumbent) -> Turns:
        problem = incumbent.problem
        load(self.imports_for(problem, wants_all=False))
        if self.improves:
            return (yield from self.improves(problem, run, incumbent))
        assert self.turns
        answer = yield from self.turns(subject, run)
        return None if answer is None else tour_of(problem, self.model, answer)


def _position_turns(problem: Problem, run: Run) -> Turns:
    # Building is one long turn, so the others get as much work first.
    yield _BUILDING_POSITIONS * problem.n**2
    solving, variables = sat_position.prepare(problem, sat_position.resolve({}), run)
    value = yield from solving.lazy_loop(solving.value_or_cuts, in_turns=True)
    return None if value is None else np.asarray(variables.decode(value))


def _descent_turns(problem: Problem, run: Run, incumbent: Incumbent) -> Turns:
    """sat-cuts looks for a tour that beats the incumbent, whoever found that."""

    def offer(cycle: Any) -> bool:
        return incumbent.consider(tour_of(problem, sat_cuts, cycle))

    subject, options = subject_of(problem, sat_cuts), sat_cuts.resolve({"solver": "cadical195"})
    yield from sat_cuts.descent_in_turns(subject, options, run, offer, lambda: incumbent.costs)
    return None


def _is_small_tour(problem: Problem, wants_all: bool) -> bool:
    is_plain = not (problem.given_steps or problem.has_question)
    return problem.n <= _SMALL and is_plain and not wants_all


def _is_worth_a_search(problem: Problem, wants_all: bool) -> bool:
    return problem.n <= _SMALL if wants_all else bool(problem.given_steps)


def _is_large_puzzle(problem: Problem, wants_all: bool) -> bool:
    return bool(problem.given_steps) and problem.n > _SMALL and can_propagate(problem)


def _sat_helps(problem: Problem, wants_all: bool) -> bool:
    return problem.has_question and problem.n <= _MOST_VERTICES_TO_PROVE_BEST and not wants_all


def _sat_may_win(problem: Problem, wants_all: bool) -> bool:
    """Branch and bound is far quicker on crossings, and on uncrossed paths that it can grow."""
    is_for_branching = problem.minimise == "crossings" or can_grow(problem)
    return _sat_helps(problem, wants_all) and not is_for_branching


def _sat_may_bound(problem: Problem, wants_all: bool) -> bool:
    return _sat_helps(problem, wants_all) and not _sat_may_win(problem, wants_all)


_MEMBERS = (
    _Member(tiles, lambda problem, wants_all: can_tile(problem)),
    _Member(backtracking, _is_small_tour, {"prune": "on", "max-nodes": "1000"}, is_sure=False),
    _Member(
        sat_cuts,
        _is_small_tour,
        {"merge": "off", "reorder": "off", "max-conflicts": "2000"},
        is_sure=False,
        has_kernels=False,
    ),
    _Member(backtracking, _is_worth_a_search, {"prune": "on"}, is_sure=False, on_trial=True),
    # The exact one goes first, since it refutes at once much that a heuristic would try in vain.
    _Member(sat_lazy, turns=tuned_turns),
    _Member(rotations, is_sure=False, turns=rotation_turns),
    _Member(
        branch_and_bound, lambda problem, wants_all: problem.has_question, improves=improving_turns
    ),
    _Member(sat_cuts, _sat_may_win, improves=_descent_turns, delay=_HEAD_START),
    _Member(sat_cuts, _sat_may_bound, improves=_descent_turns, delay=_HEAD_START, share=0.05),
    _Member(belief_propagation, _is_large_puzzle, is_sure=False, turns=belief_turns),
    _Member(
        sat_position,
        lambda problem, wants_all: bool(problem.given_steps),
        turns=_position_turns,
    ),
)


def _members_for(problem: Problem, wants_all: bool) -> Iterator[_Member]:
    constraints = problem.constraints - _DIRECTION
    for member in _MEMBERS:
        is_able = constraints <= member.model.abilities and (member.model.exact or not wants_all)
        if is_able and member.suits(problem, wants_all):
            yield member


def _race(members: list[_Member], problem: Problem, run: Run, offer: Offer) -> None:
    incumbent = Incumbent(problem, offer)
    one_of_each_kind = {member.model.takes: member.model for member in members}
    subjects = {takes: subject_of(problem, model) for takes, model in one_of_each_kind.items()}
    contestants = [each.contestant(subjects[each.model.takes], run, incumbent) for each in members]
    if (tour := to_the_end(take_turns(contestants))) is not None:
        offer(tour)


class _Portfolio(Model):
    uses_sat: ClassVar[bool] = True

    def imports_for(self, problem: Problem, wants_all: bool) -> tuple[str, ...]:
        """What is likely to be needed. Any other member is loaded when its turn comes."""
        imports: list[str] = []
        for member in _members_for(_with_outer_clues_as_ends(problem), wants_all):
            imports += member.imports_for(problem, wants_all)
            if member.is_sure or problem.n <= _SMALL:
                break
        return tuple(dict.fromkeys(imports))

    def counters(
        self, problem: Problem, options: Options, wanted: Wanted
    ) -> Sequence[tuple[Model, Options]]:
        if wanted.sample:
            return [(frontier, frontier.resolve({}))]
        wants_few = wanted.limit is not None and wanted.limit <= _TOURS_OF_A_TRIAL
        if problem.has_question or wants_few or _has_few_tours(problem):
            return [(self, options)]
        keeps_layers = not wanted.number or problem.given_steps
        budget = {"max-states": str(_STATES_TO_KEEP)} if keeps_layers else {}
        return [(frontier, frontier.resolve(budget)), (self, options)]

    def search(self, subject: Subject, options: Options, run: Run, offer: Offer) -> None:
        assert isinstance(subject, Problem)
        problem = _with_outer_clues_as_ends(subject)
        members: Iterator[_Member] = self.call((problem,), options, run)
        failure: Exception = Unsupported("none of its members handles all that is asked")
        for takes_turns, neighbours in groupby(
            members, lambda one: bool(one.turns or one.improves)
        ):
            group = list(neighbours)
            if takes_turns and len(group) > 1 and not run.wants_all:
                return _race(group, problem, run, offer)
            for member in group:
                if not member.on_trial or member.gets_on(problem, run.wants_all):
                    try:
                        return member.search(problem, run, offer)
                    except (GaveUp, Unsupported) as error:
                        failure = error
        raise failure


def _auto(problem: Problem, run: Run) -> Iterator[_Member]:
    """The portfolio: the quickest route to an answer that the lab has.

    It picks models by what the problem asks and by its structure. Where no one of them is always
    best, several take turns on one thread.
    """
    return _members_for(problem, run.wants_all)


def _has_few_tours(problem: Problem) -> bool:
    if problem.board and problem.n <= _FEW_SQUARES:
        return True
    if len(problem.given_steps) >= _SHARE_OF_CLUES * problem.n:
        return True
    return problem.n <= _SMALL and len(problem.graph.edges) <= problem.n + _FEW_SPARE_EDGES


def _with_outer_clues_as_ends(problem: Problem) -> Problem:
    """Clues that only name the first and the last vertex need no model of positions."""
    clues = problem.given_steps
    ends = {0: problem.start, problem.n - 1: problem.end}
    if not clues or problem.n < 3 or problem.longest:
        return problem
    for vertex, step in clues.items():
        if step not in ends or ends[step] not in (None, vertex):
            return problem
        ends[step] = vertex
    start, end = ends.values()
    return problem if start == end else replace(problem, start=start, end=end, given_steps={})


auto = declare(
    _Portfolio,
    _auto,
    name="auto",
    takes="problem",
    given_steps=True,
    handles=QUESTION_CONSTRAINTS,
    imports=sat_cuts.driver_imports,
    statistics=dict.fromkeys(
        name
        for model in (*(each.model for each in _MEMBERS), frontier)
        for name in model.statistic_names
    ),
)
