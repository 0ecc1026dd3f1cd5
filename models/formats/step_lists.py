"""A tour of a board as a list of steps: chess squares or coordinates.

Each passage of the text gives *stretches* of steps, and stretches that go on from each other are
joined into tours.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise, zip_longest

import numpy as np
from numpy.typing import NDArray

from models.errors import InputError
from models.formats.cells import counts_up, distinct, is_numbering
from models.formats.tokens import COLON, NUMBER, PAIR, SQUARE, WORD, Passage
from models.formats.written import SAMPLE, Notation, Reading, Written, name_lines
from models.problem.graph import Ints

_MOST_COLUMNS = 8
_FEWEST_TO_SEARCH = 8  # in fewer lines, two columns may leap by chance
_NAMES_A_TOUR = re.compile(r"(?i)step|tour|route|path|solution|cycle")


@dataclass(frozen=True, eq=False)
class Stretch:
    """Steps that surely belong together. `steps` has a row for each."""

    notation: Notation
    steps: Ints
    first_line: int
    last_line: int
    apart: bool  # a blank line or other text comes before it
    words: list[str]
    first_step: int | None = None  # where the steps are numbered
    numbers: Ints | None = None  # where each square has one number beside it

    @property
    def is_remark(self) -> bool:
        """Such as `Start: a1`. It may be the tour's first or last step all the same."""
        return len(self.steps) < 3 and self.first_step is None and bool(self.words)


def read_stretches(passage: Passage, reading: Reading) -> list[Stretch]:
    """Empty if the passage is no list."""
    begins = passage.gaps > (np.bincount(passage.gaps[1:]).argmax() if len(passage) > 2 else 0)
    begins[0] = True
    parts = _spans(begins)
    if len(parts) > 1 and min(end - first for first, end in parts) > 8:
        # Long parts can each show what their columns mean.
        found_in = [read_stretches(passage[first:end], reading) for first, end in parts]
        if all(found_in):
            return [stretch for stretches in found_in for stretch in stretches]
    if not (found := _squares(passage, reading)):
        return []
    notation, steps, counter = found
    per_line = steps.shape[1]
    beside = _numbers_beside(passage, per_line)
    if counter is not None and not counts_up(counter) and is_numbering(counter):
        # The lines are out of order, which `_in_step_order` mends once it has the whole tour.
        beside, counter, begins[1:] = counter if per_line == 1 else None, None, False
    if counter is not None and per_line <= 2:
        begins[1:] = counter[1:] <= counter[0]
    elif per_line > 2 or (per_line == 2 and reading.route):
        begins[:], counter = True, None
    return [
        Stretch(
            notation,
            steps[first:end].reshape(-1, 2),
            int(passage.lines[first]),
            int(passage.lines[end - 1]),
            bool(passage.gaps[first]),
            passage.form.words,
            None if counter is None else int(counter[first]),
            None if beside is None else beside[first:end].ravel(),
        )
        for first, end in _spans(begins)
    ]


def _numbers_beside(passage: Passage, squares_a_line: int) -> Ints | None:
    form = passage.form
    squares = max(form.kinds.count(PAIR), form.kinds.count(SQUARE))
    others = form.kinds.count(NUMBER) - squares  # a long line may begin with `Tour 1:`
    if squares != squares_a_line or others < 0 or (others and squares < 3):
        return None
    return passage.numbers[:, form.first_numbers[form.places(NUMBER)[others:]]]


def _spans(begins: NDArray[np.bool_]) -> list[tuple[int, int]]:
    return list(pairwise([*np.flatnonzero(begins).tolist(), len(begins)]))


# The steps, indexed by line and then by place in the line; and the lines' own numbers, if any.
_Found = tuple[Notation, Ints, Ints | None]


def _squares(passage: Passage, reading: Reading) -> _Found | None:
    form, numbers = passage.form, passage.numbers
    kind = max(PAIR, SQUARE, key=form.kinds.count)
    count = form.kinds.count(kind)
    if not count:
        return _table(passage, reading)
    if NUMBER * 3 in form.kinds and form.kinds.count(NUMBER) > 2 * count:
        # A row of a grid, with a label such as r1; or a table that names each square as well.
        return _table(passage, reading) if len(passage) > _FEWEST_TO_SEARCH else None
    tokens = form.places(kind)
    kept = _without_title(form.kinds, tokens)
    at = form.first_numbers[tokens[kept]]
    second = numbers[:, at + 1] if kind == PAIR else passage.columns[:, kept]
    steps = np.stack([numbers[:, at], second], axis=2)
    if len(passage) > 2 and 2 < count <= _MOST_COLUMNS:
        # A table of moves may name a square again, as in `a2 c1 Na2-c1`.
        firsts = np.sort(np.unique(steps, axis=1, return_index=True)[1])
        steps, count = (steps[:, firsts], len(firsts)) if len(firsts) < 3 else (steps, count)
    counters = numbers[:, form.first_numbers[form.places(NUMBER)]]
    counter = _counter(counters)[1] if count < 3 else None
    if kind == SQUARE and count == 1 and distinct(second) == 1 < len(passage):
        return _table(passage, reading)  # the square is a label, such as No1
    return ("coordinates" if kind == PAIR else "chess"), steps, counter


def _without_title(kinds: str, tokens: Ints) -> slice:
    """Leaves out the squares of a title on the same line, as in `From a1: a1 b3 c5`."""
    if len(tokens) > 4 and WORD in kinds[: tokens[0]]:
        for first in (2, 1):
            parted = set(kinds[tokens[first - 1] : tokens[first]]) & {WORD, COLON}
            if parted and not set(kinds[tokens[first] : tokens[first + 2]]) & {WORD, COLON}:
                return slice(first, None)
    return slice(None)


def _table(passage: Passage, reading: Reading) -> _Found | None:
    """A step to a line, in bare numbers: `3 1`, `7,3,1`, `step 7: row 3, column 1`."""
    numbers = passage.numbers
    if len(passage) < 2 or not 2 <= numbers.shape[1] <= _MOST_COLUMNS:
        return None
    board = reading.board
    if board and board.columns == numbers.shape[1] == 2 and numbers[:, 1].max() > 2:
        return None  # a grid with two columns
    counter = None
    if numbers.shape[1] > 2:
        column, counter = _counter(numbers)
        varies = (numbers != numbers[0]).any(axis=0) | (not passage.form.words)
        numbers = numbers[:, varies & (np.arange(len(varies)) != column)]
    if numbers.shape[1] == 4 and len(passage) > 2:
        chained = (numbers[1:, :2] == numbers[:-1, 2:]).all(axis=1) & numbers[1:].any(axis=1)
        share = reading.share_of_moves(numbers[:, :2], numbers[:, 2:])
        if (chained.mean() > 0.75 and share > 0) or (share > 0.75 and len(passage) > 7):
            return "coordinates", numbers.reshape(-1, 2, 2), counter
    if numbers.shape[1] > 2 and len(passage) > _FEWEST_TO_SEARCH:
        # The other columns hold an index, a count of nodes or a time.
        pairs = (numbers[:, first : first + 2] for first in range(numbers.shape[1] - 1))
        numbers = next((pair for pair in pairs if reading.share_of_moves(pair) > 0.7), numbers)
    if numbers.shape[1] != 2 or set(passage.form.texts) & {"#", "."}:
        return None
    if is_numbering(numbers.ravel()) and not reading.leaps(numbers[:-1], numbers[1:]).all():
        return None  # a grid with two columns
    return "coordinates", numbers[:, None], counter


def _counter(numbers: Ints) -> tuple[int, Ints | None]:
    """The column that numbers the lines, and its values. It may begin again for each tour."""
    columns = list(enumerate(numbers.T[:_MOST_COLUMNS])) if len(numbers) > 1 else []
    shuffled = [(at, column) for at, column in columns if is_numbering(column)]
    for at, column in columns:
        goes_on, restarts = np.diff(column) == 1, column[1:] == column[0]
        counts = goes_on.mean() > 0.9 or ((goes_on | restarts).all() and column.max() > 2)
        # A coordinate can count up too, as in a list that is sorted by square.
        if 0 <= column[0] <= 2 and counts and (goes_on.all() or not shuffled):
            return at, column
    return shuffled[0] if shuffled and len(numbers) > 5 else (-1, None)


def join_stretches(stretches: list[Stretch], reading: Reading) -> Iterator[list[Stretch]]:
    """The stretches of each tour."""
    tour: list[Stretch] = []
    seen: set[int] = set()
    for stretch, following in zip_longest(stretches, stretches[1:]):
        if len(tour) == 1 and not seen:
            seen = set(_keys(tour[0].steps))
        # A tour may have other text between its steps. One square that was seen before is then a
        # fault, and two in a row begin the next tour.
        last = tour[-1] if tour else stretch
        is_step = len(tour) > 1 and len(stretch.steps) == 1 and stretch.is_remark
        in_series = is_step and (stretch.notation, stretch.words) == (last.notation, last.words)
        if in_series and following and following.words == stretch.words:
            in_series = seen.isdisjoint(_keys(following.steps))
        if in_series or (tour and _continues(tour, seen, stretch, reading)):
            seen.update(_keys(stretch.steps))
            tour.append(stretch)
            continue
        if tour:
            yield tour
        tour, seen = [stretch], set()
    if tour:
        yield tour


def _keys(steps: Ints) -> list[int]:
    return list((steps @ np.array([2**32, 1])).tolist())


def _continues(tour: list[Stretch], seen: set[int], stretch: Stretch, reading: Reading) -> bool:
    last, steps = tour[-1], stretch.steps
    if stretch.notation != last.notation:
        return False
    if not (stretch.apart or reading.route) and _are_edges(tour[:3], reading):
        # Edges name each square twice, so their later lines would pass for the next tour.
        return len(tour) * len(tour[0].steps) < 2 * len(seen) - 1 or len(steps) < 3
    sample = set(_keys(steps[:SAMPLE]))
    is_new = 2 * len(sample & seen) <= len(sample)
    goes_home = bool((steps[0] == tour[0].steps[0]).all())
    linked = bool(reading.leaps(last.steps[-1], steps[0]))
    if stretch.is_remark or (last.is_remark and len(tour) == 1):
        one_step = len((stretch if stretch.is_remark else last).steps) == 1
        return one_step and linked and seen.isdisjoint(_keys(steps))
    if goes_home and len(steps) > 1:
        return False
    if stretch.apart:
        return is_new and (linked or bool((last.steps[-1] == steps[0]).all()))
    return is_new or len(steps) < 3


def _are_edges(parts: list[Stretch], reading: Reading) -> bool:
    """Whether they are moves, of which several share a square or do not lead to the next."""
    steps = np.concatenate([part.steps[:SAMPLE] for part in parts])
    tails, heads, share = steps[::2], steps[1::2], reading.share_of_moves
    is_walk = share(steps[1:]) > 0.85 and len(set(_keys(steps[:8]))) == len(steps[:8])
    return len(tails) == len(heads) > 1 and not is_walk and share(tails, heads) > 0.5


def _in_step_order(tour: list[Stretch], reading: Reading) -> tuple[Ints, int]:
    """The steps, and the first one's number. A dictionary may list them by square."""
    steps = tour[0].steps if len(tour) == 1 else np.concatenate([part.steps for part in tour])
    as_listed = steps, 0 if tour[0].first_step == 0 else 1
    beside = [part.numbers for part in tour if part.numbers is not None]
    if len(beside) < len(tour) or len(steps) < 3 or counts_up(numbers := np.concatenate(beside)):
        return as_listed
    ordered = steps[np.argsort(numbers, kind="stable")]
    before, after = (reading.leaps(order[:-1], order[1:]).mean() for order in (steps, ordered))
    if is_numbering(numbers):
        # Numbers that spoil nearly every move are not steps, but the squares' indices, say.
        return as_listed if before > 0.5 > after else (ordered, int(numbers.min()))
    if after > 0.5 > before:
        raise InputError(
            f"{name_lines(tour[0].first_line, tour[-1].last_line)}: the squares are not in the "
            "tour's order, and their step numbers repeat or leave a gap; print them as a grid "
            "to have the fault named"
        )
    return as_listed


def as_written(tour: list[Stretch], reading: Reading) -> tuple[Written, bool]:
    """The tour, and whether it surely is one and not some other list of squares."""
    first = tour[0]
    steps, first_step = _in_step_order(tour, reading)
    written = Written(first.notation, steps, first.first_line, tour[-1].last_line, first_step)
    # `ROWS COLUMNS` may stand above a line for each square.
    lines = written.last_line - written.first_line
    is_sized = math.prod(steps[0].tolist()) == len(steps) - 1 == lines > 7
    is_sized = is_sized and first.notation == "coordinates" and not reading.route
    if is_sized and (steps[0] != steps[-1]).any() and not reading.leaps(steps[0], steps[1]):
        reading.skipped.append((first.first_line, first.first_line))
        written = replace(written, values=steps[1:], first_line=first.first_line + 1)
    says_so = len(set(first.words)) < 4 and any(map(_NAMES_A_TOUR.fullmatch, first.words))
    if len(steps) < 3:
        moves = len(steps) == 2 and bool(reading.leaps(steps[0], steps[1]))
        return written, moves and (reading.route or says_so or not first.words)
    if distinct(steps[:, 1]) == 1 and counts_up(steps[:, 0]):
        return written, False  # the heads of columns: c1 c2 c3
    if not first.words:
        return written, True
    sample = steps[:SAMPLE]
    area = np.prod(np.ptp(steps, axis=0).astype(float) + 1)
    jumps_about = reading.leaps(sample[:-1], sample[1:]).mean() > 0.3
    fills_a_board = len(steps) > 8 and area / 2 <= len(steps) <= 2 * area
    says_so = says_so or (first.notation == "chess" and first.first_line == first.last_line)
    return written, bool(jumps_about or fills_a_board or (says_so and area < 30 * len(steps)))
