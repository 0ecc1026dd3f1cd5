import random
from dataclasses import dataclass, replace
from itertools import permutations

import numpy as np
import pytest

from models import InputError, Problem
from models.checker import find_fault
from models.search.routes import Routes
from tests.oracle import (
    board,
    brute_force_count,
    checked_count,
    checked_outcome,
    random_directed_problem,
)

RING = [(0, 1), (1, 2), (2, 0)]
BOTH_WAYS = list(permutations(range(3), 2))


@pytest.mark.parametrize(
    ("n", "arcs", "closed", "tours"),
    [
        (3, RING, True, 1),
        (3, RING, False, 3),
        (3, BOTH_WAYS, True, 2),
        (3, [(0, 1), (1, 2), (0, 2)], True, 0),
        (2, [(0, 1), (1, 0)], True, 0),
        (1, [(0, 0)], True, 0),
        (1, [], False, 1),
    ],
)
def test_the_counting_convention(n, arcs, closed, tours):
    problem = Problem.from_edges(n, arcs, directed=True, closed=closed)
    assert brute_force_count(problem) == checked_count(problem, "backtracking") == tours


def test_cycles_match_tours_one_to_one():
    for seed in range(400):
        problem = random_directed_problem(seed).renumbered(seed, seed % 2)
        assert checked_count(problem, "backtracking") == brute_force_count(problem), seed


@pytest.mark.parametrize("model", ["backtracking", "sat-position"])
def test_given_steps_are_kept(model):
    for seed in range(100):
        problem, rng = random_directed_problem(seed, 4), random.Random(seed)
        steps = {rng.randrange(problem.n): rng.randrange(problem.n)}
        problem = replace(problem, required_edges=(), given_steps=steps)
        assert checked_count(problem, model) == brute_force_count(problem), seed


def test_the_checker_accepts_the_tours_and_nothing_else():
    for problem in (replace(random_directed_problem(seed, 4), closed=False) for seed in range(80)):
        legal = [not find_fault(problem, np.array(p)) for p in permutations(range(problem.n))]
        assert sum(legal) == brute_force_count(problem), problem.name
    ring = Problem.from_edges(3, RING, closed=True, required_moves=[(2, 0)])
    assert find_fault(ring, np.array([0, 1, 2])) is None
    assert "required move from 2 to 0" in find_fault(ring, np.array([0, 2, 1])).message


def test_required_moves_on_a_board():
    corner = board("5x6", closed=True)
    assert checked_count(replace(corner, required_moves=((0, 8),)), "auto") == 8
    assert checked_count(replace(corner, required_moves=((0, 8), (13, 0))), "auto") == 8
    assert checked_count(replace(corner, required_moves=((0, 8), (0, 13))), "auto") == 0


def test_direction_is_part_of_the_identity():
    problems = [
        Problem.from_edges(3, RING),
        Problem.from_edges(3, RING, directed=True),
        Problem.from_edges(3, BOTH_WAYS, directed=True),
        Problem.from_edges(3, RING, required_moves=[(0, 1)]),
        Problem.from_edges(3, RING, required_moves=[(1, 0)]),
    ]
    assert len({problem.digest() for problem in problems}) == len(problems)
    assert problems[1].digest() == Problem.from_edges(3, RING[::-1] * 2, directed=True).digest()
    assert (problems[1].title(), problems[1].constraints) == ("graph directed open", {"directed"})


def test_a_further_constraint_is_not_dropped_in_the_reduction():
    @dataclass(frozen=True, eq=False)
    class Inked(Problem):
        in_ink: bool = False

    problem = replace(Inked.from_edges(3, RING, directed=True), in_ink=True)
    assert checked_outcome(problem, "auto").reason == "direction does not combine with in ink"


@pytest.mark.parametrize("asked", [{"directed": 1}, {"required_moves": [(1, 1)]}])
def test_bad_input(asked):
    with pytest.raises(InputError):
        Problem.from_edges(3, RING, **asked)


def test_a_route_follows_the_arcs():
    def routes_to(end):
        return Routes(Problem.from_edges(4, [*RING, (3, 0)], directed=True, start=0, end=end))

    assert list(routes_to(2)) == [[0, 1, 2]]
    assert routes_to(3).fewest_jumps is None
