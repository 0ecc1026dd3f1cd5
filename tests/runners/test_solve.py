import io
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from models.catalog import choose_model
from models.checker import find_fault
from models.errors import InputError
from models.model.run import Account
from runners import solve
from runners._cli import printing
from runners._isolation.messages import Usage
from runners._run.certify import verify_certificate
from runners._run.search import Search
from tests.oracle import board


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    """Runs a command in this process, and gives its exit status, output and messages."""
    monkeypatch.chdir(tmp_path)

    def run(command, line, stdin=""):
        monkeypatch.setattr(sys, "argv", ["command", *line.split()])
        monkeypatch.setattr(sys, "stdin", io.StringIO(stdin))
        return command._main(), *capsys.readouterr()

    return run


def tour_in(grid):
    steps = np.loadtxt(io.StringIO(grid), dtype=int)
    assert sorted(steps.ravel()) == list(range(1, steps.size + 1))
    return np.column_stack(np.divmod(steps.ravel().argsort(), steps.shape[1]))


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def test_the_bare_command_prints_a_tour_and_names_the_model(run):
    status, out, err = run(solve, "")
    assert (status, find_fault(board("8"), tour_in(out))) == (0, None)
    assert "auto picked " in err


def test_json_counts_from_zero_and_is_written_in_pieces(run, monkeypatch):
    monkeypatch.setattr(printing, "_STEPS_AT_ONCE", 7)
    [line] = json_lines(run(solve, "6 --closed --start 2,3 --one-based --format json")[1])
    assert (line["status"], line["reason"]) == ("found", None)
    assert line["seconds"] > 0 and line["peak_mb"] > 0
    assert find_fault(board("6", closed=True, start="1,2"), np.array(line["tour"])) is None


def test_a_graph_keeps_its_numbers(run):
    Path("path.col").write_text("p 3 2\ne 1 3\ne 3 2\n")
    assert json_lines(run(solve, "path.col --start 2 --format json")[1])[0]["tour"] == [2, 3, 1]


@pytest.mark.parametrize(
    ("line", "count"), [("3x4 --all", 16), ("5x6 --closed --all", 8), ("3x4 --limit 3", 3)]
)
def test_listings(run, line, count):
    status, out, err = run(solve, line)
    assert (status, len(set(out.strip("\n").split("\n\n")))) == (0, count)
    assert f"{count} tours" in err and " count" in err
    lines = json_lines(run(solve, f"{line} --format json")[1])
    assert [line["status"] for line in lines] == ["found"] * count


def test_a_listing_that_is_cut_short_keeps_its_tours_and_says_so(run):
    status, out, err = run(solve, "5 --all --model backtracking:max-nodes=500 --format json")
    *tours, last = json_lines(out)
    assert tours and all(len(line["tour"]) == 25 for line in tours)
    assert (status, last["status"], last["tour"]) == (3, "gave-up", None)
    assert "not all" in err


def test_a_time_limit_is_no_answer(run):
    line = "8 --start 3,3 --model backtracking:order=plain --time-limit 0.1 --proof why"
    status, out, err = run(solve, line)
    assert (status, out.split(":")[0]) == (3, "timeout")
    assert "nothing was written" in err and not Path("why").exists()


def test_no_tour_comes_with_a_reason_a_picture_and_a_certificate(run):
    status, out, _ = run(solve, "4x6 --closed --picture why.svg --proof why")
    assert status == 1 and out.startswith("infeasible: removing")
    assert "<svg" in Path("why.svg").read_text(encoding="utf-8")
    assert verify_certificate(Path("why"), board("4x6", closed=True))[0]


def test_a_reason_counts_as_the_user_does(run):
    assert run(solve, "3 --one-based --all")[:2] == (1, "infeasible: 2,2 has no move\n")
    assert run(solve, "3 --one-based --proof why")[2].count("2,2 has no move") == 1


def test_a_certificate_replaces_the_word_of_the_model(run):
    assert run(solve, "3x8 --closed --proof why")[1].startswith("infeasible: a DRAT proof")


def test_an_argument_ends_a_listing_and_a_certificate_follows(run):
    status, out, _ = run(solve, "4x30 --closed --all --model backtracking --proof why")
    assert status == 1 and "leaves 31 pieces" in out
    assert verify_certificate(Path("why"))[0]


def test_a_model_that_lies_is_a_fault(run):
    Path("liars.py").write_text(
        "from models import tour_model\n"
        "@tour_model\ndef in_order(problem):\n    return list(range(problem.n))\n"
        "@tour_model(exact=True)\ndef never(problem):\n    return None\n"
    )
    status, out, err = run(solve, "5 --model liars.py@in-order")
    assert (status, out) == (4, "") and "wrong: step 1" in err
    assert run(solve, "5 --model liars.py@never --proof why")[0] == 4


def test_a_certificate_says_that_it_is_not_about_a_users_model(run):
    Path("m.py").write_text("from models import *\n@tour_model(exact=True)\ndef never(p): pass")
    status, out, _ = run(solve, "4 --model m.py --proof why --no-presolve")
    assert status == 1 and "the lab's own formula" in out and out.endswith("code of never\n")
    assert "lab's own" not in run(solve, "4 --model backtracking --proof why")[1]


@pytest.mark.parametrize("picture", ["board.svg", "./board.svg"])
def test_a_picture_never_overwrites_the_problem(run, picture):
    Path("board.svg").write_text("....\n" * 3)
    with pytest.raises(InputError, match="would overwrite"):
        run(solve, f"board.svg --picture {picture}")
    assert Path("board.svg").read_text() == "....\n" * 3


def test_ask_asks_again_and_prints_the_grid_and_then_the_steps(run):
    status, out, err = run(solve, "--ask --one-based", stdin="0 1\n9,9\nwhat\n\n8 2\n")
    grid, steps = out.split("\n\n")
    assert (status, err.count("Try again")) == (0, 4)
    assert find_fault(board("8", start="7,1"), tour_in(grid)) is None
    expected = [f"step {i}: ({r},{c})" for i, (r, c) in enumerate(tour_in(grid) + 1, 1)]
    assert steps.splitlines() == expected


def test_ask_takes_the_row_and_the_column_on_two_lines(run):
    status, out, err = run(solve, "--ask --one-based", stdin="9\n1\n8\n2\n")
    assert (status, err.count("Try again")) == (0, 1) and "step 1: (8,2)" in out


def test_a_heuristic_that_gives_up_shows_its_walk(run, tmp_path):
    line = f"8 --start 4,5 --model warnsdorff --format json --picture {tmp_path}/walk.svg"
    status, out, _ = run(solve, line)
    answer = json.loads(out)
    assert (status, answer["tour"], answer["walk"][0], len(answer["walk"])) == (3, None, [4, 5], 60)
    picture = (tmp_path / "walk.svg").read_text()
    assert "stuck at step 60, with 4 not visited" in picture


def test_a_walk_is_checked_too(run, tmp_path):
    (tmp_path / "m.py").write_text(
        "from models import *\n@tour_model\ndef m(p): raise GaveUp('stuck', walk=[(0, 0), (0, 1)])"
    )
    answer = json.loads(run(solve, f"8 --model {tmp_path}/m.py --format json")[1])
    assert (answer["status"], answer["walk"]) == ("wrong", None)


def test_a_long_search_shows_its_nodes_without_flooding_a_log(capsys):
    search = Search(board("8"), choose_model("auto"), {}, show_progress=True)
    for tenths in range(100):
        search._show(Usage(tenths / 10, account=Account({"nodes": 1000 * tenths})))
    lines = capsys.readouterr().err.splitlines()
    assert (len(lines), lines[-1]) == (5, "searching: 8.0 s, 80,000 nodes")


def test_a_closed_pipe_is_no_error():
    command = [sys.executable, "-m", "runners.solve", "6", "--all", "--model", "backtracking"]
    env = os.environ | {"PYTHONPATH": str(Path(solve.__file__).parents[1])}
    with subprocess.Popen(command, stdout=-1, stderr=-1, env=env, text=True) as process:
        assert len(process.stdout.readline().split()) == 6
        process.stdout.close()
        assert process.wait(60) == 0
        assert "rror" not in process.stderr.read()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("--ask", "input ended"),
        ("--model cpsat", "did you mean 'cpsat-circuit'"),
        ("--ask --start a1", "leave out"),
        ("- --ask", "standard input"),
        ("--limit 0", "1 or more"),
        ("--picture tour.bmp", "svg"),
        ("--proof=", "folder"),
    ],
)
def test_bad_input(run, line, cause):
    with pytest.raises(InputError, match=cause):
        run(solve, line)
