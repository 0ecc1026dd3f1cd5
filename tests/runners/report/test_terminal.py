import csv

import pytest
from wcwidth import width

from models.errors import InputError
from runners._report.as_text import fit
from runners._report.contents import summary_text
from runners._report.parts import duration, figure, shareable
from tests.runners.report.made_up_runs import (
    AWKWARD,
    awkward_campaign,
    comparison_text,
    grid,
    repeats,
    run,
)


def first_row(records, **options):
    return comparison_text(records, **options).splitlines()[2].split()


def test_the_fastest_is_marked_and_a_wrong_answer_never_is():
    records = [run("p", "a", 2.0), run("p", "b", 0.5), run("p", "c", "infeasible", seconds=0.1)]
    records += repeats("p", "d", [0.1, 0.1, "wrong"])
    assert first_row(records) == ["p", "tour", "2.00", "0.500*", "wrong", "wrong"]


def test_a_liar_is_not_the_fastest_where_it_is_right_by_luck():
    records = [run(problem, "liar", "infeasible", seconds=0.1) for problem in "pq"]
    records += [run("p", "a", "infeasible"), run("q", "a")]
    assert first_row(records) == ["p", "unconfirmed", "0.100", "1.00*"]


def test_presolved_and_skipped_cells_say_so():
    records = [run("p", "a", "infeasible", presolve=True, presolved=True)]
    records.append(run("p", "b", "timeout", presolve=True, skipped=True))
    assert first_row(records) == ["p", "unconfirmed", "1.00", "(p)", "skipped"]
    assert "decided by presolve" in comparison_text(records)


def test_nodes_can_fill_the_table():
    records = [run("p", "a", statistics={"nodes": 64}), run("p", "c")]
    records.append(run("p", "b", "gave-up", statistics={"nodes": 5000}))
    assert first_row(records, metric="nodes") == ["p", "tour", "64*", "n/a", "gave-up", "(5,000)"]
    assert "5,000" in summary_text(grid(records))
    with pytest.raises(InputError, match="did you mean 'nodes'"):
        comparison_text(records, metric="node")


def test_the_summary_has_options_and_solver():
    summary = summary_text(
        grid([run("p", "a:amo=ladder", label="x", statistics={"solver": "glucose4"})])
    )
    assert "x exact Glucose 4.1 a: amo=ladder" in " ".join(summary.split())
    assert "options" not in summary_text(grid([run("p", "a:amo=ladder")]))


def test_everything_fits_100_columns_and_no_cell_is_lost():
    records = [*awkward_campaign(), run("马" * 90, "x", "error", label="马" * 90, reason="e" * 500)]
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
    assert r"\_a\_b 50\%" in latex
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
    assert list(map(figure, values)) == ["0.100", "0.500", "10.0", "100", "12,346", "7"]
    assert list(map(duration, [0.0, 0.00123, 2])) == ["<0.0001", "0.0012", "2.00"]


def test_a_wrapped_column_takes_only_the_room_that_it_uses():
    rows = [["model", "n"], [f"{'a' * 20} {'b' * 20}", "1" * 20]]
    (part,) = fit(rows, ["left", "right"], page=42)
    assert part.widths == [20, 20]
