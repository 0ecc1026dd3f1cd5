"""What the lab adds to a run: starting a child, watching it, and checking its tour.

python results/harness/benchmark.py > results/harness/report.md
"""

import multiprocessing
import os
import statistics
import sys
import time
from pathlib import Path

from tabulate import tabulate

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from runners import api
from runners._isolation.isolator import START_METHOD_VARIABLE
from runners._store.machine import this_machine

MODELS = ("auto", "sat-position", "cpsat-circuit")
CALLS = {"forkserver": 100, "spawn": 5}


def row(method: str, model: str) -> list[object]:
    os.environ[START_METHOD_VARIABLE] = method
    added, began = [], time.perf_counter()
    for seed in range(CALLS[method]):
        before = time.perf_counter()
        answer = api.solve("5x5", model, seed=seed)
        added.append(time.perf_counter() - before - answer.seconds)
        if answer.status != "found":
            raise SystemExit(f"{model}: {answer}")
    seconds = time.perf_counter() - began, added[0], statistics.median(added[1:])
    return [method, model, len(added), *(f"{figure:.3f}" for figure in seconds)]


def main() -> None:
    methods = [method for method in CALLS if method in multiprocessing.get_all_start_methods()]
    rows = [row(method, model) for method in methods for model in MODELS]
    print(
        'Seconds for calls of `runners.api.solve("5x5", model, seed=...)` in one process. What is'
    )
    print("added is a call's time less the run's own. The first call also starts a supervisor.\n")
    headers = ["start method", "model", "calls", "in all", "added to the first", "median added"]
    print(tabulate(rows, headers, "pipe", disable_numparse=True))
    print("\nMachine:", ", ".join(f"{key} {value}" for key, value in this_machine().items()))


if __name__ == "__main__":
    main()
