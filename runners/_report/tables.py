"""The main table, with a row for each problem and a column for each model."""

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from operator import attrgetter, itemgetter
from statistics import fmean, median
from typing import TextIO

from models.backends.encoding import CONSTRAINT_COUNTS, VARIABLE_COUNTS
from models.backends.sat.solvers import CARDINALITY_SOLVERS, SOLVER_TITLES
from models.errors import InputError, unknown
from models.model.solving import Status
from runners._report.as_text import write_csv
from runners._report.estimates import geometric_mean, interval_rule, tie_rule, ties_with_best
from runners._report.grid import (
    MEASURED,
    SKIPPED,
    TIME,
    Grid,
    Metric,
    ModelColumn,
    ProblemRow,
    Repeats,
    grouped,
    par2,
    par2_note,
    sat_mark,
)
from runners._report.parts import (
    NO_FIGURE,
    NOT_RUN,
    Cell,
    Table,
    count_cell,
    duration,
    figure,
    listed,
    shareable,
)
from runners._report.prose import NO_TOUR, short_reason
from runners._report.published import Published
from runners._store.agreement import Finding, Standing
from runners._store.record import Record
from runners._terminal.messages import counted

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


# The ranking of the exact models.


_CLASSES = {True: ("ranking-tour", " with a tour"), False: ("ranking-no-tour", " without a tour")}


@dataclass(frozen=True)
class _Scores:
    """A figure for each problem in turn. A time or a value is infinite where it is unsolved."""

    label: str
    wrong: int
    par2: list[float]
    times: list[float]
    values: list[float]
    mark: str


def ranking_tables(grid: Grid, metric: Metric, baseline: ModelColumn | None) -> list[Table]:
    """On all problems; and where they are mixed, on those with a tour and those without."""
    shared = [row for row in grid.rows if all(row in column.cells for column in grid.exact)]
    rows = (shared or grid.rows) if grid.exact else []
    note = "The models have no problem in common; one that was not run counts as unsolved."
    if shared:
        left_out = counted(len(grid.rows) - len(shared), "problem")
        note = f"Left out: {left_out} that not every model was run on." * (shared != grid.rows)
    classes = {"ranking": ("", rows)}
    for has_tour, (name, words) in _CLASSES.items():
        classes[name] = words, [row for row in rows if row.finding.has_tour is has_tour]
        if classes[name][1] == rows:
            classes["ranking"], classes[name] = classes[name], ("", [])
    return [
        _ranking(name, words, members, grid, metric, baseline, note) if members else Table(name)
        for name, (words, members) in classes.items()
    ]


def _ranking(
    name: str,
    words: str,
    rows: list[ProblemRow],
    grid: Grid,
    metric: Metric,
    baseline: ModelColumn | None,
    note: str,
) -> Table:
    base = baseline.medians(rows, metric) if baseline else [math.inf] * len(rows)
    scores = [_scores(column, rows, metric, grid.time_limit) for column in grid.exact]
    placed = sorted((_line(own, base, metric) for own in scores), key=itemgetter(0))
    lines = [cells for _, cells in placed]
    if trusted := [own for own in scores if not own.wrong]:
        best = grid.virtual_best(metric) if any(own.mark for own in trusted) else None
        mark = _mark(best, rows) if best else trusted[0].mark
        lines.append(_line(_virtual_best(trusted, mark), base, metric)[1])
    any_wrong = len(trusted) < len(scores)

    word = "speed-up" if metric.is_time else "gain"
    headers = ["model", "solved", "PAR-2 (s)", *[f"median {metric.title}"] * (metric != TIME)]
    headers += [word, "95% interval", "n", *["wrong"] * any_wrong]
    notes = [note, "A problem is solved if most of its repeats are." * grid.has_repeats]
    notes.append(par2_note(grid.time_limit))
    if baseline:
        notes.append(
            f"The {word} is the geometric mean of the {metric.title.partition(' (')[0]} of "
            f"{baseline.label} over the model's, on the n problems that both solved; its interval "
            f"is from {interval_rule(len(rows))}."
        )
    notes.append("The virtual best takes the best model on each problem.")
    if any_wrong:
        notes.append("A model with a wrong answer comes last, and is no part of the virtual best.")
    caption = f"Ranking of the exact models on {counted(len(rows), 'problem')}{words}"
    caption += f", by {metric.title}" * (metric.title != TIME.title)
    return Table(name, caption, headers, [line[: len(headers)] for line in lines], notes)


def _scores(
    column: ModelColumn, rows: list[ProblemRow], metric: Metric, limit: float | None
) -> _Scores:
    # A wrong answer on any problem counts, or a model that always says infeasible would win here.
    wrong = sum(runs.wrong for runs in column.cells.values())
    par2s = [par2(column.cells.get(row), limit) for row in rows]
    times = column.medians(rows, TIME)
    values = times if metric == TIME else column.medians(rows, metric)
    return _Scores(column.label, wrong, par2s, times, values, _mark(column, rows))


def _mark(column: ModelColumn, rows: list[ProblemRow]) -> str:
    return sat_mark(filter(None, map(column.cells.get, rows)))


def _virtual_best(scores: list[_Scores], mark: str) -> _Scores:
    kinds = zip(*((own.par2, own.times, own.values) for own in scores), strict=True)
    par2s, times, values = (list(map(min, zip(*kind, strict=True))) for kind in kinds)
    return _Scores("virtual best", 0, par2s, times, values, mark)


def _line(own: _Scores, base: list[float], metric: Metric) -> tuple[list[float], list[Cell]]:
    """What decides a model's place, and its cells."""
    times = [time for time in own.times if time < math.inf]
    score = fmean(own.par2)
    typical = median([value for value in own.values if value < math.inf] or [math.inf])
    both = [pair for pair in zip(base, own.values, strict=True) if math.inf not in pair]
    ratios = [max(theirs, metric.floor) / max(ours, metric.floor) for theirs, ours in both]
    gain, interval = geometric_mean(ratios) if ratios else (0, [])
    place = [-len(times), score, sum(times)]
    cells = [Cell(own.label), replace(count_cell(len(times)), detail=own.mark), TIME.cell(score)]
    if metric != TIME:
        place = [-gain, typical, *place]
        cells.append(metric.cell(typical))
    cells.append(Cell(figure(gain), value=gain) if gain else NO_FIGURE)
    cells.append(Cell("–".join(map(figure, interval))) if interval else NO_FIGURE)
    return [bool(own.wrong), *place], [*cells, count_cell(len(both)), count_cell(own.wrong)]


# The tables with a row for each model: what it is, and how it did.


_NODES = Metric("nodes")


def options_table(grid: Grid) -> Table:
    rows = []
    for column in grid.columns:
        first = column.first
        options = _options(column)
        if not column.label.startswith(first.name):
            options.insert(0, f"{first.name}:" if options else first.name)
        kind = "exact" if first.exact else "heuristic"
        texts = [column.label, kind, _solvers(column), " ".join(options) or "none"]
        rows.append([Cell(shareable(text)) for text in texts])
    headers = ["model", "kind", "solver", "options"]
    return Table("models", "The models, with every option resolved", headers, rows, left=range(4))


def _options(column: ModelColumn) -> list[str]:
    return [f"{name}={value}" for name, value in column.first.options.items()]


def _solvers(column: ModelColumn) -> str:
    first = column.first
    called = [run for run in column.records() if run.statistics.get("sat_calls") != 0]
    used = {str(run.statistics["solver"]) for run in called if "solver" in run.statistics}
    if not called or (_picks_solvers(column) and not used):
        return "none called"
    if first.solver and not _picks_solvers(column):
        return first.solver
    # A model that was stopped while building has not yet named its solver.
    fallback = "not recorded" if "workers" in first.options else "none"
    names = sorted(used) or [first.options.get("solver", fallback)]
    return ", ".join(SOLVER_TITLES.get(name, name) for name in names)


def _picks_solvers(column: ModelColumn) -> bool:
    return "auto" in (column.first.name, column.first.options.get("solver"))


def solver_lines(grid: Grid) -> list[str]:
    """Each column's solver, and every setting that is not that solver's own default."""

    def setup(column: ModelColumn) -> str:
        solver, settings = _solvers(column), column.first.solver_settings
        if solver.startswith("none"):
            return "no solver" + solver.removeprefix("none")
        if column.first.options.get("command", "none") != "none":
            return solver
        if settings is None:
            return f"{solver} (settings not recorded)"
        if not (column.first.solver or _picks_solvers(column)):
            # The model drives its solver itself, so its options are all that is known.
            return f"{solver} ({' '.join(_options(column)) or 'settings not recorded'})"
        return f"{solver} ({settings or 'default settings'})"

    return [
        shareable(f"{', '.join(column.label for column in columns)}: {words}")
        for words, columns in grouped(grid.columns, setup).items()
    ]


def model_paragraphs(grid: Grid) -> list[str]:
    """How each model states the problem, in its own words."""
    described = (column for column in grid.columns if column.first.description)
    groups = grouped(described, lambda c: (c.first.name, c.first.description, c.first.citation))
    paragraphs = []
    for (name, description, citation), columns in groups.items():
        labels = [column.label for column in columns if not column.label.startswith(name)]
        source = f" Source: {citation.removesuffix('.')}." if citation else ""
        paragraphs.append(
            f"{name}{f' (as {listed(labels)})' * bool(labels)}: {description}{source}"
        )
    return list(map(shareable, paragraphs))


def summary_table(grid: Grid) -> Table:
    with_nodes = any(column.has(_NODES) for column in grid.columns)
    rows = []
    for column in grid.columns:
        solved = [run for r in column.cells.values() for run in compress(r.records, r.solved)]
        outcomes = Counter(status for runs in column.cells.values() for status in runs.statuses)
        total = outcomes.total()
        answers = outcomes.pop(Status.FOUND, 0) + outcomes.pop(Status.INFEASIBLE, 0)
        rest = [f"{count:,} {status}" for status, count in outcomes.most_common()]
        if answers > len(solved):
            rest.append(f"{answers - len(solved):,} beside a wrong repeat")
        nodes = [value for run in column.records() if (value := _NODES.of(run)) is not None]
        texts = [
            column.label,
            f"{len(solved):,} of {total:,}",
            duration(sum(run.time for run in solved)) if solved else "n/a",
            figure(round(max(run.peak_mb for run in column.records()))),
            *([figure(round(median(nodes))) if nodes else "n/a"] if with_nodes else []),
            ", ".join(rest),
        ]
        cells = [Cell(text) for text in texts]
        cells[1] = Cell(texts[1], sat_mark(column.cells.values()))
        rows.append(cells)
    headers = ["model", "runs solved", "their seconds", "peak MB"]
    headers += [*["median nodes"] * with_nodes, "unsolved"]
    return Table("summary", "The runs of each model", headers, rows, left=(0, len(headers) - 1))


# Medians by family; and `--group-by`, with a row for each group of problems or of models.


_PROBLEM_KEYS = ("family", "instance", "vertices", "answer")
_ANSWERS = {True: "tour", False: "no tour", None: "undecided"}
_KEY = (
    "In parentheses: problems solved, of those run.",
    "The least of each row is marked, among those run on all of its problems.",
)

Group = list[tuple[ProblemRow, ModelColumn]]


def group_table(grid: Grid, lists: Sequence[str], metric: Metric) -> Table:
    """With one key, the columns are the models, less that option if it is one."""
    keys = [key.strip() for text in lists for key in text.split(",")]
    if not keys:
        return Table("groups")
    columns = _columns_with(keys, grid)
    rest = {column: _name_without(keys[0], column, columns) for column in columns}
    pairs = [(row, column) for row in grid.rows for column in columns if row in column.cells]

    def across(pair: tuple[ProblemRow, ModelColumn]) -> str:
        return _value(keys[1], *pair) if len(keys) > 1 else rest[pair[1]]

    headings = list(grouped(pairs, across))
    rows, pooled = [], False
    for down, line in grouped(pairs, lambda pair: _value(keys[0], *pair)).items():
        groups = grouped(line, across)
        pooled |= any(len({column for _, column in group}) > 1 for group in groups.values())
        cells = _group_cells(groups, len(dict(line)), metric, metric == TIME, grid.time_limit)
        rows.append([Cell(down), *(cells.get(heading, NOT_RUN) for heading in headings)])

    left_out = [column.label for column in grid.columns if column not in columns]
    notes = [
        par2_note(grid.time_limit) if metric == TIME else "An unsolved problem counts as infinite.",
        *_KEY,
        "A model with a wrong answer is never marked." * any(c.was_wrong for c in columns),
        "Models that differ in other ways are pooled." * pooled,
        f"Left out, having no such option: {listed(left_out)}." * bool(left_out),
    ]
    what = "PAR-2 (s)" if metric == TIME else f"Median {metric.title}"
    return Table("groups", f"{what} by {' and '.join(keys)}", [keys[0], *headings], rows, notes)


def family_table(grid: Grid, metric: Metric) -> Table:
    """It is left out where no family has two problems."""
    families = grouped(grid.rows, lambda row: shareable(row.first.family) or "none")
    best = grid.virtual_best(metric)
    rows = []
    for family, members in families.items() if len(families) < len(grid.rows) else ():
        cells: dict[str, Cell] = {}
        for columns in grid.columns, [best] if best else []:
            pairs = [(row, column) for column in columns for row in members if row in column.cells]
            groups = grouped(pairs, lambda pair: pair[1].label)
            cells |= _group_cells(groups, len(members), metric, False, None)
        shown = [cells.get(column.label, NOT_RUN) for column in grid.columns]
        shown += [replace(cells.get(best.label, NOT_RUN), best=False)] if best else []
        rows.append([Cell(family), *shown])
    headers = ["family", *(column.label for column in [*grid.columns, best] if column)]
    notes = [
        "The median over a family's problems, in which an unsolved one counts as infinite.",
        *_KEY,
        "The virtual best takes the best exact model on each problem." * bool(best),
    ]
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


def _value(key: str, row: ProblemRow, column: ModelColumn) -> str:
    if key == "answer":
        return _ANSWERS[row.finding.has_tour]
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
    groups: dict[str, Group], problems: int, metric: Metric, by_par2: bool, limit: float | None
) -> dict[str, Cell]:
    cells, rivals = {}, {}
    for name, group in groups.items():
        members = [column.cells[row] for row, column in group]
        solved = sum(runs.is_solved for runs in members)
        if by_par2:
            value = fmean(par2(runs, limit) for runs in members)
        else:
            value = median([r.median(metric) for r in members if not r.lacks(metric)] or [math.inf])
        if any(runs.wrong for runs in members):
            cell = Cell("wrong")
        elif value == math.inf and any(runs.reached(metric) is not None for runs in members):
            cell = Cell("∞")
        else:
            cell = metric.cell(value)
        cells[name] = replace(
            cell, detail=f"({solved:,}/{len(members):,}) {sat_mark(members)}".strip()
        )
        # Neither lucky wrong answers nor easier problems may win the mark.
        is_fair = len(dict(group)) == problems and not any(c.was_wrong for _, c in group)
        if is_fair and solved and value < math.inf:
            rivals[name] = value
    least = min(rivals.values(), default=math.inf)
    return {name: replace(cell, best=rivals.get(name) == least) for name, cell in cells.items()}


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
    groups = fair_starts(grid) if grid.heuristics else {}
    every = [row for members in groups.values() for row in members]
    undecided = any(row.finding.has_tour is None for row in every)
    rows = []
    for title, members in [*groups.items(), *[("all", every)] * (len(groups) > 1)]:
        answers = [row.finding.has_tour for row in members]
        counts = [len(members), answers.count(True), *[answers.count(None)] * undecided]
        rates = [_rate(column, members) for column in grid.heuristics]
        rows.append([Cell(title), *map(count_cell, counts), *rates])
    headers = ["problem", "starts", "with a tour", *["undecided"] * undecided]
    headers += [column.label for column in grid.heuristics]
    notes = [
        "Runs that found a tour, of the runs from starts that have one. The starts are all that "
        "there are, or were drawn at random. One closed tour shows that every start has a tour."
    ]
    if undecided:
        notes.append(
            "A range is low if every undecided start has a tour, and high if none has; an exact "
            "model in the comparison can decide them."
        )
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
    if {s for row in rows for s in column.cells[row].statuses} == {Status.UNSUPPORTED}:
        return Cell(Status.UNSUPPORTED.value)
    sure = [s for row in rows if row.finding.has_tour for s in column.cells[row].solved]
    doubtful = sum(len(column.cells[row].records) for row in rows if row.finding.has_tour is None)
    found, least, most = sum(sure), len(sure), len(sure) + doubtful
    if not most:
        return NO_FIGURE
    if found and doubtful:
        rates = f"{_percent(found, most)}–{_percent(found, least)}"
        return Cell(rates, f"({found:,}/{least:,}–{most:,})")
    return Cell(_percent(found, most), f"({found:,}/{most:,})", value=found / most)


def _percent(found: int, tried: int) -> str:
    percent = 100 * found / tried
    # Rounding must not turn a rare failure into 100%.
    return f"{min(max(percent, 0.1), 99.9) if 0 < found < tried else percent:.1f}%"


# For problems with an objective: each model's best value, its bound, and the gap between.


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


# Formula sizes, search effort, build against solve time, and peak memory.


_MOST_ROWS = 500
_PHASES = [Metric("build_seconds"), Metric("solve_seconds")]


def resource_tables(grid: Grid) -> list[Table]:
    return [
        _table(grid, "size", "Formula size", _size, _size_note(grid)),
        _table(grid, "effort", "Search effort", _effort),
        _table(grid, "phases", "Build time / solve time (wall clock, s)", lambda _: _PHASES),
        _table(grid, "memory", "Peak memory (MB)", lambda _: [Metric("peak_mb")]),
    ]


def _first_of(column: ModelColumn, *names: str) -> list[Metric]:
    return [metric for metric in map(Metric, names) if column.has(metric)][:1]


def _size(column: ModelColumn) -> list[Metric]:
    return _first_of(column, *VARIABLE_COUNTS) + _first_of(column, *CONSTRAINT_COUNTS)


def _size_note(grid: Grid) -> str:
    solvers = {record.statistics.get("solver") for record in grid.records}
    names = [SOLVER_TITLES[name] for name in CARDINALITY_SOLVERS if name in solvers]
    note = f"Under {' and '.join(names)}, a cardinality constraint counts as one clause."
    return note if names else ""


def _effort(column: ModelColumn) -> list[Metric]:
    rounds = Metric("rounds")
    loops = any((rounds.of(record) or 0) > 1 for record in column.records())
    return _first_of(column, "conflicts", "nodes", "decisions", "branches") + [rounds] * loops


def _table(
    grid: Grid,
    name: str,
    caption: str,
    metrics_of: Callable[[ModelColumn], list[Metric]],
    note: str = "",
) -> Table:
    columns = {column: own for column in grid.columns if (own := metrics_of(column))}
    if not columns:
        return Table(name)
    headers = [
        c.label + f" ({' / '.join(m.title for m in own)})" * (own[0].name not in MEASURED)
        for c, own in columns.items()
    ]
    rows = [
        [Cell(row.title), *(_reached(c.cells.get(row), own) for c, own in columns.items())]
        for row in grid.rows[:_MOST_ROWS]
    ]
    notes = ["Median over the repeats." * grid.has_repeats, note]
    if len(grid.rows) > len(rows):
        notes.append(f"The first {len(rows):,} of {len(grid.rows):,} problems; runs.csv has all.")
    if any(cell.text.startswith("(") for row in rows for cell in row[1:]):
        notes.append("In parentheses: not solved, so as it stood when the run ended.")
    return Table(name, caption, ["problem", *headers], rows, notes)


def _reached(runs: Repeats | None, metrics: list[Metric]) -> Cell:
    if runs is None:
        return NOT_RUN
    values = [runs.reached(metric) for metric in metrics]
    solved = runs.is_solved
    mark = sat_mark([runs]) if runs.without_sat else ""
    if runs.wrong or all(value is None for value in values):
        return Cell(NO_FIGURE.text if solved else runs.failure, mark)
    pairs = zip(metrics, values, strict=True)
    text = " / ".join("n/a" if value is None else metric.show(value) for metric, value in pairs)
    if not solved:
        return Cell(f"({text})", mark)
    return Cell(text, mark, value=values[0] if len(values) == 1 else None)


# The answer to each problem, and the evidence for it.


def agreement_table(grid: Grid) -> Table:
    rows = []
    for row in grid.rows:
        cells = {column.label: column.cells[row] for column in grid.columns if row in column.cells}
        wrong = [label for label, runs in cells.items() if runs.wrong]
        answered = sum(any(runs.solved) or _has_a_tour(runs) for runs in cells.values())
        standing = row.finding.standing
        texts = [
            row.title,
            "no tour" if standing in NO_TOUR else standing.value,
            _evidence(row.finding),
            f"{answered} of {len(cells)}",
            listed(wrong) or "none",
        ]
        rows.append([Cell(text) for text in texts])
    present = {row.finding.standing for row in grid.rows}
    notes = [meaning for standing, meaning in NO_TOUR.items() if standing in present]
    if notes:
        notes.append("A model's repeats and option sets count as one method, as does presolve.")
    headers = ["problem", "answer", "evidence", "models that say so", "wrong"]
    caption = "The answer to each problem, and the evidence for it"
    return Table("agreement", caption, headers, rows, notes, left=(0, 1, 2, 4))


def _evidence(finding: Finding) -> str:
    attempt = finding.certification
    if finding.standing is Standing.TOUR:
        evidence = (
            "checked: a closed tour, which serves every start" if finding.by_cycle else "checked"
        )
        if finding.value is not None:
            proof = (
                "a model proved it best" if finding.value == finding.bound else "not proved best"
            )
            evidence += f", with the value {finding.value}; {proof}"
    elif attempt and attempt.certified:
        evidence = f"certified: {short_reason(attempt.detail)}"
    elif finding.standing is Standing.UNDECIDED:
        evidence = f"none; expected: {finding.expected}" if finding.expected else "none"
    elif len(finding.witnesses) == 1:
        evidence = f"{finding.standing}: {finding.witnesses[0]} alone"
    else:
        evidence = finding.standing.value
    if attempt and not attempt.certified:
        evidence += f"; no certificate was reached: {short_reason(attempt.detail)}"
    return shareable(f"{evidence}; CONFLICT: {finding.conflict}" if finding.conflict else evidence)


def _has_a_tour(runs: Repeats) -> bool:
    return not runs.wrong and any(run.has_tour for run in runs.records)


# runs.csv, which is too long to be held as a `Table`.


_MEASURES = ("seconds", "build_seconds", "solve_seconds", "cpu_seconds", "peak_mb")
_FIELDS = ("problem_id", "instance", "family", "vertices", "name", "exact", "seed", "presolve")
_FIELDS_AFTER = ("presolved", "skipped", "time_limit", "memory_limit", "jobs", "finished")
_LATER_FIELDS = (
    "clock",
    "busy_share",
    "without_sat",
    "solver_settings",
    "objective",
    "value",
    "bound",
)


def write_runs(stream: TextIO, grid: Grid) -> None:
    """A line for each run. `status` is as judged, and `stored_status` as the run ended."""
    names = (*_MEASURES, *_FIELDS, *_FIELDS_AFTER)
    headers = ["problem", "model", "label", "repeat", "status", "stored_status", "evidence", *names]
    headers += ["options", "reason", *_LATER_FIELDS]
    statistics = list(dict.fromkeys(name for run in grid.records for name in run.statistics))
    headers += [f"statistic_{name}" if name in headers else name for name in statistics]
    plain_fields = attrgetter(*names)
    later_fields = attrgetter(*_LATER_FIELDS)
    rows = (
        [
            *(row.title, run.model, column.label, run.repeat),
            *(grid.verdict.status(run), run.status, row.finding.standing),
            *plain_fields(run),
            " ".join(f"{name}={value}" for name, value in run.options.items()),
            run.reason if grid.verdict.status(run) == run.status else grid.verdict.reason(run),
            *later_fields(run),
            *map(run.statistics.get, statistics),
        ]
        for row in grid.rows
        for column in grid.columns
        if row in column.cells
        for run in column.cells[row].records
    )
    write_csv(stream, headers, rows)
