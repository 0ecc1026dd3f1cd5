"""Tables for a terminal."""

import base64
import csv
import html
import io
import math
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import zip_longest
from pathlib import Path
from typing import TextIO

from tabulate import tabulate
from wcwidth import width
from wcwidth.textwrap import SequenceTextWrapper

from runners._report.parts import (
    NO_SAT,
    PARTLY_NO_SAT,
    Cell,
    Gallery,
    Part,
    Plot,
    Sections,
    Table,
    marks_note,
    shareable,
)

PAGE = 100


def text_table(table: Table) -> str:
    """A star marks the best."""
    columns = map(_lined_up, zip(*table.rows, strict=True))
    rows = list(zip(*columns, strict=True))
    slices = fit([table.headers, *rows], table.sides, PAGE)
    blocks = [_slice(own, table.sides) for own in slices]
    blocks += ["\n".join(wrap(table.note, PAGE)), "\n".join(map(text_paragraph, table.items))]
    return "\n\n".join(filter(None, blocks)).rstrip()


def text_paragraph(text: str) -> str:
    return "\n  ".join(wrap(text, PAGE - 2))


def _lined_up(column: tuple[Cell, ...]) -> list[str]:
    """Marks hang to the right of the figures."""
    texts = [cell.whole.rstrip(f" {NO_SAT}{PARTLY_NO_SAT}") for cell in column]
    marks = [c.whole[len(t) :].strip() + "*" * c.best for c, t in zip(column, texts, strict=True)]
    room = max(map(len, marks))
    return [text + mark.ljust(room) for text, mark in zip(texts, marks, strict=True)]


def _slice(own: "Slice", sides: list[str]) -> str:
    heading, *body = (list(zip_longest(*row, fillvalue="")) for row in own.rows)
    # The heading goes in as rows, because tabulate would widen each column by two for it.
    return tabulate(
        [*heading, ["-" * width for width in own.widths], *(line for row in body for line in row)],
        tablefmt="plain",
        colalign=[sides[i] for i in own.columns],
        disable_numparse=True,
        preserve_whitespace=True,
    )


# Fits a table to a page: wraps long names, then splits the columns into slices.


_GAP = 2
# The widths at which a name on the left and a heading on the right are wrapped, in turn.
_WRAPS = ((70, 40), (56, 24), (44, 16), (36, 14), (28, 14), (28, 8))

Lines = list[str]
Measure = Callable[[str], int]


@dataclass(frozen=True)
class Slice:
    """Some of a table's columns, by index. `rows[0]` is the heading."""

    columns: list[int]
    widths: list[int]
    rows: list[list[Lines]]


class _Wrapper(SequenceTextWrapper):
    """textwrap, counting a Chinese character as two, and breaking between a model's options too."""

    def _split(self, text: str) -> list[str]:
        return list(filter(None, re.split(r"( +|[^ :]*:)", text)))


def wrap(text: str, room: int, measure: Measure = width) -> Lines:
    if (needed := measure(text)) <= room:
        return [text]
    return _Wrapper(room * width(text) // needed).wrap(text) or [""]


def fit(
    rows: Sequence[Sequence[str]], sides: list[str], page: int, measure: Measure = width
) -> list[Slice]:
    """`rows[0]` is the heading. Each slice is at most `page` wide, and starts with column 0."""
    texts = [set(column[1:]) for column in zip(*rows, strict=True)]
    natural = [max(map(measure, own), default=0) for own in texts]
    words = [max(map(measure, re.findall(r"[^-: ]*[-: ]?", heading))) for heading in rows[0]]
    for name_room, heading_room in _WRAPS:
        rooms = [
            name_room if side == "left" else min(max(needed, heading_room, min(word, 18)), 44)
            for side, needed, word in zip(sides, natural, words, strict=True)
        ]
        lines = [
            {text: wrap(text, room, measure) for text in own | {heading}}
            for own, heading, room in zip(texts, rows[0], rooms, strict=True)
        ]
        widths = [max(measure(line) for cell in own.values() for line in cell) for own in lines]
        if sum(widths) + _GAP * (len(widths) - 1) <= page:
            break
    return [
        Slice(own, [widths[i] for i in own], [[lines[i][row[i]] for i in own] for row in rows])
        for own in _split(widths, page)
    ]


def _split(widths: list[int], page: int) -> list[list[int]]:
    """As few slices as the page allows, and then as even as they can be."""

    def fill(room: int) -> list[list[int]]:
        slices = [[0]]
        for index in range(1, len(widths)):
            if slices[-1][1:] and sum(widths[i] + _GAP for i in slices[-1]) + widths[index] > room:
                slices.append([0])
            slices[-1].append(index)
        return slices

    return min(map(fill, range(page + 1)), key=len)


# Tables and whole reports in GitHub's Markdown.


# An underscore inside a word is no markup, and option names read better without the backslash.
_MARKUP = re.compile(r"[\\`*\[\]<>|$~&]|(?<![^\W_])_|_(?![^\W_])|^[#+-]")


def escape(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)


def markdown_table(table: Table) -> str:
    rows, headers = [list(map(_cell, row)) for row in table.rows], list(map(escape, table.headers))
    sides = table.sides if rows else None
    text = tabulate(rows, headers, "pipe", colalign=sides, disable_numparse=True)
    items = "\n".join(f"- {escape(item)}" for item in table.items)
    return "\n\n".join(filter(None, [text, escape(table.note), items]))


def markdown_document(title: str, sections: Sections) -> str:
    blocks = [f"# {title}"]
    for heading, parts in sections.items():
        blocks += [f"## {heading}", *map(_part, parts)]
    return "\n\n".join(blocks) + "\n"


def _part(part: Part) -> str:
    if isinstance(part, Table):
        return f"**{escape(part.caption)}**\n\n{markdown_table(part)}"
    if isinstance(part, Plot | Gallery):
        return f"![{part.name}]({part.name}.png)\n\n{escape(part.caption)}"
    return escape(part)


def _cell(cell: Cell) -> str:
    text = f"**{escape(cell.text)}**" if cell.best else escape(cell.text)
    return f"{text} {escape(cell.detail)}".rstrip()


# A whole report as one HTML file.
#
# A word processor drops style sheets when a table is pasted, so cells carry their own styles.


_HEAD = """<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<style>
body { font: 15px/1.45 system-ui, sans-serif; margin: 2em auto; max-width: 72em;
  padding: 0 1em; color: #111; background: #fff }
.wide { overflow-x: auto }
th, td { padding: 0.15em 0.6em; font-variant-numeric: tabular-nums }
td[align=right] { white-space: nowrap }
figure { margin: 1.5em 0 }
img { max-width: 100%; width: 48em }
</style>"""
_FRAME = 'style="border-collapse:collapse;border-bottom:2px solid #000"'
_RULES = 'style="border-top:2px solid #000;border-bottom:1px solid #000"'


def html_document(title: str, sections: Sections, folder: Path) -> str:
    """It takes in each plot's NAME.png from `folder`."""
    lines = [_HEAD, f"<title>{html.escape(title)}</title>", f"<h1>{html.escape(title)}</h1>"]
    for heading, parts in sections.items():
        lines += [f"<h2>{html.escape(heading)}</h2>", *(_html_part(part, folder) for part in parts)]
    return "\n".join([*lines, "</html>", ""])


def _html_part(part: Part, folder: Path) -> str:
    if isinstance(part, Table):
        return _table(part)
    if isinstance(part, Plot | Gallery):
        png = base64.b64encode((folder / f"{part.name}.png").read_bytes()).decode()
        image = f'<img alt="{part.name}" src="data:image/png;base64,{png}">'
        return f"<figure>{image}\n<figcaption>{html.escape(part.caption)}</figcaption></figure>"
    return f"<p>{html.escape(part)}</p>"


def _table(table: Table) -> str:
    sides = table.sides
    heading = "".join(
        f'<th align="{side}" valign="bottom" {_RULES}>{html.escape(text)}</th>'
        for text, side in zip(table.headers, sides, strict=True)
    )
    body = "\n".join(f"<tr>{''.join(map(_html_cell, row, sides))}</tr>" for row in table.rows)
    note = "<br>\n".join(map(html.escape, filter(None, [table.note, *table.items])))
    return (
        f'<p><b>{html.escape(table.caption)}</b></p>\n<div class="wide">'
        f'<table id="{table.name}" {_FRAME}>\n<thead><tr>{heading}</tr></thead>\n'
        f"<tbody>\n{body}\n</tbody></table></div>\n<p><small>{note}</small></p>"
    )


def _html_cell(cell: Cell, side: str) -> str:
    text = f"<b>{html.escape(cell.text)}</b>" if cell.best else html.escape(cell.text)
    detail = f" <small>{html.escape(cell.detail)}</small>" if cell.detail else ""
    return f'<td align="{side}">{text}{detail}</td>'


# Tables and records for a spreadsheet or a script.


def csv_table(table: Table) -> str:
    """Plain numbers. The cells that other formats mark with a dagger are named in a last column."""
    stream = io.StringIO()
    headers = list(table.headers)
    rows = [[c.whole if c.value is None else c.value for c in row] for row in table.rows]
    if marks_note({cell.detail for row in table.rows for cell in row}):
        marked = ["; ".join(filter(None, map(_marked, row, headers))) for row in table.rows]
        headers.append("no SAT solver")
        rows = [[*row, names] for row, names in zip(rows, marked, strict=True)]
    write_csv(stream, headers, rows)
    return stream.getvalue().removesuffix("\n")


def csv_plot(plot: Plot) -> str:
    """A point on the border, or in the grey band, has no figure."""
    stream = io.StringIO()
    rows = (
        [p.title, series.name, _figure(x, p.x.high), _figure(y, p.shaded_from or p.y.high)]
        for p in plot.panels
        for series in p.series
        for x, y in series.points
        if y < math.inf
    )
    y_label = " or ".join(dict.fromkeys(panel.y.label for panel in plot.panels))
    write_csv(stream, ["panel", "series", plot.panels[0].x.label, y_label], rows)
    return stream.getvalue()


def _figure(value: float, border: float) -> float | str:
    return value if value < border else "unsolved"


def _marked(cell: Cell, header: str) -> str:
    if PARTLY_NO_SAT in cell.detail:
        return f"{header} (some runs)"
    return header if NO_SAT in cell.detail else ""


def write_csv(stream: TextIO, headers: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(map(_text, headers))
    writer.writerows(
        [_text(v) if type(v) is str else f"{v:.9g}" if type(v) is float else v for v in row]
        for row in rows
    )


@lru_cache(maxsize=4096)
def _text(text: str) -> str:
    text = shareable(text)
    # A spreadsheet would run it as a formula.
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
