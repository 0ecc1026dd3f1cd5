"""The strength of a CNF encoding: how many walks unit propagation fails to refute.

A walk begins at the start, and makes legal moves to vertices that it has not visited. To assert it
is to set true the encoding's tour variables for its moves, and no others. A walk that is refuted
is not extended. Plain search has no formula and refutes nothing. The ideal refutes every dead end,
which is a walk that begins no tour.

Where there are too many walks to count, random probes estimate their number: a walk that a probe
reaches with probability p stands for 1/p walks. See Knuth, "Estimating the efficiency of backtrack
programs", Mathematics of Computation 29, 1975.

Each `work` is a budget, in the units of `WalkTree.work`. It decides what is counted and what is
estimated. A `deadline` only stops a count on a machine that is too slow for the budget.
"""

import itertools
import math
import random
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from models.backends.question import Question
from models.backends.sat.formula import Formula
from models.errors import Unsupported
from models.model.tour_variables import Arcs, Edges, Positions, TourVariables
from models.problem.graph import Ints
from models.problem.problem import Problem
from models.problem.reduction import cycle_graph, required_pairs
from runners._explain.propagation import FALSE, TRUE, Walk, WalkTree, literal

_PROBES_AT_ONCE = 16
_PILOT_PROBES = 128
_FEWEST_PROBES = 500
# An estimate rests on few of its probes. Their effective number is (sum w)^2 / sum w^2.
# Where that is low, and a tiny share of them too, the probes have likely missed most of the tree.
_FEWEST_EFFECTIVE, _ENOUGH_EFFECTIVE, _LEAST_EFFECTIVE_SHARE = 4, 15, 0.005
_MOST_UNDECIDED_SHARE = 0.02
# The steps of a search for a tour: after a probe, for one of many walks, and for one alone.
_PROBE_BUDGET, _WALK_BUDGET, _LONG_BUDGET = 300, 2000, 300_000
_FIRST_WIDTH, _WIDEST_UNCOUNTED = 100, 5000
_SAMPLES = 64


@dataclass(frozen=True)
class WalkCount:
    """`total` is None if it is unknown. An estimate has an `interval`, of 95% confidence.

    `by_moves` has the number of walks of each length, for as far as that is known.
    """

    total: int | None = None
    by_moves: tuple[float, ...] = ()
    interval: tuple[int, int] | None = None

    @property
    def is_exact(self) -> bool:
        return self.total is not None and self.interval is None

    @property
    def low(self) -> int:
        return self.interval[0] if self.interval else self.total or 0


@dataclass(frozen=True)
class DeadEnd:
    """`cause` has a {} for each vertex in `culprits`. It is empty if there is no simple one."""

    walk: Walk
    is_shortest: bool
    cause: str = ""
    culprits: tuple[int, ...] = ()


# The three trees. Each is for a problem that has a start.


def plain_tree(problem: Problem) -> WalkTree:
    return WalkTree(problem.n, problem.moves, _start(problem))


def encoding_tree(
    problem: Problem, formula: Formula, variables: TourVariables, is_reduced: bool
) -> WalkTree:
    """`is_reduced` says that the variables are those of the problem's cycle graph."""
    n, moves, start = problem.n, problem.moves, _start(problem)
    # The reduction puts vertices into a required edge, which would shift the steps.
    is_shifted = problem.has_direction or (is_reduced and problem.required_edges)
    if isinstance(variables, Positions) and not is_shifted:
        by_step = np.full((n, n), FALSE, np.int32)
        for (vertex, step), variable in variables.items():
            if vertex < n and step < n:
                by_step[step, vertex] = literal(variable)
        return WalkTree(n, moves, start, formula.clauses, by_step=by_step)
    if not isinstance(variables, Arcs | Edges) or (
        problem.has_direction and problem.required_edges
    ):
        raise Unsupported("its tour variables do not spell the moves of this problem one by one")
    paths = _paths_of_required_moves(problem) if is_reduced and not problem.has_direction else {}
    by_move = []
    for u, v in moves.tolist():
        path = paths.get((u, v), (u, v))
        if problem.has_direction:
            # From the way out of u to the way in of v: see models/problem/reduction.py.
            path = 2 * variables.n // 3 + u, variables.n // 3 + v
        spelt = variables.present(itertools.pairwise(path))
        if len(spelt) < len(path) - 1:
            by_move.append(FALSE)
        elif len(spelt) == 1:
            by_move.append(literal(spelt[0]))
        else:
            every = formula.variable()
            formula.extend([-every, variable] for variable in spelt)
            by_move.append(literal(every))
    return WalkTree(n, moves, start, formula.clauses, by_move)


def _paths_of_required_moves(problem: Problem) -> dict[tuple[int, int], Walk]:
    """The reduction makes each required edge a path through two of its last vertices.

    The path between the ends of a closed tour stands for its closing move, which no walk makes.
    """
    required = sorted(required_pairs(problem))
    first = cycle_graph(problem).n - 2 * len(required)
    paths = [(u, first + 2 * k, first + 2 * k + 1, v) for k, (u, v) in enumerate(required)]
    by_ends = {(path[0], path[-1]): path for path in (*paths, *(path[::-1] for path in paths))}
    closing = (problem.start, problem.end) if problem.closed else None
    return {ends: path for ends, path in by_ends.items() if ends != closing}


def tour_tree(problem: Problem) -> WalkTree:
    """A tree whose walks through every vertex are exactly the tours. It owes nothing to the models.

    Its formula says that each vertex is left once and entered once, which prunes most dead ends.
    """
    n, start = problem.n, _start(problem)
    moves = [(u, v) for u, v in problem.moves.tolist()]
    ends = _possible_ends(problem)
    # An open tour returns to its start through one more vertex.
    returns = [] if problem.closed else [(n, start), *((v, n) for v in ends)]
    formula = Formula()
    numbers = formula.variables(len(moves) + len(returns))
    arcs = Arcs(n if problem.closed else n + 1, zip(moves + returns, numbers, strict=True))
    for side in (0, 1):
        around: list[list[int]] = [[] for _ in range(arcs.n)]
        for pair, arc in arcs.items():
            around[pair[side]].append(arc)
        for group in around:
            formula.exactly_one(group)
    formula.extend([-arcs[u, v], -arcs[v, u]] for u, v in moves if u < v and (v, u) in arcs)
    formula.add(arcs.present((v, start if problem.closed else n) for v in ends))
    formula.extend(arcs.present([edge, edge[::-1]]) for edge in problem.required_edges)
    formula.extend(arcs.present([move]) for move in problem.required_moves)
    if problem.symmetry or problem.uncrossed:
        formula.ask(Question(replace(problem, minimise=None), arcs, is_cycle=True))
    by_move = [literal(arcs[move]) for move in moves]
    return WalkTree(n, problem.moves, start, formula.clauses, by_move, _steps_of_clues(problem))


def _possible_ends(problem: Problem) -> list[int]:
    """Where a tour may end. In a bipartite graph, it changes colour with each move."""
    n, graph = problem.n, problem.graph
    distances = np.array(graph.distances(_start(problem)))
    ends = list(range(n)) if problem.end is None else [problem.end]
    if distances.max() == n:
        return []
    colours = distances % 2
    if (colours[graph.sources] == colours[graph.targets]).any():
        return ends
    return [v for v in ends if colours.sum() == n // 2 and colours[v] == (n - 1) % 2]


def _steps_of_clues(problem: Problem) -> Ints | None:
    if not problem.given_steps:
        return None
    by_step = np.full((problem.n, problem.n), TRUE, np.int32)
    for vertex, step in problem.given_steps.items():
        by_step[step, np.arange(problem.n) != vertex] = FALSE
        by_step[np.arange(problem.n) != step, vertex] = FALSE
    return by_step


def _start(problem: Problem) -> int:
    assert problem.start is not None
    return problem.start


def first_start(problem: Problem, work: float) -> tuple[int, bool | None]:
    """The first vertex that begins a tour, and True; or else the first of all, and False.

    None in their place says that a search from this vertex has not shown whether it does.
    """
    begins_anywhere = problem.closed and problem.end is None and not problem.given_steps
    first_clues = [vertex for vertex, step in problem.given_steps.items() if step == 0]
    candidates = first_clues or range(1 if begins_anywhere else problem.n)
    for start in candidates:
        if start == problem.end and problem.n > 1:
            continue
        tours = tour_tree(replace(problem, start=start))
        begins = tours.completes((start,), _LONG_BUDGET)
        if begins is not False:
            return start, begins
        work -= tours.work
        if work < 0:
            return start, None
    return next((start for start in candidates if start != problem.end), 0), False


# Counting and estimating.


def count_walks(
    tree: WalkTree,
    work: float,
    effective: float,
    seed: int,
    ideal: bool = False,
    deadline: float = math.inf,
) -> WalkCount:
    """Exact if the work is enough for that. Otherwise it probes until so many probes are
    `effective`, or the work is done. If `ideal`, only walks that extend to every vertex count.
    """
    limit = tree.work + work
    exact = _exact(tree, work, deadline, ideal)
    return exact or _Probes(tree, seed, ideal).estimate(limit, effective)


def count_without(
    weaker: WalkTree,
    whole: WalkTree,
    walks: WalkCount,
    work: float,
    effective: float,
    seed: int,
    deadline: float = math.inf,
) -> tuple[WalkCount, bool | None]:
    """The walks of a formula with fewer clauses, and whether they are more than the whole's.

    An estimate is the whole's figure plus that of the further walks, so it is never less.
    """
    limit = weaker.work + whole.work + work
    if walks.is_exact and (exact := _exact(weaker, work, deadline)):
        return exact, exact.total != walks.total
    probes = _Probes(weaker, seed, whole=whole)
    count = probes.estimate(limit, effective)
    if count.interval and walks.total is not None:
        total = walks.total + round(probes.further)
        low, high = count.interval
        count = WalkCount(total, (), (min(max(low, walks.low), total), max(high, total)))
    return count, probes.further > 0 or None


def _exact(tree: WalkTree, work: float, deadline: float, ideal: bool = False) -> WalkCount | None:
    """None as soon as a few probes, and then its pace, show that the work is not enough."""
    if not tree.allows([tree.start]):
        return WalkCount(0)
    # With a seed of its own, so that the user's does not decide what is counted.
    pilot, began = _Probes(tree, 0, ideal), tree.work
    while pilot.count < _PILOT_PROBES and tree.work - began <= 0.1 * work:
        pilot.add()
    if not pilot.mean < work:
        return None
    began = tree.work
    for counts in tree.counting():
        spent = (tree.work - began) / work
        is_behind = spent * pilot.mean > 1.2 * counts[0].sum()
        if spent > 0.85 or (spent > 0.02 and (is_behind or time.monotonic() > deadline)):
            return None
    by_moves = np.trim_zeros(counts[ideal], "b").tolist()
    return WalkCount(sum(by_moves), tuple(by_moves))


class _Probes:
    """Sums the probes' weights and their squares: by moves, and in the last column in all.

    With a `whole`, which is a smaller tree, it also estimates the walks that are not in that.
    """

    def __init__(
        self, tree: WalkTree, seed: int, ideal: bool = False, whole: WalkTree | None = None
    ) -> None:
        self._tree, self._budget, self._whole = tree, _PROBE_BUDGET if ideal else 0, whole
        self._rng = random.Random(seed)
        self._sums, self._squares = np.zeros((2, tree.n + 1))
        self._undecided = self._further = 0.0
        self.count = 0

    @np.errstate(over="ignore")
    def add(self) -> None:
        count = 1 if self._whole else _PROBES_AT_ONCE
        weights, undecided = self._tree.probe(self._rng.getrandbits(32), count, self._budget)
        if self._whole and not self._whole.allows(self._tree.walk):
            self._further += weights[0, len(self._whole.walk) :].sum()
        weights = np.column_stack([weights, weights.sum(axis=1)])
        self._sums += weights.sum(axis=0)
        self._squares += (weights**2).sum(axis=0)
        self._undecided += undecided
        self.count += count

    @property
    def mean(self) -> float:
        return float(self._sums[-1] / self.count)

    @property
    def further(self) -> float:
        return float(self._further / self.count)

    @np.errstate(over="ignore", invalid="ignore")
    def _effective(self, column: int = -1) -> float:
        return float(self._sums[column] ** 2 / self._squares[column])

    def estimate(self, limit: float, effective: float) -> WalkCount:
        """The `limit` is on the work of both trees, since they were built."""
        trees = [self._tree, self._whole] if self._whole else [self._tree]
        self.add()
        while sum(tree.work for tree in trees) < limit and math.isfinite(self._effective()):
            if self.count >= _FEWEST_PROBES and self._effective() >= effective:
                break
            self.add()
        if not self._undecided <= _MOST_UNDECIDED_SHARE * self._sums[-1]:
            return WalkCount()
        least = max(_FEWEST_EFFECTIVE, min(_ENOUGH_EFFECTIVE, _LEAST_EFFECTIVE_SHARE * self.count))
        sure = [moves for moves in range(self._tree.n) if self._effective(moves) >= least]
        by_moves = tuple((self._sums[: max(sure, default=-1) + 1] / self.count).tolist())
        if not least <= self._effective() < math.inf:
            return WalkCount(None, by_moves)
        # The weights are skewed, so the normal interval is taken for the mean's logarithm.
        variance = max(self.count / self._effective() - 1, 0) / (self.count - 1)
        factor = math.exp(1.96 * math.sqrt(variance))
        low = (self.mean - self._undecided / self.count) / factor
        interval = math.floor(low), math.ceil(self.mean * factor)
        return WalkCount(round(self.mean), by_moves, interval)


def some_tours(tours: WalkTree, work: float, seed: int) -> Iterator[Walk]:
    """Those that lie nearest to the ends of some probes."""
    rng, limit = random.Random(seed), tours.work + work
    if tours.allows([tours.start]):
        for _ in range(_SAMPLES):
            tours.probe(rng.getrandbits(32), 1, _WALK_BUDGET)
            if len(tours.walk) == tours.n:
                yield tours.walk
            if tours.work > limit:
                return


# Dead ends.


def shortest_dead_end(
    problem: Problem, tree: WalkTree, walks: WalkCount, ideal: WalkCount, work: float
) -> DeadEnd | None:
    """One that the tree allows. Exact counts tell the fewest moves that it can have."""
    fewest = None
    if walks.is_exact and ideal.is_exact:
        pairs = itertools.zip_longest(walks.by_moves, ideal.by_moves, fillvalue=0)
        fewest = next((moves for moves, (own, best) in enumerate(pairs) if own > best), None)
        if fewest is None:
            return None
    tours, limit = tour_tree(problem), tree.work + work
    if fewest == 0:
        found: DeadEnd | None = DeadEnd((tree.start,), True)
    else:
        found = _first_dead_end(tree, tours, _FIRST_WIDTH, fewest, limit)
    if not (found and found.is_shortest):
        # A second search leaves no shorter walk out, if there are few enough.
        shorter = walks.by_moves[: fewest or (len(found.walk) - 1 if found else 0)]
        if shorter and (fewest or max(shorter) < _WIDEST_UNCOUNTED):
            found = _first_dead_end(tree, tours, 2 * int(max(shorter)), fewest, limit) or found
    return found and DeadEnd(found.walk, found.is_shortest, *_cause(problem, found.walk))


def _first_dead_end(
    tree: WalkTree, tours: WalkTree, width: int, fewest: int | None, limit: float
) -> DeadEnd | None:
    """Breadth first, but of more than `width` walks of one length it extends only a sample."""
    rng = random.Random(0)
    level: list[Walk] = [(tree.start,)] if tree.allows([tree.start]) else []
    budget = _WALK_BUDGET if width == _FIRST_WIDTH else _LONG_BUDGET
    saw_all_shorter = True
    while level:
        moves, decided_all = len(level[0]) - 1, True
        for walk in level if moves >= (fewest or 0) else ():
            if tree.work + tours.work > limit:
                return None
            completes = tours.completes(walk, budget)
            if completes is False:
                return DeadEnd(walk, saw_all_shorter or moves == fewest)
            decided_all &= completes is True
        saw_all_shorter &= decided_all and len(level) <= width
        if len(level) > width:
            level = sorted(rng.sample(level, width))
        if tree.work + tours.work > limit:
            return None
        onward = (longer for walk in level for longer in sorted(tree.onward(walk)))
        level = list(filter(tree.allows, onward))
    return None


def _cause(problem: Problem, walk: Walk) -> tuple[str, Walk]:
    """The first of a few simple reasons why the walk begins no tour, and the vertices in it."""
    neighbours, head, ends = problem.graph.neighbours, walk[-1], _possible_ends(problem)
    left = set(range(problem.n)) - set(walk)
    if problem.end in walk and left:
        return "the end, {}, comes too soon", (problem.end,)
    for vertex, step in sorted(problem.given_steps.items()):
        is_missed = walk[step] != vertex if step < len(walk) else vertex in walk
        if is_missed:
            return "the clue at {} is not met", (vertex,)
    reached = _component(head, lambda vertex: left.intersection(neighbours[vertex]))
    if cut_off := sorted(left - set(reached)):
        return "{} can no longer be reached", (cut_off[0],)
    if not ends:
        return "the two colours cannot alternate through every vertex", ()
    if problem.closed and left and left.isdisjoint(neighbours[walk[0]]):
        return "no move back to {} is left", (walk[0],)

    usable = left | {head, walk[0]} if problem.closed else left | {head}
    exits = {v: [w for w in neighbours[v] if w in usable] for v in sorted(left)}
    last = [v for v in exits if len(exits[v]) == 1]
    for vertex in last:
        if problem.closed:
            return "{} can be entered, but not left", (vertex,)
        if vertex not in ends:
            why = "is not the end" if problem.end is not None else "has the wrong colour for that"
            return f"{{}} would have to come last, and {why}", (vertex,)
    if len(last) > 1:
        return "{} and {} would both have to come last", (last[0], last[1])

    # A vertex with two exits uses both, unless it comes last.
    may_be_last = [] if problem.closed else last or ends
    forced: dict[int, set[int]] = defaultdict(set)
    for v in last + [v for v in exits if len(exits[v]) == 2 and v not in may_be_last]:
        for w in exits[v]:
            forced[v].add(w)
            forced[w].add(v)
    for hub, needing in sorted(forced.items()):
        if len(needing) > 2:
            return "{}, {} and {} all need a move to {}", (*sorted(needing)[:3], hub)
        if len(needing) > 1 and hub not in left and len(walk) > 1:
            return "{} and {} both need a move to {}", (*sorted(needing), hub)
    for first in [head, *sorted(forced)]:
        chain = _component(first, forced.__getitem__)
        if left <= set(chain) or len(chain) == 1:
            continue
        if all(len(forced[v]) == 2 for v in chain):
            return "forced moves close a subtour through " + " ".join(["{}"] * len(chain)), chain
        if first == head and chain[-1] in (*last, walk[0]):
            names = " ".join(["{}"] * (len(chain) - 1))
            return f"the moves to {names} are forced, and end the tour too soon", chain[1:]
    return "", ()


def _component(first: int, neighbours: Callable[[int], set[int]]) -> Walk:
    """The vertices that can be reached, nearest first."""
    order, seen = [first], {first}
    for vertex in order:
        order += sorted(neighbours(vertex) - seen)
        seen.update(order[len(seen) :])
    return tuple(order)
