"""Tries for a certificate wherever "no tour" stands: once a problem, after the timed runs."""

import os
import re
import tempfile
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from models.errors import InputError
from models.model.solving import Status
from models.no_tour.verifier.problem import unstated_constraints
from models.problem.problem import Problem
from runners._experiment.plan import Plan, Row
from runners._isolation.isolator import Isolator
from runners._isolation.messages import Limits
from runners._run.certify import certify, check_proof_folder
from runners._run.options import COMPARISON_DEFAULTS
from runners._store.agreement import Standing
from runners._store.record import Certification, Record
from runners._store.request import ProblemEntry
from runners._store.store import Store, in_the_way
from runners._terminal.messages import counted, say
from runners._terminal.progress_line import ProgressLine

_FOLDER = "certificates"
_MOST_FAILURES_IN_A_ROW = 3


def check_certificate_folders(plan: Plan, out: Path) -> None:
    """Raises InputError if a user's file is where a certificate may have to go."""
    if plan.options.get("certify") is False or not os.path.lexists(out / _FOLDER):
        return
    if not (out / _FOLDER).is_dir():
        raise in_the_way(out / _FOLDER)
    for row, _ in plan.rows:
        if os.path.lexists(folder := out / _folder_of(row)):
            check_proof_folder(folder)


def certify_infeasible(
    plan: Plan, records: Sequence[Record], store: Store, show_progress: bool
) -> None:
    """Unless `certify` was asked for, a few failures in a row end the attempts."""
    asked = plan.options.get("certify")
    if asked is False:
        return
    limits = plan.limits
    if not asked and limits.seconds is None:
        limits = replace(limits, seconds=COMPARISON_DEFAULTS["time_limit"])
    rows = _without_tour(plan, records, store)
    failures, untried, began = 0, 0, time.monotonic()
    with Isolator() as isolator, ProgressLine(show_progress) as line:
        for number, (row, problem) in enumerate(rows, 1):
            attempt = _stored_attempt(store, row, limits)
            if attempt is None and failures >= _MOST_FAILURES_IN_A_ROW and not asked:
                untried += 1
                continue
            if attempt is None:
                line.show(
                    time.monotonic() - began, f"certifying {row.shown} ({number}/{len(rows)})"
                )
                attempt = _attempt(isolator, row, problem, store.folder, limits, plan.one_based)
                store.add_certification(attempt, row.problem, limits)
            if attempt.certified or attempt.found_tour:
                failures = 0
            elif not unstated_constraints(problem):  # those are turned down at once
                failures += 1
    if untried:
        say(
            f"After {_MOST_FAILURES_IN_A_ROW} failures in a row, no certificate was sought for "
            f"{counted(untried, 'more problem')}; --certify tries them all."
        )


def _without_tour(plan: Plan, records: Sequence[Record], store: Store) -> list[Row]:
    """The smallest come first, so that hard ones cannot use up the attempts before them."""
    claims = [record for record in records if record.status == Status.INFEASIBLE]
    findings = store.judge(claims).findings if claims else {}
    rows = {
        row.problem_id: (row, problem)
        for row, problem in plan.rows
        if row.problem_id in findings and findings[row.problem_id].standing is not Standing.TOUR
    }
    return sorted(rows.values(), key=lambda row: row[1].n)


def _stored_attempt(store: Store, row: ProblemEntry, now: Limits) -> Certification | None:
    """A failure stands until a limit is raised, and a certificate while its files are there."""
    if row.problem_id not in store.certifications:
        return None
    attempt, then = store.certifications[row.problem_id]
    if attempt.certified and store.folder:
        stands = attempt.folder is not None and (store.folder / attempt.folder).is_dir()
    elif attempt.certified or attempt.found_tour:
        stands = True
    else:
        had_time = then.seconds is None or (now.seconds is not None and now.seconds <= then.seconds)
        stands = had_time and now.clock == then.clock and now.memory_mb <= then.memory_mb
    return attempt if stands else None


def _attempt(
    isolator: Isolator,
    row: ProblemEntry,
    problem: Problem,
    out: Path | None,
    limits: Limits,
    one_based: bool,
) -> Certification:
    """Without `out`, the certificate is verified and not kept."""
    name = _folder_of(row)
    with tempfile.TemporaryDirectory() as scratch:
        try:
            attempt = certify(isolator, problem, Path(out or scratch, name), limits, one_based)
        except InputError as error:  # a file came in the way during the runs
            return Certification(row.problem_id, False, str(error), None)
    return replace(attempt, folder=name if attempt.certified and out else None)


def _folder_of(row: ProblemEntry) -> str:
    words = "-".join(re.findall(r"[A-Za-z0-9]+", row.problem))[:40]
    return f"{_FOLDER}/{words}-{row.problem_id}"
