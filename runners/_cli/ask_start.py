"""`--ask`: the start is typed in, and asked for again until it is on the board."""

import re
import sys
from dataclasses import replace

from models.errors import InputError
from models.formats.loading import ProblemOptions, with_options
from models.problem.layouts import coordinate_name
from models.problem.problem import Problem
from runners._terminal.messages import say

_LONGEST_ANSWER = 200


def with_asked_start(problem: Problem, options: ProblemOptions) -> Problem:
    while True:
        answer = _answer_to(_question(problem, options.one_based))
        if problem.board and re.fullmatch(r"-?\d+,?", answer):
            # Textbook programs read the row and the column apart.
            answer = f"{answer.rstrip(',')},{_answer_to('Column: ')}"
        try:
            problem.layout.parse_vertex(answer, options.one_based)
        except InputError as error:
            say(f"{error}. Try again.")
        else:
            return with_options(problem, replace(options, start=answer))


def _question(problem: Problem, one_based: bool) -> str:
    if problem.board is None:
        return "Start vertex: "
    last = (problem.board.rows - 1, problem.board.columns - 1)
    corners = f"{coordinate_name((0, 0), one_based)} to {coordinate_name(last, one_based)}"
    return f"Start square (ROW,COL from {corners}): "


def _answer_to(question: str) -> str:
    print(question, end="", file=sys.stderr, flush=True)
    try:
        line = sys.stdin.readline(_LONGEST_ANSWER) if sys.stdin else ""
    except UnicodeDecodeError:
        line = "?"
    # A terminal echoes the answer's newline; a pipe does not.
    if not line or not sys.stdin.isatty():
        say("")
    if not line:
        raise InputError("--ask: the input ended before a start was given")
    return line.replace("\ufeff", "").strip()
