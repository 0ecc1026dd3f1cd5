"""Puts many cases to a model in one child process, with the limits applied to each case."""

from collections.abc import Callable, Sequence
from functools import partial

from models._solving import Status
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
    if ending.failure and len(findings) < len(cases):
        result = Result.CRASHES if ending.failure is Status.ERROR else Result.LIMIT
        findings.append(Finding(cases[len(findings)], result, ending.reason or ""))
    return findings


def _work(candidate: Candidate, cases: list[tuple[Case, Tours]], channel: Channel) -> None:
    for case, known in cases:
        channel.start_clock()
        finding = candidate.try_case(case, known)
        channel.emit(finding)
        if finding.fails or finding.result is Result.LIMIT:
            return
