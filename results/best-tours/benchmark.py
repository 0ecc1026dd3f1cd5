"""Symmetric and best tours: targets, a comparison of encodings, known values. Prints Markdown."""

import argparse
import statistics
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from tabulate import tabulate

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from models.catalog import choose_model
from models.formats.loading import ProblemOptions, load_problem
from models.model.declaration import Wanted
from models.problem.problem import Problem
from runners._isolation.isolator import Isolator
from runners._isolation.messages import Limits, Usage
from runners._run.checked_run import BestTour, RunSettings, find_tour, many_tours
from runners._store.machine import this_machine
from runners._store.record import Record

OURS, PLAIN = "branch-and-bound", "cpsat-circuit"
ENCODINGS = ["sat-cuts", "sat-crt", "sat-elimination", "sat-position", PLAIN, "cpsat-mtz", OURS]
FULL_LP = ":linearization_level=2"
SEEDS = range(5)

# From enumerating all tours; the longest uncrossed ones are OEIS A003192 and A157416.
COUNTS = {
    "3x10 closed half-turn": 4,
    "3x10 closed left-right": 4,
    "6x6 closed half-turn": 78,
    "6x6 closed quarter-turn": 10,
    "6x6 closed left-right": 0,
    "5x5 half-turn": 64,
    "5x5 quarter-turn": 0,
    "5x5 left-right": 0,
}
OPTIMA = {
    "3x10 closed turns": 26,
    "3x10 closed crossings": 55,
    "6x6 closed turns": 32,
    "6x6 closed crossings": 52,
    "5x5 turns": 20,
    "5x5 crossings": 34,
    "3x3 longest": 7,
    "3x3 closed longest": 8,
    "4x4 longest": 14,
    "4x4 closed longest": 14,
    "3x3 uncrossed longest": 2,
    "4x4 uncrossed longest": 5,
    "5x5 uncrossed longest": 10,
    "6x6 uncrossed longest": 17,
    "4x4 closed uncrossed longest": 4,
    "5x5 closed uncrossed longest": 8,
    "6x6 closed uncrossed longest": 12,
    "7x7 closed uncrossed longest": 24,
    "7x7 uncrossed longest": 24,
}
# The first two are from Knuth, The Art of Computer Programming, Pre-Fascicle 8A.
OPTIMA_OF_8X8 = {"8x8 closed turns": 45, "8x8 closed crossings": 69, "8x8 uncrossed longest": 35}


def problem_of(words: str) -> Problem:
    size, *asked = words.split()
    options = ProblemOptions(
        closed="closed" in asked,
        uncrossed="uncrossed" in asked,
        longest="longest" in asked,
        symmetry=next((word for word in asked if "-" in word), None),
        minimise=next((word for word in asked if word in ("turns", "crossings")), None),
    )
    return load_problem(size, options)


class Reached(Exception):
    pass


class Bench:
    def __init__(self, isolator: Isolator, scale: float) -> None:
        self.isolator, self.scale = isolator, scale

    def run(self, words: str, model: str, limit: float, seed: int = 0, **watch: Any) -> Record:
        print(f"{model} on {words}", file=sys.stderr)
        settings = RunSettings(Limits(limit * self.scale), seed)
        result = find_tour(self.isolator, problem_of(words), choose_model(model), settings, **watch)
        if result.status in ("wrong", "error"):
            sys.exit(f"{model} on {words}: {result}")
        return result

    def reach(self, words: str, model: str, seed: int = 0) -> tuple[float, int | None]:
        """When it found its best value, and that value. It is stopped at the optimum."""
        best = BestTour(problem_of(words))

        def watch(progress: Usage) -> None:
            if best.value == OPTIMA_OF_8X8[words]:
                raise Reached

        with suppress(Reached):
            self.run(words, model, 60, seed, on_progress=watch, best=best)
        return best.history[-1] if best.history else (0.0, None)

    def count(self, words: str, model: str) -> str:
        batches: list[Any] = []
        settings = RunSettings(Limits(75 * self.scale))
        result = many_tours(
            self.isolator,
            problem_of(words),
            choose_model(model),
            settings,
            Wanted(),
            batches.append,
        )
        if result.status not in ("found", "infeasible"):
            return str(result.status)
        return f"{sum(map(len, batches))} in {result.seconds:.2f} s"


def cell(result: Record) -> str:
    if result.status == "found":
        return f"{result.value or 'a tour'} in {result.seconds:.2f} s"
    if result.value is None:
        return str(result.status)
    return f"{result.value}, bound {result.bound}"


def targets(bench: Bench) -> list[list[str]]:
    rows = []

    def add(words: str, plain: str, ours: str, target: str, is_met: bool) -> None:
        verdict = f"{target}: {'met' if is_met else 'missed'}"
        rows.append([problem_of(words).title(), plain, ours, verdict])

    for words in ("6x6 closed crossings", "6x6 closed uncrossed longest"):
        plain, runs = bench.run(words, PLAIN, 60), [bench.run(words, OURS, 60, s) for s in SEEDS]
        slowest = max(runs, key=lambda result: result.seconds)
        ratio = plain.seconds / slowest.seconds
        is_met = ratio >= 10 and all(run.bound == run.value == OPTIMA[words] for run in runs)
        add(words, cell(plain), f"{cell(slowest)}, {ratio:.0f} times as fast", "10 times", is_met)
    for words, known in OPTIMA_OF_8X8.items():
        seconds, value = bench.reach(words, PLAIN)
        times, values = zip(*(bench.reach(words, OURS, seed) for seed in SEEDS), strict=True)
        ours = " or ".join(map(str, sorted(set(values))))
        ours += f" after {max(times):.2f} s (median {statistics.median(times):.2f} s)"
        add(words, f"{value} after {seconds:.2f} s", ours, f"reach {known}", set(values) == {known})
    words = "50x50 closed quarter-turn"
    runs = [bench.run(words, OURS, 10, seed) for seed in SEEDS]
    slowest, is_met = max(runs, key=lambda r: r.seconds), all(r.status == "found" for r in runs)
    add(words, cell(bench.run(words, PLAIN, 10)), cell(slowest), "within 10 s", is_met)
    return rows


def comparison(bench: Bench) -> list[list[str]]:
    questions = ["6x6 closed turns", "6x6 closed crossings", *OPTIMA_OF_8X8]
    questions += ["10x10 closed quarter-turn", "18x18 closed quarter-turn"]
    return [
        [problem_of(words).title(), *(cell(bench.run(words, model, 4)) for model in ENCODINGS)]
        for words in questions
    ]


def known_values(bench: Bench, models: list[str]) -> list[list[str]]:
    rows = [
        [
            f"{problem_of(words).title()}, tours",
            str(known),
            *(bench.count(words, m) for m in models),
        ]
        for words, known in COUNTS.items()
    ]
    for words, known in OPTIMA.items():
        tuned = [m + FULL_LP * (m == PLAIN and "uncrossed" in words) for m in models]
        cells = [cell(bench.run(words, model, 15 if "7x7" in words else 75)) for model in tuned]
        rows.append([problem_of(words).title(), str(known), *cells])
    for title, value, *cells in rows:
        if any(" in " in text and text.split()[0] != value for text in cells):
            sys.exit(f"{title}: {value} is known, and the models say {cells}")
    return rows


def show(title: str, method: str, headers: list[str], rows: list[list[str]]) -> None:
    table = tabulate(rows, headers, tablefmt="github", disable_numparse=True)
    print(f"## {title}\n\n{method}\n\n{table}\n", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies every time limit")
    scale = parser.parse_args().scale
    print("# Symmetric and best tours\n")
    print("One thread, no presolve, every tour checked. `46 in 2 s` is proved best;")
    print("`46, bound 41` is the best value and the proved bound at the time limit.\n")
    with Isolator() as isolator:
        bench = Bench(isolator, scale)
        method = f"The limit is {60 * scale:g} s, and {10 * scale:g} s on 50x50. `{OURS}` is the "
        method += f"slowest of {len(SEEDS)} seeds, `{PLAIN}` one run. Neither proves an 8x8."
        show("Targets", method, ["Question", PLAIN, OURS, "Target"], targets(bench))
        method = f"One run each, with a limit of {4 * scale:g} s."
        show("Encodings", method, ["Question", *ENCODINGS], comparison(bench))
        models = [PLAIN, "sat-cuts:solver=cadical195", OURS]
        method = f"One run each, with a limit of {75 * scale:g} s, and {15 * scale:g} s on 7x7. "
        method += f"Uncrossed tours are put to `{PLAIN}{FULL_LP}`."
        show("Known values", method, ["Question", "Known", *models], known_values(bench, models))
    print("; ".join(f"{name} {text}" for name, text in this_machine().items()))


if __name__ == "__main__":
    main()
