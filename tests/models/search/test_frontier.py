import random
from collections import Counter
from dataclasses import replace
from itertools import combinations
from math import factorial

import numpy as np
import pytest

from models.catalog import choose_model
from models.checker import find_fault
from models.model.declaration import Wanted
from models.model.run import Run
from models.model.solving import list_or_count
from models.problem.graph import Graph
from models.problem.problem import Problem
from models.search.frontier import layers, order
from models.search.frontier.order import mirrors
from runners._check.brute_force import all_tours
from tests.oracle import (
    board,
    brute_force_count,
    checked_count,
    checked_outcome,
    random_directed_problem,
    random_problem,
)


def ask(problem, wanted, model="frontier", seed=0):
    sent = []
    outcome = list_or_count(problem, choose_model(model), Run(seed, True), wanted, sent.append)
    return outcome, sent


def count(problem, model="frontier"):
    outcome, sent = ask(problem, Wanted(number=True), model)
    assert outcome.status == ("found" if sent[0] else "infeasible")
    return sent[0]


def tours(problem, wanted, seed=0):
    return [tour for batch in ask(problem, wanted, seed=seed)[1] for tour in batch]


@pytest.mark.parametrize(
    ("size", "options", "published"),
    [
        ("3x10", {}, 6_096),
        ("4x5", {}, 164),
        ("5x5", {"start": "0,0"}, 304),
        ("5x6", {}, 37_568),
        ("6x6", {}, 6_637_920),
        ("3x20", {"closed": True}, 1_448_416),
        ("5x10", {"closed": True}, 13_311_268),
        ("5x20", {"closed": True}, 53_034_853_662_012_222_798),
        ("6x7", {"closed": True}, 1_067_638),
        ("8x8", {"closed": True, "piece": "0,1"}, 4_638_576),
    ],
)
def test_published_counts_on_shuffled_vertices(size, options, published):
    assert count(board(size, **options).renumbered(1, 1)) == published


def with_given_steps(problem, seed):
    rng = random.Random(seed)
    vertices = rng.sample(range(problem.n), min(problem.n, rng.randint(1, 3)))
    steps = rng.sample(range(problem.n), len(vertices))
    return replace(problem, given_steps=dict(zip(vertices, steps, strict=True)))


@pytest.fixture(params=["sifted", "steps in the states"])
def either_way(request, monkeypatch):
    if request.param != "sifted":
        monkeypatch.setattr("models.search.frontier._MOST_CYCLES_TO_SIFT", 0)


def test_it_agrees_with_brute_force(either_way):
    problems = [random_problem(seed, 6) for seed in range(80)]
    problems += [with_given_steps(problem, seed) for seed, problem in enumerate(problems)]
    problems += [random_directed_problem(seed) for seed in range(30)]
    with_tours = 0
    for problem in problems:
        if problem.has_direction and problem.given_steps and problem.required_edges:
            continue
        known = brute_force_count(problem)
        listed = tours(problem, Wanted())
        assert count(problem) == len({tour.tobytes() for tour in listed}) == len(listed) == known
        assert not any(find_fault(problem, tour) for tour in listed)
        assert checked_outcome(problem, "frontier").status == ("found" if known else "infeasible")
        with_tours += known > 0
    assert with_tours > 30


@pytest.mark.parametrize("closed", [True, False])
@pytest.mark.parametrize("steps", [{0: 3}, {1: 3, 2: 5}, {0: 0, 1: 6}, {0: 1, 1: 4, 6: 5}])
def test_given_steps_on_a_dense_graph(closed, steps, either_way):
    edges = [edge for edge in combinations(range(7), 2) if sum(edge) != 7]
    problem = Problem.from_edges(
        7, edges, closed=closed, given_steps=steps, required_edges=[(0, 4)]
    )
    assert count(problem) == checked_count(problem, "frontier") == len(all_tours(problem))


def test_each_tour_has_one_square_at_a_step(either_way):
    problem = board("3x7")
    assert sum(count(replace(problem, given_steps={v: 10})) for v in range(21)) == 104


def test_a_mirror_changes_no_count_and_no_listing(monkeypatch):
    monkeypatch.setattr(order, "_WORTH_A_VISIT", 1e-9)
    monkeypatch.setattr(order, "_BEAMS", (1, 8))
    used = 0
    for seed in range(16):
        rng = random.Random(seed)
        image = [*(v ^ 1 for v in range(8)), 8][: 8 + seed % 2]
        edges = rng.sample(list(combinations(range(len(image)), 2)), 12)
        edges += [(image[u], image[v]) for u, v in edges]
        problem = Problem.from_edges(len(image), edges, closed=True)
        known = len(all_tours(problem))
        assert count(problem) == checked_count(problem, "frontier") == known
        used += known and (order.plan_for(problem.graph).mirror != range(problem.n)).any()
    assert used > 6


def test_no_mirror_is_claimed_for_a_graph_without_symmetry():
    # Frucht's graph is regular, so colours alone tell no vertex from another.
    jumps = [-5, -2, -4, 2, 5, -2, 2, 5, -2, -5, 4, 2]
    edges = [(v, (v + jump) % 12) for v in range(12) for jump in (1, jumps[v])]
    assert not list(mirrors(Graph.from_edges(12, edges), np.arange(12)))


def test_keys_of_two_words():
    """Taken in a poor order, a ladder's whole second rail is on the frontier."""
    rungs = 22
    edges = [(v, v + rungs) for v in range(rungs)]
    edges += [(rail + v, rail + (v + 1) % rungs) for v in range(rungs) for rail in (0, rungs)]
    vertices, widths = np.arange(2 * rungs, dtype=np.int32), []
    plan = order.VertexOrder(vertices, vertices, 1.0)
    graph = Graph.from_edges(2 * rungs, edges)
    assert layers.count_cycles(graph, plan, lambda _, width, __: widths.append(width)) == rungs + 2
    assert max(widths) > 18


def test_a_complete_graph():
    problem = Problem.from_edges(11, combinations(range(11), 2), closed=True)
    assert count(problem) == factorial(10) // 2


def test_limbs_agree_with_the_ranking_and_large_ranks_give_tours():
    problem = board("3x90", closed=True)
    tally = choose_model("frontier").model(problem, Run())
    assert tally.count() == tally._rank() > 2**124
    drawn = tours(problem, Wanted(sample=20))
    assert len({tour.tobytes() for tour in drawn}) == 20
    assert not any(find_fault(problem, tour) for tour in drawn)


@pytest.mark.parametrize(("size", "closed", "known"), [("3x10", True, 16), ("4x5", False, 164)])
def test_a_sample_is_uniform(size, closed, known):
    problem = board(size, closed=closed)
    seen = Counter(tour.tobytes() for tour in tours(problem, Wanted(sample=50 * known)))
    assert set(seen) == {tour.tobytes() for tour in tours(problem, Wanted())}
    chi_square = sum((times - 50) ** 2 / 50 for times in seen.values())
    assert len(seen) == known and abs(chi_square - known) < 4 * (2 * known) ** 0.5


def test_a_sample_follows_the_seed():
    first, again, other = (tours(board("5x6"), Wanted(sample=5), seed) for seed in (1, 1, 2))
    assert np.array_equal(first, again) and not np.array_equal(first, other)


@pytest.mark.parametrize(
    ("size", "model", "why"),
    [
        ("30x30", "frontier", "too wide"),
        ("10x10", "frontier", "too wide"),
        ("6x6", "frontier:max-states=100", "budget"),
    ],
)
def test_it_gives_up_without_a_count(size, model, why):
    outcome, sent = ask(board(size, closed=True), Wanted(number=True), model)
    assert outcome.status == "gave-up" and why in outcome.reason and not sent
