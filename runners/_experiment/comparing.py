"""A comparison from the experiment to the report, for the command and for `runners.api`."""

import hashlib
import math
from collections.abc import Callable, Collection, Sequence
from contextlib import ExitStack, closing, suppress
from copy import copy
from dataclasses import replace
from pathlib import Path

from models.catalog import built_in_models
from models.errors import InputError, unknown
from models.model.gc_pause import collector_paused
from models.model.solving import Status
from runners._experiment.archive import EXPERIMENT, Archive
from runners._experiment.campaign import Campaign, time_in_words
from runners._experiment.certifying import certify_infeasible, check_certificate_folders
from runners._experiment.experiment import Experiment
from runners._experiment.plan import Plan
from runners._experiment.workers import LocalWorkers, Workers
from runners._explain.explaining import explain_all, named_parts
from runners._isolation.isolator import Isolator
from runners._report.folder import check_report_folder, write_report
from runners._report.grid import MEASURED, TIME, Grid, find_metric
from runners._report.parts import Sections
from runners._run.options import COMPARISON_DEFAULTS, one_of
from runners._store.current_runs import Selection
from runners._store.record import Record
from runners._store.request import RunKey, column_key, row_key, without_prefix
from runners._store.store import Store, check_store_folder, new_folder, open_store
from runners._terminal.messages import counted, say

_MOST_EXPLAINED = 3


def run_comparison(
    experiments: Sequence[Experiment],
    out: Path | None,
    *,
    experiment: str | None = None,
    scheduler: str | None = None,
    retry: Collection[Status] = (),
    metric: str = "seconds",
    present: Callable[[Grid, str], None] | None = None,
    report: bool = False,
    show_progress: bool = False,
) -> tuple[Grid, str]:
    """Runs, certifies and judges. Whatever is in the way in `out` is raised before any run.

    The result is the table and its metric, which `present` gets before the report is written. With
    neither `out` nor a report, nothing is written.
    """
    plans = list(map(Plan, experiments))
    _check_metric(metric, plans)
    full = any(plan.options.get("full") for plan in plans)
    explained = next((plan for plan in reversed(plans) if plan.options.get("explain")), None)
    report = report or full or explained is not None
    with ExitStack() as stack:
        workers = [stack.enter_context(closing(_workers(plan, scheduler))) for plan in plans]
        if out is None and report:
            out = new_folder()
        archive = None
        if out is not None:
            check_store_folder(out)
            archive = Archive(out, plans, experiment)
            for plan in plans:
                check_certificate_folders(plan, out)
            if report and out.is_dir():
                more = named_parts(_MOST_EXPLAINED) if explained else []
                check_report_folder(out / "report", full, more)
        store = stack.enter_context(open_store(out))
        if show_progress:
            _announce(plans, out, archive)
        try:
            records = _carry_out(plans, workers, store, archive, retry, show_progress)
        except KeyboardInterrupt:
            if out is not None:
                say(f"The finished runs are kept. To go on, run this again with --out {out}")
            raise
        with collector_paused():
            selection = store.select()
            grid = Grid(store.judge(records), earlier=_earlier_of(records, selection))
            metric = _recorded_metric(metric, records)
            if present:
                present(grid, metric)
        if out is not None and report:
            whole = Grid(store.judge(selection.records), earlier=selection.earlier)
            if whole.verdict.exit_status and not grid.verdict.exit_status:
                say(f"warning: counting the other runs in {out}, some run is wrong or crashed")
            sections = _explanation(explained, show_progress) if explained else {}
            _write_report(whole, out, metric, full, sections)
    return grid, metric


def _carry_out(
    plans: Sequence[Plan],
    workers: Sequence[Workers],
    store: Store,
    archive: Archive | None,
    retry: Collection[Status],
    show_progress: bool,
) -> list[Record]:
    records: dict[RunKey, Record] = {}
    request_id = _request_id(plans, store)
    with store.unfinished(request_id):
        if archive:
            archive.write_copies()
        for plan, its_workers in zip(plans, workers, strict=True):
            request = replace(archive.request_of(plan) if archive else plan.request, id=request_id)
            store.add_request(request)
            if archive:
                archive.write_experiment(store.requests)
            campaign = Campaign(plan, store, retry, request_id)
            if show_progress and (stored := len(campaign.runs) - len(campaign.due)):
                say(f"{stored:,} already stored, {len(campaign.due):,} to run")
            made = campaign.carry_out(its_workers, show_progress)
            records |= {run.key: record for run, record in zip(campaign.runs, made, strict=True)}
        for plan in plans:
            certify_infeasible(plan, list(records.values()), store, show_progress)
    return list(records.values())


def _request_id(plans: Sequence[Plan], store: Store) -> str:
    """Only a command with an outside program that is not pinned needs one."""
    if not any(choice.program and not choice.pinned for plan in plans for choice in plan.choices):
        return ""
    asked = [
        (*map(row_key, r.rows), *map(column_key, r.columns), r.seeds, r.presolve, r.limits)
        for r in (plan.request for plan in plans)
    ]
    return store.request_id(hashlib.sha256(ascii(asked).encode()).hexdigest()[:12])


def _workers(plan: Plan, scheduler: str | None) -> Workers:
    jobs = plan.options.get("jobs")
    if scheduler is None:
        return LocalWorkers(jobs or 1)
    from runners._experiment.cluster import ClusterWorkers

    return ClusterWorkers(scheduler, jobs)


def statuses_in(lists: Sequence[str]) -> list[Status]:
    """Those of `--retry`."""
    kind = one_of("status in --retry", *Status)
    return [Status(kind.read(word.strip())) for text in lists for word in text.split(",")]


# Before the runs


def _check_metric(name: str, plans: Sequence[Plan]) -> None:
    """Refuses a `--metric` that no run can record. A user's own model may record any."""
    with suppress(InputError):
        find_metric(name, ())
        return
    declared = [each for model in built_in_models().values() for each in model.statistic_names]
    has_own_model = any(not choice.model.built_in for plan in plans for choice in plan.choices)
    if name.lower().replace("-", "_") not in declared and not has_own_model:
        raise unknown("metric", name, dict.fromkeys([*MEASURED, *declared]))


def _announce(plans: Sequence[Plan], out: Path | None, archive: Archive | None) -> None:
    say(_outline(plans) + ("" if out is None else f". Runs are stored in {out}"))
    if archive and archive.experiment.name != EXPERIMENT:
        say(f"{EXPERIMENT} there is your own, so {archive.experiment} repeats the folder")


def _outline(plans: Sequence[Plan]) -> str:
    products = []
    for plan in plans:
        factors = [counted(plan.problem_count, "problem"), counted(len(plan.choices), "model")]
        if len(plan.seeds) > 1:
            factors.append(counted(len(plan.seeds), "seed"))
        if plan.repeats > 1:
            factors.append(counted(plan.repeats, "repeat"))
        products.append(" x ".join(factors))
    return f"{counted(sum(plan.run_count for plan in plans), 'run')}: {' + '.join(products)}"


def dry_run(
    experiments: Sequence[Experiment], out: Path | None, retry: Collection[Status], metric: str
) -> str:
    """How many runs there are, and the longest that they can take. It writes nothing."""
    store = Store(out)
    plans = [Plan(experiment, only_count=not store.attempts) for experiment in experiments]
    _check_metric(metric, plans)
    stored = [_count_stored(plan, plans, store, retry) for plan in plans]
    lines = [_outline(plans)]
    if sum(stored):
        due = sum(plan.run_count for plan in plans) - sum(stored)
        lines[0] += f"; {sum(stored):,} already stored, {due:,} to run"
    for plan, its_stored in zip(plans, stored, strict=True):
        jobs, limit = plan.options.get("jobs") or 1, plan.limits.seconds or math.inf
        turns = math.ceil((plan.run_count - its_stored) / jobs)
        longest = turns * limit if turns else 0
        in_words = f" ({time_in_words(longest)})" if 120 <= longest < math.inf else ""
        lines.append(
            f"At most {longest:,.10g} s{in_words} of solving, "
            f"at {limit:g} s for each run and {counted(jobs, 'run')} at once."
        )
    return "\n".join(lines)


def _count_stored(
    plan: Plan, plans: Sequence[Plan], store: Store, retry: Collection[Status]
) -> int:
    """Only a problem whose title is in the store is worth the time that its digest takes."""
    titles = {title for _, title in (key.row for key in store.attempts)}
    known = copy(plan)
    known.problems = [row for row in plan.problems if without_prefix(row[0].problem) in titles]
    request_id = _request_id(plans, store) if store.was_interrupted else "new"
    campaign = Campaign(known, store, retry, request_id)
    return len(campaign.runs) - len(campaign.due)


# After the runs


def _recorded_metric(name: str, records: Sequence[Record]) -> str:
    """The metric's own name; or time, with a warning, if no run recorded it."""
    try:
        return find_metric(name, records).name
    except InputError as error:
        say(f"warning: no run recorded {name}, so the table shows times: {error}")
        return TIME.name


def _earlier_of(records: Sequence[Record], selection: Selection) -> dict[str, list[Record]]:
    """The runs of previous versions, on the problems and models of this command."""
    cells = {(run.label, run.problem_id) for run in records} if selection.earlier else set()
    return {
        label: kept
        for label, runs in selection.earlier.items()
        if (kept := [run for run in runs if (label, run.problem_id) in cells])
    }


def _explanation(plan: Plan, show_progress: bool) -> Sections:
    """On the smallest problems, where the strength of an encoding can be counted."""
    problems = sorted((problem for _, problem in plan.rows), key=lambda problem: problem.n)
    del problems[_MOST_EXPLAINED:]
    if show_progress:
        say(f"explaining {'; '.join(problem.title(plan.one_based) for problem in problems)}")
    seconds = max(plan.limits.seconds or 0, COMPARISON_DEFAULTS["time_limit"])
    limits = replace(plan.limits, seconds=seconds)
    with Isolator() as isolator:
        seed = plan.seeds[0]
        return explain_all(isolator, problems, plan.choices, limits, seed, plan.one_based).sections


@collector_paused()
def _write_report(grid: Grid, out: Path, metric: str, full: bool, explanation: Sections) -> None:
    try:
        path = write_report(grid, out / "report", metric, [out], full, explanation)
    except (InputError, OSError) as error:
        # It is too late for "bad input", which says that nothing was run.
        raise OSError(f"{error}. The runs are stored: python -m runners.report {out}") from None
    say(f"Report: {path}")
