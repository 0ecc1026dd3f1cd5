from itertools import combinations

import numpy as np
import pytest
from pysat.solvers import Solver

from models import Graph
from models.kernels.flow import TwoFactorFlow, find_colouring, find_two_factor
from models.kernels.two_factor import cycles_of, edges_in, merge_subtours
from models.problem.reduction import cycle_graph
from models.search.sat_lazy import forced_edges_conflict
from models.search.sat_lazy.rerouting import reroute_subtours
from tests.graphs import petersen, sparse_problem
from tests.oracle import board, checked_outcome


def all_two_factors(graph):
    solver = Solver()
    for v in range(graph.n):
        edges = [index for index, edge in enumerate(graph.edges, 1) if v in edge]
        solver.append_formula([-e for e in three] for three in combinations(edges, 3))
        solver.append_formula(list(rest) for rest in combinations(edges, len(edges) - 1))
    return [np.array(model) > 0 for model in solver.enum_models()]


def is_two_factor(links, graph):
    degrees = np.bincount(graph.edge_array[edges_in(links, graph)].ravel(), minlength=graph.n)
    return (degrees == 2).all() and (links[links] == np.arange(graph.n)[:, None, None]).any(2).all()


def test_flow_knows_which_edges_are_in_a_two_factor():
    tried = 0
    for graph in (cycle_graph(sparse_problem(seed)) for seed in range(0, 120, 2)):
        colouring = find_colouring(graph)
        if colouring is None or graph.n > 15:
            continue
        flow, two_factors = TwoFactorFlow(graph, colouring), all_two_factors(graph)
        first = flow.any_two_factor()
        assert (first is None) == (not two_factors)
        if two_factors:
            tried += 1
            usable = flow.usable_edges(first)
            assert (usable == np.any(two_factors, axis=0)).all()
    assert tried > 5


def test_an_odd_cycle_at_two_places_has_no_colouring():
    triangles = [(0, 1), (1, 2), (0, 2), (3, 4), (4, 5), (3, 5), (2, 3)]
    assert find_colouring(Graph.from_edges(6, triangles)) is None


def test_a_found_two_factor_is_one_and_is_seldom_missed():
    found = exist = 0
    for seed in range(150):
        graph = cycle_graph(sparse_problem(seed))
        links, is_whole, _ = find_two_factor(graph.offsets, graph.targets, seed)
        assert not is_whole or is_two_factor(links, graph)
        if graph.n <= 12:
            found, exist = found + is_whole, exist + bool(all_two_factors(graph))
    assert 0.9 * exist < found <= exist


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("problem", [board("holey:16x16:holes=20%:seed=1"), petersen(101, 7)])
def test_repairs_leave_a_two_factor_and_report_its_cycles(problem, seed):
    graph = cycle_graph(problem.renumbered(0, seed))
    arrays = graph.offsets, graph.targets
    links, is_whole, _ = find_two_factor(*arrays, seed)
    before = len(cycles_of(links))
    assert is_whole
    assert merge_subtours(*arrays, links) == len(cycles_of(links)) <= before
    assert is_two_factor(links, graph)
    assert reroute_subtours(*arrays, links, seed, 10**7)[0] == len(cycles_of(links)) == 1
    assert is_two_factor(links, graph)


def test_forced_edges_refute_only_what_has_no_tour():
    refuted = [p for p in map(sparse_problem, range(140)) if forced_edges_conflict(cycle_graph(p))]
    assert len(refuted) > 10
    assert {checked_outcome(p, "backtracking:prune=on").status for p in refuted} == {"infeasible"}
    assert forced_edges_conflict(board("4").graph)
    assert not forced_edges_conflict(Graph.from_edges(3, [(0, 1), (1, 2), (0, 2)]))
