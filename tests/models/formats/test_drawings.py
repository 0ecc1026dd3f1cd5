import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.errors import InputError, InputWarning
from models.formats.tours import format_tour
from models.problem.layouts import Board
from models.problem.problem import Problem
from tests.reading import (
    for_each,
    read,
)

pytestmark = pytest.mark.filterwarnings("ignore:.*clash")
ROWS = ["#....", ".S...", ".....", "...E#"]


def drawn(separator="", before="", after="", rows=ROWS, symbols=".#"):
    table = str.maketrans(".#", symbols)
    return "".join(f"{before}{separator.join(row.translate(table))}{after}\n" for row in rows)


def labelled(header, labels, separator=" "):
    rows = drawn(separator).splitlines()
    return header + "".join(f"{n}{separator}{row}\n" for n, row in zip(labels, rows, strict=True))


def test_rows_on_one_line_are_no_board_of_one_row():
    with pytest.raises(InputError, match="line of its own"):
        read(";".join(ROWS))
    assert read(repr(list(ROWS[0]))).n == read(ROWS[0]).n == 4


def test_a_clean_drawing():
    problem = read(drawn())
    assert problem.title() == "file open from 1,1 to 3,3"
    assert {(r, c) for r in range(4) for c in range(5)} - set(problem.squares) == {(0, 0), (3, 4)}


SAME_BOARD = [
    *[(drawn(separator), None) for separator in (" ", "\t", ",", ";", ", ", "|", "\xa0")],
    (drawn().lower(), None),
    (drawn().replace("...", "…"), None),
    (drawn().replace("\n", "\n\n"), None),
    (drawn().replace("\n", "\n\n", 1), None),
    (drawn(before="\t", after="  \t"), None),
    (drawn(",", after=","), None),
    (drawn('","', '"', '"'), None),
    ("Board,,,,\n,,,,\n" + drawn(",") + ",,,,\n", None),
    ("sep=;\n" + drawn(";"), None),
    *[
        (f"{title}\n{drawn()}", None)
        for title in (
            *("My board", "Test", "Q1", "4x5", "# 4 x 5", "4 5", "# holes. two of them.", "棋盘"),
            *("Board\n=====", "Puzzle no. 12", "Size: 4x5", "% 2", "S = start, E = end, # = hole"),
            *("A board", "Knight's tour (open)", "Exercise 3", "2024-05-01 board", "-- Board --"),
        )
    ],
    (drawn() + "\nThe end.\n", None),
    ("```text\n" + drawn() + "```\n", None),
    ("board = [\n" + drawn(before='  "', after='",') + "]\n", None),
    (repr([list(row) for row in ROWS]).replace("],", "],\n"), None),
    ("+-----+\n" + drawn(before="|", after="|") + "+-----+\n", None),
    ("┌───────────┐\n" + drawn(" ", "│ ", " │") + "└───────────┘\n", None),
    (drawn(" | ", "| ", " |\n+---+---+---+---+---+", symbols=" #"), None),
    ("| a | b | c | d | e |\n|---|---|---|---|---|\n" + drawn(" | ", "| ", " |"), None),
    (drawn(",", symbols=" #").replace(" ", ""), None),
    (drawn(" ").replace(".", "..").replace("#", "##"), None),
    (labelled("", "4321") + "  a b c d e\n", None),
    (labelled("  0 1 2 3 4\n", "0123"), None),
    (labelled(",1,2,3,4,5\n", "1234", ","), None),
    (labelled(" abcde\n", "4321", ""), None),
    ("board = " + repr(ROWS).replace(",", ",\n"), None),
    ('{\n "board": [\n' + drawn(before='  "', after='",') + "]\n}", None),
    ("char b[4][5] = {\n" + drawn("','", "{'", "'},") + "};\n", None),
    (repr(np.array([list(row) for row in ROWS], object)).replace(", dtype=object", ""), None),
    (repr(ROWS), None),
    (repr(list(map(list, ROWS))), None),
    *[(drawn(" ", symbols=symbols), None) for symbols in ("0#", "_#")],
    *[
        (drawn(separator, indent, symbols="x ").replace(" \n", "\n"), " ")
        for separator, indent in (("", ""), (" ", ""), ("  ", ""), (" ", "    "))
    ],
    ("4 5\n" + drawn(" ", symbols="0 "), " "),
    (drawn("\t", symbols="x ").replace(" ", "").replace("\t\n", "\n"), " "),
    *[
        ("\n".join(" ".join(wide.get(cell, cell + " ") for cell in row) for row in ROWS), " ")
        for wide in ({".": "..", "#": "  "}, {".": "00", "#": "  "})
    ],
    ("+---------+\n" + drawn(" ", "|", "|", symbols="0 ") + "+---------+", " "),
    *[
        (f"{before}\n{drawn('', f'    {left}', right, symbols='x ')}{after}", " ")
        for before, left, right, after in (
            ("class A {\n  final static String[] board = new String[]{", '"', '",', "};\n}"),
            ("#include <stdio.h>\nconst char *board[4] = {", '"', '", /* a row */', "};"),
            ("char *board =", '"', '\\n"', ";"),
            ("BOARD = (", "'", "',  # it's a row", ")\nprint(BOARD)"),
            ('board = [\n    #"xxxx",', '"', '",', "]"),
            ("board = [", "'", "';", "];"),
            ("const board = [", "`", "`, // row", "];"),
            ("var board = []string{", '"', '",', "}"),
            ("let board: Vec<String> = vec![", '"', '".to_string(),', "];"),
            ("const BOARD: [&str; 4] = [", '"', '",', "];"),
        )
    ],
    ('board = """\n' + drawn(symbols="x ") + '"""', " "),
    ('String board = """\n' + drawn("", "    ", symbols="x ") + '    """;', " "),
    ("board := `\n" + drawn(symbols="x ") + "`", " "),
    ("Loading...\n" + drawn(), None),
    (drawn(symbols="·#"), None),
    (drawn(symbols="⬜⬛").replace("⬛", "⬛\ufe0f"), "⬛\ufe0f"),
    (drawn(" ", symbols="10").replace("1", "1.").replace("0", "0.0"), "0"),
    (drawn(), "-"),
    (drawn(symbols="x-"), "-"),
    (drawn(symbols=".X"), "x"),
    (drawn(symbols="ox"), "X"),
    (drawn(symbols="-#"), "#"),
    (drawn(symbols="#."), "."),
    (drawn(symbols="k*"), "*"),
    (drawn(symbols="10"), "0"),
    (drawn(" ", symbols="01"), "1"),
    (drawn(" ", symbols="0#").replace("#", "-1"), "-1"),
    (drawn(symbols="0 ").replace(" \n", "\n"), " "),
    (drawn(",", symbols=". "), " "),
    (drawn().replace("#", "*", 1).replace("#", "-"), "-*"),
]


@for_each(("text", "hole"), SAME_BOARD)
def test_the_same_board_however_it_is_saved(text, hole):
    assert read(text, hole).digest() == read(drawn()).digest()


@for_each(
    ("text", "hole", "cause"),
    [
        ("....\n...\n....", None, "line 2 has 3 squares, and other rows have 4"),
        ("....\n..?.\n....", None, r"line 2: '\?'.*--hole"),
        ("..q.\n....\n....", None, "line 1: 'q'"),
        ("....oops\n........\n........", None, "line 1"),
        (".....  top row\n.....\n.....", None, "line 1"),
        (".....\n.....\n..... bottom row", None, "line 3"),
        ("first row ..#..\n.....\n.....", None, "line 1"),
        ("My board,,\n,,\n#,,\n,,", None, "line 2 could be a row of squares or a gap"),
        ("...\nanother board\n...", None, "line 2"),
        ("...\n...\n...\n\n...\n.#.\n...", None, "line 5: .*second drawing"),
        ("0 0 1\n0 1 0\n1 0 0", None, "--hole=1, or give --read-as matrix"),
        ("0 . .\n. 0 .\n. . 5", None, "'0'.*--hole"),
        (drawn(" ", symbols="01"), None, "--hole"),
        (drawn(",", symbols="10"), None, "--hole"),
        ("1 1 1\n1 0 1\n1 1 1", None, "--hole"),
        ("----\n----\n----", None, "--hole"),
        ("----\n-#--\n----", None, "--hole"),
        ("xo-\nxxx\nxxx", "-", "'o' and 'x'"),
        (".,,.\n.,.,.", None, "a blank"),
        (labelled("", "4321"), None, "labels or clues"),
        ("S..\n..S", None, "the start S appears 2 times"),
        ("5 0 0\n0 0 5", None, r"clues 5 \(row 1, column 1\) and 5 \(row 2, column 3\) clash"),
        ("5 . .\n. . 05", None, "clash"),
        ("7 . .\n. . .", None, "clue 7 .* is too large: there are 6 squares"),
        ("-3 . .\n. . .", None, "'-3'"),
        (". .   .\n.   . .\n. . .", None, 'may be holes: give --hole " "'),
        ("... .\n. ...\n.. ..", None, "may be holes"),
        (" ....\n.... \n.... ", None, "may be holes"),
        ('b = [\n"....",\n"....",', None, "line 1: .*cut short"),
        ('a = ["...", "..."]\nb = ["...", "..."]', None, "line 2: a second drawing"),
        ("....\n ....\n  ....", None, "may be holes"),
        (".,.,.\n.,#REF!,.\n.,.,.", None, "cell B2"),
        ("###\n###", None, "no squares"),
        ("just some words", None, "no problem found"),
        (" \n", None, "empty"),
        ("...", "", "--hole needs"),
        (("." * 10**6 + "\n") * 6, None, "too large"),
        ("Some notes\nabout boards\n1\nand more", None, "no problem found"),
    ],
)
def test_what_is_unclear_is_refused_with_its_cause(text, hole, cause):
    with pytest.raises(InputError, match=cause):
        read(text, hole)


@for_each(
    ("text", "hole", "shape", "n"),
    [
        ("----\n-xx-\n----", "-", (3, 4), 2),
        ("----\n-#--\n----", "#", (3, 4), 11),
        ("----\n....\n....", "-", (3, 4), 8),
        ("###\n...\n###", None, (3, 3), 3),
        ("xxx\n\nxxx", " ", (3, 3), 6),
        (",,,\n,x,,\n,,,\n,,x,", "x", (4, 4), 14),
        (",,,\n,0,,\n,,,\n,,0,", "0", (4, 4), 14),
        (",,,\n,1,0,\n,1,1,\n,,,", "0", (2, 2), 3),
        ("Puzzle of 25.12.2026\n1.....\n......", None, (2, 6), 12),
        (".", None, (1, 1), 1),
        ("S\n.\n.", None, (3, 1), 3),
        (
            '[[".", ".", "-1"],\n[".", ".", "010"],\n[".", ".", "."],\n[".", ".", "."]]',
            "-1",
            (4, 3),
            11,
        ),
        ("E 5 9\n. . .\n. . .", None, (3, 3), 9),
    ],
)
def test_no_row_is_lost(text, hole, shape, n):
    board = read(text, hole).board
    assert ((board.rows, board.columns), board.n) == (shape, n)


def test_steps_count_from_one_unless_there_is_a_zero():
    assert read("1 . .\n# . 5").given_steps == {0: 0, 4: 4}
    assert read("0..\n#.4").given_steps == {0: 0, 4: 4}
    assert read("1 0 0\n# 0 5", hole="#").given_steps == {0: 0, 4: 4}


def test_steps_side_by_side_are_no_labels_for_a_piece_that_moves_so():
    problem = read("1 2 3 4\n. . . .", piece="0,1")
    assert problem.given_steps == {0: 0, 1: 1, 2: 2, 3: 3}


@given(st.integers(3, 12), st.integers(3, 12), st.integers(0, 10**6))
def test_a_printed_grid_reads_back_as_a_puzzle(rows, columns, seed):
    random = np.random.RandomState(seed)
    is_square = random.rand(rows, columns) < 0.8
    is_square[1, 1] = True
    problem = Problem("printed", Board.of_squares(is_square))
    walk = [int(random.randint(problem.n))]
    while onward := [v for v in problem.graph.neighbours[walk[-1]] if v not in walk]:
        walk.append(int(random.choice(onward)))
    puzzle = read(format_tour(problem, problem.board.labels(np.array(walk)), "grid"))
    assert puzzle.squares == problem.squares
    assert puzzle.given_steps == {vertex: step for step, vertex in enumerate(walk)}


@pytest.mark.filterwarnings("error")
def test_a_puzzle_may_have_zeros_or_underscores_for_its_empty_squares():
    for seed in range(80):
        random = np.random.RandomState(seed)
        rows, columns = random.randint(3, 12, 2)
        snake = np.arange(1, rows * columns + 1).reshape(rows, columns)
        snake[1::2] = snake[1::2, ::-1]
        kept = random.rand(rows, columns) < random.choice([0, 0.1, 0.3, 0.6])
        kept.flat[[1, -2]] = False
        blank, cell = random.choice(["0", "_", "00", "__"]), random.choice(["{:>3}", "{}"])
        between, end = random.choice([" ", ",", ";", "\t", ", "]), random.choice(["\n", "\r\n"])
        cells = np.where(kept, snake.astype(str), blank)
        text = "".join(between.join(map(cell.format, row)) + end for row in cells)
        puzzle = read(text, piece="0,1")
        assert (puzzle.board.rows, puzzle.n) == (rows, rows * columns), text
        assert puzzle.given_steps == {v: snake.flat[v] - 1 for v in np.flatnonzero(kept)}, text


@for_each(
    ("text", "clash"),
    [
        ("1 2 0\n0 0 0\n0 0 0", r"1 \(row 1, column 1\) and 2 \(row 1, column 2\).* one move"),
        ("1 3 0\n0 0 0\n0 0 0", "1 .* and 3 .* in 2 moves"),
        ("4 0 0 0 0 0 6\n0 0 0 0 0 0 0", "4 .* and 6 .* in 2 moves"),
    ],
)
def test_clues_that_the_piece_cannot_join_are_named(text, clash):
    with pytest.warns(InputWarning, match=clash):
        read(text)
