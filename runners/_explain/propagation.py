"""The tree of walks that unit propagation does not refute: to follow, to search and to probe.

A walk grows by one move at a time. The move's literals are set true, and unit propagation runs on
the clauses just as they are given: nothing is simplified or learned. A clause of two literals is
two implications, and a longer one has two watched literals.
Whether it finds a conflict does not depend on the order of its work, so neither does the tree.

A tree counts its work. Budgets of work take the place of the clock, so that no figure depends on
the machine.

Here the variable x has the literals 2x and 2x + 1, its negative. Variable 0 is always true.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.kernels.compiling import (
    Bools,
    Int32Rows,
    Int32s,
    Int64s,
    Kernels,
    array_of,
    as_int,
    inner_without_allocation,
    random_fraction,
    seed_generator,
)
from models.problem.graph import Ints

TRUE, FALSE = 0, 1
# How a search ends.
NO_TOUR, TOUR, UNDECIDED = 0, 1, 2
# Most walks that propagation allows take squares with few exits early, so the probes favour those.
# On 8x8, this power of the number of exits needs a tenth as many probes as even chances do.
_BIAS = 1.3
_STEPS_AT_ONCE = 5000
# To follow an implication is one unit of work. These are a visit to a watch, an assignment, a
# move, a call from Python, and building one literal of the formula.
_WATCH_WORK, _ASSIGNMENT_WORK, _MOVE_WORK, _CALL_WORK, _LITERAL_WORK = 5, 15, 50, 5000, 300

Walk = tuple[int, ...]
FloatRows = Annotated[NDArray[np.float64], array_of(np.float64, 2)]

kernel = Kernels("unit propagation", seconds=5)


class WalkTree:
    """The walks from `start` along `moves`, which are rows (from, to) in the order of `from`.

    A move sets its literal in `by_move` true, and the vertex v at step t sets `by_step[t, v]`.
    The clauses have DIMACS literals, and these two have those of `literal`.
    """

    def __init__(
        self,
        n: int,
        moves: Ints,
        start: int,
        clauses: Iterable[Iterable[int]] = (),
        by_move: Sequence[int] | None = None,
        by_step: Ints | None = None,
    ) -> None:
        sets = list(map(set, clauses))
        units = [TRUE, *(literal(*clause) for clause in sets if len(clause) == 1)]
        if not all(sets):
            units.append(FALSE)
        longer = [clause for clause in sets if len(clause) > 2]
        literals = _literals(longer)
        pairs = _literals(clause for clause in sets if len(clause) == 2).reshape(-1, 2)
        causes, effects = pairs.ravel() ^ 1, pairs[:, ::-1].ravel()
        by_cause = np.argsort(causes, kind="stable")
        of_moves = np.array([TRUE] * len(moves) if by_move is None else by_move, np.int32)
        of_steps = np.full((1, n), TRUE, np.int32) if by_step is None else by_step.astype(np.int32)
        parts = literals, pairs, of_moves, of_steps
        size = 2 + max(*units, *(part.max(initial=0) for part in parts))
        offsets = np.searchsorted(moves[:, 0], np.arange(n + 1)).astype(np.int32)
        self._arrays = _Arrays(
            offsets=offsets,
            targets=moves[:, 1].astype(np.int32),
            by_move=of_moves,
            by_step=of_steps,
            first_implied=np.searchsorted(causes[by_cause], np.arange(size + 1)).astype(np.int32),
            implied=effects[by_cause],
            starts=np.cumsum([0, *map(len, longer)]).astype(np.int32),
            literals=literals,
            watched=np.zeros(2 * len(longer), np.int32),
            first_watch=np.full(size, -1, np.int32),
            next_watch=np.zeros(2 * len(longer), np.int32),
            is_true=np.zeros(size, np.bool_),
            trail=np.zeros(size, np.int32),
            marks=np.zeros(n + 1, np.int32),
            walk=np.zeros(n, np.int32),
            visited=np.zeros(n, np.bool_),
            exits=np.diff(offsets),
            tried=np.zeros(len(moves), np.bool_),
            lengths=np.zeros(2, np.int64),
            work=np.array([_LITERAL_WORK * (literals.size + pairs.size)], np.int64),
        )
        self.n, self.start, self.has_clauses = n, start, bool(sets)
        self._is_consistent = _begin(self._arrays, np.array(units, np.int32))
        self._unused = np.zeros(n, np.int64)

    def allows(self, walk: Sequence[int]) -> bool:
        """Whether propagation refutes neither the walk nor any beginning of it."""
        self._arrays.work[0] += _CALL_WORK
        return self._is_consistent and _follow(self._arrays, np.array(walk, np.int32))

    def onward(self, walk: Walk) -> list[Walk]:
        """The walks that are one move longer, refuted or not."""
        first, last = self._arrays.offsets[walk[-1] : walk[-1] + 2]
        return [(*walk, v) for v in self._arrays.targets[first:last].tolist() if v not in walk]

    def completes(self, walk: Walk, budget: int) -> bool | None:
        """Whether the walk extends to every vertex. None if that many steps do not tell."""
        if not self.allows(walk):
            return False
        ending = _search(self._arrays, len(walk), budget, self._unused, self._unused, True)
        return None if ending == UNDECIDED else ending == TOUR

    def counting(self) -> Iterator[tuple[Int64s, Int64s]]:
        """Goes through the whole tree, and often yields the counts so far, by number of moves:
        of all walks, and of those that extend to every vertex.
        """
        walks, complete = np.zeros((2, self.n), np.int64)
        ending = UNDECIDED if self.allows([self.start]) else NO_TOUR
        walks[0] = ending == UNDECIDED
        yield walks, complete
        while ending == UNDECIDED:
            ending = _search(self._arrays, 1, _STEPS_AT_ONCE, walks, complete, False)
            yield walks, complete

    def probe(self, seed: int, count: int, budget: int = 0) -> tuple[FloatRows, float]:
        """See `_probe`. The start must be allowed."""
        weights = np.zeros((count, self.n))
        self.allows([self.start])
        undecided = _probe(self._arrays, seed, _BIAS if self.has_clauses else 0.0, budget, weights)
        return weights, undecided

    @property
    def work(self) -> int:
        """All that it has done, its building included."""
        return int(self._arrays.work[0])

    @property
    def walk(self) -> Walk:
        """As far as the last walk was allowed, or where the last probe or search has ended."""
        return tuple(self._arrays.walk[: self._arrays.lengths[0]].tolist())


def literal(dimacs: int) -> int:
    return 2 * abs(dimacs) + (dimacs < 0)


def _literals(clauses: Iterable[Iterable[int]]) -> Ints:
    dimacs = np.fromiter(chain.from_iterable(clauses), np.int32)
    return np.array(2 * np.abs(dimacs) + (dimacs < 0), np.int32)


class _Arrays(NamedTuple):
    """The moves from v are offsets[v] to offsets[v + 1], and move m leads to targets[m]."""

    offsets: Int32s
    targets: Int32s
    by_move: Int32s  # the literal that a move sets
    by_step: Int32Rows  # the literal that a vertex sets at each step; or one row for all steps
    # The literal x implies those of implied[first_implied[x] : first_implied[x + 1]].
    first_implied: Int32s
    implied: Int32s
    # Clause c is literals[starts[c] : starts[c + 1]], and has the watches 2c and 2c + 1.
    starts: Int32s
    literals: Int32s
    watched: Int32s
    first_watch: Int32s
    next_watch: Int32s
    is_true: Bools
    trail: Int32s
    marks: Int32s  # the length of the trail with a walk of each length
    walk: Int32s
    visited: Bools
    exits: Int32s  # each vertex's neighbours that are not visited
    tried: Bools  # by move
    # The walk's length; and that of its longest beginning which is known to reach every vertex.
    lengths: Int64s
    work: Int64s


def _example() -> _Arrays:
    return _Arrays(*(hint.__metadata__[0]() for hint in _Arrays.__annotations__.values()))


_Tree = Annotated[_Arrays, _example]


@inner_without_allocation
def _undo(is_true: Bools, trail: Int32s, kept: int, size: int) -> None:
    for place in range(kept, size):
        is_true[trail[place]] = False


@inner_without_allocation
def _propagate(tree: _Tree, kept: int, size: int) -> int:
    """The trail is new after `kept`. Returns its length; or -1, and undoes the new part."""
    is_true, trail, watched = tree.is_true, tree.trail, tree.watched
    first_watch, next_watch = tree.first_watch, tree.next_watch
    starts, literals = tree.starts, tree.literals
    first_implied, implied = tree.first_implied, tree.implied
    head, work, conflict = kept, 0, False
    while head < size and not conflict:
        true, false = trail[head], trail[head] ^ 1
        head += 1
        work += first_implied[true + 1] - first_implied[true]
        for place in range(first_implied[true], first_implied[true + 1]):
            other = implied[place]
            if not is_true[other]:
                conflict |= is_true[other ^ 1]
                is_true[other], trail[size] = True, other
                size += 1
        previous, watch = -1, first_watch[false]
        while watch >= 0 and not conflict:
            following, other, free = next_watch[watch], watched[watch ^ 1], -1
            work += _WATCH_WORK
            if not is_true[other]:
                for place in range(starts[watch >> 1], starts[(watch >> 1) + 1]):
                    if literals[place] != other and not is_true[literals[place] ^ 1]:
                        free = literals[place]
                        break
                if free < 0:
                    conflict = is_true[other ^ 1]
                    is_true[other], trail[size] = True, other
                    size += 1
            if free < 0:
                previous = watch
            else:
                if previous < 0:
                    first_watch[false] = following
                else:
                    next_watch[previous] = following
                watched[watch], next_watch[watch] = free, first_watch[free]
                first_watch[free] = watch
            watch = following
    tree.work[0] += work + _ASSIGNMENT_WORK * (size - kept)
    if conflict:
        _undo(is_true, trail, kept, size)
        return -1
    return size


@inner_without_allocation
def _advance(tree: _Tree, vertex: int, by_move: int) -> bool:
    """Extends the walk to the vertex, unless propagation refutes that."""
    length = tree.lengths[0]
    kept = size = as_int(tree.marks[length])
    tree.work[0] += _MOVE_WORK
    for literal in (by_move, as_int(tree.by_step[min(length, len(tree.by_step) - 1), vertex])):
        if tree.is_true[literal ^ 1]:
            _undo(tree.is_true, tree.trail, kept, size)
            return False
        if not tree.is_true[literal]:
            tree.is_true[literal], tree.trail[size] = True, literal
            size += 1
    if size > kept:
        size = _propagate(tree, kept, size)
        if size < 0:
            return False
    tree.walk[length], tree.visited[vertex], tree.marks[length + 1] = vertex, True, size
    tree.lengths[0] += 1
    for move in range(tree.offsets[vertex], tree.offsets[vertex + 1]):
        tree.exits[tree.targets[move]] -= 1
        tree.tried[move] = False
    return True


@inner_without_allocation
def _make(tree: _Tree, move: int) -> bool:
    return _advance(tree, as_int(tree.targets[move]), as_int(tree.by_move[move]))


@inner_without_allocation
def _shorten(tree: _Tree, length: int) -> None:
    while tree.lengths[0] > length:
        last = tree.lengths[0] - 1
        vertex = tree.walk[last]
        _undo(tree.is_true, tree.trail, as_int(tree.marks[last]), as_int(tree.marks[last + 1]))
        tree.visited[vertex], tree.lengths[0] = False, last
        for move in range(tree.offsets[vertex], tree.offsets[vertex + 1]):
            tree.exits[tree.targets[move]] += 1
    tree.lengths[1] = min(tree.lengths[1], length)


@kernel
def _begin(tree: _Tree, units: Int32s) -> bool:
    """Sets the watches, and propagates the unit clauses."""
    for watch in range(len(tree.watched)):
        literal = tree.literals[tree.starts[watch >> 1] + (watch & 1)]
        tree.watched[watch], tree.next_watch[watch] = literal, tree.first_watch[literal]
        tree.first_watch[literal] = watch
    size = 0
    for literal in units:
        if tree.is_true[literal ^ 1]:
            return False
        if not tree.is_true[literal]:
            tree.is_true[literal], tree.trail[size] = True, literal
            size += 1
    tree.marks[0] = _propagate(tree, as_int(0), size)
    return bool(tree.marks[0] >= 0)


@kernel
def _follow(tree: _Tree, walk: Int32s) -> bool:
    shared = 0
    while shared < min(tree.lengths[0], len(walk) - 1) and tree.walk[shared] == walk[shared]:
        shared += 1
    _shorten(tree, shared)
    for step in range(shared, len(walk)):
        by_move = as_int(TRUE)
        if step > 0:
            for move in range(tree.offsets[walk[step - 1]], tree.offsets[walk[step - 1] + 1]):
                if tree.targets[move] == walk[step]:
                    by_move = as_int(tree.by_move[move])
        if not _advance(tree, as_int(walk[step]), by_move):
            return False
    return True


@kernel
def _search(
    tree: _Tree, root: int, budget: int, walks: Int64s, complete: Int64s, to_a_tour: bool
) -> int:
    """Depth first, below the walk's first `root` vertices, in Warnsdorff's order.

    By length, it adds up the `walks`, and those that it can `complete`. If it ends undecided
    after `budget` steps, another call goes on from there.
    """
    for _ in range(budget):
        length = tree.lengths[0]
        if length == len(tree.walk):
            if to_a_tour:
                return TOUR
            for shorter in range(tree.lengths[1], length):
                complete[shorter] += 1
            tree.lengths[1] = length
        vertex, best = tree.walk[length - 1], -1
        for move in range(tree.offsets[vertex], tree.offsets[vertex + 1]):
            target = tree.targets[move]
            if tree.tried[move] or tree.visited[target]:
                continue
            if best < 0 or tree.exits[target] < tree.exits[tree.targets[best]]:
                best = move
        if best >= 0:
            tree.tried[best] = True
            walks[length] += _make(tree, best)
        elif length == root:
            return NO_TOUR
        else:
            _shorten(tree, length - 1)
    return UNDECIDED


@kernel
def _probe(tree: _Tree, seed: int, bias: float, budget: int, weights: FloatRows) -> float:
    """A random descent from the start for each row, which gets each walk's inverse probability.

    With a `budget`, a search then backs up from the descent's end to the nearest tour, and the
    walks that it shows to begin none are left out. Returns the weight of those that it leaves open.
    """
    seed_generator(seed)
    unused, undecided = np.zeros(len(tree.walk), np.int64), 0.0
    for row in weights:
        _shorten(tree, as_int(1))
        row[0] = 1.0
        for length in range(1, len(row)):
            vertex = tree.walk[length - 1]
            chosen, chosen_share, total = -1, 1.0, 0.0
            for move in range(tree.offsets[vertex], tree.offsets[vertex + 1]):
                tree.tried[move] = False
                if not tree.visited[tree.targets[move]] and _make(tree, move):
                    _shorten(tree, length)
                    share = (1.0 + max(tree.exits[tree.targets[move]], 0)) ** -bias
                    total += share
                    if random_fraction() * total <= share:
                        chosen, chosen_share = move, share
            if chosen < 0:
                break
            tree.tried[chosen] = _make(tree, chosen)
            row[length] = row[length - 1] * total / chosen_share
        if budget:
            tree.lengths[1] = tree.lengths[0]
            ending = _search(tree, as_int(1), budget, unused, unused, True)
            for length in range(len(row)):
                if ending == NO_TOUR or length >= tree.lengths[1]:
                    row[length] = 0.0
                elif ending == UNDECIDED:
                    undecided += row[length]
    return undecided
