"""Tables and whole reports as text: for a terminal, in Markdown, in HTML and in CSV.

A format knows the parts of a report, and no records.
"""

import base64
import csv
import html
import io
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import zip_longest

from tabulate import tabulate
from wcwidth import ljust, rjust

from runners._report.fitting import Lines, Page, Slice, decimal_padding, fit, wrap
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

# For a terminal.

PAGE = 100
_SPACE_BEFORE_MARK = re.compile(f" (?=[{NO_SAT}{PARTLY_NO_SAT}]$)")


def text_table(table: Table) -> str:
    """A star marks a cell that beats the others."""
    columns = map(_lined_up, zip(*table.rows, strict=True), table.sides)
    body = list(zip(*columns, strict=True))
    slices = fit(table.head, body, table.sides, Page(PAGE, gap=2))
    text = "\n\n".join(_text_slice(own, table.sides) for own in slices)
    below = [*wrap(table.note("*"), PAGE), *map(text_paragraph, table.items)]
    return "\n".join(filter(None, [text, *below]))


def text_paragraph(text: str) -> str:
    return "\n  ".join(wrap(text, PAGE - 2))


def _lined_up(column: tuple[Cell, ...], side: str) -> list[str]:
    """Numbers line up at the point, and what follows them hangs to the right."""
    if side == "left" or not any("." in cell.text or cell.detail or cell.best for cell in column):
        return [cell.whole for cell in column]
    texts = []
    for cell, before in zip(column, decimal_padding([c.text for c in column]), strict=True):
        text = _SPACE_BEFORE_MARK.sub("", cell.whole) if cell.detail else cell.text
        texts.append(" " * len(before) + (f"{text}*" if cell.best else text))
    room = max(map(len, texts))
    return [text.ljust(room) for text in texts]


def _text_slice(own: Slice, sides: list[str]) -> str:
    widths = list(map(int, own.widths))
    pads = [ljust if sides[i] == "left" else rjust for i in own.columns]

    def lines(row: Sequence[Lines], at_bottom: bool = False) -> Iterable[str]:
        if at_bottom:
            row = [[""] * (max(map(len, row)) - len(cell)) + cell for cell in row]
        for texts in zip_longest(*row, fillvalue=""):
            padded = (pad(text, room) for pad, text, room in zip(pads, texts, widths, strict=True))
            yield "  ".join(padded).rstrip()

    headings, *subheads = own.head
    rows = [*subheads, [["-" * room] for room in widths], *own.body]
    rest = (line for row in rows for line in lines(row))
    return "\n".join(filter(None, [*lines(headings, at_bottom=True), *rest]))


# GitHub's Markdown.

# An underscore inside a word is no markup, and option names read better without the backslash.
_MARKUP = re.compile(r"[\\`*\[\]<>|$~&]|(?<![^\W_])_|_(?![^\W_])|^[#+-]")


def escape(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)


def markdown_table(table: Table) -> str:
    headings = [
        escape(f"{heading} ({below})" if below else heading)
        for heading, below in zip_longest(table.headers, table.subheads)
    ]
    rows = [list(map(_markdown_cell, row)) for row in table.rows]
    sides = table.sides if rows else None
    text = tabulate(rows, headings, "pipe", colalign=sides, disable_numparse=True)
    items = "\n".join(f"- {escape(item)}" for item in table.items)
    return "\n\n".join(filter(None, [text, escape(table.note()), items]))


def markdown_document(title: str, sections: Sections) -> str:
    blocks = [f"# {escape(title)}"]
    for heading, parts in sections.items():
        blocks += [f"## {escape(heading)}", *map(_markdown_part, parts)]
    return "\n\n".join(blocks) + "\n"


def _markdown_part(part: Part) -> str:
    if isinstance(part, Table):
        return f"**{escape(part.caption)}**\n\n{markdown_table(part)}"
    if isinstance(part, Plot | Gallery):
        return f"![{part.name}]({part.name}.png)\n\n{escape(part.caption)}"
    return escape(part)


def _markdown_cell(cell: Cell) -> str:
    text = f"**{escape(cell.text)}**" if cell.best else escape(cell.text)
    return f"{text} {escape(cell.detail)}" if cell.detail else text


# One HTML file. A word processor drops style sheets when a table is pasted, so cells carry their
# own styles.

_HEAD = """<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<style>
body { font: 15px/1.45 system-ui, sans-serif; margin: 2em auto; max-width: 60em;
  padding: 0 1em; color: #111; background: #fff }
.wide { overflow-x: auto }
th, td { padding: 0.15em 0.6em; font-variant-numeric: tabular-nums }
td[nowrap] { white-space: nowrap }
figure { margin: 1.5em 0 }
img { max-width: 100%; width: 48em }
</style>"""
_FRAME = 'style="border-collapse:collapse;border-top:2px solid #000;border-bottom:2px solid #000"'
_RULE = 'style="border-bottom:1px solid #000"'
_LONGEST_UNBROKEN_CELL = 30
# Spaces as wide as a digit and as a comma.
_BLANKS = str.maketrans({"0": "\u2007", "<": "\u2007", ",": "\u2008", "(": "\u2008"})


def html_document(title: str, sections: Sections, files: Mapping[str, bytes]) -> str:
    """It takes in each plot's NAME.png from `files`."""
    lines = [_HEAD, f"<title>{html.escape(title)}</title>", f"<h1>{html.escape(title)}</h1>"]
    for heading, parts in sections.items():
        lines += [f"<h2>{html.escape(heading)}</h2>", *(_html_part(part, files) for part in parts)]
    return "\n".join([*lines, "</html>", ""])


def _html_part(part: Part, files: Mapping[str, bytes]) -> str:
    if isinstance(part, Table):
        return _html_table(part)
    if isinstance(part, Plot | Gallery):
        png = base64.b64encode(files[f"{part.name}.png"]).decode()
        image = f'<img alt="{part.name}" src="data:image/png;base64,{png}">'
        return f"<figure>{image}\n<figcaption>{html.escape(part.caption)}</figcaption></figure>"
    return f"<p>{html.escape(part)}</p>"


def _html_table(table: Table) -> str:
    style = "" if table.subheads else f" {_RULE}"
    headings = (
        f'<th align="left" valign="bottom"{style}>{html.escape(t)}</th>' for t in table.headers
    )
    head = f"<tr>{''.join(headings)}</tr>"
    if table.subheads:
        below = (f"<td nowrap {_RULE}><small>{html.escape(t)}</small></td>" for t in table.subheads)
        head += f"\n<tr>{''.join(below)}</tr>"
    columns = map(_html_column, zip(*table.rows, strict=True), table.sides)
    body = "\n".join(f"<tr>{''.join(row)}</tr>" for row in zip(*columns, strict=True))
    note = "<br>\n".join(map(html.escape, filter(None, [table.note(), *table.items])))
    return (
        f'<p><b>{html.escape(table.caption)}</b></p>\n<div class="wide">'
        f'<table id="{table.name}" {_FRAME}>\n<thead>{head}</thead>\n'
        f"<tbody>\n{body}\n</tbody></table></div>\n<p><small>{note}</small></p>"
    )


def _html_column(column: tuple[Cell, ...], side: str) -> list[str]:
    cells = []
    for cell, before in zip(column, decimal_padding([c.text for c in column]), strict=True):
        text = f"<b>{html.escape(cell.text)}</b>" if cell.best else html.escape(cell.text)
        if cell.detail:
            text += f" <small>{html.escape(cell.detail)}</small>"
        if side == "right":
            text = before.translate(_BLANKS) + text
        is_prose = side == "left" and len(cell.text) > _LONGEST_UNBROKEN_CELL
        cells.append(f"<td>{text}</td>" if is_prose else f"<td nowrap>{text}</td>")
    return cells


# CSV, for a spreadsheet or a script.


def csv_table(table: Table) -> str:
    """Plain numbers. The cells that other formats mark with a dagger are named in a last column."""
    headers = list(table.headers)
    rows = [[c.whole if c.value is None else c.value for c in row] for row in table.rows]
    if marks_note({cell.detail for row in table.rows for cell in row}):
        marked = ["; ".join(filter(None, map(_marked, row, headers))) for row in table.rows]
        headers.append("no SAT solver")
        rows = [[*row, names] for row, names in zip(rows, marked, strict=True)]
    return csv_text([headers, *rows]).removesuffix("\n")


def _marked(cell: Cell, header: str) -> str:
    if PARTLY_NO_SAT in cell.detail:
        return f"{header} (some runs)"
    return header if NO_SAT in cell.detail else ""


def csv_plot(plot: Plot) -> str:
    """A point on the border, or in the grey band, has no figure."""
    rows = (
        [p.title, series.name, _coordinate(x, p.x.high), _coordinate(y, p.shaded_from or p.y.high)]
        for p in plot.panels
        for series in p.series
        for x, y in series.points
        if y < math.inf
    )
    y_label = " or ".join(dict.fromkeys(panel.y.label for panel in plot.panels))
    return csv_text([["panel", "series", plot.panels[0].x.label, y_label], *rows])


def _coordinate(value: float, border: float) -> float | str:
    return value if value < border else "unsolved"


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    stream = io.StringIO()
    csv.writer(stream, lineterminator="\n").writerows(
        [_csv_word(v) if type(v) is str else f"{v:.9g}" if type(v) is float else v for v in row]
        for row in rows
    )
    return stream.getvalue()


@lru_cache(maxsize=4096)
def _csv_word(text: str) -> str:
    text = shareable(text)
    # A spreadsheet would run it as a formula.
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
