"""Finds models, and reads MODEL arguments such as `sat-position:amo=ladder`."""

import importlib
import pkgutil
import re
from collections.abc import Iterable
from functools import cache

from models._choice import Choice
from models._errors import InputError, unknown
from models._model import Model


@cache
def built_in_models() -> dict[str, Model]:
    """Every model in the two packages, by name. Importing their files imports no solver."""
    found: dict[str, Model] = {}
    for package in ("models._search", "models._encodings"):
        for file in pkgutil.iter_modules(importlib.import_module(package).__path__):
            module = importlib.import_module(f"{package}.{file.name}")
            found |= {item.name: item for item in vars(module).values() if isinstance(item, Model)}
    return found


def choose_models(lists: Iterable[str]) -> list[Choice]:
    """The models in the comma-separated lists of `--models`."""
    return [choice for text in lists for part in text.split(",") for choice in _choices(part)]


def choose_model(text: str) -> Choice:
    choices = _choices(text)
    if len(choices) != 1:
        names = ", ".join(choice.text for choice in choices)
        raise InputError(f"'{text}' stands for several models, and one is needed here: {names}")
    return choices[0]


def _choices(text: str) -> list[Choice]:
    text = text.strip()
    name, *parts = re.split(r":([A-Za-z][\w-]*)=", text)
    typed = dict(zip(parts[::2], parts[1::2], strict=True))
    label = typed.pop("label", None)
    models = built_in_models()
    if name != "all" and name not in models:
        raise unknown("model", name, models)
    choices = []
    for model in models.values() if name == "all" else [models[name]]:
        try:
            options = model.resolve(typed)
        except InputError as error:
            raise InputError(f"{model.name}: {error}") from None
        full_text = model.name + text.removeprefix(name)
        choices.append(Choice(model, options, full_text, label or full_text))
    return choices
