"""From Python values to problems and models."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import wraps
from inspect import Parameter, signature
from typing import Any, Protocol, TypeVar, cast, get_type_hints, runtime_checkable

from models.catalog import choose_declared, choose_model, choose_models, with_distinct_labels
from models.errors import InputError
from models.formats.loading import ProblemOptions, load_problems, with_options
from models.formats.source import from_networkx
from models.formats.text_files import errors_in
from models.model.choice import Choice, being_loaded
from models.model.declaration import Model
from models.problem.graph import Ints
from models.problem.layouts import NumberedGraph
from models.problem.problem import Problem
from runners._run.options import options_in, values_of

# Gives a function of `runners.api` the keywords of a group of options.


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


# A NetworkX graph as a problem that answers in the graph's own labels.


@runtime_checkable
class NetworkXGraph(Protocol):
    """Knows a graph without importing NetworkX."""

    def is_directed(self) -> bool: ...

    def is_multigraph(self) -> bool: ...


@dataclass(frozen=True, eq=False)
class _LabelledGraph(NumberedGraph):
    nodes: Mapping[int, Any] = field(default_factory=dict)

    def known_as(self, numbers: Ints) -> list[Any]:
        return [self.nodes[number] for number in numbers.tolist()]

    def __reduce__(self) -> tuple[Any, ...]:
        # A label may be any object, and a run needs only its name.
        return NumberedGraph, (self.numbers, self.edges, self.directed, self.names)


def networkx_problem(graph: Any) -> Problem:
    plain = from_networkx(graph)
    numbers = range(plain.n) if plain.names else (int(float(str(node))) for node in graph)
    nodes = dict(zip(numbers, graph, strict=True))
    layout = _LabelledGraph(plain.numbers, plain.edges, plain.directed, plain.names, (), nodes)
    return Problem(" ".join(str(graph.name or "graph").split()), layout)


ProblemLike = int | str | os.PathLike[str] | Problem | NetworkXGraph
ModelLike = str | os.PathLike[str] | Model | Choice


def problems_from(given: object, options: ProblemOptions) -> list[Problem]:
    if isinstance(given, tuple) and len(given) == 2 and all(type(side) is int for side in given):
        raise InputError("write a board as '{0}x{1}', or two boards as [{0}, {1}]".format(*given))
    problems = []
    for each in [given] if isinstance(given, NetworkXGraph) else _several(given, "problems"):
        item = networkx_problem(each) if isinstance(each, NetworkXGraph) else each
        if not isinstance(item, Problem):
            problems += load_problems(str(item), options)
        elif options.piece or options.hole:
            raise InputError(
                "piece and hole apply to a size or a file, not to a Problem or a graph"
            )
        else:
            problems.append(with_options(item, options))
    return problems


def problem_from(given: object, options: ProblemOptions) -> Problem:
    problems = problems_from(given, options)
    if len(problems) != 1:
        raise InputError(f"{given} stands for {len(problems)} problems, and one is needed here")
    return problems[0]


def choices_from(given: object) -> list[Choice]:
    choices = []
    for item in _several(given, "models"):
        is_text = isinstance(item, str | os.PathLike)
        choices += choose_models([os.fspath(item)]) if is_text else [choice_from(item)]
    return with_distinct_labels(choices)


def choice_from(given: object) -> Choice:
    if isinstance(given, str | os.PathLike):
        return choose_model(os.fspath(given))
    if isinstance(given, Choice):
        return given
    if isinstance(given, Model):
        return choose_declared(given, {})
    raise InputError(
        f"{getattr(given, '__name__', given)!r} is not a model: give a name, a file, or a function "
        "that is decorated with @cnf_model, @cpsat_model, @mip_model or @tour_model"
    )


def _several(given: Any, what: str) -> list[Any]:
    items = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if not items:
        raise InputError(f"the list of {what} is empty")
    return items
