"""Builds a model's one statement in a child process, to write it or to decode an answer to it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from models.backends.encoding import Encoding, Legend, Statement
from models.checker import rank_of, value_of
from models.errors import GaveUp, InputError, NotATour, Unsupported
from models.formats.text_files import read_text, source_name
from models.model.choice import Choice
from models.model.run import Run
from models.model.solving import Outcome, Status, subject_of, tour_of
from models.model.tour_variables import TourVariables, Value
from models.problem.problem import Problem
from runners._isolation.child import Channel
from runners._isolation.isolator import Isolator
from runners._run.checked_run import RunResult, RunSettings, checked, result_of

_FORMAT = 1
_LAZY = "it is lazy: it adds constraints after each assignment, so it has no one formula"

Use = Callable[[Statement, TourVariables], Outcome]


def encoding_of(choice: Choice) -> Encoding[Any]:
    """Raises InputError for a model that has nothing to export."""
    if choice.model.lazy:
        raise InputError(f"{choice.text} cannot be exported: {_LAZY}")
    if not isinstance(choice.model, Encoding):
        raise InputError(f"{choice.text} cannot be exported: it states nothing for a solver")
    return choice.model


@dataclass(frozen=True)
class Export:
    problem: Problem
    choice: Choice
    settings: RunSettings
    one_based: bool = False

    def write(self, isolator: Isolator, form: str, path: Path) -> RunResult:
        """The status is `found` if the file is written."""
        return self._run(isolator, partial(self._write, form, path))

    def decode(self, isolator: Isolator, path: str) -> RunResult:
        """From another solver's answer to a checked tour."""
        text, source = read_text(path), source_name(path)
        try:
            assignment_of = encoding_of(self.choice).read_answer(text)
        except InputError as error:
            raise InputError(f"{source}: {error}") from None
        problem, decode = self.problem, partial(self._decode, assignment_of, source)
        result = checked(problem, self._run(isolator, decode))
        if result.tour is None or not problem.objective:
            return result
        value = value_of(problem, rank_of(problem, result.tour))
        reason = f"the outside solver's tour has {value} {problem.objective}"
        unproved = replace(result, status=Status.GAVE_UP, reason=reason, tour=None)
        return replace(unproved, best=result.tour, value=value)

    def _run(self, isolator: Isolator, use: Use) -> RunResult:
        ending = isolator.run(partial(self._task, use), self.settings.limits, self.choice.imports)
        if isinstance(ending.value, InputError | OSError):
            raise ending.value
        # Whatever ended the task before the formula was built, all of its time went into building.
        statistics = {"build_seconds": ending.seconds, **ending.statistics}
        return result_of(replace(ending, statistics=statistics))

    def _task(self, use: Use, channel: Channel) -> Outcome | Exception:
        problem, choice, model = self.problem, self.choice, encoding_of(self.choice)
        channel.start_clock()
        run = Run(self.settings.seed, listener=channel.record)
        try:
            subject = subject_of(problem, model)
            statement, variables = model.build(subject, choice.options, run, for_any_solver=True)
            if statement.refinement:
                raise Unsupported(_LAZY)
            statement.check_literals()
        except Unsupported as error:
            return InputError(f"{choice.text} cannot be exported for {problem.title()}: {error}")
        except GaveUp as error:
            return Outcome(Status.GAVE_UP, reason=str(error))
        except MemoryError:
            raise
        except (Exception, SystemExit) as error:
            return Outcome(Status.ERROR, reason=model.describe(error))
        run.record(**statement.size())
        run.built()
        try:
            return use(statement, variables)
        except GaveUp as error:
            return Outcome(Status.GAVE_UP, reason=str(error))
        except NotATour as error:
            return Outcome(Status.WRONG, reason=str(error))
        except (InputError, OSError) as error:
            return error

    def _write(
        self, form: str, path: Path, statement: Statement, variables: TourVariables
    ) -> Outcome:
        title = f"{self.problem.title(self.one_based)}, by {self.choice.text}"
        legend = Legend(title, list(self._heading(statement, variables)), self._vertex_name)
        encoding_of(self.choice).write(statement, variables, legend, form, path)
        return Outcome(Status.FOUND)

    def _vertex_name(self, vertex: int) -> str:
        if vertex < self.problem.n:
            return self.problem.layout.vertex_name(vertex, self.one_based)
        return f"dummy{vertex - self.problem.n + 1}"

    def _heading(self, statement: Statement, variables: TourVariables) -> Iterator[str]:
        problem, choice = self.problem, self.choice
        options = encoding_of(choice).of_statement(choice.shown_options)
        yield f"knights-tour-lab export, format {_FORMAT}"
        yield f"problem: {problem.title(self.one_based)} (digest {problem.digest()})"
        yield f"model: {choice.text} (seed {self.settings.seed})"
        yield "options: " + " ".join(f"{name}={text}" for name, text in options.items())
        yield f"constraint families: {', '.join(statement.families) or 'none named'}"
        if problem.board:
            yield f"Squares are ROW,COL from the top left, counted from {int(self.one_based)}."
        if variables.n > problem.n:
            yield "Dummy vertices close an open tour into a cycle, or stand on a required move."

    def _decode(
        self,
        assignment_of: Callable[[Statement], Value | None],
        source: str,
        statement: Statement,
        variables: TourVariables,
    ) -> Outcome:
        try:
            value = assignment_of(statement)
        except InputError as error:
            raise InputError(
                f"{source}: {error}. The problem, the model and its options must be as exported."
            ) from None
        model = self.choice.model
        if value is not None:
            tour = tour_of(self.problem, model, variables.decode(value))
            return Outcome(Status.FOUND, self.problem.layout.labels(tour))
        said = "the outside solver says that the formula is unsatisfiable"
        if not model.exact:
            return Outcome(Status.GAVE_UP, reason=f"{said}, but {model.name} is not exact")
        return Outcome(Status.INFEASIBLE, reason=f"{said}; that is its word, and is not checked")
