"""Every tour of a small problem, by trying every path. It shares no code with any model."""

from collections.abc import Hashable, Sequence
from itertools import pairwise

from models.errors import InputError
from models.problem.problem import Problem

# Each tour under its identity, as a list of vertices.
Tours = dict[Hashable, tuple[int, ...]]

_MOST_PATHS = 400_000
_MOST_VERTICES = 100


class TooLarge(InputError):
    """Brute force would take too long."""


def identity(tour: Sequence[int], closed: bool) -> Hashable:
    """A closed tour is its set of moves, wherever it begins and whichever way it runs."""
    return _moves(tour, closed) if closed else tuple(tour)


def _moves(tour: Sequence[int], closed: bool) -> frozenset[frozenset[int]]:
    return frozenset(map(frozenset, pairwise([*tour, tour[0]] if closed else tour)))


def all_tours(problem: Problem) -> Tours:
    n, closed, neighbours = problem.n, problem.closed, problem.graph.neighbours
    required = set(map(frozenset, problem.required_edges))
    tours: Tours = {}
    paths = 0

    def is_tour(path: list[int]) -> bool:
        return (
            problem.end in (None, path[-1])
            and (not closed or (n >= 3 and path[0] in neighbours[path[-1]]))
            and all(path[step] == vertex for vertex, step in problem.given_steps.items())
            and required <= _moves(path, closed)
        )

    def extend(path: list[int]) -> None:
        nonlocal paths
        paths += 1
        if paths > _MOST_PATHS or n > _MOST_VERTICES:
            raise TooLarge("the case is too large for brute force")
        if len(path) == n and is_tour(path):
            tours.setdefault(identity(path, closed), tuple(path))
        for vertex in neighbours[path[-1]]:
            if vertex not in path:
                extend([*path, vertex])

    begins_anywhere = closed and problem.end is None and not problem.given_steps
    starts = range(1 if begins_anywhere else n) if problem.start is None else [problem.start]
    for start in starts:
        extend([start])
    return tours
