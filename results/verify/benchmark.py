"""How the time and memory of `runners.verify` grow with the file, in each text format.

Run: python results/verify/benchmark.py [SIDE...]
"""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
from tabulate import tabulate

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT))

from runners._store.machine import this_machine  # noqa: E402

SIDES = (200, 632, 2000)  # each has ten times the squares of the one before
STYLES = ("grid", "moves", "steps", "json")


def write_tour(side: int, style: str, path: Path) -> None:
    command = [sys.executable, "-m", "runners.solve", str(side), "--format", style]
    with path.open("wb") as file:
        subprocess.run(command, cwd=ROOT, stdout=file, stderr=subprocess.DEVNULL, check=True)


def measure(path: Path) -> tuple[float, float]:
    """Wall seconds with the interpreter's start, and the most resident MB seen by polling."""
    command = [sys.executable, "-m", "runners.verify", str(path)]
    began, peak = time.perf_counter(), 0
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.DEVNULL) as child:
        watched = psutil.Process(child.pid)
        while child.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, watched.memory_info().rss)
            time.sleep(0.005)
    if child.returncode:
        raise SystemExit(f"verify did not accept {path.name}")
    return time.perf_counter() - began, peak / 2**20


def main() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for style in STYLES:
            for side in list(map(int, sys.argv[1:])) or SIDES:
                path = Path(folder, f"{side}.{style}")
                write_tour(side, style, path)
                seconds, peak = measure(path)
                size = path.stat().st_size / 2**20
                rows.append(
                    [style, f"{side}x{side}", f"{size:.1f}", f"{seconds:.2f}", f"{peak:.0f}"]
                )
    machine = ", ".join(f"{key} {value}" for key, value in this_machine().items())
    print(f"Machine: {machine}\n")
    heads = ["format", "board", "file (MB)", "seconds", "peak (MB)"]
    print(tabulate(rows, heads, "github", disable_numparse=True))


if __name__ == "__main__":
    main()
