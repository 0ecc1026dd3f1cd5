"""Gives a function of `runners.api` the keywords of a group of options."""

from collections.abc import Callable
from functools import wraps
from inspect import Parameter, signature
from typing import Any, TypeVar, cast, get_type_hints

from models.errors import InputError
from models.formats.text_files import errors_in
from models.model.choice import being_loaded
from runners._run.options import options_in, values_of

Function = TypeVar("Function", bound=Callable[..., Any])


def with_keywords(group: type, **defaults: Any) -> Callable[[Function], Function]:
    """The function's `**options` get a checked value for every option, and `help` lists them."""
    options, hints = options_in(group), get_type_hints(group)
    keywords = [
        Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=hints[name])
        for name, default in values_of(group, defaults).items()
    ]

    def checked(name: str, value: object) -> object:
        if name not in options or (value is None and options[name].default is None):
            return value
        with errors_in(name):
            return options[name].kind.read(value)

    def decorate(function: Function) -> Function:
        *named, _ = signature(function).parameters.values()
        public = signature(function).replace(parameters=[*named, *keywords])

        @wraps(function)
        def call(*arguments: object, **given: object) -> object:
            if being_loaded:
                # The file would otherwise run its own comparison each time that a run loads it.
                raise InputError(
                    'in a file of models, put calls to runners.api under if __name__ == "__main__":'
                )
            bound = public.bind(*arguments, **given)
            bound.apply_defaults()
            return function(**{name: checked(name, v) for name, v in bound.arguments.items()})

        vars(call)["__signature__"] = public
        return cast(Function, call)

    return decorate
