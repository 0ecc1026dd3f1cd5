from dataclasses import replace
from itertools import combinations

import pytest

from models import GaveUp, Problem, Run
from models.catalog import choose_model
from models.checker import find_fault, rank_of, value_of
from models.model.declaration import Wanted
from models.model.solving import solve
from models.problem.problem import value_of_cost
from models.search import auto
from tests.geometry_oracle import all_tours, random_question
from tests.graphs import petersen
from tests.oracle import board, checked_count, checked_outcome


def picked(problem, limit=None):
    """The status and the pick, for one tour or for a listing of `limit` of them."""
    tours = []

    def keep(tour):
        tours.append(tour)
        return len(tours) < limit

    run = Run(wants_all=bool(limit))
    outcome = solve(problem, choose_model("auto"), run, each_tour=keep if limit else None)
    if outcome.tour is not None:
        assert all(find_fault(problem, tour) is None for tour in [outcome.tour, *tours])
        assert len(tours) == (limit or 0)
    return outcome.status, run.account.picked


@pytest.mark.parametrize(
    ("problem", "model"),
    [
        (board("8"), "tiles"),
        (board("5"), "backtracking"),
        (board("5x20"), "sat-lazy"),
        (petersen(2003, 45), "rotations"),
        (board("60", closed=True), "tiles"),
        (board("61", start="30,30"), "tiles"),
        (board("61", end="30,30"), "tiles"),
        (board("60", end="30,30", closed=True), "tiles"),
        (board("50", start="0,0", end="0,1"), "sat-lazy"),
        (replace(board("60"), given_steps={77: 0}), "tiles"),
        (replace(board("8"), given_steps={0: 0, 7: 63}), "backtracking"),
        (replace(board("8"), given_steps={0: 0, 10: 1}), "backtracking"),
    ],
)
def test_picks_for_one_tour(problem, model):
    assert picked(problem) == ("found", model)


@pytest.mark.parametrize(("size", "model"), [("8", "backtracking"), ("10", "sat-lazy")])
def test_picks_for_a_listing(size, model):
    assert picked(board(size), limit=3) == ("found", model)


def test_where_search_gets_nowhere_a_solver_takes_over():
    two_cliques = [*combinations(range(10), 2), *combinations(range(10, 20), 2)]
    apart = Problem.from_edges(20, two_cliques, closed=True)
    assert picked(apart, limit=3) == ("infeasible", "sat-lazy")
    assert picked(replace(apart, given_steps={0: 12, 10: 13})) == ("infeasible", "sat-position")


def test_it_falls_back_when_tiles_gives_up(monkeypatch):
    def give_up(*block, seed):
        raise GaveUp

    monkeypatch.setattr("models.search.tiles._block_tour", give_up)
    assert picked(board("50", closed=True)) == ("found", "sat-lazy")


@pytest.mark.parametrize(
    "asked",
    [
        {"given_steps": {0: 0}, "start": 1},
        {"given_steps": {0: 0, 1: 0}},
        {"given_steps": {0: 0}, "end": 0, "closed": True},
        {"given_steps": {0: 29}, "start": 0, "closed": True},
    ],
)
def test_contradictory_steps_are_infeasible(asked):
    assert checked_outcome(replace(board("5x6"), **asked), "auto").status == "infeasible"


def test_it_counts_the_closed_tours_of_3x14():
    assert checked_count(board("3x14", closed=True), "auto") == 1536


def test_no_tour_is_the_word_of_the_pick():
    outcome = solve(board("4x10", closed=True), choose_model("auto"), Run())
    assert outcome.reason == "sat-cuts ruled out every tour"


@pytest.mark.parametrize(
    ("problem", "status"),
    [
        (board("5"), "found"),
        (board("8", closed=True), "found"),
        (board("4x4"), "infeasible"),
        (board("4x10", closed=True), "infeasible"),
    ],
)
def test_a_first_command_needs_no_kernel(problem, status, monkeypatch):
    monkeypatch.setattr("models.kernels.compiling._Kernel.__call__", None)
    monkeypatch.setattr(auto, "load", (imports := []).extend)
    assert checked_outcome(problem, "auto").status == status
    assert {*imports, *auto.auto.imports_for(problem, False)} <= {"pysat.solvers"}


@pytest.mark.parametrize(
    ("size", "wanted", "counters"),
    [
        ("5", Wanted(number=True), ["auto"]),
        ("6", Wanted(number=True), ["frontier", "auto"]),
        ("6", Wanted(limit=10), ["auto"]),
        ("5", Wanted(sample=10), ["frontier"]),
    ],
)
def test_who_counts(size, wanted, counters):
    assert [model.name for model, _ in auto.auto.counters(board(size), {}, wanted)] == counters


@pytest.mark.parametrize("longest", [False, True])
def test_members_that_share_the_best_tour_agree_with_brute_force(longest, monkeypatch):
    """On boards this small, the formula gets a turn only if it need not wait."""
    members = [
        replace(member, delay=0, share=1 if member.delay else 0.01) for member in auto._MEMBERS
    ]
    monkeypatch.setattr(auto, "_MEMBERS", members)
    provers = []
    for problem in (random_question(seed, longest) for seed in range(120)):
        if not (problem.objective and (ranks := all_tours(problem))):
            continue
        run, better = Run(), []
        outcome = solve(problem, choose_model("auto"), run, each_better=better.append)
        offered = [rank_of(problem, tour) for tour in better]
        assert outcome.status == "found" and find_fault(problem, outcome.tour) is None
        assert offered == sorted(set(offered), reverse=True) and offered[-1] == min(ranks)
        bound = value_of_cost(problem, run.account.least_cost)
        value = value_of(problem, min(ranks))
        assert bound >= value if longest else bound <= value
        provers.append(run.account.picked)
    assert set(provers) == {"branch-and-bound", "sat-cuts"}
