"""A problem: a layout, and what is asked of the tour."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from numbers import Integral
from typing import Any, Self

import numpy as np

from models.errors import InputError, unknown
from models.problem.geometry import MINIMISED, SYMMETRIES, vertex_images
from models.problem.graph import MAX_VERTICES, Graph, Ints
from models.problem.layouts import KNIGHT, Board, NumberedGraph

# The constraints that every model meets, by itself or through the reduction.
BASIC_CONSTRAINTS = frozenset({"closed", "start", "end", "required_edges"})
# Those that ask for a special tour, or for the best.
QUESTION_CONSTRAINTS = ("symmetry", "uncrossed", "minimise", "longest")


@dataclass(frozen=True, eq=False)
class Problem:
    """Visit each of the vertices 0 to n-1 once.

    `start` and `end` are the first and last vertex listed, in a closed tour too. The tour uses
    each of `required_edges`, and visits vertex v at step `given_steps[v]`, counted from 0. It takes
    each of `required_moves` from its first vertex to its second.

    `symmetry` takes the tour's set of moves onto itself, and if `uncrossed`, no two moves cross.
    The best tour has the fewest of what `minimise` names. If `longest`, vertices may be left out,
    the best tour has the most moves, and `minimise` only breaks ties.
    """

    name: str
    layout: Board | NumberedGraph
    closed: bool = False
    start: int | None = None
    end: int | None = None
    required_edges: tuple[tuple[int, int], ...] = ()
    given_steps: Mapping[int, int] = field(default_factory=dict)
    required_moves: tuple[tuple[int, int], ...] = ()
    symmetry: str | None = None
    uncrossed: bool = False
    minimise: str | None = None
    longest: bool = False

    def __post_init__(self) -> None:
        if self.closed and self.start == self.end:
            object.__setattr__(self, "end", None)
        check_geometry(self.name, self.board, self.symmetry, self.uncrossed, self.minimise)

    def __getstate__(self) -> dict[str, Any]:
        # Each run builds the graph on its own clock.
        return {key: value for key, value in vars(self).items() if key != "graph"}

    @classmethod
    def from_edges(
        cls, n: int, edges: Iterable[tuple[int, int]], name: str = "graph", **asked: Any
    ) -> Self:
        """A problem on the vertices 0 to n-1, which keep those numbers.

        `asked` may set `directed`, and the fields from `closed` on. No reader has vouched for
        these values, so each is checked.
        """
        n = checked_vertex_count(n)
        pairs, asked = checked_edges(edges, n, "edges"), checked_constraints(asked, n)
        layout = NumberedGraph(np.arange(n, dtype=np.int32), pairs, asked.pop("directed", False))
        return cls(str(name), layout, **asked)

    @property
    def n(self) -> int:
        return self.layout.n

    @property
    def constraints(self) -> frozenset[str]:
        """The fields that ask something of the tour: those that differ from their defaults.

        A model or an argument names the constraints that it handles, and is never given another. So
        a new field is ignored by none of them. A directed layout counts as `directed`.
        """
        plain = type(self)(self.name, self.layout)
        names = (item.name for item in fields(self))
        changed = frozenset(name for name in names if getattr(self, name) != getattr(plain, name))
        return changed | {"directed"} if self.directed else changed

    @property
    def directed(self) -> bool:
        return isinstance(self.layout, NumberedGraph) and self.layout.directed

    @property
    def has_direction(self) -> bool:
        return self.directed or bool(self.required_moves)

    @property
    def moves(self) -> Ints:
        """Each move once, as a row (from, to). `graph` has them without their direction."""
        if isinstance(self.layout, Board) or not self.directed:
            return np.column_stack([self.graph.sources, self.graph.targets])
        keys = np.sort(self.layout.edges.astype(np.int64) @ (self.n, 1))
        tails, heads = np.divmod(keys[np.diff(keys, prepend=-1) > 0], self.n)
        return np.column_stack([tails[tails != heads], heads[tails != heads]])

    @property
    def has_question(self) -> bool:
        return any(getattr(self, name) for name in QUESTION_CONSTRAINTS)

    @property
    def objective(self) -> str | None:
        """What a tour's value counts: moves, turns or crossings. None if any tour will do."""
        return "moves" if self.longest else self.minimise

    @cached_property
    def graph(self) -> Graph:
        return self.layout.build_graph()

    @property
    def board(self) -> Board | None:
        return self.layout if isinstance(self.layout, Board) else None

    @property
    def squares(self) -> list[tuple[int, int]] | None:
        """The (row, column) of each vertex, or None if the problem is not on a board."""
        if self.board is None:
            return None
        return [(row, column) for row, column in self.board.labels(np.arange(self.n)).tolist()]

    def title(self, one_based: bool = False) -> str:
        """Such as `8x8 open from 0,0`, or `10x10 zebra closed`."""
        words = [self.name]
        if self.board and self.board.piece != KNIGHT:
            words.append(self.board.piece.name)
        if self.directed:
            words.append("directed")
        words.append("closed" if self.closed else "open")
        words += question_words(self)
        for word, vertex in (("from", self.start), ("to", self.end)):
            if vertex is not None:
                words += [word, self.layout.vertex_name(vertex, one_based)]
        return " ".join(words)

    def digest(self) -> str:
        """Changes whenever what is asked changes. The name is no part of it."""
        layout = self.layout
        if isinstance(layout, Board):
            shape = [layout.rows, layout.columns, layout.piece.short, layout.piece.long]
            arrays = [layout.cells]
        else:
            shape = [layout.n]
            arrays = [layout.numbers, layout.build_graph().edge_array]
        ends = [-1 if vertex is None else vertex for vertex in (self.start, self.end)]
        edges = sorted(sorted(edge) for edge in self.required_edges)
        parts = [shape, *arrays, [self.closed, *ends], edges, sorted(self.given_steps.items())]
        if self.has_direction:
            parts += [
                [self.directed],
                self.moves if self.directed else [],
                sorted(self.required_moves),
            ]
        digest = hashlib.sha256()
        for part in parts:
            numbers = np.asarray(part, dtype="<i4")
            digest.update(numbers.size.to_bytes(8, "little") + numbers.tobytes())
        digest.update(" ".join(question_words(self)).encode())
        return digest.hexdigest()[:16]

    def renumbered(self, seed: int, repeat: int, always: bool = False) -> Self:
        """The same problem, with the same labels, on shuffled vertices. Repeat 0 is unshuffled."""
        if repeat == 0 and not always:
            return self
        # RandomState's stream is frozen, so a repeat is the same under every NumPy.
        new = np.random.RandomState([seed, repeat]).permutation(self.n).astype(np.int32)
        return replace(
            self,
            layout=self.layout.renumbered(new),
            start=None if self.start is None else int(new[self.start]),
            end=None if self.end is None else int(new[self.end]),
            required_edges=tuple((int(new[u]), int(new[v])) for u, v in self.required_edges),
            required_moves=tuple((int(new[u]), int(new[v])) for u, v in self.required_moves),
            given_steps={int(new[vertex]): step for vertex, step in self.given_steps.items()},
        )


def value_of_cost(problem: Problem, first_cost: int) -> int:
    """The moves, turns or crossings. A lower bound on the cost gives a bound on them.

    A search minimises a tour's costs, which are counts. The first of these matters most:

    longest    the vertices that it leaves out
    turns      the vertices that it does not pass straight, so the ends of an open tour too
    crossings  its crossings
    """
    if problem.longest:
        return problem.n - first_cost - (not problem.closed)
    if problem.minimise == "turns" and not problem.closed:
        return max(first_cost - 2, 0)
    return first_cost


def question_words(asked: Any) -> list[str]:
    """Such as `half-turn` and `fewest turns`, for a problem or for its options."""
    fewest = asked.minimise and f"fewest {asked.minimise}"
    words = (asked.symmetry, asked.uncrossed and "uncrossed", asked.longest and "longest", fewest)
    return [word for word in words if word]


def checked_vertex_count(n: object) -> int:
    return _whole_number(n, 1, MAX_VERTICES, "the number of vertices")


def checked_edges(edges: Iterable[Iterable[int]], n: int, what: str) -> Ints:
    try:
        pairs = np.array(edges if isinstance(edges, np.ndarray) else list(map(tuple, edges)))
    except (TypeError, ValueError):
        pairs = np.array([None])
    if pairs.ndim and not len(pairs):
        return np.empty((0, 2), dtype=np.int32)
    if pairs.shape[1:] != (2,) or pairs.dtype.kind not in "iu":
        raise InputError(f"{what} must be pairs of whole numbers, such as [(0, 1), (1, 2)]")
    outside = pairs[(pairs < 0) | (pairs >= n)]
    if len(outside):
        raise InputError(f"{what}: {outside[0]} is not a vertex: they run from 0 to {n - 1}")
    return pairs.astype(np.int32)


def checked_constraints(asked: Mapping[str, Any], n: int) -> dict[str, Any]:
    """The fields of a Problem that say what is asked of the tour, as plain Python values."""
    checked: dict[str, Any] = {}
    for key, value in asked.items():
        if key in ("closed", "directed", "uncrossed", "longest"):
            if not isinstance(value, bool | np.bool_):
                raise InputError(f"{key} must be True or False, not {value!r}")
            checked[key] = bool(value)
        elif key in ("start", "end"):
            checked[key] = None if value is None else _whole_number(value, 0, n - 1, key)
        elif key in ("required_edges", "required_moves"):
            checked[key] = tuple(map(tuple, checked_edges(value, n, key).tolist()))
            if any(u == v for u, v in checked[key]):
                raise InputError(f"a {key[:-1].replace('_', ' ')} must join two different vertices")
        elif key == "given_steps":
            checked[key] = _checked_steps(value, n)
        elif key in ("symmetry", "minimise"):
            checked[key] = value
        else:
            known = ["closed", "start", "end", "required_edges", "given_steps"]
            raise unknown("argument", key, [*known, "directed", "required_moves", "longest"])
    return checked


def check_geometry(
    name: str, board: Board | None, symmetry: str | None, uncrossed: bool, minimise: str | None
) -> None:
    """Refuses a question about lines and angles that makes no sense for the problem `name`."""
    if symmetry not in (None, *SYMMETRIES):
        raise unknown("symmetry", str(symmetry), SYMMETRIES)
    if minimise not in (None, *MINIMISED):
        raise unknown("thing to minimise", str(minimise), MINIMISED)
    if board is None:
        for flag, asked in ("symmetry", symmetry), ("uncrossed", uncrossed), ("minimise", minimise):
            if asked:
                raise InputError(f"--{flag} needs a flat board, and {name} has no coordinates")
    elif symmetry and vertex_images(board, symmetry) is None:
        is_oblong = symmetry == "quarter-turn" and board.rows != board.columns
        why = "it is not square" if is_oblong else "that would put a square on a hole"
        raise InputError(f"the board {name} has no {symmetry} symmetry: {why}")


def _checked_steps(steps: object, n: int) -> dict[int, int]:
    if not isinstance(steps, Mapping):
        raise InputError("given_steps must map vertices to steps, such as {3: 0}")
    return {
        _whole_number(vertex, 0, n - 1, "a vertex in given_steps"): _whole_number(
            step, 0, n - 1, "a step in given_steps"
        )
        for vertex, step in steps.items()
    }


def _whole_number(value: object, least: int, most: int, what: str) -> int:
    if (
        isinstance(value, bool)
        or not isinstance(value, Integral)
        or not least <= int(value) <= most
    ):
        raise InputError(f"{what} must be a whole number from {least} to {most:,}, not {value!r}")
    return int(value)
