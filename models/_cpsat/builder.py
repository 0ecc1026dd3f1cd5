"""A CP-SAT model under construction, with the parts that most encodings share."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any

from models._problems.graph import Graph
from models._tour_variables import Arcs


class CpSat:
    """Has every method of OR-Tools' `CpModel`, which is `model`, and a few more."""

    def __init__(self, dropped: Collection[str] = ()) -> None:
        from ortools.sat.python.cp_model import CpModel

        self.model: Any = CpModel()
        self.families: list[str] = []
        self.breaks_symmetry = False
        self._dropped = dropped

    def __getattr__(self, name: str) -> Any:
        return getattr(self.model, name)

    @contextmanager
    def family(self, name: str) -> Iterator[None]:
        """Names the constraints that are added inside, so that a test can leave them out."""
        if name not in self.families:
            self.families.append(name)
        constraints = self.model.proto.constraints
        first = len(constraints)
        yield
        if name in self._dropped:
            for index in range(first, len(constraints)):
                constraints[index].copy_from(type(constraints[index])())

    def arc_variables(self, graph: Graph) -> Arcs:
        """A variable for each arc, without constraints."""
        new_variable = self.model.new_bool_var
        return Arcs(graph.n, {arc: new_variable("") for arc in graph.arcs})

    def successor_arcs(self, graph: Graph) -> Arcs:
        """A variable for each arc, such that each vertex is left once and entered once."""
        arcs = self.arc_variables(graph)
        with self.family("one successor"):
            for u, others in enumerate(graph.neighbours):
                self.model.add_exactly_one(arcs[u, v] for v in others)
        with self.family("one predecessor"):
            for v, others in enumerate(graph.neighbours):
                self.model.add_exactly_one(arcs[u, v] for u in others)
        return arcs
