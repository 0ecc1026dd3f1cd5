"""Drawings of boards: `.` a square, `#` a hole, `S` the start, `E` the end, a number a clue.

A puzzle may have `0` or `_` for its empty squares. `--hole` names the holes of another convention,
in which one other symbol draws the squares.
"""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain, compress, filterfalse, pairwise
from string import digits
from textwrap import dedent

import numpy as np
from numpy.typing import NDArray

from models.errors import InputError
from models.formats.cells import (
    BLANK,
    aligned_cells,
    blanks_matter,
    is_axis,
    plain_signs,
    refuse_error_values,
)
from models.formats.source import Source
from models.formats.text_files import numbered_lines, numbered_matches, quoted
from models.problem.graph import MAX_VERTICES, Ints
from models.problem.layouts import Board, Piece, check_board_size, column_letters
from models.problem.problem import Problem

_ENDS = {"s": "start", "e": "end"}


@dataclass
class DrawnRow:
    line_number: int
    cells: list[str]


def read(source: Source) -> list[Problem]:
    named = _named_holes(source.hole)
    refuse_error_values(source.text)
    rows = _grid_of(
        _rows_in_source(source.text), named, steps_may_touch=source.piece == Piece(0, 1)
    )
    check_board_size(len(rows), len(rows[0].cells))
    cells = list(chain.from_iterable(row.cells for row in rows))
    if "00" in cells:
        cells = [cell if cell.strip("0") else "0" for cell in cells]
    holes, squares = _symbols(_symbol_counts(cells, named), named, rows)
    is_square = ~_is_among(cells, holes)
    board = Board.of_squares(is_square.reshape(len(rows), -1), source.piece)

    cells = list(compress(cells, is_square.tolist()))
    is_marked = ~_is_among(cells, squares)
    ends: dict[str, int] = {}
    for vertex in np.flatnonzero(is_marked & _is_among(cells, set(_ENDS))).tolist():
        cell = cells[vertex]
        if cell in ends:
            raise InputError(
                f"the {_ENDS[cell]} {cell.upper()} appears {cells.count(cell)} times; "
                "if it draws squares or holes, name the holes with --hole"
            )
        ends[cell], is_marked[vertex] = vertex, False
    clues = _clues(
        list(compress(cells, is_marked.tolist())), np.flatnonzero(is_marked), board, source
    )
    return [Problem(source.name, board, start=ends.get("s"), end=ends.get("e"), given_steps=clues)]


def format_board(problem: Problem, board: Board) -> str:
    """A drawing that reads back as the problem's board, ends and clues."""
    marks = {problem.start: "S", problem.end: "E", -1: "#"}
    marks |= {vertex: str(step + 1) for vertex, step in problem.given_steps.items()}
    width = max(map(len, marks.values()))
    rows = board.vertex_grid().tolist()
    return "\n".join(" ".join(marks.get(v, ".").rjust(width) for v in row) for row in rows)


def _is_among(cells: list[str], symbols: set[str]) -> NDArray[np.bool_]:
    return np.fromiter(map(symbols.__contains__, cells), np.bool_, len(cells))


def _symbol_counts(cells: list[str], named: frozenset[str]) -> Counter[str]:
    """Leaves out the numbers that can only be steps: a puzzle may give millions."""
    if any(map(str.isdecimal, named)):
        return Counter(cells)
    counts = Counter(filterfalse(str.isdecimal, cells))
    return counts + Counter({digit: cells.count(digit) for digit in "01"})


def _named_holes(hole: str | None) -> frozenset[str]:
    if hole == "":
        raise InputError("--hole needs the characters that mean a hole")
    # Programs often mark holes with -1, which is one symbol and not two.
    return frozenset(
        [hole] if hole and re.fullmatch(r"-\d", hole) else plain_signs(hole or "").lower()
    )


def _symbols(
    counts: Counter[str], named: frozenset[str], rows: list[DrawnRow]
) -> tuple[set[str], set[str]]:
    """The cells that are holes, and those that are plain squares. The rest are ends and steps."""
    holes = {cell for cell in counts if cell in named or named.issuperset(cell)}
    others = {cell for cell in counts if not cell.isdecimal() and cell not in _ENDS} - holes
    if counts["0"] > 1 and "0" not in holes:
        others.add("0")
    cells = sum(len(row.cells) for row in rows)
    if not named and counts["1"] > 1 and counts["0"] + counts["1"] == cells:
        raise InputError(
            "0 and 1 could draw a board, or a graph that has loops or direction: name the holes "
            "with --hole=0 or --hole=1, or give --read-as matrix"
        )
    dots = {cell for cell in others if set(cell) == {"."}}
    hashes = {cell for cell in others if set(cell) == {"#"}}
    if dots or not named:
        holes, others = holes | hashes, others - hashes
    is_puzzle = others == {"0"} or (others and not "".join(others).strip("_"))
    if others in (dots, {BLANK}) or is_puzzle or (named and len(others) == 1):
        ones_are_squares = named and not others and counts["1"] > 1
        return holes, {"1"} if ones_are_squares else others
    raise _unclear(sorted(others - dots), rows, bool(dots))


def _unclear(symbols: list[str], rows: list[DrawnRow], has_dots: bool) -> InputError:
    line = next(row.line_number for row in rows if not set(symbols).isdisjoint(row.cells))
    names = " and ".join("a blank" if s == BLANK else quoted(s) for s in symbols[:3])
    likely = next((s for s in symbols if s in ("-", "x", "0", "-1")), symbols[0])[:2]
    example = likely if likely.isprintable() and (has_dots or len(symbols) > 1) else "#"
    either = "squares or holes" if len(symbols) > 1 else "a square or a hole"
    return InputError(
        f"line {line}: {names} could be {either}: name every character that means a hole with "
        f'--hole, as in --hole="{example}", or draw squares as ., holes as # and the start as S'
    )


def _clues(cells: list[str], vertices: Ints, board: Board, source: Source) -> dict[int, int]:
    """The step of each vertex. Clues count from 1, unless one of them is 0."""
    numbers = np.array([int(cell[:18]) for cell in cells], dtype=np.int64)
    order = np.argsort(numbers, kind="stable")
    numbers, vertices = numbers[order], vertices[order]
    if len(numbers) == board.n and numbers[0] == 0 and numbers[-1] == board.n:
        numbers, vertices = numbers[1:], vertices[1:]  # the one empty square
    steps = numbers - (0 not in numbers)

    def clue(at: int) -> str:
        row, column = board.labels(vertices[at : at + 1])[0] + 1
        return f"{numbers[at]} (row {row}, column {column})"

    if (twice := np.flatnonzero(np.diff(numbers) == 0)).size:
        raise InputError(
            f"the clues {clue(twice[0])} and {clue(twice[0] + 1)} clash: a step comes once; "
            "if that number draws squares or holes, name the holes with --hole"
        )
    if (steps >= board.n).any():
        counting = ", numbered from 0; if the 0 is a hole, give --hole=0" if 0 in numbers else ""
        raise InputError(
            f"the clue {clue(len(steps) - 1)} is too large: there are {board.n} squares{counting}"
        )
    moves, piece = np.diff(steps), board.piece
    short, long = np.sort(np.abs(np.diff(board.labels(vertices), axis=0))).T
    reach = moves * (piece.short + piece.long)
    is_far = (long > moves * piece.long) | (short + long > reach)
    is_other_colour = (short + long - reach) % 2 == 1
    is_no_move = (moves == 1) & ((short != piece.short) | (long != piece.long))
    for at in np.flatnonzero(is_far | is_other_colour | is_no_move)[:1]:
        way = "one move" if moves[at] == 1 else f"{moves[at]} moves"
        source.warn(
            f"the clues {clue(at)} and {clue(at + 1)} clash: "
            f"the {piece.name} cannot get from one to the other in {way}"
        )
    return dict(zip(vertices.tolist(), steps.tolist(), strict=True))


# Finds the grid in a drawing: leaves out titles, frames and axis labels, and splits the rows.


_SEPARATORS = "|;,\t"
_WRAPPING = "\"'[](){}`"
# What a program's source has around its rows: `board = [[`, `array([[`, and `};` at the end.
_CODE = re.compile(
    r"""(?m)^[a-z"][^=:(\n]{0,40}[=:(][a-z. (]*+(?=[\[{] *+["'\[{\n])|(?<=[\]}]);$"""
)
_WHOLE_FLOAT = re.compile(r"(?<![^\s,;|])(-?\d++)\.0*+(?![^\s,;|])")
_RULE = re.compile(r"[-=_+:|\s]+")
_FRAME = re.compile(r"\+[-=]|[|:]\s*---")
_SIZE_TITLE = re.compile(r"[#%\s]*\d+ ?[x×] ?\d+[\s,;]*")
_WORD = re.compile(r"[^\W\d_]+")


def _grid_of(text: str, holes: frozenset[str], steps_may_touch: bool) -> list[DrawnRow]:
    """Rows of equal length. `steps_may_touch` says that `1 2 3` can be steps, not only labels."""
    lines = _short_enough(numbered_lines(_unwrapped(plain_signs(text).lower(), holes)))
    drawn, titles = _without_titles(_without_rules(lines, holes), holes)
    rows = _without_size_line(_split(drawn, holes))
    if not rows:
        raise InputError(
            "no problem found: expected a drawing (. a square, # a hole), ASP facts, "
            "or a graph as DIMACS, TSPLIB, graph6, GraphML, JSON, edges, lists or a matrix"
        )
    if len(rows) == 1:
        _check_one_row(rows[0], text)
    _check_one_drawing(rows)
    _check_margins(rows, titles, holes)
    rows = _without_labels(rows, any(map(_is_letter_axis, titles.values())), steps_may_touch)
    _check_widths(rows)
    if not holes:
        _check_blanks(drawn)
    return rows


def _unwrapped(text: str, holes: frozenset[str]) -> str:
    """Without brackets and quotes, and with 1 for NumPy's `1.` where no dot is a square."""
    if "[" in text or "{" in text:
        text = re.sub(r"(?<=[\]}]), *(?=[\[{])", "\n", _CODE.sub("", text))
    text = text.translate({ord(mark): None for mark in _WRAPPING if mark not in holes})
    has_other_dots = re.search(r"(?<!\d)\.", text)
    return text if has_other_dots or "." not in text else _WHOLE_FLOAT.sub(r"\1", text)


def _short_enough(lines: Iterable[tuple[int, str]]) -> dict[int, str]:
    """Stops at a file that is sure to have too many squares, before it is split into them."""
    kept, least_cells = {}, 0
    for number, line in lines:
        # No cell of a board within the limit is as wide as 16 characters.
        least_cells += max(line.count(".") + line.count("#"), len(line) // 16, 1)
        if least_cells > 1.01 * MAX_VERTICES:
            raise InputError(f"the drawing is too large: the limit is {MAX_VERTICES:,} squares")
        if line.strip(" \f\v"):
            kept[number] = line
    return kept


def _without_rules(lines: dict[int, str], holes: frozenset[str]) -> dict[int, str]:
    """A line of dashes is a rule, unless the drawing uses dashes for squares or holes."""
    rules = {n for n, line in lines.items() if _RULE.fullmatch(line) and line.strip("|\t ")}
    rules = {n for n in rules if not re.search(r"_\s+_+\s+_", lines[n])}  # empty squares
    if not rules:
        return lines
    others = (line for n, line in lines.items() if n not in rules and not _has_word(line, holes))
    in_use = set().union(*others)
    symbols = ((in_use | holes) & set("-=_+")) if in_use else set("-=_+")
    return {
        n: line
        for n, line in lines.items()
        if n not in rules or (symbols.intersection(line) and not _FRAME.search(line))
    }


def _words(line: str) -> list[str]:
    # Most rows have no letters, and the pattern is slow to find that out.
    return [] if line.isascii() and not line.islower() else _WORD.findall(line)


def _has_word(line: str, holes: frozenset[str]) -> bool:
    """Whether some run of letters is too varied to be squares, holes, a start and an end."""
    words = map(set, set(_words(line)))
    return any(len(word) > 2 and len(word - holes - set("sexo")) > 1 for word in words)


def _without_titles(
    lines: dict[int, str], holes: frozenset[str]
) -> tuple[dict[int, str], dict[int, str]]:
    """The lines of the drawing, and the text above and below it."""
    wordless = {n: line for n, line in lines.items() if not _has_word(line, holes)}
    letters = Counter("".join("".join(_words(line)) for line in wordless.values()))
    # A letter that draws squares is frequent. Any other marks a title, or a slip in a row.
    symbols = holes | set(".#se") | {letter for letter, count in letters.items() if count > 4}

    def is_row(line: str) -> bool:
        if _SIZE_TITLE.fullmatch(line) or _is_letter_axis(line) or line.startswith(("%", "//")):
            return line[0] in holes
        foreign = [letter for letter in "".join(_words(line)) if letter not in symbols]
        drawing = sum(map(line.count, symbols - set("se")))
        return set(foreign) <= set("xo") or len(foreign) < drawing

    drawn = {n: line for n, line in wordless.items() if is_row(line)}
    filled = [n for n, line in drawn.items() if line.strip(_SEPARATORS + " ")]
    titles = {n: line for n, line in lines.items() if n not in drawn}
    for n, line in titles.items() if filled else ():
        nearest = drawn[filled[0] if n < filled[0] else filled[-1]]
        if filled[0] < n < filled[-1] or _is_like(nearest, line):
            raise InputError(
                f"line {n}: {quoted(line)} is not a row of the drawing "
                "(. a square, # a hole; for other symbols, give --hole)"
            )
    # A stray number or full stop in a page of text is no board.
    is_prose = len(filled) < min(3, len(titles))
    return {} if is_prose else drawn, titles


def _is_like(row: str, line: str) -> bool:
    """A row with a slip or a remark in it must not pass for a title, or the board would shrink."""
    gaps = dict.fromkeys(map(ord, _SEPARATORS + " "))
    row, line = row.translate(gaps), line.translate(gaps)
    symbols = (set(row) - set("se")) | set(".#")
    if not symbols.isdisjoint("0123456789"):
        symbols |= set("0123456789")
    alike = sum(mark in symbols for mark in line[: len(row)])
    begins_alike = 2 * alike + (len(line) == len(row)) > len(row)
    # A title may trail off in three dots, or end in a number or a date.
    tail = line[-len(row) :]
    is_number = 2 * sum(map(str.isdecimal, tail)) >= len(tail)
    ends_alike = len(row) > 3 and not is_number and set(tail) <= symbols | set("se")
    return len(row) > 2 and (begins_alike or ends_alike)


def _is_letter_axis(line: str) -> bool:
    letters = _words(line)
    if not letters or not letters[0].startswith("a") or re.search(r"[\d.#]", line):
        return False
    letters = list(letters[0]) if len(letters) == 1 else letters
    return len(letters) > 1 and letters == [column_letters(i) for i in range(len(letters))]


def _split(lines: dict[int, str], holes: frozenset[str]) -> list[DrawnRow]:
    separators = [mark for mark in _SEPARATORS if mark not in holes]
    for separator in separators:
        if rows := _split_at(separator, lines, holes):
            return rows
    if BLANK in holes:
        return _split_by_place(lines)
    spaces = {ord(mark): " " for mark in separators}
    words = {n: found for n, line in lines.items() if (found := line.translate(spaces).split())}
    widths = {len(row) for row in words.values()}
    distinct = _symbols_in(words.values())
    # `.. ## 12` draws each square twice, so that it is as wide as a number.
    if min(widths, default=0) > 2 and all(_is_cell(word, 3) for word in distinct):
        return [DrawnRow(n, row) for n, row in words.items()]
    return [DrawnRow(n, _cells_of(row)) for n, row in words.items()]


def _split_by_place(lines: dict[int, str]) -> list[DrawnRow]:
    """Blanks are holes, and so is an empty line, unless one follows each row."""
    sizes = next(iter(lines.values()), "").split()
    if len(sizes) == 2 < len(lines) and str(len(lines) - 1) in sizes and "".join(sizes).isdecimal():
        lines = dict(list(lines.items())[1:])
    step = 2 if len(lines) > 2 and all(b - a == 2 for a, b in pairwise(lines)) else 1
    numbers = range(min(lines, default=0), max(lines, default=-1) + 1, step)
    every = {n: lines.get(n, "").rstrip() for n in numbers}
    if all(line.lstrip().startswith("|") for line in lines.values()):
        every = {n: line.strip().strip("|").rstrip() for n, line in every.items()}
    width = max(map(len, every.values()), default=0)
    check_board_size(max(len(every), 1), max(width // 2, 1))
    rows = _cells_by_place(every) or [list(line.ljust(width)) for line in every.values()]
    return [DrawnRow(n, cells) for n, cells in zip(every, rows, strict=True)]


def _cells_by_place(lines: dict[int, str]) -> list[list[str]] | None:
    """None if the squares are run together, so that each character is a cell."""
    words = {word for line in lines.values() for word in line.replace("|", " ").split()}
    rows = aligned_cells(list(lines.values())) if all(_is_cell(w, 3) for w in words) else None
    # `xx xx xx` is more likely three pairs of squares, and `.. .. .. ..` four wide squares.
    has_runs = all(len(set(w)) == 1 for w in words) and any(len(w) > 1 for w in words)
    if rows is None or (has_runs and len(rows[0]) < 4):
        return None
    return [[cell if cell.strip("0") else "0" for cell in row] for row in rows]


def _symbols_in(rows: Iterable[list[str]]) -> set[str]:
    """The different cells, without the steps: a puzzle may give millions."""
    return set().union(*(filterfalse(str.isdecimal, row) for row in rows))


def _is_number(word: str) -> bool:
    return word.removeprefix("-").isdecimal()


def _is_cell(word: str, longest_run: int) -> bool:
    return _is_number(word) or word == word[:1] * min(len(word), longest_run)


def _cells_of(words: list[str]) -> list[str]:
    if len(words) == 1:
        return list(words[0])
    return [cell for word in words for cell in ([word] if _is_number(word) else word)]


def _split_at(
    separator: str, lines: dict[int, str], holes: frozenset[str]
) -> list[DrawnRow] | None:
    """The rows of a table, in which a cell may be blank; None if this is no such table."""
    if 2 * sum(separator in line for line in lines.values()) <= len(lines):
        return None
    rows = []
    for n, line in lines.items():
        if separator == "|":
            line = line.strip().removeprefix("|").removesuffix("|")
        rows.append(DrawnRow(n, [cell.strip() or BLANK for cell in line.split(separator)]))
    distinct = _symbols_in(row.cells for row in rows)
    if not all(_is_cell(cell, 1) for cell in distinct):
        return None
    if BLANK not in holes and not _has_symbol_for_squares(rows, distinct, holes):
        return rows
    # Squares have a symbol here, so blank rows and outer columns are the table's margin.
    if BLANK not in holes:
        rows = [row for row in rows if set(row.cells) != {BLANK}]
    used = {index for row in rows for index, cell in enumerate(row.cells) if cell != BLANK}
    inside = slice(min(used, default=0), max(used, default=0) + 1)
    # Blank holes at the end of a row are often left out.
    padding = [BLANK] * inside.stop if BLANK in holes else []
    return [DrawnRow(row.line_number, (row.cells + padding)[inside]) for row in rows]


def _has_symbol_for_squares(rows: list[DrawnRow], symbols: set[str], holes: frozenset[str]) -> bool:
    if symbols - holes - {BLANK, "#", "s", "e"}:
        return True
    return any(sum(row.cells.count(digit) for row in rows) > 1 for digit in set("01") - holes)


def _check_margins(rows: list[DrawnRow], titles: dict[int, str], holes: frozenset[str]) -> None:
    """Where blank cells are squares, an empty row next to a title may be either."""
    for row, beside in ((rows[0], -1), (rows[-1], 1)):
        title = titles.get(row.line_number + beside, "sep=")
        is_text = not title.startswith("sep=") and not _is_letter_axis(title)
        if is_text and set(row.cells) == {BLANK} and BLANK not in holes:
            raise InputError(
                f"line {row.line_number} could be a row of squares or a gap beside the text: "
                "draw the squares as . or take out the text"
            )


def _without_size_line(rows: list[DrawnRow]) -> list[DrawnRow]:
    """Programs often read `ROWS COLUMNS`, or one side, before the grid."""
    if len(rows) > 1 and len(rows[0].cells) != len(rows[1].cells):
        height, width = len(rows) - 1, len(rows[1].cells)
        sizes = [f"{height}{width}", f"{width}{height}", *([str(width)] if width == height else [])]
        if "".join(rows[0].cells).strip() in sizes:
            return rows[1:]
    return rows


def _check_one_row(row: DrawnRow, text: str) -> None:
    """A board that a program printed on one line must not pass for a board of one row."""
    line = next(line for number, line in numbered_lines(text) if number == row.line_number)
    runs = [run for run in re.findall(r"""[^\s|;,"'`\[\]]{2,}""", line) if not _is_number(run)]
    if len(runs) > 1:
        raise InputError(
            f"line {row.line_number} seems to hold several rows: give each row a line of its own"
        )


def _check_one_drawing(rows: list[DrawnRow]) -> None:
    """A blank line means nothing, unless what it parts are whole boards."""
    gaps = [below.line_number - above.line_number for above, below in pairwise(rows)]
    usual = min(gaps, default=1)
    firsts = [0, *(index + 1 for index, gap in enumerate(gaps) if gap > usual), len(rows)]
    blocks = [rows[first:last] for first, last in pairwise(firsts)]
    if len(blocks) > 1 and all(len(block) >= len(block[0].cells) > 2 for block in blocks):
        raise InputError(
            f"line {blocks[1][0].line_number}: this looks like a second drawing; "
            "keep one in each file, or take out the blank line above it"
        )


def _check_blanks(lines: dict[int, str]) -> None:
    """Without `#`, spaces that differ from row to row may be the holes."""
    if sum(map(len, lines.values())) > 2**17 or any(
        re.search(r"[#\t,;]", line) for line in lines.values()
    ):
        return
    rows = _cells_by_place(lines)
    # Steps that are not padded push the rest of their row aside.
    is_padded = rows is not None or not any(re.search(r"\d\d", line) for line in lines.values())
    is_spaced = all(len(word) == 1 for line in lines.values() for word in line.split())
    if rows is None and is_padded and not is_spaced:
        rows = [list(line.replace("|", " ")) for line in lines.values()]
    indents = {row[0] == BLANK for row in rows or ()}
    is_block = len(indents) > 1 and len(set(map(len, lines.values()))) == 1
    if rows and (is_block or blanks_matter(rows)):
        raise InputError(
            f'line {min(lines)}: the spaces in this drawing may be holes: give --hole " " if they '
            'are, or --hole "#" if they are not'
        )


def _counts(cells: list[str]) -> bool:
    return all(cell.isdecimal() and len(cell) < 8 for cell in cells) and is_axis([*map(int, cells)])


def _without_labels(
    rows: list[DrawnRow], has_letter_axis: bool, steps_may_touch: bool
) -> list[DrawnRow]:
    def is_labels(row: DrawnRow) -> bool:
        return _counts([cell for cell in row.cells if cell != BLANK])

    body = rows[is_labels(rows[0]) : len(rows) - is_labels(rows[-1])] or rows
    left, right = (_counts([row.cells[side] for row in body if row.cells]) for side in (0, -1))
    has_column_labels = has_letter_axis or len(body) < len(rows)
    if has_column_labels and (left or right) and (has_letter_axis or not steps_may_touch):
        return [DrawnRow(row.line_number, row.cells[left : len(row.cells) - right]) for row in body]
    long_row = len(body) < len(rows) and len(rows[0].cells) > 3
    if not steps_may_touch and (long_row or ((left or right) and len(body) > 3)):
        raise InputError(
            f"the numbers along one {'row' if long_row else 'column'} could be labels or "
            "clues: label both the rows and the columns, or neither"
        )
    return rows


def _check_widths(rows: list[DrawnRow]) -> None:
    usual = Counter(len(row.cells) for row in rows).most_common(1)[0][0]
    for row in rows:
        if len(row.cells) != usual:
            raise InputError(
                f"line {row.line_number} has {len(row.cells)} squares, and other rows have "
                f'{usual}; draw each hole as #, or give --hole " " if spaces are holes'
            )


# A drawing that was pasted from a program's source, as an array of strings or one long string.


_STRING = r"""(?:"[^"\n]*"|'[^'\n]*'|`[^`\n]*`)"""
_COMMENT = r"""//.*|#[\s"'].*|/\*.*?\*/"""
# What may stand between two strings: commas, comments, and what MATLAB, Rust, C and Java add.
_BETWEEN = (
    rf"(?:[\s,+]|;(?=\s*[\"'])|{_COMMENT}|\.(?:to_string|to_owned|into|toCharArray)\(\)"
    r"|\)?,?\s*(?:String::from|std::string|list)\(|\b[bLru](?=[\"']))"
)
_ARRAY = re.compile(rf"[=\[{{(]{_BETWEEN}*+((?:{_STRING}{_BETWEEN}*+)++)(?=[\]}});]|\Z)")
_LONG_STRING = re.compile(r'''[=(]\s*r?#?("""|\'\'\'|`|")\\?\n((?:(?!\1)(?s:.))*+)\1''')


def _rows_in_source(text: str) -> str:
    """The rows alone, from the line on which they begin; or else the text as it is."""
    if not any(quote in text for quote in "\"'`"):
        return text
    blocks = numbered_matches(_LONG_STRING, text)
    found = [(line + 1, _dedented(block[2])) for line, block in blocks if not _is_prose(block[2])]
    for line, array in numbered_matches(_ARRAY, text):
        strings = re.findall(rf"({_STRING})|{_COMMENT}", array[1])
        joined = "\n".join(string[1:-1].removesuffix("\\n") for string in strings if string)
        rows = joined.replace("\\n", "\n").split("\n")
        # Short strings, and those of an inner array, are cells.
        is_inner = re.search(
            r"(?:[\[{]|[^\[]\],|\},)\s*$", text[max(array.start() - 80, 0) : array.start()]
        )
        if len(rows) < 2 or max(map(len, rows)) < 3 or _is_prose(joined) or is_inner:
            continue
        if array.end() == len(text) and re.search(r"[\[{(]", array[0][0]):
            raise InputError(f"line {line}: this array is never closed: is the file cut short?")
        found.append((line + text.count("\n", array.start(), array.start(1)), "\n".join(rows)))
    if len(found) > 1:
        raise InputError(f"line {found[1][0]}: a second drawing; keep one in each file")
    return "\n" * (found[0][0] - 1) + found[0][1] if found else text


def _dedented(block: str) -> str:
    """As in Java, the margin that the rows share with the closing quotes is no part of them."""
    return dedent(block + '"').removesuffix('"').rstrip()


def _is_prose(text: str) -> bool:
    """A drawing has few different signs."""
    return len(set(text) - set(digits)) > 9
