"""Takes squares away from a board's 2-factor, and mends it along augmenting paths.

Every move changes colour, so a square that lacks a link and has no augmenting path shows that there
is no 2-factor. A search heads for another square that lacks one, since that may be far away.
"""

import heapq

from models.kernels.compiling import Int32Rows, Int32s, Kernels, as_int, inner
from models.kernels.two_factor import is_linked, relink

kernel = Kernels("making boards with holes", seconds=2)

# The columns of `squares`. The last three are of the last search that came by.
ROW, COLUMN, IS_GONE, _SEARCH, _PIVOT, _BEFORE = range(6)
_MENDED, _WALLED_IN, _UNDECIDED = range(3)
_FIRST_STEPS = 16


@inner
def _change(links: Int32Rows, changes: list[int], v: int, old: int, new: int) -> None:
    relink(links, v, old, new)
    for number in (v, old, new):
        changes.append(number)


@inner
def _lacks(links: Int32Rows, squares: Int32Rows, v: int) -> bool:
    return bool(min(links[v, 0], links[v, 1]) < 0 and not squares[v, IS_GONE])


@inner
def _colour(squares: Int32Rows, v: int) -> int:
    return int(squares[v, ROW] + squares[v, COLUMN]) % 2


@inner
def _mend(
    offsets: Int32s,
    targets: Int32s,
    links: Int32Rows,
    squares: Int32Rows,
    changes: list[int],
    source: int,
    goal: int,
    steps: int,
) -> int:
    search = squares[-1, _SEARCH] = squares[-1, _SEARCH] + 1
    squares[source, _SEARCH] = search
    queue = [source]
    for _ in range(steps):
        if not queue:
            return _WALLED_IN
        end = heapq.heappop(queue) & 0xFFFFFFFF
        for index in range(offsets[end], offsets[end + 1]):
            pivot = as_int(targets[index])
            if squares[pivot, IS_GONE] or is_linked(links, end, pivot):
                continue
            if _lacks(links, squares, pivot):
                old = -1
                while True:
                    dropped = -1 if end == source else as_int(squares[end, _PIVOT])
                    _change(links, changes, pivot, old, end)
                    _change(links, changes, end, dropped, pivot)
                    if end == source:
                        return _MENDED
                    old, pivot, end = end, dropped, as_int(squares[end, _BEFORE])
            for side in range(2):
                v = links[pivot, side]
                if squares[v, _SEARCH] != search:
                    squares[v, _SEARCH], squares[v, _PIVOT] = search, pivot
                    squares[v, _BEFORE] = end
                    down = squares[v, ROW] - squares[goal, ROW]
                    right = squares[v, COLUMN] - squares[goal, COLUMN]
                    heapq.heappush(queue, min(down * down + right * right, 2**30) << 32 | v)
    return _UNDECIDED


@kernel
def take_away(
    offsets: Int32s,
    targets: Int32s,
    links: Int32Rows,
    squares: Int32Rows,
    lacking: Int32s,
    gone: Int32s,
) -> bool:
    """Whether the other squares have a 2-factor. If not, all is left as it was.

    `lacking` are the squares that lack a link already. A last row of `squares` counts the searches.
    """
    changes = [0 for _ in range(0)]
    short = [as_int(v) for v in lacking]
    for v in gone:
        squares[v, IS_GONE] = 1
        for side in range(2):
            partner = as_int(links[v, side])
            if partner >= 0:
                _change(links, changes, partner, as_int(v), -1)
                _change(links, changes, as_int(v), partner, -1)
                short.append(partner)
    # The searches take turns: one that is walled in ends at once, and the others would not.
    steps, ending, is_whole = _FIRST_STEPS, _MENDED, False
    while not is_whole and ending != _WALLED_IN:
        is_whole = True
        for source in short:
            if ending != _WALLED_IN and _lacks(links, squares, source):
                is_whole, goal = False, source
                for v in short:
                    if _lacks(links, squares, v) and _colour(squares, v) != _colour(
                        squares, source
                    ):
                        goal = v
                ending = _mend(offsets, targets, links, squares, changes, source, goal, steps)
        steps = min(8 * steps, len(squares))
    if not is_whole:
        for at in range(len(changes) - 3, -1, -3):
            relink(links, changes[at], changes[at + 2], changes[at + 1])
        for v in gone:
            squares[v, IS_GONE] = 0
    return is_whole
