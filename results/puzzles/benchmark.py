"""Times puzzles that keep a share of the numbers of a random open tour. Prints a report."""

import random
import tempfile
import time
from pathlib import Path
from statistics import median

from tabulate import tabulate

from runners import api

SEEDS = range(10)
LIMIT = 10
MODELS = ["auto", "sat-position"]
# sat-position would only meet the limit on the larger boards, ten times over.
LARGEST_FOR_SAT = 12
TO_SOLVE = [(8, 10), (8, 20), (12, 10), (12, 20), (16, 10), (16, 20)]
TO_COUNT = [(8, 30), (12, 40), (16, 40)]
MOVES = [(1, 2), (2, 1), (-1, 2), (-2, 1), (1, -2), (2, -1), (-1, -2), (-2, -1)]


def stirred_tour(side: int, generator: random.Random) -> list[tuple[int, ...]]:
    """Any tour, after a hundred random rotations for each square."""
    tour = [tuple(square) for square in api.solve(side, "tiles").tour or ()]
    for _ in range(100 * len(tour)):
        if generator.random() < 0.5:
            tour.reverse()
        (row, column), (down, right) = tour[-1], generator.choice(MOVES)
        if 0 <= row + down < side and 0 <= column + right < side:
            pivot = tour.index((row + down, column + right))
            tour[pivot + 1 :] = tour[:pivot:-1]
    return tour


def puzzles(side: int, percent: int, folder: Path) -> list[Path]:
    paths = []
    for seed in SEEDS:
        generator = random.Random(seed)
        tour = stirred_tour(side, generator)
        steps = generator.sample(range(len(tour)), round(len(tour) * percent / 100))
        clues = {tour[step]: str(step + 1) for step in steps}
        rows = ([clues.get((row, column), ".") for column in range(side)] for row in range(side))
        paths.append(folder / f"{side}-{percent}-{seed}.txt")
        paths[-1].write_text("".join(" ".join(row) + "\n" for row in rows), encoding="utf-8")
    return paths


def solving_row(side: int, percent: int, folder: Path) -> list[str]:
    models = MODELS if side <= LARGEST_FOR_SAT else MODELS[:1]
    runs = api.compare(puzzles(side, percent, folder), models, time_limit=LIMIT).runs
    row = [f"{side}x{side}", f"{percent}%"]
    for model in models:
        own = [run for run in runs if run["label"] == model]
        solved = sum(run["status"] == "found" for run in own)
        seconds = [run["seconds"] for run in own]
        row += [str(solved), f"{median(seconds):.2g}", f"{max(seconds):.2g}"]
    return row


def counting_row(side: int, percent: int, folder: Path) -> list[str]:
    counts, seconds = [], []
    for path in puzzles(side, percent, folder):
        began = time.perf_counter()
        counts.append(api.count(path, time_limit=LIMIT))
        seconds.append(time.perf_counter() - began)
    complete = [each.count for each in counts if each.complete]
    row = [f"{side}x{side}", f"{percent}%", len(complete), complete.count(1)]
    return [*map(str, row), f"{median(seconds):.2g}"]


def main() -> None:
    def table(rows: list[list[str]], headers: list[str]) -> str:
        return tabulate(rows, ["board", "clues", *headers], "pipe", disable_numparse=True)

    with tempfile.TemporaryDirectory() as name:
        solving = [solving_row(*case, Path(name)) for case in TO_SOLVE]
        counting = [counting_row(*case, Path(name)) for case in TO_COUNT]
    print("# Puzzles\n")
    print(f"Each row has {len(SEEDS)} puzzles. Times are in seconds, with a limit of {LIMIT}.\n")
    headers = [text for model in MODELS for text in (f"solved by {model}", "median", "longest")]
    print(table(solving, headers))
    print("\nCounting all the solutions with `auto`, timed over the whole call:\n")
    print(table(counting, ["counted", "with one solution", "median"]))


if __name__ == "__main__":
    main()
