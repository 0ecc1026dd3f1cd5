"""What a report holds, in order. A new table or plot is one more line in `make_report`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from models.errors import InputError
from runners._report.as_latex import latex_table
from runners._report.as_text import csv_table, escape, markdown_table, text_paragraph, text_table
from runners._report.grid import TIME, Grid, find_metric
from runners._report.parts import Sections, Table, listed, shareable
from runners._report.plots import (
    Medians,
    board_gallery,
    cactus_plot,
    progress_plot,
    scaling_plot,
    scatter_plot,
    start_maps,
)
from runners._report.prose import comparability_warnings, method_paragraph, verdict_sentences
from runners._report.published import Published
from runners._report.selection import find_baseline
from runners._report.tables import (
    agreement_table,
    comparison_table,
    family_table,
    group_table,
    missing_rates_note,
    model_paragraphs,
    options_table,
    ranking_tables,
    resource_tables,
    success_table,
    summary_table,
    value_table,
    with_published,
)


@dataclass(frozen=True)
class Report:
    """`headline` has the tables that sum up, and `warnings` what a reader must know first."""

    grid: Grid
    warnings: list[str]
    headline: list[Table]
    sections: Sections


def make_report(
    grid: Grid,
    metric_name: str = "seconds",
    baseline_name: str | None = None,
    group_by: Sequence[str] = (),
    warnings: Sequence[str] = (),
    folders: Sequence[Path] = (),
    published: Published | None = None,
) -> Report:
    """`folders` hold the runs, whose tours are drawn."""
    if not grid.records:
        raise InputError("there are no runs to report on")
    metric = find_metric(metric_name, grid.records)
    baseline = find_baseline(grid, baseline_name, metric)
    medians = Medians(grid, metric)
    warnings = [*warnings, *comparability_warnings(grid)]
    time = find_metric(TIME.name, grid.records)
    if published and published.unmatched:
        names = listed(map(shareable, published.unmatched))
        warnings.append(f"Left out of {published.file}, as no run is on them: {names}.")
    headline = [
        group_table(grid, group_by, metric),
        *ranking_tables(grid, metric, baseline),
        value_table(grid),
        success_table(grid),
    ]
    sections: Sections = {
        "Verdict": [*verdict_sentences(grid), *(f"Warning: {text}" for text in warnings)],
        "Method": [method_paragraph(grid)],
        "Models": [*model_paragraphs(grid), options_table(grid)],
        "Ranking": [*headline, missing_rates_note(grid), summary_table(grid)],
        "Results": [
            Table("metric") if metric == TIME else comparison_table(grid, metric, brief=False),
            with_published(comparison_table(grid, time, brief=False), grid, published),
            family_table(grid, metric),
        ],
        "Plots": [
            cactus_plot(medians),
            scatter_plot(medians, baseline),
            scaling_plot(medians),
            progress_plot(grid),
        ],
        "Boards": [board_gallery(grid, folders), start_maps(grid)],
        "Sizes, effort and memory": [*resource_tables(grid)],
        "Agreement": [agreement_table(grid)],
    }
    if published:
        headline.append(with_published(comparison_table(grid, time, brief=True), grid, published))
    return Report(grid, warnings, [table for table in headline if table], sections)


# All that `compare` prints.


STYLES = ("text", "markdown", "latex", "csv")


def grid_text(grid: Grid, style: str, metric: str) -> str:
    """The table, the summary and the verdict; in LaTeX and CSV, the table alone."""
    shown = find_metric(metric, grid.records)
    table = comparison_table(grid, shown, brief=True)
    if style == "csv":
        return csv_table(table)
    mark = "*" if style == "text" else "bold"
    key = (
        f"{'CPU times' if shown.clock == 'cpu' else 'Times'} in seconds; {mark} marks the fastest."
    )
    if shown != TIME:
        key = f"Figures are {shown.title}; {mark} marks the least."
    table = replace(table, notes=[key, *table.notes])
    if style == "latex":
        return "\n".join(map(latex_table, filter(None, [table, value_table(grid)])))
    if style == "markdown":
        tables = map(markdown_table, [table, *_summing_up(grid)])
        return "\n\n".join([*tables, *map(escape, verdict_sentences(grid))])
    return f"{text_table(table)}\n\n{summary_text(grid)}"


def verdict_text(grid: Grid) -> str:
    return "\n".join(map(text_paragraph, verdict_sentences(grid)))


def summary_text(grid: Grid) -> str:
    tables = map(text_table, _summing_up(grid))
    return "\n\n".join([*tables, verdict_text(grid)])


def _summing_up(grid: Grid) -> list[Table]:
    tables = [value_table(grid), success_table(grid), summary_table(grid)]
    # The report lists every option. Here they are needed only where a label hides those typed.
    if any(":" in c.first.model and ":" not in c.label for c in grid.columns):
        tables.append(options_table(grid))
    return [table for table in tables if table]
