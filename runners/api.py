"""The commands as functions, for a script or a notebook. See docs/python.md.

Each run is a child process under limits, as on the command line, and every tour is checked. A
script needs no `__main__` guard. Bad input raises `models.InputError` before any run.
"""

import os
import sys
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Unpack

from models.catalog import DEFAULT_MODELS, with_more_options
from models.errors import InputError
from models.model.choice import Choice
from models.model.declaration import Wanted
from models.model.options import show_value
from models.problem.graph import Ints
from runners._api import inputs
from runners._api.inputs import ModelLike, ProblemLike, TourLike, path_or_text, with_keywords
from runners._api.results import (
    Answer,
    Certificate,
    Check,
    Comparison,
    Count,
    DryRun,
    Verification,
    answer_of,
    count_of,
    table_style,
)
from runners._experiment import comparing
from runners._experiment.experiment import experiments_from
from runners._experiment.plan import choices_of
from runners._explain import explaining
from runners._explain.explaining import Explanation
from runners._isolation.isolator import Isolator
from runners._report.grid import Grid
from runners._run.options import (
    COMPARISON_DEFAULTS,
    CertifyKeywords,
    CheckKeywords,
    CompareKeywords,
    CountKeywords,
    ExplainKeywords,
    FormulaKeywords,
    ProblemKeywords,
    SolveKeywords,
    problem_options_from,
    run_settings_from,
)
from runners._run.search import Search
from runners._store.store import read_folders

__all__ = [
    "Answer",
    "Certificate",
    "Check",
    "Comparison",
    "Count",
    "Explanation",
    "Verification",
    "certify",
    "check",
    "compare",
    "count",
    "explain",
    "formula",
    "load",
    "solve",
    "verify",
    "with_options",
]


@with_keywords(SolveKeywords)
def solve(
    problem: ProblemLike = "8x8",
    model: ModelLike = "auto",
    *,
    sample: int | None = None,
    **options: Unpack[SolveKeywords],
) -> Answer:
    """One checked tour, or the reason why there is none. `sample` draws so many, uniformly."""
    search = _search(problem, model, options)
    with Isolator() as isolator:
        if sample is None:
            return answer_of(search.problem, search.first_tour(isolator))
        if type(sample) is not int or sample < 1:
            raise InputError(f"sample: {sample!r} is not a whole number from 1")
        drawn: list[Ints] = []
        result = search.many_tours(isolator, Wanted(sample=sample), drawn.extend)
        return answer_of(search.problem, result, drawn)


@with_keywords(CountKeywords)
def count(
    problem: ProblemLike, model: ModelLike = "auto", **options: Unpack[CountKeywords]
) -> Count:
    """The number of tours, through an exact model."""
    search = _search(problem, model, options)
    with Isolator() as isolator:
        return count_of(search, search.many_tours(isolator, Wanted(number=True)))


def _search(problem: ProblemLike, model: ModelLike, options: CountKeywords) -> Search:
    asked = inputs.problem_from(problem, problem_options_from(options))
    return Search(asked, inputs.choice_from(model), options)


@with_keywords(CompareKeywords, fill_in=False, **COMPARISON_DEFAULTS, jobs=1)
def compare(
    problems: ProblemLike | Iterable[ProblemLike] | Mapping[str, ProblemLike] | None = None,
    models: ModelLike | Iterable[ModelLike] = DEFAULT_MODELS,
    *,
    experiment: str | os.PathLike[str] | None = None,
    out: str | os.PathLike[str] | None = None,
    report: bool = False,
    retry: str | Iterable[str] = (),
    scheduler: str | None = None,
    dry_run: bool = False,
    format: str = "text",
    metric: str = "seconds",
    **options: Unpack[CompareKeywords],
) -> Comparison:
    """Every model on every problem, with the options and the defaults of the command.

    With `out`, runs are stored there and stored ones reused. The report is written only for
    `report`, `full` or `explain`. The result of a dry run has no runs, and prints their number.
    """
    style = table_style(format)
    statuses = comparing.statuses_in([retry] if isinstance(retry, str) else list(retry))
    file = None if experiment is None else os.path.expanduser(experiment)
    folder = None if out is None else Path(out).expanduser()
    named = (
        () if problems is None else inputs.problems_from(problems, problem_options_from(options))
    )
    chosen = () if models is DEFAULT_MODELS else inputs.models_from(models)
    experiments = experiments_from(named, chosen, options, file)
    if dry_run:
        return DryRun(comparing.dry_run(experiments, folder, statuses, metric))
    grid, metric = comparing.run_comparison(
        experiments,
        folder,
        experiment=file,
        scheduler=scheduler,
        retry=statuses,
        metric=metric,
        report=report,
        show_progress=sys.stderr is not None and sys.stderr.isatty(),
    )
    return Comparison(grid, style, metric)


def load(folder: str | os.PathLike[str], *more: str | os.PathLike[str]) -> Comparison:
    """The runs that are stored in a folder, or in several, as `runners.report` shows them."""
    verdict, selection = read_folders([Path(each).expanduser() for each in (folder, *more)])
    return Comparison(Grid(verdict, earlier=selection.earlier))


@with_keywords(ProblemKeywords)
def verify(
    tour: TourLike,
    problem: ProblemLike | None = None,
    *,
    route: bool = False,
    **options: Unpack[ProblemKeywords],
) -> Verification:
    """Judges the tours in a file, a text, a grid or a list, or the certificate in a folder."""
    from runners._verify import of_problem
    from runners._verify import verify as verify_file

    asked = problem_options_from(options)
    given = None if problem is None else inputs.problem_from(problem, of_problem(asked))
    path, text = path_or_text(tour, given)
    found = verify_file(path, given, asked, text=text, route=route)
    closed = all(verdict["closed"] for verdict in found.verdicts)
    fault = next((verdict["fault"] for verdict in found.verdicts if verdict["fault"]), None)
    words = "\n".join([found.text, *(f"note: {note}" for note in found.notes)])
    return Verification(found.legal, closed, fault, found.verdicts, words)


@with_keywords(CheckKeywords)
def check(model: ModelLike, *, case: str | None = None, **options: Unpack[CheckKeywords]) -> Check:
    """Tests a model against brute force. The limits apply to each case."""
    from runners._check.examination import check_model

    checked = check_model(inputs.choice_from(model), case=case, **options)
    return Check(checked.passed, checked.failed, checked.text)


@with_keywords(CertifyKeywords)
def certify(
    problem: ProblemLike,
    folder: str | os.PathLike[str] | None = None,
    **options: Unpack[CertifyKeywords],
) -> Certificate:
    """Makes and verifies a certificate that there is no tour. It is kept only in a `folder`."""
    from runners._run import certify as certifying

    asked = inputs.problem_from(problem, problem_options_from(options))
    limits = run_settings_from(options).limits
    with tempfile.TemporaryDirectory() as scratch, Isolator() as isolator:
        place = Path(scratch if folder is None else folder).expanduser()
        attempt = certifying.certify(isolator, asked, place, limits, options["one_based"])
    return Certificate(
        attempt.certified, attempt.detail, None if folder is None else attempt.folder
    )


@with_keywords(ExplainKeywords)
def explain(
    problems: ProblemLike | Iterable[ProblemLike] = "5x5",
    models: ModelLike | Iterable[ModelLike] = explaining.DEFAULT_MODELS,
    **options: Unpack[ExplainKeywords],
) -> Explanation:
    """The constraint families of each encoding, and its strength under unit propagation."""
    asked = inputs.loaded_problems(problems, problem_options_from(options))
    choices = choices_of(inputs.models_from(models))
    limits = run_settings_from(options).limits
    with Isolator() as isolator:
        return explaining.explain_all(
            isolator, asked, choices, limits, options["seed"], options["one_based"]
        )


@with_keywords(FormulaKeywords)
def formula(problem: ProblemLike, model: ModelLike, **options: Unpack[FormulaKeywords]) -> Any:
    """What `export` writes, as a `pysat.formula.CNF`. Its comments say what the variables mean."""
    from runners._export import Export

    asked = inputs.problem_from(problem, problem_options_from(options))
    repeat = options["repeat"]
    settings = run_settings_from({**options, "repeat": repeat or 0, "presolve": False})
    export = Export(asked, inputs.choice_from(model), settings, options["one_based"], repeat)
    with Isolator() as isolator:
        return export.formula(isolator)


def with_options(model: ModelLike, /, **options: object) -> Choice:
    """The model with options set, as in `with_options(mine, amo="ladder", label="ladder")`."""
    typed = {name.replace("_", "-"): show_value(value) for name, value in options.items()}
    return with_more_options(inputs.choice_from(model), typed)
