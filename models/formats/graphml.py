"""GraphML, as NetworkX, yEd and Gephi write it. A vertex is called by its id."""

import re
from xml.etree import ElementTree

from models.errors import InputError
from models.formats.source import GraphBuilder, Source
from models.formats.text_files import quoted
from models.problem.layouts import NumberedGraph
from models.problem.problem import Problem

_BOOLEANS = {"true": True, "1": True, "false": False, "0": False}


def read(source: Source) -> list[Problem]:
    if not re.search(r"<(?:\w+:)?graphml", source.text):
        return []
    if "<!ENTITY" in source.text:
        raise InputError("XML entities are not read")
    try:
        # The text is decoded already, whatever its declaration says.
        root = ElementTree.fromstring(re.sub(r"\A(\s*)<\?xml[^<>]*>", r"\1", source.text))
        graphs = [_graph(graph, source.directed) for graph in root.findall("{*}graph")]
    except ElementTree.ParseError as error:
        raise InputError(f"the XML is damaged or cut short: {error}") from None
    except KeyError as error:
        raise InputError(f"a node or an edge has no {error}") from None
    if not graphs:
        raise InputError("this GraphML holds no graph")
    return source.problems(graphs)


def _graph(element: ElementTree.Element, directed: bool) -> NumberedGraph:
    if element.findall("{*}node/{*}graph") or element.findall("{*}hyperedge"):
        raise InputError("a tour cannot take a hyperedge, or a group of nodes: ungroup it")
    graph = GraphBuilder(directed, (node.attrib["id"] for node in element.findall("{*}node")))
    for edge in element.findall("{*}edge"):
        kind = edge.get("type")  # as Gephi has it
        kind = kind if kind in ("directed", "undirected") else element.get("edgedefault")
        said = edge.get("directed", str(kind == "directed")).strip().lower()
        if said not in _BOOLEANS:
            raise InputError(f"directed={quoted(said)} is neither true nor false")
        graph.add(0, edge.attrib["source"], edge.attrib["target"], _BOOLEANS[said])
    return graph.build(all_differ=True)
