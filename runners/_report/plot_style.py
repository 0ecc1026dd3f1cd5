"""What the plots share. Marker, dashes and colour each tell the models apart, so any one may go."""

import io
import math
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from itertools import pairwise
from typing import Any

import matplotlib
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.lines import Line2D
from matplotlib.ticker import FixedLocator, FuncFormatter, NullLocator

from runners._report.fitting import wrap
from runners._report.latex_text import code_point
from runners._report.table import Plot

WIDTH = 6.5
# Okabe and Ito's palette for colour-blind readers, less its yellow, which is faint on white.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#000000", "#CC79A7", "#E69F00", "#56B4E9")
_MARKERS = "os^Dv*PX<>ph"
_DASHES = ("-", "--", "-.", ":", (0, (6, 1.5, 1, 1.5, 1, 1.5)))
_LONGEST_NAME = 160
_STEPS = ((1, 2, 3, 5, 7), (1, 2, 5), (1, 3), (1,))
_MOST_TICKS = 9


@contextmanager
def plain_settings() -> Iterator[None]:
    """Independent of the user's matplotlibrc; a name with $ in it is no formula."""
    with matplotlib.rc_context():
        matplotlib.rcdefaults()
        # Publishers refuse the default Type 3 fonts.
        matplotlib.rcParams.update({"text.parse_math": False, "pdf.fonttype": 42, "font.size": 9})
        yield


def line_style(index: int) -> dict[str, Any]:
    colour = _COLOURS[index % len(_COLOURS)]
    hollow = (index + index // len(_MARKERS)) % 2
    return {
        "color": colour,
        "marker": _MARKERS[index % len(_MARKERS)],
        "markerfacecolor": "white" if hollow else colour,
        "markersize": 5.5,
        "linestyle": _DASHES[index % len(_DASHES)],
        "linewidth": 1.2,
    }


@cache
def _glyphs() -> frozenset[int]:
    return frozenset(get_font(findfont(FontProperties(family=["DejaVu Sans"]))).get_charmap())


def drawable(name: str, width: int) -> str:
    """Wrapped, and without characters that the font would draw as empty boxes."""
    text = "".join(c if ord(c) in _glyphs() else code_point(c) for c in name)
    if len(text) > _LONGEST_NAME:
        text = f"{text[: _LONGEST_NAME // 2]}…{text[-_LONGEST_NAME // 2 :]}"
    return "\n".join(wrap(text, width))


def figure_with_legend(height: float, styles: dict[str, dict[str, Any]]) -> Figure:
    """The legend goes below, where it hides no data, and the figure grows to hold it."""
    names = [drawable(name, 40) for name in styles]
    longest = max((len(line) for name in names for line in name.split("\n")), default=1)
    columns = max(1, min(4, len(names), 104 // (longest + 10)))
    per_column = -(-len(names) // columns)
    lines = per_column * max((name.count("\n") + 1 for name in names), default=0)
    figure = Figure(figsize=(WIDTH, height + 0.17 * lines), layout="constrained")
    if styles:
        legend = figure.legend(
            [Line2D([], [], **style) for style in styles.values()],
            ["model"] * len(names),
            loc="outside lower center",
            ncols=columns,
            frameon=False,
            fontsize=8,
            handlelength=3.5,
        )
        # Given to legend(), a name that starts with an underscore would be left out.
        for text, name in zip(legend.get_texts(), names, strict=True):
            text.set_text(name)
    return figure


def log_ticks(axis: Axis, low: float, high: float, room: int | None = None) -> None:
    """Plain numbers, as many as fit: a horizontal axis has `room` for so many digits."""
    decades = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    spacings = [[step * 10.0**power for power in decades for step in steps] for steps in _STEPS]
    spacings += [spacings[-1][::stride] for stride in range(2, len(decades) + 1)]
    for spacing in spacings:
        ticks = [tick for tick in spacing if low <= tick <= high]
        crowded = room is not None and any(
            room * math.log(right / left, high / low) < len(_tick(left) + _tick(right)) / 2 + 1
            for left, right in pairwise(ticks)
        )
        if len(ticks) <= _MOST_TICKS and not crowded:
            break
    axis.set_major_locator(FixedLocator(ticks))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(FuncFormatter(lambda value, _: _tick(value)))


def _tick(value: float) -> str:
    return f"{value:,.0f}" if value >= 1 else f"{value:.8f}".rstrip("0")


def finished(figure: Figure, name: str, caption: str) -> Plot:
    png, pdf = io.BytesIO(), io.BytesIO()
    figure.savefig(png, format="png", dpi=160)
    # The layout is settled, and working it out again would take as long as drawing.
    figure.set_layout_engine(None)
    figure.savefig(pdf, format="pdf", dpi=300, metadata={"CreationDate": None})
    return Plot(name, caption, png.getvalue(), pdf.getvalue())
