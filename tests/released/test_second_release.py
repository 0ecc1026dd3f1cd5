"""What 0.2.0 added to the interface, and what users keep from it."""

import csv
import json
from pathlib import Path

import pytest

import models
from runners import api
from tests.released.test_interface import flag_entries, option_entries
from tests.released.test_stored_files import outcomes, stored_runs

FIXTURES = Path(__file__).with_name("fixtures") / "0.2.0"
ADDED = json.loads((FIXTURES / "interface.json").read_text(encoding="utf-8"))


@pytest.fixture(autouse=True)
def in_its_folder(released, monkeypatch):
    monkeypatch.chdir("0.2.0")


def test_its_flags_options_and_names_are_there(run):
    for command, flags in ADDED["commands"].items():
        assert set(flags) <= set(flag_entries(run(command, "--help").stdout)), command
    for model, options in ADDED["models"].items():
        done = run("list", model)
        assert done.returncode == 0, done.stderr
        assert set(options) <= set(option_entries(done.stdout)), model
    assert set(ADDED["exported"]["models"]) <= set(models.__all__)
    assert set(ADDED["exported"]["runners.api"]) <= set(api.__all__)


@pytest.mark.parametrize("name", ["one-way", "directed-drat", "frontier"])
def test_a_certificate_holds(name, run):
    done = run("verify", f"certificates/{name}")
    assert done.returncode == 0, done.stdout + done.stderr


def test_its_report_is_written_again_with_every_run(run):
    def rows():
        keys = "problem", "label", "status", "value"
        with Path("results/report/runs.csv").open(encoding="utf-8", newline="") as table:
            return sorted([row[key] for key in keys] for row in csv.DictReader(table))

    before = rows()
    done = run("report", "results", "--out", "results/report")
    assert done.returncode == 0, done.stderr
    assert len(before) == 9
    assert rows() == before


def test_its_experiment_resumes_and_loses_nothing(run):
    old_runs = stored_runs("results")
    done = run("compare", "--experiment", "experiment.toml", "--out", "results")
    assert done.returncode == 0, done.stderr
    assert "1 certified" in done.stdout
    assert stored_runs("results")[: len(old_runs)] == old_runs
    assert outcomes(stored_runs("results")) == outcomes(old_runs)
