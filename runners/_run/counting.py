"""A run for many tours. Each that comes has passed the checker, and none comes twice.

Under `auto`, `frontier` goes first where it is likely to be the faster way.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from models.catalog import choose_model
from models.checker import find_fault_among
from models.errors import InputError
from models.model.choice import Choice
from models.model.declaration import TallyingModel, Wanted
from models.model.run import Run
from models.model.solving import Outcome, Status, list_or_count
from models.problem.graph import Ints
from models.problem.problem import Problem
from runners._isolation.child import Channel
from runners._isolation.isolator import Isolator
from runners._isolation.messages import Ending, Progress
from runners._run.checked_run import Rejected, RunResult, RunSettings, begin, result_of

# Up to these, a search is done before the kernels are loaded.
_FEW_VERTICES = 64
_FEW_SPARE_EDGES = 14
_FEW_TOURS = 100
# A listing, or a count with clues, keeps all its layers, and shows nothing until then.
_STATES_TO_KEEP = 10_000_000


def many_tours(
    isolator: Isolator,
    problem: Problem,
    choice: Choice,
    settings: RunSettings,
    wanted: Wanted,
    take: Callable[[Ints | int], None],
    on_progress: Callable[[Progress], None] | None = None,
) -> RunResult:
    """Hands `take` each batch of tours once it is checked, or a count that no checker has seen.

    `found` and `infeasible` say that nothing that was wanted is missing.
    """

    def check(tours: Ints | int) -> None:
        if not isinstance(tours, int):
            tours = tours.astype(np.promote_types(tours.dtype, np.int32), copy=False)
            if fault := find_fault_among(problem, tours):
                raise Rejected(fault.message)
        take(tours)

    # Once glibc has freed a large block, it keeps smaller ones for reuse. Otherwise the arrays
    # of each batch are fresh pages, whose faults cost as much as checking does.
    np.empty(2**24, dtype=np.uint8)
    choices = _choices_for(problem, choice, wanted)
    task = partial(_work, problem, choice, choices, settings, wanted)
    imports = tuple(module for each in choices for module in each.imports_for(problem, True))
    try:
        ending = isolator.run(task, settings.limits, imports, check, on_progress)
    except Rejected as rejection:
        ending = Ending(failure=Status.WRONG, reason=str(rejection))
    return replace(result_of(ending), tour=None)


def _choices_for(problem: Problem, choice: Choice, wanted: Wanted) -> list[Choice]:
    """They are tried in turn, until one does not give up."""
    is_auto = choice.model.built_in and choice.model.name == "auto"
    if wanted.sample:
        if not (is_auto or isinstance(choice.model, TallyingModel)):
            raise InputError(f"{choice.label} cannot draw tours uniformly: use frontier, or auto")
        return [choose_model("frontier") if is_auto else choice]
    if not is_auto or problem.has_question or (wanted.limit and wanted.limit <= _FEW_TOURS):
        return [choice]
    if problem.n <= _FEW_VERTICES and len(problem.graph.edges) <= problem.n + _FEW_SPARE_EDGES:
        return [choice]
    states = "none" if wanted.number and not problem.given_steps else _STATES_TO_KEEP
    return [choose_model(f"frontier:max-states={states}"), choice]


def _work(
    problem: Problem,
    asked: Choice,
    choices: list[Choice],
    settings: RunSettings,
    wanted: Wanted,
    channel: Channel,
) -> Outcome:
    problem, outcome = begin(problem, asked, settings, channel)
    if outcome:
        return outcome
    run = Run(settings.model_seed, True, channel.record)
    for choice in choices:
        if choice.model is not asked.model:
            run.record(picked=choice.model.name)
        outcome = list_or_count(problem, choice, run, wanted, channel.emit)
        if choice is choices[-1] or outcome.status not in (Status.GAVE_UP, Status.UNSUPPORTED):
            break
        run.record(reached="", frontier_gave_up=str(outcome.reason))
    assert outcome
    return outcome
