"""Tours as text: finding every tour in a file, and writing one or many.

The formats that have a grammar are read first. The rest of the text is made plain and parted into
passages (tokens.py), which hold rows of grids (grids.py), squares (step_lists.py), vertices
(vertex_lists.py) or only words.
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
from models.formats import asp, tsplib
from models.formats.cells import refuse_damaged_cells, refuse_error_values, with_blanks_marked
from models.formats.grids import AFTER_TEXT, Row, find_grids, read_rows
from models.formats.step_lists import Stretch, as_written, join_stretches, read_stretches
from models.formats.text_files import numbered_matches
from models.formats.tokens import passages, without_source
from models.formats.vertex_lists import find_vertex_lists
from models.formats.written import Notation, Reading, Written, numbers_in
from models.problem.graph import Ints
from models.problem.layouts import Board, NumberedGraph, column_letters, coordinate_name
from models.problem.problem import Problem

_ARRAY = r'"(?:tour|route)": ?(\[\s*+{0}(?:,\s*+{0})*+\s*+\])'
_SQUARES = re.compile(_ARRAY.format(r"\[\s*+[0-9]++,\s*+[0-9]++\s*+\]"))
_VERTICES = re.compile(_ARRAY.format("[0-9]++"))
_SUCCESSORS = re.compile(r"\W*(?:succ|successors?|next|nxt)\W*[=:] *(?:array|\[)", re.I)


def find_tours(text: str, reading: Reading) -> list[Written]:
    """In order. Lines that could be data, but are no tour, go to `reading.skipped`."""
    refuse_error_values(text)
    top = text[: 2**16].split("\n")
    tours: list[Written] = []
    # Each gives the tours in its format, and the rest of the text, whose lines keep their numbers.
    for read in (asp.read_tours, tsplib.read_tours, _read_json):
        found, text = read(text, reading)
        tours += found
    if reading.graph:
        tours += find_vertex_lists(text, reading.graph, reading)
    else:
        tours += _find_on_board(text, reading, has_others=bool(tours))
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
        elif tour.notation == "vertices" and line.startswith("step 0:"):
            tours[at] = replace(tour, first_step=0)
    return sorted(tours, key=lambda tour: tour.first_line)


def _read_json(text: str, reading: Reading) -> tuple[list[Written], str]:
    """The array under the key "tour" or "route", which `solve` and `route` write."""
    if reading.problem and has_names(reading.problem):
        return [], text
    notation: Notation = "vertices" if reading.graph else "coordinates"
    # Our own JSON counts from 0 even under --one-based.
    base = 0 if '"peak_mb":' in text or '"shortest_routes":' in text else None
    pattern, tours = _VERTICES if reading.graph else _SQUARES, []
    for line, array in numbered_matches(pattern, text):
        steps = numbers_in(array[1]).reshape((-1,) if reading.graph else (-1, 2))
        last, form = line + text.count("\n", *array.span()), "" if base is None else "steps"
        tours.append(Written(notation, steps, line, last, base=base, form=form))
    if tours:
        text = pattern.sub(lambda array: '"tour": null' + "\n" * array[0].count("\n"), text)
    return tours, text


def _find_on_board(text: str, reading: Reading, has_others: bool) -> list[Written]:
    """`has_others` says that an exact reader has taken tours out of the text."""
    if "Columns 1 through" in text:
        raise InputError("MATLAB has split the grid into blocks of columns: print it with mat2str")
    text = without_source(text)
    refuse_damaged_cells(text)
    mark = "#" if " " in reading.hole else "." if reading.board and reading.board.has_holes else ""
    if mark or (len(text) < 2**16 and "#" not in reading.hole):
        text = with_blanks_marked(text, mark)
    rows: list[Row] = []
    stretches: list[Stretch] = []
    previous, lines = "text", 0
    for passage in passages(text, reading.hole):
        lines += len(passage)
        more = read_stretches(passage, reading)
        is_in_list = more or (previous == "list" and not passage.form.words)
        if is_in_list and len(passage) == 1 and "..." in passage.form.texts:
            reading.elided.append(int(passage.lines[0]))
        if more:
            stretches += more if previous == "list" else [replace(more[0], apart=True), *more[1:]]
            previous = "list"
        elif new := read_rows(passage, reading):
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
_END = "\x01"  # of a tour

_Bytes = NDArray[np.uint8]


def format_tour(problem: Problem, tour: Ints, style: str, one_based: bool = False) -> str:
    """`tour` holds labels, and may leave squares out. The text has no final newline.

    A graph has no grid and no chess moves: both styles give its vertices on one line.
    """
    if style not in STYLES:
        raise ValueError(f"unknown style '{style}'")
    return format_tours(problem, tour[None], style, one_based)[0]


def format_tours(problem: Problem, tours: Ints, style: str, one_based: bool = False) -> list[str]:
    """Tours of one length. The style "json" gives arrays."""
    board, shape = problem.board, getattr(problem.layout, "shape", ())
    if style == "grid" and board:
        return _grids(board, tours)
    if style == "grid" and shape:
        # A box has a grid for each value of its first axis.
        flat = Board.rectangle(math.prod(shape[:-1]), shape[-1])
        layer = re.compile(rf"(?:.*\n){{{shape[-2]}}}")
        cells = flat.labels(tours.ravel()).reshape(*tours.shape, 2)
        return [layer.sub("\\g<0>\n", grid) for grid in _grids(flat, cells)]
    count, length = tours.shape[:2]
    labels = tours.reshape(count * length, *tours.shape[2:])
    name = partial(_json_name, problem) if style == "json" else label_namer(problem, one_based)
    gap = {"steps": "\n", "json": ", "}.get(style, " ")

    def fields(first: int) -> list[_Bytes | bytes]:
        part = labels[first : first + _STEPS_AT_ONCE]
        steps = np.arange(first, first + len(part)) % length + 1
        before: list[_Bytes | bytes] = [b"step ", _digits(steps), b": "] if style == "steps" else []
        after = _words(steps == length, lambda is_last: _END if is_last else gap)
        if not board:
            return [*before, _words(part, name) if has_names(problem) else _digits(part), after]
        if style == "moves":
            return [_words(part[:, 1], column_letters), _digits(board.rows - part[:, 0]), after]
        rows, columns = map(_digits, (part + one_based).T)
        left, comma, right = (b"[", b", ", b"]") if style == "json" else (b"(", b",", b")")
        return [*before, left, rows, comma, columns, right, after]

    text = "".join(_join(fields(first)) for first in range(0, len(labels), _STEPS_AT_ONCE))
    texts = text.split(_END)[:-1] or [""] * count
    return [f"[{steps}]" for steps in texts] if style == "json" else texts


def _json_name(problem: Problem, label: int) -> str:
    return json.dumps(tour_as_list(problem, np.array([label]))[0])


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


def _grids(board: Board, tours: Ints) -> list[str]:
    """`#` is a hole, and `.` a square that is not visited."""
    count, length = tours.shape[:2]
    steps = np.zeros((count, board.rows * board.columns), dtype=np.int32)
    cells = tours[..., 0] * board.columns + tours[..., 1]
    np.put_along_axis(steps, cells, np.arange(1, length + 1, dtype=np.int32)[None], axis=1)
    width = len(str(length))
    words = np.full((length + 1, width + 1), ord(" "), dtype=np.uint8)
    np.maximum(_digits(np.arange(length + 1)), ord(" "), out=words[:, :width])
    words[0, width - 1] = ord(".")
    text = words.take(steps, axis=0)
    text[:, board.vertex_grid().ravel() < 0, width - 1] = ord("#")
    text[:, board.columns - 1 :: board.columns, width] = ord("\n")
    return [str(grid.data, "ascii") for grid in text.reshape(count, text[:1].size)[:, :-1]]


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


def _words(values: Ints, word: Callable[[int], str]) -> _Bytes:
    """`word` is asked once for each different value."""
    known = np.flatnonzero(np.bincount(values))
    words = np.array([word(value).encode() for value in known.tolist()])
    return words[np.searchsorted(known, values), None].view(np.uint8)


def _join(fields: list[_Bytes | bytes]) -> str:
    """Bytes stand for the same text in every row."""
    arrays = [np.frombuffer(f, np.uint8)[None] if isinstance(f, bytes) else f for f in fields]
    count = max(map(len, arrays))
    text = np.hstack([np.broadcast_to(array, (count, array.shape[1])) for array in arrays])
    return text.tobytes().translate(None, b"\0").decode()
