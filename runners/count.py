"""Counts the tours of a problem, exactly: by dynamic programming, or by listing and checking each.

Exit status: 0 the count is complete, even if it is 0; 3 it was cut short, and is a lower bound.
"""

import argparse
import json
import textwrap

from models.catalog import choose_model
from models.formats.loading import load_problem
from models.model.declaration import Wanted
from models.no_tour.verifier.problem import unstated_constraints
from models.problem.reduction import counting_convention
from runners._api.results import count_in_words, count_of, digits
from runners._cli.arguments import add_problem_options, add_run_options, problem_options
from runners._cli.command import Parser, run_command
from runners._cli.printing import exit_status, show_board_as_read
from runners._isolation.isolator import Isolator
from runners._run.search import Search
from runners._store.record import Record
from runners._terminal.messages import Exit, say, show

_EXAMPLES = [
    "5x5",
    "6x12 --closed --format json",
    "5x5 --start 0,0 --model sat-lazy",
    "8x8 --time-limit 10",
]
_DIGITS_IN_A_LINE = 60


def _arguments() -> argparse.Namespace:
    parser = Parser("count", __doc__, _EXAMPLES)
    parser.add_argument("problem", metavar="PROBLEM", help="a size such as 5x6, or a file")
    parser.add_argument("--model", default="auto", help="see runners.list (default: auto)")
    parser.add_argument(
        "--format",
        choices=["text", "json", "csv", "latex"],
        type=str.lower,
        default="text",
        help="default: text",
    )
    add_problem_options(parser)
    add_run_options(parser)
    return parser.read()


def _print(search: Search, record: Record | None, style: str) -> None:
    """Without a record, the count was interrupted."""
    complete = record is not None and count_of(search, record).complete
    convention = counting_convention(search.problem)
    if style == "json":
        unknown = {"status": None, "reason": "interrupted", "seconds": None, "peak_mb": None}
        fields = {
            "complete": complete,
            "checked": search.each_checked,
            "convention": convention,
            "problem": search.problem.title(),
            "model": search.choice.text,
            "counted_by": search.answered_by(record),
        }
        rest = json.dumps(fields | (record.facts() if record else unknown))
        show(f'{{"count": {digits(search.tours)}, {rest[1:]}')
        return
    cut_short = f"This is a lower bound, as the count was cut short ({record or 'interrupted'})"
    if style != "text":
        _print_table(search, complete, style)
        say(_whose_word(search, record) if record and complete else cut_short)
        return
    number = count_in_words(search.tours, complete)
    is_vouched_for = search.choice.model.built_in or search.is_argued or not complete
    show(number if is_vouched_for else f"{number}, according to {search.choice.label}")
    show(f"{search.problem.title(search.one_based)}; {convention}")
    show(_whose_word(search, record) if record and complete else cut_short)


def _whose_word(search: Search, record: Record) -> str:
    """What a complete count rests on."""
    if search.is_argued:
        return str(record.reason)
    who = record.picked or search.choice.label
    if not search.tours:
        if unstated_constraints(search.problem):
            return f"{record.reason}. That is its word."
        return f"{record.reason}. That is its word; solve --proof DIR looks for a certificate."
    if search.each_checked:
        return f"Listed by {who}, and each tour was checked. That there are no more is its word."
    return f"Counted by {who} without listing, so the checker saw none. The count is its word."


def _print_table(search: Search, complete: bool, style: str) -> None:
    from runners._report.as_latex import latex_table
    from runners._report.as_text import csv_table
    from runners._report.parts import Cell, Table

    title, number = search.problem.title(search.one_based), digits(search.tours)
    flags = [Cell("yes" if flag else "no") for flag in (complete, search.each_checked)]
    # A page has room for only so many digits in a row.
    first, *more = [number] if style == "csv" else textwrap.wrap(number, _DIGITS_IN_A_LINE)
    rows = [
        [Cell(title), Cell(first if complete or style == "csv" else f"at least {first}"), *flags]
    ]
    rows += [[Cell(""), Cell(line), Cell(""), Cell("")] for line in more]
    caption = f"The number of tours; {counting_convention(search.problem)}"
    table = Table("count", caption, ["problem", "count", "complete", "checked"], rows, left=(0, 1))
    show(csv_table(table) if style == "csv" else latex_table(table))


def _main() -> Exit:
    arguments = _arguments()
    problem = load_problem(arguments.problem, problem_options(arguments))
    search = Search(problem, choose_model(arguments.model), vars(arguments), show_progress=True)
    try:
        with Isolator() as isolator:
            record = search.many_tours(isolator, Wanted(number=True))
    except KeyboardInterrupt:
        _print(search, None, arguments.format)
        raise
    status = Exit.YES if count_of(search, record).complete else exit_status(record.status)
    if status == Exit.FAULT and arguments.format == "text":
        say(str(record))
    else:
        _print(search, record, arguments.format)
    if status == Exit.YES and not search.tours:
        show_board_as_read(problem, arguments.problem)
    return status


if __name__ == "__main__":
    run_command(_main)
