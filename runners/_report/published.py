"""`--published`: other people's times, from a CSV file with a row for each problem."""

import csv
import io
import math
import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from itertools import dropwhile
from pathlib import Path
from statistics import mode

from models.errors import InputError
from models.formats.text_files import errors_in, quoted, read_text
from runners._report.grid import Grid, ProblemRow
from runners._report.parts import listed, shareable

_NAMING = ("problem", "instance", "graph", "board", "name", "file")
_SIZES = ("vertices", "nodes", "squares", "n", "|v|")
_NOT_METHODS = (*_SIZES, "edges", "arcs", "m", "|e|", "")
_UNSOLVED = re.compile(r"|[-–—]+|t\.?/?o\.?|m\.?/?o\.?|time ?out|memout|unsolved|n/?a|nan|inf|>.*")


@dataclass(frozen=True)
class Published:
    """A time for each method, infinite where unsolved. `unmatched` names the rows left over."""

    file: str
    methods: list[str]
    times: dict[ProblemRow, list[float]]
    unmatched: list[str]


def read_published(path: str, grid: Grid) -> Published:
    text = unicodedata.normalize("NFKC", read_text(path))
    names = defaultdict(list)
    for row in grid.rows:
        for name in _names(row):
            names[name].append(row)
    times, unmatched = {}, []
    with errors_in(path):
        heading, body = _table(text)
        naming, methods = _columns(heading, list(body.values()))
        for number, cells in body.items():
            if (matches := names.get(_key(cells[naming]))) is None:
                unmatched.append(cells[naming])
                continue
            with errors_in(f"line {number}"):
                row = _only_match(matches, cells[naming], dict(zip(heading, cells, strict=False)))
                if row in times:
                    raise InputError(f"it is the second row for {row.title}")
                times[row] = [_seconds(cells[i]) for i in methods]
        if not times:
            ours = listed((row.title for row in grid.rows), 3, "; ")
            raise InputError(f"its first column ({listed(unmatched, 3)}) names none of: {ours}")
    shown = [shareable(heading[i]) for i in methods]
    return Published(shareable(Path(path).name), shown, times, list(filter(None, unmatched)))


def _table(text: str) -> tuple[list[str], dict[int, list[str]]]:
    """The heading, and the rows below it by line number, filled up to its width."""
    rows = max((_rows(text, delimiter) for delimiter in ",;\t"), key=_usual_width)
    # A title above the heading fills only one cell.
    rows = list(dropwhile(lambda row: sum(map(bool, row[1])) < 2, rows))
    if len(rows) < 2:
        raise InputError("it needs a heading such as problem,method1,method2, and rows below")
    (_, heading), *body = rows
    for number, cells in body:
        if any(cells[len(heading) :]):
            raise InputError(f"line {number}: it has more cells than the heading")
    return heading, {number: cells + [""] * (len(heading) - len(cells)) for number, cells in body}


def _columns(heading: list[str], rows: list[list[str]]) -> tuple[int, list[int]]:
    """The column that names the problems, and those that hold times."""
    filled = [i for i, word in enumerate(heading) if word or any(row[i] for row in rows)]
    titled = (i for i in filled if heading[i].lower() in _NAMING)
    naming = next(titled, filled[0])
    methods = [
        i
        for i in filled
        if i != naming
        and heading[i].lower() not in _NOT_METHODS
        and not _are_remarks([row[i] for row in rows])
    ]
    if not methods or all(re.fullmatch(r"[\d.,]+", heading[i]) for i in methods):
        raise InputError("its first row must name the methods, as in problem,method1,method2")
    return naming, methods


def _are_remarks(cells: list[str]) -> bool:
    has_words = not all(_UNSOLVED.fullmatch(cell.lower()) for cell in cells)
    return has_words and not any(re.match(r"[-.]?\d", cell) for cell in cells)


def _rows(text: str, delimiter: str) -> list[tuple[int, list[str]]]:
    """With their line numbers, and without blank rows and comments."""
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    try:
        rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
    except csv.Error as error:
        raise InputError(f"line {reader.line_num}: {error}") from None
    return [
        (number, row) for number, row in rows if any(row) and not row[0].startswith(("# ", "```"))
    ]


def _usual_width(rows: list[tuple[int, list[str]]]) -> int:
    return mode([len(cells) for _, cells in rows] or [0])


def _names(row: ProblemRow) -> set[str]:
    """`graph20.col closed` answers to that, and to `graph20.col`, `graph20` and `20`."""
    name = re.split(" open| closed", row.first.instance)[0]
    stem = name.rpartition("/")[2].partition(".")[0]
    numbers = re.findall(r"\d+", stem)
    names = [row.title, row.first.instance, name, stem, *numbers * (len(set(numbers)) == 1)]
    return set(map(_key, names))


def _key(name: str) -> str:
    name = " ".join(name.lower().replace("×", "x").split())
    return re.sub(r"^0*(\d+)(\.0+)?$", r"\1", name)


def _only_match(matches: list[ProblemRow], name: str, cells: dict[str, str]) -> ProblemRow:
    row, *others = [row for row in matches if _key(row.title) == _key(name)] or matches
    if others:
        raise InputError(f"{quoted(name)} could be {row.title} or {others[0].title}; write it out")
    for word, size in cells.items():
        if word.lower() in _SIZES[:2] and size.isdecimal() and int(size) != row.first.vertices:
            raise InputError(f"it has {size} vertices, and {row.title} has {row.first.vertices}")
    return row


def _seconds(cell: str) -> float:
    text = re.sub(r"(?<=\d)\s*s$|\s", "", cell.lower())
    if _UNSOLVED.fullmatch(text):
        return math.inf
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        raise InputError(
            f"the comma in {quoted(cell)} could be a decimal point; write a point or none"
        )
    if re.fullmatch(r"\d{1,3}(,\d{3})+\.\d*", text):
        text = text.replace(",", "")
    elif re.fullmatch(r"\d{1,3}(\.\d{3})+,\d*", text):
        text = text.replace(".", "")
    text = text.replace(",", ".")
    if not re.fullmatch(r"(\d+\.?\d*|\.\d+)(e[-+]?\d\d?)?", text):
        raise InputError(f"{quoted(cell)} is not a time in seconds; leave an unsolved cell empty")
    return float(text)
