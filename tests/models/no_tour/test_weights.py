"""The linear relaxation, and the certificates that come from it."""

import json
import random
from itertools import combinations
from types import SimpleNamespace

import numpy as np
import pytest

from models.kernels import relaxation
from models.no_tour.prover import write_certificate, write_refutation, write_weights
from models.no_tour.verifier.certificate import CERTIFICATE, check, read_document
from models.no_tour.verifier.problem import InvalidCertificate, stored_problem
from models.no_tour.verifier.weights import check_weights
from models.problem.problem import Problem
from tests.oracle import board, brute_force_count, checked_outcome, random_problem

ZEBRA = board("12", piece="2,3")
TRIANGLES = [(0, 1), (1, 2), (0, 2), (3, 4), (4, 5), (3, 5)]


@pytest.mark.parametrize(
    ("size", "piece"), [("10x27", "2,5"), ("12", "2,3"), ("12", "1,6"), ("16", "2,5")]
)
def test_leapers_that_sat_solvers_do_not_finish_get_weights(size, piece, tmp_path):
    problem = board(size, piece=piece)
    assert write_certificate(problem, tmp_path)
    assert "a tour would weigh at least" in check(tmp_path, problem)[1].sentence
    assert [read_document(tmp_path)[key] for key in ("kind", "format")] == ["weights", 3]


def test_weights_are_found_only_where_brute_force_finds_no_tour(tmp_path):
    refuted = 0
    for seed in range(90):
        problem = random_problem(seed, 6).renumbered(seed, seed % 2)
        if problem.n > 2 and write_weights(problem, tmp_path):
            check(tmp_path, problem)
            assert brute_force_count(problem) == 0, seed
            refuted += 1
    assert refuted > 15


def test_cuts_hold_in_a_shuffled_problem_with_direction(tmp_path):
    edges = [*TRIANGLES, (2, 3), (6, 0), (6, 1)]
    problem = Problem.from_edges(7, edges, start=2, required_moves=[(4, 5)]).renumbered(0, 1)
    assert write_weights(problem, tmp_path)
    assert read_document(tmp_path)["cuts"]
    check(tmp_path, problem)
    assert write_refutation(problem, tmp_path)


def test_no_weights_rule_out_a_problem_with_a_tour():
    rng = random.Random(0)
    problems = [p for p in (random_problem(seed, 5) for seed in range(70)) if brute_force_count(p)]
    for problem in (p for p in problems if p.n > 1):
        stated = stored_problem(problem)
        for _ in range(100):
            sizes = rng.choices(range(problem.n + 1), k=rng.randint(0, 2))
            forged = {
                "weights": rng.choices(range(-2, 3), k=stated.circuit_size),
                "cuts": [rng.sample(range(problem.n), size) for size in sizes],
                "cut_weights": rng.choices(range(-1, 3), k=len(sizes)),
            }
            with pytest.raises(InvalidCertificate):
                check_weights(stated, forged)


def test_format_3_as_the_manual_defines_it(tmp_path):
    """Two triangles and a bridge: a tour would have to cross the bridge twice."""
    asked = {"closed": True, "start": None, "end": None, "required_edges": []}
    document = {
        "certificate": "knights-tour-lab: no tour",
        "format": 3,
        "problem": {"vertices": list(range(6)), "edges": [*TRIANGLES, (2, 3)], **asked},
        "kind": "weights",
        "weights": [0] * 6,
        "cuts": [[0, 1, 2]],
        "cut_weights": [1],
    }
    (tmp_path / CERTIFICATE).write_text(json.dumps(document))
    assert "at least 2, and no set of moves" in check(tmp_path)[1].sentence
    document["problem"]["edges"].append((0, 5))
    (tmp_path / CERTIFICATE).write_text(json.dumps(document))
    with pytest.raises(InvalidCertificate, match="from 2 to 2"):
        check(tmp_path)


def test_large_weights_do_not_overflow():
    complete = stored_problem(Problem.from_edges(5, combinations(range(5), 2), closed=True))
    for power in range(56, 62):
        forged = {"weights": [2**power] * 5, "cuts": [[0]] * 8, "cut_weights": [2**power] * 8}
        with pytest.raises(InvalidCertificate, match="allow a tour"):
            check_weights(complete, forged)


@pytest.fixture(scope="module")
def zebra_document(tmp_path_factory):
    folder = tmp_path_factory.mktemp("zebra")
    assert write_weights(ZEBRA, folder)
    return read_document(folder)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"weights": [0] * 145}, "allow a tour"),
        ({"weights": [1] * 144}, "145 weights are expected"),
        ({"weights": [0.5] * 145}, "whole numbers"),
        ({"weights": [10**30] * 145}, "whole numbers"),
        ({"cuts": [], "cut_weights": []}, "allow a tour"),
        ({"cuts": [[]], "cut_weights": [999]}, "cut 1 is false"),
        ({"cuts": [[144]], "cut_weights": [1]}, "not a square"),
        ({"cuts": [[3, 3]], "cut_weights": [1]}, "twice"),
        ({"cuts": [[3, 4]], "cut_weights": [-1]}, "negative"),
        ({"cuts": [[3, 4]], "cut_weights": [1, 999]}, "one weight"),
        ({"cuts": 5}, "not a list"),
        ({"format": 1}, "has format 3"),
    ],
)
def test_a_forged_certificate_is_rejected(zebra_document, tmp_path, change, words):
    (tmp_path / CERTIFICATE).write_text(json.dumps(zebra_document | change))
    with pytest.raises(InvalidCertificate, match=words):
        check(tmp_path)


def test_the_whole_of_a_closed_problem_is_no_cut():
    forged = {"weights": [0] * 36, "cuts": [list(range(36))], "cut_weights": [1]}
    with pytest.raises(InvalidCertificate, match="cut 1 is false"):
        check_weights(stored_problem(board("6", closed=True)), forged)


@pytest.fixture
def lying_solver(monkeypatch):
    """Calls every program infeasible, and makes up dual values."""
    honest, rng, lies = relaxation.linprog, np.random.default_rng(0), []

    def linprog(cost, cuts, *rest, **options):
        result = honest(cost, cuts, *rest, **options)
        has_slack = np.isinf(rest[-1]).any()
        if not has_slack:
            lies.append(result)
            return SimpleNamespace(success=False)
        result.eqlin.marginals = rng.uniform(-1, 1, len(result.eqlin.marginals))
        return result

    monkeypatch.setattr(relaxation, "linprog", linprog)
    return lies


def test_a_wrong_word_of_the_lp_solver_refutes_nothing(lying_solver, tmp_path):
    assert not write_weights(board("6", closed=True), tmp_path)
    assert lying_solver


def test_the_search_goes_on_after_a_wrong_word(lying_solver):
    assert (
        checked_outcome(board("10", piece="2,3", closed=True), "sat-lazy:merge=0").status == "found"
    )
    assert lying_solver
