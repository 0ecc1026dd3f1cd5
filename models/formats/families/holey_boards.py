"""Seeded boards with random holes, written like `holey:30x30:holes=15%:seed=1..5`.

Random holes nearly always leave some square with fewer than two moves. So holes are drawn in
pairs of opposite colours, and a pair is kept only if the squares that are left can still be
covered by cycles. Whether they can be covered by one cycle is left to the models.

Version 1 is frozen. Its boards depend on NumPy's frozen RandomState, on the order of the draws
below, and on whether a cover exists, but not on which cover is found.
"""

import math
import re
from collections.abc import Iterator
from decimal import Decimal

import numpy as np
from numpy.typing import NDArray

from models.errors import InputError, unknown
from models.problem.layouts import Board, Piece, parse_size
from models.problem.problem import Problem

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
    from models.formats.families.cycle_cover import CycleCover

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
