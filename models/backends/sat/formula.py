"""A CNF formula under construction: what most encodings share, and the at-most-one encodings."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, combinations
from itertools import pairwise as consecutive
from math import isqrt
from operator import index, neg
from typing import Any

import numpy as np

from models.backends.encoding import ONE_DIRECTION, Statement
from models.backends.question import Question
from models.backends.sat.solvers import CARDINALITY_SOLVERS
from models.model.tour_variables import Arcs, Edges, Value
from models.problem.graph import Graph

# Up to this many literals, listing the subsets beats counting.
_FEW = 9


def _ints(literals: Iterable[int]) -> list[int]:
    """The solvers take Python's integers only, and not NumPy's."""
    return list(map(index, literals))


class Formula(Statement):
    """Variables are 1, 2, 3, ...; a literal is a variable or its negative, as in DIMACS.

    If the `solver` that it is meant for can count, "two" is left to that, in `at_most`.
    """

    def __init__(
        self, amo: str = "auto", dropped: Collection[str] = (), solver: str | None = None
    ) -> None:
        super().__init__(dropped)
        self.top = 0
        self.clauses: list[list[int]] = []
        self.at_most: list[tuple[list[int], int]] = []
        # For the comments of an exported formula: the variables, their vertex, and their meaning.
        self.legend: list[tuple[range, int, str]] = []
        self.try_literals: Callable[[list[int]], bool] | None = None
        # With the variables that it observes, until the solver has taken it.
        self.propagator: tuple[Any, list[int]] | None = None
        self._solver = solver
        self._at_most_one = AT_MOST_ONE[amo]

    def size(self) -> dict[str, int]:
        return {"variables": self.top, "clauses": len(self.clauses) + len(self.at_most)}

    @property
    def is_lazy(self) -> bool:
        return super().is_lazy or self.propagator is not None

    def _counts(self) -> tuple[int, int]:
        return self.top, len(self.clauses)

    def variables_of(self, constraint: int) -> Iterable[int]:
        return map(abs, self.clauses[constraint])

    @contextmanager
    def _discarding(self) -> Iterator[None]:
        clauses, at_most = len(self.clauses), len(self.at_most)
        yield
        del self.clauses[clauses:], self.at_most[at_most:]

    def variable(self) -> int:
        self.top += 1
        return self.top

    def variables(self, count: int) -> list[int]:
        self.top += count
        return list(range(self.top - count + 1, self.top + 1))

    def vertex_variables(self, vertex: int, count: int, meaning: str) -> list[int]:
        """New variables that say something of one vertex. An exported formula gives `meaning`."""
        self.legend.append((range(self.top + 1, self.top + count + 1), vertex, meaning))
        return self.variables(count)

    def add(self, clause: Iterable[int]) -> None:
        """One clause. An empty one makes the formula unsatisfiable."""
        literals = _ints(clause)
        self._check(literals)
        self.clauses.append(literals)

    def extend(self, clauses: Iterable[list[int]]) -> None:
        """Many clauses, each a list of Python ints. Quicker than `add`, since none is examined."""
        self.clauses.extend(clauses)

    def check_literals(self) -> None:
        """Examines every clause. In a DIMACS file, a 0 would silently cut its clause in two."""
        for kind in set(map(type, self.clauses)):
            if not issubclass(kind, Sequence):
                raise TypeError(f"extend takes lists as clauses, not {kind.__name__}; try add")
        for kind in set(map(type, chain.from_iterable(self.clauses))) - {int}:
            raise TypeError(f"extend takes Python ints as literals, not {kind.__name__}; try add")
        self._check(set(chain(*self.clauses, *(literals for literals, _ in self.at_most))))

    def _check(self, literals: Iterable[int]) -> None:
        for literal in literals:
            if not 0 < abs(literal) <= self.top:
                raise ValueError(f"{literal} is no literal: the variables are 1 to {self.top}")

    def at_most_one(self, literals: Iterable[int]) -> None:
        """In the encoding that the model's `amo` option names."""
        literals = _ints(literals)
        if len(literals) > 1:
            self.extend(self._at_most_one(literals, self.variable))

    def exactly_one(self, literals: Iterable[int]) -> None:
        clause = _ints(literals)
        self.clauses.append(clause)
        self.at_most_one(clause)

    def exactly_two(self, literals: Iterable[int]) -> None:
        """Linear in the number of literals, where there are many."""
        given = _ints(literals)
        if len(given) < 2:
            self.add([])
        elif self._is_for_the_solver(given):
            self.at_most += ([-literal for literal in given], len(given) - 2), (given, 2)
        elif len(given) <= _FEW:
            self.extend(map(list, combinations(given, len(given) - 1)))
            self.extend([-a, -b, -c] for a, b, c in combinations(given, 3))
        else:
            # `one` and `two`: at least that many of the literals so far are true.
            one, two = given[0], self.variable()
            self.add([-two])
            for x in given[1:]:
                new_one, new_two = self.variables(2)
                self.extend([[-one, new_one], [-x, new_one], [-new_one, one, x], [-two, -x]])
                self.extend([[-two, new_two], [-one, -x, new_two]])
                self.extend([[-new_two, two, x], [-new_two, two, one]])
                one, two = new_one, new_two
            self.add([two])

    def at_least_two(self, literals: Iterable[int]) -> None:
        given = _ints(literals)
        if len(given) < 2:
            self.add([])
        elif self._is_for_the_solver(given):
            self.at_most.append(([-literal for literal in given], len(given) - 2))
        elif len(given) <= _FEW:
            self.extend(map(list, combinations(given, len(given) - 1)))
        else:
            # Some literal is the second: it is true, and so is one before it.
            before, seconds = given[0], self.variables(len(given) - 1)
            for x, second in zip(given[1:], seconds, strict=True):
                so_far = self.variable()
                self.extend([[-second, before], [-second, x], [-so_far, before, x]])
                before = so_far
            self.extend([given, seconds])

    def _is_for_the_solver(self, literals: list[int]) -> bool:
        # Its counting is not reliable when a variable stands there twice.
        return self._solver in CARDINALITY_SOLVERS and len({*map(abs, literals)}) == len(literals)

    def require_one_of(self, conjunctions: Sequence[Sequence[int]]) -> None:
        selectors = self.variables(len(conjunctions))
        self.add(selectors)
        for selector, literals in zip(selectors, conjunctions, strict=True):
            self.extend([-selector, literal] for literal in literals)

    def ask(self, question: Question) -> None:
        literal = question.literals(self.variable, neg).__getitem__
        self.extend(list(map(literal, clause)) for clause in question.clauses)
        for group in question.exactly_ones:
            self.exactly_one(map(literal, group))
        self.costs = [list(map(literal, cost)) for cost in question.costs]

    def spell(self, bits: Sequence[int], number: int, when: Iterable[int] = ()) -> None:
        """If the literals in `when` are all true, the bits spell `number`, lowest bit first."""
        unless, bits = [-index(literal) for literal in when], _ints(bits)
        self.extend([*unless, bit if number >> i & 1 else -bit] for i, bit in enumerate(bits))

    def equal(self, these: Sequence[int], those: Sequence[int], when: Iterable[int] = ()) -> None:
        """If the literals in `when` are all true, the two lists agree, place by place."""
        unless = [-index(literal) for literal in when]
        for a, b in zip(map(index, these), map(index, those), strict=True):
            self.clauses += [*unless, -a, b], [*unless, a, -b]

    def xor(self, a: int, b: int) -> int:
        """A new variable that is true when exactly one of the two literals is."""
        a, b, c = index(a), index(b), self.variable()
        self.clauses += [-a, -b, -c], [a, b, -c], [a, -b, c], [-a, b, c]
        return c

    def successor_arcs(self, graph: Graph) -> Arcs:
        """A variable for each arc: each vertex is left once and entered once, or skipped."""
        variables = self.variables(len(graph.arcs))
        arcs = Arcs(graph.n, dict(zip(graph.arcs, variables, strict=True)))
        with self.family("one successor"):
            for u, others in enumerate(graph.neighbours):
                self.exactly_one([*(arcs[u, v] for v in others), *self._skip(u)])
        with self.family("one predecessor"):
            for v, others in enumerate(graph.neighbours):
                self.exactly_one([*(arcs[u, v] for u in others), *self._skip(v)])
        return arcs

    def cycle_edges(self, graph: Graph, order: Sequence[int] | None = None) -> Edges:
        """A variable for each edge, such that each vertex has two, or none if it is skipped.

        A solver's first decisions follow its variables, which follow this `order` of the vertices.
        """
        variables = np.array(self.variables(len(graph.edge_array)), dtype=np.int32)
        if order is not None:
            places = np.sort(np.argsort(order)[graph.edge_array])
            variables[(places @ (graph.n, 1)).argsort()] = variables.copy()
        around, offsets = variables[graph.edge_numbers].tolist(), graph.offsets.tolist()
        with self.family("two edges"):
            for v in range(graph.n) if order is None else order:
                # A skip counts as both edges.
                self.exactly_two(around[offsets[v] : offsets[v + 1]] + self._skip(v) * 2)
        return Edges(graph.n, zip(graph.edges, variables.tolist(), strict=True))

    def no_u_turns(self, arcs: Arcs) -> None:
        """No edge is taken in both directions. True of every tour, and it helps the solver."""
        with self.family("no u-turns"):
            self.extend([-arc, -arcs[v, u]] for (u, v), arc in arcs.items() if u < v)

    def one_direction(self, graph: Graph, arcs: Arcs, root: int) -> None:
        """Breaks symmetry: the root's successor has a lower number than its predecessor."""
        self.breaks_symmetry |= not self.drops(ONE_DIRECTION)
        around = graph.neighbours[root]
        with self.family(ONE_DIRECTION):
            for v in around:
                self.add([-arcs[root, v], *(arcs[u, root] for u in around if u > v)])

    def refine(self, step: Callable[[Value], object]) -> None:
        """Has `step(value)` called after each assignment. If it adds clauses, solving goes on."""
        self._refine_by(step)

    def attach(self, propagator: Any, observed: Iterable[int]) -> None:
        """Has the solver call a `pysat.engines.Propagator` as it assigns these variables."""
        self.propagator = propagator, _ints(observed)

    def accepts(self, literals: Iterable[int]) -> bool:
        """For the step of `refine`: whether the formula has an assignment with these literals.

        If so, that assignment comes next.
        """
        if self.try_literals is None:
            raise RuntimeError("accepts is for the step of refine, once solving has begun")
        return self.try_literals(_ints(literals))


# At-most-one encodings. Each returns clauses, and takes new variables from `fresh`.
#
# For k literals, two or more: pairwise has k(k-1)/2 clauses, bitwise k log k, and the others O(k).


Clauses = list[list[int]]
Fresh = Callable[[], int]

# A knight's eight moves and the dummy vertices of an open tour: few enough to need no variables.
_MOST_PAIRWISE = 10
# Where the recursive encodings stop.
_BASE = 4
_GROUP = 3


def pairwise(literals: Sequence[int], fresh: Fresh) -> Clauses:
    """No two of the literals are both true."""
    return list(map(list, combinations([-literal for literal in literals], 2)))


def seqcounter(literals: Sequence[int], fresh: Fresh) -> Clauses:
    """Sinz's sequential counter: a new variable says that one of the literals so far is true."""
    clauses = []
    earlier = literals[0]
    for literal in literals[1:-1]:
        so_far = fresh()
        clauses += [[-earlier, -literal], [-earlier, so_far], [-literal, so_far]]
        earlier = so_far
    return [*clauses, [-earlier, -literals[-1]]]


def ladder(literals: Sequence[int], fresh: Fresh) -> Clauses:
    """Gent and Nightingale's ladder: the rungs are true, then false; a literal marks the change."""
    rungs = [fresh() for _ in literals[1:]]
    clauses = [[-upper, lower] for lower, upper in consecutive(rungs)]
    clauses += [[-literal, rung] for literal, rung in zip(literals[1:], rungs, strict=True)]
    clauses += [[-literal, -rung] for literal, rung in zip(literals[:-1], rungs, strict=True)]
    return clauses


def bitwise(literals: Sequence[int], fresh: Fresh) -> Clauses:
    """New variables spell the index of the true literal in binary."""
    bits = [fresh() for _ in range((len(literals) - 1).bit_length())]
    return [
        [-literal, bit if index >> place & 1 else -bit]
        for place, bit in enumerate(bits)
        for index, literal in enumerate(literals)
    ]


def commander(literals: Sequence[int], fresh: Fresh) -> Clauses:
    """Klieber and Kwon's: at most one in each small group, and at most one group's commander."""
    if len(literals) <= _BASE:
        return pairwise(literals, fresh)
    clauses, commanders = [], []
    for first in range(0, len(literals), _GROUP):
        group, head = literals[first : first + _GROUP], fresh()
        commanders.append(head)
        clauses += pairwise([*group, -head], fresh)
        clauses.append([*group, -head])
    return clauses + commander(commanders, fresh)


def product(literals: Sequence[int], fresh: Fresh) -> Clauses:
    """Chen's: the literals lie on a grid, of which at most one row and one column are in use."""
    if len(literals) <= _BASE:
        return pairwise(literals, fresh)
    width = isqrt(len(literals) - 1) + 1
    rows = [fresh() for _ in range(0, len(literals), width)]
    columns = [fresh() for _ in range(width)]
    clauses = [[-literal, rows[index // width]] for index, literal in enumerate(literals)]
    clauses += [[-literal, columns[index % width]] for index, literal in enumerate(literals)]
    return clauses + product(rows, fresh) + product(columns, fresh)


def auto(literals: Sequence[int], fresh: Fresh) -> Clauses:
    return (pairwise if len(literals) <= _MOST_PAIRWISE else seqcounter)(literals, fresh)


AT_MOST_ONE = {
    encoding.__name__: encoding
    for encoding in (auto, pairwise, seqcounter, ladder, bitwise, commander, product)
}
