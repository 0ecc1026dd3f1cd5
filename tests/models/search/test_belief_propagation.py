import random
from dataclasses import replace

import pytest

from models.catalog import choose_model
from models.checker import find_fault
from models.formats.loading import ProblemOptions, load_problems
from models.model.run import Run
from models.model.solving import solve
from runners import api


def puzzle(size, share, closed=False):
    """Keeps a share of the steps of a tour that `rotations` finds."""
    (board,) = load_problems(size, ProblemOptions(closed=closed))
    labels = solve(board, choose_model("rotations"), Run(1)).tour
    tour = board.board.vertex_grid()[tuple(labels.T)].tolist()
    steps = random.Random(1).sample(range(board.n), round(share * board.n))
    return replace(board, given_steps={tour[step]: step for step in steps})


@pytest.mark.parametrize("closed", [False, True])
@pytest.mark.parametrize("model", ["belief-propagation", "auto"])
def test_a_puzzle_with_few_clues_is_solved(model, closed):
    problem, run = puzzle("12", 0.1, closed), Run()
    outcome = solve(problem, choose_model(model), run)
    assert outcome.status == "found"
    assert find_fault(problem, outcome.tour) is None
    assert run.statistics["iterations"] > 0


def test_only_an_exact_model_says_that_a_puzzle_has_no_solution():
    # The corner 0 has two neighbours, and both are far from it in the tour.
    (board,) = load_problems("10", ProblemOptions(closed=True))
    problem = replace(board, given_steps={12: 1, 21: 51})
    assert solve(problem, choose_model("belief-propagation:attempts=1"), Run()).status == "gave-up"
    assert solve(problem, choose_model("auto"), Run()).status == "infeasible"


def test_a_puzzle_with_many_clues_is_counted_by_listing():
    problem = puzzle("8", 0.3)
    counted = api.count(problem)
    assert counted.complete
    assert counted.checked
    assert counted.count == api.count(problem, "cpsat-mtz").count
