"""Degree constraints, and a propagator that keeps subtours out during one SAT search.

Variables    edge[u, v]: the cycle joins u and v
Constraints  two edges: each vertex has exactly two
             closing edges (ahead=on): an edge that would close a short path is false, and the
                 path is the reason
             cuts: if a subtour closes all the same, an edge leaves its vertices
Size         m variables and 2n cardinality constraints, before the propagator's clauses
Source       the interface: Fazekas and others, SAT 2023, doi:10.4230/LIPIcs.SAT.2023.8
"""

from collections.abc import Iterator
from typing import Annotated, Any, NamedTuple

from models import Edges, Formula, Graph, InputError, Run, cnf_model


def _needs_cadical(options: dict[str, Any]) -> None:
    if options["command"] or options["solver"] != "cadical195":
        raise InputError("its propagator works with solver=cadical195 alone")


@cnf_model(lazy=True, validate=_needs_cadical, statistics=("cuts",))
def sat_propagator(
    cnf: Formula,
    graph: Graph,
    run: Run,
    ahead: Annotated[bool, "rule out the edge that would close a path, before it is chosen"] = True,
) -> Edges:
    """One SAT search, in which a propagator forbids each subtour as it closes.

    A variable for each edge says that the tour takes it, and each vertex has two. The solver tells
    a propagator of every edge that it chooses or takes back. That follows the paths which they
    form, and rules out any edge that would close one before it holds all vertices.
    """
    edges = cnf.cycle_edges(graph)
    cnf.attach(NoSubtours(edges, run, ahead), edges.values())
    return edges


class Path(NamedTuple):
    """`joint` is its newest edge, which joined the two `parts`. A lone vertex has neither."""

    ends: tuple[int, int]
    size: int
    joint: int = 0
    parts: tuple["Path", ...] = ()

    def pieces(self) -> Iterator["Path"]:
        """Itself, its parts, theirs, and so on."""
        waiting = [self]
        for path in waiting:
            waiting += path.parts
        return iter(waiting)


class NoSubtours:
    """The callbacks are those of `pysat.engines.Propagator`."""

    def __init__(self, edges: Edges, run: Run, ahead: bool) -> None:
        self._edges, self._run, self._ahead = edges, run, ahead
        self._pair_of = {edge: pair for pair, edge in edges.items()}
        self._edge_of = {**edges, **{(v, u): edge for (u, v), edge in edges.items()}}
        # The path that ends at each vertex, or None if the vertex has its two edges.
        self._path_at: list[Path | None] = [Path((v, v), 1) for v in range(edges.n)]
        # Each chosen edge in turn, with the paths that it joined, and where each level begins.
        self._trail: dict[int, tuple[Path, ...]] = {}
        self._levels: list[int] = []
        self._fixed: set[int] = set()
        self._implied: list[int] = []
        self._reasons: dict[int, Path] = {}
        self._cuts: list[list[int]] = []
        self._cut_count = 0
        run.record(cuts=0)

    def on_assignment(self, literal: int, fixed: bool = False) -> None:
        if literal > 0:
            if fixed:
                self._fixed.add(literal)
            if literal not in self._trail:
                self._trail[literal] = self._join(literal)

    def _join(self, edge: int) -> tuple[Path, ...]:
        (u, v), path_at = self._pair_of[edge], self._path_at
        one, other = path_at[u], path_at[v]
        if one is None or other is None:
            # A third edge at a vertex: the solver is about to see that conflict itself.
            return ()
        if one is other:
            if one.size < self._edges.n:
                self._cut([piece.ends[0] for piece in one.pieces() if not piece.parts])
            return ()
        ends = sum(one.ends) - u, sum(other.ends) - v
        path = Path(ends, one.size + other.size, edge, (one, other))
        path_at[u] = path_at[v] = None
        path_at[ends[0]] = path_at[ends[1]] = path
        if self._ahead and 2 < path.size < self._edges.n and ends in self._edge_of:
            closing = self._edge_of[ends]
            self._implied.append(-closing)
            self._reasons[-closing] = path
        return path.parts

    def _cut(self, subtour: list[int]) -> None:
        self._cuts.append(self._edges.leaving(subtour))
        self._cut_count += 1
        self._run.record(cuts=self._cut_count)

    def on_new_level(self) -> None:
        self._levels.append(len(self._trail))

    def on_backtrack(self, to: int) -> None:
        if to >= len(self._levels):
            return
        kept, undone = self._levels[to], []
        del self._levels[to:]
        self._implied.clear()
        while len(self._trail) > kept:
            edge, parts = self._trail.popitem()
            undone.append(edge)
            for path in parts:
                self._path_at[path.ends[0]] = self._path_at[path.ends[1]] = path
        # The solver may fix an edge for good at any level, and tells of that only once.
        for edge in self._fixed.intersection(undone):
            self.on_assignment(edge)

    def propagate(self) -> list[int]:
        implied, self._implied = self._implied, []
        return implied

    def provide_reason(self, literal: int) -> list[int]:
        return [literal, *(-path.joint for path in self._reasons[literal].pieces() if path.parts)]

    def check_model(self, literals: list[int]) -> bool:
        """It owes nothing to the paths, so no subtour can pass."""
        subtours = self._edges.cycles(set(literals).__contains__)
        if len(subtours) > 1:
            self._cut(min(subtours, key=len))
        return len(subtours) == 1

    def has_clause(self) -> bool:
        return bool(self._cuts)

    def add_clause(self) -> list[int]:
        return self._cuts.pop()

    def decide(self) -> int:
        return 0
