import csv
import io
import signal
import subprocess
import sys
from collections import defaultdict

import numpy as np
import psutil
import pytest

from models import Problem
from models.catalog import DEFAULT_MODELS
from models.checker import find_fault
from models.errors import InputError
from runners import api
from runners import compare as compare_module
from runners._experiment import comparing
from runners._experiment.campaign import Meter
from runners._experiment.experiment import Experiment, Family
from runners._experiment.plan import Plan
from tests.oracle import board
from tests.watching import MISBEHAVING, is_gone, stored_lines, wait_until

CONTRACT_KEYS = {"format", "problem", "model", "repeat", "status", "seconds", "build_seconds"}
CONTRACT_KEYS |= {"solve_seconds", "cpu_seconds", "peak_mb"}


@pytest.fixture
def compare(tmp_path, monkeypatch):
    """The command in this process, without the report, which has its own tests."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(comparing, "_write_report", lambda *arguments: None)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["compare", *map(str, arguments)])
        return compare_module._main()

    return run


def test_six_models_and_a_report_under_spawn(command, tmp_path):
    done = command("compare", "3x4", env={"KNIGHTS_TOUR_START_METHOD": "spawn"})
    assert done.returncode == 0, done.stderr
    (out,) = (tmp_path / "results" / "runs").iterdir()
    lines = stored_lines(out)
    assert [line["model"] for line in lines] == list(DEFAULT_MODELS)
    assert all(line.keys() >= CONTRACT_KEYS for line in lines)
    assert all(find_fault(board("3x4"), np.array(line["tour"])) is None for line in lines[1:])
    assert max(map(len, done.stdout.splitlines())) <= 100
    assert (out / "report" / "report.md").is_file()
    assert "report.md" in done.stderr
    assert "\r" not in done.stderr


def test_a_report_that_cannot_be_written_is_no_bad_input(tmp_path, monkeypatch):
    def fail(*arguments, **keywords):
        raise InputError("a file came in the way")

    monkeypatch.setattr(comparing, "write_report", fail)
    with pytest.raises(OSError, match="The runs are stored"):
        api.compare(5, "warnsdorff", out=tmp_path, report=True)
    assert len(stored_lines(tmp_path)) == 1


def test_the_default_problems_teach_what_they_should_in_every_repeat():
    """A budget of nodes stands for the time limit, and is the same everywhere."""
    models = ["warnsdorff", "backtracking:max-nodes=40000", "sat-cuts"]
    statuses = defaultdict(list)
    for run in api.compare(models=models, time_limit=60).runs:
        statuses[run["problem"]].append(run["status"])
    assert statuses == {
        "5x5 open": ["found", "found", "found"] * 3,
        "8x8 open from 4,5": ["gave-up", "found", "found"] * 3,
        "4x10 open from 0,0": ["gave-up", "gave-up", "found"] * 3,
        "4x4 open": ["gave-up", "infeasible", "infeasible"] * 3,
        "16x18 closed": ["gave-up", "gave-up", "found"] * 3,
    }


@pytest.mark.parametrize("liar", ["denies", "walks", "dies"])
def test_a_liar_or_a_crash_is_named_and_costs_that_run_alone(compare, tmp_path, capsys, liar):
    assert compare("5", "--models", f"{MISBEHAVING}@{liar},backtracking", "--out", "o") == 1
    assert liar in capsys.readouterr().out.partition("Verdict")[2]
    assert stored_lines(tmp_path / "o")[1]["status"] == "found"


def test_a_stored_tour_refutes_whatever_the_command_asks_for(compare, capsys):
    assert compare("5", "--models", "backtracking", "--out", "o") == 0
    assert compare("5", "--models", f"{MISBEHAVING}@denies", "--out", "o") == 1
    assert "backtracking found a tour" in capsys.readouterr().out


def test_a_lone_infeasible_is_unconfirmed(compare, capsys):
    models = f"{MISBEHAVING}@denies,{MISBEHAVING}@hangs"
    assert compare("5", "--models", models, "--time-limit", "0.2", "--no-certify") == 0
    assert "unconfirmed" in capsys.readouterr().out


def test_csv_stays_valid_when_a_model_prints(compare, capfd):
    compare("5", "--models", f"{MISBEHAVING}@chatters", "--format", "csv")
    printed = capfd.readouterr()
    assert len({len(row) for row in csv.reader(io.StringIO(printed.out))}) == 1
    assert "chatter\n" in printed.err
    assert "Verdict" in printed.err


def test_an_own_model_may_record_any_metric(compare, capsys):
    assert compare("5", "--models", f"{MISBEHAVING}@chatters", "--metric", "cuts") == 0
    assert "no run recorded cuts" in capsys.readouterr().err


def test_jobs_run_at_once_with_the_same_starts(compare, tmp_path):
    compare(
        "5",
        "--models",
        "warnsdorff,backtracking:max-nodes=99",
        "--random-starts",
        3,
        "--jobs",
        2,
        "--out",
        "o",
    )
    lines = stored_lines(tmp_path / "o")
    assert len({(line["problem"], line["model"]) for line in lines}) == len(lines) == 6
    assert len({line["problem"] for line in lines}) == 3
    assert {line["jobs"] for line in lines} == {2}


def test_a_tour_from_the_search_for_a_certificate_is_exit_status_1(compare):
    assert compare("3x4", "--models", f"{MISBEHAVING}@denies") == 1


@pytest.mark.parametrize(
    ("arguments", "words"),
    [("", "3 repeats"), ("--repeats 2", "2 repeats"), ("8", "6 runs"), ("--closed", "at 10 s")],
)
def test_only_the_default_problems_have_their_own_repeats_and_limit(
    compare, capsys, arguments, words
):
    compare("--dry-run", *arguments.split())
    assert words in capsys.readouterr().out


def test_a_dry_run_digests_only_the_problems_that_may_be_stored(compare, capsys, monkeypatch):
    compare("5", "--models", "warnsdorff", "--out", "o")
    digested, digest = [], Problem.digest
    monkeypatch.setattr(Problem, "digest", lambda self: digested.append(self.n) or digest(self))
    compare("5..2000", "--models", "warnsdorff", "--dry-run", "--out", "o")
    assert "1,996 runs: 1,996 problems x 1 model; 1 already stored" in capsys.readouterr().out
    assert digested == [25]


def test_a_dry_run_counts_a_long_series_without_building_it(compare, capsys, monkeypatch):
    monkeypatch.setattr("runners._experiment.plan.load_problems", None)
    compare("5..2000", "holey:500x500:seed=1..100", "--random-starts", 2, "--dry-run")
    assert "4,192 problems" in capsys.readouterr().out


@pytest.mark.parametrize("name", ["time", "peak-mb", "Nodes", "conflicts", "clauses", "branches"])
def test_a_metric_that_a_model_declares_is_accepted(compare, name):
    assert compare("8", "--metric", name, "--dry-run") == 0


def test_a_dry_run_writes_nothing_and_flags_override_the_file(compare, tmp_path, capsys):
    (tmp_path / "e.toml").write_text('repeats = 2\ntime-limit = 9\n[[family]]\nproblems = ["5..7"]')
    assert compare("--experiment", "e.toml", "--dry-run", "--time-limit", 3, "--out", "o") == 0
    printed = capsys.readouterr().out
    assert "36 runs" in printed
    assert "108 s" in printed
    assert [path.name for path in tmp_path.iterdir()] == ["e.toml"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("0x8", "no squares"),
        ("999999x999999", "too large"),
        ("8 --start 9,9", "off the 8x8 board"),
        ("8 --models sat-lzy", "did you mean 'sat-lazy'"),
        ("8 --models warnsdorff:tei=roth", "did you mean 'tie'"),
        ("8 --time-limit nan", "not a number above 0"),
        ("8 --memory-limit=-1", "not a number above 0"),
        ("8 --repeats 0", "1 or more"),
        ("8 --repeat 2", "did you mean --repeats"),
        ("8 --format markdwn", "did you mean 'markdown'"),
        ("8 --metric conflcts", "did you mean 'conflicts'"),
        ("8 --retry timout", "did you mean 'timeout'"),
        ("8 --start a1 --all-starts", "cannot both"),
        ("8 --random-starts 2 --all-starts", "cannot both"),
        ("5..2000 --all-starts", "limit is 1,000,000"),
        ("5..2000 --start 9,9 --dry-run", "off the 5x5 board"),
        ("5..2000 --repeats 100", "limit is 1,000,000"),
        ("8 --out file", "it is a file"),
        ("8 --out file/below", "cannot store runs"),
        ("8 --experiment file", "go in the file"),
        ("--experiment missing.toml", "missing.toml"),
        ("e.toml", "did you mean --experiment"),
    ],
)
def test_bad_input_is_named_before_any_run(compare, tmp_path, arguments, words):
    (tmp_path / "file").write_text("precious")
    with pytest.raises(InputError, match=words):
        compare(*arguments.split())
    assert [path.read_text() for path in tmp_path.iterdir()] == ["precious"]


@pytest.mark.parametrize(
    ("ending", "method"),
    [("interrupt", ""), ("kill", ""), ("interrupt", "spawn"), ("kill", "spawn")],
)
def test_an_ended_command_keeps_its_runs_and_leaves_no_process(launch, tmp_path, ending, method):
    if ending == "interrupt" and sys.platform == "win32":
        pytest.skip("Windows cannot send Ctrl-C to one process")
    models = f"warnsdorff,{MISBEHAVING}@hangs:note=pids"
    arguments = ("5", "--models", models, "--time-limit", 600, "--out", "o")
    env = {"KNIGHTS_TOUR_START_METHOD": method}
    parent = launch("runners.compare", *arguments, env=env, stderr=subprocess.PIPE)
    wait_until((tmp_path / "pids").exists)
    family = parent.children(recursive=True)
    assert {psutil.Process(int(p)) for p in (tmp_path / "pids").read_text().split()} < set(family)
    if ending == "kill":
        parent.kill()
    else:
        parent.send_signal(signal.SIGINT)
        message = parent.communicate(timeout=30)[1]
        assert parent.returncode == 130
        assert "--out o" in message
        assert "Traceback" not in message
    wait_until(lambda: all(map(is_gone, family)), 20)
    assert [line["model"] for line in stored_lines(tmp_path / "o")] == ["warnsdorff"]


def test_time_left_charges_each_model_its_own_mean():
    runs = list(Plan(Experiment((Family(("3..5",)),), ("warnsdorff", "backtracking"))).runs())
    meter = Meter(runs, shown=False)
    for run, seconds in zip(runs, [1, 10, 1], strict=False):
        meter.ended(run, seconds)
    assert meter.seconds_left(slots=1) == 1 + 10 + 10
