"""Brute force for symmetric, uncrossed and best tours, straight from the definitions."""

import random
from fractions import Fraction
from functools import cache
from itertools import combinations, pairwise

import numpy as np

from models.problem.layouts import KNIGHT, Board, Piece
from models.problem.problem import Problem


def image(square, symmetry, rows, columns):
    row, column = square
    return {
        "half-turn": (rows - 1 - row, columns - 1 - column),
        "quarter-turn": (columns - 1 - column, row),
        "left-right": (row, columns - 1 - column),
        "top-bottom": (rows - 1 - row, column),
    }[symmetry]


@cache
def cross(one, other):
    ((a, b), (c, d)), ((e, f), (g, h)) = one, other
    area = (c - a) * (h - f) - (d - b) * (g - e)
    if not area:
        return False
    along_one = Fraction((e - a) * (h - f) - (f - b) * (g - e), area)
    along_other = Fraction((e - a) * (d - b) - (f - b) * (c - a), area)
    return 0 < along_one < 1 and 0 < along_other < 1


def moves_of(squares, closed):
    return list(pairwise([*squares, *squares[:closed]]))


def count_crossings(moves):
    return sum(cross(*pair) for pair in combinations(moves, 2))


def count_turns(moves, closed):
    leaps = [(c - a, d - b) for (a, b), (c, d) in moves]
    return sum(one != other for one, other in pairwise(leaps + leaps[:closed]))


def is_symmetric(moves, symmetry, board):
    if symmetry == "quarter-turn" and board.rows != board.columns:
        return False
    images = [[image(end, symmetry, board.rows, board.columns) for end in move] for move in moves]
    return set(map(frozenset, images)) == set(map(frozenset, moves))


def all_tours(problem):
    """Each tour's rank, as (-squares, turns or crossings), by the counting convention."""
    squares, closed, tours = problem.squares, problem.closed, {}
    required = {frozenset((squares[u], squares[v])) for u, v in problem.required_edges}
    paths = [[v] for v in range(problem.n) if problem.start in (None, v)]
    while paths:
        path = paths.pop()
        onward = problem.graph.neighbours[path[-1]]
        paths += [[*path, vertex] for vertex in onward if vertex not in path]
        if not (problem.longest or len(path) == problem.n) or problem.end not in (None, path[-1]):
            continue
        if closed and (len(path) < 3 or path[0] not in onward):
            continue
        moves = moves_of([squares[vertex] for vertex in path], closed)
        undirected = frozenset(map(frozenset, moves))
        if (
            required <= undirected
            and not (problem.symmetry and not is_symmetric(moves, problem.symmetry, problem.board))
            and not (problem.uncrossed and count_crossings(moves))
        ):
            cost = count_turns(moves, closed) if problem.minimise == "turns" else 0
            cost = count_crossings(moves) if problem.minimise == "crossings" else cost
            tours[undirected if closed else tuple(path)] = -len(path), cost
    return list(tours.values())


def random_question(seed, longest):
    """A small board with holes that keep its symmetry, shuffled, and some of every constraint."""
    rng = random.Random(seed)
    piece = KNIGHT if rng.random() < 0.7 else Piece(0, 1)
    sizes = (
        [(3, 4), (4, 3), (4, 4), (3, 5), (3, 3)] if piece == KNIGHT else [(2, 4), (3, 3), (1, 3)]
    )
    rows, columns = rng.choice(sizes if rng.random() < 0.9 else [(1, 1), (2, 2), (2, 3)])
    symmetries = ["half-turn", "left-right", "top-bottom", *["quarter-turn"] * (rows == columns)]
    symmetry = rng.choice([None, rng.choice(symmetries)])
    is_square = np.ones((rows, columns), dtype=bool)
    for _ in range(rng.randrange(2) + 2 * (rows * columns > 12 and not symmetry)):
        hole, holed = (rng.randrange(rows), rng.randrange(columns)), is_square.copy()
        for _ in range(4):
            holed[hole] = False
            hole = image(hole, symmetry, rows, columns) if symmetry else hole
        is_square = holed if holed.any() else is_square
    board = Board.of_squares(is_square, piece)
    edges = board.build_graph().edges

    def sometimes(choices):
        return rng.choice(choices) if choices and rng.random() < 0.2 else None

    return Problem(
        f"random-{seed}",
        board,
        closed=rng.random() < 0.4,
        start=sometimes(range(board.n)),
        end=sometimes(range(board.n)),
        required_edges=tuple(filter(None, [sometimes(edges)])),
        symmetry=symmetry,
        uncrossed=rng.random() < (0.4 if longest else 0.15),
        minimise=rng.choice([None, "turns", "crossings"]),
        longest=longest,
    ).renumbered(seed, 1)
