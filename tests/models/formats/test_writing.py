import numpy as np

from models.formats import tours as tour_text
from models.formats.tours import format_tour, label_namer
from models.problem.layouts import Board, NumberedGraph, chess_name
from models.problem.problem import Problem
from tests.reading import (
    for_each,
)

HOLEY = Problem("holey", Board(2, 3, np.array([0, 1, 2, 4, 5])))
ROUTE = np.array([[0, 0], [1, 2]])


@for_each(
    ("style", "one_based", "text"),
    [
        ("grid", False, "1 . .\n# . 2"),
        ("moves", True, "a2 c1"),
        ("steps", False, "step 1: (0,0)\nstep 2: (1,2)"),
        ("steps", True, "step 1: (1,1)\nstep 2: (2,3)"),
    ],
)
def test_styles_on_a_board(style, one_based, text):
    assert format_tour(HOLEY, ROUTE, style, one_based) == text


def test_a_graph_keeps_its_numbers():
    problem = Problem("graph", NumberedGraph(np.array([7, 10]), np.array([[0, 1]])))
    tour = np.array([10, 7])
    assert format_tour(problem, tour, "grid") == format_tour(problem, tour, "moves") == "10 7"
    assert format_tour(problem, tour, "steps", True) == "step 1: 10\nstep 2: 7"
    assert label_namer(problem, True)(tour[0]) == "10"


def test_the_arrays_give_what_plain_formatting_gives(monkeypatch):
    monkeypatch.setattr(tour_text, "_STEPS_AT_ONCE", 700)
    problem = Problem("wide", Board.rectangle(11, 710))
    order = np.random.RandomState(0).permutation(problem.n)
    tour = problem.layout.labels(order)
    grid = (np.argsort(order) + 1).reshape(11, 710).tolist()
    assert format_tour(problem, tour, "grid").split("\n") == [
        " ".join(f"{step:4}" for step in row) for row in grid
    ]
    assert format_tour(problem, tour, "moves").split(" ") == [
        chess_name(square, 11) for square in tour.tolist()
    ]
    assert format_tour(problem, tour, "steps").split("\n") == [
        f"step {step}: ({row},{column})" for step, (row, column) in enumerate(tour.tolist(), 1)
    ]
