"""Merges subtours by swapping three edges or more, where two will not do.

A swap is a cycle whose edges are by turns in the 2-factor and outside it; exchanging the two kinds
gives another 2-factor. Short swaps through a random link are tried, and one is taken if it leaves
fewer subtours. After some failures, one is taken that leaves as many, or now and then one more.

A swap is kept as its vertices in order. Those at 2i and 2i + 1 lose the link between them.
"""

import numpy as np

from models.kernels.compiling import (
    Int32Rows,
    Int32s,
    Kernels,
    inner,
    random_below,
    random_fraction,
    seed_generator,
)
from models.kernels.two_factor import is_linked, relink, trace

kernel = Kernels("rerouting subtours", seconds=2)

# The columns of `reached`: the last search that came by, and the two vertices before this one.
_SEARCH, _PIVOT, _BEFORE = range(3)
_LONGEST_SWAP = 1024
_SWAPS_OF_A_SEARCH = 4
_SHORTEST_SEARCH = 100
_CHANCE_OF_ANY_LINK = 0.2
_CHANCE_OF_ONE_MORE = 0.02
# After this much work for each vertex in vain, one swap is taken, whatever it leaves.
_STALL = 15


@inner
def _gains(index: int, length: int) -> int:
    """Where in a swap the vertex is that this one gets linked to."""
    return (index + (1 if index % 2 else length - 1)) % length


@inner
def _read_swap(reached: Int32Rows, first: int, second: int, end: int, swap: Int32s) -> int:
    """Its length, or 0 if it is too long or meets itself."""
    length = 0
    while end != second:
        if length + 4 > len(swap):
            return 0
        swap[length], swap[length + 1] = end, reached[end, _PIVOT]
        end, length = reached[end, _BEFORE], length + 2
    swap[length], swap[length + 1] = second, first
    for index in range(length + 2):
        for other in range(index):
            if swap[index] == swap[other]:
                return 0
    return length + 2


@inner
def _more_cycles(swap: Int32s, length: int, cycle_of: Int32s, place: Int32s) -> int:
    """How many more cycles the swap would leave."""
    ranked, far_end = np.empty(length, np.int32), np.empty(length, np.int32)
    for index in range(length):
        rank = 0
        for other in range(length):
            rank += place[swap[other]] < place[swap[index]]
        ranked[rank] = index
    # Taking the links out cuts cycles into paths, whose two ends are next to each other by rank.
    more = low = 0
    while low < length:
        high = low
        while high < length and cycle_of[swap[ranked[high]]] == cycle_of[swap[ranked[low]]]:
            high += 1
        one, two = ranked[low], ranked[low + 1]
        begins_with_a_link = one ^ 1 == two and place[swap[two]] == place[swap[one]] + 1
        for rank in range(low + begins_with_a_link, high, 2):
            one, two = ranked[rank], ranked[rank + 1 if rank + 1 < high else low]
            far_end[one], far_end[two] = two, one
        more, low = more - 1, high
    for first in range(length):
        more += far_end[first] >= 0
        index = first
        while far_end[index] >= 0:
            other = far_end[index]
            far_end[index] = far_end[other] = -1
            index = _gains(other, length)
    return more


@inner
def _vertex_to_try(order: Int32s, firsts: Int32s) -> int:
    """Most often one of a short cycle."""
    if random_fraction() < _CHANCE_OF_ANY_LINK:
        return random_below(len(order))
    one, other = random_below(len(firsts) - 1), random_below(len(firsts) - 1)
    cycle = one if firsts[one + 1] - firsts[one] < firsts[other + 1] - firsts[other] else other
    return int(order[firsts[cycle] + random_below(firsts[cycle + 1] - firsts[cycle])])


@kernel
def reroute_subtours(
    offsets: Int32s, targets: Int32s, links: Int32Rows, seed: int, patience: int
) -> tuple[int, int]:
    """Changes the links, and returns the number of cycles and the work done.

    It stops after `patience` work without a 2-factor that has fewer cycles than all before.
    """
    n = len(links)
    seed_generator(seed)
    reached = np.zeros((n, 3), np.int32)
    queue, place = np.empty(n, np.int32), np.empty(n, np.int32)
    swap = np.empty(_LONGEST_SWAP, np.int32)
    work, search, fewest, gained_at, kicked_at = 0, 0, n, 0, 0
    while True:
        order, cycle_of, firsts = trace(links)
        for index in range(n):
            place[order[index]] = index
        cycles, work = len(firsts) - 1, work + n
        if cycles < fewest:
            fewest, gained_at = cycles, work
        began, length = work, 0
        while not length:
            if cycles == 1 or work - gained_at > patience:
                return cycles, work
            # Taking a swap costs n, so that much goes into looking for a good one first.
            most_more = -1 if work - began < n else int(random_fraction() < _CHANCE_OF_ONE_MORE)
            first, search = _vertex_to_try(order, firsts), search + 1
            second = links[first, random_below(2)]
            reached[first, _SEARCH] = reached[second, _SEARCH] = search
            queue[0], head, tail = second, 0, 1
            tries, most_ends = _SWAPS_OF_A_SEARCH, _SHORTEST_SEARCH + work - began
            if work - max(gained_at, kicked_at) > _STALL * n + 100_000:
                most_more, most_ends = n, n
            while head < min(tail, most_ends) and tries and not length:
                end, head = queue[head], head + 1
                degree = offsets[end + 1] - offsets[end]
                turn, work = random_below(degree), work + 2 + degree
                for index in range(turn, turn + degree):
                    pivot = targets[offsets[end] + (index if index < degree else index - degree)]
                    if is_linked(links, end, pivot):
                        continue
                    if pivot == first:
                        size = _read_swap(reached, first, second, end, swap)
                        tries, work = tries - 1, work + 10 + size * size // 4
                        if size and _more_cycles(swap, size, cycle_of, place) <= most_more:
                            length = size
                        continue
                    for side in range(2):
                        v = links[pivot, side]
                        if reached[v, _SEARCH] != search:
                            reached[v, _SEARCH], reached[v, _PIVOT] = search, pivot
                            reached[v, _BEFORE] = end
                            queue[tail], tail = v, tail + 1
        if most_more == n:
            kicked_at = work
        for index in range(length):
            relink(links, swap[index], swap[index ^ 1], swap[_gains(index, length)])
