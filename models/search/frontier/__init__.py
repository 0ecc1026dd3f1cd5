"""The model `frontier`. Its method is told in models/kernels/frontier/__init__.py."""

from typing import Annotated

from models.errors import InputError
from models.model.declaration import Options, Tally, TallyingModel, declare
from models.model.run import Run
from models.problem.problem import Problem


def _check_options(options: Options) -> None:
    if options["max-states"] is not None and options["max-states"] < 1:
        raise InputError(f"max-states must be at least 1, not {options['max-states']}")


def _frontier(
    problem: Problem,
    run: Run,
    mirror: Annotated[bool, "keep a state and its mirror image as one"] = True,
    max_states: Annotated[int | None, "give up after this many states in all"] = None,
) -> Tally:
    """Dynamic programming over the ends of paths: counts and draws tours without listing them.

    It takes the vertices in an order that keeps few of them half done, and counts the ways to
    reach each pattern of path ends among those few. Its cost grows with the graph's width, and
    not with the number of tours.
    """
    from models.search.frontier.tally import FrontierTally

    return FrontierTally(problem, run, mirror, max_states)


frontier = declare(
    TallyingModel,
    _frontier,
    name="frontier",
    takes="problem",
    given_steps=True,
    imports=("models.search.frontier.tally",),
    validate=_check_options,
)
