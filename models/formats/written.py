"""Tours as a file has them, before a board is inferred or anything is judged."""

from collections.abc import Hashable, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from models.formats.source import ProblemOptions
from models.problem.graph import Ints
from models.problem.layouts import KNIGHT, Board, NumberedGraph, parse_piece
from models.problem.problem import Problem

# A grid of step numbers, a list of steps, the successor of each square, or edges in any order.
FORMS = ("grid", "steps", "successors", "edges")
# In a grid, a cell that holds `symbols[i]` has the value FIRST_SYMBOL - i.
FIRST_SYMBOL = -(2**32)
LARGEST = 2**31 - 1
SAMPLE = 1000
_DIGITS_ONLY = bytes(code if code in b"0123456789" else ord(" ") for code in range(256))

Notation = Literal["grid", "chess", "coordinates", "vertices", "flat"]


@dataclass(frozen=True, eq=False)
class Written:
    """`values` has a grid's cells, or for each step (rank, file), coordinates or a vertex.

    A flat list is one line of numbers. For successors and edges, the two ends of each move follow
    each other. `form` is empty where the text leaves it open.
    """

    notation: Notation
    values: Ints
    first_line: int
    last_line: int
    first_step: int = 1
    base: int | None = None  # what the coordinates count from, where the format says so
    form: str = ""
    words: str = ""  # how it was read, if that is not plain from the notation
    shape: tuple[int, ...] = ()  # of the board, where the form implies one
    share: float = 1.0  # of its moves that are legal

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

    def __post_init__(self) -> None:
        self.piece = KNIGHT if self.options.piece is None else parse_piece(self.options.piece)
        self.hole = self.options.hole or ""
        layout = self.problem and self.problem.layout
        self.board = layout if isinstance(layout, Board) else None
        self.graph = layout if isinstance(layout, NumberedGraph) else None

    def symbol_value(self, symbol: str) -> int:
        return self.symbols.setdefault(symbol, FIRST_SYMBOL - len(self.symbols))

    def leaps(self, tails: Ints, heads: Ints) -> NDArray[np.bool_]:
        """Helps to tell one form from another. Only the checker judges a tour."""
        sides = np.sort(np.abs(heads.astype(np.int64) - tails), axis=-1)
        return np.asarray((sides == (self.piece.short, self.piece.long)).all(axis=-1))

    def share_of_moves(self, tails: Ints, heads: Ints | None = None) -> float:
        """Of the first pairs of labels; without `heads`, of the first steps of a walk."""
        tails, heads = (tails[:-1], tails[1:]) if heads is None else (tails, heads)
        tails, heads = tails[:SAMPLE].astype(np.int64), heads[:SAMPLE]
        legal = np.isin(tails << 32 | heads, self._arcs) if self.graph else self.leaps(tails, heads)
        return float(legal.mean()) if len(legal) else 0.0

    @cached_property
    def _arcs(self) -> Ints:
        graph: Any = self.graph
        ends = graph.labels(graph.edges).astype(np.int64)
        return np.ravel(ends << 32 | ends[:, ::-1])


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
    return int(np.count_nonzero(ordered[1:] != ordered[:-1])) + 1 if ordered.size else 0


def is_numbering(values: Ints) -> bool:
    """Whether they are 0 or 1 and the numbers that follow, each once, in any order."""
    least = int(values.min())
    return least in (0, 1) and int(values.max()) - least + 1 == len(values) == distinct(values)


def numbers_in(text: str) -> Ints:
    """The runs of digits in a text."""
    digits = text.encode().translate(_DIGITS_ONLY)
    return np.fromstring(digits, np.int64, sep=" ").clip(max=LARGEST).astype(np.int32)
