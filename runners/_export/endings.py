"""What a file's name says of its format. That is what is written, or else nothing is."""

import bz2
import gzip
import lzma
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from models.errors import InputError

_COMPRESSORS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
# The endings that promise a format, to a solver or to a person. Any other tells nothing.
_PROMISES = (
    *(".cnf", ".dimacs", ".wcnf", ".icnf", ".knf", ".qdimacs", ".opb", ".wbo", ".aig", ".aag"),
    *(".lp", ".mps", ".nl", ".mod", ".asp", ".aspif", ".mzn", ".dzn", ".fzn", ".xcsp", ".xcsp3"),
    *(".smt", ".smt2", ".pb", ".pb.txt", ".pbtxt", ".textproto", ".proto", ".col", ".hcp", ".tsp"),
    *(".json", ".xml", ".csv", ".tex", ".html", ".pdf", ".png", ".svg", ".py", ".xlsx"),
    *(".zip", ".tar", ".tgz", ".7z", ".zst", ".lzma", ".lz4"),
)


def format_of(path: Path, formats: Mapping[str, str], model: str) -> str:
    name = (path.stem if path.suffix.lower() in _COMPRESSORS else path.name).lower()
    promised = next(filter(name.endswith, _PROMISES), None)
    for ending, form in formats.items():
        if name.endswith(ending) and (ending or not promised):
            return form
    endings = " or ".join(ending for ending in formats if ending.startswith("."))
    raise InputError(
        f"{model} cannot be written as {promised}: end the name in {endings}, "
        f"and add one of {', '.join(_COMPRESSORS)} to compress it"
    )


def opener_of(path: Path) -> Callable[..., Any]:
    """Like `open`, and it compresses if the name says so."""
    opener: Callable[..., Any] = _COMPRESSORS.get(path.suffix.lower(), open)
    return opener
