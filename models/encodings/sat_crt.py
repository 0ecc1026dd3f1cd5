"""Successor arcs, and positions modulo several small coprime numbers.

Variables    arc[u, v]: the cycle goes from u to v
             for each modulus q, bits[v]: how many moves v is after the root, modulo q; in binary
                 if q is 2^k, as a shift register if it is 2^k - 1, and otherwise in unary
Constraints  one successor, one predecessor: each vertex is left once and entered once
             for each modulus q:
                 valid position mod q: the bits spell a residue
                 root position mod q (pin=on): the root has residue 0
                 next position mod q: an arc adds one, unless it enters the root
                 last position mod q (pin=on): an arc into the root comes from residue n - 1
             parity (prune=on): in a bipartite graph, the residue modulo 2 is the vertex's colour
             no u-turns (implied=on), one direction (symmetry=on): see Formula
             cuts: see below
Redundant    root position, last position, parity, no u-turns, one direction; valid position mod
             2^k, which is empty. A modulus matters only on graphs with room for a subtour that
             the other moduli allow.
Size         O(m + nb) variables and O(mb) clauses, for b bits a vertex
Source       Heule, SAT 2021, doi:10.1007/978-3-030-80223-3_15

By the Chinese remainder theorem, the length of a cycle without the root is a multiple of the
moduli's product. By default that is at least n, so there is no such cycle. With smaller moduli,
each subtour that appears gets a clause that some arc must leave it, and the solver goes on.
"""

from collections.abc import Callable, Mapping
from itertools import combinations
from math import gcd, prod
from typing import Annotated, Any

from models import Arcs, Formula, Graph, InputError, cnf_model
from models.encodings.parts import (
    Binary,
    Implied,
    Pin,
    Prune,
    Ring,
    Root,
    ShiftRegister,
    Symmetry,
    count_along,
    fix_parities,
    rooted_arcs,
)

_LARGEST_MODULUS = 4096


def _check_moduli(options: Mapping[str, Any]) -> None:
    moduli = options["moduli"] or ()
    for modulus in moduli:
        if not 2 <= modulus <= _LARGEST_MODULUS:
            raise InputError(f"each of the moduli must be 2 to {_LARGEST_MODULUS}, not {modulus}")
    for a, b in combinations(moduli, 2):
        if gcd(a, b) > 1:
            raise InputError(f"the moduli must be coprime, and {a} and {b} share a factor")


@cnf_model(validate=_check_moduli)
def sat_crt(
    cnf: Formula,
    graph: Graph,
    moduli: Annotated[
        tuple[int, ...] | None, "coprime, like 2+3+5; by default their product is at least n"
    ] = None,
    root: Root = "min-degree",
    symmetry: Symmetry = True,
    prune: Prune = True,
    implied: Implied = True,
    pin: Pin = False,
) -> Arcs:
    """Successor arcs, with positions modulo small coprime numbers (Chinese remainders).

    A variable for each arc says that the tour takes it, and each vertex is left once and entered
    once. A chosen arc adds one to each residue, unless it enters the root. The length of a cycle
    that misses the root would be a multiple of the product of the moduli.
    """
    arcs, first = rooted_arcs(cnf, graph, root, symmetry, implied)
    moduli = moduli or default_moduli(graph.n)
    for modulus in moduli:
        counter = _counter(modulus)
        bits = count_along(cnf, graph, arcs, first, counter, pin, f" mod {modulus}")
        if prune and isinstance(counter, Binary):
            fix_parities(cnf, graph, arcs, first, bits)

    def cut_subtours(value: Callable[[int], int]) -> None:
        cycles = arcs.cycles(value)
        if len(cycles) > 1:
            cnf.extend(arcs.leaving(cycle) for cycle in cycles)

    if prod(moduli) < graph.n:
        cnf.refine(cut_subtours)
    return arcs


def _counter(modulus: int) -> Binary | ShiftRegister | Ring:
    if modulus.bit_count() == 1:
        return Binary(modulus.bit_length() - 1)
    if (modulus + 1).bit_count() == 1:
        return ShiftRegister(modulus.bit_length())
    return Ring(modulus)


def default_moduli(n: int) -> tuple[int, ...]:
    """4, 3, 5 and 7, or as few as have a product of at least n. Past 420, the power of two grows.

    Refuting a subtour modulo q can take a try for each residue, so small moduli beat few bits.
    """
    moduli = [4]
    for odd in (3, 5, 7):
        if prod(moduli) < n:
            moduli.append(odd)
    while prod(moduli) < n:
        moduli[0] *= 2
    return tuple(moduli)
