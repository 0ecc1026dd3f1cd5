"""TSPLIB: `KEY : VALUE` lines, then sections of numbers that end in -1, up to `EOF`.

A graph has the type HCP. A tour, as LKH writes it too, follows TOUR_SECTION. Concorde's tours have
no keywords: the number of vertices, then the vertices from 0, or the edges with their lengths.
"""

import re
from array import array
from dataclasses import dataclass, field, replace

import numpy as np

from models.errors import InputError
from models.formats.source import Source, cleaned, numbered_graph, vertex_count, vertex_number
from models.formats.text_files import numbered_lines, quoted, without
from models.formats.written import Reading, Written, numbers_in
from models.problem.graph import Ints
from models.problem.layouts import NumberedGraph
from models.problem.problem import Problem

_SIGNATURE = re.compile(
    r'^[ \t"]*(?:(?:EDGE_DATA|TOUR|NODE_COORD|EDGE_WEIGHT)_SECTION|EDGE_DATA_FORMAT'
    r"|TYPE[ \t]*:[ \t]*D?HCP)",
    re.I | re.M,
)
_KEYWORD = re.compile(r"\s*([A-Za-z_]+)\s*([:=]?)(.*)")
_SECTION = re.compile(r"_(?:SECTION|[sS]ection)\b(?<=(?i:TOUR)_.{7})")
_NUMBERS = re.compile(r"^[ \t]*+\d[\d\s]*+(?![^\n])", re.M)
_EDGES, _FIXED = "EDGE_DATA_SECTION", "FIXED_EDGES_SECTION"
_PLACES = ("DISPLAY_DATA_SECTION", "NODE_COORD_SECTION")  # for drawing, and passed over
_LISTS_HINT = "; adjacency lists need 'EDGE_DATA_FORMAT : ADJ_LIST'"
_END = -1
_ENDED = array("i", [_END])


@dataclass
class _Contents:
    n: int = 0
    kind: str = ""
    adjacency_lists: bool = False
    sections: dict[str, "array[int]"] = field(default_factory=dict)
    is_whole: bool = False
    last_line: int = 0


def read(source: Source) -> list[Problem]:
    if not _SIGNATURE.search(source.text):
        return []
    contents = _contents(source.text)
    if _EDGES not in contents.sections:
        raise InputError(f"the {_EDGES} is missing")
    directed = source.directed or contents.kind == "DHCP"
    graph = numbered_graph(contents.n, _edge_ends(contents, _EDGES), directed)
    if not contents.is_whole:
        source.warn("it ends with neither -1 nor EOF, so it may be cut short")
    problem = Problem(source.name, graph, closed=contents.kind in ("HCP", "DHCP"))
    if _FIXED not in contents.sections:
        return [problem]
    fixed = _fixed_edges(graph, _edge_ends(contents, _FIXED).reshape(-1, 2))
    return [
        replace(problem, required_moves=fixed)
        if directed
        else replace(problem, required_edges=fixed)
    ]


def _contents(text: str) -> _Contents:
    contents = _Contents()
    section = None
    text, *rest = re.split(r"(?im)^[ \t]*EOF\b", cleaned(text), maxsplit=1)
    if rest and re.search(r"(?im)^[ \t]*EDGE_DATA_SECTION", rest[0]):
        raise InputError("a second graph follows EOF; keep one graph in each file")
    for number, line in numbered_lines(text):
        if keyword := _KEYWORD.match(line):
            key, value = keyword[1].upper(), keyword[3].strip().upper()
            if key in (_EDGES, _FIXED, "FIXED_EDGES"):
                section = _open_section(contents, _EDGES if key == _EDGES else _FIXED, number)
                line, contents.is_whole = value, False
            elif key in _PLACES and contents.kind:
                section, contents.is_whole = None, True
                continue
            elif section is not None and key != "COMMENT" and section[-1:] != _ENDED:
                raise InputError(f"line {number}: {quoted(line)} is not a list of vertices")
            else:
                # Several words without a colon are a title.
                if keyword[2] or len(value.split()) < 2:
                    _read_keyword(contents, key, value, number)
                continue
        if section is not None and (words := line.split()):
            if len(words) == 3 and "-1" not in words and not contents.adjacency_lists:
                raise InputError(
                    f"line {number}: an edge is two vertices, without a weight{_LISTS_HINT}"
                )
            section.extend(
                _END if word == "-1" else vertex_number(word, contents.n, number) for word in words
            )
            # Each adjacency list has its own -1, and the section has one more.
            lists = contents.adjacency_lists and section is contents.sections.get(_EDGES)
            contents.is_whole = words[-1] == "-1" and set(section[-1 - lists :]) == {_END}
            contents.last_line = number
    contents.is_whole |= bool(rest)
    return contents


def _open_section(contents: _Contents, name: str, number: int) -> "array[int]":
    if not contents.n:
        raise InputError(f"line {number}: DIMENSION, the number of vertices, must come before this")
    if name in contents.sections:
        raise InputError(f"line {number}: a second {name}; keep one graph in each file")
    return contents.sections.setdefault(name, array("i"))


def _read_keyword(contents: _Contents, key: str, value: str, number: int) -> None:
    if (key, value) == ("TYPE", "TOUR") or key == "TOUR_SECTION":
        raise InputError(
            "this is a tour, not a problem: check it with runners.verify --problem GRAPH"
        )
    kind = "".join(value.split()[:1])
    if (key == "TYPE" and kind not in ("HCP", "DHCP", "HPP")) or key.endswith("_SECTION"):
        what = quoted(value) if key == "TYPE" else key[:40]
        raise InputError(f"line {number}: only TSPLIB's type HCP is read, and this has {what}")
    if key == "TYPE":
        contents.kind = kind
    elif key == "DIMENSION":
        if contents.n:
            raise InputError(f"line {number}: a second DIMENSION; keep one graph in each file")
        contents.n = vertex_count(value, number)
    elif key == "EDGE_DATA_FORMAT":
        if value not in ("EDGE_LIST", "ADJ_LIST"):
            raise InputError(f"line {number}: EDGE_DATA_FORMAT must be EDGE_LIST or ADJ_LIST")
        contents.adjacency_lists = value == "ADJ_LIST"


def _edge_ends(contents: _Contents, name: str) -> Ints:
    """Both ends of each edge of a section, in turn."""
    numbers = np.array(contents.sections[name], dtype=np.int32)
    if contents.adjacency_lists and name == _EDGES:
        is_end = numbers == _END
        is_head = np.concatenate([[True], is_end])[:-1]
        if (is_head & ~is_end).sum() == 1 and len(set(numbers[~is_end])) < (~is_end).sum():
            raise InputError(f"each adjacency list in the {name} must end with -1")
        heads = numbers[is_head][np.cumsum(is_head) - 1]
        return np.ravel(np.column_stack([heads, numbers])[~is_head & ~is_end])
    ends = np.trim_zeros(numbers - _END, "b") + _END
    if (ends == _END).any():
        hint = _LISTS_HINT if name == _EDGES else ""
        raise InputError(f"the {name} goes on after the -1 that ends it{hint}")
    if len(ends) % 2:
        raise InputError(
            f"line {contents.last_line}: the {name} has an edge with only one end: is it cut short?"
        )
    return np.asarray(ends)


def _fixed_edges(graph: NumberedGraph, fixed: Ints) -> tuple[tuple[int, int], ...]:
    pairs, edges = fixed - graph.numbers[0], graph.edges
    if not graph.directed:
        pairs, edges = np.sort(pairs), np.sort(edges)
    keys = np.array([graph.n + 2, 1])
    missing = ~np.isin(pairs @ keys, edges @ keys) | (pairs[:, 0] == pairs[:, 1])
    if missing.any():
        u, v = fixed[missing.argmax()]
        raise InputError(f"the fixed edge {u} {v} is not an edge of the graph")
    return tuple(dict.fromkeys((u, v) for u, v in pairs.tolist()))


def read_tours(text: str, reading: Reading) -> tuple[list[Written], str]:
    if not _SECTION.search(text):
        return [], text
    if not reading.graph:
        raise InputError("a TSPLIB tour lists vertices: name their graph with --problem FILE")
    tours: list[dict[int, str]] = [{}]
    in_section = False
    for number, line in numbered_lines(cleaned(text)):
        if section := _SECTION.search(line):
            in_section, line = True, line[section.end() :].lstrip(" :")
        if in_section and re.search(r"[^\d\s]", line.replace("-1", "")):
            if tours[-1] and line.strip().upper() != "EOF":
                raise InputError(f"line {number}: {quoted(line)} is not a list of vertices")
            in_section, line = False, "-1"
        elif not in_section:
            continue  # the header, whose comments may hold any numbers
        for index, part in enumerate(line.split("-1")):
            if index:
                tours.append({})
            if part.strip():
                tours[-1][number] = part
    return [
        Written(
            "vertices", numbers_in(" ".join(lines.values())), min(lines), max(lines), form="steps"
        )
        for lines in tours
        if lines
    ], ""


def read_concorde_tours(text: str, reading: Reading) -> tuple[list[Written], str]:
    if not (graph := reading.graph):
        return [], text
    n, tours = graph.n, []

    def taken(block: re.Match[str], line: int) -> bool:
        head, _, body = block[0].rstrip().partition("\n")
        sizes, values = numbers_in(head).tolist(), numbers_in(body)
        has_edges = sizes == [n, n] and len(values) == 3 * n
        values = values.reshape(-1, 3)[:, :2].ravel() if has_edges else values
        if not (has_edges or (sizes == [n] and 0 in values and 0 not in graph.numbers)):
            return False
        if len(values) < n:
            raise InputError(
                f"line {line} promises {n} vertices, and {len(values)} follow: is it cut short?"
            )
        last = line + block[0].rstrip().count("\n")
        tours.append(Written("vertices", values, line, last, form="edges" if has_edges else ""))
        return True

    rest = without(_NUMBERS, text, taken)
    return tours, rest
