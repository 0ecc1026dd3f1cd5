import subprocess
import sys
import tracemalloc
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from scipy.sparse import coo_array, csgraph

from models.no_tour.arguments import PRESOLVE, find_reason, presolve
from models.no_tour.verifier.problem import StoredProblem, pieces
from models.problem.layouts import Board, Piece
from models.problem.problem import Problem
from tests.oracle import board, brute_force_count, random_problem


@pytest.mark.parametrize(
    ("size", "options", "words"),
    [
        ("9", {"closed": True}, "41 squares of one colour and 40 of the other"),
        ("7", {"start": "0,1"}, "the start, 0,1, is on the other"),
        ("7", {"end": "0,1"}, "the end, 0,1, is on the other"),
        ("8", {"start": "0,0", "end": "7,7"}, "0,0 and 7,7 do not"),
        ("8", {"start": "0,0", "end": "0,0"}, "cannot both start and end at 0,0"),
        ("8", {"closed": True, "start": "0,0", "end": "0,1"}, "no such move"),
        ("1", {"closed": True}, "three squares or more"),
        ("3", {}, "1,1 has no move"),
        ("2x7", {"closed": True}, "0,0 has only one move"),
        ("2x7", {}, "only two ends"),
        ("8", {"piece": "camel"}, "no sequence of moves leads from 0,0 to 0,1"),
        ("30", {"piece": "3,6"}, "no sequence of moves"),
    ],
)
def test_reasons(size, options, words):
    assert words in presolve(board(size, **options))


@pytest.mark.parametrize(
    ("size", "options"),
    [
        ("1", {}),
        ("1", {"start": "0,0", "end": "0,0"}),
        ("7", {"start": "0,0", "end": "6,6"}),
        ("8", {"start": "0,0", "end": "0,7"}),
        ("8", {"closed": True, "start": "0,0", "end": "1,2"}),
        ("10", {"closed": True, "piece": "zebra"}),
    ],
)
def test_silent_where_there_is_a_tour(size, options):
    assert presolve(board(size, **options)) is None


def test_a_graph_is_coloured_by_its_edges():
    edges = [(u, v) for u in range(2) for v in range(2, 6)]
    assert "4 vertices of one colour and 2 of the other" in presolve(Problem.from_edges(6, edges))


def test_names_may_count_from_one():
    assert (
        find_reason(board("3"), PRESOLVE, one_based=True).conclusion.sentence == "2,2 has no move"
    )


def test_never_rules_out_a_tour():
    ruled_out = [p for p in (random_problem(seed, 6) for seed in range(600)) if presolve(p)]
    assert len(ruled_out) > 150
    assert [p.name for p in ruled_out if brute_force_count(p)] == []


def test_coordinates_say_what_the_graph_says():
    leaps = [(0, 1), (0, 2), (1, 1), (1, 2), (1, 3), (2, 3), (1, 4), (2, 4)]
    for rows, columns, leap, closed in product((1, 3, 4, 5, 8), (2, 5, 6, 9), leaps, (False, True)):
        problem = Problem("b", Board.rectangle(rows, columns, Piece(*leap)), closed, start=1)
        problem = problem.renumbered(0, 1)
        graph = Problem.from_edges(problem.n, problem.graph.edges)
        kinds = [
            getattr(find_reason(p, PRESOLVE), "kind", None)
            for p in (problem, replace(graph, closed=closed, start=problem.start))
        ]
        assert kinds[0] == kinds[1], (rows, columns, leap, closed)


def test_pieces_agree_with_scipy():
    edges = np.random.default_rng(0).integers(2000, size=(1500, 2))
    _, label = csgraph.connected_components(coo_array((np.ones(1500), edges.T), (2000, 2000)))
    assert (pieces(2000, edges) == np.unique(label, return_index=True)[1][label]).all()


def test_a_whole_board_costs_a_few_bytes_a_square():
    problem = board("1000", closed=True)
    tracemalloc.start()
    reason = presolve(problem)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert reason is None
    assert peak < 6 * problem.n


@pytest.mark.parametrize(
    ("size", "options"),
    [
        ("31", {"closed": True}),
        ("30", {"piece": "camel"}),
        ("30", {"piece": "3,6"}),
        ("30", {"closed": True, "start": "0,0", "end": "0,1"}),
        ("2x30", {}),
    ],
)
def test_a_whole_board_is_refuted_without_a_graph(size, options, monkeypatch):
    monkeypatch.delattr(Board, "build_graph")
    monkeypatch.delattr(StoredProblem, "edges")
    assert presolve(board(size, **options))


def test_imports_no_scipy():
    program = (
        "import sys; from models.no_tour.arguments import Problem, presolve; "
        "presolve(Problem.from_edges(3, [(0, 1), (1, 2)])); "
        "triangles = [(0, 1), (1, 2), (0, 2), (3, 4), (4, 5), (3, 5)]; "
        "assert presolve(Problem.from_edges(6, triangles)); sys.exit('scipy' in sys.modules)"
    )
    root = Path(__file__).parents[3]
    assert subprocess.run([sys.executable, "-c", program], cwd=root).returncode == 0
