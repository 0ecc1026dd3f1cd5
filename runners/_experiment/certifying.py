"""Certifies the problems of a comparison that have no tour: once each, after all the timed runs."""

import re
import shutil
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import msgspec

from models.model.solving import Status
from models.problem.problem import Problem
from runners._experiment.plan import Plan
from runners._isolation.isolator import Isolator
from runners._isolation.messages import Limits
from runners._run.certify import certify
from runners._store.record import Certification, Record
from runners._store.request import ProblemEntry
from runners._store.store import CERTIFICATES, append_line, read_lines
from runners._terminal.messages import say


def certify_infeasible(plan: Plan, records: Sequence[Record], out: Path) -> None:
    """Adds each attempt to the folder `out`, whose lock the caller holds."""
    claimed = {record.problem_id for record in records if record.status == Status.INFEASIBLE}
    toured = {record.problem_id for record in records if record.status == Status.FOUND}
    earlier = {c.problem_id: (c, limits) for c, limits in read_lines(out / CERTIFICATES, _attempt)}
    due = {
        row.problem_id: (row, problem)
        for row, problem in plan.rows
        if row.problem_id in claimed
        and row.problem_id not in toured
        and not (row.problem_id in earlier and _stands(*earlier[row.problem_id], plan.limits, out))
    }
    with Isolator() as isolator:
        for number, (row, problem) in enumerate(due.values(), 1):
            say(f"certifying {row.shown} ({number}/{len(due)})")
            certification = _certified(isolator, row, problem, out, plan)
            line = asdict(certification) | {"problem": row.problem, "limits": asdict(plan.limits)}
            append_line(out / CERTIFICATES, line)


def _attempt(line: dict[str, Any]) -> tuple[Certification, Limits]:
    return msgspec.convert(line, Certification), msgspec.convert(line["limits"], Limits)


def _stands(earlier: Certification, then: Limits, now: Limits, out: Path) -> bool:
    if earlier.certified:
        return bool(earlier.folder and (out / earlier.folder).is_dir())
    no_longer = now.clock == then.clock and (now.seconds or 0) <= (then.seconds or 0)
    return no_longer and now.memory_mb <= then.memory_mb


def _certified(
    isolator: Isolator, row: ProblemEntry, problem: Problem, out: Path, plan: Plan
) -> Certification:
    words = "-".join(re.findall(r"[A-Za-z0-9]+", row.problem))[:40]
    name = f"certificates/{words}-{row.problem_id}"
    # An interrupted attempt may have left half a certificate.
    shutil.rmtree(out / name, ignore_errors=True)
    (out / name).parent.mkdir(exist_ok=True)
    certification = certify(isolator, problem, out / name, plan.limits, plan.one_based)
    return replace(certification, folder=name if certification.certified else None)
