"""At-most-one encodings. Each returns clauses, and takes new variables from `fresh`."""

from collections.abc import Callable, Sequence
from itertools import combinations

Clauses = list[list[int]]
Fresh = Callable[[], int]

# Up to this many literals, no encoding with new variables is smaller than pairwise.
_FEW = 8


def pairwise(literals: Sequence[int], fresh: Fresh) -> Clauses:
    return [[-a, -b] for a, b in combinations(literals, 2)]


def seqcounter(literals: Sequence[int], fresh: Fresh) -> Clauses:
    """Sinz's sequential counter: a new variable says that one of the literals so far is true."""
    clauses = []
    earlier = literals[0]
    for literal in literals[1:-1]:
        so_far = fresh()
        clauses += [[-earlier, -literal], [-earlier, so_far], [-literal, so_far]]
        earlier = so_far
    return [*clauses, [-earlier, -literals[-1]]]


def auto(literals: Sequence[int], fresh: Fresh) -> Clauses:
    return (pairwise if len(literals) <= _FEW else seqcounter)(literals, fresh)


AT_MOST_ONE = {"auto": auto, "pairwise": pairwise, "seqcounter": seqcounter}
