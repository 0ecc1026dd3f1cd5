"""A run record: one line of `runs.jsonl`. Every table and plot is made from these alone."""

import math
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Self

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from models.model.run import Statistic
from models.model.solving import Status
from models.problem.layouts import Board
from models.problem.problem import Problem
from runners._isolation.messages import Clock

FORMAT = 1
PRESOLVE = "presolve"
MOST_DRAWN_SQUARES = 2500
TOUR_FIELDS = ("walk", "best", "tour")
# What the commands' JSON and `runners.api` tell of a run, besides its tours.
_FACTS = (
    *("status", "reason", "presolved", "picked", "engine", "value", "bound", "history", "seconds"),
    *("build_seconds", "solve_seconds", "cpu_seconds", "peak_mb", "busy_share", "statistics"),
)

Measure = Annotated[float, Meta(ge=0)]


@dataclass(frozen=True, slots=True, kw_only=True)
class Record:
    """A run makes it, and an experiment adds the names of its problem, its model and its machine.

    A default also serves the lines that lack a field: older ones, and another program's.
    """

    problem: str  # such as "8x8 closed from 0,0"
    problem_id: str = ""  # Problem.digest()
    instance: str = ""  # the problem without its ends, such as "8x8 closed"
    family: str = ""
    vertices: int = 0
    expected: Status | None = None  # found or infeasible, where the experiment says so
    closed: bool = False
    start: tuple[int, ...] = ()  # a row and a column, or a vertex's number
    end: tuple[int, ...] = ()
    random_starts: int = 0  # how many were drawn, if this start is one of them
    cycle_id: str = ""  # the id of the closed problem without ends, if any tour of that serves
    board: str = ""  # see `problem_facts`
    arguments: tuple[str, ...] = ()  # that give `solve` this problem and model, if any can

    model: str = ""  # the MODEL, as typed
    label: str = ""
    name: str = ""  # the model's name without options
    options: dict[str, str] = field(default_factory=dict)  # every option, defaults included
    exact: bool = True
    model_version: str = ""  # changes with the model's source and its solver's version
    description: str = ""  # how it states the problem
    citation: str = ""
    solver: str = ""
    solver_settings: str | None = None  # those that are not the solver's own; None if unknown
    program: str = ""  # the command of the outside program that it runs, if any
    program_version: str = ""  # its version=, or else the digests of the files that it names
    pinned: bool = False  # version= was given

    repeat: int
    seed: int = 0
    presolve: bool = False
    time_limit: float | None = None
    clock: Clock = "wall"  # what the time limit and the tables measure
    memory_limit: Measure = math.inf
    jobs: int = 1  # how many runs shared the machine
    machine: dict[str, str] = field(default_factory=dict)  # see this_machine()
    request_id: str = ""  # for an outside program without version=: the command that ran it
    finished: str = ""  # UTC, in ISO 8601

    status: Status
    reason: str | None = None
    presolved: bool = False
    picked: str = ""  # the member of a portfolio that was last at work
    engine: str = ""  # whose word the answer is: see Model. Empty if that is not known.
    sat_solver: str = ""  # the SAT solver that was called last, if any was
    without_sat: bool = False  # it can use a SAT solver, but called none, or none gave the answer
    skipped: bool = False  # not run, after timeouts on smaller problems; its status is timeout
    seconds: Measure
    build_seconds: Measure  # the two phases are on `clock`
    solve_seconds: Measure
    cpu_seconds: Measure
    built: tuple[float, float] | None = None  # the wall and the CPU seconds of building
    peak_mb: Measure
    busy_share: float | None = None  # of the machine's cores, used by other processes
    statistics: dict[str, Statistic] = field(default_factory=dict)
    # With an objective: the turns, crossings or moves of the best tour, and the proved bound.
    objective: str | None = None  # turns or crossings, to be least; or moves, to be most
    value: int | None = None
    bound: int | None = None
    history: tuple[tuple[float, int], ...] = ()  # (seconds, value) at each improvement
    twin: int = 0  # above 0 where one command lists the same model under several names

    # Arrays of labels, which the checker accepted. Tables need none, so a store reads none.
    tour: Any = field(default=None, compare=False, repr=False)  # with an objective, proved best
    best: Any = field(default=None, compare=False, repr=False)  # the best, if it is not proved so
    walk: Any = field(default=None, compare=False, repr=False)  # how far a heuristic came

    def __str__(self) -> str:
        return f"{self.status}: {self.reason}" if self.reason else str(self.status)

    @property
    def time(self) -> float:
        return self.cpu_seconds if self.clock == "cpu" else self.seconds

    @property
    def has_tour(self) -> bool:
        """The checker accepted one, though with an objective it may not be the best."""
        return self.status == Status.FOUND or self.value is not None

    def cost(self, value: int) -> int:
        """A value or a bound of its objective, signed so that less is better."""
        return -value if self.objective == "moves" else value

    def on_clock(self, clock: Clock) -> Self:
        """The same run, with its time and its phases on that clock."""
        if self.built is None:
            return replace(self, clock=clock)
        time = self.cpu_seconds if clock == "cpu" else self.seconds
        building = min(self.built[1] if clock == "cpu" else self.built[0], time)
        return replace(self, clock=clock, build_seconds=building, solve_seconds=time - building)

    def facts(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _FACTS}

    def without_tours(self) -> Self:
        return replace(self, tour=None, best=None, walk=None)


@dataclass(frozen=True, slots=True)
class Certification:
    """One line of `certificates.jsonl`: the attempt to certify that a problem has no tour."""

    problem_id: str
    certified: bool
    detail: str  # the kind of evidence, or why none was reached
    folder: str | None  # relative to the folder of runs
    found_tour: bool = False  # the prover's solver contradicts the answer `infeasible`


def problem_facts(problem: Problem) -> dict[str, Any]:
    """What a record says of its problem, so that a report needs no problem files."""

    def label(vertex: int | None) -> tuple[int, ...]:
        vertices = np.array([] if vertex is None else [vertex], dtype=int)
        return tuple(problem.layout.labels(vertices).ravel().tolist())

    any_cycle_serves = problem.constraints <= {"closed", "start"}
    return {
        "vertices": problem.n,
        "closed": problem.closed,
        "objective": problem.objective,
        "start": label(problem.start),
        "end": label(problem.end),
        "cycle_id": replace(problem, closed=True, start=None).digest() if any_cycle_serves else "",
        "board": _board_text(problem.board) if problem.board else "",
    }


def _board_text(board: Board) -> str:
    """The size; and if there are holes, a bit for each square, in hexadecimal."""
    if board.rows * board.columns > MOST_DRAWN_SQUARES:
        return ""
    bits = np.packbits(board.vertex_grid() >= 0).tobytes().hex() if board.has_holes else ""
    return f"{board.rows}x{board.columns} {bits}".strip()


def squares_in(board_text: str) -> NDArray[np.bool_]:
    """A matrix that is false at the holes."""
    size, _, bits = board_text.partition(" ")
    rows, columns = map(int, size.split("x"))
    if not bits:
        return np.ones((rows, columns), dtype=bool)
    squares = np.unpackbits(np.frombuffer(bytes.fromhex(bits), np.uint8), count=rows * columns)
    return squares.reshape(rows, columns).astype(bool)
