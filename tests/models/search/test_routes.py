from math import comb

import numpy as np
import pytest

from models import Problem
from models.problem.layouts import Board, Piece
from models.search.routes import Routes


def every_route(board, route, end, rightward):
    """By coordinates alone."""
    if route[-1] == end:
        return [route]
    squares = board.labels(np.arange(board.n))
    leaps = squares - squares[route[-1]]
    legal = (np.sort(abs(leaps)) == (board.piece.short, board.piece.long)).all(axis=1)
    onward = np.flatnonzero(legal & ((leaps[:, 1] > 0) | (not rightward))).tolist()
    return [
        found
        for vertex in onward
        if vertex not in route
        for found in every_route(board, [*route, vertex], end, rightward)
    ]


@pytest.mark.parametrize("rightward", [False, True])
@pytest.mark.parametrize("leap", [(1, 2), (0, 1), (1, 1), (1, 3)])
def test_routes_match_brute_force(leap, rightward):
    random = np.random.RandomState(sum(leap))
    reachable = 0
    for _ in range(25):
        shape = (4, 8) if rightward else (3, 5)
        board = Board.of_squares(random.rand(*shape) < 0.85, Piece(*leap))
        start, end = random.randint(board.n, size=2).tolist()
        routes = Routes(Problem("board", board, start=start, end=end), rightward)
        expected = every_route(board, [start], end, rightward)
        least = min(map(len, expected), default=0)
        shortest = [route for route in expected if len(route) == least]
        assert routes.fewest_jumps == (least - 1 if expected else None)
        assert routes.shortest_count == len(shortest)
        assert routes.rightward_count == (len(expected) if rightward else None)
        assert sorted(list(routes)[: len(shortest)]) == sorted(shortest)
        assert sorted(routes) == sorted(expected if rightward else shortest)
        reachable += bool(expected)
    assert reachable


def test_a_count_beyond_64_bits_is_exact():
    board = Board.rectangle(60, 60, Piece(0, 1))
    assert Routes(Problem("grid", board, start=0, end=board.n - 1)).shortest_count == comb(118, 59)


def test_a_rightward_count_beyond_64_bits_is_exact():
    board = Board.rectangle(101, 101, Piece(1, 1))
    routes = Routes(Problem("board", board, start=50 * 101, end=50 * 101 + 100), rightward=True)
    assert routes.rightward_count == comb(100, 50)
