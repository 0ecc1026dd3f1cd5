"""Fits a table to a page: wraps long names, then splits the columns into parts."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass

GAP = 2
# The widths at which a name on the left and a heading on the right are wrapped, in turn.
_WRAPS = ((70, 40), (56, 24), (44, 16), (36, 14), (28, 14))

Lines = list[str]
Measure = Callable[[str], int]


@dataclass(frozen=True)
class Part:
    """Some of a table's columns, by index. `rows[0]` is the heading."""

    columns: list[int]
    widths: list[int]
    rows: list[list[Lines]]


def is_wide(character: str) -> bool:
    return unicodedata.east_asian_width(character) in "WF"


def width_of(text: str) -> int:
    """In a terminal's columns."""
    return len(text) if text.isascii() else len(text) + sum(map(is_wide, text))


def wrap(text: str, width: int, measure: Measure = width_of) -> Lines:
    """Breaks after a space or a colon; inside a word only if that word is too long."""
    if measure(text) <= width:
        return [text]
    lines = [""]
    for word in re.split(r"(?<=[ :])(?! )", text):
        pieces = [word] if measure(word.rstrip()) <= width else re.split(r"(?<=[-_=@/])", word)
        for piece in pieces:
            for unit in [piece] if measure(piece.rstrip()) <= width else piece:
                if lines[-1] and measure((lines[-1] + unit).rstrip()) > width:
                    lines.append("")
                lines[-1] += unit
    return [line.rstrip() for line in lines]


def fit(rows: list[list[str]], align: str, page: int, measure: Measure = width_of) -> list[Part]:
    """`rows[0]` is the heading. Each part is at most `page` wide, and starts with column 0."""

    def widest(column: int, limit: int) -> int:
        texts = {row[column] for row in rows[1:]}
        return max(measure(line) for text in texts for line in wrap(text, limit, measure))

    natural = [max((measure(row[i]) for row in rows[1:]), default=0) for i in range(len(align))]
    for name_width, heading_width in _WRAPS:
        limits = [
            name_width if side == "l" else min(max(width, heading_width), 44)
            for side, width in zip(align, natural, strict=True)
        ]
        heading = [wrap(text, limit, measure) for text, limit in zip(rows[0], limits, strict=True)]
        widths = [
            max(natural[i] if natural[i] <= limit else widest(i, limit), *map(measure, heading[i]))
            for i, limit in enumerate(limits)
        ]
        if sum(widths) + GAP * (len(widths) - 1) <= page:
            break
    body = [
        [wrap(text, limit, measure) for text, limit in zip(r, limits, strict=True)]
        for r in rows[1:]
    ]
    return [
        Part(part, [widths[i] for i in part], [[row[i] for i in part] for row in [heading, *body]])
        for part in _split(widths, page)
    ]


def _split(widths: list[int], page: int) -> list[list[int]]:
    """As few parts as the page allows, and then as even as they can be."""

    def fill(room: int) -> list[list[int]]:
        parts, used = [[0]], widths[0]
        for index, width in enumerate(widths[1:], 1):
            if used + GAP + width > room and len(parts[-1]) > 1:
                parts.append([0])
                used = widths[0]
            parts[-1].append(index)
            used += GAP + width
        return parts

    fewest = len(fill(page))
    return next(parts for room in range(page + 1) if len(parts := fill(room)) <= fewest)
