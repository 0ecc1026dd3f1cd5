"""What `solve` prints: the first tour, or each tour as it comes, or why there is none."""

import json
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace

from models.formats.tours import format_tours, json_arrays
from models.model.declaration import Wanted
from models.model.solving import Status
from models.problem.graph import Ints
from models.problem.reduction import counting_convention
from runners._cli.evidence import Evidence
from runners._cli.printing import exit_status, print_answer, print_tour
from runners._isolation.isolator import Isolator
from runners._run.checked_run import RunResult
from runners._run.search import Search, effort
from runners._terminal.messages import Exit, counted, say


@dataclass
class SolutionPrinter:
    """Each tour is printed in each of `styles`."""

    isolator: Isolator
    search: Search
    styles: list[str]
    evidence: Evidence

    def first_tour(self) -> Exit:
        try:
            result = self.search.first_tour(self.isolator)
        except KeyboardInterrupt:
            if (best := self.search.best).tour is not None:
                stopped = RunResult(Status.GAVE_UP, reason="it was interrupted")
                self._best_so_far(replace(stopped, **best.facts(stopped.status, None)))
            raise
        if result.best is not None:
            self._summarise(result, ", ".join(self.search.best.words(result.bound)) or "no proof")
            return self._best_so_far(result)
        if result.tour is None:
            return self._no_tour(result)
        # Neither a closed pipe nor a picture that fails may cost the other.
        try:
            self.evidence.draw(result.tour)
        finally:
            if self.styles == ["json"]:
                self._print_answer(result)
            else:
                self._print_text(result.tour)
        sys.stdout.flush()
        proved = f"{result.value} {self.search.problem.objective}, proved best and checked"
        self._summarise(result, "found and checked" if result.value is None else proved)
        return Exit.YES

    def many_tours(self, wanted: Wanted) -> Exit:
        search, began = self.search, time.perf_counter()

        def show(tours: Ints) -> None:
            before = search.tours - len(tours)
            if not before:
                self.evidence.draw(tours[0])
            if self.styles == ["json"]:
                print("\n".join(self._json_lines(tours, before, time.perf_counter() - began)))
            else:
                gap = "" if self.styles == ["moves"] else "\n"
                texts = [
                    format_tours(search.problem, tours, s, search.one_based) for s in self.styles
                ]
                print(gap * bool(before), end="")
                print(f"\n{gap}".join(map("\n\n".join, zip(*texts, strict=True))))
            sys.stdout.flush()

        result = search.many_tours(self.isolator, wanted, show)
        if not search.tours:
            return self._no_tour(result)
        if result.status != Status.FOUND:
            extent = f"not all ({result})"
            if self.styles == ["json"]:
                self._print_answer(result)
        elif wanted.sample:
            extent = "drawn uniformly"
        else:
            extent = "stopped at --limit" if search.tours == wanted.limit else "all that there are"
        self._summarise(result, f"{counted(search.tours, 'tour')}, {extent}")
        say(counting_convention(search.problem))
        return exit_status(result.status)

    def _json_lines(self, tours: Ints, before: int, seconds: float) -> Iterator[str]:
        head = json.dumps({"status": "found", "seconds": seconds, "peak_mb": None, "reason": None})
        title = json.dumps(self.search.problem.title())
        for number, tour in enumerate(json_arrays(self.search.problem, tours), before + 1):
            yield f'{head[:-1]}, "number": {number}, "problem": {title}, "tour": {tour}}}'

    def _best_so_far(self, result: RunResult) -> Exit:
        assert result.best is not None
        try:
            self.evidence.draw(result.best)
        finally:
            status = self._print_answer(result)
        return status

    def _no_tour(self, result: RunResult) -> Exit:
        result = self.evidence.without_tour(result, self.isolator, self.search.settings.limits)
        self._summarise(result, "no tour" if result.status == Status.INFEASIBLE else "no answer")
        return self._print_answer(result)

    def _print_text(self, tour: Ints) -> None:
        for index, style in enumerate(self.styles):
            print(end="\n" if index else "")
            print_tour(self.search.problem, tour, style, self.search.one_based)

    def _print_answer(self, result: RunResult) -> Exit:
        search = self.search
        details = {
            "model": search.choice.text,
            "picked": result.statistics.get("picked"),
            "certified": self.evidence.certified,
        }
        return print_answer(search.problem, result, self.styles[0], search.one_based, details)

    def _summarise(self, result: RunResult, what: str) -> None:
        label, picked = self.search.choice.label, result.statistics.get("picked")
        by = f"{label} picked {picked}" if picked else label
        cost = ", ".join([f"{result.seconds:.3f} s", *effort(result.statistics)])
        title = self.search.problem.title(self.search.one_based)
        say(f"{title}: {what} ({'presolve' if result.presolved else by}; {cost})")
        self.evidence.note_missing_proof(result.status)
