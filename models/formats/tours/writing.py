"""A tour as text: a numbered grid, chess moves, or numbered steps.

The text is built in arrays, one row of bytes for each step, so that a million squares are cheap.
A zero byte is padding, and is dropped at the end.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from models.problem.graph import Ints
from models.problem.layouts import Board, NumberedGraph, coordinate_name
from models.problem.problem import Problem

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


def format_board(problem: Problem, board: Board) -> str:
    """A drawing that reads back as the problem's board, ends and clues."""
    marks = {problem.start: "S", problem.end: "E", -1: "#"}
    marks |= {vertex: str(step + 1) for vertex, step in problem.given_steps.items()}
    width = max(map(len, marks.values()))
    rows = board.vertex_grid().tolist()
    return "\n".join(" ".join(marks.get(v, ".").rjust(width) for v in row) for row in rows)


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
