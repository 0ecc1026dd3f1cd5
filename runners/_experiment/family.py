"""Families of problems: loading them, and giving each problem its starts and its own title."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from models.errors import InputError
from models.formats.loading import ProblemOptions, load_problems
from models.formats.text_files import errors_in
from models.model.solving import Status
from models.problem.problem import Problem
from runners._store.distinct_titles import title_prefixes
from runners._store.request import ProblemEntry

MAX_RUNS = 1_000_000


@dataclass(frozen=True)
class Family:
    """PROBLEMs as typed, and what they share. Without a name, each PROBLEM is its own family."""

    problems: tuple[str, ...]
    options: ProblemOptions = field(default_factory=ProblemOptions)
    name: str | None = None
    starts: tuple[str, ...] = ()
    random_starts: int | None = None
    all_starts: bool = False
    expected: Status | None = None


@dataclass(frozen=True)
class Member:
    """A problem in an experiment. `source` is the file that it was read from, if any."""

    problem: Problem
    family: str
    expected: Status | None = None
    source: str = ""
    random_starts: int = 0


def members_of(family: Family, seed: int) -> list[Member]:
    members: list[Member] = []
    for text in family.problems:
        for problem in load_problems(text, family.options):
            source = _file_of(problem, text)
            starts = _starts(family, problem, seed)
            check_size(len(members) + len(starts))
            name = family.name or text
            drawn = len(starts) if family.random_starts else 0
            members += [
                Member(replace(problem, start=start), name, family.expected, source, drawn)
                for start in starts
            ]
    return members


def _file_of(problem: Problem, text: str) -> str:
    """The same whether `text` names the file or its folder."""
    path = os.path.expanduser(text)
    folder = path if os.path.isdir(path) else os.path.dirname(path)
    file = os.path.join(os.path.realpath(folder), re.sub(r"#\d+$", "", problem.name))
    return file if os.path.exists(path) and os.path.isfile(file) else ""


def check_size(runs: int) -> None:
    if runs > MAX_RUNS:
        raise InputError(f"that makes {runs:,} runs or more, and the limit is {MAX_RUNS:,}")


def _starts(family: Family, problem: Problem, seed: int) -> Sequence[int | None]:
    if not (family.starts or family.random_starts or family.all_starts):
        return [problem.start]
    if problem.start is not None:
        raise InputError(f"{problem.name} already has a start, so it cannot be given others")
    if family.all_starts:
        return range(problem.n)
    if family.random_starts:
        # A prefix of one frozen shuffle, so that asking for more starts keeps the earlier ones.
        shuffled = np.random.RandomState(seed).permutation(problem.n)
        return [int(vertex) for vertex in shuffled[: family.random_starts]]
    with errors_in(f"the starts of {problem.name}"):
        return [problem.layout.parse_vertex(s, family.options.one_based) for s in family.starts]


def titled(members: Iterable[Member], one_based: bool) -> list[tuple[ProblemEntry, Problem]]:
    """Each problem once, under a title that no other has."""
    distinct: dict[tuple[str, str], Member] = {}
    sources_by_title: dict[str, dict[str, str]] = defaultdict(dict)
    for member in members:
        digest, title = member.problem.digest(), member.problem.title()
        first = distinct.setdefault((digest, title), member)
        if member.expected and first.expected != member.expected:
            if first.expected:
                raise InputError(f"{title} is expected to be both found and infeasible")
            first = distinct[digest, title] = replace(first, expected=member.expected)
        if member.random_starts > first.random_starts:
            distinct[digest, title] = replace(first, random_starts=member.random_starts)
        sources_by_title[title].setdefault(digest, member.source)
    rows = []
    for (digest, title), member in distinct.items():
        prefix = title_prefixes(sources_by_title[title])[digest]
        problem = member.problem
        row = ProblemEntry(
            problem=prefix + title,
            problem_id=digest,
            shown=prefix + problem.title(one_based),
            instance=prefix + replace(problem, start=None, end=None).title(),
            family=member.family,
            expected=member.expected,
            source=member.source,
            random_starts=member.random_starts,
        )
        rows.append((row, problem))
    return rows
