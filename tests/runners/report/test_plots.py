import math

import pytest

from runners._report.contents import report_figures
from runners._report.grid import TIME, Metric
from runners._report.plots import Medians, log_ticks, plots, scaling_plot
from tests.runners.report.made_up_runs import grid, run


def test_sizes_typed_one_by_one_join_the_curve_of_a_range():
    typed = {5: "5..6", 6: "5..6", 20: "20", 50: "50x50"}
    records = [
        run(f"{n}x{n} open", "a", n, family=text, vertices=n * n) for n, text in typed.items()
    ]
    records += [run(f"{n}x{n} closed", "a", family="6..8:2", vertices=n * n) for n in (6, 8)]
    plot = scaling_plot(Medians(grid(records), TIME))
    assert {p.title: len(p.series[0].points) for p in plot.panels} == {"open": 4, "closed": 2}
    assert "left out" not in plot.caption


@pytest.mark.parametrize(
    ("low", "high", "room", "ticks"),
    [
        (6250, 16300, 34, [7000, 10_000]),
        (6250, 160_000, 34, [10_000, 30_000, 100_000]),
        (10, 1.6e6, 34, [10, 1000, 100_000]),
        (0.007, 0.8, math.inf, [0.01, 0.02, 0.05, 0.1, 0.2, 0.5]),
    ],
)
def test_an_axis_has_two_ticks_or_more_and_they_do_not_collide(low, high, room, ticks):
    assert list(log_ticks(low, high, room)) == pytest.approx(ticks)


def test_a_solved_run_without_the_metric_is_not_drawn_as_unsolved():
    records = [run("p", "a", statistics={"clauses": 9}), run("q", "a"), run("r", "a", "timeout")]
    (medians,) = Medians(grid(records), Metric("clauses")).of.values()
    assert {row.title: value for row, value in medians.items()} == {"p": 9, "r": math.inf}


@pytest.mark.parametrize(("limit", "drawn"), [(10.0, True), (1e308, False)])
def test_a_far_limit_is_left_off_and_the_panels_share_a_scale(limit, drawn):
    outcomes = {("x", 9): 1.0, ("x", 16): "gave-up", ("y", 9): 1.0, ("y", 16): 2.0}
    records = [
        run(f"{family}{n}", "a", outcome, family=family, vertices=n, time_limit=limit)
        for (family, n), outcome in outcomes.items()
    ]
    plot = scaling_plot(Medians(grid(records), TIME))
    left, right = plot.panels
    assert left.y == right.y
    assert ("time limit" in plot.caption) == bool(left.guides) == drawn


def searches(budgeted, vertices=lambda start: 64):
    """Plain search reaches these numbers of nodes, and the other always needs 64."""
    records = []
    for start, (status, nodes) in enumerate(budgeted):
        fields = {"vertices": vertices(start), "options": {"max-nodes": "3000"}}
        records.append(run(f"p{start}", "plain", status, statistics={"nodes": nodes}, **fields))
        records.append(run(f"p{start}", "ordered", statistics={"nodes": 64}, **fields))
    return grid(records)


def test_a_search_that_used_up_its_budget_is_drawn_at_the_budget_and_marked():
    ends = [("found", 500), ("gave-up", 3000), ("gave-up", 40), ("timeout", 900)]
    drawn = list(plots(searches(ends, vertices=lambda start: start + 1), Metric("nodes"), None))
    marks = {p.name: [s.points for s in p.panels[0].series if s.stopped] for p in drawn}
    assert marks == {"cactus": [[(2, 3000)]], "scaling": [[(2, 3000)]], "scatter": [[(3000, 64)]]}
    for plot in drawn:
        assert "budget of 3,000 nodes" in plot.caption
        assert any("budget used up" in series.name for series in plot.key)
        assert "nodes" in plot.panels[0].y.label


@pytest.mark.parametrize(
    ("ends", "names"),
    [
        ([("found", 500), ("found", 900)], ["cactus", "scatter"]),
        ([("found", 500)], []),
        ([("found", 64), ("found", 64)], []),
    ],
)
def test_a_plot_that_would_say_nothing_is_left_out(ends, names):
    assert [plot.name for plot in plots(searches(ends), Metric("nodes"), None)] == names


def test_plots_come_as_matplotlib_figures():
    figures = report_figures(searches([("found", 500), ("gave-up", 3000)]), "nodes")
    assert figures["cactus"].axes[0].get_ylabel() == "nodes"
