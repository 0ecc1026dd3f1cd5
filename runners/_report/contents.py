"""What a report holds, in order, and what the terminal shows of it.

A new table is one more line in `make_report`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from models.errors import InputError
from models.model.solving import Status
from runners._report import prose, rankings, tables
from runners._report.as_latex import latex_table
from runners._report.as_text import csv_table, escape, markdown_table, text_paragraph, text_table
from runners._report.grid import TIME, Grid, Metric, find_metric
from runners._report.parts import Gallery, Part, Plot, Sections, Table, listed, shareable
from runners._report.plots import board_gallery, plots, start_maps
from runners._report.published import Published
from runners._report.selection import find_baseline
from runners._run.rerun import command_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure

STYLES = ("text", "markdown", "latex", "csv")
_MOST_ROWS_OF_A_SHORT_REPORT = 30
_MOST_COMMANDS_OF_A_MODEL = 5


@dataclass(frozen=True)
class Report:
    """`sections` are the document. Each of the `tables` has its files, shown there or not.

    The terminal shows the `warnings`, the `headline` tables and the `findings`.
    """

    grid: Grid
    sections: Sections
    tables: list[Table]
    warnings: list[str]
    headline: list[Table]
    findings: list[str]


def make_report(
    grid: Grid,
    metric_name: str = "seconds",
    *,
    baseline_name: str | None = None,
    group_by: Sequence[str] = (),
    warnings: Sequence[str] = (),
    folders: Sequence[Path] = (),
    published: Published | None = None,
    full: bool = False,
    more: Sections | None = None,
) -> Report:
    """`folders` hold the runs, whose tours are drawn. `more` goes in after the models."""
    if not grid.records:
        raise InputError("there are no runs to report on")
    metric, time = find_metric(metric_name, grid.records), find_metric(TIME.name, grid.records)
    baseline = find_baseline(grid, baseline_name, metric)
    warnings = [*warnings, *prose.comparability_warnings(grid)]
    if published and published.unmatched:
        names = listed(map(shareable, published.unmatched))
        warnings.append(f"Left out of {published.file}, as no run is on them: {names}.")

    times = tables.with_published(tables.comparison_table(grid, time), grid, published)
    main = times if metric == TIME else tables.comparison_table(grid, metric)
    groups = rankings.group_table(grid, group_by, metric)
    values, success = tables.value_table(grid), tables.success_table(grid)
    changes = rankings.before_after_table(grid, metric)
    ranked = rankings.ranking_tables(grid, metric, baseline)
    figures = plots(grid, metric, baseline)
    findings = prose.findings(grid, metric, baseline)
    changed = prose.before_after_sentences(grid, metric)

    opening = [main, times] if published and main is not times else [main]
    opening += [values, success, groups]
    # Where the main table is too long to take in, the ranking sums it up.
    if len(grid.rows) > _MOST_ROWS_OF_A_SHORT_REPORT:
        opening += ranked[:1]
    short: Sections = {
        "Results": [*opening, *islice(figures, 1)],
        "Verdict and findings": [
            *prose.verdict_sentences(grid),
            *(f"Warning: {text}" for text in warnings),
            *findings,
        ],
        "Before and after": [*changed, changes],
        "Method": [prose.method_paragraph(grid, metric)],
        "Models": [*prose.model_paragraphs(grid)],
    }
    appendix: Sections = {
        "Appendix: ranking": [
            *ranked,
            tables.missing_rates_note(grid),
            tables.summary_table(grid),
        ],
        "Appendix: more results": [times, rankings.family_table(grid, metric)],
        "Appendix: sizes, effort and memory": [*tables.resource_tables(grid)],
        "Appendix: agreement and options": [
            tables.agreement_table(grid),
            tables.options_table(grid),
        ],
    }
    if full and grid.has_repeats:
        ranges = tables.comparison_table(grid, metric, with_ranges=True)
        appendix["Appendix: more results"].insert(0, ranges)
    every = {
        part.name: part
        for parts in [*short.values(), *appendix.values()]
        for part in parts
        if isinstance(part, Table) and part
    }
    if full:
        sections = short | (more or {})
        for heading, parts in appendix.items():
            sections[heading] = [part for part in parts if not any(part is own for own in opening)]
        sections["Appendix: plots"] = [*figures, board_gallery(grid, folders), start_maps(grid)]
    else:
        sections = {heading: list(map(_shortened, parts)) for heading, parts in short.items()}
        sections |= more or {}
    headline = [groups, *ranked, values, success, changes, times if published else Table("time")]
    return Report(
        grid, sections, [*every.values()], warnings, [*filter(None, headline)], findings + changed
    )


def _shortened(part: Part) -> Part:
    most = _MOST_ROWS_OF_A_SHORT_REPORT
    if not isinstance(part, Table) or len(part.rows) <= most:
        return part
    note = f"The first {most} of {len(part.rows):,} rows; --full shows the rest."
    return replace(part, rows=part.rows[:most], notes=[*part.notes, note])


def report_figures(grid: Grid, metric_name: str = "seconds") -> "dict[str, Figure]":
    """The plots that say something, by name, as Matplotlib figures."""
    from runners._report.as_image import draw

    metric = find_metric(metric_name, grid.records)
    every: list[Plot | Gallery]
    every = [*plots(grid, metric, find_baseline(grid, None, metric)), start_maps(grid)]
    return {plot.name: draw(plot) for plot in filter(None, every)}


# What `compare` prints.


def grid_text(grid: Grid, style: str, metric_name: str = "seconds") -> str:
    """The table, the summary and the verdict; in LaTeX and CSV, the table alone."""
    metric = find_metric(metric_name, grid.records)
    table = tables.comparison_table(grid, metric)
    if style == "csv":
        return csv_table(table)
    if style == "latex":
        return "\n".join(map(latex_table, filter(None, [table, tables.value_table(grid)])))
    if style == "markdown":
        blocks = map(markdown_table, [table, *_summing_up(grid)])
        sentences = map(escape, _closing_sentences(grid, metric))
        commands = ["    " + "\n    ".join(lines)] if (lines := _repeat_commands(grid)) else []
        return "\n\n".join([*blocks, *sentences, *commands])
    return f"{text_table(table)}\n\n{summary_text(grid, metric_name)}"


def summary_text(grid: Grid, metric_name: str = "seconds") -> str:
    sentences = _closing_sentences(grid, find_metric(metric_name, grid.records))
    return "\n\n".join([*map(text_table, _summing_up(grid)), closing_text(grid, sentences)])


def closing_text(grid: Grid, sentences: Sequence[str]) -> str:
    """The sentences, and then the commands that repeat the faulty runs, each on one line."""
    return "\n".join([*map(text_paragraph, sentences), *_repeat_commands(grid)])


def _summing_up(grid: Grid) -> list[Table]:
    summary = [tables.value_table(grid), tables.success_table(grid), tables.summary_table(grid)]
    return list(filter(None, summary))


def _closing_sentences(grid: Grid, metric: Metric) -> list[str]:
    return [
        *prose.before_after_sentences(grid, metric),
        *(f"Warning: {text}" for text in prose.comparability_warnings(grid)),
        *prose.verdict_sentences(grid),
    ]


def _repeat_commands(grid: Grid) -> list[str]:
    """A heading and a line for each cell that is wrong or an error; or nothing."""
    commands: list[str] = []
    for column in grid.columns:
        runs = prose.faulty_runs(column, Status.ERROR) | prose.faulty_runs(column, Status.WRONG)
        commands += islice(filter(None, map(command_of, runs.values())), _MOST_COMMANDS_OF_A_MODEL)
    if not commands:
        return []
    return ["To repeat a faulty run:", *(f"  {command}" for command in commands)]
