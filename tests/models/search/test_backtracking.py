import random
from dataclasses import replace
from itertools import pairwise

import pytest

from models import InputError, Problem, Run
from models.catalog import choose_model
from models.model.solving import solve
from tests.oracle import board, brute_force_count, checked_count, checked_outcome, random_problem


def recorded_nodes(problem, model, **listing):
    """The status, and each node count that the run recorded."""
    records = []
    run = Run(wants_all=bool(listing), listener=records.append)
    outcome = solve(problem, choose_model(model), run, **listing)
    return outcome.status, [each["statistics"]["nodes"] for each in records if "statistics" in each]


def with_more_asked(seed):
    problem, rng = random_problem(seed, 6), random.Random(seed)
    steps = {rng.randrange(problem.n): rng.randrange(problem.n) for _ in range(seed % 3)}
    edges = problem.graph.edges
    required = rng.sample(edges, min(len(edges), rng.choice([0, 0, 2, 3])))
    return replace(problem, given_steps=steps, required_edges=(*problem.required_edges, *required))


def test_it_counts_as_brute_force_does():
    for seed in range(500):
        problem = with_more_asked(seed)
        expected = brute_force_count(problem)
        for options in ("", ":order=plain", ":prune=on", ":order=plain:prune=on"):
            assert checked_count(problem, f"backtracking{options}") == expected, (seed, options)


@pytest.mark.parametrize(
    ("size", "asked", "count"),
    [
        ("3x7", {}, 104),
        ("4x5", {}, 164),
        ("5x5", {"start": "0,0"}, 304),
        ("5x5", {"end": "2,2"}, 64),
        ("5x6", {"closed": True}, 8),
        ("3x10", {"closed": True, "start": "1,4"}, 16),
    ],
)
def test_pruning_loses_no_tour(size, asked, count):
    assert checked_count(board(size, **asked), "backtracking:prune=on") == count


def test_plain_order_takes_the_textbooks_three_million_nodes():
    status, nodes = recorded_nodes(board("8", start="0,0"), "backtracking:order=plain")
    assert (status, nodes[-1]) == ("found", 3_242_065)
    assert len(nodes) > 100
    assert nodes == sorted(nodes)


def test_warnsdorffs_order_goes_back_from_one_start_of_64():
    runs = [recorded_nodes(replace(board("8"), start=start), "backtracking") for start in range(64)]
    assert {status for status, _ in runs} == {"found"}
    assert [nodes[-1] for _, nodes in runs].count(64) == 63


@pytest.mark.parametrize(("budget", "expected"), [(1, "gave-up"), (63, "gave-up"), (64, "found")])
def test_the_budget_is_exact(budget, expected):
    status, nodes = recorded_nodes(board("8"), f"backtracking:max-nodes={budget}")
    assert (status, nodes[-1]) == (expected, budget)


def test_a_listing_that_meets_the_budget_is_not_complete():
    tours = []
    status, _ = recorded_nodes(
        board("5"), "backtracking:max-nodes=500", each_tour=lambda tour: not tours.append(tour)
    )
    assert tours
    assert status == "gave-up"


def test_the_budget_is_positive():
    with pytest.raises(InputError, match="at least 1"):
        choose_model("backtracking:max-nodes=0")


def test_the_move_order_decides_the_first_move():
    for moves, second in (("1+2+3+4+5+6+7+8", [2, 1]), ("4+1+2+3+5+6+7+8", [1, 2])):
        model = f"backtracking:order=plain:prune=on:moves={moves}"
        assert checked_outcome(board("5", start="0,0"), model).tour[1].tolist() == second


def test_depth_is_no_limit():
    path = Problem.from_edges(5000, pairwise(range(5000)))
    assert checked_outcome(path, "backtracking").status == "found"


def test_given_steps_on_the_wrong_colours_end_the_search_at_once():
    problem = replace(board("8"), given_steps={0: 0, 63: 11})
    status, nodes = recorded_nodes(problem, "backtracking")
    assert (status, nodes[-1]) == ("infeasible", 1)
