from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np
import pytest

from models import GaveUp, Problem, Run
from models.catalog import choose_model
from models.model.solving import solve
from models.problem.layouts import Board
from models.search import tiles as tiles_module
from tests.oracle import board, checked_outcome

solve_block_once = cache(tiles_module._block_tour)


@pytest.fixture
def shared_blocks(monkeypatch):
    """The sweeps meet the same few hundred blocks thousands of times."""
    monkeypatch.setattr(tiles_module, "_block_tour", solve_block_once)


def status(problem):
    return checked_outcome(problem, "tiles").status


def test_closed_wherever_schwenk_says_there_is_a_tour(shared_blocks):
    for rows, columns in product(range(6, 28), repeat=2):
        expected = "unsupported" if rows * columns % 2 else "found"
        assert status(board(f"{rows}x{columns}", closed=True)) == expected


@pytest.mark.parametrize(
    ("rows", "columns"),
    [*product((7, 9, 11), repeat=2), (6, 6), (7, 12), (13, 15), (17, 19), (25, 7), (9, 27)],
)
def test_open_from_every_start_that_has_a_tour(rows, columns, shared_blocks):
    whole = board(f"{rows}x{columns}")
    for start in range(whole.n):
        has_tour = whole.n % 2 == 0 or sum(divmod(start, columns)) % 2 == 0
        assert status(replace(whole, start=start)) == ("found" if has_tour else "unsupported")


@pytest.mark.parametrize(
    ("size", "asked"),
    [
        ("31x45", {}),
        ("31x45", {"start": "29,3"}),
        ("30x45", {"start": "29,4"}),
        ("30x45", {"start": "3,4", "closed": True}),
        ("30x45", {"end": "3,4", "closed": True}),
        ("31x45", {"end": "29,3"}),
        ("6x5001", {}),
        ("501x333", {"start": "250,166"}),
    ],
)
@pytest.mark.parametrize("repeat", [0, 1])
def test_larger_and_renumbered_boards(size, asked, repeat):
    assert status(board(size, **asked).renumbered(0, repeat)) == "found"


@pytest.mark.parametrize(
    "problem",
    [
        board("5x20"),
        board("20", piece="zebra"),
        board("9", end="0,1"),
        board("8", start="0,0", end="0,1"),
        board("8", start="0,0", end="1,2", closed=True),
        replace(board("8"), required_edges=((0, 10),)),
        replace(board("8"), given_steps={5: 5}),
        Problem("hole", Board(8, 8, np.arange(1, 64))),
        Problem.from_edges(3, [(0, 1), (1, 2)]),
    ],
)
def test_all_else_is_unsupported(problem):
    assert status(problem) == "unsupported"


def test_each_distinct_block_is_solved_once_and_no_graph_is_built():
    problem, run = board("96"), Run()
    solve(problem, choose_model("tiles"), run)
    assert (run.statistics["blocks_solved"], run.statistics["joins"]) == (1, 8)
    assert "graph" not in vars(problem)


def test_a_block_without_a_tour_is_no_proof():
    with pytest.raises(GaveUp, match="6x4"):
        tiles_module._block_tour(6, 4, None, seed=0)
