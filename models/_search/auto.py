"""Picks a model by the problem's structure, and records its name as `picked`.

The picks are tried in turn. Each but the last may give up, and the last is exact.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from models._errors import GaveUp, Unsupported
from models._model import Model, Offer, Options, Subject, declare
from models._problems.problem import Problem
from models._run import Run

_MOST_VERTICES_TO_LIST_BY_SEARCH = 48
_FEWEST_SQUARES_FOR_TILES = 2500


@dataclass(frozen=True)
class Pick:
    """A MODEL, and the problem to put to it. If `backwards`, its tours are read in reverse."""

    model: str
    problem: Problem
    backwards: bool = False


class _PickingModel(Model):
    """The driver for a function that yields picks."""

    def search(self, subject: Subject, options: Options, run: Run, offer: Offer) -> None:
        *first_tries, last = self.call((subject,), options, run)
        for pick in first_tries:
            try:
                return _put(pick, run, offer)
            except (GaveUp, Unsupported):
                continue
        return _put(last, run, offer)


def _put(pick: Pick, run: Run, offer: Offer) -> None:
    # The catalog imports this module.
    from models._catalog import choose_model
    from models._solving import subject_of, tour_of

    choice = choose_model(pick.model)

    def pass_on(answer: Any) -> bool:
        tour = tour_of(pick.problem, choice.model, answer)
        return offer(tour[::-1] if pick.backwards else tour)

    run.record(picked=pick.model)
    choice.model.search(subject_of(pick.problem, choice.model), choice.options, run, pass_on)


def _picks(problem: Problem, run: Run) -> Iterator[Pick]:
    """Picks a model for the problem at hand."""
    from models._catalog import built_in_models

    problem = _with_outer_steps_as_ends(problem)
    if run.wants_all and problem.n <= _MOST_VERTICES_TO_LIST_BY_SEARCH:
        yield Pick("backtracking:prune=on", problem)
    elif problem.given_steps:
        yield Pick(
            "sat-position" if "sat-position" in built_in_models() else "backtracking", problem
        )
    else:
        yield Pick("sat-lazy" if "sat-lazy" in built_in_models() else "cpsat-circuit", problem)


def _with_outer_steps_as_ends(problem: Problem) -> Problem:
    """Given steps that only name the first and the last vertex need no model of positions."""
    steps = problem.given_steps
    ends = {0: problem.start, problem.n - 1: problem.end}
    if not steps or problem.n < 3:
        return problem
    for vertex, step in steps.items():
        if step not in ends or ends[step] not in (None, vertex):
            return problem
        ends[step] = vertex
    start, end = ends.values()
    return problem if start == end else replace(problem, start=start, end=end, given_steps={})


auto = declare(
    _PickingModel,
    _picks,
    name="auto",
    takes="problem",
    given_steps=True,
    imports=("pysat.solvers",),
)
