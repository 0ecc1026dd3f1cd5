"""What every built-in model must do, judged by brute force and by published values."""

from dataclasses import dataclass, replace
from functools import cache

import pytest

from models import Problem
from models.catalog import built_in_models, how_to_install
from tests.oracle import (
    board,
    brute_force_count,
    checked_count,
    checked_outcome,
    random_directed_problem,
    random_problem,
)


def models(exact):
    return [
        pytest.param(name, marks=pytest.mark.skipif(bool(lack), reason=f"{name} {lack}"))
        for name, model in built_in_models().items()
        if model.exact == exact and name != "program"  # which is only as good as its command
        for lack in [how_to_install(model)]
    ]


every_exact_model = pytest.mark.parametrize("model", models(exact=True))
every_heuristic = pytest.mark.parametrize("model", models(exact=False))

TRIANGLE = [(0, 1), (1, 2), (0, 2)]
SMALLEST = {
    "one vertex": (Problem.from_edges(1, []), 1),
    "one vertex, closed": (Problem.from_edges(1, [], closed=True), 0),
    "one vertex, start equal to end": (Problem.from_edges(1, [], start=0, end=0), 1),
    "two vertices": (Problem.from_edges(2, [(0, 1)]), 2),
    "two vertices, apart": (Problem.from_edges(2, []), 0),
    "two vertices, closed": (Problem.from_edges(2, [(0, 1)], closed=True), 0),
    "two vertices, an end": (Problem.from_edges(2, [(0, 1)], end=0), 1),
    "triangle": (Problem.from_edges(3, TRIANGLE), 6),
    "triangle, closed": (Problem.from_edges(3, TRIANGLE, closed=True), 1),
    "an isolated vertex": (Problem.from_edges(4, TRIANGLE), 0),
    "an isolated vertex, closed": (Problem.from_edges(4, TRIANGLE, closed=True), 0),
    "start equal to end": (Problem.from_edges(3, TRIANGLE, start=1, end=1), 0),
    "start equal to end, closed": (Problem.from_edges(3, TRIANGLE, closed=True, start=1, end=1), 1),
    "closed, ends that are no move apart": (
        Problem.from_edges(4, [(0, 1), (1, 2), (2, 3), (0, 3)], closed=True, start=0, end=2),
        0,
    ),
    "two triangles, closed": (
        Problem.from_edges(6, [*TRIANGLE, (3, 4), (4, 5), (3, 5), (0, 3)], closed=True),
        0,
    ),
}

# OEIS A118067, A165134, A070030 and A175855.
PUBLISHED_COUNTS = [
    ("3x4", {}, 16),
    ("3x7", {}, 104),
    ("5x5", {"start": "2,2"}, 64),
    ("3x10", {"closed": True}, 16),
    ("5x6", {"closed": True}, 8),
]
# The closed ones follow from Schwenk's theorem (1991).
PUBLISHED_WITHOUT_A_TOUR = [
    *((size, {}) for size in ("1x2", "1x5", "2x2", "2x6", "3x3", "3x5", "3x6", "4x4")),
    *((size, {"closed": True}) for size in ("1x1", "2x6", "3x3", "3x4", "3x6", "3x8", "4x5")),
    ("3x7", {"start": "1,3"}),
    ("3x8", {"start": "1,2"}),
    ("4x5", {"start": "1,0"}),
    ("4x4", {"piece": "camel"}),
]
PUBLISHED_WITH_A_TOUR = [
    ("1x1", {}),
    ("3x8", {"start": "0,0"}),
    ("5x5", {"start": "0,0", "end": "2,2"}),
    ("3x10", {"closed": True, "start": "0,0"}),
]


@cache
def random_problems():
    return [(problem, brute_force_count(problem)) for problem in map(random_problem, range(50))]


def assert_agrees(problem, model, tours):
    status = checked_outcome(problem, model).status
    assert status == ("found" if tours else "infeasible"), problem.title()
    # `test_published_counts` has the longer counts of a model that lists slowly.
    if 0 < tours <= 6 or problem.n <= 4 or not built_in_models()[model].lists_slowly:
        assert checked_count(problem, model) == tours, problem.title()


@pytest.mark.parametrize("name", SMALLEST)
def test_brute_force_gives_the_counts_that_the_conventions_imply(name):
    problem, tours = SMALLEST[name]
    assert brute_force_count(problem) == tours


@every_exact_model
def test_smallest_cases(model):
    for name, (problem, tours) in SMALLEST.items():
        assert_agrees(replace(problem, name=name), model, tours)


@every_exact_model
def test_random_graphs_against_brute_force(model):
    cases = [(problem, tours) for problem, tours in random_problems() if tours <= 60]
    assert sum(tours > 0 for _, tours in cases) > 10 < sum(tours == 0 for _, tours in cases)
    for problem, tours in cases:
        assert_agrees(problem, model, tours)


@cache
def directed_problems():
    problems = map(random_directed_problem, range(30))
    return [(problem, brute_force_count(problem)) for problem in problems]


@every_exact_model
def test_direction_against_brute_force(model):
    cases = [(problem, tours) for problem, tours in directed_problems() if tours <= 6]
    assert sum(tours > 0 for _, tours in cases) > 7 < sum(tours == 0 for _, tours in cases)
    for problem, tours in cases:
        assert_agrees(problem, model, tours)


@every_exact_model
def test_small_boards_against_brute_force(model):
    for size, piece in ("2x3", "knight"), ("2x3", "0,1"), ("3x2", "0,1"), ("2x2", "1,1"):
        for options in {}, {"closed": True}, {"start": "0,1"}, {"start": "0,0", "end": "1,0"}:
            problem = board(size, piece=piece, **options)
            assert_agrees(problem, model, brute_force_count(problem))


@every_exact_model
def test_given_steps_are_kept_or_refused(model):
    problem = replace(board("2x3", piece="0,1"), given_steps={1: 1, 4: 4})
    if "given_steps" in built_in_models()[model].abilities:
        assert_agrees(problem, model, brute_force_count(problem))
    else:
        assert checked_outcome(problem, model).status == "unsupported"


@dataclass(frozen=True, eq=False)
class WithNewField(Problem):
    in_ink: bool = False


@pytest.mark.parametrize("model", models(exact=True) + models(exact=False))
def test_a_constraint_that_is_not_declared_is_unsupported(model):
    layout = board("6").layout
    outcome = checked_outcome(WithNewField("6x6", layout, in_ink=True), model)
    assert (outcome.status, outcome.reason) == ("unsupported", "it does not handle in ink")


@every_exact_model
def test_published_counts(model):
    for size, options, tours in PUBLISHED_COUNTS:
        if tours > 16 and built_in_models()[model].lists_slowly:
            continue
        problem = board(size, **options)
        # Without pruning, search visits millions of nodes on these.
        quick = ":prune=on" * (model == "backtracking" and problem.n >= 25)
        assert checked_count(problem, model + quick) == tours, size


@every_exact_model
def test_published_existence(model):
    for cases, status in (PUBLISHED_WITHOUT_A_TOUR, "infeasible"), (PUBLISHED_WITH_A_TOUR, "found"):
        for size, options in cases:
            assert checked_outcome(board(size, **options), model).status == status, (size, options)


@every_exact_model
def test_renumbering_changes_no_count(model):
    assert checked_count(board("3x4", start="1,0").renumbered(0, 1), model) == 4


@every_heuristic
def test_a_heuristic_gives_a_tour_or_admits_that_it_has_none(model):
    problems = [
        problem for problem, _ in (*SMALLEST.values(), *random_problems(), *directed_problems())
    ]
    problems += [board(size, **options) for size, options in PUBLISHED_WITHOUT_A_TOUR]
    # Most of these have no tour, and every further attempt on one takes longer than the last.
    impatient = f"{model}:attempts=1" if "attempts" in built_in_models()[model].options else model
    for problem in problems:
        assert checked_outcome(problem, impatient).status in ("found", "gave-up", "unsupported")
    size = "8x8" if model == "belief-propagation" else "20x20"
    assert checked_outcome(board(size), model).status == "found"
