"""The process that does one task."""

from __future__ import annotations

import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

import models.clock
from models.errors import describe_exception
from models.kernels.compiling import load
from models.model.solving import Outcome, Status
from runners._isolation.messages import (
    Clock,
    ClockRuns,
    ClockStands,
    Emitted,
    Returned,
    Said,
    Usage,
)
from runners._isolation.processes import die_with

if TYPE_CHECKING:
    from multiprocessing.connection import Connection


def work(
    pickled_task: bytes, imports: tuple[str, ...], connection: Connection, supervisor: int
) -> None:
    die_with(supervisor)
    # On Windows, Ctrl-C reaches every process on the console. It is the caller's to handle.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        os.setpgid(0, 0)
    channel = Channel(connection)
    models.clock.stop_clock = channel.clock_stopped
    try:
        load(imports)
        value = pickle.loads(pickled_task)(channel)
    except MemoryError:
        value = Outcome(Status.MEMOUT, reason="the machine ran out of memory")
    except BaseException as error:
        value = Outcome(Status.ERROR, reason=describe_exception(error, ""))
    channel.finish(value)
    # Stay, so that the supervisor can read the peak memory before it kills this process.
    with suppress(OSError):  # Windows raises if the supervisor is gone.
        connection.poll(60)


class Channel:
    """A task's clock, and its line to the outside. What it has sent survives its being killed."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._lock = threading.Lock()
        self._is_running = False
        self._zero = {"wall": time.perf_counter(), "cpu": _cpu_seconds()}

    def start_clock(self) -> None:
        """Every task calls this once it is set up. The time limit runs from here."""
        self._run_clock_from(0.0, 0.0)

    def seconds(self, clock: Clock) -> float:
        return (_cpu_seconds() if clock == "cpu" else time.perf_counter()) - self._zero[clock]

    @contextmanager
    def clock_stopped(self) -> Iterator[None]:
        if not self._is_running:
            yield
            return
        self._is_running, reading = False, self._reading()
        self._send(ClockStands(*reading))
        try:
            yield
        finally:
            self._run_clock_from(*reading)

    def record(self, changes: dict[str, Any]) -> None:
        """Serves as the listener of a `Run`."""
        self._send(Said(changes, self._reading() if "is_built" in changes else None))

    def emit(self, item: object) -> None:
        self._send(Emitted(pickle.dumps(item)))

    def finish(self, value: object) -> None:
        usage = Usage(*self._reading())
        for stream in (sys.stdout, sys.stderr):
            # The model may have closed or replaced it.
            with suppress(Exception):
                stream.flush()
        self._send(Returned(pickle.dumps(value), usage))

    def _reading(self) -> tuple[float, float]:
        return self.seconds("wall"), self.seconds("cpu")

    def _run_clock_from(self, seconds: float, cpu_seconds: float) -> None:
        self._send(ClockRuns(seconds, cpu_seconds, _cpu_seconds() - cpu_seconds))
        self._is_running = True
        self._zero = {"cpu": _cpu_seconds() - cpu_seconds, "wall": time.perf_counter() - seconds}

    def _send(self, message: object) -> None:
        # A solver may call back from several threads.
        with self._lock:
            self._connection.send(message)


Task = Callable[[Channel], Any]


def _cpu_seconds() -> float:
    """With that of the programs that have ended, except on Windows: see `ProcessFamily`."""
    times = os.times()
    return time.process_time() + times.children_user + times.children_system
