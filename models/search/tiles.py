"""Very large rectangles, solved block by block and joined by swapping two moves.

No tour is stored: each distinct block is put to backtracking during the run. The work is in
models/kernels/tiles.

Source       in the spirit of Parberry 1997, doi:10.1016/S0166-218X(96)00010-8
"""

import random
from contextlib import suppress
from functools import partial
from itertools import count

import numpy as np

from models import GaveUp, Problem, Run, Unsupported, tour_model
from models.kernels.tiles.halving import SHORTEST_SIDE, Halving
from models.kernels.tiles.seams import Square, beginning_at, seam_moves
from models.problem.graph import Ints
from models.problem.layouts import KNIGHT, Board
from models.search.backtracking import backtracking
from models.search.walking.move_order import TEXTBOOK_ORDER

# A search that goes wrong early stays wrong, so it is cut short and begun in another move order.
_NODES_OF_AN_ATTEMPT = 300


@tour_model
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
    halving = Halving(board.columns, partial(_block_tour, seed=run.seed))
    if board.n % 2:
        cells = halving.tour(board.rows, board.columns, divmod(start, board.columns))
    else:
        cells = beginning_at(halving.tour(board.rows, board.columns, None), start)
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
        required_edges=tuple((vertex(a), vertex(b)) for a, b in seam_moves(rows, columns)),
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
    if min(board.rows, board.columns) < SHORTEST_SIDE:
        return f"it needs both sides to be at least {SHORTEST_SIDE}"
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
