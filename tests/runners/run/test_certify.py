from dataclasses import replace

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


@pytest.mark.parametrize("name", ["certificate.json", "formula.cnf", "proof.drat"])
def test_a_users_file_is_never_overwritten(isolator, tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match="would be overwritten"):
        certify(isolator, BY_SOLVER, tmp_path, Limits())
    with pytest.raises(InputError, match="not a folder"):
        check_proof_folder(tmp_path / name / "inside")
    assert (tmp_path / name).read_text() == "mine"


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
