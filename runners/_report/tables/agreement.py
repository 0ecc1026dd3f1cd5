"""The answer to each problem, and the evidence for it."""

from runners._report.grid import Grid, Repeats
from runners._report.parts import Cell, Table
from runners._report.verdict import NO_TOUR, short_reason
from runners._report.wording import listed, shareable
from runners._store.agreement import Finding, Standing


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
