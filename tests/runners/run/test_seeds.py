import pytest

from models.catalog import built_in_models, choose_model, how_to_install
from runners._run.checked_run import RunSettings, find_tour
from tests.oracle import board

# The textbook's searches are defined by their move order, and a program by its command.
FIXED = ("warnsdorff", "backtracking", "program")
VARYING = [n for n, m in built_in_models().items() if n not in FIXED and not how_to_install(m)]


@pytest.mark.parametrize("model", [*VARYING, "warnsdorff:tie=random"])
def test_the_seed_and_nothing_else_changes_the_tour(isolator, model):
    def moves(seed):
        problem = board("6", closed=not model.startswith("warnsdorff"))
        tour = find_tour(isolator, problem, choose_model(model), RunSettings(seed=seed)).tour
        squares = list(map(tuple, tour.tolist()))
        return frozenset(map(frozenset, zip(squares, squares[1:] + squares[:1], strict=True)))

    first = moves(1)
    assert moves(1) == first and any(moves(seed) != first for seed in (2, 3, 4))
