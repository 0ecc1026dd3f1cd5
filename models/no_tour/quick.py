"""The finders that take linear time. They build no graph for a whole, roomy board."""

import math

import numpy as np
from numpy.typing import NDArray

from models.no_tour.circuit import Proposals, given_ends
from models.no_tour.verifier.problem import pieces
from models.problem.graph import Ints
from models.problem.layouts import Board
from models.problem.problem import Problem


def question(problem: Problem) -> Proposals:
    """Only a tiny problem, two ends or a required edge can contradict itself."""
    ends, required = given_ends(problem), [*problem.required_edges, *problem.required_moves]
    if problem.n < 3 or len(ends) == 2 or required:
        yield "question", {"vertices": sorted(set(ends).union(*required))}


def few_moves(problem: Problem) -> Proposals:
    degrees = _board_degrees(problem.board) if problem.board else problem.graph.degrees
    lowest = int(degrees.argmin())
    if degrees[lowest] < (2 if problem.closed else 1):
        yield "few-moves", {"vertices": [lowest]}
    elif degrees[lowest] == 1:
        ends = given_ends(problem)
        must_be_ends = np.setdiff1d(np.flatnonzero(degrees == 1), ends)
        if len(must_be_ends) + len(ends) > 2:
            yield "few-moves", {"vertices": must_be_ends[: 3 - len(ends)]}


def disconnected(problem: Problem) -> Proposals:
    if (board := problem.board) and _is_whole_and_roomy(board):
        # Building the graph would cost more than some models do. Only the leap is looked at.
        short, long = board.piece.short, board.piece.long
        falls_apart = (short + long) % 2 == 0 or math.gcd(short, long) > 1
    else:
        falls_apart = bool(pieces(problem.n, problem.graph.edge_array).any())
    if falls_apart:
        yield "separator", {"vertices": []}


def colours(problem: Problem) -> Proposals:
    """Count a dark vertex as 1 and a light one as -1: a tour sums to half of what its ends do."""
    dark = _two_colours(problem)
    if dark is None:
        return
    total = 2 * np.count_nonzero(dark) - problem.n
    ends = [] if problem.closed else [1 if dark[end] else -1 for end in given_ends(problem)]
    free_ends = 0 if problem.closed else 2 - len(ends)
    if abs(2 * total - sum(ends)) > free_ends:
        yield "colours", {"vertices": np.flatnonzero(dark if total >= 0 else ~dark)}


def _is_whole_and_roomy(board: Board) -> bool:
    narrow, wide = sorted((board.rows, board.columns))
    piece = board.piece
    return not board.has_holes and narrow >= piece.short + piece.long and wide >= 2 * piece.long


def _board_degrees(board: Board) -> Ints:
    """From the coordinates, in a byte for each square."""
    present = np.zeros((board.rows, board.columns), dtype=np.uint8)
    present.ravel()[board.cells] = 1
    degrees = np.zeros_like(present)

    def window(down: int, right: int) -> tuple[slice, slice]:
        return (
            slice(max(down, 0), board.rows + min(down, 0)),
            slice(max(right, 0), board.columns + min(right, 0)),
        )

    for down, right in board.piece.moves:
        if abs(down) < board.rows and abs(right) < board.columns:
            degrees[window(-down, -right)] += present[window(down, right)]
    return degrees.ravel()[board.cells]


def _two_colours(problem: Problem) -> NDArray[np.bool_] | None:
    """A colouring of a connected problem in which every move changes colour, if there is one."""
    board = problem.board
    if board and (board.piece.short + board.piece.long) % 2 == 1:
        dark = np.zeros((board.rows, board.columns), dtype=np.bool_)
        dark[::2, ::2] = dark[1::2, 1::2] = True
        return dark.ravel()[board.cells]
    # Vertex 2v stands for v after an even number of moves, and 2v+1 after an odd number.
    doubled = 2 * problem.graph.edge_array
    least = pieces(2 * problem.n, np.concatenate([doubled + step for step in np.eye(2, dtype=int)]))
    return None if least[1] == 0 else np.asarray(least[::2] == 0)


def one_way_vertices(problem: Problem) -> Proposals:
    if problem.directed:
        yield from _traps(problem, np.arange(problem.n))


def one_way_components(problem: Problem) -> Proposals:
    """Not a part of presolve, since it needs SciPy."""
    if problem.directed:
        from scipy.sparse import coo_array, csgraph

        moves, n = problem.moves, problem.n
        matrix = coo_array((np.ones(len(moves)), tuple(moves.T)), shape=(n, n))
        yield from _traps(problem, csgraph.connected_components(matrix, connection="strong")[1])


def _traps(problem: Problem, group: Ints) -> Proposals:
    """The first group that no move leaves, alone and with a second. Then those never entered."""
    moves = group[problem.moves]
    for sides in moves[moves[:, 0] != moves[:, 1]].T:
        never = np.flatnonzero(np.bincount(sides, minlength=group.max() + 1) == 0)
        traps = [np.flatnonzero(group == name) for name in never[:2]]
        if traps:
            yield "one-way", {"vertices": traps[0], "others": []}
        if len(traps) == 2:
            yield "one-way", {"vertices": traps[0], "others": traps[1]}
