"""What a model is: a name, options, whether it is exact, and a function.

A driver is a subclass that gets tours from one kind of function. The two that need no solver are
here, and the others are in models/backends.
"""

import inspect
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from types import CodeType
from typing import Any, ClassVar, Literal, TypeVar, overload

from models.errors import InputError, SolverFailed, Unsupported, describe_exception, unknown
from models.model.options import Option, options_of
from models.model.run import Run
from models.problem.graph import Graph, Ints
from models.problem.problem import BASIC_CONSTRAINTS, Problem

Options = Mapping[str, Any]
Subject = Graph | Problem
# Takes an answer, and returns whether another is wanted.
Offer = Callable[[Any], bool]

_VERSION = Option(None, str, help="of the program; stored runs stand while it stays the same")


@dataclass(frozen=True)
class Wanted:
    """Every tour, or at most `limit`, or a `sample` of so many. With `number`, a count will do."""

    limit: int | None = None
    sample: int | None = None
    number: bool = False


@dataclass(frozen=True, eq=False)
class Model(ABC):
    """Each subclass is a driver: it knows how to get tours from one kind of function.

    takes        "graph": the function gets a graph, and looks for a Hamiltonian cycle in it.
                 "problem": it gets the problem, and sees to closure, ends and required edges.
    given_steps  whether it honours `problem.given_steps`; it must take the problem for that
    handles      the further constraints of a problem that it meets: see `Problem.constraints`
    exact        whether finding no tour shows that there is none
    lazy         whether it grows a formula as it goes, and so has no one formula
    imports      modules to load before the clock starts, besides the driver's own
    defaults     other defaults for the driver's options
    validate     raises InputError for options that are wrong together, before any run
    engine       the solver or search whose word a "no tour" is. Models with one engine can share
                 a fault, and so can a model that names none with any other.
    statistics   the names of the figures that it records, besides the driver's own

    A model with the option `command` runs an outside program, and gets the option `version` too.
    """

    function: Callable[..., Any]
    name: str
    takes: Literal["graph", "problem"] = "graph"
    given_steps: bool = False
    handles: tuple[str, ...] = ()
    exact: bool = True
    lazy: bool = False
    imports: tuple[str, ...] = ()
    defaults: Options = field(default_factory=dict)
    validate: Callable[[Options], None] | None = None
    engine: str = ""
    statistics: tuple[str, ...] = ()

    driver_options: ClassVar[Mapping[str, Option]] = {}
    driver_imports: ClassVar[tuple[str, ...]] = ()
    driver_handles: ClassVar[tuple[str, ...]] = ()
    driver_statistics: ClassVar[tuple[str, ...]] = ()
    # It can call a SAT solver, so tables mark a run that was not that solver's work.
    uses_sat: ClassVar[bool] = False
    # Each tour of a listing costs it a whole solve.
    lists_slowly: ClassVar[bool] = False
    reserved_options: ClassVar[tuple[str, ...]] = ("label",)

    def __post_init__(self) -> None:
        if self.takes not in ("graph", "problem"):
            raise unknown("value of takes", self.takes, ["graph", "problem"])
        if self.given_steps and self.takes != "problem":
            raise InputError(f'{self.name}: given_steps=True needs takes="problem"')
        if not re.fullmatch(r"[^\s,:@/\\]+", self.name):
            raise InputError(f"'{self.name}' cannot name a model: leave out spaces and , : @ / \\")
        for name in self.reserved_options:
            if name in self.own_options:
                raise InputError(f"{self.name}: the option {name} is taken; rename this one")
        for name in self.defaults:
            if name not in self.driver_options:
                raise unknown("key of defaults", name, self.driver_options)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        """Calls the plain function, so that one encoding can build on another."""
        return self.function(*arguments, **keywords)

    @abstractmethod
    def search(self, subject: Subject, options: Options, run: Run, offer: Offer) -> None:
        """Offers answers until no more are wanted or none are left."""

    @property
    def abilities(self) -> frozenset[str]:
        """The constraints that it meets. A problem with any other is unsupported before it runs."""
        declared = BASIC_CONSTRAINTS.union(self.handles, self.driver_handles)
        return declared | {"given_steps"} if self.given_steps else declared

    def imports_for(self, problem: Problem, wants_all: bool) -> tuple[str, ...]:
        """What to load before the clock starts. A model may need less for some problems."""
        return self.driver_imports + self.imports

    def engine_for(self, options: Options) -> str:
        """Its engine under these options. In a run, `Run.credit` may name another."""
        return self.engine

    def counters(
        self, problem: Problem, options: Options, wanted: Wanted
    ) -> Sequence[tuple["Model", Options]]:
        """Who lists, counts or draws its tours. They are tried until one does not give up."""
        return [(self, options)]

    @property
    def statistic_names(self) -> tuple[str, ...]:
        return self.driver_statistics + self.statistics

    def solver_setup(self, options: Options) -> tuple[str, Options]:
        """Its solver, if the driver knows it, and each setting that is not its default."""
        return "", {}

    @property
    def summary(self) -> str:
        return (inspect.getdoc(self.function) or "").partition("\n")[0]

    @property
    def description(self) -> str:
        """How it states the problem: its function's docstring, for reports."""
        return " ".join((inspect.getdoc(self.function) or "").split())

    @property
    def source(self) -> str:
        """Where the idea comes from: what follows "Source" in the docstring of its file."""
        text = inspect.unwrap(self.function).__globals__.get("__doc__") or ""
        cited = re.search(r"^Source:? +(.*(?:\n +.*)*)", text, re.MULTILINE)
        return " ".join(cited[1].split()) if cited else ""

    @property
    def draws_on_the_seed(self) -> bool:
        """Otherwise the seed acts through the numbering: a solver's own seed changes little."""
        return False

    @property
    def filename(self) -> str:
        return self._code.co_filename

    @property
    def built_in(self) -> bool:
        return str(self.function.__module__).startswith("models.")

    @property
    def _code(self) -> CodeType:
        code: CodeType = inspect.unwrap(self.function).__code__
        return code

    def describe(self, error: BaseException) -> str:
        """Where the driver finds fault with a user's function, the message points to that."""
        if isinstance(error, SolverFailed):
            return str(error)
        first_line = None if self.built_in else self._code.co_firstlineno
        return describe_exception(error, self.filename, first_line)

    @cached_property
    def takes_run(self) -> bool:
        return "run" in inspect.signature(self.function).parameters

    @cached_property
    def own_options(self) -> dict[str, Option]:
        return options_of(self.function)

    @cached_property
    def options(self) -> dict[str, Option]:
        of_driver = {
            name: replace(option, default=self.defaults.get(name, option.default))
            for name, option in self.driver_options.items()
            if name not in self.own_options
        }
        options = self.own_options | of_driver
        if "command" in options:
            options.setdefault("version", _VERSION)
        return options

    def resolve_defaults(self) -> dict[str, Any]:
        return {name: option.default for name, option in self.options.items()}

    def resolve(self, typed: Mapping[str, str]) -> dict[str, Any]:
        """Every option's value, from those that the user typed."""
        values = self.resolve_defaults()
        for spelling, text in typed.items():
            name = spelling.replace("_", "-")
            if name in self.options:
                values[name] = self.options[name].parse(name, text)
            else:
                values |= self.resolve_other(spelling, text)
        if self.options.get("version") is _VERSION and values["version"] and not values["command"]:
            raise InputError("version= is that of an outside program, so it needs command=")
        try:
            if self.validate:
                self.validate(values)
        except InputError:
            raise
        except Exception as error:
            raise InputError(self.describe(error)) from None
        return values

    def resolve_other(self, name: str, text: str) -> dict[str, Any]:
        """A driver that passes further options to its solver reads them here."""
        raise unknown("option", name, [*self.options, "label"])

    def call(self, arguments: tuple[Any, ...], options: Options, run: Run) -> Any:
        """Calls the function with its own options, and with the run if it asks for it."""
        keywords = {name.replace("-", "_"): options[name] for name in self.own_options}
        if self.takes_run:
            keywords["run"] = run
        return self.function(*arguments, **keywords)


AnyModel = TypeVar("AnyModel", bound=Model)


def declare(kind: type[AnyModel], function: Callable[..., Any] | None, **traits: Any) -> Any:
    """The body of a decorator that works with and without arguments."""
    known = [trait.name for trait in fields(kind) if trait.name != "function"]
    for trait in traits:
        if trait not in known:
            raise unknown("argument of the decorator", trait, known)
    for trait in traits.keys() & {"imports", "handles", "statistics"}:
        names = traits[trait]
        traits[trait] = (names,) if isinstance(names, str) else tuple(names)

    def decorate(function: Callable[..., Any]) -> AnyModel:
        if not inspect.isfunction(inspect.unwrap(function)):
            raise InputError("the decorator takes a function, and keywords such as name='mine'")
        name = traits.get("name") or function.__name__.replace("_", "-")
        return kind(function, **{**traits, "name": name})

    return decorate if function is None else decorate(function)


class TourFunction(Model):
    """The driver for a model that is a plain function from a problem to a tour."""

    @property
    def draws_on_the_seed(self) -> bool:
        return self.takes == "problem"

    def search(self, subject: Subject, options: Options, run: Run, offer: Offer) -> None:
        answer = self.call((subject,), options, run)
        if isinstance(answer, Iterator):
            all(map(offer, answer))
        elif answer is not None and offer(answer) and not run.wants_best:
            raise Unsupported("it returns one tour; to be counted, a model must yield each tour")


@overload
def tour_model(function: Callable[..., Any], /, **traits: Any) -> TourFunction: ...
@overload
def tour_model(**traits: Any) -> Callable[[Callable[..., Any]], TourFunction]: ...
def tour_model(function: Callable[..., Any] | None = None, /, **traits: Any) -> Any:
    """Makes a model of `function(problem)`, which returns a tour or None, or yields every tour.

    A tour lists vertices, or (row, column) squares. None means `gave-up`, unless the model is
    declared with `exact=True`.
    """
    return declare(TourFunction, function, **{"takes": "problem", "exact": False, **traits})


class TallyingModel(Model):
    """The driver for a model that knows its tours all at once. Its function returns a Tally."""

    def tally(self, subject: Subject, options: Options, run: Run) -> "Tally":
        tally: Tally = self.call((subject,), options, run)
        return tally

    def search(self, subject: Subject, options: Options, run: Run, offer: Offer) -> None:
        tally = self.tally(subject, options, run)
        batches = tally.every_one() if run.wants_all else tally.any_one()
        all(offer(tour) for batch in batches for tour in batch)


class Tally(ABC):
    """The tours of one problem, by the counting convention. A batch has a tour in each row."""

    @abstractmethod
    def count(self) -> int: ...

    @abstractmethod
    def any_one(self) -> Iterator[Ints]:
        """A batch with a tour in it, unless there is none."""

    @abstractmethod
    def every_one(self) -> Iterator[Ints]:
        """Batches that hold each tour once, so that none need be remembered."""

    @abstractmethod
    def drawn(self, how_many: int) -> Iterator[Ints]:
        """Batches of tours, each drawn uniformly and independently of the others."""
