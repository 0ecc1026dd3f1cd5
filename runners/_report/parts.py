"""The parts of a report, in no particular format. Their text is plain: formats escape it."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

# Okabe and Ito's palette for colour-blind readers, less its yellow, which is faint on white.
COLOURS = ("0072B2", "D55E00", "009E73", "000000", "CC79A7", "E69F00", "56B4E9")
# In a cell's detail or after a name, for all of its runs or for some.
NO_SAT, PARTLY_NO_SAT = "†", "‡"
_NOT_SATS = "not a SAT solver's result: none was called, or another technique took over"


def marks_note(texts: Iterable[str]) -> str:
    text = "".join(texts)
    partly = "the same, in some of the runs" if NO_SAT in text else f"in some runs, {_NOT_SATS}"
    meanings = {NO_SAT: _NOT_SATS, PARTLY_NO_SAT: partly}
    return " ".join(f"{mark}: {meaning}." for mark, meaning in meanings.items() if mark in text)


@dataclass(frozen=True, slots=True)
class Cell:
    """One entry of a table, as it is printed.

    `detail` follows the text, less prominently. `best` says that it beats the others in its row.
    A spreadsheet gets `value`, if there is one.
    """

    text: str
    detail: str = ""
    best: bool = False
    value: float | None = None

    @property
    def whole(self) -> str:
        return f"{self.text} {self.detail}".lstrip() if self.detail else self.text


NOT_RUN = Cell("not run")
NO_FIGURE = Cell("n/a")


def count_cell(count: int) -> Cell:
    return Cell(f"{count:,}", value=count)


@dataclass(frozen=True)
class Table:
    """`name` is for files. The columns in `left` hold words, and the others figures.

    The `subheads`, if any, are a second row of the head. The `notes` run on as one paragraph under
    the table, and the `items` follow, a line each. A `transposable` table has a column for each
    model, and reads as well with a row for each.
    """

    name: str
    caption: str = ""
    headers: Sequence[str] = ()
    rows: Sequence[Sequence[Cell]] = ()
    notes: Sequence[str] = ()
    left: Sequence[int] = (0,)
    items: Sequence[str] = ()
    subheads: Sequence[str] = ()
    transposable: bool = False

    @property
    def head(self) -> list[Sequence[str]]:
        return [self.headers, self.subheads] if self.subheads else [self.headers]

    @property
    def sides(self) -> list[str]:
        return ["left" if i in self.left else "right" for i in range(len(self.headers))]

    def transposed(self) -> "Table":
        """The columns of words become the head, and each subhead a row below its heading."""
        columns = list(zip(*self.rows, strict=True))
        head = [[self.headers[i], *(cell.text for cell in columns[i])] for i in self.left]
        rows = []
        for i in range(len(self.left), len(columns)):
            rows.append([Cell(self.headers[i]), *columns[i]])
            if self.subheads and self.subheads[i]:
                rows.append([Cell("", self.subheads[i]), *(Cell("") for _ in self.rows)])
        subheads = head[1] if len(head) > 1 else ()
        return replace(self, headers=head[0], subheads=subheads, rows=rows, left=(0,))

    def note(self, best: str = "Bold") -> str:
        """`best` is what the format does to a cell that beats the others."""
        cells = [cell for row in self.rows for cell in row]
        star = f"{best}: beats the others." if any(cell.best for cell in cells) else ""
        marks = marks_note({cell.detail for cell in cells})
        return " ".join(filter(None, [*self.notes[:1], star, marks, *self.notes[1:]]))

    def __bool__(self) -> bool:
        return bool(self.rows)


Point = tuple[float, float]


@dataclass(frozen=True)
class Axis:
    label: str
    low: float
    high: float
    ticks: dict[float, str]
    log: bool = True


@dataclass(frozen=True)
class Series:
    """An infinite y leaves a gap in the line. Series of one `style` share an entry in the key.

    The points of a `doubted` series rest on a model that was caught giving a wrong answer. Those
    of a `stopped` one are no results: each is where a run used up its budget. A `faint` one is a
    broad, pale line behind the others.
    """

    name: str
    style: int
    points: list[Point]
    joined: bool = True
    doubted: bool = False
    stepped: bool = False
    stopped: bool = False
    faint: bool = False


@dataclass(frozen=True)
class Guide:
    """A thin grey line."""

    start: Point
    end: Point
    dashed: bool = True


@dataclass(frozen=True)
class Panel:
    """All above the y of `shaded_from` is grey."""

    title: str
    x: Axis
    y: Axis
    series: list[Series]
    guides: list[Guide]
    shaded_from: float | None = None


@dataclass(frozen=True)
class Plot:
    name: str
    caption: str = ""
    panels: Sequence[Panel] = ()
    square: bool = False

    @property
    def key(self) -> list[Series]:
        """The first series of each style."""
        every = [series for panel in self.panels for series in panel.series]
        first = {(series.style, series.stopped): series for series in reversed(every)}
        return [first[style] for style in sorted(first)]

    def __bool__(self) -> bool:
        return bool(self.panels)


@dataclass(frozen=True)
class BoardPicture:
    """`starts` has, for some squares, a share of successes or a sign to be written there."""

    title: str
    subtitle: str
    is_square: NDArray[np.bool_]
    path: Sequence[Sequence[int]] = ()
    start: Sequence[int] = ()
    end: Sequence[int] = ()
    starts: dict[tuple[int, ...], float | str] = field(default_factory=dict)
    marked: Sequence[Sequence[int]] = ()  # squares to fill with orange


@dataclass(frozen=True)
class Gallery:
    name: str
    caption: str
    boards: Sequence[BoardPicture]

    def __bool__(self) -> bool:
        return bool(self.boards)


# A string is a paragraph.
Part = str | Table | Plot | Gallery
Sections = dict[str, list[Part]]


# Numbers and users' names, as a reader should see them.


_LONGEST_REASON = 300
_WORD = r"""[^\\/:,'"\s]+"""
_FOLDERS = re.compile(
    rf"""(?<![^\s'"=(\[,])(?:[A-Za-z]:[\\/]+|/+|\\\\+)(?:{_WORD}(?: {_WORD})*[\\/]+)+"""
)


def shareable(text: str) -> str:
    """One printable line, in which an absolute path is cut to its last part."""
    if not text.isprintable():
        text = "".join(c if c.isprintable() else " " if c.isspace() else "?" for c in text)
    return _FOLDERS.sub("", text) if "/" in text or "\\" in text else text


def figure(value: float) -> str:
    """All of an `int`, or three significant digits of a `float`, and never an exponent."""
    if math.isinf(value):
        return "∞"
    if isinstance(value, int) or value == 0:
        return f"{value:,.0f}"
    if 0.001 <= value < 99.95:
        return f"{value:#.3g}"
    rounded = f"{value:.2e}"
    decimals = min(max(2 - int(rounded.partition("e")[2]), 0), 6)
    return f"{float(rounded):,.{decimals}f}"


def duration(seconds: float) -> str:
    return "<0.0001" if seconds < 0.0001 else figure(float(seconds))


def percent(part: float, whole: float, decimals: int = 1) -> str:
    """Rounding never turns a rare case into 0% or 100%."""
    share, step = 100 * part / whole, 10.0**-decimals
    if 0 < part < whole:
        share = min(max(share, step), 100 - step)
    return f"{share:.{decimals}f}%"


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def listed(items: Iterable[str], most: int = 8, separator: str = ", ") -> str:
    items = list(items)
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return separator.join(items[:most]) + more


def joined(items: Iterable[str], most: int = 8) -> str:
    """As in "a, b and c"."""
    *others, last = items
    if len(others) >= most:
        return listed([*others, last], most)
    return f"{', '.join(others)} and {last}" if others else last


def short_reason(reason: str) -> str:
    reason = shareable(reason)
    return reason if len(reason) <= _LONGEST_REASON else reason[:_LONGEST_REASON] + "..."
