"""Generated problems: `5..12`, `petersen:n=5..45:k=2`, `torus:8x8`, `holey:30x30:seed=1..5`.

Any number may be a range, with a step if need be: `n=5..45:2`. A problem's name is the PROBLEM
that makes it alone. A family gives recipes, so that it is checked and counted before it is built.
"""

import math
import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import partial
from itertools import permutations, product

import numpy as np

from models.errors import InputError, unknown
from models.formats.holey import holey_board
from models.problem.graph import MAX_VERTICES, Ints
from models.problem.layouts import KNIGHT, Board, NumberedGraph, Piece, check_board_size, parse_size
from models.problem.problem import Problem

Recipe = Callable[[], Problem]

_RANGE = r"(\d{1,30})(?:\.\.(\d{1,30})(?::(\d{1,30}))?)?"
SIZES = re.compile(rf"{_RANGE}(?:\s*[xX×*]\s*{_RANGE})?")
_MAX_PROBLEMS = 10_000
_MAX_HOLEY_SQUARES = 250_000
_MAX_HOLEY_SQUARES_IN_ALL = 100_000_000


def boards(text: str, piece: Piece) -> list[Recipe]:
    """Square boards such as `5..12`, or rectangles such as `3..5x6..10:2`."""
    sides = re.split(r"\s*[xX×*]\s*", text)
    for extreme in (0, -1):
        check_board_size(_range(sides[0])[extreme], _range(sides[-1])[extreme])
    sizes = [(size[0], size[-1]) for size in _combinations(*sides)]
    # The boards share one array, or 1..2000 would take 10 GB.
    cells = Board.rectangle(*sizes[-1]).cells
    return [partial(Problem, f"{m}x{n}", Board(m, n, cells[: m * n], piece)) for m, n in sizes]


def _petersen(text: str, piece: Piece) -> list[Recipe]:
    """A ring 0 to n-1, a spoke from each i to n+i, and inner edges that skip k - 1 vertices."""

    def build(n: int, k: int) -> Problem:
        ring = np.arange(n)
        ends = [(ring, (ring + 1) % n), (ring, n + ring), (n + ring, n + (ring + k) % n)]
        return Problem(f"petersen:n={n}:k={k}", _graph(2 * n, ends))

    values = _combinations(*_settings(text, n="5", k="2").values())
    pairs = [(n, k) for n, k in values if n > 2 and 0 < k < n]
    _check_sizes([2 * n for n, _ in pairs], "n must be 3 or more, and k from 1 to n - 1")
    return [partial(build, n, k) for n, k in pairs]


def _flower(text: str, piece: Piece) -> list[Recipe]:
    """Isaacs' n stars: one leaf of each lies on a cycle of n, and the others on one of 2n."""

    def build(n: int) -> Problem:
        centres, short, long = np.arange(n), np.arange(n, 2 * n), np.arange(2 * n, 4 * n)
        stars = [(centres, leaves) for leaves in (short, long[:n], long[n:])]
        cycles = [(cycle, np.roll(cycle, 1)) for cycle in (short, long)]
        return Problem(f"flower:n={n}", _graph(4 * n, stars + cycles))

    sizes = [n for (n,) in _combinations(_settings(text, n="5")["n"]) if n > 2]
    _check_sizes([4 * n for n in sizes], "n must be 3 or more")
    return [partial(build, n) for n in sizes]


def _lattice(family: str, wraps: tuple[bool, ...], text: str, piece: Piece) -> list[Recipe]:
    """The piece leaps along any two axes. `wraps` says which axes are rings."""

    def build(shape: tuple[int, ...]) -> Problem:
        padding = (0,) * (len(wraps) - 2)
        leaps = {leap for move in piece.moves for leap in permutations(move + padding)}
        cells, ends = np.indices(shape, np.int32).reshape(len(shape), -1).T, []
        for leap in sorted(leaps)[len(leaps) // 2 :]:  # the others are these, reversed
            reached = np.where(wraps, (cells + leap) % shape, cells + leap)
            tails = np.flatnonzero(((reached >= 0) & (reached < shape)).all(axis=1))
            ends.append((tails, np.ravel_multi_index(tuple(reached[tails].T), shape)))
        name = f"{family}:{'x'.join(map(str, shape))}"
        graph = _graph(len(cells), ends, shape)
        return Problem(name if piece == KNIGHT else f"{name} {piece.name}", graph)

    sides = re.split(r"[x×*]", text)
    if len(sides) not in (1, len(wraps)):
        example = "x".join("4" for _ in wraps)
        raise InputError(f"it takes one side or {len(wraps)}, as in {family}:{example}")
    shapes = [shape * (len(wraps) // len(sides)) for shape in _combinations(*sides) if all(shape)]
    _check_sizes([math.prod(shape) for shape in shapes], "each side must be 1 or more")
    return [partial(build, shape) for shape in shapes]


def _holey(text: str, piece: Piece) -> list[Recipe]:
    def build(seed: int) -> Problem:
        name = f"holey:{full.rows}x{full.columns}:holes={share}:seed={seed}"
        if len(seeds) * full.n > _MAX_HOLEY_SQUARES_IN_ALL:
            raise InputError(
                f"{len(seeds):,} boards of {full.n:,} squares are too many to make at once: "
                f"the limit is {_MAX_HOLEY_SQUARES_IN_ALL:,} squares in all"
            )
        try:
            return Problem(name, holey_board(full, holes, seed))
        except InputError as error:
            raise InputError(f"cannot make {name}: {error}") from None

    size_text, _, rest = text.partition(":")
    if (size := parse_size(size_text)) is None:
        raise InputError("the size comes first: write it like holey:30x30:holes=15%:seed=1..5")
    settings = _settings(rest, holes="10%", seed="0", version="1")
    if settings["version"] != "1":
        raise InputError("the generator has only version 1")
    full = Board.rectangle(*size, piece)
    if full.n > _MAX_HOLEY_SQUARES:
        raise InputError(f"a holey board may have at most {_MAX_HOLEY_SQUARES:,} squares")
    if math.gcd(piece.short, piece.long) > 1 or (piece.short + piece.long) % 2 == 0:
        raise InputError(f"the {piece.name} cannot reach every square of any board, holey or not")
    holes, share = _hole_count(settings["holes"], full.n)
    seeds = [seed for (seed,) in _combinations(settings["seed"])]
    if seeds[-1] >= 10**9:
        raise InputError("a seed has at most nine digits")
    return [partial(build, seed) for seed in seeds]


def _hole_count(text: str, squares: int) -> tuple[int, str]:
    """The number of holes, and how a name spells it. An even number of squares must be left."""
    if re.fullmatch(r"\d{1,2}(\.\d{1,6})?%", text):
        share = Decimal(text[:-1])
        pairs = int((share * squares / 100 - squares % 2 + 1) // 2)
        return 2 * pairs + squares % 2, f"{share.normalize():f}%"
    if not re.fullmatch(r"\d{1,9}", text):
        raise InputError("holes= takes a share below 100%, such as 15%, or a whole number")
    if (squares - int(text)) % 2:
        raise InputError(
            "an odd number of squares is left, which has no closed tour: "
            f"try holes={int(text) + 1}, or a share such as holes=15%"
        )
    return int(text), str(int(text))


FAMILIES: dict[str, Callable[[str, Piece], list[Recipe]]] = {
    "holey": _holey,
    "petersen": _petersen,
    "flower": _flower,
    "torus": partial(_lattice, "torus", (True, True)),
    "cylinder": partial(_lattice, "cylinder", (False, True)),
    "box": partial(_lattice, "box", (False, False, False)),
}


def _graph(n: int, ends: Sequence[tuple[Ints, Ints]], shape: tuple[int, ...] = ()) -> NumberedGraph:
    edges = np.concatenate([np.column_stack(pair).astype(np.int32) for pair in ends])
    return NumberedGraph(np.arange(n, dtype=np.int32), edges, shape=shape)


def _settings(text: str, **defaults: str) -> dict[str, str]:
    given: dict[str, str] = {}
    for setting in re.split(r":(?!\d+(?::|$))", text) if text else []:
        key, _, value = setting.partition("=") if "=" in setting else ("n", "", setting)
        if key not in defaults:
            raise unknown("option", key if "=" in setting else setting, defaults)
        if key in given:
            raise InputError(f"it sets {key} twice")
        given[key] = value
    return defaults | given


def _range(text: str) -> range:
    bounds = re.fullmatch(_RANGE, text)
    step = int(bounds[3] or 1) if bounds else 0
    if not bounds or not step or int(bounds[1]) > int(bounds[2] or bounds[1]):
        raise InputError(f"'{text}' is not a whole number, or a range such as 5..45 or 5..45:2")
    return range(int(bounds[1]), int(bounds[2] or bounds[1]) + 1, step)


def _combinations(*texts: str) -> list[tuple[int, ...]]:
    ranges = [_range(text)[: _MAX_PROBLEMS + 1] for text in texts]
    if math.prod(map(len, ranges)) > _MAX_PROBLEMS:
        raise InputError(f"it stands for too many problems: the limit is {_MAX_PROBLEMS:,}")
    return list(product(*ranges))


def _check_sizes(sizes: list[int], rule: str) -> None:
    if not sizes:
        raise InputError(rule)
    if sum(sizes) > MAX_VERTICES:
        raise InputError(f"it is too large: the limit is {MAX_VERTICES:,} vertices in all")
