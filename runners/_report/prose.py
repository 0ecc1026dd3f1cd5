"""The verdict in words."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable

from models.model.solving import Status
from runners._report.grid import Grid, ProblemRow, grouped
from runners._report.parts import listed, shareable
from runners._store.agreement import Standing
from runners._store.record import Record
from runners._terminal.messages import counted

_MOST_FAULTS_OF_A_MODEL = 5
_LONGEST_REASON = 300
NO_TOUR = {
    Standing.CERTIFIED: "Certified: a certificate was verified without the solver.",
    Standing.UNANIMOUS: "Unanimous: two or more independent methods say so, without a proof.",
    Standing.EXPECTED: "As expected: one method says so, and so does the experiment file.",
    Standing.UNCONFIRMED: "Unconfirmed: nothing else supports the answer.",
}


def verdict_sentences(grid: Grid) -> list[str]:
    """The verdict, what is known of the problems without a tour, and then each fault."""
    rows_by = defaultdict(list, grouped(grid.rows, lambda row: row.finding.standing))
    sentences = [_headline(grid, rows_by)]
    kinds = [f"{len(rows_by[kind]):,} {kind}" for kind in NO_TOUR if rows_by[kind]]
    if kinds:
        total = counted(sum(len(rows_by[kind]) for kind in NO_TOUR), "problem")
        gloss = f" {NO_TOUR[Standing.UNANIMOUS]}" if rows_by[Standing.UNANIMOUS] else ""
        sentences.append(f"No tour on {total}: {', '.join(kinds)}.{gloss}")
    if rows := rows_by[Standing.UNCONFIRMED]:
        sentences.append(f"Unconfirmed, as nothing else supports the infeasible: {_titles(rows)}.")
    uncertified = [
        f"{row.title} ({short_reason(attempt.detail)})"
        for row in grid.rows
        if (attempt := row.finding.certification) and not attempt.certified
    ]
    if uncertified:
        sentences.append(f"No certificate was reached for {listed(uncertified, 8, '; ')}.")
    if rows := rows_by[Standing.UNDECIDED]:
        sentences.append(f"Undecided: {_titles(rows)}.")
    if rows := [row for row in grid.rows if row.finding.value not in (None, row.finding.bound)]:
        sentences.append(f"No tour was proved best for: {_titles(rows)}.")
    conflicts = [
        f"{row.title}: {row.finding.conflict}" for row in grid.rows if row.finding.conflict
    ]
    if conflicts:
        sentences.append(shareable(f"CONFLICT on {listed(conflicts, 8, '; ')}."))
    return sentences + _faults(grid)


def _headline(grid: Grid, rows_by: dict[Standing, list[ProblemRow]]) -> str:
    judged = Counter(grid.verdict.status(record) for record in grid.records)
    accepted = sum(record.has_tour for record in grid.records)
    rejected = sum(record.status == Status.WRONG for record in grid.records)
    checked = f"{counted(accepted + rejected, 'tour')} checked"
    checked += f", {rejected:,} rejected" * bool(rejected)
    if judged[Status.WRONG]:
        agreement = f"the answers DISAGREE, with {counted(judged[Status.WRONG], 'wrong run')}"
    elif any(row.finding.conflict for row in grid.rows):
        agreement = "the answers DISAGREE with what was expected or certified"
    elif rows := rows_by[Standing.UNCONFIRMED]:
        verb = "is" if len(rows) == 1 else "are"
        agreement = f"no answers conflict, but {len(rows):,} {verb} unconfirmed"
    elif not accepted + judged[Status.INFEASIBLE]:
        agreement = "no run reached an answer"
    else:
        agreement = "all answers agree"
    errors = judged[Status.ERROR]
    crashed = f"; {counted(errors, 'run')} ended in an error" if errors else ""
    return f"Verdict: {checked}; {agreement}{crashed}."


def _faults(grid: Grid) -> list[str]:
    sentences = []
    for column in grid.columns:
        for status in (Status.WRONG, Status.ERROR):
            rows_by_reason: dict[str, list[ProblemRow]] = defaultdict(list)
            for row, runs in column.cells.items():
                if status in runs.statuses:
                    run = runs.records[runs.statuses.index(status)]
                    rows_by_reason[short_reason(grid.verdict.reason(run))].append(row)
            start = f"{status.upper()}: {column.label} on"
            groups = list(rows_by_reason.items())
            for reason, rows in groups[:_MOST_FAULTS_OF_A_MODEL]:
                sentences.append(f"{start} {_titles(rows)}: {reason.removesuffix('.')}.")
            if rest := [row for _, rows in groups[_MOST_FAULTS_OF_A_MODEL:] for row in rows]:
                sentences.append(f"{start} {_titles(rest)}: runs.csv has the reasons.")
    return sentences


def _titles(rows: list[ProblemRow]) -> str:
    return listed((row.title for row in rows), 8, "; ")


def short_reason(reason: str) -> str:
    reason = shareable(reason)
    return reason if len(reason) <= _LONGEST_REASON else reason[:_LONGEST_REASON] + "..."


# The paragraph of method, and warnings about runs that are not comparable.


_HARDWARE = ("cpu", "cores", "memory", "system")
_BUSY = 0.25


def method_paragraph(grid: Grid) -> str:
    records = grid.records
    machines = _machines(records)
    repeats = sorted({len(runs.records) for c in grid.columns for runs in c.cells.values()})
    seeds = sorted({record.seed for record in records})
    skipped = sum(record.skipped for record in records)
    each = "once" if repeats == [1] else f"{repeats[0]} times"
    if len(repeats) > 1:
        each = f"{repeats[0]} to {repeats[-1]} times"
    sentences = [
        f"We ran {counted(len(grid.columns), 'model')} on {counted(len(grid.rows), 'problem')}, "
        f"{each} each ({counted(len(records) - skipped, 'run')}; "
        f"seed{'s' * (len(seeds) > 1)} {listed(map(str, seeds))})."
    ]
    if any(record.repeat for record in records):
        sentences.append(
            "Each repeat after the first renumbers the vertices at random, in the same way for "
            "every model."
        )
    # Version 0.1.0, which recorded no settings, left the first numbering alone.
    if any(record.seed and record.solver_settings is not None for record in records):
        sentences.append(
            "A seed other than 0 renumbers the first run too, for a model that takes a graph."
        )
    if hardware := _hardware(machines):
        was = "machine was" if len(hardware) == 1 else "machines were"
        sentences.append(f"The {was} {listed(hardware, 8, '; ')}.")
    if software := _software(machines):
        sentences.append(f"The software was {', '.join(software)}.")
    seconds, megabytes = _limits(records, "time_limit", "s"), _limits(records, "memory_limit", "MB")
    jobs = max(record.jobs for record in records)
    clock = " or ".join(_clocks(records))
    sentences += [
        f"Each run was a process of its own, with limits on {clock} time ({' or '.join(seconds)}) "
        f"and on resident memory ({' or '.join(megabytes)}) enforced from outside.",
        f"Up to {jobs} runs" if jobs > 1 else "No two of these runs",
        "shared a machine at the same time.",
        _threads(grid),
        f"Times are {clock} time from the problem as read to the answer in hand: they cover "
        "building the graph and the model, solving and decoding, and leave out the interpreter's "
        "start, imports, reading files and the check.",
        _presolve(grid),
        "Every tour was verified by a checker that shares no code with the models.",
    ]
    if skipped:
        sentences.append(
            f"After timeouts on smaller problems, we skipped {counted(skipped, 'more run')}, "
            "counted as timeouts."
        )
    attempts = [row.finding.certification for row in grid.rows if row.finding.certification]
    if attempts:
        certified = sum(attempt.certified for attempt in attempts)
        sentences.append(
            f"Outside the timings, a certificate that there is no tour was sought for "
            f"{counted(len(attempts), 'problem')}, and verified for {certified:,}."
        )
    elif any(record.status == Status.INFEASIBLE for record in records):
        sentences.append("Answers that there is no tour were compared, but not certified.")
    return shareable(" ".join(sentences))


def comparability_warnings(grid: Grid) -> list[str]:
    records = grid.records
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
    shares = [record.busy_share for record in records if record.busy_share is not None]
    if busy := [share for share in shares if share > _BUSY]:
        advice = "" if _clocks(records) == ["CPU"] else " --clock cpu suffers less from that."
        warnings.append(
            f"The machine was busy: other processes used over {_BUSY:.0%} of its cores (at most "
            f"{max(busy):.0%}) during {len(busy):,} of the {counted(len(shares), 'run')} long "
            f"enough to tell, so times may be too high.{advice}"
        )
    if len(limits := _limits(records, "time_limit", "s")) > 1:
        warnings.append(f"The time limits differ: {listed(limits)}. PAR-2 uses the largest.")
    if len(limits := _limits(records, "memory_limit", "MB")) > 1:
        warnings.append(f"The memory limits differ: {listed(limits)}.")
    if (jobs := max(record.jobs for record in records)) > 1:
        warnings.append(
            f"Up to {jobs} runs shared a machine (--jobs {jobs}, or a cluster's threads), "
            "which disturbs timings."
        )
    return [shareable(warning) for warning in warnings]


def _clocks(records: Iterable[Record]) -> list[str]:
    return sorted({"CPU" if record.clock == "cpu" else "wall" for record in records})


def _distinct(texts: Iterable[str]) -> list[str]:
    return [text for text in dict.fromkeys(texts) if text]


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


def _limits(records: Iterable[Record], name: str, unit: str) -> list[str]:
    values = sorted({getattr(record, name) or math.inf for record in records})
    return ["none" if value == math.inf else f"{value:,.10g} {unit}" for value in values]


def _threads(grid: Grid) -> str:
    parallel = [
        column.label
        for column in grid.columns
        for name in ("workers", "num_workers", "num_search_workers", "threads")
        if column.first.options.get(name, "1") != "1"
    ]
    exceptions = f", except for {listed(_distinct(parallel))}" if parallel else ""
    outside = any(c.first.options.get("command", "none") != "none" for c in grid.columns)
    programs = " An outside program chose its own number of threads." * outside
    return f"Solvers were given one thread{exceptions}.{programs}"


def _presolve(grid: Grid) -> str:
    settings = Counter(column.first.presolve for column in grid.columns)
    if not settings[True]:
        return "Presolve was off."
    decided = counted(sum(record.presolved for record in grid.records), "run")
    which = "the models so marked" if settings[False] else "every model alike"
    return f"A presolve step ran in front of {which}, on the clock, and decided {decided}."
