from itertools import product

import numpy as np
import pytest

from models.errors import InputError
from models.formats.loading import ProblemOptions, load_problems
from models.problem.layouts import Board, Piece, chess_name
from tests.oracle import board


@pytest.mark.parametrize("text", ["5x6", "5X6", "5×6", "5*6", " 5 x 6 "])
def test_a_size_is_rows_by_columns(text):
    problem = board(text)
    assert (problem.name, problem.board.rows, problem.board.columns) == ("5x6", 5, 6)


def test_a_range_includes_its_last_size():
    problems = load_problems("2..8:3", ProblemOptions())
    assert [p.digest() for p in problems] == [board(size).digest() for size in "258"]


@pytest.mark.parametrize(
    ("options", "title"),
    [
        ({"start": "a1", "end": "AB5"}, "5x30 open from 4,0 to 0,27"),
        ({"start": "1 2", "end": "(5, 30)", "one_based": True}, "5x30 open from 0,1 to 4,29"),
        ({"start": "0,0", "end": "0,0", "closed": True}, "5x30 closed from 0,0"),
        ({"piece": "3,2"}, "5x30 zebra open"),
    ],
)
def test_options(options, title):
    assert board("5x30", **options).title() == title


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("0x8", {}, "no squares"),
        ("999999x999999", {}, "too large"),
        ("1..99999999999999999999999", {}, "too large"),
        ("0..3", {}, "no squares"),
        ("9..5", {}, "empty"),
        ("5..9:0", {}, "empty"),
        ("5..6", {}, "2 problems"),
        ("8by8", {}, "neither a size"),
        ("", {}, "neither a size"),
        ("rnig.txt", {}, "did you mean 'ring.txt'"),
        ("8", {"start": "0,0", "one_based": True}, "off the 8x8 board.*1,1 to 8,8"),
        ("8", {"end": "i1"}, "the end of 8x8"),
        ("8", {"piece": "zebr"}, "did you mean 'zebra'"),
        ("8", {"piece": "0,0"}, "not a piece"),
        ("ring.txt", {"start": "1,1"}, "is a hole"),
        ("edge.hcp", {"start": "0"}, "numbered 1 to 2"),
        ("edge.hcp", {"piece": "zebra"}, "needs a board"),
    ],
)
@pytest.mark.usefixtures("files")
def test_bad_input(text, options, cause):
    with pytest.raises(InputError, match=cause):
        board(text, **options)


@pytest.fixture
def files(tmp_path, monkeypatch):
    (tmp_path / "ring.txt").write_text("S..\n.#.\n..E")
    (tmp_path / "edge.hcp").write_text("TYPE: HCP\nDIMENSION: 2\nEDGE_DATA_SECTION\n1 2\n-1")
    monkeypatch.chdir(tmp_path)


@pytest.mark.usefixtures("files")
def test_options_override_the_file():
    assert board("ring.txt", start="0,1").title() == "ring.txt open from 0,1 to 2,2"
    assert board("edge.hcp", closed=False, end="2").title() == "edge.hcp open to 2"


@pytest.mark.parametrize("leap", [(1, 2), (0, 1), (2, 2), (3, 4), (1, 9)])
def test_a_board_joins_the_squares_one_leap_apart_in_move_order(leap):
    piece = Piece(*leap)
    layout = Board.of_squares(np.random.RandomState(0).rand(6, 7) < 0.8, piece)
    squares = layout.labels(np.arange(layout.n))
    neighbours = layout.build_graph().neighbours
    for vertex, square in enumerate(squares):
        apart = np.sort(abs(squares - square))
        assert sorted(neighbours[vertex]) == np.flatnonzero((apart == leap).all(axis=1)).tolist()
        moves = [tuple(squares[other] - square) for other in neighbours[vertex]]
        assert moves == sorted(moves, key=piece.moves.index)


def test_every_name_of_a_square_reads_back():
    layout = Board.rectangle(3, 60)
    for vertex, square in enumerate(product(range(3), range(60))):
        assert layout.parse_vertex(chess_name(square, 3)) == vertex
        assert layout.parse_vertex(layout.vertex_name(vertex, True), True) == vertex
