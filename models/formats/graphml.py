"""GraphML, as NetworkX, yEd and Gephi write it. A vertex is called by its id."""

import re
from xml.parsers import expat

from models.errors import InputError
from models.formats.source import GraphBuilder, Source
from models.formats.text_files import quoted
from models.problem.layouts import NumberedGraph
from models.problem.problem import Problem

_BOOLEANS = {"true": True, "1": True, "false": False, "0": False}
_KINDS = {"directed": True, "undirected": False}


def read(source: Source) -> list[Problem]:
    if not re.search(r"<(?:\w+:)?graphml", source.text):
        return []
    parser = expat.ParserCreate()
    graphs: list[NumberedGraph] = []
    path: list[str] = []
    # Of the graph that is being read. An edge may come before its nodes.
    nodes: list[str] = []
    edges: list[tuple[int, str, str, bool]] = []
    has_arcs = False

    def refuse(cause: str) -> None:
        raise InputError(f"line {parser.CurrentLineNumber}: {cause}")

    def begin(tag: str, attributes: dict[str, str]) -> None:
        nonlocal has_arcs
        path.append(tag := tag.rpartition(":")[2])
        if "data" in path or "key" in path:
            return  # they may hold any XML
        if tag == "graph" and "graph" in path[:-1]:
            refuse("a node holds a graph: ungroup it")
        elif tag == "graph":
            has_arcs = attributes.get("edgedefault") == "directed"
        elif tag == "hyperedge":
            refuse("a tour cannot take a hyperedge")
        elif path[-2:] == ["graph", "node"]:
            nodes.append(attributes["id"])
        elif path[-2:] == ["graph", "edge"]:
            said = attributes.get("directed", "").strip().lower()
            if said and said not in _BOOLEANS:
                refuse(f"directed={quoted(said)} is neither true nor false")
            usual = _KINDS.get(attributes.get("type", ""), has_arcs)  # as Gephi has it
            tail, head = attributes["source"], attributes["target"]
            edges.append((parser.CurrentLineNumber, tail, head, _BOOLEANS.get(said, usual)))

    def end(_: str) -> None:
        if path.pop() == "graph" and "data" not in path and "key" not in path:
            graph = GraphBuilder(source.directed, nodes)
            for edge in edges:
                graph.add(*edge)
            graphs.append(graph.build(all_differ=True))
            del nodes[:], edges[:]

    parser.StartElementHandler = begin
    parser.EndElementHandler = end
    parser.EntityDeclHandler = lambda *_: refuse("XML entities are not read")
    try:
        parser.Parse(re.sub(r"\A(\s*)<\?xml[^<>]*>", r"\1", source.text), True)
    except expat.ExpatError as error:
        raise InputError(f"the XML is damaged or cut short: {error}") from None
    except KeyError as error:
        refuse(f"this {path[-1]} has no {error}")
    if not graphs:
        raise InputError("this GraphML holds no graph")
    return source.problems(graphs)
