"""Puts many cases to a model in one child process, with the limits applied to each case."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from models.model.solving import Status
from runners._check.brute_force import Tours
from runners._check.case_text import Case
from runners._check.trial import Candidate, Finding, Result
from runners._isolation.child import Channel
from runners._isolation.isolator import Isolator
from runners._isolation.messages import Limits

# Takes cases and returns their findings, in order. It stops after one that fails or meets a limit.
Batch = Callable[[Candidate, Sequence[Case]], list[Finding]]


def isolated_batch(
    isolator: Isolator, limits: Limits, candidate: Candidate, cases: Sequence[Case]
) -> list[Finding]:
    findings: list[Finding] = []
    task = partial(_work, candidate, [(case, candidate.known_tours(case)) for case in cases])
    ending = isolator.run(task, limits, candidate.choice.imports, findings.append)
    stopped_itself = bool(findings) and findings[-1].ends_the_batch
    if ending.failure and len(findings) < len(cases) and not stopped_itself:
        result = Result.CRASHES if ending.failure is Status.ERROR else Result.LIMIT
        findings.append(Finding(cases[len(findings)], result, ending.reason or ""))
    return findings


def _work(candidate: Candidate, cases: list[tuple[Case, Tours]], channel: Channel) -> None:
    channel.start_clock()
    for finding in findings_of(candidate, cases):
        channel.emit(finding)
        channel.start_clock()


def findings_of(candidate: Candidate, cases: list[tuple[Case, Tours]]) -> Iterator[Finding]:
    for case, known in cases:
        yield (finding := candidate.try_case(case, known))
        if finding.ends_the_batch:
            return
