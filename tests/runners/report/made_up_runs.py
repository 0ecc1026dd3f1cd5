"""Records with chosen times and statuses, so that the right figures are known."""

import csv
import json
import random
from dataclasses import asdict

from models.model.solving import Status
from runners._report.contents import grid_text
from runners._report.grid import Grid
from runners._store.agreement import judge
from runners._store.record import FORMAT, Record

MACHINE = {"cpu": "Chip A", "cores": "4", "memory": "8 GB", "system": "Linux", "python": "3.11.0"}


def run(problem, model, outcome="found", **fields):
    """`outcome` is a status, or the seconds in which a tour was found."""
    name, *options = model.split(":")
    status, seconds = (outcome, 1.0) if isinstance(outcome, str) else ("found", outcome)
    seconds = fields.pop("seconds", 10.0 if status == "timeout" else seconds)
    defaults = {
        "problem": problem,
        "problem_id": problem,
        "instance": problem.partition(" from ")[0],
        "family": "boards",
        "vertices": 64,
        "expected": None,
        "model": model,
        "label": model,
        "name": name,
        "options": dict(option.split("=") for option in options),
        "exact": True,
        "engine": "presolve" if fields.get("presolved") else name,
        "model_version": "1",
        "repeat": 0,
        "seed": 0,
        "presolve": False,
        "time_limit": 10.0,
        "memory_limit": 1000.0,
        "jobs": 1,
        "machine": MACHINE,
        "finished": "2025-01-01T00:00:00Z",
        "status": Status(status),
        "reason": None,
        "presolved": False,
        "skipped": False,
        "seconds": seconds,
        "build_seconds": seconds / 4,
        "solve_seconds": seconds * 3 / 4,
        "cpu_seconds": seconds,
        "peak_mb": 30.0,
    }
    return Record(**defaults | fields)


def repeats(problem, model, outcomes, **fields):
    return [run(problem, model, o, repeat=number, **fields) for number, o in enumerate(outcomes)]


def grid(records, certifications=(), earlier=None):
    return Grid(judge(records, certifications), earlier=earlier)


def comparison_text(records, style="text", metric="seconds"):
    return grid_text(grid(records), style, metric)


def by_name(table):
    """table[first cell][heading]"""
    return {row[0].text: dict(zip(table.headers, row, strict=True)) for row in table.rows}


def store(folder, records):
    folder.mkdir(exist_ok=True)
    lines = (json.dumps({"format": FORMAT, **asdict(record)}) + "\n" for record in records)
    (folder / "runs.jsonl").write_text("".join(lines), encoding="utf-8")
    return folder


def read_csv(path):
    with path.open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream))


AWKWARD = [
    "_a_b 50% $x^2$ #1",
    "=1+1 | a&b {c} ~",
    '[x] *y* <b>"q"</b> \\end',
    "马踏棋盘 Müller ą αβ ♞",
    "sat-position:amo=ladder:solver=glucose4:" + "long-option=value:" * 3 + "a=b",
    "W" * 70,
]


def awkward_campaign(problems):
    """Twelve models, which are too wide for a page, with names that need care."""
    labels = [*AWKWARD, *(f"model-{number}" for number in range(6))]
    titles = [*AWKWARD, *(f"{side}x{side} closed" for side in range(6, problems))]
    records = []
    for row, title in enumerate(titles[:problems]):
        for column, label in enumerate(labels):
            seconds = 0.01 * (row + 1) ** (1 + column / 4)
            status = "timeout" if seconds > 10 else "found" if row % 7 else "infeasible"
            fields = {"label": label, "seconds": min(seconds, 10.0)}
            fields |= {"vertices": (row + 1) ** 2, "family": AWKWARD[row % 2]}
            fields["statistics"] = {"variables": row**3, "clauses": row**4, "conflicts": row}
            records.append(run(title, f"m{column}", status, **fields))
    return records


def six_models():
    """As large as the bare command's comparison, with long descriptions."""
    generator = random.Random(0)
    solvers = {"warnsdorff": {}, "backtracking": {}, "cpsat-circuit": {"solver": "CP-SAT"}}
    for name in ("sat-position", "sat-crt", "sat-cuts"):
        solvers[name] = {"sat_solver": "minicard" if name == "sat-cuts" else "cadical195"}
        solvers[name] |= {"solver": "a SAT solver", "statistics": {"clauses": 123_456}}
    problems = ["5x5 open", "8x8 open from 4,5", "4x4 open", "6x6 closed", "20x20 closed"]
    records = []
    for size, problem in enumerate(problems, 1):
        for name, fields in solvers.items():
            typical = 10 ** generator.uniform(-3, 1.3)
            times = [typical * generator.uniform(1, 1.3) for _ in range(3)]
            outcomes = [time if time < 10 else "timeout" for time in times]
            words = {"description": "Some words on the model. " * 16, "solver_settings": ""}
            records += repeats(
                problem, name, outcomes, vertices=size, family=problem, **words, **fields
            )
    return records
