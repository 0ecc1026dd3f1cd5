"""From a written tour to a verdict: lays it out, then asks the checker."""

import math
from bisect import bisect_left
from dataclasses import replace

import numpy as np

from models.checker import find_fault
from models.errors import InputError
from models.formats.text_files import errors_in
from models.formats.tours.written import Notation, Reading, Written, distinct
from models.problem.graph import Ints
from models.problem.layouts import Piece
from models.problem.problem import Problem
from runners._verify.grid_layout import lay_out_grid
from runners._verify.list_layout import lay_out_list
from runners._verify.verdict import Verdict


def judge(written: Written, reading: Reading) -> Verdict:
    with errors_in(written.place):
        return (_judge_flat if written.notation == "flat" else _judge_shaped)(written, reading)


def _judge_shaped(written: Written, reading: Reading) -> Verdict:
    if written.notation == "grid":
        return _checked(lay_out_grid(written, reading), reading)
    verdict = _checked(lay_out_list(written, reading), reading)
    if verdict.fault and not written.in_any_order:
        _refuse_lookalike(written, reading)
    return verdict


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
    is_drawn = bool(problem.symmetry or problem.uncrossed)
    plain = replace(problem, symmetry=None, uncrossed=False) if is_drawn else problem
    fault = find_fault(plain, tour, verdict.name, not reading.route, first_step)
    if fault:
        return replace(verdict, fault=fault, hints=verdict.hints + _hints(verdict, reading))
    closed = problem.closed or not find_fault(
        Problem(problem.name, problem.layout, closed=True), tour, visit_all=False
    )
    is_route = reading.route and not problem.longest
    # Unless the user has said which it is, a tour that can return may be meant either way.
    readings = [problem]
    if closed and not problem.closed and reading.options.closed is None and not is_route:
        readings.insert(0, replace(problem, closed=True))
    faults = [find_fault(p, tour, verdict.name, False, first_step) for p in readings if is_drawn]
    if faults and all(faults):
        return replace(verdict, fault=faults[0], hints=[])
    if faults and faults[0]:
        readings, closed = [problem], False
    is_measured = problem.has_question or not (is_route or reading.on_graph)
    return replace(verdict, problem=readings[0], closed=closed, is_measured=is_measured, hints=[])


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


def _judge_flat(written: Written, reading: Reading) -> Verdict:
    """Bare numbers without rows have several meanings. In the right one, most moves are legal."""
    values, count, board = written.values, len(written.values), reading.board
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
        verdict = _judge_shaped(replace(written, notation=notation, values=shaped), reading)
        if reading.mostly_leaps(verdict.tour):
            return replace(verdict, read_as=read_as)
    raise InputError(
        f"{count} numbers without rows make no tour, as a grid or as a list of squares. "
        "Print a grid with a line for each row, or remove them; "
        "a graph, or a board that is not square, needs --problem"
    )
