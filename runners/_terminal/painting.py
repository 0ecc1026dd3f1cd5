"""Draws boards, graphs and tours. One unit of the axes is one square, or one vertex's room."""

import io
import math
import textwrap
import warnings
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import LinearSegmentedColormap, ListedColormap, to_hex
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from models.checker import Fault, crossings, turns
from models.formats.tours import label_namer
from models.problem.graph import Ints
from models.problem.layouts import Board, column_letters
from models.problem.problem import Problem
from runners._files import written_whole
from runners._terminal.messages import counted

Points = NDArray[np.floating[Any]]

# Shape tells start, end and fault apart too, for print in grey and for colour-blind readers.
_LIGHT, _DARK, _HOLE, _INK, _FAINT = "#ffffff", "#e9e7e1", "#4a4a4a", "#1c2430", "#b4b9c0"
_START, _END, _FAULT, _MARK = "#007a5a", "#6a2c91", "#d7191c", "#f5b04c"
_PROGRESS = LinearSegmentedColormap.from_list("progress", ["#35b08c", "#2a7ab9", "#4b1f78"])
_AXIS, _PART = "#b8336a", "#f6c3d8"
_SHADES = 200
_CORNERS = np.array([(-1, -1), (-1, 1), (1, 1), (1, -1)]) / 2

# Lengths on paper, in points.
_PAGE_WIDTH, _LARGEST_UNIT, _SMALLEST_UNIT = 470, 40, 3
_UNIT_FOR_NUMBERS, _UNIT_FOR_CHEQUERS = 18, 8
_LONGEST_NAME = 16
_DISC = 0.54  # the width of a step's disc, in units

# Publishers refuse Type 3 fonts.
_SETTINGS: Any = {"pdf.fonttype": 42, "svg.hashsalt": "tour", "savefig.bbox": "tight"}
_KEY: Any = {"loc": "upper center", "borderaxespad": 0, "frameon": False, "fontsize": 8.5}


class Canvas:
    """`place` gives the points of labels."""

    def __init__(
        self, problem: Problem, width: float, height: float, place: Callable[[Ints], Points]
    ) -> None:
        self.unit = min(max(_PAGE_WIDTH / max(width, height), _SMALLEST_UNIT), _LARGEST_UNIT)
        self.figure = Figure(figsize=(width * self.unit / 72, height * self.unit / 72))
        self.axes = self.figure.add_axes((0, 0, 1, 1))
        self.line_width = min(max(self.unit / 22, 0.55), 1.6)
        self._place, self._labels = place, problem.layout.labels
        self._on_board = problem.board is not None
        self._name = str if self._on_board else label_namer(problem)
        self._numbered = self.unit >= _UNIT_FOR_NUMBERS
        self._key: list[Line2D] = []

    def add_to_key(self, label: str, colour: str, marker: str | None) -> None:
        line = "none" if marker else "-"
        self._key.append(Line2D([], [], color=colour, marker=marker, ls=line, ms=7, label=label))

    def mark(self, vertices: list[int], edges: list[tuple[int, int]]) -> None:
        """Shows what a reason for `no tour` is about."""
        if vertices and self._on_board:
            self._shapes(self._at(vertices)[:, None] + _CORNERS, _MARK, 0.3, 1)
        elif vertices:
            self.dots(self._at(vertices), "o", 0.9 * self.unit, _MARK, _MARK, 1.5)
        if edges:
            segments = self._at(np.ravel(edges)).reshape(-1, 2, 2)
            self.lines(segments, _FAULT, 1.4 * self.line_width, 2)
            self.dots(segments.reshape(-1, 2), "o", 0.16 * self.unit, _FAULT, _FAULT, 2)

    def point_along(self, moves: Ints, colour: str) -> None:
        """An arrowhead for each row (from, to) of vertices."""
        self._arrowheads(self._at(moves[:, 0]), self._at(moves[:, 1]), colour)

    def draw_question(self, problem: Problem) -> None:
        """What is asked, where there is no tour to show."""
        vertices = list(problem.given_steps if self._on_board else range(problem.n))
        if vertices and self._numbered:
            steps = np.array(list(problem.given_steps.values())) + 1
            numbers = steps if self._on_board else self._labels(np.array(vertices))
            self._discs(self._at(vertices), numbers, _INK)
        if problem.required_moves:
            moves = np.array(problem.required_moves)
            self.lines(self._at(moves.ravel()).reshape(-1, 2, 2), _INK, None, 3)
            self.point_along(moves, _INK)
            self.add_to_key("required move", _INK, None)
        for role, vertex in (("start", problem.start), ("end", problem.end)):
            if vertex is not None:
                text = None if self._on_board else self._labels(np.array([vertex]))
                self._end(role, self._at([vertex]), text)

    def draw_tour(
        self, tour: Ints, closed: bool, fault: Fault | None, step_numbers: Ints | None
    ) -> None:
        points = self._place(tour)
        numbers = np.arange(1, len(tour) + 1) if step_numbers is None else step_numbers
        # Where the numbering skips or repeats, no move was made.
        made = np.diff(numbers) == 1
        numbers = numbers if self._on_board else tour
        self._moves(points, made)
        if closed and len(tour) > 2:
            self.lines([points[[-1, 0]]], _END, self.line_width, 3, linestyles=[(0, (2.5, 1.5))])
            self._arrowheads(points[-1:], points[:1], _END)
        if self._numbered:
            self._discs(points, numbers, _PROGRESS(np.linspace(0, 1, len(tour))))
        self._end("start", points[:1], numbers[:1])
        if not self._numbered:
            for label, share in (("early", 0.05), ("midway", 0.5), ("late", 0.95)):
                self.add_to_key(label, to_hex(_PROGRESS(share)), None)
        if len(tour) > 1:
            self._end("end", points[-1:], numbers[-1:])
        if fault and fault.steps:
            self._fault(points, numbers, list(fault.steps))

    def save(self, path: Path, title: str | None, fault: str | None) -> None:
        letters = max(int(self.figure.get_figwidth() * 72 / 5), 40)
        heading = "\n".join(textwrap.fill(line, letters) for line in (title, fault) if line)
        if heading:
            self.axes.set_title(heading, fontsize=9.5, color=_INK, pad=8, parse_math=False)
        if self._key:
            below = (0.5, -18 / (72 * self.figure.get_figheight()))
            self.axes.legend(handles=self._key, bbox_to_anchor=below, ncols=len(self._key), **_KEY)
        # Without a date, the same tour gives the same file.
        undated = {".pdf": {"CreationDate": None}, ".svg": {"Date": None}}.get(path.suffix.lower())
        dpi = 300 if max(self.figure.get_size_inches()) < 12 else 150
        # matplotlib does not survive a failed write of a PDF, so it draws into memory.
        drawn, form = io.BytesIO(), path.suffix[1:].lower()
        with mpl.rc_context(_SETTINGS), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")
            self.figure.savefig(
                drawn, format=form, dpi=dpi, pad_inches=0.05, facecolor="white", metadata=undated
            )
        with written_whole(path) as draft:
            draft.write_bytes(drawn.getvalue())

    def _at(self, vertices: Any) -> Points:
        return self._place(self._labels(np.asarray(vertices, dtype=np.int64)))

    def _moves(self, points: Points, made: NDArray[np.bool_]) -> None:
        """One line for each shade, not for each move, keeps a large picture small."""
        shade_ends = np.linspace(0, len(made), _SHADES + 1).astype(int)
        gaps = np.flatnonzero(~made)
        cuts = np.unique(np.concatenate([shade_ends, gaps, gaps + 1]))
        pieces = [(first, last) for first, last in pairwise(cuts) if made[first]]
        colours = _PROGRESS([first / len(made) for first, _ in pieces])
        self.lines([points[first : last + 1] for first, last in pieces], colours, None, 3)
        shades = _PROGRESS(np.flatnonzero(made) / max(len(made), 1))
        self._arrowheads(points[:-1][made], points[1:][made], shades)

    def _arrowheads(self, tails: Points, heads: Points, colours: Any, scale: float = 1) -> None:
        if not self._numbered or not len(tails):
            return
        along = (heads - tails) / np.maximum(np.hypot(*(heads - tails).T), 1e-9)[:, None]
        across = along[:, ::-1] * (1, -1) * 0.065 * scale
        tips = heads - along * _DISC / 2
        bases = tips - along * 0.19 * scale
        corners = np.stack([tips, bases + across, bases - across], axis=1)
        self._shapes(corners, colours, 0, 4)

    def _end(self, role: str, point: Points, number: Ints | None) -> None:
        colour, marker, size = (_START, "o", 1.15) if role == "start" else (_END, "s", 1.05)
        self.dots(point, marker, max(size * _DISC * self.unit, 7), colour, "white", 7)
        self._numbers(point, number, "white", 8)
        self.add_to_key(role, colour, marker)

    def _fault(self, points: Points, numbers: Ints, steps: list[int]) -> None:
        is_move = len(steps) == 2 and (steps[0] + 1) % len(points) == steps[1]
        is_move = is_move and numbers[steps[0]] != numbers[steps[1]]
        if is_move:
            self.lines([points[steps]], "white", 2.2 * self.line_width + 2, 3.5)
            self.lines([points[steps]], _FAULT, max(2.2 * self.line_width, 2), 3.6)
            self._arrowheads(points[steps[:1]], points[steps[1:]], _FAULT, 1.7)
        if not self._numbered:
            self.dots(points[steps], "o", 26, "none", _FAULT, 9)
        self.dots(points[steps], "D", max(_DISC * self.unit, 5), _FAULT, "white", 9)
        # Two visits to one square would be written over each other.
        _, latest = np.unique(points[steps[::-1]], axis=0, return_index=True)
        shown = np.array(steps[::-1])[latest]
        self._numbers(points[shown], numbers[shown], "white", 10)
        self.add_to_key("fault", _FAULT, "D")

    def _discs(self, points: Points, numbers: Ints, rims: Any) -> None:
        self.dots(points, "o", _DISC * self.unit, "white", rims, 5)
        _, first_visits = np.unique(points, axis=0, return_index=True)
        self._numbers(points[first_visits], numbers[first_visits], _INK, 6)

    def _numbers(self, points: Points, numbers: Ints | None, colour: str, layer: float) -> None:
        if not self._numbered or numbers is None:
            return
        for (x, y), number in zip(points.tolist(), numbers.tolist(), strict=True):
            name = self._name(number)[:_LONGEST_NAME]
            size = self.unit * min(0.28, 0.69 / len(name))
            style: Any = {"ha": "center", "va": "center_baseline", "color": colour}
            self.axes.text(x, y, name, fontsize=size, zorder=layer, parse_math=False, **style)

    def dots(self, at: Points, marker: str, size: float, fill: Any, rim: Any, z: float) -> None:
        style: Any = {"facecolors": fill, "edgecolors": rim, "marker": marker, "clip_on": False}
        width = max(0.6 * self.line_width, 0.7)
        self.axes.scatter(at[:, 0], at[:, 1], s=size**2, linewidths=width, zorder=z, **style)

    def lines(self, lines: Any, colours: Any, width: float | None, z: float, **style: Any) -> None:
        style |= {"linewidths": width or self.line_width, "joinstyle": "round", "clip_on": False}
        self.axes.add_collection(LineCollection(list(lines), colors=colours, zorder=z, **style))

    def _shapes(self, corners: Points, colours: Any, rim: float, z: float) -> None:
        shapes = PolyCollection(list(corners), facecolors=colours, ec="white", lw=rim, zorder=z)
        self.axes.add_collection(shapes)


def board_canvas(
    problem: Problem, board: Board, zero_at_bottom: bool, one_based: bool, chess_axes: bool
) -> Canvas:
    rows, columns = board.rows, board.columns

    def place(labels: Ints) -> Points:
        # A step off the board is drawn just outside its edge.
        return np.asarray(np.clip(labels[:, ::-1].astype(float), -1, (columns, rows)))

    canvas = Canvas(problem, columns, rows, place)
    axes = canvas.axes
    # The square at the bottom left is dark, as in chess.
    bottom = 0 if zero_at_bottom else rows - 1
    dark = (np.add.outer(np.arange(rows), np.arange(columns)) + bottom + 1) % 2
    shades = np.where(board.vertex_grid() < 0, 2, dark * (canvas.unit >= _UNIT_FOR_CHEQUERS))
    colours = ListedColormap([_LIGHT, _DARK, _HOLE])
    if canvas.unit >= _UNIT_FOR_CHEQUERS:
        # Viewers blur a small image, so few squares are drawn one by one.
        borders = np.arange(columns + 1) - 0.5, np.arange(rows + 1) - 0.5
        axes.pcolormesh(*borders, shades, cmap=colours, vmin=0, vmax=2, zorder=0)
    elif board.has_holes:
        axes.imshow(shades, cmap=colours, vmin=0, vmax=2, interpolation="none", aspect="auto")
    axes.set_xlim(-0.5, columns - 0.5)
    axes.set_ylim((-0.5, rows - 0.5) if zero_at_bottom else (rows - 0.5, -0.5))

    def ticks(count: int, first: int) -> list[int]:
        if canvas.unit >= _UNIT_FOR_NUMBERS:
            return list(range(count))
        locator = MaxNLocator(max(int(count * canvas.unit / 40), 1), steps=[1, 2, 5], integer=True)
        wanted = [int(tick) - first for tick in locator.tick_values(0, count)]
        return sorted({0, *(tick for tick in wanted if 0 <= tick < count)})

    across, down = ticks(columns, one_based), ticks(rows, one_based)
    axes.set_xticks(
        across, [column_letters(x) if chess_axes else str(x + one_based) for x in across]
    )
    axes.set_yticks(down, [str(rows - y if chess_axes else y + one_based) for y in down])
    axes.tick_params(length=0, pad=4, labelsize=8, labelcolor="#555555")
    for spine in axes.spines.values():
        spine.set(linewidth=0.7, color=_INK)
    if board.has_holes:
        canvas.add_to_key("hole", _HOLE, "s")
    return canvas


def show_answer(canvas: Canvas, problem: Problem, board: Board, tour: Ints) -> str:
    """Marks what was asked of a legal tour, and returns that in words."""
    points = tour[:, ::-1].astype(float)
    words = [counted(len(tour) - (not problem.closed), "move")] * problem.longest
    words += ["no crossings"] * problem.uncrossed
    if problem.minimise == "turns":
        turning = turns(problem, tour)
        canvas.dots(points[turning], "o", 0.74 * canvas.unit, _MARK, "none", 2)
        canvas.add_to_key("turn", _MARK, "o")
        words.append(counted(len(turning), "turn"))
    elif problem.minimise == "crossings":
        meetings = _meetings(points, crossings(problem, tour))
        canvas.dots(meetings, "o", 0.13 * canvas.unit, _MARK, _INK, 4.5)
        canvas.add_to_key("crossing", _MARK, "o")
        words.append(counted(len(meetings), "crossing"))
    if problem.symmetry:
        _show_symmetry(canvas, problem.symmetry, board, points, problem.closed)
        words.append(f"{problem.symmetry} symmetry")
    return ", ".join(words)


def _show_symmetry(canvas: Canvas, name: str, board: Board, points: Points, closed: bool) -> None:
    """The centre or the mirror, and a band under the moves from which all the others follow."""
    centre = np.array([board.columns - 1, board.rows - 1]) / 2
    moves = np.stack([points, np.roll(points, -1, axis=0)], axis=1)[: len(points) - (not closed)]
    x, y = (moves.mean(axis=1) - centre).T
    in_part = {
        "half-turn": (y < 0) | (y == 0) & (x <= 0),
        "quarter-turn": (y < 0) & (x <= 0),
        "left-right": x <= 0,
        "top-bottom": y <= 0,
    }
    canvas.lines(moves[in_part[name]], _PART, 0.2 * canvas.unit, 1.8, capstyle="round")
    canvas.add_to_key("repeated part", _PART, None)
    if name.endswith("turn"):
        canvas.dots(centre[None], "P", max(0.25 * canvas.unit, 7), _AXIS, "white", 4.6)
        canvas.add_to_key("centre", _AXIS, "P")
    else:
        reach = (centre + 0.5) * ((0, 1) if name == "left-right" else (1, 0))
        canvas.lines([[centre - reach, centre + reach]], _AXIS, 1.3, 2, linestyles="dashdot")
        canvas.add_to_key("mirror", _AXIS, None)


def _meetings(points: Points, pairs: Ints) -> Points:
    """The point at which each pair of moves crosses."""
    leaps = np.roll(points, -1, axis=0) - points
    i, j = pairs.T
    normals = leaps[j][:, ::-1] * (1, -1)
    along = ((points[j] - points[i]) * normals).sum(axis=1) / (leaps[i] * normals).sum(axis=1)
    return np.asarray(points[i] + along[:, None] * leaps[i])


def graph_canvas(problem: Problem, tour: Ints | None) -> Canvas:
    """The vertices lie on a circle, in the tour's order, so its other edges are the chords."""
    numbers = problem.layout.labels(np.arange(problem.n))
    order = dict.fromkeys([*([] if tour is None else tour.tolist()), *np.sort(numbers).tolist()])
    seat = {number: index for index, number in enumerate(order)}
    radius = max(len(seat) / (2 * math.pi), 2.5)

    def place(labels: Ints) -> Points:
        angles = np.array([seat[label] for label in labels.tolist()]) * 2 * math.pi / len(seat)
        return np.column_stack([radius * np.sin(angles), radius * np.cos(angles)])

    reach = radius + 0.5
    canvas = Canvas(problem, 2 * reach, 2 * reach, place)
    points = place(numbers)
    canvas.lines(points[problem.graph.edge_array], _FAINT, canvas.line_width / 2, 1)
    if problem.directed:
        canvas.point_along(problem.moves, _FAINT)
    canvas.dots(points, "o", 0.3 * canvas.unit, _FAINT, "none", 1)
    canvas.axes.set(xlim=(-reach, reach), ylim=(-reach, reach))
    canvas.axes.set_axis_off()
    return canvas
