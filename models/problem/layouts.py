"""Where a tour takes place: a board, or a graph whose vertices have numbers.

Models speak of vertices, 0 to n-1. Users and the checker speak of labels: (row, column) on a
board, the file's own number in a graph. A layout translates, and builds the graph when needed.

A square is written in chess notation from the bottom left, or as ROW,COL from the top left.
"""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from models.errors import InputError, unknown
from models.problem.graph import MAX_VERTICES, Graph, Ints

Square = tuple[int, int]
_NAMED_LEAPS = {
    "knight": (1, 2),
    "camel": (1, 3),
    "zebra": (2, 3),
    "giraffe": (1, 4),
    "antelope": (3, 4),
}


@dataclass(frozen=True)
class Piece:
    """A leaper: it jumps `short` squares along one axis and `long` along the other."""

    short: int
    long: int

    @property
    def name(self) -> str:
        names = {leap: name for name, leap in _NAMED_LEAPS.items()}
        return names.get((self.short, self.long), f"({self.short},{self.long})-leaper")

    @property
    def moves(self) -> list[tuple[int, int]]:
        """The (row, column) offsets, in the textbook's order."""
        a, b = self.short, self.long
        moves = [(a, -b), (b, -a), (b, a), (a, b), (-a, b), (-b, a), (-b, -a), (-a, -b)]
        return list(dict.fromkeys(moves))


KNIGHT = Piece(1, 2)


@dataclass(frozen=True, eq=False)
class Board:
    """Vertex v is the square `divmod(cells[v], columns)`. A square not in `cells` is a hole."""

    rows: int
    columns: int
    cells: Ints
    piece: Piece = KNIGHT

    @classmethod
    def rectangle(cls, rows: int, columns: int, piece: Piece = KNIGHT) -> Self:
        check_board_size(rows, columns)
        return cls(rows, columns, np.arange(rows * columns, dtype=np.int32), piece)

    @classmethod
    def of_squares(cls, is_square: NDArray[np.bool_], piece: Piece = KNIGHT) -> Self:
        """The board that has a hole wherever the matrix is false."""
        if not is_square.any():
            raise InputError("the board has no squares: all are holes")
        rows, columns = is_square.shape
        return cls(rows, columns, np.flatnonzero(is_square).astype(np.int32), piece)

    @property
    def n(self) -> int:
        return len(self.cells)

    @property
    def has_holes(self) -> bool:
        return self.n < self.rows * self.columns

    def vertex_grid(self) -> Ints:
        """The vertex on each square, and -1 in each hole."""
        grid = np.full(self.rows * self.columns, -1, dtype=np.int32)
        grid[self.cells] = np.arange(self.n, dtype=np.int32)
        return grid.reshape(self.rows, self.columns)

    def build_graph(self) -> Graph:
        grid = self.vertex_grid()
        moves = self.piece.moves
        reached = np.full((self.rows, self.columns, len(moves)), -1, dtype=np.int32)
        for index, (down, right) in enumerate(moves):
            if abs(down) < self.rows and abs(right) < self.columns:
                origins = _staying(-down, self.rows), _staying(-right, self.columns), index
                reached[origins] = grid[_staying(down, self.rows), _staying(right, self.columns)]
        by_vertex = reached.reshape(-1, len(moves))[self.cells]
        on_board = by_vertex >= 0
        offsets = np.zeros(self.n + 1, dtype=np.int32)
        np.cumsum(on_board.sum(axis=1), out=offsets[1:])
        return Graph(offsets, by_vertex[on_board])

    def labels(self, vertices: Ints) -> Ints:
        """A row (row, column) for each vertex."""
        return np.column_stack(np.divmod(self.cells[vertices], self.columns))

    def vertex_name(self, vertex: int, one_based: bool = False) -> str:
        return coordinate_name(divmod(int(self.cells[vertex]), self.columns), one_based)

    def parse_vertex(self, text: str, one_based: bool = False) -> int:
        row, column = parse_square(text, self.rows, one_based)
        if not (0 <= row < self.rows and 0 <= column < self.columns):
            last = coordinate_name((self.rows - 1, self.columns - 1), one_based)
            fits_from_1 = not one_based and 0 < row <= self.rows and 0 < column <= self.columns
            hint = "; to count from 1, add --one-based" if fits_from_1 and "," in text else ""
            raise InputError(
                f"{text} is off the {self.rows}x{self.columns} board, "
                f"whose squares run from {coordinate_name((0, 0), one_based)} to {last}{hint}"
            )
        found = np.flatnonzero(self.cells == row * self.columns + column)
        if not len(found):
            raise InputError(f"{text} is a hole")
        return int(found[0])

    def renumbered(self, new_vertex: Ints) -> Self:
        return replace(self, cells=self.cells[np.argsort(new_vertex)])


def _staying(shift: int, length: int) -> slice:
    """The positions on a line that are reached by `shift` from a position on the line."""
    return slice(max(shift, 0), length + min(shift, 0))


@dataclass(frozen=True, eq=False)
class NumberedGraph:
    """Vertex v is called `numbers[v]`. Each row of `edges` is a pair of vertices.

    If `directed`, a move leads only from the first of a pair to the second. The graph that is
    built has no direction even then. Users know the number i as `names[i]`, if there are names,
    or as the coordinates of cell i, row after row, if there is a `shape`.
    """

    numbers: Ints
    edges: Ints
    directed: bool = False
    names: tuple[str, ...] = ()
    shape: tuple[int, ...] = ()

    @property
    def n(self) -> int:
        return len(self.numbers)

    def build_graph(self) -> Graph:
        return Graph.from_edges(self.n, self.edges)

    def labels(self, vertices: Ints) -> Ints:
        return self.numbers[vertices]

    def known_as(self, numbers: Ints) -> list[Any]:
        """Numbers, names or coordinates, as JSON and Python give them."""
        if self.shape:
            return list(map(tuple, np.column_stack(np.unravel_index(numbers, self.shape)).tolist()))
        return [self.names[i] for i in numbers.tolist()] if self.names else list(numbers.tolist())

    def label_name(self, number: int, one_based: bool = False) -> str:
        """A name is quoted unless it is one plain word, so that a list of them reads back."""
        if self.shape and 0 <= number < self.n:
            return ",".join(str(at + one_based) for at in np.unravel_index(number, self.shape))
        name = self.names[number] if 0 <= number < len(self.names) else str(number)
        return name if re.fullmatch(r"[-\w.]+", name) else json.dumps(name, ensure_ascii=False)

    def vertex_name(self, vertex: int, one_based: bool = False) -> str:
        return self.label_name(int(self.numbers[vertex]), one_based)

    def number_called(self, text: str, one_based: bool = False) -> int:
        """The number that a user's word for a vertex stands for, or -1."""
        word = text.strip()
        if self.names:
            with suppress(ValueError):
                word = json.loads(word) if word.startswith('"') else word
            known = self._number_by_name
            return known.get(text, known.get(word, known.get(_bare(word), -1)))
        if not self.shape:
            return int(word) if word.isdecimal() and len(word) < 10 else -1
        with suppress(ValueError, TypeError):
            if len(self.shape) == 2:
                cell: Any = parse_square(word, self.shape[0], one_based)
            else:
                cell = [int(part) - one_based for part in _bare(word).split(",")]
            return int(np.ravel_multi_index(cell, self.shape))
        return -1

    @cached_property
    def _number_by_name(self) -> dict[str, int]:
        exact = {name: number for number, name in enumerate(self.names)}
        return {_bare(name): number for name, number in exact.items()} | exact

    def parse_vertex(self, text: str, one_based: bool = False) -> int:
        found = np.flatnonzero(self.numbers == self.number_called(text, one_based))
        if not len(found):
            first, last = (
                self.label_name(int(number), one_based)
                for number in (self.numbers.min(), self.numbers.max())
            )
            how = "called" if self.names else "numbered"
            raise InputError(f"'{text}' is not a vertex: this graph's are {how} {first} to {last}")
        return int(found[0])

    def renumbered(self, new_vertex: Ints) -> Self:
        return replace(
            self, numbers=self.numbers[np.argsort(new_vertex)], edges=new_vertex[self.edges]
        )


def _bare(name: str) -> str:
    """`(0, 1)` may be typed as `0,1`."""
    return re.sub(r"""[\s()\[\]'"]""", "", name)


def parse_piece(text: str) -> Piece:
    """Reads a name such as `zebra`, or a leap such as `2,3`."""
    word = text.strip().lower()
    if word in _NAMED_LEAPS:
        return Piece(*_NAMED_LEAPS[word])
    if word.isalpha():
        raise unknown("piece", text, _NAMED_LEAPS)
    leap = re.fullmatch(r"\(?\s*(\d{1,7})\s*[, ]\s*(\d{1,7})\s*\)?", word)
    if not leap or int(leap[1]) == int(leap[2]) == 0:
        raise InputError(
            f"'{text}' is not a piece: give a name, or a leap such as 2,3 "
            "(two whole numbers, not negative and not both 0)"
        )
    return Piece(*sorted((int(leap[1]), int(leap[2]))))


def check_board_size(rows: int, columns: int) -> None:
    """Call it before anything of that size is allocated."""
    if rows < 1 or columns < 1:
        raise InputError(f"a {rows}x{columns} board has no squares: each side must be at least 1")
    if rows * columns > MAX_VERTICES:
        raise InputError(
            f"a {rows}x{columns} board is too large: the limit is {MAX_VERTICES:,} squares"
        )


def column_letters(column: int) -> str:
    """a, b, ... z, aa, ab, ..."""
    before, last = divmod(column, 26)
    return (column_letters(before - 1) if before else "") + chr(ord("a") + last)


def column_index(letters: str) -> int:
    index = 0
    for letter in letters.lower():
        index = index * 26 + ord(letter) - ord("a") + 1
    return index - 1


def chess_name(square: Square, rows: int) -> str:
    return f"{column_letters(square[1])}{rows - square[0]}"


def coordinate_name(square: Square, one_based: bool = False) -> str:
    return f"{square[0] + one_based},{square[1] + one_based}"


def parse_size(text: str) -> tuple[int, int] | None:
    """The rows and columns of `8` or `5x6`, unchecked; None if the text is not a size."""
    size = re.fullmatch(r"(-?\d{1,30})(?:\s*[xX×*]\s*(-?\d{1,30}))?", text.strip())
    return (int(size[1]), int(size[2] or size[1])) if size else None


def parse_square(text: str, rows: int, one_based: bool = False) -> Square:
    """The (row, column) from 0 that `text` names. It may lie off the board."""
    word = text.strip()
    if chess := re.fullmatch(r"([A-Za-z]{1,6})(\d{1,9})", word):
        return rows - int(chess[2]), column_index(chess[1])
    if pair := re.fullmatch(r"[(\[]?\s*(-?\d{1,9})\s*[,\s]\s*(-?\d{1,9})\s*[)\]]?", word):
        return int(pair[1]) - one_based, int(pair[2]) - one_based
    raise InputError(f"'{text}' is not a square: write it like a1, or as ROW,COL")
