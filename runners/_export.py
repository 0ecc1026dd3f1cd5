"""Writes one model's statement of each of several problems."""

import bz2
import gzip
import lzma
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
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
from runners._files import writing
from runners._isolation.child import Channel
from runners._isolation.isolator import Isolator
from runners._run.checked_run import RunSettings, record_of
from runners._store.record import Record


def export_all(
    isolator: Isolator,
    problems: Sequence[Problem],
    choice: Choice,
    settings: RunSettings,
    one_based: bool,
    out: str,
    sources: Sequence[str],
    explain: bool = False,
) -> Iterator[tuple[Problem, Path, Record]]:
    """Each problem, its file, and how that went. `sources` must not be overwritten."""
    model = encoding_of(choice)
    formats = model.formats_for(problems[0], explain)
    if not formats:
        raise InputError(f"--explain spells out clauses, and {choice.text} is not CNF")
    usual = next(iter(formats))
    paths = destinations(out, problems, [*sources, model.filename], usual, one_based)
    what = model.name + " with an objective" * bool(problems[0].objective)
    form = formats[usual] if is_stream(paths[0]) else format_of(paths[0], formats, what)
    paths[0].parent.mkdir(parents=True, exist_ok=True)
    for problem, path in zip(problems, paths, strict=True):
        with draft_of(path) as draft:
            result = Export(problem, choice, settings, one_based).write(isolator, form, draft)
            if result.status == Status.FOUND:
                publish(draft, path)
        yield problem, path, result


# Builds a model's one statement in a child process, to write it or to decode an answer to it.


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

    def write(self, isolator: Isolator, form: str, path: Path) -> Record:
        """The status is `found` if the file is written."""
        return self._run(isolator, partial(self._write, form, path))

    def decode(self, isolator: Isolator, path: str) -> Record:
        """From another solver's answer to a checked tour."""
        text, source = read_text(path), source_name(path)
        try:
            assignment_of = encoding_of(self.choice).read_answer(text)
        except InputError as error:
            raise InputError(f"{source}: {error}") from None
        problem, decode = self.problem, partial(self._decode, assignment_of, source)
        result = self._run(isolator, decode)
        if result.tour is None or not problem.objective:
            return result
        value = value_of(problem, rank_of(problem, result.tour))
        reason = f"the outside solver's tour has {value} {problem.objective}"
        unproved = replace(result, status=Status.GAVE_UP, reason=reason, tour=None)
        return replace(unproved, best=result.tour, value=value)

    def _run(self, isolator: Isolator, use: Use) -> Record:
        outcome, usage = isolator.run(
            partial(self._task, use), self.settings.limits, self.choice.imports
        )
        if isinstance(outcome, InputError | OSError):
            raise outcome
        return record_of(self.problem, self.settings, outcome, usage)

    def _task(self, use: Use, channel: Channel) -> Outcome | Exception:
        problem, choice, model = self.problem, self.choice, encoding_of(self.choice)
        channel.start_clock()
        run = Run(self.settings.seed, listener=channel.record)
        try:
            subject = subject_of(problem, model)
            statement, variables = model.build(subject, choice.options, run, for_any_solver=True)
            if statement.refinement or getattr(statement, "propagator", None):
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


# Where exported files go. A file appears whole or not at all.


STANDARD_OUTPUT = Path("-")


def destinations(
    out: str, problems: Sequence[Problem], sources: Sequence[str], suffix: str, one_based: bool
) -> list[Path]:
    """A path for each problem. `sources` are the files that must not be overwritten."""
    if not out:
        raise InputError("--out is empty: name a file or a folder")
    path = Path(out)
    if path == STANDARD_OUTPUT:
        if len(problems) > 1:
            raise InputError("standard output takes one problem; name a folder for several")
        return [path]
    several = len(problems) > 1 or any(map(os.path.isdir, sources))
    if several or path.is_dir() or out.endswith(("/", os.sep)):
        if path.exists() and not path.is_dir():
            raise InputError(f"--out {out} is a file, and several problems need a folder")
        paths = [path / f"{name}{suffix}" for name in _file_names(problems, one_based)]
    else:
        paths = [path]
    for target in filter(Path.exists, paths):
        if any(os.path.exists(source) and target.samefile(source) for source in sources):
            raise InputError(f"--out would overwrite {target}, which is an input")
        if target.is_dir() or not os.access(target, os.W_OK):
            raise InputError(f"cannot write {target}")
    return paths


def _file_names(problems: Sequence[Problem], one_based: bool) -> Iterator[str]:
    taken: set[str] = set()
    for problem in problems:
        name = stem = re.sub(r"[^\w.]+", "-", problem.title(one_based)).strip("-.")[-80:]
        copy = 1
        while name.casefold() in taken:
            copy += 1
            name = f"{stem}-{copy}"
        taken.add(name.casefold())
        yield name


@contextmanager
def draft_of(path: Path) -> Iterator[Path]:
    """A temporary file for `publish`, which is removed whatever happens."""
    beside = None if is_stream(path) else path.resolve().parent
    with writing(path), tempfile.TemporaryDirectory(prefix=".export-", dir=beside) as folder:
        yield Path(folder, "draft")


def publish(draft: Path, path: Path) -> None:
    opener = opener_of(path)
    if opener is open and not is_stream(path):
        draft.replace(path.resolve())
        return
    with draft.open("rb") as source:
        if path == STANDARD_OUTPUT:
            shutil.copyfileobj(source, sys.stdout.buffer)
            return
        target = path if is_stream(path) else draft.with_name("packed") / path.name
        target.parent.mkdir(exist_ok=True)
        with opener(target, "wb") as stream:
            shutil.copyfileobj(source, stream)
    if target != path:
        target.replace(path.resolve())


def is_stream(path: Path) -> bool:
    """A pipe or a device is written to, and never replaced."""
    return path == STANDARD_OUTPUT or (path.exists() and not path.is_file())


# What a file's name says of its format. That is what is written, or else nothing is.


_COMPRESSORS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
# The endings that promise a format, to a solver or to a person. Any other tells nothing.
_PROMISES = (
    *(".cnf", ".dimacs", ".wcnf", ".icnf", ".knf", ".qdimacs", ".opb", ".wbo", ".aig", ".aag"),
    *(".lp", ".mps", ".nl", ".mod", ".asp", ".aspif", ".mzn", ".dzn", ".fzn", ".xcsp", ".xcsp3"),
    *(".smt", ".smt2", ".pb", ".pb.txt", ".pbtxt", ".textproto", ".proto", ".col", ".hcp", ".tsp"),
    *(".json", ".xml", ".csv", ".tex", ".html", ".pdf", ".png", ".svg", ".py", ".xlsx"),
    *(".zip", ".tar", ".tgz", ".7z", ".zst", ".lzma", ".lz4"),
)


def format_of(path: Path, formats: Mapping[str, str], model: str) -> str:
    name = (path.stem if path.suffix.lower() in _COMPRESSORS else path.name).lower()
    promised = next(filter(name.endswith, _PROMISES), None)
    for ending, form in formats.items():
        if name.endswith(ending) and (ending or not promised):
            return form
    endings = " or ".join(ending for ending in formats if ending.startswith("."))
    raise InputError(
        f"{model} cannot be written as {promised}: end the name in {endings}, "
        f"and add one of {', '.join(_COMPRESSORS)} to compress it"
    )


def opener_of(path: Path) -> Callable[..., Any]:
    """Like `open`, and it compresses if the name says so."""
    opener: Callable[..., Any] = _COMPRESSORS.get(path.suffix.lower(), open)
    return opener
