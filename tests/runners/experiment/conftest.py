from dataclasses import replace

import pytest

from models.model.run import Account
from models.model.solving import Outcome, Status
from runners._experiment import comparing
from runners._isolation.messages import Usage
from runners._run.checked_run import record_of


class Pretenders:
    """Workers that solve nothing. A run needs a second and a megabyte for each vertex."""

    def __init__(self):
        self.status = Status.GAVE_UP
        self.started = []
        self.interrupt_after = None

    def slots(self):
        return 1

    def start(self, run, on_end):
        if len(self.started) == self.interrupt_after:
            raise KeyboardInterrupt
        self.started.append(run)
        limits, need = run.settings.limits, float(run.problem.n)
        used = min(need, limits.seconds, limits.memory_mb)
        limit_met = Status.TIMEOUT if used == limits.seconds else Status.MEMOUT
        status = self.status if used == need else limit_met
        usage = Usage(used, used, used, Account({"nodes": 1}), built=(0, 0))
        record = record_of(run.problem, run.settings, Outcome(status), usage)
        on_end(run, replace(record, machine={"cpu": "pretended"}))

    def close(self):
        pass


@pytest.fixture
def workers(monkeypatch):
    pretenders = Pretenders()
    monkeypatch.setattr(comparing, "LocalWorkers", lambda jobs: pretenders)
    return pretenders


@pytest.fixture
def out(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / "out"
