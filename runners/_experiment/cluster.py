"""Sends runs to a Dask cluster. Only this process writes to the store."""

import logging
import pickle
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, cast
from urllib.parse import urlsplit
from uuid import uuid4

import cloudpickle

from models.errors import InputError
from models.model.choice import Choice
from models.model.solving import Outcome, Status
from runners._experiment.plan import PlannedRun
from runners._experiment.workers import OnEnd
from runners._isolation.isolator import Isolator
from runners._isolation.messages import Usage
from runners._run.checked_run import find_tour, record_of
from runners._store.machine import this_machine
from runners._store.record import Record

_CONNECT_SECONDS = 10
_CENSUS_SECONDS = 1.0
_DEATH_SECONDS = 0.5
# The package that a run depends on, by the first word of a module that its model imports.
_SOLVER_PACKAGES = {"pysat": "python-sat", "ortools": "ortools", "clingo": "clingo"}


class ClusterWorkers:
    """Keeps each thread of the cluster busy with one run, and at most `most_jobs` in all."""

    def __init__(self, address: str, most_jobs: int | None = None) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise InputError(
                "--scheduler needs Dask, which is not installed; install it with "
                'python -m pip install ".[cluster]" in the project\'s folder'
            ) from None
        if not address.strip():
            raise InputError("--scheduler is empty: give it an address such as tcp://HOST:8786")
        # What goes wrong reaches the user as one message of ours, not as Dask's tracebacks.
        for logger in ("distributed", "distributed.client"):
            logging.getLogger(logger).setLevel(logging.CRITICAL + 1)
        # The finalizer of a client that never connected hangs, and then prints a traceback.
        client = type("Client", (Client,), {"__del__": lambda self: None})
        try:
            self._client: Any = client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise InputError(f"cannot reach a Dask scheduler at '{address}': {error}") from None
        self._address = address
        self._most_jobs = most_jobs
        self._threads: dict[str, int] = {}
        self._next_census = 0.0
        self._futures: set[Any] = set()
        self._closed = False

    def slots(self) -> int:
        if time.monotonic() >= self._next_census:
            if self._client.status != "running":
                raise self._lost()
            try:
                self._threads = self._client.nthreads()
            except (OSError, RuntimeError, AttributeError):
                raise self._lost() from None
            self._next_census = time.monotonic() + _CENSUS_SECONDS
        return self._capped(sum(self._threads.values()))

    def start(self, run: PlannedRun, on_end: OnEnd) -> None:
        choice, ours = run.choice, this_machine()
        packages = {_SOLVER_PACKAGES.get(module.partition(".")[0]) for module in choice.imports}
        versions = {package: ours[package] for package in ours.keys() & packages}
        imports = choice.imports_for(run.problem, wants_all=False)
        packed = run.problem, cloudpickle.dumps(choice), imports, run.settings
        future = self._client.submit(
            _task(), cloudpickle.dumps(packed), versions, key=f"run-{uuid4().hex}", pure=False
        )
        self._futures.add(future)

        def ended(future: Any) -> None:
            self._futures.discard(future)
            ending = self._ending(run, future)
            if not self._closed:
                on_end(run, ending)

        future.add_done_callback(ended)

    def close(self) -> None:
        if not self._closed:
            self._closed = True
            self._client.close(timeout=1)

    def _ending(self, run: PlannedRun, future: Any) -> Record | Exception:
        from distributed import KilledWorker

        try:
            answer = future.result()
        except KilledWorker:
            reason = "every worker that it was sent to died"
            outcome = Outcome(Status.ERROR, reason=reason)
            record = record_of(run.problem, run.settings, outcome, Usage())
            return replace(record, machine=this_machine())
        except Exception as error:
            return error if self._client.status == "running" else self._lost()
        if isinstance(answer, str):
            return InputError(answer)
        record, worker = cast(tuple[Record, str], answer)
        by_host: Counter[str | None] = Counter()
        for address, threads in self._threads.items():
            by_host[urlsplit(address).hostname] += threads
        return replace(record, jobs=self._capped(by_host[urlsplit(worker).hostname] or 1))

    def _capped(self, jobs: int) -> int:
        return min(jobs, self._most_jobs or jobs)

    def _lost(self) -> OSError:
        advice = "The finished runs are kept, and the same command resumes"
        return OSError(f"lost the Dask scheduler at {self._address}. {advice}")


def _task() -> Callable[[bytes, dict[str, str]], Any]:
    """A local function travels by value, so the scheduler need not have this package."""

    def run(pickled_run: bytes, versions: dict[str, str]) -> Any:
        try:
            from runners._experiment.cluster import perform
        except ImportError as error:
            return f"a Dask worker lacks knights-tour-lab ({error}); install it on every worker"
        return perform(pickled_run, versions)

    return run


# What a Dask worker does with a run: the same child process, limits and checker as at home.


@dataclass(frozen=True)
class _PackedChoice:
    """Unpickles as the choice, in the child. So a user's file never runs in the worker itself."""

    pickled: bytes
    imports: tuple[str, ...]

    def imports_for(self, problem: object, wants_all: bool) -> tuple[str, ...]:
        return self.imports

    def __reduce__(self) -> tuple[Any, ...]:
        return pickle.loads, (self.pickled,)


def perform(pickled_run: bytes, versions: dict[str, str]) -> tuple[Record, str] | str:
    """The record and this worker's address; or why this worker must not be used."""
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

    def stop_if_unwanted(usage: Usage) -> Outcome | None:
        # Dask cannot stop a running task. It only marks one whose client has left.
        known = worker.state.tasks.get(task)
        if known is None or known.state == "cancelled" or worker.status.name.startswith("clos"):
            return Outcome(Status.ERROR, reason="it was cancelled")
        return None

    problem, pickled_choice, imports, settings = pickle.loads(pickled_run)
    with Isolator() as isolator:
        choice = cast(Choice, _PackedChoice(pickled_choice, imports))
        record = find_tour(isolator, problem, choice, settings, stop_if_unwanted)
    if record.status == Status.ERROR:
        # A batch system may kill the child a moment before its worker. That is no fault of the
        # model's: if this worker is about to die, let it, and another will get the run.
        time.sleep(_DEATH_SECONDS)
    return replace(record, machine=machine), worker.address
