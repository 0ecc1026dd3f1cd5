"""An experiment as the user states it: by options, in a TOML file, or not at all.

docs/experiments.md describes the file.
"""

import math
import re
import tomllib
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path
from typing import Any

from models.catalog import DEFAULT_MODELS
from models.errors import InputError, unknown
from models.formats.loading import ProblemOptions
from models.formats.text_files import errors_in, read_text
from models.model.choice import Choice
from models.model.options import show_value
from models.model.solving import Status
from models.problem.problem import Problem, question_words
from runners._run.options import (
    SWITCH,
    TEXT,
    WORD,
    ExperimentKeywords,
    Kind,
    ProblemKeywords,
    RunKeywords,
    StartKeywords,
    Values,
    one_of,
    options_in,
    problem_options_from,
    whole,
)


@dataclass(frozen=True)
class Family:
    """Problems, and what they share. Without a name, each is its own family.

    Paths start from `folder`. `sha256` has the digests that some of the files must have.
    """

    problems: tuple[str | Problem, ...]
    options: ProblemOptions = field(default_factory=ProblemOptions)
    name: str | None = None
    starts: tuple[str, ...] = ()
    random_starts: int | None = None
    all_starts: bool = False
    expected: Status | None = None
    folder: Path = Path()
    sha256: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class ListedModel:
    """A MODEL in an experiment file. Its paths start from `folder`; a label makes it one model."""

    text: str
    folder: Path
    label: str | None = None


@dataclass(frozen=True)
class Experiment:
    """Every model on every problem of the families. `options` has only those that were given."""

    families: tuple[Family, ...]
    models: tuple[str | Choice | ListedModel, ...] = DEFAULT_MODELS
    seeds: tuple[int, ...] = (0,)
    options: Values = field(default_factory=dict)


# What runs if no problem is named. In each repeat, a run needs either under half of the limit
# or over three times it, so the table reads the same on a slower or a faster machine.
FIRST_TABLE = Experiment(
    (
        # Every model is quick.
        Family(("5x5",), name="open"),
        # Warnsdorff's rule is stuck, although there is a tour.
        Family(("8x8",), ProblemOptions(start="4,5"), name="open"),
        # Backtracking fails too, and each solver succeeds.
        Family(("4x10",), ProblemOptions(start="0,0"), name="open"),
        Family(("4x4",), name="no tour"),
        # The encodings part ways.
        Family(("16x18",), ProblemOptions(closed=True), name="closed"),
    ),
    options={"repeats": 3, "time_limit": 0.8},
)

SETTINGS = options_in(RunKeywords, ExperimentKeywords)


def experiments_from(
    problems: Sequence[str | Problem],
    models: Sequence[str | Choice],
    given: Values,
    file: str | None = None,
) -> list[Experiment]:
    """What `compare` is asked for, as a command or from Python. What is given overrides a file."""
    options = problem_options_from(given)
    starts = {name: given[name] for name in options_in(StartKeywords) if given.get(name)}
    flags = [f"--{name}" for name in starts] + (["--start"] if options.start is not None else [])
    if len(flags) > 1:
        raise InputError(f"{flags[0]} and {flags[1]} cannot both be given".replace("_", "-"))
    names_problems = problems or starts or replace(options, one_based=False) != ProblemOptions()
    overrides = {name: given[name] for name in SETTINGS if name in given}

    if file is not None:
        if names_problems or options.one_based:
            raise InputError("with --experiment, the problems and their options go in the file")
        experiments = read_experiments(file)
    else:
        overrides["one_based"] = options.one_based
        experiments = [FIRST_TABLE]
        if names_problems:
            family = Family(tuple(problems) or ("8x8",), options, **starts)
            if given.get("skip_after"):
                family = replace(family, name=" ".join(map(name_of, family.problems)))
            experiments = [Experiment((family,))]
    seed = overrides.pop("seed", None)
    return [
        Experiment(
            stated.families,
            tuple(models) or stated.models,
            stated.seeds if seed is None else (seed,),
            {**stated.options, **overrides},
        )
        for stated in experiments
    ]


def name_of(problem: str | Problem) -> str:
    return problem if isinstance(problem, str) else problem.name


# The file

Table = dict[str, Any]
# In a list, a kind says that the key takes several values, for which one may stand.
Kinds = dict[str, Kind | list[Kind]]


def _keys(*groups: type) -> Kinds:
    return {name.replace("_", "-"): option.kind for name, option in options_in(*groups).items()}


_FORMAT = 1
_MAX_SWEEP = 10_000
_TABLE = Kind("a table under a heading in double brackets", dict, dict)
_SCALAR = Kind("text in quotes, a number, true or false", str | int | float | bool, show_value)
_MODEL = Kind('text in quotes, or { model = "...", label = "..." }', str | dict, lambda item: item)
_MODEL_KEYS: Kinds = {"model": TEXT, "label": TEXT, "folder": TEXT}
_TOP_KEYS: Kinds = {
    "models": [_MODEL],
    "family": [_TABLE],
    "sweep": [_TABLE],
    "seeds": [SETTINGS["seed"].kind],
    "format": whole(1),
    "one-based": SWITCH,
    **_keys(RunKeywords, ExperimentKeywords),
}
_FAMILY_KEYS: Kinds = {
    "problems": [WORD],
    "name": TEXT,
    "expected": one_of("value of 'expected'", Status.FOUND, Status.INFEASIBLE),
    "starts": [WORD],
    "sha256": Kind('a table such as { "big.hcp" = "9f86..." }', dict[str, str], dict),
    **_keys(StartKeywords),
    **{key: kind for key, kind in _keys(ProblemKeywords).items() if key not in _TOP_KEYS},
}


def read_experiments(path: str) -> list[Experiment]:
    """One, or one for each [[comparison]]. The keys at the top hold for all of those."""
    text = read_text(path)
    folder = Path(path).parent
    with errors_in(path):
        try:
            top = tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            raise InputError(f"it is not valid TOML: {error}") from None
        if "format" in top and (version := _value(top, "format", whole(1))) > _FORMAT:
            raise InputError(f"it has format {version}, and this version reads format {_FORMAT}")
        if "comparison" not in top:
            return [_experiment(top, folder)]
        shared = {key: value for key, value in top.items() if key != "comparison"}
        experiments = []
        for number, table in enumerate(_value(top, "comparison", [_TABLE]), 1):
            with errors_in(f"[[comparison]] {number}"):
                experiments.append(_experiment(shared | table, folder))
        return experiments


def _experiment(top: Table, folder: Path) -> Experiment:
    _refuse(top, _FAMILY_KEYS, "under a [[family]] heading")
    options = _checked(top, _TOP_KEYS, exclusive=("seed", "seeds"))
    options.pop("format", None)
    seeds = tuple(dict.fromkeys(options.pop("seeds", [options.pop("seed", 0)])))
    models = [_listed_model(item, folder) for item in options.pop("models", ())]
    for number, table in enumerate(options.pop("sweep", ()), 1):
        with errors_in(f"[[sweep]] {number}"):
            models += [ListedModel(text, folder) for text in _swept_models(table)]
    families = []
    for number, table in enumerate(options.pop("family", ()), 1):
        with errors_in(f"[[family]] {number}"):
            families.append(_family(table, options, folder))
    if not families:
        raise InputError('it names no problems: add [[family]] and, below it, problems = ["8x8"]')
    return Experiment(tuple(families), tuple(models) or DEFAULT_MODELS, seeds, options)


def _listed_model(item: str | Table, folder: Path) -> ListedModel:
    if isinstance(item, str):
        return ListedModel(item, folder)
    with errors_in("models"):
        values = _checked(item, _MODEL_KEYS)
        text = _value(item, "model", TEXT)
    return ListedModel(text, folder / values.get("folder", ""), values.get("label"))


def _family(table: Table, top_options: Table, folder: Path) -> Family:
    _refuse(table, _TOP_KEYS)
    values = _checked(table, _FAMILY_KEYS, ("start", "starts", "random-starts", "all-starts"))
    problems = _value(table, "problems", [WORD])
    options = problem_options_from(top_options | values)
    # Families of one name are pooled, so a default name must say what sets this one apart.
    words = [*problems, options.piece, "closed" if options.closed else None]
    words += question_words(options)
    return Family(
        problems,
        options,
        name=values.get("name") or " ".join(word for word in words if word),
        starts=values.get("starts", ()),
        random_starts=values.get("random_starts"),
        all_starts=values.get("all_starts", False),
        expected=Status(values["expected"]) if "expected" in values else None,
        folder=folder,
        sha256=values.get("sha256", {}),
    )


def _swept_models(table: Table) -> list[str]:
    # A model may well have an option of its own that is called `seed` or `presolve`.
    _refuse(table, ("models", "repeats", "seeds", "time-limit", "memory-limit"))
    label = _value(table, "label", TEXT) if "label" in table else None
    names = [key for key in table if key not in ("model", "label")]
    values = [_value(table, "model", [TEXT]), *(_value(table, name, [_SCALAR]) for name in names)]
    if math.prod(map(len, values)) > _MAX_SWEEP:
        raise InputError(f"it makes more than {_MAX_SWEEP:,} models")
    models = []
    for model, *combination in product(*values):
        if "," in model:
            raise InputError(f"""write several models as a list, ["a", "b"], not as '{model}'""")
        options = dict(zip(names, combination, strict=True))
        if label is not None:
            options["label"] = _filled(label, {"model": model, **options})
        for name, value in options.items():
            if "," in value:
                raise InputError(f"'{name}' cannot hold a comma, which separates models: '{value}'")
        models.append(model + "".join(f":{name}={value}" for name, value in options.items()))
    return models


def _filled(label: str, options: dict[str, str]) -> str:
    def value(match: re.Match[str]) -> str:
        if match[1] not in options:
            raise unknown("option in the label", match[1], options)
        return options[match[1]]

    return re.sub(r"\{([\w-]+)\}", value, label)


def _value(table: Table, key: str, kind: Kind | list[Kind]) -> Any:
    if key not in table:
        raise InputError(f"the key '{key}' is missing")
    if isinstance(kind, Kind):
        return kind.read_toml(table[key], f"'{key}'")
    if not isinstance(table[key], list):
        return (_value(table, key, kind[0]),)
    if not table[key]:
        raise InputError(f"'{key}' is an empty list")
    return tuple(kind[0].read_toml(item, f"each item of '{key}'") for item in table[key])


def _checked(table: Table, kinds: Kinds, exclusive: tuple[str, ...] = ()) -> Table:
    """The values, under their names in Python."""
    for key in table:
        if key not in kinds:
            raise unknown("key", key, kinds)
    given = [key for key in exclusive if table.get(key, False) is not False]
    if len(given) > 1:
        raise InputError(f"'{given[0]}' and '{given[1]}' cannot both be given")
    return {key.replace("-", "_"): _value(table, key, kinds[key]) for key in table}


def _refuse(
    table: Table, keys: Container[str], place: str = "at the top of the file, before any heading"
) -> None:
    if stray := next((key for key in table if key in keys), None):
        raise InputError(f"the key '{stray}' belongs {place}")
