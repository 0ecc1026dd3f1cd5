"""Sets sat-lazy against whichever baseline is fastest on each board. Prints Markdown.

python results/holes-and-leapers/benchmark.py results/runs/holes-and-leapers/report/runs.csv

It runs nothing: the file comes from the experiment beside this script.
"""

import argparse
import csv
from collections import defaultdict
from dataclasses import dataclass
from math import inf
from pathlib import Path
from statistics import geometric_mean, median

from tabulate import tabulate

OURS = "sat-lazy"
ANSWERS = {"found": "with a tour", "infeasible": "without a tour"}


@dataclass(frozen=True)
class BoardTimes:
    name: str
    answer: str
    ours: float
    best: float
    baseline: str | None
    """None if no baseline solved it; `best` is then the time limit."""

    @property
    def speed_up(self) -> float:
        return self.best / self.ours


def board_of(runs: list[dict[str, str]]) -> BoardTimes:
    seconds = defaultdict(list)
    for run in runs:
        seconds[run["label"]].append(float(run["seconds"]) if run["status"] in ANSWERS else inf)
    medians = {label: median(times) for label, times in seconds.items()}
    ours = medians.pop(OURS)
    baseline = min(medians, key=medians.__getitem__)
    name, best = runs[0]["problem"], medians[baseline]
    if ours == inf:
        raise SystemExit(f"{OURS} did not solve {name}")
    [answer] = {run["status"] for run in runs} & ANSWERS.keys()
    if best == inf:
        return BoardTimes(name, answer, ours, float(runs[0]["time_limit"]), None)
    return BoardTimes(name, answer, ours, best, baseline)


def row_of(board: BoardTimes) -> list[str]:
    over = "" if board.baseline else "over "
    ratio = f"{over}{board.speed_up:.1f}"
    return [board.name, f"{board.ours:.3f}", f"{over}{board.best:.3f}", board.baseline or "", ratio]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", type=Path)
    runs_of = defaultdict(list)
    with parser.parse_args().runs.open(encoding="utf-8-sig", newline="") as file:
        for run in csv.DictReader(file):
            runs_of[run["problem_id"]].append(run)
    boards = [board_of(runs) for runs in runs_of.values()]

    print(f"# {OURS} against the best baseline on each board\n\nMedian seconds.")
    headers = ["board", OURS, "best baseline", "which", "speed-up"]
    for answer, title in ANSWERS.items():
        alike = [board for board in boards if board.answer == answer]
        solved = [board for board in alike if board.baseline]
        table = tabulate(map(row_of, alike), headers, tablefmt="github", disable_numparse=True)
        on_solved, on_all = (geometric_mean(b.speed_up for b in some) for some in (solved, alike))
        print(f"\n## Boards {title}\n\n{table}\n")
        print(f"Geometric mean: {on_solved:.1f} on the {len(solved)} that a baseline solved.")
        if len(solved) < len(alike):
            print(
                f"It is over {on_all:.1f} on all {len(alike)}, with a timeout taken at its limit."
            )


if __name__ == "__main__":
    main()
