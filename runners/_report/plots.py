"""What the plots share: each model's medians, and axes that hold them."""

import math
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from statistics import fmean, median

from runners._report.grid import TIME, Grid, Metric, ModelColumn, ProblemRow, grouped, sat_mark
from runners._report.parts import (
    Axis,
    BoardPicture,
    Gallery,
    Guide,
    Panel,
    Plot,
    Point,
    Series,
    marks_note,
    shareable,
)
from runners._report.tables import fair_starts, median_run
from runners._store.record import squares_in
from runners._store.store import read_tours
from runners._terminal.messages import counted

_STEPS = ((1, 2, 3, 5, 7), (1, 2, 5), (1, 3), (1,))
_MOST_TICKS = 9
_FARTHEST_LIMIT = 100


class Medians:
    """Infinite where unsolved. A run that was solved without recording the metric has none."""

    def __init__(self, grid: Grid, metric: Metric) -> None:
        self.grid, self.metric = grid, metric
        self.of = {c: self.of_column(c) for c in grid.columns if metric.is_time or c.has(metric)}
        # A limit that no run came near would squeeze all the curves into a strip.
        limit, longest = grid.time_limit, max(run.time for run in grid.records)
        in_reach = metric == TIME and limit and limit <= _FARTHEST_LIMIT * longest
        self.limit = limit if in_reach else None
        self.limit_note = f" The grey dashes are the time limit, {limit:g} s." if in_reach else ""

    def of_column(self, column: ModelColumn) -> dict[ProblemRow, float]:
        metric = self.metric
        recorded = ((row, runs) for row, runs in column.cells.items() if not runs.lacks(metric))
        return {row: max(runs.median(metric), metric.floor) for row, runs in recorded}

    def solved(self, column: ModelColumn) -> list[float]:
        medians = self.of[column] if column in self.of else self.of_column(column)
        return sorted(value for value in medians.values() if value < math.inf)

    def span(self, columns: Iterable[ModelColumn]) -> tuple[float, float]:
        """The ends of a logarithmic axis, with room above for the unsolved."""
        solved = [value for column in columns for value in self.solved(column)]
        high = 2 * max([*solved, self.limit or 0]) or 1.0
        return min([*solved, high / 10]) / 1.6, high

    def limit_line(self, x: Axis) -> list[Guide]:
        return [Guide((x.low, self.limit), (x.high, self.limit))] if self.limit else []


def marked_name(column: ModelColumn) -> str:
    name = f"{column.label} {sat_mark(column.cells.values())}".rstrip()
    return name + " (gave a wrong answer)" * column.was_wrong


def model_series(column: ModelColumn, style: int, points: list[Point]) -> Series:
    return Series(marked_name(column), style, points, doubted=column.was_wrong)


def columns_note(columns: Collection[ModelColumn]) -> str:
    """What the marks on these models mean."""
    note = marks_note(sat_mark(column.cells.values()) for column in columns)
    if any(column.was_wrong for column in columns):
        note += " Red crosses: answers of a model that was caught giving a wrong one."
    return f" {note.strip()}".rstrip()


def log_ticks(low: float, high: float, room: float = math.inf) -> dict[float, str]:
    """Plain numbers, as many as fit: a horizontal axis has `room` for so many digits."""
    decades = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    spacings = [[step * 10.0**power for power in decades for step in steps] for steps in _STEPS]
    spacings += [spacings[-1][::stride] for stride in range(2, len(decades) + 1)]
    for spacing in spacings:
        ticks = {tick: _plain(tick) for tick in spacing if low <= tick <= high}
        crowded = any(
            room * math.log(right / left, high / low) < len(ticks[left] + ticks[right]) / 2 + 1
            for left, right in pairwise(ticks)
        )
        if len(ticks) <= _MOST_TICKS and not crowded:
            break
    return ticks


def whole_axis(label: str, low: float, high: float) -> Axis:
    """A linear axis, with ticks at round whole numbers."""
    steps = (step * 10**power for power in range(20) for step in (1, 2, 5))
    step = next(step for step in steps if (high - low) / step <= _MOST_TICKS)
    ticks = range(math.ceil(low / step) * step, math.floor(high) + 1, step)
    return Axis(label, low, high, {tick: f"{tick:,}" for tick in ticks}, log=False)


def _plain(value: float) -> str:
    return f"{value:,.0f}" if value >= 1 else f"{value:.8f}".rstrip("0")


# The cactus plot.


def cactus_plot(medians: Medians) -> Plot:
    title, span = medians.metric.title, medians.span(medians.of)
    best = medians.grid.virtual_best(medians.metric)
    columns = [*medians.of, best] if best else [*medians.of]
    curves = [
        model_series(column, style, list(enumerate(medians.solved(column), 1)))
        for style, column in enumerate(columns)
    ]
    most = max((len(curve.points) for curve in curves), default=0)
    x = whole_axis("problems solved", 0, max(most + 0.5, most * 1.03, 1))
    y = Axis(title, *span, log_ticks(*span))
    caption = (
        f"Cactus plot: the problems that each model solved, in rising order of {title}. "
        f"Lower and further right is better.{medians.limit_note}"
    )
    caption += " The virtual best takes the best exact model on each problem." * bool(best)
    caption += columns_note(columns)
    panel = Panel("" if most else "nothing was solved", x, y, curves, medians.limit_line(x))
    return Plot("cactus", caption, [panel])


# The baseline against its strongest rival: an exact one, if there is one.


_KINDS = {True: "has a tour", False: "no tour", None: "undecided"}


def scatter_plot(medians: Medians, baseline: ModelColumn | None) -> Plot:
    def weakness(column: ModelColumn) -> tuple[bool, bool, int, float]:
        solved = medians.solved(column)
        return column.was_wrong, not column.first.exact, -len(solved), sum(solved)

    if len(medians.of) < 2:
        return Plot("scatter")
    first = baseline if baseline in medians.of else next(iter(medians.of))
    rival = min((column for column in medians.of if column is not first), key=weakness)
    xs, ys = medians.of[first], medians.of[rival]
    low, high = medians.span([first, rival])
    points = {row: (min(xs[row], high), min(ys[row], high)) for row in xs if row in ys}
    doubted = first.was_wrong or rival.was_wrong
    series = [
        Series(name, style, members, joined=False, doubted=doubted)
        for style, (kind, name) in enumerate(_KINDS.items())
        if (members := [point for row, point in points.items() if row.finding.has_tour is kind])
    ]
    title = medians.metric.title
    ticks = log_ticks(low, high / (high / low) ** 0.13, room=44) | {high: "unsolved"}
    x, y = (Axis(f"{marked_name(c)}: {title}", low, high, ticks) for c in (first, rival))
    guides = medians.limit_line(x)
    guides += [Guide(guide.start[::-1], guide.end[::-1]) for guide in guides]
    guides.append(Guide((low, low), (high, high), dashed=False))
    caption = (
        f"{rival.label} against {first.label}, on {counted(len(points), 'problem')}. Below the "
        f"diagonal, {rival.label} is better. Timeouts and other unsolved runs lie on the border."
    )
    caption += medians.limit_note + columns_note([first, rival])
    panel = Panel("", x, y, series, guides)
    return Plot("scatter", caption, [panel], square=True)


# The median against the size of the problem, in a panel for each family that grows.


_MOST_PANELS = 6
_TYPED_SIZES = re.compile(r"\d+([xX×*]\d+|\.\.\d+(:\d+)?)?")


def scaling_plot(medians: Medians) -> Plot:
    rows = [row for row in medians.grid.rows if any(row in own for own in medians.of.values())]
    families = grouped(rows, _family)
    shown = {name: own for name, own in families.items() if len(set(map(_size, own))) > 1}
    if not 0 < len(shown) <= _MOST_PANELS:
        shown = families = {"": rows or medians.grid.rows}
    curves = {name: [_curve(own, m) for m in medians.of.values()] for name, own in shown.items()}
    # Above the values, each model that failed has a lane, so that none hides another.
    failing = sorted({i for own in curves.values() for i, c in enumerate(own) if _unsolved(c)})
    low, high = medians.span(medians.of)
    lane = (high / low) ** min(0.04, 0.4 / len(failing)) if failing else 1
    top = high * lane ** (len(failing) + 1)
    ticks = log_ticks(low, high) | ({math.sqrt(high * top): "unsolved"} if failing else {})
    y = Axis(medians.metric.title, low, top, ticks)
    panels = []
    for name, members in shown.items():
        reach = min(map(_size, members)) / 1.6, max(map(_size, members)) * 1.6
        x = Axis("vertices", *reach, log_ticks(*reach, room=68 // min(len(shown), 2)))
        series = [model_series(c, i, curves[name][i]) for i, c in enumerate(medians.of)]
        for place, i in enumerate(failing, 1):
            points = [(size, high * lane**place) for size in _unsolved(curves[name][i])]
            series.append(replace(series[i], points=points, joined=False))
        panels.append(Panel(name, x, y, series, medians.limit_line(x), high if failing else None))
    caption = f"Median {y.label} against the number of vertices (squares, on a board)."
    caption += " Sizes that a model did not solve are in a grey band at the top." * bool(failing)
    caption += " Families of one size are left out." * (len(shown) < len(families))
    return Plot("scaling", caption + medians.limit_note + columns_note(medians.of), panels)


def _family(row: ProblemRow) -> str:
    """Each PROBLEM of `compare 5..8 20 50` is a family, but together they make one curve."""
    is_typed = _TYPED_SIZES.fullmatch(row.first.family)
    return shareable(row.first.instance.partition(" ")[2] if is_typed else row.first.family)


def _size(row: ProblemRow) -> int:
    return max(row.first.vertices, 1)


def _curve(rows: list[ProblemRow], medians: dict[ProblemRow, float]) -> list[Point]:
    by_size = grouped((row for row in rows if row in medians), _size)
    return [(size, median(medians[row] for row in by_size[size])) for size in sorted(by_size)]


def _unsolved(curve: list[Point]) -> list[float]:
    return [size for size, value in curve if value == math.inf]


# The best value against time, in a panel for each problem with an objective.


_MOST_PANELS = 6


def progress_plot(grid: Grid) -> Plot:
    rows = [
        row
        for row in grid.rows
        if row.first.objective
        and any(median_run(c.cells[row]).history for c in grid.columns if row in c.cells)
    ]
    shown = rows[:_MOST_PANELS]
    caption = (
        "The value of the best checked tour against wall time. A curve ends where its run did. "
        "The grey dashes are the tightest bound that any run proved."
    )
    caption += " A curve is the repeat with the median value." * grid.has_repeats
    caption += f" These are the first {len(shown)} of {len(rows):,} problems." * (shown != rows)
    panels = [_panel(grid, row, min(len(shown), 2)) for row in shown]
    return Plot("progress", caption + columns_note(grid.columns), panels)


def _panel(grid: Grid, row: ProblemRow, across: int) -> Panel:
    curves = []
    for style, column in enumerate(grid.columns):
        if row in column.cells and (run := median_run(column.cells[row])).history:
            last_time, last_value = run.history[-1]
            steps = [*run.history, (max(run.seconds, last_time), last_value)]
            points = [(max(seconds, TIME.floor), float(value)) for seconds, value in steps]
            curves.append(replace(model_series(column, style, points), stepped=True))
    times = [seconds for curve in curves for seconds, _ in curve.points]
    bounds = [] if row.finding.bound is None else [row.finding.bound]
    values = [value for curve in curves for _, value in curve.points] + bounds
    margin = max((max(values) - min(values)) / 20, 0.5)
    reach = min(times) / 1.6, max(times) * 1.6
    x = Axis("wall time (s)", *reach, log_ticks(*reach, room=68 // across))
    y = whole_axis(str(row.first.objective), min(values) - margin, max(values) + margin)
    return Panel(row.title, x, y, curves, [Guide((x.low, b), (x.high, b)) for b in bounds])


# The boards with a tour on each, and maps of the starts from which a heuristic succeeds.


_MOST_PICTURES = 12
_ANSWERS = {True: "", False: ": no tour", None: ": undecided"}


def board_gallery(grid: Grid, folders: Sequence[Path]) -> Gallery:
    """Of a problem with many starts, one start stands for all."""
    on_boards = (row for row in grid.rows if row.first.board)
    rows = [
        row
        for starts in grouped(on_boards, lambda row: row.first.instance).values()
        for row in (starts if len(starts) <= 3 else [max(starts, key=_has_own_tour)])
    ]
    shown = rows[:_MOST_PICTURES]
    runs = {row: run for row in shown if (run := grid.run_with_best_tour(row))}
    tours = read_tours(folders, list(runs.values()))
    pictures = []
    for row in shown:
        tour = tours.get(row.first.problem_id, [])
        title = row.title + _ANSWERS[row.finding.has_tour]
        ends = (tour[0] if tour else row.first.start), row.first.end
        path = tour + tour[: row.first.closed]
        finder = f"by {shareable(runs[row].label)}" if tour else ""
        if tour and row.first.objective and runs[row].value == row.finding.value:
            finder += f": {row.finding.value} {row.first.objective}"
        pictures.append(BoardPicture(title, finder, squares_in(row.first.board), path, *ends))
    caption = (
        "The boards, each with a checked tour if one was stored. A green disc is the start, a "
        "purple square an end that was asked for, and a dark square a hole."
    )
    return Gallery("boards", caption + _first_of(len(rows)), pictures)


def start_maps(grid: Grid) -> Gallery:
    pairs = [
        (title, column, rows)
        for title, rows in fair_starts(grid).items()
        for column in grid.heuristics
        if rows[0].first.board and all(row in column.cells for row in rows)
    ]
    pictures = [
        BoardPicture(
            title, column.label, squares_in(rows[0].first.board), starts=_map(column, rows)
        )
        for title, column, rows in pairs[:_MOST_PICTURES]
    ]
    caption = (
        "The starts from which each heuristic found a tour. Blue: it did, in every run. Orange "
        "with a cross: it did not, though there is one. In between: in some of its runs. A dash: "
        "there is no tour. A question mark: it found none, and none is known. Blank: not tried."
    )
    return Gallery("starts", caption + _first_of(len(pairs)), pictures)


def _map(column: ModelColumn, rows: list[ProblemRow]) -> dict[tuple[int, ...], float | str]:
    signs = {False: "–", None: "?"}
    return {
        row.first.start: signs.get(row.finding.has_tour) or fmean(column.cells[row].solved)
        for row in rows
    }


def _has_own_tour(row: ProblemRow) -> bool:
    return row.finding.finder is not None and not row.finding.by_cycle


def _first_of(count: int) -> str:
    return f" These are the first {_MOST_PICTURES} of {count:,}." * (count > _MOST_PICTURES)
