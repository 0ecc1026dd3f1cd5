"""What a model sees of the run that it is part of."""

import math
import numbers
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Statistic = int | float | str


class Run:
    """`seed` is the run's seed. `wants_all` says that every tour is wanted, and not just one.

    `wants_best` says that better and better tours are wanted. An exact model that then ends has
    proved its last tour best.
    """

    def __init__(
        self,
        seed: int = 0,
        wants_all: bool = False,
        listener: Callable[[dict[str, Statistic]], None] | None = None,
    ) -> None:
        self.seed = seed
        self.wants_all = wants_all
        self.wants_best = False
        self._listener = listener
        self.statistics: dict[str, Statistic] = {}
        self._began = time.perf_counter()

    def record(self, **statistics: Statistic) -> None:
        """Sets statistics of this run. They are kept even if it then meets a limit."""
        plain = {name: _plain(value) for name, value in statistics.items()}
        self.statistics.update(plain)
        if self._listener:
            self._listener(plain)

    def bound_cost(self, least: int) -> None:
        """No tour has a lower first cost: see models/problem/problem.py."""
        if least != self.statistics.get("least_cost"):
            self.record(least_cost=least)

    @contextmanager
    def keeping_every_tour(self) -> Iterator[None]:
        """An encoding that leaves out mirror images, but for counting, could lose the best tour."""
        wanted, self.wants_all = self.wants_all, True
        try:
            yield
        finally:
            self.wants_all = wanted

    def built(self) -> None:
        """Marks the moment when building ends and solving begins. Only the first call counts."""
        if "build_seconds" not in self.statistics:
            self.record(build_seconds=time.perf_counter() - self._began)


def _plain(value: object) -> Statistic:
    """Records are JSON, which has neither NumPy's numbers nor infinity."""
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, numbers.Real) and math.isfinite(value):
        return float(value)
    return str(value)
