"""Says why encodings differ, without a stopwatch.

It lists each encoding's constraint families, and says which are needed. For CNF it measures the
strength: how many walks from the start unit propagation fails to refute. Fewer is stronger. Small
problems are counted exactly, and larger ones are estimated. See docs/explain.md.

Exit status: 0 done; 3 a limit stopped some of the work; 4 a model crashed.
"""

import argparse
import sys

from models.catalog import choose_models
from models.errors import InputError, unknown
from models.formats.loading import ProblemOptions, load_problems
from models.model.solving import Status
from runners._cli.arguments import (
    add_problem_options,
    folder_path,
    positive_number,
    problem_options,
    whole_number,
)
from runners._cli.command import Parser, run_command
from runners._explain.explaining import (
    DEFAULT_MODELS,
    FORMATS,
    check_folder,
    explain_all,
    failures,
    save_dead_end,
    write_folder,
)
from runners._explain.measuring import SECONDS
from runners._isolation.isolator import Isolator
from runners._run.checked_run import MAX_SEED
from runners._run.options import run_settings_from
from runners._terminal.messages import Exit, say, show
from runners._terminal.picture import check_picture_path

_EXAMPLES = [
    "",
    "5x5 --start 0,0 --models sat-crt,sat-crt:implied=off,sat-unary",
    "6 --closed --models mine.py --picture dead-end.png",
    "8 --models sat-position,sat-crt --out why",
]


def _arguments() -> argparse.Namespace:
    parser = Parser("explain", __doc__, _EXAMPLES)
    parser.add_argument(
        "problems",
        nargs="*",
        metavar="PROBLEM",
        help="a size such as 6 or 5x6, a range, a file or a folder (default: 5x5 from 0,0)",
    )
    parser.add_argument(
        "--models",
        action="append",
        metavar="LIST",
        help=f"MODELs with commas between, or all (default: {', '.join(DEFAULT_MODELS)})",
    )
    add_problem_options(parser)
    add = parser.add_argument_group("the work").add_argument
    add(
        "--time-limit",
        type=positive_number,
        metavar="SECONDS",
        help=f"for each model on each problem; more gives closer estimates (default: {SECONDS:g})",
    )
    add("--memory-limit", type=positive_number, metavar="MB", help="default: half of the machine's")
    add("--seed", type=whole_number(0, MAX_SEED), default=0, metavar="N", help="of the probes")
    add = parser.add_argument_group("the results").add_argument
    add("--format", default="text", type=str.lower, metavar="STYLE", help=", ".join(FORMATS))
    add("--picture", metavar="FILE", help="draw the first model's dead end, as .svg, .png or .pdf")
    add("--out", type=folder_path, metavar="DIR", help="write the tables, plot and pictures here")
    arguments = parser.read()
    if arguments.format not in FORMATS:
        raise unknown("value of --format", arguments.format, FORMATS)
    return arguments


def _announce(step: str) -> None:
    if sys.stderr.isatty():
        say(f"{step} ...")


def _main() -> Exit:
    arguments = _arguments()
    options, texts = problem_options(arguments), arguments.problems or ["5x5"]
    if not arguments.problems and options == ProblemOptions():
        options = ProblemOptions(start="0,0")
    problems = [problem for text in texts for problem in load_problems(text, options)]
    choices = choose_models(arguments.models or DEFAULT_MODELS)
    if arguments.picture is not None:
        if len(problems) > 1:
            raise InputError("--picture draws one problem; for several, use --out DIR")
        check_picture_path(arguments.picture, problems[0], texts)
    if arguments.out:
        check_folder(arguments.out, len(problems))
    limits = run_settings_from(vars(arguments)).limits
    with Isolator() as isolator:
        explanation = explain_all(
            isolator, problems, choices, limits, arguments.seed, options.one_based, _announce
        )
    show(explanation.table(arguments.format))
    if arguments.picture is not None:
        say(f"{arguments.picture}: {save_dead_end(explanation, arguments.picture)}")
    if arguments.out:
        say(f"Tables, plot and pictures: {write_folder(explanation, arguments.out)}")
    endings = set(failures(explanation))
    if endings & {Status.ERROR, Status.WRONG}:
        return Exit.FAULT
    return Exit.NO_ANSWER if endings - {Status.UNSUPPORTED} else Exit.YES


if __name__ == "__main__":
    run_command(_main)
