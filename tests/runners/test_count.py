import json
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from models.errors import InputError
from runners import api
from runners import count as count_command
from runners import solve as solve_command
from runners.api import Count

FAULTY = Path(__file__).resolve().parents[2] / "docs" / "examples" / "faulty_encoding.py"


@pytest.fixture
def count(monkeypatch, capsys):
    """The command, in this process."""

    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["count", *map(str, arguments)])
        status = count_command._main()
        stdout, stderr = capsys.readouterr()
        return SimpleNamespace(returncode=status, stdout=stdout, stderr=stderr)

    return call


def test_a_count_names_its_convention(count):
    done = count("4x5")
    assert done.returncode == 0
    number, convention, word = done.stdout.splitlines()
    assert (number, convention) == (
        "164 tours",
        "4x5 open; an open tour and its reverse count as two",
    )
    assert word.startswith("Listed by backtracking") and word.endswith("is its word.")


def test_a_count_of_0_on_the_word_of_a_users_model_says_so(count, tmp_path):
    path = tmp_path / "m.py"
    path.write_text("from models import *\n@tour_model(exact=True)\ndef never(p): pass")
    lines = count("5", "--model", path).stdout.splitlines()
    assert lines[0] == "0 tours, according to never" and "That is its word" in lines[2]
    assert (
        json.loads(count("5", "--model", path, "--format", "json").stdout)["counted_by"] == "never"
    )
    assert api.count("5", str(path)).counted_by == "never"


def test_no_tours_is_a_complete_count(count):
    done = count("9", "--closed", "--format", "json")
    line = json.loads(done.stdout)
    assert (done.returncode, line["count"], line["complete"]) == (0, 0, True)


def test_a_count_that_is_cut_short_is_a_lower_bound(count):
    done = count("5", "--start", "0,0", "--model", "backtracking:max-nodes=2000")
    assert done.returncode == 3
    assert done.stdout.startswith("at least ") and "lower bound" in done.stdout
    done = count("8", "--time-limit", "0.2", "--format", "json")
    line = json.loads(done.stdout)
    assert (done.returncode, line["complete"], line["status"]) == (3, False, "timeout")


def test_a_wrong_model_gives_no_count(count):
    done = count("3x4", "--model", FAULTY)
    assert (done.returncode, done.stdout) == (4, "")
    assert done.stderr.startswith("wrong: the assignment is")


def test_a_heuristic_cannot_count(count):
    with pytest.raises(InputError, match="needs an exact model"):
        count("5", "--model", "warnsdorff")


@pytest.mark.parametrize("style", ["text", "json", "csv", "latex"])
def test_a_count_beyond_64_bits_is_exact_and_says_that_it_is_unchecked(count, style):
    done = count("5x20", "--closed", "--format", style)
    assert done.returncode == 0 and "53034853662012222798" in done.stdout
    unchecked = {"text": "saw none", "json": '"checked": false', "csv": ",no", "latex": "& no"}
    assert unchecked[style] in done.stdout + done.stderr


def test_a_count_beyond_pythons_limit_for_digits_prints():
    huge = Count(10**5000, True, "", "found", None)
    assert all("1" + "0" * 5000 in text for text in (str(huge), repr(huge)))


def test_a_count_at_a_limit_says_how_far_it_came(count):
    done = count("8", "--closed", "--time-limit", "1", "--format", "json")
    line = json.loads(done.stdout)
    assert (done.returncode, line["count"], line["complete"]) == (3, 0, False)
    assert line["reason"].endswith("of 64 vertices")


def test_a_count_warns_that_it_lists_and_a_table_says_why_it_is_cut_short(count):
    done = count("20", "--closed", "--time-limit", "1", "--format", "csv")
    assert done.returncode == 3 and done.stdout.splitlines()[1].endswith(",no,yes")
    assert done.stderr.count("too wide") == 1
    assert done.stderr.index("too wide") < done.stderr.index("time limit")


def test_a_count_of_0_gives_the_argument(count):
    assert "leaves 9 pieces" in count("4x8", "--closed").stdout


def test_tours_are_listed_where_the_frontier_is_too_wide(count, tmp_path):
    """Forty vertices are joined in every way, but a ring through forty more is forced."""
    edges = [(u, v) for u in range(1, 41) for v in range(u + 1, 41)]
    edges += [(v, 40 + v) for v in range(1, 41)] + [(40 + v, v % 40 + 1) for v in range(1, 41)]
    path = tmp_path / "ring.col"
    path.write_text(f"p edge 80 {len(edges)}\n" + "".join(f"e {u} {v}\n" for u, v in edges))
    line = json.loads(count(path, "--closed", "--format", "json").stdout)
    assert (line["count"], line["complete"], line["checked"]) == (1, True, True)
    assert "too wide" in line["statistics"]["frontier_gave_up"]


def test_a_tour_that_a_model_repeats_counts_once(count, tmp_path):
    path = tmp_path / "twice.py"
    path.write_text(
        "from models import tour_model\n"
        "from models.search.backtracking import backtracking as _search\n"
        "@tour_model(exact=True)\n"
        "def twice(problem, run):\n"
        "    return iter(2 * list(_search(problem, run)))\n"
    )
    assert count("3x4", "--model", path).stdout.startswith("16 tours")


def test_a_sample_from_the_command_and_from_python(monkeypatch, capsys):
    line = "solve 5x6 --closed --sample 40 --seed 3 --format json"
    monkeypatch.setattr(sys, "argv", line.split())
    assert solve_command._main() == 0
    lines = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    answer = api.solve("5x6", closed=True, sample=40, seed=3)
    assert [line["number"] for line in lines] == list(range(1, 41))
    assert [list(map(tuple, line["tour"])) for line in lines] == answer.tours
    assert answer.tour == answer.tours[0] and len(set(map(tuple, answer.tours))) == 8
    with pytest.raises(InputError, match="cannot draw"):
        api.solve("5x6", "backtracking", sample=1)


def test_a_certificate_is_suggested_only_where_there_can_be_one(count):
    assert "--proof" in count("3x8", "--closed").stdout
    uncrossed = count("3x4", "--uncrossed").stdout
    assert uncrossed.startswith("0 tours") and uncrossed.endswith("That is its word.\n")
