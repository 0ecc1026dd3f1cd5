"""CP-SAT's circuit constraint.

Variables    arc[u, v]: the cycle goes from u to v
Constraints  circuit: the chosen arcs form one cycle through all vertices
Size         2m variables and one constraint

An open tour is a circuit through a dummy vertex, which the reduction has added to the graph.
"""

from models import Arcs, CpSat, Graph, cpsat_model


@cpsat_model
def cpsat_circuit(cp: CpSat, graph: Graph) -> Arcs:
    """CP-SAT's circuit constraint; a path goes through a dummy node."""
    arcs = cp.arc_variables(graph)
    with cp.family("circuit"):
        if all(graph.neighbours):
            cp.add_circuit([(u, v, arc) for (u, v), arc in arcs.items()])
        else:
            # add_circuit would ignore a vertex that has no arcs.
            cp.add_bool_or([])
    return arcs
