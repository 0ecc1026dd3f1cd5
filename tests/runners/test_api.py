import json
import os
import re
import subprocess
import sys
from pathlib import Path

import networkx as nx
import pytest
from matplotlib.figure import Figure

from models import InputError, Problem, tour_model
from runners.api import compare, count, explain, formula, load, solve, with_options
from tests.watching import MISBEHAVING

ROOT = Path(__file__).resolve().parents[2]

CELL = """
from models import tour_model

ORDER = [0, 1, 2]

@tour_model(exact=True)
def in_order(problem, lie=False):
    return None if lie else ORDER
"""


def test_the_manuals_examples_run_as_a_script_without_a_guard(tmp_path):
    manual = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")
    examples = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)
    (tmp_path / "script.py").write_text("\n".join(["print('begun')", *examples]), encoding="utf-8")
    done = subprocess.run(
        [sys.executable, "script.py"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(ROOT), "PYTHONIOENCODING": "utf-8"},
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stderr
    assert (done.stdout + done.stderr).count("begun") == 1
    assert "64" in done.stdout and "sat-position:amo=ladder" in done.stdout
    assert [path.name for path in tmp_path.iterdir()] == ["script.py"]


def test_a_model_from_a_cell_is_compared_and_a_lie_is_shown():
    cell = {"__name__": "__main__"}
    exec(compile(CELL, "<cell>", "exec"), cell)
    path = Problem.from_edges(3, [(0, 1), (1, 2)])
    result = compare(path, [cell["in_order"], with_options(cell["in_order"], lie=True, label="x")])
    shown = [(run["label"], run["status"]) for run in result.runs]
    assert shown == [("in-order", "found"), ("x", "wrong")]
    assert not result.agreed
    assert "wrong" in str(result) and "\\toprule" in result.table("latex")


def test_an_error_in_a_scripts_model_names_its_file_and_line():
    script = {"__name__": "__main__"}
    exec(compile(CELL.replace("else ORDER", "else 1 / 0"), "script.py", "exec"), script)
    assert solve(5, script["in_order"]).reason.startswith("script.py, line 8: ZeroDivisionError")


def test_an_answer_holds_plain_python_values():
    answer = solve(5, with_options("backtracking:max_nodes=1", max_nodes=999), start=(2, 2))
    assert (answer.status, answer.tour[0], len(set(answer.tour))) == ("found", (2, 2), 25)
    assert sorted(map(int, str(answer).split())) == list(range(1, 26))


def test_a_count_that_is_cut_short_says_so():
    result = count("5x5", "backtracking:max-nodes=500")
    assert not result.complete and str(result).startswith(f"at least {result.count} tour")


@pytest.mark.parametrize("call", [solve, count])
def test_a_command_and_its_function_give_one_reason(command, call):
    done = command(call.__name__, 4, "--closed", "--model", "backtracking", "--format", "json")
    reason = call(4, "backtracking", closed=True).reason
    assert json.loads(done.stdout)["reason"] == reason
    assert "ruled out" not in reason


def test_a_stored_tour_refutes_as_it_does_for_the_command(tmp_path):
    assert compare(5, "backtracking", out=tmp_path).agreed
    assert not compare(5, f"{MISBEHAVING}@denies", out=tmp_path).agreed


def test_a_folder_loads_as_the_comparison_that_made_it(tmp_path):
    made = compare("5..6", "backtracking,warnsdorff", repeats=2, out=tmp_path, metric="nodes")
    loaded = load(tmp_path)
    assert (loaded.runs, loaded.agreed) == (made.runs, True)
    assert loaded.table(metric="nodes") == str(made) == repr(made) != str(loaded)
    assert loaded.table("csv", "nodes").splitlines()[1].startswith("5x5 open,tour,25")
    figures = loaded.plots()
    assert figures and all(isinstance(figure, Figure) for figure in figures.values())
    assert not (tmp_path / "report").exists()


def test_a_graphs_row_has_its_name():
    graphs = [nx.petersen_graph(), nx.path_graph(3), nx.cycle_graph(4)]
    rows = compare(graphs, "backtracking").table("csv").splitlines()[1:]
    assert [row.partition(" open")[0] for row in rows] == ["Petersen Graph", "graph 2", "graph 3"]
    assert "K3/b open" in str(compare({"K3/b": nx.complete_graph(3)}, "backtracking"))


def test_the_report_can_explain_and_have_its_appendix(tmp_path, monkeypatch):
    monkeypatch.setattr("runners._report.as_image.png_and_pdf", lambda _: (b"", b""))
    compare("3x4", "sat-position", start="0,0", out=tmp_path, explain=True, full=True)
    report = (tmp_path / "report" / "report.md").read_text(encoding="utf-8")
    assert "Strength of the encodings" in report and "Appendix" in report
    (record,) = explain("3x4", "sat-position", start="0,0").records
    assert record["clauses"] == len(formula("3x4", "sat-position", start="0,0").clauses)


def test_a_dry_run_only_counts():
    result = compare("5..7", "warnsdorff", all_starts=True, dry_run=True)
    assert str(result).startswith("110 runs") and result.runs == []


def test_an_unknown_keyword_is_a_type_error():
    with pytest.raises(TypeError, match="'close'"):
        solve(8, close=True)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: solve("0x8"), "no squares"),
        (lambda: solve((5, 6)), "write a board as '5x6'"),
        (lambda: solve("5..7"), "stands for 3 problems"),
        (lambda: solve(8, start=(8, 0)), "off the 8x8 board"),
        (lambda: solve(8, closed="no"), "closed: 'no' is not true or false"),
        (lambda: solve(8, time_limit=float("nan")), "time_limit: 'nan'"),
        (lambda: solve(8, seed=-1), "seed: '-1'"),
        (lambda: solve(8, lambda problem: None), "decorated with @cnf_model"),
        (lambda: solve(Problem.from_edges(1, []), piece="zebra"), "not to a Problem"),
        (lambda: count(5, tour_model(lambda problem: None, name="x")), "needs an exact model"),
        (lambda: compare(8, []), "list of models is empty"),
        (lambda: compare(8, ["auto", "auto"]), "would be shown as 'auto'"),
        (lambda: compare(8, repeats=0), "repeats: '0'"),
        (lambda: with_options("warnsdorff", tei="roth"), "did you mean 'tie'"),
    ],
)
def test_bad_input_is_refused_before_any_run(call, words):
    with pytest.raises(InputError, match=re.escape(words)):
        call()
