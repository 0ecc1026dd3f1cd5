"""The process that does one task."""

from __future__ import annotations

import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from models.errors import describe_exception
from models.kernels.compiling import load
from models.model.run import Statistic
from models.model.solving import Status
from runners._isolation.messages import ClockStarted, Emitted, Ending, Recorded
from runners._isolation.processes import die_with

if TYPE_CHECKING:
    from multiprocessing.connection import Connection


class Channel:
    """A task's line to the outside. What it has sent survives its being killed."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._lock = threading.Lock()
        self._began = time.perf_counter()
        self._cpu_before = _cpu_seconds()

    def start_clock(self) -> None:
        """Every task calls this once it is set up. The time limit runs from here."""
        self._send(ClockStarted(_cpu_seconds()))
        self._cpu_before = _cpu_seconds()
        self._began = time.perf_counter()

    def record(self, changes: dict[str, Any]) -> None:
        statistics: dict[str, Statistic] = dict(changes.get("statistics", {}))
        kept = changes.keys() & {"build_seconds", "least_cost", "reached"}
        self._send(Recorded(statistics | {name: changes[name] for name in kept}))

    def emit(self, item: object) -> None:
        self._send(Emitted(pickle.dumps(item)))

    def _send(self, message: object) -> None:
        # A solver may call back from several threads.
        with self._lock:
            self._connection.send(message)

    def _finish(self, ending: Ending) -> None:
        seconds, cpu = time.perf_counter() - self._began, _cpu_seconds() - self._cpu_before
        for stream in (sys.stdout, sys.stderr):
            # The model may have closed or replaced it.
            with suppress(Exception):
                stream.flush()
        value = pickle.dumps(ending.value)
        self._send(replace(ending, value=value, seconds=seconds, cpu_seconds=cpu))


Task = Callable[[Channel], Any]


def _cpu_seconds() -> float:
    """With that of the programs that have ended, except on Windows: see `Family.cpu_seconds`."""
    times = os.times()
    return time.process_time() + times.children_user + times.children_system


def work(
    pickled_task: bytes, imports: tuple[str, ...], connection: Connection, supervisor: int
) -> None:
    die_with(supervisor)
    # On Windows, Ctrl-C reaches every process on the console. It is the caller's to handle.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        os.setpgid(0, 0)
    channel = Channel(connection)
    try:
        load(imports)
        ending = Ending(pickle.loads(pickled_task)(channel))
    except MemoryError:
        ending = Ending(failure=Status.MEMOUT, reason="the machine ran out of memory")
    except BaseException as error:
        ending = Ending(failure=Status.ERROR, reason=describe_exception(error, ""))
    channel._finish(ending)
    # Stay, so that the supervisor can read the peak memory before it kills this process.
    with suppress(OSError):  # Windows raises if the supervisor is gone.
        connection.poll(60)
