import shlex
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from models import InputError
from runners import check as check_command
from runners._check.cases import parse_case

FAULTY = Path(__file__).resolve().parents[3] / "docs" / "examples" / "faulty_encoding.py"

MODELS = """import os, time
from models import tour_model

calls = []

@tour_model
def dies(problem):
    if problem.n >= 3:
        os._exit(7)

@tour_model
def raises(problem):
    return problem.squares[0]

@tour_model
def hangs(problem):
    time.sleep(100 * (problem.n > 2))
    return [0] if problem.n == 1 and not problem.closed else None

@tour_model
def tires(problem):
    calls.append(1)
    return [0, 0] if len(calls) == 40 else None
"""


@pytest.fixture
def check(tmp_path, monkeypatch, capsys):
    """The command, in this process."""
    (tmp_path / "my models.py").write_text(MODELS, encoding="utf-8")
    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["check", *map(str, arguments)])
        return SimpleNamespace(returncode=check_command._main(), stdout=capsys.readouterr().out)

    return call


def printed_arguments(done):
    words = [word.strip("'\"") for word in shlex.split(done.stdout.splitlines()[-1], posix=False)]
    assert words[:3] == ["python", "-m", "runners.check"]
    return words[3:]


def test_the_faulty_example_is_shown_as_in_the_tutorial_and_reproduced(check, command):
    done = check(FAULTY)
    assert done.returncode == 1
    tutorial = (FAULTY.parents[1] / "own-encoding.md").read_text(encoding="utf-8")
    assert done.stdout.partition("To reproduce")[0] in tutorial
    again = command("check", *printed_arguments(done))
    assert (again.returncode, again.stdout) == (1, done.stdout)


def test_a_crash_is_a_counterexample(check):
    done = check("my models.py@dies", "--seed", "3")
    assert done.returncode == 1
    assert "a graph of 3 vertices" in done.stdout and "exit status 7" in done.stdout
    assert check(*printed_arguments(done)).stdout == done.stdout


def test_an_exception_is_shown_with_its_line(check):
    done = check("my models.py@raises")
    assert done.returncode == 1 and "my models.py, line 13: TypeError" in done.stdout


def test_a_hang_is_no_pass(check):
    done = check("my models.py@hangs", "--time-limit", "0.5")
    assert done.returncode == 3
    assert "undecided" in done.stdout and "2 met a limit" in done.stdout


def test_a_failure_that_needs_the_earlier_cases_prints_the_whole_check(check):
    done = check("my models.py@tires")
    assert done.returncode == 1 and printed_arguments(done) == ["my models.py@tires"]


def test_a_right_model_passes(check):
    done = check("warnsdorff", "--time-limit", "60")
    assert done.returncode == 0 and done.stdout.startswith("warnsdorff passes: ")
    assert "10 to 300 vertices" in done.stdout


@pytest.mark.parametrize(
    "text",
    [
        *("", "closed", "shut:n=3", "open:n=0", "open:n=3:edges=0-3", "open:n=3:ask=some"),
        *("open:n=3:board=2x2", "open:n=9999999999", "open:n=9:plant=pair", "open:n=3:n"),
    ],
)
def test_a_bad_case_is_bad_input(text):
    with pytest.raises(InputError, match="is not a case"):
        parse_case(text)
