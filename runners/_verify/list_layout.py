"""Puts a list of steps on its board: how large that is, and what the squares count from."""

from dataclasses import replace

import numpy as np

from models.checker import Fault, find_fault
from models.formats.tours.writing import has_names
from models.formats.tours.written import Reading, Written
from models.problem.graph import Ints
from models.problem.layouts import Board, column_index
from models.problem.problem import Problem
from runners._verify.move_order import in_order
from runners._verify.verdict import Verdict, problem_on


def lay_out_list(written: Written, reading: Reading) -> Verdict:
    steps, move = (written.values, None) if written.in_any_order else _unchained(written.values)
    returns = len(steps) > 2 and bool((steps[0] == steps[-1]).all()) and not written.in_any_order
    steps = steps[:-1] if returns else steps
    problem, chess = reading.problem, written.notation == "chess"
    if problem and problem.board is None:
        tour, read_as, base = (
            steps,
            "vertices" if has_names(problem) else "vertex numbers",
            int(reading.options.one_based),
        )
    else:
        if chess:
            steps, base = _without_piece_letter(steps), int(steps[:, 0].min() > 0 or bool(problem))
            read_as = "chess squares" if base else "chess squares with ranks from 0"
            tour = steps - np.array([base, 0], dtype=steps.dtype)
        else:
            base = _base(steps, reading) if written.base is None else written.base
            read_as, tour = f"ROW,COL from {base}", steps - base
        if problem is None:
            rows, columns = (max(int(most) + 1, 1) for most in tour.max(axis=0))
            problem = problem_on(Board.rectangle(rows, columns, reading.piece), reading.options)
        if chess and problem.board:
            tour[:, 0] = problem.board.rows - 1 - tour[:, 0]
    if returns:
        problem, read_as = replace(problem, closed=True), f"{read_as}, returning to the start"
    numbers = np.arange(len(tour), dtype=np.int32) + written.first_step
    verdict = Verdict(
        written, problem, tour, numbers, read_as, chess, bool(base), chess and not base
    )
    if move is None:
        return in_order(verdict) if written.in_any_order else verdict
    plain = Problem(problem.name, problem.layout)
    fault = find_fault(plain, tour[: move + 1], verdict.name, False, written.first_step)
    ended = verdict.name(tour[min(move, len(tour) - 1)])
    message = f"move {move + 1} does not start at {ended}, where move {move} ended"
    return replace(verdict, fault=fault or Fault(message, (min(move, len(tour) - 1),)))


def _unchained(steps: Ints) -> tuple[Ints, int | None]:
    """Moves written as `from to` name each square twice. Gives the first move that does not fit."""
    if len(steps) < 4 or len(steps) % 2:
        return steps, None
    ends, origins = steps[1:-1:2], steps[2::2]
    fits = (ends == origins).reshape(len(ends), -1).all(axis=1)
    if fits.mean() <= 0.5:
        return steps, None
    broken = None if fits.all() else int(fits.argmin()) + 1
    return np.concatenate([steps[:1], steps[1::2]]), broken


def _without_piece_letter(steps: Ints) -> Ints:
    """NF3 and nf3 are on the f file, unless the board has other files of two letters."""
    files = steps[:, 1]
    with_letter = (files >= column_index("na")) & (files <= column_index("nz"))
    if not with_letter.any() or not (with_letter | (files < 26)).all():
        return steps
    return np.column_stack([steps[:, 0], files % 26])


def _base(steps: Ints, reading: Reading) -> int:
    """A whole tour shows whether it counts from 0 or from 1. A route does not."""
    if reading.options.one_based or reading.route:
        return int(reading.options.one_based)
    if board := reading.board:
        # A rim of holes catches the steps that are off the board.
        is_square = np.pad(board.vertex_grid() >= 0, 1)
        rim = np.array(is_square.shape, dtype=np.int32) - 1
        from_zero = is_square[*(steps.clip(-1, rim - 1) + 1).T].sum()
        return int(is_square[*steps.clip(0, rim).T].sum() > from_zero)
    # One step off the edge of a board that counts from 1 does not make it count from 0.
    on_edge = np.count_nonzero((steps <= 0).any(axis=1))
    return int(on_edge == 0 or (on_edge == 1 and len(steps) > 8))
