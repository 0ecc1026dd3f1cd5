"""`compare` seeks a certificate wherever "no tour" stands."""

import pytest

from models.model.solving import Status
from runners import api
from runners._experiment import certifying
from runners._store.record import Certification
from tests.watching import MISBEHAVING, stored_lines


def test_each_problem_without_a_tour_is_certified_once(out):
    for _ in range(2):
        assert "1 certified" in str(api.compare(["3x3", "3x4"], "backtracking", repeats=2, out=out))
    (line,) = stored_lines(out, "certificates.jsonl")
    assert line["problem"] == "3x3 open"
    assert api.verify(out / line["folder"]).legal


def test_it_needs_no_folder_and_can_be_turned_off(out):
    assert "1 certified" in str(api.compare("4x4", "backtracking"))
    assert "certified" not in str(api.compare("4x4", "backtracking", certify=False))
    assert list(out.parent.iterdir()) == []


def test_a_tour_that_the_attempt_finds_is_a_conflict_that_lasts(out):
    for limit in (30, 60):
        result = api.compare("3x4", f"{MISBEHAVING}@denies", out=out, time_limit=limit)
        assert not result.agreed and "CONFLICT" in str(result)
    assert len(stored_lines(out, "certificates.jsonl")) == 1
    assert not api.load(out).agreed


@pytest.fixture
def attempts(workers, monkeypatch):
    """Every model says "no tour", and only 5x5 gets a certificate."""
    made = []

    def attempt(isolator, problem, folder, limits, one_based):
        made.append((problem.n, limits.seconds))
        folder.mkdir(parents=True, exist_ok=True)
        return Certification(problem.digest(), problem.n == 25, "pretended", None)

    workers.status = Status.INFEASIBLE
    monkeypatch.setattr(certifying, "certify", attempt)
    return made


def test_three_failures_in_a_row_end_the_attempts_unless_all_are_asked_for(attempts, out, capsys):
    def compare(**options):
        attempts.clear()
        api.compare(["10", "3..9"], "backtracking", out=out, **{"time_limit": 200} | options)
        return [size for size, _ in attempts]

    assert compare() == [9, 16, 25, 36, 49, 64]
    assert {limit for _, limit in attempts} == {200}
    assert "2 more problems" in capsys.readouterr().err
    assert compare() == []
    assert compare(certify=True) == [81, 100]
    assert compare(time_limit=300) == [9, 16, 36, 49, 64]
