"""DIMACS graphs: a header `p edge N M` or `p N M`, then `e U V` or `a U V` for each edge or arc."""

import re
from itertools import islice

from models.errors import InputError
from models.formats.source import GraphBuilder, Source, cleaned
from models.formats.text_files import numbered_lines, quoted
from models.problem.graph import Graph
from models.problem.problem import Problem

_DIRECTED = ("sp", "arc", "arcs", "digraph", "dhcp")
_PASSED_OVER = ("n", "d", "v", "x", "eof")  # weights and places of vertices, and settings
_GAP = r'[ \t,;|"]'
_HEADER = re.compile(rf"^{_GAP}*+p{_GAP}++(?:[a-z]++{_GAP}++)?-?\d", re.I | re.M)
_EDGE = re.compile(rf"^{_GAP}*+e{_GAP}++\d++{_GAP}++\d++{_GAP}*+$", re.I | re.M)


def read(source: Source) -> list[Problem]:
    text = source.text
    # `E 5 12` may be a row of a drawing, but a drawing has only one end.
    if not _HEADER.search(text) and len(list(islice(_EDGE.finditer(text), 2))) < 2:
        return []
    graph, has_arcs = GraphBuilder(source.directed), False
    for number, line in numbered_lines(cleaned(text)):
        kind, *words = line.lower().split() or ["c"]
        if kind.isdecimal() and len(words) == 1:
            kind, words = "e", [kind, *words]
        is_edge = kind in ("e", "a") and len(words) in (2, 3) and (words[0] + words[1]).isdecimal()
        if is_edge and graph.vertex_counts:
            graph.add(number, words[0], words[1], has_arcs or kind == "a")
        elif kind == "p" and _HEADER.match(line):
            _read_header(graph, words, number)
            has_arcs = words[0] in _DIRECTED
        elif is_edge and line.lstrip(" ")[0].isalpha():
            raise InputError(f"line {number}: an edge comes before the header 'p edge N M'")
        elif graph.vertex_counts and kind[0] != "c" and kind not in _PASSED_OVER:
            raise InputError(f"line {number}: {quoted(line)} is not an edge such as 'e 1 2'")
    return [Problem(source.name, graph.build())]


def _read_header(graph: GraphBuilder, words: list[str], number: int) -> None:
    kind = words[0] if len(words) == 3 else "edge"
    if graph.vertex_counts:
        raise InputError(f"line {number}: a second header; keep one graph in each file")
    if kind not in ("edge", "edges", "col", "clq", "graph", "tw", "td", "ds", "hcp", *_DIRECTED):
        raise InputError(f"line {number}: 'p {kind[:20]}' is not a graph, which has 'p edge N M'")
    if len(words) not in (2, 3) or not words[-1].isdecimal():
        raise InputError(f"line {number}: the header must be 'p edge N M' or 'p N M'")
    graph.vertex_counts, graph.edge_counts = [(number, words[-2])], [(number, words[-1])]


def write(graph: Graph) -> str:
    edges = "".join(f"e {u + 1} {v + 1}\n" for u, v in graph.edges)
    return f"p edge {graph.n} {len(graph.edges)}\n{edges}"
