"""The CP-SAT driver: builds an encoding's model, solves it, and lists its tours."""

from collections.abc import Callable, Collection, Mapping
from typing import Any, ClassVar

from models._cpsat.builder import CpSat
from models._errors import GaveUp, InputError, unknown
from models._model import Model, Offer, Options, Subject, declare
from models._options import Option
from models._run import Run
from models._tour_variables import TourVariables, expect_tour_variables


class CpSatModel(Model):
    driver_options: ClassVar[Mapping[str, Option]] = {
        "workers": Option(1, int, help="threads; any other CP-SAT parameter works as an option too")
    }
    driver_imports = ("ortools.sat.python.cp_model",)

    def resolve_other(self, name: str, text: str) -> dict[str, Any]:
        from google.protobuf import text_format
        from ortools.sat.sat_parameters_pb2 import SatParameters

        parameter = name.replace("-", "_")
        fields = SatParameters.DESCRIPTOR.fields_by_name
        if parameter not in fields:
            raise unknown("option", name, [*self.options, "label", *fields])
        text = {"on": "true", "off": "false"}.get(text, text)
        try:
            text_format.Parse(f"{parameter}: {text}", SatParameters())
        except text_format.ParseError:
            raise InputError(f"'{text}' is not a value of CP-SAT's {parameter}") from None
        return {parameter: text}

    def build(
        self, subject: Subject, options: Options, run: Run, dropped: Collection[str] = ()
    ) -> tuple[CpSat, TourVariables]:
        """The model, less the `dropped` constraint families."""
        builder = CpSat(dropped)
        return builder, expect_tour_variables(self.call((builder, subject), options, run))

    def search(self, subject: Subject, options: Options, run: Run, offer: Offer) -> None:
        from ortools.sat.python import cp_model

        builder, variables = self.build(subject, options, run)
        proto = builder.model.proto
        run.record(solver="CP-SAT", variables=len(proto.variables))
        run.record(constraints=len(proto.constraints))
        solver = cp_model.CpSolver()
        solver.parameters.num_workers = options["workers"]
        solver.parameters.catch_sigint_signal = False
        for name in options.keys() - self.options.keys():
            solver.parameters.merge_text_format(f"{name}: {options[name]}")
        run.built()

        class Lister(cp_model.CpSolverSolutionCallback):
            wants_more = True

            def on_solution_callback(self) -> None:
                if self.wants_more and not offer(variables.decode(self.value)):
                    self.wants_more = False
                    self.stop_search()

        lister = Lister()
        if run.wants_all:
            solver.parameters.enumerate_all_solutions = True
            solver.parameters.num_workers = 1
        status = solver.solve(builder.model, lister)
        run.record(conflicts=solver.num_conflicts, branches=solver.num_branches)
        if status == cp_model.MODEL_INVALID:
            raise ValueError(f"CP-SAT refuses the model: {solver.solution_info()}")
        if lister.wants_more and status not in (cp_model.OPTIMAL, cp_model.INFEASIBLE):
            raise GaveUp("CP-SAT stopped at a limit among its own parameters")


def cpsat_model(function: Callable[..., Any] | None = None, /, **traits: Any) -> Any:
    """Makes a model of `function(cp, graph)`, which states a Hamiltonian cycle for CP-SAT.

    The function returns the variables that spell the cycle: its Arcs, Edges or Positions.
    """
    return declare(CpSatModel, function, **traits)
