"""The tables that list what was measured, by problem or by model. An empty one is left out."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from operator import attrgetter

from models.backends.encoding import CONSTRAINT_COUNTS, VARIABLE_COUNTS
from models.backends.sat.solvers import CARDINALITY_SOLVERS, SOLVER_TITLES
from models.model.solving import Status
from runners._report.estimates import winner
from runners._report.grid import (
    ANSWERS,
    MEASURED,
    SKIPPED,
    TIME,
    Grid,
    Metric,
    ModelColumn,
    ProblemRow,
    failure,
    grouped,
    is_presolved,
    is_solved,
    is_wrong,
    sat_mark,
    shown_status,
    solved_runs,
)
from runners._report.parts import (
    NO_FIGURE,
    NOT_RUN,
    Cell,
    Table,
    count_cell,
    joined,
    listed,
    percent,
    shareable,
    short_reason,
)
from runners._report.published import Published
from runners._store.agreement import Finding, Standing
from runners._store.record import Record

# The main table, with a row for each problem and a column for each model.

_SIGNS = {
    "/": "k/n: k of the n repeats were solved.",
    r"\(p\)": "(p): decided by presolve, before the model ran.",
    r"\(\d": "In parentheses: how far an unsolved run got.",
}
_MEANINGS = {
    "infeasible": "there is no tour",
    "gave-up": "stopped without an answer; a tour may still exist",
    SKIPPED: "not run, after timeouts on smaller problems, and counted as a timeout",
    "unconfirmed": "said to have no tour, with nothing else to support that",
    NO_FIGURE.text: "the model did not record it",
}
_SUPPORTED = (Standing.CERTIFIED, Standing.UNANIMOUS, Standing.EXPECTED)


def comparison_table(grid: Grid, metric: Metric, *, with_ranges: bool = False) -> Table:
    rows = []
    for row in grid.rows:
        best = best_model(grid, row, metric)
        cells = [measured_cell(c, row, metric, c is best, with_ranges) for c in grid.columns]
        standing = row.finding.standing
        answer = "infeasible" if standing in _SUPPORTED else standing.value
        rows.append([Cell(row.title), Cell(answer), *cells])
    name = "time" if metric == TIME else "metric"
    caption = f"{metric.title[:1].upper()}{metric.title[1:]} for each problem and model"
    if with_ranges:
        name, caption = "range", f"{caption}: the median, and the range of the repeats"
    headers = ["problem", "answer", *(column.label for column in grid.columns)]
    solvers = [solver_of(column) for column in grid.columns]
    subheads = ["", "", *solvers] if len(set(solvers)) > 1 else []
    notes, lines = _legend(grid, rows, metric), _model_lines(grid, bool(subheads))
    return Table(name, caption, headers, rows, notes, (0, 1), lines, subheads, transposable=True)


def best_model(grid: Grid, row: ProblemRow, metric: Metric) -> ModelColumn | None:
    """The model that beats the others on this problem."""
    if not grid.has_repeats:
        return None
    rivals = rivals_on(grid, row, metric)
    return winner({column: metric.values(column.cells[row]) for column in rivals}, metric)


def rivals_on(grid: Grid, row: ProblemRow, metric: Metric) -> list[ModelColumn]:
    """The models that tried this problem, and whose figure can be believed."""
    return [
        column
        for column in grid.columns
        if row in column.medians(metric)
        and column.has(metric)
        and column.cells[row][0].status != Status.UNSUPPORTED
        and not is_presolved(column.cells[row])
        # A model that always says infeasible is right now and then, and very quick about it.
        and (row.finding.has_tour or not column.was_wrong)
    ]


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
        subheads=[*table.subheads, *("" for _ in published.methods)] if table.subheads else (),
        rows=[[*ours, *cells(row)] for ours, row in zip(table.rows, grid.rows, strict=True)],
        notes=[*table.notes, note],
    )


def measured_cell(
    column: ModelColumn,
    row: ProblemRow,
    metric: Metric,
    best: bool = False,
    with_range: bool = False,
) -> Cell:
    if (runs := column.cells.get(row)) is None:
        return NOT_RUN
    middle = column.medians(metric).get(row)
    # Most cells of a large table are a plain figure.
    if len(runs) == 1 and middle and middle < math.inf and not (column.mark or runs[0].presolved):
        return Cell(metric.show(middle), value=middle)
    solved = len(solved_runs(runs))
    presolved = is_presolved(runs)
    details = []
    if middle == math.inf:
        if not metric.is_time and not is_wrong(runs) and (reached := metric.reached(runs)):
            details.append(f"({metric.show(reached)})")
    elif with_range and (values := metric.values(runs)) and values[0] != values[-1]:
        details.append(f"[{metric.show(values[0])}–{metric.show(values[-1])}]")
    if 0 < solved < len(runs):
        details.append(f"{solved}/{len(runs)}")
    if presolved and solved:
        details.append("(p)")
    if column.mark:
        details.append(sat_mark(runs))
    detail = " ".join(details).rstrip()
    if middle is None:
        return replace(NO_FIGURE, detail=detail)
    if middle == math.inf:
        return Cell(failure(runs), detail)
    # A bare number in a spreadsheet would pass for the model's own.
    return Cell(metric.show(middle), detail, best, None if presolved else middle)


def _legend(grid: Grid, rows: list[list[Cell]], metric: Metric) -> list[str]:
    texts = {cell.text for row in rows for cell in row[1:]}
    details = " ".join({cell.detail for row in rows for cell in row[2:]})
    what = f"Figures are {metric.title}"
    if metric == TIME:
        what = "CPU times in seconds" if metric.clock == "cpu" else "Times in seconds"
    notes = [f"{what}, from one run each, so no best is marked."]
    if grid.has_repeats:
        counts = {len(runs) for column in grid.columns for runs in column.cells.values()}
        notes = [f"{what}, the median of {counts.pop() if len(counts) == 1 else 'the'} repeats."]
    notes += [note for sign, note in _SIGNS.items() if re.search(sign, details)]
    if Status.TIMEOUT in texts and len({run.time_limit for run in grid.records}) == 1:
        notes.append(f"timeout: over {grid.time_limit or math.inf:g} s.")
    notes += [f"{word}: {meaning}." for word, meaning in _MEANINGS.items() if word in texts]
    if any(row.first.objective for row in grid.rows):
        notes.append("With an objective, solved means proved best.")
    return notes


# The models: what each is, and how it did.

_NO_SOLVER, _NONE_CALLED, _NOT_RECORDED = "no solver", "none called", "not recorded"
_NODES = Metric("nodes")


def solver_of(column: ModelColumn) -> str:
    """A SAT solver is named only if it ran."""
    first = column.first
    if first.program:
        return "outside program"
    if called := {run.sat_solver for run in column.records()} - {""}:
        return shareable(", ".join(SOLVER_TITLES.get(name, name) for name in sorted(called)))
    if any(run.without_sat for run in column.records()):
        return _NONE_CALLED
    if first.solver:
        return shareable(first.solver)
    # A model that drives its solver itself declares it as its engine. A search is its own engine.
    if engines := {run.engine for run in column.records() if not run.presolved} - {"", first.name}:
        return shareable(", ".join(sorted(engines)))
    return _NOT_RECORDED if first.solver_settings is None else _NO_SOLVER


def settings_of(column: ModelColumn) -> str:
    """Its solver's settings, where they are not the solver's own."""
    first = column.first
    if first.program or solver_of(column) in (_NO_SOLVER, _NONE_CALLED, _NOT_RECORDED):
        return ""
    if first.solver_settings is None:
        return "settings not recorded"
    # Of a model that drives its solver itself, the options are all that is known.
    return first.solver_settings if first.solver else " ".join(_options(column))


def typed_options(column: ModelColumn) -> list[str]:
    first = column.first
    return [f"{key}={value}" for key, value in first.options.items() if f":{key}=" in first.model]


def _model_lines(grid: Grid, head_has_solvers: bool) -> list[str]:
    """What the head hides: a solver that all share, unequal settings, and what a label means."""
    on_solver = grouped(grid.columns, solver_of)

    def setup(column: ModelColumn) -> str:
        solver = solver_of(column)
        if column.first.program or solver in (_NO_SOLVER, _NOT_RECORDED):
            return ""
        if head_has_solvers and len(set(map(settings_of, on_solver[solver]))) == 1:
            return ""
        if solver == _NONE_CALLED:
            return "no SAT solver called"
        return f"{solver} ({settings_of(column) or 'default settings'})"

    lines = [
        f"{', '.join(column.label for column in columns)}: {words}"
        for words, columns in grouped(grid.columns, setup).items()
        if words
    ]
    for column in grid.columns:
        first = column.first
        if first.program and first.program not in first.label:
            lines.append(f"{column.label}: the outside program {first.program}")
        elif ":" not in first.label and (typed := typed_options(column)):
            lines.append(f"{column.label}: {first.name} with {' '.join(typed)}")
    return list(map(shareable, lines))


def _options(column: ModelColumn) -> list[str]:
    return [f"{name}={value}" for name, value in column.first.options.items()]


def options_table(grid: Grid) -> Table:
    rows = []
    for column in grid.columns:
        first, options = column.first, _options(column)
        if not column.label.startswith(first.name):
            options.insert(0, f"{first.name}:" if options else first.name)
        kind = "exact" if first.exact else "heuristic"
        texts = [column.label, kind, solver_of(column), " ".join(options) or "none"]
        rows.append([Cell(shareable(text)) for text in texts])
    headers = ["model", "kind", "solver", "options"]
    return Table("models", "The models, with every option resolved", headers, rows, left=range(4))


def summary_table(grid: Grid) -> Table:
    headers = ["model", "runs solved", "total time (s)", "solving share", "peak MB"]
    with_nodes = any(column.has(_NODES) for column in grid.columns)
    rows = []
    for column in grid.columns:
        every = list(column.records())
        solved = [run for runs in column.cells.values() for run in solved_runs(runs)]
        solving = sum(run.solve_seconds for run in solved)
        whole = solving + sum(run.build_seconds for run in solved)
        cells = [
            Cell(column.label),
            Cell(f"{len(solved):,} of {len(every):,}", column.mark),
            TIME.cell(sum(run.time for run in solved)) if solved else NO_FIGURE,
            Cell(percent(solving, whole, 0), value=solving / whole) if whole else NO_FIGURE,
            count_cell(round(max(run.peak_mb for run in every))),
        ]
        if with_nodes:
            nodes = _NODES.reached(every)
            cells.append(NO_FIGURE if nodes is None else count_cell(round(nodes)))
        unsolved = Counter(shown_status(run) for run in every if run.status not in ANSWERS)
        if discredited := len(every) - len(solved) - unsolved.total():
            unsolved["beside a wrong repeat"] = discredited
        words = ", ".join(f"{count:,} {status}" for status, count in unsolved.most_common())
        rows.append([*cells, Cell(words)])
    headers += ["median nodes", "unsolved"] if with_nodes else ["unsolved"]
    note = "Total time is of the solved runs. What was not spent on solving went into building."
    caption = "The runs of each model"
    return Table("summary", caption, headers, rows, [note], left=(0, len(headers) - 1))


# The heuristics' success rates, over all starts or random ones. Chosen starts give no rate.


def fair_starts(grid: Grid) -> dict[str, list[ProblemRow]]:
    """For each problem without its start: every start, or else the whole of a random draw."""
    fair = {}
    with_start = (row for row in grid.rows if row.first.start)
    for rows in grouped(with_start, lambda row: (row.first.instance, row.first.end)).values():
        first = rows[0].first
        end = f" to {first.problem.rpartition(' to ')[2]}" if first.end else ""
        drawn = [row for row in rows if row.first.random_starts]
        # The end is a start too, but in a closed tour it is then no end.
        starts = len({row.first.start for row in rows} | ({first.end} - {()}))
        if starts == first.vertices:
            fair[shareable(first.instance + end)] = rows
        elif drawn and len(drawn) >= max(row.first.random_starts for row in drawn):
            fair[shareable(first.instance + end)] = drawn
    return fair


def success_table(grid: Grid) -> Table:
    groups = list(fair_starts(grid).items()) if grid.heuristics else []
    every = [row for _, members in groups for row in members]
    if len(groups) > 1:
        groups.append(("all", every))
    counts: dict[str, bool | None] = {"with a tour": True}
    notes = [
        "Runs that found a tour, of the runs from starts that have one. The starts are all that "
        "there are, or were drawn at random. One closed tour shows that every start has a tour."
    ]
    if any(row.finding.has_tour is None for row in every):
        counts["undecided"] = None
        notes.append(
            "A range is low if every undecided start has a tour, and high if none has; an exact "
            "model in the comparison can decide them."
        )
    rows = []
    for title, members in groups:
        answers = [row.finding.has_tour for row in members]
        numbers = [len(members), *map(answers.count, counts.values())]
        rates = [_rate(column, members) for column in grid.heuristics]
        rows.append([Cell(title), *map(count_cell, numbers), *rates])
    headers = ["problem", "starts", *counts, *(column.label for column in grid.heuristics)]
    return Table("success", "Success rates of the heuristics", headers, rows, notes)


def missing_rates_note(grid: Grid) -> str:
    fair = {row for rows in fair_starts(grid).values() for row in rows}
    if not grid.heuristics or all(row in fair for row in grid.rows if row.first.start):
        return ""
    return (
        "No success rate is given for starts that may have been chosen. A rate needs all starts "
        "(--all-starts), or ones that are recorded as random (--random-starts)."
    )


def _rate(column: ModelColumn, rows: list[ProblemRow]) -> Cell:
    # A model that was run from only some of the starts has no fair sample.
    if not all(row in column.cells for row in rows):
        return NO_FIGURE
    if {run.status for row in rows for run in column.cells[row]} == {Status.UNSUPPORTED}:
        return Cell(Status.UNSUPPORTED.value)
    sure = [column.cells[row] for row in rows if row.finding.has_tour]
    doubtful = sum(len(column.cells[row]) for row in rows if row.finding.has_tour is None)
    found, least = sum(len(solved_runs(runs)) for runs in sure), sum(map(len, sure))
    if not (most := least + doubtful):
        return NO_FIGURE
    if found and doubtful:
        rates = f"{percent(found, most)}–{percent(found, least)}"
        return Cell(rates, f"({found:,}/{least:,}–{most:,})")
    return Cell(percent(found, most), f"({found:,}/{most:,})", value=found / most)


# For problems with an objective: each model's best value, its bound, and the gap between.


def median_run(runs: list[Record]) -> Record:
    """By value, then by bound, then by time. Of two in the middle, the worse."""

    def badness(run: Record) -> tuple[float, float, float]:
        value = math.inf if run.value is None else run.cost(run.value)
        return value, math.inf if run.bound is None else -run.cost(run.bound), run.time

    return sorted(runs, key=badness)[len(runs) // 2]


def value_table(grid: Grid) -> Table:
    rows = []
    for row in (row for row in grid.rows if row.first.objective):
        for column in grid.columns:
            if runs := column.cells.get(row):
                answer = "proved best" if row.finding.has_tour else "infeasible"
                outcome = Cell(answer if is_solved(runs) else failure(runs), sat_mark(runs))
                names = Cell(row.title), Cell(column.label)
                rows.append([*names, *_value_cells(runs, row.finding), outcome])
    headers = ["problem", "model", "value", "bound", "gap", "found after (s)", "outcome"]
    notes = [
        "The value is the best checked tour's turns or crossings, or its moves for the longest.",
        "(best): no run found a better one.",
        "The bound is the model's own word that no tour does better.",
        "The gap is their difference over the larger. Found after: wall time to that tour.",
    ]
    if grid.has_repeats:
        notes.append("The figures are those of the repeat with the median value.")
    return Table("values", "Best values and bounds", headers, rows, notes, left=(0, 1, 6))


def _value_cells(runs: list[Record], finding: Finding) -> list[Cell]:
    if is_wrong(runs):
        return [NO_FIGURE] * 4
    run = median_run(runs)
    value, bound = (NO_FIGURE if n is None else count_cell(n) for n in (run.value, run.bound))
    if run.value is not None and run.value == finding.value:
        value = replace(value, detail="(best)")
    gap = NO_FIGURE
    if run.value is not None and run.bound is not None:
        difference, larger = abs(run.value - run.bound), max(run.value, run.bound, 1)
        gap = Cell(percent(difference, larger), value=difference / larger)
    return [value, bound, gap, TIME.cell(run.history[-1][0]) if run.history else NO_FIGURE]


# Formula sizes, search effort, build against solve time, and peak memory.

_MOST_RESOURCE_ROWS = 500
_PHASES = [Metric("build_seconds"), Metric("solve_seconds")]


def resource_tables(grid: Grid) -> list[Table]:
    solvers = {run.sat_solver for run in grid.records}
    notes = []
    if native := [SOLVER_TITLES[name] for name in CARDINALITY_SOLVERS if name in solvers]:
        notes = [f"Under {' and '.join(native)}, a cardinality constraint counts as one clause."]
    return [
        _resources(Table("size", "Formula size", notes=notes), grid, _size),
        _resources(Table("effort", "Search effort"), grid, _effort),
        _resources(Table("phases", "Build time / solve time (s)"), grid, lambda _: _PHASES),
        _resources(Table("memory", "Peak memory (MB)"), grid, lambda _: [Metric("peak_mb")]),
    ]


def _first_of(column: ModelColumn, *names: str) -> list[Metric]:
    return [metric for metric in map(Metric, names) if column.has(metric)][:1]


def _size(column: ModelColumn) -> list[Metric]:
    return _first_of(column, *VARIABLE_COUNTS) + _first_of(column, *CONSTRAINT_COUNTS)


def _effort(column: ModelColumn) -> list[Metric]:
    metrics = _first_of(column, "conflicts", "nodes", "decisions", "branches")
    rounds = Metric("rounds")
    if column.has(rounds) and any((rounds.of(run) or 0) > 1 for run in column.records()):
        metrics.append(rounds)
    return metrics


def _resources(
    table: Table, grid: Grid, metrics_of: Callable[[ModelColumn], list[Metric]]
) -> Table:
    columns = {column: own for column in grid.columns if (own := metrics_of(column))}
    if not columns:
        return table
    headers = [
        c.label if own[0].name in MEASURED else f"{c.label} ({' / '.join(m.title for m in own)})"
        for c, own in columns.items()
    ]
    rows = [
        [Cell(row.title), *(_reached(c.cells.get(row), own) for c, own in columns.items())]
        for row in grid.rows[:_MOST_RESOURCE_ROWS]
    ]
    notes = ["Median over the repeats.", *table.notes] if grid.has_repeats else [*table.notes]
    if len(grid.rows) > len(rows):
        notes.append(f"The first {len(rows):,} of {len(grid.rows):,} problems; runs.csv has all.")
    if any(cell.text.startswith("(") for row in rows for cell in row[1:]):
        notes.append("In parentheses: not solved, so as it stood when the run ended.")
    return replace(table, headers=["problem", *headers], rows=rows, notes=notes, transposable=True)


def _reached(runs: list[Record] | None, metrics: list[Metric]) -> Cell:
    if runs is None:
        return NOT_RUN
    values = [metric.reached(runs) for metric in metrics]
    solved, mark = is_solved(runs), sat_mark(runs)
    if is_wrong(runs) or all(value is None for value in values):
        return Cell(NO_FIGURE.text if solved else failure(runs), mark)
    pairs = zip(metrics, values, strict=True)
    text = " / ".join("n/a" if value is None else metric.show(value) for metric, value in pairs)
    if not solved:
        return Cell(f"({text})", mark)
    return Cell(text, mark, value=values[0] if len(values) == 1 else None)


# The answer to each problem, and the evidence for it.

NO_TOUR = {
    Standing.CERTIFIED: "Certified: a certificate was verified without the solver.",
    Standing.UNANIMOUS: "Unanimous: models on different engines say so, without a proof.",
    Standing.EXPECTED: "As expected: one method says so, and so does the experiment file.",
    Standing.UNCONFIRMED: "Unconfirmed: nothing else supports the answer.",
}


def agreement_table(grid: Grid) -> Table:
    rows = []
    for row in grid.rows:
        cells = {column: column.cells[row] for column in grid.columns if row in column.cells}
        wrong = [column for column, runs in cells.items() if column.was_wrong and is_wrong(runs)]
        answered = sum(
            row in column.solved or any(run.status in ANSWERS or run.has_tour for run in runs)
            for column, runs in cells.items()
            if column not in wrong
        )
        standing = row.finding.standing
        texts = [
            row.title,
            "no tour" if standing in NO_TOUR else standing.value,
            _evidence(row.finding),
            f"{answered} of {len(cells)}",
            listed(column.label for column in wrong) or "none",
        ]
        rows.append([Cell(text) for text in texts])
    present = {row.finding.standing for row in grid.rows}
    notes = [meaning for standing, meaning in NO_TOUR.items() if standing in present]
    if notes:
        notes.append("Methods are independent if they differ in both model and solving engine.")
    headers = ["problem", "answer", "evidence", "models that say so", "wrong"]
    caption = "The answer to each problem, and the evidence for it"
    return Table("agreement", caption, headers, rows, notes, left=(0, 1, 2, 4))


def _evidence(finding: Finding) -> str:
    attempt = finding.certification
    if finding.standing is Standing.TOUR:
        evidence = "checked"
        if finding.by_cycle:
            evidence += ": a closed tour, which serves every start"
        if finding.value is not None:
            is_best = finding.value == finding.bound
            proof = "a model proved it best" if is_best else "not proved best"
            evidence += f", with the value {finding.value}; {proof}"
    elif attempt and attempt.certified:
        evidence = f"certified: {short_reason(attempt.detail)}"
    elif finding.standing is Standing.UNDECIDED:
        evidence = f"none; expected: {finding.expected}" if finding.expected else "none"
    elif len(finding.witnesses) == 1:
        evidence = f"{finding.standing}: {finding.witnesses[0]} alone"
        if finding.echoes:
            names = joined([*finding.witnesses, *finding.echoes])
            evidence = f"{finding.standing}: {names}, not known to differ in engine"
    else:
        evidence = finding.standing.value
    if attempt and not attempt.certified:
        evidence += f"; no certificate was reached: {short_reason(attempt.detail)}"
    return shareable(f"{evidence}; CONFLICT: {finding.conflict}" if finding.conflict else evidence)


# runs.csv, which is too long to be held as a `Table`.

_FIELDS_BEFORE = (
    *("seconds", "build_seconds", "solve_seconds", "cpu_seconds", "peak_mb", "problem_id"),
    *("instance", "family", "vertices", "name", "exact", "seed", "presolve", "presolved"),
    *("skipped", "time_limit", "memory_limit", "jobs", "finished"),
)
_FIELDS_AFTER = (
    *("reason", "clock", "busy_share", "without_sat", "solver_settings", "objective", "value"),
    *("bound", "engine", "program_version"),
)


def run_lines(grid: Grid) -> Iterator[Sequence[object]]:
    """A heading, and a line for each run. `status` is as judged, `stored_status` as it ended."""
    headers = ["problem", "model", "label", "repeat", "status", "stored_status", "evidence"]
    headers += [*_FIELDS_BEFORE, "options", *_FIELDS_AFTER]
    statistics = list(dict.fromkeys(name for run in grid.records for name in run.statistics))
    yield headers + [f"statistic_{name}" if name in headers else name for name in statistics]
    before, after = attrgetter(*_FIELDS_BEFORE), attrgetter(*_FIELDS_AFTER)
    pairs = zip(grid.records, grid.verdict.records, strict=True)
    refuted = {id(judged): stored.status for judged, stored in pairs if judged is not stored}
    options = {column: " ".join(_options(column)) for column in grid.columns}
    for row in grid.rows:
        for column in grid.columns:
            for run in column.cells.get(row, ()):
                yield [
                    *(row.title, run.model, column.label, run.repeat),
                    *(run.status, refuted.get(id(run), run.status), row.finding.standing),
                    *(*before(run), options[column], *after(run)),
                    *map(run.statistics.get, statistics),
                ]
