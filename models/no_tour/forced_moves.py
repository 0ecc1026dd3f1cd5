"""Forced moves: a vertex with two moves left takes both, and one that has two takes no other."""

from collections import deque
from itertools import pairwise

import numpy as np

from models.no_tour.circuit import Circuit, Proposals
from models.problem.problem import Problem


def find(problem: Problem) -> Proposals:
    """Vertices whose moves, forced in this order, end in a contradiction; none that is idle."""
    if (forcing := _Forcing(Circuit(problem)).run()) is not None:
        yield "forced-moves", {"vertices": forcing}


class _Forcing:
    def __init__(self, circuit: Circuit) -> None:
        self.circuit = circuit
        self.neighbours = circuit.graph.neighbours
        self.left: list[int] = circuit.graph.degrees.tolist()
        self.waiting = deque(np.flatnonzero(circuit.graph.degrees <= 2).tolist())
        # taken[v][w] is the vertex that forced the move v-w, or None if the problem requires it.
        self.taken: list[dict[int, int | None]] = [{} for _ in self.neighbours]
        self.far_end = list(range(circuit.graph.n))
        # For each vertex that has forced, in order, the earlier ones that took its other moves.
        self.causes: dict[int, list[int | None]] = {}

    def run(self) -> list[int] | None:
        for u, v in self.circuit.required:
            if self.is_full(u) or self.is_full(v) or self.take(u, v, None):
                return []
        while self.waiting:
            vertex = self.waiting.popleft()
            if vertex == self.circuit.n or self.is_full(vertex):
                continue
            untaken = [w for w in self.neighbours[vertex] if w not in self.taken[vertex]]
            lost = [w for w in untaken if self.is_full(w)]
            self.causes[vertex] = [cause for w in lost for cause in self.taken[w].values()]
            if self.left[vertex] < 2:
                return self.needed_for([vertex])
            for other in untaken:
                if other not in lost and (cycle := self.take(vertex, other, vertex)):
                    return self.needed_for([self.taken[u][v] for u, v in pairwise(cycle)])
        return None

    def is_full(self, vertex: int) -> bool:
        return len(self.taken[vertex]) == 2

    def take(self, u: int, v: int, cause: int | None) -> list[int] | None:
        """Takes the move u-v. Returns the short cycle that it closes, from u back to u."""
        self.taken[u][v] = self.taken[v][u] = cause
        first, last = self.far_end[u], self.far_end[v]
        if first == v:
            cycle = [u, v]
            while cycle[-1] != u:
                cycle.append(next(w for w in self.taken[cycle[-1]] if w != cycle[-2]))
            return cycle if len(cycle) <= len(self.neighbours) else None
        self.far_end[first], self.far_end[last] = last, first
        for full in filter(self.is_full, (u, v)):
            for other in self.neighbours[full]:
                if other not in self.taken[full]:
                    self.left[other] -= 1
                    if self.left[other] <= 2:
                        self.waiting.append(other)
        return None

    def needed_for(self, pending: list[int | None]) -> list[int]:
        needed = set()
        while pending:
            vertex = pending.pop()
            if vertex is not None and vertex not in needed:
                needed.add(vertex)
                pending += self.causes[vertex]
        return [vertex for vertex in self.causes if vertex in needed]
