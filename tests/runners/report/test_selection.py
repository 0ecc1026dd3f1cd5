import pytest

from models.errors import InputError
from runners._store.current_runs import _merged as merge
from tests.runners.report.made_up_runs import (
    MACHINE,
    read_csv,
    run,
    store,
)


def test_a_folder_and_its_copy_count_once(tmp_path, main):
    for name in "ab":
        store(tmp_path / name, [run("p", "a"), run("p", "b")])
    assert main("a", "a", "b", "--out", "out") == 0
    assert len(read_csv(tmp_path / "out" / "runs.csv")) == 2


def test_merging_keeps_the_newest_version_and_the_higher_limit():
    old = run("p", "a", model_version="old", finished="2024")
    low = run("p", "b", "timeout", time_limit=1.0)
    kept = [run("p", "a"), run("p", "b"), run("p", "b", 2.0)]
    records, outdated = merge([kept, [old, low]])
    assert records == kept
    assert outdated == [old]


def test_merging_gives_a_problem_one_title():
    ours = [run("5x5 open from 0,0", "a", problem_id="p")]
    theirs = [run("5x5 open from 1,1", "b", problem_id="p")]
    assert {record.problem for record in merge([ours, theirs])[0]} == {"5x5 open from 0,0"}
    assert merge([ours + theirs])[0] == ours + theirs


def test_merging_drops_an_old_version_whose_options_differed():
    old = run("p", "a", model_version="old", options={"depth": "1"}, finished="2024")
    new = run("p", "a", options={"depth": "2"})
    assert merge([[old], [new]])[0] == [new]


def test_merging_drops_a_crash_only_if_it_was_tried_again():
    first, last = (run("p", "a", "error", finished=year) for year in ("2024", "2026"))
    assert merge([[first], [run("p", "a")], [last]])[0] == [run("p", "a"), last]


def test_agreement_is_checked_across_folders_and_filters(tmp_path, main, capsys):
    store(tmp_path / "a", [run("p", "liar", "infeasible")])
    store(tmp_path / "b", [run("p", "honest")])
    assert [main("a"), main("a", "b"), main("a", "b", "--models", "liar")] == [0, 1, 1]
    (line,) = read_csv(tmp_path / "a" / "merged-report" / "runs.csv")
    assert (line["status"], line["stored_status"]) == ("wrong", "infeasible")
    assert main("a", "b", "--models", "honest") == 0
    assert "Not selected, but wrong or in error: 1 run" in capsys.readouterr().err


def test_the_tour_of_an_old_version_still_refutes(tmp_path, main):
    old = run("p", "a", model_version="old", finished="2024")
    store(tmp_path / "a", [old, run("p", "a", "infeasible")])
    assert main("a") == 1


def test_folders_may_start_with_a_tilde(tmp_path, main, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    store(tmp_path / "a", [run("p", "a")])
    main("~/a", "--out=~/b")
    assert (tmp_path / "b" / "report.md").is_file()


def test_differences_in_machines_and_limits_are_warned_of(tmp_path, main, capsys):
    store(tmp_path / "a", [run("p", "a")])
    assert main("a") == 0
    assert "warning" not in capsys.readouterr().err
    other = {"machine": MACHINE | {"cpu": "Chip B"}, "time_limit": 5, "memory_limit": 9, "jobs": 2}
    store(tmp_path / "b", [run("p", "b", **other)])
    main("a", "b", "--out", "out")
    for text in (capsys.readouterr().err, (tmp_path / "out" / "report.md").read_text("utf-8")):
        for words in ("machines differ", "time limits differ", "memory limits differ", "--jobs 2"):
            assert words in text


@pytest.mark.parametrize("pattern", ["8x8", "8x8 open", "8x*", "small"])
def test_models_and_problems_can_be_picked(tmp_path, main, pattern):
    problems = {"8x8 open": "small", "18x8 open": "large"}
    models = ["a:k=1", "a:k=2", "b", "c"]
    store(tmp_path / "a", [run(p, m, family=f) for p, f in problems.items() for m in models])
    main("a", "--models", "c,a", "--problems", pattern)
    (line,) = read_csv(tmp_path / "a" / "report" / "table-time.csv")
    assert list(line) == ["problem", "answer", "c", "a:k=1", "a:k=2"]
    assert line["problem"] == "8x8 open"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("nowhere", "no such folder"),
        ("a --models sat-lzy", "did you mean 'sat-lazy'"),
        ("a --baseline sat-lzy", "did you mean 'sat-lazy'"),
        ("a --metric secnds", "did you mean 'seconds'"),
        ("a --group-by famly", "did you mean 'family'"),
        ("a --group-by family,model,answer", "one key, or two"),
        ("a --problems 9x9", "no problem matches '9x9'"),
        ("a --out=", "--out: it is empty"),
        ("a --out a/runs.jsonl", "it is a file"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(tmp_path, main, arguments, message):
    store(tmp_path / "a", [run("p", "sat-lazy")])
    with pytest.raises(InputError, match=message):
        main(*arguments.split())
    assert [path.name for path in (tmp_path / "a").iterdir()] == ["runs.jsonl"]
