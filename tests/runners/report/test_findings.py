"""The sentences that are computed from the records, and a model against its previous version."""

import math
import random
from dataclasses import replace

import pytest
from scipy.stats import ttest_rel

from runners._report.contents import grid_text, make_report
from tests.runners.report.made_up_runs import MACHINE, grid, read_csv, repeats, run, store


def findings(records, metric="seconds"):
    return " ".join(make_report(grid(records), metric).findings)


def test_who_solved_most_who_was_fastest_and_what_is_too_close():
    records = []
    for problem in "pqrst":
        records += repeats(problem, "quick", [1.0, 1.1, 1.2])
        records += repeats(problem, "slow", [1.0, 1.1, 1.2] if problem == "t" else [4.0, 4.4, 4.8])
        records += repeats(problem, "weak", [9.0 if problem == "p" else "timeout"] * 3)
    text = findings(records)
    assert "quick and slow solved all 5 problems. weak solved 1." in text
    assert f"quick was {4**0.8:.2f} times as fast as slow (95% interval" in text
    assert "quick beats the others on 4 problems." in text
    assert "quick and slow cannot be told apart on t." in text


def test_the_model_that_solves_more_is_not_called_faster_for_it():
    records = [run("p", "a", 4.0), run("q", "a", 4.0), run("p", "b", 1.0), run("q", "b", "timeout")]
    text = findings(records)
    assert "a comes first and b second" in text
    assert "b was 4.00 times as fast as a (too few problems for an interval or a test)" in text
    assert "Each run was made once" in text


@pytest.mark.parametrize(
    ("outcomes", "sentences"),
    [
        ({"a": [1.0], "b": ["timeout"]}, "a solved p."),
        ({"a": ["timeout"]}, "No model solved p."),
        ({"a": ["timeout"] * 2}, "No model solved any of the 2 problems."),
        (
            {"a": [1.0, "timeout"], "b": ["timeout"] * 2},
            "a solved 1 of the 2 problems. b solved none.",
        ),
    ],
)
def test_who_solved_how_many_is_said_in_whole_sentences(outcomes, sentences):
    cells = [(p, m, o) for m, own in outcomes.items() for p, o in zip("pq", own, strict=False)]
    assert findings([run(*cell) for cell in cells]) == sentences


def test_a_wrong_model_leads_nothing():
    records = [run("p", "liar", "infeasible", seconds=0.1), run("p", "a", 2.0), run("p", "b", 4.0)]
    assert "leave out liar, for a wrong answer. By problems" in findings(records)
    assert "a comes first and b second" in findings(records)


def versions(before, after, **fields):
    def version(outcomes, **own):
        return [run(f"p{n}", "mine", o, **own, **fields) for n, o in enumerate(outcomes)]

    return version(before, model_version="old", finished="2024"), version(after)


def test_a_changed_model_is_compared_problem_by_problem(tmp_path, main, capsys):
    generator = random.Random(1)
    before = [generator.uniform(1, 9) for _ in range(6)]
    after = [time / generator.uniform(1.5, 3) for time in before]
    old, new = versions([*before, "timeout"], [*after, 5.0])
    store(tmp_path / "a", old + new)
    assert main("a") == 0
    *rows, unsolved, mean = read_csv(tmp_path / "a" / "report" / "table-before-after.csv")
    ratios = [b / a for b, a in zip(before, after, strict=True)]
    assert [float(row["ratio"]) for row in rows] == pytest.approx(ratios)
    assert (unsolved["before"], unsolved["after"], unsolved["ratio"]) == ("timeout", "5", "n/a")
    test = ttest_rel([math.log(t) for t in before], [math.log(t) for t in after])
    assert float(mean["ratio"]) == pytest.approx(math.prod(ratios) ** (1 / 6))
    assert float(mean["p"]) == pytest.approx(test.pvalue)
    assert mean["95% interval"] == "{:.2f}–{:.2f}".format(
        *map(math.exp, test.confidence_interval())
    )
    report = (tmp_path / "a" / "report" / "report.md").read_text(encoding="utf-8")
    for text in (report, " ".join(capsys.readouterr().out.split())):
        assert "Before and after, mine: it solves 7 of 7 problems, and solved 6;" in text
        assert "The new version is better." in text


@pytest.mark.parametrize(
    ("before", "after", "ending"),
    [
        ([2.0] * 4, [1.0] * 4, "is 2.00 (too few problems for an interval or a test)."),
        ([1.0] * 5, [2.0, 2.1, 2.2, 2.3, 2.4], "The new version is worse."),
        ([1.0] * 5, [0.5, 2.0, 1.0, 0.6, 1.4], "which is no clear difference."),
        ([1.02] * 5, [1.0] * 5, "which is no clear difference."),
        ([2.0] * 6, [1.0] * 5 + ["wrong"], "But the new version is wrong."),
        ([2.0] * 6, [1.0] * 5 + ["timeout"], "p < 0.001)."),
        (["timeout"], [1.0], "no problem has a figure from both versions."),
    ],
)
def test_a_change_is_called_better_or_worse_only_on_evidence(before, after, ending):
    old, new = versions(before, after)
    text = " ".join(grid_text(grid(new, earlier={"mine": old}), "text").split())
    assert text.partition(" Verdict")[0].endswith(ending)


def test_an_upgrade_of_the_lab_is_not_taken_for_a_better_model():
    old, new = (
        [replace(r, machine=MACHINE | {"knights-tour-lab": release}) for r in runs]
        for runs, release in zip(versions([2.0] * 6, [1.0] * 6), ("0.2.0", "0.3.0"), strict=True)
    )
    report = make_report(grid(new, earlier={"mine": old}))
    sentence, table = report.sections["Before and after"]
    assert sentence.startswith("The earlier runs of mine were made with version 0.2.0 of the lab")
    assert "upgraded" in table.note()
    assert "better" not in " ".join(report.findings)
    assert not report.warnings


def test_before_and_after_follows_the_metric():
    (old,), _ = versions([1.0], [], statistics={"conflicts": 90})
    _, new = versions([], [1.0], statistics={"conflicts": 30})
    text = grid_text(grid(new, earlier={"mine": [old]}), "markdown", "conflicts")
    assert "the ratio of old conflicts to new is 3.00" in text
