"""A model's options: the parameters of its function that have defaults."""

import inspect
import math
import typing
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from models.errors import InputError, unknown

_SWITCHES = {"on": True, "true": True, "yes": True, "1": True}
_SWITCHES |= {"off": False, "false": False, "no": False, "0": False}


@dataclass(frozen=True)
class Option:
    """`kind` is bool, int, float, str, or tuple for whole numbers joined with `+`."""

    default: Any
    kind: type = str
    choices: tuple[Any, ...] = ()
    help: str = ""

    def parse(self, name: str, text: str) -> Any:
        if self.default is None and text.lower() == "none":
            return None
        if self.choices:
            by_text = {show_value(choice): choice for choice in self.choices}
            for spelling in (text, text.lower()):
                if spelling in by_text:
                    return by_text[spelling]
            raise unknown(f"value of {name}", text, by_text)
        try:
            return self._convert(text)
        except (KeyError, ValueError):
            raise InputError(f"{name} takes {self.expects}, not '{text}'") from None

    def _convert(self, text: str) -> Any:
        if self.kind is bool:
            return _SWITCHES[text.lower()]
        if self.kind is tuple:
            return tuple(_whole_number(part) for part in text.split("+"))
        if self.kind is int:
            return _whole_number(text)
        if self.kind is float and math.isnan(float(text)):
            raise ValueError(text)
        return self.kind(text)

    @property
    def expects(self) -> str:
        if self.choices:
            return "|".join(map(show_value, self.choices))
        return {
            bool: "on|off",
            int: "a whole number",
            float: "a number",
            tuple: "whole numbers joined with +",
        }.get(self.kind, "text")


def _whole_number(text: str) -> int:
    """Also reads 1e6."""
    try:
        return int(text)
    except ValueError:
        if not float(text).is_integer():
            raise
        return int(float(text))


def show_value(value: Any) -> str:
    """An option's value, as it is typed."""
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, tuple | list):
        return "+".join(map(str, value))
    return "none" if value is None else str(value)


def options_of(function: Callable[..., Any]) -> dict[str, Option]:
    """`Literal[...]` gives an option its choices, and `Annotated[type, "words"]` its help."""
    options = {}
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.default is not parameter.empty and name != "run":
            annotation = parameter.annotation
            if isinstance(annotation, str):
                annotation = _evaluated(annotation, function)
            options[name.replace("_", "-")] = _option(parameter.default, annotation)
    return options


def _evaluated(annotation: str, function: Callable[..., Any]) -> Any:
    try:
        return eval(annotation, inspect.unwrap(function).__globals__)
    except NameError:
        # A name that only a type checker imports. The default still shows the option's kind.
        return None


def _option(default: Any, annotation: Any) -> Option:
    words = ""
    if typing.get_origin(annotation) is Annotated:
        annotation, words, *_ = typing.get_args(annotation)
    if typing.get_origin(annotation) is Literal:
        return Option(default, type(default), typing.get_args(annotation), str(words))
    # `int | None = None` has its kind in the annotation alone.
    hints = (annotation, typing.get_origin(annotation), type(default), *typing.get_args(annotation))
    origins = [typing.get_origin(hint) or hint for hint in hints]
    kinds = [tuple if origin is list else origin for origin in origins]
    kind = next((kind for kind in kinds if kind in (bool, int, float, str, tuple)), str)
    return Option(default, kind, help=str(words))


def check_budget(name: str, options: Mapping[str, Any]) -> None:
    """For a model's `validate`: the option is at least 1, or None for no limit."""
    if options[name] is not None and options[name] < 1:
        raise InputError(f"{name} must be at least 1, not {options[name]}")
