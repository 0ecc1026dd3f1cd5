"""Runs every model on every problem, checks every tour, and prints a table.

With no PROBLEM, it runs on a few boards that show how the models differ, three times each and with
a short time limit.
"""

from functools import partial

from models.catalog import DEFAULT_MODELS
from models.errors import unknown
from runners._cli.arguments import add_options, add_problem_options, add_run_options, folder_path
from runners._cli.command import Parser, run_command
from runners._experiment.comparing import dry_run, run_comparison, statuses_in
from runners._experiment.experiment import SETTINGS, experiments_from
from runners._isolation.isolator import start_method
from runners._report.contents import STYLES, grid_text, summary_text
from runners._report.grid import Grid
from runners._run.options import COMPARISON_DEFAULTS, ExperimentKeywords, StartKeywords
from runners._terminal.messages import Exit, say, show

_EXAMPLES = [
    "",
    "6..12:2 --closed --models sat-crt,sat-cuts,my_encoding.py --repeats 3 --out my-runs",
    "8 --random-starts 10 --models warnsdorff,warnsdorff:tie=roth --format markdown",
    "--experiment my-runs/experiment.toml --dry-run",
]


def _parser() -> Parser:
    parser = Parser("compare", __doc__, _EXAMPLES)
    parser.add_argument(
        "problems",
        nargs="*",
        metavar="PROBLEM",
        help="a size such as 8 or 5x6, a range such as 5..12, a file or a folder",
    )
    parser.add_argument(
        "--models",
        action="append",
        metavar="LIST",
        help=f"MODELs with commas between, or all (default: {', '.join(DEFAULT_MODELS)})",
    )
    parser.add_argument("--experiment", metavar="FILE", help="read the comparison from a TOML file")
    add_problem_options(parser)
    add_options(parser, "several starts", StartKeywords)
    add_run_options(parser, **COMPARISON_DEFAULTS)
    add_options(parser, "all the runs", ExperimentKeywords)
    parser.add_argument("--scheduler", metavar="ADDRESS", help="send the runs to this Dask cluster")
    parser.add_argument("--dry-run", action="store_true", help="count the runs, and stop")

    add = parser.add_argument_group("the results").add_argument
    add(
        "--out",
        type=folder_path,
        metavar="DIR",
        help="store runs here, or resume (default: new, in results/runs)",
    )
    add("--retry", action="append", metavar="STATUSES", help="run again what ended in these")
    add(
        "--format",
        default="text",
        type=str.lower,
        metavar="STYLE",
        help="text, markdown, latex or csv",
    )
    add("--metric", default="seconds", metavar="NAME", help="what cells show, such as nodes")
    # None leaves the setting to the experiment.
    parser.set_defaults(**dict.fromkeys(SETTINGS))
    return parser


def _present(style: str, grid: Grid, metric: str) -> None:
    show(grid_text(grid, style, metric).rstrip("\n"))
    if style in ("csv", "latex"):
        say(summary_text(grid, metric).rstrip("\n"))


def _main() -> int:
    arguments = _parser().read()
    if arguments.format not in STYLES:
        raise unknown("value of --format", arguments.format, STYLES)
    start_method()
    retry = statuses_in(arguments.retry or ())
    given = {name: value for name, value in vars(arguments).items() if value is not None}
    models = arguments.models or ()
    experiments = experiments_from(arguments.problems, models, given, arguments.experiment)
    if arguments.dry_run:
        show(dry_run(experiments, arguments.out, retry, arguments.metric))
        return Exit.YES
    grid, _ = run_comparison(
        experiments,
        arguments.out,
        experiment=arguments.experiment,
        scheduler=arguments.scheduler,
        retry=retry,
        metric=arguments.metric,
        present=partial(_present, arguments.format),
        report=True,
        show_progress=True,
    )
    return grid.verdict.exit_status


if __name__ == "__main__":
    run_command(_main)
