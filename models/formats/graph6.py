"""nauty's graph6, sparse6 (`:`) and digraph6 (`&`): a graph to a line, with vertices from 0."""

import re
from itertools import islice
from typing import Any

import numpy as np

from models.errors import InputError
from models.formats.source import Source, vertex_count
from models.formats.text_files import numbered_lines, quoted
from models.problem.layouts import NumberedGraph
from models.problem.problem import Problem

# The sign of the format, the number of vertices in 36, 18 or 6 bits, and the edges.
_GRAPH = re.compile(r'"?(?:>>\w+6<<)?([:&;]?)(?:~~([?-~]{6})|~([?-~]{3})|([?-}]))([?-~]*+)"?')
# nauty's own remarks, comments, and titles.
_REMARK = re.compile(r">[A-Z] .*|>>\w+6<<|[#%].*\w\w.*|.*[^\W\d]{2} .*|.* [^\W\d]{2}.*|")


def read(source: Source) -> list[Problem]:
    if not _is_graph6(source):
        return []
    if source.directed and "&" not in source.text:
        raise InputError("graph6 and sparse6 have no direction: leave out --directed")
    lines = ((line.strip(), number) for number, line in numbered_lines(source.text))
    return source.problems([_graph(g, n) for g, n in lines if not _REMARK.fullmatch(g[:200])])


def _is_graph6(source: Source) -> bool:
    """A title such as `Easy` is a graph too, so most lines must be."""
    lines = [line.strip() for _, line in islice(numbered_lines(source.text), 20)]
    found = [_GRAPH.fullmatch(line) for line in lines if not _REMARK.fullmatch(line[:200])]
    graphs = [graph for graph in found if graph]
    if 2 * len(graphs) <= len(found):
        return False
    says_so = re.search(r"\.[gsd]6(\.gz)?$", source.name) or source.text.startswith(">>")
    return bool(says_so or source.read_as) or any(
        graph[1] or len(graph[5]) == _sizes(graph)[1] or len(set(graph[5])) > 5 for graph in graphs
    )


def _sizes(graph: re.Match[str]) -> tuple[int, int]:
    """The vertices, and the letters that their matrix takes, at six bits each."""
    letters = graph[2] or graph[3] or graph[4]
    n = sum((ord(letter) - 63) << 6 * place for place, letter in enumerate(letters[::-1]))
    return n, -(-(n * n if graph[1] == "&" else n * (n - 1) // 2) // 6)


def _graph(line: str, number: int) -> NumberedGraph:
    import networkx

    graph = _GRAPH.fullmatch(line)
    if graph is None:
        raise InputError(f"line {number}: {quoted(line)} is not graph6, sparse6 or digraph6")
    if graph[1] == ";":
        raise InputError(f"line {number}: incremental sparse6 is not read: run it through copyg -s")
    (n, length), sign, letters = _sizes(graph), graph[1], graph[5]
    vertex_count(str(n), number)
    # sparse6 has no fixed length, but nobody asks for a tour where nearly all vertices are alone.
    if n > 10 * len(letters) + 1000 if sign == ":" else len(letters) != length:
        raise InputError(f"line {number}: its length does not fit {n:,} vertices: is it cut short?")
    if sign == "&":
        bits = np.unpackbits(np.frombuffer(letters.encode(), np.uint8) - 63).reshape(-1, 8)[:, 2:]
        edges = np.argwhere(bits.ravel()[: n * n].reshape(n, n))
    else:
        parse: Any = networkx.from_sparse6_bytes if sign else networkx.from_graph6_bytes
        edges = np.array(list(parse(line[graph.start(1) : graph.end(5)].encode()).edges()))
    pairs = edges.astype(np.int32).reshape(-1, 2)
    return NumberedGraph(np.arange(n, dtype=np.int32), pairs, directed=sign == "&")
