import random

import numpy as np
import pytest
from scipy.optimize import linprog

from models.errors import InputError
from models.formats.families import CycleCover
from models.formats.loading import ProblemOptions, load_problems
from models.problem.layouts import Board
from tests.oracle import board, checked_outcome


def has_cover(layout):
    """By linear programming, whose corners are whole on a bipartite graph."""
    edges = layout.build_graph().edge_array
    incidence = np.zeros((layout.n, len(edges)))
    incidence[edges.T, np.arange(len(edges))] = 1
    costs, twos = np.zeros(len(edges)), np.full(layout.n, 2)
    return linprog(costs, A_eq=incidence, b_eq=twos, bounds=(0, 1)).success


@pytest.mark.parametrize(
    ("text", "piece", "squares"),
    [
        ("holey:10x10:holes=20%", None, 80),
        ("holey:9:holes=25%:seed=3", None, 60),
        ("holey:5x5:holes=1", None, 24),
        ("holey:6x11:holes=8:seed=2", None, 58),
        ("holey:8:holes=0%", None, 64),
        ("holey:16:holes=7.5%", "zebra", 236),
    ],
)
def test_a_board_has_its_holes_and_a_cover_by_cycles(text, piece, squares):
    problem = board(text, piece=piece)
    assert problem.n == squares
    assert problem.board.piece.name == (piece or "knight")
    assert has_cover(problem.board)


def test_squares_are_taken_away_exactly_when_a_cover_is_left():
    rng, full = random.Random(1), Board.rectangle(7, 8)
    cover, left, answers = CycleCover(full), set(range(full.n)), set()
    for _ in range(120):
        pair = [rng.choice([v for v in sorted(left) if cover.colours[v] == c]) for c in (0, 1)]
        expected = has_cover(Board(7, 8, np.array(sorted(left - set(pair)))))
        assert cover.remove(pair) == expected
        left -= set(pair) if expected else set()
        answers.add(expected)
    assert answers == {True, False}


def test_a_name_makes_its_board_again():
    family = load_problems("Holey:12:seed=1..3:holes=15.0%:version=1", ProblemOptions())
    assert [p.name for p in family] == [f"holey:12x12:holes=15%:seed={seed}" for seed in (1, 2, 3)]
    assert [board(p.name).digest() for p in family] == [p.digest() for p in family]
    assert len({p.digest() for p in family}) == 3


def test_version_one_is_frozen():
    assert board("holey:30x30:holes=15%:seed=1").digest() == "058f646d6e9cdf41"
    assert board("holey:9x11:holes=45%:seed=7").digest() == "3f18e218fa44bd80"


def test_a_family_holds_boards_with_and_without_a_tour():
    family = load_problems("holey:12:holes=25%:seed=1..20", ProblemOptions(closed=True))
    assert {checked_outcome(p, "sat-lazy").status for p in family} == {"found", "infeasible"}


@pytest.mark.parametrize(
    ("text", "piece", "cause"),
    [
        ("holey:10:holes=90%", None, r"after \d+ holes .* of 90.*fewer holes"),
        ("holey:2x9", None, "no cover"),
        ("holey:1", None, "four squares"),
        ("holey:8:holes=3", None, "odd number"),
        ("holey:8:holes=0.15", None, "15%"),
        ("holey:8:holes=100%", None, "below 100%"),
        ("holey:8:hole=4", None, "did you mean 'holes'"),
        ("holey:8:seed=5..1", None, "range"),
        ("holey:8:seed=1:seed=2", None, "twice"),
        ("holey:8:version=2", None, "version"),
        ("holey:holes=4", None, "write it like"),
        ("holey:0x8", None, "no squares"),
        ("holey:1000", None, "at most"),
        ("holey:8", "camel", "cannot reach every square"),
    ],
)
def test_what_cannot_be_made_is_refused_with_the_cause(text, piece, cause):
    with pytest.raises(InputError, match=cause):
        board(text, piece=piece)
