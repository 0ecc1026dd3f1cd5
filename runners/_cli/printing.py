"""How one answer is printed, and which exit status it earns."""

import argparse
import json
import os
import sys
from collections.abc import Mapping
from typing import Any

from models.formats.drawing import format_board
from models.formats.tours import STYLES, format_tour, has_names, tour_as_list
from models.model.solving import Status
from models.problem.graph import Ints
from models.problem.problem import Problem
from runners._store.record import Record
from runners._terminal.messages import Exit, counted, say, show

_EXITS = {
    Status.FOUND: Exit.YES,
    Status.INFEASIBLE: Exit.NO,
    Status.WRONG: Exit.FAULT,
    Status.ERROR: Exit.FAULT,
}
_STEPS_AT_ONCE = 2**16
_CHARACTERS_AT_ONCE = 2**20
_LARGEST_SIDE_SHOWN = 100


def add_format_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--format",
        choices=[*STYLES, "json"],
        type=str.lower,
        default="grid",
        help="a numbered grid (the default), chess moves, numbered steps, or a line of JSON",
    )


def exit_status(status: Status) -> Exit:
    return _EXITS.get(status, Exit.NO_ANSWER)


def print_answer(
    problem: Problem,
    result: Record,
    style: str,
    one_based: bool,
    details: Mapping[str, Any] | None = None,
) -> Exit:
    """Prints the tour, or the status and its reason. `details` are further keys for JSON."""
    status = exit_status(result.status)
    if style == "json":
        short = {
            key: None if labels is None else tour_as_list(problem, labels)
            for key, labels in (("best", result.best), ("walk", result.walk))
        }
        print_json(problem, {**result.facts(), **short, **(details or {})}, result.tour)
    elif result.tour is not None:
        print_tour(problem, result.tour, style, one_based)
    elif result.best is not None:
        print_tour(problem, result.best, style, one_based)
        say(f"{result}; this tour is not proved best")
    elif status == Exit.FAULT:
        say(str(result))
    else:
        show(str(result))
    return status


def print_tour(problem: Problem, tour: Ints, style: str, one_based: bool) -> None:
    text = format_tour(problem, tour, style, one_based)
    for first in range(0, len(text), _CHARACTERS_AT_ONCE):
        sys.stdout.write(text[first : first + _CHARACTERS_AT_ONCE])
    print()


def print_json(problem: Problem, fields: Mapping[str, Any], tour: Ints | None) -> None:
    """One line, with the tour last. It is written in pieces: as lists, 2000x2000 takes 500 MB."""
    named = tour_as_list(problem, tour) if tour is not None and has_names(problem) else None
    head = json.dumps({**fields, "problem": problem.title(), "tour": named})
    if tour is None or named:
        show(head)
        return
    step = ", [%d, %d]" if tour.ndim == 2 else ", %d"
    sys.stdout.write(head.removesuffix("null}") + "[")
    for first in range(0, len(tour), _STEPS_AT_ONCE):
        part = tour[first : first + _STEPS_AT_ONCE]
        text = step * len(part) % tuple(part.ravel().tolist())
        sys.stdout.write(text if first else text.removeprefix(", "))
    print("]}")


def show_board_as_read(problem: Problem, typed: str) -> None:
    """Shows how a file without a tour was understood, since a misreading looks the same."""
    board = problem.board
    if board is None or not (typed == "-" or os.path.isfile(os.path.expanduser(typed))):
        return
    size = f"the board as it was read: {board.rows}x{board.columns}, {counted(board.n, 'square')}"
    if max(board.rows, board.columns) > _LARGEST_SIDE_SHOWN:
        say(f"{size}; --picture draws it")
    else:
        say(f"{size} (. a square, # a hole)\n{format_board(problem, board)}")
