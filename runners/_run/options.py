"""Every option of a problem, a run and a comparison.

A line here is the flag `--time-limit`, the keyword `time_limit` of `runners.api`, and the key
`time-limit` of an experiment file. Its value goes to the field of that name in `ProblemOptions`
or `RunSettings`. The groups are TypedDicts so that type checkers know the keywords.
"""

import operator
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, TypedDict

import msgspec

from models.errors import InputError, unknown
from models.formats.loading import ProblemOptions
from models.problem.geometry import MINIMISED, SYMMETRIES
from runners._isolation.messages import Limits, default_memory_limit
from runners._run.checked_run import MAX_SEED, RunSettings

# The kinds of value that an option takes, whether typed, passed in Python or read from TOML.


_LARGEST = 2**62


@dataclass(frozen=True)
class Kind:
    """`plain` makes a value of a flag's text or a Python object, which must then fit `schema`."""

    words: str
    schema: Any
    plain: Callable[[Any], Any]

    def read(self, value: object) -> Any:
        try:
            # Python would take True for the number 1.
            plain = value if isinstance(value, bool) else self.plain(value)
            return msgspec.convert(plain, self.schema)
        except InputError:
            raise
        except (ValueError, TypeError, OverflowError):
            raise InputError(f"'{value}' is not {self.words}") from None

    def read_toml(self, value: object, what: str) -> Any:
        """TOML has types of its own, so "3" is no number here."""
        try:
            return self.plain(msgspec.convert(value, self.schema))
        except msgspec.ValidationError:
            shown = str(value).lower() if isinstance(value, bool) else repr(value)
            raise InputError(f"{what} must be {self.words}, not {shown[:60]}") from None


def whole(least: int, most: int = _LARGEST) -> Kind:
    span = f"of {least} or more" if most == _LARGEST else f"from {least} to {most:,}"
    return Kind(
        f"a whole number {span}",
        Annotated[int, msgspec.Meta(ge=least, le=most)],
        lambda value: int(value) if isinstance(value, str) else operator.index(value),
    )


def one_of(what: str, *words: str) -> Kind:
    def known(word: object) -> object:
        if word not in words:
            raise unknown(what, str(word), words)
        return word

    return Kind(" or ".join(words), str, known)


def _text(value: object) -> str:
    """A square or a leap may be a pair, and a size or a vertex a number."""
    if isinstance(value, Iterable) and not isinstance(value, str):
        return ",".join(map(str, value))
    return str(value)


SWITCH = Kind("true or false", bool, lambda v: bool(v) if v in (None, True, False) else v)
POSITIVE = Kind(
    "a number above 0", Annotated[float, msgspec.Meta(gt=0, le=sys.float_info.max)], float
)
TEXT = Kind("text in quotes", str, _text)
WORD = Kind("text in quotes or a whole number", str | int, _text)


Values = Mapping[str, Any]
SquareLike = str | int | Sequence[int] | None
PieceLike = str | Sequence[int] | None

_SYMMETRY = one_of("symmetry", *SYMMETRIES)
_MINIMISED = one_of("thing to minimise", *MINIMISED)


@dataclass(frozen=True)
class Keyword:
    """`opposite` is the flag that turns a switch off."""

    kind: Kind
    help: str
    metavar: str | None = None
    default: Any = None
    opposite: str | None = None


class ProblemKeywords(TypedDict, total=False):
    closed: Annotated[
        bool | None,
        Keyword(
            SWITCH, "it returns to its start (default: open, but for HCP files)", opposite="open"
        ),
    ]
    start: Annotated[SquareLike, Keyword(WORD, "a1, or ROW,COL from the top left", "SQUARE")]
    end: Annotated[SquareLike, Keyword(WORD, "the last square", "SQUARE")]
    one_based: Annotated[bool, Keyword(SWITCH, "ROW,COL counts from 1, not 0", default=False)]
    piece: Annotated[
        PieceLike, Keyword(TEXT, "knight, camel, zebra, giraffe, antelope, or a leap A,B")
    ]
    hole: Annotated[str | None, Keyword(TEXT, "the characters that mean a hole", "CHARS")]
    symmetry: Annotated[str | None, Keyword(_SYMMETRY, f"of the moves: {_SYMMETRY.words}", "MAP")]
    uncrossed: Annotated[bool | None, Keyword(SWITCH, "no two moves cross")]
    minimise: Annotated[str | None, Keyword(_MINIMISED, _MINIMISED.words, "WHAT")]
    minimize: Annotated[str | None, Keyword(_MINIMISED, "the same as --minimise", "WHAT")]
    longest: Annotated[bool | None, Keyword(SWITCH, "squares may be left out; make the most moves")]
    directed: Annotated[bool, Keyword(SWITCH, "a graph file's edges are arcs", default=False)]
    read_as: Annotated[
        str | None, Keyword(TEXT, "the format of a file that fits several", "FORMAT")
    ]


class RunKeywords(TypedDict, total=False):
    time_limit: Annotated[float | None, Keyword(POSITIVE, "building included", "SECONDS")]
    memory_limit: Annotated[float | None, Keyword(POSITIVE, "default: half of the machine's", "MB")]
    seed: Annotated[int, Keyword(whole(0, MAX_SEED), "of the model and the numbering", "N", 0)]
    presolve: Annotated[
        bool,
        Keyword(SWITCH, "quick tests for 'no tour' first", default=True, opposite="no-presolve"),
    ]


class RerunKeywords(TypedDict, total=False):
    repeat: Annotated[
        int,
        Keyword(
            whole(0, MAX_SEED), "the numbering and seed of that repeat of a comparison", "N", 0
        ),
    ]


class StartKeywords(TypedDict, total=False):
    random_starts: Annotated[
        int | None, Keyword(whole(1), "N different starts on each problem, for every model", "N")
    ]
    all_starts: Annotated[bool, Keyword(SWITCH, "every start", default=False)]


class ExperimentKeywords(TypedDict, total=False):
    repeats: Annotated[int, Keyword(whole(1), "on renumbered vertices", "N", 1)]
    jobs: Annotated[int | None, Keyword(whole(1, 1024), "runs at once (default: 1)", "N")]
    clock: Annotated[
        str, Keyword(one_of("clock", "wall", "cpu"), "for limit and tables", "wall|cpu", "wall")
    ]
    skip_after: Annotated[
        int | None,
        Keyword(whole(1), "after timeouts on N problems of a family, skip the larger ones", "N"),
    ]
    certify: Annotated[
        bool | None,
        Keyword(
            SWITCH,
            "seek a certificate for each 'no tour' (default: until three in a row have failed)",
            opposite="no-certify",
        ),
    ]
    full: Annotated[bool, Keyword(SWITCH, "the report with its appendix", default=False)]
    explain: Annotated[
        bool, Keyword(SWITCH, "the report also explains the three smallest problems", default=False)
    ]


class CountKeywords(ProblemKeywords, RunKeywords):
    pass


class SolveKeywords(CountKeywords, RerunKeywords):
    pass


class CompareKeywords(CountKeywords, StartKeywords, ExperimentKeywords):
    pass


class _LimitKeywords(TypedDict, total=False):
    time_limit: Annotated[float | None, Keyword(POSITIVE, "in seconds")]
    memory_limit: Annotated[float | None, Keyword(POSITIVE, "in MB")]


class CheckKeywords(_LimitKeywords, total=False):
    seed: Annotated[int, Keyword(whole(0, MAX_SEED), "of the cases and the model", default=0)]


class CertifyKeywords(ProblemKeywords, _LimitKeywords):
    pass


class ExplainKeywords(ProblemKeywords, CheckKeywords):
    pass


class FormulaKeywords(ProblemKeywords, CheckKeywords, total=False):
    repeat: Annotated[int | None, Keyword(whole(0, MAX_SEED), "as for export")]


# A comparison must end, and must time the model and not presolve.
COMPARISON_DEFAULTS: Values = {"time_limit": 10.0, "presolve": False}


def options_in(*groups: type) -> dict[str, Keyword]:
    hints = (hint for group in groups for hint in group.__annotations__.items())
    return {name: hint.__metadata__[0] for name, hint in hints}


def values_of(group: type, given: Values) -> dict[str, Any]:
    """A value for each option of the group: the given one, or its default."""
    return {name: given.get(name, option.default) for name, option in options_in(group).items()}


def problem_options_from(given: Values) -> ProblemOptions:
    values = values_of(ProblemKeywords, given)
    spellings = {values.pop("minimise"), values.pop("minimize")} - {None}
    if len(spellings) > 1:
        raise InputError("minimise and minimize are one option: give turns or crossings, not both")
    return ProblemOptions(**values, minimise=next(iter(spellings), None))


def run_settings_from(given: Values) -> RunSettings:
    values = values_of(RunKeywords, given)
    memory_limit = values.pop("memory_limit") or default_memory_limit()
    limits = Limits(values.pop("time_limit"), memory_limit, given.get("clock", "wall"))
    return RunSettings(limits, **values, repeat=given.get("repeat", 0))
