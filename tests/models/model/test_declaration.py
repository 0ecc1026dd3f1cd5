"""What a model declares: its engine, its statistics and its outside program."""

import sys

import pytest

from models import InputError, tour_model
from models.catalog import choose_declared, choose_model, choose_models, split_models
from models.model.run import Run
from models.model.solving import solve
from models.model.version import local_modules
from tests.oracle import board

CHOICES = choose_models(["all"])


@pytest.mark.parametrize("choice", CHOICES, ids=lambda choice: choice.label)
def test_a_built_in_model_declares_its_statistics_and_whose_word_it_gives(choice):
    run = Run()
    run.introduce(choice.engine, choice.model.exact, choice.model.uses_sat)
    outcome = solve(board("3x4", closed=True), choice, run)
    figures = {name for name, value in run.statistics.items() if not isinstance(value, str)}
    assert figures <= set(choice.model.statistic_names)
    assert run.account.engine or outcome.status != "infeasible"


@tour_model
def outside(problem, command="", depth=1):
    pass


def test_an_outside_program_is_known_by_its_file_or_by_its_version(tmp_path):
    program = tmp_path / "rival"
    program.touch(0o755)

    def choose(**typed):
        choice = choose_declared(outside, {"command": str(program), **typed})
        return choice.pinned, choice.program_version, choice.version

    loose, pinned = choose(), choose(version="2.1")
    assert (loose[:2], pinned[:2]) == ((False, "rival sha256:e3b0c44298fc"), (True, "2.1"))
    program.write_text("rebuilt")
    assert choose()[2] != loose[2] and choose(version="2.1") == pinned != choose(version="2.2")


@pytest.mark.parametrize(
    ("model", "cause"), [("sat-crt:version=1", "needs command="), ("tiles:version=1", "unknown")]
)
def test_a_version_needs_a_program(model, cause):
    with pytest.raises(InputError, match=cause):
        choose_model(model)


@pytest.mark.parametrize(
    "models",
    [
        ["auto", "program:command=./k {row},{column}", "tiles"],
        ["program:command=./k --moves=1,2:label=k", "mine.py@a:x=1", "../b.py"],
        ["program:command=sh -c 'a,b':input={rows},{columns}", "sat-cutz"],
    ],
)
def test_a_comma_in_a_command_does_not_end_the_model(models):
    assert split_models(",".join(models)) == models


def test_two_files_each_get_their_own_helper(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    for age in ("old", "new"):
        (tmp_path / age).mkdir()
        (tmp_path / age / "own_helper.py").write_text(f"AGE = {age!r}")
        (tmp_path / age / "mine.py").write_text(
            "from models import *\nfrom own_helper import AGE\n@tour_model\ndef f(p): return AGE"
        )
        assert choose_model(str(tmp_path / age / "mine.py")).model(None) == age
        assert local_modules(tmp_path / age / "mine.py") == [tmp_path / age / "own_helper.py"]
