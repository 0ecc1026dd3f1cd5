"""The right answer to a small problem, by trying every path. It shares no code with any model.

Crossings, symmetry and the value of a tour are the checker's. Where there are too many paths, the
tours come from a second oracle, the model `frontier`.
"""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby, pairwise

import numpy as np

from models.catalog import choose_model
from models.checker import count_crossings, find_fault, rank_of
from models.errors import InputError
from models.model.run import Run
from models.model.solving import Status, solve
from models.problem.graph import Ints
from models.problem.problem import Problem

# Each tour under its identity, as a list of vertices.
Tours = dict[Hashable, tuple[int, ...]]

_MOST_PATHS = 400_000
_MOST_VERTICES = 29
_MOST_TOURS = 20_000


class TooLarge(InputError):
    """Brute force would take too long."""


def right_tours(problem: Problem) -> Tours:
    """Every tour that answers the problem. If it has an objective, these are the best."""
    tours = _tours_by_either_oracle(problem)
    if not problem.has_question:
        return tours
    for _, group in groupby(sorted(tours.values(), key=len, reverse=True), key=len):
        legal = [tour for tour in group if not find_fault(problem, _labels(problem, tour))]
        if legal:
            ranks = {tour: rank(problem, tour) for tour in legal}
            best = min(ranks.values())
            return {identity(tour, problem.closed): tour for tour in legal if ranks[tour] == best}
    return {}


def identity(tour: Sequence[int], closed: bool) -> Hashable:
    """A closed tour is its set of moves, wherever it begins and whichever way it runs."""
    return _moves(tour, closed) if closed else tuple(tour)


def rank(problem: Problem, tour: Sequence[int]) -> tuple[int, int]:
    return rank_of(problem, _labels(problem, tour))


def vertices_of(problem: Problem, labels: Ints) -> tuple[int, ...]:
    """A case's graph is labelled by its vertices."""
    vertices = problem.board.vertex_grid()[tuple(labels.T)] if problem.board else labels
    return tuple(vertices.tolist())


def _labels(problem: Problem, tour: Sequence[int]) -> Ints:
    return problem.layout.labels(np.array(tour))


def _moves(tour: Sequence[int], closed: bool) -> frozenset[frozenset[int]]:
    return frozenset(map(frozenset, pairwise([*tour, tour[0]] if closed else tour)))


def _tours_by_either_oracle(problem: Problem) -> Tours:
    if problem.n <= _MOST_VERTICES:
        with suppress(TooLarge):
            return all_tours(problem)
    return _tours_by_frontier(replace(problem, symmetry=None, uncrossed=False, minimise=None))


def all_tours(problem: Problem) -> Tours:
    """Of any symmetry and any value; if the longest is wanted, of any length too."""
    n, closed, neighbours = problem.n, problem.closed, problem.graph.neighbours
    required = set(map(frozenset, problem.required_edges))
    as_open = replace(problem, closed=False)

    def is_tour(path: list[int]) -> bool:
        return (
            (len(path) == n or problem.longest)
            and problem.end in (None, path[-1])
            and (not closed or (len(path) >= 3 and path[0] in neighbours[path[-1]]))
            and all(path[step : step + 1] == [v] for v, step in problem.given_steps.items())
            and required <= _moves(path, closed)
        )

    def paths() -> Iterator[list[int]]:
        has_anchor = problem.end is not None or problem.given_steps or problem.longest
        starts = range(1 if closed and not has_anchor else n)
        waiting = [[v] for v in reversed(starts)] if problem.start is None else [[problem.start]]
        while waiting:
            path = waiting.pop()
            if not (problem.uncrossed and count_crossings(as_open, _labels(problem, path))):
                yield path
                waiting += ([*path, v] for v in reversed(neighbours[path[-1]]) if v not in path)

    tours: Tours = {}
    for tried, path in enumerate(paths()):
        if tried == _MOST_PATHS:
            raise TooLarge("the case is too large for brute force")
        if is_tour(path):
            tours.setdefault(identity(path, closed), tuple(path))
    return tours


def _tours_by_frontier(problem: Problem) -> Tours:
    tours: Tours = {}

    def keep(labels: Ints) -> bool:
        tour = vertices_of(problem, labels)
        tours[identity(tour, problem.closed)] = tour
        return len(tours) <= _MOST_TOURS

    outcome = solve(problem, choose_model("frontier:max-states=1e6"), Run(wants_all=True), keep)
    if outcome.status not in (Status.FOUND, Status.INFEASIBLE) or len(tours) > _MOST_TOURS:
        raise TooLarge("the case is too large for brute force, and for frontier")
    return tours
