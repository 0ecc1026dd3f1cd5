import itertools
import math
from dataclasses import replace

import pytest
from scipy.stats import mannwhitneyu, ttest_rel

from runners._report.estimates import beats
from runners._report.grid import TIME, Metric
from runners._report.rankings import group_table, ranking_tables
from runners._report.selection import find_baseline
from runners._report.tables import comparison_table, resource_tables
from tests.runners.report.made_up_runs import by_name, grid, repeats, run


def rankings(records, metric=TIME, baseline=None):
    results = grid(records)
    tables = ranking_tables(results, metric, find_baseline(results, baseline, metric))
    return {table.name: by_name(table) for table in tables if table}


def test_an_unsolved_run_is_infinite_in_the_median():
    records = repeats("p", "a", [1.0, 2.0, 3.0, "timeout", "timeout"])
    records += repeats("p", "b", [1.0, 2.0, "memout", "timeout", "timeout"])
    records += repeats("p", "c", [1.0, "timeout"])
    row = by_name(comparison_table(grid(records), TIME, with_ranges=True))["p"]
    cells = [row[model].whole for model in "abc"]
    assert cells == ["3.00 [1.00–∞] 3/5", "timeout 2/5", "timeout 1/2"]


@pytest.mark.parametrize(("second", "marked"), [([1.1, 1.3, 1.7], []), ([1.7, 3.0, 3.1], ["best"])])
def test_five_repeats_may_overlap_a_little_and_still_be_beaten(second, marked):
    records = repeats("p", "best", [1.0, 1.2, 1.4, 1.6, 1.8])
    records += repeats("p", "second", [*second, 3.2, 3.3]) + repeats("p", "slow", [9.0] * 5)
    row = by_name(comparison_table(grid(records), TIME))["p"]
    assert [model for model, cell in row.items() if cell.best] == marked


def test_the_rank_test_is_the_exact_one_for_five_repeats():
    for best in itertools.combinations(range(10), 5):
        other = [value for value in range(10) if value not in best]
        if best[2] < other[2]:
            tied = mannwhitneyu(best, other, method="exact").pvalue >= 0.05
            assert beats(list(best), other, Metric("nodes")) != tied


def test_the_ranking_against_figures_worked_by_hand():
    records = [run("p", "a", 8.0), run("q", "a", 2.0), run("r", "a", "timeout")]
    records += [run("p", "b", 1.0), run("q", "b", 4.0), run("r", "b", "infeasible", seconds=4.0)]
    records.append(run("p", "h", 0.1, exact=False))
    tables = rankings(records)
    everything = tables["ranking"]
    assert list(everything) == ["b", "a", "virtual best"]
    figures = [[row[h].value for h in ("solved", "PAR-2 (s)", "n")] for row in everything.values()]
    assert figures == [[3, 3.0, 2], [2, 10.0, 2], [3, pytest.approx(7 / 3), 2]]
    assert everything["b"]["speed-up"].value == pytest.approx(math.sqrt(8 * 0.5))
    assert everything["b"]["95% interval"].text == everything["b"]["p"].text == "n/a"
    assert tables["ranking-tour"]["a"]["PAR-2 (s)"].value == 5.0
    assert tables["ranking-no-tour"]["a"]["solved"].value == 0
    assert rankings(records, baseline="b")["ranking"]["a"]["speed-up"].value == pytest.approx(0.5)


def test_a_model_that_always_says_infeasible_wins_nothing():
    records = [run(problem, "liar", "infeasible", seconds=0.01) for problem in "pq"]
    records += [run("p", "a", 3.0), run("q", "a", "infeasible", seconds=5.0)]
    tables = rankings(records)
    assert tables["ranking-tour"]["liar"]["solved"].value == 0
    assert list(tables["ranking-no-tour"]) == ["a", "liar", "virtual best"]
    assert tables["ranking-no-tour"]["virtual best"]["PAR-2 (s)"].value == 5.0
    twice = [*records, *(replace(record, repeat=1) for record in records)]
    no_tour = by_name(group_table(grid(twice), ["answer"], TIME))["no tour"]
    assert not no_tour["liar"].best


def test_the_speed_up_has_an_interval_and_a_paired_test_from_five_problems():
    theirs, ours = [8.0, 2.0, 5.0, 1.0, 9.0], [1.0, 1.5, 2.0, 1.2, 3.0]
    records = [
        run(str(n), m, t) for m, own in [("a", theirs), ("b", ours)] for n, t in enumerate(own)
    ]
    row = rankings(records)["ranking"]["b"]
    test = ttest_rel([math.log(t) for t in theirs], [math.log(t) for t in ours])
    assert row["p"].value == pytest.approx(test.pvalue)
    ends = list(map(float, row["95% interval"].text.split("–")))
    assert ends == pytest.approx(list(map(math.exp, test.confidence_interval())), rel=0.005)
    assert rankings(records[:-1])["ranking"]["b"]["95% interval"].text == "n/a"


def test_models_are_ranked_on_the_problems_that_all_were_run_on():
    records = [run("p", "a", 2.0), run("q", "a", 2.0), run("p", "b", 1.0)]
    assert list(rankings(records)["ranking"]) == ["b", "a", "virtual best"]


def test_another_metric_gives_another_order():
    records = [run("p", "a", 1.0, statistics={"clauses": 90}), run("p", "c", 0.5)]
    records.append(run("p", "b", 2.0, statistics={"clauses": 30}))
    table = rankings(records, Metric("clauses"))["ranking"]
    assert list(table) == ["b", "a", "c", "virtual best"]
    assert table["b"]["ratio"].value == pytest.approx(3)


def test_a_pivot_and_a_row_for_each_family():
    times = {"x:solver=s": 1.0, "x:solver=t": 2.0, "y:solver=s": "timeout", "y:solver=t": 4.0}
    records = [run(p, f"m:amo={m}", time, family=p) for m, time in times.items() for p in "pq"]
    for keys in (["amo", "solver"], ["amo"]):
        table = group_table(grid([*records, run("p", "other")]), keys, TIME)
        assert [[cell.whole for cell in row] for row in table.rows] == [
            ["x", "1.00 (2/2)", "2.00 (2/2)"],
            ["y", "20.0 (0/2)", "4.00 (2/2)"],
        ]
    assert list(by_name(group_table(grid(records), ["family"], TIME))) == ["p", "q"]


def test_a_group_leaves_out_a_solved_problem_without_the_metric():
    records = [run("p", "a", statistics={"clauses": 9}), run("q", "a")]
    assert group_table(grid(records), ["family"], Metric("clauses")).rows[0][1].whole == "9 (2/2)"


@pytest.mark.parametrize(
    ("count", "problems_of_b", "marked"), [(3, "pq", ["a"]), (3, "q", []), (1, "pq", [])]
)
def test_a_group_earns_a_star_only_with_repeats_on_the_same_problems(count, problems_of_b, marked):
    records = [r for problem in "pq" for r in repeats(problem, "a", [1.0] * count)]
    records += [r for problem in problems_of_b for r in repeats(problem, "b", [2.0] * count)]
    row = by_name(group_table(grid(records), ["family"], TIME))["boards"]
    assert [model for model, cell in row.items() if cell.best] == marked


def test_an_unsolved_group_differs_from_one_without_the_metric():
    records = [run("p", "a", "timeout", statistics={"clauses": 9}), run("p", "b")]
    (row,) = group_table(grid(records), ["family"], Metric("clauses")).rows
    assert [cell.whole for cell in row[1:]] == ["∞ (0/1)", "n/a (1/1)"]


def test_sizes_survive_a_timeout():
    records = [run("p", "a", "timeout", statistics={"variables": 1000, "clauses": 7})]
    cells = {table.name: table.rows[0][1].text for table in resource_tables(grid(records)) if table}
    assert cells == {"size": "(1,000 / 7)", "phases": "(2.50 / 7.50)", "memory": "(30.0)"}
