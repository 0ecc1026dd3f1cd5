"""A CNF formula under construction, with the parts that most encodings share."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager

from models._problems.graph import Graph
from models._sat.at_most_one import AT_MOST_ONE
from models._tour_variables import Arcs, Value


class Formula:
    """Variables are 1, 2, 3, ...; a literal is a variable or its negative, as in DIMACS."""

    def __init__(self, amo: str = "auto", dropped: Collection[str] = ()) -> None:
        self.top = 0
        self.clauses: list[list[int]] = []
        self.families: list[str] = []
        self.refinement: Callable[[Value], object] | None = None
        self.breaks_symmetry = False
        self._at_most_one = AT_MOST_ONE[amo]
        self._dropped = dropped

    def variable(self) -> int:
        self.top += 1
        return self.top

    def variables(self, count: int) -> list[int]:
        self.top += count
        return list(range(self.top - count + 1, self.top + 1))

    def add(self, clause: Iterable[int]) -> None:
        self.clauses.append(list(clause))

    def extend(self, clauses: Iterable[list[int]]) -> None:
        self.clauses.extend(clauses)

    def at_most_one(self, literals: Sequence[int]) -> None:
        """In the encoding that the model's `amo` option names."""
        if len(literals) > 1:
            self.extend(self._at_most_one(literals, self.variable))

    def exactly_one(self, literals: Sequence[int]) -> None:
        self.add(literals)
        self.at_most_one(literals)

    @contextmanager
    def family(self, name: str) -> Iterator[None]:
        """Names the clauses that are added inside, so that a test can leave them out."""
        if name not in self.families:
            self.families.append(name)
        first = len(self.clauses)
        yield
        if name in self._dropped:
            del self.clauses[first:]

    def successor_arcs(self, graph: Graph) -> Arcs:
        """A variable for each arc, such that each vertex is left once and entered once."""
        variables = self.variables(len(graph.arcs))
        arcs = Arcs(graph.n, dict(zip(graph.arcs, variables, strict=True)))
        with self.family("one successor"):
            for u, others in enumerate(graph.neighbours):
                self.exactly_one([arcs[u, v] for v in others])
        with self.family("one predecessor"):
            for v, others in enumerate(graph.neighbours):
                self.exactly_one([arcs[u, v] for u in others])
        return arcs

    def refine(self, step: Callable[[Value], object]) -> None:
        """Has `step(value)` called after each assignment. If it adds clauses, solving goes on."""
        self.refinement = step
