import json
import random
from itertools import combinations

import pytest

from models.no_tour.arguments import PRESOLVE, find_reason
from models.no_tour.prover import write_certificate
from models.no_tour.verifier import frontier
from models.no_tour.verifier.certificate import CERTIFICATE, check
from models.no_tour.verifier.problem import InvalidCertificate, stored_problem
from models.problem.problem import Problem
from tests.oracle import brute_force_count, random_problem


def petersen(n):
    edges = [e for i in range(n) for e in ((i, (i + 1) % n), (i, n + i), (n + i, n + (i + 2) % n))]
    return Problem.from_edges(2 * n, edges, closed=True).renumbered(1, 1)


def test_the_replay_accepts_just_the_problems_without_a_tour():
    verdicts = set()
    for seed in range(300):
        problem = random_problem(seed, 6)
        # The kind `question` is for a problem that contradicts itself.
        if problem.n >= 3 and not find_reason(problem, PRESOLVE[:1]):
            order = random.Random(seed).sample(range(problem.n), problem.n)
            stated, has_tour = stored_problem(problem), brute_force_count(problem) > 0
            verdicts.add(has_tour)
            if has_tour:
                with pytest.raises(InvalidCertificate, match="finds a tour"):
                    frontier.frontier(stated, order)
            else:
                assert "dead end" in frontier.frontier(stated, order).sentence
    assert verdicts == {True, False}


@pytest.fixture
def folder(tmp_path):
    assert write_certificate(petersen(47), tmp_path)
    return tmp_path


def test_a_narrow_graph_gets_its_order_as_a_certificate(folder):
    assert json.loads((folder / CERTIFICATE).read_text())["kind"] == "frontier"
    assert "dead end" in check(folder, petersen(47))[1].sentence


@pytest.mark.parametrize(
    ("alter", "why"),
    [
        (lambda stored: stored["vertices"].pop(), "does not list all"),
        (lambda stored: stored["vertices"].append(0), "listed twice"),
        (lambda stored: stored["problem"]["edges"].append([0, 2]), "finds a tour"),
        (lambda stored: stored["problem"].update(closed=False), "finds a tour"),
    ],
)
def test_an_altered_certificate_is_refused(folder, alter, why):
    stored = json.loads((folder / CERTIFICATE).read_text())
    alter(stored)
    (folder / CERTIFICATE).write_text(json.dumps(stored))
    with pytest.raises(InvalidCertificate, match=why):
        check(folder)


@pytest.mark.parametrize("limit", ["MOST_TRIES", "MOST_STATES_AT_ONCE"])
def test_the_replay_stops_at_its_limits(folder, monkeypatch, limit):
    monkeypatch.setattr(frontier, limit, 5)
    with pytest.raises(InvalidCertificate, match="past its limit of 5 "):
        check(folder)


def test_a_wide_order_is_refused_at_once():
    complete = stored_problem(Problem.from_edges(40, combinations(range(40), 2), closed=True))
    with pytest.raises(InvalidCertificate, match="past its limit of 32 vertices"):
        frontier.frontier(complete, list(range(40)))
