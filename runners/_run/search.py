"""One problem put to one model. `solve` and `count` come here, as commands and from Python."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

from models.errors import InputError
from models.model.choice import Choice
from models.model.declaration import Wanted
from models.model.run import Statistic
from models.model.solving import Status
from models.problem.graph import Ints
from models.problem.problem import Problem
from runners._isolation.isolator import Isolator
from runners._isolation.messages import Progress
from runners._run.best_tour import BestTour
from runners._run.checked_run import RunResult, bound_in, find_tour
from runners._run.counting import many_tours
from runners._run.early_argument import search_or_argue
from runners._run.options import Values, run_settings_from
from runners._terminal.messages import counted, say
from runners._terminal.progress_line import ProgressLine

_EFFORT = ("nodes", "rounds", "conflicts", "states")


class Search:
    """`tours` counts the tours that are known so far: a lower bound, all the while.

    `each_checked` says that each was listed and checked, and not counted unseen.
    """

    def __init__(
        self, problem: Problem, choice: Choice, options: Values, show_progress: bool = False
    ) -> None:
        self.problem, self.choice = problem, choice
        self.settings = run_settings_from(options)
        self.one_based: bool = options.get("one_based", False)
        self.tours = 0
        self.each_checked = True
        self.best = BestTour(problem)
        self._line = ProgressLine(show_progress)
        self._may_warn = show_progress

    def first_tour(self, isolator: Isolator) -> RunResult:
        return self._run(
            partial(find_tour, isolator, self.problem, self.choice, self.settings, best=self.best)
        )

    def many_tours(
        self, isolator: Isolator, wanted: Wanted, on_tours: Callable[[Ints], None] | None = None
    ) -> RunResult:
        """`on_tours` gets batches, with a tour in each row."""
        require_exact(self.choice)
        self._may_warn &= wanted.number
        if self.problem.objective:
            flag = "--longest" if self.problem.longest else "--minimise"
            raise InputError(f"{flag} asks for one best tour, so there is nothing to list or count")

        def take(tours: Ints | int) -> None:
            if isinstance(tours, int):
                self.tours, self.each_checked = tours, not tours
                return
            self.tours += len(tours)
            if on_tours:
                self._line.clear()
                on_tours(tours)

        return self._run(
            partial(many_tours, isolator, self.problem, self.choice, self.settings, wanted, take)
        )

    def _run(self, search: Callable[[Callable[[Progress], None]], RunResult]) -> RunResult:
        with self._line:
            result = search_or_argue(
                search,
                self.problem,
                self.settings,
                self._show,
                self.one_based,
                lambda: self.tours > 0 or self.best.tour is not None,
            )
        reached = result.statistics.get("reached")
        if reached and not self.tours and result.status in (Status.TIMEOUT, Status.MEMOUT):
            return replace(result, reason=f"{result.reason}, after {reached}")
        return result

    def _show(self, progress: Progress) -> None:
        if self._may_warn and (why := progress.statistics.get("frontier_gave_up")):
            self._may_warn = False
            self._line.clear()
            say(f"Listing the tours one by one, which may never end, since frontier gave up: {why}")
        tours = [counted(self.tours, "tour")] if self.tours and self.each_checked else []
        if not tours and (reached := progress.statistics.get("reached")):
            tours = [str(reached)]
        facts = [f"{progress.seconds:.1f} s", *effort(progress.statistics), *tours]
        facts += self.best.words(bound_in(self.problem, progress.statistics))
        self._line.show(progress.seconds, "searching: " + ", ".join(facts))


def require_exact(choice: Choice) -> None:
    if not choice.model.exact:
        raise InputError(
            f"{choice.label} is a heuristic, and listing or counting tours needs an exact model, "
            "such as auto or backtracking"
        )


def effort(statistics: Mapping[str, Statistic]) -> list[str]:
    """Such as `3,008 nodes`."""
    counts = {name: statistics.get(name) for name in _EFFORT}
    return [counted(n, name[:-1]) for name, n in counts.items() if isinstance(n, int) and n]
