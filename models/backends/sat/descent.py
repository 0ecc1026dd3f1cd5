"""The search for the best tour in CNF: each tour must cost less than the last, until none does.

The costs are counted by PySAT's incremental totalizer. After each tour, a short search
refutes the lowest costs, which gives the bound.
"""

from typing import Any

from models.backends.sat.formula import Formula
from models.backends.sat.solving import Solving
from models.model.tour_variables import Value

_CONFLICTS_FOR_THE_BOUND = 300


class Descent:
    """`bound` is a least value of the formula's first cost."""

    def __init__(self, solving: Solving) -> None:
        self.bound = 0
        self._solving = solving
        self._counters = [_Counter(solving.formula, cost) for cost in solving.formula.costs]

    def require_better(self, value: Value) -> None:
        """From now on no cost is higher unless an earlier one is lower, and some cost is lower."""
        lower: list[int] = []
        for counter in self._counters:
            cost = sum(map(value, counter.literals))
            if cost < len(counter.literals) and counter is not self._counters[-1]:
                self._solving.formula.add([*lower, counter.at_most(cost)])
            if cost:
                lower.append(counter.at_most(cost - 1))
        self._solving.formula.add(lower)
        first = self._counters[0]
        while self.bound < sum(map(value, first.literals)) and self._solving.refutes(
            first.at_most(self.bound), _CONFLICTS_FOR_THE_BOUND
        ):
            self.bound += 1


class _Counter:
    def __init__(self, formula: Formula, literals: list[int]) -> None:
        self.literals = literals
        self._formula = formula
        self._totalizer: Any = None

    def at_most(self, count: int) -> int:
        """A literal that allows no more than `count` true ones, which is fewer than all."""
        from pysat.card import ITotalizer

        formula, totalizer = self._formula, self._totalizer
        if totalizer is None:
            totalizer = self._totalizer = ITotalizer(self.literals, count, formula.top)
            formula.extend(totalizer.cnf.clauses)
        elif count > totalizer.ubound:
            known = len(totalizer.cnf.clauses)
            totalizer.increase(count, formula.top)
            formula.extend(totalizer.cnf.clauses[known:])
        formula.top = max(formula.top, totalizer.top_id)
        return -int(totalizer.rhs[count])
