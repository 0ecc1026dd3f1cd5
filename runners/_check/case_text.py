"""A case as one word of a command line, such as `closed:n=4:edges=0-1+2-3:ask=one`."""

from typing import Any, get_args

from models.errors import InputError
from runners._check.planted_cases import FEWEST_VERTICES, MOST_VERTICES, Plant, PlantedCase
from runners._check.small_cases import Ask, SmallCase

Case = SmallCase | PlantedCase


def case_text(case: Case) -> str:
    words = ["closed" if case.closed else "open"]
    for name, value in vars(case).items():
        if name != "closed" and value not in (None, ()):
            words.append(f"{name}={_shown(name, value)}")
    return ":".join(words)


def _shown(name: str, value: Any) -> str:
    if name == "board":
        return "{}x{}".format(*value)
    if name in ("edges", "steps", "required"):
        return "+".join(f"{a}-{b}" for a, b in value)
    return "+".join(map(str, value)) if isinstance(value, tuple) else str(value)


def parse_case(text: str) -> Case:
    closure, *words = text.split(":")
    try:
        fields = {name: _read(name, value) for name, value in (word.split("=") for word in words)}
        closed = {"closed": True, "open": False}[closure]
        case = (PlantedCase if "plant" in fields else SmallCase)(closed=closed, **fields)
        if _is_planted(case) if isinstance(case, PlantedCase) else _is_small(case):
            return case
    except (KeyError, TypeError, ValueError):
        pass
    raise InputError(f"'{text}' is not a case: copy one from the command that a check printed")


def _read(name: str, text: str) -> Any:
    if name == "board":
        return _pair(text, "x")
    if name in ("edges", "steps", "required"):
        return tuple(_pair(part, "-") for part in text.split("+"))
    if name in ("holes", "lengths"):
        return tuple(map(int, text.split("+")))
    return text if name in ("ask", "plant") else int(text)


def _pair(text: str, separator: str) -> tuple[int, int]:
    first, second = map(int, text.split(separator))
    return first, second


def _is_planted(case: PlantedCase) -> bool:
    return (
        case.plant in get_args(Plant)
        and FEWEST_VERTICES <= case.n <= MOST_VERTICES
        and bool(case.lengths) == (case.plant == "pair")
        and (case.closed or case.plant != "joined")
        and all(3 <= length <= case.n - 3 for length in case.lengths)
    )


def _is_small(case: SmallCase) -> bool:
    rows, columns = case.board or (1, case.n)
    numbers = [number for pair in (*case.edges, *case.steps, *case.required) for number in pair]
    numbers += [end for end in (case.start, case.end) if end is not None]
    return (
        case.ask in get_args(Ask)
        and not (case.edges if case.board else case.holes)
        and rows > 0 < columns
        and rows * columns <= MOST_VERTICES
        and 0 < case.n == len(set(range(rows * columns)) - set(case.holes))
        and all(0 <= number < case.n for number in numbers)
    )
