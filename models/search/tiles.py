"""Very large rectangles, solved block by block and joined by swapping two moves.

The rectangle is halved until its parts are blocks. Every part but one has an even number of
squares, and gets a closed tour. On an odd board the part that holds the start is odd, and gets an
open tour. No tour is stored: each distinct block is put to backtracking during the run. Equal parts
are toured once, so the number of joins grows with the logarithm of the sides, and each join is a
few passes over an array.

Source       in the spirit of Parberry 1997, doi:10.1016/S0166-218X(96)00010-8
"""

import random
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import count

import numpy as np

from models import GaveUp, Problem, Run, Unsupported, tour_model
from models.problem.graph import Ints
from models.problem.layouts import KNIGHT, Board
from models.search.backtracking import backtracking
from models.search.walking import TEXTBOOK_ORDER

Square = tuple[int, int]
Move = tuple[Square, Square]

_SHORTEST_SIDE = 6
# A search that goes wrong early stays wrong, so it is cut short and begun in another move order.
_NODES_OF_AN_ATTEMPT = 300


@tour_model(statistics=("blocks_solved", "joins"))
def tiles(problem: Problem, run: Run) -> Ints:
    """Very large rectangles, solved block by block and joined."""
    if fault := _why_not(problem):
        raise Unsupported(fault)
    board = problem.layout
    assert isinstance(board, Board)
    backwards = problem.end is not None
    first = problem.end if backwards else problem.start
    start = 0 if first is None else int(board.cells[first])

    run.built()
    halving = _Halving(board.columns, partial(_block_tour, seed=run.seed))
    if board.n % 2:
        cells = halving.tour(board.rows, board.columns, divmod(start, board.columns))
    else:
        cells = _beginning_at(halving.tour(board.rows, board.columns, None), start)
    run.record(blocks_solved=halving.blocks_solved, joins=halving.joins)
    return board.vertex_grid().ravel().take(cells[::-1] if backwards else cells)


def can_tile(problem: Problem) -> bool:
    return not _why_not(problem)


def _block_tour(rows: int, columns: int, start: Square | None, seed: int) -> Ints:
    def vertex(square: Square) -> int:
        return square[0] * columns + square[1]

    block = Problem(
        f"{rows}x{columns}",
        Board.rectangle(rows, columns),
        closed=start is None,
        start=None if start is None else vertex(start),
        required_edges=tuple((vertex(a), vertex(b)) for a, b in _seam_moves(rows, columns)),
    )
    rng = random.Random(seed)
    for attempt in count():
        moves = tuple(rng.sample(TEXTBOOK_ORDER, 8))
        nodes = _NODES_OF_AN_ATTEMPT + attempt
        with suppress(GaveUp):
            for tour in backtracking(block, Run(), moves=moves, max_nodes=nodes, prune=True):
                return block.layout.labels(np.array(tour))
            break
    # A block without a tour says nothing about the board.
    raise GaveUp(f"the block {block.title()} has no tour")


def _why_not(problem: Problem) -> str | None:
    board = problem.board
    if board is None or board.has_holes or board.piece != KNIGHT:
        return "it takes only a knight on a whole rectangle"
    if min(board.rows, board.columns) < _SHORTEST_SIDE:
        return f"it needs both sides to be at least {_SHORTEST_SIDE}"
    if problem.required_edges or problem.has_direction:
        return "it cannot keep to required moves"
    if problem.start is not None and problem.end is not None:
        return "it cannot choose both where the tour starts and where it ends"
    if board.n % 2 and problem.closed:
        return "it builds no closed tour on an odd number of squares"
    given = problem.start if problem.end is None else problem.end
    if board.n % 2 and given is not None and board.cells[given] % 2:
        return "on an odd number of squares, it starts and ends only on the corners' colour"
    return None


# The squares of a block's tour that holds the seam moves: open from the square, or else closed.
BlockTour = Callable[[int, int, Square | None], Ints]


class _Halving:
    """A tour lists cells, `row * board_columns + column`, so that one addition moves it."""

    def __init__(self, board_columns: int, block_tour: BlockTour) -> None:
        self.blocks_solved = 0
        self.joins = 0
        self._board_columns = board_columns
        self._block_tour = block_tour
        self._tours: dict[tuple[int, int, Square | None], Ints] = {}

    def tour(self, rows: int, columns: int, start: Square | None) -> Ints:
        """A tour of the rectangle at the board's top left: open from `start`, or else closed."""
        key = rows, columns, start
        if key not in self._tours:
            is_block = max(rows, columns) < 2 * _SHORTEST_SIDE
            self._tours[key] = self._block(*key) if is_block else self._joined(*key)
        return self._tours[key]

    def _block(self, rows: int, columns: int, start: Square | None) -> Ints:
        self.blocks_solved += 1
        row, column = self._block_tour(rows, columns, start).astype(np.int32).T
        cells: Ints = row * self._board_columns + column
        return cells

    def _joined(self, rows: int, columns: int, start: Square | None) -> Ints:
        start_row, start_column = start or (0, 0)
        if rows >= 2 * _SHORTEST_SIDE:
            down, right = _cut(rows, start_row), 0
            first_shape, seam, seam_at = (down, columns), _STACKED, (down, columns)
        else:
            down, right = 0, _cut(columns, start_column)
            first_shape, seam, seam_at = (rows, right), _SIDE_BY_SIDE, (0, right)
        starts_beyond = start_row >= down and start_column >= right
        first_start = None if starts_beyond else start
        second_start = (start_row - down, start_column - right) if starts_beyond else None

        first = self.tour(*first_shape, first_start)
        second = self.tour(rows - down, columns - right, second_start) + self._cell((down, right))
        before = self._cells(_shifted(seam.before, *seam_at))
        beyond = self._cells(_shifted(seam.beyond, *seam_at))
        self.joins += 1
        if starts_beyond:
            return _splice(second, beyond, first, before)
        return _splice(first, before, second, beyond)

    def _cell(self, square: Square) -> int:
        return square[0] * self._board_columns + square[1]

    def _cells(self, move: Move) -> tuple[int, int]:
        return self._cell(move[0]), self._cell(move[1])


def _cut(length: int, start: int) -> int:
    """The length of the first part. One part is even, and an odd part holds position `start`."""
    even_part = length // 4 * 2
    return length - even_part if start < length - even_part else even_part


# Where two neighbouring tours are joined, and how.
#
# Take a move a-b of one tour and a move c-d of the other, such that a-c and b-d are knight's moves
# too. Swapping the first two moves for the other two leaves one tour.
#
# Every block's tour is made to hold one such move for each of its four sides. No two of them share
# a square, and each is used at most once, so a joined tour still holds those along its outside.


@dataclass(frozen=True)
class _Seam:
    """The moves a-b and c-d. Squares count from the first row and column beyond the seam."""

    before: Move
    beyond: Move


# Between a left and a right part, at the top; and between an upper and a lower part, at the right.
_SIDE_BY_SIDE = _Seam(before=((0, -1), (2, -2)), beyond=((1, 1), (3, 0)))
_STACKED = _Seam(before=((-1, -1), (-2, -3)), beyond=((1, -2), (0, -4)))


def _shifted(move: Move, down: int, right: int) -> Move:
    (row, column), (other_row, other_column) = move
    return (row + down, column + right), (other_row + down, other_column + right)


def _seam_moves(rows: int, columns: int) -> list[Move]:
    """The moves that a block must hold: for its left, right, upper and lower side."""
    return [
        _SIDE_BY_SIDE.beyond,
        _shifted(_SIDE_BY_SIDE.before, 0, columns),
        _shifted(_STACKED.beyond, 0, columns),
        _shifted(_STACKED.before, rows, columns),
    ]


def _splice(tour: Ints, move: tuple[int, int], cycle: Ints, cycle_move: tuple[int, int]) -> Ints:
    """Puts a closed tour in the place of one move of `tour`, which keeps its start."""
    (a, b), (c, d) = move, cycle_move
    at = _place(tour, a)
    if tour[at - 1] == b:
        at, c, d = (at - 1) % len(tour), d, c
    entry = _place(cycle, c)
    if cycle[entry - 1] != d:
        cycle, entry = cycle[::-1], len(cycle) - 1 - entry
    return np.concatenate([tour[: at + 1], cycle[entry:], cycle[:entry], tour[at + 1 :]])


def _beginning_at(cycle: Ints, cell: int) -> Ints:
    return np.roll(cycle, -_place(cycle, cell))


def _place(tour: Ints, cell: int) -> int:
    return int((tour == cell).argmax())
