"""A file that the lab wrote may be replaced or cleared away. Any other is safe."""

import json
import os
import re
import shutil
import tarfile
from pathlib import Path

import pytest

from models.errors import InputError
from runners._report import folder
from runners._report.folder import check_report_folder, write_document
from runners._report.parts import Cell, Table
from tests.runners.report.made_up_runs import run, store

RUNS = [run(p, m, t * k) for p, t in [("p", 1.0), ("q", 2.0)] for m, k in [("a", 1), ("b", 3)]]
NEEDED = ["report.md", "report.tex", "runs.csv", "cactus.png", "table-time.tex", "plot-cactus.csv"]
NOT_NEEDED = ["table-mine.tex", "table-groups.tex", "table-groups.csv", "starts.png", "report.pdf"]


def contents(out):
    return {path: path.read_bytes() for path in out.rglob("*") if path.is_file()}


@pytest.fixture
def out(tmp_path, main):
    store(tmp_path / "runs", RUNS)
    (tmp_path / "out").mkdir()
    return tmp_path / "out"


@pytest.fixture(params=["0.1.0", "0.2.0"])
def released(request, out):
    """The report as that release wrote it. The pictures of 0.1.0 were drawn small."""
    here = Path(__file__).parent
    if request.param == "0.1.0":
        with tarfile.open(here / "released" / "0.1.0.tar.xz") as archive:
            for member in archive:
                (out / member.name).write_bytes(archive.extractfile(member).read())
    else:
        for path in (here.parents[1] / "released/fixtures/0.2.0/results/report").iterdir():
            shutil.copyfile(path, out / path.name)
    return out


def assert_in_the_way(out, name):
    with pytest.raises(InputError, match=rf"{re.escape(name)}.* in the way"):
        check_report_folder(out)


def assert_refused(main, out, name):
    before = contents(out)
    assert_in_the_way(out, name)
    with pytest.raises(InputError, match=rf"{re.escape(name)}.* in the way"):
        main("runs", "--out", "out")
    assert contents(out) == before


@pytest.mark.parametrize("name", [*NEEDED, "tabular/time.tex", ".report-files.json"])
def test_a_users_file_in_the_way_is_named_and_nothing_is_written(main, out, name):
    (out / name).parent.mkdir(exist_ok=True)
    (out / name).write_text("a,b\n1,2\n")
    assert_refused(main, out, name)


def test_a_link_or_a_folder_is_in_the_way_too(main, out):
    (out / "report.md").symlink_to("nowhere")
    (out / "runs.csv").mkdir()
    assert_refused(main, out, "report.md")
    assert_refused(main, out, "runs.csv")


def test_only_the_labs_own_files_are_cleared_away(main, out):
    main("runs", "--out", "out", "--full", "--group-by", "family")
    (out / "table-mine.tex").write_text("mine")
    (out / "table-groups.tex").write_text("edited")
    assert (out / "scatter.png").exists()
    main("runs", "--out", "out")
    main("runs", "--out", "out")
    assert not (out / "scatter.png").exists()
    assert not (out / "table-groups.csv").exists()
    assert [(out / f"table-{n}.tex").read_text() for n in ("mine", "groups")] == ["mine", "edited"]


def test_an_edited_file_is_the_users_until_it_is_moved(main, out):
    main("runs", "--out", "out")
    with (out / "report.tex").open("a") as file:
        file.write("% mine")
    assert_refused(main, out, "report.tex")
    (out / "report.tex").rename(out / "mine.tex")
    assert main("runs", "--out", "out") == 0


def test_other_line_ends_are_no_edit_and_a_lost_list_is_no_harm(main, out):
    main("runs", "--out", "out")
    (out / "report.md").write_bytes((out / "report.md").read_bytes().replace(b"\n", b"\r\n"))
    check_report_folder(out)
    (out / ".report-files.json").unlink()
    assert main("runs", "--out", "out") == main("runs", "--out", "out", "--models", "a") == 0


def test_an_interrupted_report_has_whole_files_and_can_be_written_again(main, out, monkeypatch):
    main("runs", "--out", "out")
    before, write = contents(out), Path.write_bytes

    def fail_at_the_page(path, content):
        if path.name == "report.html":
            write(path, content[:10])
            raise KeyboardInterrupt
        return write(path, content)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "write_bytes", fail_at_the_page)
        main("runs", "--out", "out", "--models", "a")
    assert (out / "report.html").read_bytes() == before[out / "report.html"]
    assert (out / "report.md").read_bytes() != before[out / "report.md"]
    assert main("runs", "--out", "out", "--models", "b") == 0


def test_the_list_reaches_no_file_outside_the_folder(main, out):
    (out.parent / "thesis.tex").write_bytes(b"mine")
    listed = {"../thesis.tex": [folder._digest(b"mine")]}
    (out / ".report-files.json").write_text(json.dumps(listed))
    main("runs", "--out", "out")
    assert (out.parent / "thesis.tex").exists()


def test_two_documents_share_a_folder(main, out):
    table = Table("strength", "Strength", ["model"], [[Cell("a")]])
    write_document(out, "explain", "Why", {"Strength": [table]})
    theirs = contents(out)
    main("runs", "--out", "out")
    assert theirs.items() <= contents(out).items()
    write_document(out, "explain", "Why", {"Strength": ["Nothing to say."]})
    assert not (out / "table-strength.csv").exists()
    assert (out / "table-time.csv").exists()


def test_a_releases_report_is_rewritten_around_the_users_files(main, released):
    for name in NOT_NEEDED:
        (released / name).write_text("my,own\n1,2\n")
    shutil.copy(released / "table-time.tex", released / "table-copy.tex")
    check_report_folder(released)
    assert main("runs", "--out", "out") == 0
    assert "| p " in (released / "report.md").read_text(encoding="utf-8")
    assert not (released / "scaling.png").exists()
    assert {(released / name).read_text() for name in NOT_NEEDED} == {"my,own\n1,2\n"}
    assert (released / "table-copy.tex").exists()


def test_a_releases_file_that_was_replaced_or_edited_is_safe(main, released):
    for name in (
        "report.md",
        "report.tex",
        "runs.csv",
        "cactus.png",
        "cactus.pdf",
        "table-time.csv",
    ):
        original = (released / name).read_bytes()
        (released / name).write_text("my,own\n1,2\n")
        assert_in_the_way(released, name)
        (released / name).write_bytes(original)
    for name in ("report.md", "report.html", "report.tex", "table-time.tex", "table-time.csv"):
        original = (released / name).read_bytes()
        (released / name).write_bytes(
            original.replace(b" tour", b" quest").replace(b",tour", b",quest")
        )
        assert_in_the_way(released, name)
        (released / name).write_bytes(original)
    # An edit that adds no word shows in the file's date.
    later = (released / "runs.csv").stat().st_mtime + 600
    os.utime(released / "runs.csv", (later, later))
    assert_refused(main, released, "runs.csv")
