"""`--published`: other people's times, from a table with a row for each problem.

Its cells are separated as in CSV, or by spaces as when it is copied from a PDF.
"""

import csv
import io
import math
import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from itertools import dropwhile, pairwise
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
_NO_ROW = re.compile(r"# |```|[-=_ ]{5,}$")  # a comment, a fence or a rule
_WORD = re.compile(r"> \S+|\S+(?: s\b)?")  # "> 1800" and "3 s" are one
_PHRASE = re.compile(r"\S+(?: \S+)*")

Row = tuple[int, list[str]]  # its line's number, and its cells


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
    rows = _delimited_rows(text) or _spaced_rows(text)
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


def _delimited_rows(text: str) -> list[Row]:
    """From the heading on; or none, if no comma, semicolon or tab separates a heading's cells."""
    rows = max((_csv_rows(text, delimiter) for delimiter in ",;\t"), key=_usual_width)
    if _usual_width(rows) < 2:
        return []
    # A title above the heading fills only one cell.
    rows = list(dropwhile(lambda row: sum(map(bool, row[1])) < 2, rows))
    # A row whose words span several columns may stand above it too.
    if len(rows) > 2 and "" in rows[0][1] and not any(map(_is_time, rows[1][1][1:])):
        del rows[0]
    # In a table with spaces, a comma belongs to a number or to a square.
    is_spaced = rows and any(" " in cell for cell in rows[0][1])
    if is_spaced and all(re.match(r"\d[\d.]*( |$)", cell) for cell in rows[0][1][1:]):
        return []
    return rows


def _csv_rows(text: str, delimiter: str) -> list[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    try:
        rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
    except csv.Error as error:
        raise InputError(f"line {reader.line_num}: {error}") from None
    return [(number, row) for number, row in rows if any(row) and not _NO_ROW.match(row[0])]


def _usual_width(rows: list[Row]) -> int:
    return mode([len(cells) for _, cells in rows] or [0])


def _spaced_rows(text: str) -> list[Row]:
    """From the heading on, which is the line without times just above the first that has one."""
    lines = [
        (number, line)
        for number, line in enumerate(text.expandtabs().splitlines(), 1)
        if line.strip() and not _NO_ROW.match(line.strip())
    ]
    has_times = [any(map(_is_time, _WORD.findall(line)[1:])) for _, line in lines]
    top = next((i for i, pair in enumerate(pairwise(has_times)) if pair == (False, True)), None)
    if top is None:
        return []
    (number, heading), *body = lines[top:]
    # Where wide gaps separate the columns, a heading may hold single spaces.
    readings = [list(pattern.finditer(heading)) for pattern in (_PHRASE, _WORD)]
    is_aligned = len(readings[0]) > 1 and len(readings[0]) >= _usual_phrases(body)
    titles = readings[0] if is_aligned else readings[1]
    rows = [(number, [title[0] for title in titles])]
    for number, line in body:
        with errors_in(f"line {number}"):
            rows.append((number, _spaced_cells(line, titles, is_aligned)))
    return rows


def _usual_phrases(lines: list[tuple[int, str]]) -> int:
    return mode(len(_PHRASE.findall(line)) for _, line in lines)


def _spaced_cells(line: str, titles: list[re.Match[str]], is_aligned: bool) -> list[str]:
    phrases, words = list(_PHRASE.finditer(line)), _WORD.findall(line)
    if len(phrases) == len(titles):
        return [phrase[0] for phrase in phrases]
    if is_aligned and (cells := _under_titles(phrases, titles)):
        return cells
    # The problem's name may be of several words.
    spare = len(words) - len(titles)
    if spare < 0:
        raise InputError(
            f"it has {len(words)} cells under {len(titles)} headings, and which are missing "
            "cannot be told; write - in an unsolved cell"
        )
    return [" ".join(words[: spare + 1]), *words[spare + 1 :]]


def _under_titles(phrases: list[re.Match[str]], titles: list[re.Match[str]]) -> list[str]:
    """A row with blank cells, if each of the others stands under just one heading."""
    name, *figures = phrases
    cells = [name[0], *("" for _ in titles[1:])]
    if name.end() > titles[1].start():
        return []
    for phrase in figures:
        above = [
            index
            for index, title in enumerate(titles)
            if title.start() < phrase.end() and phrase.start() < title.end()
        ]
        if len(above) != 1 or cells[above[0]]:
            return []
        cells[above[0]] = phrase[0]
    return cells


def _is_time(word: str) -> bool:
    return bool(re.fullmatch(r"[\d.,]+ ?s?", word) or _UNSOLVED.fullmatch(word.lower()))


def _names(row: ProblemRow) -> set[str]:
    """`graph20.col closed` answers to that, and to `graph20.col`, `graph20` and `20`."""
    name = re.split(" open| closed", row.first.instance)[0]
    stem = name.rpartition("/")[2].partition(".")[0]
    numbers = re.findall(r"\d+", stem)
    names = [row.title, row.first.instance, name, stem]
    if len(set(numbers)) == 1:
        names += numbers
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
