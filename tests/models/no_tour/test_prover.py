import random
from collections import Counter
from dataclasses import dataclass, replace
from itertools import combinations, product

import numpy as np
import pytest

from models.errors import Unsupported
from models.no_tour.arguments import ARGUMENTS, find_reason, marks, presolve
from models.no_tour.prover import write_certificate, write_refutation
from models.no_tour.verifier.certificate import check, read_document
from models.no_tour.verifier.problem import InvalidCertificate
from models.problem.layouts import Board, NumberedGraph
from models.problem.problem import Problem
from tests.oracle import board, brute_force_count, random_directed_problem, random_problem


def certified(problem, folder, write=write_certificate):
    """The kind of the verified certificate, or None if the prover met a tour."""
    if not write(problem, folder):
        return None
    check(folder, problem)
    return read_document(folder)["kind"]


def test_a_certificate_checks_exactly_when_brute_force_finds_no_tour(tmp_path):
    for seed in range(120):
        problem = random_problem(seed, 6).renumbered(seed, seed % 2)
        assert bool(certified(problem, tmp_path)) == (brute_force_count(problem) == 0), seed


def test_with_direction_too(tmp_path):
    kinds = Counter()
    for seed in range(150):
        problem = random_directed_problem(seed, 6).renumbered(seed, seed % 2)
        kind = certified(problem, tmp_path)
        kinds[kind] += 1
        assert bool(kind) == (brute_force_count(problem) == 0), seed
    assert {None, "question", "one-way", "drat"} <= set(kinds)


def test_a_certificate_with_direction_holds_for_no_other_problem(tmp_path):
    def ring(*arcs, **asked):
        return Problem.from_edges(3, [(0, 1), (1, 2), *arcs], closed=True, **asked)

    assert certified(ring((0, 2), directed=True), tmp_path) == "one-way"
    assert "no move leads out of vertex 2" in presolve(ring((0, 2), directed=True))
    for other in ring((0, 2)), ring((2, 0), directed=True):
        with pytest.raises(InvalidCertificate, match="another direction"):
            check(tmp_path, other)
    assert certified(ring((0, 2), required_moves=[(0, 1), (2, 1)]), tmp_path) == "drat"
    for moves in [], [(0, 1), (1, 2)]:
        with pytest.raises(InvalidCertificate, match="another set of required moves"):
            check(tmp_path, ring((0, 2), required_moves=moves))


def test_a_part_that_cannot_be_left_is_named():
    arcs = [(0, 1), (1, 2), (2, 0), (3, 4), (4, 5), (5, 3), (0, 3), (1, 4)]
    problem = Problem.from_edges(6, arcs, directed=True, start=4)
    assert find_reason(problem).conclusion.sentence == (
        "no move leads out of vertices 3, 4 and 5, so a tour ends there, "
        "and cannot start at vertex 4"
    )


def test_open_four_by_four_falls_apart_without_its_centre():
    assert find_reason(board("4")).conclusion.sentence == (
        "removing 4 squares (1,1; 1,2; 2,1 and 2,2) leaves 6 pieces, "
        "and an open tour can join 5 at most"
    )


def test_the_arguments_and_the_solver_agree_on_sparse_graphs(tmp_path):
    kinds = Counter()
    for seed in range(250):
        rng = random.Random(seed)
        n = rng.randint(7, 14)
        edges = [(u, v) for u in range(n) for v in rng.sample(range(n), 2) if u != v]
        edges += [(0, v) for v in range(1, n) if seed % 5 == 0]
        start, end = rng.sample(range(n), 2)
        problem = Problem.from_edges(
            n,
            edges,
            closed=seed % 2 == 0,
            start=rng.choice([None, start]),
            end=rng.choice([None, end]),
            required_edges=tuple(rng.sample(edges, rng.randint(0, 3))),
        )
        kind = certified(problem, tmp_path)
        kinds[kind] += 1
        if kind != "question":
            assert bool(certified(problem, tmp_path, write_refutation)) == bool(kind), seed
    assert {None, "few-moves", "forced-moves", "separator", "crowding", "drat"} <= set(kinds)


def test_small_rectangles_match_the_theorems(tmp_path):
    for rows, columns, closed in product(range(1, 6), range(1, 11), (False, True)):
        m, n = sorted((rows, columns))
        if closed:
            none = m * n % 2 == 1 or m in (1, 2, 4) or (m, n) in ((3, 4), (3, 6), (3, 8))
        else:
            none = (m < 3 and n > 1) or (m, n) in ((3, 3), (3, 5), (3, 6), (4, 4))
        assert bool(certified(board(f"{rows}x{columns}", closed=closed), tmp_path)) == none


@pytest.mark.parametrize(
    ("size", "options"),
    [
        ("4x100", {"closed": True}),
        ("41x4", {"closed": True, "start": "0,0", "end": "1,2"}),
        ("4x40", {"start": "1,7"}),
        ("4x41", {"end": "2,20"}),
        ("4x40", {"start": "0,0", "end": "2,9"}),
        ("21", {"start": "0,1"}),
        ("20", {"start": "0,0", "end": "19,19"}),
        ("8", {"closed": True, "piece": "camel"}),
        ("8", {"closed": True, "piece": "zebra"}),
        ("12", {"closed": True, "piece": "zebra"}),
        ("8", {"closed": True, "piece": "giraffe"}),
        ("12", {"closed": True, "piece": "antelope"}),
    ],
)
def test_pigeonholes_and_leapers_need_no_solver(size, options, tmp_path):
    assert certified(board(size, **options), tmp_path) not in (None, "drat")


def test_four_rows_are_found_in_a_shuffled_graph_without_coordinates():
    graph = board("4x30").renumbered(0, 1).graph
    problem = Problem("g", NumberedGraph(np.arange(graph.n) * 3 + 1, graph.edge_array), True)
    conclusion = find_reason(problem).conclusion
    assert "removing 30 vertices" in conclusion.sentence
    assert "leaves 31 pieces" in conclusion.sentence


def test_five_by_five_less_a_square_is_closed_only_without_a_corner(tmp_path):
    with_tour = [
        hole
        for hole in range(25)
        if not certified(Problem("b", Board(5, 5, np.delete(np.arange(25), hole)), True), tmp_path)
    ]
    assert with_tour == [0, 4, 20, 24]


def test_busy_vertices(tmp_path):
    # Two complete graphs that share a vertex. The larger one's vertices need counters.
    edges = [*combinations(range(11), 2), *combinations(range(10, 14), 2)]
    problem = Problem.from_edges(14, edges, closed=True)
    assert certified(problem, tmp_path, write_refutation) == "drat"
    assert certified(replace(problem, closed=False), tmp_path, write_refutation) is None


@dataclass(frozen=True, eq=False)
class Lenient(Problem):
    may_skip: bool = False


def test_a_new_constraint_is_ignored_by_no_argument_and_no_certificate(tmp_path):
    usual = Lenient("5x5", Board.rectangle(5, 5), closed=True)
    lenient = replace(usual, may_skip=True)
    assert presolve(usual)
    assert presolve(lenient) is None and find_reason(lenient) is None
    widened = [a._replace(sound_for=a.sound_for | {"may_skip"}) for a in ARGUMENTS]
    assert find_reason(lenient, widened).kind == "colours"
    with pytest.raises(Unsupported, match="may skip"):
        write_certificate(lenient, tmp_path)
    assert certified(usual, tmp_path) == "colours"
    with pytest.raises(InvalidCertificate, match="without may skip"):
        check(tmp_path, lenient)


def test_what_is_drawn():
    def drawn(problem):
        return marks(problem, find_reason(problem).conclusion)

    vertices, edges = drawn(board("4", closed=True))
    assert len(vertices) == len(edges) == 4
    centre, left = drawn(board("4"))
    assert (centre, len(left)) == ([5, 6, 9, 10], 8)
    assert len(drawn(board("8", piece="camel"))[0]) == 32
    assert find_reason(board("8")) is find_reason(board("3x8", closed=True)) is None


@pytest.mark.parametrize(
    ("spec", "options"),
    [
        ("80x80:holes=25%:seed=6", {"closed": True}),
        ("80x80:holes=25%:seed=6", {"closed": True, "start": "34,10", "end": "35,8"}),
        ("80x80:holes=25%:seed=6", {"start": "34,10", "end": "35,8"}),
    ],
)
def test_a_board_whose_every_2_factor_has_a_short_cycle_needs_no_solver(spec, options):
    problem = board(f"holey:{spec}", **options)
    reason = find_reason(problem)
    assert (reason.kind, len(reason.evidence["enclosed"])) == ("enclosure", 6)
    assert "close a cycle of their own" in reason.conclusion.sentence
