"""Models with one bug each, examined in this process."""

from dataclasses import replace
from pathlib import Path

import pytest

from models import Positions, Unsupported, cnf_model, cpsat_model, tour_model
from models.catalog import built_in_models, choose_declared, choose_model
from runners._check.brute_force import rank, right_tours
from runners._check.cases import (
    PlantedCase,
    SmallCase,
    case_text,
    parse_case,
    planted_cases,
    small_boards,
    small_graphs,
    special_cases,
)
from runners._check.examination import examine, shrink
from runners._check.trial import Candidate, Result, Trial, trials_of
from tests.oracle import brute_force_count

EXAMPLES = Path(__file__).resolve().parents[3] / "docs" / "examples"
ELIMINATION = built_in_models()["sat-elimination"]


def batch(candidate, cases):
    return list(trials_of(candidate, [(case, candidate.known_tours(case)) for case in cases]))


def only(wanted):
    """A batch that takes the other cases as right, to save time."""

    def some(candidate, cases):
        tried = {f.case: f for f in batch(candidate, list(filter(wanted, cases)))}
        trials = [tried.get(case) or Trial(case, Result.RIGHT) for case in cases]
        return trials[: next((i + 1 for i, f in enumerate(trials) if f.fails), None)]

    return some


def examined(model, run=batch):
    choice = choose_model(model) if isinstance(model, str) else choose_declared(model, {})
    examination = examine(Candidate(choice), run)
    shrink(Candidate(choice), run, examination)
    return examination


def planted(case):
    return isinstance(case, PlantedCase)


def count_along(cnf, arcs, width):
    """Binary positions, which each arc moves on by one, unless it enters vertex 0."""
    positions = [cnf.variables(width) for _ in range(arcs.n)]
    following = []
    for bits in positions:
        sums, carry = [-bits[0]], bits[0]
        for bit in bits[1:]:
            sums.append(cnf.xor(bit, carry))
            carried, carry = carry, cnf.variable()
            cnf.extend([[-carry, bit], [-carry, carried], [carry, -bit, -carried]])
        following.append(sums)
    for (u, v), arc in arcs.items():
        if v != 0:
            cnf.equal(following[u], positions[v], when=[arc])
    return positions


def test_the_two_brute_forces_agree():
    cases = [case for case in small_graphs(0, constrained=True) if case.n <= 6]
    assert any(case.steps for case in cases) and any(case.required for case in cases)
    for case in cases:
        assert len(case.tours()) == brute_force_count(case.problem()), case


def test_every_case_can_be_written_and_read():
    cases = [*small_graphs(1, True), *small_boards(), *special_cases(1)]
    cases += [*planted_cases(1, True, False), *planted_cases(1, False, False)]
    assert [parse_case(case_text(case)) for case in cases] == cases


@pytest.mark.parametrize("name", ["my_encoding", "lazy_encoding", "flow_encoding", "random_walk"])
def test_the_working_examples_pass(name):
    examination = examined(str(EXAMPLES / f"{name}.py"), only(lambda case: case.n in (6, 17)))
    assert examination.counterexample is None


@pytest.mark.parametrize("name", sorted(built_in_models().keys() - {"program"}))
def test_no_built_in_model_is_accused_of_refusing_what_is_planted(name):
    if name == "asp-reach":
        pytest.importorskip("clingo")
    sizes = (10,) if built_in_models()[name].lists_slowly else (16, 33)
    examination = examined(name, only(lambda case: planted(case) and case.n in sizes))
    assert examination.counterexample is None


def test_longer_subtours_shrink_to_two_triangles():
    @cpsat_model
    def two_edges(cp, graph):
        arcs = cp.successor_arcs(graph)
        for u, v in graph.edges:
            cp.add_at_most_one([arcs[u, v], arcs[v, u]])
        return arcs

    found = examined(two_edges, only(lambda case: case.n >= 6)).counterexample
    assert (found.result, found.case.n, len(found.case.edges)) == (Result.ADMITS, 6, 6)


def short_counter(width):
    @cnf_model
    def short(cnf, graph):
        arcs = cnf.successor_arcs(graph)
        count_along(cnf, arcs, width)
        return arcs

    return short


@pytest.mark.parametrize(("width", "vertices"), [(4, 19), (6, 67)])
def test_a_short_counter_admits_a_pair_of_cycles(width, vertices):
    pairs = only(lambda case: planted(case) and case.closed and case.lengths)
    found = examined(short_counter(width), pairs).counterexample
    assert (found.result, found.case.n, found.case.lengths) == (
        Result.ADMITS,
        vertices,
        (2**width,),
    )


def test_a_counter_of_eight_bits_is_caught_on_the_largest_graph():
    candidate = Candidate(choose_declared(short_counter(8), {}))
    found = examine(candidate, only(lambda case: case.n == 300)).counterexample
    assert found.result is Result.ADMITS and "256" in found.detail


def test_the_planted_cycles_hold_the_products_of_two_or_three_small_primes():
    lengths = {length for case in planted_cases(0, True, False) for length in case.lengths}
    for period in (30, 42, 66, 70, 77, 91, 105, 110, 143, 154, 165, 182, 195, 210, 231, 286):
        assert any(length % period == 0 for length in lengths), period


def test_a_literal_beyond_the_last_variable_is_named():
    @cnf_model
    def miscounts(cnf, graph):
        arcs = ELIMINATION(cnf, graph)
        cnf.extend([[cnf.top + 1]])
        return arcs

    found = examined(miscounts).counterexample
    assert found.result is Result.CRASHES and "is no literal" in found.detail


def test_a_counter_that_overflows_loses_the_planted_tour():
    @cnf_model
    def overflows(cnf, graph):
        arcs = ELIMINATION(cnf, graph)
        positions = count_along(cnf, arcs, 6)
        cnf.spell(positions[0], 0)
        for bits in positions:
            cnf.add(-bit for bit in bits)
        return arcs

    found = examined(overflows, only(lambda case: planted(case) and case.closed)).counterexample
    assert (found.result, found.case.n) == (Result.LOSES, 64)


def leaves_by_the_first_neighbour(cnf, graph):
    """On a complete graph, this keeps some tours and loses the others."""
    arcs = ELIMINATION(cnf, graph, symmetry=False)
    if len(graph.edges) == graph.n * (graph.n - 1) // 2:
        cnf.add([arcs[0, 1]])
    return arcs


@pytest.mark.parametrize(
    ("declared", "also_when_counting", "ask"),
    [(True, False, None), (False, False, "formula"), (True, True, "all")],
)
def test_whole_tours_may_be_left_out_only_if_declared_and_not_when_counting(
    declared, also_when_counting, ask
):
    @cnf_model
    def breaker(cnf, graph, run):
        cnf.breaks_symmetry = declared
        if run.wants_all and not also_when_counting:
            return ELIMINATION(cnf, graph, symmetry=False)
        return leaves_by_the_first_neighbour(cnf, graph)

    found = examined(breaker, only(lambda case: case.n == 4)).counterexample
    assert (found and (found.result, found.case.ask)) == (ask and (Result.LOSES, ask))


def test_positions_that_forget_the_end():
    @cnf_model(takes="problem")
    def endless(cnf, problem):
        at = built_in_models()["sat-position"](cnf, replace(problem, end=None), symmetry=False)
        return Positions(problem.n, at)

    found = examined(endless).counterexample
    assert (found.result, found.case.n, found.case.end) == (Result.ADMITS, 2, 0)


def test_a_heuristic_that_claims_to_be_exact():
    boastful = tour_model(lambda problem: None, name="boastful", exact=True)
    assert examined(boastful).counterexample.result is Result.LOSES


def test_a_heuristic_that_fails_only_on_large_boards():
    @tour_model
    def row_by_row(problem):
        return problem.squares if problem.n > 60 else None

    found = examined(row_by_row).counterexample
    assert (found.result, found.case.board) == (Result.ADMITS, (8, 8))


def test_a_model_that_answers_nothing_does_not_pass():
    @tour_model(exact=True)
    def refuses(problem):
        raise Unsupported("never")

    for model in refuses, tour_model(lambda problem: None, name="idle"):
        examination = examined(model)
        assert examination.counterexample is None and not examination.conclusive


def test_the_second_oracle_catches_a_tour_that_is_lost_only_on_large_graphs():
    @tour_model(exact=True)
    def loses_one(problem, run):
        tours = built_in_models()["frontier"](problem, run).every_one()
        return iter([tour for some in tours for tour in some][problem.n >= 40 :])

    examination = examine(
        Candidate(choose_declared(loses_one, {})), only(lambda case: case.n >= 30)
    )
    assert list(examination.stages)[-1] == "narrow graphs"
    assert examination.counterexample.result is Result.LOSES


def special(*names):
    return only(lambda case: not planted(case) and any(name in case.question for name in names))


def test_brute_force_has_the_known_symmetric_best_and_longest_tours():
    def best(case, **question):
        case = replace(case, **question)
        (only_rank,) = {rank(case.problem(), tour) for tour in case.tours().values()}
        return only_rank

    strip, board = SmallCase.on_board(3, 10, True), SmallCase.on_board
    assert len(replace(strip, symmetry="half-turn").tours()) == 4
    assert len(replace(strip, symmetry="left-right").tours()) == 4
    assert best(strip, minimise="turns") == (-30, 26)
    assert best(strip, minimise="crossings") == (-30, 55)
    # An open tour of k moves has k + 1 squares.
    assert best(board(3, 3, False), longest=True) == (-8, 0)
    assert best(board(4, 4, True), longest=True) == (-14, 0)
    assert best(board(4, 4, False), longest=True, uncrossed=True) == (-6, 0)
    assert best(board(4, 4, True), longest=True, uncrossed=True) == (-4, 0)


def test_a_right_encoding_passes_the_special_tours():
    examination = examined("sat-cuts", special("symmetry", "uncrossed", "minimise", "longest"))
    assert examination.counterexample is None and "special tours" in examination.stages


@pytest.mark.parametrize(
    ("name", "result"),
    [
        ("symmetry", Result.ADMITS),
        ("uncrossed", Result.ADMITS),
        ("minimise", Result.NOT_BEST),
        ("longest", Result.LOSES),
    ],
)
def test_a_model_that_ignores_what_it_says_it_handles(name, result):
    @tour_model(exact=True, handles=name)
    def deaf(problem):
        plain = replace(problem, symmetry=None, uncrossed=False, minimise=None, longest=False)
        tours = list(right_tours(plain).values())
        if problem.objective:
            tours = sorted(tours, key=lambda tour: rank(problem, tour))[-1:]
        return iter(tours)

    found = examined(deaf, special(name)).counterexample
    assert (found.result, list(found.case.question)) == (result, [name])


def test_a_longest_tour_that_is_too_short():
    @cnf_model(handles="longest", lazy=True)
    def skips_a_vertex(cnf, graph):
        if cnf.skips:
            cnf.add(cnf.skips.values())
        return built_in_models()["sat-cuts"](cnf, graph, merge=False, reorder=False)

    ring = only(lambda case: not planted(case) and case.longest and case.board == (3, 4))
    found = examined(skips_a_vertex, ring).counterexample
    assert found.result is Result.NOT_BEST
    assert "a tour with 10 moves best, and this one has 11 moves" in found.detail


def test_symmetry_breaking_that_loses_symmetric_tours():
    @tour_model(exact=True, handles="symmetry")
    def loses_half(problem):
        return iter(list(right_tours(problem).values())[::2])

    assert examined(loses_half, special("symmetry")).counterexample.result is Result.LOSES


def test_a_bound_that_a_tour_beats():
    @tour_model(exact=True, handles="minimise")
    def overclaims(problem, run):
        run.bound_cost(problem.n**2)
        return iter(list(right_tours(problem).values())[:1])

    found = examined(overclaims, special("minimise")).counterexample
    assert found.result is Result.NOT_BEST and "claims a bound" in found.detail
