from itertools import permutations

import pytest

from models.kernels.ordering import eliminated
from tests.graphs import sparse_problem


@pytest.mark.parametrize("without", [None, 0])
def test_elimination_takes_the_least_degree_and_joins_its_neighbours(without):
    for graph in (sparse_problem(seed).graph for seed in range(30)):
        left = set(range(graph.n)) - {without}
        arcs = {(u, v) for u in left for v in graph.neighbours[u] if v in left}
        for v, around in eliminated(graph, without):
            neighbours = {u: [w for w in sorted(left) if (u, w) in arcs] for u in sorted(left)}
            assert v == min(neighbours, key=lambda u: len(neighbours[u]))
            assert around == neighbours[v]
            arcs.update(permutations(around, 2))
            left.remove(v)
        assert not left
