"""The portfolio: puts the problem to the members that suit it, and records `picked`.

Members are tried in the order of `_MEMBERS`, until one that does not give up. Those that can take
turns run side by side, so that the whole is never far behind the best of them.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count, groupby
from typing import Any

from models.encodings.sat_position import sat_position
from models.errors import GaveUp, Unsupported
from models.model.declaration import Model, Offer, Options, Subject, Wanted, declare
from models.model.run import Run
from models.model.solving import subject_of, tour_of
from models.problem.graph import Graph
from models.problem.problem import QUESTION_CONSTRAINTS, Problem
from models.problem.reduction import cycle_graph, tour_from_cycle
from models.search.backtracking import backtracking
from models.search.branch_and_bound import branch_and_bound
from models.search.frontier import frontier
from models.search.rotations import rotation_turns, rotations
from models.search.sat_lazy import sat_lazy, tuned_turns
from models.search.tiles import can_tile, tiles
from models.search.turns import Contestant, Turns, answer_of, heuristic, take_turns

_MOST_VERTICES_TO_LIST_BY_SEARCH = 64
_NODES_OF_A_TRIAL = 50_000
_TOURS_OF_A_TRIAL = 100
# Up to these, a search is done before the kernels of `frontier` are loaded.
_FEW_VERTICES = 64
_FEW_SPARE_EDGES = 14
_FEW_TOURS = 100
# A listing, or a count with clues, keeps all its layers, and shows nothing until then.
_STATES_TO_KEEP = 10_000_000
# The reduction takes these away before a model sees the problem.
_DIRECTION = frozenset({"directed", "required_moves"})


@dataclass(frozen=True)
class _Member:
    """It is used if its model declares all that the problem asks, and it suits the problem.

    suits     takes the problem, and whether every tour is wanted
    is_sure   it always answers, so the members after it need not be loaded
    on_trial  it is used only if it gets on within a few nodes
    turns     its search for one cycle, as turns
    """

    model: Model
    suits: Callable[[Problem, bool], bool] = lambda problem, wants_all: True
    options: Mapping[str, str] = field(default_factory=dict)
    is_sure: bool = True
    on_trial: bool = False
    turns: Callable[[Graph, Run], Turns] | None = None

    def search(self, problem: Problem, run: Run, offer: Offer, **more_options: str) -> None:
        def pass_on(answer: Any) -> bool:
            return offer(tour_of(problem, self.model, answer))

        run.pick(self.model.name, self.model.engine)
        options = self.model.resolve({**self.options, **more_options})
        self.model.search(subject_of(problem, self.model), options, run, pass_on)

    def gets_on(self, problem: Problem, wants_all: bool) -> bool:
        """Whether it finds its first tours, or finishes."""
        found, wanted = count(1), _TOURS_OF_A_TRIAL if wants_all else 1
        nodes = str(problem.n + _NODES_OF_A_TRIAL)
        with suppress(GaveUp):
            self.search(problem, Run(), lambda tour: next(found) < wanted, max_nodes=nodes)
            return True
        return False

    def contestant(self, graph: Graph, run: Run) -> Contestant:
        turns = self._named_turns(graph, run)
        return Contestant(turns) if self.model.exact else heuristic(turns, graph)

    def _named_turns(self, graph: Graph, run: Run) -> Turns:
        assert self.turns
        turns = self.turns(graph, run)
        while True:
            run.pick(self.model.name, self.model.engine)
            run.record(technique=self.model.name)
            try:
                yield next(turns)
            except StopIteration as stop:
                return stop.value  # type: ignore[no-any-return]


def _is_small_search(problem: Problem, wants_all: bool) -> bool:
    return problem.n <= _MOST_VERTICES_TO_LIST_BY_SEARCH if wants_all else bool(problem.given_steps)


_MEMBERS = (
    _Member(backtracking, _is_small_search, {"prune": "on"}, is_sure=False, on_trial=True),
    _Member(tiles, lambda problem, wants_all: can_tile(problem)),
    _Member(rotations, is_sure=False, turns=rotation_turns),
    _Member(sat_lazy, turns=tuned_turns),
    _Member(branch_and_bound),
    _Member(sat_position),
)


def _members_for(problem: Problem, wants_all: bool) -> Iterator[_Member]:
    constraints = problem.constraints - _DIRECTION
    for member in _MEMBERS:
        is_able = constraints <= member.model.abilities and (member.model.exact or not wants_all)
        if is_able and member.suits(problem, wants_all):
            yield member


def _race(members: list[_Member], problem: Problem, run: Run, offer: Offer) -> None:
    graph = cycle_graph(problem)
    # An exact member goes first, since it refutes at once much that a heuristic would try in vain.
    members.sort(key=lambda member: not member.model.exact)
    contestants = [member.contestant(graph, run) for member in members]
    if (cycle := answer_of(take_turns(contestants))) is not None:
        offer(tour_from_cycle(problem, cycle))


class _Portfolio(Model):
    uses_sat = True

    def counters(
        self, problem: Problem, options: Options, wanted: Wanted
    ) -> Sequence[tuple[Model, Options]]:
        if wanted.sample:
            return [(frontier, frontier.resolve({}))]
        if problem.has_question or (wanted.limit and wanted.limit <= _FEW_TOURS):
            return [(self, options)]
        if problem.n <= _FEW_VERTICES and len(problem.graph.edges) <= problem.n + _FEW_SPARE_EDGES:
            return [(self, options)]
        states = "none" if wanted.number and not problem.given_steps else str(_STATES_TO_KEEP)
        return [(frontier, frontier.resolve({"max-states": states})), (self, options)]

    def imports_for(self, problem: Problem, wants_all: bool) -> tuple[str, ...]:
        imports = [__name__]
        for member in _members_for(_with_outer_steps_as_ends(problem), wants_all):
            imports += member.model.imports_for(problem, wants_all)
            if member.is_sure:
                break
        return tuple(dict.fromkeys(imports))

    def search(self, subject: Subject, options: Options, run: Run, offer: Offer) -> None:
        assert isinstance(subject, Problem)
        problem = _with_outer_steps_as_ends(subject)
        members: Iterator[_Member] = self.call((problem,), options, run)
        failure: Exception = Unsupported("none of its members handles all that is asked")
        for racing, group in groupby(members, lambda one: bool(one.turns) and not run.wants_all):
            if racing:
                return _race(list(group), problem, run, offer)
            for member in group:
                if not member.on_trial or member.gets_on(problem, run.wants_all):
                    try:
                        return member.search(problem, run, offer)
                    except (GaveUp, Unsupported) as error:
                        failure = error
        raise failure


def _auto(problem: Problem, run: Run) -> Iterator[_Member]:
    """The portfolio: the fastest way that we have to an answer.

    It picks models by what the problem asks and by its structure. On a general graph, rotations
    and sat-lazy take turns on one thread.
    """
    return _members_for(problem, run.wants_all)


def _with_outer_steps_as_ends(problem: Problem) -> Problem:
    """Clues that only name the first and the last vertex need no model of positions."""
    steps = problem.given_steps
    ends = {0: problem.start, problem.n - 1: problem.end}
    if not steps or problem.n < 3 or problem.longest:
        return problem
    for vertex, step in steps.items():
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
    imports=(*sat_lazy.imports, *rotations.imports, *branch_and_bound.imports, __name__),
)
