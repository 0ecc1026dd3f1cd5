"""What is known of the step at which each vertex is visited, before any search."""

from bisect import bisect_left
from collections.abc import Iterator
from functools import cache

import numpy as np

from models import Graph, Problem
from models.encodings.parts.tuning import Root, choose_root
from models.problem.graph import Ints

# Pairs (vertex, step). They may contradict each other.
Fixed = list[tuple[int, int]]


def fixed_steps(problem: Problem, rule: Root = "min-degree") -> Fixed:
    """The start, the end and the clues. A closed tour without any begins at a root."""
    ends = [(problem.start, 0), (problem.end, problem.n - 1)]
    fixed = [(vertex, step) for vertex, step in ends if vertex is not None]
    fixed += problem.given_steps.items()
    if problem.closed and not fixed:
        return [(choose_root(problem.graph, rule), 0)]
    return fixed


def is_reversible(problem: Problem) -> bool:
    """Whether each tour is still a tour, and the same to the count, in the other direction."""
    ends = (problem.start is not None) + (problem.end is not None)
    return not problem.given_steps and ends <= problem.closed and problem.n > 1


def steps_beside(step: int, n: int, closed: bool) -> list[int]:
    """The step before and the step after, where there are such."""
    return [other % n for other in (step - 1, step + 1) if closed or 0 <= other < n]


def shortest_walks(graph: Graph, source: int) -> Ints:
    """`[p, v]`: the fewest moves from `source` to v that has parity p; 2n if there is no way."""
    never = 2 * graph.n
    moves = [[never] * graph.n, [never] * graph.n]
    moves[0][source] = 0
    queue = [(source, 0)]
    for vertex, length in queue:
        onward = moves[(length + 1) % 2]
        for other in graph.neighbours[vertex]:
            if onward[other] == never:
                onward[other] = length + 1
                queue.append((other, length + 1))
    return np.array(moves)


def known_parities(graph: Graph, root: int) -> dict[int, int]:
    """The parity of each vertex's position, counted from the root, where only one is possible."""
    even, odd = shortest_walks(graph, root) < 2 * graph.n
    return {int(vertex): int(odd[vertex]) for vertex in np.flatnonzero(even != odd)}


def candidates(graph: Graph, closed: bool, fixed: Fixed, prune: bool) -> Iterator[list[int]]:
    """For each step, the vertices that may be visited then.

    Pruning keeps those with walks of the right lengths to the fixed steps before and after.
    """
    n = graph.n
    vertex_at = {step: vertex for vertex, step in fixed if prune}
    if closed:
        vertex_at |= {step + lap: v for step, v in vertex_at.items() for lap in (-n, n)}
    steps = sorted(vertex_at)
    walks = cache(lambda vertex: shortest_walks(graph, vertex))
    free = np.ones(n, dtype=bool)
    free[list(vertex_at.values())] = False
    for step in range(n):
        possible = np.arange(n) == vertex_at[step] if step in vertex_at else free.copy()
        after = bisect_left(steps, step)
        for other in steps[max(after - 1, 0) : after + 1]:
            moves = abs(step - other)
            possible &= walks(vertex_at[other])[moves % 2] <= moves
        yield np.flatnonzero(possible).tolist()
