"""Graphs as adjacency lists, as an adjacency matrix, and as JSON or a Python literal.

Lists and matrices name each edge at both its ends, or at the earlier or the later end throughout.
Any other may be a directed graph or a damaged file, so the user has to say which.
"""

import re
from collections import Counter
from contextlib import suppress
from itertools import chain, compress
from typing import Any

from models.errors import InputError
from models.formats.cells import are_labels
from models.formats.edge_list import is_edge_list
from models.formats.source import GraphBuilder, Source
from models.formats.text_files import numbered_lines, quoted
from models.formats.written import numbers_in
from models.problem.layouts import NumberedGraph
from models.problem.problem import Problem

_Lists = dict[str, list[str]]
_HEAD = 2**16  # the characters that show whether a large file is worth reading as lists or a matrix

_NAME = r""""[^"]*"|'[^']*'|\w++(?:\.\d++(?:e[-+]\d++)?)?"""
_COMMENT = re.compile(r"(?:^|(?<=\s))(?:[#%]|//).*", re.M)
_HEADED = re.compile(rf"\s*(?:(?i:vertex|node) )?({_NAME}) *:((?:{_NAME}|[\s,;\[\]{{}}]|->)*)")
_PLANTRI = re.compile(r"^(?:\d+: )?\d+ ([a-z]+(?:,[a-z]+){2,}) *$", re.M)
_NUMBER = re.compile(r"\d{1,9}(?:\.\d*)?(?:e[-+]\d+)?")


def read_headed_lists(source: Source) -> list[Problem]:
    """`1: 3 8 11`, or plantri's `4 bcd,adc,abd,acb`. A file may hold several graphs."""
    if not re.search(r":|\d\[|\d [a-z]+,", source.text[:_HEAD]):
        return []
    if lines := _PLANTRI.findall(source.text):
        graphs = [{chr(97 + v): list(s) for v, s in enumerate(x.split(","))} for x in lines]
        return source.problems([_graph(lists, source) for lists in graphs])
    text = re.sub(r"\b(\d+)\[([\d ]*)\] ?", r"\1: \2\n", _COMMENT.sub("", source.text))
    sample = [line for line in text[:_HEAD].split("\n") if line.strip()]
    heads = [found for line in sample if (found := _HEADED.fullmatch(line))]
    repeats = sum(len(set(words := _words(head[2]))) < len(words) for head in heads)
    if len(heads) < 2 or 2 * (len(heads) - repeats) <= len(sample):
        return []
    graphs, is_numbered = [{}], 2 * sum(head[1].isdecimal() for head in heads) > len(heads)
    for number, line in numbered_lines(text):
        found = _HEADED.fullmatch(line)
        if found and (found[1].isdecimal() or not is_numbered):
            (vertex,) = _words(found[1])
            if vertex in graphs[-1] and (len(graphs[-1]) < 3 or vertex != next(iter(graphs[-1]))):
                raise InputError(f"line {number}: a second list for the vertex {quoted(vertex)}")
            if vertex in graphs[-1]:
                graphs.append({})
            graphs[-1][vertex] = _words(found[2])
        elif graphs[0] and re.fullmatch(r"\s*\d+ *:.*|[\d\s,]*\d[\s,]+\d+\s*", line):
            raise InputError(f"line {number}: {quoted(line)} is not a list such as '1: 3 8 11'")
    return source.problems([_graph(lists, source) for lists in graphs])


def read_lists(source: Source) -> list[Problem]:
    """A line for each vertex. It may begin with the vertex, or with the number of neighbours."""
    text, is_sampled = source.text, len(source.text) > _HEAD and not source.read_as
    if is_sampled and not source.data and re.search(r"\n\W*\d", text[:_HEAD]):
        lines = text.count("\n") - text.count("\n\n")
        if not 0.9 * lines < numbers_in(text[_HEAD // 16 :]).max(initial=0) < 1.1 * lines:
            return []  # the vertices are not as many as the lines
    rows = _rows(source)
    numbered = [row for row in rows if row and row[0].isdecimal()]
    if has_title := len(rows) < 2 * len(numbered) and rows[0] != numbered[0]:
        rows = rows[rows.index(numbered[0]) :]  # without the titles
    is_sized = len(rows) > 1 and len(rows[0]) < 3 and rows[0][:1] == [str(len(rows) - 1)]
    meanings = _meanings(rows[1:]) + _meanings(rows) if is_sized else _meanings(rows)
    fits = [lists for lists in meanings if not _one_way(lists) and any(lists.values())]
    # With two fields to a line, the edges of any cycle would pass for lists.
    if not fits and source.read_as:
        fits = meanings
    elif not (fits or has_title) and max(map(len, rows), default=0) > 2:
        # As arcs, they would reach every vertex or leave one without neighbours.
        fits = [m for m in meanings if len({*chain(*m.values())}) == len(m) or not min(m.values())]
    return [Problem(source.name, _graph(lists, source)) for lists in fits[:1]]


def _meanings(rows: list[list[str]]) -> list[_Lists]:
    """The ways to take the rows in which each neighbour is another vertex, and comes once."""
    meanings = [{row[0]: row[1:] for row in rows if row}]
    if all(row[:1] == [str(len(row) - 1)] for row in rows):
        rows = [row[1:] for row in rows]
    meanings += [{str(v): row for v, row in enumerate(rows, first)} for first in (1, 0)]
    return [
        lists
        for lists in meanings
        if len(lists) == len(rows) > 2
        and all(len(set(row) - {v}) == len(row) for v, row in lists.items())
        and lists.keys() >= set(chain(*lists.values()))
    ]


def read_matrix(source: Source) -> list[Problem]:
    """An entry other than 0 is an edge. Without labels, the vertices count from 0."""
    head = source.text[:_HEAD]
    lacks_zeros = 5 * len(re.findall(r"\b0|0[01]{6}", head)) < head.count("\n")  # each row has one
    if len(head) == _HEAD and lacks_zeros and not source.read_as:
        return []
    rows = [list(r[0]) if len(r) == 1 and not r[0].strip("01") else r for r in _rows(source)]
    rows = [row for row in rows if len(row) > 1 and all(map(_NUMBER.fullmatch, row[1:]))]
    width = max(Counter(map(len, rows)).most_common(1), default=(0,))[0]
    is_ragged = any(2 < len(row) != width and not are_labels(row) for row in rows)
    rows = [row for row in rows if len(row) == width]
    if not rows or is_ragged:
        return []
    labels = list(map(str, range(width)))
    body = rows[width > 3 and (are_labels(rows[0]) or are_labels(rows[0][1:])) :]
    side = [row[0] for row in body]
    if len(side) == width - 1 and (are_labels(side) or not _NUMBER.fullmatch(side[0])):
        labels, rows = side, [row[1:] for row in body]
    elif len(side) == width and are_labels(rows[0]):
        labels, rows = rows[0], body
    if len(rows) % len(labels) or not all(_NUMBER.fullmatch(row[0]) for row in rows):
        return []
    graphs = []
    for top in range(0, len(rows), len(labels)):
        neighbours = (list(compress(labels, map(float, row))) for row in rows[top:])
        lists = dict(zip(labels, neighbours, strict=False))
        # A board can be drawn in 0 and 1 too, but hardly with such a diagonal and symmetry.
        is_plain = not any(v in lists[v] for v in lists) and any(lists.values())
        is_sure = source.directed or (all(lists.values()) and not _one_way(lists))
        if not (source.read_as or (is_plain and is_sure)):
            return []
        graphs.append(_graph(lists, source))
    return source.problems(graphs)


def read_json(source: Source) -> list[Problem]:
    """A dictionary of neighbours, or one with "edges" or "links", as NetworkX writes it."""
    data = source.data
    if data and isinstance(data, list) and isinstance(data[0], dict):
        data = {"edges": data}
    if not isinstance(data, dict):
        return []
    if key := next((key for key in ("edges", "links") if isinstance(data.get(key), list)), None):
        try:
            return [Problem(source.name, _node_link_graph(data, key, source))]
        except (KeyError, TypeError, ValueError) as error:
            cause = error if isinstance(error, InputError) else "each needs a source and a target"
            raise InputError(f'the "{key}" cannot be read: {cause}') from None
    with suppress(TypeError):
        lists = {str(v): [str(u) for u in row] for v, row in data.items()}
        named = set(chain(*lists.values()))
        if 2 * len(named & lists.keys()) >= len(named) > 0:
            return [Problem(source.name, _graph(lists, source))]
    return []


def _node_link_graph(data: dict[str, Any], key: str, source: Source) -> NumberedGraph:
    nodes = data.get("nodes", data.get("vertices", data.get("n", [])))
    listed = [] if isinstance(nodes, int) else nodes
    names = (str(v.get("id", at) if isinstance(v, dict) else v) for at, v in enumerate(listed))
    graph = GraphBuilder(source.directed or data.get("directed") is True, names)
    graph.vertex_counts = [(0, str(nodes))] if isinstance(nodes, int) else []
    for edge in data[key]:
        if isinstance(edge, dict):
            edge = [edge[end] for end in (("from", "to") if "to" in edge else ("source", "target"))]
        tail, head, *_ = edge + type(edge)()
        graph.add(0, str(tail), str(head))
    if strays := sorted({"None", "nan", "inf", "N/A", ""}.intersection(graph.index)):
        raise InputError(f"{quoted(strays[0])} stands where a vertex should")
    return graph.build(all_differ=True)


def read_json_pairs(source: Source) -> list[Problem]:
    """An array of edges, each of which may have a weight."""
    rows = _rows(source) if source.data else []
    widths = set(map(len, rows))
    has_weights = widths == {3} and (source.read_as or is_edge_list(rows))
    if (widths != {2} and not has_weights) or {".", "#", "_"}.intersection(chain(*rows)):
        return []
    return [Problem(source.name, _node_link_graph({"edges": rows}, "edges", source))]


def _rows(source: Source) -> list[list[str]]:
    """The words of each inner array, or else of each line that has any."""
    if isinstance(data := source.data, list | tuple):
        is_table = all(isinstance(row, list | tuple) for row in data)
        return [[str(word) for word in row] for row in data] if is_table else []
    if re.search(r"(?<!\w)\.|-\d", _COMMENT.sub("", source.text[:_HEAD])):
        return []  # a drawing
    text = re.sub(r"\A[^=\n]*=|\barray\(", "", _COMMENT.sub("", source.text))
    lines = re.split(r"\n|(?<=[\]}]),? *(?=[\[{])", text)
    return [words for line in lines if (words := _words(line))]


def _words(text: str) -> list[str]:
    return [word.strip("\"'") for word in re.findall(_NAME, text)]


def _one_way(lists: _Lists) -> list[tuple[str, str]]:
    arcs = {(u, v) for u, row in lists.items() for v in row}
    return [(u, v) for u, row in lists.items() for v in row if (v, u) not in arcs]


def _graph(lists: _Lists, source: Source) -> NumberedGraph:
    index = {v: at for at, v in enumerate(dict.fromkeys(chain(lists, *lists.values())))}
    arcs = [(u, v) for u, row in lists.items() for v in row]
    one_way = _one_way(lists)
    is_listed_once = len({index[u] < index[v] for u, v in arcs if u != v}) == 1
    directed = source.directed or bool(one_way and ("->" in source.text or not is_listed_once))
    if directed and not source.directed and (len(index) > len(lists) or not source.read_as):
        u, v = map(quoted, one_way[0])
        raise InputError(
            f"as adjacency lists, {u} has the neighbour {v}, but not {v} the neighbour {u}: "
            "give --directed if these are arcs, or --read-as edges if each line is one edge; "
            "or is the file cut short?"
        )
    graph = GraphBuilder(directed, index)
    for u, v in arcs:
        graph.add(0, u, v)
    return graph.build()
