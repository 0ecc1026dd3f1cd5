"""Tours as a file has them, and the ways in which their numbers can be meant.

The same numbers may be a grid of steps, a list of squares, the successor of each square, or edges
in any order. `meanings` gives each, with the share of its moves that are legal.
"""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from models.formats.cells import counts_up, distinct, is_numbering
from models.formats.source import ProblemOptions
from models.problem.graph import Ints
from models.problem.layouts import Board, NumberedGraph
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
        self.piece = self.options.leaper()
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
        if self.graph:
            arcs = tails << 32 | heads
            legal = self._arcs.searchsorted(arcs) < self._arcs.searchsorted(arcs, "right")
        else:
            legal = self.leaps(tails, heads)
        return float(legal.mean()) if len(legal) else 0.0

    @cached_property
    def _arcs(self) -> Ints:
        assert self.graph
        ends = self.graph.labels(self.graph.edges).astype(np.int64)
        return np.sort(ends << 32 | ends[:, ::-1], axis=None)


def name_lines(first: int, last: int) -> str:
    return f"line {first}" if first == last else f"lines {first}-{last}"


def tour_spans(
    lines: Sequence[tuple[int, Sequence[Hashable]]], visits: Callable[[int], int] = lambda _: 1
) -> list[tuple[int, int]]:
    """Parts numbered lines of steps into tours, at each line whose steps have mostly been made.

    `visits` says how often the tour that begins at an index names each vertex. One step that
    repeats is a fault, or the end.
    """
    firsts, most = [0], visits(0)
    seen: Counter[Hashable] = Counter()
    for at, (number, steps) in enumerate(lines):
        is_apart = len(steps) > 2 or number > lines[at - 1][0] + 1
        if at and is_apart and 2 * sum(seen[step] >= most for step in steps) > len(steps):
            firsts.append(at)
            most, seen = visits(at), Counter()
        for step in steps:
            seen[step] += 1
    return list(pairwise([*firsts, len(lines)])) if lines else []


def numbers_in(text: str) -> Ints:
    """The runs of digits in a text."""
    digits = text.encode().translate(_DIGITS_ONLY)
    return np.fromstring(digits, np.int64, sep=" ").clip(max=LARGEST).astype(np.int32)


def meanings(written: Written, reading: Reading) -> Iterator[Written]:
    """The plain one first, unless the numbers are flat and have none."""
    values, graph = written.values, reading.graph
    plain = "grid" if written.notation == "grid" else "steps"
    plain = "edges" if written.form == "edges" else plain
    if written.notation != "flat":
        yield replace(written, form=plain)
    if written.notation in ("grid", "flat"):
        yield from _on_numbered_squares(written, values.ravel(), reading)
    elif written.notation == "coordinates" and values.max() >= len(values) - 1 > 7:
        yield from _on_numbered_squares(written, values, reading)
    if written.notation == "flat" and len(values) % 2 == 0 and 0 < distinct(values) < len(values):
        pairs = replace(written, notation="coordinates", values=values.reshape(-1, 2))
        yield from _on_numbered_squares(pairs, pairs.values, reading)
        yield _meant(pairs, "steps", pairs.values, "ROW COL ROW COL ...", reading)
    if written.notation in ("chess", "coordinates", "vertices"):
        yield from _as_edges(written, reading)
    if written.notation in ("chess", "coordinates"):
        # In each square's place stands the square that follows it. Ranks count from the bottom.
        shape = np.ptp(values, axis=0).astype(np.int64) + 1
        if math.prod(shape.tolist()) == len(values) > 8:
            places = np.indices(tuple(shape))[:, :: -1 if written.notation == "chess" else 1]
            ends = np.hstack([places.reshape(2, -1).T + values.min(axis=0), values])
            yield _meant(written, "successors", ends.reshape(-1, 2), "successors", reading)
    if not graph or graph.names or graph.shape or not len(values):
        return
    vertices = np.sort(graph.numbers)
    # A program may count from 0 where the graph's file counts from 1, or the other way round.
    for shift in (0, 1, -1):
        if shift and (vertices[0] - shift not in (0, 1) or np.isin(values, vertices).all()):
            continue
        counted = f" that count from {vertices[0] - shift}" if shift else ""
        shifted = replace(written, values=values + shift, words=f"vertex numbers{counted}")
        if shift:
            yield _meant(shifted, plain, shifted.values, shifted.words, reading)
            yield from _as_edges(shifted, reading)
        if len(values) - graph.n in (0, 1):
            ends = _successor_moves(vertices, shifted.values)
            yield _meant(shifted, "successors", ends, f"successors{counted}", reading)
    if len(values) % 2 == 0 and len(values) > 4 and values[0] < 2 and counts_up(values[::2]):
        numbered = replace(written, first_step=int(values[0]))
        yield _meant(numbered, "steps", values[1::2], "steps, each with its vertex", reading)
    # A list of steps with a slip in it could pass for this by chance.
    is_list = reading.share_of_moves(values) > 0.4 and not reading.options.read_as
    if len(values) == graph.n and is_numbering(values) and not is_list:
        steps = vertices[np.argsort(values)]
        yield _meant(written, "grid", steps, "the step number of each vertex", reading)


def _meant(written: Written, form: str, values: Ints, words: str, reading: Reading) -> Written:
    ends = (values[::2], values[1::2]) if form in ("successors", "edges") else (values,)
    share = reading.share_of_moves(*ends)
    return replace(written, form=form, values=values, words=words, share=share)


def _as_edges(written: Written, reading: Reading) -> Iterator[Written]:
    """Most squares are named twice. Moves that all follow each other are steps."""
    ends = written.values
    keys = ends if ends.ndim == 1 else ends @ np.array([2**32, 1])
    if len(keys) % 2 == 0 and 4 * distinct(keys) <= 3 * len(keys) and len(keys) > 2:
        follow = (keys[1:-1:2] == keys[2::2]).mean()
        if follow < 1 or reading.options.read_as:
            edges = _meant(written, "edges", ends, written.words, reading)
            # Where most follow each other, the one that does not is the fault to be named.
            yield edges if follow <= 0.5 else replace(edges, share=min(edges.share, 0.51))


def _successor_moves(vertices: Ints, successors: Ints) -> Ints:
    """An open tour ends where the successor is the vertex itself, or just out of range.

    One successor too many is that of a dummy vertex, which joins the two ends.
    """
    heads = successors[: len(vertices)]
    marks = [vertices[0] - 1, vertices[0] - 2, vertices[-1] + 1]
    is_move = (heads != vertices) & ~np.isin(heads, marks) & (heads > FIRST_SYMBOL // 2)
    return np.ravel(np.column_stack([vertices, heads])[is_move])


def _on_numbered_squares(written: Written, values: Ints, reading: Reading) -> Iterator[Written]:
    """The squares are numbered row after row. `values` has one number each, or a move's two."""
    for board in _boards(written, len(values), reading):
        on_it = replace(written, notation="coordinates", base=0, shape=(board.rows, board.columns))
        labels = np.append(board.labels(np.arange(board.n)), [(-1, -1)], axis=0)
        size = "" if reading.board else f" in rows of {board.columns}"
        if values.ndim == 1 and len(values) == board.rows * board.columns:
            order = np.argsort(values)[np.count_nonzero(values <= 0) :]
            share = reading.share_of_moves(np.column_stack(np.divmod(order, board.columns)))
            grid = replace(written, notation="grid", values=values.reshape(board.rows, -1))
            if grid.values.shape != written.values.shape:
                yield replace(grid, form="grid", words="a grid, row after row", share=share)
        for base in (1, 0):
            numbers = values.astype(np.int64) - base
            options: dict[str, Ints] = {"edges": numbers.ravel()} if values.ndim == 2 else {}
            options["steps"] = numbers[:, 1] if values.ndim == 2 else numbers
            if values.ndim == 1 and len(values) - board.n in (0, 1):
                options["successors"] = _successor_moves(np.arange(board.n), numbers)
            for form, squares in options.items():
                squares = labels[np.where((squares >= 0) & (squares < board.n), squares, -1)]
                words = f"squares numbered from {base}{size}"
                words = f"successors, as {words}" if form == "successors" else words
                yield _meant(on_it, form, squares, words, reading)


def _boards(written: Written, count: int, reading: Reading) -> list[Board]:
    """Those whose squares so many numbers may be about. Holes may be numbered or not."""
    if board := reading.board:
        whole = Board.rectangle(board.rows, board.columns)
        return [whole, board] if board.has_holes else [whole]
    sizes = [count + 1, count] if written.notation == "coordinates" else [count, count - 1]
    own = written.values.shape[1] if written.notation == "grid" else math.isqrt(count)
    widths = [own] if count > 100_000 else dict.fromkeys([own, *range(3, count // 3 + 1)])
    shapes = [(n // w, w) for n in sizes for w in widths if 2 < w <= n // 3 and n % w == 0]
    return [Board.rectangle(*shape) for shape in shapes]
