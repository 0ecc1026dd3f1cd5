"""Drawings of boards: `.` a square, `#` a hole, `S` the start, `E` the end, a number a step."""

import re
from collections import Counter
from itertools import chain, compress, filterfalse

import numpy as np
from numpy.typing import NDArray

from models.errors import InputError
from models.formats.blank_cells import BLANK
from models.formats.frames import plain_signs
from models.formats.problems.drawing_cells import DrawnRow, grid_of
from models.formats.problems.source import Source
from models.formats.problems.string_arrays import rows_in_source
from models.formats.spreadsheets import refuse_error_values
from models.formats.text_files import quoted
from models.problem.layouts import Board, Piece, check_board_size
from models.problem.problem import Problem

_ENDS = {"s": "start", "e": "end"}


def read(source: Source) -> list[Problem]:
    """`--hole` names the holes of another convention, in which one other symbol draws squares."""
    named = _named_holes(source.hole)
    refuse_error_values(source.text)
    rows = grid_of(rows_in_source(source.text), named, steps_may_touch=source.piece == Piece(0, 1))
    check_board_size(len(rows), len(rows[0].cells))
    cells = list(chain.from_iterable(row.cells for row in rows))
    holes, squares = _symbols(_symbol_counts(cells, named), named, rows)
    is_square = ~_is_among(cells, holes)
    board = Board.of_squares(is_square.reshape(len(rows), -1), source.piece)

    cells = list(compress(cells, is_square.tolist()))
    is_marked = ~_is_among(cells, squares)
    ends: dict[str, int] = {}
    for vertex in np.flatnonzero(is_marked & _is_among(cells, set(_ENDS))).tolist():
        cell = cells[vertex]
        if cell in ends:
            raise _repeated(f"the {_ENDS[cell]} {cell.upper()}", cells.count(cell))
        ends[cell], is_marked[vertex] = vertex, False
    steps = _given_steps(list(compress(cells, is_marked.tolist())), board.n)
    given = dict(zip(np.flatnonzero(is_marked).tolist(), steps, strict=True))
    return [Problem(source.name, board, start=ends.get("s"), end=ends.get("e"), given_steps=given)]


def _is_among(cells: list[str], symbols: set[str]) -> NDArray[np.bool_]:
    return np.fromiter(map(symbols.__contains__, cells), np.bool_, len(cells))


def _symbol_counts(cells: list[str], named: frozenset[str]) -> Counter[str]:
    """Leaves out the numbers that can only be steps: a puzzle may give millions."""
    if any(map(str.isdecimal, named)):
        return Counter(cells)
    counts = Counter(filterfalse(str.isdecimal, cells))
    return counts + Counter({digit: cells.count(digit) for digit in "01"})


def _repeated(what: str, times: int) -> InputError:
    hint = "; if it draws squares or holes, name the holes with --hole"
    return InputError(f"{what} appears {times} times{hint * (times > 2)}")


def _named_holes(hole: str | None) -> frozenset[str]:
    if hole == "":
        raise InputError("--hole needs the characters that mean a hole")
    # Programs often mark holes with -1, which is one symbol and not two.
    return frozenset(
        [hole] if hole and re.fullmatch(r"-\d", hole) else plain_signs(hole or "").lower()
    )


def _symbols(
    counts: Counter[str], named: frozenset[str], rows: list[DrawnRow]
) -> tuple[set[str], set[str]]:
    """The cells that are holes, and those that are plain squares. The rest are ends and steps."""
    holes = {cell for cell in counts if cell in named or named.issuperset(cell)}
    others = {cell for cell in counts if not cell.isdecimal() and cell not in _ENDS} - holes
    if counts["0"] > 1 and "0" not in holes:
        others.add("0")
    dots = {cell for cell in others if set(cell) == {"."}}
    hashes = {cell for cell in others if set(cell) == {"#"}}
    if dots or not named:
        holes, others = holes | hashes, others - hashes
    if others in (dots, {BLANK}) or (named and len(others) == 1):
        ones_are_squares = named and not others and counts["1"] > 1
        return holes, {"1"} if ones_are_squares else others
    raise _unclear(sorted(others - dots), rows, bool(dots))


def _unclear(symbols: list[str], rows: list[DrawnRow], has_dots: bool) -> InputError:
    line = next(row.line_number for row in rows if not set(symbols).isdisjoint(row.cells))
    names = " and ".join("a blank" if s == BLANK else quoted(s) for s in symbols[:3])
    likely = next((s for s in symbols if s in ("-", "x", "0", "-1")), symbols[0])[:2]
    example = likely if likely.isprintable() and (has_dots or len(symbols) > 1) else "#"
    either = "squares or holes" if len(symbols) > 1 else "a square or a hole"
    return InputError(
        f"line {line}: {names} could be {either}: name every character that means a hole with "
        f'--hole, as in --hole="{example}", or draw squares as ., holes as # and the start as S'
    )


def _given_steps(cells: list[str], n: int) -> list[int]:
    """Steps count from 1, unless one square is numbered 0."""
    numbers = np.array([int(cell) if len(cell) < 18 else n + 1 for cell in cells], dtype=np.int64)
    times = np.bincount(numbers[numbers <= n], minlength=1)
    if times.max() > 1:
        raise _repeated(f"step {times.argmax()}", int(times.max()))
    first = 0 if times[0] else 1
    if (beyond := numbers - first >= n).any():
        cell = cells[int(beyond.argmax())]
        counting = "" if first else ", numbered from 0; if the 0 is a hole, give --hole=0"
        raise InputError(f"step {cell[:20]} is too large: there are {n} squares{counting}")
    return list((numbers - first).tolist())
