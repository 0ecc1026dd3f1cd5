"""Finds one tour, lists them all, or draws some. Every tour is checked before it is printed."""

import argparse
import json
import os
import re
import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from models.catalog import choose_model
from models.errors import InputError
from models.formats.loading import ProblemOptions, load_problem, with_options
from models.formats.tours import format_tours
from models.model.declaration import Wanted
from models.model.solving import Outcome, Status
from models.no_tour.arguments import Marks, marks
from models.problem.graph import Ints
from models.problem.layouts import coordinate_name
from models.problem.problem import Problem
from models.problem.reduction import counting_convention
from runners._cli.arguments import (
    add_options,
    add_problem_options,
    add_run_options,
    problem_options,
    whole_number,
)
from runners._cli.command import Parser, run_command
from runners._cli.printing import (
    add_format_option,
    exit_status,
    print_answer,
    print_tour,
    show_board_as_read,
)
from runners._isolation.isolator import Isolator
from runners._isolation.messages import Usage
from runners._run.certify import certificate_marks, certify, check_proof_folder, remove_certificate
from runners._run.checked_run import record_of
from runners._run.options import RerunKeywords
from runners._run.search import Search, effort, quick_reason, require_exact
from runners._store.record import Record
from runners._terminal.messages import Exit, counted, say
from runners._terminal.picture import check_picture_path, save_picture

_EXAMPLES = [
    "",
    "8x8 --closed --start a1 --format moves --picture tour.svg",
    "board.txt --model sat-position:amo=ladder --time-limit 30",
    "5x5 --start 0,0 --all",
    "6x8 --closed --sample 3 --seed 7",
    "4x8 --closed --proof no-tour",
    "holey:30x30:holes=15%:seed=1 --closed",
    "--ask --one-based",
]
_LONGEST_ANSWER = 200

Arguments = argparse.Namespace


def _arguments() -> Arguments:
    parser = Parser("solve", __doc__, _EXAMPLES)
    parser.add_argument(
        "problem",
        nargs="?",
        default="8x8",
        metavar="PROBLEM",
        help="a size, a family such as torus:8x8, or a file with a board or a graph (default: 8x8)",
    )
    parser.add_argument("--model", default="auto", help="see runners.list (default: auto)")
    add_format_option(parser)
    parser.set_defaults(format=None)
    parser.add_argument("--all", action="store_true", help="print every tour, as it is found")
    parser.add_argument("--limit", type=whole_number(1), metavar="N", help="print at most N tours")
    parser.add_argument(
        "--sample", type=whole_number(1), metavar="N", help="draw N tours uniformly, from --seed"
    )
    parser.add_argument(
        "--ask", action="store_true", help="ask for the start; print the grid, then the steps"
    )
    parser.add_argument(
        "--picture", metavar="FILE", help="draw the tour, or why there is none: .svg, .png or .pdf"
    )
    parser.add_argument("--proof", metavar="DIR", help="if there is no tour, write a certificate")
    add_problem_options(parser)
    add_run_options(parser)
    add_options(parser, "the run behind a cell", RerunKeywords)
    arguments = parser.read()
    if arguments.ask and arguments.start is not None:
        raise InputError("--ask asks for the start: leave out --start, or --ask")
    if arguments.ask and arguments.problem == "-":
        raise InputError("--ask reads standard input, so the problem cannot come from there too")
    if arguments.sample and (arguments.all or arguments.limit):
        raise InputError("--sample says how many tours to draw: leave out --all and --limit")
    if arguments.proof == "":
        raise InputError("--proof needs the name of a folder")
    return arguments


def _main() -> Exit:
    arguments = _arguments()
    options = problem_options(arguments)
    problem = load_problem(arguments.problem, options)
    choice = choose_model(arguments.model)
    is_listing = arguments.all or arguments.limit is not None
    if is_listing:
        require_exact(choice)
    if arguments.picture is not None:
        inputs = [os.path.expanduser(arguments.problem), choice.model.filename]
        check_picture_path(arguments.picture, problem, inputs)
    if arguments.proof is not None:
        check_proof_folder(Path(arguments.proof))
    if arguments.ask:
        problem = _with_asked_start(problem, options)
    search = Search(problem, choice, vars(arguments), show_progress=True)
    with Isolator() as isolator:
        solve = _many_tours if is_listing or arguments.sample else _first_tour
        status = solve(search, isolator, arguments)
    if status == Exit.NO:
        show_board_as_read(problem, arguments.problem)
    return status


def _first_tour(search: Search, isolator: Isolator, arguments: Arguments) -> Exit:
    try:
        record = search.first_tour(isolator)
    except KeyboardInterrupt:
        if search.best.tour is not None:
            outcome = Outcome(Status.GAVE_UP, reason="it was interrupted")
            stopped = record_of(search.problem, search.settings, outcome, Usage())
            _show_tour(search, search.best.added_to(stopped), arguments)
        raise
    if record.best is not None:
        _summarise(
            search, record, ", ".join(search.best.words(record.bound)) or "no proof", arguments
        )
        return _show_tour(search, record, arguments)
    if record.tour is None:
        return _no_tour(search, record, isolator, arguments)
    _show_tour(search, record, arguments)
    proved = f"{record.value} {record.objective}, proved best and checked"
    _summarise(search, record, "found and checked" if record.value is None else proved, arguments)
    return Exit.YES


def _show_tour(search: Search, record: Record, arguments: Arguments) -> Exit:
    """The tour, or the best so far. Neither a closed pipe nor a failed picture costs the other."""
    try:
        _draw(search, record.best if record.tour is None else record.tour, arguments)
    finally:
        status = _print(search, record, arguments)
        for style in _styles(arguments)[1:] if record.tour is not None else ():
            print()
            print_tour(search.problem, record.tour, style, search.one_based)
    sys.stdout.flush()
    return status


def _many_tours(search: Search, isolator: Isolator, arguments: Arguments) -> Exit:
    problem, styles, began = search.problem, _styles(arguments), time.perf_counter()
    gap = "\n" if styles == ["moves"] else "\n\n"

    def show(tours: Ints) -> None:
        before = search.tours - len(tours)
        if not before:
            _draw(search, tours[0], arguments)
        if styles == ["json"]:
            print("\n".join(_json_lines(problem, tours, before, time.perf_counter() - began)))
        else:
            if before:
                print(end=gap[1:])
            texts = [format_tours(problem, tours, style, search.one_based) for style in styles]
            print(gap.join(map("\n\n".join, zip(*texts, strict=True))))
        sys.stdout.flush()

    record = search.many_tours(isolator, Wanted(arguments.limit, arguments.sample), show)
    if not search.tours:
        return _no_tour(search, record, isolator, arguments)
    if record.status != Status.FOUND:
        extent = f"not all ({record})"
        if styles == ["json"]:
            _print(search, record, arguments)
    elif arguments.sample:
        extent = "drawn uniformly"
    else:
        extent = "stopped at --limit" if search.tours == arguments.limit else "all that there are"
    _summarise(search, record, f"{counted(search.tours, 'tour')}, {extent}", arguments)
    say(counting_convention(problem))
    return exit_status(record.status)


def _json_lines(problem: Problem, tours: Ints, before: int, seconds: float) -> Iterator[str]:
    head = json.dumps({"status": "found", "seconds": seconds, "peak_mb": None, "reason": None})
    title = json.dumps(problem.title())
    for number, tour in enumerate(format_tours(problem, tours, "json"), before + 1):
        yield f'{head[:-1]}, "number": {number}, "problem": {title}, "tour": {tour}}}'


def _no_tour(search: Search, record: Record, isolator: Isolator, arguments: Arguments) -> Exit:
    certified = False
    if record.status == Status.INFEASIBLE and arguments.proof is not None:
        record, certified = _certified(search, record, isolator, arguments.proof)
    if arguments.picture is not None:
        _draw_why(search, record, arguments.picture, arguments.proof if certified else None)
    what = "no tour" if record.status == Status.INFEASIBLE else "no answer"
    _summarise(search, record, what, arguments)
    return _print(search, record, arguments, certified)


def _certified(
    search: Search, record: Record, isolator: Isolator, folder: str
) -> tuple[Record, bool]:
    """A certificate gives the record its reason. A tour that is found instead refutes it."""
    say("looking for a certificate")
    attempt = certify(
        isolator, search.problem, Path(folder), search.settings.limits, search.one_based
    )
    if attempt.found_tour:
        return replace(record, status=Status.WRONG, reason=attempt.detail), False
    if not attempt.certified:
        say(f"not certified: {attempt.detail}")
        return record, False
    say(f"verified certificate in {folder}: {attempt.detail}")
    reason, choice = attempt.detail, search.choice
    if not choice.model.built_in or choice.options.get("drop"):
        reason += (
            ". The certificate rests on the lab's own formula or argument: it confirms the answer, "
            f"and says nothing about the formula or the code of {choice.label}"
        )
    return replace(record, reason=reason), True


def _draw(search: Search, tour: Ints, arguments: Arguments) -> None:
    if arguments.picture is not None:
        save_picture(arguments.picture, search.problem, tour, one_based=search.one_based)


def _draw_why(search: Search, record: Record, path: str, certificate: str | None) -> None:
    """What the reason for "no tour" is about, or where a heuristic got stuck."""
    problem, one_based = search.problem, search.one_based
    if record.status == Status.INFEASIBLE:
        vertices, edges = _marks(problem, certificate)
        title = f"No tour: {record.reason}"
        save_picture(
            path, problem, marked=vertices, marked_edges=edges, title=title, one_based=one_based
        )
    elif record.walk is not None:
        visited = set(map(str, record.walk.tolist()))
        labels = problem.layout.labels(np.arange(problem.n)).tolist()
        left = [vertex for vertex, label in enumerate(labels) if str(label) not in visited]
        why = f"{len(left):,} not visited" if left else "the wrong ends"
        title = f"Gave up: stuck at step {len(record.walk):,}, with {why}"
        plain = Problem(problem.name, problem.layout)
        save_picture(path, plain, record.walk, marked=left, title=title, one_based=one_based)
    else:
        say("no picture was drawn, since there is no answer")


def _marks(problem: Problem, certificate: str | None) -> Marks:
    if certificate:
        return certificate_marks(Path(certificate), problem)
    reason = quick_reason(problem)
    return marks(problem, reason.conclusion) if reason else ([], [])


def _styles(arguments: Arguments) -> list[str]:
    if arguments.format:
        return [arguments.format]
    return ["grid", "steps"] if arguments.ask else ["grid"]


def _print(search: Search, record: Record, arguments: Arguments, certified: bool = False) -> Exit:
    details = {"model": search.choice.text, "picked": record.picked or None, "certified": certified}
    return print_answer(search.problem, record, _styles(arguments)[0], search.one_based, details)


def _summarise(search: Search, record: Record, what: str, arguments: Arguments) -> None:
    cost = ", ".join([f"{record.seconds:.3f} s", *effort(record.statistics)])
    say(f"{search.problem.title(search.one_based)}: {what} ({search.answered_by(record)}; {cost})")
    if arguments.proof is not None and record.status != Status.INFEASIBLE:
        why = "there is a tour" if record.status == Status.FOUND else "there is no answer"
        say(f"nothing was written to {arguments.proof}, since {why}")
        # A run without an answer must not cost the user a certificate of the same problem.
        unanswered = None if record.status == Status.FOUND else search.problem
        if remove_certificate(Path(arguments.proof), unless_about=unanswered):
            say(f"the earlier certificate in {arguments.proof} was removed")


def _with_asked_start(problem: Problem, options: ProblemOptions) -> Problem:
    """`--ask`: the start is typed in, and asked for again until it is on the board."""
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


if __name__ == "__main__":
    run_command(_main)
