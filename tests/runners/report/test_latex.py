"""The LaTeX files, as pdflatex sets them."""

import re
import shutil
import subprocess
from dataclasses import replace

import pytest

from models.model.solving import Status
from runners._report.as_latex import escape
from runners._report.folder import write_report
from tests.runners.report.made_up_runs import awkward_campaign, grid, run, six_models

pytestmark = pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")


def needs(file):
    if subprocess.run(["kpsewhich", file], capture_output=True).returncode:
        pytest.skip(f"needs {file}")


def pdflatex(folder, source, *options):
    """Its output, in which nothing may be too wide or too high for the page."""
    (folder / "paper.tex").write_text(source, encoding="ascii")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", *options, "paper.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, timeout=120)
    log = done.stdout.decode(errors="replace")
    assert done.returncode == 0, log
    assert not re.findall(r".*(?:Overfull|too large|undefined ref).*", log)
    return log


def paper(start, *lines):
    return "\n".join([start, r"\begin{document}", *lines, r"\end{document}"])


def test_the_short_report_of_six_models_takes_two_pages(tmp_path):
    write_report(grid(six_models()), tmp_path)
    assert "(2 pages" in pdflatex(tmp_path, (tmp_path / "report.tex").read_text())


@pytest.mark.parametrize("style", ["llncs", "IEEEtran"])
def test_every_table_fits_a_paper_unshrunk_and_needs_no_package(tmp_path, without_plots, style):
    needs(f"{style}.cls")
    command = "program:command=./knight {rows} {columns} {row} {column} --depth_limit=1000000"
    records = six_models()
    records += [replace(r, label=command, name="program") for r in records if r.name == "sat-crt"]
    write_report(grid(records), tmp_path, full=True)
    lines = []
    for path in sorted(tmp_path.glob("tabular/*.tex")):
        source = (tmp_path / f"table-{path.name}").read_text()
        assert source.count(rf"\label{{tab:{path.stem}}}") == 1
        assert not re.search("resizebox|scalebox|rotate|sideways", source)
        assert not re.search(r"\\caption|\\begin\{table\}", path.read_text())
        lines += [rf"\input{{table-{path.stem}}}", r"\clearpage"]
        if path.stem in ("time", "ranking", "summary"):
            lines.append(rf"\begin{{table}}\input{{tabular/{path.stem}}}\end{{table}}\clearpage")
    pdflatex(tmp_path, paper(rf"\documentclass{{{style}}}", *lines), "-draftmode")


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs pdftotext")
@pytest.mark.parametrize("style", ["llncs", "IEEEtran"])
def test_six_models_on_six_boards_stand_in_one_piece(tmp_path, without_plots, style):
    needs(f"{style}.cls")
    boards = ["5x5 open", "8x8 open from 4,5", "4x10 open from 0,0", "4x4 open", "8x8 closed"]
    times = dict(zip([*boards, "16x18 closed"], [0.000912, *[0.00123] * 5], strict=True))
    models = {r.name: r for r in six_models()}
    records = [
        replace(r, problem=board, problem_id=board, status=Status.FOUND, seconds=seconds)
        for board, seconds in times.items()
        for r in models.values()
    ]
    records = [replace(r, status=Status.INFEASIBLE) if "4x4" in r.problem else r for r in records]
    write_report(grid(records), tmp_path)
    own_float = r"\begin{table}\input{tabular/time}\end{table}"
    pdflatex(tmp_path, paper(rf"\documentclass{{{style}}}", r"\input{table-time}", own_float))
    words = subprocess.check_output(["pdftotext", "paper.pdf", "-"], cwd=tmp_path, text=True)
    assert [words.count(word) for word in ("5x5", "warnsdorff", "Minicard")] == [2, 2, 2]


def test_a_wide_and_long_table_runs_over_pages_and_loses_no_cell(tmp_path, without_plots):
    needs("IEEEtran.cls")
    write_report(grid([r for r in awkward_campaign(45) if r.name < "m6"]), tmp_path)
    pdflatex(tmp_path, paper(r"\documentclass{IEEEtran}", r"\input{table-time}"), "-draftmode")
    tex, csv = ((tmp_path / f"table-time.{suffix}").read_text("utf-8") for suffix in ("tex", "csv"))
    assert tex.count("& timeout") == csv.count(",timeout") > 0


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs pdftotext")
def test_numbers_line_up_at_the_point(tmp_path, without_plots):
    times = [0.00123, 4.56, 78.9]
    write_report(grid([run(f"p{time:.0f}", "a", time) for time in times]), tmp_path)
    # With a space in front of each point, the part after it is a word of its own.
    table = re.sub(r"(?<=\d)\.(?=\d+ )", " .", (tmp_path / "tabular" / "time.tex").read_text())
    pdflatex(tmp_path, paper(r"\documentclass{article}", table))
    boxes = subprocess.check_output(
        ["pdftotext", "-bbox", "paper.pdf", "-"], cwd=tmp_path, text=True
    )
    points = [float(x) for x in re.findall(r'xMin="([\d.]+)"[^>]*>\.\d+<', boxes)]
    assert points == pytest.approx([points[0]] * 3, abs=0.01)


def test_each_plot_is_set_as_pgfplots(tmp_path, without_plots):
    needs("pgfplots.sty")
    records = [r for r in awkward_campaign(3) if r.name in ("m0", "m2", "m3")]
    spent = {"options": {"max-conflicts": "9"}, "statistics": {"conflicts": 9}}
    records += [
        run(records[0].problem, "w", "wrong"),
        run(records[0].problem, "b", "gave-up", **spent),
    ]
    write_report(grid(records), tmp_path, "conflicts", full=True)
    # The first file stands alone, and the others are input into it.
    alone = (tmp_path / "plot-cactus.tex").read_text().removesuffix("\\endofplot\n")
    pdflatex(
        tmp_path, alone + r"\input{plot-scatter}\input{plot-scaling}\end{document}", "-draftmode"
    )


def test_every_character_is_set_in_the_oldest_fonts(tmp_path):
    text = escape(" ".join(filter(str.isprintable, map(chr, range(0x2300)))))
    body = re.sub(r"\{\[\}U\+\w+\{\]\} ?", "", text)
    pdflatex(tmp_path, paper(r"\documentclass{article}", r"\raggedright", body), "-draftmode")
