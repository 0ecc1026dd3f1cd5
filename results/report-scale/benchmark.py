"""Time and peak memory of `runners.report` on 100,000 made-up records.

python results/report-scale/benchmark.py [RECORDS...]
"""

import json
import random
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT))

from runners._store.machine import this_machine  # noqa: E402
from runners._store.record import FORMAT  # noqa: E402

# Models and repeats. With one of each, every record has a row of its own in every table.
SHAPES = [(10, 5), (10, 1), (1, 1)]
TIME_LIMIT = 10.0


def write_runs(folder: Path, records: int, models: int, repeats: int) -> None:
    chance = random.Random(0)
    tour = [[step // 8, step % 8] for step in range(64)]
    with (folder / "runs.jsonl").open("w", encoding="utf-8") as file:
        for number in range(records):
            problem, rest = divmod(number, models * repeats)
            repeat, model = divmod(rest, models)
            side = 5 + problem % 100
            seconds = min(side**2 * (model + 1) * chance.uniform(1e-4, 3e-4), TIME_LIMIT)
            status = "timeout" if seconds == TIME_LIMIT else "found" if side % 4 else "infeasible"
            line = {
                "format": FORMAT,
                "problem": f"{side}x{side} open from {problem // 100},0",
                "instance": f"{side}x{side} open",
                "family": "squares",
                "vertices": side**2,
                "model": f"model-{model}",
                "options": {"amo": "auto", "solver": "cadical195"},
                "repeat": repeat,
                "time_limit": TIME_LIMIT,
                "machine": this_machine(),
                "status": status,
                "seconds": seconds,
                "build_seconds": seconds / 4,
                "solve_seconds": seconds * 3 / 4,
                "cpu_seconds": seconds,
                "peak_mb": chance.uniform(30, 300),
                "statistics": {
                    name: chance.randrange(10**6)
                    for name in ("variables", "clauses", "conflicts", "decisions", "propagations")
                },
                "tour": tour if status == "found" else None,
            }
            file.write(json.dumps(line) + "\n")


def measure(folder: Path) -> tuple[float, float, float]:
    """Wall seconds, CPU seconds and peak MB of the whole command, polled 50 times a second."""
    began, cpu, peak = time.perf_counter(), 0.0, 0
    command = [sys.executable, "-m", "runners.report", str(folder)]
    child = psutil.Popen(command, cwd=ROOT, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while child.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, child.memory_info().rss)
            cpu = sum(child.cpu_times()[:2])
        time.sleep(0.02)
    if child.wait() != 0 or not (folder / "report" / "report.tex").exists():
        sys.exit("runners.report failed")
    return time.perf_counter() - began, cpu, peak / 2**20


def main() -> None:
    sizes = [int(word) for word in sys.argv[1:]] or [100_000]
    print("Machine: " + ", ".join(f"{key} {value}" for key, value in this_machine().items()))
    print("\n| records | problems | models | repeats | seconds | CPU seconds | peak MB |")
    print("|" + " ---: |" * 7)
    for models, repeats in SHAPES:
        for records in sizes:
            with tempfile.TemporaryDirectory() as folder:
                write_runs(Path(folder), records, models, repeats)
                seconds, cpu, peak = measure(Path(folder))
            shape = f"{records:,} | {records // (models * repeats):,} | {models} | {repeats}"
            print(f"| {shape} | {seconds:.1f} | {cpu:.1f} | {peak:.0f} |", flush=True)


if __name__ == "__main__":
    main()
