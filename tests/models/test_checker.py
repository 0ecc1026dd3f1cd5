import ast
import random
from dataclasses import replace
from itertools import pairwise, permutations
from pathlib import Path

import numpy as np
import pytest

from models import checker
from models.checker import find_fault
from models.problem.layouts import Board, Piece
from models.problem.problem import Problem
from tests.oracle import random_problem

STEPS = np.array([[1, 4, 7, 10], [12, 9, 2, 5], [3, 6, 11, 8]])
TOUR = np.column_stack(np.divmod(np.argsort(STEPS.ravel()), 4))
BOARD = Problem("3x4", Board.rectangle(3, 4))
SQUARE = Problem.from_edges(4, [(0, 1), (1, 2), (2, 3), (3, 0), (0, 2)])


def changed(step, square):
    tour = TOUR.copy()
    tour[step] = square
    return tour


@pytest.mark.parametrize("dtype", [np.int8, np.uint8, np.int32, np.int64, np.uint64])
def test_a_tour_passes_in_any_integer_type(dtype):
    assert find_fault(BOARD, TOUR.astype(dtype)) is None
    assert find_fault(SQUARE, np.arange(4, dtype=dtype)) is None


@pytest.mark.parametrize(
    ("problem", "tour", "message", "steps"),
    [
        (BOARD, TOUR[:0], "the tour is empty", ()),
        (BOARD, TOUR * 1.0, "the tour is not a list of squares", ()),
        (BOARD, TOUR.ravel(), "the tour is not a list of squares", ()),
        (SQUARE, TOUR, "the tour is not a list of vertex numbers", ()),
        (BOARD, changed(2, (3, 1)), "step 3 (3,1) is not a square of the board", (2,)),
        (BOARD, changed(2, (0, 4)), "step 3 (0,4) is not a square of the board", (2,)),
        (BOARD, changed(11, (1, -4)), "step 12 (1,-4) is not a square of the board", (11,)),
        (BOARD, changed(0, (2**32, 0)), "step 1 (4294967296,0) is not a square of the board", (0,)),
        (BOARD, changed(2, (0, 0)), "step 3 (0,0) was already visited at step 1", (0, 2)),
        (BOARD, changed(2, (2, 2)), "step 2 (1,2) to step 3 (2,2) is not a knight's move", (1, 2)),
        (BOARD, TOUR[:-1], "1,0 is not visited: it stops at step 11 (2,2)", ()),
        (BOARD, TOUR[:-3], "0,3 is not visited, nor are 2 more: it stops at step 9 (1,1)", ()),
        (
            replace(BOARD, layout=Board(3, 4, np.arange(1, 12))),
            TOUR,
            "step 1 (0,0) is not a square of the board",
            (0,),
        ),
        (
            replace(BOARD, layout=Board.rectangle(3, 4, Piece(3, 4))),
            TOUR,
            "step 1 (0,0) to step 2 (1,2) is not an antelope's move",
            (0, 1),
        ),
        (
            replace(BOARD, closed=True),
            TOUR,
            "it is not closed: step 12 (1,0) to step 1 (0,0) is not a knight's move",
            (11, 0),
        ),
        (replace(BOARD, start=1), TOUR, "it starts at 0,0, not at 0,1", (0,)),
        (replace(BOARD, end=1), TOUR, "it ends at 1,0, not at 0,1", (11,)),
        (replace(BOARD, given_steps={1: 4}), TOUR, "0,1 must be step 5, and is not", ()),
        (SQUARE, [0, 1, 3, 2], "step 2 (1) to step 3 (3) is not an edge", (1, 2)),
        (SQUARE, [0, 1, 2, 4], "step 4 (4) is not a vertex of the graph", (3,)),
        (
            replace(SQUARE, required_edges=((3, 0),)),
            [0, 1, 2, 3],
            "the required edge 3 to 0 is not used",
            (),
        ),
        (
            Problem.from_edges(2, [(0, 1)], closed=True),
            [0, 1],
            "a closed tour needs at least three steps",
            (),
        ),
    ],
)
def test_each_kind_of_fault(problem, tour, message, steps):
    fault = find_fault(problem, np.array(tour))
    assert (fault.message, fault.steps) == (message, steps)


def test_a_route_leaves_squares_out_but_not_what_is_required():
    assert find_fault(BOARD, TOUR[:3], visit_all=False) is None
    assert find_fault(replace(SQUARE, required_edges=((0, 3),)), np.arange(2), visit_all=False)


def test_every_order_of_small_graphs_is_judged_by_the_definition():
    verdicts = set()
    for seed in range(80):
        problem = random_problem(seed, most_vertices=5)
        edges = set(map(frozenset, problem.graph.edges))
        for order in permutations(range(problem.n)):
            used = set(map(frozenset, pairwise(order + order[:1] * problem.closed)))
            legal = (
                set(map(frozenset, problem.required_edges)) <= used <= edges
                and problem.start in (None, order[0])
                and problem.end in (None, order[-1])
                and (problem.n >= 3 or not problem.closed)
            )
            assert (find_fault(problem, np.array(order)) is None) == legal
            verdicts.add(legal)
    assert verdicts == {True, False}


def test_mutated_tours_are_judged_by_the_definition():
    rng = random.Random(0)
    verdicts = set()
    for seed in range(1500):
        tour = list(map(tuple, TOUR.tolist()))
        i, j = sorted(rng.sample(range(13), 2))
        anywhere = rng.randint(-1, 3), rng.randint(-1, 4)
        tour[i:j] = rng.choice([tour[i:j][::-1], tour[i + 1 : j], [anywhere, *tour[i + 1 : j]]])
        legal = sorted(tour) == [divmod(cell, 4) for cell in range(12)] and all(
            abs((r - s) * (c - d)) == 2 for (r, c), (s, d) in pairwise(tour)
        )
        assert (find_fault(BOARD.renumbered(0, seed % 3), np.array(tour)) is None) == legal
        verdicts.add(legal)
    assert verdicts == {True, False}


def test_the_checker_imports_none_of_the_project_to_run():
    module = ast.parse(Path(checker.__file__).read_text(encoding="utf-8"))
    imports = [node for node in module.body if isinstance(node, ast.Import | ast.ImportFrom)]
    assert imports
    assert not any("models" in ast.unparse(node) for node in imports)
