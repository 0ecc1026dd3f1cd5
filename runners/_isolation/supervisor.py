"""The process between the caller and the children: it starts them, measures them and ends them.

It is a program of its own for three reasons. A child never imports the user's `__main__`. A
caller that is killed leaves somebody to clean up. And where processes can fork, it loads the
solver once and serves as the fork server, so that a run starts in milliseconds.
"""

import gc
import importlib
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from copy import deepcopy
from dataclasses import replace
from queue import SimpleQueue
from typing import Any

import psutil

from models.kernels.compiling import load
from models.model.run import Account
from models.model.solving import Outcome, Status
from runners._isolation import child
from runners._isolation.messages import (
    ClockRuns,
    ClockStands,
    Emitted,
    Job,
    Limits,
    Returned,
    Said,
    Usage,
)
from runners._isolation.processes import MachineLoad, ProcessFamily

_POLL_SECONDS = 0.02
_PROGRESS_SECONDS = 0.2
# Loading and compiling are off the clock, but must not hang for ever.
_STANDING_SECONDS = 300
_MOST_WAITING_BYTES = 2**20

Reply = Callable[[object], None]


def serve() -> None:
    """Reads jobs from standard input until it is closed, and answers on standard output."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    jobs, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # What a model prints must reach neither our replies nor the caller's results.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)

    def reply(message: object) -> None:
        pickle.dump(message, replies)
        replies.flush()

    with suppress(EOFError, OSError, pickle.UnpicklingError):
        forks, preloaded = pickle.load(jobs)
        if forks and sys.platform != "win32":
            os.register_at_fork(after_in_child=jobs.close)
            os.register_at_fork(after_in_child=replies.close)
            _preload(preloaded)
        context = multiprocessing.get_context("fork" if forks else "spawn")
        while True:
            job: Job = pickle.load(jobs)
            _adopt_surroundings(job)
            if not forks:
                # Kernels are compiled here, where no limit of the run holds.
                _preload(tuple(name for name in job.imports if name.startswith("models.")))
            returned = supervise(context, job, reply)
            # Windows cannot remove a folder in which a process waits.
            os.chdir(os.sep)
            reply(returned)
    os._exit(0)


def _preload(imports: tuple[str, ...]) -> None:
    # The child imports what it needs again, and reports an error as its own.
    with suppress(Exception):
        from models.catalog import built_in_models

        built_in_models()
    # NumPy loads its random numbers on first use, which takes longer than a short run.
    for module in ("numpy.random", *imports):
        with suppress(Exception):
            load([module])
    # A child's collector would otherwise walk, and so copy, every page that it inherited.
    gc.freeze()


def _adopt_surroundings(job: Job) -> None:
    with suppress(OSError):
        os.chdir(job.folder or os.sep)
    if os.environ != job.environment:
        os.environ.clear()
        os.environ.update(job.environment)
    sys.path[:] = job.import_path
    importlib.invalidate_caches()


def supervise(context: Any, job: Job, reply: Reply) -> Returned:
    """Starts a child for the job. The child and its programs are gone when this returns."""
    ours, theirs = context.Pipe()
    arguments = job.pickled_task, job.imports, theirs, os.getpid()
    worker = context.Process(target=child.work, args=arguments)
    worker.start()
    theirs.close()
    with closing(_Outbox(reply)) as outbox, ours:
        return _Watch(worker, ours, job.limits, outbox).follow()


class _Watch:
    """Follows one child: passes on what it sends, measures it, and enforces its limits.

    `worker` and `connection` are multiprocessing's process, and our end of the pipe to it.
    """

    def __init__(self, worker: Any, connection: Any, limits: Limits, outbox: "_Outbox") -> None:
        self.worker = worker
        self.connection = connection
        self.family = ProcessFamily(psutil.Process(worker.pid))
        self.limits = limits
        self.outbox = outbox
        self.account = Account()
        self.built: tuple[float, float] | None = None
        # What the child last said of its clock, and when.
        self.clock: ClockRuns | ClockStands = ClockStands(0.0, 0.0)
        self.since = time.perf_counter()
        self.load: MachineLoad | None = None
        self.peak_mb = 0.0
        self.cpu_seconds = 0.0

    def follow(self) -> Returned:
        try:
            returned = self._wait_for_the_end()
            own_cpu = returned.usage.cpu_seconds - self.clock.cpu_seconds
            share = self.load.share_of_others(own_cpu) if self.load else None
            return replace(returned, usage=replace(returned.usage, busy_share=share))
        finally:
            self.family.kill()
            self.worker.join()

    def _wait_for_the_end(self) -> Returned:
        self.outbox.put(Usage(pid=self.worker.pid))
        next_poll = next_progress = time.perf_counter() + _POLL_SECONDS
        while not self.outbox.caller_is_gone:
            pause = max(next_poll - time.perf_counter(), 0)
            # While the caller lags, the child waits at its full pipe, and the limits still hold.
            if self.outbox.wait_for_room(pause) and (returned := self._listen(pause)):
                return returned
            now = time.perf_counter()
            if now >= next_progress:
                next_progress = now + _PROGRESS_SECONDS
                self.family.find_programs()
                if self.outbox.is_empty:
                    self.outbox.put(deepcopy(self._usage()))
            if now >= next_poll:
                next_poll = now + _POLL_SECONDS
                self._measure()
                if stopped := self._over_a_limit(self._usage()):
                    return self._kill() or stopped
        raise BrokenPipeError

    def _listen(self, seconds: float) -> Returned | None:
        try:
            if self.connection.poll(seconds):
                return self._take(self.connection.recv())
            # A program that the child started may hold the pipe open after the child has died.
            if self.worker.is_alive() or self.connection.poll():
                return None
        except (EOFError, OSError):
            pass  # A broken pipe: on Windows `poll` raises, and elsewhere `recv`.
        return self._crashed()

    def _take(self, message: object) -> Returned | None:
        if isinstance(message, Returned):
            return self._finished(message)
        if isinstance(message, ClockRuns | ClockStands):
            self.clock, self.since = message, time.perf_counter()
            self.cpu_seconds = message.cpu_seconds
            self.load = MachineLoad() if isinstance(message, ClockRuns) else None
        elif isinstance(message, Said):
            self.account.update(message.changes)
            self.built = self.built or message.built
        else:
            self.outbox.put(message)
        return None

    def _measure(self) -> None:
        self.peak_mb = max(self.peak_mb, self.family.peak_mb())
        if isinstance(self.clock, ClockRuns):
            spent = self.family.cpu_seconds() - self.clock.uncounted_cpu
            self.cpu_seconds = max(self.cpu_seconds, spent)

    def _usage(self) -> Usage:
        seconds = self.clock.seconds
        if isinstance(self.clock, ClockRuns):
            seconds += time.perf_counter() - self.since
        measures = seconds, self.cpu_seconds, self.peak_mb
        return Usage(*measures, self.account, self.built, pid=self.worker.pid)

    def _over_a_limit(self, usage: Usage) -> Returned | None:
        if usage.peak_mb > self.limits.memory_mb:
            return _stopped(usage, Status.MEMOUT, self.limits.memory_reason)
        if isinstance(self.clock, ClockRuns):
            late = self.limits.why_late(usage.seconds, usage.cpu_seconds)
            return _stopped(usage, Status.TIMEOUT, late) if late else None
        if time.perf_counter() - self.since > _STANDING_SECONDS:
            reason = f"loading the model did not end within {_STANDING_SECONDS} s"
            return _stopped(usage, Status.ERROR, reason)
        return None

    def _kill(self) -> Returned | None:
        """Kills the child, and reads what it had sent. It may have finished in time, unheard."""
        self.family.kill()
        with suppress(EOFError, OSError):
            while self.connection.poll():
                if returned := self._take(self.connection.recv()):
                    return returned
        return None

    def _finished(self, returned: Returned) -> Returned:
        self._measure()
        # The child's own figures are the finer, but they can lack the time of its programs.
        seconds, cpu_seconds = returned.usage.seconds, returned.usage.cpu_seconds
        if self.family.had_programs:
            cpu_seconds = max(cpu_seconds, self.cpu_seconds)
        usage = replace(self._usage(), seconds=seconds, cpu_seconds=cpu_seconds)
        # A limit that was passed between two polls counts too.
        return self._over_a_limit(usage) or replace(returned, usage=usage)

    def _crashed(self) -> Returned:
        usage = self._usage()
        self.worker.join(1)
        code = self.worker.exitcode or 0
        how = f"signal {-code} ({signal.strsignal(-code)})" if code < 0 else f"exit status {code}"
        return _stopped(usage, Status.ERROR, f"its process ended with {how}, without an answer")


def _stopped(usage: Usage, status: Status, reason: str) -> Returned:
    return Returned(pickle.dumps(Outcome(status, reason=reason)), usage)


class _Outbox:
    """The replies during one run. A caller that is slow to read never holds up the watch.

    Make it after the fork and close it before the next: threads and forks do not mix.
    """

    def __init__(self, reply: Reply) -> None:
        self.caller_is_gone = False
        self._reply = reply
        self._queue: SimpleQueue[object] = SimpleQueue()
        self._bytes_put = self._bytes_sent = 0
        self._room = threading.Event()
        self._thread = threading.Thread(target=self._send_all, daemon=True)
        self._thread.start()

    @property
    def is_empty(self) -> bool:
        return self._queue.empty()

    def wait_for_room(self, seconds: float) -> bool:
        if self._is_full():
            self._room.clear()
            self._room.wait(seconds)
        return not self._is_full()

    def put(self, message: object) -> None:
        self._bytes_put += _size(message)
        self._queue.put(message)

    def close(self) -> None:
        """Waits until everything is sent."""
        self._queue.put(None)
        self._thread.join()

    def _is_full(self) -> bool:
        return self._bytes_put - self._bytes_sent > _MOST_WAITING_BYTES

    def _send_all(self) -> None:
        try:
            while (message := self._queue.get()) is not None:
                self._reply(message)
                self._bytes_sent += _size(message)
                self._room.set()
        except OSError:
            self.caller_is_gone = True


def _size(message: object) -> int:
    return len(message.pickled) if isinstance(message, Emitted) else 0
