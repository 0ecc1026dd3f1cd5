"""Runs every model on every problem, checks every tour, and prints a table.

With no arguments, it runs six models on a few boards that show how they differ.
"""

import argparse
import math
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from models.catalog import DEFAULT_MODELS
from models.errors import InputError, unknown
from models.formats.loading import ProblemOptions
from models.model.gc_pause import collector_paused
from models.model.solving import Status
from runners._cli.arguments import (
    add_options,
    add_problem_options,
    add_run_options,
    check_metric,
    folder_path,
    problem_options,
    recorded_metric,
    whole_number,
)
from runners._cli.command import Parser, run_command
from runners._experiment.campaign import Campaign, time_in_words
from runners._experiment.experiment_file import read_experiment
from runners._experiment.plan import Experiment, Family
from runners._experiment.workers import LocalWorkers, Workers
from runners._isolation.isolator import start_method
from runners._report.contents import STYLES, grid_text, summary_text
from runners._report.folder import write_report
from runners._report.grid import Grid
from runners._run.options import (
    COMPARISON_DEFAULTS,
    ExperimentKeywords,
    RunKeywords,
    one_of,
    options_in,
)
from runners._store.agreement import Verdict
from runners._store.store import Store, new_folder, open_store
from runners._terminal.messages import Exit, counted, say, show

_EXAMPLES = [
    "",
    "6..12:2 --closed --models sat-lazy,cpsat-circuit --repeats 3",
    "8 --random-starts 10 --models warnsdorff,warnsdorff:tie=roth --format markdown",
    "4x4 4x5 --closed --certify --out results/runs/no-tour",
    "--experiment experiment.toml --dry-run",
]
_OVERRIDES = options_in(RunKeywords, ExperimentKeywords)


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
    starts = parser.add_argument_group("several starts").add_mutually_exclusive_group()
    starts.add_argument(
        "--random-starts",
        type=whole_number(1),
        metavar="N",
        help="N different starts on each problem, the same for every model",
    )
    starts.add_argument("--all-starts", action="store_true", help="every start")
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
    parser.set_defaults(**dict.fromkeys(_OVERRIDES))
    return parser


def _experiment(arguments: argparse.Namespace) -> Experiment:
    options = problem_options(arguments)
    several_starts = arguments.random_starts or arguments.all_starts
    if several_starts and options.start is not None:
        flag = "--all-starts" if arguments.all_starts else "--random-starts"
        raise InputError(f"--start and {flag} cannot both be given")
    plain = replace(options, one_based=False) == ProblemOptions()
    asks_for_problems = arguments.problems or several_starts or not plain
    if arguments.experiment is not None:
        if asks_for_problems or options.one_based:
            raise InputError("with --experiment, the problems and their options go in the file")
        experiment = read_experiment(arguments.experiment)
    else:
        if toml := next((p for p in arguments.problems if p.lower().endswith(".toml")), None):
            raise InputError(f"{toml} is no problem file; did you mean --experiment {toml}?")
        experiment = Experiment(options={"one_based": options.one_based})
        if asks_for_problems:
            problems = tuple(arguments.problems) or ("8x8",)
            family = Family(
                problems,
                options,
                name=" ".join(problems) if arguments.skip_after else None,
                random_starts=arguments.random_starts,
                all_starts=arguments.all_starts,
            )
            experiment = replace(experiment, families=(family,))
    if arguments.seed is not None:
        experiment = replace(experiment, seeds=(arguments.seed,))
    if arguments.models:
        experiment = replace(experiment, models=tuple(arguments.models), models_folder=None)
    given = {name: value for name in _OVERRIDES if (value := vars(arguments)[name]) is not None}
    return replace(experiment, options={**experiment.options, **given})


def _statuses(lists: list[str] | None) -> list[Status]:
    kind = one_of("status in --retry", *Status)
    return [Status(kind.read(word.strip())) for text in lists or () for word in text.split(",")]


def _workers(scheduler: str | None, jobs: int | None) -> Workers:
    if scheduler is None:
        return LocalWorkers(jobs or 1)
    from runners._experiment.cluster import ClusterWorkers

    return ClusterWorkers(scheduler, jobs)


def _outline(campaign: Campaign) -> str:
    plan = campaign.plan
    parts = [counted(len(plan.rows), "problem"), counted(len(plan.choices), "model")]
    parts += [counted(len(plan.seeds), "seed")] * (len(plan.seeds) > 1)
    parts += [counted(plan.repeats, "repeat")] * (plan.repeats > 1)
    outline = f"{counted(len(campaign.runs), 'run')}: {' x '.join(parts)}"
    if stored := len(campaign.runs) - len(campaign.due):
        outline += f"; {stored:,} already stored, {len(campaign.due):,} to run"
    return outline


def _dry_run(campaign: Campaign) -> None:
    jobs, time_limit = campaign.plan.jobs or 1, campaign.plan.limits.seconds or math.inf
    longest = -(-len(campaign.due) // jobs) * time_limit
    in_words = f" ({time_in_words(longest)})" if longest >= 120 else ""
    print(_outline(campaign))
    print(
        f"At most {longest:,.10g} s{in_words} of solving, "
        f"at {time_limit:g} s for each run and {counted(jobs, 'run')} at once."
    )


@collector_paused()
def _present(verdict: Verdict, style: str, metric: str) -> None:
    grid = Grid(verdict)
    show(grid_text(grid, style, metric).rstrip("\n"))
    if style in ("csv", "latex"):
        say(summary_text(grid, metric).rstrip("\n"))


@collector_paused()
def _report(store: Store, out: Path, metric: str, status: int) -> None:
    verdict = store.judge(store.select().records)
    if not status and verdict.exit_status:
        say(f"warning: counting the other runs in {out}, some run is wrong or crashed")
    try:
        say(f"Report: {write_report(Grid(verdict), out / 'report', metric, [out])}")
    except (InputError, OSError) as error:
        # It is too late for "bad input", which says that nothing was run.
        raise OSError(f"{error}. The runs are stored: python -m runners.report {out}") from None


def _main() -> int:
    arguments = _parser().read()
    if arguments.format not in STYLES:
        raise unknown("value of --format", arguments.format, STYLES)
    start_method()
    experiment, retry = _experiment(arguments), _statuses(arguments.retry)
    plan = experiment.plan()
    check_metric(arguments.metric, plan.choices)
    if arguments.dry_run:
        _dry_run(Campaign(plan, Store(arguments.out), retry))
        return Exit.YES

    with closing(_workers(arguments.scheduler, plan.jobs)) as workers:
        out = arguments.out or new_folder()
        with open_store(out) as store:
            campaign = Campaign(plan, store, retry)
            say(f"{_outline(campaign)}. Runs are stored in {out}")
            try:
                verdict = campaign.compare(workers, show_progress=True)
            except KeyboardInterrupt:
                say(f"The finished runs are kept. To go on, run this again with --out {out}")
                raise
            metric = recorded_metric(arguments.metric, verdict.records)
            _present(verdict, arguments.format, metric)
            _report(store, out, metric, verdict.exit_status)
    return verdict.exit_status


if __name__ == "__main__":
    run_command(_main)
