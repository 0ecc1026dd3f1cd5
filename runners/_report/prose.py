"""The sentences of a report: the verdict, the findings, the method, the models and the warnings."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from models.model.solving import Status
from runners._report.estimates import Ratio, beating_rule, beats, ratio_between
from runners._report.grid import TIME, Grid, Metric, ModelColumn, ProblemRow, grouped
from runners._report.parts import figure, joined, listed, p_value, shareable, short_reason
from runners._report.rankings import ranked
from runners._report.tables import (
    NO_TOUR,
    best_model,
    rivals_on,
    settings_of,
    solver_of,
    typed_options,
)
from runners._store.agreement import Standing
from runners._store.record import Record
from runners._terminal.messages import counted

# The verdict: whether the answers can be believed.

_MOST_FAULTS_OF_A_MODEL = 5


def verdict_sentences(grid: Grid) -> list[str]:
    """The verdict, what is doubtful or undecided, and then each fault."""
    rows_by = defaultdict(list, grouped(grid.rows, lambda row: row.finding.standing))
    sentences = [_headline(grid, len(rows_by[Standing.UNCONFIRMED]))]
    if kinds := [f"{len(rows_by[kind]):,} {kind}" for kind in NO_TOUR if rows_by[kind]]:
        total = counted(sum(len(rows_by[kind]) for kind in NO_TOUR), "problem")
        gloss = f" {NO_TOUR[Standing.UNANIMOUS]}" if rows_by[Standing.UNANIMOUS] else ""
        sentences.append(f"No tour on {total}: {', '.join(kinds)}.{gloss}")
        # What is certified needs no paragraph of its own.
        if len(kinds) == 1 and rows_by[Standing.CERTIFIED]:
            sentences = [" ".join(sentences)]
    if rows := rows_by[Standing.UNCONFIRMED]:
        sentences.append(f"Nothing independent confirms that there is no tour on {_titles(rows)}.")
        if any(row.finding.echoes for row in rows):
            sentences[-1] += " Models confirm each other only if they run on different engines."
    uncertified = [
        f"{row.title} ({short_reason(attempt.detail)})"
        for row in grid.rows
        if (attempt := row.finding.certification) and not attempt.certified
    ]
    if uncertified:
        sentences.append(f"No certificate was reached for {listed(uncertified, 8, '; ')}.")
    if rows := rows_by[Standing.UNDECIDED]:
        sentences.append(f"Whether there is a tour is undecided for {_titles(rows)}.")
    if rows := [row for row in grid.rows if row.finding.value not in (None, row.finding.bound)]:
        sentences.append(f"No tour was proved best for {_titles(rows)}.")
    if rows := [row for row in grid.rows if row.finding.conflict]:
        conflicts = (f"{row.title}: {row.finding.conflict}" for row in rows)
        sentences.append(shareable(f"CONFLICT on {listed(conflicts, 8, '; ')}."))
    return sentences + _faults(grid)


def _headline(grid: Grid, unconfirmed: int) -> str:
    judged = Counter(run.status for run in grid.records)
    accepted = sum(run.has_tour for run in grid.verdict.records)
    rejected = sum(run.status == Status.WRONG for run in grid.verdict.records)
    checked = f"{counted(accepted + rejected, 'tour')} checked"
    if rejected:
        checked += f", {rejected:,} rejected"
    if judged[Status.WRONG]:
        agreement = f"the answers DISAGREE, with {counted(judged[Status.WRONG], 'wrong run')}"
    elif any(row.finding.conflict for row in grid.rows):
        agreement = "the answers DISAGREE with what was expected or certified"
    elif unconfirmed:
        verb = "is" if unconfirmed == 1 else "are"
        agreement = f"no answers conflict, but {unconfirmed:,} {verb} unconfirmed"
    elif not accepted + judged[Status.INFEASIBLE]:
        agreement = "no run reached an answer"
    else:
        agreement = "all answers agree"
    if errors := judged[Status.ERROR]:
        agreement += f"; {counted(errors, 'run')} ended in an error"
    return f"Verdict: {checked}; {agreement}."


def faulty_runs(column: ModelColumn, status: Status) -> dict[ProblemRow, Record]:
    """Of each cell, the first repeat with this status."""
    cells = column.cells.items()
    return {row: run for row, runs in cells for run in reversed(runs) if run.status == status}


def _faults(grid: Grid) -> list[str]:
    sentences = []
    for column in grid.columns:
        for status in (Status.WRONG, Status.ERROR):
            rows_by_reason = defaultdict(list)
            for row, run in faulty_runs(column, status).items():
                rows_by_reason[short_reason(run.reason or "no reason was recorded")].append(row)
            start = f"{status.upper()}: {column.label} on"
            groups = list(rows_by_reason.items())
            for reason, rows in groups[:_MOST_FAULTS_OF_A_MODEL]:
                sentences.append(f"{start} {_titles(rows)}: {reason.removesuffix('.')}.")
            if rest := [row for _, rows in groups[_MOST_FAULTS_OF_A_MODEL:] for row in rows]:
                sentences.append(f"{start} {_titles(rest)}: runs.csv has the reasons.")
    return sentences


def _titles(rows: list[ProblemRow]) -> str:
    return listed((row.title for row in rows), 8, "; ")


# The findings: who solved the most, who was best and by how much, and what is too close to say.

_MOST_NAMED = 3
_MOST_COUNTS = 7


def findings(grid: Grid, metric: Metric, baseline: ModelColumn | None) -> list[str]:
    """In short paragraphs. A model that gave a wrong answer is in none of them."""
    trusted = [column for column in grid.columns if not column.was_wrong]
    if not trusted:
        return []
    if not (rows := grid.shared_rows(trusted)):
        return ["The models have no problem in common, so they are not compared."]
    paragraphs = [_who_solved_most(grid, trusted, rows)]
    able = [c for c in trusted if c.has(metric) and not c.solved.isdisjoint(rows)]
    if len(able) > 1:
        first, second, *_ = ranked(grid, able, rows, metric, baseline)
        paragraphs += [_lead(first, second, rows, metric), _problem_by_problem(grid, metric)]
    return list(filter(None, paragraphs))


def _who_solved_most(grid: Grid, columns: list[ModelColumn], rows: list[ProblemRow]) -> str:
    by_count = grouped(columns, lambda column: len(column.solved.intersection(rows)))
    counts = sorted(by_count, reverse=True)
    names = {count: joined(column.label for column in by_count[count]) for count in counts}
    most, *fewer = counts
    which = "" if rows == grid.rows else " that every model was run on"
    problems = f"{len(rows):,} problems{which}"
    if len(rows) == 1:
        sentences = [f"{names[most] if most else 'No model'} solved {rows[0].title}."]
    elif most == 0:
        sentences = [f"No model solved any of the {problems}."]
    else:
        share = "all" if most == len(rows) else f"{most:,} of the"
        sentences = [f"{names[most]} solved {share} {problems}."]
        clauses = [f"{names[n]} solved {f'{n:,}' if n else 'none'}" for n in fewer[:_MOST_COUNTS]]
        if fewer[_MOST_COUNTS:]:
            clauses.append("the others solved fewer")
        if clauses:
            sentences.append(f"{joined(clauses, len(clauses))}.")
    if wrong := [column.label for column in grid.columns if column.was_wrong]:
        sentences.append(f"These findings leave out {joined(wrong)}, for a wrong answer.")
    return " ".join(sentences)


def _lead(first: ModelColumn, second: ModelColumn, rows: list[ProblemRow], metric: Metric) -> str:
    ratio = ratio_between(second, first, rows, metric)
    if ratio is None:
        return ""
    order = "problems solved and mean time (PAR-2)" if metric == TIME else metric.noun
    names = [f"{column.label} {column.mark}".rstrip() for column in (first, second)]
    sentence = f"By {order}, {names[0]} comes first and {names[1]} second."
    # The first may have solved more, and yet be behind on what both solved.
    if ratio.mean < 1:
        first, second = second, first
        ratio = ratio.inverse()
    if metric.is_time:
        lead = f"{first.label} was {figure(ratio.mean)} times as fast as {second.label}"
    else:
        lead = f"{second.label} had {figure(ratio.mean)} times the {metric.noun} of {first.label}"
    problems = counted(ratio.n, "problem")
    return f"{sentence} On the {problems} that both solved, {lead}{_certainty(ratio, metric)}."


def _problem_by_problem(grid: Grid, metric: Metric) -> str:
    if not grid.has_repeats:
        return "Each run was made once, so on no single problem is a model shown to be the best."
    rows_of = grouped(grid.rows, lambda row: best_model(grid, row, metric))
    wins = [
        (rows, f"{column.label} beats the others") for column, rows in rows_of.items() if column
    ]
    unbeaten = grouped(rows_of.get(None, []), lambda row: _unbeaten(grid, row, metric))
    ties = [
        (rows, f"{joined(labels)} cannot be told apart")
        for labels, rows in unbeaten.items()
        if len(labels) > 1
    ]
    sentences = []
    for facts, the_rest in [
        (wins, "Another model beats the others"),
        (ties, "The best models cannot be told apart"),
    ]:
        facts.sort(key=lambda fact: -len(fact[0]))
        for rows, words in facts[:_MOST_NAMED]:
            problems = counted(len(rows), "problem")
            if len(rows) <= _MOST_NAMED:
                problems = " and on ".join(row.title for row in rows)
            sentences.append(f"{words} on {problems}.")
        if rest := sum(len(rows) for rows, _ in facts[_MOST_NAMED:]):
            sentences.append(f"{the_rest} on {counted(rest, 'more problem')}.")
    return " ".join(sentences)


def _unbeaten(grid: Grid, row: ProblemRow, metric: Metric) -> tuple[str, ...]:
    """The models that solved this problem, and that no other beats on it."""
    rivals = [column for column in rivals_on(grid, row, metric) if row in column.solved]
    samples = {column.label: metric.values(column.cells[row]) for column in rivals}
    return tuple(
        label
        for label, own in samples.items()
        if not any(beats(other, own, metric) for other in samples.values())
    )


def before_after_sentences(grid: Grid, metric: Metric) -> list[str]:
    """One for each model whose code has changed, and one for all that an upgrade changed."""
    sentences = [
        _change(grid, column.earlier, column, metric)
        for column in grid.columns
        if column.earlier and not column.upgraded_from
    ]
    if upgraded := [column for column in grid.columns if column.upgraded_from]:
        releases = " or ".join(_distinct(column.upgraded_from for column in upgraded))
        sentences.append(
            f"The earlier runs of {joined(column.label for column in upgraded)} were made with "
            f"version {releases} of the lab, so a difference from them need not come from an edit."
        )
    return list(map(shareable, sentences))


def _change(grid: Grid, before: ModelColumn, after: ModelColumn, metric: Metric) -> str:
    rows = grid.shared_rows([before, after])
    sentence = f"Before and after, {after.label}: "
    old, new = (len(version.solved.intersection(rows)) for version in (before, after))
    if old != new:
        sentence += f"it solves {new:,} of {counted(len(rows), 'problem')}, and solved {old:,}; "
    ratio = ratio_between(before, after, rows, metric)
    if ratio is None:
        return f"{sentence}no problem has a figure from both versions."
    sentence += (
        f"on {counted(ratio.n, 'problem')}, the ratio of old {metric.noun} to new is "
        f"{figure(ratio.mean)}{_certainty(ratio, metric)}."
    )
    if before.was_wrong or after.was_wrong:
        return f"{sentence} But the {'new' if after.was_wrong else 'old'} version is wrong."
    if ratio.shows_a_difference(metric) and (new - old) * (ratio.mean - 1) >= 0:
        return f"{sentence} The new version is {'better' if ratio.mean > 1 else 'worse'}."
    return sentence


def _certainty(ratio: Ratio, metric: Metric) -> str:
    if ratio.interval is None or ratio.p is None:
        return " (too few problems for an interval or a test)"
    p = p_value(ratio.p)
    test = f"p < {p[1:]}" if p.startswith("<") else f"p = {p}"
    words = f" (95% interval {'–'.join(map(figure, ratio.interval))}, paired t-test {test})"
    return words if ratio.shows_a_difference(metric) else f"{words}, which is no clear difference"


# The method, and the models.

_HARDWARE = ("cpu", "cores", "memory", "system")
_THREAD_OPTIONS = ("workers", "num_workers", "num_search_workers", "threads")


def method_paragraph(grid: Grid, metric: Metric) -> str:
    records = grid.records
    machines = _machines(records)
    sentences = _design(grid)
    if hardware := _hardware(machines):
        was = "machine was" if len(hardware) == 1 else "machines were"
        sentences.append(f"The {was} {listed(hardware, 8, '; ')}.")
    if software := _software(machines):
        sentences.append(f"The software was {', '.join(software)}.")
    seconds, megabytes = _limits(records, "time_limit", "s"), _limits(records, "memory_limit", "MB")
    jobs = max(run.jobs for run in records)
    clock = " or ".join(_clocks(records))
    sentences += [
        *_outside_programs(grid),
        f"Each run was a process of its own, with limits on {clock} time ({' or '.join(seconds)}) "
        f"and on resident memory ({' or '.join(megabytes)}) enforced from outside.",
        f"Up to {jobs} runs" if jobs > 1 else "No two of these runs",
        "shared a machine at the same time.",
        _threads(grid),
        *_solver_settings(grid),
        f"Times are {clock} time from the problem as read to the answer in hand: they include "
        "building the graph and the model, solving and decoding, and leave out the interpreter's "
        "start, imports, compiling, reading files and the check.",
        _presolve(grid),
        "Every tour was verified by a checker that shares no code with the models.",
    ]
    if attempts := [row.finding.certification for row in grid.rows if row.finding.certification]:
        certified = sum(attempt.certified for attempt in attempts)
        sentences.append(
            f"Outside the timings, a certificate that there is no tour was sought for "
            f"{counted(len(attempts), 'problem')}, and verified for {certified:,}."
        )
    elif any(run.status == Status.INFEASIBLE for run in records):
        sentences.append("Answers that there is no tour were compared, but not certified.")
    if grid.has_repeats:
        sentences += ["In a median, an unsolved run counts as infinite.", beating_rule(metric)]
    return shareable(" ".join(sentences))


def _design(grid: Grid) -> list[str]:
    records = grid.records
    repeats = sorted({len(runs) for column in grid.columns for runs in column.cells.values()})
    seeds = sorted({run.seed for run in records})
    skipped = sum(run.skipped for run in records)
    each = "once" if repeats == [1] else f"{repeats[0]} times"
    if len(repeats) > 1:
        each = f"{repeats[0]} to {repeats[-1]} times"
    sentences = [
        f"We ran {counted(len(grid.columns), 'model')} on {counted(len(grid.rows), 'problem')}, "
        f"{each} each ({counted(len(records) - skipped, 'run')}; "
        f"{'seeds' if len(seeds) > 1 else 'seed'} {listed(map(str, seeds))})."
    ]
    if skipped:
        sentences.append(
            f"After timeouts on smaller problems, we skipped {counted(skipped, 'more run')}, "
            "counted as timeouts."
        )
    if any(run.repeat for run in records):
        sentences.append(
            "Each repeat after the first renumbers the vertices at random, in the same way for "
            "every model."
        )
    # Version 0.1.0, which recorded no settings, left the first numbering alone.
    if any(run.seed and run.solver_settings is not None for run in records):
        sentences.append(
            "A seed other than 0 renumbers the first run too, for a model that takes a graph."
        )
    return sentences


def _outside_programs(grid: Grid) -> list[str]:
    def version(run: Record) -> str:
        if run.pinned:
            return f"version {run.program_version}"
        return run.program_version or "version not recorded"

    programs = _distinct(
        f"“{shareable(column.first.program)}” "
        f"({' or '.join(_distinct(map(version, column.records())))})"
        for column in grid.columns
        if column.first.program
    )
    if not programs:
        return []
    were = "program was" if len(programs) == 1 else "programs were"
    return [f"The outside {were} {joined(programs, len(programs))}."]


def _threads(grid: Grid) -> str:
    parallel = [
        column.label
        for column in grid.columns
        if any(column.first.options.get(name, "1") != "1" for name in _THREAD_OPTIONS)
    ]
    sentence = "Solvers were given one thread"
    if parallel:
        sentence += f", except for {listed(parallel)}"
    if any(column.first.program for column in grid.columns):
        sentence += "; an outside program chose its own number"
    return f"{sentence}."


def _solver_settings(grid: Grid) -> list[str]:
    groups = grouped(grid.columns, lambda column: (solver_of(column), settings_of(column)))
    return [
        f"{joined(column.label for column in columns)} ran on {solver} ({settings})."
        for (solver, settings), columns in groups.items()
        if settings
    ]


def _presolve(grid: Grid) -> str:
    settings = {column.first.presolve for column in grid.columns}
    if True not in settings:
        return "Presolve was off."
    decided = counted(sum(run.presolved for run in grid.records), "run")
    which = "the models so marked" if False in settings else "every model alike"
    return f"A presolve step ran in front of {which}, on the clock, and decided {decided}."


def model_paragraphs(grid: Grid) -> list[str]:
    """How each model states the problem, in its own words."""
    described = (column for column in grid.columns if column.first.description)
    groups = grouped(described, lambda c: (c.first.name, c.first.description, c.first.citation))
    paragraphs = []
    for (name, description, citation), columns in groups.items():
        # A label may hide the options that were typed, and a reader needs them.
        labels = [_label_as_typed(c) for c in columns if not c.label.startswith(name)]
        heading = f"{name} (as {listed(labels, 8, '; ')})" if labels else name
        source = f" Source: {citation.removesuffix('.')}." if citation else ""
        words = re.sub(r'"([^"]*)"', r"“\1”", description + source)
        paragraphs.append(shareable(f"{heading}: {words}"))
    return paragraphs


def _label_as_typed(column: ModelColumn) -> str:
    typed = typed_options(column)
    return f"{column.label}, with {' '.join(typed)}" if typed else column.label


# Warnings about runs that may not be comparable.

_BUSY = 0.25


def comparability_warnings(grid: Grid) -> list[str]:
    records = list(grid.records)
    for column in grid.columns:
        if column.earlier and not column.upgraded_from:
            records += column.earlier.records()
    machines = _machines(records)
    warnings = []
    if len(hardware := _hardware(machines)) > 1:
        warnings.append(
            f"The machines differ, so times may not be comparable: {listed(hardware, 8, '; ')}."
        )
    if differing := [package for package in _software(machines) if " or " in package]:
        warnings.append(f"The machines' software versions differ: {', '.join(differing)}.")
    if len(_clocks(records)) > 1:
        warnings.append("The clocks differ: some times are CPU time, and others wall time.")
    if busy := sum((run.busy_share or 0) > _BUSY for run in records):
        advice = "" if _clocks(records) == ["CPU"] else "; try --clock cpu"
        warnings.append(
            f"The machine was busy during {counted(busy, 'run')}, so times may be too high{advice}."
        )
    if len(limits := _limits(records, "time_limit", "s")) > 1:
        warnings.append(f"The time limits differ: {listed(limits)}. PAR-2 uses the largest.")
    if len(limits := _limits(records, "memory_limit", "MB")) > 1:
        warnings.append(f"The memory limits differ: {listed(limits)}.")
    if (jobs := max(run.jobs for run in records)) > 1:
        warnings.append(
            f"Up to {jobs} runs shared a machine (--jobs {jobs}, or a cluster's threads), "
            "which disturbs timings."
        )
    return list(map(shareable, warnings))


def _clocks(records: Iterable[Record]) -> list[str]:
    return sorted({"CPU" if run.clock == "cpu" else "wall" for run in records})


def _limits(records: Iterable[Record], name: str, unit: str) -> list[str]:
    values = sorted({getattr(run, name) or math.inf for run in records})
    return ["none" if value == math.inf else f"{value:,.10g} {unit}" for value in values]


def _machines(records: Iterable[Record]) -> list[dict[str, str]]:
    return list({tuple(run.machine.items()): run.machine for run in records}.values())


def _hardware(machines: list[dict[str, str]]) -> list[str]:
    texts = []
    for machine in machines:
        cpu, cores, memory, system = (str(machine.get(key, "")) for key in _HARDWARE)
        cores = counted(int(cores), "core") if cores.isdecimal() else cores
        details = ", ".join(filter(None, [cores, memory and f"{memory} of memory", system]))
        texts.append(f"{cpu} ({details})" if cpu and details else cpu or details)
    return _distinct(texts)


def _software(machines: list[dict[str, str]]) -> list[str]:
    packages = _distinct(key for machine in machines for key in machine if key not in _HARDWARE)
    return [
        f"{'Python' if package == 'python' else package} "
        + " or ".join(_distinct(str(machine.get(package, "")) for machine in machines))
        for package in packages
    ]


def _distinct(texts: Iterable[str]) -> list[str]:
    return [text for text in dict.fromkeys(texts) if text]
