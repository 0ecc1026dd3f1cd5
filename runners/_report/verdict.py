"""The verdict in words."""

from collections import Counter, defaultdict

from models.model.solving import Status
from runners._report.grid import Grid, ProblemRow, grouped
from runners._report.wording import listed, shareable
from runners._store.agreement import Standing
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
