import inspect
from dataclasses import fields

import numpy as np
import pytest

from models.errors import InputError
from models.formats.loading import ProblemOptions
from runners import api, compare
from runners._experiment.experiment import read_experiments
from runners._run.options import (
    POSITIVE,
    SWITCH,
    CompareKeywords,
    ProblemKeywords,
    StartKeywords,
    options_in,
    whole,
)


@pytest.mark.parametrize("name", options_in(CompareKeywords))
def test_an_option_has_one_name_everywhere(name, tmp_path):
    key = name.replace("_", "-")
    assert name in inspect.signature(api.compare).parameters
    assert f"--{key}" in compare._parser().format_help()
    in_family = name in options_in(ProblemKeywords, StartKeywords) and name != "one_based"
    (tmp_path / "e.toml").write_text("[[family]]\n" * in_family + f"{key} = 1979-05-27")
    with pytest.raises(InputError, match=f"'{key}' must be"):
        read_experiments(str(tmp_path / "e.toml"))


def test_the_function_takes_every_option_of_the_command():
    flags = {action.dest for action in compare._parser()._actions} - {"help"}
    assert set(inspect.signature(api.compare).parameters) == flags | {"report"}


def test_each_option_of_a_problem_is_declared():
    names = {field.name for field in fields(ProblemOptions)}
    assert names | {"minimize"} == set(options_in(ProblemKeywords))


@pytest.mark.parametrize(
    ("kind", "given", "value"),
    [
        (POSITIVE, ".5", 0.5),
        (POSITIVE, np.int64(2), 2.0),
        (whole(0), "007", 7),
        (whole(0), np.int32(7), 7),
        (SWITCH, np.True_, True),
    ],
)
def test_values_as_people_give_them(kind, given, value):
    assert repr(kind.read(given)) == repr(value)


@pytest.mark.parametrize(
    ("kind", "given"),
    [
        (POSITIVE, "inf"),
        (POSITIVE, True),
        (POSITIVE, 10**400),
        (whole(0), 2.5),
        (whole(0), None),
        (whole(0, 9), 10),
    ],
)
def test_values_of_another_kind(kind, given):
    with pytest.raises(InputError, match=kind.words):
        kind.read(given)
