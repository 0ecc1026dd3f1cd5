"""The MIP back end: an integer program under construction, its solving, and its file formats."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import pairwise
from math import ceil, inf, isfinite
from operator import invert, mul
from pathlib import Path
from typing import Any, ClassVar, overload

from models.backends.encoding import DROP, ONE_DIRECTION, Encoding, Legend, Statement
from models.backends.question import FOR_EVERY_ENCODING, Question
from models.errors import NotATour, SolverFailed
from models.model.declaration import Offer, Options, Subject, declare
from models.model.options import Option
from models.model.run import Run
from models.model.tour_variables import Arcs, Edges, TourVariables, Value
from models.problem.graph import Graph

# The solvers take this for infinity.
_LARGEST = 1e20
SOLVER_TITLES = {"scip": "SCIP", "highs": "HiGHS", "cbc": "CBC"}
# In the solver's own words. The others run on one thread, in silence, unless told otherwise.
SETTINGS = {"highs": {"threads": "1", "mip_rel_gap": "0", "output_flag": "false"}}
# Listing solves once for each tour, and there cutting planes and strong branching do not pay.
_SCIP_FOR_LISTING = {
    "separating/maxrounds": "0",
    "separating/maxroundsroot": "0",
    "branching/inference/priority": "100000",
    "propagating/probing/maxprerounds": "0",
    "presolving/maxrestarts": "0",
}
_TOLERANCE = 1e-5


class Mip(Statement):
    """Variables are the columns 0, 1, 2, ... of `model`, which is OR-Tools' `MPModelProto`."""

    def __init__(self, dropped: Collection[str] = ()) -> None:
        from ortools.linear_solver.linear_solver_pb2 import MPModelProto

        super().__init__(dropped)
        self.model: Any = MPModelProto()
        self.try_variables: Callable[[list[int]], bool] | None = None

    def size(self) -> dict[str, int]:
        return {"rows": len(self.model.constraint), "columns": len(self.model.variable)}

    def _counts(self) -> tuple[int, int]:
        return len(self.model.variable), len(self.model.constraint)

    def variables_of(self, constraint: int) -> Iterable[int]:
        return list(self.model.constraint[constraint].var_index)

    @contextmanager
    def _discarding(self) -> Iterator[None]:
        first = len(self.model.constraint)
        yield
        del self.model.constraint[first:]

    def variable(self, low: float = 0, high: float = 1, integer: bool = True) -> int:
        return self.variables(1, low, high, integer)[0]

    def variables(
        self, count: int, low: float = 0, high: float = 1, integer: bool = True
    ) -> list[int]:
        # OR-Tools reports HiGHS's "unbounded or infeasible" as infeasible.
        if not -_LARGEST < low <= high < _LARGEST:
            raise ValueError(f"a variable needs finite bounds, in order, not {low} and {high}")
        first, one = len(self.model.variable), type(self.model)()
        one.variable.add(lower_bound=low, upper_bound=high, is_integer=integer)
        self.model.MergeFromString(one.SerializeToString() * count)
        return list(range(first, first + count))

    def add(
        self, terms: Mapping[int, float] | Iterable[int], low: float = -inf, high: float = inf
    ) -> None:
        """One row: the sum lies between `low` and `high`.

        `terms` maps variables to their coefficients, or just lists variables.
        """
        if not isinstance(terms, Iterable) or (low, high) == (-inf, inf):
            raise TypeError("a row is terms and a bound, as in add({x: 1, y: -2}, high=0)")
        if not isinstance(terms, Mapping):
            terms = Counter(terms)
        self.model.constraint.add(
            var_index=list(terms),
            coefficient=list(terms.values()),
            lower_bound=low,
            upper_bound=high,
        )

    def minimise(self, terms: Mapping[int, float]) -> None:
        for variable, column in enumerate(self.model.variable):
            column.objective_coefficient = terms.get(variable, 0)

    def check_literals(self) -> None:
        from ortools.linear_solver.pywraplp import FindErrorInModelProto

        if fault := FindErrorInModelProto(self.model):
            raise ValueError(f"OR-Tools refuses the program: {fault[:200]}")

    def require_one_of(self, conjunctions: Sequence[Sequence[int]]) -> None:
        selectors = self.variables(len(conjunctions))
        self.add(selectors, 1, 1)
        needing: dict[int, dict[int, int]] = defaultdict(dict)
        for selector, variables in zip(selectors, conjunctions, strict=True):
            for variable in variables:
                needing[variable][selector] = -1
        for variable, terms in needing.items():
            self.add({variable: 1, **terms}, low=0)

    def ask(self, question: Question) -> None:
        literal = question.literals(self.variable, invert).__getitem__
        for clause in question.clauses:
            self._add_literals(map(literal, clause), inf)
        for group in question.exactly_ones:
            self._add_literals(map(literal, group), 1)
        self.costs = [list(map(literal, cost)) for cost in question.costs]

    def _add_literals(self, literals: Iterable[int], most: float) -> None:
        """From one to `most` of them are true. The literal ~x stands for 1 - x."""
        terms, negatives = Counter[int](), 0
        for literal in literals:
            terms[max(literal, ~literal)] += 1 if literal >= 0 else -1
            negatives += literal < 0
        self.add(terms, 1 - negatives, most - negatives)

    def _add_degree(self, vertex: int, moves: list[int], degree: int) -> None:
        """A vertex that is left out has no moves."""
        terms = dict.fromkeys(moves, 1) | dict.fromkeys(self._skip(vertex), degree)
        self.add(terms, degree, degree)

    def successor_arcs(self, graph: Graph) -> Arcs:
        """A variable for each arc: each vertex is left once and entered once, or skipped."""
        arcs = Arcs(graph.n, zip(graph.arcs, self.variables(len(graph.arcs)), strict=True))
        with self.family("one successor"):
            for u, others in enumerate(graph.neighbours):
                self._add_degree(u, [arcs[u, v] for v in others], 1)
        with self.family("one predecessor"):
            for v, others in enumerate(graph.neighbours):
                self._add_degree(v, [arcs[u, v] for u in others], 1)
        return arcs

    def cycle_edges(self, graph: Graph) -> Edges:
        """A variable for each edge, such that each vertex has two."""
        around = (graph.edge_numbers + len(self.model.variable)).tolist()
        edges = Edges(graph.n, zip(graph.edges, self.variables(len(graph.edges)), strict=True))
        with self.family("two edges"):
            for vertex, (first, last) in enumerate(pairwise(graph.offsets.tolist())):
                self._add_degree(vertex, around[first:last], 2)
        return edges

    def one_direction(self, graph: Graph, arcs: Arcs, root: int) -> None:
        """Breaks symmetry: the root's successor has a lower number than its predecessor."""
        self.breaks_symmetry |= not self.drops(ONE_DIRECTION)
        around = graph.neighbours[root]
        with self.family(ONE_DIRECTION):
            for v in around:
                self.add({arcs[root, v]: -1} | {arcs[u, root]: 1 for u in around if u > v}, low=0)

    def refine(self, step: Callable[[Value], object]) -> None:
        """Has `step(value)` called after each solution. If it adds rows, solving goes on."""
        self._refine_by(step)

    def accepts(self, variables: Iterable[int]) -> bool:
        """For the step of `refine`: whether there is a solution in which these variables are 1.

        If so, that solution comes next.
        """
        if self.try_variables is None:
            raise RuntimeError("accepts is for the step of refine, once solving has begun")
        return self.try_variables(list(variables))


class MipModel(Encoding[Mip]):
    driver_options: ClassVar[Mapping[str, Option]] = {
        "drop": DROP,
        "solver": Option("scip", str, tuple(SOLVER_TITLES), "the MIP solver"),
    }
    driver_imports = ("ortools.linear_solver.pywraplp", "ortools.linear_solver.linear_solver_pb2")
    driver_statistics = ("columns", "rows", "rounds", "nodes", "cuts")
    driver_handles = FOR_EVERY_ENCODING
    lists_slowly = True
    reserved_options = ("label", "solver")
    solver_options = ("solver",)
    export_formats: ClassVar[Mapping[str, str]] = {".mps": "MPS", ".lp": "LP", "": "MPS"}

    def engine_for(self, options: Options) -> str:
        return SOLVER_TITLES[options["solver"]]

    def solver_setup(self, options: Options) -> tuple[str, Options]:
        name = options["solver"]
        return SOLVER_TITLES[name], {"relative gap": 0, **SETTINGS.get(name, {})}

    def new_statement(self, options: Options, dropped: Collection[str]) -> Mip:
        return Mip(dropped)

    def search(self, subject: Subject, options: Options, run: Run, offer: Offer) -> None:
        mip, variables = self.build(subject, options, run)
        run.record(solver=SOLVER_TITLES[options["solver"]])
        solving = MipSolving(mip, options["solver"], run)
        run.built()

        def offer_tour(value: Value) -> bool:
            return offer(variables.decode(value))

        try:
            while (value := solving.next_solution()) and offer_tour(value):
                if mip.costs:
                    return improve(mip, solving, value, offer_tour)
                chosen = variables.present(variables.chosen(value))
                mip.add(chosen, high=len(chosen) - 1)
        except NotATour:
            solving.check_rounding()
            raise

    def write(
        self, mip: Mip, variables: TourVariables, legend: Legend, form: str, path: Path
    ) -> None:
        costs = Counter[int]()
        for cost in mip.costs:
            # One unit of an earlier cost outweighs all of a later one.
            costs = Counter({x: weight * (len(cost) + 1) for x, weight in costs.items()})
            costs.update(cost)
        mip.minimise(costs)
        if not mip.model.variable:
            # Neither format can state a row without a column.
            mip.variable()
        meanings = (
            f"x{x}: {variables.meaning(pair, legend.vertex_name)}" for pair, x in variables.items()
        )
        comments = [*legend.heading, "A column that is not listed is auxiliary.", *meanings]
        lines = (lp_lines if form == "LP" else mps_lines)(mip.model, comments)
        with path.open("w", encoding="utf-8", errors="backslashreplace", newline="\n") as file:
            file.writelines(f"{line}\n" for line in lines)


@overload
def mip_model(function: Callable[..., Any], /, **traits: Any) -> MipModel: ...
@overload
def mip_model(**traits: Any) -> Callable[[Callable[..., Any]], MipModel]: ...
def mip_model(function: Callable[..., Any] | None = None, /, **traits: Any) -> Any:
    """Makes a model of `function(mip, graph)`, which states a Hamiltonian cycle as linear rows.

    The function returns the variables that spell the cycle: its Arcs, Edges or Positions.
    """
    return declare(MipModel, function, **traits)


class MipSolving:
    """An integer program and the solver that it is put to, afresh each time that it has grown.

    `is_optimal` says that the last solution was the solver's own, with no variable fixed.
    """

    def __init__(self, mip: Mip, solver: str, run: Run) -> None:
        from ortools.linear_solver import pywraplp

        self.is_optimal = False
        self._mip, self._name, self._run = mip, solver, run
        self._solver = pywraplp.Solver.CreateSolver(solver)
        lists_on_scip = run.wants_all and solver == "scip"
        settings = _SCIP_FOR_LISTING if lists_on_scip else SETTINGS.get(solver, {})
        self._settings = "\n".join(f"{key} = {text}" for key, text in settings.items())
        self._accepted: Value | None = None
        self._values: list[Any] = []
        self._effort: Counter[str] = Counter()
        mip.try_variables = self._try_variables
        self._count(rounds=0, nodes=0, cuts=0)

    def next_solution(self, bounds_cost: bool = False) -> Value | None:
        """One to which the refinement has nothing to add, or None if none is left.

        `bounds_cost` says that the objective is the first cost, which each round then bounds.
        """
        mip = self._mip
        while True:
            value, self._accepted = self._accepted, None
            self.is_optimal = value is None
            if value is None:
                self._count(rounds=1)
                if (value := self._solve(mip.model)) is None:
                    return None
                if bounds_cost:
                    self._run.bound_cost(sum(map(value, mip.costs[0])))
            rows = mip.size()["rows"]
            if mip.refinement:
                mip.refinement(value)
            if cuts := mip.size()["rows"] - rows:
                self._count(cuts=cuts)
                self._accepted = None
            elif self._accepted is None:
                return value

    def _try_variables(self, variables: Sequence[int]) -> bool:
        model = type(self._mip.model)()
        model.CopyFrom(self._mip.model)
        for variable in variables:
            model.variable[variable].lower_bound = 1
        # The solver is needed only if other variables must be filled in.
        values = [ceil(column.lower_bound) for column in model.variable]
        if _satisfies(values, model):
            self._values, self._accepted = values, values.__getitem__
        else:
            self._accepted = self._solve(model)
        return self._accepted is not None

    def _solve(self, model: Any) -> Value | None:
        """No limit is set and every variable is bounded, so a third ending is a failure."""
        from ortools.linear_solver import linear_solver_pb2, pywraplp

        if not model.variable:
            # HiGHS has no verdict on a program without columns.
            return self._values.__getitem__ if _satisfies([], model) else None
        solver = self._solver
        if fault := solver.LoadModelFromProto(model):
            self._mip.check_literals()
            raise SolverFailed(fault)
        solver.SetSolverSpecificParametersAsString(self._settings)
        parameters = pywraplp.MPSolverParameters()
        parameters.SetDoubleParam(parameters.RELATIVE_MIP_GAP, 0)
        status = solver.Solve(parameters)
        if status not in (solver.OPTIMAL, solver.INFEASIBLE):
            title = SOLVER_TITLES[self._name]
            raise SolverFailed(f"{title} failed, with OR-Tools' status {status}")
        self._count(nodes=solver.nodes())
        if status == solver.INFEASIBLE:
            return None
        solution = linear_solver_pb2.MPSolutionResponse()
        solver.FillSolutionResponseProto(solution)
        values = zip(solution.variable_value, model.variable, strict=True)
        self._values = [round(x) if column.is_integer else x for x, column in values]
        return self._values.__getitem__

    def check_rounding(self) -> None:
        """A solver takes 0.000001 for 0, and a large coefficient can make much of that."""
        if not _satisfies(self._values, self._mip.model):
            raise SolverFailed(
                "numerical failure: the solver's solution breaks a row once it is rounded; "
                "try smaller coefficients"
            )

    def _count(self, **more: int) -> None:
        self._effort.update(more)
        self._run.record(**self._mip.size(), **self._effort)


def _satisfies(values: Sequence[float], model: Any) -> bool:
    for row in model.constraint:
        total = sum(map(mul, row.coefficient, map(values.__getitem__, row.var_index)))
        if not row.lower_bound - _TOLERANCE <= total <= row.upper_bound + _TOLERANCE:
            return False
    columns = zip(values, model.variable, strict=True)
    return all(value <= column.upper_bound + _TOLERANCE for value, column in columns)


def improve(mip: Mip, solving: MipSolving, best: Value, offer: Callable[[Value], bool]) -> None:
    """Offers better and better solutions than `best`, cost by cost. The last is optimal.

    OR-Tools passes on no solution before a solve ends. So a limit keeps the first tour and those
    that a lazy encoding had accepted, and the bound of the last round.
    """
    for cost in mip.costs:
        mip.minimise(dict.fromkeys(cost, 1))
        mip.add(cost, high=sum(map(best, cost)) - 1)
        ceiling = mip.model.constraint[-1]
        while better := solving.next_solution(bounds_cost=cost is mip.costs[0]):
            offer(best := better)
            if solving.is_optimal:
                break
            ceiling.upper_bound = sum(map(best, cost)) - 1
        ceiling.upper_bound = sum(map(best, cost))


# The LP format of CPLEX, and free MPS. OR-Tools' own writers keep only six digits of a number.


Terms = list[tuple[int, float]]
_SIGNS = {"E": "=", "G": ">=", "L": "<="}


def lp_lines(model: Any, comments: Iterable[str]) -> Iterator[str]:
    yield from _commented("\\", comments)
    yield "Minimize"
    costs = [(x, column.objective_coefficient) for x, column in enumerate(model.variable)]
    # Every column stands here, so that a reader keeps their order.
    yield f" cost: {_sum(costs)}"
    yield "Subject To"
    for number, (terms, kind, bound) in enumerate(_rows(model)):
        yield f" r{number}: {_sum(terms)} {_SIGNS[kind]} {bound:.17g}"
    yield "Bounds"
    for x, column in enumerate(model.variable):
        yield f" {column.lower_bound:.17g} <= x{x} <= {column.upper_bound:.17g}"
    yield "General"
    yield from (f" x{x}" for x, column in enumerate(model.variable) if column.is_integer)
    yield "End"


def mps_lines(model: Any, comments: Iterable[str]) -> Iterator[str]:
    yield from _commented("*", comments)
    rows = list(_rows(model))
    entries = [[("cost", column.objective_coefficient)] for column in model.variable]
    yield from ("NAME tour", "ROWS", " N cost")
    for number, (terms, kind, _) in enumerate(rows):
        yield f" {kind} r{number}"
        for x, coefficient in terms:
            entries[x].append((f"r{number}", coefficient))
    yield "COLUMNS"
    for integer in True, False:
        if integer:
            yield " first 'MARKER' 'INTORG'"
        for x, column in enumerate(model.variable):
            if column.is_integer == integer:
                yield from (f" x{x} {row} {coefficient:.17g}" for row, coefficient in entries[x])
        if integer:
            yield " last 'MARKER' 'INTEND'"
    yield "RHS"
    yield from (f" rhs r{number} {bound:.17g}" for number, (_, _, bound) in enumerate(rows))
    yield "BOUNDS"
    for x, column in enumerate(model.variable):
        yield f" LO bound x{x} {column.lower_bound:.17g}"
        yield f" UP bound x{x} {column.upper_bound:.17g}"
    yield "ENDATA"


def _rows(model: Any) -> Iterator[tuple[Terms, str, float]]:
    """Each has one bound, and at least one term."""
    for row in model.constraint:
        terms = list(zip(row.var_index, row.coefficient, strict=True)) or [(0, 0)]
        low, high = row.lower_bound, row.upper_bound
        sides = [("E", low)] if low == high else [("G", low), ("L", high)]
        yield from ((terms, kind, bound) for kind, bound in sides if isfinite(bound))


def _sum(terms: Terms) -> str:
    """Readers limit the length of a line."""
    words = [f"{coefficient:+.17g} x{x}" for x, coefficient in terms]
    return "\n  ".join(" ".join(words[first : first + 6]) for first in range(0, len(words), 6))


def _commented(mark: str, comments: Iterable[str]) -> Iterator[str]:
    # A line break in a problem's name must not end the comment.
    return (f"{mark} {' '.join(text.splitlines())}" for text in comments)
