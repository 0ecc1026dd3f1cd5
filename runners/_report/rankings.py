"""The tables that compare models over many problems: ranking, before and after, and groups."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean, median

from models.errors import InputError, unknown
from runners._report.estimates import RATIO_RULE, Ratio, ratio_between, ratio_of, winner
from runners._report.grid import (
    TIME,
    Grid,
    Metric,
    ModelColumn,
    ProblemRow,
    grouped,
    is_wrong,
    par2,
    sat_mark,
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
    shareable,
)
from runners._report.tables import measured_cell
from runners._store.record import Record
from runners._terminal.messages import counted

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
    if upgraded := [after.label for _, after in changed if after.upgraded_from]:
        notes.append(f"For {joined(upgraded)}, the lab itself was upgraded in between.")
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
    figures = [measured_cell(version, row, metric) for version in (before, after)]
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
        is_uneven |= not _have_the_same_problems(groups, metric)
        cells = _group_cells(grid, groups, metric, by_par2=metric == TIME)
        rows.append([Cell(down), *(cells.get(heading, NOT_RUN) for heading in headings)])

    notes = [_par2_note(grid) if metric == TIME else "An unsolved problem counts as infinite."]
    notes.append(_GROUP_KEY)
    if is_uneven:
        notes.append("Nothing is marked in a row whose cells are about different problems.")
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
    if best is not None and _have_the_same_problems(groups, metric):
        row[best] = replace(row[best], best=True)
    return row


def _have_the_same_problems(groups: dict[str, list[Place]], metric: Metric) -> bool:
    """Each with the same weight, where models are pooled. A cell without a figure has none."""
    weights = set()
    for group in groups.values():
        counts = Counter(
            row for row, column in group if column.has(metric) and row in column.medians(metric)
        )
        if total := counts.total():
            weights.add(frozenset((row, count / total) for row, count in counts.items()))
    return len(weights) < 2
