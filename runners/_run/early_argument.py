"""Gives "no tour" a reason that a person can follow, and ends a slow search where one is found.

Solvers do not finish on pigeonhole problems such as closed 4x100. The arguments that settle them
cost more than presolve may, so they are tried only once a search has taken a while.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import psutil

from models.model.solving import Status
from models.no_tour.arguments import ARGUMENTS, PRESOLVE, Reason, find_reason
from models.problem.problem import Problem
from runners._isolation import processes
from runners._isolation.messages import Progress
from runners._run.checked_run import RunResult, RunSettings

OnProgress = Callable[[Progress], None]

_PATIENCE_SECONDS = 0.5
# The attempt holds up the answer, and runs under no limit. Up to here it takes under a second.
_MOST_VERTICES = 40_000
# Beyond this, explaining an answer would take more than a few seconds.
_MOST_VERTICES_TO_EXPLAIN = 100_000


class _Argued(Exception):
    def __init__(self, result: RunResult) -> None:
        self.result = result


def quick_reason(problem: Problem, one_based: bool = False) -> Reason | None:
    arguments = ARGUMENTS if problem.n <= _MOST_VERTICES_TO_EXPLAIN else PRESOLVE
    return find_reason(problem, arguments, one_based)


def search_or_argue(
    search: Callable[[OnProgress], RunResult],
    problem: Problem,
    settings: RunSettings,
    on_progress: OnProgress | None = None,
    one_based: bool = False,
    has_tour: Callable[[], bool] = lambda: False,
) -> RunResult:
    """Calls `search` with a progress callback. Without presolve, it is never cut short.

    An `infeasible` gets an argument, if one is found, in place of the model's word.
    """
    is_due = settings.presolve and problem.n <= _MOST_VERTICES

    def watch(progress: Progress) -> None:
        nonlocal is_due
        if on_progress:
            on_progress(progress)
        if is_due and progress.seconds >= _PATIENCE_SECONDS and not has_tour():
            is_due = False
            _argue(problem, progress)

    try:
        result = search(watch)
    except _Argued as argued:
        result = argued.result
    is_worded = result.presolved and not one_based
    if result.status != Status.INFEASIBLE or is_worded:
        return result
    reason = quick_reason(problem, one_based)
    return replace(result, reason=reason.conclusion.sentence) if reason else result


def _argue(problem: Problem, progress: Progress) -> None:
    began, cpu_before = time.perf_counter(), time.process_time()
    reason = quick_reason(problem)
    if reason is None:
        return
    seconds = progress.seconds + time.perf_counter() - began
    cpu, peak = time.process_time() - cpu_before, 0.0
    with suppress(psutil.Error):
        child = psutil.Process(progress.pid)
        cpu, peak = cpu + processes.cpu_seconds(child), processes.peak_mb(child)
    result = RunResult(Status.INFEASIBLE, reason=reason.conclusion.sentence, presolved=True)
    raise _Argued(
        replace(result, seconds=seconds, solve_seconds=seconds, cpu_seconds=cpu, peak_mb=peak)
    )
