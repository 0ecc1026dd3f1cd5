import os
import sys
import threading

import psutil
import pytest

from models.catalog import choose_model
from models.errors import InputError
from runners._isolation.isolator import START_METHOD_VARIABLE, Isolator
from runners._isolation.messages import Limits
from runners._run.checked_run import RunSettings, find_tour
from tests.oracle import board
from tests.watching import MISBEHAVING, is_gone, wait_until


def run(isolator, name, **limits):
    choice = choose_model(f"{MISBEHAVING}@{name}")
    return find_tour(isolator, board("5"), choice, RunSettings(Limits(**limits)))


@pytest.fixture(scope="module", params=["default", "spawn"])
def either(request):
    with pytest.MonkeyPatch.context() as patch:
        if request.param == "spawn":
            patch.setenv(START_METHOD_VARIABLE, "spawn")
        isolator = Isolator()
    with isolator:
        yield isolator


@pytest.mark.parametrize(
    ("name", "limits", "status", "words"),
    [
        ("bribes", {}, "wrong", "not a knight's move"),
        ("raises", {}, "error", "RuntimeError: a bad idea"),
        ("dies", {}, "error", "exit status 7"),
        ("eats", {"memory_mb": 150}, "memout", "150 MB"),
        ("hangs", {"seconds": 0.2}, "timeout", "0.2 s"),
    ],
)
def test_a_misbehaving_model_gets_its_status(either, name, limits, status, words):
    result = run(either, name, **limits)
    assert (result.status, result.tour) == (status, None)
    assert words in result.reason


def test_statistics_survive_a_timeout(isolator):
    assert run(isolator, "hangs", seconds=0.3).statistics == {"nodes": 42}


def test_a_statistic_cannot_set_the_time_of_building(isolator):
    result = run(isolator, "chatters")
    assert (result.build_seconds, result.solve_seconds) == (0, result.seconds)


def test_a_child_loads_only_its_own_solver(either):
    def solvers(channel):
        import sys

        return {"pysat", "ortools", "matplotlib"} & sys.modules.keys()

    assert either.run(solvers, Limits(), ("pysat.solvers",))[0] == {"pysat"}


def test_memory_of_the_caller_is_not_charged(isolator):
    hoard = b"x" * 150 * 2**20
    assert 0 < run(isolator, "denies").peak_mb < len(hoard) / 2**20


def test_the_time_limit_holds_while_the_reader_is_stuck(isolator):
    def flood(channel):
        channel.start_clock()
        channel.emit(os.getpid())
        while True:
            channel.emit(bytes(10_000))

    items = []

    def read(item):
        if not items:
            wait_until(lambda: not psutil.pid_exists(item))
        items.append(item)

    assert isolator.run(flood, Limits(1), on_item=read)[0].status == "timeout"
    assert len(items) < 500, "the backlog is bounded"


def test_a_slow_reader_loses_nothing_and_causes_no_timeout(isolator):
    def emit_some(channel):
        channel.start_clock()
        channel.emit(os.getpid())
        for number in range(30):
            channel.emit((number, bytes(10_000)))

    items = []

    def read(item):
        if not items:
            wait_until(lambda: not psutil.pid_exists(item))
        items.append(item)

    assert isolator.run(emit_some, Limits(30), on_item=read)[0] is None
    assert [number for number, _ in items[1:]] == list(range(30))


def test_another_thread_can_close_it(tmp_path):
    note = tmp_path / "pids"
    isolator = Isolator()
    thread = threading.Thread(target=run, args=(isolator, f"hangs:note={note}"))
    thread.start()
    wait_until(note.exists)
    processes = [psutil.Process(int(pid)) for pid in note.read_text().split()]
    isolator.close()
    thread.join(30)
    assert not thread.is_alive()
    wait_until(lambda: all(map(is_gone, processes)), 10)
    assert "cancelled" in run(isolator, "hangs").reason


def test_an_unknown_start_method_is_bad_input(monkeypatch):
    monkeypatch.setenv(START_METHOD_VARIABLE, "spwan")
    with pytest.raises(InputError, match="did you mean 'spawn'"):
        Isolator()


def test_any_exception_keeps_its_message(isolator):
    def task(channel):
        raise GeneratorExit("enough")

    assert "GeneratorExit: enough" in isolator.run(task, Limits())[0].reason


def test_a_task_that_drops_its_streams_still_answers(isolator):
    def task(channel):
        sys.stdout = sys.stderr = None
        return 7

    assert isolator.run(task, Limits())[0] == 7
