import pytest

from models import Run
from models.catalog import choose_model
from models.model.solving import solve
from runners import api
from tests.oracle import board, brute_force_count, checked_count, checked_outcome, random_problem

pytest.importorskip("clingo")


def test_it_counts_as_brute_force_does(capfd):
    for seed in range(80):
        problem = random_problem(seed, 6)
        assert checked_count(problem, "asp-reach") == brute_force_count(problem), seed
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(("size", "closed", "count"), [("3x7", False, 104), ("5x6", True, 8)])
def test_published_counts(size, closed, count):
    assert checked_count(board(size, closed=closed), "asp-reach") == count


@pytest.mark.parametrize(
    "configuration", choose_model("asp-reach").model.options["configuration"].choices
)
def test_every_configuration_runs(configuration):
    model = f"asp-reach:configuration={configuration}"
    assert checked_outcome(board("6", closed=True), model, seed=2**32 - 1).status == "found"


@pytest.mark.parametrize(("size", "status"), [("8", "found"), ("4x6", "infeasible")])
def test_it_records_size_and_effort(size, status):
    run = Run()
    assert solve(board(size, closed=True), choose_model("asp-reach"), run).status == status
    assert all(run.statistics[name] > 0 for name in ("variables", "constraints", "decisions"))


def test_the_tables_head_names_clingo():
    table = api.compare("3x4", "asp-reach,backtracking").table(format="markdown")
    assert "asp-reach (clingo)" in table
    assert "backtracking (no solver)" in table
