"""Tours as text: finding every tour in a file, and writing one or many.

The formats that have a grammar are read first. The rest of the text is made plain and parted into
passages (tokens.py), which hold rows of grids (grids.py), steps (step_lists.py) or only words.
"""

import json
import math
import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models.errors import InputError
from models.formats import asp, step_lists, tsplib
from models.formats.cells import refuse_damaged_cells, refuse_error_values
from models.formats.grids import AFTER_TEXT, Row, find_grids, read_rows, with_blanks_marked
from models.formats.step_lists import Stretch, as_written, join_stretches, read_stretches
from models.formats.tokens import passages, plain_text, without_source
from models.formats.written import Reading, Written
from models.problem.graph import Ints
from models.problem.layouts import Board, NumberedGraph, coordinate_name
from models.problem.problem import Problem

# Each gives the tours in its format, and the rest of the text, whose lines keep their numbers.
_EXACT_READERS = (
    asp.read_tours,
    step_lists.read_edges,
    step_lists.read_named,
    tsplib.read_tours,
    tsplib.read_concorde_tours,
    step_lists.read_json,
)
_SUCCESSORS = re.compile(r"\W*(?:succ|successors?|next|nxt)\W*[=:] *(?:array|\[)", re.I)


def find_tours(text: str, reading: Reading) -> list[Written]:
    """In order. Lines that could be data, but are no tour, go to `reading.skipped`."""
    refuse_error_values(text)
    top = text[: 2**16].split("\n")
    tours: list[Written] = []
    for read in _EXACT_READERS:
        found, text = read(text, reading)
        tours += found
    tours += _guess_tours(text, reading, has_others=bool(tours))
    if not tours:
        shapes = "a grid of step numbers, chess squares (a1 b3 ...) or coordinates (0,0 1,2 ...)"
        raise InputError(
            f"no tour found: expected {'a list of vertices' if reading.graph else shapes}"
        )
    for at, tour in enumerate(tours):
        line = "".join(top[tour.first_line - 1 : tour.first_line])
        if tour.notation in ("flat", "vertices") and _SUCCESSORS.match(line):
            tours[at] = replace(tour, form="successors")
        elif tour.notation == "vertices" and re.search(r"> *\d+ *-+>", line):
            tours[at] = replace(tour, form="steps")
    return sorted(tours, key=lambda tour: tour.first_line)


def _guess_tours(text: str, reading: Reading, has_others: bool) -> list[Written]:
    """`has_others` says that an exact reader has taken tours out of the text."""
    if "Columns 1 through" in text:
        raise InputError("MATLAB has split the grid into blocks of columns: print it with mat2str")
    text = without_source(text)
    if not reading.graph:
        refuse_damaged_cells(text)
        text = with_blanks_marked(text, reading)
    rows: list[Row] = []
    stretches: list[Stretch] = []
    previous, lines = "text", 0
    for passage in passages(plain_text(text), reading.hole):
        lines += len(passage)
        more = read_stretches(passage, reading)
        is_in_list = more or (previous == "list" and not passage.form.words)
        if is_in_list and len(passage) == 1 and "..." in passage.form.texts:
            reading.elided.append(int(passage.lines[0]))
        if more:
            stretches += more if previous == "list" else [replace(more[0], apart=True), *more[1:]]
            previous = "list"
        elif not reading.graph and (new := read_rows(passage, reading)):
            rows += new if previous == "grid" else [replace(new[0], gap=AFTER_TEXT), *new[1:]]
            previous = "grid"
        else:
            previous = "text"

    tours = list(find_grids(rows, reading))
    short = []
    for parts in join_stretches(stretches, reading):
        written, is_sure = as_written(parts, reading)
        if is_sure:
            tours.append(written)
        elif parts[0].words in ([], ["step"]):
            short.append(written)
        elif not parts[0].is_remark:
            reading.skipped.append((written.first_line, written.last_line))
    # A square or two are a tour only where nothing else can be meant.
    is_alone = not tours and not has_others
    if len(short) == 1 and is_alone and (reading.route or lines <= len(short[0].values)):
        return short
    reading.skipped += [(written.first_line, written.last_line) for written in short]
    if is_alone and lines == len(rows) > 0 and reading.skipped:
        reading.skipped.clear()
        cells = np.concatenate([row.cells for row in rows])
        flat = Written("flat", cells, rows[0].line, rows[-1].line)
        is_one_square = cells.tolist() in ([0], [1])
        tours.append(replace(flat, notation="grid", values=cells[None]) if is_one_square else flat)
    return tours


# Writing. The text is built in arrays, a row of bytes for each step, so that a large tour is cheap.
# A zero byte is padding, and is dropped at the end.


STYLES = ("grid", "moves", "steps")
_STEPS_AT_ONCE = 1 << 17

_Bytes = NDArray[np.uint8]


def format_tour(problem: Problem, tour: Ints, style: str, one_based: bool = False) -> str:
    """`tour` holds labels, and may leave squares out. The text has no final newline.

    A graph has no grid and no chess moves: both styles give its vertices on one line.
    """
    if style not in STYLES:
        raise ValueError(f"unknown style '{style}'")
    board = problem.board
    if board and style == "grid":
        return _grid(board, tour)
    if isinstance(graph := problem.layout, NumberedGraph) and has_names(problem):
        if graph.shape and style == "grid":
            return _layers(graph.shape, tour)
        names = (graph.label_name(number, one_based) for number in tour.tolist())
        steps = (f"step {step}: {name}" for step, name in enumerate(names, 1))
        return "\n".join(steps) if style == "steps" else " ".join(names)

    def fields(first: int) -> list[_Bytes | bytes]:
        part = tour[first : first + _STEPS_AT_ONCE]
        if style == "moves" and board:
            return [_letters(part[:, 1]), _digits(board.rows - part[:, 0]), b" "]
        if style != "steps":
            return [_digits(part), b" "]
        step = _digits(np.arange(first + 1, first + 1 + len(part)))
        if not board:
            return [b"step ", step, b": ", _digits(part), b"\n"]
        rows, columns = (part + one_based).T
        return [b"step ", step, b": (", _digits(rows), b",", _digits(columns), b")\n"]

    parts = [_join(fields(first)) for first in range(0, len(tour), _STEPS_AT_ONCE)]
    return "".join([*parts[:-1], *(last[:-1] for last in parts[-1:])])


def label_namer(problem: Problem, one_based: bool = False) -> Callable[[Any], str]:
    """Words one label: ROW,COL on a board, the vertex's own number or name in a graph."""
    if isinstance(problem.layout, NumberedGraph):
        return partial(problem.layout.label_name, one_based=one_based)
    return lambda label: coordinate_name((int(label[0]), int(label[1])), one_based)


def has_names(problem: Problem) -> bool:
    """Whether users know its vertices by names or coordinates, and not by their labels."""
    return isinstance(graph := problem.layout, NumberedGraph) and bool(graph.names or graph.shape)


def tour_as_list(problem: Problem, tour: Ints) -> list[Any]:
    """For JSON and Python: squares as pairs, and vertices as users know them."""
    if isinstance(problem.layout, NumberedGraph):
        return problem.layout.known_as(tour)
    return list(map(tuple, tour.tolist()))


def _layers(shape: tuple[int, ...], tour: Ints) -> str:
    """A box has a grid for each value of its first axis."""
    flat = Board.rectangle(math.prod(shape[:-1]), shape[-1])
    rows = _grid(flat, flat.labels(tour)).split("\n")
    tops = range(0, len(rows), shape[-2])
    return "\n\n".join("\n".join(rows[top : top + shape[-2]]) for top in tops)


def _grid(board: Board, tour: Ints) -> str:
    """`#` is a hole, and `.` a square that is not visited."""
    steps = np.zeros(board.rows * board.columns, dtype=np.int32)
    steps[tour[:, 0] * board.columns + tour[:, 1]] = np.arange(1, len(tour) + 1, dtype=np.int32)
    width = len(str(len(tour)))
    text = np.full((len(steps), width + 1), ord(" "), dtype=np.uint8)
    np.maximum(_digits(steps), ord(" "), out=text[:, :width])
    text[steps == 0, width - 1] = ord(".")
    text[board.vertex_grid().ravel() < 0, width - 1] = ord("#")
    text[board.columns - 1 :: board.columns, width] = ord("\n")
    return str(text.ravel()[:-1].data, "ascii")


def _digits(numbers: Ints) -> _Bytes:
    """Numbers that are not negative, aligned to the right."""
    largest = int(numbers.max())
    rest = numbers.astype(np.min_scalar_type(largest))
    text = np.zeros((len(str(largest)), len(numbers)), dtype=np.uint8)
    for power, place in enumerate(text[::-1]):
        higher = rest // 10
        place[:] = rest - higher * 10 + ord("0")
        if power:
            place *= rest > 0
        rest = higher
    return text.T


def _letters(columns: Ints) -> _Bytes:
    """a, b, ... z, aa, ab, ..., aligned to the right."""
    rest = columns.astype(np.int32) + 1
    places = []
    while rest.any():
        higher, letter = np.divmod(np.maximum(rest - 1, 0), 26)
        places.append(((letter + ord("a")) * (rest > 0)).astype(np.uint8))
        rest = higher
    return np.column_stack(places[::-1])


def _join(fields: list[_Bytes | bytes]) -> str:
    """Bytes stand for the same text in every row."""
    arrays = [np.frombuffer(f, np.uint8)[None] if isinstance(f, bytes) else f for f in fields]
    count = max(map(len, arrays))
    text = np.hstack([np.broadcast_to(array, (count, array.shape[1])) for array in arrays])
    return text.tobytes().translate(None, b"\0").decode("ascii")


# Many tours of one problem as text. The first is written as usual, and lends its words.


def format_tours(problem: Problem, tours: Ints, style: str, one_based: bool) -> list[str]:
    """Each as `format_tour` writes it. Every row of `tours` visits the same labels."""
    is_boxed = style == "grid" and getattr(problem.layout, "shape", None) and not problem.board
    if len(tours) <= tours.shape[1] or is_boxed:
        return [format_tour(problem, tour, style, one_based) for tour in tours]
    if problem.board and style == "grid":
        return _grids(problem, tours, problem.board.columns)
    words = _words(tours, lambda label: format_tour(problem, label, style, one_based))
    if style != "steps":
        return list(map(" ".join, words))
    steps = range(1, tours.shape[1] + 1)
    lines = "\n".join(f"step {step}: %s" for step in steps)
    return [lines % tuple(word.removeprefix("step 1: ") for word in row) for row in words]


def json_arrays(problem: Problem, tours: Ints) -> list[str]:
    if len(tours) <= tours.shape[1]:
        return [json.dumps(tour_as_list(problem, tour)) for tour in tours]
    words = _words(tours, lambda label: json.dumps(tour_as_list(problem, label)[0]))
    return [f"[{', '.join(row)}]" for row in words]


def _words(tours: Ints, word: Callable[[Ints], str]) -> list[list[str]]:
    """`word` is given each label once, as a tour of one step."""
    keys = tours[..., 0].astype(np.int64) << 32 | tours[..., 1] if tours.ndim == 3 else tours
    known, steps = np.unique(keys[0], return_index=True)
    words = np.array([word(tours[0, step : step + 1]) for step in steps], dtype=object)
    return list(words[np.searchsorted(known, keys)].tolist())


def _grids(problem: Problem, tours: Ints, columns: int) -> list[str]:
    """Every cell is equally wide, with the space or the newline that follows it."""
    first = np.frombuffer(f"{format_tour(problem, tours[0], 'grid')}\n".encode(), np.uint8)
    width = len(str(tours.shape[1]))
    cells = tours[..., 0] * columns + tours[..., 1]
    grids = np.tile(first.reshape(-1, width + 1), (len(tours), 1, 1))
    rows = np.arange(len(tours))[:, None]
    for place in range(width):
        grids[rows, cells, place] = grids[0, cells[0], place]
    text = grids.tobytes().decode()
    return [text[at : at + len(first) - 1] for at in range(0, len(text), len(first))]
