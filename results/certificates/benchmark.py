"""Gives every rectangle a checked tour or a checked certificate, and compares with the theorems.

Run as `python results/certificates/benchmark.py [LARGEST_SIDE]`. Exits 1 if an answer differs.
"""

import argparse
import os
import platform
import sys
import tempfile
import time
from collections import Counter
from itertools import combinations_with_replacement
from pathlib import Path

import psutil
from tabulate import tabulate

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from models.catalog import choose_model
from models.formats.loading import ProblemOptions, load_problem
from models.model.solving import Status
from models.no_tour.verifier.certificate import read_document
from models.problem.problem import Problem
from runners._isolation.isolator import Isolator
from runners._isolation.messages import Limits
from runners._run.certify import certify, verify_certificate
from runners._run.checked_run import RunSettings, find_tour
from runners._run.search import quick_reason

LIMITS = Limits(60)
TOUR, UNDECIDED = "tour", "undecided"
LETTERS = {
    TOUR: "T",
    "question": "q",
    "few-moves": "m",
    "colours": "c",
    "forced-moves": "f",
    "separator": "s",
    "crowding": "w",
    "enclosure": "e",
    "drat": "d",
    UNDECIDED: "?",
}
# Size, piece, and whether there is a closed tour.
CLOSED_CASES = [
    ("8x8", "camel", False),
    ("8x8", "zebra", False),
    ("10x10", "zebra", True),
    ("12x12", "zebra", False),
    ("14x14", "zebra", True),
    ("8x8", "giraffe", False),
    ("9x10", "giraffe", True),
    ("10x10", "giraffe", True),
    ("12x12", "antelope", False),
    ("14x14", "antelope", True),
    ("4x100", "knight", False),
    ("999x999", "knight", False),
]


def theorem_promises_a_tour(m: int, n: int, closed: bool) -> bool:
    """For m <= n. The closed case is Schwenk's theorem (1991)."""
    if closed:
        return not (m * n % 2 or m in (1, 2, 4) or (m, n) in ((3, 4), (3, 6), (3, 8)))
    return n == 1 or not (m < 3 or (m, n) in ((3, 3), (3, 5), (3, 6), (4, 4)))


def evidence(isolator: Isolator, problem: Problem) -> str:
    """A checked tour, or the kind of a verified certificate. The theorems play no part."""
    if quick_reason(problem) is None:
        result = find_tour(isolator, problem, choose_model("auto"), RunSettings(LIMITS))
        if result.status == Status.FOUND:
            return TOUR
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        certified = certify(isolator, problem, folder, LIMITS).certified
        if certified and verify_certificate(folder, problem)[0]:
            return str(read_document(folder)["kind"])
    return UNDECIDED


def agrees(kind: str, has_tour: bool) -> bool:
    return kind != UNDECIDED and (kind == TOUR) == has_tour


def print_rectangles(isolator: Isolator, largest: int, closed: bool) -> bool:
    began, sides = time.perf_counter(), range(1, largest + 1)
    kinds = {
        (m, n): evidence(isolator, load_problem(f"{m}x{n}", ProblemOptions(closed)))
        for m, n in combinations_with_replacement(sides, 2)
    }
    right = sum(
        agrees(kind, theorem_promises_a_tour(*size, closed)) for size, kind in kinds.items()
    )
    rows = [[m, *(LETTERS[kinds[m, n]] if m <= n else "" for n in sides)] for m in sides]
    counts = ", ".join(f"{k} ({LETTERS[k]}) {n}" for k, n in Counter(kinds.values()).most_common())
    print(f"\n## {'Closed' if closed else 'Open'} tours of m x n\n")
    print(tabulate(rows, ["m \\ n", *map(str, sides)], "github"))
    print(f"\n{right} of {len(kinds)} equal the theorem, in {time.perf_counter() - began:.1f} s.")
    print(f"Evidence: {counts}.")
    return right == len(kinds)


def print_cases(isolator: Isolator) -> bool:
    rows = []
    for size, piece, has_tour in CLOSED_CASES:
        began = time.perf_counter()
        kind = evidence(isolator, load_problem(size, ProblemOptions(True, piece=piece)))
        verdict = "yes" if agrees(kind, has_tour) else "NO"
        rows.append([size, piece, kind, verdict, f"{time.perf_counter() - began:.2f}"])
    print("\n## Closed tours of leapers and large boards\n")
    headers = ["board", "piece", "evidence", "as published", "seconds, checking included"]
    print(tabulate(rows, headers, "github", disable_numparse=True))
    return all(row[3] == "yes" for row in rows)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("largest", nargs="?", type=int, default=20, metavar="LARGEST_SIDE")
    largest = parser.parse_args().largest
    print("# Certificates\n")
    print(
        f"`python results/certificates/benchmark.py {largest}` on {platform.platform()}, "
        f"{os.cpu_count()} cores, {psutil.virtual_memory().total / 2**30:.0f} GB, "
        f"Python {platform.python_version()}."
    )
    with Isolator() as isolator:
        results = [print_rectangles(isolator, largest, closed) for closed in (True, False)]
        results.append(print_cases(isolator))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
