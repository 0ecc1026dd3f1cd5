"""The SAT driver: builds an encoding's formula, solves it, and lists its tours."""

import gc
from collections.abc import Callable, Collection, Mapping
from typing import Any, ClassVar

from models._errors import Unsupported
from models._model import Model, Offer, Options, Subject, declare
from models._options import Option
from models._run import Run
from models._sat.at_most_one import AT_MOST_ONE
from models._sat.formula import Formula
from models._sat.solvers import INCREMENTAL_SOLVERS, SOLVERS, new_solver, search_effort
from models._tour_variables import TourVariables, Value, expect_tour_variables


class CnfModel(Model):
    driver_options: ClassVar[Mapping[str, Option]] = {
        "amo": Option("auto", str, tuple(AT_MOST_ONE), "the at-most-one encoding"),
        "solver": Option("cadical195", str, SOLVERS, "the SAT solver"),
    }
    driver_imports = ("pysat.solvers",)

    def build(
        self, subject: Subject, options: Options, run: Run, dropped: Collection[str] = ()
    ) -> tuple[Formula, TourVariables]:
        """The formula, less the `dropped` constraint families."""
        formula = Formula(options["amo"], dropped)
        # Millions of small lists would set off the collector again and again.
        gc.disable()
        try:
            returned = self.call((formula, subject), options, run)
        finally:
            gc.enable()
        return formula, expect_tour_variables(returned)

    def search(self, subject: Subject, options: Options, run: Run, offer: Offer) -> None:
        formula, variables = self.build(subject, options, run)
        name = options["solver"]
        if name not in INCREMENTAL_SOLVERS and (run.wants_all or formula.refinement):
            raise Unsupported(f"{name} solves only once, and this needs an incremental solver")
        solver = new_solver(name)
        clauses = rounds = 0
        while all(formula.clauses):
            clauses += len(formula.clauses)
            rounds += 1
            run.record(solver=name, variables=formula.top, clauses=clauses, rounds=rounds)
            solver.append_formula(formula.clauses)
            formula.clauses.clear()
            run.built()
            satisfiable = solver.solve()
            run.record(**search_effort(solver))
            if not satisfiable:
                return
            value = assignment(solver.get_model())
            if formula.refinement:
                formula.refinement(value)
            if not formula.clauses:
                if not offer(variables.decode(value)):
                    return
                formula.add(-variables[pair] for pair in variables.chosen(value))


def assignment(literals: list[int]) -> Value:
    """The truth of any literal. A variable that the solver never saw is false."""
    true = {literal for literal in literals if literal > 0}
    return lambda literal: literal in true if literal > 0 else -literal not in true


def cnf_model(function: Callable[..., Any] | None = None, /, **traits: Any) -> Any:
    """Makes a model of `function(cnf, graph)`, which states a Hamiltonian cycle as clauses.

    The function returns the variables that spell the cycle: its Arcs, Edges or Positions.
    """
    return declare(CnfModel, function, **traits)
