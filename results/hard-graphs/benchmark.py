"""Measures auto on hard graphs: one run at a time, shuffled, every tour checked. Prints Markdown.

python results/hard-graphs/benchmark.py folder GRAPHS [--baseline CHECKOUT]
python results/hard-graphs/benchmark.py ablation GRAPHS [GRAPHS ...]
python results/hard-graphs/benchmark.py generated|large|leapers|holey [--baseline CHECKOUT]

GRAPHS is a folder of graphs, or one file. CHECKOUT is another version of the project, whose auto
then runs on the same problems. Presolve is off.
"""

import argparse
import pickle
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import networkx
import numpy as np
from scipy.spatial import Delaunay
from tabulate import tabulate

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT))

from models import Problem  # noqa: E402
from models.catalog import choose_model  # noqa: E402
from models.formats.loading import ProblemOptions, load_problems  # noqa: E402
from runners._isolation.isolator import Isolator  # noqa: E402
from runners._isolation.messages import Limits  # noqa: E402
from runners._run.checked_run import RunSettings, find_tour  # noqa: E402
from runners._store.machine import this_machine  # noqa: E402

# These use only public names, so they run in any version.
SOLVE = """
import pickle, sys
from models import Problem
from runners import api
problem, asked, seconds = pickle.load(sys.stdin.buffer)
if not isinstance(problem, str):
    problem, asked = Problem.from_edges(*problem, closed=True), {}
answer = api.solve(problem, time_limit=seconds, presolve=False, **asked)
print(answer.status, answer.seconds)
"""
GENERATE = """
import sys, time
from runners import api
api.solve("holey:8x8", "warnsdorff")
def timed(problem):
    began = time.perf_counter()
    answer = api.solve(problem, "warnsdorff", presolve=False)
    return time.perf_counter() - began - answer.seconds, answer.statistics["nodes"]
start_up = min(timed("8")[0] for _ in range(3))
seconds, nodes = timed(sys.argv[1])
print(seconds - start_up, nodes)
"""

TECHNIQUES = ("flow", "reroute", "sweep", "split", "eliminate", "reorder")
MODELS = {
    "ablation": ("auto", "sat-lazy", *(f"sat-lazy:{name}=off" for name in TECHNIQUES)),
    "leapers": (
        "auto",
        "sat-lazy:relax=off",
        "sat-lazy:preset=plain",
        "sat-lazy:preset=paper",
        "mip-cuts",
        "asp-reach",
    ),
}
SECONDS = {"folder": 10, "ablation": 3, "generated": 2, "large": 10, "leapers": 3}
BOARDS: dict[str, list[tuple[str, dict[str, Any]]]] = {
    "large": [("1000", {"start": "0,0", "end": "500,501"}), ("4x10001", {})],
    "leapers": [("12", {"piece": "zebra"}), ("12", {"piece": "1,6"}), ("16", {"piece": "2,5"})],
}
HOLEY = ("holey:3x2000:holes=5%", "holey:150x150:holes=30%", "holey:200x200:holes=25%")


def shuffled(name: str, n: int, edges: np.ndarray) -> Problem:
    numbers = np.random.RandomState(1).permutation(n)
    return Problem.from_edges(n, numbers[edges].tolist(), name, closed=True)


def read(text: str) -> Iterator[Problem]:
    for problem in load_problems(text, ProblemOptions(closed=True)):
        yield shuffled(problem.name.removesuffix(".col"), problem.n, problem.graph.edge_array)


def cubic(n: int) -> Problem:
    return shuffled(f"cubic {n:,}", n, np.array(networkx.random_regular_graph(3, n, seed=1).edges))


def triangulation(n: int) -> Problem:
    corners = Delaunay(np.random.RandomState(1).rand(n, 2)).simplices
    edges = np.concatenate([corners[:, :2], corners[:, 1:], corners[:, ::2]])
    return shuffled(f"Delaunay {n:,}", n, edges)


def graphs_of(study: str, paths: list[str]) -> Iterator[Problem]:
    for path in paths:
        yield from read(path)
    if study == "generated":
        for n, k in ((503, 11), (1001, 7), (1001, 31), (2003, 45)):
            yield from read(f"petersen:n={n}:k={k}")
        yield from (cubic(100_000), triangulation(10_000))
    if study == "large":
        yield from (cubic(1_000_000), triangulation(100_000))


def cases(study: str, paths: list[str]) -> Iterator[tuple[Problem, object, dict[str, str]]]:
    """Each problem, and how to put it to the baseline."""
    for size, asked in BOARDS.get(study, ()):
        yield load_problems(size, ProblemOptions(**asked))[0], size, asked
    for problem in graphs_of(study, paths):
        yield problem, (problem.n, problem.graph.edge_array.tolist()), {}


def in_checkout(checkout: Path, script: str, *words: str, given: object = None) -> list[str]:
    command = [sys.executable, "-c", script, *words]
    done = subprocess.run(
        command, cwd=checkout, input=pickle.dumps(given), stdout=subprocess.PIPE, check=True
    )
    return done.stdout.decode().split()


def solve_all(study: str, paths: list[str], baseline: Path | None, limit: float) -> str:
    models = MODELS.get(study, ("auto",))
    rows, all_times = [], []
    with Isolator() as isolator:
        for problem, stated, asked in cases(study, paths):
            settings = RunSettings(Limits(limit))
            results = [find_tour(isolator, problem, choose_model(m), settings) for m in models]
            endings = [(str(result.status), result.seconds) for result in results]
            if baseline:
                status, seconds = in_checkout(baseline, SOLVE, given=(stated, asked, limit))
                endings.append((status, float(seconds)))
            statuses = {status for status, _ in endings} - {"timeout"}
            if statuses - {"found"} and statuses != {"infeasible"}:
                sys.exit(f"{problem.name}: {endings}")
            times = [None if status == "timeout" else seconds for status, seconds in endings]
            all_times.append(times)
            auto = results[0]
            how = auto.statistics.get("technique", "") if times[0] else ""
            cells = ["–" if seconds is None else f"{seconds:.2f}" for seconds in times]
            rows.append(
                [problem.title(), problem.n, *cells, auto.status, how, f"{auto.peak_mb:.0f}"]
            )
            print(*rows[-1], file=sys.stderr)
    columns = list(zip(*all_times, strict=True))
    for within in sorted({1, limit}):
        counts = [sum(t is not None and t <= within for t in column) for column in columns]
        rows.append([f"**within {within:g} s**", "", *counts])
    totals = [sum(limit if t is None else t for t in column) for column in columns]
    rows.append(["**total, with the limit for –**", "", *(f"{total:.1f}" for total in totals)])
    headers = ["problem", "vertices", *models, *["baseline auto"] * bool(baseline)]
    headers += ["auto's status", "auto ended in", "auto's MB"]
    table = tabulate(rows, headers, tablefmt="github", disable_numparse=True)
    return f"Seconds for one run; – is undecided in {limit:g} s. Graphs are shuffled.\n\n{table}"


def generate_all(baseline: Path | None) -> str:
    rows = []
    for name in HOLEY:
        results = [
            in_checkout(checkout, GENERATE, name) for checkout in (ROOT, baseline) if checkout
        ]
        if len({steps for _, steps in results}) > 1:
            sys.exit(f"{name}: Warnsdorff's rule gets a different way on the two boards")
        rows.append([name, *(f"{float(seconds):.2f}" for seconds, _ in results)])
    table = tabulate(rows, ["board", "now", "baseline"], tablefmt="github", disable_numparse=True)
    method = "Seconds to generate the board: a call of solve, less its run and less a call on 8x8."
    return f"{method}\n\n{table}"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("study", choices=[*SECONDS, "holey"])
    parser.add_argument("graphs", nargs="*")
    parser.add_argument("--baseline", type=Path)
    parser.add_argument("--seconds", type=float, help="the limit of each run")
    arguments = parser.parse_args()
    study, baseline = arguments.study, arguments.baseline
    if study in ("folder", "ablation") and not arguments.graphs:
        parser.error(f"{study} needs GRAPHS")
    if study == "holey":
        report = generate_all(baseline)
    else:
        report = solve_all(study, arguments.graphs, baseline, arguments.seconds or SECONDS[study])
    print(f"# Hard graphs: {study}\n\n{report}\n")
    print("\n".join(f"- {key}: {value}" for key, value in this_machine().items()))


if __name__ == "__main__":
    main()
