import gzip
import io
import sys
from itertools import product

import numpy as np
import pytest

from models.errors import InputError
from models.formats import text_files
from models.formats.loading import ProblemOptions, load_problems
from models.formats.text_files import read_text
from models.problem.layouts import Board, Piece, chess_name
from models.problem.problem import Problem
from tests.oracle import board
from tests.reading import (
    for_each,
    saved,
)


@for_each("text", ["5x6", "5X6", "5×6", "5*6", " 5 x 6 "])
def test_a_size_is_rows_by_columns(text):
    problem = board(text)
    assert (problem.name, problem.board.rows, problem.board.columns) == ("5x6", 5, 6)


def test_a_range_includes_its_last_size():
    problems = load_problems("2..8:3", ProblemOptions())
    assert [p.digest() for p in problems] == [board(size).digest() for size in "258"]
    problems = load_problems("3..4x6..10:4", ProblemOptions())
    assert [p.digest() for p in problems] == [
        board(s).digest() for s in ("3x6", "3x10", "4x6", "4x10")
    ]


def test_problems_are_counted_and_refused_before_any_is_built(monkeypatch, tmp_path):
    monkeypatch.setattr(Problem, "__post_init__", lambda _: pytest.fail("a problem was built"))
    for name in "abc":
        (tmp_path / name).write_text("...")
    huge = "holey:500x500:seed=1..5000"
    for text, count in (huge, 5000), ("5..2000", 1996), ("torus:5..200", 196), (tmp_path, 3):
        with pytest.raises(InputError, match=f"stands for {count} problems"):
            board(str(text))
    with pytest.raises(InputError, match="too many to make at once"):
        load_problems(huge, ProblemOptions())


@for_each(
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


@for_each(
    ("text", "options", "cause"),
    [
        ("0x8", {}, "no squares"),
        ("999999x999999", {}, "too large"),
        ("1..99999999999999999999999", {}, "too large"),
        ("0..3", {}, "no squares"),
        ("9..5", {}, "or a range"),
        ("5..9:0", {}, "or a range"),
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


@for_each("leap", [(1, 2), (0, 1), (2, 2), (3, 4), (1, 9)])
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


@for_each("newline", ["\n", "\r\n", "\r"])
@for_each(
    ("encoding", "title"),
    [
        ("utf-8", "Échiquier 棋盘"),
        ("utf-8-sig", "Échiquier"),
        ("utf-16", "棋盘"),
        ("utf-32", "棋盘"),
        ("gbk", "第1步：马踏棋盘"),  # noqa: RUF001
        ("cp1252", "Rösselsprung über 8×8"),
        ("shift_jis", "騎士の巡回\u3000結果"),
        ("cp1252", "Orléans, Málaga, Köln"),
        ("utf-8", "■□□■\n□□■□"),
        ("utf-8", "#.\n.#"),
    ],
)
def test_every_encoding_gives_the_same_text(encoding, title, newline):
    text = f"{title}\n..#\n...\n"
    assert read_text(str(saved(text.replace("\n", newline).encode(encoding)))) == text


def test_standard_input_and_gzip(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(b"..\r\n"))))
    assert read_text("-") == "..\n"


@for_each(
    ("data", "cause"),
    [
        (b"PK\x03\x04\x14\x00\x06\x00 a workbook", "not a text file"),
        ("1 2".encode("utf-16-le"), "without a byte-order mark"),
        (b"." * 1001, "too large"),
        (gzip.compress(b"." * 1001), "too large"),
        (gzip.compress(b"....")[:-6], "cut short"),
    ],
)
def test_refusals_name_the_file_and_the_cause(tmp_path, monkeypatch, data, cause):
    monkeypatch.setattr(text_files, "MAX_FILE_BYTES", 1000)
    (tmp_path / "mine.txt").write_bytes(data)
    with pytest.raises(InputError, match=f"mine.txt: .*{cause}"):
        read_text(str(tmp_path / "mine.txt"))


def test_missing_file_and_folder(tmp_path):
    with pytest.raises(InputError, match="no such file"):
        read_text(str(tmp_path / "absent"))
    with pytest.raises(InputError, match="is a folder"):
        read_text(str(tmp_path))
