"""GraphML, as NetworkX, yEd and Gephi write it. A vertex is called by its id."""

import re
import warnings

from models.errors import InputError
from models.formats.source import Source, from_networkx, mixed_directions
from models.formats.text_files import numbered_matches, quoted
from models.problem.problem import Problem

_NAMESPACE = "http://graphml.graphdrawing.org/xmlns"
_REFUSED = {
    r"<!ENTITY": "XML entities are not read, since they can expand without end",
    r"<hyperedge\b": "a tour cannot take a hyperedge",
    r"(?<=</data>)\s*<graph\b|<node\b[^<>]*[^/]>\s*<graph\b": "a node holds a graph: ungroup it",
    r'<edge\b(?:(?![^<>]*\bsource\s*=)|(?![^<>]*\btarget\s*=))(?=[^<>"]*(?:"[^<>"]*"[^<>"]*)*>)': (
        "an edge needs a source and a target"
    ),
}


def read(source: Source) -> list[Problem]:
    text = source.text
    if "<graphml" not in text:
        return []
    from networkx import NetworkXError
    from networkx.readwrite.graphml import GraphMLReader

    for pattern, cause in _REFUSED.items():
        for line, _ in numbered_matches(re.compile(pattern), text):
            raise InputError(f"line {line}: {cause}")
    try:
        with warnings.catch_warnings(action="ignore"):  # about data and ports, which are not used
            graphs = list(GraphMLReader()(string=_standard(text, source.directed)))
    except SyntaxError as error:
        raise InputError(f"the XML is damaged or cut short: {error}") from None
    except (NetworkXError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"this GraphML cannot be read: {error}") from None
    if not graphs:
        raise InputError("this GraphML holds no graph")
    if 0 < len(re.findall(r"<node\b", text)) < sum(map(len, graphs)):
        _refuse_unknown_ends(text)
    return source.problems([from_networkx(graph) for graph in graphs])


def _refuse_unknown_ends(text: str) -> None:
    """NetworkX would add such a vertex, and with it take away every tour."""
    ids = {found[2] for found in re.finditer(r"""\sid\s*=\s*(["'])(.*?)\1""", text)}
    ends = re.compile(r"""\s(?:source|target)\s*=\s*(["'])(.*?)\1""")
    for line, end in numbered_matches(ends, text):
        if end[2] not in ids:
            raise InputError(f"line {line}: {quoted(end[2])} is not a node")


def _standard(text: str, directed: bool) -> str:
    """NetworkX needs the namespace, and takes direction from the graph alone."""
    own = list(numbered_matches(re.compile(r"""\s(?:directed=["']true|type=["']directed)"""), text))
    edges = len(re.findall(r"<edge\b", text))
    by_default = re.search(r"""edgedefault=["']directed""", text)
    other = re.compile(r"""\s(?:directed=["']false|type=["']undirected)""")
    odd = list(numbered_matches(other, text)) if by_default else own
    if 0 < len(odd) < edges and not directed:
        raise mixed_directions(odd[0][0])
    if odd or directed:
        default = "directed" if directed or not by_default else "undirected"
        text = re.sub(r"""\s(?:edgedefault|directed)=["']\w+["']""", "", text)
        text = re.sub(r"<graph\b", f'<graph edgedefault="{default}"', text)
    text = re.sub(r"<\?xml[^<>]*>", "", text)
    return text if "xmlns=" in text else text.replace("<graphml", f'<graphml xmlns="{_NAMESPACE}"')
