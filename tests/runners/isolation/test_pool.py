"""Supervisors are kept for the whole process. No run may notice, and none outlives it."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from models import GaveUp, tour_model
from models.clock import off_the_clock
from runners._isolation.isolator import Isolator
from runners._isolation.messages import Limits
from runners.api import solve
from tests.watching import is_gone, wait_until

ROOT = Path(__file__).resolve().parents[3]
posix = pytest.mark.skipif(sys.platform == "win32", reason="forks, or sends signals")


def seen_by_a_run(function, imports=()):
    @tour_model(imports=imports)
    def tell(problem):
        raise GaveUp(function())

    return solve("5", tell).reason


def test_calls_share_a_supervisor():
    assert len({seen_by_a_run(os.getppid) for _ in range(3)}) == 1


def test_threads_get_their_own_answers():
    with ThreadPoolExecutor(2) as threads:
        answers = threads.map(lambda number: seen_by_a_run(lambda: number), range(8))
    assert list(answers) == list("01234567")


def test_a_run_has_the_folder_and_the_environment_of_its_call(monkeypatch, tmp_path):
    def surroundings():
        return f"{os.getppid()} {os.getcwd()} {os.environ.get('BOARD')}"

    supervisor = seen_by_a_run(os.getppid)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("BOARD", "large")
    assert seen_by_a_run(surroundings) == f"{supervisor} {tmp_path} large"
    monkeypatch.delenv("BOARD")
    assert seen_by_a_run(surroundings).endswith(" None")
    monkeypatch.setenv("PYTHONHASHSEED", "0")
    assert seen_by_a_run(lambda: sys.flags.hash_randomization) == "0"


def test_a_users_module_is_loaded_afresh(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(tmp_path)
    for text in ("old", "newer"):
        (tmp_path / "pool_helper.py").write_text(f"TEXT = {text!r}")
        assert seen_by_a_run(lambda: __import__("pool_helper").TEXT, "pool_helper") == text


def test_a_supervisor_that_died_while_idle_is_replaced():
    psutil.Process(int(seen_by_a_run(os.getppid))).kill()
    assert seen_by_a_run(lambda: "alive") == "alive"


def test_a_supervisor_that_dies_in_a_run_is_an_error_of_that_run_alone():
    def kill_it():
        time.sleep(0.1)
        psutil.Process(os.getppid()).kill()
        time.sleep(60)

    assert "was killed" in seen_by_a_run(kill_it)
    assert seen_by_a_run(lambda: "alive") == "alive"


def test_ctrl_c_ends_the_run_and_leaves_the_next_one_whole():
    children = []

    def interrupt(usage):
        children.append(psutil.Process(usage.pid))
        raise KeyboardInterrupt

    with Isolator() as isolator:
        with pytest.raises(KeyboardInterrupt):
            isolator.run(lambda _: time.sleep(60), Limits(), on_progress=interrupt)
        wait_until(lambda: is_gone(children[0]), 10)
        assert isolator.run(lambda _: "next", Limits())[0] == "next"


SCRIPT = """
import os, signal, sys, time
from models import GaveUp, tour_model
from runners.api import solve

@tour_model
def supervisor(problem):
    raise GaveUp(os.getppid())

def tell():
    print(solve("5", supervisor).reason, os.getpid(), flush=True)

tell()
if not os.fork():
    tell()
    sys.stdin.read()
    sys.exit()
time.sleep(60)
"""


@posix
def test_a_forked_copy_has_its_own_supervisor_and_keeps_no_other_alive():
    with subprocess.Popen(
        [sys.executable, "-c", SCRIPT], cwd=ROOT, stdin=-1, stdout=-1, text=True
    ) as script:
        (first, _), (second, copy) = (
            [psutil.Process(int(pid)) for pid in script.stdout.readline().split()] for _ in range(2)
        )
        script.send_signal(signal.SIGKILL)
        wait_until(lambda: is_gone(first), 10)
        assert not is_gone(second)
        script.stdin.close()
        wait_until(lambda: is_gone(copy) and is_gone(second), 10)


@pytest.mark.parametrize("clock", ["wall", "cpu"])
def test_what_is_off_the_clock_counts_towards_nothing(isolator, clock):
    def task(channel):
        channel.start_clock()
        with off_the_clock():
            end = time.process_time() + 0.4
            while time.process_time() < end:
                pass
        return channel.seconds(clock)

    reading, usage = isolator.run(task, Limits(0.3, clock=clock))
    assert max(reading, usage.seconds, usage.cpu_seconds) < 0.3
