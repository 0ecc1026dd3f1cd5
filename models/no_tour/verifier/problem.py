"""The problem that a certificate is about, read from untrusted JSON, and its graph.

Vertex v is the one with the v-th smallest number. The circuit is the graph in which a tour is a
cycle: for an open tour it has one more vertex, n, joined to all the others.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.integer[Any]]
Vertices = Numbers | list[int]

_LARGEST_NUMBER = 2**62
_MOST_VERTICES = 5_000_000
_ASKED = ("closed", "start", "end", "required_edges")
_DIRECTION = ("directed", "required_moves")


class InvalidCertificate(Exception):
    """The certificate does not show what it claims. The message says why."""


@dataclass(frozen=True)
class Conclusion:
    """What the evidence was seen to show, and the vertices and moves to draw for it."""

    sentence: str
    vertices: Vertices = field(default_factory=list)
    moves: list[tuple[int, int]] = field(default_factory=list)


def require(condition: object, otherwise: str) -> None:
    if not condition:
        raise InvalidCertificate(otherwise)


class StoredProblem:
    def __init__(self, stored: Any, one_based: bool = False) -> None:
        self.one_based = one_based
        self.label: Callable[[int], str] = str  # what a graph's vertex of this number is called
        self.on_board = isinstance(stored, dict) and "rows" in stored
        self.one, self.many = ("square", "squares") if self.on_board else ("vertex", "vertices")
        self.rows = self.columns = 0
        self.leap: list[int] = []
        self.has_direction = isinstance(stored, dict) and "directed" in stored
        keys = (*_ASKED, *(_DIRECTION if self.has_direction else ()))
        if self.on_board:
            values = fields(stored, "the problem", "rows", "columns", "leap", "holes", *keys)
            self._read_board(*values[:4])
        else:
            values = fields(stored, "the problem", "vertices", "edges", *keys)
            self._read_graph(*values[:2])
        self.n = len(self.numbers)
        require(self.n, f"the problem has no {self.many}")

        closed, start, end, required = (stored[key] for key in _ASKED)
        require(isinstance(closed, bool), "'closed' is neither true nor false")
        self.closed: bool = closed
        self.start = None if start is None else int(self.vertex_list([start], "the start")[0])
        self.end = None if end is None else int(self.vertex_list([end], "the end")[0])
        if self.closed and self.start == self.end:
            self.end = None
        roles = {"start": self.start, "end": self.end}
        self.roles = {role: vertex for role, vertex in roles.items() if vertex is not None}
        self.ends = list(self.roles.values())
        asked = self._vertices(pairs(required, "the required edges"), "the required edges")
        self.required_edges = {(min(u, v), max(u, v)) for u, v in asked.tolist()}

        self.directed: bool = stored.get("directed", False)
        require(isinstance(self.directed, bool), "'directed' is neither true nor false")
        require(not (self.directed and self.on_board), "a board is not directed")
        moves = pairs(stored.get("required_moves", []), "the required moves")
        self.required_moves = {
            (u, v) for u, v in self._vertices(moves, "the required moves").tolist()
        }

    def _read_board(self, rows: Any, columns: Any, leap: Any, holes: Any) -> None:
        self.rows, self.columns = numbers([rows, columns], "the rows and columns").tolist()
        require(
            min(rows, columns) > 0 and rows * columns <= _MOST_VERTICES,
            f"a board must have from 1 to {_MOST_VERTICES:,} squares",
        )
        self.leap = sorted(pairs([leap], "the leap")[0].tolist())
        require(self.leap[0] >= 0 and self.leap[1] > 0, "the leap is negative or goes nowhere")
        holes = numbers(holes, "the holes")
        require(((holes >= 0) & (holes < rows * columns)).all(), "a hole is off the board")
        self.numbers: Numbers = np.delete(np.arange(rows * columns, dtype=np.int32), holes)

    def _read_graph(self, vertices: Any, edges: Any) -> None:
        self.numbers = np.sort(numbers(vertices, "the vertices"))
        require(len(vertices) <= _MOST_VERTICES, f"there are over {_MOST_VERTICES:,} vertices")
        require(np.diff(self.numbers).all(), "two vertices have the same number")
        given = self._vertices(pairs(edges, "the edges"), "the edges")
        self._given = given[given[:, 0] != given[:, 1]]

    def _distinct(self, rows: Numbers) -> Numbers:
        keys = np.sort(rows.astype(np.int64) @ (self.n, 1))
        return np.column_stack(np.divmod(keys[np.diff(keys, prepend=-1) > 0], self.n))

    def _vertices(self, stored: Numbers, what: str) -> Numbers:
        n = len(self.numbers)
        if n and self.numbers[-1] - self.numbers[0] == n - 1:
            # Without gaps there is nothing to look up, which keeps presolve quick.
            vertices: Numbers = stored - self.numbers[0]
            known = (vertices >= 0) & (vertices < n)
        else:
            vertices = np.searchsorted(self.numbers, stored)
            known = vertices < n
            known[known] = self.numbers[vertices[known]] == stored[known]
        if not known.all():
            raise InvalidCertificate(
                f"{what}: {stored[~known][0]} is not a {self.one} of the problem"
            )
        return vertices

    def vertex_list(self, stored: Any, what: str) -> Numbers:
        """The vertices that a stored list of numbers names, none of them twice."""
        vertices = self._vertices(numbers(stored, what), what)
        is_set = np.diff(np.sort(vertices, kind="stable")).all()
        require(is_set, f"{what}: a {self.one} is listed twice")
        return vertices

    def cut_list(self, stored: Any) -> list[Numbers]:
        """Sets of vertices that the circuit must leave, and so by two edges or more."""
        require(isinstance(stored, list), "the cuts are not a list")
        cuts = [self.vertex_list(cut, f"cut {number}") for number, cut in enumerate(stored, 1)]
        for number, cut in enumerate(cuts, 1):
            require(
                0 < len(cut) < self.circuit_size,
                f"cut {number} is false: a tour need not leave a set that holds "
                f"{'every' if len(cut) else 'no'} {self.one}",
            )
        return cuts

    @cached_property
    def edges(self) -> Numbers:
        """Each move once and without its direction, as a row (u, v) with u < v."""
        if not self.on_board:
            return self._distinct(np.sort(self._given, axis=1))
        leaps = self._leaps_from(np.arange(self.n, dtype=np.int32))
        return np.concatenate([moves[moves[:, 0] < moves[:, 1]] for moves in leaps])

    @cached_property
    def arcs(self) -> Numbers:
        """A row (from, to) for each direction in which a move can be made."""
        if self.directed:
            return self._distinct(self._given)
        return np.vstack([self.edges, self.edges[:, ::-1]])

    def moves_at(self, vertices: Vertices) -> Numbers:
        """A row (u, v) for each edge at a vertex u of these. A board needs no graph for it."""
        if self.on_board:
            return np.concatenate(list(self._leaps_from(np.array(vertices, dtype=np.int32))))
        moves = np.vstack([self.edges, self.edges[:, ::-1]])
        return moves[mask(self.n, vertices)[moves[:, 0]]]

    def _leaps_from(self, vertices: Numbers) -> Iterator[Numbers]:
        at = np.full((self.rows, self.columns), -1, dtype=np.int32)
        at.ravel()[self.numbers] = np.arange(self.n, dtype=np.int32)
        row, column = np.divmod(self.numbers[vertices], self.columns)
        a, b = (min(length, _MOST_VERTICES) for length in self.leap)
        for down, right in {(a, b), (a, -b), (b, a), (b, -a), (-a, b), (-a, -b), (-b, a), (-b, -a)}:
            r, c = row + down, column + right
            stays = (r >= 0) & (r < self.rows) & (c >= 0) & (c < self.columns)
            moves = np.column_stack([vertices[stays], at[r[stays], c[stays]]])
            yield moves[moves[:, 1] >= 0]

    @property
    def circuit_size(self) -> int:
        return self.n if self.closed else self.n + 1

    @cached_property
    def circuit_edges(self) -> Numbers:
        """Sorted, as rows (u, v) with u < v."""
        edges = self.edges
        if not self.closed:
            edges = np.vstack([edges, np.column_stack([np.arange(self.n), [self.n] * self.n])])
        return edges[np.lexsort((edges[:, 1], edges[:, 0]))]

    @cached_property
    def circuit_moves(self) -> set[tuple[int, int]]:
        """The moves that the circuit must make, each in this direction."""
        if not self.closed:
            ends = {
                (self.n, v) if role == "start" else (v, self.n) for role, v in self.roles.items()
            }
            return self.required_moves | ends
        if len(self.ends) == 2:
            return self.required_moves | {(self.ends[1], self.ends[0])}
        return self.required_moves

    @cached_property
    def circuit_required(self) -> set[tuple[int, int]]:
        return self.required_edges | {(min(move), max(move)) for move in self.circuit_moves}

    def missing_edge(self) -> tuple[int, int] | None:
        """An edge that the tour must use, and that is no edge."""
        wanted = sorted(edge for edge in self.circuit_required if edge[1] < self.n)
        if not wanted:
            return None
        edges = set(map(tuple, self.moves_at(sorted({u for u, _ in wanted})).tolist()))
        return next((edge for edge in wanted if edge not in edges), None)

    def difference(self, other: "StoredProblem") -> str | None:
        """The first respect in which two problems differ."""
        if (self.rows, self.columns) != (other.rows, other.columns):
            return "board"
        if not np.array_equal(self.numbers, other.numbers):
            return "set of holes" if self.on_board else "set of vertices"
        if not self.on_board and not np.array_equal(self.edges, other.edges):
            return "set of edges"
        if self.directed != other.directed or (
            self.directed and not np.array_equal(self.arcs, other.arcs)
        ):
            return "direction"
        respects = {
            "piece": self.leap == other.leap,
            "closure": self.closed == other.closed,
            "start": self.start == other.start,
            "end": self.end == other.end,
            "set of required edges": self.required_edges == other.required_edges,
            "set of required moves": self.required_moves == other.required_moves,
        }
        return next((respect for respect, same in respects.items() if not same), None)

    def name(self, vertex: int) -> str:
        if not self.on_board:
            return f"vertex {self.label(int(self.numbers[vertex]))}"
        row, column = divmod(int(self.numbers[vertex]), self.columns)
        return f"{row + self.one_based},{column + self.one_based}"

    def names(self, vertices: Vertices, most: int = 8) -> str:
        names = [self.name(vertex).removeprefix("vertex ") for vertex in vertices[:most]]
        last = f"{len(vertices) - most:,} more" if len(vertices) > most else names.pop()
        if self.on_board:
            return f"{'; '.join(names)} and {last}" if names else last
        return f"vertices {', '.join(names)} and {last}" if names else f"vertex {last}"

    def count(self, number: int) -> str:
        return counted(number, self.one, self.many)

    def title(self) -> str:
        """Such as `closed knight's tour of the 4x8 board`."""
        words = ["closed" if self.closed else "open"]
        if self.on_board:
            piece = "knight" if self.leap == [1, 2] else "({},{})-leaper".format(*self.leap)
            words.append(f"{piece}'s tour of the {self.rows}x{self.columns} board")
            if holes := self.rows * self.columns - self.n:
                words.append(f"with {counted(holes, 'hole')}")
        else:
            moves = (
                counted(len(self.arcs), "arc")
                if self.directed
                else counted(len(self.edges), "edge")
            )
            graph = "directed graph" if self.directed else "graph"
            words.append(f"tour of the {graph} of {self.count(self.n)} and {moves}")
        for word, vertex in (("from", self.start), ("to", self.end)):
            if vertex is not None:
                words += [word, self.name(vertex)]
        if self.required_edges:
            words.append(f"through {counted(len(self.required_edges), 'required edge')}")
        if self.required_moves:
            words.append(f"with {counted(len(self.required_moves), 'required move')}")
        return " ".join(words)


def counted(number: int, one: str, many: str | None = None) -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def vertex_numbers(problem: Any) -> Numbers:
    """What a certificate calls each vertex: row * columns + column, or a graph's own number."""
    return np.asarray(problem.layout.cells if problem.board else problem.layout.numbers)


def unstated_constraints(problem: Any) -> str:
    """What a `Problem` asks that no certificate can state, in words."""
    unstated = problem.constraints.difference(_ASKED, _DIRECTION)
    words = ("clues" if name == "given_steps" else name.replace("_", " ") for name in unstated)
    return " and ".join(sorted(words))


def stored_form(problem: Any) -> dict[str, Any]:
    """A `Problem` as it was read, without its graph and its unstated constraints."""
    layout, names = problem.layout, vertex_numbers(problem)
    if problem.board:
        stored = {
            "rows": layout.rows,
            "columns": layout.columns,
            "leap": [layout.piece.short, layout.piece.long],
            "holes": np.flatnonzero(~mask(layout.rows * layout.columns, names)),
        }
    else:
        stored = {"vertices": names, "edges": names[layout.edges]}
    stored["closed"] = bool(problem.closed)
    for role, vertex in (("start", problem.start), ("end", problem.end)):
        stored[role] = None if vertex is None else int(names[vertex])
    stored["required_edges"] = [[int(names[u]), int(names[v])] for u, v in problem.required_edges]
    if problem.has_direction:
        stored["directed"] = problem.directed
        stored["required_moves"] = [names[list(move)].tolist() for move in problem.required_moves]
    return stored


def stored_problem(problem: Any, one_based: bool = False) -> StoredProblem:
    stated, names = StoredProblem(stored_form(problem), one_based), vertex_numbers(problem)
    stated.label = lambda number: problem.layout.vertex_name(int((names == number).argmax()))
    return stated


def fields(value: Any, what: str, *keys: str) -> list[Any]:
    """The values of an object that has these keys and no other."""
    require(isinstance(value, dict), f"{what} is not a JSON object")
    for key in keys:
        require(key in value, f"{what} lacks '{key}'")
    for key in value:
        require(key in keys, f"{what} has the unknown key {key[:40]!a}")
    return [value[key] for key in keys]


def numbers(value: Any, what: str) -> Numbers:
    """An array comes from this program, and never from a file."""
    if isinstance(value, np.ndarray):
        return value
    require(
        isinstance(value, list)
        and all(type(item) is int and abs(item) < _LARGEST_NUMBER for item in value),
        f"{what}: whole numbers are expected",
    )
    return np.array(value, dtype=np.int64)


def pairs(value: Any, what: str) -> Numbers:
    if isinstance(value, np.ndarray):
        return value
    require(
        isinstance(value, list) and all(type(item) is list and len(item) == 2 for item in value),
        f"{what}: a list of pairs is expected",
    )
    return numbers([number for pair in value for number in pair], what).reshape(-1, 2)


def mask(size: int, vertices: Vertices) -> NDArray[np.bool_]:
    marked = np.zeros(size, dtype=np.bool_)
    marked[vertices] = True
    return marked


def pieces(n: int, edges: Numbers) -> Numbers:
    """For each vertex, the least vertex that it is connected to.

    SciPy has this too, but importing it takes longer than solving a small problem.
    """
    least = np.arange(n, dtype=np.int32)
    u, v = edges.T
    while len(u):
        np.minimum.at(least, np.maximum(u, v), np.minimum(u, v))
        while not np.array_equal(onward := least[least], least):
            least = onward
        u, v = least[u], least[v]
        apart = u != v
        u, v = u[apart], v[apart]
    return least
