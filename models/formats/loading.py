"""From what the user typed to problems: sizes, files, families, and the options that apply."""

import difflib
import os
import re
from dataclasses import replace
from functools import partial
from pathlib import Path

from models.errors import InputError, unknown
from models.formats import asp, dimacs, drawing, edge_list, graph6, graphml, tsplib
from models.formats.families import FAMILIES, holey_problems, is_holey
from models.formats.source import ProblemOptions as ProblemOptions
from models.formats.source import Source
from models.formats.text_files import errors_in, read_text, source_name
from models.problem.layouts import KNIGHT, Board, Piece, check_board_size, parse_piece, parse_size
from models.problem.problem import QUESTION_CONSTRAINTS, Problem

_RANGE = re.compile(r"(\d{1,30})\.\.(\d{1,30})(?::(\d{1,30}))?")


def load_problems(text: str, options: ProblemOptions) -> list[Problem]:
    """The problems that one PROBLEM argument stands for."""
    piece = KNIGHT if options.piece is None else parse_piece(options.piece)
    problems = _read(text, piece, options)
    if piece != KNIGHT and not any(p.board or getattr(p.layout, "shape", ()) for p in problems):
        raise InputError(f"--piece needs a board, and {text} gives a graph's edges")
    return [with_options(problem, options) for problem in problems]


def load_problem(text: str, options: ProblemOptions) -> Problem:
    problems = load_problems(text, options)
    if len(problems) != 1:
        hint = f"; pick one as '{text}#1'" if problems[0].name.endswith("#1") else ""
        raise InputError(
            f"'{text}' stands for {len(problems)} problems, and one is needed here{hint}"
        )
    return problems[0]


def _read(text: str, piece: Piece, options: ProblemOptions) -> list[Problem]:
    if size := parse_size(text):
        return [Problem("{}x{}".format(*size), Board.rectangle(*size, piece))]
    if sides := _RANGE.fullmatch(text.strip()):
        return _square_boards(range(int(sides[1]), int(sides[2]) + 1), int(sides[3] or 1), piece)
    if is_holey(text):
        return holey_problems(text, piece)
    # A shell leaves ~ alone in an experiment file, and on Windows.
    path = os.path.expanduser(text)
    read = partial(read_problems, piece=piece, hole=options.hole, directed=options.directed)
    if os.path.isdir(path):
        return [problem for file in problem_files(path) for problem in read(file)]
    if path == "-" or os.path.exists(path):
        return read(path)
    file, _, number = path.rpartition("#")
    if number.isdecimal() and os.path.isfile(file):
        problems = read(file)
        if not 0 < int(number[:20]) <= len(problems):
            raise InputError(f"{text}: the graphs of this file are #1 to #{len(problems)}")
        return [problems[int(number) - 1]]
    family, colon, settings = "".join(text.lower().split()).partition(":")
    if family in FAMILIES:
        with errors_in(text):
            return list(FAMILIES[family](settings, piece))
    if colon and len(family) > 1 and family.isalpha():
        raise unknown("family", family, ["holey", *FAMILIES])
    raise InputError(
        f"'{text}' is neither a size such as 8 or 5x6, nor a file or folder{_near_miss(path)}"
    )


def _square_boards(sides: range, step: int, piece: Piece) -> list[Problem]:
    if not sides or step < 1:
        raise InputError("the range of sizes is empty: write it like 5..12 or 10..100:10")
    sides = sides[::step]
    check_board_size(sides[0], sides[0])
    # The boards share one array, or 1..2000 would take 10 GB.
    cells = Board.rectangle(sides[-1], sides[-1]).cells
    return [Problem(f"{n}x{n}", Board(n, n, cells[: n * n], piece)) for n in sides]


def _near_miss(path: str) -> str:
    folder, name = os.path.split(path)
    try:
        near = difflib.get_close_matches(name, os.listdir(folder or "."), n=1, cutoff=0.7)
    except (OSError, ValueError):
        return ""
    return f"; did you mean '{os.path.join(folder, near[0])}'?" if near else ""


def with_options(problem: Problem, options: ProblemOptions) -> Problem:
    if options.directed and not problem.directed:
        raise InputError(f"--directed is for a file of edges, and {problem.name} has no direction")

    def vertex(role: str, text: str | None, default: int | None) -> int | None:
        with errors_in(f"the {role} of {problem.name}"):
            return default if text is None else problem.layout.parse_vertex(text, options.one_based)

    return replace(
        problem,
        closed=problem.closed if options.closed is None else options.closed,
        start=vertex("start", options.start, problem.start),
        end=vertex("end", options.end, problem.end),
        **{
            name: asked
            for name in QUESTION_CONSTRAINTS
            if (asked := getattr(options, name)) is not None
        },
    )


# Problems from files and folders. A file's kind is told by what it holds, not by its name.


# Each gives a file's problems, or none if the file is not in its format. The last takes any text.
FORMATS = (
    graphml.read,
    tsplib.read,
    dimacs.read,
    asp.read,
    graph6.read,
    edge_list.read,
    drawing.read,
)

# What lies beside problems in a folder. Any other file must be one, or a typo would lose it.
_NOT_A_PROBLEM = re.compile(
    r"(\.|~\$|readme|licen[cs]e|copying).*|thumbs\.db|.*~"
    r"|.*\.(tour|sol|md|rst|html|tex|pdf|png|svg|jpe?g|jsonl?|toml|ini|py|sh|log|bak|zip|cnf)(\.gz)?",
    re.I,
)


def read_problems(path: str, piece: Piece, hole: str | None, directed: bool) -> list[Problem]:
    name = "stdin" if path == "-" else Path(path).name
    source = Source(read_text(path), name, piece, hole, directed)
    with errors_in(source_name(path)):
        return parse_problems(source)


def parse_problems(source: Source) -> list[Problem]:
    if not source.text or source.text.isspace():
        raise InputError("it is empty")
    return next(problems for read in FORMATS if (problems := read(source)))


def problem_files(folder: str) -> list[str]:
    """The problem files directly in a folder, in natural order: graph20 before graph100."""
    try:
        entries = list(Path(folder).iterdir())
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}") from None
    files = [path for path in entries if path.is_file() and not _NOT_A_PROBLEM.fullmatch(path.name)]
    if not files:
        hint = "; folders inside it are not searched" if any(map(Path.is_dir, entries)) else ""
        raise InputError(f"the folder {folder} holds no problem files{hint}")
    return [str(path) for path in sorted(files, key=_natural_order)]


def _natural_order(path: Path) -> tuple[list[str | int], str]:
    parts = re.split(r"(\d+)", path.name.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], path.name
