"""Refutes a graph by linear programming: its edges may be taken in part, and subtours are cut off.

A SAT solver cannot count. Where a cut makes the two colours of a board come out wrong, it tries
every cover, and the linear program sees it at once.
"""

from collections.abc import Generator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linprog
from scipy.sparse import csr_array, vstack
from scipy.sparse.csgraph import connected_components

from models.errors import GaveUp
from models.problem.graph import Graph

_SOLVED, _INFEASIBLE = 0, 2
_MOST_ROUNDS = 30
_TINY = 1e-6
# Subtours are sought among the edges of which more than this is taken.
_LEAST_PARTS = (_TINY, 0.4, 0.7)
# Work, in the units of turns.py, for each edge of a program and of each of its iterations.
_BUILDING_WORK = 400
_ITERATION_WORK = 1


def _broken_cuts(graph: Graph, taken: NDArray[np.float64], least: float) -> Any:
    """A row of edges for each component that less than two edges leave in all."""
    edges = graph.edge_array
    u, v = edges[taken > least].T
    support = csr_array((np.ones(len(u)), (u, v)), (graph.n, graph.n))
    components, component_of = connected_components(support, directed=False)
    sides = component_of[edges]
    (crossing,) = np.nonzero(sides[:, 0] != sides[:, 1])
    entries = sides[crossing].ravel(), crossing.repeat(2)
    cuts = csr_array((np.ones(2 * len(crossing)), entries), (components, len(edges)))
    return cuts[np.flatnonzero((cuts @ taken < 2 - _TINY) & (components > 1))]


def refute_by_relaxation(graph: Graph) -> Generator[int, None, None]:
    """Returns if there is no cycle. Gives up when it finds no cut to add."""
    edges, m = graph.edge_array, len(graph.edge_array)
    ends = csr_array((np.ones(2 * m), (edges.ravel(), np.arange(m).repeat(2))), (graph.n, m))
    cuts = csr_array((0, m))
    for _ in range(_MOST_ROUNDS):
        twos, cut_twos = np.full(graph.n, 2), np.full(cuts.shape[0], 2)
        # Crossing the known cuts as often as possible leads to fewer new ones.
        result = linprog(-cuts.sum(axis=0), -cuts, -cut_twos, ends, twos, (0, 1), method="highs-ds")
        # SciPy gives the same status to a model that HiGHS refuses.
        if result.status == _INFEASIBLE and "infeasible" in result.message:
            return
        if result.status != _SOLVED:
            raise GaveUp(result.message)
        broken = [_broken_cuts(graph, result.x, least) for least in _LEAST_PARTS]
        if not any(found.shape[0] for found in broken):
            break
        cuts = vstack([cuts, *broken])
        yield m * (_BUILDING_WORK + _ITERATION_WORK * result.nit)
    raise GaveUp("the linear program has a solution")
