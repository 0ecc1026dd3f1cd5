"""An encoding with a bug, for `python -m runners.check` to find. See docs/own-encoding.md."""

from models import Arcs, Formula, Graph, cnf_model


@cnf_model
def faulty_encoding(cnf: Formula, graph: Graph) -> Arcs:
    """Each vertex is left once and entered once. Nothing excludes subtours."""
    return cnf.successor_arcs(graph)
