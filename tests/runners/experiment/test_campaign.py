"""Campaigns on a real store, with workers that only pretend to solve."""

import base64
import errno
import json
import os
import shutil
import sys
import zlib
from contextlib import chdir
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from models.errors import InputError
from models.model.solving import Status
from runners import api
from runners._store.record_line import line_of
from runners._store.store import new_folder, open_store, read_folders, read_store
from tests.watching import stored_lines

MINE = "from models import tour_model\n@tour_model\ndef mine(problem, k={}):\n    return None\n"


@pytest.fixture
def compare(out, workers):
    """Returns the runs that were started. The folder must then read as the command's own result."""

    def run(*problems, models="warnsdorff", status=Status.GAVE_UP, out=out, **options):
        workers.status, workers.started = status, []
        limits = {"time_limit": 99.0, "memory_limit": 999.0}
        result = api.compare(problems or ("3", "4", "5"), models, out=out, **limits | options)
        stored = list(map(untitled, api.load(out).runs))
        assert all(untitled(record) in stored for record in result.runs)
        return workers.started

    return run


def read_records(folder):
    return read_store(folder).select().records


def untitled(record):
    """A title depends on which namesakes are beside it."""
    return record | {"problem": ""}


def sizes(runs):
    return [run.problem.n for run in runs]


def column(out, name):
    return [getattr(record, name) for record in read_records(out)]


def test_models_take_turns(compare):
    runs = compare("3", models=("warnsdorff", "backtracking"), repeats=2)
    assert [(run.settings.repeat, run.choice.label[0]) for run in runs] == [
        (0, "w"),
        (0, "b"),
        (1, "w"),
        (1, "b"),
    ]


def test_only_what_is_new_runs(compare, out):
    assert len(compare()) == 3
    before = (out / "runs.jsonl").read_bytes()
    assert compare() == []
    assert sizes(compare("3..6")) == [36]
    assert len(compare("3..6", models=("warnsdorff", "backtracking"))) == 4
    assert len(compare("3", repeats=3)) == 2
    assert len(read_records(out)) == 10
    assert (out / "runs.jsonl").read_bytes().startswith(before)


def test_time_limit_raised_lowered_and_restored(compare, out):
    compare(time_limit=20.0)
    assert sizes(compare(time_limit=30.0)) == [25]
    assert column(out, "time_limit") == [30] * 3
    assert compare(time_limit=10.0) == []
    assert column(out, "status") == ["gave-up", "timeout", "timeout"]
    assert column(out, "seconds") == [9, 10, 10]
    assert compare(time_limit=30.0) == []
    assert column(out, "status") == ["gave-up"] * 3


def test_memory_limit_raised_and_lowered(compare, out):
    compare(memory_limit=20.0)
    assert compare(memory_limit=20.0, time_limit=200.0) == []
    assert sizes(compare(memory_limit=30.0)) == [25]
    assert compare(memory_limit=10.0) == []
    assert column(out, "status") == ["gave-up", "memout", "memout"]


def test_a_run_over_both_new_limits_runs_again(compare):
    compare()
    assert sizes(compare(time_limit=20.0, memory_limit=21.0)) == [25]


def test_a_lower_limit_hides_no_wrong_answer(compare, out):
    compare(status=Status.WRONG)
    compare(time_limit=1.0)
    assert column(out, "status") == ["wrong"] * 3


def test_errors_and_named_statuses_are_retried(compare, out):
    compare(status=Status.ERROR, time_limit=20.0)
    assert sizes(compare(time_limit=20.0)) == [9, 16]
    assert sizes(compare(time_limit=20.0, retry=[Status.TIMEOUT])) == [25]
    assert column(out, "status") == ["gave-up", "gave-up", "timeout"]


@pytest.mark.parametrize(
    ("change", "name", "values"),
    [({"seed": 5}, "seed", (5, 0)), ({"presolve": True}, "presolve", (True, False))],
)
def test_a_changed_setting_runs_again_and_can_be_undone(compare, out, change, name, values):
    compare()
    assert len(compare(**change)) == 3
    assert column(out, name) == [values[0]] * 3
    assert compare() == []
    assert column(out, name) == [values[1]] * 3


def test_an_edited_model_replaces_its_old_self_until_the_edit_is_undone(compare, out, tmp_path):
    mine = tmp_path / "mine.py"
    mine.write_text(MINE.format(1))
    compare(models=("mine.py",))
    mine.write_text(MINE.format(2))
    assert len(compare("3", models=(f"{mine}:label=new",))) == 1
    assert column(out, "options") == [{"k": "2"}]
    mine.write_text(MINE.format(1))
    assert compare(models=("mine.py",)) == []
    assert column(out, "options") == [{"k": "1"}] * 3


def test_the_previous_version_of_a_model_is_kept_beside_the_current_one(compare, out, tmp_path):
    def earlier():
        runs = read_store(out).select().earlier.get("mine", [])
        return [(run.vertices, run.options["k"], run.status) for run in runs]

    def edit(k, *problems, **options):
        (tmp_path / "mine.py").write_text(MINE.format(k))
        compare(*problems, models="mine.py,warnsdorff", **options)

    edit(1)
    assert earlier() == []
    edit(2, status=Status.ERROR)
    edit(3, "3", "4", "6", time_limit=10.0)
    assert earlier() == [(9, "1", "gave-up"), (16, "1", "timeout")]
    edit(1, "3")
    assert earlier() == [(9, "3", "gave-up")]


def test_of_two_folders_the_older_holds_the_previous_version(compare, tmp_path):
    for k in (1, 2):
        (tmp_path / "mine.py").write_text(MINE.format(k))
        compare("3", models="mine.py", out=tmp_path / str(k))
    _, selection = read_folders([tmp_path / "2", tmp_path / "1"])
    runs = selection.records + selection.earlier["mine"]
    assert [run.options["k"] for run in runs] == ["2", "1"]


RIVAL = f"sat-crt:command={Path(sys.executable).as_posix()} -m rival"


def test_an_outside_program_runs_again_and_its_old_runs_stay(compare, out):
    assert len(compare("3", models=(RIVAL, "warnsdorff"), repeats=2)) == 4
    again = compare("3", models=(RIVAL, "warnsdorff"), status=Status.WRONG)
    assert [run.choice.label for run in again] == [RIVAL]
    shown = [(run.name, run.status) for run in read_records(out)]
    assert shown == [("sat-crt", "wrong"), ("warnsdorff", "gave-up"), ("warnsdorff", "gave-up")]
    assert len(stored_lines(out)) == 5
    compare("4", models=RIVAL)
    assert column(out, "name").count("sat-crt") == 2


def test_a_pinned_program_runs_again_only_under_another_version(compare):
    counts = [len(compare(models=f"{RIVAL}:version={version}")) for version in (1, 1, 2)]
    assert counts == [3, 0, 3]


@pytest.mark.parametrize(("then", "made"), [({}, [25]), ({"time_limit": 50.0}, [9, 16, 25])])
def test_only_the_same_command_finishes_an_interrupted_one(compare, workers, out, then, made):
    compare(models=RIVAL)
    workers.interrupt_after = 2
    with pytest.raises(KeyboardInterrupt):
        compare(models=RIVAL)
    assert column(out, "vertices") == [9, 16]
    workers.interrupt_after = None
    assert sizes(compare(models=RIVAL, **then)) == made
    assert len(compare(models=RIVAL, **then)) == 3
    assert not list(out.glob(".unfinished*"))


def test_new_words_run_nothing(compare, out):
    compare("3", start="0,0")
    assert not compare("3", start="1,1", one_based=True, models=("warnsdorff:label=W",))
    assert (column(out, "label"), column(out, "problem")) == (["W"], ["3x3 open from 1,1"])
    assert stored_lines(out)[0]["problem"] == "3x3 open from 0,0"


def test_one_model_under_two_names_runs_twice(compare, out):
    assert len(compare("3", models=("warnsdorff", "warnsdorff:tie=first"))) == 2
    assert len(read_records(out)) == 2


def test_files_of_one_name_differ_and_an_edited_file_is_replaced(compare, out, tmp_path):
    for folder, drawing in (("a", "...\n...\n"), ("b", "....\n....\n")):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "board.txt").write_text(drawing)
    compare("a/board.txt")
    compare("b/board.txt")
    assert [title[:7] for title in column(out, "problem")] == ["a/board", "b/board"]
    assert compare("a/board.txt", "b/board.txt") == []
    assert [title[:7] for title in column(out, "problem")] == ["a/board", "b/board"]
    (tmp_path / "a" / "board.txt").write_text(".....\n.....\n")
    assert sizes(compare("a/board.txt", "b/board.txt")) == [10]
    assert column(out, "vertices") == [10, 8]


def test_a_file_is_itself_whether_it_or_its_folder_is_named(compare, out, tmp_path):
    (tmp_path / "a").mkdir()
    for text, drawing in (("a", "...\n...\n"), ("a/board.txt", "....\n....\n")):
        (tmp_path / "a" / "board.txt").write_text(drawing)
        compare(text)
    assert column(out, "vertices") == [8]


def test_a_title_never_has_its_folder_twice(compare, out, tmp_path):
    for width, folder in enumerate(("x/a", "y/a", "b"), 3):
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / "g.txt").write_text(f"{'.' * width}\n" * 2)
    compare("x/a", "b")
    compare("y/a", "b")
    assert column(out, "instance") == ["x/a/g.txt open", "b/g.txt open", "y/a/g.txt open"]


def test_a_project_that_was_copied_resumes_and_knows_its_files(tmp_path, workers):
    def compare(project, *models):
        workers.started = []
        with chdir(project):
            api.compare("board.txt", models, out="out")
        return len(workers.started)

    ours = tmp_path / "ours"
    ours.mkdir()
    (ours / "mine.py").write_text(MINE.format(1))
    (ours / "board.txt").write_text("...\n...\n")
    assert compare(ours, "mine.py", "mine.py:k=5") == 2
    assert "ours" not in (ours / "out" / "requests.jsonl").read_text()
    theirs = shutil.copytree(ours, tmp_path / "far" / "theirs")
    (theirs / "mine.py").write_bytes(MINE.format(1).replace("\n", "\r\n").encode())
    assert compare(theirs, "mine.py") == 0
    (theirs / "mine.py").write_text(MINE.format(2))
    (theirs / "board.txt").write_text("....\n....\n")
    assert compare(theirs, "mine.py") == 1
    (record,) = read_records(theirs / "out")
    assert (record.problem, record.vertices, record.options) == ("board.txt open", 8, {"k": "2"})


def test_skipping_and_its_undoing(compare, out):
    settings = {"skip_after": 2, "repeats": 2}
    assert sizes(compare("7", "3..6", time_limit=10.0, **settings)) == [9, 9, 16, 16, 25, 25]
    assert {r.vertices for r in read_records(out) if r.skipped} == {36, 49}
    assert compare("7", "3..6", time_limit=10.0, **settings) == []
    assert len(stored_lines(out)) == 10
    assert set(sizes(compare("7", "3..6", time_limit=20.0, **settings))) == {16, 25, 36}
    assert sizes(compare("7", "3..6", time_limit=20.0, repeats=2)) == [49, 49]
    assert not any(column(out, "skipped"))


@pytest.mark.parametrize(("cut", "rerun"), [(1, []), (2, [25]), (300, [25])])
def test_a_torn_last_line(compare, out, cut, rerun):
    compare()
    path = out / "runs.jsonl"
    path.write_bytes(path.read_bytes()[:-cut])
    assert len(read_records(out)) == 3 - len(rerun)
    assert sizes(compare()) == rerun
    assert len(stored_lines(out)) == 3


@pytest.mark.parametrize("junk", [b"\xff\x00", b"[1]", b'{"format": 1}', b'{"format": "x"}'])
def test_a_damaged_line_is_named_and_its_run_made_again(compare, out, capsys, junk):
    compare()
    lines = (out / "runs.jsonl").read_bytes().splitlines(keepends=True)
    (out / "runs.jsonl").write_bytes(lines[0] + junk + b"\n" + lines[2])
    assert sizes(compare()) == [16]
    assert "line 2" in capsys.readouterr().err


def test_a_line_may_lack_newer_keys_and_have_unknown_ones(compare, out):
    compare("3")
    (line,), before = stored_lines(out), read_records(out)
    del line["twin"], line["skipped"]
    (out / "runs.jsonl").write_text(json.dumps(line | {"later": [1]}) + "\n")
    assert read_records(out) == before


def test_a_first_line_that_is_torn_is_still_ours(compare, out):
    compare("3")
    for name in ("runs.jsonl", "requests.jsonl"):
        (out / name).write_bytes((out / name).read_bytes()[:40])
    assert len(compare("3")) == 1


def test_a_file_that_cannot_be_written_is_named(compare, out):
    (out / "requests.jsonl").mkdir(parents=True)
    with pytest.raises(InputError, match=r"requests\.jsonl"):
        compare()


def test_a_full_disk(compare, out, monkeypatch):
    def fail_on_the_second_run(descriptor):
        if len(stored_lines(out)) == 2:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fail_on_the_second_run)
        with pytest.raises(OSError, match=r"No space left.*resumes"):
            compare()
    assert sizes(compare()) == [16, 25]


def test_a_newer_format_is_refused_untouched(compare, out):
    out.mkdir()
    (out / "runs.jsonl").write_text('{"format": 99}\n{"torn')
    with pytest.raises(InputError, match="format 99"):
        compare()
    assert (out / "runs.jsonl").read_text().endswith("torn")


def test_a_second_writer_is_refused(compare, out):
    with open_store(out), pytest.raises(InputError, match="another command"):
        compare()
    assert len(compare()) == 3


def test_runs_copied_without_their_requests_use_the_newest_version(compare, out, tmp_path):
    for default in (1, 2):
        (tmp_path / "mine.py").write_text(MINE.format(default))
        compare(models=("mine.py",))
    (out / "requests.jsonl").unlink()
    assert column(out, "options") == [{"k": "2"}] * 3


def test_new_folders_never_collide(out):
    assert len({new_folder() for _ in range(5)}) == 5


@pytest.mark.parametrize("shape", [(500,), (500, 2)])
def test_a_long_tour_unpacks_as_documented(compare, out, shape):
    compare("3")
    tour = np.random.RandomState(0).randint(0, 2000, shape)
    line = json.loads(json.dumps(line_of(replace(read_records(out)[0], tour=tour))))
    packed = line["packed_tour"]
    steps = np.frombuffer(zlib.decompress(base64.b64decode(packed["steps"])), "<i4")
    assert (steps.reshape(packed["shape"]).cumsum(axis=0) == tour).all()
