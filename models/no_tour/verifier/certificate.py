"""Reads a certificate's folder, and hands the evidence to the check for its kind."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from models.no_tour.verifier import arguments, frontier
from models.no_tour.verifier.drat import check_refutation
from models.no_tour.verifier.problem import (
    Conclusion,
    InvalidCertificate,
    StoredProblem,
    fields,
    require,
    stored_problem,
    unstated_constraints,
)
from models.no_tour.verifier.weights import check_weights

NAME = "knights-tour-lab: no tour"
_LATEST_FORMAT = 3
CERTIFICATE, FORMULA, PROOF = "certificate.json", "formula.cnf", "proof.drat"
_MOST_BYTES = 2**28

# Each kind of argument: its check, and the keys of the lists of vertices which that is given.
KINDS: dict[str, tuple[Callable[..., Conclusion], list[str]]] = {
    "question": (arguments.question, ["vertices"]),
    "few-moves": (arguments.few_moves, ["vertices"]),
    "colours": (arguments.colours, ["vertices"]),
    "one-way": (arguments.one_way, ["vertices", "others"]),
    "forced-moves": (arguments.forced_moves, ["vertices"]),
    "separator": (arguments.separator, ["vertices"]),
    "crowding": (arguments.crowding, ["vertices"]),
    "enclosure": (arguments.enclosure, ["vertices", "enclosed"]),
    "frontier": (frontier.frontier, ["vertices"]),
}
_OTHER_KINDS = {"weights": ["weights", "cuts", "cut_weights"], "drat": ["cuts"]}


class UnknownFormat(InvalidCertificate):
    """It may well hold, but this release cannot tell."""


def format_of(kind: str, has_direction: bool) -> int:
    """The earliest that can hold the certificate, so that earlier releases read all they can."""
    if kind == "weights":
        return 3
    return 2 if has_direction else 1


def read_document(folder: Path) -> Any:
    path = folder / CERTIFICATE
    require(path.is_file(), f"{path.name} is missing")
    require(path.stat().st_size <= _MOST_BYTES, f"{path.name} is over {_MOST_BYTES >> 20} MB")
    try:
        return json.loads(path.read_bytes(), object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        raise InvalidCertificate(
            f"{path.name} is cut off or is not JSON (line {error.lineno})"
        ) from None
    except (ValueError, RecursionError):
        raise InvalidCertificate(f"{path.name} cannot be read as JSON") from None


def _without_repeats(items: list[tuple[str, Any]]) -> dict[str, Any]:
    # A person would read the first of two values, and Python the last.
    require(len(dict(items)) == len(items), "a key is given twice")
    return dict(items)


def check(
    folder: Path, asked: Any = None, one_based: bool = False
) -> tuple[StoredProblem, Conclusion]:
    """Raises InvalidCertificate unless the stored problem has no tour, and is the one `asked`."""
    document = read_document(folder)
    require(
        isinstance(document, dict) and document.get("certificate") == NAME,
        f"{CERTIFICATE} is not a certificate that there is no tour",
    )
    version = document.get("format")
    require(type(version) is int and 0 < version < 10**6, "its format version is missing or bad")
    if version > _LATEST_FORMAT:
        raise UnknownFormat(
            f"it has format {version}, and this release reads up to {_LATEST_FORMAT}"
        )
    kind = document.get("kind")
    require(kind in (*KINDS, *_OTHER_KINDS), "its kind of evidence is missing or unknown")
    keys = KINDS[kind][1] if kind in KINDS else _OTHER_KINDS[kind]
    fields(document, "it", "certificate", "format", "kind", "problem", *keys)

    problem = StoredProblem(document["problem"], one_based)
    expected = format_of(kind, problem.has_direction)
    require(version == expected, f"a certificate of this kind and problem has format {expected}")
    if asked is not None:
        meant, unstated = stored_problem(asked), unstated_constraints(asked)
        if respect := problem.difference(meant):
            raise InvalidCertificate(
                f"it is about a problem with another {respect} ({problem.title()})"
            )
        require(not unstated, f"it is about a problem without {unstated}")
        problem.label = meant.label
    # The one tour that is no cycle of the circuit, since that would take an edge twice.
    is_one_step = (
        problem.n == 1
        and not problem.closed
        and not problem.required_edges
        and not problem.required_moves
    )
    require(not is_one_step, f"one {problem.one} is an open tour")
    if kind == "weights":
        return problem, check_weights(problem, document)
    if kind == "drat":
        files = folder / FORMULA, folder / PROOF
        return problem, check_refutation(problem, document["cuts"], *files)
    return problem, check_evidence(problem, kind, document)


def check_evidence(problem: StoredProblem, kind: str, stored: dict[str, Any]) -> Conclusion:
    argument, keys = KINDS[kind]
    return argument(problem, *(problem.vertex_list(stored[key], "the evidence") for key in keys))
