"""The `--metric` of compare, which is named before any run has recorded it."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import models
from models.errors import InputError, unknown
from models.model.choice import Choice
from runners._report.grid import MEASURED, TIME, find_metric
from runners._store.record import Record
from runners._terminal.messages import say

# Only for "did you mean".
_USUAL = ("variables", "clauses", "constraints", "conflicts", "decisions", "rounds", "nodes")


def check_metric(name: str, choices: Iterable[Choice]) -> None:
    """Refuses a name that no run can record. A user's own model may record any."""
    with suppress(InputError):
        find_metric(name, ())
        return
    if all(choice.model.built_in for choice in choices) and not _occurs_in_models(name):
        raise unknown("metric", name, [*MEASURED, *_USUAL])


def _occurs_in_models(name: str) -> bool:
    """As a keyword or a string. A name that passes and is no statistic gets a warning later."""
    word = re.escape(name.lower().replace("-", "_"))
    pattern = re.compile(rf'\b{word}=|"{word}"')
    files = Path(models.__file__).parent.rglob("*.py")
    sources = (file.read_text(encoding="utf-8") for file in files)
    return word.isidentifier() and any(map(pattern.search, sources))


def recorded_metric(name: str, records: Iterable[Record]) -> str:
    """The metric's own name; or time, with a warning, if no run recorded it."""
    try:
        return find_metric(name, records).name
    except InputError as error:
        say(f"warning: no run recorded {name}, so the table shows times: {error}")
        return TIME.name
