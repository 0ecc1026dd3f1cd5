"""Tours as a file has them, before a board is inferred or anything is judged."""

from collections.abc import Hashable, Sequence, Set
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from models.formats.source import ProblemOptions
from models.problem.graph import Ints
from models.problem.layouts import KNIGHT, parse_piece
from models.problem.problem import Problem

# In a grid, a cell that holds `symbols[i]` has the value FIRST_SYMBOL - i.
FIRST_SYMBOL = -(2**32)
LARGEST = 2**31 - 1
_DIGITS_ONLY = bytes(code if code in b"0123456789" else ord(" ") for code in range(256))

Notation = Literal["grid", "chess", "coordinates", "vertices", "flat"]


@dataclass(frozen=True, eq=False)
class Written:
    """`values` has a grid's cells, or for each step (rank, file), coordinates or a vertex.

    A flat list is one line of numbers, which may be any of these.
    """

    notation: Notation
    values: Ints
    first_line: int
    last_line: int
    first_step: int = 1
    base: int | None = None  # what the coordinates count from, where the format says so
    in_any_order: bool = False  # `values` has both ends of each move, and the moves have no order

    @property
    def place(self) -> str:
        return name_lines(self.first_line, self.last_line)


@dataclass
class Reading:
    """What the user said about a file, and what reading it has turned up besides tours."""

    problem: Problem | None = None
    options: ProblemOptions = field(default_factory=ProblemOptions)
    route: bool = False
    symbols: dict[str, int] = field(default_factory=dict)
    skipped: list[tuple[int, int]] = field(default_factory=list)  # lines that could be data
    elided: list[int] = field(default_factory=list)  # lines in or after a list that have `...`
    notes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.piece = KNIGHT if self.options.piece is None else parse_piece(self.options.piece)
        self.hole = self.options.hole or ""
        self.board = self.problem.board if self.problem else None

    @property
    def on_graph(self) -> bool:
        return self.problem is not None and self.board is None

    def numbers_of(self, cells: Ints) -> Ints:
        """A graph's numbers for rows of one number, or of coordinates from 0 or 1."""
        shape = getattr(self.problem and self.problem.layout, "shape", ())
        if not shape:
            return cells[:, 0]
        cells = cells - (cells.min() > 0)
        inside = ((cells >= 0) & (cells < shape)).all(axis=1)
        return np.where(inside, np.ravel_multi_index(tuple(cells.T), shape, "clip"), -1)

    def symbol_value(self, symbol: str) -> int:
        return self.symbols.setdefault(symbol, FIRST_SYMBOL - len(self.symbols))

    def leaps(self, tails: Ints, heads: Ints) -> NDArray[np.bool_]:
        """Helps to tell one shape from another. Only the checker judges a tour."""
        sides = np.sort(np.abs(heads.astype(np.int64) - tails), axis=-1)
        return np.asarray((sides == (self.piece.short, self.piece.long)).all(axis=-1))

    def mostly_leaps(self, steps: Ints) -> bool:
        """Whether the squares can only be a tour's steps, however faulty."""
        return len(steps) > 2 and bool(self.leaps(steps[:-1], steps[1:]).mean() > 0.7)


def name_lines(first: int, last: int) -> str:
    return f"line {first}" if first == last else f"lines {first}-{last}"


def begins_another(steps: Sequence[Hashable], seen: Set[Hashable], is_apart: bool) -> bool:
    """Whether a line's steps begin the next tour. One step that repeats is a fault, or the end."""
    return (len(steps) > 2 or is_apart) and 2 * sum(step in seen for step in steps) > len(steps)


def usual_gap(gaps: Ints) -> int:
    """The blank lines that part two lines of one tour. `gaps` are those between its lines."""
    return int(np.bincount(gaps).argmax()) if len(gaps) > 1 else 0


def distinct(values: Ints) -> int:
    """How many different values there are. Sorting is far quicker here than `np.unique`."""
    ordered = np.sort(values, axis=None)
    return int(np.count_nonzero(ordered[1:] != ordered[:-1])) + bool(ordered.size)


def numbers_in(text: str) -> Ints:
    """The runs of digits in a text."""
    digits = text.encode().translate(_DIGITS_ONLY)
    return np.fromstring(digits, np.int64, sep=" ").clip(max=LARGEST).astype(np.int32)
