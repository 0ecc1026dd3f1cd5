"""Degree constraints alone, with cuts added when subtours appear."""

from collections.abc import Iterator

from models import Graph, Run, tour_model


@tour_model(takes="graph", exact=True, lazy=True, imports=("models._lazy.loop",))
def sat_lazy(graph: Graph, run: Run, merge: bool = True) -> Iterator[list[int]]:
    """The tuned path: edge variables, with cuts added only when subtours appear."""
    from models._lazy.loop import hamiltonian_cycles

    return hamiltonian_cycles(graph, run, merge)
