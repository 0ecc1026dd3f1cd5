"""What the reader of a problem is given, and what the readers of graphs share."""

import ast
import json
import re
import warnings
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from models.errors import InputError, InputWarning
from models.problem.graph import MAX_VERTICES, Ints
from models.problem.layouts import KNIGHT, NumberedGraph, Piece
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


def vertex_count(word: str, line_number: int) -> int:
    """Checks a header's claim before anything of that size is allocated."""
    if not word.isdecimal():
        raise InputError(f"line {line_number}: the number of vertices is not a whole number")
    if len(word) > 18 or int(word) > MAX_VERTICES:
        raise InputError(
            f"line {line_number}: the graph is too large: the limit is {MAX_VERTICES:,} vertices"
        )
    if int(word) == 0:
        raise InputError(f"line {line_number}: the graph has no vertices")
    return int(word)


def vertex_number(word: str, n: int, line_number: int) -> int:
    """0 passes here, since a file may count from 0."""
    if word.isdecimal() and len(word) <= 18 and (number := int(word)) <= n:
        return number
    raise InputError(
        f"line {line_number}: {word[:20]!r} is not a vertex: the header says that there are {n}"
    )


def numbers_up_to(n: int, named: Iterable[str]) -> list[str]:
    """The vertices of a graph that is said to have n. They count from 1, unless 0 is named."""
    first = int("0" not in named)
    return list(map(str, range(first, first + vertex_count(str(n), 1))))


def numbered_graph(n: int, ends: Ints, directed: bool) -> NumberedGraph:
    """`ends` holds both ends of each edge in turn. They count from 1, unless one of them is 0."""
    first = int(ends.min(initial=1))
    if first == 0 and ends.max() == n:
        raise InputError(
            f"the edges name both vertex 0 and vertex {n}, but the header says that there are {n}"
        )
    numbers = np.arange(first, first + n, dtype=np.int32)
    return NumberedGraph(numbers, ends.reshape(-1, 2) - first, directed)


def named_graph(
    names: list[str], ends: Sequence[int], directed: bool, all_differ: bool = False
) -> NumberedGraph:
    """`ends` holds places in `names`. Names that are all whole numbers are the vertices' numbers.

    7, 07 and 7.0 are then one vertex, unless the names are known to `all_differ`.
    """
    if not 0 < len(names) <= MAX_VERTICES:
        raise InputError(f"a graph must have 1 to {MAX_VERTICES:,} vertices, not {len(names):,}")
    edges = np.array(ends, dtype=np.int32).reshape(-1, 2)
    if all(map(_NUMBER.fullmatch, names)):
        values = np.array(list(map(float, names)))
        if (values < 1e9).all() and not (values % 1).any():
            numbers, vertex = np.unique(values.astype(np.int32), return_inverse=True)
            if len(numbers) == len(names) or not all_differ:
                return NumberedGraph(numbers, vertex.astype(np.int32)[edges], directed)
    return NumberedGraph(np.arange(len(names), dtype=np.int32), edges, directed, tuple(names))


def from_networkx(graph: Any) -> NumberedGraph:
    index = {node: place for place, node in enumerate(graph)}
    ends = [index[node] for edge in graph.edges() for node in edge]
    names = list(map(str, index))
    first = {name: place for place, name in reversed(list(enumerate(names)))}
    names = [name if first[name] == at else f"{name} ({at})" for at, name in enumerate(names)]
    return named_graph(names, ends, graph.is_directed(), all_differ=True)


def check_edge_count(graph: NumberedGraph, promised: int) -> None:
    # Files that list each edge in both directions differ on whether it then counts twice.
    listed = len(graph.edges)
    if promised != listed and promised != len(graph.build_graph().edge_array):
        hint = ": is it cut short?" if listed < promised else ""
        raise InputError(f"the header promises {promised} edges, and the file holds {listed}{hint}")


def mixed_directions(line: int) -> InputError:
    return InputError(
        f"line {line}: some edges have a direction and some have none; "
        "write each edge as two arcs, or give --directed if all are arcs"
    )
