import subprocess
import sys
import time
from types import SimpleNamespace

import psutil
import pytest

from runners._isolation import processes
from runners._isolation.messages import Limits


def sleeps(seconds):
    def task(channel):
        channel.start_clock()
        time.sleep(seconds)
        return "awake"

    return task


def test_waiting_does_not_count_on_the_cpu_clock(isolator):
    value, usage = isolator.run(sleeps(0.3), Limits(0.2, clock="cpu"))
    assert value == "awake"
    assert usage.cpu_seconds < 0.2 < usage.seconds
    assert 0 <= usage.busy_share <= 1


def test_a_task_that_never_wakes_still_ends(isolator):
    outcome, _ = isolator.run(sleeps(600), Limits(0.03, clock="cpu"))
    assert outcome.status == "timeout"
    assert outcome.reason == "it took 1.3 s without using its 0.03 s of CPU time"


@pytest.mark.parametrize("worker", ["itself", "one program", "short programs"])
def test_work_meets_the_cpu_limit_wherever_it_is_done(isolator, worker):
    def task(channel):
        channel.start_clock()
        code = "while True: pass" if worker == "one program" else "pass"
        while True:
            if worker != "itself":
                subprocess.run([sys.executable, "-c", code], check=True)

    outcome, usage = isolator.run(task, Limits(0.3, clock="cpu"))
    assert (outcome.status, outcome.reason) == ("timeout", "it met the CPU time limit of 0.3 s")
    assert usage.cpu_seconds > 0.3


def test_an_answer_just_past_the_cpu_limit_does_not_count(isolator):
    def task(channel):
        channel.start_clock()
        end = time.process_time() + 0.002
        while time.process_time() < end:
            pass
        return "late"

    outcome, _ = isolator.run(task, Limits(0.001, clock="cpu"))
    assert outcome.status == "timeout"


@pytest.mark.parametrize(
    ("seconds", "spent", "own", "share"),
    [
        (1, {"user": 1.0, "idle": 2.0, "iowait": 1.0}, 1.0, 0.0),
        (1, {"user": 2.0, "system": 0.5, "steal": 0.5, "idle": 1.0}, 1.0, 0.5),
        (1, {"user": 3.0, "guest": 2.0, "idle": 1.0}, 1.0, 0.5),  # `user` includes `guest`
        (1, {"user": 0.9, "idle": 3.1}, 1.0, 0.0),
        (1, {}, 1.0, None),
        (0.02, {"user": 0.08}, 0.02, None),
    ],
)
def test_the_share_of_other_processes_on_four_cores(monkeypatch, seconds, spent, own, share):
    before = dict.fromkeys(["user", "system", "idle", "iowait", "steal", "guest"], 100.0)
    after = {kind: value + spent.get(kind, 0) for kind, value in before.items()}
    readings = iter([SimpleNamespace(**before), SimpleNamespace(**after)])
    monkeypatch.setattr(psutil, "cpu_times", readings.__next__)
    clock = SimpleNamespace(perf_counter=iter([0, seconds]).__next__)
    monkeypatch.setattr(processes, "time", clock)
    assert processes.MachineLoad().share_of_others(own) == share
