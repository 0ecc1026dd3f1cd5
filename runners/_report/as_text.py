"""Tables for a terminal."""

from itertools import zip_longest

from tabulate import tabulate

from runners._report.fitting import Part, fit, is_wide, width_of, wrap
from runners._report.table import Table

PAGE = 100


def text_table(table: Table) -> str:
    """A star marks the best."""
    starred = {i for row in table.rows for i, cell in enumerate(row) if cell.best}
    rows = [
        [
            cell.whole + ("*" if cell.best else " " if starred and side == "r" else "")
            for cell, side in zip(row, table.align, strict=True)
        ]
        for row in table.rows
    ]
    parts = [_part(part, table.align) for part in fit([table.headers, *rows], table.align, PAGE)]
    notes = ["\n".join(wrap(" ".join(table.notes), PAGE))] if table.notes else []
    return "\n\n".join([*parts, *notes])


def text_paragraph(text: str) -> str:
    return text if width_of(text) <= PAGE else "\n  ".join(wrap(text, PAGE - 2))


def _part(part: Part, align: str) -> str:
    heading, *body = ([list(line) for line in zip_longest(*r, fillvalue="")] for r in part.rows)
    rule = ["-" * width for width in part.widths]
    # The heading goes in as rows, because tabulate would widen each column by two for it.
    lines = [*heading, rule, *(line for row in body for line in row)]
    text = tabulate(
        [[_one_character_a_column(cell) for cell in line] for line in lines],
        tablefmt="plain",
        colalign=["left" if align[i] == "l" else "right" for i in part.columns],
        disable_numparse=True,
        preserve_whitespace=True,
    )
    return text.replace("\0", "")


def _one_character_a_column(text: str) -> str:
    """Without the wcwidth package, tabulate takes a Chinese character to be one column wide."""
    return text if text.isascii() else "".join(c + "\0" if is_wide(c) else c for c in text)
