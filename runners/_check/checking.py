"""Checks one model from beginning to end, for the command and for the API."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from models.model.choice import Choice
from runners._check.batches import isolated_batch
from runners._check.case_text import parse_case
from runners._check.examination import examine, examine_case, shrink
from runners._check.trial import Candidate
from runners._check.wording import describe
from runners._isolation.isolator import Isolator
from runners._isolation.messages import Limits, default_memory_limit

SECONDS_A_CASE = 5.0


@dataclass(frozen=True)
class Checked:
    """A model that answered too little has neither passed nor failed."""

    passed: bool
    failed: bool
    text: str


def check_model(
    choice: Choice,
    seed: int = 0,
    time_limit: float | None = None,
    memory_limit: float | None = None,
    case: str | None = None,
    announce: Callable[[str], object] = lambda stage: None,
) -> Checked:
    """The limits apply to each case. `case` is one that an earlier check has printed."""
    limits = Limits(time_limit or SECONDS_A_CASE, memory_limit or default_memory_limit())
    candidate = Candidate(choice, seed)
    with Isolator() as isolator:
        batch = partial(isolated_batch, isolator, limits)
        if case is None:
            examination = examine(candidate, batch, announce)
            shrink(candidate, batch, examination)
        else:
            examination = examine_case(candidate, batch, parse_case(case))
    flags = {"--seed": seed, "--time-limit": time_limit, "--memory-limit": memory_limit}
    command = [choice.text, *(str(word) for flag in flags.items() if flag[1] for word in flag)]
    failed = examination.counterexample is not None
    text = describe(choice.label, choice.model, examination, command)
    return Checked(examination.conclusive and not failed, failed, text)
