"""TSPLIB: `KEY : VALUE` lines, then sections of numbers that end in -1, up to `EOF`.

A graph has the type HCP. A tour, as LKH writes it too, follows TOUR_SECTION.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from models.errors import InputError
from models.formats.source import GraphBuilder, Source, cleaned
from models.formats.text_files import numbered_lines, numbered_matches, quoted
from models.formats.written import Reading, Written, numbers_in
from models.problem.layouts import NumberedGraph
from models.problem.problem import Problem

_SIGNATURE = re.compile(
    r'^[ \t"]*(?:(?:EDGE_DATA|TOUR|NODE_COORD|EDGE_WEIGHT)_SECTION|EDGE_DATA_FORMAT'
    r"|TYPE[ \t]*:[ \t]*D?HCP)",
    re.I | re.M,
)
# Without a colon, several words after a keyword make the line a title.
_KEYWORD = re.compile(
    r"^[ \t]*(?!FIXED_EDGES_)(TYPE|DIMENSION|EDGE_DATA_FORMAT|\w+_SECTION)\b[ \t]*"
    r"(?:[:=]|(?=(?:\S*|[-\d \t]*)[ \t]*$))|^[ \t]*(FIXED_EDGES)\w*[ \t:]*",
    re.M,
)
_TOUR_SECTION = re.compile(r"_(?:SECTION|[sS]ection)\b(?<=(?i:TOUR)_.{7})")
_EDGES, _FIXED = "EDGE_DATA_SECTION", "FIXED_EDGES"
_PLACES = ("DISPLAY_DATA_SECTION", "NODE_COORD_SECTION")  # for drawing, and passed over
_LISTS_HINT = "; adjacency lists need 'EDGE_DATA_FORMAT : ADJ_LIST'"


def read(source: Source) -> list[Problem]:
    if not _SIGNATURE.search(source.text):
        return []
    text = re.sub(r"(?m)^[ \t]*(?:COMMENT|NAME)\b.*", "", cleaned(source.text).upper())
    text, *after_eof = re.split(r"(?m)^[ \t]*EOF\b", text, maxsplit=1)
    if _EDGES in "".join(after_eof):
        raise InputError("a second graph follows EOF; keep one graph in each file")
    parts = _parts(text)
    kind, form, n = (
        "".join(parts.get(key, (0, ""))[1].split(maxsplit=1)[:1])
        for key in ("TYPE", "EDGE_DATA_FORMAT", "DIMENSION")
    )
    if kind == "TOUR" or "TOUR_SECTION" in parts:
        raise InputError("this is a tour: check it with runners.verify --problem GRAPH")
    others = [key for key in parts if key.endswith("_SECTION") and key not in (_EDGES, *_PLACES)]
    if others or kind not in ("", "HCP", "DHCP", "HPP"):
        raise InputError(f"only TSPLIB's type HCP is read, not {quoted([*others, kind][0])}")
    if form not in ("", "EDGE_LIST", "ADJ_LIST"):
        raise InputError("EDGE_DATA_FORMAT must be EDGE_LIST or ADJ_LIST")
    if missing := [key for key in ("DIMENSION", _EDGES) if key not in parts]:
        raise InputError(f"the {missing[0]} is missing")

    builder = GraphBuilder(source.directed or kind == "DHCP")
    builder.vertex_counts = [(parts["DIMENSION"][0], n)]
    for edge in _edges(*parts[_EDGES], as_lists=form == "ADJ_LIST"):
        builder.add(*edge)
    graph, last = builder.build(), next(reversed(parts))
    end = r"-1\s+-1" if (last, form) == (_EDGES, "ADJ_LIST") else "-1"
    if not after_eof and last in (_EDGES, _FIXED) and not re.search(end, parts[last][1]):
        source.warn("it ends with neither -1 nor EOF, so it may be cut short")
    problem = Problem(source.name, graph, closed=kind in ("HCP", "DHCP"))
    fixed = _fixed_edges(graph, *parts[_FIXED]) if _FIXED in parts else ()
    if graph.directed:
        return [replace(problem, required_moves=fixed)]
    return [replace(problem, required_edges=fixed)]


def _parts(text: str) -> dict[str, tuple[int, str]]:
    """For each keyword, its line and the text up to the next one."""
    parts: dict[str, tuple[int, str]] = {}
    keywords = list(numbered_matches(_KEYWORD, text))
    ends = [keyword.start() for _, keyword in keywords[1:]] + [len(text)]
    for (line, keyword), end in zip(keywords, ends, strict=False):
        if (key := keyword[1] or keyword[2]) in parts:
            raise InputError(f"line {line}: a second {key}; keep one graph in each file")
        parts[key] = line, text[keyword.end() : end]
    return parts


def _edges(first_line: int, section: str, as_lists: bool) -> Iterator[tuple[int, str, str]]:
    """Each adjacency list ends with -1, and the section has one more."""
    if as_lists and section.count("-1") < 2 < section.strip().count("\n"):
        raise InputError(f"each adjacency list in the {_EDGES} must end with -1")
    number, tail, has_ended = first_line, "", False
    for number, line in numbered_lines("\n" * (first_line - 1) + section):
        words = line.split()
        if not all(word.isdecimal() or word == "-1" for word in words):
            if has_ended:
                continue
            raise InputError(f"line {number}: {quoted(line)} is not a list of vertices")
        if len(words) == 3 and "-1" not in words and not as_lists:
            raise InputError(f"line {number}: an edge is two vertices, and no weight{_LISTS_HINT}")
        for word in words:
            if word == "-1":
                has_ended, tail = not (as_lists and tail), "" if as_lists else tail
            elif has_ended:
                raise InputError(f"line {number}: the section goes on after its -1{_LISTS_HINT}")
            elif tail:
                yield number, tail, word
                tail = tail if as_lists else ""
            else:
                tail = word
    if tail and not as_lists:
        raise InputError(f"line {number}: an edge has only one end: is the file cut short?")


def _fixed_edges(graph: NumberedGraph, line: int, section: str) -> tuple[tuple[int, int], ...]:
    first, fixed = int(graph.numbers[0]), []
    moves = set(map(tuple, (graph.edges if graph.directed else np.sort(graph.edges)).tolist()))
    for number, tail, head in _edges(line, section, as_lists=False):
        u, v = int(tail[:18]) - first, int(head[:18]) - first
        edge = (u, v) if graph.directed else (min(u, v), max(u, v))
        if u == v or edge not in moves:
            raise InputError(f"line {number}: the fixed edge {tail} {head} is not an edge")
        fixed.append(edge)
    return tuple(dict.fromkeys(fixed))


def read_tours(text: str, reading: Reading) -> tuple[list[Written], str]:
    if not _TOUR_SECTION.search(text):
        return [], text
    if not reading.graph:
        raise InputError("a TSPLIB tour lists vertices: name their graph with --problem FILE")
    tours, text = [], cleaned(text)
    for line, keyword in numbered_matches(_TOUR_SECTION, text):
        body, rest = re.split(r"(?=[^-\d\s:]|\Z)", text[keyword.end() :], maxsplit=1)
        if rest and rest[:3].upper() != "EOF" and not body.rstrip().endswith("-1"):
            place = line + body.count("\n")
            raise InputError(f"line {place}: {quoted(rest.splitlines()[0])} is not a vertex")
        for part in body.split("-1"):
            if len(steps := numbers_in(part.strip(" \t\n:"))):
                last = line + part.rstrip().count("\n")
                first = last - part.strip(" \t\n:").count("\n")
                tours.append(Written("vertices", steps, first, last, form="steps"))
            line += part.count("\n")
    return tours, ""
