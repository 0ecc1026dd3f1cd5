"""GraphML, as NetworkX, yEd and Gephi write it. A vertex is called by its id."""

import re
from dataclasses import dataclass, field
from xml.parsers import expat

from models.errors import InputError
from models.formats.source import Source, mixed_directions, named_graph
from models.formats.text_files import quoted
from models.problem.layouts import NumberedGraph
from models.problem.problem import Problem

_BOOLEANS = {"true": True, "1": True, "false": False, "0": False}
_KINDS = {"directed": True, "undirected": False}


@dataclass
class _GraphElement:
    directed: bool
    nodes: dict[str, int] = field(default_factory=dict)
    ends: list[tuple[int, str]] = field(default_factory=list)  # each with its line
    directions: dict[bool, int] = field(default_factory=dict)  # the first line of each kind


def read(source: Source) -> list[Problem]:
    if not re.search(r"<(?:\w+:)?graphml", source.text):
        return []
    parser = expat.ParserCreate()
    graphs: list[_GraphElement] = []
    path: list[str] = []

    def refuse(cause: str) -> None:
        raise InputError(f"line {parser.CurrentLineNumber}: {cause}")

    def begin(tag: str, attributes: dict[str, str]) -> None:
        path.append(tag := tag.rpartition(":")[2])
        if "data" in path or "key" in path:
            return  # they may hold any XML
        if tag == "graph" and "graph" in path[:-1]:
            refuse("a node holds a graph: ungroup it")
        elif tag == "graph":
            graphs.append(_GraphElement(attributes.get("edgedefault") == "directed"))
        elif tag == "hyperedge":
            refuse("a tour cannot take a hyperedge")
        elif path[-2:] == ["graph", "node"]:
            graphs[-1].nodes.setdefault(attributes["id"], len(graphs[-1].nodes))
        elif path[-2:] == ["graph", "edge"]:
            graph, line = graphs[-1], parser.CurrentLineNumber
            graph.ends += [(line, attributes["source"]), (line, attributes["target"])]
            said = attributes.get("directed", "").strip().lower()
            if said and said not in _BOOLEANS:
                refuse(f"directed={quoted(said)} is neither true nor false")
            usual = _KINDS.get(attributes.get("type", ""), graph.directed)  # as Gephi has it
            graph.directions.setdefault(_BOOLEANS.get(said, usual), line)

    parser.StartElementHandler = begin
    parser.EndElementHandler = lambda _: path.pop()
    parser.EntityDeclHandler = lambda *_: refuse("XML entities are not read")
    try:
        parser.Parse(re.sub(r"\A(\s*)<\?xml[^<>]*>", r"\1", source.text), True)
    except expat.ExpatError as error:
        raise InputError(f"the XML is damaged or cut short: {error}") from None
    except KeyError as error:
        refuse(f"this {path[-1]} has no {error}")
    if not graphs:
        raise InputError("this GraphML holds no graph")
    return source.problems([_graph(graph, source.directed) for graph in graphs])


def _graph(graph: _GraphElement, directed: bool) -> NumberedGraph:
    if len(graph.directions) > 1 and not directed:
        raise mixed_directions(graph.directions[not graph.directed])
    index = graph.nodes or {v: at for at, v in enumerate(dict.fromkeys(v for _, v in graph.ends))}
    for line, end in graph.ends:
        if end not in index:
            raise InputError(f"line {line}: {quoted(end)} is not a node")
    directed = directed or next(iter(graph.directions), graph.directed)
    return named_graph(list(index), [index[v] for _, v in graph.ends], directed, all_differ=True)
