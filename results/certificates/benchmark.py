"""Times the making and the checking of certificates, of each kind and on hard problems.

Run as `python results/certificates/benchmark.py`. Exits 1 if a problem gets no certificate.
"""

import os
import platform
import sys
import tempfile
import time
from pathlib import Path

import psutil
from tabulate import tabulate

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from models.formats.loading import ProblemOptions, load_problem
from models.no_tour.prover import write_certificate
from models.no_tour.verifier.certificate import check, read_document

REPEATS = 3
# The problem, its piece, and whether the tour is closed.
CASES = [
    ("999x999", None, True),
    ("12x12", "antelope", True),
    ("4x100", None, True),
    ("11x11", "giraffe", False),
    ("holey:80x80:holes=25%:seed=6", None, True),
    ("12x12", "zebra", False),
    ("12x12", "1,6", False),
    ("16x16", "2,5", False),
    ("10x27", "2,5", False),
    ("10x100", "2,5", False),
    ("5x16", "giraffe", True),
    ("flower:n=1001", None, True),
    ("3x8", None, True),
]


def measured(text: str, piece: str | None, closed: bool) -> list[str]:
    """The least times, which leave out the first loading of libraries and compiled code."""
    proving, verifying = [], []
    for _ in range(REPEATS):
        problem = load_problem(text, ProblemOptions(closed, piece=piece))
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            began = time.process_time()
            if not write_certificate(problem, folder):
                sys.exit(f"{text} has a tour")
            written = time.process_time()
            check(folder, problem)
            proving.append(written - began)
            verifying.append(time.process_time() - written)
            kind = read_document(folder)["kind"]
            size = sum(path.stat().st_size for path in folder.iterdir())
    seconds = [f"{min(times):.4f}" for times in (proving, verifying)]
    return [text, piece or "", "closed" if closed else "open", kind, f"{size:,}", *seconds]


def main() -> None:
    print("# Certificates\n")
    print(
        f"`python results/certificates/benchmark.py` on {platform.platform()}, "
        f"{os.cpu_count()} cores, {psutil.virtual_memory().total / 2**30:.0f} GB, "
        f"Python {platform.python_version()}. Times are CPU seconds in one process, the least of "
        f"{REPEATS}, and leave out imports. The piece is the knight unless it is named.\n"
    )
    headers = ["problem", "piece", "tour", "kind", "bytes", "proving", "verifying"]
    rows = [measured(*case) for case in CASES]
    alignment = ["left"] * 4 + ["right"] * 3
    print(tabulate(rows, headers, "github", disable_numparse=True, colalign=alignment))


if __name__ == "__main__":
    main()
