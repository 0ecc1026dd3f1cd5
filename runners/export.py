"""Writes a model's formula for another solver, or turns that solver's answer into a checked tour.

CNF is written as DIMACS, with comments that say what the variables mean. A CP-SAT model is written
as text if the file's name ends in txt, and otherwise as a binary protocol buffer. An integer
program is written as LP if the name ends in .lp, and otherwise as MPS.
"""

import argparse

from models.backends.encoding import CONSTRAINT_COUNTS, VARIABLE_COUNTS
from models.catalog import choose_model
from models.errors import InputError
from models.formats.loading import load_problem, load_problems
from models.model.choice import Choice
from models.model.solving import Status
from runners._cli.arguments import (
    add_problem_options,
    add_run_options,
    problem_options,
    run_settings,
    whole_number,
)
from runners._cli.command import Parser, run_command
from runners._cli.printing import add_format_option, exit_status, print_answer
from runners._export import Export, encoding_of, export_all
from runners._isolation.isolator import Isolator
from runners._terminal.messages import Exit, counted, say

_EXAMPLES = [
    "8 --closed --model sat-crt --out 8x8.cnf",
    "8 --closed --model sat-crt --decode answer.txt",
    "12 --closed --model sat-crt --repeat 2 --out slow.cnf",
    "3x4 --model sat-position --explain",
    "6..12:2 --closed --model sat-position:amo=ladder --out formulas",
    "8 --model cpsat-circuit --out circuit.pb.txt",
    "8 --closed --model mip-flow --out flow.lp",
]


def _arguments() -> argparse.Namespace:
    parser = Parser("export", __doc__, _EXAMPLES)
    parser.add_argument(
        "problems", nargs="+", metavar="PROBLEM", help="a size, a range, a file or a folder"
    )
    parser.add_argument("--model", required=True, help="an encoding that is not lazy")
    parser.add_argument(
        "--out", metavar="PATH", help="a file, a folder for several problems, or - to print"
    )
    parser.add_argument(
        "--decode", metavar="FILE", help="a SAT solver's output; - is standard input"
    )
    parser.add_argument(
        "--explain", action="store_true", help="spell out a small CNF formula, with named variables"
    )
    parser.add_argument(
        "--repeat",
        type=whole_number(0, 2**32 - 1),
        metavar="N",
        help="the formula of that repeat of a comparison, counted from 0",
    )
    add_format_option(parser)
    add_problem_options(parser)
    add_run_options(parser, presolve=False)
    arguments = parser.read()
    if arguments.explain and arguments.out is None:
        arguments.out = "-"
    if (arguments.out is None) == (arguments.decode is None):
        raise InputError(
            "give either --out PATH or --explain, to write a formula, or --decode FILE"
        )
    if arguments.presolve:
        raise InputError("--presolve does not apply: the formula is exported as the model has it")
    return arguments


def _export(arguments: argparse.Namespace, choice: Choice, isolator: Isolator) -> Exit:
    options, one_based = problem_options(arguments), arguments.one_based
    exports = [
        Export(problem, choice, run_settings(arguments), one_based, arguments.repeat)
        for text in arguments.problems
        for problem in load_problems(text, options)
    ]
    status = Exit.YES
    written = export_all(isolator, exports, arguments.out, arguments.problems, arguments.explain)
    for problem, path, record in written:
        if record.status == Status.FOUND:
            sizes = VARIABLE_COUNTS + CONSTRAINT_COUNTS
            counts = [counted(int(n), k[:-1]) for k, n in record.statistics.items() if k in sizes]
            place = "" if str(path) == "-" else f"{path}: "
            say(f"{place}{problem.title(one_based)}, {', '.join(counts)}")
        else:
            say(f"{problem.title(one_based)} is not written: {record}")
            status = max(status, exit_status(record.status))
    return status


def _decode(arguments: argparse.Namespace, choice: Choice, isolator: Isolator) -> Exit:
    if len(arguments.problems) > 1:
        raise InputError("--decode takes one problem: the one that the formula was exported for")
    problem = load_problem(arguments.problems[0], problem_options(arguments))
    export = Export(problem, choice, run_settings(arguments), repeat=arguments.repeat)
    record = export.decode(isolator, arguments.decode)
    return print_answer(problem, record, arguments.format, arguments.one_based)


def _main() -> Exit:
    arguments = _arguments()
    choice = choose_model(arguments.model)
    encoding_of(choice)
    with Isolator() as isolator:
        return (_export if arguments.decode is None else _decode)(arguments, choice, isolator)


if __name__ == "__main__":
    run_command(_main)
