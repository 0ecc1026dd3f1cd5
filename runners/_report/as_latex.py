"""Any text as ASCII LaTeX that pdflatex sets with its standard fonts, in any font encoding."""

import math
import re
import unicodedata
from functools import cache, lru_cache
from itertools import zip_longest
from string import Template

from pylatexenc.latexencode import unicode_to_latex

from runners._report.as_text import Lines, Slice, fit, wrap
from runners._report.parts import (
    COLOURS,
    Axis,
    Cell,
    Gallery,
    Panel,
    Part,
    Plot,
    Point,
    Sections,
    Series,
    Table,
)

# pylatexenc knows more, but those commands need other fonts than the standard ones.
_UNSETTABLE = re.compile(r"[^ -~¡-žΑ-ΡΣ-Ωα-ω–—‘’“”†‡…€→∞≤≥]|[¸«»ÐÞðþĄąĐđĘęĮįŉŊŋŲų]")  # noqa: RUF001
# After the end of a table's row, [ and * would be read as its arguments.
_LEFT_BY_PYLATEXENC = {"[": "{[}", "]": "{]}", "*": "{*}", "`": "{`}", "|": r"{\textbar}"}


def code_point(character: str) -> str:
    """Stands for a character that the fonts lack, so that names stay distinct."""
    return f"[U+{ord(character):04X}]"


def settable(text: str) -> str:
    if text.isascii() and text.isprintable():
        return text
    return _UNSETTABLE.sub(lambda match: code_point(match[0]), unicodedata.normalize("NFC", text))


@lru_cache(maxsize=4096)
def escape(text: str) -> str:
    # Two hyphens would become a dash.
    return re.sub("-(?=-)", "-{}", "".join(map(_command, settable(text))))


def prose(text: str) -> str:
    """As `escape`, but a line may break inside a name that is too long for one."""
    pieces = re.sub(r"\S{25}(?=\S{5})", r"\g<0>\n", text).split("\n")
    return r"\allowbreak{}".join(map(escape, pieces))


@cache
def _command(character: str) -> str:
    return _LEFT_BY_PYLATEXENC.get(character) or str(unicode_to_latex(character))


# Tables and whole reports in LaTeX, with booktabs.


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
# Without graphicx the table is merely not shrunk.
_FLOAT = Template(r"""\begin{table}
\centering\caption{$caption}\smallskip\footnotesize\setlength{\tabcolsep}{4pt}
\providecommand{\resizebox}[3]{#3}\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%
\begin{tabular}{$columns}$head
$body
\bottomrule\end{tabular}}$note
\end{table}""")
_LONG_TABLE = Template(r"""{\footnotesize\setlength{\tabcolsep}{4pt}\begin{longtable}{$columns}
$unseen
\caption{$caption}\\$head\endfirsthead
$head\endhead\bottomrule\endfoot
$body
\end{longtable}$note}""")
_FIGURE = r"""\begin{figure}
\centering
\includegraphics[width=0.8\linewidth,height=0.8\textheight,keepaspectratio]{%s.pdf}
\caption{%s}
\end{figure}"""


def latex_table(table: Table) -> str:
    """A wide table comes in several parts, and a long one runs over pages."""
    rows = [table.headers, *([cell.whole for cell in row] for row in table.rows)]
    slices = fit([list(map(settable, row)) for row in rows], table.sides, _PAGE_WIDTH, _width)
    blocks = [r"% Needs \usepackage{booktabs,longtable,graphicx}"]
    note = "\\newline\n".join(map(prose, filter(None, [table.note, *table.items])))
    for number, part in enumerate(slices, 1):
        caption = table.caption + f" (part {number} of {len(slices)})" * (len(slices) > 1)
        blocks.append(_slice(table, part, escape(caption), note if part is slices[-1] else ""))
    return "\n".join(blocks)


def latex_document(title: str, sections: Sections) -> str:
    """It inputs `table-NAME.tex` for each table, and `NAME.pdf` for each plot."""
    blocks = [_PREAMBLE, rf"{{\LARGE {escape(title)}\par}}"]
    for heading, parts in sections.items():
        blocks += [rf"\section*{{{escape(heading)}}}", *map(_part, parts)]
    return "\n\n".join([*blocks, r"\end{document}"]) + "\n"


def _part(part: Part) -> str:
    if isinstance(part, Table):
        return rf"\input{{table-{part.name}.tex}}"
    return (
        _FIGURE % (part.name, prose(part.caption))
        if isinstance(part, Plot | Gallery)
        else prose(part)
    )


@lru_cache(maxsize=4096)
def _width(text: str) -> int:
    """A long table cannot be shrunk to fit, so capitals must not be taken for digits."""
    return len(text) + (len(_BROAD.findall(text)) * 3 + len(_BROADEST.findall(text)) * 3) // 5


def _slice(table: Table, part: Slice, caption: str, note: str) -> str:
    sides = [table.sides[i][0] for i in part.columns]
    cells = [[_stacked(lines, s, "b") for lines, s in zip(part.rows[0], sides, strict=True)]]
    for row, wrapped in zip(table.rows, part.rows[1:], strict=True):
        cells.append(list(map(_cell, [row[i] for i in part.columns], wrapped, sides)))
    heading, *body = (" & ".join(row) + r" \\" for row in cells)
    is_long = sum(max(map(len, row)) for row in part.rows) > _FLOAT_HEIGHT
    return (_LONG_TABLE if is_long else _FLOAT).substitute(
        caption=caption,
        columns=f"@{{}}{''.join(sides)}@{{}}",
        unseen="\n".join(_widest_cells(part, cells) if is_long else []),
        head=f"\\toprule\n{heading}\n\\midrule",
        body="\n".join(body),
        note=note and rf"\par\smallskip{{\raggedright {note}\par}}",
    )


def _widest_cells(part: Slice, cells: list[list[str]]) -> list[str]:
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
    text, detail = (lines, "") if len(lines) > 1 else ([cell.text], cell.detail)
    shown = _stacked(text, side, "t")
    return (rf"\textbf{{{shown}}}" if cell.best else shown) + f" {escape(detail)}".rstrip()


def _stacked(lines: Lines, side: str, anchor: str) -> str:
    text = r"\\".join(map(escape, lines))
    if len(lines) == 1:
        return text
    return rf"\begin{{tabular}}[{anchor}]{{@{{}}{side}@{{}}}}{text}\end{{tabular}}"


# A plot as PGFPlots, so that it takes a paper's fonts. The file holds its own data.


_MARKS = ("*", "square", "triangle*", "diamond", "pentagon*", "asterisk", "oplus", "triangle")
_DASHES = ("solid", "dashed", "dashdotted", "dotted", "dashdotdotted")
_MOST_MARKS = 20
# TeX's memory is small, so of the points in one cell of a grid this fine, only one is drawn.
_GRID = 120

_FILE = Template(r"""% \input it in a document that loads pgfplots, or run pdflatex on it alone.
% $caption
\ifdefined\pgfplotsset\def\endofplot{}\else
\documentclass{article}\usepackage[margin=2cm]{geometry}\usepackage{pgfplots}\pagestyle{empty}
\def\endofplot{\end{document}}\begin{document}\fi
{\centering\footnotesize\pgfplotsset{compat=1.16}
$colours
$panels\par
$key\par}
\endofplot
""")
_PANEL = Template(r"""\begin{tikzpicture}[baseline]
\begin{axis}[$size, title={$title}, title style={align=center}, label style={align=center},
  grid=major, grid style={black!8}, scaled ticks=false, unbounded coords=jump, mark size=1.8pt,
  $x,
  $y]
$lines
\end{axis}
\end{tikzpicture}""")


def pgfplots(plot: Plot) -> str:
    size = r"width=0.9\linewidth, height=0.6\linewidth"
    if plot.square:
        size = r"width=0.7\linewidth, height=0.7\linewidth"
    elif len(plot.panels) > 1:
        size = r"width=0.46\linewidth, height=0.38\linewidth, tick label style={font=\tiny}"
    return _FILE.substitute(
        caption=escape(plot.caption),
        colours="".join(
            rf"\definecolor{{series{i}}}{{HTML}}{{{c}}}" for i, c in enumerate(COLOURS)
        ),
        panels="\n".join(_panel(panel, size) for panel in plot.panels),
        key="\n".join(map(_key_entry, plot.key)),
    )


def _panel(panel: Panel, size: str) -> str:
    x, y = panel.x, panel.y
    lines = []
    if panel.shaded_from:
        corners = f"{_at((x.low, panel.shaded_from))} rectangle {_at((x.high, y.high))}"
        lines.append(rf"\fill[black, opacity=0.07] {corners};")
    for guide in panel.guides:
        lines.append(
            rf"\draw[gray{', dashed' * guide.dashed}] {_at(guide.start)} -- {_at(guide.end)};"
        )
    for series in panel.series:
        points = list(
            {(_grid_line(p[0], x), _grid_line(p[1], y)): p for p in series.points}.values()
        )
        if any(value < math.inf for _, value in points):
            every = max(1, len(points) // _MOST_MARKS) if series.joined else 1
            options = f"{_style(series)}, mark repeat={every}" + ", const plot" * series.stepped
            data = " ".join(f"({a:.6g},{b:.6g})" for a, b in points)
            lines.append(f"% {escape(series.name)}\n\\addplot[{options}] coordinates {{{data}}};")
    axes = {"x": _axis("x", x), "y": _axis("y", y)}
    return _PANEL.substitute(axes, size=size, title=_text(panel.title), lines="\n".join(lines))


def _axis(name: str, axis: Axis) -> str:
    options = {
        "mode": "log" if axis.log else "normal",
        "min": f"{axis.low:.6g}",
        "max": f"{axis.high:.6g}",
        "label": _text(axis.label),
        "tick": ",".join(f"{tick:.6g}" for tick in axis.ticks) or r"\empty",
        "ticklabels": ",".join(f"{{{text}}}" for text in axis.ticks.values()),
    }
    return ", ".join(f"{name}{key}={{{value}}}" for key, value in options.items())


def _style(series: Series) -> str:
    index = series.style
    line = _DASHES[index % len(_DASHES)] if series.joined else "draw opacity=0"
    mark = "x, mark size=3pt" if series.doubted else _MARKS[index % len(_MARKS)]
    look = "solid, draw opacity=1" + ", red, thick" * series.doubted
    return f"series{index % len(COLOURS)}, {line}, mark={mark}, mark options={{{look}}}"


def _key_entry(series: Series) -> str:
    line = "plot[mark indices={2}] coordinates {(0,0) (0.4,0) (0.8,0)}"
    sample = rf"\tikz[baseline=-0.5ex]\draw[{_style(series)}] {line};"
    return rf"\mbox{{{sample} \begin{{tabular}}[t]{{@{{}}l}}{_text(series.name)}\end{{tabular}}}}"


def _grid_line(value: float, axis: Axis) -> float:
    scale = math.log if axis.log else float
    return (
        value if math.isinf(value) else scale(value) * _GRID // (scale(axis.high) - scale(axis.low))
    )


def _at(point: Point) -> str:
    return f"(axis cs:{point[0]:.6g},{point[1]:.6g})"


def _text(text: str) -> str:
    return r"\\".join(map(escape, wrap(settable(text), 40)))
