"""The parts of a report, in no particular format. Their text is plain: formats escape it."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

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
    """`detail` follows the text, less prominently. A spreadsheet gets `value`, if there is one."""

    text: str
    detail: str = ""
    best: bool = False
    value: float | None = None

    @property
    def whole(self) -> str:
        return f"{self.text} {self.detail}" if self.detail else self.text


NOT_RUN = Cell("not run")
NO_FIGURE = Cell("n/a")


def count_cell(count: int) -> Cell:
    return Cell(f"{count:,}", value=count)


@dataclass(frozen=True)
class Table:
    """`name` is for files. The columns in `left` hold words, and the others figures.

    The `notes` run on as one paragraph under it, and the `items` follow, a line each.
    """

    name: str
    caption: str = ""
    headers: Sequence[str] = ()
    rows: Sequence[Sequence[Cell]] = ()
    notes: Sequence[str] = ()
    left: Sequence[int] = (0,)
    items: Sequence[str] = ()

    @property
    def sides(self) -> list[str]:
        return ["left" if i in self.left else "right" for i in range(len(self.headers))]

    @property
    def note(self) -> str:
        marks = marks_note(cell.detail for row in self.rows for cell in row)
        return " ".join(filter(None, [*self.notes[:1], marks, *self.notes[1:]]))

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

    The points of a `doubted` series rest on a model that was caught giving a wrong answer.
    """

    name: str
    style: int
    points: list[Point]
    joined: bool = True
    doubted: bool = False
    stepped: bool = False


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
        first = {series.style: series for series in reversed(every)}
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
    """Three significant digits, or all of a whole number, and never an exponent."""
    if math.isinf(value):
        return "∞"
    if isinstance(value, int) or abs(value) >= 99.95 or value == 0:
        return f"{value:,.0f}"
    decimals = 2 - math.floor(math.log10(abs(float(f"{value:.3g}"))))
    return f"{value:.{min(decimals, 6)}f}"


def duration(seconds: float) -> str:
    """As `figure`, but no finer than a tenth of a millisecond."""
    if seconds < 0.00005:
        return "<0.0001"
    return f"{seconds:.4f}" if seconds < 0.01 else figure(float(seconds))


def listed(items: Iterable[str], most: int = 8, separator: str = ", ") -> str:
    items = list(items)
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return separator.join(items[:most]) + more
