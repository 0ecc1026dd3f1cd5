"""What `runners.api` returns. Each prints as its command would, in a notebook too."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from models.errors import unknown
from models.formats.tours import format_tour, tour_as_list
from models.model.solving import Status
from models.problem.graph import Ints
from models.problem.problem import Problem
from models.problem.reduction import counting_convention
from runners._report.contents import STYLES, grid_text, report_figures
from runners._report.grid import Grid
from runners._run.search import Search
from runners._store.agreement import judge
from runners._store.record import Record

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# The keys of `Comparison.runs`, which are a promise. A record holds more.
_RUN_KEYS = (
    *("problem", "model", "label", "repeat", "seconds", "build_seconds", "solve_seconds"),
    *("cpu_seconds", "peak_mb", "statistics", "value", "bound"),
)


class Printed:
    def __init_subclass__(cls) -> None:
        # IPython prefers a class's own `__repr__`, as a dataclass has, to an inherited printer.
        type.__setattr__(cls, "_repr_pretty_", lambda self, printer, _: printer.text(str(self)))


@dataclass(frozen=True)
class Answer(Printed):
    """`tour` lists (row, column) squares or a graph's vertices, and the checker accepted it."""

    status: str
    tour: list[Any] | None
    reason: str | None
    seconds: float
    peak_mb: float
    statistics: dict[str, int | float | str]
    _text: str = field(repr=False)
    # With an objective. `best` is the best tour so far, where none is proved best.
    value: int | None = None
    bound: int | None = None
    best: list[Any] | None = None
    history: tuple[tuple[float, int], ...] = field(default=(), repr=False)
    # With `sample`: the tours that were drawn. `tour` is the first.
    tours: list[list[Any]] = field(default_factory=list, repr=False)
    walk: list[Any] | None = field(default=None, repr=False)

    def __str__(self) -> str:
        return self._text


def answer_of(problem: Problem, result: Record, drawn: Sequence[Ints] = ()) -> Answer:
    if drawn and result.status == Status.FOUND:
        result = replace(result, tour=drawn[0])
    facts = result.facts()
    facts.update(status=result.status.value, tour=None, best=None, _text=str(result))
    facts["walk"] = None if result.walk is None else tour_as_list(problem, result.walk)
    value = [] if result.value is None else [f"{result.value} {problem.objective}"]
    bound = [] if result.bound is None else [f"bound {result.bound}"]
    proved = f"\n{value[0]}, proved best" if value else ""
    unproved = f"\n{result}; " + ", ".join([*value, *bound, "not proved best"])
    for key, tour, note in ("tour", result.tour, proved), ("best", result.best, unproved):
        if tour is not None:
            facts[key] = tour_as_list(problem, tour)
            facts["_text"] = format_tour(problem, tour, "grid") + note
    facts["tours"] = [tour_as_list(problem, tour) for tour in drawn]
    return Answer(*(facts[member.name] for member in fields(Answer)))


@dataclass(frozen=True, repr=False)
class Count(Printed):
    """Unless it is `complete`, `count` is a lower bound, and `reason` says why.

    `checked` says that the checker saw each tour. A count by `frontier` lists none.
    `counted_by` is the model on whose word the count is complete.
    """

    count: int
    complete: bool
    convention: str
    status: str
    reason: str | None
    checked: bool = True
    counted_by: str = ""

    def __repr__(self) -> str:
        rest = (f"{name}={value!r}" for name, value in vars(self).items() if name != "count")
        return f"Count(count={digits(self.count)}, {', '.join(rest)})"

    def __str__(self) -> str:
        why = self.convention if self.complete else f"{self.status}: {self.reason}"
        return f"{count_in_words(self.count, self.complete)} ({why}), counted by {self.counted_by}"


def count_of(search: Search, result: Record) -> Count:
    complete = result.status in (Status.FOUND, Status.INFEASIBLE)
    convention = counting_convention(search.problem)
    status = result.status.value
    return Count(
        search.tours,
        complete,
        convention,
        status,
        result.reason,
        search.each_checked,
        search.answered_by(result),
    )


def digits(number: int) -> str:
    """`str` refuses a number of over 4,300 digits."""
    return str(Decimal(number))


def count_in_words(tours: int, complete: bool) -> str:
    """Without separators, so that a script can read the number."""
    words = "1 tour" if tours == 1 else f"{digits(tours)} tours"
    return words if complete else f"at least {words}"


class Comparison(Printed):
    """`runs` has a dictionary for each run. `agreed` says that none is wrong or an error."""

    def __init__(self, grid: Grid, format: str = "text", metric: str = "seconds") -> None:
        self._grid, self._format, self._metric = grid, format, metric
        verdict = grid.verdict
        self.agreed = verdict.exit_status == 0
        self.runs: list[dict[str, Any]] = [
            {key: getattr(record, key) for key in _RUN_KEYS}
            | {"status": verdict.status(record).value}
            | {"reason": record.reason and verdict.reason(record)}
            for record in verdict.records
        ]

    def table(self, format: str = "text", metric: str | None = None) -> str:
        """What `compare` prints with this `--format` and `--metric`."""
        return grid_text(self._grid, table_style(format), metric or self._metric).rstrip("\n")

    def plots(self, metric: str | None = None) -> "dict[str, Figure]":
        """The report's plots by name, as Matplotlib figures."""
        return report_figures(self._grid, metric or self._metric)

    def __str__(self) -> str:
        return self.table(self._format)

    def __repr__(self) -> str:
        return str(self)

    def _repr_markdown_(self) -> str:
        return self.table("markdown")


class DryRun(Comparison):
    """It has no runs, and prints how many there would be."""

    def __init__(self, outline: str) -> None:
        super().__init__(Grid(judge([])))
        self._outline = outline

    def table(self, format: str = "text", metric: str | None = None) -> str:
        return self._outline

    def plots(self, metric: str | None = None) -> "dict[str, Figure]":
        return {}


def table_style(format: str) -> str:
    if format not in STYLES:
        raise unknown("format", str(format), STYLES)
    return format


# What `verify`, `check` and `certify` return. A result is true if all is well.


@dataclass(frozen=True)
class Verification(Printed):
    """`verdicts` has the keys of `verify --format json`, for each tour or for the certificate."""

    legal: bool
    closed: bool
    fault: str | None
    verdicts: list[dict[str, Any]]
    _text: str = field(repr=False)

    def __bool__(self) -> bool:
        return self.legal

    def __str__(self) -> str:
        return self._text


@dataclass(frozen=True)
class Check(Printed):
    """A model that answered too little has neither passed nor failed."""

    passed: bool
    failed: bool
    _text: str = field(repr=False)

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        return self._text


@dataclass(frozen=True)
class Certificate(Printed):
    """`reason` is the argument that the verifier accepted, or why there is none."""

    certified: bool
    reason: str
    folder: str | None

    def __bool__(self) -> bool:
        return self.certified

    def __str__(self) -> str:
        return f"{'certified' if self.certified else 'not certified'}: {self.reason}"
