"""Finds models, and reads MODEL arguments such as `sat-position:amo=ladder` or `mine.py@name`."""

import importlib
import importlib.util
import os
import pkgutil
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from models.errors import InputError, unknown
from models.model.choice import Choice, UserFile, models_in
from models.model.declaration import Model

# Those of the default table, which are also suggested first.
DEFAULT_MODELS = (
    "warnsdorff",
    "backtracking",
    "cpsat-circuit",
    "sat-position",
    "sat-crt",
    "sat-cuts",
)

_OPTION = re.compile(r":([A-Za-z][\w-]*)=")
_FILE = re.compile(r"(.+\.py)(?:@([^/\\]*))?", re.IGNORECASE | re.DOTALL)
_EXTRAS = {"clingo": "asp"}


@cache
def built_in_models() -> dict[str, Model]:
    """Every model in the two packages, by name. Importing their files imports no solver."""
    found: dict[str, Model] = {}
    for package in ("models.search", "models.encodings"):
        for file in pkgutil.iter_modules(importlib.import_module(package).__path__):
            module = importlib.import_module(f"{package}.{file.name}")
            found |= {item.name: item for item in vars(module).values() if isinstance(item, Model)}
    return dict(sorted(found.items()))


def how_to_install(model: Model) -> str | None:
    """What the model lacks and how to get it, or None if it can run."""
    for module in model.imports:
        package = module.partition(".")[0]
        if importlib.util.find_spec(package) is None:
            extra = _EXTRAS.get(package)
            way = f'python -m pip install ".[{extra}]" in the project\'s folder' if extra else "pip"
            return f"needs {package}, which is not installed; install it with {way}"
    return None


def choose_models(lists: Iterable[str], folder: Path | None = None) -> list[Choice]:
    """The models in the comma-separated lists of `--models`. Files are relative to `folder`."""
    parts = [part for text in lists for part in _parts(text, folder)]
    if not parts:
        raise InputError("the list of models is empty; python -m runners.list shows them")
    return with_distinct_labels([choice for part in parts for choice in _choices(part, folder)])


def choose_model(text: str) -> Choice:
    choices = _choices(text, None)
    if len(choices) != 1:
        names = ", ".join(choice.text for choice in choices)
        raise InputError(f"'{text}' stands for several models, and one is needed here: {names}")
    return choices[0]


def with_more_options(choice: Choice, more: Mapping[str, str]) -> Choice:
    name, typed = split_options(choice.text)
    kept = {key: text for key, text in typed.items() if key.replace("_", "-") not in more}
    return _choice(choice.model, name, {**kept, **more}, choice.file)


def choose_declared(model: Model, typed: Mapping[str, str]) -> Choice:
    """A model that is at hand as an object, with options as they would be typed."""
    return _choice(model, model.name, typed, None)


def with_distinct_labels(choices: Sequence[Choice]) -> list[Choice]:
    """Two files may use one name, and then each goes by its path. Other repeats are refused."""
    uses = Counter(choice.label for choice in choices)
    distinct = [
        replace(choice, label=choice.text)
        if choice.file and uses[choice.label] > 1 and ":label=" not in choice.text
        else choice
        for choice in choices
    ]
    for label, count in Counter(choice.label for choice in distinct).items():
        if count > 1:
            raise InputError(
                f"{count} models would be shown as '{label}': "
                "leave one out, or give each its own name with :label=NAME"
            )
    return distinct


def _parts(text: str, folder: Path | None) -> list[str]:
    file = _FILE.fullmatch(_OPTION.split(text)[0])
    if file and "," in file[1] and os.path.isfile(_path(file[1], folder)):
        first, *others = text[len(file[1]) :].split(",")
        return [file[1] + first, *filter(str.strip, others)]
    return list(filter(str.strip, text.split(",")))


def _path(text: str, folder: Path | None) -> Path:
    return (folder or Path()) / os.path.expanduser(text)


def split_options(text: str) -> tuple[str, dict[str, str]]:
    """A MODEL's name or file, and its options as typed."""
    name, *parts = _OPTION.split(text.strip())
    typed = dict(zip(parts[::2], parts[1::2], strict=True))
    for option, count in Counter(part.replace("_", "-") for part in parts[::2]).items():
        if count > 1:
            raise InputError(f"{name}: the option {option} is given {count} times")
    return name, typed


def _choices(text: str, folder: Path | None) -> list[Choice]:
    name, typed = split_options(text)
    if file := _FILE.fullmatch(name):
        return _choices_in_file(file[1], file[2], typed, folder)
    models = built_in_models()
    if name == "all":
        ready = [model for model in models.values() if not how_to_install(model)]
        return [choose_declared(model, typed) for model in ready]
    if name not in models:
        raise _no_such_model(name, folder)
    return [choose_declared(models[name], typed)]


def _choices_in_file(
    path: str, name: str | None, typed: Mapping[str, str], folder: Path | None
) -> list[Choice]:
    file = UserFile.read(_path(path, folder))
    models = models_in(file)
    if name is not None:
        model = models.get(name) or models.get(name.replace("_", "-"))
        if model is None:
            raise InputError(f"{path}: {unknown('model', name, models)}")
        return [_choice(model, f"{path}@{name}", typed, file)]
    return [
        _choice(model, f"{path}@{model.name}" if len(models) > 1 else path, typed, file)
        for model in models.values()
    ]


def _choice(model: Model, name: str, typed: Mapping[str, str], file: UserFile | None) -> Choice:
    if lack := how_to_install(model):
        raise InputError(f"{model.name} {lack}")
    try:
        options = model.resolve({key: text for key, text in typed.items() if key != "label"})
    except InputError as error:
        raise InputError(f"{model.name}: {error}") from None
    suffix = "".join(f":{key}={text}" for key, text in typed.items())
    label = typed.get("label", model.name + suffix)
    if not label.strip():
        raise InputError(f"{model.name}: the label is empty")
    return Choice(model, options, name + suffix, label, file)


def _no_such_model(name: str, folder: Path | None) -> InputError:
    models = built_in_models()
    for mark in re.finditer(r"[\s:;,=(]", name):
        head, rest = name[: mark.start()], name[mark.start() :]
        if head in models or _FILE.fullmatch(head):
            if mark[0] == ",":
                return InputError(f"'{name}' lists several models, and one is needed here")
            return InputError(f"{head}: write an option as :name=value, not '{rest}'")
    if name and os.path.isfile(_path(f"{name}.py", folder)):
        return InputError(f"unknown model '{name}'; did you mean the file {name}.py?")
    if os.path.isfile(_path(name, folder)):
        return InputError(f"{name} is not a file of models: its name must end in .py")
    return unknown("model", name, dict.fromkeys([*DEFAULT_MODELS, *models]))
