"""The released commands, flags, models, options and Python names are all still there."""

import inspect
import json
import re
from pathlib import Path

import pytest

import models
from models import Positions, Problem, cnf_model, cpsat_model, tour_model
from runners import api

RELEASED = json.loads(
    (Path(__file__).with_name("fixtures") / "interface.json").read_text(encoding="utf-8")
)


def words(text):
    return set(re.findall(r"[\w-]+", text))


def flag_entries(help_text):
    """For each flag, the words of its entry in `--help`."""
    entries = re.findall(r"^  (-.*?)(?:  |$)(.*(?:\n {3,}.*)*)", help_text, re.MULTILINE)
    return {
        flag: words(f"{head} {body}")
        for head, body in entries
        for flag in re.findall(r"--[\w-]+", head)
    }


def option_entries(listing):
    """For each option of the one model in `runners.list`, the words of its entry."""
    entries = re.findall(r"^ {4}([\w-]+)=(.*(?:\n {5,}.*)*)", listing, re.MULTILINE)
    return {option: words(body) for option, body in entries}


def lost(released, today):
    """The released names, or choices of them, that `today` lacks."""
    return [
        *(name for name in released if name not in today),
        *(f"{name}={c}" for name in today for c in released.get(name, ()) if c not in today[name]),
    ]


def find(name):
    first, *rest = name.split(".")
    found = getattr(api if first in api.__all__ else models, first)
    return getattr(found, *rest) if rest else found


@pytest.mark.parametrize("name", RELEASED["commands"])
def test_a_command_has_its_flags(name, run):
    assert not lost(RELEASED["commands"][name], flag_entries(run(name, "--help").stdout))


@pytest.mark.parametrize("name", RELEASED["models"])
def test_a_model_has_its_options(name, run):
    done = run("list", name)
    assert done.returncode == 0, done.stderr
    assert not lost(RELEASED["models"][name], option_entries(done.stdout))


def test_the_public_names_are_exported():
    assert set(RELEASED["exported"]["models"]) <= set(models.__all__)
    assert set(RELEASED["exported"]["runners.api"]) <= set(api.__all__)
    assert issubclass(models.InputError, ValueError)


@pytest.mark.parametrize("name", RELEASED["signatures"])
def test_a_released_call_means_the_same(name):
    released, signature = RELEASED["signatures"][name], inspect.signature(find(name))
    today = signature.parameters
    by_position = [p.name for p in today.values() if p.kind <= p.POSITIONAL_OR_KEYWORD]
    assert by_position[: len(released["positional"])] == released["positional"]
    for parameter, default in released["defaults"].items():
        now = json.loads(json.dumps(today[parameter].default))
        if parameter == "models":
            # The default is the default table, whose changes the changelog names.
            assert set(default) - set(now) <= {"sat-lazy"}
        else:
            assert now == default, parameter
    signature.bind(*(p for p in released["positional"] if p not in released["defaults"]))
    signature.bind_partial(**dict.fromkeys(released["keywords"]))


def test_results_have_their_members():
    comparison = api.compare(5, "warnsdorff")
    for result in api.solve(5, "warnsdorff"), api.count("3x4", "backtracking"), comparison:
        assert set(RELEASED["members"][type(result).__name__]) <= set(dir(result))
    assert set(RELEASED["run keys"]) <= set(comparison.runs[0])
    for style in ("text", "markdown", "latex", "csv"):
        assert "warnsdorff" in comparison.table(format=style)


def test_models_are_declared_as_before_and_get_the_same_members():
    members = RELEASED["members"]
    traits = {"exact": True, "given_steps": False, "imports": ["json"], "validate": lambda _: None}

    def hold(**objects):
        for kind, value in objects.items():
            for member in members[kind]:
                getattr(value, member)

    @cnf_model(name="one", takes="graph", defaults={"solver": "glucose4"}, lazy=True, **traits)
    def in_cnf(cnf, graph, run):
        edges, arcs = cnf.cycle_edges(graph), cnf.successor_arcs(graph)
        positions = Positions(graph.n, {(0, 0): cnf.variable()})
        hold(Formula=cnf, Graph=graph, Run=run, Edges=edges, Arcs=arcs, Positions=positions)
        return edges

    @cpsat_model(name="two", takes="graph", defaults={"workers": 1}, **traits)
    def in_cpsat(cp, graph):
        hold(CpSat=cp)
        return cp.successor_arcs(graph)

    @tour_model(name="three", takes="problem", **traits)
    def as_function(problem):
        hold(Problem=problem)
        return [0, 1, 2]

    asked = {"closed": True, "start": 0, "end": 2, "required_edges": [(0, 1)], "given_steps": {}}
    Problem.from_edges(3, [(0, 1), (1, 2), (0, 2)], name="asked", **asked)
    triangle = Problem.from_edges(3, [(0, 1), (1, 2), (0, 2)], closed=True)
    runs = api.compare(triangle, [in_cnf, in_cpsat, as_function], time_limit=60).runs
    assert [run["status"] for run in runs] == ["found"] * 3, [run["reason"] for run in runs]
