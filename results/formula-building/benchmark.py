"""The time to build each CNF formula, beside the time that PySAT needs to load its clauses.

Run as `python results/formula-building/benchmark.py [--tiny]`.
"""

import argparse
import statistics
import sys
import time
from pathlib import Path

from tabulate import tabulate

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from models.backends.sat.driver import CnfModel
from models.backends.sat.solvers import new_solver
from models.catalog import choose_model
from models.formats.loading import ProblemOptions, load_problem
from models.model.gc_pause import collector_paused
from models.model.run import Run
from models.model.solving import subject_of
from runners._store.machine import this_machine

REPEATS = 3
# Two sides for each model, such that the formulas differ in size about tenfold.
SIDES = {
    "sat-position": (14, 26),
    "sat-position:amo=pairwise": (8, 12),
    "sat-position:amo=product": (14, 26),
    "sat-unary": (12, 20),
    "sat-adder": (26, 70),
    "sat-lfsr": (26, 70),
    "sat-crt": (26, 70),
    "sat-elimination": (14, 24),
}
HEADERS = ["model", "closed", "clauses", "build s", "load s", "build / load", "build µs a clause"]


def measure(text: str, side: int) -> tuple[int, float, float]:
    """The number of clauses, and the CPU seconds to build and to load them."""
    choice = choose_model(text)
    model = choice.model
    assert isinstance(model, CnfModel)
    problem = load_problem(str(side), ProblemOptions(closed=True))
    with collector_paused(), new_solver(choice.options["solver"]) as solver:
        began = time.process_time()
        formula, _ = model.build(subject_of(problem, model), choice.options, Run())
        built = time.process_time()
        solver.append_formula(formula.clauses)
        return len(formula.clauses), built - began, time.process_time() - built


def row(text: str, side: int) -> list[str]:
    runs = [measure(text, side) for _ in range(REPEATS)]
    clauses, build, load = map(statistics.median, zip(*runs, strict=True))
    ratio = f"{build / load:.2f}" if load else "-"
    figures = [f"{build:.3f}", f"{load:.3f}", ratio, f"{build / clauses * 1e6:.2f}"]
    return [text, f"{side}x{side}", f"{clauses:,}", *figures]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tiny", action="store_true", help="8x8 only, to see that it runs")
    tiny = parser.parse_args().tiny
    rows = [row(text, side) for text, sides in SIDES.items() for side in ([8] if tiny else sides)]
    print(f"Median CPU time of {REPEATS} runs. The solver is cadical195.\n")
    print(tabulate(rows, HEADERS, tablefmt="github", disable_numparse=True))
    print("\nMachine: " + ", ".join(f"{key} {value}" for key, value in this_machine().items()))


if __name__ == "__main__":
    main()
