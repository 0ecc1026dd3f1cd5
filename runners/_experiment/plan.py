"""An experiment, and the runs that it stands for."""

import os
import re
import shlex
import shutil
import subprocess
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import chdir
from dataclasses import dataclass, field, fields, replace
from datetime import UTC, datetime
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from models.catalog import DEFAULT_MODELS, choose_models
from models.errors import InputError
from models.formats.loading import ProblemOptions, load_problems
from models.formats.text_files import errors_in
from models.model.choice import Choice
from models.model.command import command_words, files_named_by
from models.model.solving import Status
from models.problem.problem import Problem
from runners._run.checked_run import RunSettings
from runners._run.options import COMPARISON_DEFAULTS, Values, run_settings_from
from runners._run.rerun import model_arguments, problem_arguments
from runners._store.record import Record, problem_facts
from runners._store.request import (
    ModelEntry,
    ProblemEntry,
    Request,
    RunKey,
    column_key,
    row_key,
    title_prefixes,
)

# An experiment as the user states it, in a file or on the command line, and its defaults.


# Families of problems: loading them, and giving each problem its starts and its own title.


MAX_RUNS = 1_000_000


@dataclass(frozen=True)
class Family:
    """PROBLEMs as typed, and what they share. Without a name, each PROBLEM is its own family."""

    problems: tuple[str, ...]
    options: ProblemOptions = field(default_factory=ProblemOptions)
    name: str | None = None
    starts: tuple[str, ...] = ()
    random_starts: int | None = None
    all_starts: bool = False
    expected: Status | None = None


@dataclass(frozen=True)
class Member:
    """A problem in an experiment. `source` is the file that it was read from, if any."""

    problem: Problem
    family: str
    expected: Status | None = None
    source: str = ""
    random_starts: int = 0
    arguments: tuple[str, ...] = ()  # that give a command this problem


def members_of(family: Family, seed: int) -> list[Member]:
    members: list[Member] = []
    for text in family.problems:
        for problem in load_problems(text, family.options):
            source = _file_of(problem, text)
            starts = _starts(family, problem, seed)
            check_size(len(members) + len(starts))
            name = family.name or text
            drawn = len(starts) if family.random_starts else 0
            for start in starts:
                started = replace(problem, start=start)
                arguments = problem_arguments(started, source, family.options)
                members.append(Member(started, name, family.expected, source, drawn, arguments))
    return members


def _file_of(problem: Problem, text: str) -> str:
    """The same whether `text` names the file or its folder."""
    path = os.path.expanduser(text)
    folder = path if os.path.isdir(path) else os.path.dirname(path)
    file = os.path.join(os.path.realpath(folder), re.sub(r"#\d+$", "", problem.name))
    return file if os.path.exists(path) and os.path.isfile(file) else ""


def check_size(runs: int) -> None:
    if runs > MAX_RUNS:
        raise InputError(f"that makes {runs:,} runs or more, and the limit is {MAX_RUNS:,}")


def _starts(family: Family, problem: Problem, seed: int) -> Sequence[int | None]:
    if not (family.starts or family.random_starts or family.all_starts):
        return [problem.start]
    if problem.start is not None:
        raise InputError(f"{problem.name} already has a start, so it cannot be given others")
    if family.all_starts:
        return range(problem.n)
    if family.random_starts:
        # A prefix of one frozen shuffle, so that asking for more starts keeps the earlier ones.
        shuffled = np.random.RandomState(seed).permutation(problem.n)
        return [int(vertex) for vertex in shuffled[: family.random_starts]]
    with errors_in(f"the starts of {problem.name}"):
        return [problem.layout.parse_vertex(s, family.options.one_based) for s in family.starts]


def titled(members: Iterable[Member], one_based: bool) -> list[tuple[ProblemEntry, Problem]]:
    """Each problem once, under a title that no other has."""
    distinct: dict[tuple[str, str], Member] = {}
    sources_by_title: dict[str, dict[str, str]] = defaultdict(dict)
    for member in members:
        digest, title = member.problem.digest(), member.problem.title()
        first = distinct.setdefault((digest, title), member)
        if member.expected and first.expected != member.expected:
            if first.expected:
                raise InputError(f"{title} is expected to be both found and infeasible")
            first = distinct[digest, title] = replace(first, expected=member.expected)
        if member.random_starts > first.random_starts:
            distinct[digest, title] = replace(first, random_starts=member.random_starts)
        sources_by_title[title].setdefault(digest, member.source)
    rows = []
    for (digest, title), member in distinct.items():
        prefix = title_prefixes(sources_by_title[title])[digest]
        problem = member.problem
        row = ProblemEntry(
            problem=prefix + title,
            problem_id=digest,
            shown=prefix + problem.title(one_based),
            instance=prefix + replace(problem, start=None, end=None).title(),
            family=member.family,
            expected=member.expected,
            source=member.source,
            random_starts=member.random_starts,
            arguments=member.arguments,
        )
        rows.append((row, problem))
    return rows


# The models of an experiment file, whose paths are relative to that file.


@dataclass(frozen=True, eq=False)
class _Anchored(Choice):
    """It runs with full paths, and is stored as it was written, so that the files can move."""

    written_command: str = ""

    @property
    def shown_options(self) -> dict[str, str]:
        return super().shown_options | {"command": self.written_command}


def models_from(folder: Path, lists: Iterable[str]) -> list[Choice]:
    folder = folder.absolute()
    with chdir(folder):
        return [_anchored(choice) for choice in choose_models(lists, folder)]


def _anchored(choice: Choice) -> Choice:
    """Runs start in another folder, so an external solver's files need their full paths."""
    if not files_named_by(choice.options.get("command")):
        return choice
    command = choice.options["command"]
    program, *arguments = command_words(command)
    name = os.path.basename(program)
    # A program on the PATH may be elsewhere on a cluster's workers.
    if command.startswith(name) and shutil.which(name) == program:
        program = name
    anchored = [os.path.abspath(word) if os.path.isfile(word) else word for word in arguments]
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    if anchored == arguments and (program == name or program in command):
        return choice
    options = {**choice.options, "command": join([program, *anchored])}
    return _Anchored(choice.model, options, choice.text, choice.label, choice.file, command)


@dataclass(frozen=True, slots=True, eq=False)
class PlannedRun:
    key: RunKey
    row: ProblemEntry
    column: ModelEntry
    problem: Problem
    choice: Choice
    settings: RunSettings

    def named(self, record: Record) -> Record:
        """The run's record, with all that tells which run it is."""
        of_problem, of_model = self.row.arguments, model_arguments(self.choice)
        return replace(
            record,
            **_recorded(self.row, self.column)
            | {"arguments": of_problem + of_model if of_problem and of_model else ()},
            **problem_facts(self.problem),
            solver=self.choice.solver,
            solver_settings=", ".join(map("=".join, self.choice.solver_settings.items())),
            program=self.choice.program,
            program_version=self.choice.program_version,
            pinned=self.choice.pinned,
            exact=self.choice.model.exact,
            finished=datetime.now(UTC).isoformat(timespec="milliseconds"),
        )


def _recorded(*parts: Any) -> dict[str, Any]:
    """Those fields of the parts that a record has too."""
    values = {field.name: getattr(part, field.name) for part in parts for field in fields(part)}
    return {name: values[name] for name in values.keys() & Record.__slots__}


class Plan:
    """Every model on every problem, for each seed and repeat."""

    def __init__(
        self,
        members: Sequence[Member],
        choices: Sequence[Choice],
        seeds: tuple[int, ...],
        options: Values,
    ) -> None:
        self.choices, self.seeds = choices, seeds
        self.settings = run_settings_from({**COMPARISON_DEFAULTS, **options})
        self.limits = self.settings.limits
        self.repeats: int = options.get("repeats", 1)
        self.skip_after: int | None = options.get("skip_after")
        self.certify = bool(options.get("certify"))
        self.jobs: int | None = options.get("jobs")
        self.one_based: bool = options.get("one_based", False)
        self.runs_per_cell = len(seeds) * self.repeats
        check_size(len(members) * len(choices) * self.runs_per_cell)
        self.rows = titled(members, self.one_based)
        if not (self.rows and self.columns):
            raise InputError("a comparison needs at least one problem and one model")

    @cached_property
    def columns(self) -> list[ModelEntry]:
        columns = []
        seen: Counter[tuple[str, ...]] = Counter()
        for choice in self.choices:
            name, options, version = choice.model.name, choice.shown_options, choice.version
            identity = (name, version, *sorted(map(str, options.items())))
            source = str(Path(choice.model.filename).resolve()) if choice.file else ""
            entry = choice.text, choice.label, name, options, version, seen[identity], source
            columns.append(ModelEntry(*entry, choice.model.description, choice.model.source))
            seen[identity] += 1
        return columns

    @property
    def request(self) -> Request:
        rows = tuple(row for row, _ in self.rows)
        return Request(rows, tuple(self.columns), self.seeds, self.settings.presolve, self.limits)

    def runs(self) -> Iterator[PlannedRun]:
        """The models take turns, so that drift in the machine hits all alike."""
        settings = [
            replace(self.settings, seed=seed, repeat=repeat)
            for seed, repeat in product(self.seeds, range(self.repeats))
        ]
        models = list(zip(map(column_key, self.columns), self.columns, self.choices, strict=True))
        for row, problem in self.rows:
            of_row = row_key(row)
            for setting, (of_column, column, choice) in product(settings, models):
                key = RunKey(of_row, of_column, setting.seed, setting.repeat, setting.presolve)
                yield PlannedRun(key, row, column, problem, choice, setting)


DEFAULT_FAMILIES = (
    Family(("8x8",), name="open"),
    # Warnsdorff's rule gives up from here, although there is a tour.
    Family(("8x8",), ProblemOptions(start="4,5"), name="open"),
    Family(("4x4",), name="no tour"),
    Family(("6x6", "8x8", "20x20"), ProblemOptions(closed=True), name="closed"),
)


@dataclass(frozen=True)
class Experiment:
    """Paths among the problems are relative to `folder`, and those of models to `models_folder`."""

    families: tuple[Family, ...] = DEFAULT_FAMILIES
    models: tuple[str, ...] = DEFAULT_MODELS
    seeds: tuple[int, ...] = (0,)
    options: Values = field(default_factory=dict)  # only those that were given
    folder: Path = Path()
    models_folder: Path | None = None

    def plan(self) -> Plan:
        """Reads the problems and the models. Whatever is wrong with them is raised here."""
        folder = self.models_folder
        choices = models_from(folder, self.models) if folder else choose_models(self.models)
        with chdir(self.folder):
            members = [m for family in self.families for m in members_of(family, self.seeds[0])]
        return Plan(members, choices, self.seeds, self.options)
