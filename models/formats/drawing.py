"""Drawings of boards: `.` a square, `#` a hole, `S` the start, `E` the end, a number a clue.

A puzzle may have `0` or `_` for its empty squares. `--hole` names the holes of another convention,
in which one other symbol draws the squares.
"""

import re
from collections import Counter
from itertools import chain, pairwise
from string import digits
from textwrap import dedent

import numpy as np

from models.errors import InputError
from models.formats.cells import (
    BLANK,
    aligned_cells,
    are_labels,
    plain_signs,
    refuse_blank_holes,
    refuse_error_values,
    refuse_ragged,
)
from models.formats.source import Source
from models.formats.text_files import numbered_lines, numbered_matches, quoted
from models.problem.graph import MAX_VERTICES
from models.problem.layouts import Board, Piece, check_board_size, column_letters
from models.problem.problem import Problem

_ENDS = {"s": "start", "e": "end"}

# Lines of text, and rows of cells, by their numbers in the file.
_Lines = dict[int, str]
_Rows = dict[int, list[str]]


def read(source: Source) -> list[Problem]:
    if source.hole == "":
        raise InputError("--hole needs the characters that mean a hole")
    hole = plain_signs(source.hole or "").lower()
    # Programs often mark holes with -1, which is one symbol and not two.
    named = {hole} if re.fullmatch(r"-\d", hole) else set(hole)
    refuse_error_values(source.text)
    rows = _grid_of(_rows_in_source(source.text), named, source.piece == Piece(0, 1))
    cells = list(chain(*rows.values()))
    check_board_size(len(rows), len(cells) // len(rows))
    holes, squares = _symbols(Counter(cells), named, rows)
    is_hole = np.fromiter(map(holes.__contains__, cells), np.bool_, len(cells))
    board = Board.of_squares(~is_hole.reshape(len(rows), -1), source.piece)

    kept = (cell for cell in cells if cell not in holes)
    marks = {vertex: cell for vertex, cell in enumerate(kept) if cell not in squares}
    ends = {cell: vertex for vertex, cell in marks.items() if cell in _ENDS}
    for cell, vertex in ends.items():
        del marks[vertex]
        if cell in marks.values():
            raise InputError(
                f"the {_ENDS[cell]} {cell.upper()} appears {cells.count(cell)} times; "
                "if it draws squares or holes, name the holes with --hole"
            )
    clues = _clues(marks, board, source)
    return [Problem(source.name, board, start=ends.get("s"), end=ends.get("e"), given_steps=clues)]


def format_board(problem: Problem, board: Board) -> str:
    """A drawing that reads back as the problem's board, ends and clues."""
    marks = {problem.start: "S", problem.end: "E", -1: "#"}
    marks |= {vertex: str(step + 1) for vertex, step in problem.given_steps.items()}
    width = max(map(len, marks.values()))
    rows = board.vertex_grid().tolist()
    return "\n".join(" ".join(marks.get(v, ".").rjust(width) for v in row) for row in rows)


def _symbols(counts: Counter[str], named: set[str], rows: _Rows) -> tuple[set[str], set[str]]:
    """The cells that are holes, and those that are plain squares. The rest are ends and clues."""
    holes = {cell for cell in counts if cell in named or named.issuperset(cell)}
    zeros = {cell for cell in counts if not cell.strip("0")} - holes
    others = {cell for cell in counts if not cell.isdecimal() and cell not in _ENDS} - holes
    if sum(counts[zero] for zero in zeros) > 1:
        others |= zeros
    if not named and counts["1"] > 1 and counts.keys() <= zeros | {"1"}:
        raise InputError(
            "0 and 1 could draw a board, or a graph that has loops or direction: name the holes "
            "with --hole=0 or --hole=1, or give --read-as matrix"
        )
    signs = set("".join(others))
    if "." in signs or not named:
        hashes = {cell for cell in others if set(cell) == {"#"}}
        holes, others, signs = holes | hashes, others - hashes, signs - {"#"}
    if named and not others and counts["1"] > 1:
        return holes, {"1"}
    if (len(signs) < 2 and signs <= set(f"._0{BLANK}")) or (named and len(others) == 1):
        return holes, others
    unclear = sorted(cell for cell in others if cell.strip("."))
    line = next(n for n, row in rows.items() if not set(unclear).isdisjoint(row))
    names = " and ".join("a blank" if cell == BLANK else quoted(cell) for cell in unclear[:3])
    likely = next((cell for cell in unclear if cell in ("-", "x", "0", "-1")), unclear[0])[:2]
    example = likely if likely.isprintable() and len(others) > 1 else "#"
    raise InputError(
        f"line {line}: {names} could draw squares or holes: name every character that means a "
        f'hole, as in --hole="{example}", or draw squares as ., holes as # and the start as S'
    )


def _clues(marks: dict[int, str], board: Board, source: Source) -> dict[int, int]:
    """The step of each vertex. Clues count from 1, unless one of them is 0."""
    numbers = np.array([int(cell[:18]) for cell in marks.values()], dtype=np.int64)
    order = np.argsort(numbers, kind="stable")
    numbers, vertices = numbers[order], np.array(list(marks), dtype=np.int64)[order]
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
_CELL = re.compile(r"(?<!\S)-?\d+(?!\S)|\S")
_FILES = "".join(map(column_letters, range(3000)))
_WORD = re.compile(r"[^\W\d_]+")


def _grid_of(text: str, holes: set[str], steps_may_touch: bool) -> _Rows:
    """Rows of equal length. `steps_may_touch` says that `1 2 3` can be steps, not only labels."""
    # No cell of a board within the limit is as wide as 16 characters.
    if max(*map(text.count, ".#\n"), len(text) // 16) > 1.01 * MAX_VERTICES:
        raise InputError(f"the drawing is too large: the limit is {MAX_VERTICES:,} squares")
    text = plain_signs(text).lower()
    lines = {n: line for n, line in numbered_lines(_unwrapped(text, holes)) if line.strip(" \f\v")}
    drawn, titles = _without_titles(_without_rules(lines, holes), holes)
    if not (rows := _split(_without_size_line(drawn), holes)):
        raise InputError(
            "no problem found: expected a drawing (. a square, # a hole), ASP facts, "
            "or a graph as DIMACS, TSPLIB, graph6, GraphML, JSON, edges, lists or a matrix"
        )
    _refuse_doubtful_rows(rows, drawn, titles, holes)
    rows = _without_labels(rows, any(map(_is_letter_axis, titles.values())), steps_may_touch)
    refuse_ragged([(n, len(row)) for n, row in rows.items()], "squares")
    if not holes and len(text) < 2**17 and not re.search(r"[#\t,;]", "".join(drawn.values())):
        _check_blanks(drawn)
    return rows


def _unwrapped(text: str, holes: set[str]) -> str:
    """Without brackets and quotes, and with 1 for NumPy's `1.` where no dot is a square."""
    if "[" in text or "{" in text:
        text = re.sub(r"(?<=[\]}]), *(?=[\[{])", "\n", _CODE.sub("", text))
    text = text.translate({ord(mark): None for mark in _WRAPPING if mark not in holes})
    has_other_dots = "." not in text or re.search(r"(?<!\d)\.", text)
    return text if has_other_dots else _WHOLE_FLOAT.sub(r"\1", text)


def _without_rules(lines: _Lines, holes: set[str]) -> _Lines:
    """A line of dashes is a rule, unless the drawing uses dashes for squares or holes."""
    rules = {n for n, line in lines.items() if _RULE.fullmatch(line) and line.strip("|\t ")}
    rules = {n for n in rules if not re.search(r"_\s+_+\s+_", lines[n])}  # empty squares
    if not rules:
        return lines
    others = (line for n, line in lines.items() if n not in rules and not _has_word(line, holes))
    in_use = set().union(*others)
    symbols = ((in_use | holes) & set("-=_+")) if in_use else set("-=_+")
    drawn = {n for n in rules if symbols.intersection(lines[n]) and not _FRAME.search(lines[n])}
    return {n: line for n, line in lines.items() if n not in rules or n in drawn}


def _words(line: str) -> list[str]:
    # Most rows have no letters, and the pattern is slow to find that out.
    return [] if line.isascii() and not line.islower() else _WORD.findall(line)


def _has_word(line: str, holes: set[str]) -> bool:
    """Whether some run of letters is too varied to be squares, holes, a start and an end."""
    words = map(set, set(_words(line)))
    return any(len(word) > 2 and len(word - holes - set("sexo")) > 1 for word in words)


def _without_titles(lines: _Lines, holes: set[str]) -> tuple[_Lines, _Lines]:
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
    letters = "".join(_words(line))
    return len(letters) > 1 and _FILES.startswith(letters) and not re.search(r"[\d.#]", line)


def _without_size_line(lines: _Lines) -> _Lines:
    """Programs often read `ROWS COLUMNS`, or one side, before the grid."""
    first, *others = list(lines.values()) or [""]
    sizes = re.findall(r"[^\s,;]+", first)
    if len(sizes) > 2 or str(len(others)) not in sizes or not "".join(sizes).isdecimal():
        return lines
    # In a board of one or two columns, they are clues.
    is_row = all(len(re.findall(r"[^\s,;]+", line)) == len(sizes) for line in others)
    is_row = is_row and all(len(word) < 3 for line in others for word in line.split())
    return lines if is_row else dict(list(lines.items())[1:])


def _split(lines: _Lines, holes: set[str]) -> _Rows:
    separators = [mark for mark in _SEPARATORS if mark not in holes]
    for separator in separators:
        if rows := _table(separator, lines, holes):
            return rows
    if lines and BLANK in holes:
        return _split_by_place(lines)
    spaces = {ord(mark): " " for mark in separators}
    words = {n: found for n, line in lines.items() if (found := line.translate(spaces).split())}
    # `.. ## 12` draws each square twice, so that it is as wide as a number.
    if min(map(len, words.values()), default=0) > 2 and _are_cells(words, 3):
        return words
    return {
        n: list(row[0]) if len(row) == 1 else _CELL.findall(" ".join(row))
        for n, row in words.items()
    }


def _are_cells(rows: _Rows, longest_run: int) -> bool:
    """Whether each word is a number, or one sign that comes up to so many times."""
    return all(
        word.removeprefix("-").isdecimal() or word == word[0] * min(len(word), longest_run)
        for word in set().union(*rows.values())
    )


def _table(separator: str, lines: _Lines, holes: set[str]) -> _Rows:
    """The rows of a table, in which a cell may be blank; none if this is no such table."""
    if 2 * sum(separator in line for line in lines.values()) <= len(lines):
        return {}
    rows = {}
    for n, line in lines.items():
        if separator == "|":
            line = line.strip().removeprefix("|").removesuffix("|")
        rows[n] = [cell.strip() or BLANK for cell in line.split(separator)]
    if not _are_cells(rows, 1):
        return {}
    if BLANK not in holes:
        counts = Counter(chain(*rows.values()))
        signs = counts.keys() - holes - {BLANK, "#", *_ENDS}
        if not any(counts[sign] > 1 if sign in "01" else not sign.isdecimal() for sign in signs):
            return rows
        # Squares have a symbol here, so blank rows and outer columns are the table's margin.
        rows = {n: row for n, row in rows.items() if set(row) != {BLANK}}
    used = {at for row in rows.values() for at, cell in enumerate(row) if cell != BLANK}
    inside = slice(min(used, default=0), max(used, default=0) + 1)
    # Blank holes at the end of a row are often left out.
    padding = [BLANK] * inside.stop if BLANK in holes else []
    return {n: (row + padding)[inside] for n, row in rows.items()}


def _split_by_place(lines: _Lines) -> _Rows:
    """Blanks are holes, and so is an empty line, unless one follows each row."""
    step = 2 if len(lines) > 2 and all(b - a == 2 for a, b in pairwise(lines)) else 1
    every = {n: lines.get(n, "").rstrip() for n in range(min(lines), max(lines) + 1, step)}
    if all(line.lstrip().startswith("|") for line in lines.values()):
        every = {n: line.strip().strip("|").rstrip() for n, line in every.items()}
    width = max(map(len, every.values()))
    check_board_size(len(every), max(width // 2, 1))
    rows = _cells_by_place(every) or [list(line.ljust(width)) for line in every.values()]
    return dict(zip(every, rows, strict=True))


def _cells_by_place(lines: _Lines) -> list[list[str]] | None:
    """None if the squares are run together, so that each character is a cell."""
    words = list({word for line in lines.values() for word in line.replace("|", " ").split()})
    rows = aligned_cells(list(lines.values())) if _are_cells({0: words}, 3) else None
    # `xx xx xx` is more likely three pairs of squares, and `.. .. .. ..` four wide squares.
    has_runs = all(len(set(w)) == 1 for w in words) and any(len(w) > 1 for w in words)
    return None if rows and has_runs and len(rows[0]) < 4 else rows


def _refuse_doubtful_rows(rows: _Rows, lines: _Lines, titles: _Lines, holes: set[str]) -> None:
    """They may be several boards, a whole board on one line, or a gap beside a title."""
    numbers = list(rows)
    runs = re.findall(r"[^\s|;,\d-]{2,}", lines[numbers[0]]) if len(rows) == 1 else []
    if len(runs) > 1:
        raise InputError(
            f"line {numbers[0]} seems to hold several rows: give each a line of its own"
        )
    gaps = np.diff(numbers)
    blocks = np.split(numbers, np.flatnonzero(gaps > gaps.min(initial=numbers[-1])) + 1)
    if len(blocks) > 1 and all(len(block) >= len(rows[block[0]]) > 2 for block in blocks):
        raise InputError(
            f"line {blocks[1][0]}: this looks like a second drawing; "
            "keep one in each file, or take out the blank line above it"
        )
    for n, beside in ((numbers[0], -1), (numbers[-1], 1)):
        title = titles.get(n + beside, "sep=")
        is_text = not title.startswith("sep=") and not _is_letter_axis(title)
        if is_text and set(rows[n]) == {BLANK} and BLANK not in holes:
            raise InputError(
                f"line {n} could be a row of squares or a gap beside the text: "
                "draw the squares as . or take out the text"
            )


def _check_blanks(lines: _Lines) -> None:
    """Without `#`, spaces that differ from row to row may be the holes."""
    text, rows = "\n".join(lines.values()), _cells_by_place(lines)
    # Steps that are not padded push the rest of their row aside.
    if rows is None and re.search(r"\S\S", text) and not re.search(r"\d\d", text):
        rows = [list(line.replace("|", " ")) for line in lines.values()]
    refuse_blank_holes(rows or [], min(lines), len(set(map(len, lines.values()))) == 1)


def _without_labels(rows: _Rows, has_letter_axis: bool, steps_may_touch: bool) -> _Rows:
    axes = [n for n in (min(rows), max(rows)) if are_labels([c for c in rows[n] if c != BLANK])]
    body = {n: row for n, row in rows.items() if n not in axes} or rows
    left, right = (are_labels([row[side] for row in body.values()]) for side in (0, -1))
    if (left or right) and (has_letter_axis or (len(body) < len(rows) and not steps_may_touch)):
        return {n: row[left : len(row) - right] for n, row in body.items()}
    long_row = len(body) < len(rows) and len(rows[min(rows)]) > 3
    if not steps_may_touch and (long_row or ((left or right) and len(body) > 3)):
        raise InputError(
            f"the numbers along one {'row' if long_row else 'column'} could be labels or "
            "clues: label both the rows and the columns, or neither"
        )
    return rows


# A drawing that was pasted from a program's source, as an array of strings or one long string.

_STRING = r"""(?:"[^"\n]*"|'[^'\n]*'|`[^`\n]*`)"""
_COMMENT = r"""//.*|#[\s"'].*|/\*.*?\*/"""
# What may stand between two strings: commas, comments, and what MATLAB, Rust, C and Java add.
_BETWEEN = (
    rf"(?:[\s,+]|;(?=\s*[\"'])|{_COMMENT}|\.(?:to_string|to_owned|into|toCharArray)\(\)"
    r"|\)?,?\s*(?:String::from|std::string|list)\(|\b[bLru](?=[\"']))"
)
_ARRAY = re.compile(rf"[=\[{{(]{_BETWEEN}*+((?:{_STRING}{_BETWEEN}*+)++)(?=[\]}});]|\Z)")
_OUTER_ARRAY = re.compile(r"(?:[\[{]|[^\[]\],|\},)\s*$")
_LONG_STRING = re.compile(r'''[=(]\s*r?#?("""|\'\'\'|`|")\\?\n((?:(?!\1)(?s:.))*+)\1''')


def _rows_in_source(text: str) -> str:
    """The rows alone, from the line on which they begin; or else the text as it is."""
    if not any(quote in text for quote in "\"'`"):
        return text
    # As in Java, the margin that the rows share with the closing quotes is no part of them.
    blocks = numbered_matches(_LONG_STRING, text)
    found = [(line + 1, dedent(block[2] + '"')[:-1].rstrip()) for line, block in blocks]
    for line, array in numbered_matches(_ARRAY, text):
        strings = filter(None, re.findall(rf"({_STRING})|{_COMMENT}", array[1]))
        rows = "\\n".join(string[1:-1].removesuffix("\\n") for string in strings).split("\\n")
        # Short strings, and those of an inner array, are cells.
        is_inner = _OUTER_ARRAY.search(text, max(array.start() - 80, 0), array.start())
        if len(rows) < 2 or max(map(len, rows)) < 3 or is_inner:
            continue
        if array.end() == len(text) and array[0][0] != "=":
            raise InputError(f"line {line}: this array is never closed: is the file cut short?")
        found.append((line + text.count("\n", array.start(), array.start(1)), "\n".join(rows)))
    # Unlike prose, a drawing has few different signs.
    found = [(line, drawn) for line, drawn in found if len(set(drawn) - set(digits)) < 10]
    if len(found) > 1:
        raise InputError(f"line {found[1][0]}: a second drawing; keep one in each file")
    return "\n" * (found[0][0] - 1) + found[0][1] if found else text
