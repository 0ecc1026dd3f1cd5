"""A cheap step in front of every model alike, which may show that there is no tour."""

import numpy as np

from models._problems.problem import Problem


def presolve(problem: Problem) -> str | None:
    """Why there is no tour, in words, or None if the quick tests cannot tell."""
    if problem.closed:
        low = np.flatnonzero(problem.graph.degrees < 2)
        if len(low):
            return f"{problem.layout.vertex_name(int(low[0]))} has fewer than two moves"
    return None
