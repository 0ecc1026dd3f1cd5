"""Tables, plots and whole reports in LaTeX. A table needs no package, and is never shrunk."""

import math
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, lru_cache
from string import Template

from pylatexenc.latexencode import unicode_to_latex

from runners._report.fitting import Lines, Measure, Page, Slice, decimal_padding, fit, height, wrap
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

# Any text as ASCII that pdflatex sets with its standard fonts, in any font encoding.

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


# Tables.


def _font(widths: dict[str, float], others: float) -> Measure:
    """How wide a text is, in digits."""
    of = {character: width for characters, width in widths.items() for character in characters}
    return lru_cache(maxsize=4096)(lambda text: sum([of.get(c, others) for c in text]))


_COMPUTER_MODERN = _font(
    {
        "il.,:;'![]|": 0.57,
        " -fjI": 0.68,
        "()rst": 0.8,
        "cez": 0.9,
        '0123456789agoy{}/*$"?_–†‡': 1.0,
        "bdhknpquvxJS": 1.12,
        "m%#": 1.7,
        "MW∞—": 2.06,
    },
    others=1.58,
)
_TIMES = _font(
    {
        ".,": 0.5,
        "ijlt:;/|": 0.56,
        "-frI()[]!'": 0.67,
        " ": 0.7,  # IEEEtran widens it
        "acesz?J": 0.89,
        '0123456789bdghknopquvxy*$"_–': 1.0,
        "{}†‡": 1.12,
        "%#": 1.7,
        "MW∞—@": 2.06,
    },
    others=1.56,
)

# At \footnotesize: A4 with 2 cm margins, the text of llncs, and one column of IEEEtran.
_A4 = Page(113, 2, _COMPUTER_MODERN)
_LLNCS = Page(74.5, 1.5, _COMPUTER_MODERN)
_COLUMN = Page(62.5, 1.5, _TIMES)
_LEAST_GAP = 1
# In one slice, not transposed, and with the usual gap.
_PLAIN = (1, False, False)
_FLOAT_LINES = 38
# LaTeX holds only so many floats that it has not yet placed.
_MOST_WAITING_FLOATS = 12

_RULES = r"""% It needs no package, and takes the rules of booktabs if that is loaded.
\providecommand{\toprule}{\hline\noalign{\smallskip}}%
\providecommand{\midrule}{\noalign{\smallskip}\hline\noalign{\smallskip}}%
\providecommand{\bottomrule}{\noalign{\smallskip}\hline}%"""
_TABULAR = Template(r"""\begin{tabular}{$columns}
\toprule
$head
\midrule
$body
\bottomrule
\end{tabular}""")
_FLOAT = Template(r"""\begin{table}
\caption{$caption}$label
\smallskip\centering\footnotesize\def\bfdefault{b}
$rules
$body$note
\end{table}""")


def latex_table(table: Table, pages: Sequence[Page] = (_A4, _LLNCS, _COLUMN)) -> str:
    """A float with a caption and a label, or several if it is long, for any of these pages."""
    narrowest = _best_layout(table, pages[-1])
    floats = narrowest.floats()
    bodies = [_stacked_slices(tabulars) for tabulars in floats]
    if len(floats) == 1:
        # A table that is awkward on a narrow page is plainer where there is room.
        layouts = [narrowest]
        for page in reversed(pages[:-1]):
            if layouts[0].awkwardness > _PLAIN:
                wider = _best_layout(table, page)
                if wider.awkwardness < layouts[0].awkwardness:
                    layouts.insert(0, wider)
        bodies = [_first_that_fits([layout.whole() for layout in layouts])]
    note = "\\newline\n".join(map(prose, filter(None, [table.note(), *table.items])))
    blocks = []
    for number, body in enumerate(bodies, 1):
        part = f" (part {number} of {len(bodies)})" if len(bodies) > 1 else ""
        has_note = note and number == len(bodies)
        blocks.append(
            _FLOAT.substitute(
                caption=prose(table.caption + part),
                label=rf"\label{{tab:{table.name}}}" if number == 1 else "",
                rules=_RULES,
                body=body,
                note=f"\n\\par\\smallskip{{\\raggedright {note}\\par}}" if has_note else "",
            )
        )
        if number % _MOST_WAITING_FLOATS == 0:
            blocks.append(r"\clearpage")
    return "\n".join(blocks)


def latex_tabular(table: Table) -> str:
    """Bare, for the author's own float. It fits the narrowest page; its notes are comments."""
    words = filter(None, [table.caption, table.note(), *table.items])
    comments = [f"% {line}" for text in words for line in wrap(escape(text), 98)]
    return "\n".join([*comments, _RULES, _best_layout(table, _COLUMN).whole() + "%"])


def _best_layout(table: Table, page: Page) -> "_Layout":
    """In one piece if it can be, with its columns closer together or else transposed."""
    plain = _Layout(table, page)
    if len(plain.slices) == 1 or len(table.rows) > _FLOAT_LINES:
        return plain
    tight = replace(page, gap=_LEAST_GAP)
    choices = [(tight, False)]
    if table.transposable:
        choices += [(page, True), (tight, True)]
    layouts = (_Layout(table, own, transposed) for own, transposed in choices)
    return next((layout for layout in layouts if len(layout.slices) == 1), plain)


class _Layout:
    """A table as it is set on one page. Every column starts at the left, so numbers are padded."""

    def __init__(self, table: Table, page: Page, transposed: bool = False) -> None:
        if transposed:
            table = table.transposed()
        self._rows = table.rows
        self._gap = rf"@{{\hspace{{{page.gap / 2:g}em}}}}"
        columns = zip(zip(*table.rows, strict=True), table.sides, strict=False)
        padding = [
            decimal_padding([cell.text if side == "right" else "" for cell in column])
            for column, side in columns
        ]
        self._padding = list(zip(*padding, strict=True))
        head = [list(map(settable, row)) for row in table.head]
        body = [
            [before + settable(cell.whole) for before, cell in zip(pads, row, strict=True)]
            for pads, row in zip(self._padding, table.rows, strict=True)
        ]
        self.slices = fit(head, body, table.sides, page)
        self.awkwardness = len(self.slices), transposed, page.gap == _LEAST_GAP
        self._anchor = "t" if transposed else "b"

    def whole(self) -> str:
        return _stacked_slices([self._tabular(own, range(len(own.body))) for own in self.slices])

    def floats(self) -> list[list[str]]:
        """The tabulars of each float: as many slices as a page holds, or some rows of one."""
        floats: list[list[str]] = []
        used = _FLOAT_LINES
        for own in self.slices:
            for rows in _pages_of_rows(own):
                lines = height(own.head) + height(own.body[rows.start : rows.stop]) + 2
                if used + lines > _FLOAT_LINES:
                    floats.append([])
                    used = 0
                floats[-1].append(self._tabular(own, rows))
                used += lines
        return floats

    def _tabular(self, own: Slice, rows: range) -> str:
        headings, *subheads = own.head
        head = [[_stacked_lines(lines, self._anchor) for lines in headings]]
        head += [
            [_stacked_lines(lines, "t") for lines in row] for row in subheads if any(map(any, row))
        ]
        body = [
            [
                _latex_cell(self._rows[row][column], self._padding[row][column], lines)
                for column, lines in zip(own.columns, own.body[row], strict=True)
            ]
            for row in rows
        ]
        columns = f"@{{}}l*{{{len(own.columns) - 1}}}{{{self._gap}l}}@{{}}"
        return _TABULAR.substitute(columns=columns, head=_rows(head), body=_rows(body))


def _rows(rows: list[list[str]]) -> str:
    return "\n".join(" & ".join(row) + r" \\" for row in rows)


def _pages_of_rows(own: Slice) -> list[range]:
    room = _FLOAT_LINES - height(own.head) - 2
    starts, used = [0], 0
    for index, row in enumerate(own.body):
        lines = height([row])
        if used and used + lines > room:
            starts.append(index)
            used = 0
        used += lines
    return list(map(range, starts, [*starts[1:], len(own.body)]))


def _latex_cell(cell: Cell, padding: str, lines: Lines) -> str:
    if len(lines) > 1:
        text, detail = _stacked_lines([lines[0].removeprefix(padding), *lines[1:]], "t"), ""
    else:
        text, detail = escape(cell.text), escape(cell.detail)
    if cell.detail and not cell.text:
        return rf"\textit{{{text}{detail}}}"
    if cell.best:
        text = rf"\textbf{{{text}}}"
    if padding:
        text = rf"\phantom{{{escape(padding)}}}{text}"
    return f"{text} {detail}" if detail else text


def _stacked_lines(lines: Lines, anchor: str) -> str:
    text = r"\\".join(map(escape, lines))
    if len(lines) == 1:
        return text
    return rf"\begin{{tabular}}[{anchor}]{{@{{}}l@{{}}}}{text}\end{{tabular}}"


def _stacked_slices(tabulars: list[str]) -> str:
    if len(tabulars) == 1:
        return tabulars[0]
    between = " \\\\ \\noalign{\\medskip}\n"
    return f"\\begin{{tabular}}{{@{{}}l@{{}}}}\n{between.join(tabulars)}\n\\end{{tabular}}"


def _first_that_fits(layouts: list[str]) -> str:
    widest, *others = layouts
    if not others:
        return widest
    lines = [f"\\sbox0{{{widest}}}%"]
    for layout in others:
        lines.append("% The same table, for a narrower page.")
        lines.append(f"\\ifdim\\wd0>\\linewidth\\sbox0{{{layout}}}\\fi")
    return "\n".join([*lines, r"\usebox0"])


# A whole report.

_PREAMBLE = r"""\documentclass[a4paper]{article}
\IfFileExists{lmodern.sty}{\usepackage[T1]{fontenc}\usepackage{lmodern}}{}
\usepackage[margin=2cm]{geometry}
\usepackage{booktabs,graphicx,float}
\floatplacement{table}{H}
\floatplacement{figure}{H}
\setlength{\parindent}{0pt}
\setlength{\parskip}{0.6ex}
\setlength{\intextsep}{1ex}
\raggedbottom
\sloppy
\begin{document}"""
_FIGURE = Template(r"""\begin{figure}
\centering
\includegraphics[width=0.75\linewidth,height=0.8\textheight,keepaspectratio]{$name.pdf}
\caption{$caption}\label{fig:$name}
\end{figure}""")


def latex_document(title: str, sections: Sections) -> str:
    """It includes `NAME.pdf` for each plot."""
    blocks = [_PREAMBLE, rf"{{\LARGE {escape(title)}\par}}"]
    for heading, parts in sections.items():
        blocks += [rf"\subsection*{{{escape(heading)}}}", *map(_latex_part, parts)]
    return "\n\n".join([*blocks, r"\end{document}"]) + "\n"


def _latex_part(part: Part) -> str:
    if isinstance(part, Table):
        return latex_table(part, [_A4])
    if isinstance(part, Plot | Gallery):
        return _FIGURE.substitute(name=part.name, caption=prose(part.caption))
    return prose(part)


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
    size = r"width=0.88\linewidth, height=0.6\linewidth"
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
        look = "gray, dashed" if guide.dashed else "gray"
        lines.append(rf"\draw[{look}] {_at(guide.start)} -- {_at(guide.end)};")
    for series in sorted(panel.series, key=lambda series: not series.faint):
        points = list(
            {(_grid_line(p[0], x), _grid_line(p[1], y)): p for p in series.points}.values()
        )
        if any(value < math.inf for _, value in points):
            every = max(1, len(points) // _MOST_MARKS) if series.joined else 1
            options = f"{_style(series)}, mark repeat={every}"
            if series.stepped:
                options += ", const plot"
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
    if series.faint:
        return "black!18, line width=3pt, mark=none"
    index = series.style
    line = _DASHES[index % len(_DASHES)] if series.joined else "draw opacity=0"
    mark, look = _MARKS[index % len(_MARKS)], "solid, draw opacity=1"
    if series.stopped:
        mark, look = "Mercedes star, mark size=3.5pt", f"{look}, thick"
    elif series.doubted:
        mark, look = "x, mark size=3pt", f"{look}, red, thick"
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
