"""What a model sees of the run that it is part of, and what it says of that run as it goes."""

import math
import numbers
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar

T = TypeVar("T")
Statistic = int | float | str


@dataclass
class Account:
    """What a model has said of its run so far. It outlasts a run that is killed at a limit.

    statistics     figures for people and tables; nothing is decided by them
    is_exact       as the model declares, and so is `uses_sat`
    is_built       building has ended, and solving begun
    picked         the member of a portfolio that is at work
    engine         what is at work: at first, the engine that the model declares
    by_sat         whether that is a SAT solver
    sat_solver     the SAT solver that was called last, if any was
    least_cost     no tour has a lower first cost: see models/problem/problem.py
    reached        how far a method has come that has no tours to show until its end
    warning        for the user who waits
    """

    statistics: dict[str, Statistic] = field(default_factory=dict)
    is_exact: bool = False
    uses_sat: bool = False
    is_built: bool = False
    picked: str = ""
    engine: str = ""
    by_sat: bool = False
    sat_solver: str = ""
    least_cost: int | None = None
    reached: str = ""
    warning: str = ""

    def update(self, changes: dict[str, Any]) -> None:
        for name, value in changes.items():
            if name == "statistics":
                self.statistics.update(value)
            else:
                setattr(self, name, value)


class Run:
    """`seed` is the run's seed. `wants_all` says that every tour is wanted, and not just one.

    `wants_best` says that better and better tours are wanted. An exact model that then ends has
    proved its last tour best. `listener` hears of each change to `account`.
    """

    def __init__(
        self,
        seed: int = 0,
        wants_all: bool = False,
        listener: Callable[[dict[str, Any]], None] | None = None,
    ) -> None:
        self.seed = seed
        self.wants_all = wants_all
        self.wants_best = False
        self.account = Account()
        self._listener = listener

    @property
    def statistics(self) -> dict[str, Statistic]:
        return self.account.statistics

    def record(self, **statistics: Statistic) -> None:
        """Sets statistics of this run. They are kept even if it then meets a limit."""
        self._say(statistics={name: _plain(value) for name, value in statistics.items()})

    def built(self) -> None:
        """Marks the moment when building ends and solving begins. Only the first call counts."""
        self._say(is_built=True)

    def introduce(self, engine: str, is_exact: bool, uses_sat: bool) -> None:
        """What the model declares, for a listener that cannot load the model."""
        self._say(engine=engine, is_exact=is_exact, uses_sat=uses_sat)

    def pick(self, name: str, engine: str) -> None:
        """A portfolio hands the work to a member. It says so again at each of its turns."""
        if name != self.account.picked:
            self.record(picked=name)
            self._say(picked=name, engine=engine, by_sat=False, reached="")

    def credit(self, engine: str, sat_solver: str = "") -> None:
        """What works from here on, and so has the credit for an answer that follows.

        Name the `sat_solver` just before it is called, and never if it is not.
        """
        if sat_solver:
            self._say(engine=engine, by_sat=True, sat_solver=sat_solver)
        else:
            self._say(engine=engine, by_sat=False)

    def bound_cost(self, least: int) -> None:
        """No tour has a lower first cost: see models/problem/problem.py. The highest stands."""
        self._say(least_cost=max(int(least), self.account.least_cost or 0))

    def reach(self, words: str) -> None:
        """How far it has come, such as `40 of 64 squares`."""
        self._say(reached=words)

    def warn(self, sentence: str) -> None:
        """Shown once, to a user who is waiting for the run."""
        self._say(warning=sentence)

    @contextmanager
    def keeping_every_tour(self) -> Iterator[None]:
        """An encoding that leaves out mirror images, but for counting, could lose the best tour."""
        wanted, self.wants_all = self.wants_all, True
        try:
            yield
        finally:
            self.wants_all = wanted

    def _say(self, **facts: Any) -> None:
        changes = {name: new for name, new in facts.items() if new != getattr(self.account, name)}
        if changes:
            self.account.update(changes)
            if self._listener:
                self._listener(changes)


def to_the_end(turns: Generator[int, None, T]) -> T:
    """The answer of a search that can take turns, when it has the run to itself."""
    while True:
        try:
            next(turns)
        except StopIteration as end:
            answer: T = end.value
            return answer


def _plain(value: object) -> Statistic:
    """Records are JSON, which has neither NumPy's numbers nor infinity."""
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, numbers.Real) and math.isfinite(value):
        return float(value)
    return str(value)
