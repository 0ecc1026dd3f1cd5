"""From an experiment to its runs: the problems and models are read, named and paired."""

import os
import re
import shutil
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import chdir
from dataclasses import dataclass, fields, replace
from datetime import UTC, datetime
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from models.catalog import choose_model, choose_models, with_distinct_labels
from models.errors import InputError
from models.formats.loading import count_problems, load_problems, with_options
from models.formats.text_files import errors_in
from models.model.choice import Choice
from models.model.command import command_words, file_digest, files_named_by
from models.problem.layouts import parse_size
from models.problem.problem import Problem
from runners._experiment.experiment import Experiment, Family, ListedModel, name_of
from runners._experiment.saved_problem import SUFFIX, read_saved_problem
from runners._run.checked_run import RunSettings
from runners._run.options import COMPARISON_DEFAULTS, run_settings_from
from runners._run.rerun import model_arguments, problem_arguments, shell_line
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

MAX_RUNS = 1_000_000
_LONG_SERIES = 20
# In place of a file, for a problem that came from Python or from standard input.
IN_MEMORY = "-"

Row = tuple[ProblemEntry, Problem]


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
        entries = self.row, self.column
        names = {
            item.name: getattr(entry, item.name) for entry in entries for item in fields(entry)
        }
        of_problem, of_model = self.row.arguments, model_arguments(self.choice)
        names["arguments"] = of_problem + of_model if of_problem and of_model else ()
        return replace(
            record,
            **{name: names[name] for name in names.keys() & Record.__slots__},
            **problem_facts(self.problem),
            solver=self.choice.solver,
            solver_settings=", ".join(map("=".join, self.choice.solver_settings.items())),
            exact=self.choice.model.exact,
            program=self.column.options["command"] if self.choice.program else "",
            program_version=self.choice.program_version,
            pinned=self.choice.pinned,
            finished=datetime.now(UTC).isoformat(timespec="milliseconds"),
        )


class Plan:
    """Every model on every problem, for each seed and repeat.

    Making one reads the problems and the models, and raises whatever is wrong with them.
    `loaded` has each PROBLEM with its family, and the problems that it stands for with their files.
    With `only_count`, long series of generated problems are counted and not built.
    """

    def __init__(self, experiment: Experiment, only_count: bool = False) -> None:
        self.options: dict[str, Any] = {**COMPARISON_DEFAULTS, **experiment.options}
        self.settings = run_settings_from(self.options)
        self.limits = self.settings.limits
        self.seeds = experiment.seeds
        self.repeats: int = self.options.get("repeats", 1)
        self.one_based: bool = self.options.get("one_based", False)
        self.runs_per_cell: int = len(self.seeds) * self.repeats
        self.choices = choices_of(experiment.models)

        self.loaded: list[tuple[Family, str, list[tuple[Problem, str]]]] = []
        self._unbuilt = 0
        rows: list[Row] = []
        for family in experiment.families:
            for given in family.problems:
                series = _length_of_series(given, family)
                if only_count and series > _LONG_SERIES and _is_slow_to_build(given, family):
                    self._unbuilt += series * (len(family.starts) or family.random_starts or 1)
                    self._check_size(len(rows))
                else:
                    self._check_size(len(rows) + series)
                    self._add_rows(rows, given, family)
        # These still lack their `problem_id`, which takes long on large boards.
        self.problems = _distinct(rows)
        if not (self.problem_count and self.choices):
            raise InputError("a comparison needs at least one problem and one model")

    @property
    def problem_count(self) -> int:
        return len(self.problems) + self._unbuilt

    @property
    def run_count(self) -> int:
        return self.problem_count * len(self.choices) * self.runs_per_cell

    @cached_property
    def rows(self) -> list[Row]:
        return [
            (replace(row, problem_id=row.problem_id or problem.digest()), problem)
            for row, problem in self.problems
        ]

    @cached_property
    def columns(self) -> list[ModelEntry]:
        columns = []
        seen: Counter[tuple[str, ...]] = Counter()
        for choice in self.choices:
            model, options = choice.model, choice.shown_options
            identity = (model.name, choice.version, *sorted(map(str, options.items())))
            columns.append(
                ModelEntry(
                    model=choice.text,
                    label=choice.label,
                    name=model.name,
                    options=options,
                    model_version=choice.version,
                    twin=seen[identity],
                    source=str(Path(model.filename).resolve()) if choice.file else "",
                    description=model.description,
                    citation=model.source,
                )
            )
            seen[identity] += 1
        return columns

    @cached_property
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

    def _check_size(self, problems: int) -> None:
        runs = (problems + self._unbuilt) * len(self.choices) * self.runs_per_cell
        if runs > MAX_RUNS:
            raise InputError(f"that makes {runs:,} runs or more, and the limit is {MAX_RUNS:,}")

    def _add_rows(self, rows: list[Row], given: str | Problem, family: Family) -> None:
        problems = _load(given, family)
        self.loaded.append((family, name_of(given), problems))
        starts = [_starts(family, problem, self.seeds[0]) for problem, _ in problems]
        self._check_size(len(rows) + sum(map(len, starts)))
        for (problem, file), its_starts in zip(problems, starts, strict=True):
            rows += self._rows_of(problem, its_starts, file, family, name_of(given))

    def _rows_of(
        self, problem: Problem, starts: Sequence[int | None], file: str, family: Family, text: str
    ) -> Iterator[Row]:
        instance = replace(problem, start=None, end=None).title()
        for start in starts:
            started = replace(problem, start=start)
            row = ProblemEntry(
                problem=started.title(),
                problem_id="",
                shown=started.title(self.one_based),
                instance=instance,
                family=family.name or text,
                expected=family.expected,
                source=file if file != IN_MEMORY else "",
                random_starts=len(starts) if family.random_starts else 0,
            )
            if file != IN_MEMORY:
                row = replace(row, arguments=problem_arguments(started, file, family.options))
            yield row, started


# Problems


def _length_of_series(given: str | Problem, family: Family) -> int:
    """How many problems a PROBLEM such as 5..2000 generates. A file generates none."""
    if isinstance(given, Problem) or not re.search(r"\d\.\.\d", given):
        return 0
    with chdir(family.folder):
        is_path = os.path.exists(os.path.expanduser(given)) or given in family.sha256
        return 0 if is_path else count_problems(given, family.options)


def _is_slow_to_build(series: str | Problem, family: Family) -> bool:
    """Plain boards cost nothing until starts are drawn on them. All starts need the boards."""
    is_plain = name_of(series).strip()[0].isdigit()
    return not family.all_starts and (not is_plain or family.random_starts is not None)


def _load(given: str | Problem, family: Family) -> list[tuple[Problem, str]]:
    """The problems, each with its file. A size or a generated problem has none."""
    if isinstance(given, Problem):
        return [(with_options(given, family.options), IN_MEMORY)]
    if given.lower().endswith(".toml"):
        raise InputError(f"{given} is no problem file; did you mean --experiment {given}?")
    with chdir(family.folder):
        text = _with_digest(given, family.sha256)
        if text.endswith(SUFFIX):
            return [(with_options(read_saved_problem(text), family.options), IN_MEMORY)]
        return [(p, _file_of(p, text)) for p in load_problems(text, family.options)]


def _file_of(problem: Problem, text: str) -> str:
    """The same whether `text` names the file, one of its graphs, or its folder."""
    if text == IN_MEMORY:
        return IN_MEMORY
    path = os.path.expanduser(text)
    if parse_size(text) or not (os.path.exists(path) or os.path.isfile(split_number(path)[0])):
        return ""
    folder = os.path.realpath(path if os.path.isdir(path) else os.path.dirname(path))
    files = (os.path.join(folder, name) for name in (problem.name, split_number(problem.name)[0]))
    return next(filter(os.path.isfile, files), IN_MEMORY)  # as from a pipe


def split_number(text: str) -> tuple[str, str]:
    """The file and the `#3` of `graphs.g6#3`."""
    file = re.sub(r"#\d+$", "", text)
    return file, text[len(file) :]


def _with_digest(text: str, digests: Mapping[str, str]) -> str:
    """A file that is named by its digest may also lie beside the experiment file."""
    file, number = split_number(text)
    if file not in digests:
        return text
    for path in Path(file), Path(Path(file).name):
        if path.is_file() and file_digest(path) == digests[file]:
            return f"{path}{number}"
    state = "has changed" if os.path.exists(file) else "is missing"
    raise InputError(
        f"{file} {state}. Put the file {Path(file).name} whose SHA-256 is {digests[file]} "
        "beside the experiment file"
    )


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


def _distinct(rows: Sequence[Row]) -> list[Row]:
    """Each problem once, under a title that no other has. Only namesakes need their digests."""
    uses = Counter(row.problem for row, _ in rows)
    distinct: dict[tuple[str, str], Row] = {}
    sources: dict[str, dict[str, str]] = defaultdict(dict)
    for row, problem in rows:
        digest = problem.digest() if uses[row.problem] > 1 else ""
        sources[row.problem].setdefault(digest, row.source)
        first, _ = distinct.get((row.problem, digest), (row, problem))
        if row.expected and first.expected and row.expected != first.expected:
            raise InputError(f"{row.problem} is expected to be both found and infeasible")
        merged = replace(
            first,
            problem_id=digest,
            expected=first.expected or row.expected,
            random_starts=max(first.random_starts, row.random_starts),
        )
        distinct[row.problem, digest] = merged, problem
    prefixes = {title: title_prefixes(by_digest) for title, by_digest in sources.items()}
    return [
        (_prefixed(row, prefixes[title][digest]), problem)
        for (title, digest), (row, problem) in distinct.items()
    ]


def _prefixed(row: ProblemEntry, prefix: str) -> ProblemEntry:
    titles = {name: prefix + getattr(row, name) for name in ("problem", "shown", "instance")}
    return replace(row, **titles) if prefix else row


# Models


def choices_of(models: Sequence[str | Choice | ListedModel]) -> list[Choice]:
    return with_distinct_labels([choice for model in models for choice in _choices(model)])


def _choices(model: str | Choice | ListedModel) -> list[Choice]:
    if isinstance(model, Choice):
        return [model]
    if isinstance(model, str):
        return choose_models([model])
    folder = model.folder.absolute()
    if not folder.is_dir():
        raise InputError(f"{model.folder}, the folder of the model {model.text}, is missing")
    with chdir(folder):
        if model.label is None:
            return [_anchored(choice) for choice in choose_models([model.text], folder)]
        return [_anchored(replace(choose_model(model.text), label=model.label))]


@dataclass(frozen=True, eq=False)
class _AnchoredChoice(Choice):
    """It runs with full paths, and is stored as it was written, so that the files can move."""

    written_command: str = ""

    @property
    def shown_options(self) -> dict[str, str]:
        return super().shown_options | {"command": self.written_command}


def _anchored(choice: Choice) -> Choice:
    """Runs start in another folder, so an outside program's files need their full paths."""
    command = choice.program
    if not files_named_by(command or None):
        return choice
    program, *arguments = command_words(command)
    name = os.path.basename(program)
    # A program on the PATH may be elsewhere on a cluster's workers.
    if command.startswith(name) and shutil.which(name) == program:
        program = name
    anchored = [os.path.abspath(word) if os.path.isfile(word) else word for word in arguments]
    if anchored == arguments and (program == name or program in command):
        return choice
    options = {**choice.options, "command": shell_line([program, *anchored])}
    return _AnchoredChoice(choice.model, options, choice.text, choice.label, choice.file, command)
