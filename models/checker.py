"""The one judge of tours. It shares no code with any model.

A tour comes as labels: rows of (row, column) on a board, vertex numbers in a graph. A move on a
board is judged by its coordinates, and in a graph by the edges as they were read, so a fault in
building the graph that the models see cannot hide here.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from models.problem.problem import Problem


@dataclass(frozen=True)
class Fault:
    message: str
    steps: tuple[int, ...] = ()  # the places in the tour that it is about, from 0


def _square_name(label: Any) -> str:
    return ",".join(map(str, label))


def find_fault(
    problem: Problem,
    tour: NDArray[Any],
    name: Callable[[Any], str] | None = None,
    visit_all: bool = True,
    first_step: int = 1,
) -> Fault | None:
    """The first thing wrong with the tour, or None.

    For the message, `name` words a label, and the steps are numbered from `first_step`.
    """
    layout: Any = problem.layout
    on_board = problem.board is not None
    name = name or (_square_name if on_board else layout.label_name)
    if len(tour) == 0:
        return Fault("the tour is empty")
    if tour.shape[1:] != ((2,) if on_board else ()) or tour.dtype.kind not in "iu":
        return Fault("the tour is not a list of " + ("squares" if on_board else "vertex numbers"))

    def step(index: int) -> str:
        return f"step {index + first_step} ({name(tour[index])})"

    def vertex_name(vertex: int) -> str:
        label = divmod(layout.cells[vertex], layout.columns) if on_board else layout.numbers[vertex]
        return name(np.array(label))

    # The vertex at each step, or -1. Move i leads on from step i; the last returns to the start.
    vertices, legal = _walk_board(layout, tour) if on_board else _walk_graph(layout, tour)
    if on_board:
        move = f"{_article(layout.piece.name)}'s move"
    else:
        move = "an arc in that direction" if layout.directed else "an edge"
    steps = np.arange(len(tour), dtype=np.int32)
    never = len(tour) + 1
    first_visit = np.full(problem.n + 1, never, dtype=np.int32)
    np.minimum.at(first_visit, vertices, steps)

    bad = (vertices < 0) | (first_visit[vertices] != steps)
    bad[1:] |= ~legal[:-1]
    if bad.any():
        at = int(bad.argmax())
        if vertices[at] < 0:
            where = "a square of the board" if on_board else "a vertex of the graph"
            return Fault(f"{step(at)} is not {where}", (at,))
        if (before := int(first_visit[vertices[at]])) != at:
            return Fault(
                f"{step(at)} was already visited at step {before + first_step}", (before, at)
            )
        return Fault(f"{step(at - 1)} to {step(at)} is not {move}", (at - 1, at))

    last = len(tour) - 1
    if visit_all and not problem.longest and len(tour) < problem.n:
        missed = np.flatnonzero(first_visit[:-1] == never)
        others = f", nor are {len(missed) - 1} more" if len(missed) > 2 else ""
        others = f", nor is {vertex_name(missed[1])}" if len(missed) == 2 else others
        return Fault(f"{vertex_name(missed[0])} is not visited{others}: it stops at {step(last)}")
    if problem.closed and len(tour) < 3:
        return Fault("a closed tour needs at least three steps")
    if problem.closed and not legal[last]:
        return Fault(f"it is not closed: {step(last)} to {step(0)} is not {move}", (last, 0))
    for verb, asked, at in (("starts", problem.start, 0), ("ends", problem.end, last)):
        if asked is not None and vertices[at] != asked:
            return Fault(f"it {verb} at {name(tour[at])}, not at {vertex_name(asked)}", (at,))
    for vertex, given in problem.given_steps.items():
        if given > last or first_visit[vertex] != given:
            return Fault(f"{vertex_name(vertex)} must be step {given + 1}, and is not")
    for u, v in problem.required_edges:
        gap = abs(first_visit[u] - first_visit[v])
        is_visited = max(first_visit[u], first_visit[v]) != never
        if not is_visited or (gap != 1 and not (problem.closed and gap == last)):
            return Fault(f"the required edge {vertex_name(u)} to {vertex_name(v)} is not used")
    for u, v in problem.required_moves:
        gap = first_visit[v] - first_visit[u]
        if first_visit[v] == never or (gap != 1 and not (problem.closed and gap == -last)):
            return Fault(f"the required move from {vertex_name(u)} to {vertex_name(v)} is not made")
    if problem.uncrossed and len(pairs := crossings(problem, tour)):
        i, j = pairs[0].tolist()
        k = (j + 1) % len(tour)
        message = f"{step(i)} to {step(i + 1)} crosses {step(j)} to {step(k)}"
        return Fault(message, (i, i + 1, j, k))
    if problem.symmetry and (lone := _lone_moves(problem, tour)[problem.symmetry]) is not None:
        i, j = lone, (lone + 1) % len(tour)
        message = f"the {problem.symmetry} image of {step(i)} to {step(j)} is no move of the tour"
        return Fault(message, (i, j))
    return None


def find_fault_among(problem: Problem, tours: NDArray[Any]) -> Fault | None:
    """The first fault in a batch of tours. Those that are plainly right are passed all at once."""
    layout: Any = problem.layout
    shape = (problem.n, 2) if problem.board else (problem.n,)
    is_usual = tours.shape[1:] == shape and tours.dtype.kind in "iu" and problem.n >= 3
    right = np.zeros(len(tours), dtype=bool)
    if len(tours) > 1 and is_usual and problem.constraints <= _JUDGED_AT_ONCE:
        # One long walk, in which each tour is followed by its own first step.
        walk = np.concatenate([tours, tours[:, :1]], axis=1).reshape(-1, *shape[1:])
        walked = _walk_board(layout, walk) if problem.board else _walk_graph(layout, walk)
        vertices, legal = (array.reshape(len(tours), -1)[:, :-1] for array in walked)
        right = (np.sort(vertices, axis=1) == np.arange(problem.n)).all(axis=1)
        right &= legal[:, : None if problem.closed else -1].all(axis=1)
        for vertex, step in ((problem.start, 0), (problem.end, -1)):
            right &= vertex is None or vertices[:, step] == vertex
    return next(filter(None, (find_fault(problem, tour) for tour in tours[~right])), None)


_JUDGED_AT_ONCE = {"closed", "start", "end", "directed"}


# The rest judges a tour that has no fault in its steps. Move i leads on from step i.

_BATCH = 2**16  # cells that are looked up at once


def rank_of(problem: Problem, tour: NDArray[Any]) -> tuple[int, int]:
    """Of two tours, the better has the lower rank."""
    if problem.minimise is None:
        return -len(tour), 0
    if problem.minimise == "turns":
        return -len(tour), len(turns(problem, tour))
    return -len(tour), count_crossings(problem, tour)


def value_of(problem: Problem, rank: tuple[int, int]) -> int:
    """The moves, turns or crossings of a tour of that rank: whichever is the objective."""
    return -rank[0] - (not problem.closed) if problem.longest else rank[1]


def turns(problem: Problem, tour: NDArray[Any]) -> NDArray[Any]:
    """The steps at which the tour changes direction."""
    board: Any = problem.layout
    # With a margin, no two leaps pass the same number of cells.
    places = _places(tour, 2 * board.columns, problem.closed)
    leaps = places[1:] - places[:-1]
    steps = np.flatnonzero(leaps != np.concatenate([leaps[-1:], leaps[:-1]]))
    return steps if problem.closed else steps[steps > 0]


def crossings(problem: Problem, tour: NDArray[Any]) -> NDArray[Any]:
    """A row (i, j), with i < j, for each two moves that cross; in order."""
    found = [np.empty((0, 2), dtype=np.int64)]
    for moves, others in _crossers(problem, tour):
        at = np.nonzero(others)
        found.append(np.column_stack([moves[at[1]], others[at] - 1]))
    pairs = np.sort(np.concatenate(found), axis=1)
    return pairs[np.lexsort(pairs.T[::-1])]


def count_crossings(problem: Problem, tour: NDArray[Any]) -> int:
    return sum(int(np.count_nonzero(others)) for _, others in _crossers(problem, tour))


def symmetries(problem: Problem, tour: NDArray[Any]) -> list[str]:
    """The maps of the board that take the tour's set of moves onto itself."""
    return [name for name, lone in _lone_moves(problem, tour).items() if lone is None]


def _crossers(problem: Problem, tour: NDArray[Any]) -> Iterator[tuple[NDArray[Any], NDArray[Any]]]:
    """Batches of moves, with a column for each: 1 + the moves that cross it, among zeros.

    Each crossing appears once. A move is known by its leap and its first end in reading order.
    """
    board: Any = problem.layout
    leaps, shifts, width, size = _crossing_table(board.piece, board.rows, board.columns)
    places = _places(tour, width, problem.closed)
    firsts, lengths = np.minimum(places[1:], places[:-1]), np.abs(places[1:] - places[:-1])
    # A shift to before the first cell wraps round into a spare, empty copy.
    move_at = np.zeros((len(leaps) + 1) * size, dtype=np.int32)
    for kind, leap in enumerate(leaps):
        moves = np.flatnonzero(lengths == leap)
        cells = firsts[moves] + kind * size
        move_at[cells] = moves + 1
        if len(shifts[kind]):
            batch = _BATCH // len(shifts[kind]) + 1
            for at in range(0, len(moves), batch):
                yield moves[at : at + batch], move_at[shifts[kind] + cells[at : at + batch]]


@lru_cache(maxsize=4)
def _crossing_table(piece: Any, rows: int, columns: int) -> tuple[list[int], list[Any], int, int]:
    """Each kind of leap has a copy of the board, with margins: `size` cells in rows of `width`.

    Gives the cells that each leap passes, and from its first end to those of all leaps of earlier
    kinds that cross it; then `width` and `size`.
    """
    a, b = piece.short, piece.long
    leaps = {(r, c) for r, c in ((a, b), (a, -b), (b, a), (b, -a)) if (r, c) > (0, 0)}
    kinds = sorted((r, c) for r, c in leaps if r < rows and abs(c) < columns)
    down, across = min(b, rows - 1), min(2 * b, columns - 1)
    width = columns + across
    size = (rows + down + 1) * width
    y, x = np.ogrid[-down : down + 1, -across : across + 1]
    shifts = []
    for kind, (r, c) in enumerate(kinds):
        found = [np.empty(0, dtype=np.int64)]
        for earlier, (s, d) in enumerate(kinds[:kind]):
            # The ends of each move lie strictly on either side of the other's line.
            cross = (r * x - c * y) * (r * (x + d) - c * (y + s)) < 0
            cross &= (s * x - d * y) * (s * (x - c) - d * (y - r)) < 0
            found.append((y * width + x)[cross] + (earlier - kind) * size)
        shifts.append(np.concatenate(found)[:, None])
    return [r * width + c for r, c in kinds], shifts, width, size


def _places(tour: NDArray[Any], width: int, closed: bool) -> NDArray[Any]:
    """The cell of each step in rows of that width, and the first again if the tour is closed."""
    places = tour[:, 0].astype(np.int32) * width + tour[:, 1].astype(np.int32)
    return np.concatenate([places, places[:1]]) if closed else places


# Where each takes a square, given the last row and the last column.
_MAPS: dict[str, Callable[..., Any]] = {
    "half-turn": lambda row, column, bottom, right: (bottom - row, right - column),
    "quarter-turn": lambda row, column, bottom, right: (column, bottom - row),
    "left-right": lambda row, column, bottom, right: (row, right - column),
    "top-bottom": lambda row, column, bottom, right: (bottom - row, column),
}


def _lone_moves(problem: Problem, tour: NDArray[Any]) -> dict[str, int | None]:
    """For each map, the first move whose image is no move of the tour, or None."""
    board: Any = problem.layout
    step_at = np.full((board.rows, board.columns), -2 * len(tour), dtype=np.int32)
    step_at[tour[:, 0], tour[:, 1]] = np.arange(len(tour), dtype=np.int32)
    walk = np.concatenate([tour, tour[:1]]) if problem.closed else tour

    def first_lone(name: str) -> int | None:
        if name == "quarter-turn" and board.rows != board.columns:
            return 0
        for at in range(0, len(walk) - 1, _BATCH):
            images = _MAPS[name](*walk[at : at + _BATCH + 1].T, board.rows - 1, board.columns - 1)
            steps = step_at[images]
            gaps = np.abs(steps[1:] - steps[:-1])
            if (lone := (gaps != 1) & (gaps != (len(tour) - 1 if problem.closed else 1))).any():
                return at + int(lone.argmax())
        return None

    return {name: first_lone(name) for name in _MAPS}


def _walk_board(board: Any, tour: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    rows, columns = tour.T
    inside = (rows >= 0) & (rows < board.rows) & (columns >= 0) & (columns < board.columns)
    rows, columns = (np.where(inside, line, 0).astype(np.int32) for line in (rows, columns))
    vertex_at = np.full(board.rows * board.columns, -1, dtype=np.int32)
    vertex_at[board.cells] = np.arange(len(board.cells), dtype=np.int32)
    vertices = np.where(inside, vertex_at[rows * board.columns + columns], -1)
    down, across = (np.abs(np.diff(line, append=line[:1])) for line in (rows, columns))
    a, b = board.piece.short, board.piece.long
    return vertices, ((down == a) & (across == b)) | ((down == b) & (across == a))


def _walk_graph(graph: Any, tour: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    vertex_of = {number: vertex for vertex, number in enumerate(graph.numbers.tolist())}
    vertices = np.array([vertex_of.get(number, -1) for number in tour.tolist()], dtype=np.int64)
    following = np.roll(vertices, -1)
    u, v = graph.edges.astype(np.int64).T
    n = len(vertex_of)
    arcs = u * n + v if graph.directed else np.concatenate([u * n + v, v * n + u])
    return vertices, np.isin(vertices * n + following, arcs)


def _article(noun: str) -> str:
    return f"an {noun}" if noun[0] in "aeiou" else f"a {noun}"
