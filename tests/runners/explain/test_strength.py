"""The walks, against a plain propagator and brute force. All of it runs in this process."""

import math
import re
from collections import Counter
from dataclasses import replace
from itertools import combinations, pairwise, permutations
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models import Positions, Problem, Run
from models.catalog import choose_model
from models.checker import find_fault
from models.formats.loading import ProblemOptions, load_problem
from models.model.solving import subject_of
from runners._explain import strength
from runners._explain.propagation import WalkTree, literal
from runners._explain.strength import (
    count_walks,
    count_without,
    encoding_tree,
    first_start,
    plain_tree,
    shortest_dead_end,
    tour_tree,
)

DOCS = Path(__file__).resolve().parents[3] / "docs"
PLENTY = 1e10  # of work


def board(size, **options):
    return load_problem(size, ProblemOptions(**{"start": "0,0", **options}))


def built(problem, model):
    choice = choose_model(model)
    subject = subject_of(problem, choice.model)
    return choice.model.build(
        subject, choice.options, Run(), for_any_solver=True, every_direction=True
    )


def tree_of(problem, model):
    is_reduced = choose_model(model).model.takes == "graph"
    return encoding_tree(problem, *built(problem, model), is_reduced)


def counted(tree, ideal=False):
    count = count_walks(tree, PLENTY, 30, 0, ideal)
    assert count.is_exact
    return count


def refutes(clauses, true):
    """Unit propagation, by its definition."""
    true, clauses = set(true), list(map(set, clauses))
    while not any(-x in true for x in true):
        false = {-x for x in true}
        clauses = [clause - false for clause in clauses if not clause & true]
        units = {x for clause in clauses if len(clause) == 1 for x in clause}
        if not (units and all(clauses)):
            return not all(clauses)
        true |= units
    return True


def walks_of(problem, allows=lambda walk: True):
    moves = problem.moves.tolist()
    walks = [walk for walk in [(problem.start,)] if allows(walk)]
    for walk in walks:
        longer = [(*walk, v) for u, v in moves if u == walk[-1] and v not in walk]
        walks += filter(allows, longer)
    return walks


def beginnings_of_tours(problem):
    def is_tour(walk):
        return not find_fault(problem, problem.layout.labels(np.array(walk)))

    tours = [walk for walk in walks_of(problem) if len(walk) == problem.n and is_tour(walk)]
    return {tour[:length] for tour in tours for length in range(1, problem.n + 1)}


def by_moves(walks):
    return tuple(count for _, count in sorted(Counter(map(len, walks)).items()))


@pytest.mark.parametrize(
    ("model", "walks"),
    [
        ("sat-position", 42_049),
        ("sat-crt", 4_807),
        ("sat-crt:implied=off", 27_575),
        ("sat-unary", 4_143),
    ],
)
def test_the_strength_on_5x5(model, walks):
    assert counted(tree_of(board("5x5"), model)).total == walks


def test_plain_search_and_the_ideal_on_5x5():
    plain, ideal = counted(plain_tree(board("5x5"))), counted(tour_tree(board("5x5")), ideal=True)
    assert (plain.total, ideal.total) == (1_735_079, 4_143)
    assert plain.by_moves[-1] == ideal.by_moves[-1] == 304


LITERALS = st.integers(1, 14).flatmap(lambda x: st.sampled_from([x, -x]))


@given(
    st.lists(st.lists(LITERALS, min_size=1, max_size=4), max_size=16),
    st.lists(LITERALS, min_size=20, max_size=20),
)
def test_propagation_on_any_clauses(clauses, spelling):
    problem = Problem.from_edges(5, combinations(range(5), 2), start=0)
    of_move = dict(zip(map(tuple, problem.moves.tolist()), spelling, strict=True))
    tree = WalkTree(5, problem.moves, 0, clauses, list(map(literal, spelling)))
    walks = walks_of(problem, lambda walk: not refutes(clauses, map(of_move.get, pairwise(walk))))
    assert counted(tree).by_moves == by_moves(walks)


@pytest.mark.parametrize(
    "model", ["sat-position", "sat-position:prune=off:amo=ladder", "sat-adder", "sat-cuts"]
)
@pytest.mark.parametrize(("closed", "end"), [(False, None), (True, None), (True, 3)])
def test_the_walks_of_an_encoding_are_those_of_the_definition(model, closed, end):
    ring = [(v, (v + 1) % 8) for v in range(8)]
    edges = [*ring, (0, 3), (1, 5), (2, 6), (3, 6), (4, 7)]
    problem = Problem.from_edges(8, edges, start=2, end=end, closed=closed)
    formula, variables = built(problem, model)

    def allows(walk):
        is_positions = isinstance(variables, Positions)
        pairs = list(zip(walk, range(8), strict=False) if is_positions else pairwise(walk))
        true = variables.present(pairs)
        return len(true) == len(pairs) and not refutes(formula.clauses, true)

    assert counted(tree_of(problem, model)).by_moves == by_moves(walks_of(problem, allows))


@st.composite
def problems(draw):
    n = draw(st.integers(1, 6))
    pairs = list(permutations(range(n), 2))
    edges = [pair for pair in pairs if draw(st.booleans())]
    vertex, directed = st.integers(0, n - 1), draw(st.booleans())
    asked = {"closed": draw(st.booleans()), "start": draw(vertex), "directed": directed}
    match draw(st.sampled_from(["", "", "end", "required_edges", "given_steps"])):
        case "end":
            asked["end"] = draw(vertex)
        case "required_edges" if edges and not directed:
            asked["required_edges"] = [draw(st.sampled_from(edges))]
        case "given_steps":
            asked["given_steps"] = {draw(vertex): draw(vertex)}
    return Problem.from_edges(n, edges, **asked)


@given(problems())
def test_the_ideal_and_the_shortest_dead_end_are_those_of_brute_force(problem):
    right = beginnings_of_tours(problem)
    ideal = counted(tour_tree(problem), ideal=True)
    assert ideal.by_moves == by_moves(right)
    trees = [plain_tree(problem)]
    if not problem.given_steps:
        trees.append(tree_of(problem, "sat-crt"))
    for tree in trees:
        allowed = walks_of(problem, tree.allows)
        assert right <= set(allowed)
        dead = sorted(set(allowed) - right, key=lambda walk: (len(walk), walk))
        found = shortest_dead_end(problem, tree, counted(tree), ideal, PLENTY)
        assert (found and (found.walk, found.is_shortest)) == ((dead and (dead[0], True)) or None)


@given(problems())
def test_no_cause_is_given_for_a_walk_that_begins_a_tour(problem):
    assert not any(strength._cause(problem, walk)[0] for walk in beginnings_of_tours(problem))


def test_a_closed_tour_needs_a_move_back_to_its_start():
    walk = (0, 8, 21, 13)
    assert strength._cause(board("6x6", closed=True), walk) == ("no move back to {} is left", (0,))


@pytest.mark.parametrize("question", [{}, {"symmetry": "half-turn"}, {"uncrossed": True}])
def test_the_ideal_of_a_special_tour(question):
    problem = board("3x7", **question)
    right = beginnings_of_tours(problem)
    assert counted(tour_tree(problem), ideal=True).by_moves == by_moves(right)
    assert not any(strength._cause(problem, walk)[0] for walk in right)


def test_the_first_square_that_begins_a_tour():
    # A tour of 3x4 cannot start in the middle columns.
    assert first_start(board("3x4", start=None), PLENTY) == (0, True)
    path = Problem.from_edges(4, [(2, 0), (0, 1), (1, 3)])
    assert first_start(path, PLENTY) == (2, True)
    assert first_start(replace(path, end=2), PLENTY) == (3, True)
    assert first_start(board("4x4", start=None), PLENTY) == (0, False)


def test_the_intervals_mostly_hold_the_count(monkeypatch):
    problem = board("5x5")
    monkeypatch.setattr(strength, "_exact", lambda *arguments: None)
    cases = [
        (plain_tree(problem), False, 1_735_079),
        (tree_of(problem, "sat-crt:implied=off"), False, 27_575),
        (tour_tree(problem), True, 4_143),
    ]
    for tree, ideal, truth in cases:
        counts = [count_walks(tree, PLENTY, 100, seed, ideal) for seed in range(12)]
        assert sum(low <= truth <= high for low, high in (c.interval for c in counts)) >= 10
        assert all(c.interval[1] < 1.6 * c.interval[0] for c in counts)
        assert math.isclose(sum(c.total for c in counts) / 12, truth, rel_tol=0.07)


def test_an_estimate_without_a_family_is_never_below_the_whole(monkeypatch):
    problem = board("5x5")
    whole = tree_of(problem, "sat-crt")
    walks = counted(whole)
    monkeypatch.setattr(strength, "_exact", lambda *arguments: None)

    def without(family):
        weaker = tree_of(problem, f"sat-crt:drop={family}")
        return count_without(weaker, whole, walks, PLENTY, 100, 0)

    same, helps = without("next-position-mod-5")
    assert (same.total, helps) == (4_807, None)
    more, helps = without("no-u-turns")
    assert helps and more.interval[0] <= 27_575 <= more.interval[1]


def test_work_decides_what_is_counted_and_the_seed_decides_an_estimate():
    def count(work, seed=0, **clock):
        return count_walks(tree_of(board("5x5"), "sat-position"), work, 30, seed, **clock)

    assert count(2e8).total == count(2e8, seed=1).total == 42_049
    estimate = count(2e7)
    assert estimate.interval and estimate == count(2e7) != count(2e7, seed=1)
    assert count(2e8, deadline=0).interval


def test_one_noisy_length_does_not_end_the_line_of_an_estimate():
    ideal = count_walks(tour_tree(board("8x8")), 2e9, 30, 0, ideal=True)
    assert len(ideal.by_moves) == 64


def test_too_few_probes_give_no_figure():
    assert count_walks(plain_tree(board("30x30")), 1e6, 30, 0).total is None


def test_the_family_of_the_walk_through_makes_the_example_ideal(tmp_path):
    example = DOCS / "examples" / "my_encoding.py"
    manual = (DOCS / "own-encoding.md").read_text(encoding="utf-8")
    (family,) = re.findall(r'```python\n( +with cnf.family\("no gaps"\).*?)```', manual, re.DOTALL)
    source = example.read_text(encoding="utf-8")
    assert counted(tree_of(board("5x5"), str(example))).total == 4_807
    better = tmp_path / "better.py"
    better.write_text(source.replace("    if symmetry:", f"{family}    if symmetry:"), "utf-8")
    assert counted(tree_of(board("5x5"), str(better))).total == 4_143
