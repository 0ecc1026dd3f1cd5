"""Every plot of a report, as data for a format to draw. One that would say nothing is empty."""

import math
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from statistics import median

from runners._report.grid import TIME, Grid, Metric, ModelColumn, ProblemRow, grouped, solved_runs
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
from runners._store.record import Record, squares_in
from runners._store.store import read_tours
from runners._terminal.messages import counted

_MOST_PANELS = 6
_FARTHEST_LIMIT = 100
_USED_UP = "budget used up"


def plots(grid: Grid, metric: Metric, baseline: ModelColumn | None) -> Iterator[Plot]:
    """Those that say something, with the one that says the most first. Each is made on demand."""
    medians = Medians(grid, metric)
    makers: list[Callable[[Medians], Plot]] = [cactus_plot, scaling_plot]
    # Where each problem is a step on a curve of three sizes or more, growth is the question.
    families = grouped(grid.rows, _family).values()
    if all(len(rows) == len(set(map(_size, rows))) > 2 for rows in families):
        makers.reverse()
    makers.append(partial(scatter_plot, baseline=baseline))
    makers.insert(0 if metric.is_time else len(makers), lambda _: progress_plot(grid))
    return filter(None, (make(medians) for make in makers))


class Medians:
    """What the plots share: each model's figures, and the limits that they were held to.

    of       infinite where unsolved. A run that was solved without recording the metric has none.
    budgets  for the unsolved problems on which a model used up its budget of this metric
    """

    def __init__(self, grid: Grid, metric: Metric) -> None:
        self.grid, self.metric = grid, metric
        self.of = {c: self._floored(c) for c in grid.columns if c.has(metric)}
        self.budgets = {
            column: {
                row: budget
                for row, value in own.items()
                if value == math.inf and (budget := metric.spent_budget(column.cells[row]))
            }
            for column, own in self.of.items()
        }
        # A limit that no run came near would squeeze all the curves into a strip.
        limit, longest = grid.time_limit, max(run.time for run in grid.records)
        in_reach = metric == TIME and limit and limit <= _FARTHEST_LIMIT * longest
        self._limit = limit if in_reach else None

    def solved(self, column: ModelColumn) -> list[float]:
        medians = self.of[column] if column in self.of else self._floored(column)
        return sorted(value for value in medians.values() if value < math.inf)

    def differ(self, columns: Collection[ModelColumn]) -> bool:
        """Whether there are several problems, and figures that are not all the same."""
        rows = {row for column in columns for row in self.of[column]}
        figures = {value for column in columns for value in self.solved(column)}
        budgets = {budget for column in columns for budget in self.budgets[column].values()}
        return len(rows) > 1 and bool(figures) and len(figures | budgets) > 1

    def span(self, columns: Collection[ModelColumn]) -> tuple[float, float]:
        """The ends of a logarithmic axis, with room above for the unsolved."""
        solved = [value for column in columns for value in self.solved(column)]
        high = 2 * max([*solved, *self._limits(columns)])
        return min([*solved, high / 10]) / 1.6, high

    def limit_lines(self, columns: Collection[ModelColumn], x: Axis) -> list[Guide]:
        return [Guide((x.low, y), (x.high, y)) for y in sorted(self._limits(columns))]

    def note(self, columns: Collection[ModelColumn]) -> str:
        """What the dashes and the marks on these models mean."""
        notes = []
        if self._limit:
            notes.append(f"The grey dashes are the time limit, {self._limit:g} s.")
        elif budgets := sorted(self._limits(columns)):
            sizes = " or ".join(map(self.metric.show, budgets))
            notes.append(
                f"A run that used up its budget of {sizes} {self.metric.title} is drawn at the "
                "budget, on the grey dashes, and marked so. It is unsolved, and would need more."
            )
        return " ".join([*notes, _columns_note(columns)]).rstrip()

    def _limits(self, columns: Iterable[ModelColumn]) -> set[float]:
        if self._limit:
            return {self._limit}
        return {budget for column in columns for budget in self.budgets[column].values()}

    def _floored(self, column: ModelColumn) -> dict[ProblemRow, float]:
        floor = self.metric.floor
        return {row: max(value, floor) for row, value in column.medians(self.metric).items()}


def _marked_name(column: ModelColumn) -> str:
    name = f"{column.label} {column.mark}".rstrip()
    return f"{name} (gave a wrong answer)" if column.was_wrong else name


def _model_series(column: ModelColumn, style: int, points: Iterable[Point]) -> Series:
    return Series(_marked_name(column), style, list(points), doubted=column.was_wrong)


def _stopped_series(column: ModelColumn, style: int, points: Iterable[Point]) -> Series:
    return Series(f"{column.label}: {_USED_UP}", style, list(points), joined=False, stopped=True)


def _columns_note(columns: Collection[ModelColumn]) -> str:
    note = marks_note(column.mark for column in columns)
    if any(column.was_wrong for column in columns):
        note += " Red crosses: answers of a model that was caught giving a wrong one."
    return note.strip()


def _caption(sentences: Iterable[str]) -> str:
    return " ".join(filter(None, sentences))


# Cactus: how many problems each model solves within a given time.


def cactus_plot(medians: Medians) -> Plot:
    columns, title = list(medians.of), medians.metric.title
    if not medians.differ(columns):
        return Plot("cactus")
    curves = []
    for style, column in enumerate(columns):
        solved = medians.solved(column)
        curves.append(_model_series(column, style, enumerate(solved, 1)))
        if budgets := sorted(medians.budgets[column].values()):
            curves.append(_stopped_series(column, style, enumerate(budgets, len(solved) + 1)))
    sentences = [
        f"Cactus plot: the problems that each model solved, in rising order of "
        f"{medians.metric.noun}. Lower and further right is better."
    ]
    best = medians.grid.virtual_best(medians.metric)
    # It is left out where it would lie on another curve.
    if best and medians.solved(best) not in map(medians.solved, columns):
        curve = _model_series(best, len(columns), enumerate(medians.solved(best), 1))
        curves.append(replace(curve, faint=True))
        sentences.append("The virtual best takes the best exact model on each problem.")
    most = max(curve.points[-1][0] for curve in curves if curve.points)
    label = "problems" if any(curve.stopped for curve in curves) else "problems solved"
    x = whole_axis(label, 0.5, max(most + 0.5, most * 1.03))
    span = medians.span(columns)
    y = Axis(title, *span, log_ticks(*span))
    panel = Panel("", x, y, curves, medians.limit_lines(columns, x))
    return Plot("cactus", _caption([*sentences, medians.note(columns)]), [panel])


# Scatter: the baseline against its strongest rival, which is an exact model if there is one.

_KINDS = {True: "has a tour", False: "no tour", None: "undecided"}


def scatter_plot(medians: Medians, baseline: ModelColumn | None) -> Plot:
    def weakness(column: ModelColumn) -> tuple[bool, bool, int, float]:
        solved = medians.solved(column)
        return column.was_wrong, not column.first.exact, -len(solved), sum(solved)

    if len(medians.of) < 2:
        return Plot("scatter")
    first = baseline if baseline in medians.of else next(iter(medians.of))
    rival = min((column for column in medians.of if column is not first), key=weakness)
    pair = first, rival
    rows = [row for row in medians.of[first] if row in medians.of[rival]]
    if not medians.differ(pair):
        return Plot("scatter")
    low, high = medians.span(pair)
    xs, ys = (medians.of[column] | medians.budgets[column] for column in pair)
    if len({(xs[row], ys[row]) for row in rows}) < 2:
        return Plot("scatter")
    stopped = medians.budgets[first].keys() | medians.budgets[rival].keys()
    kinds = grouped(rows, lambda row: _USED_UP if row in stopped else _KINDS[row.finding.has_tour])
    doubted = first.was_wrong or rival.was_wrong
    series = []
    for style, name in enumerate([*_KINDS.values(), _USED_UP]):
        if points := [(min(xs[row], high), min(ys[row], high)) for row in kinds.get(name, ())]:
            series.append(Series(name, style, points, False, doubted, stopped=name == _USED_UP))
    sentences = [
        f"{rival.label} against {first.label}, on {counted(len(rows), 'problem')}. Below the "
        f"diagonal, {rival.label} is better."
    ]
    ticks = log_ticks(low, high, room=44)
    if any(math.inf in (xs[row], ys[row]) for row in rows):
        ticks = log_ticks(low, high / (high / low) ** 0.13, room=44) | {high: "unsolved"}
        sentences.append("Timeouts and other unsolved runs lie on the border.")
    x, y = (Axis(f"{_marked_name(c)}: {medians.metric.title}", low, high, ticks) for c in pair)
    guides = medians.limit_lines([rival], x)
    guides += [Guide(line.start[::-1], line.end[::-1]) for line in medians.limit_lines([first], x)]
    guides.append(Guide((low, low), (high, high), dashed=False))
    caption = _caption([*sentences, medians.note(pair)])
    return Plot("scatter", caption, [Panel("", x, y, series, guides)], square=True)


# Scaling: the median against the size of the problem, in a panel for each family that grows.

_TYPED_SIZES = re.compile(r"\d+([xX×*]\d+|\.\.\d+(:\d+)?)?")


def scaling_plot(medians: Medians) -> Plot:
    columns = list(medians.of)
    rows = [row for row in medians.grid.rows if any(row in own for own in medians.of.values())]
    if len(set(map(_size, rows))) < 2 or not medians.differ(columns):
        return Plot("scaling")
    sentences = [f"Median {medians.metric.title} against the number of vertices (or squares)."]
    families = grouped(rows, _family)
    shown = {name: own for name, own in families.items() if len(set(map(_size, own))) > 1}
    # A line through unrelated problems would suggest a trend.
    are_related = 0 < len(shown) <= _MOST_PANELS
    if not are_related:
        shown = {"": rows}
    elif len(shown) < len(families):
        sentences.append("Families of one size are left out.")
    curves = {name: [_Growth(medians, c, own) for c in columns] for name, own in shown.items()}
    # Above the values, each model that failed has a lane, so that none hides another.
    failing = sorted({i for own in curves.values() for i, c in enumerate(own) if c.unsolved})
    low, high = medians.span(columns)
    lane = (high / low) ** min(0.04, 0.4 / len(failing)) if failing else 1
    top = high * lane ** (len(failing) + 1)
    ticks = log_ticks(low, high)
    if failing:
        ticks = log_ticks(low, high / (high / low) ** 0.05) | {math.sqrt(high * top): "unsolved"}
        sentences.append("Sizes that a model did not solve are in a grey band at the top.")
    y = Axis(medians.metric.title, low, top, ticks)
    panels = []
    for name, members in shown.items():
        reach = min(map(_size, members)) / 1.6, max(map(_size, members)) * 1.6
        x = Axis("vertices", *reach, log_ticks(*reach, room=68 // min(len(shown), 2)))
        series = []
        for style, (column, curve) in enumerate(zip(columns, curves[name], strict=True)):
            line = replace(_model_series(column, style, curve.points), joined=are_related)
            series.append(line)
            if curve.stopped:
                series.append(_stopped_series(column, style, curve.stopped))
            if curve.unsolved:
                level = high * lane ** (failing.index(style) + 1)
                points = [(size, level) for size in curve.unsolved]
                series.append(replace(line, points=points, joined=False))
        guides = medians.limit_lines(columns, x)
        panels.append(Panel(name, x, y, series, guides, high if failing else None))
    return Plot("scaling", _caption([*sentences, medians.note(columns)]), panels)


class _Growth:
    """One model's median at each size; and of the unsolved sizes, those that met the budget."""

    def __init__(self, medians: Medians, column: ModelColumn, rows: list[ProblemRow]) -> None:
        values, budgets = medians.of[column], medians.budgets[column]
        self.points: list[Point] = []
        self.stopped: list[Point] = []
        self.unsolved: list[float] = []
        for size, members in sorted(grouped(filter(values.__contains__, rows), _size).items()):
            self.points.append((size, median(values[row] for row in members)))
            if self.points[-1][1] == math.inf:
                budget = max(budgets.get(row, values[row]) for row in members)
                if budget < math.inf:
                    self.stopped.append((size, budget))
                else:
                    self.unsolved.append(size)


def _family(row: ProblemRow) -> str:
    """Each PROBLEM of `compare 5..8 20 50` is a family, but together they make one curve."""
    is_typed = _TYPED_SIZES.fullmatch(row.first.family)
    return shareable(row.first.instance.partition(" ")[2] if is_typed else row.first.family)


def _size(row: ProblemRow) -> int:
    return max(row.first.vertices, 1)


# Progress: the best value against time, in a panel for each problem with an objective.


def progress_plot(grid: Grid) -> Plot:
    rows = [
        row
        for row in grid.rows
        if row.first.objective
        and any(median_run(c.cells[row]).history for c in grid.columns if row in c.cells)
    ]
    shown = rows[:_MOST_PANELS]
    sentences = [
        "The value of the best checked tour against wall time. A curve ends where its run did. "
        "The grey dashes are the tightest bound that any run proved."
    ]
    if grid.has_repeats:
        sentences.append("A curve is the repeat with the median value.")
    if shown != rows:
        sentences.append(f"These are the first {len(shown)} of {len(rows):,} problems.")
    panels = [_progress_panel(grid, row, min(len(shown), 2)) for row in shown]
    return Plot("progress", _caption([*sentences, _columns_note(grid.columns)]), panels)


def _progress_panel(grid: Grid, row: ProblemRow, across: int) -> Panel:
    curves = []
    for style, column in enumerate(grid.columns):
        if row in column.cells and (run := median_run(column.cells[row])).history:
            last_time, last_value = run.history[-1]
            steps = [*run.history, (max(run.seconds, last_time), last_value)]
            points = [(max(seconds, TIME.floor), float(value)) for seconds, value in steps]
            curves.append(replace(_model_series(column, style, points), stepped=True))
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
    runs = {row: run for row in shown if (run := _run_with_best_tour(grid, row))}
    tours = read_tours(folders, list(runs.values()))
    pictures = []
    for row in shown:
        tour = tours.get(row.first.problem_id, [])
        title = row.title + _ANSWERS[row.finding.has_tour]
        ends = (tour[0] if tour else row.first.start), row.first.end
        path = tour + tour[:1] if row.first.closed else tour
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
        row.first.start: signs.get(row.finding.has_tour)
        or len(solved_runs(column.cells[row])) / len(column.cells[row])
        for row in rows
    }


def _run_with_best_tour(grid: Grid, row: ProblemRow) -> Record | None:
    toured = (run for column in grid.columns for run in column.cells.get(row, ()) if run.has_tour)
    return min(toured, key=lambda run: run.cost(run.value or 0), default=None)


def _has_own_tour(row: ProblemRow) -> bool:
    return row.finding.finder is not None and not row.finding.by_cycle


def _first_of(count: int) -> str:
    return f" These are the first {_MOST_PICTURES} of {count:,}." if count > _MOST_PICTURES else ""


# Axes.

_STEPS = ((1, 2, 3, 5, 7), (1, 2, 5), (1, 3), (1,))
_MOST_TICKS = 9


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
    if value >= 1e10:
        return f"{value:.0e}".replace("+", "")
    return f"{value:,.0f}" if value >= 1 else f"{value:.8f}".rstrip("0")
