"""Checks weights on the vertices and on cuts, by which every tour would be too heavy.

An edge weighs as much as its two ends and the cuts that it crosses. A tour has two edges at each
vertex and at least two across each cut, so it weighs at least twice the sum of all those weights.
Yet it weighs no more than the required edges and the other edges of positive weight together.
"""

from typing import Any

import numpy as np

from models.no_tour.verifier.problem import (
    Conclusion,
    StoredProblem,
    counted,
    mask,
    numbers,
    require,
)


def check_weights(problem: StoredProblem, stored: dict[str, Any]) -> Conclusion:
    cuts = problem.cut_list(stored["cuts"])
    # As Python's integers, which do not overflow.
    of_vertices = numbers(stored["weights"], "the weights").astype(object)
    of_cuts = numbers(stored["cut_weights"], "the cuts' weights").tolist()
    size = problem.circuit_size
    require(len(of_vertices) == size, f"{counted(size, 'weight')} are expected in 'weights'")
    require(len(of_cuts) == len(cuts), "each cut must have one weight")
    require(all(weight >= 0 for weight in of_cuts), "a cut has a negative weight")

    u, v = problem.circuit_edges.T
    of_edges = of_vertices[u] + of_vertices[v]
    for cut, weight in zip(cuts, of_cuts, strict=True):
        inside = mask(size, cut)
        of_edges[inside[u] != inside[v]] += weight
    least = 2 * (sum(of_vertices) + sum(of_cuts))
    most = sum(
        weight
        for weight, edge in zip(of_edges, problem.circuit_edges.tolist(), strict=True)
        if weight > 0 or tuple(edge) in problem.circuit_required
    )
    require(most < least, f"the weights allow a tour that weighs from {least:,} to {most:,}")
    return Conclusion(
        f"by the certificate's weights on the {problem.many} and on {counted(len(cuts), 'cut')}, "
        f"a tour would weigh at least {least:,}, and no set of moves that it could use weighs "
        f"more than {most:,}",
        np.flatnonzero(of_vertices[: problem.n] > 0),
    )
