"""Refutes a graph by its linear relaxation, and checks the refutation in whole numbers.

In the relaxation of Dantzig, Fulkerson and Johnson (1954), edges may be taken in part: two in all
at each vertex, and at least two across each cut. Cuts are added as solutions break them. A SAT
solver cannot count, and tries every 2-factor where this program sees at once that there is none.

The LP solver works in floating point, so its word is not taken. Its dual values are rounded to
weights on the vertices and cuts. An edge weighs as much as its two ends and the cuts that it
crosses, so a Hamiltonian cycle weighs at least twice the sum of those weights. If the edges cannot
supply that much, there is no cycle (Farkas's lemma).
"""

from collections.abc import Generator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linprog
from scipy.sparse import csr_array, eye_array, hstack, vstack
from scipy.sparse.csgraph import connected_components

from models.errors import GaveUp
from models.problem.graph import Graph, Ints

Floats = NDArray[np.float64]

_TINY = 1e-6
_MOST_ROUNDS = 30
# Where all subtours can be merged, round after round, there is most likely a cycle.
_MOST_ROUNDS_WITHOUT_AN_OBSTACLE = 3
# Dual values lie between -1 and 1, so no sum of weights leaves 64 bits. Small weights come first.
_SCALES = (*range(1, 16), *(2**power for power in range(4, 25)))
# Work, in the units of turns.py, for each edge of a program and of each of its iterations.
_BUILDING_WORK = 400
_ITERATION_WORK = 1


class Weights(NamedTuple):
    """Each cut is given by the vertices on one side, and has a positive weight."""

    of_vertices: Ints
    cuts: list[Ints]
    of_cuts: Ints


def refute_by_relaxation(
    graph: Graph, required: Sequence[tuple[int, int]] = ()
) -> Generator[int, None, Weights]:
    """Yields its work, and returns weights that rule out every cycle. Otherwise it gives up.

    A cycle must take the `required` edges, each given as (u, v) with u < v.
    """
    program = _Relaxation(graph, required)
    without_an_obstacle = 0
    for _ in range(_MOST_ROUNDS):
        result = program.solve()
        if not result.success:
            return program.rounded_weights()
        subtour_of, group_of = _subtours(graph.n, graph.edge_array, result.x)
        without_an_obstacle += not group_of.any()
        if not subtour_of.any() or without_an_obstacle > _MOST_ROUNDS_WITHOUT_AN_OBSTACLE:
            break
        program.add_cuts(group_of)
        program.add_cuts(subtour_of)
        yield len(result.x) * (_BUILDING_WORK + _ITERATION_WORK * result.nit)
    raise GaveUp("the linear program has a solution")


def _subtours(n: int, edges: Ints, taken: Floats) -> tuple[Ints, Ints]:
    """For each vertex, the number of its subtour, and of its group of subtours that can be merged.

    Two can be merged if one takes a-b, the other takes c-d, and b-c and d-a are edges. A cut around
    a whole group is a real obstacle: with these cuts a few rounds do the work of dozens.
    """

    def matrix(pairs: Ints) -> Any:
        upper = csr_array((np.ones(len(pairs)), tuple(pairs.T)), (n, n))
        return upper + upper.T

    is_edge, is_taken = matrix(edges), matrix(edges[taken > _TINY])
    can_merge = (is_taken @ is_edge @ is_taken).multiply(is_edge)
    return (
        connected_components(is_taken, directed=False)[1],
        connected_components(is_taken + can_merge, directed=False)[1],
    )


class _Relaxation:
    def __init__(self, graph: Graph, required: Sequence[tuple[int, int]]) -> None:
        self.n, self.edges = graph.n, graph.edge_array
        m = len(self.edges)
        if not m:
            raise GaveUp("the linear program has no variable")
        keys = [u * self.n + v for u, v in required]
        self.is_required = np.isin(self.edges @ np.array([self.n, 1]), keys)
        self.bounds = np.column_stack([self.is_required, np.ones(m)])
        # A row of edges for each vertex, and one for each cut.
        entries = self.edges.ravel(), np.arange(m).repeat(2)
        self.at_vertex = csr_array((np.ones(2 * m, dtype=np.int64), entries), (self.n, m))
        self.across_cut = csr_array((0, m), dtype=np.int64)
        self.cuts: list[Ints] = []

    def solve(self) -> Any:
        # Crossing the known cuts as often as possible leads to fewer new ones.
        cost = -self.across_cut.sum(axis=0)
        return _minimise(cost, self.at_vertex, self.across_cut, self.bounds)

    def add_cuts(self, part_of: Ints) -> None:
        """One around each part, if there are several."""
        parts = part_of.max() + 1
        if parts == 1:
            return
        sides = part_of[self.edges]
        (crossing,) = np.nonzero(sides[:, 0] != sides[:, 1])
        entries = sides[crossing].ravel(), crossing.repeat(2)
        rows = csr_array((np.ones(2 * len(crossing), np.int64), entries), (parts, len(self.edges)))
        self.cuts += [np.flatnonzero(part_of == part) for part in range(parts)]
        self.across_cut = vstack([self.across_cut, rows])

    def rounded_weights(self) -> Weights:
        """Rounds the dual values ever more finely, until they give a contradiction."""
        duals = self._dual_values()
        for scale in _SCALES:
            of_vertices, of_cuts = (np.rint(scale * dual).astype(np.int64) for dual in duals)
            of_cuts = of_cuts.clip(min=0)
            of_edges = of_vertices @ self.at_vertex + of_cuts @ self.across_cut
            heaviest = of_edges[self.is_required | (of_edges > 0)].sum()
            if heaviest < 2 * (of_vertices.sum() + of_cuts.sum()):
                used = np.flatnonzero(of_cuts)
                return Weights(of_vertices, [self.cuts[cut] for cut in used], of_cuts[used])
        raise GaveUp("the linear program's dual values give no contradiction in whole numbers")

    def _dual_values(self) -> tuple[Floats, Floats]:
        """SciPy gives no dual ray. The duals of the least total violation of the rows are one."""
        n, k = self.n, len(self.cuts)
        at_vertex = hstack([self.at_vertex, eye_array(n), -eye_array(n), csr_array((n, k))])
        across_cut = hstack([self.across_cut, csr_array((k, 2 * n)), eye_array(k)])
        cost = np.concatenate([np.zeros(len(self.edges)), np.ones(2 * n + k)])
        bounds = np.vstack([self.bounds, np.tile([0, np.inf], (2 * n + k, 1))])
        result = _minimise(cost, at_vertex, across_cut, bounds)
        if not result.success:
            raise GaveUp(result.message)
        return result.eqlin.marginals.clip(-1, 1), -result.ineqlin.marginals.clip(-1, 1)


def _minimise(cost: Floats, exactly_two: Any, at_least_two: Any, bounds: Floats) -> Any:
    twos, more_twos = (np.full(rows.shape[0], 2) for rows in (exactly_two, at_least_two))
    return linprog(cost, -at_least_two, -more_twos, exactly_two, twos, bounds, method="highs-ds")
