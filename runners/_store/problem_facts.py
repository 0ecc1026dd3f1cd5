"""What a record says of its problem, so that a report needs no problem files."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models.problem.layouts import Board
from models.problem.problem import Problem

MOST_DRAWN_SQUARES = 2500


def problem_facts(problem: Problem) -> dict[str, Any]:
    def label(vertex: int | None) -> tuple[int, ...]:
        vertices = np.array([] if vertex is None else [vertex], dtype=int)
        return tuple(problem.layout.labels(vertices).ravel().tolist())

    any_cycle_serves = problem.constraints <= {"closed", "start"}
    return {
        "vertices": problem.n,
        "closed": problem.closed,
        "objective": problem.objective,
        "start": label(problem.start),
        "end": label(problem.end),
        "cycle_id": replace(problem, closed=True, start=None).digest() if any_cycle_serves else "",
        "board": _board_text(problem.board) if problem.board else "",
    }


def _board_text(board: Board) -> str:
    """The size; and if there are holes, a bit for each square, in hexadecimal."""
    if board.rows * board.columns > MOST_DRAWN_SQUARES:
        return ""
    bits = np.packbits(board.vertex_grid() >= 0).tobytes().hex() if board.has_holes else ""
    return f"{board.rows}x{board.columns} {bits}".strip()


def squares_in(board_text: str) -> NDArray[np.bool_]:
    """A matrix that is false at the holes."""
    size, _, bits = board_text.partition(" ")
    rows, columns = map(int, size.split("x"))
    if not bits:
        return np.ones((rows, columns), dtype=bool)
    squares = np.unpackbits(np.frombuffer(bytes.fromhex(bits), np.uint8), count=rows * columns)
    return squares.reshape(rows, columns).astype(bool)
