"""What a Dask worker does with a run: the same child process, limits and checker as at home."""

import pickle
import threading
import time
from dataclasses import dataclass
from typing import Any, cast

from models.model.choice import Choice
from models.model.solving import Status
from runners._isolation.isolator import Isolator
from runners._isolation.messages import Progress
from runners._run.checked_run import RunResult, find_tour
from runners._store.machine import this_machine

_IDLE_SECONDS = 1.0
_DEATH_SECONDS = 0.5
_threads = threading.local()


class _Unwanted(Exception):
    pass


@dataclass(frozen=True)
class _PackedChoice:
    """Unpickles as the choice, in the child. So a user's file never runs in the worker itself."""

    pickled: bytes
    imports: tuple[str, ...]

    def imports_for(self, problem: object, wants_all: bool) -> tuple[str, ...]:
        return self.imports

    def __reduce__(self) -> tuple[Any, ...]:
        return pickle.loads, (self.pickled,)


def perform(
    pickled_run: bytes, versions: dict[str, str]
) -> tuple[RunResult, dict[str, str], str] | str:
    """The result, this machine and this worker's address; or why this worker must not be used."""
    from distributed import get_worker

    worker = get_worker()
    task = worker.get_current_task()
    machine = this_machine()
    for package, version in versions.items():
        if machine.get(package) != version:
            return (
                f"the worker {worker.address} has {package} {machine.get(package, 'missing')}, "
                f"and this machine has {version}; install the same version on both"
            )

    def stop_if_unwanted(progress: Progress) -> None:
        # Dask cannot stop a running task. It only marks one whose client has left.
        known = worker.state.tasks.get(task)
        if known is None or known.state == "cancelled" or worker.status.name.startswith("clos"):
            raise _Unwanted

    problem, pickled_choice, imports, settings = pickle.loads(pickled_run)
    isolator = _warm_isolator()
    try:
        choice = cast(Choice, _PackedChoice(pickled_choice, imports))
        result = find_tour(isolator, problem, choice, settings, stop_if_unwanted)
    finally:
        _threads.cooling = threading.Timer(_IDLE_SECONDS, isolator.close)
        _threads.cooling.daemon = True
        _threads.cooling.start()
    if result.status == Status.ERROR:
        # A batch system may kill the child a moment before its worker. That is no fault of the
        # model's: if this worker is about to die, let it, and another will get the run.
        time.sleep(_DEATH_SECONDS)
    return result, machine, worker.address


def _warm_isolator() -> Isolator:
    """This thread's isolator. It keeps its solvers loaded until no run has come for a moment."""
    if cooling := getattr(_threads, "cooling", None):
        cooling.cancel()
        cooling.join()
    if cooling is None or _threads.isolator.closed:
        _threads.isolator = Isolator()
    isolator: Isolator = _threads.isolator
    return isolator
