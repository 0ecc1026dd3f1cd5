"""Counts, lists and certifies with `frontier`. Exits 1 if a count is not the published one.

With --dynaham PROGRAM it runs beside Knuth's program instead, and with --prize it counts the closed
tours of 8x8.
"""

import argparse
import json
import os
import platform
import re
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil
from tabulate import tabulate

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from models.formats.loading import ProblemOptions, load_problem
from models.problem.problem import Problem
from runners import api

ROOT = Path(__file__).resolve().parents[2]
# OEIS A118067, A123935, A165134, A083386, A070030, A175855, A175881, A003763; 7x8 is DYNAHAM's.
PUBLISHED = {
    "3x10": 6_096,
    "4x5": 164,
    "5x5": 1_728,
    "5x6": 37_568,
    "6x6": 6_637_920,
    "7x7": 165_575_218_320,
    "3x20 --closed": 1_448_416,
    "5x8 --closed": 44_202,
    "5x10 --closed": 13_311_268,
    "5x20 --closed": 53_034_853_662_012_222_798,
    "6x6 --closed": 9_862,
    "6x7 --closed": 1_067_638,
    "6x8 --closed": 55_488_142,
    "6x12 --closed": 964_730_606_632_516,
    "7x8 --closed": 34_524_432_316,
    "8x8 --closed --piece 0,1": 4_638_576,
}
PRIZE = {"8x8 --closed": 13_267_364_410_532}  # A001230


def count(words: str) -> dict[str, Any]:
    """What `runners.count` prints, and as `wall` its time from start to exit."""
    flags = f"{words} --model frontier --memory-limit 20000 --format json".split()
    began = time.perf_counter()
    command = [sys.executable, "-m", "runners.count", *flags]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    wall = time.perf_counter() - began
    line: dict[str, Any] = json.loads(done.stdout)
    if not line["complete"] or line["count"] != (PUBLISHED | PRIZE).get(words, line["count"]):
        sys.exit(f"{words}: {done.stdout}")
    return line | {"wall": wall}


def graph_base_text(size: str) -> str:
    """The knight's graph, column by column, as the Stanford GraphBase stores it."""
    problem = load_problem(size, ProblemOptions(closed=True))
    squares = problem.squares or []
    order = sorted(range(problem.n), key=lambda v: squares[v][::-1])
    vertices: list[str] = []
    arcs: list[str] = []
    for v in order:
        vertices.append('"{}.{}",A{}'.format(*squares[v], len(arcs)))
        for left, u in reversed(list(enumerate(problem.graph.neighbours[v]))):
            arcs.append(f"V{order.index(u)},{f'A{len(arcs) + 1}' if left else 0},1")
    n, m = len(vertices), len(arcs)
    head = [f"* GraphBase graph (util_types {'Z' * 14},{n}V,{m}A)", f'"{size}",{n},{m}']
    return "\n".join([*head, "* Vertices", *vertices, "* Arcs", *arcs, "* Checksum -1", ""])


def dynaham_seconds(program: Path, size: str, folder: Path) -> float:
    path = folder / f"{size}.gb"
    path.write_text(graph_base_text(size))
    began = time.perf_counter()
    done = subprocess.run([program, path], capture_output=True, text=True)
    if f"There are {PUBLISHED[f'{size} --closed']} Hamiltonian" not in done.stdout:
        sys.exit(f"DYNAHAM did not count {size}: {done.stderr[-300:]}")
    return time.perf_counter() - began


def section(title: str, words: str, headers: str, rows: list[list[str]]) -> None:
    table = tabulate(rows, headers.split("|"), "github", disable_numparse=True)
    print(f"\n## {title}\n\n{words}\n\n{table}", flush=True)


def counts_section(problems: dict[str, int]) -> None:
    rows = []
    for words in problems:
        line = count(words)
        figures = (line["count"], line["statistics"]["width"], line["statistics"]["states"])
        costs = f"{line['seconds']:.2f}", f"{line['peak_mb']:,.0f}"
        rows.append([f"`{words}`", *(f"{figure:,}" for figure in figures), *costs])
    headers = "Problem|Tours|Width|States|Run, s|Peak MB"
    section("Published counts", "Each equals the published value.", headers, rows)


def dynaham_section(program: Path, sizes: list[str], folder: Path) -> None:
    rows = []
    for size in sizes:
        theirs, ours = dynaham_seconds(program, size, folder), count(f"{size} --closed")
        times = theirs, ours["seconds"], ours["wall"]
        ratios = (f"{theirs / seconds:.1f}" for seconds in times[1:])
        rows.append([size, *(f"{t:.2f}" for t in times), *ratios, f"{ours['peak_mb']:.0f}"])
    words = (
        "Closed tours. DYNAHAM gets the squares column by column, and also counts the cycles of "
        "every first part of that order. Our run includes finding the order; the command also "
        "starts Python and loads the compiled kernels."
    )
    headers = "Board|DYNAHAM, s|Run, s|Command, s|DYNAHAM / run|DYNAHAM / command|Peak MB"
    section("Beside DYNAHAM", words, headers, rows)


def strips_section() -> None:
    lines = {size: count(f"{size} --closed") for size in ("5x20", "5x200")}
    rows = []
    for size, line in lines.items():
        ratio = line["seconds"] / lines["5x20"]["seconds"]
        rows.append([size, str(len(str(line["count"]))), f"{line['seconds']:.2f}", f"{ratio:.1f}"])
    section("Long strips", "Closed tours.", "Board|Digits|Run, s|Against 5x20", rows)


def listing(flags: str) -> tuple[int, float, float, float]:
    """The tours, the seconds of the run and of the command, and the peak MB of its processes."""
    began, peak = time.perf_counter(), 0
    command = [sys.executable, "-m", "runners.solve", "6x7", "--closed", *flags.split()]
    with psutil.Popen(
        command, cwd=ROOT, text=True, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    ) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.1)
        ((tours, run),) = re.findall(r"closed: ([\d,]+) tours.*; ([\d.]+) s", process.stderr.read())
    return int(tours.replace(",", "")), float(run), time.perf_counter() - began, peak / 2**20


def listing_section() -> None:
    rows = []
    for flags in ("--limit 100000", "--all"):
        tours, run, command, peak = listing(flags)
        figures = tours, tours / run, tours / command, peak
        rows.append([f"`{flags}`", *(f"{figure:,.0f}" for figure in figures)])
    words = (
        "`solve 6x7 --closed`, each tour checked and printed as a grid. One process finds the "
        "tours and another checks them. Memory is summed over the processes."
    )
    section("Listing", words, "Flags|Tours|A second, run|A second, command|Peak MB", rows)


def certificates_section(folder: Path) -> None:
    rows = []
    for name in ("flower:n=1001", "petersen:n=1001:k=2"):
        shuffled = load_problem(name, ProblemOptions(closed=True)).renumbered(1, 1).graph
        problem = Problem.from_edges(shuffled.n, shuffled.edges, closed=True)
        answer = api.solve(problem, "frontier", time_limit=10)
        began = time.perf_counter()
        certified = api.certify(problem, folder / "proof", time_limit=10).certified
        made = time.perf_counter()
        holds = certified and api.verify(folder / "proof", problem).legal
        times = answer.seconds, made - began, time.perf_counter() - made
        rows.append([f"`{name}`", answer.status, *(f"{t:.2f}" for t in times), str(holds).lower()])
    words = "Closed, on shuffled vertices, under a limit of 10 s. Certifying includes verifying."
    headers = "Graph|Answer|Run, s|Certify, s|Verify again, s|Holds"
    section("Certificates", words, headers, rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dynaham", type=Path, metavar="PROGRAM")
    parser.add_argument("--prize", action="store_true")
    parser.add_argument("--sizes", nargs="+", default=["6x8", "6x12", "7x8"], help="for DYNAHAM")
    arguments = parser.parse_args()
    memory = psutil.virtual_memory().total / 2**30
    print(f"# Counting\n\nSingle runs on {os.cpu_count()} cores and {memory:.0f} GB, under")
    print(f"{platform.system()} and Python {platform.python_version()}. A count uses one thread.")
    count("5x5")  # compiles the kernels, if need be
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.prize:
            counts_section(PRIZE)
        elif arguments.dynaham:
            dynaham_section(arguments.dynaham.resolve(), arguments.sizes, Path(scratch))
        else:
            counts_section(PUBLISHED)
            strips_section()
            listing_section()
            certificates_section(Path(scratch))


if __name__ == "__main__":
    main()
