"""Measures `tiles` against Warnsdorff's rule, through the solve command. Prints Markdown."""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
from tabulate import tabulate

ROOT = Path(__file__).resolve().parents[2]
WALK = "warnsdorff:tie=roth"


@dataclass(frozen=True)
class Finished:
    seconds: float
    peak_mb: float
    output: bytes


def solve(*arguments: str, watch_memory: bool = False) -> Finished:
    """Runs the command with its output in a file. It exits 0 only with a checked tour."""
    command = [sys.executable, "-m", "runners.solve", *arguments]
    with tempfile.TemporaryFile() as output:
        began, peak = time.perf_counter(), 0
        process = psutil.Popen(command, stdout=output, stderr=subprocess.DEVNULL, cwd=ROOT)
        while watch_memory and process.poll() is None:
            peak = max(peak, resident_bytes(process))
            time.sleep(0.005)
        if status := process.wait():
            sys.exit(f"{' '.join(command)} exited with status {status}")
        seconds = time.perf_counter() - began
        output.seek(0)
        return Finished(seconds, peak / 2**20, output.read())


def resident_bytes(process: psutil.Process) -> int:
    """Of the command and all of its children together. Shared pages count once for each."""
    total = 0
    with suppress(psutil.Error):
        for member in (process, *process.children(recursive=True)):
            with suppress(psutil.Error):
                total += member.memory_info().rss
    return total


def run_figure(side: int, model: str, key: str) -> float:
    """A figure of the run alone, as `compare` would record it."""
    finished = solve(str(side), "--model", model, "--no-presolve", "--format", "json")
    return float(json.loads(finished.output)[key])


def machine() -> str:
    # A checkout is enough: the project need not be installed.
    sys.path.insert(0, str(ROOT))
    from runners._store.machine import this_machine

    return "\n".join(f"- {key}: {value}" for key, value in this_machine().items())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--side", type=int, default=1000, help="memory is measured at twice this")
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    side, large = arguments.side, 2 * arguments.side

    # The three take turns, so that a machine that slows down slows them alike.
    rounds = [
        (
            run_figure(side, WALK, "seconds"),
            run_figure(side, "tiles", "seconds"),
            solve(str(side), "--model", "tiles").seconds,
        )
        for _ in range(arguments.repeats)
    ]
    walk, tiles, whole = (statistics.median(column) for column in zip(*rounds, strict=True))
    run_mb = run_figure(large, "tiles", "peak_mb")
    whole_mb = solve(str(large), "--model", "tiles", watch_memory=True).peak_mb

    def verdict(target: str, is_met: bool) -> str:
        return f"{target}: {'met' if is_met else 'missed'}"

    board, large_board = f"{side}x{side}", f"{large}x{large}"
    rows = [
        (board, f"`{WALK}`, the run", f"{walk:.3f} s", ""),
        (
            board,
            "`tiles`, the run",
            f"{tiles:.3f} s, {walk / tiles:.1f} times as fast",
            verdict("10 times", walk >= 10 * tiles),
        ),
        (
            board,
            "`tiles`, the whole command with check and output",
            f"{whole:.3f} s, {walk / whole:.1f} times as fast",
            verdict("faster than the walk", whole < walk),
        ),
        (large_board, "`tiles`, the run", f"{run_mb:.0f} MB", verdict("under 1 GB", run_mb < 1024)),
        (
            large_board,
            "`tiles`, all processes of the command, sampled",
            f"{whole_mb:.0f} MB",
            verdict("under 1 GB", whole_mb < 1024),
        ),
    ]
    print("# tiles on very large boards\n")
    print(f"Open tours, every one checked. Times are medians of {arguments.repeats}.\n")
    headers = ["Board", "What", "Measured", "Target"]
    print(tabulate(rows, headers, tablefmt="github", disable_numparse=True))
    print(f"\n{machine()}")


if __name__ == "__main__":
    main()
