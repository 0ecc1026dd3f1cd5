"""Time and memory of resuming and of reporting, as the store grows tenfold.

python results/store-scale/benchmark.py [RECORDS...]

The stores are synthetic, since 100,000 real runs take hours. Each model really runs once on 8x8;
its line, tour included, is then written for every start and repeat with random times. The commands
that are measured are the real ones, and resuming ends by writing the report, as it always does.
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from json import dumps
from pathlib import Path

import psutil
from tabulate import tabulate

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT))

from runners._experiment.campaign import Campaign  # noqa: E402
from runners._experiment.experiment import read_experiments  # noqa: E402
from runners._experiment.plan import Plan  # noqa: E402
from runners._isolation.isolator import Isolator  # noqa: E402
from runners._isolation.processes import peak_mb  # noqa: E402
from runners._run.checked_run import find_tour  # noqa: E402
from runners._store.machine import this_machine  # noqa: E402
from runners._store.record import FORMAT  # noqa: E402
from runners._store.record_line import line_of  # noqa: E402
from runners._store.store import RUNS, Store, open_store  # noqa: E402

RECORDS_PER_BOARD = 4 * 5 * 50
EXPERIMENT = """
models = ["warnsdorff", "backtracking", "cpsat-circuit", "sat-cuts"]
repeats = 5

[[family]]
problems = ["8..{last}"]
random-starts = 50
"""


def fill(experiment: Path, out: Path) -> int:
    plan = Plan(read_experiments(str(experiment))[0])
    runs = list(plan.runs())
    with Isolator() as isolator:
        real = {
            run.choice: find_tour(isolator, replace(run.problem, start=0), run.choice, run.settings)
            for run in runs[: len(plan.choices)]
        }
    with open_store(out) as store:
        store.add_request(plan.request)
    rng = random.Random(0)
    with (out / RUNS).open("w", encoding="utf-8") as file:
        for run in runs:
            seconds = rng.uniform(0.001, 1)
            result = replace(
                real[run.choice],
                repeat=run.settings.repeat,
                seconds=seconds,
                build_seconds=0.0,
                solve_seconds=seconds,
            )
            line = line_of(replace(run.named(result), machine=this_machine()))
            print(dumps({"format": FORMAT, **line}), file=file)
    if Campaign(plan, Store(out)).due:
        raise SystemExit("the synthetic store does not answer every run")
    return len(runs)


def measure(*arguments: object) -> tuple[float, float]:
    """Wall seconds and peak MB of a command."""
    began, peak = time.perf_counter(), 0.0
    with tempfile.TemporaryFile() as messages:
        process = psutil.Popen(
            [sys.executable, "-m", *map(str, arguments)],
            env=os.environ | {"PYTHONPATH": str(ROOT)},
            stdout=subprocess.DEVNULL,
            stderr=messages,
        )
        while process.poll() is None:
            peak = max(peak, peak_mb(process))
            time.sleep(0.02)
        if process.returncode:
            messages.seek(0)
            raise SystemExit(f"{arguments[0]} failed: {messages.read().decode()}")
    return time.perf_counter() - began, peak


def main() -> None:
    rows = []
    for wanted in [int(word) for word in sys.argv[1:]] or [10_000, 100_000]:
        with tempfile.TemporaryDirectory() as folder:
            experiment, out = Path(folder, "experiment.toml"), Path(folder, "runs")
            boards = max(wanted // RECORDS_PER_BOARD, 1)
            experiment.write_text(EXPERIMENT.format(last=7 + boards), encoding="utf-8")
            records = fill(experiment, out)
            size = (out / RUNS).stat().st_size
            resuming = measure("runners.compare", "--experiment", experiment, "--out", out)
            if (out / RUNS).stat().st_size != size:
                raise SystemExit("resuming repeated a finished run")
            figures = (size / 2**20, *resuming, *measure("runners.report", out))
            rows.append([f"{records:,}", *(f"{figure:.1f}" for figure in figures)])
    headers = ["records", "runs.jsonl MB", "resume s", "resume MB", "report s", "report MB"]
    print("Synthetic stores: 4 models, 5 repeats. Resuming includes its table and its report.\n")
    print(tabulate(rows, headers, "pipe", disable_numparse=True))
    print("\nMachine:", ", ".join(f"{key} {value}" for key, value in this_machine().items()))


if __name__ == "__main__":
    main()
