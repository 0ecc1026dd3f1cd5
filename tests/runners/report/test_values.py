import pytest

from runners._isolation.messages import Limits
from runners._report.plots import progress_plot
from runners._report.prose import verdict_sentences
from runners._report.tables import value_table
from runners._store.agreement import judge
from runners._store.current_runs import under_limits
from tests.runners.report.made_up_runs import grid, run


def reaching(model, value, bound, objective="turns", **fields):
    outcome = 4.0 if value == bound else "timeout"
    history = ((0.5, 60), (3.0, value))
    return run(
        "p",
        model,
        outcome,
        objective=objective,
        value=value,
        bound=bound,
        history=history,
        **fields,
    )


@pytest.mark.parametrize(
    ("objective", "theirs", "ours", "is_wrong"),
    [
        ("turns", (46, 46), (45, 40), True),
        ("turns", (50, 46), (45, None), True),
        ("turns", (50, 45), (45, 45), False),
        ("moves", (34, 34), (35, 40), True),
        ("moves", (30, 35), (35, 40), False),
    ],
)
def test_a_checked_value_refutes_a_bound_that_it_beats(objective, theirs, ours, is_wrong):
    claim, evidence = reaching("a", *theirs, objective), reaching("b", *ours, objective)
    verdict = judge([claim, evidence])
    assert verdict.faulty == [claim] * is_wrong == judge([claim], (), [evidence]).faulty
    if is_wrong:
        assert f"but b found one with {ours[0]}" in verdict.reason(claim)
        assert verdict.findings["p"].bound == ours[1]


def test_a_tour_that_is_not_proved_best_still_refutes_infeasible():
    claim = run("p", "a", "infeasible", objective="turns")
    assert judge([claim, reaching("b", 50, 40)]).faulty == [claim]


def test_value_bound_and_gap_are_those_of_one_repeat():
    records = [
        reaching("a", *pair, repeat=n) for n, pair in enumerate([(46, 30), (50, 40), (52, 44)])
    ]
    runs = grid([*records, reaching("b", 45, 41)])
    a, b = value_table(runs).rows
    assert [cell.whole for cell in a[2:]] == ["50", "40", "20.0%", "3.00", "timeout"]
    assert b[2].whole == "45 (best)"
    assert "No tour was proved best for p." in verdict_sentences(runs)
    (panel,) = progress_plot(runs).panels
    assert panel.series[0].points == [(0.5, 60), (3.0, 50), (10.0, 50)]
    assert panel.guides[0].start[1] == 44


def test_a_lower_limit_keeps_only_what_was_found_by_then():
    cut = under_limits(reaching("a", 45, 45), Limits(2.0, 1000.0))
    assert (cut.status, cut.value, cut.bound, cut.history) == ("timeout", 60, None, ((0.5, 60),))
