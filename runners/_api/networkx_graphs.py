"""A NetworkX graph as a problem that answers in the graph's own labels."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol, runtime_checkable

from models.formats.source import from_networkx
from models.problem.graph import Ints
from models.problem.layouts import NumberedGraph
from models.problem.problem import Problem


@runtime_checkable
class NetworkXGraph(Protocol):
    """Knows a graph without importing NetworkX."""

    def is_directed(self) -> bool: ...

    def is_multigraph(self) -> bool: ...


@dataclass(frozen=True, eq=False)
class _LabelledGraph(NumberedGraph):
    nodes: Mapping[int, Any] = field(default_factory=dict)

    def known_as(self, numbers: Ints) -> list[Any]:
        return [self.nodes[number] for number in numbers.tolist()]

    def __reduce__(self) -> tuple[Any, ...]:
        # A label may be any object, and a run needs only its name.
        return NumberedGraph, (self.numbers, self.edges, self.directed, self.names)


def networkx_problem(graph: Any) -> Problem:
    plain = from_networkx(graph)
    numbers = range(plain.n) if plain.names else (int(float(str(node))) for node in graph)
    nodes = dict(zip(numbers, graph, strict=True))
    layout = _LabelledGraph(plain.numbers, plain.edges, plain.directed, plain.names, (), nodes)
    return Problem(" ".join(str(graph.name or "graph").split()), layout)
