import errno
import re
import shutil
import subprocess
from dataclasses import replace

import pytest

from models.model.solving import Status
from runners._report import folder
from runners._report.folder import write_report
from runners._store.agreement import judge
from tests.runners.report.made_up_runs import (
    awkward_campaign,
    read_csv,
    run,
)


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    return write_report(judge(awkward_campaign()), tmp_path_factory.mktemp("report")).parent


def test_the_folder_has_every_format(awkward):
    names = {path.name for path in awkward.iterdir()}
    assert {"report.md", "report.html", "report.tex", "runs.csv"} <= names
    assert {f"{p}.{s}" for p in ("cactus", "scatter", "scaling") for s in ("png", "pdf")} <= names
    assert all(re.fullmatch(r"[a-z.-]+", name) for name in names)
    assert len(read_csv(awkward / "runs.csv")) == 12 * 60 * 3
    page = (awkward / "report.html").read_text(encoding="utf-8")
    assert page.count('src="data:image/png') == page.count("src=") == 3
    assert "&lt;b&gt;&quot;q&quot;&lt;/b&gt;" in page


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_pdflatex_builds_wide_and_long_tables_within_the_page(awkward):
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "report.tex"]
    log = subprocess.run(command, cwd=awkward, capture_output=True, timeout=120).stdout.decode(
        errors="replace"
    )
    assert "Output written on report.pdf" in log
    assert "Overfull" not in log
    table = (awkward / "table-time.tex").read_text(encoding="utf-8")
    assert table.count(r"\begin{longtable}") == table.count("30x30 closed") > 1


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_pdflatex_builds_each_plot_as_pgfplots(tmp_path, without_plots):
    if subprocess.run(["kpsewhich", "pgfplots.sty"], capture_output=True).returncode:
        pytest.skip("needs pgfplots")
    records = [run for run in awkward_campaign() if run.name < "m6" and run.vertices < 30]
    write_report(judge([*records, replace(records[-1], status=Status.WRONG)]), tmp_path)
    start = r"\documentclass{article}\usepackage{pgfplots}\begin{document}"
    paper = start + r"\input{plot-scatter}\input{plot-scaling}\end{document}"
    (tmp_path / "paper.tex").write_text(paper)
    for name in ("paper.tex", "plot-cactus.tex"):
        command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", name]
        subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=120, check=True)
    assert len(read_csv(tmp_path / "plot-scatter.csv")) == 5


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize(
    "records",
    [
        [run("p", "a", "timeout"), run("p", "b", "error", seconds=0.0, time_limit=None)],
        [run("p", "h", 0.0, exact=False, time_limit=None, vertices=0, label="$\\bad{$ 马")],
    ],
)
def test_a_report_on_next_to_nothing(tmp_path, records):
    assert "Verdict" in write_report(judge(records), tmp_path).read_text(encoding="utf-8")
    assert (tmp_path / "cactus.png").read_bytes().startswith(b"\x89PNG")


def test_no_file_shows_an_absolute_path(tmp_path, without_plots):
    fields = {"reason": "/home/ann/mine.py, line 3: no", "family": "/home/ann/boards"}
    fields |= {"options": {"command": "/home/ann/kissat"}, "statistics": {"solver": "/home/ann/k"}}
    write_report(
        judge([run("/home/ann/b.txt open", "/home/ann/mine.py", "error", **fields)]), tmp_path
    )
    texts = [path.read_text(encoding="utf-8") for path in tmp_path.iterdir()]
    assert any("mine.py, line 3" in text for text in texts)
    assert not any("home/ann" in text for text in texts)


def test_a_cut_table_says_so_and_its_csv_is_whole(tmp_path, monkeypatch, without_plots):
    monkeypatch.setattr(folder, "MOST_ROWS", 2)
    path = write_report(judge([run(problem, "a") for problem in "pqr"]), tmp_path)
    assert "The first 2 rows; table-time.csv has all 3." in path.read_text(encoding="utf-8")
    assert len(read_csv(tmp_path / "table-time.csv")) == 3


def test_a_new_report_leaves_no_table_of_the_old_one(tmp_path, without_plots):
    (tmp_path / "table-mine.tex").touch()
    write_report(judge([run("p", "h", exact=False)]), tmp_path)
    write_report(judge([run("p", "a")]), tmp_path)
    assert not (tmp_path / "table-success.tex").exists()
    assert (tmp_path / "table-mine.tex").exists()


def test_a_full_disk_is_no_bad_input(tmp_path, monkeypatch, without_plots):
    def fail(path, text):
        raise OSError(errno.ENOSPC, "No space left on device", str(path))

    monkeypatch.setattr(folder, "_write", fail)
    with pytest.raises(OSError, match=r"cannot write the report.*No space"):
        write_report(judge([run("p", "a")]), tmp_path)
