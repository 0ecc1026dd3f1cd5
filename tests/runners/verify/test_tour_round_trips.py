"""Whatever we print, we read back; and no text ends in a traceback."""

import random
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models.errors import InputError
from models.formats import tokens
from models.formats.loading import ProblemOptions
from models.formats.tours import STYLES, format_tour
from models.formats.written import Reading
from models.problem.layouts import Board, NumberedGraph, Piece
from models.problem.problem import Problem
from runners._cli.printing import print_json
from runners._verify import notes, verify_text


def walk(rng, piece, rows, columns):
    """A walk that goes on until it is stuck, or for a few steps."""
    tour = [(rng.randrange(rows), rng.randrange(columns))]
    for _ in range(rng.choice([0, 1, 2, 3, 6, 20, 200])):
        onward = [(tour[-1][0] + down, tour[-1][1] + right) for down, right in piece.moves]
        onward = [(r, c) for r, c in onward if 0 <= r < rows and 0 <= c < columns]
        if onward := [square for square in onward if square not in tour]:
            tour.append(rng.choice(onward))
    return np.array(tour)


def printed(problem, tours, style, one_based, capsys):
    if style != "json":
        between = "\n" if style == "moves" else "\n\n"
        return between.join(format_tour(problem, tour, style, one_based) for tour in tours) + "\n"
    for tour in tours:
        print_json(problem, {"status": "found", "seconds": 1e-05, "peak_mb": 30.0}, tour)
    return capsys.readouterr().out


@pytest.mark.parametrize("style", [*STYLES, "json"])
@pytest.mark.parametrize("route", [False, True])
def test_boards_with_holes_and_leapers_are_read_back(style, route, capsys):
    for seed in range(80):
        rng = random.Random(seed)
        piece = Piece(*rng.choice([(1, 2), (1, 2), (2, 3), (1, 4), (0, 1), (1, 1)]))
        rows, columns = rng.choice([1, 2, 3, 4, 5, 8, 12]), rng.choice([1, 2, 3, 4, 5, 8, 30])
        tour = walk(rng, piece, rows, columns)
        cells = np.arange(rows * columns) if route else np.sort(tour @ (columns, 1))
        problem = Problem("board", Board(rows, columns, cells, piece))
        one_based = rng.random() < 0.5
        tours = [tour, tour[::-1], tour] if len(tour) > 2 and rng.random() < 0.5 else [tour]
        text = printed(problem, tours, style, one_based, capsys)
        options = ProblemOptions(one_based=one_based, piece=f"{piece.short},{piece.long}")
        found = verify_text(text, Reading(problem, options, route))
        assert [v.tour.tolist() for v in found] == [tour.tolist() for tour in tours], text
        assert not any(verdict.fault for verdict in found), text


@pytest.mark.parametrize("style", [*STYLES, "json"])
def test_tours_of_graphs_are_read_back(style, capsys):
    for seed in range(60):
        rng = np.random.RandomState(seed)
        n = rng.choice([1, 2, 3, 4, 9, 40])
        order = rng.permutation(n) if seed % 3 else np.arange(n)
        graph = NumberedGraph(np.arange(1, n + 1), np.column_stack([order[:-1], order[1:]]))
        problem = Problem("graph", graph)
        tours = [order + 1, order[::-1] + 1] if seed % 2 and n > 2 else [order + 1]
        text = printed(problem, tours, style, False, capsys)
        found = verify_text(text, Reading(problem))
        assert [v.tour.tolist() for v in found] == [tour.tolist() for tour in tours], text
        assert not any(verdict.fault for verdict in found), text


@pytest.mark.parametrize("style", [*STYLES, "json"])
def test_a_large_text_is_cut_between_tokens(style, monkeypatch, capsys):
    monkeypatch.setattr(tokens, "_BYTES_AT_ONCE", 37)
    board = Board.rectangle(3, 800, Piece(0, 1))
    snake = np.arange(2400).reshape(3, 800)
    snake[1] = snake[1, ::-1]
    tour = board.labels(snake.ravel())
    text = printed(Problem("snake", board), [tour], style, False, capsys)
    (verdict,) = verify_text(text, Reading(options=ProblemOptions(piece="0,1")))
    assert verdict.fault is None
    assert verdict.tour.tolist() == tour.tolist()


PIECES = [
    *[
        "0",
        "1",
        "2",
        "3",
        "4",
        "5",
        "9",
        "12",
        "-1",
        "99999999999999999999999",
        "1.0",
        "2.5",
        "1e999",
        "9.9e999",
        "a1",
        "b3",
        "Nc2",
        "zzzzz9",
    ],
    *[
        "#",
        ".",
        "-",
        "x",
        "...",
        "(",
        ")",
        "[",
        "]",
        "{",
        "}",
        ",",
        ";",
        ":",
        "|",
        "&",
        "->",
        "(0,0)",
        "(1,2)",
        "0,0",
        "step",
        "tour",
        "é",
        "٣",
        "步",
        "²",
        "�",
    ],
    *['"tour":', "<tr>", "<td>", "</tr>", "&#0;", "\\begin{array}", "\\\\", "TOUR_SECTION"],
    *["\n"] * 12,
    *[" "] * 20,
    *("\t", "\f", "\n1 2 3\n", "\n4 7 2\n", "\n0 0\n"),
]
GRAPH = Problem.from_edges(4, [(0, 1), (1, 2), (2, 3)])
READINGS = [
    Reading(),
    Reading(route=True),
    Reading(options=ProblemOptions(hole="x]\\^ 0")),
    Reading(Problem("3x3", Board.rectangle(3, 3))),
    Reading(GRAPH),
]


@settings(max_examples=100)
@given(st.text() | st.lists(st.sampled_from(PIECES), min_size=3, max_size=40).map("".join))
def test_any_text_gives_verdicts_or_a_message(text):
    for reading in READINGS:
        reading = replace(reading, symbols={}, skipped=[])
        with suppress(InputError):
            found = verify_text(text, reading)
            assert found
            assert all(note.strip() for note in notes(found, reading))
            for verdict in found:
                legal = verdict.fields()["legal"]
                assert verdict.line(reading.route).startswith("legal") == legal
