"""Times auto on large boards and generated graphs, which an experiment file cannot name."""

import networkx
import numpy as np
from scipy.spatial import Delaunay
from tabulate import tabulate

from models import Problem
from runners import api
from runners._store.machine import this_machine

LIMIT = 20


def cubic(n: int) -> Problem:
    edges = networkx.random_regular_graph(3, n, seed=1).edges
    return Problem.from_edges(n, list(edges), f"random cubic graph, {n:,} vertices")


def triangulation(n: int) -> Problem:
    corners = Delaunay(np.random.RandomState(1).rand(n, 2)).simplices
    edges = np.concatenate([corners[:, :2], corners[:, 1:], corners[:, ::2]])
    return Problem.from_edges(n, edges.tolist(), f"Delaunay triangulation, {n:,} points")


def main() -> None:
    pairs = (503, 11), (1001, 7), (1001, 31), (2003, 45)
    graphs: list[str | Problem] = [f"petersen:n={n}:k={k}" for n, k in pairs]
    graphs += [cubic(100_000), cubic(1_000_000), triangulation(100_000)]
    runs = api.compare(graphs, "auto", closed=True, seed=1, time_limit=LIMIT).runs
    runs += api.compare("4x10001", "auto", time_limit=LIMIT).runs
    runs += api.compare(1000, "auto", start="0,0", end="500,501", time_limit=LIMIT).runs
    rows = [
        [run["problem"], run["status"], f"{run['seconds']:.2f}", f"{run['peak_mb']:.0f}"]
        for run in runs
    ]
    print("# Large graphs\n\nOne run of `auto` on each. The graphs' vertices are shuffled.\n")
    print(tabulate(rows, ["problem", "status", "seconds", "MB"], "pipe", disable_numparse=True))
    print("\n" + "\n".join(f"- {key}: {value}" for key, value in this_machine().items()))


if __name__ == "__main__":
    main()
