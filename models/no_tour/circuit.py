"""A problem as a certificate sees it: a cycle through every vertex, with required edges.

An open tour is closed through one more vertex, n, which is joined to all the others. The start
and the end are then required edges. Unlike the models' reduction, this is part of a stored format.
"""

from collections.abc import Iterator

import numpy as np

from models.problem.graph import Graph, Ints
from models.problem.problem import Problem


def given_ends(problem: Problem) -> list[int]:
    return [vertex for vertex in (problem.start, problem.end) if vertex is not None]


class Circuit:
    def __init__(self, problem: Problem) -> None:
        self.n = n = problem.n
        edges, ends = problem.graph.edge_array, given_ends(problem)
        required = [*problem.required_edges, *problem.required_moves]
        if not problem.closed:
            edges = np.concatenate([edges, np.column_stack([np.arange(n), np.full(n, n)])])
            required += [(vertex, n) for vertex in ends]
        elif len(ends) == 2:
            required.append((ends[0], ends[1]))
        self.graph = Graph.from_edges(n + (not problem.closed), edges)
        self.required = sorted({(min(edge), max(edge)) for edge in required})


# Each is a kind of certificate, and under each of that kind's keys a list of vertices.
Proposals = Iterator[tuple[str, dict[str, Ints | list[int]]]]
