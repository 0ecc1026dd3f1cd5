import networkx as nx
import numpy as np
import pytest
from scipy.optimize import linprog

from models.errors import InputError
from models.formats.loading import ProblemOptions, load_problems
from models.problem.layouts import Board
from tests.oracle import board, checked_count, checked_outcome
from tests.reading import (
    for_each,
)


@for_each(
    ("text", "tours"), [("torus:4x4", 1344), ("cylinder:3x5", 276), ("petersen:n=10:k=2", 30)]
)
def test_closed_tours_have_their_counts(text, tours):
    assert checked_count(board(text, closed=True), "backtracking") == tours


def test_a_box_joins_the_cells_one_leap_apart():
    problem = board("box:3x4x5", piece="zebra")
    cells = problem.layout.known_as(problem.layout.numbers)
    leaps = [
        (u, v)
        for u, a in enumerate(cells)
        for v, b in enumerate(cells)
        if u < v and sorted(abs(x - y) for x, y in zip(a, b, strict=True)) == [0, 2, 3]
    ]
    assert (problem.name, problem.graph.edges) == ("box:3x4x5 zebra", leaps)


def test_which_petersen_graphs_and_flowers_have_cycles():
    def without(text):
        problems = load_problems(text, ProblemOptions(closed=True))
        return [p.name for p in problems if checked_outcome(p, "sat-cuts").status == "infeasible"]

    assert without("petersen:n=5..12:k=2") == ["petersen:n=5:k=2", "petersen:n=11:k=2"]
    assert without("flower:n=3..6") == ["flower:n=3", "flower:n=5"]
    assert nx.is_isomorphic(nx.Graph(board("petersen").graph.edges), nx.petersen_graph())


@for_each(
    ("text", "names"),
    [
        ("flower:n=5..9:2", "flower:n=5 flower:n=7 flower:n=9"),
        ("Petersen:k=2..3:n=3..7:4", "petersen:n=3:k=2 petersen:n=7:k=2 petersen:n=7:k=3"),
        ("torus:4..5", "torus:4x4 torus:5x5"),
        ("box:2x3..4x4", "box:2x3x4 box:2x4x4"),
    ],
)
def test_any_number_may_be_a_range(text, names):
    assert [problem.name for problem in load_problems(text, ProblemOptions())] == names.split()


def test_cells_are_named_by_their_coordinates():
    assert board("cylinder:3x5", start="a1", end="0,4").title().endswith("from 2,0 to 0,4")
    assert board("box:2x3x4", start="2,3,4", one_based=True).start == 23


@for_each(
    ("text", "options", "cause"),
    [
        ("petersen:n=5:k=5", {}, "k from 1"),
        ("petersen:m=5", {}, "unknown option 'm'"),
        ("flower:n=9..5", {}, "not a whole number, or a range"),
        ("flower:n=5", {"piece": "zebra"}, "needs a board"),
        ("box:3x4", {}, "one side or 3"),
        ("torus:0x4", {}, "1 or more"),
        ("torus:99999x99999", {}, "too large"),
        ("torus:1..999999999999x4", {}, "too many"),
        ("torus:4", {"start": "4,0"}, "not a vertex"),
        ("torus:4", {"directed": True}, "has no direction"),
        ("tours:4x4", {}, "did you mean 'torus'"),
    ],
)
def test_bad_families(text, options, cause):
    with pytest.raises(InputError, match=cause):
        board(text, **options)


def has_two_factor(layout):
    """By linear programming, whose corners are whole on a bipartite graph."""
    edges = layout.build_graph().edge_array
    incidence = np.zeros((layout.n, len(edges)))
    incidence[edges.T, np.arange(len(edges))] = 1
    costs, twos = np.zeros(len(edges)), np.full(layout.n, 2)
    return linprog(costs, A_eq=incidence, b_eq=twos, bounds=(0, 1)).success


@for_each(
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
def test_a_board_has_its_holes_and_a_two_factor(text, piece, squares):
    problem = board(text, piece=piece)
    assert problem.n == squares
    assert problem.board.piece.name == (piece or "knight")
    assert has_two_factor(problem.board)


def test_a_pair_of_holes_is_kept_exactly_when_a_two_factor_is_left():
    random, left, answers = np.random.RandomState([1, 4]), set(range(56)), []
    while len(left) > 36:
        colours = [[v for v in sorted(left) if sum(divmod(v, 8)) % 2 == c] for c in (0, 1)]
        for pair in zip(*map(random.permutation, colours), strict=True):
            if len(left) > 36:
                answers.append(has_two_factor(Board(7, 8, np.array(sorted(left - set(pair))))))
                left -= set(pair) if answers[-1] else set()
    assert set(answers) == {True, False}
    assert board("holey:7x8:holes=20:seed=4").board.cells.tolist() == sorted(left)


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
    assert {checked_outcome(p, "sat-cuts").status for p in family} == {"found", "infeasible"}


@for_each(
    ("text", "piece", "cause"),
    [
        ("holey:10:holes=90%", None, r"after \d+ holes .* of 90.*fewer holes"),
        ("holey:2x9", None, "no 2-factor"),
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
