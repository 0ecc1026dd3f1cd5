"""Families of graphs, such as `petersen:n=5..45:k=2`, `flower:n=25`, `torus:8x8` and `box:2x3x4`.

Any number may be a range, with a step if need be: `n=5..45:2`. A problem's name is the PROBLEM
that makes it alone.
"""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from functools import partial
from itertools import permutations, product

import numpy as np
from numpy.typing import NDArray

from models.errors import InputError, unknown
from models.problem.graph import MAX_VERTICES, Graph, Ints
from models.problem.layouts import KNIGHT, Board, NumberedGraph, Piece, parse_size
from models.problem.problem import Problem

_MAX_PROBLEMS = 10_000
_RANGE = r"(\d{1,18})(?:\.\.(\d{1,18})(?::(\d{1,18}))?)?"


def _petersen(text: str, piece: Piece) -> Iterator[Problem]:
    """A ring 0 to n-1, a spoke from each i to n+i, and inner edges that skip k - 1 vertices."""
    pairs = [(n, k) for n, k in _settings(text, n="5", k="2") if n > 2 and 0 < k < n]
    _check_sizes([2 * n for n, _ in pairs], "n must be 3 or more, and k from 1 to n - 1")
    for n, k in pairs:
        ring = np.arange(n)
        ends = [(ring, (ring + 1) % n), (ring, n + ring), (n + ring, n + (ring + k) % n)]
        yield Problem(f"petersen:n={n}:k={k}", _graph(2 * n, ends))


def _flower(text: str, piece: Piece) -> Iterator[Problem]:
    """Isaacs' n stars: one leaf of each lies on a cycle of n, and the others on one of 2n."""
    sizes = [n for (n,) in _settings(text, n="5") if n > 2]
    _check_sizes([4 * n for n in sizes], "n must be 3 or more")
    for n in sizes:
        centres, short, long = np.arange(n), np.arange(n, 2 * n), np.arange(2 * n, 4 * n)
        stars = [(centres, leaves) for leaves in (short, long[:n], long[n:])]
        cycles = [(cycle, np.roll(cycle, 1)) for cycle in (short, long)]
        yield Problem(f"flower:n={n}", _graph(4 * n, stars + cycles))


def _lattice(family: str, wraps: tuple[bool, ...], text: str, piece: Piece) -> Iterator[Problem]:
    """The piece leaps along any two axes. `wraps` says which axes are rings."""
    sides = [_range(side) for side in re.split(r"[x×*]", text)]
    if len(sides) not in (1, len(wraps)):
        raise InputError(
            f"it takes one side or {len(wraps)}, as in {family}:4{'x4' * len(wraps[1:])}"
        )
    shapes = [shape * (len(wraps) // len(sides)) for shape in _combinations(sides) if all(shape)]
    _check_sizes([math.prod(shape) for shape in shapes], "each side must be 1 or more")
    padding = (0,) * (len(wraps) - 2)
    leaps = {leap for move in piece.moves for leap in permutations(move + padding)}
    for shape in shapes:
        cells, ends = np.indices(shape, np.int32).reshape(len(shape), -1).T, []
        for leap in sorted(leaps)[len(leaps) // 2 :]:  # the others are these, reversed
            reached = np.where(wraps, (cells + leap) % shape, cells + leap)
            tails = np.flatnonzero(((reached >= 0) & (reached < shape)).all(axis=1))
            ends.append((tails, np.ravel_multi_index(tuple(reached[tails].T), shape)))
        name = f"{family}:{'x'.join(map(str, shape))}"
        yield Problem(
            name if piece == KNIGHT else f"{name} {piece.name}", _graph(len(cells), ends, shape)
        )


FAMILIES: dict[str, Callable[[str, Piece], Iterator[Problem]]] = {
    "petersen": _petersen,
    "flower": _flower,
    "torus": partial(_lattice, "torus", (True, True)),
    "cylinder": partial(_lattice, "cylinder", (False, True)),
    "box": partial(_lattice, "box", (False, False, False)),
}


def _graph(n: int, ends: Sequence[tuple[Ints, Ints]], shape: tuple[int, ...] = ()) -> NumberedGraph:
    edges = np.concatenate([np.column_stack(pair).astype(np.int32) for pair in ends])
    return NumberedGraph(np.arange(n, dtype=np.int32), edges, shape=shape)


def _settings(text: str, **defaults: str) -> list[tuple[int, ...]]:
    """Each combination of the values, in the order of `defaults`."""
    given: dict[str, str] = {}
    for setting in re.split(r":(?!\d+(?::|$))", text) if text else []:
        key, _, value = setting.partition("=") if "=" in setting else ("n", "", setting)
        if key not in defaults:
            raise unknown("option", key, defaults)
        if key in given:
            raise InputError(f"it sets {key} twice")
        given[key] = value
    return _combinations([_range(value) for value in (defaults | given).values()])


def _range(text: str) -> range:
    bounds = re.fullmatch(_RANGE, text)
    step = int(bounds[3] or 1) if bounds else 0
    if not bounds or not step or int(bounds[1]) > int(bounds[2] or bounds[1]):
        raise InputError(f"'{text}' is not a whole number, or a range such as 5..45 or 5..45:2")
    return range(int(bounds[1]), int(bounds[2] or bounds[1]) + 1, step)


def _combinations(ranges: list[range]) -> list[tuple[int, ...]]:
    if math.prod(map(len, ranges)) > _MAX_PROBLEMS:
        raise InputError(f"it stands for too many problems: the limit is {_MAX_PROBLEMS:,}")
    return list(product(*ranges))


def _check_sizes(sizes: list[int], rule: str) -> None:
    if not sizes:
        raise InputError(rule)
    if sum(sizes) > MAX_VERTICES:
        raise InputError(f"it is too large: the limit is {MAX_VERTICES:,} vertices in all")


# Seeded boards with random holes, written like `holey:30x30:holes=15%:seed=1..5`.
#
# Random holes nearly always leave some square with fewer than two moves. So holes are drawn in
# pairs of opposite colours, and a pair is kept only if the squares that are left can still be
# covered by cycles. Whether they can be covered by one cycle is left to the models.
#
# Version 1 is frozen. Its boards depend on NumPy's frozen RandomState, on the order of the draws
# below, and on whether a cover exists, but not on which cover is found.


MAX_SQUARES = 250_000
MAX_SEEDS = 10_000

_EXAMPLE = "holey:30x30:holes=15%:seed=1..5"
_DEFAULTS = {"holes": "10%", "seed": "0", "version": "1"}
_REFUSALS_IN_A_ROW = 100


def is_holey(text: str) -> bool:
    return text.strip().lower().startswith("holey:")


def holey_problems(text: str, piece: Piece) -> list[Problem]:
    """One problem for each seed. Its name is the PROBLEM that makes it alone."""
    size, options = _parts(text)
    full = Board.rectangle(*size, piece)
    if full.n > MAX_SQUARES:
        raise InputError(f"a holey board may have at most {MAX_SQUARES:,} squares")
    if math.gcd(piece.short, piece.long) > 1 or (piece.short + piece.long) % 2 == 0:
        raise InputError(f"the {piece.name} cannot reach every square of any board, holey or not")
    holes, share = _hole_count(options["holes"], full.n)
    problems = []
    for seed in _seeds(options["seed"]):
        name = f"holey:{full.rows}x{full.columns}:holes={share}:seed={seed}"
        try:
            is_square = _squares_left(full, holes, seed).reshape(size)
        except InputError as error:
            raise InputError(f"cannot make {name}: {error}") from None
        problems.append(Problem(name, Board.of_squares(is_square, piece)))
    return problems


def _parts(text: str) -> tuple[tuple[int, int], dict[str, str]]:
    _, size_text, *settings = (part.strip() for part in text.lower().split(":"))
    size = parse_size(size_text)
    if size is None or not all("=" in setting for setting in settings):
        raise InputError(f"'{text}' is not a holey board: write it like {_EXAMPLE}")
    options: dict[str, str] = {}
    for key, _, value in (setting.partition("=") for setting in settings):
        if key not in _DEFAULTS:
            raise unknown("option of holey", key, _DEFAULTS)
        if key in options:
            raise InputError(f"'{text}' sets {key} twice")
        options[key] = value
    if options.get("version", "1") != "1":
        raise InputError(f"'{text}' asks for an unknown version of the generator: there is only 1")
    return size, _DEFAULTS | options


def _hole_count(text: str, squares: int) -> tuple[int, str]:
    """The number of holes, and how a name spells it. An even number of squares must be left."""
    if re.fullmatch(r"\d{1,2}(\.\d{1,6})?%", text):
        share = Decimal(text[:-1])
        pairs = int((share * squares / 100 - squares % 2 + 1) // 2)
        return 2 * pairs + squares % 2, f"{share.normalize():f}%"
    if not re.fullmatch(r"\d{1,9}", text):
        raise InputError(f"holes={text}: give a share below 100%, such as 15%, or a whole number")
    if (squares - int(text)) % 2:
        raise InputError(
            f"holes={text} leaves an odd number of squares, which cycles cannot cover: "
            f"try holes={int(text) + 1}, or a share such as holes=15%"
        )
    return int(text), str(int(text))


def _seeds(text: str) -> range:
    bounds = re.fullmatch(r"(\d{1,9})(?:\.\.(\d{1,9}))?", text)
    seeds = range(int(bounds[1]), int(bounds[2] or bounds[1]) + 1) if bounds else range(0)
    if not 0 < len(seeds) <= MAX_SEEDS:
        raise InputError(
            f"seed={text}: give a whole number, or a range such as 1..5 of up to {MAX_SEEDS:,}"
        )
    return seeds


def _squares_left(full: Board, holes: int, seed: int) -> NDArray[np.bool_]:
    if full.n - holes < 4:
        raise InputError("a cycle needs four squares, and fewer would be left")
    cover = CycleCover(full)
    random = np.random.RandomState([1, seed])
    is_square = np.ones(full.n, dtype=bool)

    def shuffled(colour: int) -> list[int]:
        vertices = np.flatnonzero(is_square & (cover.colours == colour))
        return [int(vertex) for vertex in random.permutation(vertices)]

    def pairs() -> Iterator[tuple[int, int]]:
        while True:
            yield from zip(shuffled(0), shuffled(1), strict=True)

    # An odd board has one square too many of the corners' colour, so the first hole is single.
    if full.n % 2 and cover.missing_partners == 2:
        is_square[next(([v] for v in shuffled(0) if cover.remove([v])), [])] = False
    if cover.missing_partners:
        raise InputError(
            f"the {full.piece.name} has no cover of this board by cycles to start from"
        )
    made, refusals, draws = full.n % 2, 0, pairs()
    while made < holes:
        if cover.remove(pair := next(draws)):
            is_square[list(pair)] = False
            made, refusals = made + 2, 0
        elif (refusals := refusals + 1) == _REFUSALS_IN_A_ROW:
            raise InputError(
                f"after {made} holes ({made / full.n:.0%}) of {holes}, {refusals} pairs in a row "
                "would have left no cover by cycles; ask for fewer holes, or try another seed"
            )
    return is_square


# A cover of a board by cycles (a 2-factor), kept up while squares are taken away.


class CycleCover:
    def __init__(self, board: Board) -> None:
        from models.formats.mending import COLUMN, ROW

        self._graph = board.build_graph()
        places = board.labels(np.arange(board.n))
        self.colours: Ints = places.sum(axis=1) % 2
        self._squares = np.zeros((board.n + 1, 6), np.int32)
        self._squares[:-1, [ROW, COLUMN]] = places
        self._links = _most_links(self._graph, self.colours)
        # A square stands here once for each link that it lacks.
        self._lacking = np.nonzero(self._links < 0)[0].astype(np.int32)

    @property
    def missing_partners(self) -> int:
        """0 when the cover is whole."""
        return len(self._lacking)

    def remove(self, vertices: Sequence[int]) -> bool:
        """Takes the squares away if those that are left have a cover, and says whether it did."""
        from models.formats.mending import take_away

        arrays = self._graph.offsets, self._graph.targets, self._links, self._squares
        if has_cover := take_away(*arrays, self._lacking, np.array(vertices, np.int32)):
            self._lacking = self._lacking[:0]
        return has_cover


def _most_links(graph: Graph, colours: Ints) -> NDArray[np.int32]:
    """As many moves as can be chosen with at most two at each square."""
    from models.kernels.flow import degree_flow, find_two_factor

    n = graph.n
    links = find_two_factor(graph.offsets, graph.targets, 0)[0]
    if (links < 0).sum() == 2 * abs(n - 2 * colours.sum()):
        return links
    forward = colours[graph.sources] == 0
    tails, heads = graph.sources[forward], graph.targets[forward]
    flow = degree_flow(tails, heads, colours == 0, np.full(n, 2)).flow
    # The flow runs both ways, once as its negative, and its entries come row by row.
    squares, partners = flow[:n, :n].nonzero()
    links[:] = -1
    links[squares, (np.diff(squares, prepend=-1) == 0).astype(int)] = partners
    return links
