"""An experiment, and the runs that it stands for."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from datetime import UTC, datetime
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any

from models.errors import InputError
from models.model.choice import Choice
from models.problem.problem import Problem
from runners._experiment.family import Member, check_size, titled
from runners._run.checked_run import RunResult, RunSettings
from runners._run.options import COMPARISON_DEFAULTS, Values, run_settings_from
from runners._store.problem_facts import problem_facts
from runners._store.record import Record
from runners._store.request import ModelEntry, ProblemEntry, Request, RunKey, column_key, row_key


@dataclass(frozen=True, slots=True, eq=False)
class PlannedRun:
    key: RunKey
    row: ProblemEntry
    column: ModelEntry
    problem: Problem
    choice: Choice
    settings: RunSettings

    def record(self, result: RunResult, machine: dict[str, str], jobs: int) -> Record:
        return Record(
            **_recorded(self.row, self.column, self.settings),
            **result.facts(),
            **problem_facts(self.problem),
            solver=self.choice.solver,
            solver_settings=", ".join(map("=".join, self.choice.solver_settings.items())),
            program=self.choice.program,
            program_version=self.choice.program_version,
            pinned=self.choice.pinned,
            exact=self.choice.model.exact,
            time_limit=self.settings.limits.seconds,
            memory_limit=self.settings.limits.memory_mb,
            clock=self.settings.limits.clock,
            jobs=jobs,
            machine=machine,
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
