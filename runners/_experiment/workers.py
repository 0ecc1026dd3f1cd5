"""Where runs take place: what a campaign needs of its workers, and those of this machine."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from queue import LifoQueue
from typing import Protocol

from runners._experiment.plan import PlannedRun
from runners._isolation.isolator import Isolator
from runners._run.checked_run import find_tour
from runners._store.machine import this_machine
from runners._store.record import Record

# Called once for each run, from any thread. An exception ends the campaign.
OnEnd = Callable[[PlannedRun, Record | Exception], None]


class Workers(Protocol):
    def slots(self) -> int:
        """How many runs can take place at once, as of now."""

    def start(self, run: PlannedRun, on_end: OnEnd) -> None: ...

    def close(self) -> None:
        """Cuts short what is running. Those runs are never reported."""


class LocalWorkers:
    """Each thread only waits for a child process."""

    def __init__(self, jobs: int = 1) -> None:
        self._isolators = [Isolator() for _ in range(jobs)]
        self._idle: LifoQueue[Isolator] = LifoQueue()
        for isolator in self._isolators:
            self._idle.put(isolator)
        self._threads = ThreadPoolExecutor(jobs)
        self._closed = False

    def slots(self) -> int:
        return len(self._isolators)

    def start(self, run: PlannedRun, on_end: OnEnd) -> None:
        self._threads.submit(self._work, run, on_end)

    def close(self) -> None:
        self._closed = True
        for isolator in self._isolators:
            isolator.close()
        self._threads.shutdown(cancel_futures=True)

    def _work(self, run: PlannedRun, on_end: OnEnd) -> None:
        isolator = self._idle.get()
        ending: Record | Exception
        try:
            record = find_tour(isolator, run.problem, run.choice, run.settings)
            ending = replace(record, machine=this_machine(), jobs=self.slots())
        except Exception as error:
            ending = error
        self._idle.put(isolator)
        if not self._closed:
            on_end(run, ending)
