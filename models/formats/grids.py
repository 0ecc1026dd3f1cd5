"""A tour as a grid of step numbers.

Lines of cells are *rows*, rows that belong together are a *block*, and a block holds one grid or
several once its frames, labels and sums are left out.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from models.errors import InputError
from models.formats.cells import counts_up, distinct, is_axis, is_numbering, refuse_ragged
from models.formats.text_files import quoted
from models.formats.tokens import EMPTY, NUMBER, SQUARE, SYMBOL, WORD, Passage
from models.formats.written import FIRST_SYMBOL, LARGEST, Reading, Written, meanings, name_lines
from models.problem.graph import Ints

AFTER_TEXT = 1000  # the gap above a row that follows other text
_MOST_STRAYS = 50
_CELLS = re.compile(f"[{NUMBER}{SYMBOL}{EMPTY}]+")


@dataclass(frozen=True, eq=False, slots=True)
class Row:
    cells: Ints  # without the empty ones
    spread: Ints  # with them
    line: int
    gap: int
    numbers: int  # how many of the cells are numbers
    word: str  # the first on its line, if any


def find_grids(rows: list[Row], reading: Reading) -> Iterator[Written]:
    """Every row ends up in a grid, as labels, in `reading.skipped`, or in an InputError."""
    board, widths = reading.board, {len(row.cells) for row in rows}
    is_thin = board and min(board.rows, board.columns) == 1
    if board and is_thin and widths == {board.columns} and len(rows) % board.rows == 0:
        # A single row or column does not look like a grid, but here it can be nothing else.
        for part in (rows[top : top + board.rows] for top in range(0, len(rows), board.rows)):
            yield Written("grid", _values(part).reshape(len(part), -1), part[0].line, part[-1].line)
        return
    found = False
    for whole in _blocks(list(_without_column_labels(rows))):
        is_list = len(whole) == 1 or _is_wrapped_list(whole, reading)
        block = whole if is_list else _without_strays(whole, reading)
        if not any(row.numbers for row in block):
            continue
        if not is_list and len(block) > 1 and max(len(row.cells) for row in block) > 1:
            grids = list(_grids(block, reading))
            found = found or bool(grids)
            yield from grids
            continue
        numbers = (values := _values(block))[values > FIRST_SYMBOL]
        # A title may hold a few numbers. After a grid, they may be all there is of the next.
        most = (4 if found else 10) if block[0].word else (2 if found else 4)
        if len(numbers) <= most or (block[0].word and not _are_steps(numbers)):
            reading.skipped.append((block[0].line, block[-1].line))
        else:
            yield Written("flat", numbers, block[0].line, block[-1].line)


def _is_wrapped_list(block: list[Row], reading: Reading) -> bool:
    """Whether uneven rows are successors or squares' numbers, wrapped to fit the screen."""
    if len({len(row.spread) for row in block}) == 1 or not is_numbering(_values(block)):
        return False
    flat = meanings(Written("flat", _values(block), 0, 0), reading)
    return any(meaning.share > 0.5 and meaning.form != "grid" for meaning in flat)


def _grids(block: list[Row], reading: Reading) -> Iterator[Written]:
    cells = _rectangle(block, reading)
    if len(cells) == 2 and cells.shape[1] > 11 and reading.share_of_moves(cells.T) > 0.7:
        # One line has the rows of the steps, and the other their columns.
        yield Written("coordinates", cells.T, block[0].line, block[1].line)
        return
    cells = _without_row_labels(_without_sums(_without_frame(cells, block, reading)))
    is_full = cells.shape[1] > 11 and (cells > 0).mean() > 0.5
    if is_full and np.isin(cells[1], cells[0]).mean() > 0.9:
        # The second line has the numbers of the first, so each line is a tour.
        for row, values in zip(block, cells, strict=True):
            yield Written("flat", values[values > FIRST_SYMBOL], row.line, row.line)
        return
    height, board = _height(cells), reading.board
    fits = board and cells.shape[1] == board.columns and height % board.rows == 0
    if board and fits and not cells[: board.rows].clip(0).any():
        height = board.rows  # the empty board comes first
    for top in range(0, len(cells), height):
        grid, rows = _without_row_labels(cells[top : top + height]), block[top : top + height]
        first, last = rows[0].line, rows[-1].line
        width = _height(grid.T)  # grids may stand side by side, too
        if _are_steps(grid[:, :width]):
            for left in range(0, grid.shape[1], width):
                yield Written("grid", grid[:, left : left + width], first, last)
        elif all(row.word for row in rows):
            reading.skipped.append((first, last))
        else:
            raise InputError(
                f"{name_lines(first, last)}: many of these numbers repeat or are too large to be "
                "the steps of a grid; remove the lines if they are no tour"
            )


def _rectangle(block: list[Row], reading: Reading) -> Ints:
    if len({len(row.spread) for row in block}) == 1:
        cells = np.stack([row.spread for row in block])
        used = np.flatnonzero((cells != reading.symbol_value("")).any(axis=0))
        # Empty columns at the sides are padding, and so are those of doubled separators.
        doubled = len(used) > 2 and (np.diff(used) > 1).all()
        return cells[:, used] if doubled else cells[:, used[0] : used[-1] + 1]
    worded = [row for row in block if row.word]
    if 0 < len(worded) < len(block) / 2 and len(worded[0].cells) < max(len(r.cells) for r in block):
        raise InputError(f"line {worded[0].line} has {quoted(worded[0].word)} among its numbers")
    refuse_ragged([(row.line, len(row.cells)) for row in block], "cells")
    return np.stack([row.cells for row in block])


def _without_frame(cells: Ints, block: list[Row], reading: Reading) -> Ints:
    """Leaves out a symbol that parts the cells or frames them, and the prefix of a log's lines."""
    meant = {"", *".#", *reading.hole}
    marks = [value for symbol, value in reading.symbols.items() if symbol[:1] not in meant]
    same = (cells == cells[0]).all(axis=0)
    ruled = same & np.isin(cells[0], marks)
    if len(ruled) > 4 and (ruled[1:] != ruled[:-1]).all():
        return cells[:, ~ruled]
    if len(ruled) > 2 and (cells[:, [0, -1]] == reading.symbols.get("*")).all() and ruled[0]:
        return cells[:, 1:-1]
    # Output that is kept in a comment has `%@`, `--` or `#` before each row.
    comments = [] if "#" in reading.hole else [*map(reading.symbols.get, ("#", "##", "#>")), *marks]
    is_wider = not reading.board or cells.shape[1] > reading.board.columns
    if cells[0, 0] in comments and is_wider and len(cells) > 2 and same[0]:
        return _without_frame(cells[:, 1:], block, reading) if cells.shape[1] > 2 else cells
    if all(row.word for row in block):
        prefix = same & ((cells[0] > 0) | (cells[0] == reading.symbols.get("-", 1)))
        return cells[:, int(prefix.argmin()) :]
    return cells


def _without_sums(cells: Ints) -> Ints:
    """Those who look for magic tours print the sums of the rows and of the columns."""
    for _ in range(2):
        if min(cells.shape) > 3 and cells[-1].all() and (cells[:-1].sum(axis=0) == cells[-1]).all():
            cells = cells[:-1]
        cells = cells.T
    return cells


def _without_row_labels(cells: Ints) -> Ints:
    """A column at the side that counts is labels, if its numbers are in the grid again."""
    for side, others in ((0, slice(1, None)), (-1, slice(None, -1))):
        labels, rest = cells[:, side], cells[:, others]
        counts = len(labels) > 1 and (counts_up(labels) or counts_up(labels[::-1]))
        if counts and ((rest >= max(labels.min(), 1)) & (rest <= labels.max())).any():
            cells = rest
    return cells


def _height(cells: Ints) -> int:
    """The rows of one grid, where several follow each other with nothing between them."""
    steps = cells[cells > 0]
    rows, columns = map(int, cells.shape)
    different = distinct(steps)
    grids = round(len(steps) / different) if different else 1
    if grids > 1:
        for height in (-(-different // columns), rows // grids):
            if height > 1 and distinct(cells[:height]) > 0.9 * different:
                return height
    return rows


def _are_steps(cells: Ints) -> bool:
    """Whether the numbers could be a tour's, however faulty. An empty board could."""
    steps = cells[cells > 0]
    small = steps[steps <= 10 * cells.size]
    return 2 * distinct(small) >= len(steps) and 4 * len(small) >= 3 * len(steps)


def read_rows(passage: Passage, reading: Reading) -> list[Row]:
    """The longest run of cells in each line. Empty if the passage is only text."""
    form, kinds = passage.form, passage.form.kinds
    runs = list(_CELLS.finditer(kinds))[::-1]
    run = max(runs, key=lambda run: len(run[0]) - run[0].count(EMPTY), default=None)
    if run is None:
        return []
    numbers, words = run[0].count(NUMBER), kinds.count(WORD) + kinds.count(SQUARE)
    width = len(run[0]) - run[0].count(EMPTY)
    mostly_numbers = kinds.count(NUMBER) >= 3 * words
    if not width or (words and numbers < 3 and width < 4 and not mostly_numbers):
        return []

    codes = np.frombuffer(run[0].encode(), np.uint8)
    spread = np.full((len(passage), len(codes)), reading.symbol_value(""), dtype=np.int64)
    first = sum(form.numbers_in[: run.start()])
    spread[:, codes == ord(NUMBER)] = passage.numbers[:, first : first + numbers]
    first = kinds.count(WORD, 0, run.start()) + kinds.count(SYMBOL, 0, run.start())
    symbols = form.texts[first : first + width - numbers]
    spread[:, codes == ord(SYMBOL)] = [reading.symbol_value(symbol) for symbol in symbols]
    cells = spread[:, codes != ord(EMPTY)] if EMPTY in run[0] else spread
    word = form.words[0] if form.words else "a square" if words else ""
    if words and numbers > 2 and NUMBER in kinds[run.end() :]:
        reading.skipped.append((int(passage.lines[0]), int(passage.lines[-1])))
    rows = zip(cells, spread, passage.lines.tolist(), passage.gaps.tolist(), strict=True)
    return [Row(*fields, numbers, word) for fields in rows]


def _without_column_labels(rows: list[Row]) -> Iterator[Row]:
    """A row that counts from 0 or 1 is labels, unless the grid needs those numbers as steps."""
    numbers = ((row, row.cells[row.cells > FIRST_SYMBOL]) for row in rows if row.numbers > 2)
    # There may be a 0 in the corner.
    counting = {row for row, values in numbers if is_axis(values[int(not values[:2].any()) :])}
    steps = [row.cells[row.cells > 0] for row in rows if counting and row not in counting]
    least_step = np.concatenate([[LARGEST], *steps]).min()
    labels = {row for row in counting if least_step <= row.cells.max()}
    for above, row in pairwise([None, *rows]):
        if row and row not in labels:
            yield replace(row, gap=AFTER_TEXT) if above in labels else row


def _blocks(rows: list[Row]) -> list[list[Row]]:
    """Parts the rows at text and at unusual gaps, unless a blank line or a remark cuts a grid."""
    blocks: list[list[Row]] = []
    for between_texts in _parted(rows, AFTER_TEXT - 1):
        gaps = Counter(row.gap for row in between_texts[1:])
        usual = max(sorted(gaps), key=gaps.__getitem__) if gaps.total() > 1 else 0
        for block in _parted(between_texts, usual):
            if blocks and _goes_on(blocks[-1], block):
                blocks[-1] += block
            else:
                blocks.append(block)
    return blocks


def _parted(rows: list[Row], widest: int) -> Iterator[list[Row]]:
    cuts = [index for index, row in enumerate(rows) if index == 0 or row.gap > widest]
    return (rows[first:end] for first, end in pairwise([*cuts, len(rows)]))


def _goes_on(grid: list[Row], block: list[Row]) -> bool:
    """Whether the grid lacks steps, and the block has mostly new ones."""
    above, below = _values(grid), _values(block)
    if above.max() <= len(above) or len(block[0].cells) != len(grid[-1].cells):
        return False
    steps = below[below > 0]
    return bool(4 * np.isin(steps, above).sum() <= min(len(steps), len(above)))


def _values(rows: list[Row]) -> Ints:
    return np.concatenate([row.cells for row in rows])


def _without_strays(block: list[Row], reading: Reading) -> list[Row]:
    """Leaves out short lines above and below, such as `8 8`, if the grid is whole without them."""
    widths = Counter(len(row.cells) for row in block if row.numbers)
    width = max(widths, key=lambda width: width * widths[width], default=0)
    spreads = {len(row.spread) for row in block if len(row.cells) == width}
    has_empty_cells = len(spreads) == 1 and spreads != {width}

    def fits(row: Row) -> bool:
        return len(row.cells) == width or (has_empty_cells and len(row.spread) in spreads)

    block = [row for row in block if row.numbers or fits(row)]
    plain = sum(not row.word for row in block) > len(block) / 2

    def is_stray(row: Row, most_numbers: int) -> bool:
        if plain and row.word and fits(row):
            steps, others = row.cells[row.cells > 0], [each for each in block if each is not row]
            return bool(2 * np.isin(steps, _values(others)).sum() > len(steps))
        return not fits(row) and (row.numbers <= most_numbers or (plain and bool(row.word)))

    # Below a grid, three numbers may be all that was printed of the next one.
    first, end = 0, len(block)
    while first < min(end, _MOST_STRAYS) and is_stray(block[first], 4):
        first += 1
    while end > max(first, len(block) - _MOST_STRAYS) and is_stray(block[end - 1], 2):
        end -= 1
    grid = block[first:end]
    if not 0 < len(grid) < len(block) or (width > 1 and _values(grid).max() > len(_values(grid))):
        return block
    reading.skipped += [(row.line, row.line) for row in block[:first] + block[end:]]
    return grid
