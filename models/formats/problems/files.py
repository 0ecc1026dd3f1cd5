"""Problems from files and folders. A file's kind is told by what it holds, not by its name."""

import re
from pathlib import Path

from models.errors import InputError
from models.formats.problems import asp_facts, dimacs, drawing, edge_list, graph6, graphml, tsplib
from models.formats.problems.source import Source
from models.formats.text_files import errors_in, read_text, source_name
from models.problem.layouts import Piece
from models.problem.problem import Problem

# Each gives a file's problems, or none if the file is not in its format. The last takes any text.
FORMATS = (
    graphml.read,
    tsplib.read,
    dimacs.read,
    asp_facts.read,
    graph6.read,
    edge_list.read,
    drawing.read,
)

# What lies beside problems in a folder. Any other file must be one, or a typo would lose it.
_NOT_A_PROBLEM = re.compile(
    r"(\.|~\$|readme|licen[cs]e|copying).*|thumbs\.db|.*~"
    r"|.*\.(tour|sol|md|rst|html|tex|pdf|png|svg|jpe?g|jsonl?|toml|ini|py|sh|log|bak|zip|cnf)(\.gz)?",
    re.I,
)


def read_problems(path: str, piece: Piece, hole: str | None, directed: bool) -> list[Problem]:
    name = "stdin" if path == "-" else Path(path).name
    source = Source(read_text(path), name, piece, hole, directed)
    with errors_in(source_name(path)):
        return parse_problems(source)


def parse_problems(source: Source) -> list[Problem]:
    if not source.text or source.text.isspace():
        raise InputError("it is empty")
    return next(problems for read in FORMATS if (problems := read(source)))


def problem_files(folder: str) -> list[str]:
    """The problem files directly in a folder, in natural order: graph20 before graph100."""
    try:
        entries = list(Path(folder).iterdir())
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}") from None
    files = [path for path in entries if path.is_file() and not _NOT_A_PROBLEM.fullmatch(path.name)]
    if not files:
        hint = "; folders inside it are not searched" if any(map(Path.is_dir, entries)) else ""
        raise InputError(f"the folder {folder} holds no problem files{hint}")
    return [str(path) for path in sorted(files, key=_natural_order)]


def _natural_order(path: Path) -> tuple[list[str | int], str]:
    parts = re.split(r"(\d+)", path.name.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], path.name
