import csv
import shlex
from dataclasses import replace

import pytest
from wcwidth import width

from models.errors import InputError
from runners._report.contents import make_report, summary_text
from runners._report.parts import duration, figure, shareable
from tests.runners.report.made_up_runs import (
    AWKWARD,
    awkward_campaign,
    comparison_text,
    grid,
    repeats,
    run,
    six_models,
)


def first_row(records, **options):
    return comparison_text(records, **options).splitlines()[2].split()


def test_the_fastest_is_marked_and_a_wrong_answer_never_is():
    records = repeats("p", "a", [2.0] * 3) + repeats("p", "b", [0.5] * 3)
    records += repeats("p", "c", ["infeasible"] * 3, seconds=0.1)
    records += repeats("p", "d", [0.1, 0.1, "wrong"])
    assert first_row(records) == ["p", "tour", "2.00", "0.500*", "wrong", "wrong"]


@pytest.mark.parametrize(
    ("ours", "theirs", "stars"),
    [
        ([1.0], [9.0], 0),
        ([1.0], ["timeout"], 0),
        ([1.0, 1.1, 1.2], [9.0], 0),
        ([1.0, 1.1, 1.2], [1.3, 1.4, 1.5], 1),
        ([1.0, 1.1, 1.2], ["timeout"] * 3, 1),
        ([1.0, 1.1, 1.2], ["unsupported"] * 3, 0),
        ([1.0, 1.1, 1.35], [1.3, 1.4, 1.5], 0),
        ([1.0, 1.1, "timeout"], [5.0, 6.0, 7.0], 0),
        ([1.00, 1.00, 1.01], [1.03, 1.04, 1.04], 0),
        ([0.0010] * 3, [0.0015] * 3, 0),
    ],
)
def test_a_star_means_that_a_model_beats_the_others(ours, theirs, stars):
    records = repeats("p", "a", ours) + repeats("p", "b", theirs)
    assert "".join(first_row(records)).count("*") == stars
    assert comparison_text(records, "markdown").count("**") == 2 * stars
    assert comparison_text(records, "latex").count("textbf") == stars


def test_six_models_on_five_problems_fit_one_screen():
    lines = comparison_text(six_models()).splitlines()
    assert len(lines) <= 24
    assert sum(line.startswith("problem") for line in lines) == 1


def test_the_head_shows_the_solvers_where_they_differ():
    ours = run("p", "a", sat_solver="cadical195", solver="CaDiCaL 1.9.5", solver_settings="")
    theirs = run("p", "b", sat_solver="minicard", solver="Minicard 1.2", solver_settings="")
    assert comparison_text([ours, theirs]).splitlines()[1].strip() == "CaDiCaL 1.9.5  Minicard 1.2"
    assert "b (Minicard 1.2)" in comparison_text([ours, theirs], "markdown").splitlines()[0]
    assert r"& CaDiCaL 1.9.5 & Minicard 1.2 \\" in comparison_text([ours, theirs], "latex")
    assert comparison_text([ours, theirs], "csv").splitlines()[0] == "problem,answer,a,b"
    lines = comparison_text([ours, replace(ours, label="b")]).splitlines()
    assert lines[1].startswith("---")
    assert "a, b: CaDiCaL 1.9.5 (default settings)" in lines


def test_the_summary_gives_the_solving_share_of_the_solved_runs():
    records = [run("p", "a", 4.0), run("q", "a", "timeout", build_seconds=10.0, solve_seconds=0.0)]
    line = summary_text(grid(records)).splitlines()[2]
    assert line.split() == ["a", "1", "of", "2", "4.00", "75%", "30", "1", "timeout"]


@pytest.mark.parametrize("status", ["error", "wrong"])
def test_a_faulty_cell_prints_the_command_that_repeats_it_on_one_line(status):
    arguments = ("8x8", "--model", f"{'folder/' * 15}my model.py")
    records = repeats("p", "a", [1.0, status, status], arguments=arguments)
    lines = comparison_text(records).splitlines()
    words = shlex.split(lines[lines.index("To repeat a faulty run:") + 1])
    assert words[:8] == ["python", "-m", "runners.solve", *arguments, "--repeat", "1"]


def test_a_liar_is_not_the_fastest_where_it_is_right_by_luck():
    records = [r for p in "pq" for r in repeats(p, "liar", ["infeasible"] * 2, seconds=0.1)]
    records += repeats("p", "a", ["infeasible"] * 2) + repeats("q", "a", ["found"] * 2)
    records += repeats("p", "b", ["timeout"] * 2)
    assert first_row(records) == ["p", "unconfirmed", "0.100", "1.00*", "timeout"]


def test_presolved_and_skipped_cells_say_so():
    records = [run("p", "a", "infeasible", presolve=True, presolved=True)]
    records.append(run("p", "b", "timeout", presolve=True, skipped=True))
    assert first_row(records) == ["p", "unconfirmed", "1.00", "(p)", "skipped"]
    assert "decided by presolve" in comparison_text(records)


def test_nodes_can_fill_the_table():
    records = [run("p", "a", statistics={"nodes": 64}), run("p", "c")]
    records.append(run("p", "b", "gave-up", statistics={"nodes": 5000}))
    assert first_row(records, metric="nodes") == ["p", "tour", "64", "n/a", "gave-up", "(5,000)"]
    assert "5,000" in summary_text(grid(records))
    with pytest.raises(InputError, match="did you mean 'nodes'"):
        comparison_text(records, metric="node")


def test_a_line_says_what_a_label_stands_for():
    assert "x: a with amo=ladder" in comparison_text([run("p", "a:amo=ladder", label="x")])
    assert "with amo" not in comparison_text([run("p", "a:amo=ladder")])
    mine = run("p", "program:command=./knight", label="mine", program="./knight")
    assert "mine: the outside program ./knight" in comparison_text([mine]).splitlines()


def test_settings_stand_under_the_table_where_one_solver_has_several_and_always_in_the_method():
    records = [run("p", model, solver="S", solver_settings="k=1") for model in "ab"]
    records.append(run("p", "c", solver="T", solver_settings="k=2"))
    assert "k=" not in comparison_text(records)
    method = make_report(grid(records)).sections["Method"][0]
    assert "a and b ran on S (k=1). c ran on T (k=2)." in method
    records.append(run("p", "d", solver="S", solver_settings=""))
    assert "\na, b: S (k=1)\nd: S (default settings)\n\n" in comparison_text(records)


def test_everything_fits_100_columns_and_no_cell_is_lost():
    records = awkward_campaign(12)
    records += [run("马" * 90, "x", "error", label="马" * 90, reason="e" * 500)]
    text = comparison_text(records)
    assert max(map(width, text.splitlines())) <= 100
    timeouts = comparison_text(records, style="csv").count("timeout")
    assert text.partition("Times in seconds")[0].count("timeout") == timeouts > 0


def test_csv_has_plain_numbers_and_no_formulas():
    records = [run("@p", "a", 1234.5, label="=1+1"), run("@p", "b", "timeout", label='x,"y"')]
    assert list(csv.reader(comparison_text(records, style="csv").splitlines())) == [
        ["problem", "answer", "'=1+1", 'x,"y"'],
        ["'@p", "tour", "1234.5", "timeout"],
    ]


def test_names_stay_text_in_markdown_and_latex():
    records = [run("p", "a", label=label) for label in AWKWARD[:4]]
    heading = comparison_text(records, style="markdown").splitlines()[0]
    assert r"\_a_b 50% \$x^2\$" in heading
    assert heading.replace(r"\|", "").count("|") == 7
    latex = comparison_text(records, style="latex")
    assert latex.isascii()
    assert r"\_a\_b" in latex
    assert r"M\"uller" in latex


def test_namesakes_get_columns_and_rows_of_their_own():
    records = [run("p", "a:k=1", label="x"), run("p", "a:k=2", label="x")]
    records += [run("p", "a:k=1", label="x", presolve=True, problem_id="other")]
    heading, *rows = csv.reader(comparison_text(records, style="csv").splitlines())
    assert heading[2:] == ["x", "x (2)", "x with presolve"]
    assert [row[0] for row in rows] == ["p (p)", "p (other)"]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("/home/ann/my models/mine.py@a:k=1", "mine.py@a:k=1"),
        ("C:\\Users\\Ann Lee\\mine.py", "mine.py"),
        ("\\\\server\\share\\mine.py", "mine.py"),
        ("a:command=/opt/bin/kissat", "a:command=kissat"),
        ("/a/b.py, line 3: no file '/c/d.txt'", "b.py, line 3: no file 'd.txt'"),
        ("boards/a.txt 3/5 x / y", "boards/a.txt 3/5 x / y"),
        ("a\nb\x1b[2J", "a b?[2J"),
    ],
)
def test_absolute_paths_and_control_characters_are_not_shown(text, shown):
    assert shareable(text) == shown


def test_numbers_have_three_significant_digits():
    values = [0.09996, 0.5, 9.996, 99.96, 12345.6, 7]
    assert list(map(figure, values)) == ["0.100", "0.500", "10.0", "100", "12,300", "7"]
    assert list(map(duration, [0.0, 0.00123, 2])) == ["<0.0001", "0.00123", "2.00"]


def test_numbers_line_up_at_the_point():
    records = [run(f"p{time:.0f}", "a", time) for time in (0.00123, 4.56, 78.9)]
    assert len({line.index(".") for line in comparison_text(records).splitlines()[2:5]}) == 1
