"""Clues as goals: a path is worth following only while it can be at the next on time."""

from collections.abc import Mapping
from itertools import pairwise

from models.problem.graph import Graph


class Goal:
    """Be at `vertex` at `step`. It can be asked about the `horizon` steps before that."""

    def __init__(self, graph: Graph, vertex: int, step: int, horizon: int) -> None:
        self._step = step
        # The fewest moves to the goal, an even and an odd number apart: colours matter too.
        self._fewest: tuple[dict[int, int], dict[int, int]] = {vertex: 0}, {}
        frontier = {vertex}
        for moves in range(1, horizon + 1):
            known = self._fewest[moves % 2]
            frontier = {v for u in frontier for v in graph.neighbours[u] if v not in known}
            known |= dict.fromkeys(frontier, moves)

    def is_in_reach(self, vertex: int, step: int) -> bool:
        moves_left = self._step - step
        return self._fewest[moves_left % 2].get(vertex, moves_left + 1) <= moves_left


def goals_by_step(graph: Graph, vertex_at: Mapping[int, int]) -> dict[int, Goal]:
    """For each step that is not given, the next one that is."""
    goals: dict[int, Goal] = {}
    for previous, step in pairwise([-1, *sorted(vertex_at)]):
        before = range(previous + 1, step)
        goals |= dict.fromkeys(before, Goal(graph, vertex_at[step], step, len(before)))
    return goals
