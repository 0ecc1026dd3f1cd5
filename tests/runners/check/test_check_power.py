"""The check catches each needed family of each built-in encoding, when that is dropped."""

import runpy
from pathlib import Path

import pytest

from models._catalog import choose_model
from runners._check.batches import findings_of
from runners._check.examination import examine
from runners._check.trial import Candidate, Finding, Result

ROOT = Path(__file__).resolve().parents[3]
POWER = runpy.run_path(str(ROOT / "results" / "check-power" / "benchmark.py"))


def graphs_only(candidate, cases):
    """Without its family, an encoding may search a board for long, and here nothing can stop it."""
    if getattr(cases[0], "board", None):
        return [Finding(case, Result.NOT_TRIED) for case in cases]
    return list(findings_of(candidate, [(case, candidate.known_tours(case)) for case in cases]))


@pytest.mark.parametrize("name", POWER["encodings"]())
def test_every_family_is_caught_or_known_to_be_redundant(name):
    needed = [(model, family) for model, family, reason in POWER["mutants"](name) if not reason]
    assert needed
    for model, family in needed:
        found = examine(Candidate(choose_model(model), 0, (family,)), graphs_only).counterexample
        assert found and found.result is Result.ADMITS, (model, family)
