"""From what the user typed to problems: sizes, families, files, and the options that apply.

A file's format is told by what it holds, not by its name. Each reader gives the file's problems,
or none if the text is not its own.
"""

import difflib
import logging
import os
import re
from collections.abc import Callable, Iterator
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from models.errors import InputError, unknown
from models.formats import adjacency, asp, dimacs, drawing, edge_list, graph6, graphml, tsplib
from models.formats.families import FAMILIES, SIZES, Recipe, boards
from models.formats.source import ProblemOptions as ProblemOptions
from models.formats.source import Source
from models.formats.text_files import errors_in, read_text, source_name
from models.problem.layouts import KNIGHT, Board, parse_size
from models.problem.problem import QUESTION_CONSTRAINTS, Problem

_Reader = Callable[[Source], list[Problem]]

# A file in one of these formats says so, with a keyword or a tag.
_DECLARED: dict[str, _Reader] = {
    "graphml": graphml.read,
    "tsplib": tsplib.read,
    "dimacs": dimacs.read,
    "asp": asp.read,
}
# The others are known by their shape: the name for --read-as, what that is, and the readers.
_SHAPES: dict[str, tuple[str, list[_Reader]]] = {
    "graph6": ("graph6", [graph6.read]),
    "json": ("a graph in JSON", [adjacency.read_json]),
    "lists": ("adjacency lists", [adjacency.read_headed_lists, adjacency.read_lists]),
    "matrix": ("an adjacency matrix", [adjacency.read_matrix]),
    "edges": ("a list of edges", [adjacency.read_json_pairs, edge_list.read]),
    "board": ("a board", [drawing.read]),
}
PROBLEM_FORMATS = (*_SHAPES, *_DECLARED)

# What lies beside problems in a folder. Any other file must be one, or a typo would lose it.
_NOT_A_PROBLEM = re.compile(
    r"(\.|~\$|readme|licen[cs]e|copying).*|thumbs\.db|.*~"
    r"|.*\.(tour|sol|md|rst|html|tex|pdf|png|svg|jpe?g|jsonl?|toml|ini|py|sh|log|bak|zip|cnf)(\.gz)?",
    re.I,
)


def load_problems(text: str, options: ProblemOptions) -> list[Problem]:
    """The problems that one PROBLEM argument stands for."""
    recipes, files = _parts(text, options)
    problems = [recipe() for recipe in recipes] + _read_files(files, options)
    has_squares = any(p.board or getattr(p.layout, "shape", ()) for p in problems)
    if options.leaper() != KNIGHT and not has_squares:
        raise InputError(f"--piece needs a board, and {text} gives a graph's edges")
    return [with_options(problem, options) for problem in problems]


def count_problems(text: str, options: ProblemOptions) -> int:
    """Builds nothing and reads no file, so a file of several graphs counts once."""
    recipes, files = _parts(text, options)
    return len(recipes) + len(files)


def load_problem(text: str, options: ProblemOptions) -> Problem:
    count, hint = count_problems(text, options), ""
    if count == 1:
        problems = load_problems(text, options)
        if len(problems) == 1:
            return problems[0]
        count, hint = len(problems), f"; pick one as '{text}#1'"
    raise InputError(f"'{text}' stands for {count} problems, and one is needed here{hint}")


def with_options(problem: Problem, options: ProblemOptions) -> Problem:
    if options.directed and not problem.directed:
        raise InputError(f"--directed is for a file of edges, and {problem.name} has no direction")

    def vertex(role: str, text: str | None, default: int | None) -> int | None:
        with errors_in(f"the {role} of {problem.name}"):
            return default if text is None else problem.layout.parse_vertex(text, options.one_based)

    asked = {name: getattr(options, name) for name in ("closed", *QUESTION_CONSTRAINTS)}
    return replace(
        problem,
        start=vertex("start", options.start, problem.start),
        end=vertex("end", options.end, problem.end),
        **{name: value for name, value in asked.items() if value is not None},
    )


def _parts(text: str, options: ProblemOptions) -> tuple[list[Recipe], list[str]]:
    """The problems to build, and the files to read."""
    piece = options.leaper()
    if options.read_as not in (None, *PROBLEM_FORMATS):
        raise unknown("value of --read-as", str(options.read_as), PROBLEM_FORMATS)
    if size := parse_size(text):
        return [partial(Problem, "{}x{}".format(*size), Board.rectangle(*size, piece))], []
    if SIZES.fullmatch(text.strip()):
        return boards(text.strip(), piece), []
    # A shell leaves ~ alone in an experiment file, and on Windows.
    path = os.path.expanduser(text)
    if os.path.isdir(path):
        return [], problem_files(path)
    if path == "-" or os.path.exists(path):
        return [], [path]
    file, _, number = path.rpartition("#")
    if number.isdecimal() and os.path.isfile(file):
        return [partial(_one_graph, file, int(number[:20]), options)], []
    family, colon, settings = "".join(text.lower().split()).partition(":")
    if family in FAMILIES:
        with errors_in(text):
            return FAMILIES[family](settings, piece), []
    if colon and len(family) > 1 and family.isalpha():
        raise unknown("family", family, FAMILIES)
    raise InputError(
        f"'{text}' is neither a size such as 8 or 5x6, nor a file or folder{_near_miss(path)}"
    )


def _one_graph(file: str, number: int, options: ProblemOptions) -> Problem:
    problems = _read_files([file], options)
    if not 0 < number <= len(problems):
        raise InputError(f"{file}#{number}: the graphs of this file are #1 to #{len(problems)}")
    return problems[number - 1]


def _near_miss(path: str) -> str:
    folder, name = os.path.split(path)
    with suppress(OSError, ValueError):
        for near in difflib.get_close_matches(name, os.listdir(folder or "."), n=1, cutoff=0.7):
            return f"; did you mean '{os.path.join(folder, near)}'?"
    return ""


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


def _read_files(paths: list[str], options: ProblemOptions) -> list[Problem]:
    """Says how it has read those that do not declare their format: once for each shape."""
    problems: list[Problem] = []
    by_shape: dict[str, list[Problem]] = {}
    for path in paths:
        name = "stdin" if path == "-" else Path(path).name
        source = Source(read_text(path), name, options.leaper(), options.hole, options.directed)
        with errors_in(source_name(path)):
            shape, found = _read(replace(source, read_as=options.read_as))
        problems += found
        by_shape.setdefault(shape, []).extend(found)
    for shape, (first, *others) in by_shape.items():
        if shape in _SHAPES:
            more = f"; so are {len(others)} more" if others else ""
            words = f"{first.name} is read as {_in_words(shape, first)}{more}"
            logging.getLogger("models").info(words)
    return problems


def _read(source: Source) -> tuple[str, list[Problem]]:
    """The format, and the problems."""
    if not source.text or source.text.isspace():
        raise InputError("it is empty")
    for name, read in _DECLARED.items():
        if problems := read(source):
            return name, problems
    if chosen := source.read_as or (source.hole is not None and "board"):
        what, readers = _SHAPES.get(chosen, (chosen, []))
        for read in [*readers, adjacency.read_json] if chosen in ("lists", "edges") else readers:
            if problems := read(source):
                return chosen, problems
        raise InputError(f"it cannot be read as {what}")
    fits = dict(_readings(source))
    if len(fits) > 1 and len({problems[0].digest() for problems in fits.values()}) > 1:
        ways = " or as ".join(_in_words(name, problems[0]) for name, problems in fits.items())
        flags = " or ".join(f"--read-as {name}" for name in fits)
        raise InputError(f"it can be read as {ways}: give {flags}")
    return next(iter(fits.items()))


def _readings(source: Source) -> Iterator[tuple[str, list[Problem]]]:
    """Only bare rows of words can be meant in several ways. Any other shape ends the search."""
    fits = False
    for name, (_, readers) in _SHAPES.items():
        for read in readers:
            with suppress(InputError) if fits else nullcontext():
                if problems := read(source):
                    yield name, problems
                    if read not in (adjacency.read_lists, adjacency.read_matrix):
                        return
                    fits = True


def _in_words(shape: str, problem: Problem) -> str:
    if board := problem.board:
        holes = board.rows * board.columns - board.n
        facts = f"{board.rows}x{board.columns}, holes: {holes}, clues: {len(problem.given_steps)}"
    elif problem.directed:
        facts = f"{problem.n} vertices, {len(problem.moves)} arcs"
    else:
        facts = f"{problem.n} vertices, {len(problem.graph.edge_array)} edges"
    return f"{_SHAPES[shape][0]} ({facts})"
