"""What the harness adds to a run: starting a child, watching it, the check, and storing the record.

python results/harness/benchmark.py [RUNS]
"""

import multiprocessing
import os
import statistics
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path

from tabulate import tabulate

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from models.problem.graph import Ints
from runners._experiment.campaign import Campaign
from runners._experiment.experiment import Experiment, Family
from runners._experiment.plan import Plan
from runners._experiment.workers import LocalWorkers
from runners._isolation.isolator import START_METHOD_VARIABLE
from runners._store.machine import this_machine
from runners._store.record import Record
from runners._store.store import Store

MODELS = ("warnsdorff", "sat-position", "cpsat-circuit")


class TimedStore(Store):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.moments = [time.perf_counter()]

    def add_run(self, record: Record, tour: Ints | None) -> None:
        super().add_run(record, tour)
        self.moments.append(time.perf_counter())


def overheads(method: str, model: str, runs: int) -> list[float]:
    """For each run, the time from one stored record to the next, less the run's own seconds."""
    os.environ[START_METHOD_VARIABLE] = method
    plan = Plan(Experiment((Family(("3x4",)),), (model,), options={"repeats": runs + 1}))
    with tempfile.TemporaryDirectory() as folder:
        store = TimedStore(Path(folder))
        campaign = Campaign(plan, store)
        store.moments = [time.perf_counter()]
        records = campaign.carry_out(LocalWorkers())
    if faulty := [record for record in records if record.status not in ("found", "gave-up")]:
        raise SystemExit(f"{model}: {faulty[0].reason}")
    gaps = (after - before for before, after in pairwise(store.moments))
    return [gap - record.seconds for gap, record in zip(gaps, records, strict=True)]


def main() -> None:
    runs = int(sys.argv[1]) if len(sys.argv) > 1 else 30
    rows = []
    for method in ("forkserver", "spawn"):
        for model in MODELS if method in multiprocessing.get_all_start_methods() else ():
            first, *later = overheads(method, model, runs)
            figures = (statistics.median(later), max(later), first)
            rows.append([method, model, *(f"{seconds:.3f}" for seconds in figures)])
    print(f"Seconds that the harness adds to a run on 3x4, over {runs} runs after the first.")
    print("Under `forkserver`, the first run also loads the solver for all the others.\n")
    headers = ["start method", "model", "median", "most", "first run"]
    print(tabulate(rows, headers, "pipe", disable_numparse=True))
    print("\nMachine:", ", ".join(f"{key} {value}" for key, value in this_machine().items()))


if __name__ == "__main__":
    main()
