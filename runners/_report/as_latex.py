"""Tables and whole reports in LaTeX, with booktabs."""

import re
from itertools import zip_longest

from tabulate import tabulate

from runners._report.fitting import Lines, Part, fit
from runners._report.latex_text import escape, settable
from runners._report.table import Cell, Plot, Section, Table

# In digits and lines of the tables' type, on the page that the preamble sets up.
_PAGE_WIDTH = 104
_FLOAT_HEIGHT = 36
_BROAD = re.compile(r"[A-Zmw%@#&+=<>×∞—]")
_BROADEST = re.compile(r"[MW∞—]")

_PREAMBLE = r"""\documentclass[a4paper]{article}
\IfFileExists{lmodern.sty}{\usepackage[T1]{fontenc}\usepackage{lmodern}}{}
\usepackage[margin=2cm]{geometry}
\usepackage{booktabs,longtable,graphicx,float}
\floatplacement{table}{H}
\floatplacement{figure}{H}
\setlength{\parindent}{0pt}
\setlength{\parskip}{1ex}
\setlength{\LTcapwidth}{\textwidth}
\raggedbottom
\sloppy
\begin{document}"""


def latex_table(table: Table) -> str:
    """A wide table comes in several parts, and a long one runs over pages."""
    rows = [table.headers, *([cell.whole for cell in row] for row in table.rows)]
    texts = [[settable(text) for text in row] for row in rows]
    parts = fit(texts, table.align, _PAGE_WIDTH, _width)
    blocks = [r"% Needs \usepackage{booktabs,longtable,graphicx}"]
    for number, part in enumerate(parts, 1):
        which = f" (part {number} of {len(parts)})" if len(parts) > 1 else ""
        notes = table.notes if number == len(parts) else []
        blocks.append(_part(table, part, escape(table.caption + which), escape(" ".join(notes))))
    return "\n".join(blocks)


def latex_document(title: str, sections: list[Section]) -> str:
    """It inputs `table-NAME.tex` for each table, and `NAME.pdf` for each plot."""
    blocks = [_PREAMBLE, rf"{{\LARGE {escape(title)}\par}}"]
    for section in sections:
        blocks.append(rf"\section*{{{escape(section.title)}}}")
        for part in section.parts:
            if isinstance(part, Table):
                blocks.append(rf"\input{{table-{part.name}.tex}}")
            elif isinstance(part, Plot):
                size = r"width=0.8\linewidth,height=0.8\textheight,keepaspectratio"
                picture = rf"\includegraphics[{size}]{{{part.name}.pdf}}"
                caption = rf"\caption{{{escape(part.caption)}}}"
                lines = [r"\begin{figure}", r"\centering", picture, caption, r"\end{figure}"]
                blocks.append("\n".join(lines))
            else:
                blocks.append(escape(part))
    return "\n\n".join([*blocks, r"\end{document}"]) + "\n"


def _width(text: str) -> int:
    """A long table cannot be shrunk to fit, so capitals must not be taken for digits."""
    return len(text) + (len(_BROAD.findall(text)) * 3 + len(_BROADEST.findall(text)) * 3) // 5


def _part(table: Table, part: Part, caption: str, notes: str) -> str:
    sides = [table.align[i] for i in part.columns]
    cells = [[_stacked(lines, s, "b") for lines, s in zip(part.rows[0], sides, strict=True)]]
    for row, wrapped in zip(table.rows, part.rows[1:], strict=True):
        triples = zip(part.columns, wrapped, sides, strict=True)
        cells.append([_cell(row[i], lines, side) for i, lines, side in triples])
    framed = tabulate(cells, tablefmt="latex_raw", disable_numparse=True).splitlines()
    # Only the rows are wanted: tabulate cannot put booktabs' rules in a longtable.
    heading, *body = framed[2:-2]
    head = [r"\toprule", heading, r"\midrule"]
    columns = "@{}" + "".join(sides) + "@{}"
    style = r"\footnotesize\setlength{\tabcolsep}{4pt}"
    note = [rf"\par\smallskip{{\footnotesize\raggedright {notes}\par}}"] if notes else []
    if sum(max(map(len, row)) for row in part.rows) <= _FLOAT_HEIGHT:
        lines = [r"\begin{table}", r"\centering", rf"\caption{{{caption}}}\smallskip", style]
        # Without graphicx the table is merely not shrunk.
        lines += [r"\providecommand{\resizebox}[3]{#3}"]
        lines += [r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"]
        lines += [rf"\begin{{tabular}}{{{columns}}}", *head, *body, r"\bottomrule"]
        lines += [r"\end{tabular}}", *note, r"\end{table}"]
    else:
        lines = [rf"\begingroup{style}", rf"\begin{{longtable}}{{{columns}}}"]
        lines += _widest_cells(part, cells)
        lines += [rf"\caption{{{caption}}}\\", *head, r"\endfirsthead", *head, r"\endhead"]
        lines += [r"\bottomrule", r"\endfoot", *body, r"\end{longtable}", *note, r"\endgroup"]
    return "\n".join(lines)


def _widest_cells(part: Part, cells: list[list[str]]) -> list[str]:
    """Unseen rows that give a longtable its widths, or its pages would need a second pass."""
    columns = []
    for i in range(len(part.columns)):
        widths = {
            row[i]: (max(map(_width, wrapped[i])), r"\textbf" in row[i])
            for row, wrapped in zip(cells, part.rows, strict=True)
        }
        # The estimate of a width is rough, so the runners-up go in too.
        columns.append(sorted(widths, key=widths.__getitem__)[-4:])
    return [" & ".join(row) + r" \kill" for row in zip_longest(*columns, fillvalue="")]


def _cell(cell: Cell, lines: Lines, side: str) -> str:
    if len(lines) > 1:
        text = _stacked(lines, side, "t")
        return rf"\textbf{{{text}}}" if cell.best else text
    text = rf"\textbf{{{escape(cell.text)}}}" if cell.best else escape(cell.text)
    return f"{text} {escape(cell.detail)}".rstrip()


def _stacked(lines: Lines, side: str, anchor: str) -> str:
    text = r"\\".join(map(escape, lines))
    if len(lines) == 1:
        return text
    return rf"\begin{{tabular}}[{anchor}]{{@{{}}{side}@{{}}}}{text}\end{{tabular}}"
