"""Every table of a report. Each function makes one from the grid, and an empty one is left out."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from operator import attrgetter
from statistics import fmean, median

from models.backends.encoding import CONSTRAINT_COUNTS, VARIABLE_COUNTS
from models.backends.sat.solvers import CARDINALITY_SOLVERS, SOLVER_TITLES
from models.errors import InputError, unknown
from models.model.solving import Status
from runners._report.estimates import RATIO_RULE, Ratio, ratio_between, ratio_of, winner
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
    par2,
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
    figure,
    joined,
    listed,
    p_value,
    percent,
    shareable,
    short_reason,
)
from runners._report.published import Published
from runners._store.agreement import Finding, Standing
from runners._store.record import Record
from runners._terminal.messages import counted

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
        cells = [_measured(c, row, metric, c is best, with_ranges) for c in grid.columns]
        standing = row.finding.standing
        answer = "infeasible" if standing in _SUPPORTED else standing.value
        rows.append([Cell(row.title), Cell(answer), *cells])
    name = "time" if metric == TIME else "metric"
    caption = f"{metric.title[:1].upper()}{metric.title[1:]} for each problem and model"
    if with_ranges:
        name, caption = "range", f"{caption}: the median, and the range of the repeats"
    headers = ["problem", "answer", *(column.label for column in grid.columns)]
    solvers = [_solver(column) for column in grid.columns]
    subheads = ["", "", *solvers] if len(set(solvers)) > 1 else []
    lines = _solver_lines(grid, solvers)
    return Table(name, caption, headers, rows, _legend(grid, rows, metric), (0, 1), lines, subheads)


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


def _measured(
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


def _solver(column: ModelColumn) -> str:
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
    return _NOT_RECORDED if first.solver_settings is None else _NO_SOLVER


def _solver_lines(grid: Grid, solvers: list[str]) -> list[str]:
    """What the head does not say: a solver that all share, and settings that are not its own."""
    is_in_head = len(set(solvers)) > 1

    def setup(pair: tuple[ModelColumn, str]) -> str:
        column, solver = pair
        first = column.first
        if solver in (_NO_SOLVER, _NOT_RECORDED):
            return ""
        if first.program:
            return "" if first.program in first.label else f"{solver} ({first.program})"
        if solver == _NONE_CALLED:
            return "" if is_in_head else "no SAT solver called"
        if first.solver_settings is None:
            return f"{solver} (settings not recorded)"
        # Of a model that drives its solver itself, the options are all that is known.
        settings = first.solver_settings if first.solver else " ".join(_options(column))
        if settings:
            return f"{solver} ({settings})"
        return "" if is_in_head else f"{solver} (default settings)"

    return [
        shareable(f"{', '.join(column.label for column, _ in pairs)}: {words}")
        for words, pairs in grouped(zip(grid.columns, solvers, strict=True), setup).items()
        if words
    ]


def _options(column: ModelColumn) -> list[str]:
    return [f"{name}={value}" for name, value in column.first.options.items()]


def options_table(grid: Grid) -> Table:
    rows = []
    for column in grid.columns:
        first, options = column.first, _options(column)
        if not column.label.startswith(first.name):
            options.insert(0, f"{first.name}:" if options else first.name)
        kind = "exact" if first.exact else "heuristic"
        texts = [column.label, kind, _solver(column), " ".join(options) or "none"]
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


# The ranking of the exact models.

_CLASSES = {True: ("ranking-tour", " with a tour"), False: ("ranking-no-tour", " without a tour")}


def ranking_tables(grid: Grid, metric: Metric, baseline: ModelColumn | None) -> list[Table]:
    """On all problems; and where they are mixed, on those with a tour and those without."""
    if not grid.exact:
        return []
    shared = grid.shared_rows(grid.exact)
    rows, notes = shared or grid.rows, []
    if not shared:
        notes = ["The models have no problem in common; one that was not run counts as unsolved."]
    elif left_out := len(grid.rows) - len(shared):
        notes = [f"Left out: {counted(left_out, 'problem')} that not every model was run on."]
    classes = {"ranking": ("", rows)}
    for has_tour, (name, words) in _CLASSES.items():
        if members := [row for row in rows if row.finding.has_tour is has_tour]:
            classes["ranking" if members == rows else name] = words, members
    best = grid.virtual_best(metric)
    tables = []
    for name, (words, members) in classes.items():
        caption = f"Ranking of the exact models on {counted(len(members), 'problem')}{words}"
        if metric.title != TIME.title:
            caption += f", by {metric.title}"
        table = Table(name, caption, notes=notes)
        tables.append(_ranking(table, grid, members, metric, baseline, best))
    return tables


def ranked(
    grid: Grid,
    columns: list[ModelColumn],
    rows: list[ProblemRow],
    metric: Metric,
    baseline: ModelColumn | None,
) -> list[ModelColumn]:
    """By problems solved and PAR-2, or by the ratio of another metric. Wrong models come last."""

    def place(column: ModelColumn) -> list[float]:
        times = _finite_medians(column, rows, TIME)
        order = [-len(times), _mean_par2(grid, [column], rows), sum(times)]
        if metric != TIME:
            ratio = baseline and ratio_between(baseline, column, rows, metric)
            order = [-ratio.mean if ratio else 0, _typical(column, rows, metric), *order]
        # A wrong answer on any problem counts, or always saying infeasible would win here.
        return [column.was_wrong, *order]

    return sorted(columns, key=place)


def _ranking(
    table: Table,
    grid: Grid,
    rows: list[ProblemRow],
    metric: Metric,
    baseline: ModelColumn | None,
    best: ModelColumn | None,
) -> Table:
    trusted = [column for column in grid.exact if not column.was_wrong]
    any_wrong = trusted != grid.exact
    lines = []
    for column in filter(None, [*ranked(grid, grid.exact, rows, metric, baseline), best]):
        members = trusted if column is best else [column]
        solved = set().union(*(member.solved for member in members)).intersection(rows)
        mark = column.mark and sat_mark(run for row in rows for run in column.cells.get(row, ()))
        cells = [Cell(column.label), replace(count_cell(len(solved)), detail=mark)]
        cells.append(TIME.cell(_mean_par2(grid, members, rows)))
        if metric != TIME:
            cells.append(metric.cell(_typical(column, rows, metric)))
        ratio = ratio_between(baseline, column, rows, metric) if baseline else None
        cells += _ratio_cells(ratio, is_tested=column is not baseline)
        if any_wrong:
            cells.append(count_cell(sum(map(is_wrong, column.cells.values()))))
        lines.append(cells)

    word = "speed-up" if metric.is_time else "ratio"
    headers = ["model", "solved", "PAR-2 (s)"]
    if metric != TIME:
        headers.append(f"median {metric.title}")
    headers += [word, "95% interval", "p", "n"]
    notes = [*table.notes, _par2_note(grid)]
    if grid.has_repeats:
        notes.append("A problem is solved if most of its repeats are.")
    if baseline:
        what = "The speed-up is the ratio of" if metric.is_time else "The ratio is of"
        notes.append(f"{what} the {metric.noun} of {baseline.label} to the model's, on n problems.")
        notes.append(RATIO_RULE)
    if best:
        notes.append("The virtual best takes the best model on each problem.")
    if any_wrong:
        headers.append("wrong")
        notes.append("A model with a wrong answer comes last, and is no part of the virtual best.")
    return replace(table, headers=headers, rows=lines, notes=notes)


def _ratio_cells(ratio: Ratio | None, is_tested: bool) -> list[Cell]:
    """The ratio, its interval, p, and the number of problems."""
    if ratio is None:
        return [NO_FIGURE, NO_FIGURE, NO_FIGURE, count_cell(0)]
    interval, p = NO_FIGURE, NO_FIGURE
    if is_tested and ratio.interval and ratio.p is not None:
        interval = Cell("–".join(map(figure, ratio.interval)))
        p = Cell(p_value(ratio.p), value=ratio.p)
    return [Cell(figure(ratio.mean), value=ratio.mean), interval, p, count_cell(ratio.n)]


def _finite_medians(column: ModelColumn, rows: list[ProblemRow], metric: Metric) -> list[float]:
    medians = column.medians(metric)
    return [value for row in rows if (value := medians.get(row, math.inf)) < math.inf]


def _typical(column: ModelColumn, rows: list[ProblemRow], metric: Metric) -> float:
    return median(_finite_medians(column, rows, metric) or [math.inf])


def _mean_par2(grid: Grid, columns: list[ModelColumn], rows: list[ProblemRow]) -> float:
    """With the best of these models on each problem."""
    unsolved = par2([], grid.time_limit)
    scores = [[own.get(row, unsolved) for row in rows] for own in map(grid.par2s, columns)]
    return fmean(map(min, zip(*scores, strict=True)))


def _par2_note(grid: Grid) -> str:
    if grid.time_limit is None:
        return "PAR-2 is the mean time of a run; with no time limit, it needs every run solved."
    return f"PAR-2 is the mean time of a run, with {2 * grid.time_limit:g} s for each unsolved one."


# Before and after: a model against its previous version.


def before_after_table(grid: Grid, metric: Metric) -> Table:
    changed = [(column.earlier, column) for column in grid.columns if column.earlier]
    rows = []
    for before, after in changed:
        problems = grid.shared_rows([before, after])
        lines = [_before_and_after(before, after, row, metric) for row in problems]
        if ratio := ratio_between(before, after, problems, metric):
            mean, interval, p, _ = _ratio_cells(ratio, is_tested=True)
            lines.append([Cell("geometric mean"), Cell(""), Cell(""), mean, interval, p])
        rows += [[Cell(after.label), *line] for line in lines]
    headers = ["model", "problem", "before", "after", "ratio", "95% interval", "p"]
    notes = ["The ratio is before over after, so above 1 is an improvement.", RATIO_RULE]
    caption = f"Before and after: {metric.title} of each changed model and its previous version"
    if len(changed) == 1:
        caption = f"Before and after: {metric.title} of {changed[0][1].label}"
        return Table("before-after", caption, headers[1:], [row[1:] for row in rows], notes)
    return Table("before-after", caption, headers, rows, notes, left=(0, 1))


def _before_and_after(
    before: ModelColumn, after: ModelColumn, row: ProblemRow, metric: Metric
) -> list[Cell]:
    old, new = (version.medians(metric).get(row, math.inf) for version in (before, after))
    ratio = NO_FIGURE
    if max(old, new) < math.inf:
        value = ratio_of(old, new, metric)
        ratio = Cell(figure(value), value=value)
    figures = [_measured(version, row, metric) for version in (before, after)]
    return [Cell(row.title), *figures, ratio, Cell(""), Cell("")]


# Groups: medians by family; and `--group-by`, with a row for each group of problems or of models.

_PROBLEM_KEYS = ("family", "instance", "vertices", "answer")
_ANSWER_WORDS = {True: "tour", False: "no tour", None: "undecided"}
_GROUP_KEY = "In parentheses: problems solved, of those run."

Place = tuple[ProblemRow, ModelColumn]


def group_table(grid: Grid, lists: Sequence[str], metric: Metric) -> Table:
    """With one key, the columns are the models, less that option if it is one."""
    keys = [key.strip() for text in lists for key in text.split(",")]
    if not keys:
        return Table("groups")
    columns = _columns_with(keys, grid)
    rest = {column: _name_without(keys[0], column, columns) for column in columns}
    places = [(row, column) for row in grid.rows for column in columns if row in column.cells]

    def across(place: Place) -> str:
        return _key_value(keys[1], *place) if len(keys) > 1 else rest[place[1]]

    headings = list(grouped(places, across))
    rows, is_pooled, is_uneven = [], False, False
    for down, line in grouped(places, lambda place: _key_value(keys[0], *place)).items():
        groups = grouped(line, across)
        is_pooled |= any(len({column for _, column in group}) > 1 for group in groups.values())
        is_uneven |= not _cover_the_same_problems(groups, metric)
        cells = _group_cells(grid, groups, metric, by_par2=metric == TIME)
        rows.append([Cell(down), *(cells.get(heading, NOT_RUN) for heading in headings)])

    notes = [_par2_note(grid) if metric == TIME else "An unsolved problem counts as infinite."]
    notes.append(_GROUP_KEY)
    if is_uneven:
        notes.append("Nothing is marked in a row whose cells cover different problems.")
    if any(column.was_wrong for column in columns):
        notes.append("A model with a wrong answer is never marked.")
    if is_pooled:
        notes.append("Models that differ in other ways are pooled.")
    if left_out := [column.label for column in grid.columns if column not in columns]:
        notes.append(f"Left out, having no such option: {listed(left_out)}.")
    what = "PAR-2 (s)" if metric == TIME else f"Median {metric.title}"
    return Table("groups", f"{what} by {' and '.join(keys)}", [keys[0], *headings], rows, notes)


def family_table(grid: Grid, metric: Metric) -> Table:
    """It is left out where no family has two problems."""
    families = grouped(grid.rows, lambda row: shareable(row.first.family) or "none")
    if len(families) == len(grid.rows):
        return Table("families")
    best = grid.virtual_best(metric) if len(grid.exact) > 1 else None
    rows = []
    for family, members in families.items():
        line = [Cell(family)]
        for columns in [grid.columns, [best]] if best else [grid.columns]:
            places = ((row, c) for c in columns for row in members if row in c.cells)
            groups = grouped(places, lambda place: place[1].label)
            cells = _group_cells(grid, groups, metric, by_par2=False)
            line += [cells.get(column.label, NOT_RUN) for column in columns]
        rows.append(line)
    headers = ["family", *(column.label for column in [*grid.columns, best] if column)]
    notes = ["The median over a family's problems, in which an unsolved one counts as infinite."]
    notes.append(_GROUP_KEY)
    if best:
        notes.append("The virtual best takes the best exact model on each problem.")
    return Table("families", f"Median {metric.title} by family", headers, rows, notes)


def _columns_with(keys: list[str], grid: Grid) -> list[ModelColumn]:
    """The models that have every option among the keys."""
    known = [*_PROBLEM_KEYS, "model", *(name for c in grid.columns for name in c.first.options)]
    for key in keys:
        if key not in known:
            raise unknown("key for --group-by", key, dict.fromkeys(known))
    if len(keys) > 2 or len(set(keys)) < len(keys):
        raise InputError("--group-by takes one key, or two different ones such as amo,solver")
    options = [key for key in keys if key not in (*_PROBLEM_KEYS, "model")]
    columns = [c for c in grid.columns if all(key in c.first.options for key in options)]
    if not columns:
        raise InputError(f"no model has both of the options {' and '.join(options)}")
    return columns


def _key_value(key: str, row: ProblemRow, column: ModelColumn) -> str:
    if key == "answer":
        return _ANSWER_WORDS[row.finding.has_tour]
    if key in _PROBLEM_KEYS:
        return shareable(str(getattr(row.first, key))) or "none"
    return shareable(column.first.name if key == "model" else column.first.options[key])


def _name_without(key: str, column: ModelColumn, columns: list[ModelColumn]) -> str:
    """What still tells the column from the others when the rows stand for `key`."""
    if key in _PROBLEM_KEYS:
        return column.label
    own = column.first
    siblings = [other.first for other in columns if other.first.name == own.name]
    varied = [
        f"{name}={value}"
        for name, value in own.options.items()
        if name != key and any(other.options.get(name) != value for other in siblings)
    ]
    return shareable(":".join(varied if key == "model" else [own.name, *varied]) or "all")


def _group_cells(
    grid: Grid, groups: dict[str, list[Place]], metric: Metric, by_par2: bool
) -> dict[str, Cell]:
    """One row. The star goes by the usual rule, with each repeat of a whole group as one sample."""

    def score(cells: list[list[Record]]) -> float:
        if by_par2:
            return fmean([par2(runs, grid.time_limit) for runs in cells])
        return median([m for runs in cells if (m := metric.median(runs)) is not None] or [math.inf])

    row, samples = {}, {}
    for name, group in groups.items():
        cells = [column.cells[problem] for problem, column in group]
        solved = sum(problem in column.solved for problem, column in group)
        value = score(cells)
        is_trusted = not any(column.was_wrong for _, column in group)
        if not is_trusted and any(map(is_wrong, cells)):
            cell = Cell("wrong")
        elif value == math.inf and any(metric.reached(runs) is not None for runs in cells):
            cell = Cell("∞")
        else:
            cell = metric.cell(value)
        mark = sat_mark(run for runs in cells for run in runs)
        row[name] = replace(cell, detail=f"({solved:,}/{len(cells):,}) {mark}".rstrip())
        if grid.has_repeats and is_trusted and cell != NO_FIGURE:
            repeats = zip(*cells, strict=False)
            samples[name] = sorted(score([[run] for run in repeat]) for repeat in repeats)
    best = winner(samples, metric)
    if best is not None and _cover_the_same_problems(groups, metric):
        row[best] = replace(row[best], best=True)
    return row


def _cover_the_same_problems(groups: dict[str, list[Place]], metric: Metric) -> bool:
    """Each with the same weight, where models are pooled. A cell without a figure covers none."""
    weights = set()
    for group in groups.values():
        counts = Counter(
            row for row, column in group if column.has(metric) and row in column.medians(metric)
        )
        if total := counts.total():
            weights.add(frozenset((row, count / total) for row, count in counts.items()))
    return len(weights) < 2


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
    return replace(table, headers=["problem", *headers], rows=rows, notes=notes)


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
