"""The caller's side: hand over a task, get back what it returned and what it used.

A supervisor takes half a second to start. So those that are not in use wait in one pool for the
whole process, and end with it.
"""

import atexit
import io
import marshal
import multiprocessing
import os
import pickle
import site
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from importlib.machinery import PathFinder
from pathlib import Path
from types import CodeType
from typing import Any, NamedTuple, Self

import cloudpickle
import psutil

from models.errors import unknown
from models.model.solving import Outcome, Status
from runners._isolation.child import Task
from runners._isolation.messages import Emitted, Job, Limits, Returned, Usage
from runners._isolation.processes import ProcessFamily

START_METHOD_VARIABLE = "KNIGHTS_TOUR_START_METHOD"

_MOST_IDLE_SUPERVISORS = 12
# Variables that begin so are read once, as Python or a library starts.
_READ_AT_START = ("PYTHON", "NUMBA_", "NPY_", "LD_", "DYLD_", "LANG", "LC_", "TMP", "TEMP", "HOME")
_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
_SERVE = (
    "import sys; sys.path[:] = sys.argv[1:]; del sys.argv[1:]; "
    "from runners._isolation.supervisor import serve; serve()"
)

# Either stops the task by returning the outcome that it shall have.
OnItem = Callable[[Any], Outcome | None]
OnProgress = Callable[[Usage], Outcome | None]


def start_method() -> str:
    """`forkserver` where the system has it, otherwise `spawn`, unless the environment says."""
    offered = [m for m in ("forkserver", "spawn") if m in multiprocessing.get_all_start_methods()]
    asked = os.environ.get(START_METHOD_VARIABLE) or offered[0]
    if asked not in offered:
        raise unknown(f"value of {START_METHOD_VARIABLE}", asked, offered)
    return asked


class Isolator:
    """Runs tasks one at a time, each in a new process. For several at once, use several."""

    def __init__(self) -> None:
        self._forks = start_method() == "forkserver"
        self._borrowed: dict[_Setup, _Supervisor] = {}
        self._busy: _Supervisor | None = None
        self._lock = threading.Lock()
        self.closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Gives back its supervisors. Another thread may call it to cut a run short."""
        with self._lock:
            self.closed = True
            if self._busy:
                self._busy.kill()
            while self._borrowed:
                _pool.give_back(self._borrowed.popitem()[1])

    def run(
        self,
        task: Task,
        limits: Limits,
        imports: tuple[str, ...] = (),
        on_item: OnItem | None = None,
        on_progress: OnProgress | None = None,
    ) -> tuple[Any, Usage]:
        """Calls `task(channel)` in a child. `on_item` gets what the task emits.

        The value is the task's own, or an Outcome if it crashed or was stopped.
        """
        job = _job(task, imports, limits)
        setup = _setup(self._forks, task, imports)
        while True:
            with self._lock:
                if self.closed:
                    return Outcome(Status.ERROR, reason="it was cancelled before it began"), Usage()
                supervisor = self._busy = self._borrowed.pop(setup, None) or _pool.take(setup)
            has_served, answer = supervisor.has_served, None
            try:
                answer = supervisor.run(job, on_item, on_progress)
            finally:
                self._release(supervisor, is_sound=answer is not None)
            if answer:
                return answer
            # One that died while it was idle has not begun this job, and another can.
            if supervisor.has_begun or not has_served:
                reason = "the process that watched it was killed"
                return Outcome(Status.ERROR, reason=reason), Usage()

    def _release(self, supervisor: "_Supervisor", is_sound: bool) -> None:
        with self._lock:
            self._busy = None
            if is_sound and not self.closed:
                self._borrowed[supervisor.setup] = supervisor
            else:
                _pool.discard(supervisor)


def _job(task: Task, imports: tuple[str, ...], limits: Limits) -> Job:
    try:
        folder = os.getcwd()
    except OSError:  # It has been removed.
        folder = None
    with io.BytesIO() as pickled:
        _TaskPickler(pickled).dump(task)
        return Job(pickled.getvalue(), imports, limits, folder, _environment(), _import_path())


def _environment() -> dict[str, str]:
    return os.environ | _ONE_THREAD


def _import_path() -> list[str]:
    return [*map(str, sys.path), str(Path(__file__).resolve().parents[2])]


class _TaskPickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Takes along the functions that the child cannot import: a script's, or a cell's."""

    def reducer_override(self, item: object) -> Any:
        # cloudpickle may drop the name of the code's file, and an error's message needs it.
        if isinstance(item, CodeType):
            return marshal.loads, (marshal.dumps(item),)
        return super().reducer_override(item)


class _Setup(NamedTuple):
    """All that is fixed when a supervisor starts. It serves only jobs with the same.

    Each set of `preloaded` modules has its own, so that no run's memory holds another's solver.
    """

    forks: bool
    preloaded: tuple[str, ...]
    variables: frozenset[tuple[str, str]]
    standard_error: tuple[int, int] | None


def _setup(forks: bool, task: Task, imports: tuple[str, ...]) -> _Setup:
    modules = (getattr(task, "func", task).__module__, *imports) if forks else ()
    variables = frozenset(item for item in os.environ.items() if item[0].startswith(_READ_AT_START))
    try:
        status = os.fstat(2)
        standard_error = status.st_dev, status.st_ino
    except OSError:
        standard_error = None
    return _Setup(forks, tuple(filter(_is_installed, modules)), variables, standard_error)


def _is_installed(module: str) -> bool:
    """A user's own module may change between runs, so each child loads it afresh."""
    package = module.partition(".")[0]
    if package in ("models", "runners") or package in sys.stdlib_module_names:
        return True
    folders = [*site.getsitepackages(), site.getusersitepackages()]
    return PathFinder.find_spec(package, folders) is not None


class _Supervisor:
    """Our end of a supervisor's process. `has_begun` is about its latest job."""

    def __init__(self, setup: _Setup) -> None:
        self.setup = setup
        self.has_served = self.has_begun = False
        self._child: psutil.Process | None = None
        self._popen = psutil.Popen(
            [sys.executable, "-c", _SERVE, *_import_path()],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=_environment(),
            # Out of reach of signals to the caller's group, so that it lives to clean up.
            start_new_session=True,
        )
        self.pipes = self._popen.stdin, self._popen.stdout
        self._send((setup.forks, setup.preloaded))

    def run(
        self, job: Job, on_item: OnItem | None, on_progress: OnProgress | None
    ) -> tuple[Any, Usage] | None:
        """None if the supervisor is gone."""
        self.has_begun, stop = False, None
        self._send(job)
        while (message := self._receive()) is not None:
            if isinstance(message, Returned):
                self.has_served, self._child = True, None
                return stop or pickle.loads(message.pickled), message.usage
            if not self.has_begun:
                self.has_begun = True
                with suppress(psutil.Error):
                    self._child = psutil.Process(message.pid)
            if stop:
                continue
            if isinstance(message, Emitted):
                stop = on_item(pickle.loads(message.pickled)) if on_item else None
            else:
                stop = on_progress(message) if on_progress else None
            if stop and self._child:
                ProcessFamily(self._child).kill()
        return None

    def kill(self) -> None:
        # Once it has been waited for, its number may be another process's.
        if self._popen.returncode is None:
            for process in filter(None, (self._popen, self._child)):
                ProcessFamily(process).kill()
            self._popen.wait()

    def _send(self, message: object) -> None:
        # If the supervisor is gone, `_receive` says so.
        with suppress(OSError):
            pickle.dump(message, self._popen.stdin)
            self._popen.stdin.flush()

    def _receive(self) -> Any:
        try:
            return pickle.load(self._popen.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            return None


class _Pool:
    """Every supervisor of this process. Those that nobody has borrowed are idle, oldest first."""

    def __init__(self) -> None:
        self._all: list[_Supervisor] = []
        self._idle: list[_Supervisor] = []
        self._of_the_parent: list[_Supervisor] = []
        self._lock = threading.RLock()
        atexit.register(self._kill_all)
        if sys.platform != "win32":
            os.register_at_fork(
                before=lambda: self._lock.acquire(),
                after_in_parent=lambda: self._lock.release(),
                after_in_child=self._disown_all,
            )

    def take(self, setup: _Setup) -> _Supervisor:
        with self._lock:
            for supervisor in reversed(self._idle):
                if supervisor.setup == setup:
                    self._idle.remove(supervisor)
                    return supervisor
            self._all.append(_Supervisor(setup))
            return self._all[-1]

    def give_back(self, supervisor: _Supervisor) -> None:
        with self._lock:
            if supervisor in self._all:
                self._idle.append(supervisor)
            if len(self._idle) > _MOST_IDLE_SUPERVISORS:
                self.discard(self._idle.pop(0))

    def discard(self, supervisor: _Supervisor) -> None:
        with self._lock:
            if supervisor in self._all:
                self._all.remove(supervisor)
                supervisor.kill()
                for pipe in supervisor.pipes:
                    with suppress(OSError):
                        pipe.close()

    def _kill_all(self) -> None:
        with self._lock:
            for supervisor in self._all:
                supervisor.kill()

    def _disown_all(self) -> None:
        """In a forked copy of the caller, whose pipes would keep the supervisors alive."""
        nowhere = os.open(os.devnull, os.O_RDWR)
        for supervisor in self._all:
            for pipe in supervisor.pipes:
                # Closing it would send on what another thread had half written.
                os.dup2(nowhere, pipe.fileno(), inheritable=False)
        os.close(nowhere)
        self._of_the_parent += self._all
        self._all, self._idle, self._lock = [], [], threading.RLock()


_pool = _Pool()
