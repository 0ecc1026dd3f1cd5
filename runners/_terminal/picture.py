"""`--picture FILE`: what can be drawn, and saving it. matplotlib is imported only to draw."""

import os
from collections.abc import Iterable
from pathlib import Path

from models.checker import Fault
from models.errors import InputError
from models.problem.graph import Ints
from models.problem.problem import Problem

_FORMATS = (".svg", ".png", ".pdf")
MAX_SQUARES = 250_000
MAX_SIDE = 1_000
MAX_GRAPH_VERTICES = 1_000


def check_picture_path(
    path: str | Path, problem: Problem | None, inputs: Iterable[str | Path] = ()
) -> None:
    """Raises InputError unless the picture can be drawn and written. Call it before any work.

    `inputs` may name the files that the command reads.
    """
    path = Path(path)
    if path.suffix.lower() not in _FORMATS:
        raise InputError(f"the picture '{path}' must end in .svg, .png or .pdf")
    if path.is_dir():
        raise InputError(f"the picture '{path}' is a folder")
    if path.exists() and any(os.path.exists(file) and path.samefile(file) for file in inputs):
        raise InputError(f"the picture '{path}' would overwrite a file that is read: rename it")
    if not path.parent.is_dir():
        raise InputError(f"the picture cannot be saved: there is no folder '{path.parent}'")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise InputError(f"the picture cannot be saved: no permission to write '{path}'")
    if problem is None:
        return
    if board := problem.board:
        if board.rows * board.columns > MAX_SQUARES or max(board.rows, board.columns) > MAX_SIDE:
            raise InputError(
                f"a {board.rows}x{board.columns} board is too large for --picture: "
                f"the limit is {MAX_SQUARES:,} squares, and {MAX_SIDE:,} on a side"
            )
    elif problem.n > MAX_GRAPH_VERTICES:
        raise InputError(
            f"a graph of {problem.n:,} vertices is too large for --picture: "
            f"the limit is {MAX_GRAPH_VERTICES:,}"
        )


def save_picture(
    path: str | Path,
    problem: Problem,
    tour: Ints | None = None,
    *,
    fault: Fault | None = None,
    marked: Iterable[int] = (),
    marked_edges: Iterable[tuple[int, int]] = (),
    title: str | None = None,
    row_zero_at_bottom: bool = False,
    one_based: bool = False,
    step_numbers: Ints | None = None,
    chess_axes: bool = False,
) -> None:
    """`tour` holds labels, and need not be legal. `marked` and `marked_edges` hold vertices.

    The steps are numbered from 1, unless `step_numbers` has a number for each.
    """
    check_picture_path(path, problem)
    from runners._terminal import painting

    if board := problem.board:
        canvas = painting.board_canvas(problem, board, row_zero_at_bottom, one_based, chess_axes)
    else:
        canvas = painting.graph_canvas(problem, tour)
    canvas.mark(list(marked), list(marked_edges))
    if tour is not None and len(tour):
        canvas.draw_tour(tour, problem.closed, fault, step_numbers)
        if problem.has_question and problem.board and not fault:
            answered = painting.show_answer(canvas, problem, problem.board, tour)
            title = f"{title}; {answered}" if title else answered
    else:
        canvas.draw_question(problem)
    canvas.save(Path(path), title, fault.message if fault else None)
