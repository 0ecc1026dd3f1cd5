"""What every back end offers for its encodings. No other code asks which back end a model has."""

import io
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import (
    AbstractContextManager,
    contextmanager,
    nullcontext,
    redirect_stdout,
    suppress,
)
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar

from models.backends.question import Question
from models.errors import InputError, Unsupported
from models.model.declaration import Model, Options, Subject
from models.model.gc_pause import collector_paused
from models.model.options import Option
from models.model.run import Run
from models.model.solving import subject_of
from models.model.tour_variables import TourVariables, Value
from models.problem.layouts import Board
from models.problem.problem import Problem, question_words
from models.problem.reduction import QuestionGraph

# The names under which the back ends record the two sizes of a statement.
VARIABLE_COUNTS = ("variables", "columns")
CONSTRAINT_COUNTS = ("clauses", "constraints", "rows")
DROP = Option(None, str, help="constraint families to leave out, like no-u-turns+parity")
ONE_DIRECTION = "one direction"


@dataclass
class ConstraintFamily:
    """The variables that were made in a family's blocks, and the indices of its constraints."""

    variables: int = 0
    constraints: list[int] = field(default_factory=list)


class Statement(ABC):
    """What an encoding writes into: a CNF formula, say.

    Set `breaks_symmetry` if it rules out some directions or rotations of a tour. Of each tour, at
    least one must remain.

    If the longest tour is wanted, `skips` has a variable for each vertex that may be left out.
    """

    skips: Mapping[int, Any] = {}

    def __init__(self, dropped: Collection[str] = ()) -> None:
        self.families: list[str] = []
        self.breaks_symmetry = False
        # The step that may add constraints after each assignment.
        self.refinement: Callable[[Value], object] | None = None
        self.costs: list[list[Any]] = []
        self._dropped = set(map(typed_name, dropped))
        # For each block that has ended, its family, variables and constraints.
        self._blocks: list[tuple[str, range, range]] = []

    def _skip(self, vertex: int) -> list[Any]:
        """Its variable in `skips`, if it has one."""
        return [self.skips[vertex]] if vertex in self.skips else []

    @contextmanager
    def family(self, name: str) -> Iterator[None]:
        """Names the constraints that are added inside, for `explain`, `check` and `drop=`."""
        if name not in self.families:
            self.families.append(name)
        blocks, (variables, constraints) = len(self._blocks), self._counts()
        with self._discarding() if self.drops(name) else nullcontext():
            yield
        if self.drops(name):
            del self._blocks[blocks:]
        ends = self._counts()
        self._blocks.append((name, range(variables, ends[0]), range(constraints, ends[1])))

    @property
    def is_lazy(self) -> bool:
        """Whether constraints are added while it is solved."""
        return self.refinement is not None

    def drops(self, family: str) -> bool:
        return bool(self._dropped) and typed_name(family) in self._dropped

    def owners(self) -> tuple[list[str | None], list[str | None]]:
        """The family in whose block each variable was made, and that of each constraint."""
        variables, constraints = (list[str | None]([None] * count) for count in self._counts())
        # An inner block ends first, and has the last word.
        for name, made, added in reversed(self._blocks):
            variables[made.start : made.stop] = [name] * len(made)
            constraints[added.start : added.stop] = [name] * len(added)
        return variables, constraints

    def by_family(self) -> dict[str | None, ConstraintFamily]:
        """Of a statement that no solver has taken. None stands for all that is in no family."""
        variables, constraints = self.owners()
        families = {name: ConstraintFamily() for name in [*self.families, None]}
        for owner in variables:
            families[owner].variables += 1
        for index, owner in enumerate(constraints):
            if owner is None or not self.drops(owner):
                families[owner].constraints.append(index)
        return families

    def _refine_by(self, step: Callable[[Value], object]) -> None:
        """All that the step adds belongs to the family "cuts", or to one within that."""

        def refinement(value: Value) -> object:
            with self.family("cuts"):
                return step(value)

        if "cuts" not in self.families:
            self.families.append("cuts")
        self.refinement = refinement

    @abstractmethod
    def variables_of(self, constraint: int) -> Iterable[int]:
        """The numbers of the variables that occur in the constraint with that index."""

    @abstractmethod
    def _counts(self) -> tuple[int, int]:
        """The index of the next variable, and that of the next constraint."""

    @abstractmethod
    def _discarding(self) -> AbstractContextManager[None]:
        """The constraints that are added inside are taken out again."""

    @abstractmethod
    def size(self) -> dict[str, int]:
        """The numbers of variables and of constraints, under the names that runs record."""

    @abstractmethod
    def require_one_of(self, conjunctions: Sequence[Sequence[Any]]) -> None:
        """In at least one of the lists, every variable is true."""

    def variable(self) -> Any:
        """A new Boolean variable. A back end that handles a Question has this, and `ask`."""
        raise NotImplementedError

    def ask(self, question: Question) -> None:
        """Adds the question's constraints, and sets `costs`."""
        raise NotImplementedError

    def check_literals(self) -> None:  # noqa: B027 (most solvers examine what they are given)
        """Raises if a constraint is malformed in a way that a solver would let pass."""


@dataclass(frozen=True)
class Legend:
    """What an exported file says of itself."""

    title: str
    heading: Sequence[str]
    vertex_name: Callable[[int], str]


S = TypeVar("S", bound=Statement)


class Encoding(Model, Generic[S]):
    """A model whose function states the problem. Each subclass is a back end, and solves it."""

    # For each ending of a file's name, the format that `write` knows it by. The first is the usual
    # ending, and "" stands for a name that tells nothing.
    export_formats: ClassVar[Mapping[str, str]]
    # The same for a statement that is spelt out for a person, if the back end can do that.
    explained_formats: ClassVar[Mapping[str, str]] = {}
    # The options that steer the solver, and leave the statement as it is.
    solver_options: ClassVar[tuple[str, ...]] = ()

    @abstractmethod
    def new_statement(self, options: Options, dropped: Collection[str]) -> S: ...

    @abstractmethod
    def write(
        self, statement: S, variables: TourVariables, legend: Legend, form: str, path: Path
    ) -> None:
        """`form` is one of the `export_formats`."""

    def resolve(self, typed: Mapping[str, str]) -> dict[str, Any]:
        options = super().resolve(typed)
        if self._to_drop(options):
            self._check_drop(options)
        return options

    def driver_option(self, options: Options, name: str) -> Any:
        """None if the encoding has an option of its own by that name."""
        return None if name in self.own_options else options.get(name)

    def _to_drop(self, options: Options) -> list[str]:
        text = self.driver_option(options, "drop")
        return [] if text is None else text.split("+")

    def _check_drop(self, options: Options) -> None:
        """Only building tells the families, so a few small problems are built, until all show."""
        known: dict[str, None] = {}
        missing: list[str] = []
        for families in self._sample_families({**options, "drop": None}):
            known |= dict.fromkeys(map(typed_name, families))
            kinds = set(map(_without_numbers, known))
            missing = [n for n in self._to_drop(options) if _without_numbers(n) not in kinds]
            if not missing:
                return
        # If no sample could be built, the run will say why.
        if missing:
            raise InputError(_no_such_family(missing[0], known))

    def _sample_families(self, options: Options) -> Iterator[list[str]]:
        square, ring = Problem("6x6", Board.rectangle(6, 6)), Problem("3x4", Board.rectangle(3, 4))
        for problem in (
            replace(square, closed=True),
            ring,
            replace(ring, start=0, end=3, required_edges=((0, 6),)),
            replace(ring, given_steps={0: 0, 6: 1}),
            replace(ring, closed=True, longest=True),
        ):
            families = None
            with suppress(Exception, SystemExit), redirect_stdout(io.StringIO()):
                statement, _ = self.build(subject_of(problem, self), options, Run())
                asked = " ".join(question_words(problem))
                families = [name for name in statement.families if name != asked]
            if families is not None:
                yield families

    def formats_for(self, problem: Problem, explain: bool) -> Mapping[str, str]:
        """An objective may need other formats than the usual ones."""
        return self.explained_formats if explain else self.export_formats

    def read_answer(self, text: str) -> Callable[[S], Value | None]:
        """Reads what another solver made of an exported statement.

        The result checks that against the statement, and gives the assignment, or None if the
        solver says that there is none.
        """
        raise InputError(f"--decode reads a SAT solver's answer, and {self.name} is not CNF")

    def build(
        self,
        subject: Subject,
        options: Options,
        run: Run,
        dropped: Collection[str] = (),
        for_any_solver: bool = False,
        every_direction: bool = False,
    ) -> tuple[S, TourVariables]:
        """The statement, less the families in `dropped` and in the option `drop`.

        `for_any_solver` builds it as it is exported. `every_direction` turns symmetry breaking off.
        """
        dropped = [*dropped, *self._to_drop(options)]
        if every_direction:
            dropped.append(ONE_DIRECTION)
            if options.get("symmetry") is True:
                options = {**options, "symmetry": False}
        statement = self.new_statement(
            self.of_statement(options) if for_any_solver else options, dropped
        )
        problem = subject.problem if isinstance(subject, QuestionGraph) else subject
        asked = problem if isinstance(problem, Problem) and problem.has_question else None
        if asked and asked.longest:
            statement.skips = {vertex: statement.variable() for vertex in range(asked.n)}
        keeping = run.keeping_every_tour() if asked or every_direction else nullcontext()
        with collector_paused(), keeping:
            variables = self.call((statement, subject), options, run)
        if not isinstance(variables, TourVariables):
            raise TypeError(
                "an encoding must return its Arcs, Edges or Positions, "
                f"and this one returned {type(variables).__name__}"
            )
        _check_numbered_families(self._to_drop(options), statement)
        if asked:
            variables.skips = statement.skips
            with statement.family(" ".join(question_words(asked))):
                statement.ask(Question(asked, variables, asked.closed or self.takes == "graph"))
        self.complete(statement, variables, options)
        return statement, variables

    def complete(self, statement: S, variables: TourVariables, options: Options) -> None:
        """Adds what the back end states for every encoding."""

    def of_statement(self, options: Options) -> Options:
        """The options that shape the statement. A driver's option that is not set is left out."""
        unset = [name for name in self.driver_options if options.get(name) in (None, "none")]
        left_out = {*self.solver_options, *(unset - self.own_options.keys())}
        return {name: value for name, value in options.items() if name not in left_out}


def typed_name(family: str) -> str:
    """A family's name as `drop=` takes it."""
    return re.sub(r"[\s+:,-]+", "-", str(family).strip().lower())


def _without_numbers(family: str) -> str:
    """Which of "position mod 4", "position mod 8" and so on there are depends on the problem."""
    return re.sub(r"\d+", "0", typed_name(family))


def _check_numbered_families(dropped: list[str], statement: Statement) -> None:
    known = list(map(typed_name, statement.families))
    for name in dropped:
        if typed_name(name) not in known and _without_numbers(name) in map(_without_numbers, known):
            raise Unsupported(f"on this problem, {_no_such_family(name, known)}")


def _no_such_family(name: str, known: Collection[str]) -> str:
    listing = f"Choose from: {', '.join(known)}" if known else "It names none"
    return f"it has no constraint family '{name}' to drop. {listing}"
