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


def quick_batch(candidate, cases):
    """Only the cases that are quick and tell most. The benchmark runs them all."""
    for case in cases:
        if isinstance(case, PlantedCase):
            wanted = case.plant == "pair" and case.closed
        else:
            # A missing modulus shows only in long cycles.
            wanted = case.ask == "all" and not case.board and "-mod-" not in candidate.choice.text
            if wanted and candidate.choice.model.lists_slowly:
                wanted = case.closed and not case.tours()
        if wanted and (trial := candidate.try_case(case, candidate.known_tours(case))).fails:
            return [trial]
    return [Trial(case, Result.RIGHT) for case in cases]


@pytest.mark.parametrize("name", POWER["encodings"]())
def test_every_family_is_caught_or_known_to_be_redundant(name):
    needed = [model for model, reason in POWER["mutants"](name) if not reason]
    assert needed
    for model in needed:
        found = examine(Candidate(choose_model(model)), quick_batch).counterexample
        assert found and found.result is Result.ADMITS, model
