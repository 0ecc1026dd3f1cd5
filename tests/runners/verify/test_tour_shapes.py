"""Each way of writing a tour must give back that very tour, legal or not, alone or in a log."""

import json
import pprint
import random
import re
from contextlib import suppress

import numpy as np
import pytest

from models.errors import InputError
from runners import api
from tests import geometry_oracle
from tests.reading import (
    GRID,
    SWAPPED,
    fault,
    for_each,
    legal,
    verify,
)


def squares(grid):
    return [list(divmod(int(cell), len(grid[0]))) for cell in np.argsort(np.ravel(grid))]


def is_tour_of(grid, verdict):
    """The two grids are known by their measures, or by their fault."""
    wanted = {"rows": 5, "columns": 6, "steps": 30, "board": "5x6", "legal": grid is GRID}
    if grid is GRID:
        return verdict.items() >= (wanted | MEASURES).items()
    return verdict.items() >= wanted.items() and re.match(
        r"step 1[89] .* to step", verdict["fault"]
    )


MOVES = geometry_oracle.moves_of(list(map(tuple, squares(GRID))), False)
MEASURES = {
    "turns": geometry_oracle.count_turns(MOVES, False),
    "crossings": geometry_oracle.count_crossings(MOVES),
}


def table(grid, between=" ", row="{cells}", cell="{:2}", rows="\n"):
    return rows.join(
        row.format(
            cells=between.join(map(cell.format, cells)),
            i=i,
            n=i + 1,
            rank=len(grid) - i,
            letter="ABCDEFGH"[i],
        )
        for i, cells in enumerate(grid)
    )


def listing(grid, step, between="\n"):
    return between.join(
        step.format(r=r, c=c, R=r + 1, C=c + 1, i=i, n=i + 1, s=f"{'abcdef'[c]}{5 - r}")
        for i, (r, c) in enumerate(squares(grid))
    )


def moves(grid, move, between="\n"):
    names = [(r, c, f"{'abcdef'[c]}{5 - r}") for r, c in squares(grid)]
    return between.join(move.format(*names[n - 1], *names[n], n=n) for n in range(1, len(names)))


def wrapped(text, count, between=" "):
    words = text.split(" ")
    return "\n".join(between.join(words[i : i + count]) for i in range(0, len(words), count))


def replaced(grid, steps, symbol):
    return [[symbol if step in steps else step for step in row] for row in grid]


def by_square(grid):
    return {(r, c): step for r, row in enumerate(grid) for c, step in enumerate(row)}


SHAPES = {
    "plain": table,
    "from zero": lambda g: table(np.array(g) - 1),
    "double spaced": lambda g: table(g, rows="\n\n"),
    "one blank line inside": lambda g: table(g[:2]) + "\n\n" + table(g[2:]),
    "remark inside": lambda g: table(g[:2]) + "\nwarning: slow\n" + table(g[2:]),
    "padded csv": lambda g: table(g, ","),
    "csv, trailing commas": lambda g: table(g, ",", "{cells},,", "{}"),
    "quoted csv": lambda g: table(g, ",", cell='"{}"'),
    "csv with header": lambda g: "c1,c2,c3,c4,c5,c6\n" + table(g, ",", cell="{}"),
    "pandas csv": lambda g: ",0,1,2,3,4,5\n" + table(g, ",", "{i},{cells}", "{}"),
    "excel": lambda g: "sep=;\nSize;5;6;;;\n" + table(g, ";", cell="{},0"),
    "double tabs": lambda g: table(g, "\t\t", cell="{}"),
    "colons": lambda g: table(g, ":", cell="{:02}"),
    "dashes": lambda g: table(g, "-", cell="{:02}"),
    "slashes": lambda g: table(g, "/", cell="{}"),
    "double bars": lambda g: table(g, "||", "||{cells}||"),
    "cells in brackets": lambda g: table(g, "", cell="[{:2}]"),
    "bold": lambda g: table(g, " | ", "| {cells} |", "**{}**"),
    "colours": lambda g: table(g, cell="\x1b[1;32m{:2}\x1b[0m"),
    "full width": lambda g: table(g, "\u3000").translate({48 + i: 0xFF10 + i for i in range(10)}),
    "rules": lambda g: table(g, " | ", rows="\n" + "-" * 27 + "\n"),
    "frame of stars": lambda g: "*" * 22 + "\n" + table(g, row="* {cells} *") + "\n" + "*" * 22,
    "row words": lambda g: table(g, row="Row {n}: {cells}"),
    "row words, no colon": lambda g: table(g, row="row {i} {cells}"),
    "row names": lambda g: table(g, row="r{n} {cells}"),
    "labels right": lambda g: table(g, row="{cells}  {rank}"),
    "labels all round": lambda g: (
        "  a b c d e f\n" + table(g, row="{rank} {cells} {rank}") + "\n  a b c d e f"
    ),
    "numbers all round": lambda g: (
        "  1 2 3 4 5 6\n" + table(g, row="{n} {cells} {n}") + "\n  1 2 3 4 5 6"
    ),
    "labels from zero": lambda g: "  0 1 2 3 4 5\n" + table(np.array(g) - 1, row="{i} {cells}"),
    "labels below": lambda g: table(g) + "\n0 1 2 3 4 5",
    "corner zero": lambda g: "0 0 1 2 3 4 5\n" + table(g, row="{i} {cells}"),
    "title as wide as a row": lambda g: "Parameters 5 6 3 1 30 9\n" + table(g),
    "shell prompt": lambda g: "C:\\x1\\hw3> python3 kt2.py 5 6\n" + table(g) + "\nexit code 0",
    "progress": lambda g: "Trying (0,0)\nTrying (0,1)\nTrying (0,2)\n" + table(g),
    "chess, remark": lambda g: listing(g, "{s}", " ") + " (ends at b1)",
    "chess, tuples": lambda g: repr([(s[0], int(s[1])) for s in listing(g, "{s}").split()]),
    "pairs, spaces": lambda g: listing(g, "{r} {c}", " -> "),
    "corner word": lambda g: "r\\c 1 2 3 4 5 6\n" + table(g, row="{n} {cells}"),
    "letters left": lambda g: "  1 2 3 4 5 6\n" + table(g, row="{letter} {cells}"),
    "title with numbers": lambda g: "Tour 1 of 8 x 8, from (3,1), 30 moves in 0.5 s\n" + table(g),
    "title, start square": lambda g: "Start: b2\nEnd: b1\n" + table(g) + "\nNodes: 1,234,567",
    "echoed input": lambda g: "Enter size: 5 6\n3 1\n" + table(g) + "\n1",
    "title in rules": lambda g: "=== 1 ===\n" + table(g) + "\n=========",
    "title on first row": lambda g: "Solution 7: " + table(g),
    "log": lambda g: table(g, row="2024-01-05 12:00:0{i},123 INFO [main] tour.py:17 - {cells}"),
    "comment": lambda g: table(g, row="// {cells}"),
    "yaml": lambda g: "board:\n" + table(g, ", ", "- [{cells}]"),
    "python": repr,
    "python rows": lambda g: table(g, ", ", "[{cells}]", "{}"),
    "python strings": lambda g: repr([[str(step) for step in row] for row in g]),
    "tuples": lambda g: repr(tuple(map(tuple, g))),
    "pprint": lambda g: "board = " + pprint.pformat(g, width=40),
    "pprint, narrow": lambda g: pprint.pformat(g, width=10),
    "numpy": lambda g: repr(np.array(g, dtype=np.int16)),
    "numpy, wrapped": lambda g: np.array2string(np.array(g), max_line_width=14),
    "numpy scalars": lambda g: repr([list(row) for row in np.array(g)]),
    "excel, scientific": lambda g: table(g, ";", cell="{:.1E}").replace(".0E", "E"),
    "savetxt": lambda g: table(g, cell="{:.18e}"),
    "c": lambda g: "int board[5][6] = {\n" + table(g, ", ", "  {{{cells}}},") + "\n};",
    "matlab": lambda g: "ans =\n\n" + table(g, cell="{:8.4f}"),
    "mat2str": lambda g: "A = [" + table(g, cell="{}", rows=";") + "];",
    "r": lambda g: "     [,1] [,2] [,3] [,4] [,5] [,6]\n" + table(g, row="[{n},] {cells}"),
    "julia": lambda g: "5×6 Matrix{Int64}:\n" + table(g),
    "latex": lambda g: (
        "\\begin{tabular}{|*{6}{p{5mm}|}}\n\\hline\n"
        + table(g, " & ", "{cells} \\\\ \\cline{{1-6}}", "\\textbf{{{}}}")
        + "\n\\end{tabular}"
    ),
    "latex, one line": lambda g: (
        "$\\begin{pmatrix}" + table(g, "&", cell="{}", rows="\\\\") + "\\end{pmatrix}$"
    ),
    "latex rows": lambda g: table(g, " & ", "{cells} \\\\ \\hline"),
    "html": lambda g: (
        "<h1>Tour 1</h1><style>td {margin: 1 2 3 4 5}</style><table border=1>\n"
        + table(g, "\n", "<tr>\n<th>{rank}</th>{cells}\n</tr>", '<td class="c3">{}</td>')
        + "</table>"
    ),
    "html, one line": lambda g: f"<TABLE>{table(g, '', '<TR>{cells}', '<TD>{}', '')}</TABLE>",
    "json grid": lambda g: json.dumps({"size": [5, 6], "board": g, "seconds": 1.5}),
    "json grid, indented": lambda g: json.dumps({"n": 30, "board": g, "ok": True}, indent=2),
    "json path": lambda g: json.dumps({"holes": [[9, 9], [7, 8], [9, 7]], "path": squares(g)}),
    "json path, indented": lambda g: json.dumps({"start": [3, 1], "tour": squares(g)}, indent=1),
    "json, squares in a remark": lambda g: json.dumps({"note": "a1 b3 c5", "tour": squares(g)}),
    "json, numbers as text": lambda g: json.dumps(np.array(squares(g)).astype(str).tolist()),
    "json objects": lambda g: json.dumps([{"row": r, "col": c} for r, c in squares(g)]),
    "json steps": lambda g: json.dumps(
        [{"step": i, "x": r, "y": c} for i, (r, c) in enumerate(squares(g))], indent=2
    ),
    "json squares": lambda g: json.dumps({"moves": listing(g, "{s}").split()}, indent=2),
    "chess": lambda g: listing(g, "{s}", " "),
    "chess, a line each": lambda g: listing(g, "{s}"),
    "chess, wrapped": lambda g: wrapped(listing(g, "{s}", " "), 7, ", "),
    "chess, dashes": lambda g: "Path: " + listing(g, "{s}", "-").upper(),
    "chess, title": lambda g: "From b2: " + listing(g, "{s}", " -> "),
    "chess, words": lambda g: listing(g, "{s}", " to "),
    "chess, pieces": lambda g: listing(g, "{n}.N{s}", " "),
    "chess, pieces in capitals": lambda g: listing(g, "N{s}", " ").upper(),
    "chess, figurines": lambda g: listing(g, "♘{s}", " "),
    "chess, sentences": lambda g: listing(g, "Move {n}: the knight goes to {s}"),
    "chess, start apart": lambda g: "Start at " + listing(g, "Move {i}: {s}").split(" ", 2)[2],
    "chess, both ends": lambda g: moves(g, "{n}. {2}-{5}"),
    "chess, both ends, wrapped": lambda g: wrapped(moves(g, "{2}-{5}", " "), 3),
    "uci": lambda g: moves(g, "{2}{5}", " "),
    "chess and pairs": lambda g: listing(g, "{n} {s} ({r}, {c})"),
    "pairs": lambda g: listing(g, "({r}, {c})", " -> "),
    "pairs, run together": lambda g: listing(g, "({R},{C})", ""),
    "pairs, bare": lambda g: listing(g, "{r},{c}", " "),
    "pairs, semicolons": lambda g: listing(g, "{r},{c}", ";"),
    "pairs, wrapped": lambda g: wrapped(listing(g, "({r},{c})", " "), 4, " => "),
    "pairs, pprint": lambda g: pprint.pformat(list(map(tuple, squares(g)))),
    "pairs, numpy": lambda g: str(np.array(squares(g), dtype=float)),
    "pairs, indexed": lambda g: listing(g, "[{r}][{c}]", " "),
    "pairs, points": lambda g: listing(g, "java.awt.Point[x={r},y={c}]", ", "),
    "pairs, both ends": lambda g: moves(g, "Move {n}: ({0},{1}) -> ({3},{4})"),
    "pairs, by square": lambda g: "\n".join(sorted(listing(g, "({r},{c}): {n}").split("\n"))),
    "pairs, with indices": lambda g: "\n".join(f"({r},{c}) #{6 * r + c}" for r, c in squares(g)),
    "pairs, commas between": lambda g: listing(g, "{r} {c}", ", "),
    "pairs, after a number": lambda g: "Tour 1 " + listing(g, "{r},{c}", " "),
    "prolog": lambda g: "Path = [" + listing(g, "{R}/{C}", ",") + "].",
    "prolog, dashes": lambda g: "[" + listing(g, "{R}-{C}", ", ") + "]",
    "two columns": lambda g: "30\n" + listing(g, "{R} {C}"),
    "two columns, csv": lambda g: "row,col\n" + listing(g, "{r},{c}"),
    "three columns": lambda g: "step,row,col\n" + listing(g, "{i},{r},{c}"),
    "three columns, step last": lambda g: listing(g, "{R}\t{C}\t{n}"),
    "three columns, by square": lambda g: "\n".join(sorted(listing(g, "{r} {c} {n}").split("\n"))),
    "four columns": lambda g: moves(g, "{0} {1} {3} {4}"),
    "sentences": lambda g: listing(g, "Step {n} of 30: row {R}, column {C}"),
    "assignments": lambda g: listing(g, "step{n} x={r} y={c}"),
    "markdown steps": lambda g: "|#|square|\n|-|-|\n" + listing(g, "| {n} | {s} |"),
    "spaced dashes": lambda g: table(g, " - ", cell="{}"),
    "stars between": lambda g: table(g, " * ", "* {cells} *"),
    "sums": lambda g: table([[*row, sum(row)] for row in [*g, np.sum(g, axis=0)]]),
    "minizinc": lambda g: f"x = array2d(1..5, 1..6, {np.ravel(g).tolist()});\n----------",
    "minizinc, one line": lambda g: "x = [| " + table(g, ", ", rows=" | ") + " |];",
    "pandas, index and step": lambda g: ",step,row,col\n" + listing(g, "{i},{n},{r},{c}"),
    "pandas, squares too": lambda g: "step x y square\n" + listing(g, "{i} {n} {r} {c} {s}"),
    "a column of nodes": lambda g: listing(g, "{n},{r},{c},{i}{C}0"),
    "a column of times": lambda g: "step,row,col,time\n" + listing(g, "{n},{r},{c},{r}.{c}0"),
    "json, a line each": lambda g: listing(g, '{{"step": {i}, "at": [{r}, {c}]}}'),
    "prolog, no spaces": lambda g: "Tour = [" + listing(g, "{R}-{C}", ",") + "].",
    "table of moves": lambda g: moves(g, "{n}\t{2}\t{5}\tN{2}-{5}"),
    "table of moves, csv": lambda g: "move,from,to,uci\n" + moves(g, "{n},{2},{5},{2}{5}"),
    "table of moves, pairs": lambda g: moves(g, "{n} | ({0},{1}) | ({3},{4}) | {2}-{5}"),
    **{
        f"in a comment, {mark}": lambda g, mark=mark: table(g, row=mark + " {cells}")
        for mark in ("%@", "%", "#", "##", "--", " *", ";;", "!", "'", ">", "REM")
    },
    "prolog, stars": lambda g: "T = [" + listing(g, "{R}*{C}", ",") + "].",
    "prolog, moves": lambda g: "Moves = [" + moves(g, "{0}/{1}-{3}/{4}", ",") + "].",
    "r1c1": lambda g: listing(g, "R{R}C{C}", " "),
}


@for_each("name", SHAPES)
def test_a_shape_gives_back_its_tour_alone_and_in_a_log(name):
    right, wrong = map(SHAPES[name], (GRID, SWAPPED))
    for grid, text in (GRID, right), (SWAPPED, wrong):
        (verdict,) = verify(text)
        assert is_tour_of(grid, verdict)
    assert legal(f"{right}\n\n\n\n{wrong}\nnext tour, 2 of 3\n{right}") == [True, False, True]


@for_each(
    "name",
    [
        *("plain", "python", "labels right", "numbers all round", "json path", "chess", "pairs"),
        *("row words", "three columns", "sentences", "chess, sentences", "chess, wrapped"),
    ],
)
def test_tours_with_nothing_between_them(name):
    found = verify("\n".join(SHAPES[name](grid) for grid in (GRID, GRID, SWAPPED)))
    assert [verdict["legal"] for verdict in found] == [True, True, False]


@for_each("write", [lambda grid: grid, squares])
def test_a_list_of_tours_on_one_line(write):
    found = verify(repr([write(GRID), write(SWAPPED)]))
    assert [verdict["legal"] for verdict in found] == [True, False]


@for_each("name", SHAPES)
def test_a_tour_that_is_cut_short_never_passes(name):
    write = SHAPES[name]
    whole = write(GRID)
    for share in (0.45, 0.7):
        text = whole + "\n\nagain\n" + whole[: int(len(whole) * share)]
        try:
            assert any(verdict["fault"] for verdict in verify(text)), text
        except InputError as error:
            assert "line" in str(error)


@for_each("row", range(5))
@for_each("damage", [lambda r: r[:-1], lambda r: [*r, 31], lambda r: r[:2]])
def test_a_ragged_grid_in_a_log_names_its_line(row, damage):
    ragged = [damage(cells) if index == row else cells for index, cells in enumerate(GRID)]
    with pytest.raises(InputError, match=f"line {7 + row} has"):
        verify("\n\n".join(map(table, (GRID, ragged, GRID))))


@for_each("symbol", [0, -1, ".", "..", "·"])
def test_squares_not_reached(symbol):
    (verdict,) = verify(table(replaced(GRID, (29, 30), symbol), cell="{:>3}"))
    assert verdict["fault"] == "d2 is not visited, nor is b1: it stops at step 28 (f1)"


@for_each("symbol", ["-", "--", "x", "XX", "*", "_", "?", "None", "■", ""])
def test_a_symbol_that_may_be_a_hole_is_not_guessed(symbol):
    text = table(replaced(GRID, (29, 30), symbol), ",", cell="{}")
    with pytest.raises(InputError, match=r"--hole.*--problem"):
        verify(text)
    assert verify(text, hole=symbol or " ")[0]["board"] == "5x6 with 2 holes"
    assert fault(text, hole=symbol or " ") is None
    assert "not visited" in fault(text, "5x6")


@for_each("hole", ["0", "-1", ".", "H", "o"])
def test_any_symbol_can_be_named_as_a_hole(hole):
    (verdict,) = verify(table(replaced(GRID, (29, 30), hole), cell="{:>3}"), hole=hole)
    assert (verdict["fault"], verdict["board"]) == (None, "5x6 with 2 holes")


@for_each("row", ["0 0 0 0 0 0", ". . . . . .", "-1 -1 -1 -1 -1 -1"])
def test_a_row_that_was_not_reached_belongs_to_the_grid(row):
    for text in (f"{row}\n{table(GRID)}", f"{table(GRID)}\n{row}", table(GRID, row="{cells} 0")):
        assert "not visited" in fault(text)


def test_rows_that_count_are_steps_where_the_grid_needs_them():
    (verdict,) = verify(table(np.arange(1, 26).reshape(5, 5)))
    assert verdict["fault"] == "step 1 (a5) to step 2 (b5) is not a knight's move"


def test_faults_use_the_numbers_and_the_notation_of_the_file():
    def words(name):
        return fault(SHAPES[name](SWAPPED)).removesuffix(" a knight's move")

    assert words("plain") == "step 19 (a5) to step 20 (d4) is not"
    assert words("from zero") == "step 18 (a5) to step 19 (d4) is not"
    assert words("chess") == "step 19 (a5) to step 20 (d4) is not"
    assert words("pairs") == "step 19 (0,0) to step 20 (1,3) is not"
    assert words("sentences") == "step 19 (1,1) to step 20 (2,4) is not"


OUT_OF_ORDER = {
    "dict": lambda g: f"Tour 1: {by_square(g)}",
    "dict, pprint": lambda g: pprint.pformat(by_square(g)),
    "a line each, with a gap": lambda g: "\n".join(
        f"{square}: {step}" + "\n" * (square == (0, 5)) for square, step in by_square(g).items()
    ),
    "dict of steps": lambda g: repr({step: square for square, step in by_square(g).items()}),
    "json": lambda g: json.dumps(
        {f"{'abcdef'[c]}{5 - r}": step for (r, c), step in by_square(g).items()}, indent=1
    ),
    "named cells": lambda g: wrapped(
        " ".join(f"{'abcdef'[c]}{5 - r}={step}" for (r, c), step in by_square(g).items()), 6
    ),
}


@for_each("name", OUT_OF_ORDER)
def test_step_numbers_give_the_order(name):
    write = OUT_OF_ORDER[name]
    right, wrong = verify(f"{write(GRID)}\n\nnext\n{write(SWAPPED)}")
    assert is_tour_of(GRID, right)
    assert is_tour_of(SWAPPED, wrong)


@for_each("name", ["dict", "json"])
def test_faulty_step_numbers_give_no_order(name):
    with pytest.raises(InputError, match="repeat or leave a gap"):
        verify(OUT_OF_ORDER[name](replaced(GRID, [21], 20)))


@for_each("problem", [None, "5x6"])
def test_what_only_looks_like_a_list_is_not_called_illegal(problem):
    with pytest.raises(InputError, match="without the letter"):
        verify(table(GRID, cell="N{}"), problem)


def test_a_move_that_starts_elsewhere():
    (verdict,) = verify(moves(GRID, "{2}-{5}", " ").replace("c5-e4", "d2-e4"))
    assert verdict["fault"] == "move 3 does not start at c5, where move 2 ended"


def test_a_return_to_the_start_must_be_a_move():
    assert "not closed" in fault(listing(GRID, "{s}", " ") + " b2")


def test_a_flat_list_has_the_meaning_in_which_its_moves_are_legal():
    cells = " ".join(map(str, np.ravel(GRID)))
    for text in (cells, cells.replace(" ", "\n"), str(np.argsort(np.ravel(GRID)).tolist())):
        assert is_tour_of(GRID, *verify(text, "5x6"))
    assert "step 19 (a5)" in fault(" ".join(map(str, np.ravel(SWAPPED))), "5x6")
    with pytest.raises(InputError, match="30 numbers make no tour"):
        verify(" ".join(map(str, range(1, 31))), "5x6")


@for_each("grid", [GRID, SWAPPED])
@for_each(
    "write",
    [
        lambda g: "5 6\n" + listing(g, "{R} {C}"),
        lambda g: "5 6\n" + listing(g, "{r} {c}"),
        lambda g: "dx = [2, 1, -1, -2, -2, -1]\n" + table(g),
        lambda g: "x = {}\ny = {}".format(*np.transpose(squares(g)).tolist()),
        lambda g: str(np.transpose(squares(g))),
    ],
)
def test_numbers_of_two_kinds_are_told_apart(write, grid):
    (verdict,) = verify(write(grid))
    assert is_tour_of(grid, verdict)


def test_a_table_of_timings_is_no_illegal_tour():
    with pytest.raises(InputError, match="lines 8-10"):
        verify(table(GRID) + "\n\nsize nodes time\n5 120 3\n6 4000 12\n7 90000 300")


@for_each(
    "text",
    [
        "P = [4/2, 2/1, 1/3, 2/5, ... / ...|...] .",
        np.array2string(np.array(squares(GRID)), threshold=10),
        "b2 a4 c5 e4 … b1",
    ],
)
def test_a_list_that_was_shortened_for_the_screen_is_not_called_illegal(text):
    with pytest.raises(InputError, match="print the whole list"):
        verify(text)


@for_each("place", [9, 30])
def test_a_step_that_repeats_a_square_stays_in_its_series(place):
    lines = SHAPES["json, a line each"](GRID).split("\n")
    lines.insert(place, lines[place - 2])
    (verdict,) = verify("\n".join(lines))
    assert "already visited" in verdict["fault"]


def test_vertices_after_a_header_or_counted_from_zero(tmp_path):
    graph = tmp_path / "path.col"
    graph.write_text("p 4 3\ne 1 3\ne 3 4\ne 4 2")
    assert fault("4 3\n1 3 4 2", str(graph)) is None
    assert "count from 0" in verify("0 2 3 1", str(graph))[0]["read_as"]


def test_grids_side_by_side():
    found = verify(table(np.hstack([GRID, SWAPPED, GRID])))
    assert [verdict["legal"] for verdict in found] == [True, False, True]


def test_a_word_in_place_of_a_step():
    with pytest.raises(InputError, match="line 3 has 'ERR' among its numbers"):
        verify(table(replaced(GRID, [7], "ERR")))


@for_each(
    "text",
    ["", "No solution", "Start (0,0)\nNo tour", "8 x 8\n0 solutions", '{"tour": null}', "1\nNone"],
)
def test_a_file_without_a_tour_is_refused(text):
    with pytest.raises(InputError):
        verify(text)


def test_numbers_that_are_passed_over_are_reported():
    said = str(api.verify("5 6\n" + table(GRID) + "\ndx = 2 1 -1 -2 -2 -1 1 2\n"))
    assert said.endswith("note: some numbers in line 1, line 7 are not read as part of a tour")


def test_a_grid_must_have_the_size_of_the_problem():
    assert fault(table(GRID), "6x5") == "the grid is 5x6, but the board is 6x5"


def test_what_is_asked_is_checked_without_a_problem():
    text = table(GRID)
    assert fault(text, start="b2", end="4,1") is None
    assert fault(text, start="a1") == "it starts at b2, not at a1"
    assert "not closed" in fault(text, closed=True)


def test_a_route_counts_from_zero_unless_told():
    assert "not a square" in fault("6,7 8,8", "8x8", route=True)
    assert fault("6,7 8,8", "8x8", route=True, one_based=True) is None
    assert "not visited" in fault("0,0->1,2->2,4")


def test_damage_gives_a_message_or_a_verdict_and_never_another_legal_tour():
    rng = random.Random(0)
    for name in [*SHAPES] * 2:
        text = SHAPES[name](SWAPPED)
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(text))
            text = (
                text[:at] + rng.choice(["", *"\n,[]#-.0x", "\n\n"]) + text[at + rng.randint(0, 9) :]
            )
        with suppress(InputError):
            assert any(verdict["fault"] for verdict in verify(text)), text
