import numpy as np
import pytest

from models import Problem
from models.checker import find_fault
from models.model.run import to_the_end
from models.problem.layouts import Board, Piece
from models.search.turns import Incumbent
from models.search.uncrossed import can_grow, growing_turns
from tests.oracle import board, checked_outcome


def longest_grown(problem):
    """The squares of the path that this search finds alone."""
    assert can_grow(problem)
    paths = [np.array([problem.start or 0])]
    to_the_end(growing_turns(problem, Incumbent(problem, paths.append)))
    assert all(find_fault(problem, problem.layout.labels(path)) is None for path in paths)
    return len(paths[-1])


@pytest.mark.parametrize("leap", [(1, 2), (1, 3), (2, 3), (1, 1)])
@pytest.mark.parametrize("shape", [(3, 6), (6, 3), (4, 5), (2, 32)])
def test_it_agrees_with_a_sat_solver(shape, leap):
    random = np.random.RandomState(sum(shape) + sum(leap))
    for kept, has_start in ((1, False), (0.8, False), (0.9, True)):
        layout = Board.of_squares(random.rand(*shape) < kept, Piece(*leap))
        start = random.randint(layout.n) if has_start else None
        problem = Problem("board", layout, start=start, uncrossed=True, longest=True)
        assert longest_grown(problem) == len(checked_outcome(problem, "sat-cuts").tour)


# OEIS A003192
@pytest.mark.parametrize(("size", "moves"), [("5", 10), ("6", 17), ("7", 24)])
def test_published_lengths(size, moves):
    assert longest_grown(board(size, uncrossed=True, longest=True)) == moves + 1
