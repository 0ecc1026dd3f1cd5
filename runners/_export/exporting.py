"""Writes one model's statement of each of several problems."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from models.errors import InputError
from models.model.choice import Choice
from models.model.solving import Status
from models.problem.problem import Problem
from runners._export.destinations import destinations, draft_of, is_stream, publish
from runners._export.endings import format_of
from runners._export.statements import Export, encoding_of
from runners._isolation.isolator import Isolator
from runners._run.checked_run import RunResult, RunSettings


def export_all(
    isolator: Isolator,
    problems: Sequence[Problem],
    choice: Choice,
    settings: RunSettings,
    one_based: bool,
    out: str,
    sources: Sequence[str],
    explain: bool = False,
) -> Iterator[tuple[Problem, Path, RunResult]]:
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
