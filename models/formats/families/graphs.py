"""Families of graphs, such as `petersen:n=5..45:k=2`, `flower:n=25`, `torus:8x8` and `box:2x3x4`.

Any number may be a range, with a step if need be: `n=5..45:2`. A problem's name is the PROBLEM
that makes it alone.
"""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import permutations, product

import numpy as np

from models.errors import InputError, unknown
from models.problem.graph import MAX_VERTICES, Ints
from models.problem.layouts import KNIGHT, NumberedGraph, Piece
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
