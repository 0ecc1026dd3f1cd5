"""A formula and its solver: one call, the lazy loop, and the descent to the best tour.

The loop and the descent are generators, so that a portfolio can let them take turns with other
searches. After each turn they yield the work that they did, in units of about ten nanoseconds.
"""

import gc
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from typing import Any, TypeVar

from models.backends.sat.dimacs import run_program
from models.backends.sat.formula import Formula
from models.backends.sat.solvers import (
    INCREMENTAL_SOLVERS,
    PROPAGATOR_SOLVER,
    engine_of,
    new_solver,
    search_effort,
)
from models.errors import GaveUp, Unsupported
from models.model.gc_pause import collector_paused
from models.model.run import Run
from models.model.tour_variables import Value

T = TypeVar("T")

# Work for each propagation of a solver, and for each variable in a round.
_PROPAGATION_WORK = 12
_ROUND_WORK = 30
_FIRST_CONFLICTS = 300
_CONFLICTS_FOR_THE_BOUND = 300
# PySAT's budget for one call wraps round above this.
_LARGEST_BUDGET = 2**31 - 1
# The collector is paused, and the step of a user's encoding may leave cycles of objects behind.
_ROUNDS_BETWEEN_COLLECTIONS = 100


class Solving:
    """Each call of the solver first takes the new constraints out of the formula.

    command        a DIMACS program in the solver's place. It, and a solver that is not incremental,
                   starts afresh for each call, with no budget.
    settings       the solver's own options
    max_conflicts  it gives up after so many, in all calls together
    """

    def __init__(
        self,
        formula: Formula,
        run: Run,
        solver: str,
        command: str | None = None,
        settings: Mapping[str, float] | None = None,
        max_conflicts: int | None = None,
    ) -> None:
        self.formula, self.command = formula, command
        self.effort: Counter[str] = Counter()
        self._run, self._name, self._max_conflicts = run, command or solver, max_conflicts
        self._engine = engine_of(self._name)
        self._solver: Any = None
        if not command and solver in INCREMENTAL_SOLVERS:
            self._solver = new_solver(solver, settings)
        self._kept: list[list[int]] = []
        self._loaded = self._rounds = self._propagations_counted = 0
        self._has_empty_clause = False
        self._accepted: list[int] | None = None
        formula.try_literals = self._try_literals

    def lazy_loop(
        self, answer_or_cuts: Callable[[list[int]], T | None], in_turns: bool = False
    ) -> Generator[int, None, T | None]:
        """Solves, has the assignment's subtours cut off, and solves again, until one is an answer.

        `answer_or_cuts` takes an assignment's literals. It returns the answer, or else adds clauses
        to the formula. The loop returns that answer, or None if no assignment is left. It can be
        run again for the next answer.

        A turn ends with a round, or, if `in_turns`, when the solver has had a quarter more
        conflicts. Otherwise the solver is never interrupted.
        """
        self.load()
        self._run.built()
        while True:
            self._rounds += 1
            self._add_to_run({"rounds": 1})
            if self._rounds % _ROUNDS_BETWEEN_COLLECTIONS == 0 and not gc.isenabled():
                gc.collect(0)
            while True:
                conflicts = _FIRST_CONFLICTS + self.effort["conflicts"] // 4 if in_turns else None
                is_decided, literals = self._solve_within(conflicts)
                if is_decided:
                    break
                yield self.new_work()
            if literals is None:
                return None
            if (answer := answer_or_cuts(literals)) is not None:
                return answer
            yield self.new_work()

    def value_or_cuts(self, literals: list[int]) -> Value | None:
        """The lazy loop's step for an encoding: the assignment, if its refinement adds nothing."""
        formula = self.formula
        while True:
            value, self._accepted = assignment(literals, formula.top), None
            before = self.size()["clauses"]
            returned = formula.refinement(value) if formula.refinement else None
            if self._accepted is None and self.size()["clauses"] == before:
                if isinstance(returned, Iterable) and any(map(_is_clause, returned)):
                    raise TypeError("the step of refine must add its clauses, not return them")
                return value
            if self._accepted is None or formula.size()["clauses"]:
                return None
            literals = self._accepted

    def _try_literals(self, literals: list[int]) -> bool:
        self._accepted = self.solve(assumed=literals)
        return self._accepted is not None

    def solve(self, assumed: Sequence[int] = ()) -> list[int] | None:
        """The literals of an assignment, in their variables' order, or None if there is none."""
        return self._solve_within(None, assumed)[1]

    def refutes(self, literal: int, conflicts: int) -> bool:
        """Whether that many more conflicts show the literal to be false."""
        if self._solver is None:
            return False
        is_decided, literals = self._solve_within(conflicts, [literal])
        return is_decided and literals is None

    def _solve_within(
        self, conflicts: int | None, assumed: Sequence[int] = ()
    ) -> tuple[bool, list[int] | None]:
        """Whether that many more conflicts decide the formula, and its assignment if it has one."""
        self.load()
        if self._has_empty_clause:
            return True, None
        self._run.credit(self._engine, sat_solver=self._name)
        self._add_to_run({"sat_calls": 1})
        if self._solver is None:
            return True, self._solve_afresh([*self._kept, *([literal] for literal in assumed)])
        satisfiable = self._call(conflicts, assumed)
        while satisfiable is None and conflicts is None:
            satisfiable = self._call(None, assumed)
        literals = self._whole(self._solver.get_model()) if satisfiable else None
        return satisfiable is not None, literals

    def _call(self, conflicts: int | None, assumed: Sequence[int]) -> bool | None:
        most = self._max_conflicts
        if most is not None:
            conflicts = min(conflicts or _LARGEST_BUDGET, most - self.effort["conflicts"])
        satisfiable: bool | None = None
        if conflicts is None:
            satisfiable = self._solver.solve(assumed)
        elif conflicts > 0:
            self._solver.conf_budget(min(conflicts, _LARGEST_BUDGET))
            satisfiable = self._solver.solve_limited(assumed)
        effort = search_effort(self._solver)
        self._add_to_run({name: total - self.effort[name] for name, total in effort.items()})
        self.effort = Counter(effort)
        # Some solvers look at their budget only now and then. An answer beyond it does not count.
        used = self.effort["conflicts"]
        if most is not None and (used > most or (used == most and satisfiable is None)):
            raise GaveUp(f"it met its limit, max-conflicts={most}")
        return satisfiable

    def new_work(self) -> int:
        """Since this was last asked."""
        propagations = self.effort["propagations"] - self._propagations_counted
        self._propagations_counted += propagations
        return _PROPAGATION_WORK * propagations + _ROUND_WORK * self.formula.top

    def size(self) -> dict[str, int]:
        """Of all that the solver has been given, and is about to be."""
        size = self.formula.size()
        return size | {"clauses": size["clauses"] + self._loaded}

    def load(self) -> None:
        formula = self.formula
        size = self.size()
        self._loaded = size["clauses"]
        self._run.record(solver=self._name, **size)
        if self.command:
            formula.check_literals()
        if formula.propagator:
            if self._name != PROPAGATOR_SOLVER:
                raise Unsupported(f"its propagator works with solver={PROPAGATOR_SOLVER} alone")
            (propagator, observed), formula.propagator = formula.propagator, None
            self._solver.connect_propagator(propagator)
            for variable in observed:
                self._solver.observe(variable)
        try:
            self._has_empty_clause |= not all(formula.clauses)
            if self._solver is None:
                self._kept += formula.clauses
            elif not self._has_empty_clause:
                with collector_paused():
                    self._solver.append_formula(formula.clauses)
                    for literals, most in formula.at_most:
                        self._solver.add_atmost(literals, most)
        except (TypeError, ValueError, NotImplementedError):
            # The solver's own words for a malformed clause do not name the cause.
            formula.check_literals()
            raise
        formula.clauses.clear()
        formula.at_most.clear()

    def _add_to_run(self, more: Mapping[str, int]) -> None:
        """A run may have several formulas, and its statistics are of them all."""
        so_far = self._run.statistics
        self._run.record(**{name: int(so_far.get(name, 0)) + n for name, n in more.items()})

    def _solve_afresh(self, clauses: list[list[int]]) -> list[int] | None:
        if self.command:
            literals, effort = run_program(self.command, self.formula.top, clauses)
            self._add_to_run(effort)
            return literals
        solver = new_solver(self._name)
        solver.append_formula(clauses)
        return self._whole(solver.get_model()) if solver.solve() else None

    def _whole(self, literals: list[int] | None) -> list[int]:
        """A solver leaves out the last variables if they are in no constraint. They are false."""
        literals = literals or []
        literals += range(-len(literals) - 1, -self.formula.top - 1, -1)
        return literals


def assignment(literals: list[int], top: int) -> Value:
    """The truth of any literal. A variable that the solver never saw is false."""
    return {*literals, *range(-top, -len(literals))}.__contains__


def _is_clause(item: object) -> bool:
    return isinstance(item, list | tuple)


def descent(
    solving: Solving,
    run: Run,
    offer: Callable[[Value], bool],
    best_costs: Callable[[], Sequence[int] | None] | None = None,
) -> Generator[int, None, None]:
    """Offers assignments that each cost less than the last, until it has shown that none does.

    After each, a short search refutes the lowest values of the first cost, which gives the bound.
    A portfolio passes `best_costs`, those of the best tour that any member has, and gets short
    turns. An end then shows that no tour is better than that one.
    """
    totalizers = [_Totalizer(solving.formula, cost) for cost in solving.formula.costs]
    to_beat: tuple[int, ...] | None = None
    bound = 0

    def require_better(costs: Sequence[int] | None) -> None:
        """From now on no cost is higher unless an earlier one is lower, and some cost is lower."""
        nonlocal to_beat, bound
        if costs is None or (to_beat is not None and tuple(costs) >= to_beat):
            return
        to_beat = tuple(costs)
        lower: list[int] = []
        for totalizer, cost in zip(totalizers, costs, strict=True):
            if cost < len(totalizer.literals) and totalizer is not totalizers[-1]:
                solving.formula.add([*lower, totalizer.at_most(cost)])
            if cost:
                lower.append(totalizer.at_most(cost - 1))
        solving.formula.add(lower)
        while bound < costs[0] and solving.refutes(
            totalizers[0].at_most(bound), _CONFLICTS_FOR_THE_BOUND
        ):
            bound += 1
        run.bound_cost(bound)

    loop = None
    while True:
        if best_costs:
            require_better(best_costs())
        loop = loop or solving.lazy_loop(solving.value_or_cuts, in_turns=best_costs is not None)
        try:
            work = next(loop)
        except StopIteration as end:
            value, loop = end.value, None
            if value is None or not offer(value):
                return
            require_better([sum(map(value, totalizer.literals)) for totalizer in totalizers])
            work = solving.new_work()
        yield work


class _Totalizer:
    """Counts the true literals of one cost, by PySAT's incremental totalizer."""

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
