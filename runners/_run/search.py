"""One problem put to one model while somebody waits: `solve` and `count`, also from Python.

Beyond a run, it shows progress, and gives "no tour" a reason that a person can follow. Solvers do
not finish on pigeonhole problems such as closed 4x100. The arguments that settle them cost more
than presolve may, so they are tried only once a search has taken a while, and then end it.
"""

import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

from models.errors import InputError
from models.model.choice import Choice
from models.model.declaration import Wanted
from models.model.run import Account, Statistic
from models.model.solving import Outcome, Status
from models.no_tour.arguments import ARGUMENTS, PRESOLVE, Reason, find_reason
from models.problem.graph import Ints
from models.problem.problem import Problem
from runners._isolation.isolator import Isolator, OnProgress
from runners._isolation.messages import Usage
from runners._run.checked_run import BestTour, bound_of, find_tour, many_tours
from runners._run.options import Values, run_settings_from
from runners._store.record import Record
from runners._terminal.messages import counted, say
from runners._terminal.progress_line import ProgressLine

_EFFORT = ("nodes", "rounds", "conflicts", "states")
_SECONDS_BEFORE_ARGUING = 0.5
# Arguing holds up the answer, and runs under no limit. Up to here it takes under a second.
_MOST_VERTICES_TO_ARGUE = 40_000
# Beyond this, explaining an answer would take more than a few seconds.
_MOST_VERTICES_TO_EXPLAIN = 100_000


class Search:
    """`tours` counts the tours that are known so far: a lower bound, all the while.

    `each_checked` says that each was listed and checked, and not counted unseen. `is_argued` says
    that "no tour" has a reason which does not rest on the model.
    """

    def __init__(
        self, problem: Problem, choice: Choice, options: Values, show_progress: bool = False
    ) -> None:
        self.problem, self.choice = problem, choice
        self.settings = run_settings_from(options)
        self.one_based: bool = options.get("one_based", False)
        self.tours = 0
        self.each_checked = True
        self.is_argued = False
        self.best = BestTour(problem)
        self._shows_progress = show_progress
        self._line = ProgressLine(show_progress)
        self._told: set[str] = {""}
        self._account = Account()
        self._may_argue = self.settings.presolve and problem.n <= _MOST_VERTICES_TO_ARGUE
        self._cpu_of_argument = 0.0

    def first_tour(self, isolator: Isolator) -> Record:
        return self._run(
            partial(find_tour, isolator, self.problem, self.choice, self.settings, best=self.best)
        )

    def many_tours(
        self, isolator: Isolator, wanted: Wanted, on_tours: Callable[[Ints], None] | None = None
    ) -> Record:
        """`on_tours` gets batches, with a tour in each row."""
        require_exact(self.choice)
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

    def answered_by(self, record: Record | None = None) -> str:
        """Whose word the answer is, such as `presolve`, `mine` or `auto picked frontier`."""
        if record and record.presolved:
            return "presolve"
        picked = record.picked if record else self._account.picked
        return f"{self.choice.label} picked {picked}" if picked else self.choice.label

    def _run(self, run: Callable[[OnProgress], Record]) -> Record:
        with self._line:
            record = run(self._watch)
        record = replace(record, cpu_seconds=record.cpu_seconds + self._cpu_of_argument)
        self.is_argued = record.presolved
        # Presolve's own words count rows and columns from 0.
        is_worded = record.presolved and not self.one_based
        if record.status != Status.INFEASIBLE or is_worded:
            return record
        if reason := quick_reason(self.problem, self.one_based):
            self.is_argued = True
            return replace(record, reason=reason.conclusion.sentence)
        return record

    def _watch(self, usage: Usage) -> Outcome | None:
        self._account = usage.account
        if self._shows_progress:
            self._show(usage)
        has_tour = self.tours > 0 or self.best.tour is not None
        if self._may_argue and usage.seconds >= _SECONDS_BEFORE_ARGUING and not has_tour:
            self._may_argue, before = False, time.thread_time()
            if reason := quick_reason(self.problem):
                self._cpu_of_argument = time.thread_time() - before
                return Outcome(Status.INFEASIBLE, reason=reason.conclusion.sentence, presolved=True)
        return None

    def _show(self, usage: Usage) -> None:
        account = usage.account
        if account.warning not in self._told:
            self._told.add(account.warning)
            self._line.clear()
            say(account.warning)
        facts = [f"{usage.seconds:.1f} s", *effort(account.statistics)]
        if self.tours and self.each_checked:
            facts.append(counted(self.tours, "tour"))
        elif account.reached:
            facts.append(account.reached)
        facts += self.best.words(bound_of(self.problem, usage))
        self._line.show(usage.seconds, "searching: " + ", ".join(facts))


def quick_reason(problem: Problem, one_based: bool = False) -> Reason | None:
    arguments = ARGUMENTS if problem.n <= _MOST_VERTICES_TO_EXPLAIN else PRESOLVE
    return find_reason(problem, arguments, one_based)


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
