"""From Python values to what the commands take: problems, models, tours and options."""

import json
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import wraps
from inspect import Parameter, signature
from typing import Any, Protocol, TypeVar, cast, get_type_hints, runtime_checkable

import numpy as np

from models.catalog import choose_declared, choose_model
from models.errors import InputError
from models.formats.loading import ProblemOptions, count_problems, load_problems, with_options
from models.formats.source import from_networkx
from models.formats.text_files import errors_in
from models.model.choice import Choice, being_loaded
from models.model.declaration import Model
from models.problem.graph import Ints
from models.problem.layouts import NumberedGraph
from models.problem.problem import Problem
from runners._api.results import Answer
from runners._run.options import options_in, values_of


@runtime_checkable
class NetworkXGraph(Protocol):
    """Knows a graph without importing NetworkX."""

    def is_directed(self) -> bool: ...

    def is_multigraph(self) -> bool: ...


ProblemLike = int | str | os.PathLike[str] | Problem | NetworkXGraph
ModelLike = str | os.PathLike[str] | Model | Choice
TourLike = str | os.PathLike[str] | Answer | Iterable[Any]
Function = TypeVar("Function", bound=Callable[..., Any])


# Problems


def problems_from(given: Any, options: ProblemOptions) -> list[str | Problem]:
    """Each as a PROBLEM argument, or as the problem itself. The options are not yet applied."""
    if isinstance(given, tuple) and len(given) == 2 and all(type(side) is int for side in given):
        raise InputError("write a board as '{0}x{1}', or two boards as [{0}, {1}]".format(*given))
    if isinstance(given, Mapping):
        items: list[Any] = [
            _named(item, name) for name, item in _several(given.items(), "problems")
        ]
    else:
        items = [given] if isinstance(given, NetworkXGraph) else _several(given, "problems")
        for place, item in enumerate(items):
            if isinstance(item, NetworkXGraph):
                unnamed = f"graph {place + 1}" if len(items) > 1 else "graph"
                items[place] = _networkx_problem(item, unnamed)
    if (options.piece or options.hole) and any(isinstance(item, Problem) for item in items):
        raise InputError("piece and hole apply to a size or a file, not to a Problem or a graph")
    return [item if isinstance(item, Problem) else str(item) for item in items]


def loaded_problems(given: object, options: ProblemOptions) -> list[Problem]:
    problems = []
    for item in problems_from(given, options):
        if isinstance(item, str):
            problems += load_problems(item, options)
        else:
            problems.append(with_options(item, options))
    return problems


def problem_from(given: object, options: ProblemOptions) -> Problem:
    # Counting builds no board.
    count = count_problems(given, options) if isinstance(given, str) else 1
    problems = loaded_problems(given, options) if count == 1 else []
    if len(problems) != 1:
        raise InputError(
            f"{given} stands for {len(problems) or count} problems, and one is needed here"
        )
    return problems[0]


def _named(item: object, name: object) -> Problem:
    problem = _networkx_problem(item, "") if isinstance(item, NetworkXGraph) else item
    if not isinstance(problem, Problem):
        raise InputError(
            f"'{name}': a dictionary gives names to graphs and Problems, not to {item!r}"
        )
    return replace(problem, name=_one_line(name))


def _networkx_problem(graph: Any, unnamed: str) -> Problem:
    """It answers in the graph's own labels."""
    plain = from_networkx(graph)
    numbers = range(plain.n) if plain.names else (int(float(str(node))) for node in graph)
    nodes = dict(zip(numbers, graph, strict=True))
    layout = _LabelledGraph(plain.numbers, plain.edges, plain.directed, plain.names, (), nodes)
    return Problem(_one_line(graph.name or unnamed), layout)


def _one_line(name: object) -> str:
    return " ".join(str(name).split())


@dataclass(frozen=True, eq=False)
class _LabelledGraph(NumberedGraph):
    nodes: Mapping[int, Any] = field(default_factory=dict)

    def known_as(self, numbers: Ints) -> list[Any]:
        return [self.nodes[number] for number in numbers.tolist()]

    def __reduce__(self) -> tuple[Any, ...]:
        # A label may be any object, and a run needs only its name.
        return NumberedGraph, (self.numbers, self.edges, self.directed, self.names)


# Models and tours


def models_from(given: object) -> list[str | Choice]:
    """Each as a list for `--models`, or as one model."""
    return [
        os.fspath(item) if isinstance(item, str | os.PathLike) else choice_from(item)
        for item in _several(given, "models")
    ]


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


def path_or_text(tour: TourLike, problem: Problem | None) -> tuple[str, str | None]:
    """A path; or a name for messages, and the tour as a file would have it."""
    if isinstance(tour, os.PathLike):
        return os.path.expanduser(tour), None
    if isinstance(tour, str):
        path = os.path.expanduser(tour)
        is_path = os.path.exists(path) or not (set(tour) & set(" \n,>"))
        return (path, None) if is_path else ("the text", tour)
    steps: Any = (tour.tour or tour.best) if isinstance(tour, Answer) else tour
    if not isinstance(steps, Iterable):
        raise InputError("there is no tour to verify: give a path, a text, a grid or a list")
    graph = problem.layout if problem else None
    try:
        steps = [step.tolist() if isinstance(step, np.ndarray) else step for step in steps]
        if isinstance(graph, NumberedGraph) and not graph.shape:
            # From a NetworkX graph's labels to what a file would call them.
            in_files = NumberedGraph.known_as(graph, graph.numbers)
            called = dict(zip(graph.known_as(graph.numbers), in_files, strict=True))
            steps = [called.get(step, step) for step in steps]
        return "the tour", json.dumps({"tour": steps}, ensure_ascii=False, default=int)
    except (TypeError, ValueError):
        raise InputError("a tour holds squares, step numbers or a graph's vertices") from None


# Options


def with_keywords(
    group: type, *, fill_in: bool = True, **defaults: Any
) -> Callable[[Function], Function]:
    """The function's `**options` get the checked options of the group, and `help` lists them.

    With `fill_in`, those that are not given get their defaults.
    """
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
            if fill_in:
                bound.apply_defaults()
            return function(**{name: checked(name, v) for name, v in bound.arguments.items()})

        vars(call)["__signature__"] = public
        return cast(Function, call)

    return decorate
