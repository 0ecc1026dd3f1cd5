"""For problems with an objective: each model's best value, its bound, and the gap between."""

import math
from dataclasses import replace

from runners._report.grid import Grid, Repeats, sat_mark
from runners._report.metrics import TIME
from runners._report.parts import NO_FIGURE, Cell, Table, count_cell
from runners._store.record import Record


def median_run(runs: Repeats) -> Record:
    """By value, then by bound, then by time. Of two in the middle, the worse."""

    def badness(run: Record) -> tuple[float, float, float]:
        value = math.inf if run.value is None else run.cost(run.value)
        return value, math.inf if run.bound is None else -run.cost(run.bound), run.time

    return sorted(runs.records, key=badness)[len(runs.records) // 2]


def value_table(grid: Grid) -> Table:
    rows = []
    for row in grid.rows:
        for column in grid.columns:
            if row.first.objective and (runs := column.cells.get(row)):
                value, *rest = _figures(runs)
                best = value.value is not None and value.value == row.finding.value
                outcome = Cell("proved best" if runs.is_solved else runs.failure, sat_mark([runs]))
                if runs.is_solved and not row.finding.has_tour:
                    outcome = replace(outcome, text="infeasible")
                names = Cell(row.title), Cell(column.label)
                rows.append([*names, replace(value, best=best), *rest, outcome])
    headers = ["problem", "model", "value", "bound", "gap", "found after (s)", "outcome"]
    notes = [
        "The value is the best checked tour's turns or crossings, or its moves for the longest.",
        "The best known is marked. The bound is the model's own word that no tour does better.",
        "The gap is their difference over the larger. Found after: wall time to that tour.",
        "The figures are those of the repeat with the median value." * grid.has_repeats,
    ]
    return Table("values", "Best values and bounds", headers, rows, notes, left=(0, 1, 6))


def _figures(runs: Repeats) -> list[Cell]:
    if runs.wrong:
        return [NO_FIGURE] * 4
    run = median_run(runs)
    value, bound = (NO_FIGURE if n is None else count_cell(n) for n in (run.value, run.bound))
    gap = NO_FIGURE
    if run.value is not None and run.bound is not None:
        share = abs(run.value - run.bound) / max(run.value, run.bound, 1)
        # Rounding must not close a gap.
        gap = Cell(f"{max(share, 0.001) if share else 0:.1%}", value=share)
    return [value, bound, gap, TIME.cell(run.history[-1][0]) if run.history else NO_FIGURE]
