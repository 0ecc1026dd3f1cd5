"""Puts a grid on its board: which cells are holes, and whether the numbering is sound."""

import re
from dataclasses import replace
from typing import Any

import numpy as np

from models.checker import Fault, find_fault
from models.errors import InputError
from models.formats.loading import ProblemOptions
from models.formats.tours.written import FIRST_SYMBOL, Reading, Written, distinct
from models.problem.graph import Ints
from models.problem.layouts import Board, check_board_size
from models.problem.problem import Problem
from runners._verify.verdict import Verdict, problem_on


def lay_out_grid(written: Written, reading: Reading) -> Verdict:
    rows, columns = written.values.shape
    check_board_size(rows, columns)
    cells = written.values.ravel()
    is_hole, hints = _holes(cells, reading)
    given, options = reading.board, reading.options
    fits = given is not None and (given.rows, given.columns) == (rows, columns)
    if given and fits:
        is_hole |= (given.vertex_grid().ravel() < 0) & (cells <= 0)
    if is_hole.all() and not given:
        raise InputError("the grid has only holes")

    first_step = _first_step(np.where(is_hole, FIRST_SYMBOL, cells), columns, reading)
    if first_step == 1 and np.count_nonzero((cells == 0) & ~is_hole) == 1:
        hints = ["0 is read as a square not reached; if it is the start, 0 to 1 is not a move"]
    visited = np.flatnonzero((cells >= first_step) & ~is_hole)
    visited = visited[np.argsort(cells[visited], kind="stable")]
    if reading.problem and fits:
        problem = reading.problem
    else:
        squares = np.flatnonzero(~is_hole).astype(np.int32)
        asked = ProblemOptions() if given else options
        problem = problem_on(Board(rows, columns, squares, reading.piece), asked)
    verdict = Verdict(
        written,
        problem,
        np.column_stack(np.divmod(visited.astype(np.int32), columns)),
        cells[visited],
        f"a grid numbered from {first_step}",
        chess_names=not options.one_based,
        one_based=options.one_based,
        hints=hints,
    )
    if given and not fits:
        sizes = f"the grid is {rows}x{columns}, but the board is {given.rows}x{given.columns}"
        return replace(verdict, fault=Fault(sizes), hints=[])
    if fault := _numbering_fault(verdict, first_step):
        # A bad move comes first, if it is made before the numbering goes wrong.
        sound = verdict.tour[: min(fault.steps, default=0) + 1]
        plain = Problem(problem.name, problem.layout)
        earlier = find_fault(plain, sound, verdict.name, False, first_step)
        in_order = verdict.step_numbers[len(sound) - 1] == first_step + len(sound) - 1
        repeats = distinct(verdict.step_numbers) < len(visited)
        return replace(verdict, fault=earlier if earlier and in_order and not repeats else fault)
    return verdict


def _holes(cells: Ints, reading: Reading) -> tuple[Any, list[str]]:
    """Which cells are holes. Any other cell without a step is a square that was not reached."""
    hole = reading.hole
    is_hole = np.zeros(len(cells), dtype=bool)
    names = {value: symbol for symbol, value in reading.symbols.items()}
    hints = []
    for value in np.unique(cells[cells <= 0]).tolist():
        symbol = names.get(value, str(value)) or " "
        by_letter = value <= FIRST_SYMBOL and set(symbol) <= {*hole, "#"}
        option = f"--hole={symbol}" if re.fullmatch(r"[-.\w]+", symbol) else f"--hole='{symbol}'"
        if symbol == hole or by_letter:
            is_hole |= cells == value
        elif reading.problem or reading.route or hole:
            continue
        elif symbol == "...":
            raise InputError("'...' stands for cells that were not printed: print the whole grid")
        elif value <= FIRST_SYMBOL and set(symbol) != {"."}:
            what = "an empty cell" if symbol == " " else f"'{symbol}'"
            raise InputError(
                f"{what} may be a hole or a square that was not reached: "
                f"say {option} if it is a hole, or give the board with --problem"
            )
        elif value or np.count_nonzero(cells == 0) > 1:
            hints.append(f"'{symbol}' is read as a square not reached; for a hole, say {option}")
    return is_hole, hints[:1]


def _first_step(cells: Ints, columns: int, reading: Reading) -> int:
    """A lone 0 is the start, unless it is better explained as the one square not reached."""
    zeros, ones = np.flatnonzero(cells == 0), np.flatnonzero(cells == 1)
    if len(zeros) != 1:
        return 1
    if len(ones) != 1 or ((cells < 0) & (cells > FIRST_SYMBOL)).any():
        return 0
    zero, one = (np.array(divmod(int(place[0]), columns)) for place in (zeros, ones))
    return 0 if reading.route or reading.leaps(zero, one) else 1


def _numbering_fault(verdict: Verdict, first_step: int) -> Fault | None:
    numbers = verdict.step_numbers
    expected = np.arange(first_step, first_step + len(numbers))
    if (numbers == expected).all():
        return None
    missing = np.setdiff1d(expected, numbers)
    repeated = np.flatnonzero(np.diff(numbers) == 0)
    lacks = f"{missing[0]} is missing" if len(missing) else ""
    lacks += f", as are {len(missing) - 1} more" if len(missing) > 2 else ""
    lacks += f", as is {missing[1]}" if len(missing) == 2 else ""
    if len(repeated):
        steps = np.flatnonzero(numbers == numbers[repeated[0]])
        times = "twice" if len(steps) == 2 else f"{len(steps)} times"
        places = " and ".join(verdict.name(verdict.tour[step]) for step in steps[:2])
        message = f"{numbers[steps[0]]} appears {times} (at {places}), and {lacks}"
        return Fault(message, tuple(steps[:2].tolist()))
    after = int((numbers != expected).argmax())
    largest = f"{numbers[-1]} ({verdict.name(verdict.tour[-1])})"
    return Fault(f"{lacks}; the numbers go up to {largest}", (max(after - 1, 0),))
