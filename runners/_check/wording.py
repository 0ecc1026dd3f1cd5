"""An examination in words."""

import os
import re
import shlex
import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence

from models.model.declaration import Model
from models.problem.reduction import cycle_graph
from runners._check.case_text import Case, case_text
from runners._check.examination import Examination
from runners._check.planted_cases import PlantedCase
from runners._check.trial import Finding, Result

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
    label: str, model: Model, examination: Examination, finding: Finding, command: Sequence[str]
) -> Iterator[str]:
    yield f"{label} fails: it {finding.result}."
    yield ""
    smallest = examination.fully_shrunk and examination.repeats
    yield "Counterexample:" if smallest else "Counterexample (a smaller one may exist):"
    for name, words in (*_case(finding.case, model), ("fault", finding.detail)):
        yield _row(name, words)
    if finding.assignment:
        yield _row("true", ", ".join(text.replace(" ", "\0") for text in finding.assignment))
    yield ""
    if examination.repeats:
        yield "To reproduce it:"
        yield _command_line(command, finding.case)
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
    findings = examination.findings
    right = sum(finding.result is Result.RIGHT for finding in findings)
    if not examination.conclusive:
        yield f"{label} is undecided: no counterexample, but too little was answered to pass it."
    elif right == len(findings):
        yield f"{label} passes: {right} of {right} cases are right."
    elif not model.exact:
        yield f"{label} passes: it gave {right} tours in {len(findings)} cases, and all are legal."
    else:
        yield f"{label} passes the {right} cases that it answered, of {len(findings)}."
    for name, stage in examination.stages.items():
        counts = Counter(finding.result for finding in stage)
        tally = ", ".join(f"{counts[result]} {result}" for result in Result if counts[result])
        sizes = sorted({finding.case.n for finding in stage})
        yield f"  {name:16}{f'{sizes[0]} to {sizes[-1]} vertices':21}{tally}"
    if not model.exact:
        yield "It is a heuristic, so it may give up, and only the tours that it gives are judged."
    for result in (Result.UNSUPPORTED, Result.GAVE_UP, Result.LIMIT):
        first = next((finding for finding in findings if finding.result is result), None)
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
