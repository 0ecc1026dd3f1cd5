"""What drawings of boards and grids of steps share: signs, labels, widths, blanks and bad cells."""

import math
import re
import unicodedata
from collections import Counter

import numpy as np
from numpy.typing import ArrayLike

from models.errors import InputError
from models.formats.text_files import numbered_matches, quoted
from models.problem.graph import Ints
from models.problem.layouts import column_letters

_LOOKALIKES: dict[str, str | int | None] = {
    **dict.fromkeys(map(chr, range(0x2500, 0x2580)), "+"),  # box drawing
    **dict.fromkeys("─━═┄┈╌", "="),
    **dict.fromkeys("│┃║┆┊╎¦", "|"),
    **dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-"),
    **dict.fromkeys("\u200b\u200e\u200f\ufe0f\ufeff", ""),  # these are not seen
    **dict.fromkeys("·∙⋅・", "."),
    "、": ",",
}


def plain_signs(text: str) -> str:
    """ASCII in place of box drawing, wide characters, typeset dashes, ellipses and the like."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFKC", text.translate(str.maketrans(_LOOKALIKES)))


def counts_up(values: ArrayLike) -> bool:
    return bool((np.diff(values) == 1).all())


def is_axis(values: ArrayLike) -> bool:
    """Whether the numbers count up from 0 or 1, or down to it, as labels on an axis do."""
    labels = np.asarray(values)
    begins = len(labels) > 1 and min(labels[0], labels[-1]) in (0, 1)
    return begins and (counts_up(labels) or counts_up(labels[::-1]))


def are_labels(words: list[str]) -> bool:
    return all(word.isdecimal() and len(word) < 8 for word in words) and is_axis([*map(int, words)])


def distinct(values: Ints) -> int:
    """How many different values there are. Sorting is far quicker here than `np.unique`."""
    ordered = np.sort(values, axis=None)
    return int(np.count_nonzero(ordered[1:] != ordered[:-1])) + 1 if ordered.size else 0


def is_numbering(values: Ints) -> bool:
    """Whether they are 0 or 1 and the numbers that follow, each once, in any order."""
    least = int(values.min())
    return least in (0, 1) and int(values.max()) - least + 1 == len(values) == distinct(values)


def refuse_ragged(widths: list[tuple[int, int]], cells: str) -> None:
    """`widths` has the line and the length of each row."""
    usual = Counter(width for _, width in widths).most_common(1)[0][0]
    for line, width in widths:
        if width != usual:
            raise InputError(
                f"line {line} has {width} {cells}, and other rows have {usual}: "
                'write # for each hole, or give --hole " " if blanks are holes'
            )


BLANK = " "  # a hole that is blank space, so that a cell is known only by where it stands
_ROW = r"^[ |]*+[\d.][-\d .|]*+"
_ROWS = re.compile(rf"(?:{_ROW}(?:\n|\Z)){{2,}}+|(?:{_ROW}(?:\n\n|\n?\Z)){{3,}}+", re.M)


def aligned_cells(lines: list[str]) -> list[list[str]] | None:
    """The cells of each line, with BLANK for the gaps; None unless they stand in columns."""
    words = [list(re.finditer(r"[^ |]+", line)) for line in lines]
    widest = max((len(word[0]) for row in words for word in row), default=0)
    for side in (1, 0):  # aligned to the right, or to the left
        edges = {word.span()[side] for row in words for word in row}
        first = min(edges, default=0)
        pitch = math.gcd(*(edge - first for edge in edges))
        if pitch > widest and len(edges) > 2:
            rows = [[BLANK] * ((max(edges) - first) // pitch + 1) for _ in lines]
            for cells, row in zip(rows, words, strict=True):
                for word in row:
                    cells[(word.span()[side] - first) // pitch] = word[0]
            return rows
    return None


def refuse_blank_holes(rows: list[list[str]], line: int, is_block: bool = False) -> None:
    """Where rows of as many cells each would be another grid without their blanks.

    One row that is only indented differently is a slip, unless the lines form a padded block.
    """
    places = [tuple(at for at, cell in enumerate(row) if cell != BLANK) for row in rows]
    patterns = Counter(row for row in places if row)
    shapes = {tuple(at - row[0] for at in row) for row in patterns}
    differ = len(shapes) > 1 or patterns.total() - max(patterns.values(), default=0) > 1
    is_indented = is_block and len({row[0] == BLANK for row in rows}) > 1
    if is_indented or (differ and len(set(map(len, patterns))) == 1):
        raise InputError(
            f'line {line}: the blanks here may be holes: give --hole " " if they are, '
            'or --hole "#" if they are not'
        )


def with_blanks_marked(text: str, mark: str) -> str:
    """Writes `mark` for the blanks of each grid of steps. Without one, they must not matter."""

    def marked(block: re.Match[str]) -> str:
        lines = block[0].splitlines()
        # No step comes twice, so a short first line of numbers that do is the grid's size.
        steps = {number.lstrip("0") for number in " ".join(lines[1:]).split()}
        top = int(len(lines[0].split()) < 3 and steps.issuperset(lines[0].split()))
        rows = aligned_cells(lines[top:])
        if rows and not mark:
            refuse_blank_holes(rows, block.string.count("\n", 0, block.start()) + 1)
        if not (rows and mark) or any("|" in line.strip(" |") for line in lines):
            return block[0]
        filled = (" ".join(mark if cell == BLANK else cell for cell in row) for row in rows)
        kept = (new if line else "" for line, new in zip(lines[top:], filled, strict=True))
        return "\n".join([*lines[:top], *kept, ""])

    return _ROWS.sub(marked, plain_signs(text))


# Cells that look like numbers or holes, and are not: they are named, and never guessed at.
# #DIV/0!, #REF!, #NAME? and their translations, such as #WERT!; then those without a mark.
_ERROR_VALUES = (
    r"#(?:[¡¿]?[^\W\da-z_][^\sa-z#,;|!?]{1,20}[!?]|N/[ADB]\b|NV\b|I/T\b|Н/Д|GETTING_DATA)",  # noqa: RUF001
    r"Err:5\d\d\b",
)
_LINES_OF_NUMBERS = re.compile(r'\n[-0-9 \t,;|"\[\]\n]{5,}(?![^\n])')
_CELL = re.compile(r'[^\s,;|"\[\]]+')
_LONGEST = 20_000  # characters that are looked at in a line
_NUMBER = re.compile(r"-?\d+(?:\.0*)?|\d(?:\.\d+)?[eE]\+\d+|\d+(?:st|nd|rd|th)")
_NUMBERLIKE = re.compile(r"=.+|\d+(?::\d\d)+|(?=.*\d)[\w#/!?.%$+-]+")


def refuse_error_values(text: str, remarks_pass: bool = True) -> None:
    for pattern in map(re.compile, _ERROR_VALUES):
        for number, value in numbered_matches(pattern, text):
            start = text.rfind("\n", 0, value.start()) + 1
            line = text[start : value.end() + 1000].partition("\n")[0]
            others = pattern.sub("", line)
            # `Average,#DIV/0!` beside a table is no part of it.
            is_remark = re.search(r"[^\W\d]{3}", others) and len(re.findall(r"\d+", others)) < 2
            if not (is_remark and remarks_pass):
                before = re.split(r" *[,;\t|] *| +", line[: value.start() - start].lstrip(" |"))
                raise _bad_cell(number, len(before) - 1, value[0], "a spreadsheet's error value")


def refuse_damaged_cells(text: str) -> None:
    """Looks at the lines next to rows of numbers, for a cell such as `1O`, `7?` or `=A1+1`."""
    for number, run in numbered_matches(_LINES_OF_NUMBERS, text):
        rows = run[0][1:]
        above = text[text.rfind("\n", 0, run.start()) + 1 : run.start()]
        below = text[run.end() + 1 : run.end() + _LONGEST].partition("\n")[0]
        for place, line, row in (
            (number, above, rows.partition("\n")[0]),
            (number + 2 + rows.count("\n"), below, rows.rpartition("\n")[2]),
        ):
            cells = _CELL.findall(line, 0, _LONGEST)
            odd = [at for at, cell in enumerate(cells) if not _NUMBER.fullmatch(cell)]
            if odd and 3 * len(odd) <= len(cells) == len(_CELL.findall(row, 0, _LONGEST)):
                repeated = set(cells).intersection(_CELL.findall(rows, 0, _LONGEST))  # by a title
                if 2 * len(repeated) < len(cells) - len(odd) and _NUMBERLIKE.fullmatch(
                    cells[odd[0]]
                ):
                    raise _bad_cell(place, odd[0], cells[odd[0]], "not a whole number")


def _bad_cell(line: int, column: int, cell: str, what: str) -> InputError:
    name = f"{column_letters(column).upper()}{line}"
    return InputError(f"line {line}, column {column + 1} (cell {name}): {quoted(cell)} is {what}")
