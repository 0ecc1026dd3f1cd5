"""From the text of a tour to a verdict: lays each of its meanings out, and asks the checker.

A meaning that is a legal tour wins. If two are, and their verdicts differ, the user has to say
which is meant. If none is, the fault is named in the one that has the most legal moves.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from models.checker import Fault, count_crossings, find_fault, symmetries, turns
from models.errors import InputError
from models.formats.cells import distinct
from models.formats.loading import ProblemOptions, with_options
from models.formats.text_files import decode_text, errors_in
from models.formats.tours import find_tours, has_names, label_namer
from models.formats.written import FIRST_SYMBOL, Reading, Written, meanings
from models.model.solving import Outcome, Status
from models.problem.graph import Ints
from models.problem.layouts import (
    KNIGHT,
    Board,
    NumberedGraph,
    Piece,
    check_board_size,
    chess_name,
    column_index,
)
from models.problem.problem import Problem
from models.problem.reduction import cycle_graph, tour_from_cycle

_ANY_FORM = "a grid, a list of steps, successors or edges"


@dataclass(frozen=True, eq=False)
class TourVerdict:
    """`tour` holds labels, and `step_numbers` what the file calls each step.

    `closed` says that a legal tour can return to its start, and `problem.closed` that this move
    counts as one of its own.
    """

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
    is_measured: bool = False
    hints: list[str] = field(default_factory=list)

    @property
    def name(self) -> Callable[[Any], str]:
        """Words a square as the file does."""
        board = self.problem.board
        if board is None or not self.chess_names:
            return label_namer(self.problem, self.one_based)
        top = board.rows - self.ranks_from_zero
        return lambda label: chess_name((int(label[0]), int(label[1])), top)

    @property
    def board_name(self) -> str:
        problem, board = self.problem, self.problem.board
        if board is None:
            return f"{problem.name} with {problem.n} vertices"
        holes = board.rows * board.columns - board.n
        words = f"{board.rows}x{board.columns}"
        words += f" with {holes} {'hole' if holes == 1 else 'holes'}" if holes else ""
        return words if board.piece == KNIGHT else f"{words}, {board.piece.name}"

    @cached_property
    def measures(self) -> dict[str, Any]:
        problem, tour = self.problem, self.tour
        found: dict[str, Any] = dict.fromkeys(("moves", "turns", "crossings", "symmetries"))
        if self.is_measured:
            found["moves"] = len(tour) - (not problem.closed)
        if self.is_measured and problem.board:
            found["turns"] = len(turns(problem, tour))
            found["crossings"] = count_crossings(problem, tour)
            found["symmetries"] = symmetries(problem, tour)
        return found

    def _measures_in_words(self) -> str:
        *counts, (_, maps) = self.measures.items()
        words = [f"{n} {unit[:-1] if n == 1 else unit}" for unit, n in counts if n is not None]
        if maps is not None:
            words.append(f"{' and '.join(maps) or 'no'} symmetry")
        return f": {', '.join(words)}" if words else ""

    def line(self, route: bool) -> str:
        """Such as `legal, open, 8x8 (lines 1-8: a grid numbered from 1): 63 moves, ...`."""
        source = f"{self.board_name} ({self.written.place}: {self.read_as})"
        if self.fault:
            return f"illegal, {source}: {self.fault.message}"
        source += self._measures_in_words()
        if route:
            jumps = len(self.tour) - 1 + self.problem.closed
            return f"legal, a route of {jumps} {'jump' if jumps == 1 else 'jumps'}, {source}"
        return f"legal, {'closed' if self.closed else 'open'}, {source}"

    def fields(self) -> dict[str, Any]:
        board = self.problem.board
        return {
            "legal": self.fault is None,
            "closed": self.closed,
            "fault": self.fault and self.fault.message,
            "board": self.board_name,
            "rows": board and board.rows,
            "columns": board and board.columns,
            "steps": len(self.tour),
            "read_as": self.read_as,
            "lines": [self.written.first_line, self.written.last_line],
            **self.measures,
        }


def _problem_on(board: Board, options: ProblemOptions) -> Problem:
    return with_options(Problem(f"{board.rows}x{board.columns}", board), options)


def verdicts_on(text: str, reading: Reading) -> list[TourVerdict]:
    verdicts = []
    for written in find_tours(text, reading):
        with errors_in(written.place):
            verdicts.append(_judge(written, reading))
    return verdicts


def with_output_read(outcome: Outcome) -> Outcome:
    """The outcome that an outside program's output stands for. Any other stays as it is."""
    if (output := outcome.output) is None:
        return outcome
    asked = told = output.problem
    if "in" in output.fields:
        graph = cycle_graph(asked)
        layout = NumberedGraph(np.arange(1, graph.n + 1, dtype=np.int32), graph.edge_array)
        told = Problem("the graph", layout, closed=True)

    def verdicts(problem: Problem | None) -> list[TourVerdict]:
        found = verdicts_on(decode_text(output.printed), Reading(problem))
        return [verdict for verdict in found if len(verdict.tour)]  # not an empty board

    try:
        found = verdicts(told)
        fault = next((verdict.fault for verdict in found if verdict.fault), None)
        if fault and told is asked:
            start = asked.start if output.fields & {"row", "row1"} else None
            sized = Problem(asked.name, asked.layout, start=start)
            knows_size = output.fields & {"rows", "columns"}
            if not any(verdict.fault for verdict in verdicts(sized if knows_size else None)):
                reason = (
                    f"its tour is legal, but it was not told all that is asked: {fault.message}"
                )
                return Outcome(Status.UNSUPPORTED, reason=reason)
    except InputError as error:
        return Outcome(Status.GAVE_UP, reason=f"its output: {error}")
    if fault:
        return Outcome(Status.WRONG, reason=fault.message)
    if not found:
        return Outcome(Status.GAVE_UP, reason="its output has no tour, only an empty board")
    if told is asked:
        return Outcome(Status.FOUND, found[0].tour)
    return Outcome(Status.FOUND, asked.layout.labels(tour_from_cycle(asked, found[0].tour - 1)))


def _judge(written: Written, reading: Reading) -> TourVerdict:
    verdicts = []
    for verdict in _verdicts(written, reading):
        if not verdict.fault and not reading.graph:
            return verdict  # on a board, no numbers make a tour in two ways
        verdicts.append(verdict)
    if legal := [verdict for verdict in verdicts if not verdict.fault]:
        for other in legal:
            if other.closed != legal[0].closed:
                both = (
                    f"--read-as {v.written.form} gives '{v.line(False)}'" for v in (legal[0], other)
                )
                raise InputError(f"it can be read in two ways: {', and '.join(both)}")
        return legal[0]
    if not verdicts:
        form = reading.options.read_as or written.form or _ANY_FORM
        raise InputError(
            f"{written.values.size} numbers make no tour as {form}. "
            "Print a grid with a line for each row, or remove them; "
            "a graph, or a board with holes, needs --problem"
        )
    _refuse_lookalike(written, reading)
    best, *others = sorted(verdicts, key=lambda verdict: -verdict.written.share)
    # Far too many vertices, or squares strewn over a large board, are some other form.
    steps, n = len(best.tour), best.problem.n
    is_strewn = best.written.notation == "coordinates" and not reading.problem and 8 < steps < n / 4
    is_odd = steps > n + 1 if reading.graph else is_strewn
    if is_odd and best.written.share <= 0.5 and not reading.options.read_as:
        raise InputError(f"these numbers make no tour as {_ANY_FORM}: say which with --read-as")
    hints = [
        f"--read-as {other.written.form} gives another fault: {other.fault.message}"
        for other in others
        if other.fault and other.written.share > 0.5 and other.written.form != best.written.form
    ]
    return replace(best, hints=best.hints + hints[:1]) if reading.graph else best


def _verdicts(written: Written, reading: Reading) -> Iterator[TourVerdict]:
    """On each meaning in which most moves are legal. A form that is known gets one at least."""
    form = reading.options.read_as or written.form
    likeliest = None
    for meaning in meanings(written, reading):
        if form in ("", meaning.form):
            likeliest = max(likeliest or meaning, meaning, key=lambda each: each.share)
            if meaning.share > 0.5:
                yield _verdict(meaning, reading)
    if form and likeliest and likeliest.share <= 0.5:
        yield _verdict(likeliest, reading)


def _verdict(meaning: Written, reading: Reading) -> TourVerdict:
    lay_out = _lay_out_grid if meaning.notation == "grid" else _lay_out_list
    verdict = _checked(lay_out(meaning, reading), reading)
    if verdict.fault and meaning.form in ("grid", "steps"):
        share = reading.share_of_moves(verdict.tour)
        return replace(verdict, written=replace(meaning, share=share))
    return verdict


def _refuse_lookalike(written: Written, reading: Reading) -> None:
    """What only looks like a list of steps may be a legal tour, and must not be called illegal."""
    steps = written.values
    after = bisect_left(reading.elided, written.first_line)
    is_elided = any(line <= written.last_line + 1 for line in reading.elided[after : after + 1])
    if is_elided and written.notation != "grid":
        raise InputError("'...' stands for steps that were not printed: print the whole list")
    if written.notation == "chess" and len(steps) > 8 and distinct(steps[:, 1]) == 1:
        raise InputError(
            "every number has the same letter before it, so these are no chess squares: "
            "if they are the steps of a grid, print them without the letter"
        )


def _checked(verdict: TourVerdict, reading: Reading) -> TourVerdict:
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
    is_measured = problem.has_question or not (is_route or reading.graph)
    return replace(verdict, problem=readings[0], closed=closed, is_measured=is_measured, hints=[])


def _hints(verdict: TourVerdict, reading: Reading) -> list[str]:
    """The options under which an illegal tour would be legal."""
    problem, tour, board = verdict.problem, verdict.tour, verdict.problem.board
    if len(tour) < 2 or board is None:
        return []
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


def _lay_out_grid(written: Written, reading: Reading) -> TourVerdict:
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
        problem = _problem_on(Board(rows, columns, squares, reading.piece), asked)
    verdict = TourVerdict(
        written,
        problem,
        np.column_stack(np.divmod(visited.astype(np.int32), columns)),
        cells[visited],
        written.words or f"a grid numbered from {first_step}",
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


def _numbering_fault(verdict: TourVerdict, first_step: int) -> Fault | None:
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


def _lay_out_list(written: Written, reading: Reading) -> TourVerdict:
    is_ordered = written.form not in ("successors", "edges")
    steps, move = _unchained(written.values) if is_ordered else (written.values, None)
    returns = is_ordered and len(steps) > 2 and bool((steps[0] == steps[-1]).all())
    steps = steps[:-1] if returns else steps
    problem, chess = reading.problem, written.notation == "chess"
    if problem and reading.graph:
        tour, base = steps, int(reading.options.one_based)
        words = "vertices" if has_names(problem) else "vertex numbers"
    elif chess:
        steps, base = _without_piece_letter(steps), int(steps[:, 0].min() > 0 or bool(problem))
        words = "chess squares" if base else "chess squares with ranks from 0"
        tour = steps - np.array([base, 0], dtype=steps.dtype)
    else:
        base = _base(steps, reading) if written.base is None else written.base
        words, tour = f"ROW,COL from {base}", steps - base
    if problem is None:
        size = written.shape or [max(int(most) + 1, 1) for most in tour.max(axis=0)]
        problem = _problem_on(Board.rectangle(size[0], size[1], reading.piece), reading.options)
    if chess and problem.board:
        tour[:, 0] = problem.board.rows - 1 - tour[:, 0]
    words = written.words or words
    if returns:
        problem, words = replace(problem, closed=True), f"{words}, returning to the start"
    elif written.form == "edges":
        words = f"moves in any order, as {words}"
    numbers = np.arange(len(tour), dtype=np.int32) + written.first_step
    verdict = TourVerdict(
        written, problem, tour, numbers, words, chess, bool(base), chess and not base
    )
    if move is None:
        return verdict if is_ordered or not len(tour) else _in_order(verdict)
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


def _in_order(verdict: TourVerdict) -> TourVerdict:
    """Puts moves into the order of a tour. `verdict.tour` has both ends of each in turn."""
    problem, name = verdict.problem, verdict.name
    ends = list(map(tuple, verdict.tour.tolist())) if problem.board else verdict.tour.tolist()
    moves = list(dict.fromkeys(zip(ends[::2], ends[1::2], strict=True)))
    tails, heads = set(ends[::2]), set(ends[1::2])
    may_turn = verdict.written.form == "edges" and not problem.has_direction
    two_way = may_turn and min(len(tails), len(heads)) < len(moves)
    onward: dict[Any, dict[Any, None]] = {end: {} for end in ends}
    for tail, head in moves + [(head, tail) for tail, head in moves if two_way]:
        onward[tail][head] = None
    loose = [v for v in onward if (len(onward[v]) == 1 if two_way else v not in heads)]

    tour = [(loose or ends)[0]]
    seen, fault = set(tour), None
    while choices := [v for v in onward[tour[-1]] if not (two_way and [v] == tour[-2:-1])]:
        if len(onward[tour[-1]]) > 1 + two_way:
            places = " and to ".join(map(name, choices[:2]))
            fault = Fault(f"moves lead from {name(tour[-1])} to {places}", (len(tour) - 1,))
        if fault or choices[0] == tour[0]:
            break
        tour.append(choices[0])
        if choices[0] in seen:
            break  # the checker names the square that is visited twice
        seen.add(choices[0])
    returns = bool(choices) and choices[0] == tour[0] and not fault
    if not fault and len(seen) == len(tour) < len(onward):
        other = next(v for v in onward if v not in seen)
        piece = f"a cycle of {len(tour)}" if returns else f"a path of {len(tour)}"
        fault = Fault(
            f"the moves fall apart: {piece} from {name(tour[0])} does not reach {name(other)}"
        )
    problem = replace(problem, closed=problem.closed or returns)
    orders = [np.array(tour), np.array(tour[::-1])] if two_way else [np.array(tour)]
    orders = [_turned_round(order, problem) for order in orders] if returns else orders
    fitting = (order for order in orders if len(orders) > 1 and not find_fault(problem, order))
    numbers = np.arange(1, len(tour) + 1)
    steps = orders[0] if fault else next(fitting, orders[0])
    return replace(verdict, problem=problem, tour=steps, step_numbers=numbers, fault=fault)


def _turned_round(cycle: Ints, problem: Problem) -> Ints:
    """A cycle of moves has no first step, and begins where the start, the end or a clue says."""
    for vertex, step in [(problem.start, 0), (problem.end, -1), *problem.given_steps.items()]:
        if vertex is not None:
            is_there = cycle == problem.layout.labels(np.array([vertex]))
            at = is_there.reshape(len(cycle), -1).all(axis=1).argmax()
            return np.roll(cycle, step - at, axis=0)
    return cycle
