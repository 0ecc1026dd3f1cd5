"""Drops each constraint family from each built-in encoding, and sees whether the check notices.

A family must be caught, or be listed below with the reason why it is redundant. A redundant family
is put to the small graphs, as a test of that reason; with --full, to the whole check.
"""

import argparse
import sys
from collections.abc import Iterator, Sequence
from fnmatch import fnmatch
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from models import Run
from models.backends.encoding import Encoding, typed_name
from models.catalog import built_in_models, choose_model
from models.model.solving import subject_of
from runners._check.cases import Case, PlantedCase
from runners._check.examination import examine
from runners._check.trial import Batch, Candidate, Result, Trial, is_encoding, isolated_batch
from runners._isolation.isolator import Isolator
from runners._isolation.messages import Limits
from runners._store.machine import this_machine

_COUNTERS = ("sat-adder", "sat-lfsr", "sat-crt")
_POSITIONS = (*_COUNTERS, "sat-unary")
# By default sat-adder and sat-crt leave the root's position free, and need both degree constraints.
_PINNED = ("sat-lfsr", "sat-unary", "cpsat-mtz")
_WALK = "positions make the walk {} the root take n moves, which uses up all n arcs"

# The models, a pattern for the family, and why the rest of the encoding still has the same tours.
REDUNDANT = [
    (("*",), "one direction", "it only breaks symmetry"),
    (("*",), "no u-turns", "a cycle of two vertices is a subtour, and those are excluded"),
    (_COUNTERS, "parity", "it fixes bits that the positions imply"),
    (_PINNED, "one successor", _WALK.format("back from")),
    (_PINNED, "one predecessor", _WALK.format("on from")),
    (("mip-flow",), "one predecessor", "flow enters the others, and 'one direction' the root"),
    (_POSITIONS, "root position*", "no cycle can miss the root, wherever the count begins"),
    (_POSITIONS, "last position*", "no cycle can miss the root, wherever the count ends"),
    (_PINNED, "valid position", "the root's cycle has n vertices, and its positions are valid"),
    (("sat-adder",), "valid position", "it is empty: every pattern is a number"),
    (("sat-crt",), "valid position mod 4", "it is empty: every pattern is a number"),
    (("sat-unary",), "next position", "'previous position' says the same backwards"),
    (("sat-unary",), "previous position", "'next position' says the same forwards"),
    (("sat-unary",), "one position", "counting back from n - 1, the pruned root can only be at 0"),
    (("sat-position",), "moves", "'moves back' says the same backwards"),
    (("sat-position",), "moves back", "'moves' says the same forwards"),
    (("sat-position",), "one vertex a step", "moves in both directions leave no step empty"),
]

# Families that are needed, or present, only under other options.
NEEDED_WITH_OPTIONS = [
    "sat-unary:implied=off:drop=next-position",
    "sat-unary:implied=off:drop=one-position",
    "sat-position:implied=off:drop=moves",
    "sat-position:implied=off:drop=one-vertex-a-step",
    "sat-crt:moduli=2+3:drop=cuts",
    "cpsat-mtz:ranks=linear:drop=one-successor",
    "cpsat-mtz:ranks=linear:drop=one-predecessor",
    "mip-flow:symmetry=off:drop=one-predecessor",
]


def encodings() -> list[str]:
    return [name for name, model in built_in_models().items() if is_encoding(model)]


def mutants(name: str) -> Iterator[tuple[str, str | None]]:
    """A MODEL that drops one family, and why that is redundant, if it is."""
    for family in _families(name):
        reasons = (
            reason
            for models, pattern, reason in REDUNDANT
            if fnmatch(family, pattern) and any(fnmatch(name, model) for model in models)
        )
        yield f"{name}:drop={typed_name(family)}", next(reasons, None)
    yield from ((model, None) for model in NEEDED_WITH_OPTIONS if model.startswith(f"{name}:"))


def _families(name: str) -> list[str]:
    """Those of sat-crt depend on the size. These sizes have every modulus that it uses to 300."""
    choice, families = choose_model(name), []
    assert isinstance(choice.model, Encoding)
    for n in (8, 10, 15, 30, 60, 250) if name == "sat-crt" else (10,):
        subject = subject_of(PlantedCase(n, True, "tour").problem(), choice.model)
        families += choice.model.build(subject, choice.options, Run())[0].families
    return list(dict.fromkeys(families))


def _small_graphs_only(batch: Batch, candidate: Candidate, cases: Sequence[Case]) -> list[Trial]:
    if isinstance(cases[0], PlantedCase) or cases[0].board:
        return [Trial(case, Result.NOT_TRIED) for case in cases]
    return batch(candidate, cases)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("encodings", nargs="*", default=encodings())
    parser.add_argument("--full", action="store_true", help="the whole check for every family")
    arguments = parser.parse_args()
    print("| Model | The check | Why the family is redundant |")
    print("| --- | --- | --- |")
    needed = caught = redundant = refuted = 0
    with Isolator() as isolator:
        whole: Batch = partial(isolated_batch, isolator, Limits(5.0))
        for model, reason in (m for name in arguments.encodings for m in mutants(name)):
            batch = partial(_small_graphs_only, whole) if reason and not arguments.full else whole
            found = examine(Candidate(choose_model(model)), batch).counterexample
            verdict = f"{found.result}, at n = {found.case.n}" if found else "finds nothing"
            print(f"| `{model}` | {verdict} | {reason or ''} |", flush=True)
            if reason:
                redundant, refuted = redundant + 1, refuted + bool(found)
            else:
                needed, caught = needed + 1, caught + bool(found)
    print(f"\nCaught {caught} of the {needed} families that are needed.")
    print(f"Of the {redundant} that are listed as redundant, {refuted} gave a counterexample.")
    machine = ", ".join(f"{key} {value}" for key, value in this_machine().items())
    print(f"\nMachine: {machine}.")
    return int(caught < needed or refuted > 0)


if __name__ == "__main__":
    sys.exit(main())
