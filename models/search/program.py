"""Somebody's own program as a model: it is told the problem, and prints a tour.

A program for boards gets the size and the start. A solver for Hamiltonian cycles gets the graph
that encodings get, as a DIMACS file. What it prints is read as `verify` reads it, by the caller
and after the clock has stopped.
"""

import difflib
import re
import signal
import subprocess
import tempfile
from contextlib import ExitStack
from typing import Annotated

from models.errors import InputError, SolverFailed, Unsupported, unknown
from models.formats import dimacs
from models.model.command import ProgramOutput, command_words, path_of_open_file
from models.model.declaration import Options, tour_model
from models.model.run import Run
from models.problem.layouts import KNIGHT
from models.problem.problem import Problem
from models.problem.reduction import cycle_graph

_FIELDS = ("rows", "columns", "row", "column", "row1", "column1", "in")
_FIELD = re.compile(r"\{(\w+)\}")
_EXAMPLE = "program:command=./knight {rows} {columns} {row} {column}"
# Solvers for graphs often keep to the exit statuses of SAT solvers.
_SAT_STATUSES = (10, 20)


def _validate(options: Options) -> None:
    if options["command"] is None:
        raise InputError(f'it needs a command, as in "{_EXAMPLE}"')
    command_words(options["command"])
    for name in _FIELD.findall(f"{options['command']} {options['input']}"):
        # Other braces, such as awk's, belong to the command.
        is_near = len(name) > 2 and difflib.get_close_matches(name.lower(), _FIELDS)
        if name not in _FIELDS and (is_near or name in ("n", "size", "start", "out", "file")):
            raise unknown("field", name, _FIELDS)


@tour_model(validate=_validate)
def program(
    problem: Problem,
    run: Run,
    command: Annotated[
        str | None,
        "the program and its arguments, with {rows} {columns}, the start as {row} {column} from 0 "
        "or {row1} {column1} from 1, or {in} for a DIMACS file",
    ] = None,
    input: Annotated[str, r"its standard input, with the same fields; \n ends a line"] = "",
) -> ProgramOutput:
    """An outside program that prints a tour, which is then read and checked."""
    named = set(_FIELD.findall(f"{command} {input}"))
    fields = _board_fields(problem)
    if "in" not in named:
        _refuse_unless_plain_board(problem)
    elif not fields and named & set(_FIELDS) != {"in"}:
        raise Unsupported("the problem is not on a board, so it has no rows and columns")
    graph = cycle_graph(problem) if "in" in named else None
    with ExitStack() as stack:
        descriptors = []
        if graph is not None:
            file = stack.enter_context(tempfile.TemporaryFile("w+", encoding="ascii"))
            file.write(dimacs.write(graph))
            file.seek(0)
            fields["in"], descriptors = path_of_open_file(file), [file.fileno()]

        def filled(text: str) -> str:
            return _FIELD.sub(lambda field: fields.get(field[1], field[0]), text)

        path, *arguments = command_words(str(command))
        typed = filled(input).replace("\\n", "\n") + "\n" if input else ""
        run.built()
        try:
            ended = subprocess.run(
                [path, *map(filled, arguments)],
                input=typed.encode(),
                capture_output=True,
                pass_fds=descriptors,
                check=False,
            )
        except OSError as error:
            raise SolverFailed(f"{path} cannot be started: {error.strerror}") from None
    if ended.returncode and (graph is None or ended.returncode not in _SAT_STATUSES):
        raise SolverFailed(_crash_in_words(ended))
    return ProgramOutput(ended.stdout, frozenset(named), problem)


def _board_fields(problem: Problem) -> dict[str, str]:
    """Where any start will do, it is the top left corner."""
    if (board := problem.board) is None:
        return {}
    start = board.cells.min() if problem.start is None else board.cells[problem.start]
    row, column = divmod(int(start), board.columns)
    values = board.rows, board.columns, row, column, row + 1, column + 1
    return dict(zip(_FIELDS, map(str, values), strict=False))


def _refuse_unless_plain_board(problem: Problem) -> None:
    board = problem.board
    if board is None:
        untold = "a graph"
    elif board.has_holes:
        untold = "holes"
    elif board.piece != KNIGHT:
        untold = f"the {board.piece.name}"
    elif problem.end is not None or problem.required_edges:
        untold = "an end or a required move"
    else:
        return
    raise Unsupported(f"a size and a start cannot state {untold}; {{in}} can")


def _crash_in_words(ended: "subprocess.CompletedProcess[bytes]") -> str:
    status = ended.returncode
    how = f"ended with status {status}"
    if status < 0:
        how = f"was stopped by signal {-status} ({signal.strsignal(-status)})"
    lines = ended.stderr.decode(errors="replace").strip().splitlines()
    # Java names the exception first, and most others last.
    said = [line for line in lines if line.startswith("Exception in thread")] or lines[-1:]
    return f"the program {how}: {said[0][:200]}" if said else f"the program {how}"
