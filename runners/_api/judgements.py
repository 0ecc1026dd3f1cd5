"""What `verify`, `check` and `certify` take and return. A result is true if all is well."""

import json
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Annotated, Any, TypedDict

import numpy as np

from models.errors import InputError
from models.problem.layouts import NumberedGraph
from models.problem.problem import Problem
from runners._api.results import Answer, Printed
from runners._run.checked_run import MAX_SEED
from runners._run.options import POSITIVE, Option, ProblemKeywords, whole

TourLike = str | os.PathLike[str] | Answer | Iterable[Any]


class _LimitKeywords(TypedDict, total=False):
    time_limit: Annotated[float | None, Option(POSITIVE, "in seconds")]
    memory_limit: Annotated[float | None, Option(POSITIVE, "in MB")]


class CheckKeywords(_LimitKeywords, total=False):
    seed: Annotated[int, Option(whole(0, MAX_SEED), "of the cases and the model", default=0)]


class CertifyKeywords(ProblemKeywords, _LimitKeywords):
    pass


@dataclass(frozen=True)
class Verification(Printed):
    """`verdicts` has the keys of `verify --format json`, for each tour or for the certificate."""

    legal: bool
    closed: bool
    fault: str | None
    verdicts: list[dict[str, Any]]
    _text: str = field(repr=False)

    def __bool__(self) -> bool:
        return self.legal

    def __str__(self) -> str:
        return self._text


@dataclass(frozen=True)
class Check(Printed):
    """A model that answered too little has neither passed nor failed."""

    passed: bool
    failed: bool
    _text: str = field(repr=False)

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        return self._text


@dataclass(frozen=True)
class Certificate(Printed):
    """`reason` is the argument that the verifier accepted, or why there is none."""

    certified: bool
    reason: str
    folder: str | None

    def __bool__(self) -> bool:
        return self.certified

    def __str__(self) -> str:
        return f"{'certified' if self.certified else 'not certified'}: {self.reason}"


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
