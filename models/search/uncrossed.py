"""The longest uncrossed path of a small board: grows every path, move by move.

This is a part of branch-and-bound. A path that may not cross itself walls off most of the board
as it goes, so it is given up as soon as too few squares are within its reach to beat the longest
so far. That bound is far stronger than any on a set of separate moves.

A set of squares is one word, with bit `row * columns + column` for each. A move is told by its
lower bit and its *shift*, the distance to its other bit. A piece has at most four shifts, so a set
of moves is four words, and one step of a flood fill is eight shifts of a word.
"""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from models.kernels.compiling import Int64Rows, Int64s, Kernels, array_of, inner
from models.problem import geometry
from models.problem.layouts import Board
from models.problem.problem import Problem
from models.search.turns import Incumbent, Turns

kernel = Kernels("the search for uncrossed paths", seconds=1)

MoveSets = Annotated[NDArray[np.int64], array_of(np.int64, 3)]

_BITS = 64
_SHIFTS = 4
# A row of the stack begins with the moves that are still open. Then come the path's square, the
# next move to try from it, and the squares that it has not visited.
_SQUARE, _NEXT, _UNVISITED = range(_SHIFTS, _SHIFTS + 3)
_NODES_OF_A_TURN = 20_000
_WORK_OF_A_NODE = 7


def can_grow(problem: Problem) -> bool:
    board, asked = problem.board, problem.constraints
    if board is None or board.rows * board.columns > _BITS:
        return False
    return asked - {"start"} == {"uncrossed", "longest"}


def growing_turns(problem: Problem, incumbent: Incumbent) -> Turns:
    """Ends when no path is longer than the incumbent."""
    board = problem.board
    assert board
    shifts, moves, crossers = _moves_as_bits(problem, board)
    squares = np.bitwise_or.reduce(np.int64(1) << board.cells.astype(np.int64))
    vertex_at = board.vertex_grid().ravel()
    stack = np.zeros((board.n + 1, _UNVISITED + 1), np.int64)
    for start in _unlike_starts(board) if problem.start is None else [problem.start]:
        square = np.int64(board.cells[start])
        stack[0] = *moves, square, 0, squares & ~(np.int64(1) << square)
        length = 0
        while length >= 0:
            longest = 0 if incumbent.costs is None else board.n - 1 - incumbent.costs[0]
            length, nodes = _grow(shifts, crossers, stack, length, longest, _NODES_OF_A_TURN)
            if length > longest:
                incumbent.consider(vertex_at[stack[: length + 1, _SQUARE]])
            yield _WORK_OF_A_NODE * nodes
    return None


def _moves_as_bits(problem: Problem, board: Board) -> tuple[Int64s, Int64s, MoveSets]:
    """The shifts; the set of all moves; and, by shift and lower bit, those that cross a move."""
    lower, upper = np.sort(board.cells[problem.graph.edge_array].astype(np.int64), axis=1).T
    distinct, kind = np.unique(upper - lower, return_inverse=True)
    bits = np.int64(1) << lower
    moves, crossers = np.zeros(_SHIFTS, np.int64), np.zeros((_SHIFTS, _BITS, _SHIFTS), np.int64)
    np.bitwise_or.at(moves, kind, bits)
    pairs = geometry.crossing_pairs(board, problem.graph)
    one, other = np.concatenate([pairs, pairs[:, ::-1]]).T
    np.bitwise_or.at(crossers, (kind[one], lower[one], kind[other]), bits[other])
    return np.pad(distinct, (0, _SHIFTS - len(distinct))), moves, crossers


def _unlike_starts(board: Board) -> list[int]:
    """One of each set of squares that the board's symmetries take onto each other."""
    least = np.arange(board.n)
    for symmetry in 2 * list(geometry.SYMMETRIES):
        if (images := geometry.vertex_images(board, symmetry)) is not None:
            least = np.minimum(least, least[images])
    starts: list[int] = np.unique(least).tolist()
    return starts


@kernel
def _grow(
    shifts: Int64s, crossers: MoveSets, stack: Int64Rows, length: int, longest: int, most_nodes: int
) -> tuple[int, int]:
    """Goes on from the path of `length` moves in the stack, and returns its length and the nodes.

    It stops at a path of more than `longest` moves, after `most_nodes`, or with -1 at the end.
    """
    nodes = 0
    while 0 <= length <= longest and nodes < most_nodes:
        move, square = stack[length, _NEXT], stack[length, _SQUARE]
        if move == 2 * _SHIFTS:
            length -= 1
            continue
        stack[length, _NEXT] += 1
        kind = move >> 1
        onward = square - shifts[kind] if move & 1 else square + shifts[kind]
        lower, unvisited = min(square, onward), stack[length, _UNVISITED]
        if lower < 0 or not stack[length, kind] >> lower & 1 or not unvisited >> onward & 1:
            continue
        nodes += 1
        row = length + 1
        for other in range(_SHIFTS):
            stack[row, other] = stack[length, other] & ~crossers[kind, lower, other]
        stack[row, _SQUARE], stack[row, _NEXT] = onward, 0
        stack[row, _UNVISITED] = unvisited & ~(1 << onward)
        if _can_make(shifts, stack, row, longest + 1 - row):
            length = row
    return length, nodes


@inner
def _can_make(shifts: Int64s, stack: Int64Rows, row: int, moves: int) -> bool:
    """Whether enough squares are within reach for so many more moves."""
    unreached, newest = stack[row, _UNVISITED], 1 << stack[row, _SQUARE]
    while moves > 0 and newest:
        around = 0
        for kind in range(_SHIFTS):
            around |= (newest & stack[row, kind]) << shifts[kind]
            around |= (newest >> shifts[kind]) & stack[row, kind]
        newest = around & unreached
        unreached ^= newest
        uncounted = newest
        while uncounted:
            uncounted &= uncounted - 1
            moves -= 1
    return moves <= 0
