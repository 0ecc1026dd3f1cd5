"""A batch of tours is judged and written just as its tours are, one by one."""

import json
import random
from dataclasses import replace

import numpy as np
import pytest

from models.catalog import choose_model
from models.checker import find_fault, find_fault_among
from models.formats.tours import STYLES, format_tour, format_tours, tour_as_list
from models.model.declaration import Wanted
from models.model.run import Run
from models.model.solving import list_or_count
from models.problem.problem import Problem
from tests.oracle import board


def drawn(problem, how_many):
    sent = []
    list_or_count(problem, choose_model("frontier"), Run(), Wanted(sample=how_many), sent.append)
    return np.concatenate(sent, dtype=np.int32)


ARCS = [(u, v) for u in range(6) for v in range(6) if (v - u) % 6 in (1, 2, 3)]
PROBLEMS = [
    board("5x6", closed=True),
    board("5x5", start="0,0", end="4,4"),
    replace(board("5x5"), given_steps={12: 0}),
    board("box:2x3x4"),
    Problem.from_edges(6, ARCS, closed=True),
    Problem.from_edges(6, ARCS, directed=True),
]


@pytest.mark.parametrize("problem", PROBLEMS)
def test_a_spoilt_tour_in_a_batch_gets_its_own_verdict(problem):
    tours, rng, faults = drawn(problem, 4), random.Random(0), 0
    assert find_fault_among(problem, tours) is None
    for way in [*range(5)] * 8:
        spoilt = tours.copy()
        tour = spoilt[rng.randrange(4)]
        i, j = sorted(rng.sample(range(problem.n), 2))
        if way == 0:
            tour[i] = tour[j]
        elif way == 1:
            tour[i] = -7
        elif way == 2:
            tour[:] = np.roll(tour, j, axis=0)
        else:
            part = tour[i:] if way == 3 else tour
            part[:] = part[::-1].copy()
        assert find_fault_among(problem, spoilt) == find_fault(problem, tour)
        faults += find_fault(problem, tour) is not None
    assert faults >= 16


def test_a_batch_of_open_tours_is_not_closed():
    assert (
        "not closed" in find_fault_among(board("5x5", closed=True), drawn(board("5x5"), 3)).message
    )


@pytest.mark.parametrize("problem", PROBLEMS)
def test_a_batch_is_written_as_its_tours_are(problem):
    tours = drawn(problem, 40)
    for style in STYLES:
        alone = [format_tour(problem, tour, style, True) for tour in tours]
        assert format_tours(problem, tours, style, True) == alone
    assert format_tours(problem, tours, "json") == [
        json.dumps(tour_as_list(problem, t)) for t in tours
    ]
