"""A run record: one line of `runs.jsonl`. Every table and plot is made from these alone."""

import math
from dataclasses import dataclass, field
from typing import Annotated

from msgspec import Meta

from models.model.run import Statistic
from models.model.solving import Status
from runners._isolation.messages import Clock

FORMAT = 1
# They use a SAT solver beside other techniques, and name a technique that does "... formula".
_HYBRIDS = ("sat-lazy", "auto")

Measure = Annotated[float, Meta(ge=0)]


@dataclass(frozen=True, slots=True, kw_only=True)
class Record:
    """A record as it is read. The line also holds the tour, which reports do not need.

    A field is filled from the one of its name in the run's result or settings. Its default is for
    lines that lack it: older ones, and those that another program wrote.
    """

    problem: str  # such as "8x8 closed from 0,0"
    problem_id: str  # Problem.digest()
    instance: str  # the problem without its ends, such as "8x8 closed"
    family: str = ""
    vertices: int = 0
    expected: Status | None = None  # found or infeasible, where the experiment says so
    closed: bool = False
    start: tuple[int, ...] = ()  # a row and a column, or a vertex's number
    end: tuple[int, ...] = ()
    random_starts: int = 0  # how many were drawn, if this start is one of them
    cycle_id: str = ""  # the id of the closed problem without ends, if any tour of that serves
    board: str = ""  # see problem_facts.py

    model: str  # the MODEL, as typed
    label: str
    name: str  # the model's name without options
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
    request_id: str = ""  # the command that made the run, if it ran a program that is not pinned

    repeat: int
    seed: int = 0
    presolve: bool = False
    time_limit: float | None = None
    clock: Clock = "wall"  # what the time limit and the tables measure
    memory_limit: Measure = math.inf
    jobs: int = 1  # how many runs shared the machine
    machine: dict[str, str] = field(default_factory=dict)  # see this_machine()
    finished: str = ""  # UTC, in ISO 8601

    status: Status
    reason: str | None = None
    presolved: bool = False
    picked: str = ""  # the member of a portfolio that was last at work
    engine: str = ""  # whose word the answer is: see Model. Empty if that is not known.
    sat_solver: str = ""  # the SAT solver that was called last, if any was
    skipped: bool = False  # not run, after timeouts on smaller problems; its status is timeout
    seconds: Measure
    build_seconds: Measure
    solve_seconds: Measure
    cpu_seconds: Measure
    peak_mb: Measure
    busy_share: float | None = None  # of the machine's cores, used by other processes
    statistics: dict[str, Statistic] = field(default_factory=dict)
    # With an objective: the turns, crossings or moves of the best tour, and the proved bound.
    objective: str | None = None  # turns or crossings, to be least; or moves, to be most
    value: int | None = None
    bound: int | None = None
    history: tuple[tuple[float, int], ...] = ()  # (seconds, value) at each improvement
    twin: int = 0  # above 0 where one command lists the same model under several names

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

    @property
    def without_sat(self) -> bool:
        """The model can use a SAT solver, but none was called, or none gave the answer."""
        statistics = self.statistics
        if self.name not in _HYBRIDS or self.presolved or not statistics:
            return statistics.get("sat_calls") == 0
        if statistics.get("sat_calls") == 0 or "solver" not in statistics:
            return True
        # Techniques take turns, so the last one gets the credit only if there is an answer.
        is_answered = self.status in (Status.FOUND, Status.INFEASIBLE)
        return is_answered and not str(statistics.get("technique", "formula")).endswith("formula")


@dataclass(frozen=True, slots=True)
class Certification:
    """One line of `certificates.jsonl`: the attempt to certify that a problem has no tour."""

    problem_id: str
    certified: bool
    detail: str  # the kind of evidence, or why none was reached
    folder: str | None  # relative to the folder of runs
    found_tour: bool = False  # the prover's solver contradicts the answer `infeasible`
