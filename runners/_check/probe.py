"""An encoding under test: the same driver, on a formula that is watched and may be altered."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

from models.backends.encoding import Encoding, Statement
from models.model.choice import Choice
from models.model.declaration import Model, Options, Subject
from models.model.run import Run
from models.model.tour_variables import Arcs, Positions, TourVariables, Value
from runners._check.planted_cases import PlantedCase

Pairs = list[tuple[int, int]]


def is_encoding(model: Model) -> bool:
    return isinstance(model, Encoding)


@dataclass
class Probe:
    """The first three fields alter the formula. The others say what was seen."""

    dropped: Collection[str] = ()
    held_to: PlantedCase | None = None
    as_for_one_tour: bool = False

    families: list[str] = field(default_factory=list)
    breaks_symmetry: bool = False
    has_positions: bool = False
    assignment: list[str] = field(default_factory=list)

    def attach(self, choice: Choice) -> Choice:
        """The choice with this probe in its driver, if it is an encoding."""
        model: Any = choice.model
        if not is_encoding(model):
            return choice

        def build(_: Model, subject: Subject, options: Options, run: Run, *unused: Any) -> Any:
            seen_run = Run(run.seed) if self.as_for_one_tour else run
            builder, variables = model.build(subject, options, seen_run, self.dropped)
            self._watch(builder, variables)
            if self.held_to:
                _require_one(builder, variables, _plantings(self.held_to, variables))
            else:
                # A solver takes a literal beyond the last variable, which a later one then shares.
                builder.check_literals()
            return builder, variables

        probed = type(type(model).__name__, (type(model),), {"build": build})
        traits = {trait.name: getattr(model, trait.name) for trait in fields(model)}
        return replace(choice, model=probed(**traits))

    def _watch(self, builder: Statement, variables: TourVariables) -> None:
        self.families = builder.families
        self.breaks_symmetry = builder.breaks_symmetry
        self.has_positions = isinstance(variables, Positions)
        decode = variables.decode

        def note_and_decode(value: Value) -> list[int]:
            try:
                return decode(value)
            except Exception:
                self.assignment = [variables.meaning(p, str) for p in variables.chosen(value)]
                raise

        vars(variables)["decode"] = note_and_decode


def _plantings(case: PlantedCase, variables: TourVariables) -> Iterator[Pairs]:
    """Each way to spell what is planted. Symmetry breaking may rule out all of them but one."""
    # An open tour is a cycle through the vertex that the reduction adds.
    added = list(range(case.n, variables.n))
    covers = [[added + first, second] for first, second in case.pairs] or [[added + case.order]]
    # These are whole cycles already, and a kind of Arcs may add a dummy vertex to what it is given.
    spelling = Arcs(variables.n, {}) if isinstance(variables, Arcs) else variables
    for cycles in covers:
        if isinstance(variables, Positions):
            # Steps can spell two cycles only as a jump from one into the middle of the other.
            order = [*cycles[0], *(v for cycle in cycles[1:] for v in cycle[1:] + cycle[:1])]
            for listing in _listings(order, rotate=case.closed or bool(added)):
                if (listing[0], 0) in variables:
                    yield variables.pairs_of(listing)
        else:
            for way in (1, -1):
                yield [pair for cycle in cycles for pair in spelling.pairs_of(cycle[::way])]


def _listings(order: list[int], rotate: bool) -> Iterator[Sequence[int]]:
    for way in (order, order[::-1]):
        for first in range(len(way) if rotate else 1):
            yield way[first:] + way[:first]


def _require_one(builder: Statement, variables: TourVariables, plantings: Iterator[Pairs]) -> None:
    """A pair that has no variable is false, and rules out its planting."""
    possible = [
        [variables[pair] for pair in pairs]
        for pairs in plantings
        if all(pair in variables for pair in pairs)
    ]
    builder.require_one_of(possible)
