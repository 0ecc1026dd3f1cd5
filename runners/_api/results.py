"""What `runners.api` returns. Each prints as its command would, in a notebook too."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from decimal import Decimal
from typing import Any

from models.errors import unknown
from models.formats.tours import format_tour, tour_as_list
from models.model.solving import Status
from models.problem.graph import Ints
from models.problem.problem import Problem
from models.problem.reduction import counting_convention
from runners._run.checked_run import RunResult
from runners._run.search import Search
from runners._store.agreement import Verdict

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


def answer_of(problem: Problem, result: RunResult, drawn: Sequence[Ints] = ()) -> Answer:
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
    """

    count: int
    complete: bool
    convention: str
    status: str
    reason: str | None
    checked: bool = True

    def __repr__(self) -> str:
        rest = (f"{name}={value!r}" for name, value in vars(self).items() if name != "count")
        return f"Count(count={digits(self.count)}, {', '.join(rest)})"

    def __str__(self) -> str:
        why = self.convention if self.complete else f"{self.status}: {self.reason}"
        return f"{count_in_words(self.count, self.complete)} ({why})"


def count_of(search: Search, result: RunResult) -> Count:
    complete = result.status in (Status.FOUND, Status.INFEASIBLE)
    convention = counting_convention(search.problem)
    status = result.status.value
    return Count(search.tours, complete, convention, status, result.reason, search.each_checked)


def digits(number: int) -> str:
    """`str` refuses a number of over 4,300 digits."""
    return str(Decimal(number))


def count_in_words(tours: int, complete: bool) -> str:
    """Without separators, so that a script can read the number."""
    words = f"{digits(tours)} tour{'s' * (tours != 1)}"
    return words if complete else f"at least {words}"


class Comparison(Printed):
    """`runs` has a dictionary for each run. `agreed` says that none is wrong or an error."""

    def __init__(self, verdict: Verdict) -> None:
        self._verdict = verdict
        self.agreed = verdict.exit_status == 0
        self.runs: list[dict[str, Any]] = [
            {key: getattr(record, key) for key in _RUN_KEYS}
            | {"status": verdict.status(record).value}
            | {"reason": record.reason and verdict.reason(record)}
            for record in verdict.records
        ]

    def table(self, format: str = "text") -> str:
        """What `compare --format` prints: text, markdown, latex or csv."""
        from runners._report.contents import STYLES, grid_text
        from runners._report.grid import Grid

        if format not in STYLES:
            raise unknown("format", str(format), STYLES)
        return grid_text(Grid(self._verdict), format, "seconds").rstrip("\n")

    def __str__(self) -> str:
        return self.table()

    def _repr_markdown_(self) -> str:
        return self.table("markdown")
