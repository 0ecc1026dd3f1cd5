"""Successor arcs, and a position for each vertex in binary.

Variables    arc[u, v]: the cycle goes from u to v
             bits[v]: the position of v, in k = ceil(log2 n) bits
Constraints  one successor, one predecessor: each vertex is left once and entered once
             next position: an incrementer adds one to each position, modulo 2^k, and an arc
                 copies the sum to its head, unless that is the root. A cycle without the root
                 would need 2^k >= n vertices.
             root position (pin=on): the root is at position 0
             last position (pin=on): an arc into the root comes from position n - 1
             parity (prune=on): in a bipartite graph, the lowest bit is the vertex's colour
             no u-turns (implied=on), one direction (symmetry=on): see Formula
Redundant    root position, last position, parity, no u-turns, one direction; valid position,
             which is empty, since every pattern is a number
Size         O(m + n log n) variables and O(m log n) clauses
Source       the distance encoding with a binary adder; see Zhou, CP 2020
"""

from models import Arcs, Formula, Graph, cnf_model
from models.encodings.parts import (
    Binary,
    Implied,
    Pin,
    Prune,
    Root,
    Symmetry,
    count_along,
    fix_parities,
    rooted_arcs,
)


@cnf_model
def sat_adder(
    cnf: Formula,
    graph: Graph,
    root: Root = "min-degree",
    symmetry: Symmetry = True,
    prune: Prune = True,
    implied: Implied = True,
    pin: Pin = False,
) -> Arcs:
    """Successor arcs, with binary positions and an incrementer.

    A variable for each arc says that the tour takes it, and each vertex is left once and entered
    once. A chosen arc gives its head the position of its tail plus one, unless it enters the root.
    A cycle that misses the root is too short for the count to come round.
    """
    arcs, first = rooted_arcs(cnf, graph, root, symmetry, implied)
    bits = count_along(cnf, graph, arcs, first, Binary(width=(graph.n - 1).bit_length()), pin)
    if prune:
        fix_parities(cnf, graph, arcs, first, bits)
    return arcs
