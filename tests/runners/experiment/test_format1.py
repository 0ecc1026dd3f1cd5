"""Every release must open what the first one wrote."""

from pathlib import Path

from runners._experiment.experiment import read_experiments
from runners._experiment.plan import Plan
from runners._store.request import row_key
from runners._store.store import read_store

FORMAT1 = Path(__file__).parents[2] / "released" / "fixtures" / "skips"


def test_the_runs_are_read(capsys):
    records = read_store(FORMAT1).select().records
    assert [(run.problem, run.label, run.status, run.skipped) for run in records] == [
        ("21x21 open from 1,1", "plain", "timeout", False),
        ("21x21 open from 1,1", "ties by roth", "found", False),
        ("22x22 open from 1,1", "plain", "timeout", True),
        ("22x22 open from 1,1", "ties by roth", "found", False),
        ("3x4 open from 3,1 to 3,2", "plain", "infeasible", False),
        ("3x4 open from 3,1 to 3,2", "ties by roth", "gave-up", False),
        ("3x3 closed from 1,3", "plain", "infeasible", False),
        ("3x3 closed from 1,3", "ties by roth", "gave-up", False),
    ]
    assert {(run.seed, run.time_limit, run.memory_limit) for run in records} == {(7, 1, 1000)}
    assert not capsys.readouterr().err


def test_the_experiment_file_still_asks_for_the_stored_problems():
    (experiment,) = read_experiments(str(FORMAT1 / "experiment.toml"))
    assert [experiment.options[name] for name in ("skip_after", "certify", "jobs")] == [1, True, 1]
    plan = Plan(experiment)
    attempts = read_store(FORMAT1).attempts.values()
    stored = {(row_key(run), run.label, run.seed) for (run,) in attempts}
    assert {(run.key.row, run.column.label, run.key.seed) for run in plan.runs()} == stored
