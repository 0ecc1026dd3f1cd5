"""Shows how a file was understood when its board has no tour, since a misreading looks the same."""

import os

from models.formats.tours import format_board
from models.problem.problem import Problem
from runners._terminal.messages import counted, say

_LARGEST_SIDE = 100


def show_board_as_read(problem: Problem, typed: str) -> None:
    board = problem.board
    if board is None or not (typed == "-" or os.path.isfile(os.path.expanduser(typed))):
        return
    size = f"the board as it was read: {board.rows}x{board.columns}, {counted(board.n, 'square')}"
    if max(board.rows, board.columns) > _LARGEST_SIDE:
        say(f"{size}; --picture draws it")
    else:
        say(f"{size} (. a square, # a hole)\n{format_board(problem, board)}")
