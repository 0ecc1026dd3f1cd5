"""The cactus plot, the scatter of two models, and time against problem size."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable
from statistics import median
from typing import Any

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from runners._report.grid import Column, Grid, Row
from runners._report.metrics import TIME, Metric
from runners._report.plot_style import (
    drawable,
    figure_with_legend,
    finished,
    line_style,
    log_ticks,
    plain_settings,
)
from runners._report.table import Plot
from runners._report.wording import counted

Medians = dict[Column, dict[Row, float]]

_FARTHEST_LIMIT = 100
_MOST_MARKERS = 20
_MOST_PANELS = 6
_MOST_VECTOR_POINTS = 2000
_TYPED_SIZES = re.compile(r"\d+([xX×*]\d+|\.\.\d+(:\d+)?)?")
_KINDS = {True: ("has a tour", 0), False: ("no tour", 1), None: ("undecided", 2)}


def draw_plots(grid: Grid, metric: Metric, baseline: Column | None) -> list[Plot]:
    """There is no scatter with one model alone."""
    medians = {
        column: {
            row: max(runs.median(metric), metric.floor)
            for row, runs in column.cells.items()
            if not runs.lacks(metric)
        }
        for column in grid.columns
        if metric.is_time or column.has(metric)
    }
    rows = [row for row in grid.rows if any(row in own for own in medians.values())]
    limit = _limit_in_reach(grid) if metric == TIME else None
    with plain_settings():
        plots = [_cactus(medians, metric, limit)]
        if len(medians) > 1:
            plots.append(_scatter(medians, *_pair(medians, baseline), metric, limit))
        return [*plots, _scaling(rows or grid.rows, medians, metric, limit)]


def _limit_in_reach(grid: Grid) -> float | None:
    """A limit that no run came near would squeeze all the curves into a strip."""
    limit = grid.time_limit
    longest = max(run.seconds for run in grid.records)
    return limit if limit and limit <= _FARTHEST_LIMIT * longest else None


def _finite(values: Iterable[float]) -> list[float]:
    return [value for value in values if value < math.inf]


def _span(values: Iterable[float], limit: float | None) -> tuple[float, float]:
    """The ends of a logarithmic axis. The upper is the border, where unsolved runs are drawn."""
    solved = _finite(values)
    high = 2 * max([*solved, limit or 0]) or 1.0
    return min([*solved, high / 10]) / 1.6, high


def _value_axis(axes: Axes, span: tuple[float, float], limit: float | None) -> None:
    axes.set_yscale("log")
    axes.set_ylim(span)
    log_ticks(axes.yaxis, *span)
    axes.grid(color="0.92")
    axes.set_axisbelow(True)
    if limit:
        axes.axhline(limit, linestyle="--", color="0.45", linewidth=0.8, zorder=1)


def _limit_words(limit: float | None) -> str:
    return f" The grey dashed line is the time limit, {limit:g} s." if limit else ""


def _cactus(medians: Medians, metric: Metric, limit: float | None) -> Plot:
    styles = {column.label: line_style(index) for index, column in enumerate(medians)}
    figure = figure_with_legend(3.6, styles)
    axes = figure.subplots()
    curves = {column.label: sorted(_finite(own.values())) for column, own in medians.items()}
    _value_axis(axes, _span((v for curve in curves.values() for v in curve), limit), limit)
    most = max(map(len, curves.values()), default=0)
    step = max(1, most // _MOST_MARKERS)
    for label, curve in curves.items():
        # Counted from the end, so that the last problem solved has a marker.
        marked = list(range(len(curve) - 1, -1, -step))
        axes.plot(range(1, len(curve) + 1), curve, markevery=marked, **styles[label])
    if not most:
        axes.text(0.5, 0.5, "nothing was solved", ha="center", transform=axes.transAxes)
    axes.set_xlim(0, max(most + 0.5, most * 1.03, 1))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel="problems solved", ylabel=drawable(metric.title, 50))
    caption = (
        f"Cactus plot: the problems that each model solved, in rising order of {metric.title}. "
        f"Lower and further right is better.{_limit_words(limit)}"
    )
    return finished(figure, "cactus", caption)


def _pair(medians: Medians, baseline: Column | None) -> tuple[Column, Column]:
    """The baseline, and its strongest rival: an exact one if there is one."""

    def weakness(column: Column) -> tuple[bool, bool, int, float]:
        solved = _finite(medians[column].values())
        return column.was_wrong, not column.first.exact, -len(solved), sum(solved)

    first = baseline if baseline and baseline in medians else next(iter(medians))
    return first, min((column for column in medians if column is not first), key=weakness)


def _scatter(medians: Medians, x: Column, y: Column, metric: Metric, limit: float | None) -> Plot:
    rows = [row for row in medians[x] if row in medians[y]]
    low, high = span = _span((medians[c][row] for c in (x, y) for row in rows), limit)
    kinds: dict[bool | None, tuple[str, dict[str, Any]]] = {
        kind: (name, line_style(index) | {"linestyle": "none", "markerfacecolor": "none"})
        for kind, (name, index) in _KINDS.items()
        if any(row.finding.has_tour is kind for row in rows)
    }
    figure = figure_with_legend(4.6, dict(kinds.values()))
    axes = figure.subplots()
    _value_axis(axes, span, limit)
    axes.set(xscale="log", xlim=span, box_aspect=1)
    log_ticks(axes.xaxis, low, high, room=50)
    axes.plot(span, span, color="0.45", linewidth=0.8, zorder=1)
    if limit:
        axes.axvline(limit, linestyle="--", color="0.45", linewidth=0.8, zorder=1)
    for kind, (_, style) in kinds.items():
        members = [row for row in rows if row.finding.has_tour is kind]
        xs, ys = ([min(medians[column][row], high) for row in members] for column in (x, y))
        many = len(members) > _MOST_VECTOR_POINTS
        axes.plot(xs, ys, clip_on=False, zorder=3, rasterized=many, **style)
    axes.text(0.5, 1.02, "unsolved", ha="center", color="0.3", transform=axes.transAxes)
    axes.text(
        1.02, 0.5, "unsolved", va="center", color="0.3", rotation=270, transform=axes.transAxes
    )
    axes.set_xlabel(drawable(f"{x.label}: {metric.title}", 56))
    axes.set_ylabel(drawable(f"{y.label}: {metric.title}", 56))
    caption = (
        f"{y.label} against {x.label}, on {counted(len(rows), 'problem')}. Below the diagonal, "
        f"{y.label} is better. Timeouts and other unsolved runs lie on the border."
    )
    return finished(figure, "scatter", caption + _limit_words(limit))


def _panels(rows: list[Row]) -> tuple[dict[str, list[Row]], bool]:
    """A panel for each family that grows, or one for everything; and whether any is left out."""
    families: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        family = row.first.family
        # Each PROBLEM of `compare 5..8 20 50` is a family, but together they make one curve.
        if _TYPED_SIZES.fullmatch(family):
            family = row.first.instance.partition(" ")[2]
        families[family].append(row)
    growing = {
        family: members
        for family, members in families.items()
        if len({row.first.vertices for row in members}) > 1
    }
    if not 0 < len(growing) <= _MOST_PANELS:
        return {"": rows}, False
    return growing, len(growing) < len(families)


def _scaling(rows: list[Row], medians: Medians, metric: Metric, limit: float | None) -> Plot:
    panels, some_left_out = _panels(rows)
    across = min(len(panels), 2)
    down = -(-len(panels) // across)
    styles = {column.label: line_style(index) for index, column in enumerate(medians)}
    figure = figure_with_legend(4.0 if down == 1 else 2.8 * down, styles)
    span = _span((value for own in medians.values() for value in own.values()), limit)
    curves_of = {
        family: {column.label: _by_size(members, own) for column, own in medians.items()}
        for family, members in panels.items()
    }
    # The panels share their lanes, and so their scale.
    failing = [
        label
        for label in styles
        if any(math.inf in curves[label].values() for curves in curves_of.values())
    ]
    for number, (family, members) in enumerate(panels.items()):
        axes = figure.add_subplot(down, across, number + 1)
        _value_axis(axes, span, limit)
        sizes = list(map(_size, members))
        reach = min(sizes) / 1.6, max(sizes) * 1.6
        axes.set(xscale="log", xlim=reach, xlabel="vertices")
        log_ticks(axes.xaxis, *reach, room=68 // across)
        axes.set_title(drawable(family, 80 // across), fontsize=9)
        if number % across == 0:
            axes.set_ylabel(drawable(metric.title, 36))
        curves = curves_of[family]
        for label, curve in curves.items():
            step = max(1, len(curve) * across // _MOST_MARKERS)
            # Infinity leaves a gap in the line: a line to the top would suggest a time.
            axes.plot(list(curve), list(curve.values()), markevery=step, **styles[label])
        _draw_unsolved(axes, span, {label: curves[label] for label in failing}, styles)
    caption = (
        f"Median {metric.title} against the number of vertices (squares, on a board)."
        + " Sizes that a model did not solve are in a grey band at the top." * bool(failing)
        + _limit_words(limit)
    )
    caption += " Families of one size are left out." * some_left_out
    return finished(figure, "scaling", caption)


def _size(row: Row) -> int:
    return max(row.first.vertices, 1)


def _by_size(rows: list[Row], medians: dict[Row, float]) -> dict[int, float]:
    values: dict[int, list[float]] = defaultdict(list)
    for row in rows:
        if row in medians:
            values[_size(row)].append(medians[row])
    return {size: median(values[size]) for size in sorted(values)}


def _draw_unsolved(
    axes: Axes,
    span: tuple[float, float],
    failing: dict[str, dict[int, float]],
    styles: dict[str, dict[str, Any]],
) -> None:
    """Each model has a lane of its own, so that none hides another."""
    if not failing:
        return
    low, high = span
    lane = (high / low) ** min(0.04, 0.4 / len(failing))
    top = high * lane ** (len(failing) + 1)
    axes.set_ylim(low, top)
    axes.axhspan(high, top, color="0.93", linewidth=0)
    for number, label in enumerate(failing, 1):
        sizes = [size for size, value in failing[label].items() if value == math.inf]
        style: dict[str, Any] = dict(styles[label], linestyle="none", markersize=4.5)
        axes.plot(sizes, [high * lane**number] * len(sizes), **style)
