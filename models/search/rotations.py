"""Pósa's rotations: grows one path by Warnsdorff's rule, and rotates it when it is stuck.

A rotation joins the path's end to a pivot on the path, and drops the edge after the pivot. The
path keeps its vertices and has a new end. An end that is trapped gives up a few vertices.

    a-b-c-d-e  with an edge e-b  becomes  a-b-e-d-c

A vertex's exits are its unvisited neighbours; once there are none, the start counts as one.

Below the main loop come the steering of the rotations, and the tree that holds the path.

Source       Pósa 1976, doi:10.1016/0012-365X(76)90068-6
"""

from functools import partial
from itertools import count
from typing import Annotated

import numpy as np

from models import GaveUp, Graph, Run, tour_model
from models.kernels.compiling import (
    Int32Rows,
    Int32s,
    Kernels,
    as_int,
    inner,
    random_fraction,
    seed_generator,
)
from models.kernels.two_factor import is_linked, relink
from models.model.options import check_budget
from models.model.run import to_the_end
from models.problem.graph import Ints
from models.search.turns import Turns

kernel = Kernels("the search by rotations", seconds=5)

# An attempt ends after this much work, for each edge and in all, without a longer path.
_PATIENCE_OF_AN_EDGE = 20
_LEAST_PATIENCE = 20_000
_MOST_PATIENCES = 8
_GROWTH = 1.3


@tour_model(takes="graph", validate=partial(check_budget, "attempts"), imports=__name__)
def rotations(
    graph: Graph,
    run: Run,
    attempts: Annotated[int, "give up after this many, each more patient than the last"] = 20,
) -> Ints | None:
    """A heuristic for any graph: grows a path, and rotates it when it is stuck.

    A rotation joins the path's end to a vertex on the path, and drops the move after that vertex,
    which gives a new end. Rotations are steered towards an end from which the path can go on.
    """
    return to_the_end(rotation_turns(graph, run, attempts))


def rotation_turns(graph: Graph, run: Run, attempts: int | None = None) -> Turns:
    """Each turn is an attempt from the beginning, more patient than the last."""
    random = np.random.RandomState(run.seed)
    patience = _LEAST_PATIENCE + _PATIENCE_OF_AN_EDGE * len(graph.targets) // 2
    hub = int(graph.degrees.argmax())
    longest: Ints = np.empty(0, np.int32)
    run.built()
    for attempt in count(1):
        start = hub if 2 * graph.degrees[hub] > graph.n else random.randint(graph.n)
        path, is_cycle, work = _grow_and_rotate(
            graph.offsets,
            graph.targets,
            start,
            random.randint(2**31),
            patience,
            _MOST_PATIENCES * patience,
        )
        if is_cycle:
            return path
        longest = max(longest, path, key=len)
        if attempt == attempts:
            break
        yield work
        patience = min(int(patience * _GROWTH), 2**50)
    missing = graph.n - len(longest)
    short = f"{missing:,} short" if missing else "whole, but had the wrong ends"
    raise GaveUp(
        f"its longest path in {attempt:,} attempts was {short}, "
        "which does not show that there is no tour",
        walk=longest,
    )


# Work is counted in edges looked at, and an operation on the tree costs about this many.
_TREE_WORK = 20
# The work between two surveys grows from this, for as long as the path does not.
_FIRST_WAIT = 3000
# An end is trapped once its visits have raised the ground this far above the horizon.
_TRAP_HEIGHT = 20


@kernel
def _grow_and_rotate(
    offsets: Int32s, targets: Int32s, start: int, seed: int, patience: int, most_work: int
) -> tuple[Int32s, bool, int]:
    """The path, whether it is a Hamiltonian cycle, and the work done.

    It stops after `most_work`, or after `patience` work without a path longer than all before.
    """
    n = len(offsets) - 1
    seed_generator(seed)
    tree, queue = _empty_path(n), np.empty(n, np.int32)
    links, ground = np.empty((n, 2), np.int32), np.zeros((n, 3), np.int32)
    for v in range(n):
        links[v, 0], links[v, 1], ground[v, _EXITS] = -1, -1, offsets[v + 1] - offsets[v]
    distance = _distances(offsets, targets, start, queue)
    _add_exits(offsets, targets, ground, start, -1)
    # The dummy vertex of an open tour stays at the start, where it closes any path.
    may_turn_round = 2 * (offsets[start + 1] - offsets[start]) <= n
    end, length, longest, pivot = start, 1, 1, -1
    work, grew_at, survey, horizon, wait, next_survey = 0, 0, 0, 0, _FIRST_WAIT, 0
    while work < most_work and work - grew_at < patience:
        work += 1 + offsets[end + 1] - offsets[end]
        if ground[end, _EXITS]:
            if length == n:
                break
            onward = _fewest_exits(offsets, targets, links, ground, distance, end)
            _append(tree, end, onward)
            relink(links, end, -1, onward)
            relink(links, onward, -1, end)
            _add_exits(offsets, targets, ground, onward, -1)
            end, length = onward, length + 1
            if length == n:
                _add_exits(offsets, targets, ground, start, 1)
            if length > longest:
                longest, grew_at = length, work
            survey, horizon, wait, next_survey = survey + 1, 0, _FIRST_WAIT, work + _FIRST_WAIT
        elif work >= next_survey:
            if may_turn_round and wait > 2 * _FIRST_WAIT and random_fraction() < 0.5:
                _reverse_all(tree, end)
                if length == n:
                    _add_exits(offsets, targets, ground, start, -1)
                    _add_exits(offsets, targets, ground, end, 1)
                start, end = end, start
            goal, spent = _nearest_goal(
                offsets, targets, links, ground, queue, end, survey + 1, wait
            )
            survey, horizon, work = survey + 2, 0, work + spent
            if goal >= 0:
                horizon, spent = _set_heights(
                    offsets, targets, links, ground, queue, goal, end, survey
                )
                work += spent
            wait = min(wait * 3 // 2, 8 * len(targets) + 30 * _FIRST_WAIT)
            next_survey = work + wait
        else:
            pivots = targets[offsets[end] : offsets[end + 1]]
            pivot, new_end, spent = _best_rotation(
                pivots, tree, links, ground, end, pivot, survey, horizon
            )
            work += spent
            ground[end, _HEIGHT] = _height(ground, end, survey, horizon) + 1
            ground[end, _SURVEY] = survey
            if pivot >= 0 and ground[end, _HEIGHT] <= horizon + _TRAP_HEIGHT:
                _reverse_after(tree, pivot)
                relink(links, pivot, new_end, end)
                relink(links, end, -1, pivot)
                relink(links, new_end, pivot, -1)
                end = new_end
                continue
            if length == n:
                _add_exits(offsets, targets, ground, start, -1)
            for _ in range(min(length - 1, int(3 / (1 - random_fraction())))):
                before = links[end, 0] + links[end, 1] + 1
                _remove_end(tree, end)
                relink(links, end, before, -1)
                relink(links, before, end, -1)
                _add_exits(offsets, targets, ground, end, 1)
                end, length, work = before, length - 1, work + _TREE_WORK
    before, v = -1, start
    for place in range(length):
        queue[place] = v
        before, v = v, links[v, 0] + links[v, 1] - before
    return queue[:length], length == n and ground[end, _EXITS] > 0, work


@inner
def _add_exits(offsets: Int32s, targets: Int32s, ground: Int32Rows, v: int, change: int) -> None:
    for index in range(offsets[v], offsets[v + 1]):
        ground[targets[index], _EXITS] += change


@inner
def _distances(offsets: Int32s, targets: Int32s, start: int, queue: Int32s) -> Int32s:
    distance = np.zeros(len(queue), np.int32)
    distance[start], queue[0], head, tail = 1, start, 0, 1
    while head < tail:
        u, head = queue[head], head + 1
        for index in range(offsets[u], offsets[u + 1]):
            v = targets[index]
            if not distance[v]:
                distance[v], queue[tail], tail = distance[u] + 1, v, tail + 1
    return distance


@inner
def _fewest_exits(
    offsets: Int32s,
    targets: Int32s,
    links: Int32Rows,
    ground: Int32Rows,
    distance: Int32s,
    end: int,
) -> int:
    """Ties go to the vertex farthest from the start, so that the way home is used last."""
    best, lowest = -1, np.inf
    for index in range(offsets[end], offsets[end + 1]):
        v = targets[index]
        if links[v, 0] == links[v, 1]:
            score = ground[v, _EXITS] * float(len(links)) - distance[v] + random_fraction()
            if score < lowest:
                best, lowest = v, score
    return best


@inner
def _best_rotation(
    pivots: Int32s,
    tree: Int32Rows,
    links: Int32Rows,
    ground: Int32Rows,
    end: int,
    last_pivot: int,
    survey: int,
    horizon: int,
) -> tuple[int, int, int]:
    """The pivot, or -1, the new end, and the work. Undoing the last rotation comes last."""
    best, new_end, lowest, work = -1, -1, np.inf, 0
    for pivot in pivots:
        if not is_linked(links, end, pivot):
            extra = random_fraction() + (len(links) if pivot == last_pivot else 0)
            one, other = links[pivot, 0], links[pivot, 1]
            at_best = min(
                _height(ground, one, survey, horizon), _height(ground, other, survey, horizon)
            )
            if at_best + extra < lowest:
                after, work = _successor(tree, pivot), work + _TREE_WORK
                score = _height(ground, after, survey, horizon) + extra
                if score < lowest:
                    best, new_end, lowest = pivot, after, score
    return best, new_end, work


# Steers the rotations towards a goal: an end from which the path can grow, or close.
#
# Rotations at random reach a far goal slowly. A survey finds the nearest one, by steps along an
# edge outside the path and then one in it, and gives each vertex round it a height: its number of
# steps. The survey does not know which way the path runs at a pivot, so a hollow may be false. Each
# visit therefore raises the ground, until the end climbs out.

# The columns of `ground`. A vertex with exits is a goal. A height holds for one survey.
_EXITS, _HEIGHT, _SURVEY = range(3)


@inner
def _height(ground: Int32Rows, v: int, survey: int, horizon: int) -> int:
    """`horizon` is the height of all that the survey did not reach."""
    if v < 0:
        return horizon
    if ground[v, _EXITS]:
        return -2
    return int(ground[v, _HEIGHT]) if ground[v, _SURVEY] == survey else horizon


@inner
def _nearest_goal(
    offsets: Int32s,
    targets: Int32s,
    links: Int32Rows,
    ground: Int32Rows,
    queue: Int32s,
    end: int,
    survey: int,
    most_work: int,
) -> tuple[int, int]:
    """The goal, or -1, and the work done."""
    queue[0], head, tail, work = end, 0, 1, 0
    ground[end, _SURVEY] = survey
    while head < tail and work < most_work:
        u, head = queue[head], head + 1
        work += offsets[u + 1] - offsets[u]
        for index in range(offsets[u], offsets[u + 1]):
            pivot = targets[index]
            for side in range(0 if is_linked(links, u, pivot) else 2):
                v = links[pivot, side]
                if v >= 0 and ground[v, _SURVEY] != survey:
                    if ground[v, _EXITS]:
                        return int(v), work
                    ground[v, _SURVEY], queue[tail], tail = survey, v, tail + 1
    return -1, work


@inner
def _set_heights(
    offsets: Int32s,
    targets: Int32s,
    links: Int32Rows,
    ground: Int32Rows,
    queue: Int32s,
    goal: int,
    end: int,
    survey: int,
) -> tuple[int, int]:
    """From the goal out to the end's height. Returns the horizon and the work done."""
    queue[0], head, tail, work, level = goal, 0, 1, 0, 0
    ground[goal, _HEIGHT], ground[goal, _SURVEY] = 0, survey
    while head < tail and (ground[end, _SURVEY] != survey or level < ground[end, _HEIGHT]):
        u, head = queue[head], head + 1
        level = ground[u, _HEIGHT]
        for side in range(2):
            pivot = links[u, side]
            for index in range(offsets[pivot], offsets[pivot + 1] if pivot >= 0 else 0):
                v, work = targets[index], work + 1
                if ground[v, _SURVEY] != survey and not is_linked(links, pivot, v):
                    ground[v, _HEIGHT], ground[v, _SURVEY] = level + 1, survey
                    queue[tail], tail = v, tail + 1
    return level + 2, work


# A path whose tail can be reversed in logarithmic time: a splay tree with pending reversals.
#
# Row v of `tree` holds v's two children, its parent, and whether its subtree is still to be
# reversed. The last row stands for no vertex, so that -1 can be written to without a test.

_LEFT, _RIGHT, _PARENT, _REVERSED = range(4)


@inner
def _empty_path(n: int) -> Int32Rows:
    tree = np.empty((n + 1, 4), np.int32)
    for v in range(n + 1):
        tree[v, _LEFT] = tree[v, _RIGHT] = tree[v, _PARENT] = -1
        tree[v, _REVERSED] = 0
    return tree


@inner
def _append(tree: Int32Rows, end: int, v: int) -> None:
    _splay(tree, end)
    tree[v, _LEFT], tree[end, _PARENT] = end, v


@inner
def _remove_end(tree: Int32Rows, end: int) -> None:
    _splay(tree, end)
    tree[tree[end, _LEFT], _PARENT] = -1
    tree[end, _LEFT] = -1


@inner
def _successor(tree: Int32Rows, v: int) -> int:
    _splay(tree, v)
    after = as_int(tree[v, _RIGHT])
    _settle(tree, after)
    while tree[after, _LEFT] >= 0:
        after = as_int(tree[after, _LEFT])
        _settle(tree, after)
    _splay(tree, after)
    return int(after)


@inner
def _reverse_after(tree: Int32Rows, v: int) -> None:
    _splay(tree, v)
    tree[tree[v, _RIGHT], _REVERSED] ^= 1


@inner
def _reverse_all(tree: Int32Rows, v: int) -> None:
    _splay(tree, v)
    tree[v, _REVERSED] ^= 1


@inner
def _settle(tree: Int32Rows, v: int) -> None:
    if tree[v, _REVERSED]:
        left, right = tree[v, _LEFT], tree[v, _RIGHT]
        tree[v, _LEFT], tree[v, _RIGHT], tree[v, _REVERSED] = right, left, 0
        tree[left, _REVERSED] ^= 1
        tree[right, _REVERSED] ^= 1


@inner
def _splay(tree: Int32Rows, v: int) -> None:
    """Makes v the root. A reversal higher up covers the same vertices after each lift."""
    while tree[v, _PARENT] >= 0:
        parent = as_int(tree[v, _PARENT])
        grandparent = as_int(tree[parent, _PARENT])
        if grandparent >= 0:
            _settle(tree, grandparent)
        _settle(tree, parent)
        _settle(tree, v)
        if grandparent >= 0:
            in_line = (tree[parent, _LEFT] == v) == (tree[grandparent, _LEFT] == parent)
            _lift(tree, parent if in_line else v)
        _lift(tree, v)
    _settle(tree, v)


@inner
def _lift(tree: Int32Rows, v: int) -> None:
    parent = tree[v, _PARENT]
    grandparent = tree[parent, _PARENT]
    side = int(tree[parent, _RIGHT] == v)
    between = tree[v, 1 - side]
    tree[parent, side], tree[between, _PARENT] = between, parent
    tree[v, 1 - side], tree[parent, _PARENT] = parent, v
    tree[v, _PARENT] = grandparent
    tree[grandparent, int(tree[grandparent, _RIGHT] == parent)] = v
