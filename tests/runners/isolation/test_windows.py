"""Two ways in which Windows differs, imitated. None of this has been run on Windows itself."""

import multiprocessing
import os
import pickle
import subprocess
import sys
from types import SimpleNamespace

import psutil
import pytest

from runners._isolation import child
from runners._isolation.messages import Job, Limits
from runners._isolation.supervisor import supervise

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="the fakes reach the child by a fork"),
    pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning"),
]


class WindowsPipe:
    """Once the other end is closed and all is read, `poll` raises."""

    def __init__(self, connection):
        self.connection = connection
        self.waiting = []
        self.send, self.close = connection.send, connection.close

    def poll(self, seconds=0.0):
        if not self.waiting and self.connection.poll(seconds):
            try:
                self.waiting.append(self.connection.recv())
            except EOFError:
                raise BrokenPipeError("The pipe has been ended") from None
        return bool(self.waiting)

    def recv(self):
        return self.waiting.pop()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.close()


def supervised(task, limits, monkeypatch):
    monkeypatch.setattr(child, "pickle", SimpleNamespace(loads=lambda _: task, dumps=pickle.dumps))
    fork = multiprocessing.get_context("fork")
    windows = SimpleNamespace(Process=fork.Process, Pipe=lambda: map(WindowsPipe, fork.Pipe()))
    returned = supervise(windows, Job(b"", (), limits, None, {}, []), lambda _: None)
    return pickle.loads(returned.pickled), returned.usage


def test_a_crash_is_told_although_poll_raises(monkeypatch):
    def task(channel):
        channel.start_clock()
        channel.record({"statistics": {"nodes": 3}})
        os._exit(7)

    outcome, usage = supervised(task, Limits(), monkeypatch)
    assert (outcome.status, usage.account.statistics) == ("error", {"nodes": 3})
    assert "exit status 7" in outcome.reason


def test_a_timeout_is_told_although_poll_raises(monkeypatch):
    def task(channel):
        channel.start_clock()
        while True:
            pass

    assert supervised(task, Limits(0.05), monkeypatch)[0].status == "timeout"


def test_a_child_whose_supervisor_is_gone_ends_quietly():
    def broken(seconds):
        raise BrokenPipeError

    pipe = SimpleNamespace(send=lambda _: None, poll=broken)
    arguments = pickle.dumps(id), (), pipe, os.getpid()
    worker = multiprocessing.get_context("fork").Process(target=child.work, args=arguments)
    worker.start()
    worker.join(30)
    assert worker.exitcode == 0


def test_programs_that_have_ended_count_although_no_parent_is_told_their_time(monkeypatch):
    cpu_times = psutil.Process.cpu_times
    nothing = {"children_user": 0.0, "children_system": 0.0}
    monkeypatch.setattr(psutil.Process, "cpu_times", lambda p: cpu_times(p)._replace(**nothing))
    monkeypatch.setattr(os, "times", lambda: SimpleNamespace(**nothing))
    burn = "import time\nwhile time.process_time() < 0.2: pass\ntime.sleep(0.3)"

    def task(channel):
        channel.start_clock()
        for _ in range(2):
            subprocess.run([sys.executable, "-c", burn], check=True)

    outcome, usage = supervised(task, Limits(), monkeypatch)
    assert outcome is None
    assert 0.3 < usage.cpu_seconds < 0.7
