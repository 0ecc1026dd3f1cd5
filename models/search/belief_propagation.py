"""Belief propagation with reinforcement, for a board or graph with clues.

A tour is a walk of n steps that meets the clues and visits each vertex once. The walks alone are
easy to count: a pass backwards and a pass forwards over the steps give the share of them that are
at vertex v at step t. That share is the *belief* in (t, v).

"Each vertex once" enters by weights. A walk's weight is the product of those of its pairs (t, v),
and a pair weighs less the more the other steps claim its vertex. Beliefs and weights are worked out
from each other in turn. Meanwhile *reinforcement* biases each step towards what it already
believes, until every step has settled on one vertex. If those make no tour, the next attempt
begins with other random biases, and reinforces more slowly.

Walks that go straight back along their last move are left out of the count. They are the commonest
way to repeat a vertex, and the weights alone do not get rid of them.
"""

from functools import partial
from itertools import count
from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray

from models.encodings.parts import candidates, fixed_steps
from models.errors import GaveUp, Unsupported
from models.kernels.compiling import Int32s, Kernels, inner
from models.model.declaration import tour_model
from models.model.options import check_budget
from models.model.run import Run, to_the_end
from models.problem.graph import Graph, Ints
from models.problem.problem import Problem
from models.search.turns import Turns

kernel = Kernels("solving puzzles", seconds=3)

Floats = NDArray[np.float64]

# There is a number for each step and arc. This admits a 40x40 board.
_MOST_NUMBERS = 20_000_000
# The rates of reinforcement of successive attempts. An attempt has settled after _SETTLED / rate.
_RATES = (0.1, 0.05, 0.03, 0.03, 0.015)
_SETTLED = 12
_NOISE = 0.3
# No choice is ever ruled out for good, and no subtraction leaves a rounding error's sign.
_LEAST_BIAS = 1e-8
_ROUNDING = 1e-13
_TINY = 1e-60
# For each candidate of a step in one iteration, in the units of turns.py.
_WORK = 6


@tour_model(
    takes="problem",
    given_steps=True,
    exact=False,
    validate=partial(check_budget, "attempts"),
    imports=__name__,
    engine="belief-propagation",
    statistics=("attempts", "iterations"),
)
def belief_propagation(
    problem: Problem, run: Run, attempts: Annotated[int, "after so many, it gives up"] = 10
) -> Ints | None:
    """A heuristic for puzzles: each step settles on the square that most walks visit then.

    It counts the walks that meet the clues, and gives less weight to the squares that other steps
    claim. It is at its best with few clues, where a puzzle has many solutions.
    """
    return to_the_end(belief_turns(problem, run, attempts))


def can_propagate(problem: Problem) -> bool:
    return not problem.required_edges and problem.n * len(problem.graph.targets) <= _MOST_NUMBERS


def belief_turns(problem: Problem, run: Run, attempts: int | None = None) -> Turns:
    """A turn is one iteration."""
    if problem.required_edges:
        raise Unsupported("it does not handle required edges")
    if not can_propagate(problem):
        raise Unsupported(f"its vertices times its arcs may be at most {_MOST_NUMBERS:,}")
    n, graph = problem.n, problem.graph
    fixed = fixed_steps(problem)
    # A closed tour is read from a fixed step. Its last step's candidates then lead back there.
    first = fixed[0][1] if problem.closed else 0
    is_candidate = np.zeros((n, n), dtype=bool)
    for step, vertices in enumerate(candidates(graph, problem.closed, fixed, prune=True)):
        is_candidate[(step - first) % n, vertices] = True
    is_possible = is_candidate.any(axis=0).all() and is_candidate.any(axis=1).all()
    meets_clues = all(is_candidate[(step - first) % n, vertex] for vertex, step in fixed)
    if not is_possible or not meets_clues or (problem.closed and n < 3):
        raise GaveUp("no walk meets the clues")
    run.built()

    random = np.random.default_rng(run.seed)
    iterations = count(1)
    for attempt in count() if attempts is None else range(attempts):
        rate = _RATES[min(attempt, len(_RATES) - 1)]
        messages = _first_messages(graph, is_candidate, random)
        walk = np.zeros(n, np.int32)
        for _ in range(round(_SETTLED / rate)):
            run.record(attempts=attempt + 1, iterations=next(iterations))
            if _iterate(messages, rate, walk):
                return np.roll(walk, first)
            yield _WORK * len(messages.vertices)
    raise GaveUp(f"none of {attempts} attempts settled on a tour")


class _Messages(NamedTuple):
    """Step t has the candidates `vertices[firsts[t]:firsts[t + 1]]`. Arcs index `targets`."""

    offsets: Int32s
    targets: Int32s
    reverse: Int32s  # the arc that goes the other way
    firsts: Int32s
    vertices: Int32s
    bias: Floats  # [t, v]
    claim: Floats  # [t, v]: the odds of the belief, without the weight
    claims: Floats  # [v]: the sum of bias * claim over the steps
    onward: Floats  # [t, v]: the weight of the walks from there to the last step
    onward_by: Floats  # [t, arc]: the part of those that begin with this arc
    arriving_by: Floats  # [t % 2, arc]: the weight of the walks that came along its reverse
    scratch: Floats  # three numbers for each vertex


def _first_messages(
    graph: Graph, is_candidate: NDArray[np.bool_], random: np.random.Generator
) -> _Messages:
    n, arcs = graph.n, len(graph.targets)
    reverse = np.empty(arcs, np.int32)
    reverse[np.lexsort((graph.targets, graph.sources))] = np.lexsort((graph.sources, graph.targets))
    sizes = is_candidate.sum(axis=1)
    bias = random.lognormal(0, _NOISE, (n, n))
    claim = is_candidate / sizes[:, None]
    return _Messages(
        graph.offsets.astype(np.int32),
        graph.targets.astype(np.int32),
        reverse,
        firsts=np.append(0, sizes.cumsum()).astype(np.int32),
        vertices=is_candidate.nonzero()[1].astype(np.int32),
        bias=bias,
        claim=claim,
        claims=np.zeros(n),
        onward=np.zeros((n, n)),
        onward_by=np.zeros((n, arcs)),
        arriving_by=np.zeros((2, arcs)),
        scratch=np.zeros((3, n)),
    )


def _example() -> _Messages:
    return _first_messages(
        Graph.from_edges(2, [(0, 1)]), np.ones((2, 2), bool), np.random.default_rng()
    )


@kernel
def _iterate(messages: Annotated[_Messages, _example], rate: float, walk: Int32s) -> bool:
    """Puts each step's likeliest vertex in `walk`, and says whether that is a tour."""
    offsets, targets, firsts, vertices = (
        messages.offsets,
        messages.targets,
        messages.firsts,
        messages.vertices,
    )
    n = len(walk)
    for v in range(n):
        messages.claims[v] = 0
    for t in range(n):
        for v in vertices[firsts[t] : firsts[t + 1]]:
            messages.claims[v] += messages.bias[t, v] * messages.claim[t, v]
    _count_backwards(messages)
    for t in range(n):
        walk[t] = _step_forwards(messages, t, rate)

    is_visited = np.zeros(n, np.bool_)
    for t in range(n):
        v, is_reached = walk[t], t == 0
        for arc in range(offsets[v], offsets[v + 1]):
            is_reached |= targets[arc] == walk[t - 1]
        if is_visited[v] or not is_reached:
            return False
        is_visited[v] = True
    return True


@inner
def _count_backwards(messages: _Messages) -> None:
    offsets, targets, reverse, firsts, vertices, bias, claim, claims = messages[:8]
    onward, onward_by, weight = messages.onward, messages.onward_by, messages.scratch[0]
    last = len(claims) - 1
    for v in vertices[firsts[last] :]:
        onward[last, v] = 1
    for t in range(last, 0, -1):
        total = _TINY
        for v in vertices[firsts[t] : firsts[t + 1]]:
            weight[v] = bias[t, v] / _less(claims[v], bias[t, v] * claim[t, v])
            total += weight[v] * onward[t, v]
        scale = 1 / total
        for u in vertices[firsts[t - 1] : firsts[t]]:
            from_here = 0.0
            for arc in range(offsets[u], offsets[u + 1]):
                v, part = targets[arc], 0.0
                if onward[t, v]:
                    part = scale * weight[v] * _less(onward[t, v], onward_by[t, reverse[arc]])
                onward_by[t - 1, arc] = part
                from_here += part
            onward[t - 1, u] = from_here


@inner
def _step_forwards(messages: _Messages, t: int, rate: float) -> int:
    """Renews the claims and biases of step t, and returns its likeliest vertex."""
    offsets, _, reverse, firsts, vertices, bias, claim, claims, onward, onward_by = messages[:10]
    here, then = messages.arriving_by[t % 2], messages.arriving_by[1 - t % 2]
    weight, arriving, through = messages.scratch[0], messages.scratch[1], messages.scratch[2]
    own = vertices[firsts[t] : firsts[t + 1]]
    for arc in range(len(then)):
        then[arc] = 0
        if t == 0:
            here[arc] = 0

    all_arriving = all_through = _TINY
    for v in own:
        come, passing = (_TINY, _TINY) if t else (1.0, onward[t, v] + _TINY)
        for arc in range(offsets[v], offsets[v + 1]):
            come += here[arc]
            passing += here[arc] * _less(onward[t, v], onward_by[t, arc])
        claims[v] = _less(claims[v], bias[t, v] * claim[t, v])
        weight[v], arriving[v], through[v] = bias[t, v] / claims[v], come, passing
        all_arriving += weight[v] * come
        all_through += weight[v] * passing

    likeliest, most_bias = own[0], _TINY
    for v in own:
        scale = weight[v] / all_arriving
        for arc in range(offsets[v], offsets[v + 1]):
            then[reverse[arc]] = scale * _less(arriving[v], here[arc])
        belief = weight[v] * through[v] / all_through
        # Only half the way to the new claim, or the beliefs would swing to and fro.
        claim[t, v] = np.sqrt(claim[t, v] * through[v] / (all_through * max(1 - belief, 1e-9)))
        bias[t, v] *= 1 - rate + rate * belief
        most_bias = max(most_bias, bias[t, v])
        if weight[v] * through[v] > weight[likeliest] * through[likeliest]:
            likeliest = v

    for v in own:
        bias[t, v] = max(bias[t, v] / most_bias, _LEAST_BIAS)
        claim[t, v] *= most_bias
        claims[v] += bias[t, v] * claim[t, v]
    return int(likeliest)


@inner
def _less(total: float, part: float) -> float:
    """A sum without one of its terms. It stays above zero."""
    return max(total - part, _ROUNDING * total) + _TINY
