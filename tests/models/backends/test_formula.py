from itertools import product

import numpy as np
import pytest
from pysat.solvers import Solver

from models import Edges, Formula
from models.backends.sat.formula import AT_MOST_ONE
from models.encodings.parts import _TAPS, Binary, Ring, ShiftRegister


def accepted(cnf, variables):
    """The assignments of `variables` that extend to the whole formula."""
    if not all(cnf.clauses):
        return set()
    with Solver(name="minisat22", bootstrap_with=cnf.clauses) as solver:
        return {
            values
            for values in product((0, 1), repeat=len(variables))
            if solver.solve([x if on else -x for x, on in zip(variables, values, strict=True)])
        }


def with_sum(count, sums):
    return {values for values in product((0, 1), repeat=count) if sum(values) in sums}


@pytest.mark.parametrize("amo", AT_MOST_ONE)
def test_at_most_one_admits_just_that(amo):
    for count in (0, 1, 2, 3, 4, 5, 6, 7, 11):
        cnf = Formula(amo)
        variables = cnf.variables(count)
        cnf.at_most_one(variables)
        assert accepted(cnf, variables) == with_sum(count, (0, 1))


@pytest.mark.parametrize("amo", AT_MOST_ONE)
def test_at_most_one_of_many_refuses_every_pair(amo):
    cnf = Formula(amo)
    literals = [-variable for variable in cnf.variables(41)]
    cnf.at_most_one(literals)
    with Solver(name="minisat22", bootstrap_with=cnf.clauses) as solver:
        for a, b in product(literals, repeat=2):
            assert solver.solve([a, b]) == (a == b)


@pytest.mark.parametrize("amo", ["auto", "seqcounter", "ladder", "commander", "product"])
def test_linear_encodings_are_linear(amo):
    cnf = Formula(amo)
    cnf.at_most_one(cnf.variables(5000))
    assert len(cnf.clauses) <= 4 * 5000


@pytest.mark.parametrize("count", [0, 1, 2, 3, 9, 10, 11])
def test_exactly_two(count):
    cnf = Formula()
    variables = cnf.variables(count)
    cnf.exactly_two(variables)
    assert accepted(cnf, variables) == with_sum(count, (2,))


def test_add_takes_numpy_integers_and_refuses_what_is_no_literal():
    cnf = Formula()
    cnf.add(-np.array(cnf.variables(2)))
    assert [type(literal) for literal in cnf.clauses[0]] == [int, int]
    for literal in (0, 3):
        with pytest.raises(ValueError, match="no literal"):
            cnf.add([1, literal])


def test_every_call_but_extend_takes_numpy_integers():
    cnf = Formula("ladder")
    x = np.array(cnf.variables(4))
    cnf.at_most_one(x)
    cnf.exactly_one(x)
    cnf.exactly_two(x)
    cnf.spell(x[:2], 1, when=x[2:])
    cnf.equal(x[:1], x[1:2], when=x[2:])
    cnf.xor(x[0], x[1])
    assert {type(literal) for clause in cnf.clauses for literal in clause} == {int}


def test_edges_are_found_in_either_order():
    edges = Edges(3, {(0, 1): 7, (1, 2): 8})
    assert edges.present([(1, 0), (2, 0), (1, 2)]) == [7, 8]
    assert (edges[2, 1], edges.get((2, 1)), edges.get((2, 0))) == (8, 8, None)
    assert (1, 0) in edges and (2, 0) not in edges
    with pytest.raises(KeyError):
        edges[2, 0]


@pytest.mark.parametrize("width", range(2, 25))
def test_shift_register_has_full_period(width):
    def power(exponent):
        """The matrix of that many shifts."""
        step, result = np.eye(width, k=-1, dtype=int), np.eye(width, dtype=int)
        step[0, [tap - 1 for tap in _TAPS[width]]] = 1
        for bit in f"{exponent:b}":
            result = result @ result @ (step if bit == "1" else np.eye(width, dtype=int)) % 2
        return result

    period = 2**width - 1
    divisors = {q for d in range(1, 4097) if period % d == 0 for q in (d, period // d)}
    assert [d for d in divisors if (power(d) == np.eye(width)).all()] == [period]


@pytest.mark.parametrize("counter", [Binary(1), Binary(4), ShiftRegister(8), Ring(5)], ids=repr)
def test_clauses_of_a_counter_agree_with_its_states(counter):
    for position in range(18):
        cnf = Formula()
        bits, after = cnf.variables(counter.width), cnf.variables(counter.width)
        cnf.spell(bits, counter.state(position))
        cnf.equal(counter.following(cnf, bits), after)
        expected = tuple(counter.state(position + 1) >> i & 1 for i in range(counter.width))
        assert accepted(cnf, after) == {expected}
