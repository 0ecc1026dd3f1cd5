"""Checks the tours in a file, or a certificate that a problem has no tour.

It reads grids, lists of steps, successors and sets of edges, as programs print them.
The exit status is 0 if all hold, 1 if one does not, and 2 if the file cannot be read for sure.
"""

import argparse
import json

from runners._cli.arguments import add_problem_options, problem_options
from runners._cli.command import Parser, run_command
from runners._terminal.messages import Exit, say, show
from runners._verify import verify

_EXAMPLES = [
    "output.txt",
    "output.txt --closed --start a1 --picture fault.png",
    "moves.txt --problem board.txt",
    "alb1000.opt.tour --problem alb1000.hcp",
    "answer.txt --problem graph.col --read-as successors",
    "output.txt --symmetry half-turn",
    "- --route --problem 5x9",
    "proof/ --problem 7x7 --closed",
]


def _arguments() -> argparse.Namespace:
    parser = Parser("verify", __doc__, _EXAMPLES)
    parser.add_argument(
        "path", metavar="PATH", help="a file, - for standard input, or a certificate's folder"
    )
    parser.add_argument("--problem", help="a size or a file (default: the board is inferred)")
    parser.add_argument("--route", action="store_true", help="squares may be left out")
    parser.add_argument("--format", choices=["text", "json"], type=str.lower, default="text")
    parser.add_argument(
        "--picture",
        metavar="FILE",
        help="draw the first illegal tour, or else the first: .svg, .png or .pdf",
    )
    parser.add_argument("--row-zero-at-bottom", action="store_true", help="in the picture")
    add_problem_options(parser)
    return parser.read()


def _main() -> Exit:
    arguments = _arguments()
    found = verify(
        arguments.path,
        arguments.problem,
        problem_options(arguments),
        route=arguments.route,
        picture=arguments.picture,
        row_zero_at_bottom=arguments.row_zero_at_bottom,
    )
    show("\n".join(map(json.dumps, found.verdicts)) if arguments.format == "json" else found.text)
    for note in found.notes:
        say(f"note: {note}")
    return Exit.YES if found.legal else Exit.NO


if __name__ == "__main__":
    run_command(_main)
