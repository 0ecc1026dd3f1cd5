"""Symmetric, uncrossed and best tours, against brute force and known values."""

from dataclasses import replace
from functools import cache

import pytest

from models import cnf_model, cpsat_model
from models.catalog import choose_declared, choose_model
from models.checker import find_fault, rank_of, value_of
from models.encodings.sat_cuts import sat_cuts
from models.model.run import Run
from models.model.solving import solve
from models.no_tour.arguments import presolve
from models.problem.problem import Problem, value_of_cost
from tests.geometry_oracle import all_tours, random_question
from tests.oracle import board, checked_count, checked_outcome

LONGEST = [
    "branch-and-bound",
    "branch-and-bound:regions=off",
    "cpsat-circuit:symmetry=on",
    "sat-cuts",
    "sat-cuts:variables=arcs",
]
# Each kind of tour variable, in each back end.
FULL = [
    *LONGEST,
    "sat-crt:moduli=2",
    "sat-propagator",
    "sat-position",
    "cpsat-mtz",
    "cpsat-alldiff",
]


@cache
def cases(longest, wanted):
    """Most random boards have no tour, and only a few of those are kept."""
    kept, seed = [], 0
    while len(kept) < wanted:
        problem, seed = random_question(seed, longest), seed + 1
        if problem.has_question and ((ranks := all_tours(problem)) or seed % 12 == 0):
            kept.append((problem, ranks))
    return kept


def agrees_on_the_best(model, problem, ranks):
    run = Run()
    outcome = solve(problem, choose_model(model), run)
    assert outcome.status == ("found" if ranks else "infeasible"), (problem.title(), outcome.reason)
    if ranks:
        assert find_fault(problem, outcome.tour) is None
        assert rank_of(problem, outcome.tour) == min(ranks), problem.title()
    if ranks and problem.objective:
        bound = value_of_cost(problem, run.account.least_cost)
        value = value_of(problem, min(ranks))
        assert bound >= value if problem.longest else bound <= value


@pytest.mark.parametrize("model", FULL)
def test_best_tours_and_counts_agree_with_brute_force(model):
    for problem, ranks in cases(False, 20):
        agrees_on_the_best(model, problem, ranks)
        assert checked_count(replace(problem, minimise=None), model) == len(ranks), problem.title()


@pytest.mark.parametrize("model", LONGEST)
def test_longest_tours_agree_with_brute_force(model):
    for problem, ranks in cases(True, 40):
        agrees_on_the_best(model, problem, ranks)


def test_successor_arcs_of_cp_sat_leave_vertices_out():
    @cpsat_model(handles="longest")
    def with_degrees(cp, graph):
        arcs = cp.successor_arcs(graph)
        loops = [(v, v, skip) for v, skip in cp.skips.items()]
        cp.add_circuit([(u, v, arc) for (u, v), arc in arcs.items()] + loops)
        return arcs

    problem = board("4", closed=True, longest=True)
    tour = solve(problem, choose_declared(with_degrees, {}), Run()).tour
    assert find_fault(problem, tour) is None and len(tour) == 14


def test_presolve_refutes_no_problem_that_has_a_tour():
    reasons = [(presolve(p), ranks) for p, ranks in cases(False, 20) + cases(True, 40)]
    assert not any(reason and ranks for reason, ranks in reasons)


@pytest.mark.parametrize(
    ("size", "closed", "symmetry", "words"),
    [
        ("8x8", False, "half-turn", "keeps no square or move in place"),
        ("9x9", False, "quarter-turn", "done twice"),
        ("8x8", True, "left-right", "32 moves along the tour, but it changes"),
        ("12x12", True, "quarter-turn", "36 moves along the tour, but it changes"),
    ],
)
def test_a_symmetry_that_no_tour_can_have_is_seen_at_once(size, closed, symmetry, words):
    problem = board(size, closed=closed, symmetry=symmetry)
    assert words in presolve(problem)
    assert checked_outcome(problem, "branch-and-bound").status == "infeasible"


def best_value(problem, model):
    outcome = checked_outcome(problem, model)
    assert outcome.status == "found"
    return value_of(problem, rank_of(problem, outcome.tour))


@pytest.mark.parametrize(
    ("size", "asked", "value"),
    [
        ("3x10", {"closed": True, "minimise": "turns"}, 26),
        ("3x10", {"closed": True, "minimise": "crossings"}, 55),
        ("5x5", {"minimise": "turns"}, 20),
        ("3x3", {"longest": True}, 7),
        ("4x4", {"closed": True, "longest": True}, 14),
        ("4x4", {"uncrossed": True, "longest": True}, 5),
        ("4x4", {"closed": True, "uncrossed": True, "longest": True}, 4),
    ],
)
@pytest.mark.parametrize("model", ["auto", "cpsat-circuit", "sat-cuts"])
def test_known_values(model, size, asked, value):
    assert best_value(board(size, **asked), model) == value


@pytest.mark.parametrize(
    ("size", "asked", "value"),
    [
        ("6x6", {"closed": True, "minimise": "turns"}, 32),
        ("6x6", {"closed": True, "minimise": "crossings"}, 52),
        ("5x5", {"minimise": "crossings"}, 34),
        ("5x5", {"uncrossed": True, "longest": True}, 10),
        ("6x6", {"closed": True, "uncrossed": True, "longest": True}, 12),
        ("7x7", {"closed": True, "longest": True}, 48),
    ],
)
def test_larger_known_values(size, asked, value):
    assert best_value(board(size, **asked), "branch-and-bound") == value


@pytest.mark.parametrize(
    ("size", "closed", "symmetry", "tours"),
    [
        ("3x10", True, "half-turn", 4),
        ("3x10", True, "left-right", 4),
        ("6x6", True, "quarter-turn", 10),
        ("5x5", False, "half-turn", 64),
        ("5x5", False, "quarter-turn", 0),
    ],
)
@pytest.mark.parametrize("model", ["auto", "cpsat-circuit", "sat-cuts"])
def test_known_counts(model, size, closed, symmetry, tours):
    assert checked_count(board(size, closed=closed, symmetry=symmetry), model) == tours


def test_a_large_symmetric_tour():
    problem = board("50x50", closed=True, symmetry="quarter-turn")
    assert checked_outcome(problem, "auto").status == "found"


@pytest.mark.parametrize("model", LONGEST)
def test_the_petersen_graph_has_a_cycle_through_all_vertices_but_one(model):
    edges = [(v, w) for v in range(5) for w in ((v + 1) % 5, v + 5)]
    edges += [(v + 5, (v + 2) % 5 + 5) for v in range(5)]
    assert best_value(Problem.from_edges(10, edges, closed=True, longest=True), model) == 9


def test_an_encoding_that_leaves_out_tours_keeps_them_for_a_question():
    @cnf_model
    def choosy(cnf, graph, run):
        edges = sat_cuts(cnf, graph)
        if not run.wants_all:
            cnf.breaks_symmetry = True
            cnf.add([])
        return edges

    outcome = solve(
        board("3x10", closed=True, minimise="turns"), choose_declared(choosy, {}), Run()
    )
    assert outcome.status == "found"


def test_given_steps_go_with_a_symmetry():
    problem = replace(board("5x5", symmetry="half-turn"), given_steps={7: 1})
    assert checked_count(problem, "auto") == checked_count(problem, "cpsat-mtz") > 0


@pytest.mark.parametrize(
    ("model", "asked"),
    [("sat-crt", {"longest": True}), ("warnsdorff", {"minimise": "turns"})],
)
def test_a_model_says_what_it_cannot_do(model, asked):
    assert checked_outcome(board("5x5", **asked), model).status == "unsupported"
