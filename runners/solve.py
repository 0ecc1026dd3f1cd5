"""Finds one tour, lists them all, or draws some. Every tour is checked before it is printed."""

import argparse

from models.catalog import choose_model
from models.errors import InputError
from models.formats.loading import load_problem
from models.model.declaration import Wanted
from runners._cli.arguments import (
    add_problem_options,
    add_run_options,
    problem_options,
    whole_number,
)
from runners._cli.ask_start import with_asked_start
from runners._cli.board_as_read import show_board_as_read
from runners._cli.command import Parser, run_command
from runners._cli.evidence import Evidence
from runners._cli.printing import add_format_option
from runners._cli.solution_printer import SolutionPrinter
from runners._isolation.isolator import Isolator
from runners._run.search import Search, require_exact
from runners._terminal.messages import Exit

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


def _arguments() -> argparse.Namespace:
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
    return parser.read()


def _main() -> Exit:
    arguments = _arguments()
    if arguments.ask and arguments.start is not None:
        raise InputError("--ask asks for the start: leave out --start, or --ask")
    if arguments.ask and arguments.problem == "-":
        raise InputError("--ask reads standard input, so the problem cannot come from there too")
    options = problem_options(arguments)
    problem = load_problem(arguments.problem, options)
    choice = choose_model(arguments.model)
    is_listing = arguments.all or arguments.limit is not None
    if is_listing and arguments.sample:
        raise InputError("--sample says how many tours to draw: leave out --all and --limit")
    if is_listing:
        require_exact(choice)
    evidence = Evidence(problem, arguments.one_based, arguments.picture, arguments.proof)
    if arguments.ask:
        evidence.problem = problem = with_asked_start(problem, options)
    default_styles = ["grid", "steps"] if arguments.ask else ["grid"]
    styles = [arguments.format] if arguments.format else default_styles
    search = Search(problem, choice, vars(arguments), show_progress=True)
    wanted = Wanted(arguments.limit, arguments.sample)
    with Isolator() as isolator:
        printer = SolutionPrinter(isolator, search, styles, evidence)
        status = printer.many_tours(wanted) if is_listing or wanted.sample else printer.first_tour()
    if status == Exit.NO:
        show_board_as_read(problem, arguments.problem)
    return status


if __name__ == "__main__":
    run_command(_main)
