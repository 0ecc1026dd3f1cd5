"""What the reader of a problem is given, and what the readers of graphs share."""

import ast
import json
import re
import warnings
from array import array
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from models.errors import InputError, InputWarning
from models.formats.text_files import quoted
from models.problem.graph import MAX_VERTICES, Ints
from models.problem.layouts import KNIGHT, NumberedGraph, Piece, parse_piece
from models.problem.problem import Problem

_NUMBER = re.compile(r"\d{1,30}(?:\.\d*)?(?:[eE]\+\d\d)?")


@dataclass(frozen=True)
class ProblemOptions:
    """The options of a PROBLEM, as typed. None leaves the choice to the problem."""

    closed: bool | None = None
    start: str | None = None
    end: str | None = None
    one_based: bool = False
    piece: str | None = None
    hole: str | None = None
    symmetry: str | None = None
    uncrossed: bool | None = None
    minimise: str | None = None
    longest: bool | None = None
    directed: bool = False
    read_as: str | None = None

    def leaper(self) -> Piece:
        return KNIGHT if self.piece is None else parse_piece(self.piece)


@dataclass(frozen=True)
class Source:
    """A file's text and name, and the options that say how to read it."""

    text: str
    name: str
    piece: Piece = KNIGHT
    hole: str | None = None
    directed: bool = False
    read_as: str | None = None

    @cached_property
    def data(self) -> Any:
        """The text as JSON or as a Python literal, or None. `{"graph": ...}` is what it holds."""
        before = r"(?:\s*+(?://|# |```).*+)*+\s*+(?:[\w ]+= *)?(?=[\[{(])"  # comments, and a name
        if not (start := re.match(before, self.text)):
            return None
        text, data = self.text[start.end() :].rstrip(";` \n"), None
        text = re.sub(r"(?m)^ *//.*", "", text)
        as_arrays = text.translate(str.maketrans("{}", "[]"))  # as C and Mathematica have them
        for parse, form in (json.loads, text), (json.loads, as_arrays), (ast.literal_eval, text):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                data = data or parse(form)
        if data is None and len(re.findall(r"[\[{]", text)) > len(re.findall(r"[\]}]", text)):
            raise InputError("line 1: this bracket is never closed: is the file cut short?")
        if isinstance(data, dict) and not {"edges", "links"} & data.keys():
            held = [value for value in data.values() if isinstance(value, list | dict)]
            return held[0] if len(held) == 1 else data
        return data

    def problems(self, graphs: list[NumberedGraph]) -> list[Problem]:
        """Several graphs in one file are called `name#1`, `name#2`, and so on."""
        if len(graphs) == 1:
            return [Problem(self.name, graphs[0])]
        return [Problem(f"{self.name}#{number}", graph) for number, graph in enumerate(graphs, 1)]

    def warn(self, message: str) -> None:
        warnings.warn(f"{self.name}: {message}", InputWarning, stacklevel=2)


def cleaned(text: str) -> str:
    """The text without remarks after # or %, and with spaces for a spreadsheet's separators."""
    return re.sub(r"[#%].*", "", text).translate(str.maketrans(',;|"', "    "))


def vertex_count(word: str, line: int) -> int:
    """Checks a header's claim before anything of that size is allocated."""
    if not word.isdecimal():
        raise _fault(line, "the number of vertices is not a whole number")
    if len(word) > 18 or int(word) > MAX_VERTICES:
        raise _fault(line, f"the graph is too large: the limit is {MAX_VERTICES:,} vertices")
    if int(word) == 0:
        raise _fault(line, "the graph has no vertices")
    return int(word)


class GraphBuilder:
    """Collects a file's edges, and holds them to its list of vertices and to its header.

    Each fact comes with its line, or with 0 if it has none. If `directed`, every edge is an arc.
    """

    def __init__(self, directed: bool, vertices: Iterable[str] = ()) -> None:
        self.directed = directed
        self.index = {name: at for at, name in enumerate(dict.fromkeys(vertices))}
        self.first_lines = array("i", [0]) * len(self.index)  # of each vertex
        self.ends = array("i")  # both ends of each edge, as places in `index`
        self.vertex_counts: list[tuple[int, str]] = []
        self.edge_counts: list[tuple[int, str]] = []
        self._listed = len(self.index)
        self._kinds: dict[bool, int] = {}  # the first line of an arc, and of an edge

    def add(self, line: int, tail: str, head: str, is_arc: bool = False) -> None:
        for name in (tail, head):
            if name not in self.index:
                if self._listed:
                    raise _fault(line, f"{quoted(name)} is not a node")
                self.index[name] = len(self.index)
                self.first_lines.append(line)
            self.ends.append(self.index[name])
        self._kinds.setdefault(is_arc, line)

    def build(self, all_differ: bool = False) -> NumberedGraph:
        """Names that are all whole numbers are the vertices' numbers.

        7, 07 and 7.0 are then one vertex, unless the names are known to `all_differ`.
        """
        if len(self._kinds) > 1 and not self.directed:
            raise _fault(
                max(self._kinds.values()),
                "some edges have a direction and some have none; "
                "write each edge as two arcs, or give --directed if all are arcs",
            )
        names, edges = tuple(self.index), np.array(self.ends, np.int32).reshape(-1, 2)
        numbers: Ints = np.arange(len(names))
        if all(map(_NUMBER.fullmatch, names)):
            values = np.array(list(map(float, names)))
            is_whole = (values < 1e9).all() and not (values % 1).any()
            if is_whole and not (all_differ and len(set(values)) < len(names)):
                numbers, names = self._numbers(values), ()
                edges = np.searchsorted(numbers, values).astype(np.int32)[edges]
        for line, count in self.vertex_counts:
            if vertex_count(count, line) != len(numbers):
                raise _fault(line, f"it says {count} vertices, and the file has {len(numbers)}")
        vertex_count(str(len(numbers)), 0)
        directed = self.directed or True in self._kinds
        graph = NumberedGraph(numbers.astype(np.int32), edges, directed, names)
        for line, count in self.edge_counts:
            # Files that list each edge in both directions differ on whether it then counts twice.
            promised = int(count[:30])
            if promised != len(edges) and promised != len(graph.build_graph().edge_array):
                hint = ": is it cut short?" if len(edges) < promised else ""
                holds = f"the file holds {len(edges)}{hint}"
                raise _fault(line, f"the header promises {promised} edges, and {holds}")
        return graph

    def _numbers(self, values: Ints) -> Ints:
        """Under a header that promises N, the vertices are 1 to N, or from 0 if an edge names 0."""
        if self._listed or not self.vertex_counts:
            return np.unique(values)
        line, count = self.vertex_counts[0]
        n, first = vertex_count(count, line), int(0 not in values)
        for at in np.flatnonzero(values >= first + n):
            cause = f"the header says that there are {n}, and they count from {first}"
            raise _fault(self.first_lines[at], f"'{values[at]:.0f}' is not a vertex: {cause}")
        return np.arange(first, first + n)


def _fault(line: int, cause: str) -> InputError:
    return InputError(f"line {line}: {cause}" if line else cause)


def from_networkx(graph: Any) -> NumberedGraph:
    first = {str(node): node for node in reversed(list(graph))}
    names = {v: str(v) if first[str(v)] == v else f"{v} ({at})" for at, v in enumerate(graph)}
    builder = GraphBuilder(graph.is_directed(), names.values())
    for tail, head in graph.edges():
        builder.add(0, names[tail], names[head])
    return builder.build(all_differ=True)
