"""An argument for "no tour" takes the place of a model's word, and ends a hopeless search."""

import pytest

from runners.api import solve

PLAIN = "backtracking:order=plain"


def test_an_argument_replaces_the_word_of_the_model():
    answer = solve("4", PLAIN, closed=True, presolve=False, one_based=True)
    assert answer.reason.startswith("the moves forced at 1,4 and 4,1 close a cycle")


def test_an_argument_ends_a_hopeless_search():
    answer = solve("4x100", PLAIN, closed=True, time_limit=30)
    assert answer.status == "infeasible"
    assert "leaves 101 pieces" in answer.reason
    assert answer.peak_mb > 0 and answer.seconds >= 0.5


@pytest.mark.parametrize(("size", "presolve"), [("4x100", False), ("30", True)])
def test_without_presolve_or_an_argument_the_search_goes_on(size, presolve):
    assert solve(size, PLAIN, closed=True, time_limit=0.9, presolve=presolve).status == "timeout"
