"""Tests a model against known answers, and shows a smallest counterexample if it fails.

Small graphs and boards are compared with brute force. Graphs of up to 300 vertices have a planted
tour, which must be accepted, or a planted pair of cycles, which must be refused. Symmetric,
uncrossed, best and longest tours are tested in the models that handle them.

Exit status: 0 it passes; 1 a counterexample; 3 too little was answered to say.
"""

import argparse
import sys
from functools import partial

from models.catalog import choose_models
from runners._check.examination import SECONDS_A_CASE, Checked, check_model
from runners._cli.arguments import positive_number, whole_number
from runners._cli.command import Parser, run_command
from runners._run.checked_run import MAX_SEED
from runners._terminal.messages import Exit, say, show


def _arguments() -> argparse.Namespace:
    parser = Parser(
        "check",
        __doc__,
        ["mine.py", "docs/examples/faulty_encoding.py", "sat-position:amo=ladder --seed 1"],
    )
    parser.add_argument("models", nargs="+", metavar="MODEL", help="a name, or a file of models")
    parser.add_argument("--case", help="only this case, as a check has printed it")
    parser.add_argument(
        "--seed",
        type=whole_number(0, MAX_SEED),
        default=0,
        metavar="N",
        help="draws the random graphs (default: 0)",
    )
    parser.add_argument(
        "--time-limit",
        type=positive_number,
        metavar="SECONDS",
        help=f"for each case (default: {SECONDS_A_CASE:g})",
    )
    parser.add_argument(
        "--memory-limit",
        type=positive_number,
        metavar="MB",
        help="default: half of the machine's memory",
    )
    return parser.read()


def _announce(label: str, stage: str) -> None:
    if sys.stderr.isatty():
        say(f"{label}: {stage} ...")


def _main() -> int:
    arguments = _arguments()
    settings = arguments.seed, arguments.time_limit, arguments.memory_limit, arguments.case
    checks: list[Checked] = []
    for choice in choose_models(arguments.models):
        checked = check_model(choice, *settings, partial(_announce, choice.label))
        show(f"\n{checked.text}" if checks else checked.text)
        checks.append(checked)
    if any(checked.failed for checked in checks):
        return Exit.NO
    return Exit.YES if all(checked.passed for checked in checks) else Exit.NO_ANSWER


if __name__ == "__main__":
    run_command(_main)
