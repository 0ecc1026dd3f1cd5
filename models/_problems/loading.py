"""From what the user typed to problems: sizes, ranges of sizes, and the options that apply."""

import re
from dataclasses import dataclass, replace

from models._errors import InputError
from models._problems.layouts import Board, check_board_size
from models._problems.piece import KNIGHT, Piece, parse_piece
from models._problems.problem import Problem

_SIZE = re.compile(r"(-?\d{1,30})(?:\s*[xX×*]\s*(-?\d{1,30}))?")
_RANGE = re.compile(r"(\d{1,30})\.\.(\d{1,30})(?::(\d{1,30}))?")


@dataclass(frozen=True)
class ProblemOptions:
    """The options of a PROBLEM, as typed. None leaves the choice to the problem."""

    closed: bool | None = None
    start: str | None = None
    end: str | None = None
    one_based: bool = False
    piece: str | None = None
    hole: str | None = None


def load_problems(text: str, options: ProblemOptions) -> list[Problem]:
    """The problems that one PROBLEM argument stands for."""
    piece = KNIGHT if options.piece is None else parse_piece(options.piece)
    return [_with_options(problem, options) for problem in _read(text, piece)]


def load_problem(text: str, options: ProblemOptions) -> Problem:
    problems = load_problems(text, options)
    if len(problems) != 1:
        raise InputError(f"'{text}' stands for {len(problems)} problems, and one is needed here")
    return problems[0]


def _read(text: str, piece: Piece) -> list[Problem]:
    if size := _SIZE.fullmatch(text.strip()):
        return [_rectangle(int(size[1]), int(size[2] or size[1]), piece)]
    if sides := _RANGE.fullmatch(text.strip()):
        first, last, step = int(sides[1]), int(sides[2]), int(sides[3] or 1)
        if first > last or step < 1:
            raise InputError(f"the range '{text}' is empty: write it like 5..12 or 10..100:10")
        check_board_size(last, last)
        return [_rectangle(side, side, piece) for side in range(first, last + 1, step)]
    raise InputError(f"'{text}' is not a size such as 8 or 5x6")


def _rectangle(rows: int, columns: int, piece: Piece) -> Problem:
    return Problem(f"{rows}x{columns}", Board.rectangle(rows, columns, piece))


def _with_options(problem: Problem, options: ProblemOptions) -> Problem:
    def vertex(role: str, text: str | None, default: int | None) -> int | None:
        try:
            return default if text is None else problem.layout.parse_vertex(text, options.one_based)
        except InputError as error:
            raise InputError(f"the {role} of {problem.name}: {error}") from None

    return replace(
        problem,
        closed=problem.closed if options.closed is None else options.closed,
        start=vertex("start", options.start, problem.start),
        end=vertex("end", options.end, problem.end),
    )
