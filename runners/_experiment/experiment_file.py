"""Reads an experiment from its TOML file. docs/experiments.md describes the format."""

import math
import re
import tomllib
from collections.abc import Container
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

from models.catalog import DEFAULT_MODELS
from models.errors import InputError, unknown
from models.formats.text_files import errors_in, read_text
from models.model.options import show_value
from models.model.solving import Status
from models.problem.problem import question_words
from runners._experiment.plan import Experiment, Family
from runners._run.options import (
    SWITCH,
    TEXT,
    WORD,
    ExperimentKeywords,
    Kind,
    ProblemKeywords,
    RunKeywords,
    one_of,
    options_in,
    problem_options_from,
    whole,
)

Table = dict[str, Any]
# In a list, a kind says that the key takes several values, for which one may stand.
Kinds = dict[str, Kind | list[Kind]]


def _keys(*groups: type) -> Kinds:
    return {name.replace("_", "-"): option.kind for name, option in options_in(*groups).items()}


_FORMAT = 1
_MAX_SWEEP = 10_000
_TABLE = Kind("a table under a heading in double brackets", dict, dict)
_SCALAR = Kind("text in quotes, a number, true or false", str | int | float | bool, show_value)
_TOP_KEYS: Kinds = {
    "models": [TEXT],
    "family": [_TABLE],
    "sweep": [_TABLE],
    "seeds": [options_in(RunKeywords)["seed"].kind],
    "format": whole(1),
    "one-based": SWITCH,
    **_keys(RunKeywords, ExperimentKeywords),
}
_FAMILY_KEYS: Kinds = {
    "problems": [WORD],
    "name": TEXT,
    "expected": one_of("value of 'expected'", Status.FOUND, Status.INFEASIBLE),
    "starts": [WORD],
    "random-starts": whole(1),
    "all-starts": SWITCH,
    **{key: kind for key, kind in _keys(ProblemKeywords).items() if key not in _TOP_KEYS},
}


def read_experiment(path: str) -> Experiment:
    text = read_text(path)
    with errors_in(path):
        try:
            top = tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            raise InputError(f"it is not valid TOML: {error}") from None
        folder = Path(path).parent
        return replace(_experiment(top), folder=folder, models_folder=folder)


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


def _checked(table: Table, kinds: Kinds, exclusive: tuple[str, ...]) -> Table:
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


def _experiment(top: Table) -> Experiment:
    if "format" in top and (version := _value(top, "format", whole(1))) > _FORMAT:
        raise InputError(f"it has format {version}, and this version reads format {_FORMAT}")
    _refuse(top, _FAMILY_KEYS, "under a [[family]] heading")
    options = _checked(top, _TOP_KEYS, exclusive=("seed", "seeds"))
    seeds = tuple(dict.fromkeys(options.pop("seeds", [options.pop("seed", 0)])))
    models = list(options.pop("models", ()))
    for number, table in enumerate(options.pop("sweep", ()), 1):
        with errors_in(f"[[sweep]] {number}"):
            models += _swept_models(table)
    families = []
    for number, table in enumerate(options.pop("family", ()), 1):
        with errors_in(f"[[family]] {number}"):
            families.append(_family(table, options))
    if not families:
        raise InputError('it names no problems: add [[family]] and, below it, problems = ["8x8"]')
    return Experiment(tuple(families), tuple(models) or DEFAULT_MODELS, seeds, options)


def _family(table: Table, top_options: Table) -> Family:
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
