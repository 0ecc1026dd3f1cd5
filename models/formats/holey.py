"""Seeded boards with random holes.

Random holes nearly always leave some square with fewer than two moves. So holes are drawn in pairs
of opposite colours, and a pair is kept only if the squares that are left still have a 2-factor.
Whether one of their 2-factors is a tour is left to the models.

One 2-factor is kept up, and mended along augmenting paths. Every move changes colour, so a square
that lacks a link and has no such path shows that there is no 2-factor.

Version 1 is frozen. Its boards depend on NumPy's frozen RandomState, on the order of the draws
below, and on whether a 2-factor exists, but not on which one is found.
"""

import heapq
from collections.abc import Iterator

import numpy as np

from models.errors import InputError
from models.kernels.compiling import Int32Rows, Int32s, Kernels, as_int, inner
from models.kernels.flow import degree_flow, find_two_factor
from models.kernels.two_factor import is_linked, relink
from models.problem.graph import Graph, Ints
from models.problem.layouts import Board

kernel = Kernels("making boards with holes", seconds=2)

# The columns of `squares`. The last three are of the last search that came by.
_ROW, _COLUMN, _IS_GONE, _SEARCH, _PIVOT, _BEFORE = range(6)
_MENDED, _WALLED_IN, _UNDECIDED = range(3)
_FIRST_STEPS = 16
_REFUSALS_IN_A_ROW = 100


def holey_board(full: Board, holes: int, seed: int) -> Board:
    if full.n - holes < 4:
        raise InputError("a cycle needs four squares, and fewer would be left")
    graph, squares = full.build_graph(), np.zeros((full.n + 1, 6), np.int32)
    squares[:-1, [_ROW, _COLUMN]] = full.labels(np.arange(full.n))
    colours, is_gone = squares[:-1].sum(axis=1) % 2, squares[:-1, _IS_GONE]
    links = _most_links(graph, colours)
    lacking = np.nonzero(links < 0)[0].astype(np.int32)  # a square for each link that it lacks
    random = np.random.RandomState([1, seed])

    def take_away(*gone: int) -> bool:
        arrays = graph.offsets, graph.targets, links, squares
        return _take_away(*arrays, lacking, np.array(gone, np.int32))

    def shuffled(colour: int) -> Ints:
        return random.permutation(np.flatnonzero((is_gone == 0) & (colours == colour)))

    def pairs() -> Iterator[tuple[int, int]]:
        while True:
            yield from zip(shuffled(0), shuffled(1), strict=True)

    # An odd board has one square too many of the corners' colour, so the first hole is single.
    if full.n % 2 and len(lacking) == 2 and any(map(take_away, shuffled(0))):
        lacking = lacking[:0]
    if len(lacking):
        raise InputError(f"the {full.piece.name} has no 2-factor on this board to start from")
    made, refusals, draws = full.n % 2, 0, pairs()
    while made < holes:
        if take_away(*next(draws)):
            made, refusals = made + 2, 0
        elif (refusals := refusals + 1) == _REFUSALS_IN_A_ROW:
            raise InputError(
                f"after {made} holes ({made / full.n:.0%}) of {holes}, {refusals} pairs in a row "
                "would have left no 2-factor; ask for fewer holes, or try another seed"
            )
    return Board.of_squares(is_gone.reshape(full.rows, -1) == 0, full.piece)


def _most_links(graph: Graph, colours: Ints) -> Int32Rows:
    """As many moves as can be chosen with at most two at each square."""
    n = graph.n
    links = find_two_factor(graph.offsets, graph.targets, 0)[0]
    if (links < 0).sum() == 2 * abs(n - 2 * colours.sum()):
        return links
    forward = colours[graph.sources] == 0
    tails, heads = graph.sources[forward], graph.targets[forward]
    flow = degree_flow(tails, heads, colours == 0, np.full(n, 2)).flow
    # The flow runs both ways, once as its negative, and its entries come row by row.
    squares, partners = flow[:n, :n].nonzero()
    links[:] = -1
    links[squares, (np.diff(squares, prepend=-1) == 0).astype(int)] = partners
    return links


@inner
def _change(links: Int32Rows, changes: list[int], v: int, old: int, new: int) -> None:
    relink(links, v, old, new)
    for number in (v, old, new):
        changes.append(number)


@inner
def _lacks(links: Int32Rows, squares: Int32Rows, v: int) -> bool:
    return bool(min(links[v, 0], links[v, 1]) < 0 and not squares[v, _IS_GONE])


@inner
def _colour(squares: Int32Rows, v: int) -> int:
    return int(squares[v, _ROW] + squares[v, _COLUMN]) % 2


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
    """Looks for an augmenting path, heading for `goal`, since that may be far away."""
    search = squares[-1, _SEARCH] = squares[-1, _SEARCH] + 1
    squares[source, _SEARCH] = search
    queue = [source]
    for _ in range(steps):
        if not queue:
            return _WALLED_IN
        end = heapq.heappop(queue) & 0xFFFFFFFF
        for index in range(offsets[end], offsets[end + 1]):
            pivot = as_int(targets[index])
            if squares[pivot, _IS_GONE] or is_linked(links, end, pivot):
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
                    down = squares[v, _ROW] - squares[goal, _ROW]
                    right = squares[v, _COLUMN] - squares[goal, _COLUMN]
                    heapq.heappush(queue, min(down * down + right * right, 2**30) << 32 | v)
    return _UNDECIDED


@kernel
def _take_away(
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
        squares[v, _IS_GONE] = 1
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
                colour = _colour(squares, source)
                for v in short:
                    if _lacks(links, squares, v) and _colour(squares, v) != colour:
                        goal = v
                ending = _mend(offsets, targets, links, squares, changes, source, goal, steps)
        steps = min(8 * steps, len(squares))
    if not is_whole:
        for at in range(len(changes) - 3, -1, -3):
            relink(links, changes[at], changes[at + 2], changes[at + 1])
        for v in gone:
            squares[v, _IS_GONE] = 0
    return is_whole
