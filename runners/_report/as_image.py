"""Draws plots and boards with Matplotlib.

Marker, dashes and colour each tell series apart, so a plot survives being printed in grey.
"""

import io
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, ListedColormap
from matplotlib.figure import Figure
from matplotlib.font_manager import findfont, get_font
from matplotlib.lines import Line2D
from matplotlib.path import Path
from matplotlib.textpath import TextPath

from runners._report.as_latex import code_point
from runners._report.fitting import wrap
from runners._report.parts import COLOURS, BoardPicture, Gallery, Panel, Plot, Series

_MARKERS = "os^Dv*PX<>ph"
_DASHES = ("-", "--", "-.", ":", (0, (6, 1.5, 1, 1.5, 1, 1.5)))
_DOUBTED = {"marker": "x", "markeredgecolor": "#d7191c", "markeredgewidth": 1.5, "markersize": 7}
_STOPPED = {"marker": "2", "markersize": 9, "markeredgewidth": 1.3}
_FAINT = {"color": "0.82", "linewidth": 5, "zorder": 1.5}
_LONGEST_NAME = 160
_MOST_MARKERS = 20
_MOST_VECTOR_POINTS = 2000
# A name with $ in it is no formula, and publishers refuse the default Type 3 fonts.
_SETTINGS = {"text.parse_math": False, "pdf.fonttype": 42, "font.size": 9, "axes.axisbelow": True}


@matplotlib.style.context(["default", _SETTINGS])
def draw(part: Plot | Gallery) -> Figure:
    return _plot(part) if isinstance(part, Plot) else _gallery(part)


@matplotlib.style.context(["default", _SETTINGS])
def png_and_pdf(part: Plot | Gallery) -> tuple[bytes, bytes]:
    figure, png, pdf = draw(part), io.BytesIO(), io.BytesIO()
    figure.savefig(png, format="png", dpi=160)
    # The layout is settled, and working it out again would take as long as drawing.
    figure.set_layout_engine(None)
    figure.savefig(pdf, format="pdf", dpi=300, metadata={"CreationDate": None})
    return png.getvalue(), pdf.getvalue()


def _plot(plot: Plot) -> Figure:
    across = min(len(plot.panels), 2)
    down = -(-len(plot.panels) // across)
    figure = _figure_with_key(4.6 if plot.square else max(3.1, 2.8 * down), plot.key)
    for index, panel in enumerate(plot.panels):
        axes = figure.add_subplot(down, across, index + 1, box_aspect=1 if plot.square else None)
        _draw(axes, panel, across)
    return figure


def _gallery(gallery: Gallery) -> Figure:
    count = len(gallery.boards)
    across = 2 if count in (1, 2, 4) else 3
    down = -(-count // across)
    figure = Figure(figsize=(6.5, down * (6.5 / across + 0.2)), layout="constrained")
    for index, board in enumerate(gallery.boards):
        axes = figure.add_subplot(down, min(across, count), index + 1, aspect="equal")
        lines = (_drawable(text, 90 // across) for text in (board.title, board.subtitle))
        axes.set_title("\n".join(filter(None, lines)), fontsize=8)
        _draw_board(axes, board, 6.2 * 72 / across)
    return figure


def _figure_with_key(height: float, key: list[Series]) -> Figure:
    """The key goes below, where it hides no data, and the figure grows to hold it."""
    names = [_drawable(series.name, 40) for series in key]
    longest = max((len(line) for name in names for line in name.split("\n")), default=1)
    columns = max(1, min(4, len(names), 104 // (longest + 10)))
    lines = -(-len(names) // columns) * max((name.count("\n") + 1 for name in names), default=0)
    figure = Figure(figsize=(6.5, height + 0.17 * lines), layout="constrained")
    if key:
        samples = [Line2D([], [], **_style(series)) for series in key]
        style: Any = {"ncols": columns, "frameon": False, "fontsize": 8, "handlelength": 3.5}
        # A name that starts with an underscore would be left out.
        figure.legend(samples, [f" {name}" for name in names], loc="outside lower center", **style)
    return figure


def _draw(axes: Axes, panel: Panel, across: int) -> None:
    x, y = panel.x, panel.y
    axes.set(xscale="log" if x.log else "linear", yscale="log" if y.log else "linear")
    for drawn, axis in ((axes.xaxis, x), (axes.yaxis, y)):
        drawn.set_ticks(list(axis.ticks), list(axis.ticks.values()))
        drawn.set_label_text(_drawable(axis.label, 56 if across == 1 else 36))
    axes.set(xlim=(x.low, x.high), ylim=(y.low, y.high))
    axes.minorticks_off()
    axes.grid(color="0.92")
    axes.set_title(_drawable(panel.title, 80 // across), fontsize=9)
    if panel.shaded_from:
        axes.axhspan(panel.shaded_from, y.high, color="0.93", linewidth=0)
    for guide in panel.guides:
        xs, ys = zip(guide.start, guide.end, strict=True)
        axes.plot(xs, ys, "--" if guide.dashed else "-", color="0.45", linewidth=0.8, zorder=1)
    for series in panel.series:
        if count := len(series.points):
            step = max(1, count * across // _MOST_MARKERS) if series.joined else 1
            axes.plot(
                *zip(*series.points, strict=True),
                markevery=((count - 1) % step, step),  # the last point has a marker
                clip_on=False,
                rasterized=not series.joined and count > _MOST_VECTOR_POINTS,
                **_style(series),
            )


def _style(series: Series) -> dict[str, Any]:
    index = series.style
    colour = f"#{COLOURS[index % len(COLOURS)]}"
    hollow = (index + index // len(_MARKERS)) % 2
    style = {
        "color": colour,
        "marker": _MARKERS[index % len(_MARKERS)],
        "markerfacecolor": "none" if hollow else colour,
        "markersize": 5,
        "linestyle": _DASHES[index % len(_DASHES)] if series.joined else "none",
        "linewidth": 1.2,
        "drawstyle": "steps-post" if series.stepped else "default",
    }
    if series.faint:
        return _FAINT
    if series.stopped:
        return style | _STOPPED
    return style | _DOUBTED if series.doubted else style


def _drawable(name: str, room: int) -> str:
    """Wrapped, and without characters that the font would draw as empty boxes."""
    font = get_font(findfont("DejaVu Sans"))
    text = "".join(c if font.get_char_index(ord(c)) else code_point(c) for c in name)
    if len(text) > _LONGEST_NAME:
        text = f"{text[: _LONGEST_NAME // 2]}…{text[-_LONGEST_NAME // 2 :]}"
    return "\n".join(wrap(text, room))


# Draws one small board of a gallery.


_SQUARES = ListedColormap(["#ffffff", "#e9e7e1", "#4a4a4a"])
_SUCCESS = LinearSegmentedColormap.from_list("success", ["#f0a04b", "#f7f0c8", "#56a0d3"])


def _draw_board(axes: Axes, board: BoardPicture, width: float) -> None:
    """`width` is in points."""
    rows, columns = board.is_square.shape
    unit = width / max(rows, columns)
    borders = np.arange(columns + 1) - 0.5, np.arange(rows + 1) - 0.5
    # The square at the bottom left is dark, as in chess.
    dark = 0 if board.starts else (np.add.outer(np.arange(rows), np.arange(columns)) + rows) % 2
    axes.pcolormesh(*borders, np.where(board.is_square, dark, 2), cmap=_SQUARES, vmin=0, vmax=2)
    for row, column in board.marked:
        axes.fill_between((column - 0.5, column + 0.5), row - 0.5, row + 0.5, fc="#f5b04c", lw=0)
    if board.starts:
        shares = np.full((rows, columns), np.nan)
        for square, mark in board.starts.items():
            shares[square] = np.nan if isinstance(mark, str) else mark
        axes.pcolormesh(*borders, shares, cmap=_SUCCESS, vmin=0, vmax=1, ec="white", lw=unit / 40)
    for sign, marker in ((0, "x"), ("–", "_"), ("?", _question_mark())):
        if squares := [square for square, mark in board.starts.items() if mark == sign]:
            ys, xs = np.transpose(squares)
            axes.plot(xs, ys, "k", ls="", marker=marker, ms=unit / 2.5, mew=min(unit / 20, 0.9))
    if board.path:
        ys, xs = np.transpose(board.path)
        axes.plot(xs, ys, color="#1f5f99", linewidth=min(unit / 12, 1.1))
    for end, marker, colour in ((board.start, "o", "#007a5a"), (board.end, "s", "#6a2c91")):
        if end:
            axes.plot(end[1], end[0], marker, color=colour, ms=min(max(unit / 2.5, 4), 9))
    axes.set(xticks=[], yticks=[], xlim=(-0.5, columns - 0.5), ylim=(rows - 0.5, -0.5))


def _question_mark() -> Path:
    """A marker is placed by its origin, and a letter's is at its corner."""
    letter = TextPath((0, 0), "?")
    return Path(letter.vertices - letter.get_extents().get_points().mean(axis=0), letter.codes)
