"""A real scheduler and two real workers, on loopback alone."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from models.errors import InputError
from runners import api
from runners._experiment import cluster
from runners._experiment.campaign import Campaign
from runners._experiment.experiment import Experiment, Family, ListedModel
from runners._experiment.plan import Plan
from runners._store.store import Store, open_store
from tests.watching import MISBEHAVING, is_gone, stored_lines, wait_until

pytest.importorskip("distributed")

LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


def test_a_campaign_survives_a_killed_worker(launch, tmp_path, monkeypatch):
    contact, elsewhere = tmp_path / "scheduler.json", tmp_path / "elsewhere"
    elsewhere.mkdir()
    launch("dask", "scheduler", *LOOPBACK, "--port", 0, "--scheduler-file", contact)
    joining = ("--scheduler-file", contact, "--nthreads", 1, "--no-nanny")
    scratch = ("--local-directory", elsewhere)
    workers = [launch("dask", "worker", *LOOPBACK, *joining, *scratch, cwd=elsewhere) for _ in "ab"]
    wait_until(lambda: contact.exists() and contact.read_text().rstrip().endswith("}"))
    address = json.loads(contact.read_text())["address"]

    def plan(*models, problems=("3x4",), **settings):
        # The files are gone before any run starts, so they must have travelled.
        (tmp_path / "m.py").write_text(MISBEHAVING.read_text())
        (tmp_path / "board.txt").write_text(".....\n" * 5)
        listed = tuple(ListedModel(model, tmp_path) for model in models)
        made = Plan(Experiment((Family(problems, folder=tmp_path),), listed, options=settings))
        assert made.columns
        for name in ("m.py", "board.txt"):
            (tmp_path / name).unlink()
        return made

    def carry_out(plan, store):
        return Campaign(plan, store).carry_out(cluster.ClusterWorkers(address))

    gate = tmp_path / "gate"
    gate.mkdir()
    models = (f"m.py@waits:gate={gate}", "backtracking", "m.py@walks")
    first = plan(*models, problems=("board.txt", "3x4"), time_limit=300.0)
    with open_store(tmp_path / "o") as store, ThreadPoolExecutor() as threads:
        campaign = threads.submit(carry_out, first, store)
        try:
            wait_until(lambda: campaign.done() or len(list(gate.iterdir())) == 2)
            orphans = workers[0].children(recursive=True)
            workers[0].kill()
            wait_until(lambda: all(map(is_gone, orphans)), 20)
        finally:
            (gate / "open").touch()
        records = campaign.result(120)
    assert [record.status for record in records] == ["gave-up", "found", "wrong"] * 2
    assert len(stored_lines(tmp_path / "o")) == 6
    assert len(list(gate.iterdir())) == 4, "the killed run was started again"
    assert max(record.jobs for record in records) == 2

    limited = carry_out(plan("m.py@hangs", time_limit=0.2), Store())
    assert limited[0].status == "timeout"

    # A client that leaves takes its runs with it.
    leaving = cluster.ClusterWorkers(address)
    (run,) = plan(f"m.py@hangs:note={tmp_path / 'pids'}", time_limit=600.0).runs()
    leaving.start(run, lambda *ending: None)
    wait_until((tmp_path / "pids").exists)
    hanging = [psutil.Process(int(pid)) for pid in (tmp_path / "pids").read_text().split()]
    leaving.close()
    wait_until(lambda: all(map(is_gone, hanging)), 20)

    monkeypatch.setattr(cluster, "this_machine", lambda: {"python-sat": "0.1"})
    with pytest.raises(InputError, match=r"this machine has 0\.1"):
        carry_out(plan("sat-position"), Store())


def test_an_absent_scheduler_is_bad_input(monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="cannot reach"):
            cluster.ClusterWorkers(f"tcp://127.0.0.1:{deaf.getsockname()[1]}")


def test_a_malformed_address_is_bad_input():
    with pytest.raises(InputError, match="missing port"):
        api.compare(5, scheduler="127.0.0.1")
