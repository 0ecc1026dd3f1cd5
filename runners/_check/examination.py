"""The whole check of one model: its stages, the shrinking of a failure, and the conclusion."""

import os
import re
import shlex
import textwrap
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial

from models.model.choice import Choice
from models.model.declaration import Model
from models.problem.problem import question_words
from models.problem.reduction import cycle_graph
from runners._check.brute_force import TooLarge
from runners._check.cases import (
    Ask,
    Case,
    PlantedCase,
    SmallCase,
    case_text,
    large_boards,
    narrow_cases,
    parse_case,
    planted_cases,
    small_boards,
    small_graphs,
    special_cases,
)
from runners._check.trial import Batch, Candidate, Result, Trial, is_encoding, isolated_batch
from runners._isolation.isolator import Isolator
from runners._isolation.messages import Limits, default_memory_limit

SECONDS_A_CASE = 5.0
# A stage runs from small to large, so after this many the rest would meet the limit too.
_MOST_LIMITS_MET = 2
_MOST_LISTED_SLOWLY = 16
_SHRINK_SECONDS = 10
_SHRINK_BATCH = 16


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


@dataclass
class Examination:
    """`repeats` says that the counterexample also fails alone, in a new process."""

    stages: dict[str, list[Trial]] = field(default_factory=dict)
    counterexample: Trial | None = None
    fully_shrunk: bool = True
    repeats: bool = True

    @property
    def trials(self) -> list[Trial]:
        return [trial for stage in self.stages.values() for trial in stage]

    @property
    def conclusive(self) -> bool:
        """A slow model may leave large cases open, but not the first stage, and not every case."""
        first_stage = next(iter(self.stages.values()))
        return all(trial.result is not Result.LIMIT for trial in first_stage) and any(
            trial.result is Result.RIGHT for trial in self.trials
        )


def examine(
    candidate: Candidate, batch: Batch, announce: Callable[[str], object] = lambda stage: None
) -> Examination:
    """Runs the stages until one fails. The failure is as it was met, not yet shrunk."""
    examination = Examination()
    for name, cases in _stages(candidate, examination):
        announce(name)
        trials = examination.stages[name] = _run_stage(candidate, batch, cases)
        if trials[-1].fails:
            examination.counterexample = trials[-1]
            break
        if len(examination.stages) == 1 and trials[-1].result is Result.NOT_TRIED:
            break
    return examination


def examine_case(candidate: Candidate, batch: Batch, case: Case) -> Examination:
    (trial,) = batch(candidate, [case])
    return Examination({"the given case": [trial]}, trial if trial.fails else None)


def _stages(candidate: Candidate, so_far: Examination) -> Iterator[tuple[str, Sequence[Case]]]:
    model = candidate.choice.model
    graphs = _graphs_in_order(candidate.seed, model.given_steps, model.takes == "graph")
    yield "small graphs", _with_asks(model, graphs)
    yield "small boards", _with_asks(model, small_boards())
    if model.exact:
        yield "narrow graphs", [replace(case, ask="all") for case in narrow_cases(candidate.seed)]
    else:
        yield "large boards", large_boards()
    quadratic = any(trial.has_positions for trial in so_far.trials)
    yield "planted graphs", planted_cases(candidate.seed, is_encoding(model), quadratic)
    special = special_cases(candidate.seed)
    if handled := [case for case in special if case.question.keys() <= model.abilities]:
        yield "special tours", _with_asks(model, handled)


@cache
def _graphs_in_order(seed: int, constrained: bool, reduced: bool) -> Sequence[SmallCase]:
    return sorted(small_graphs(seed, constrained), key=lambda case: case.size(reduced))


def _with_asks(model: Model, cases: Sequence[SmallCase]) -> list[SmallCase]:
    asks: list[Ask] = ["one", "all"] if model.exact else ["one"]
    # Only a function that sees the run can build one formula to solve and another to count.
    if model.exact and is_encoding(model) and model.takes_run:
        asks.append("formula")
    return [
        replace(case, ask=ask)
        for case in cases
        for ask in asks
        if ask == "one" or _is_worth_listing(model, case)
    ]


def _is_worth_listing(model: Model, case: SmallCase) -> bool:
    if case.minimise or case.longest:
        return False
    return not model.lists_slowly or len(case.tours()) <= _MOST_LISTED_SLOWLY


def _run_stage(candidate: Candidate, batch: Batch, cases: Sequence[Case]) -> list[Trial]:
    trials: list[Trial] = []
    for _ in range(_MOST_LIMITS_MET):
        trials += batch(candidate, cases[len(trials) :])
        if len(trials) == len(cases) or trials[-1].fails:
            return trials
    return trials + [Trial(case, Result.NOT_TRIED) for case in cases[len(trials) :]]


def shrink(candidate: Candidate, batch: Batch, examination: Examination) -> None:
    """Takes away vertices, edges and ends from the counterexample for as long as it still fails."""
    if not (first := examination.counterexample):
        return
    reduced = candidate.choice.model.takes == "graph"
    deadline = time.monotonic() + _SHRINK_SECONDS
    best = first
    waiting: Sequence[Case] = best.case.smaller(reduced)
    while waiting and time.monotonic() < deadline:
        cases = [case for case in waiting[:_SHRINK_BATCH] if _is_decidable(candidate, case)]
        trials = batch(candidate, cases) if cases else []
        waiting = [*cases[len(trials) :], *waiting[_SHRINK_BATCH:]]
        if trials and trials[-1].fails:
            best = trials[-1]
            waiting = best.case.smaller(reduced)
    examination.fully_shrunk = not waiting
    # A model that keeps state between calls, or draws on chance, may not fail again.
    examination.repeats = batch(candidate, [best.case])[0].fails
    examination.counterexample = best if examination.repeats else first


def _is_decidable(candidate: Candidate, case: Case) -> bool:
    try:
        candidate.known_tours(case)
    except TooLarge:
        return False
    return True


# An examination in words.


_ASKED = {
    "one": "one tour",
    "all": "every tour, as in counting",
    "formula": "every solution of the formula that it builds to find one tour",
}
_PLANTED = {
    "tour": "one tour, with its variables held to the planted tour",
    "pair": "one tour, with its variables held to a planted pair of cycles",
    "ring": "one tour; one is planted",
    "joined": "one tour; there is none",
}


def describe(label: str, model: Model, examination: Examination, command: Sequence[str]) -> str:
    """`command` holds the arguments that repeat the whole check."""
    if examination.counterexample:
        lines = _failure(label, model, examination, examination.counterexample, command)
    else:
        lines = _no_failure(label, model, examination, command)
    return "\n".join(lines)


def _failure(
    label: str, model: Model, examination: Examination, trial: Trial, command: Sequence[str]
) -> Iterator[str]:
    yield f"{label} fails: it {trial.result}."
    yield ""
    smallest = examination.fully_shrunk and examination.repeats
    yield "Counterexample:" if smallest else "Counterexample (a smaller one may exist):"
    for name, words in (*_case(trial.case, model), ("fault", trial.detail)):
        yield _row(name, words)
    if trial.assignment:
        yield _row("true", ", ".join(text.replace(" ", "\0") for text in trial.assignment))
    yield ""
    if examination.repeats:
        yield "To reproduce it:"
        yield _command_line(command, trial.case)
    else:
        yield "It did not fail on this case alone, so it keeps state between calls or uses chance."
        yield "To repeat the whole check:"
        yield _command_line(command, None)


def _case(case: Case, model: Model) -> Iterator[tuple[str, str]]:
    problem = case.problem()
    name = problem.layout.vertex_name
    vertices = "1 vertex" if case.n == 1 else f"{case.n} vertices, numbered from 0"
    words = f"the {problem.name} board" if problem.board else f"a graph of {vertices}"
    words = f"{'a closed' if case.closed else 'an open'} tour of {words}"
    words = ", ".join([words, *question_words(problem)])
    for word, vertex in (("from", problem.start), ("to", problem.end)):
        words += "" if vertex is None else f", {word} {name(vertex)}"
    for vertex, step in problem.given_steps.items():
        words += f", with {name(vertex)} at step {step + 1}"
    for u, v in problem.required_edges:
        words += f", using the edge {name(u)}-{name(v)}"
    yield "problem", words
    if problem.board is None:
        yield "edges", " ".join(f"{u}-{v}" for u, v in problem.graph.edges) or "none"
    elif problem.board.has_holes:
        for row in problem.board.vertex_grid():
            yield "", "".join("#" if vertex < 0 else "." for vertex in row)
    if model.takes == "graph" and (added := range(case.n, cycle_graph(problem).n)):
        numbers = ", ".join(map(str, added))
        yield "added", f"the model's graph also has {numbers}, to make the tour a plain cycle"
    yield "asked", _PLANTED[case.plant] if isinstance(case, PlantedCase) else _ASKED[case.ask]


def _row(name: str, words: str) -> str:
    """A NUL stands for a space at which no line may break. An error's place stays on one line."""
    head = f"  {name:9}"
    if re.search(r", line \d+: ", words):
        return head + words
    lines = textwrap.wrap(words, 100 - len(head), break_long_words=False, break_on_hyphens=False)
    return head + f"\n{' ' * len(head)}".join(lines).replace("\0", " ")


def _no_failure(
    label: str, model: Model, examination: Examination, command: Sequence[str]
) -> Iterator[str]:
    trials = examination.trials
    right = sum(trial.result is Result.RIGHT for trial in trials)
    if not examination.conclusive:
        yield f"{label} is undecided: no counterexample, but too little was answered to pass it."
    elif right == len(trials):
        yield f"{label} passes: {right} of {right} cases are right."
    elif not model.exact:
        yield f"{label} passes: it gave {right} tours in {len(trials)} cases, and all are legal."
    else:
        yield f"{label} passes the {right} cases that it answered, of {len(trials)}."
    for name, stage in examination.stages.items():
        counts = Counter(trial.result for trial in stage)
        tally = ", ".join(f"{counts[result]} {result}" for result in Result if counts[result])
        sizes = sorted({trial.case.n for trial in stage})
        yield f"  {name:16}{f'{sizes[0]} to {sizes[-1]} vertices':21}{tally}"
    if not model.exact:
        yield "It is a heuristic, so it may give up, and only the tours that it gives are judged."
    for result in (Result.UNSUPPORTED, Result.GAVE_UP, Result.LIMIT):
        first = next((trial for trial in trials if trial.result is result), None)
        if first and (model.exact or result is not Result.GAVE_UP):
            yield f"Not judged ({result}), such as this case: {first.detail}"
            yield _command_line(command, first.case)


def _command_line(arguments: Sequence[str], case: Case | None) -> str:
    words = [*arguments, "--case", case_text(case)] if case else arguments
    return " ".join(["  python -m runners.check", *map(_quoted, words)])


def _quoted(word: str) -> str:
    if os.name != "nt":
        return shlex.quote(word)
    # Double quotes are the one kind that cmd and PowerShell share.
    return word if re.fullmatch(r"\w[\w@+=:./\\-]*", word) else f'"{word}"'
