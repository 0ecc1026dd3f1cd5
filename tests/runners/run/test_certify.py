import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from models.errors import InputError
from models.no_tour.arguments import find_reason, marks
from runners._isolation.messages import Limits
from runners._run.certify import (
    certificate_marks,
    certify,
    check_proof_folder,
    verify_certificate,
)
from tests.oracle import board

BY_SOLVER = board("3x8", closed=True)
BY_COLOURS = board("5", closed=True)


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_a_new_certificate_replaces_the_old_one_and_nothing_else(isolator, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    assert certify(isolator, BY_SOLVER, tmp_path, Limits()).certified
    assert names(tmp_path) == ["certificate.json", "formula.cnf", "notes.txt", "proof.drat"]
    certification = certify(isolator, BY_COLOURS, tmp_path, Limits())
    assert "13 squares of one colour" in certification.detail
    assert names(tmp_path) == ["certificate.json", "notes.txt"]
    assert verify_certificate(tmp_path, BY_COLOURS)[0]


@pytest.mark.parametrize(
    ("problem", "limits", "words"),
    [
        (board("5"), Limits(), "found a tour"),
        (BY_SOLVER, Limits(1e-6), "time limit"),
        (BY_SOLVER, Limits(None, 1), "memory limit"),
        (replace(BY_SOLVER, given_steps={0: 0}), Limits(), "clues"),
    ],
)
def test_a_failure_leaves_no_certificate(isolator, tmp_path, problem, limits, words):
    certify(isolator, BY_COLOURS, tmp_path, Limits())
    for folder in (tmp_path, tmp_path / "new"):
        certification = certify(isolator, problem, folder, limits)
        assert not certification.certified
        assert words in certification.detail
        assert certification.found_tour == (words == "found a tour")
        assert names(tmp_path) == []


def test_a_failure_keeps_an_earlier_certificate_of_the_same_problem(isolator, tmp_path):
    certify(isolator, BY_SOLVER, tmp_path, Limits())
    assert not certify(isolator, BY_SOLVER, tmp_path, Limits(1e-6)).certified
    assert verify_certificate(tmp_path, BY_SOLVER)[0]


def test_a_users_own_proof_of_our_formula_is_kept(isolator, tmp_path):
    certify(isolator, BY_SOLVER, tmp_path, Limits())
    (tmp_path / "proof.drat").write_text("1 0\n0\n")
    with pytest.raises(InputError, match=r"proof\.drat is not part"):
        certify(isolator, BY_COLOURS, tmp_path, Limits())
    assert names(tmp_path) == ["certificate.json", "formula.cnf", "proof.drat"]


def test_a_file_that_comes_during_the_attempt_is_kept(isolator, tmp_path, monkeypatch):
    def run(*arguments, run=isolator.run):
        (tmp_path / "formula.cnf").write_text("mine")
        return run(*arguments)

    monkeypatch.setattr(isolator, "run", run)
    with pytest.raises(InputError, match="would be overwritten"):
        certify(isolator, BY_SOLVER, tmp_path, Limits())
    assert (tmp_path / "formula.cnf").read_text() == "mine"


def test_a_certificate_of_a_release_is_replaced(isolator, tmp_path):
    released = Path(__file__).parents[2] / "released" / "fixtures" / "certificates" / "drat"
    folder = shutil.copytree(released, tmp_path / "old")
    assert certify(isolator, BY_COLOURS, folder, Limits()).certified
    assert names(folder) == ["certificate.json"]


def test_a_link_to_a_certificate_is_the_users(isolator, tmp_path):
    certify(isolator, BY_COLOURS, tmp_path / "kept", Limits())
    (tmp_path / "certificate.json").symlink_to(tmp_path / "kept" / "certificate.json")
    with pytest.raises(InputError, match="would be overwritten"):
        certify(isolator, BY_COLOURS, tmp_path, Limits())


def test_an_argument_needs_no_child_process(tmp_path):
    assert certify(None, board("4x10", closed=True), tmp_path, Limits()).certified


@pytest.mark.parametrize("name", ["certificate.json", "formula.cnf", "proof.drat"])
def test_a_users_file_is_never_overwritten(isolator, tmp_path, name):
    mine = "c my notes on a knights-tour-lab: no tour"
    (tmp_path / name).write_text(mine)
    with pytest.raises(InputError, match="would be overwritten"):
        certify(isolator, BY_SOLVER, tmp_path, Limits())
    with pytest.raises(InputError, match="not a folder"):
        check_proof_folder(tmp_path / name / "inside")
    assert (tmp_path / name).read_text() == mine


def test_checking_a_folder_creates_nothing(tmp_path):
    check_proof_folder(tmp_path / "a" / "b")
    assert names(tmp_path) == []


def test_marks_are_the_problems_own_vertices(isolator, tmp_path):
    problem = board("4x8", closed=True).renumbered(0, 1)
    certify(isolator, problem, tmp_path, Limits())
    for vertices in (
        certificate_marks(tmp_path, problem)[0],
        marks(problem, find_reason(problem).conclusion)[0],
    ):
        squares = [problem.squares[vertex] for vertex in vertices]
        assert len(squares) == 8
        assert {row for row, _ in squares} == {1, 2}
        assert len({sum(square) % 2 for square in squares}) == 1
