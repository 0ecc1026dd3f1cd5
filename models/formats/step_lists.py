"""A tour as a list of steps: chess squares, coordinates, or a graph's vertices.

Each passage of the text gives *stretches* of steps, and stretches that go on from each other are
joined into tours.
"""

import json
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, dropwhile, pairwise, zip_longest

import numpy as np
from numpy.typing import NDArray

from models.errors import InputError
from models.formats.cells import counts_up
from models.formats.text_files import errors_in, numbered_lines, quoted, without
from models.formats.tokens import COLON, NUMBER, PAIR, SQUARE, WORD, Passage
from models.formats.written import (
    SAMPLE,
    Notation,
    Reading,
    Written,
    begins_another,
    distinct,
    is_numbering,
    name_lines,
    numbers_in,
    usual_gap,
)
from models.problem.graph import Ints
from models.problem.layouts import NumberedGraph

_MOST_COLUMNS = 8
_FEWEST_TO_SEARCH = 8  # in fewer lines, two columns may leap by chance
_LIST_END = -1  # closes a list of vertices in TSPLIB
_NAMES_A_TOUR = re.compile(r"(?i)step|tour|route|path|solution|cycle")
_NAME = re.compile(r""""(?:[^"\\]|\\.)*"|'[^']*'|\([^()]*\)|[^\s,;|\[\]]+""")
_LABEL = re.compile(r"^[^:\"]*:\s|^\s*\d+[.)]\s")
_ARRAY = r'"(?:tour|route)": ?(\[\s*+{0}(?:,\s*+{0})*+\s*+\])'
_SQUARES = re.compile(_ARRAY.format(r"\[\s*+[0-9]++,\s*+[0-9]++\s*+\]"))
_VERTICES = re.compile(_ARRAY.format("[0-9]++"))
_END = r"""("[^"\n]*"|'[^'\n]*'|\w++)"""
# `(1, 3)`, `UndirectedEdge[1, 3]`, `1-3`, `1 -> 3`, or `1: 3` in a dictionary.
_EDGE = re.compile(
    rf"\w*[\[({{] ?{_END} ?[,;] ?{_END} ?[\])}}]"
    rf"|{_END} *(?:<?-+>?|[→↔:/]|\\\[\w+\]) *{_END}(?! *[-→>])"
)


@dataclass(frozen=True, eq=False)
class Stretch:
    """Steps that surely belong together. `steps` has a row for each; a vertex is one column."""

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
    begins = passage.gaps > usual_gap(passage.gaps[1:])
    begins[0] = True
    parts = _spans(begins)
    if len(parts) > 1 and min(end - first for first, end in parts) > 8:
        # Long parts can each show what their columns mean.
        found_in = [read_stretches(passage[first:end], reading) for first, end in parts]
        if all(found_in):
            return [stretch for stretches in found_in for stretch in stretches]
    found = _vertices(passage, reading) if reading.graph else _squares(passage, reading)
    if found is None:
        return []
    notation, steps, counter = found
    per_line = steps.shape[1]
    beside = None if reading.graph else _numbers_beside(passage, per_line)
    if counter is not None and not counts_up(counter) and is_numbering(counter):
        if beside is None:
            order = np.argsort(counter)
            steps, counter = steps[order], counter[order]
        else:
            # `_in_step_order` sees the whole tour, and this may be a part.
            counter, begins[1:] = None, False
    if counter is not None and per_line <= 2:
        begins[1:] = counter[1:] <= counter[0]
    elif per_line > 2 or (per_line == 2 and reading.route):
        begins[:] = True
        counter = None
    if reading.graph:
        begins[1:] |= (steps[:-1, -1, 0] == _LIST_END) & (steps[1:, 0, 0] != _LIST_END)
    return [
        Stretch(
            notation,
            steps[first:end].reshape(-1, steps.shape[2]),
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
        _, firsts = np.unique(steps, axis=1, return_index=True)
        steps, count = steps[:, np.sort(firsts)], len(firsts)
    counters = numbers[:, form.first_numbers[form.places(NUMBER)]]
    counter = _counter(counters)[1] if count < 3 else None
    if count > 2:
        tail = form.kinds[tokens[-2] : tokens[-1]], form.kinds[tokens[-1] :]
        if tail[1].count(NUMBER) > tail[0].count(NUMBER):
            reading.skipped.append((int(passage.lines[0]), int(passage.lines[-1])))
        is_remark = WORD in tail[0] and WORD not in form.kinds[tokens[-3] : tokens[-2]]
        if is_remark and (steps[:, -1] == steps[:, -2]).all():
            steps = steps[:, :-1]  # as in `... c5 b3 (ends at b3)`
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
    for index, column in enumerate(numbers.T[:_MOST_COLUMNS]):
        goes_on = np.diff(column) == 1
        if len(column) > 1 and 0 <= column[0] <= 2 and goes_on.any():
            restarts = column[1:] == column[0]
            if goes_on.mean() > 0.9 or ((goes_on | restarts).all() and column.max() > 2):
                # A coordinate can count up too, as in a list that is sorted by square.
                others = [other for other in numbers.T if distinct(other) > distinct(column)]
                if not any(map(is_numbering, others)):
                    return index, column
        if len(column) > 1 and counts_up(column) and 0 <= column[0] <= 2:
            return index, column
    for index, column in enumerate(numbers.T[:_MOST_COLUMNS]):
        if len(column) > 5 and is_numbering(column):
            return index, column
    return -1, None


def _vertices(passage: Passage, reading: Reading) -> _Found | None:
    form, numbers = passage.form, passage.numbers
    if not numbers.size:
        return None
    if numbers.shape[1] == 2 and len(passage) > 1:
        chained = (numbers[1:, 0] == numbers[:-1, 1]).all()
        column, counter = _counter(numbers[:, :1])
        # Sorted edges count up too, but not without a slip.
        is_counter = column == 0 and (
            form.words or counts_up(numbers[: len(set(numbers[:, 0])), 0])
        )
        if is_counter and not (chained and not form.words):
            return "vertices", numbers[:, 1:, None], counter
    n = reading.graph.n if reading.graph and not reading.route else 0
    if len(passage) in (n - 1, n) and n > max(numbers.shape[1] + 1, 4):
        # A table of moves has their two ends side by side, among steps and weights.
        shares = [reading.share_of_moves(*ends) for ends in pairwise(numbers.T)]
        if max(shares, default=0) > 0.5:
            first = int(np.argmax(shares))
            return "vertices", numbers[:, first : first + 2, None], None
    if form.words or COLON in form.kinds:
        run = max(
            re.finditer(f"[^{WORD}{COLON}]*", form.kinds), key=lambda run: run.end() - run.start()
        )
        first, end = (sum(form.numbers_in[:token]) for token in run.span())
        if form.words == ["step"] and COLON in form.kinds:
            first, end = sum(form.numbers_in[: form.kinds.index(COLON)]), numbers.shape[1]
        elif form.words and end - first < 3:
            return None
        numbers = numbers[:, first:end]
    return ("vertices", numbers[:, :, None], None) if numbers.size else None


def join_stretches(stretches: list[Stretch], reading: Reading) -> Iterator[list[Stretch]]:
    """The stretches of each tour."""
    if not (reading.graph or reading.route):
        stretches = list(_edges_joined(stretches, reading))
    tour: list[Stretch] = []
    seen: set[bytes] = set()
    for stretch, following in zip_longest(stretches, stretches[1:]):
        if len(tour) == 1 and not seen:
            seen = set(_keys(tour[0].steps))
        # Two squares in a row that were seen before begin the next tour. One is a fault.
        goes_on = _in_series(tour, stretch) and (
            not following
            or seen.isdisjoint(_keys(following.steps))
            or following.words != stretch.words
        )
        if goes_on or (tour and _continues(tour, seen, stretch, reading)):
            seen.update(_keys(stretch.steps))
            tour.append(stretch)
            continue
        if tour:
            yield tour
        tour, seen = [stretch], set()
    if tour:
        yield tour


def _keys(steps: Ints) -> list[bytes]:
    rows = np.ascontiguousarray(steps)
    return list(rows.view(f"V{rows[0].nbytes}").ravel().tolist())


def _in_series(tour: list[Stretch], stretch: Stretch) -> bool:
    """Whether it is one more step of a tour that has other text between its steps."""
    if len(tour) < 2 or len(stretch.steps) > 1 or not stretch.is_remark:
        return False
    return (stretch.notation, stretch.words) == (tour[-1].notation, tour[-1].words)


def _continues(tour: list[Stretch], seen: set[bytes], stretch: Stretch, reading: Reading) -> bool:
    last, steps = tour[-1], stretch.steps
    if stretch.notation != last.notation:
        return False
    if reading.graph and _LIST_END in (last.steps[-1, 0], steps[0, 0]):
        return bool(steps[0, 0] == _LIST_END)
    sample = set(_keys(steps[:SAMPLE]))
    is_new = 2 * len(sample & seen) <= len(sample)
    goes_home = bool((steps[0] == tour[0].steps[0]).all())
    if reading.graph:
        linked = not (stretch.words or last.words)
    else:
        linked = bool(reading.leaps(last.steps[-1], steps[0]))
    if stretch.is_remark or (last.is_remark and len(tour) == 1):
        one_step = len((stretch if stretch.is_remark else last).steps) == 1
        return one_step and linked and seen.isdisjoint(_keys(steps))
    if goes_home and len(steps) > 1:
        return False
    if stretch.apart:
        return is_new and (linked or bool((last.steps[-1] == steps[0]).all()))
    return is_new or len(steps) < 3


def _edges_joined(stretches: list[Stretch], reading: Reading) -> Iterator[Stretch]:
    """Edges name each square twice, so their later lines would pass for the next tour."""
    for first, end in _spans(np.array([stretch.apart for stretch in stretches], dtype=bool)):
        group = stretches[first:end]
        is_whole = len(group[0].steps) >= 2 * len(set(_keys(group[0].steps[:SAMPLE]))) - 2 > 8
        if len(group) > 1 and not is_whole and all(len(part.steps) % 2 == 0 for part in group):
            steps = np.concatenate([part.steps for part in group])
            ends, origins = steps[1:-1:2][:SAMPLE], steps[2::2][:SAMPLE]
            follow = (ends == origins).all(axis=1) | reading.leaps(ends, origins)
            if follow.mean() < 0.8 < reading.share_of_moves(steps[::2], steps[1::2]):
                group = [
                    replace(group[0], steps=steps, last_line=group[-1].last_line, numbers=None)
                ]
        yield from group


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


def _begins_with_size(written: Written, reading: Reading) -> bool:
    """Whether the first line is `ROWS COLUMNS`, above a line for each square."""
    steps = written.values
    if written.notation != "coordinates" or reading.route or len(steps) < 9:
        return False
    fills_it = (
        math.prod(steps[0].tolist()) == len(steps) - 1 == written.last_line - written.first_line
    )
    return fills_it and (steps[0] != steps[-1]).any() and not reading.leaps(steps[0], steps[1])


def as_written(tour: list[Stretch], reading: Reading) -> tuple[Written, bool]:
    """The tour, and whether it surely is one and not some other list of squares."""
    first = tour[0]
    steps, first_step = _in_step_order(tour, reading)
    written = Written(first.notation, steps, first.first_line, tour[-1].last_line, first_step)
    if reading.graph:
        vertices = np.trim_zeros(steps[:, 0].astype(np.int64) - _LIST_END, "b") + _LIST_END
        is_sure = len(vertices) < len(steps) or len(steps) > 2 - reading.route
        n = reading.graph.n
        head = len(first.steps)
        if head < 3 and len(vertices) - head == n == vertices[0] != vertices[-1]:
            # Concorde and others write the number of vertices first, and some that of the edges.
            reading.skipped.append((first.first_line, first.first_line))
            vertices = vertices[head:]
        return replace(written, values=vertices), is_sure
    if _begins_with_size(written, reading):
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


def read_named(text: str, reading: Reading) -> tuple[list[Written], str]:
    """Tours of a graph whose vertices have names, or coordinates as on a torus or in a box."""
    if not (graph := reading.graph) or not (graph.names or graph.shape):
        return [], text
    tours: list[dict[int, list[int]]] = []
    seen: set[int] = set()
    for number, steps in _lines(text, graph, reading):
        is_apart = not tours or number - 1 not in tours[-1]
        is_whole = len(seen) == graph.n and len(steps) == 1 and is_apart
        if not tours or is_whole or begins_another(steps, seen, is_apart):
            tours.append({})
            seen.clear()
        tours[-1][number] = steps
        seen.update(steps)
    return list(map(_of_lines, tours)) or list(_grids(text, graph.shape)), ""


def _lines(text: str, graph: NumberedGraph, reading: Reading) -> Iterator[tuple[int, list[int]]]:
    """The vertices on each line that is not a title."""
    for number, line in numbered_lines(text):
        if array := re.search(r'"(?:tour|route)": ?', line):
            try:
                steps = json.JSONDecoder().raw_decode(line, array.end())[0] or []
                words = [json.dumps(step, ensure_ascii=False) for step in steps]
            except (ValueError, TypeError, RecursionError):
                raise InputError(f"line {number}: the JSON is damaged or cut short") from None
        elif graph.shape:
            cell = rf"(?<![\d,])\d+(?:, ?\d+){{{len(graph.shape) - 1}}}(?![\d]|,\d)"
            words = re.findall(cell, _LABEL.sub("", line))
        elif graph.number_called(line) >= 0:
            words = [line]
        else:
            words = _NAME.findall(re.sub(r"-+>|→|=>| - ", " ", _LABEL.sub("", line)))
            words = [part for word in words for part in _names_in(word, graph)]
            rest = list(dropwhile(lambda word: graph.number_called(word) < 0, words))
            words = rest if len(rest) > 1 else words  # without a title or a step number
        one_based = reading.options.one_based and not array
        steps = [graph.number_called(word, one_based) for word in words]
        if -1 in steps and (array or graph.shape or 2 * steps.count(-1) < len(steps)):
            with errors_in(f"line {number}"):
                raise InputError(f"{quoted(words[steps.index(-1)])} is not a vertex")
        if steps and -1 not in steps:
            yield number, steps


def _names_in(word: str, graph: NumberedGraph) -> list[str]:
    """Dashes and brackets may be part of a name, and names of one letter may be run together."""
    if graph.number_called(word) >= 0:
        return [word]
    is_run = len(word) >= graph.n and set(word) <= set(graph.names)
    return list(word) if is_run else re.findall(r"\w+", word)


def _grids(text: str, shape: tuple[int, ...]) -> Iterator[Written]:
    """Step numbers in the cells' places. A box has a grid for each value of its first axis."""
    rows: dict[int, Ints] = {}
    for number, line in numbered_lines(text) if shape else ():
        if re.fullmatch(r"[\d\s,;|\[\].]+", line):
            cells = numbers_in(re.sub(r"(?<!\d)\.", str(2**31), line))
            if len(cells) == shape[-1]:
                rows[number] = cells
        if rows and len(rows) == np.prod(shape[:-1]):
            steps = np.concatenate([*rows.values()])
            order = np.argsort(steps)[: np.count_nonzero(steps < 2**31 - 1)]
            if steps.min() > 1 or (np.diff(steps[order]) != 1).any():
                raise InputError(f"line {min(rows)}: the step numbers repeat or leave a gap")
            yield Written("vertices", order, min(rows), number, int(steps.min()))
            rows = {}
    if rows:
        raise InputError(f"line {max(rows)}: the grid is cut short")


def read_json(text: str, reading: Reading) -> tuple[list[Written], str]:
    """The array under the key "tour" or "route", which `solve` and `route` write."""
    notation: Notation = "vertices" if reading.graph else "coordinates"
    # Our own JSON counts from 0 even under --one-based.
    base = 0 if '"peak_mb":' in text or '"shortest_routes":' in text else None
    tours = []

    def taken(array: re.Match[str], line: int) -> bool:
        steps = numbers_in(array[1]).reshape((-1,) if reading.graph else (-1, 2))
        last, form = line + text.count("\n", *array.span()), "" if base is None else "steps"
        tours.append(Written(notation, steps, line, last, base=base, form=form))
        return True

    rest = without(_VERTICES if reading.graph else _SQUARES, text, taken)
    if tours:  # the other values are no tours
        rest = re.sub(r'": ?"(?:[^"\\\n]|\\.)*+"', '": ', rest)
    return tours, rest


def read_edges(text: str, reading: Reading) -> tuple[list[Written], str]:
    """A graph's tour as lines that hold only pairs of vertices, after a label if they have one."""
    if not (graph := reading.graph) or graph.shape or not re.search(r"[-:,;/→↔\\]", text):
        return [], text
    lines = text.split("\n")
    tours: list[dict[int, list[int]]] = [{}]
    count = 0
    for number, line in enumerate(lines, 1):
        if line.lstrip().startswith("step ") or graph.number_called(line) >= 0:
            continue
        for pairs in (re.sub(r"^[^:=]*[:=]\s|^\s*\d+[.)]\s", "", line), line):
            words = [word for found in _EDGE.findall(pairs) for word in found if word]
            ends = [
                graph.number_called(word if graph.names else word.strip("\"'")) for word in words
            ]
            if ends and -1 not in ends and not re.search(r"[-\w>]", _EDGE.sub("", pairs)):
                is_apart = len(ends) >= graph.n or number - 1 not in tours[-1]
                if is_apart and count >= min(graph.n, 2 * graph.n - 2):
                    tours, count = [*tours, {}], 0
                tours[-1][number], count = ends, count + len(ends)
                break
    tours = [tour for tour in tours if sum(map(len, tour.values())) > 4]
    for number in chain(*tours):
        lines[number - 1] = ""
    return list(map(_of_lines, tours)), "\n".join(lines)


def _of_lines(steps: dict[int, list[int]]) -> Written:
    return Written("vertices", np.concatenate([*steps.values()]), min(steps), max(steps))
