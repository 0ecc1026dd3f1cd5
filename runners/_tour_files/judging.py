"""From a written tour to a verdict: infers the board, then asks the checker."""

import math
import re
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from models._checker import Fault, find_fault
from models._errors import InputError
from models._problems.graph import Ints
from models._problems.layouts import Board, check_board_size
from models._problems.loading import ProblemOptions, with_options
from models._problems.notation import chess_name, column_index
from models._problems.piece import Piece
from models._problems.problem import Problem
from runners._present.tour_text import label_namer
from runners._tour_files.written import FIRST_SYMBOL, Notation, Reading, Written, distinct


@dataclass(frozen=True, eq=False)
class Verdict:
    """`tour` holds labels, and `step_numbers` what the file calls each step."""

    written: Written
    problem: Problem
    tour: Ints
    step_numbers: Ints
    read_as: str
    chess_names: bool
    one_based: bool
    ranks_from_zero: bool = False
    fault: Fault | None = None
    closed: bool = False
    hints: list[str] = field(default_factory=list)

    @property
    def name(self) -> Callable[[Any], str]:
        """Words a square as the file does."""
        board = self.problem.board
        if board is None or not self.chess_names:
            return label_namer(self.problem, self.one_based)
        top = board.rows - self.ranks_from_zero
        return lambda label: chess_name((int(label[0]), int(label[1])), top)


def judge(written: Written, reading: Reading, options: ProblemOptions, from_zero: bool) -> Verdict:
    """`from_zero` says that coordinates count from 0, whatever the options say."""
    try:
        if written.notation == "flat":
            return _judge_flat(written, reading, options)
        if written.notation == "grid":
            return _checked(_lay_out_grid(written, reading, options), reading)
        verdict = _checked(_lay_out_list(written, reading, options, from_zero), reading)
        if verdict.fault:
            _refuse_lookalike(written, reading)
        return verdict
    except InputError as error:
        raise InputError(f"{written.place}: {error}") from None


def _refuse_lookalike(written: Written, reading: Reading) -> None:
    """What only looks like a list of steps may be a legal tour, and must not be called illegal."""
    steps = written.values
    after = bisect_left(reading.elided, written.first_line)
    if any(line <= written.last_line + 1 for line in reading.elided[after : after + 1]):
        raise InputError("'...' stands for steps that were not printed: print the whole list")
    if len(steps) < 9 or reading.on_graph:
        return
    if written.notation == "chess" and distinct(steps[:, 1]) == 1:
        raise InputError(
            "every number has the same letter before it, so these are no chess squares: "
            "if they are the steps of a grid, print them without the letter"
        )
    if len(steps) % 2 == 0:
        origins, ends = steps[::2], steps[1::2]
        # Between two moves of a true list lies a move, or the same square again.
        follows = reading.leaps(ends[:-1], origins[1:]) | (ends[:-1] == origins[1:]).all(axis=1)
        if follows.mean() < 0.5 and reading.leaps(origins, ends).mean() > 0.9:
            key = np.array([2**32, 1])
            if np.isin(ends @ key, origins @ key).mean() > 0.75:
                raise InputError(
                    "these are moves that do not follow each other, as in a table of successors: "
                    "print them in the order of the tour"
                )


def _checked(verdict: Verdict, reading: Reading) -> Verdict:
    if verdict.fault:
        return verdict
    problem, tour = verdict.problem, verdict.tour
    first_step = int(verdict.step_numbers[0]) if len(tour) else 1
    fault = find_fault(problem, tour, verdict.name, not reading.route, first_step)
    if fault:
        return replace(verdict, fault=fault, hints=verdict.hints + _hints(verdict, reading))
    closed = problem.closed or not find_fault(
        Problem(problem.name, problem.layout, closed=True), tour, visit_all=False
    )
    return replace(verdict, closed=closed, hints=[])


def _hints(verdict: Verdict, reading: Reading) -> list[str]:
    """The options under which an illegal tour would be legal."""
    problem, tour, board = verdict.problem, verdict.tour, verdict.problem.board
    if len(tour) < 2:
        return []
    if board is None:
        shifted = find_fault(problem, tour + 1, visit_all=not reading.route)
        return [] if shifted else ["it is legal with 1 added to each vertex, as the graph counts"]
    leap = Piece(*sorted(np.abs(tour[1].astype(np.int64) - tour[0]).tolist()))
    if leap != board.piece and leap.long:
        other = replace(problem, layout=replace(board, piece=leap))
        if not find_fault(other, tour, visit_all=not reading.route):
            return [f"it is legal with --piece {leap.short},{leap.long}"]
    if reading.problem and verdict.written.notation == "coordinates":
        if not find_fault(problem, tour[:, ::-1], visit_all=not reading.route):
            return ["it is legal with the coordinates swapped; they are read as ROW,COL"]
        if not verdict.one_based and not find_fault(problem, tour - 1, visit_all=not reading.route):
            return ["it is legal with --one-based"]
    is_list = verdict.written.notation != "grid"
    if is_list and not reading.problem and not find_fault(problem, tour, visit_all=False):
        return ["if the board has holes, give it with --problem; for a route, use --route"]
    return []


def _problem_on(board: Board, options: ProblemOptions) -> Problem:
    return with_options(Problem(f"{board.rows}x{board.columns}", board), options)


def _lay_out_grid(written: Written, reading: Reading, options: ProblemOptions) -> Verdict:
    rows, columns = written.values.shape
    check_board_size(rows, columns)
    cells = written.values.ravel()
    is_hole, hints = _holes(cells, reading)
    given = reading.problem.board if reading.problem else None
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
        problem = _problem_on(Board(rows, columns, squares, reading.piece), asked)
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
    hole = reading.hole or ""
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


def _lay_out_list(
    written: Written, reading: Reading, options: ProblemOptions, from_zero: bool
) -> Verdict:
    steps, move = _unchained(written.values)
    returns = len(steps) > 2 and bool((steps[0] == steps[-1]).all())
    steps = steps[:-1] if returns else steps
    problem, chess = reading.problem, written.notation == "chess"
    if problem and problem.board is None:
        tour, read_as, base = steps, "vertex numbers", 0
    else:
        if chess:
            steps, base = _without_piece_letter(steps), int(steps[:, 0].min() > 0 or bool(problem))
            read_as = "chess squares" if base else "chess squares with ranks from 0"
            tour = steps - np.array([base, 0], dtype=steps.dtype)
        else:
            base = 0 if from_zero else _base(steps, reading, options)
            read_as, tour = f"ROW,COL from {base}", steps - base
        if problem is None:
            rows, columns = (max(int(most) + 1, 1) for most in tour.max(axis=0))
            problem = _problem_on(Board.rectangle(rows, columns, reading.piece), options)
        if chess and problem.board:
            tour[:, 0] = problem.board.rows - 1 - tour[:, 0]
    if returns:
        problem, read_as = replace(problem, closed=True), f"{read_as}, returning to the start"
    numbers = np.arange(len(tour), dtype=np.int32) + written.first_step
    verdict = Verdict(
        written, problem, tour, numbers, read_as, chess, bool(base), chess and not base
    )
    if move is None:
        return verdict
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


def _base(steps: Ints, reading: Reading, options: ProblemOptions) -> int:
    """A whole tour shows whether it counts from 0 or from 1. A route does not."""
    if options.one_based or reading.route:
        return int(options.one_based)
    board = reading.problem.board if reading.problem else None
    if board:
        # A rim of holes catches the steps that are off the board.
        is_square = np.pad(board.vertex_grid() >= 0, 1)
        rim = np.array(is_square.shape, dtype=np.int32) - 1
        from_zero = is_square[*(steps.clip(-1, rim - 1) + 1).T].sum()
        return int(is_square[*steps.clip(0, rim).T].sum() > from_zero)
    # One step off the edge of a board that counts from 1 does not make it count from 0.
    on_edge = np.count_nonzero((steps <= 0).any(axis=1))
    return int(on_edge == 0 or (on_edge == 1 and len(steps) > 8))


def _judge_flat(written: Written, reading: Reading, options: ProblemOptions) -> Verdict:
    """Bare numbers without rows have several meanings. In the right one, most moves are legal."""
    values, count = written.values, len(written.values)
    board = reading.problem.board if reading.problem else None
    rows, columns = (board.rows, board.columns) if board else (math.isqrt(count),) * 2
    meanings: list[tuple[str, Notation, Ints]] = []
    if rows * columns == count:
        meanings.append(("a grid, row after row", "grid", values.reshape(rows, columns)))
    if count and (board or rows * columns == count - (values[0] == values[-1])):
        squares = np.column_stack(np.divmod(values - (values.min() > 0), columns))
        meanings.append(("squares numbered row after row", "coordinates", squares))
    if count % 2 == 0 and 0 < distinct(values) < count and abs(values).max() < 2000:
        meanings.append(("ROW COL ROW COL ...", "coordinates", values.reshape(-1, 2)))
    for read_as, notation, shaped in meanings:
        verdict = judge(replace(written, notation=notation, values=shaped), reading, options, False)
        if reading.mostly_leaps(verdict.tour):
            return replace(verdict, read_as=read_as)
    raise InputError(
        f"{count} numbers without rows make no tour, as a grid or as a list of squares. "
        "Print a grid with a line for each row, or remove them; "
        "a graph, or a board that is not square, needs --problem"
    )
