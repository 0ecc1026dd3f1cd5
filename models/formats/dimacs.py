"""DIMACS graphs: a header `p edge N M` or `p N M`, then `e U V` or `a U V` for each edge or arc."""

import re
from array import array
from itertools import islice

import numpy as np

from models.errors import InputError
from models.formats.source import (
    Source,
    check_edge_count,
    cleaned,
    mixed_directions,
    numbered_graph,
    vertex_count,
    vertex_number,
)
from models.formats.text_files import errors_in, numbered_lines, quoted
from models.problem.graph import Graph
from models.problem.problem import Problem

_DIRECTED = ("sp", "arc", "arcs", "digraph", "dhcp")
_GAP = r'[ \t,;|"]'
_HEADER = re.compile(rf"^{_GAP}*+p{_GAP}++(?:[a-z]++{_GAP}++)?-?\d", re.I | re.M)
_EDGE = re.compile(rf"^{_GAP}*+e{_GAP}++\d++{_GAP}++\d++{_GAP}*+$", re.I | re.M)


def read(source: Source) -> list[Problem]:
    text = source.text
    # `E 5 12` may be a row of a drawing, but a drawing has only one end.
    if not _HEADER.search(text) and len(list(islice(_EDGE.finditer(text), 2))) < 2:
        return []
    n = promised = header_line = 0
    ends = array("i")
    first_lines: dict[str, int] = {}  # of an edge, and of an arc
    for number, line in numbered_lines(cleaned(text)):
        words = line.lower().split()
        kind = words[0] if words else "c"
        is_header = kind == "p" and _HEADER.match(line)
        if is_header and n:
            raise InputError(f"line {number}: a second header; keep one graph in each file")
        elif is_header:
            (n, promised), header_line = _header(words, number), number
            bare_kind = "a" if words[1] in _DIRECTED else "e"
        elif kind in ("e", "a") and not n and len(words) > 2 and words[1].isdecimal():
            raise InputError(f"line {number}: an edge comes before the header 'p edge N M'")
        elif not n or kind[0] == "c" or kind in ("n", "d", "v", "x", "eof"):
            continue  # a title, a comment, a vertex's weight or place, or a generator's settings
        elif (kind in ("e", "a") and len(words) in (3, 4)) or (
            kind.isdecimal() and len(words) == 2
        ):
            u, v = words if kind.isdecimal() else words[1:3]
            ends.extend((vertex_number(u, n, number), vertex_number(v, n, number)))
            first_lines.setdefault("a" if kind == "a" else bare_kind, number)
        else:
            raise InputError(f"line {number}: {quoted(line)} is not an edge such as 'e 1 2'")
    if not n:
        raise InputError("the header 'p edge N M' is missing")
    if len(first_lines) > 1 and not source.directed:
        raise mixed_directions(max(first_lines.values()))
    graph = numbered_graph(n, np.array(ends, np.int32), source.directed or "a" in first_lines)
    with errors_in(f"line {header_line}"):
        check_edge_count(graph, promised)
    return [Problem(source.name, graph)]


def _header(words: list[str], number: int) -> tuple[int, int]:
    kind = words[1] if len(words) == 4 else "edge"
    if kind not in ("edge", "edges", "col", "clq", "graph", "tw", "td", "ds", "hcp", *_DIRECTED):
        raise InputError(f"line {number}: 'p {kind[:20]}' is not a graph, which has 'p edge N M'")
    if len(words) not in (3, 4) or not words[-1].isdecimal() or len(words[-1]) > 30:
        raise InputError(f"line {number}: the header must be 'p edge N M' or 'p N M'")
    return vertex_count(words[-2], number), int(words[-1])


def write(graph: Graph) -> str:
    edges = "".join(f"e {u + 1} {v + 1}\n" for u, v in graph.edges)
    return f"p edge {graph.n} {len(graph.edges)}\n{edges}"
