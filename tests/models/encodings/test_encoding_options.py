"""The contract suite runs each encoding's defaults. Here are the options and the clues."""

import random
from dataclasses import replace
from functools import cache
from math import lcm, prod

import pytest

from models import InputError, Run
from models.backends.sat.solvers import SOLVERS
from models.catalog import choose_model
from models.encodings.sat_crt import default_moduli
from models.model.solving import subject_of
from tests.oracle import board, brute_force_count, checked_count, checked_outcome, random_problem

PLAIN = "root=first:symmetry=off"
WITH_STEPS = [
    "sat-position",
    f"sat-position:{PLAIN}:prune=off:implied=off:amo=pairwise",
    "cpsat-mtz",
    f"cpsat-mtz:{PLAIN}:ranks=linear:search=fixed",
    "cpsat-alldiff",
    f"cpsat-alldiff:{PLAIN}:prune=off:search=first-fail",
]


@cache
def counted_problem(seed, given_steps=0):
    problem, rng = random_problem(seed, 6), random.Random(seed)
    steps = {rng.randrange(problem.n): rng.randrange(problem.n) for _ in range(given_steps)}
    problem = replace(problem, given_steps=steps)
    return problem, brute_force_count(problem)


@pytest.mark.parametrize(
    "model",
    [
        *WITH_STEPS[1::2],
        f"sat-unary:{PLAIN}:prune=off:implied=off:amo=ladder",
        f"sat-adder:{PLAIN}:pin=on:prune=off:implied=off:amo=bitwise",
        f"sat-lfsr:{PLAIN}:implied=off:amo=commander",
        f"sat-crt:{PLAIN}:pin=on:prune=off:implied=off:amo=product",
        f"sat-elimination:{PLAIN}:implied=off:amo=seqcounter",
        "sat-crt:moduli=2:implied=off",
        "sat-crt:moduli=5+3:pin=on",
        "sat-lfsr:pin=off",
        "cpsat-circuit:symmetry=on:search=restarts",
    ],
)
def test_options_keep_the_count(model):
    for seed in range(24):
        problem, expected = counted_problem(seed)
        assert checked_count(problem, model) == expected, seed


@pytest.mark.parametrize("model", WITH_STEPS)
def test_given_steps(model):
    with_tours = 0
    for seed in range(56):
        problem, expected = counted_problem(seed, given_steps=1 + seed % 2)
        assert checked_count(problem, model) == expected, seed
        with_tours += expected > 0
    assert with_tours >= 7


@pytest.mark.parametrize("solver", SOLVERS)
def test_every_solver_counts(solver):
    assert checked_count(board("3x4", start="0,0"), f"sat-crt:solver={solver}") == 2


def test_default_moduli_exclude_every_subtour():
    for n in [*range(3, 130), 400, 420, 421, 10_000, 5_000_002]:
        moduli = default_moduli(n)
        assert n <= lcm(*moduli) == prod(moduli) < 7 * n


def test_small_moduli_cut_the_subtours_that_remain():
    assert checked_outcome(board("8", closed=True), "sat-crt:moduli=2").status == "found"


@pytest.mark.parametrize("model", ["sat-adder", "sat-lfsr", "sat-crt"])
def test_the_dummy_of_an_open_tour_costs_no_quadratic_number_of_clauses(model):
    def clauses(closed):
        choice = choose_model(model)
        subject = subject_of(board("14", closed=closed), choice.model)
        return len(choice.model.build(subject, choice.options, Run())[0].clauses)

    assert clauses(closed=False) < 1.6 * clauses(closed=True)


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        ("sat-crt:moduli=2+4", "coprime"),
        ("sat-crt:moduli=1+3", "must be 2 to"),
        ("sat-position:amo=lader", "ladder"),
        ("cpsat-circuit:workers=0", "workers takes"),
        ("cpsat-circuit:linearisation_level=0", "linearization_level"),
        ("cpsat-circuit:search_branching=fixed_serch", "FIXED_SEARCH"),
        ("cpsat-circuit:max_time_in_seconds=-1", "max_time_in_seconds"),
    ],
)
def test_bad_options_are_refused_before_any_run(model, cause):
    with pytest.raises(InputError, match=cause):
        choose_model(model)
