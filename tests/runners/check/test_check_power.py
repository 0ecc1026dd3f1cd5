"""The check catches each needed family of each built-in encoding, when that is dropped."""

import runpy
from pathlib import Path

import pytest

from models.catalog import choose_model
from runners._check.cases import PlantedCase
from runners._check.examination import examine
from runners._check.trial import Candidate, Result, Trial

ROOT = Path(__file__).resolve().parents[3]
POWER = runpy.run_path(str(ROOT / "results" / "check-power" / "benchmark.py"))


def telling_cases(candidate):
    """Those of the check that are quick, the likeliest first. The benchmark runs them all."""
    cases = []

    def collect(_, stage):
        cases.extend(stage)
        return [Trial(case, Result.RIGHT) for case in stage]

    examine(candidate, collect)
    planted = [case for case in cases if isinstance(case, PlantedCase)]
    small = [case for case in cases if not isinstance(case, PlantedCase)]
    pairs = [case for case in planted if case.plant == "pair" and case.closed]
    # A missing modulus shows only in long cycles.
    if "-mod-" in candidate.choice.text:
        return pairs
    graphs = [case for case in small if case.ask == "all" and not case.board]
    if candidate.choice.model.lists_slowly:
        return [case for case in reversed(graphs) if case.closed and not case.tours()] + pairs
    return [pairs[0], *graphs, *pairs[1:]]


@pytest.mark.parametrize("name", POWER["encodings"]())
def test_every_family_is_caught_or_known_to_be_redundant(name):
    needed = [model for model, reason in POWER["mutants"](name) if not reason]
    assert needed
    for model in needed:
        candidate = Candidate(choose_model(model))
        cases = telling_cases(candidate)
        trials = (candidate.try_case(case, candidate.known_tours(case)) for case in cases)
        found = next((trial for trial in trials if trial.fails), None)
        assert found and found.result is Result.ADMITS, model
