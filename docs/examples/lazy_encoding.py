"""A lazy encoding: subtours are ruled out only as they appear. See docs/own-encoding.md."""

from collections.abc import Callable

from models import Edges, Formula, Graph, Run, cnf_model


@cnf_model(lazy=True)
def lazy_encoding(cnf: Formula, graph: Graph, run: Run) -> Edges:
    """Two edges at each vertex; then, for each subtour, some edge must leave it."""
    edges = cnf.cycle_edges(graph)
    cuts = 0

    def cut_subtours(value: Callable[[int], int]) -> None:
        nonlocal cuts
        cycles = edges.cycles(value)
        if len(cycles) > 1:
            cnf.extend(edges.leaving(cycle) for cycle in cycles)
            cuts += len(cycles)
        run.record(cuts=cuts)

    cnf.refine(cut_subtours)
    return edges
