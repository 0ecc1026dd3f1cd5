"""Fits a table to a page: lines up its numbers, wraps long names, and splits it into slices."""

import re
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from wcwidth import iter_graphemes, width

Lines = list[str]
Measure = Callable[[str], float]

# A line may end at a space, or between a model's options. In a cell, it may end at a hyphen too.
_BREAKS = re.compile(r"( +)|(?<=:)")
_BREAKS_IN_A_CELL = re.compile(rf"{_BREAKS.pattern}|(?<=[a-z]{{3}}-)(?=[a-z]{{3}})")
_NUMBER = re.compile(r"([(<]?\d[\d,]*)(\.\d+)?[%)]?([– ].*)?")
# The widths at which a name on the left and a heading on the right are wrapped, in turn.
_WRAPS = ((70, 40), (56, 24), (44, 16), (36, 14), (28, 14), (28, 8), (20, 8), (14, 8), (14, 6))
_LONGEST_UNBROKEN_WORD = 18
_ROWS_TO_JUDGE_BY = 100


@dataclass(frozen=True)
class Page:
    """Its room and the gap between columns, in digits, and how wide a text is on it."""

    room: float
    gap: float
    measure: Measure = width


@dataclass(frozen=True)
class Slice:
    """Some of a table's columns, by index, and the lines of each of their cells."""

    columns: list[int]
    widths: list[float]
    head: list[list[Lines]]
    body: list[list[Lines]]


def decimal_padding(column: Sequence[str]) -> list[str]:
    """For each number, the digits that it lacks in front to line up with the rest at the point."""
    wholes = [match[1] if match else "" for match in map(_NUMBER.fullmatch, column)]
    longest = re.sub(r"\d", "0", max(wholes, key=len, default=""))
    return [longest[: len(longest) - len(whole)] if whole else "" for whole in wholes]


def height(rows: Sequence[Sequence[Lines]]) -> int:
    return sum(max(map(len, row)) for row in rows)


def fit(
    head: Sequence[Sequence[str]], body: Sequence[Sequence[str]], sides: list[str], page: Page
) -> list[Slice]:
    """In as few lines as it can. Each slice is within the page, and starts with column 0."""
    columns = [_Column(head, body, index, side, page) for index, side in enumerate(sides)]

    def slices(rooms: tuple[int, int], rows: Sequence[Sequence[str]]) -> list[Slice]:
        lines, widths = zip(*(column.wrapped(*rooms) for column in columns), strict=True)
        return [
            Slice(
                own,
                [widths[i] for i in own],
                [[lines[i][row[i]] for i in own] for row in head],
                [[lines[i][row[i]] for i in own] for row in rows],
            )
            for own in _split(widths, page)
        ]

    def cost(rooms: tuple[int, int]) -> int:
        # A table in one piece is worth some more lines.
        parts = slices(rooms, body[:_ROWS_TO_JUDGE_BY])
        return sum(height(part.head) + height(part.body) + 6 for part in parts)

    is_narrow = len(slices(_WRAPS[0], [])) == 1
    return slices(_WRAPS[0] if is_narrow else min(_WRAPS, key=cost), body)


class _Column:
    def __init__(
        self,
        head: Sequence[Sequence[str]],
        body: Sequence[Sequence[str]],
        index: int,
        side: str,
        page: Page,
    ) -> None:
        self._side, self._page = side, page
        self._wrapped: dict[float, tuple[dict[str, Lines], float]] = {}
        headings, cells = ({row[index] for row in rows} for rows in (head, body))
        self._widths = {text: page.measure(text) for text in headings | cells}
        # Words stay whole unless they are very long, and so do figures.
        whole = headings | cells if side == "left" and len(cells) < _ROWS_TO_JUDGE_BY else headings
        words = (word for text in whole for word in _BREAKS_IN_A_CELL.split(text) if word)
        self._least = min(max(map(page.measure, words), default=0), _LONGEST_UNBROKEN_WORD)
        if side == "right":
            self._least = max([self._least, *(self._widths[text] for text in cells)])

    def wrapped(self, name_room: int, heading_room: int) -> tuple[dict[str, Lines], float]:
        """The lines of each of its texts, and its width. Any two columns fit on the page."""
        page = self._page
        room = max(name_room if self._side == "left" else heading_room, self._least)
        room = min(room, (page.room - page.gap) / 2)
        if room not in self._wrapped:
            self._wrapped[room] = self._within(room)
        return self._wrapped[room]

    def _within(self, room: float) -> tuple[dict[str, Lines], float]:
        measure = self._page.measure
        lines, widest = {}, 0.0
        for text, needed in self._widths.items():
            lines[text] = [text]
            if needed > room:
                lines[text] = wrap(text, room, measure, _BREAKS_IN_A_CELL)
                needed = max(map(measure, lines[text]))
            widest = max(widest, needed)
        return lines, widest


def _split(widths: Sequence[float], page: Page) -> list[list[int]]:
    """As few slices as the page allows, and then as even as they can be."""

    def fill(room: float) -> list[list[int]]:
        slices = [[0]]
        for index in range(1, len(widths)):
            used = sum(widths[i] + page.gap for i in slices[-1])
            if slices[-1][1:] and used + widths[index] > room:
                slices.append([0])
            slices[-1].append(index)
        return slices

    fewest = len(fill(page.room))
    rooms = [*range(int(page.room)), page.room]
    return fill(rooms[bisect_left(rooms, True, key=lambda room: len(fill(room)) <= fewest)])


@lru_cache(maxsize=8192)
def wrap(
    text: str, room: float, measure: Measure = width, breaks: re.Pattern[str] = _BREAKS
) -> Lines:
    """textwrap counts characters, but on a page they differ in width."""
    if measure(text) <= room:
        return [text]
    lines = [""]
    for piece in filter(None, breaks.split(text)):
        # A piece that fits on no line is broken anywhere.
        for part in [piece] if measure(piece) <= room else iter_graphemes(piece):
            if part.isspace() or measure(lines[-1] + part) <= room or not lines[-1]:
                lines[-1] += part
            else:
                lines.append(part)
    return [line.strip() for line in lines]
