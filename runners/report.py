"""Tables and plots from stored runs, without solving."""

import argparse
import gc
from dataclasses import replace

from models.model.gc_pause import collector_paused
from runners._cli.arguments import folder_path
from runners._cli.command import Parser, run_command
from runners._report.as_text import text_table
from runners._report.contents import closing_text, make_report
from runners._report.folder import save_report
from runners._report.prose import verdict_sentences
from runners._report.published import read_published
from runners._report.selection import read_grid
from runners._store.store import RUNS
from runners._terminal.messages import say, show


def _arguments() -> argparse.Namespace:
    examples = [
        "my-runs",
        "my-runs --full",
        "monday tuesday --out both --baseline cpsat-circuit",
        'my-runs --models sat-lazy,cpsat-circuit --problems "*closed"',
        "my-runs --metric conflicts --group-by amo,solver",
    ]
    parser = Parser("report", __doc__, examples)
    parser.add_argument(
        "folders", nargs="+", type=folder_path, metavar="DIR", help="made by compare"
    )
    parser.add_argument(
        "--out",
        type=folder_path,
        metavar="DIR",
        help="default: DIR/report; with several folders, merged-report in the first",
    )
    for flag, name, words in [
        ("--models", "LIST", "only these, in this order: labels or names, comma-separated"),
        ("--problems", "PATTERN", "only these: a family, or words of a title; * and ? work"),
        ("--group-by", "KEY", "family, instance, vertices, answer, model or an option; or two"),
    ]:
        parser.add_argument(flag, action="append", default=[], metavar=name, help=words)
    parser.add_argument(
        "--full", action="store_true", help="add the appendix, with every table and plot"
    )
    parser.add_argument(
        "--baseline", metavar="MODEL", help="for speed-ups (default: the first exact model)"
    )
    parser.add_argument(
        "--metric",
        default="seconds",
        metavar="NAME",
        help="seconds (the default), wall_seconds, cpu_seconds, build_seconds, solve_seconds, "
        "peak_mb, or a statistic such as variables, clauses, conflicts or nodes",
    )
    parser.add_argument(
        "--published",
        metavar="FILE.csv",
        help="other people's times: a row for each problem, a column for each method",
    )
    return parser.read()


@collector_paused()
def _main() -> int:
    arguments = _arguments()
    given = [path.parent if path.name == RUNS else path for path in arguments.folders]
    folders = list({path.resolve(): path for path in given}.values())
    grid, warnings = read_grid(folders, arguments.models, arguments.problems)
    published = None if arguments.published is None else read_published(arguments.published, grid)
    report = make_report(
        grid,
        arguments.metric,
        baseline_name=arguments.baseline,
        group_by=arguments.group_by,
        warnings=warnings,
        folders=folders,
        published=published,
        full=arguments.full,
    )
    default = folders[0] / ("report" if len(folders) == 1 else "merged-report")
    path = save_report(report, arguments.out or default)
    for warning in report.warnings:
        say(f"warning: {warning}")
    said: set[str] = set()
    for table in report.headline:
        news = [note for note in table.notes if note not in said]
        said.update(news)
        show(f"{table.caption}\n\n{text_table(replace(table, notes=news))}\n")
    show(closing_text(grid, [*report.findings, *verdict_sentences(grid)]))
    say(f"Report: {path} (also .html and .tex, and each table as LaTeX and CSV)")
    gc.freeze()  # or the collector would go through every record, just before the process ends
    return grid.verdict.exit_status


if __name__ == "__main__":
    run_command(_main)
