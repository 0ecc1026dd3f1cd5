import json
import sys
from pathlib import Path

import pytest

from models.errors import InputError
from runners import api, verify
from tests import geometry_oracle as oracle
from tests.reading import INPUTS, for_each

SAMPLES = INPUTS / "tours"
HCP = "TYPE : HCP\nDIMENSION : 5\nEDGE_DATA_SECTION\n1 3\n3 5\n5 2\n2 4\n4 1\n1 2\n-1\nEOF\n"


@pytest.fixture
def run(monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["verify", *map(str, arguments)])
        return verify._main(), capsys.readouterr().out

    return run


@for_each(
    ("name", "start"),
    [
        ("grid.txt", "open, 8x8"),
        ("grid-from-zero-tabs.txt", "open, 5x5"),
        ("grid-framed-with-labels.txt", "closed, 8x8"),
        ("grid-box-drawing.txt", "open, 6x6"),
        ("grid-spreadsheet.csv", "open, 5x6"),
        ("grid-brackets.txt", "open, 5x5"),
        ("grid-numpy.txt", "closed, 6x6"),
        ("grid-markdown.md", "open, 5x5"),
        ("grid-powershell.txt", "open, 6x6"),
        ("grid-with-holes.txt", "closed, 8x8 with 4 holes"),
        ("moves-arrows.txt", "open, 8x8"),
        ("moves-run-together.txt", "open, 5x5"),
        ("moves-numbered-pairs.txt", "closed, 6x6"),
        ("coordinates-arrows.txt", "open, 5x5"),
        ("coordinates-from-one.txt", "open, 5x6"),
        ("steps.txt", "open, 5x5"),
    ],
)
def test_legal_samples(run, name, start):
    status, out = run(SAMPLES / name)
    assert (status, out.split(" (")[0]) == (0, f"legal, {start}")


@for_each(
    ("name", "fault"),
    [
        ("bad-repeated-number.txt", "40 appears twice (at h5 and h1), and 46 is missing"),
        ("bad-jump.txt", "step 20 (a6) to step 21 (b1) is not a knight's move"),
        ("bad-stuck.txt", "d8 is not visited, nor are 4 more: it stops at step 59 (a5)"),
        ("bad-short-list.txt", "d2 is not visited: it stops at step 24 (e4)"),
    ],
)
def test_illegal_samples(run, name, fault):
    status, out = run(SAMPLES / name, "--format", "json")
    assert status == 1
    assert json.loads(out).items() >= {"legal": False, "closed": False, "fault": fault}.items()


def test_a_log_has_a_line_for_each_tour(run):
    status, out = run(SAMPLES / "three-grids-in-a-log.txt", "--format", "json")
    assert status == 0
    assert [json.loads(line)["lines"] for line in out.splitlines()] == [[2, 9], [13, 20], [24, 31]]


def test_unclear_samples(run):
    with pytest.raises(InputError, match="line 3 has 4 cells, and other rows have 5"):
        run(SAMPLES / "unclear-ragged.txt")
    with pytest.raises(InputError, match="--hole=-"):
        run(SAMPLES / "unclear-dashes.txt")
    assert run(SAMPLES / "unclear-dashes.txt", "--hole=-")[0] == 0
    assert run(SAMPLES / "unclear-dashes.txt", "--problem", "5x5")[0] == 1


@for_each(
    ("text", "statuses"),
    [
        ("COMMENT : 4 5 6\nTYPE : TOUR\nTOUR_SECTION\n1 3\n5 2\n4\n-1\nEOF\n", [True]),
        ("tour_section\n1\n3\n5\n2\n4\n-1\n1\n3\n2\n5\n4\n-1\n-1\n", [True, False]),
        ("Cycle: 1 -> 3 -> 5 -> 2 -> 4 -> 1", [True]),
        ("5\n1 3 5 2 4", [True]),
        ("[1, 3, 5, 2, 4]\n[4, 1, 2, 5, 3]", [True, False]),
        ("1 3\n3 5\n5 2\n2 4\n4 1", [True]),
        ("1: 1\n2: 3\n3: 5\n4: 2\n5: 4", [True]),
        ("1 3 5 2", [False]),
        ("1 3 5 2 4 2", [False]),
    ],
)
def test_tours_of_a_graph(run, tmp_path, text, statuses):
    (tmp_path / "g.hcp").write_text(HCP)
    (tmp_path / "g.tour").write_text(text)
    _, out = run("g.tour", "--problem", "g.hcp", "--format", "json")
    assert [json.loads(line)["legal"] for line in out.splitlines()] == statuses


def test_a_tsplib_tour_needs_its_graph(run, tmp_path):
    (tmp_path / "g.tour").write_text("TOUR_SECTION\n1 2 3\n-1\n")
    with pytest.raises(InputError, match="--problem"):
        run("g.tour")


def test_the_picture_shows_the_fault(run, tmp_path):
    assert run(SAMPLES / "bad-repeated-number.txt", "--picture", "a.svg")[0] == 1
    assert "40 appears twice" in (tmp_path / "a.svg").read_text(encoding="utf-8")


def test_a_certificate(run, tmp_path, command):
    assert command("solve", "5x5", "--closed", "--proof", "proof").returncode == 1
    assert run("proof")[0] == 0
    assert run("proof", "--problem", "5x5", "--closed", "--picture", "a.svg")[0] == 0
    assert (tmp_path / "a.svg").exists()
    status, out = run("proof", "--problem", "5x5", "--format", "json")
    assert (status, json.loads(out)["legal"]) == (1, False)
    with pytest.raises(InputError, match="give its folder, proof"):
        run("proof/certificate.json")


def test_a_route_through_a_pipe(command):
    routes = command("route", "8x8", "--start", "1,1", "--end", "8,8", "--one-based", "--all")
    done = command("verify", "-", "--route", "--problem", "8", "--one-based", stdin=routes.stdout)
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "108 tours: all legal")


# It has 17 moves that do not cross. An 18th would close it, and cross some.
UNCROSSED = "c4 b2 d3 c1 a2 b4 d5 c3 e4 d2 f1 e3 f5 d4 e6 c5 a4 b6"


def test_a_tour_is_measured_and_its_symmetry_is_judged(run):
    answer = api.solve(6, "sat-cuts", closed=True, symmetry="quarter-turn")
    moves = oracle.moves_of(answer.tour, True)
    turns, crossings = oracle.count_turns(moves, True), oracle.count_crossings(moves)
    Path("tour").write_text(str(answer.tour))
    words = f"36 moves, {turns} turns, {crossings} crossings, half-turn and quarter-turn symmetry"
    for flags in [], ["--symmetry", "half-turn"], ["--minimise", "turns", "--picture", "a.svg"]:
        status, out = run("tour", *flags)
        assert (status, out.split("): ")[1]) == (0, f"{words}\n")
    assert f"{turns} turns" in Path("a.svg").read_text(encoding="utf-8")
    fields = json.loads(run("tour", "--format", "json")[1])
    assert (fields["turns"], fields["crossings"]) == (turns, crossings)
    assert api.verify(answer).verdicts[0]["symmetries"] == ["half-turn", "quarter-turn"]
    assert api.verify(answer, closed=False).verdicts[0]["moves"] == 35
    for flags in "--symmetry left-right", "--symmetry half-turn --open", "--uncrossed":
        assert run("tour", *flags.split())[0] == 1


@for_each("problem", [None, 6])
def test_a_tour_that_leaves_out_squares(problem):
    def verdict(**asked):
        return api.verify(UNCROSSED, problem, **asked).verdicts[0]

    assert not verdict(uncrossed=True)["legal"]
    for may_skip in {"longest": True}, {"route": True}:
        wanted = {"legal": True, "moves": 17, "crossings": 0}
        assert verdict(uncrossed=True, **may_skip).items() >= wanted.items()
        assert "crosses" in verdict(uncrossed=True, closed=True, **may_skip)["fault"]
        assert "image" in verdict(symmetry="half-turn", **may_skip)["fault"]
    assert not verdict(uncrossed=True, longest=True)["closed"]
    assert verdict(longest=True)["moves"] == 18
    assert verdict(route=True)["turns"] is None
