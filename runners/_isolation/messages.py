"""What passes between the caller, the supervisor and the child that does the work."""

from dataclasses import dataclass, field
from typing import Any, Literal

import psutil

from models.model.run import Account

MB = 2**20

Clock = Literal["wall", "cpu"]


def default_memory_limit() -> float:
    return float(psutil.virtual_memory().total // 2 // MB)


@dataclass(frozen=True)
class Limits:
    """`clock` says what `seconds` limits. CPU time includes that of the task's programs."""

    seconds: float | None = None
    memory_mb: float = field(default_factory=default_memory_limit)
    clock: Clock = "wall"

    @property
    def time_reason(self) -> str:
        kind = "CPU time" if self.clock == "cpu" else "time"
        return f"it met the {kind} limit of {self.seconds:g} s"

    def why_late(self, seconds: float, cpu_seconds: float) -> str | None:
        """The reason for a timeout after so much wall and CPU time, or None if there is none."""
        if self.seconds is None:
            return None
        if (cpu_seconds if self.clock == "cpu" else seconds) > self.seconds:
            return self.time_reason
        # A task that sleeps, or waits for ever, would never meet a limit on its CPU time.
        backstop = 10 * self.seconds + 1
        if seconds > backstop:
            return f"it took {backstop:g} s without using its {self.seconds:g} s of CPU time"
        return None

    @property
    def memory_reason(self) -> str:
        return f"it met the memory limit of {self.memory_mb:g} MB"


@dataclass(frozen=True)
class Usage:
    """What a task has used and said: sent a few times a second, and once more when it has ended.

    built       the wall and the CPU seconds at which its model's building ended, if it has
    busy_share  the share of all the machine's cores, from 0 to 1, that other processes used
                meanwhile; None until the end, and if the run was too short to tell
    """

    seconds: float = 0.0
    cpu_seconds: float = 0.0
    peak_mb: float = 0.0
    account: Account = field(default_factory=Account)
    built: tuple[float, float] | None = None
    busy_share: float | None = None
    pid: int = 0


@dataclass(frozen=True)
class Job:
    """A task for a supervisor, with the caller's surroundings as they are at that moment."""

    pickled_task: bytes
    imports: tuple[str, ...]
    limits: Limits
    folder: str | None
    environment: dict[str, str]
    import_path: list[str]


@dataclass(frozen=True)
class ClockRuns:
    """The child's clock goes on from `seconds` and `cpu_seconds`. `uncounted_cpu` is the rest."""

    seconds: float
    cpu_seconds: float
    uncounted_cpu: float


@dataclass(frozen=True)
class ClockStands:
    seconds: float
    cpu_seconds: float


@dataclass(frozen=True)
class Said:
    """Changes to the model's account of its run. With the end of building come the clocks."""

    changes: dict[str, Any]
    built: tuple[float, float] | None = None


@dataclass(frozen=True)
class Emitted:
    """One of many results, such as a tour in a listing. The supervisor passes it on unopened."""

    pickled: bytes


@dataclass(frozen=True)
class Returned:
    """The last message: the task's value, or the outcome of a task that was stopped."""

    pickled: bytes
    usage: Usage
