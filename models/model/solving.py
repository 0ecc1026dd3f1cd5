"""Puts one problem to one model, in this process, and says how that ended. Nothing is checked."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import groupby
from typing import Any

import numpy as np

from models.errors import GaveUp, NotATour, Unsupported
from models.model.choice import Choice
from models.model.command import ProgramOutput
from models.model.declaration import Model, Subject, TallyingModel, Wanted
from models.model.run import Run
from models.problem.graph import Ints
from models.problem.problem import Problem
from models.problem.reduction import (
    QuestionGraph,
    cycle_graph,
    reverse_is_a_tour,
    tour_from_cycle,
    tour_identity,
    undirected_problem,
)


class Status(StrEnum):
    FOUND = "found"
    INFEASIBLE = "infeasible"
    GAVE_UP = "gave-up"
    TIMEOUT = "timeout"
    MEMOUT = "memout"
    UNSUPPORTED = "unsupported"
    ERROR = "error"
    WRONG = "wrong"


@dataclass(frozen=True, eq=False)
class Outcome:
    """`tour` holds labels. When tours are listed, `found` says that all that were wanted came."""

    status: Status
    tour: Ints | None = None
    reason: str | None = None
    presolved: bool = False
    walk: Ints | None = None
    output: ProgramOutput | None = None  # to be read by the caller, off the clock


def solve(
    problem: Problem,
    choice: Choice,
    run: Run,
    each_tour: Callable[[Ints], bool] | None = None,
    each_better: Callable[[Ints], None] = lambda tour: None,
) -> Outcome:
    """Finds one tour. With `each_tour`, hands it every tour once, for as long as it returns True.

    Set `run.wants_all` for that. On the way to a best tour, `each_better` gets those that come.
    """
    model = choice.model
    seen: set[bytes] = set()
    found: Ints | None = None
    output: ProgramOutput | None = None
    run.wants_best = problem.objective is not None
    both_ways = reverse_is_a_tour(problem)

    def offer(answer: Any) -> bool:
        nonlocal found, output
        if isinstance(answer, ProgramOutput):
            output = replace(answer, problem=problem)
            return False
        tour = tour_of(problem, model, answer)
        if found is None or run.wants_best:
            found = problem.layout.labels(tour)
        if run.wants_best:
            each_better(found)
        if each_tour is None:
            return run.wants_best
        if (identity := tour_identity(problem, tour)) in seen:
            return True
        seen.add(identity)
        labels = problem.layout.labels(tour)
        return each_tour(labels) and (not both_ways or each_tour(labels[::-1]))

    try:
        if each_tour and not model.exact:
            raise Unsupported("it is a heuristic, and only an exact model can list every tour")
        subject = subject_of(problem, model)
        if run.wants_best:
            run.bound_cost(0)
        try:
            model.search(subject, choice.options, run, offer)
        except GaveUp as stuck:
            walk = _walk_of(problem, model, stuck.walk)
            return Outcome(Status.GAVE_UP, reason=str(stuck), walk=walk)
    except (Exception, SystemExit) as error:
        return outcome_of_error(model, error)
    if output:
        return Outcome(Status.GAVE_UP, reason="its output has not been read", output=output)
    if found is not None and run.wants_best and not model.exact:
        return Outcome(Status.GAVE_UP, reason="it is a heuristic, and cannot prove a tour best")
    if found is not None:
        return Outcome(Status.FOUND, found)
    if model.exact:
        name = run.account.picked or model.name
        return Outcome(Status.INFEASIBLE, reason=f"{name} ruled out every tour")
    return Outcome(Status.GAVE_UP, reason="it found no tour, which does not show that none exists")


def list_or_count(
    problem: Problem, choice: Choice, run: Run, wanted: Wanted, send: Callable[[Ints | int], None]
) -> Outcome:
    """Sends batches of tours as labels, no tour twice but in a sample; or else one number."""
    model, sent = choice.model, 0

    def send_batch(tours: Ints) -> bool:
        nonlocal sent
        tours = tours if wanted.limit is None else tours[: wanted.limit - sent]
        send(tours)
        sent += len(tours)
        return sent != wanted.limit

    if not isinstance(model, TallyingModel):
        return solve(problem, choice, run, lambda tour: send_batch(tour[None]))
    try:
        tally = model.tally(subject_of(problem, model), choice.options, run)
        if wanted.number:
            send(sent := tally.count())
        else:
            batches = tally.drawn(wanted.sample) if wanted.sample else tally.every_one()
            all(map(send_batch, _labelled(problem, model, batches)))
    except Exception as error:
        return outcome_of_error(model, error)
    if not sent:
        return Outcome(Status.INFEASIBLE, reason=f"{model.name} ruled out every tour")
    return Outcome(Status.FOUND)


def outcome_of_error(model: Model, error: BaseException) -> Outcome:
    endings = {GaveUp: Status.GAVE_UP, Unsupported: Status.UNSUPPORTED, NotATour: Status.WRONG}
    for kind, status in endings.items():
        if isinstance(error, kind):
            return Outcome(status, reason=str(error))
    if isinstance(error, MemoryError):
        return Outcome(Status.MEMOUT, reason="the machine ran out of memory")
    return Outcome(Status.ERROR, reason=model.describe(error))


def subject_of(problem: Problem, model: Model) -> Subject:
    """What the model's function is given. It never has direction."""
    if problem.has_direction:
        problem = undirected_problem(problem)
    if beyond := sorted(problem.constraints - model.abilities):
        words = " or ".join(beyond).replace("given_steps", "clues").replace("_", " ")
        raise Unsupported(f"it does not handle {words}")
    if model.takes == "problem":
        return problem
    return QuestionGraph(problem) if problem.has_question else cycle_graph(problem)


def tour_of(problem: Problem, model: Model, answer: Any) -> Ints:
    """The vertices of the tour that a model's answer stands for."""
    try:
        vertices = np.asarray(answer)
    except ValueError:
        vertices = np.empty(0)
    if not vertices.size or vertices.dtype.kind not in "iu":
        raise NotATour(f"the answer is not a list of vertices or squares: {str(answer)[:60]}")
    sees_the_problem = model.takes == "problem" and not problem.has_direction
    if vertices.ndim == 2 and vertices.shape[1] == 2 and sees_the_problem:
        vertices = _vertices_of_squares(problem, vertices)
    if vertices.ndim != 1:
        raise NotATour("the answer is not a flat list of vertices")
    if not sees_the_problem:
        vertices = tour_from_cycle(problem, vertices)
    outside = vertices[(vertices < 0) | (vertices >= problem.n)]
    if len(outside):
        raise NotATour(f"{outside[0]} is not a vertex: they run from 0 to {problem.n - 1}")
    return vertices.astype(np.int32, copy=False)


def _walk_of(problem: Problem, model: Model, walk: Any) -> Ints | None:
    """Its labels. In a reduced graph, the walk is the longest stretch without a dummy vertex."""
    if walk is None or not len(walk) or problem.has_direction:
        return None
    if model.takes == "problem":
        return problem.layout.labels(tour_of(problem, model, walk))
    stretches = (list(run) for own, run in groupby(walk, lambda v: 0 <= v < problem.n) if own)
    longest = max(stretches, key=len, default=None)
    return None if longest is None else problem.layout.labels(np.array(longest))


def _vertices_of_squares(problem: Problem, squares: Ints) -> Ints:
    board = problem.board
    if board is None:
        raise NotATour("the answer lists squares, and the problem is not on a board")
    inside = ((squares >= 0) & (squares < (board.rows, board.columns))).all(axis=1)
    vertices = np.full(len(squares), -1)
    vertices[inside] = board.vertex_grid()[tuple(squares[inside].T)]
    if vertices.min() < 0:
        row, column = squares[vertices.argmin()]
        raise NotATour(f"{row},{column} is not a square of the board")
    return vertices


def _labelled(problem: Problem, model: TallyingModel, batches: Iterator[Ints]) -> Iterator[Ints]:
    """In as few bytes as will do, since they cross two pipes."""
    labels = problem.layout.labels(np.arange(problem.n))
    labels = labels.astype(np.min_scalar_type(-1 - int(np.abs(labels).max())))
    for tours in batches:
        if problem.has_direction:
            tours = np.array([tour_of(problem, model, tour) for tour in tours])
        yield labels.take(tours, axis=0)
