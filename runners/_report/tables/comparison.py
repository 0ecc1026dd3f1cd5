"""The main table, with a row for each problem and a column for each model."""

import math
import re
from dataclasses import replace

from runners._report.estimates import tie_rule, ties_with_best
from runners._report.grid import SKIPPED, Grid, ProblemRow, Repeats, sat_mark
from runners._report.metrics import TIME, Metric
from runners._report.parts import NO_FIGURE, NOT_RUN, Cell, Table
from runners._report.published import Published
from runners._report.tables.models import solver_lines
from runners._store.agreement import Standing

_SIGNS = {
    "/": "k/n: k of the n repeats were solved.",
    r"\(p\)": "(p): decided by presolve, before the model ran.",
    r"\(\d": "In parentheses: how far an unsolved run got.",
}
_NO_TOUR = (Standing.CERTIFIED, Standing.UNANIMOUS, Standing.EXPECTED)


def comparison_table(grid: Grid, metric: Metric, *, brief: bool) -> Table:
    """A brief table leaves out the spread, and marks the least median alone."""
    rows = []
    for row in grid.rows:
        cells = [column.cells.get(row) for column in grid.columns]
        # A model that always says infeasible is right now and then, and very quick about it.
        pairs = zip(grid.columns, cells, strict=True)
        credible = [runs for column, runs in pairs if row.finding.has_tour or not column.was_wrong]
        best = _best(credible, metric, with_ties=not brief)
        shown = [_measured(runs, metric, runs in best, brief) for runs in cells]
        answer = "infeasible" if row.finding.standing in _NO_TOUR else row.finding.standing.value
        rows.append([Cell(row.title), Cell(answer), *shown])
    headers = ["problem", "answer", *(column.label for column in grid.columns)]
    caption = f"{metric.title[:1].upper()}{metric.title[1:]} for each problem and model"
    proof = "With an objective, solved means proved best." * any(
        r.first.objective for r in grid.rows
    )
    notes = [*_legend(grid, rows, brief), proof, "" if brief else tie_rule(metric)]
    name = "time" if metric == TIME else "metric"
    return Table(name, caption, headers, rows, notes, (0, 1), solver_lines(grid))


def with_published(table: Table, grid: Grid, published: Published | None) -> Table:
    """Their columns follow ours, and take no part in any mark or ranking."""
    if published is None:
        return table

    def cells(row: ProblemRow) -> list[Cell]:
        if row not in published.times:
            return [Cell("not given")] * len(published.methods)
        times = published.times[row]
        return [Cell(f"{t:,.10g}", value=t) if t < math.inf else Cell("unsolved") for t in times]

    note = (
        f"Other machine: published times in seconds, from {published.file}. They were taken on "
        "another machine and under its limits, were not checked here, and are never marked best."
    )
    return replace(
        table,
        headers=[*table.headers, *(f"{method} (other machine)" for method in published.methods)],
        rows=[[*ours, *cells(row)] for ours, row in zip(table.rows, grid.rows, strict=True)],
        notes=[*table.notes, note],
    )


def _best(cells: list[Repeats | None], metric: Metric, with_ties: bool) -> list[Repeats]:
    # Where presolve decided, no model ran.
    medians = {runs: runs.median(metric) for runs in cells if runs and not runs.presolved}
    rivals = [runs for runs, median in medians.items() if median < math.inf]
    if len(rivals) < 2:
        return rivals
    rivals.sort(key=medians.__getitem__)
    if not with_ties:
        return [runs for runs in rivals if medians[runs] == medians[rivals[0]]]
    # Nothing can be told from a leader with unsolved repeats, so the runners-up must judge too.
    samples = [runs.values(metric) for runs in rivals]
    return [
        runs
        for place, runs in enumerate(rivals)
        if all(ties_with_best(samples[place], ahead, metric) for ahead in samples[:place])
    ]


def _measured(runs: Repeats | None, metric: Metric, best: bool, brief: bool) -> Cell:
    if runs is None:
        return NOT_RUN
    solved, repeats = sum(runs.solved), len(runs.records)
    details = [f"{solved}/{repeats}"] if 0 < solved < repeats else []
    details += ["(p)"] * (runs.presolved and runs.is_solved)
    if runs.without_sat:
        details.append(sat_mark([runs]))
    if not runs.is_solved:
        if not metric.is_time and not runs.wrong and (reached := runs.reached(metric)):
            details.insert(0, f"({metric.show(reached)})")
        return Cell(runs.failure, " ".join(details))
    median = runs.median(metric)
    if median == math.inf:
        return replace(NO_FIGURE, detail=" ".join(details))
    values = runs.values(metric)
    if not brief and values[0] != values[-1]:
        details.insert(0, f"[{metric.show(values[0])}–{metric.show(values[-1])}]")
    # A bare number in a spreadsheet would pass for the model's own.
    return Cell(metric.show(median), " ".join(details), best, None if runs.presolved else median)


def _legend(grid: Grid, rows: list[list[Cell]], brief: bool) -> list[str]:
    texts = {cell.text for row in rows for cell in row[1:]}
    details = " ".join({cell.detail for row in rows for cell in row[2:]})
    spread = "" if brief else ", then their range in brackets"
    meanings = {
        "gave-up": "stopped without an answer; a tour may still exist",
        SKIPPED: "not run, after timeouts on smaller problems, and counted as a timeout",
        "unconfirmed": "said to have no tour, with nothing else to support that",
        NO_FIGURE.text: "the model did not record it",
    }
    return [
        f"Median over the repeats{spread}; an unsolved run counts as infinite." * grid.has_repeats,
        *(note for sign, note in _SIGNS.items() if re.search(sign, details)),
        *(f"{word}: {meaning}." for word, meaning in meanings.items() if word in texts),
    ]
