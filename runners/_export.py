"""Formulas for other solvers, and the way back from their answers.

An encoding's statement is built in a child process under limits. There it is written to a file,
or an outside solver's answer is checked against it.
"""

import bz2
import gzip
import lzma
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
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
from runners._files import writing, written_whole
from runners._isolation.child import Channel
from runners._isolation.isolator import Isolator
from runners._run.checked_run import RunSettings, record_of
from runners._store.record import Record

STANDARD_OUTPUT = Path("-")
_MARK = "knights-tour-lab export, format"
_FORMAT = 1
_LAZY = "it is lazy: it adds constraints after each assignment, so it has no one formula"
_COMPRESSORS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
# The endings that promise a format, to a solver or to a person. Any other tells nothing.
_PROMISES = (
    *(".cnf", ".dimacs", ".wcnf", ".icnf", ".knf", ".qdimacs", ".opb", ".wbo", ".aig", ".aag"),
    *(".lp", ".mps", ".nl", ".mod", ".asp", ".aspif", ".mzn", ".dzn", ".fzn", ".xcsp", ".xcsp3"),
    *(".smt", ".smt2", ".pb", ".pb.txt", ".pbtxt", ".textproto", ".proto", ".col", ".hcp", ".tsp"),
    *(".json", ".xml", ".csv", ".tex", ".html", ".pdf", ".png", ".svg", ".py", ".xlsx"),
    *(".zip", ".tar", ".tgz", ".7z", ".zst", ".lzma", ".lz4"),
)

# What the child does with the statement, given the problem as the encoding got it.
Use = Callable[[Problem, Statement, TourVariables], Outcome]


def encoding_of(choice: Choice) -> Encoding[Any]:
    """Raises InputError for a model that has nothing to export."""
    if choice.model.lazy:
        raise InputError(f"{choice.text} cannot be exported: {_LAZY}")
    if not isinstance(choice.model, Encoding):
        raise InputError(f"{choice.text} cannot be exported: it states nothing for a solver")
    return choice.model


@dataclass(frozen=True)
class Export:
    """One model's statement of one problem.

    With `repeat`, it has the numbering and seed of that repeat of a comparison. Without, the
    vertices keep their own order.
    """

    problem: Problem
    choice: Choice
    settings: RunSettings
    one_based: bool = False
    repeat: int | None = None

    def write(self, isolator: Isolator, form: str, path: Path) -> Record:
        """The status is `found` if the file is written."""
        return self._run(isolator, partial(self._write, form, path))

    def formula(self, isolator: Isolator) -> Any:
        """What `write` gives, as a CNF of PySAT. Raises GaveUp if building it meets a limit."""
        from pysat.formula import CNF

        if ".cnf" not in encoding_of(self.choice).export_formats:
            raise InputError(f"{self.choice.text} is not CNF; runners.export writes it to a file")
        if self.problem.objective:
            raise InputError("an objective needs weighted CNF; runners.export writes it to a file")
        with tempfile.TemporaryDirectory() as folder:
            record = self.write(isolator, "DIMACS", Path(folder, "formula.cnf"))
            if record.status != Status.FOUND:
                failure = InputError if record.status == Status.ERROR else GaveUp
                raise failure(f"{self.choice.text} built no formula: {record}")
            formula = CNF(from_string=Path(folder, "formula.cnf").read_text(encoding="utf-8"))
        # PySAT leaves out the last variables if they are in no clause.
        formula.nv = record.statistics["variables"]
        return formula

    def decode(self, isolator: Isolator, path: str) -> Record:
        """From another solver's answer to a checked tour."""
        text, source = read_text(path), source_name(path)
        try:
            assignment_of = encoding_of(self.choice).read_answer(text)
        except InputError as error:
            raise InputError(f"{source}: {error}") from None
        problem = self.problem
        record = self._run(isolator, partial(self._decode, assignment_of, source))
        if record.tour is None or not problem.objective:
            return record
        value = value_of(problem, rank_of(problem, record.tour))
        reason = f"the outside solver's tour has {value} {problem.objective}"
        unproved = replace(record, status=Status.GAVE_UP, reason=reason, tour=None)
        return replace(unproved, best=record.tour, value=value)

    def _run(self, isolator: Isolator, use: Use) -> Record:
        settings = replace(self.settings, repeat=self.repeat or 0)
        task = partial(self._build_in_child, settings, use)
        outcome, usage = isolator.run(task, settings.limits, self.choice.imports)
        if isinstance(outcome, InputError | OSError):
            raise outcome
        return record_of(self.problem, settings, outcome, usage)

    def _build_in_child(
        self, settings: RunSettings, use: Use, channel: Channel
    ) -> Outcome | Exception:
        choice, model = self.choice, encoding_of(self.choice)
        problem = self.problem if self.repeat is None else settings.numbered(self.problem, choice)
        channel.start_clock()
        run = Run(settings.model_seed, listener=channel.record)
        try:
            subject = subject_of(problem, model)
            statement, variables = model.build(subject, choice.options, run, for_any_solver=True)
            if statement.is_lazy:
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
            return use(problem, statement, variables)
        except GaveUp as error:
            return Outcome(Status.GAVE_UP, reason=str(error))
        except NotATour as error:
            return Outcome(Status.WRONG, reason=str(error))
        except (InputError, OSError) as error:
            return error

    def _write(
        self,
        form: str,
        path: Path,
        problem: Problem,
        statement: Statement,
        variables: TourVariables,
    ) -> Outcome:
        def vertex_name(vertex: int) -> str:
            if vertex < problem.n:
                return problem.layout.vertex_name(vertex, self.one_based)
            return f"dummy{vertex - problem.n + 1}"

        title = f"{problem.title(self.one_based)}, by {self.choice.text}"
        legend = Legend(title, list(self._heading(statement, variables)), vertex_name)
        encoding_of(self.choice).write(statement, variables, legend, form, path)
        return Outcome(Status.FOUND)

    def _heading(self, statement: Statement, variables: TourVariables) -> Iterator[str]:
        problem, choice = self.problem, self.choice
        options = encoding_of(choice).of_statement(choice.shown_options)
        repeat = "" if self.repeat is None else f", repeat {self.repeat}"
        families = [name for name in statement.families if not statement.drops(name)]
        yield f"{_MARK} {_FORMAT}"
        yield f"problem: {problem.title(self.one_based)} (digest {problem.digest()})"
        yield f"model: {choice.text} (seed {self.settings.seed}{repeat})"
        yield "options: " + " ".join(f"{name}={text}" for name, text in options.items())
        yield f"constraint families: {', '.join(families) or 'none named'}"
        if problem.board:
            yield f"Squares are ROW,COL from the top left, counted from {int(self.one_based)}."
        if variables.n > problem.n:
            yield "Dummy vertices close an open tour into a cycle, or stand on a required move."

    def _decode(
        self,
        assignment_of: Callable[[Statement], Value | None],
        source: str,
        problem: Problem,
        statement: Statement,
        variables: TourVariables,
    ) -> Outcome:
        try:
            value = assignment_of(statement)
        except InputError as error:
            raise InputError(
                f"{source}: {error}. The problem, the model, its options, --seed and --repeat "
                "must be as exported."
            ) from None
        model = self.choice.model
        if value is not None:
            tour = tour_of(problem, model, variables.decode(value))
            return Outcome(Status.FOUND, problem.layout.labels(tour))
        said = "the outside solver says that the formula is unsatisfiable"
        if not model.exact:
            return Outcome(Status.GAVE_UP, reason=f"{said}, but {model.name} is not exact")
        return Outcome(Status.INFEASIBLE, reason=f"{said}; that is its word, and is not checked")


def export_all(
    isolator: Isolator,
    exports: Sequence[Export],
    out: str,
    sources: Sequence[str],
    explain: bool = False,
) -> Iterator[tuple[Problem, Path, Record]]:
    """Each problem of one model, its file, and how that went. `sources` are never overwritten."""
    problem, choice = exports[0].problem, exports[0].choice
    model = encoding_of(choice)
    formats = model.formats_for(problem, explain)
    if not formats:
        raise InputError(f"--explain spells out clauses, and {choice.text} is not CNF")
    usual = next(iter(formats))
    paths = _destinations(out, exports, [*sources, model.filename], usual)
    what = f"{model.name} with an objective" if problem.objective else model.name
    form = formats[usual] if _is_stream(paths[0]) else _format_of(paths[0], formats, what)
    paths[0].parent.mkdir(parents=True, exist_ok=True)
    for export, path in zip(exports, paths, strict=True):
        # A child that meets a limit leaves half a file, so it writes to a folder of its own.
        beside = None if _is_stream(path) else path.resolve().parent
        with writing(path), tempfile.TemporaryDirectory(prefix=".export-", dir=beside) as folder:
            record = export.write(isolator, form, Path(folder, "built"))
            if record.status == Status.FOUND:
                _publish(Path(folder, "built"), path)
        yield export.problem, path, record


def _destinations(
    out: str, exports: Sequence[Export], sources: Sequence[str], suffix: str
) -> list[Path]:
    if not out:
        raise InputError("--out is empty: name a file or a folder")
    path = Path(out)
    if path == STANDARD_OUTPUT:
        if len(exports) > 1:
            raise InputError("standard output takes one problem; name a folder for several")
        return [path]
    several = len(exports) > 1 or any(map(os.path.isdir, sources))
    if several or path.is_dir() or out.endswith(("/", os.sep)):
        if path.exists() and not path.is_dir():
            raise InputError(f"--out {out} is a file, and several problems need a folder")
        paths = [path / f"{name}{suffix}" for name in _file_names(exports)]
        for target in filter(os.path.lexists, paths):
            if not _is_an_export(target):
                raise InputError(
                    f"{target} is in the way, and the lab did not make it: "
                    "move it, or give another --out"
                )
    else:
        paths = [path]
    for target in filter(Path.exists, paths):
        if any(os.path.exists(source) and target.samefile(source) for source in sources):
            raise InputError(f"--out would overwrite {target}, which is an input")
        if not os.access(target, os.W_OK):
            raise InputError(f"cannot write {target}")
    return paths


def _file_names(exports: Sequence[Export]) -> Iterator[str]:
    taken: set[str] = set()
    for export in exports:
        name = stem = _stem_of(export.problem.title(export.one_based))
        copy = 1
        while name.casefold() in taken:
            copy += 1
            name = f"{stem}-{copy}"
        taken.add(name.casefold())
        yield name


def _stem_of(title: str) -> str:
    return re.sub(r"[^\w.]+", "-", title).strip("-.")[-80:]


def _is_an_export(path: Path) -> bool:
    """Its first line tells. That of a CP-SAT model names the problem that the file is named for."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        line = file.readline(10_000)
    if cpsat := re.match(rb'name: "(.*), by \S.*"\s*$', line):
        # The protocol buffer's text has the title's bytes, with the escapes of C.
        unescaped = cpsat[1].decode("unicode_escape", errors="replace")
        title = unescaped.encode("latin-1", errors="replace").decode(errors="replace")
        return bool(re.fullmatch(rf"{re.escape(_stem_of(title))}(-\d+)?\.pb\.txt", path.name))
    return line.lstrip(b"c* ").startswith(_MARK.encode())


def _format_of(path: Path, formats: Mapping[str, str], model: str) -> str:
    """What a file's name says of its format. That is what is written, or else nothing is."""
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


def _publish(built: Path, path: Path) -> None:
    if path == STANDARD_OUTPUT:
        with built.open("rb") as source:
            return shutil.copyfileobj(source, sys.stdout.buffer)
    opener = _COMPRESSORS.get(path.suffix.lower(), open)
    with written_whole(path) as draft:
        if opener is open and not _is_stream(path):
            built.replace(draft)
        else:
            with built.open("rb") as source, opener(draft, "wb") as target:
                shutil.copyfileobj(source, target)


def _is_stream(path: Path) -> bool:
    return path == STANDARD_OUTPUT or (path.exists() and not path.is_file())
