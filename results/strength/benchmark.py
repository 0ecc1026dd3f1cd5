"""The strength of every built-in encoding beside its conflicts and times, and how they relate.

The walks need no quiet machine, and are kept in walks.json. --walks counts them again.
"""

import argparse
import json
import math
import sys
from collections.abc import Callable, Iterator
from itertools import combinations
from pathlib import Path
from statistics import median
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from scipy.stats import spearmanr

from models import Formula, Problem, Run
from models.backends.encoding import Encoding
from models.catalog import built_in_models, choose_model
from models.formats.loading import ProblemOptions, load_problem
from models.model.solving import subject_of
from runners import api
from runners._explain.strength import WalkCount, count_walks, encoding_tree, plain_tree, tour_tree
from runners._files import written_whole
from runners._store.machine import this_machine

WALKS_FILE = Path(__file__).with_name("walks.json")
PROBLEMS = {
    "open 5x5": ("5x5", "0,0", False),
    "closed 4x8": ("4x8", "0,0", True),
    "closed 6x6": ("6x6", "0,0", True),
    "open 7x7": ("7x7", "0,0", False),
    "closed 8x8": ("8x8", "0,0", True),
    "closed GP(17,2)": ("petersen:n=17", "0", True),
}
ENCODINGS = [name for name, model in built_in_models().items() if isinstance(model, Encoding)]
# Most encodings are close to the ideal. Without their implied clauses, they are not.
WEAKENED = [f"{name}:implied=off" for name in ("sat-position", "sat-adder", "sat-crt", "sat-lfsr")]
MODELS = sorted([*ENCODINGS, *WEAKENED], key=lambda name: (not name.startswith("sat"), name))
REPEATS, LIMIT = 3, 2.0
EFFECTIVE_PROBES, WORK = 100, 4e9
# One figure is clearly above another if it is this many times as large.
CLEARLY = 2

Figures = dict[str, dict[str, float]]  # by problem, and then by model


def problem_named(name: str) -> Problem:
    text, start, closed = PROBLEMS[name]
    return load_problem(text, ProblemOptions(start=start, closed=closed))


def measure_walks(problem: Problem) -> dict[str, Any]:
    """As `runners.explain` counts them, but without the families."""
    trees = {"plain search": plain_tree(problem), "ideal": tour_tree(problem)}
    for name in MODELS:
        choice = choose_model(name)
        assert isinstance(choice.model, Encoding)
        subject = subject_of(problem, choice.model)
        formula, variables = choice.model.build(
            subject, choice.options, Run(), for_any_solver=True, every_direction=True
        )
        if isinstance(formula, Formula):
            trees[name] = encoding_tree(problem, formula, variables, choice.model.takes == "graph")
    counts: dict[str, WalkCount] = {}
    for name, tree in trees.items():
        counts[name] = count_walks(tree, WORK, EFFECTIVE_PROBES, 0, ideal=name == "ideal")
    return {name: [count.total, count.interval] for name, count in counts.items()}


def medians(runs: list[dict[str, Any]], figure: Callable[[dict[str, Any]], Any]) -> Figures:
    """A run without an answer counts as infinite."""
    figures: Figures = {name: {} for name in PROBLEMS}
    for name in PROBLEMS:
        title = problem_named(name).title()
        for model in MODELS:
            own = [run for run in runs if (run["problem"], run["model"]) == (title, model)]
            values = [
                figure(run) if run["status"] in ("found", "infeasible") else math.inf for run in own
            ]
            if None not in values:
                figures[name][model] = median(values)
    return figures


def shown(value: float | None) -> str:
    if value is None or math.isinf(value):
        return "n/a" if value is None else "timeout"
    if value >= 1e7:
        return f"{value:.1e}".replace("e+0", "e").replace("e+", "e")
    return f"{value:,.0f}" if value >= 100 or value == int(value) else f"{value:.2g}"


def table(title: str, rows: dict[str, list[str]]) -> Iterator[str]:
    yield f"\n## {title}\n"
    yield "| | " + " | ".join(PROBLEMS) + " |"
    yield "| --- |" + " ---: |" * len(PROBLEMS)
    yield from (f"| {name} | {' | '.join(cells)} |" for name, cells in rows.items())


def correlation(one: dict[str, float], other: dict[str, float]) -> float:
    both = [model for model in one if model in other]
    return float(spearmanr([one[m] for m in both], [other[m] for m in both]).statistic)


def clear_pairs(walks: Figures, costs: Figures) -> list[tuple[str, str, str, float]]:
    """A problem, the stronger and the weaker encoding, and the ratio of their costs.

    Only where both the walks and the costs differ clearly.
    """
    pairs = []
    for name, own in walks.items():
        for stronger, weaker in combinations(sorted(own, key=own.__getitem__), 2):
            ratio = costs[name][stronger] / costs[name][weaker]
            is_clear = ratio >= CLEARLY or ratio <= 1 / CLEARLY
            if is_clear and own[weaker] >= CLEARLY * max(own[stronger], 1):
                pairs.append((name, stronger, weaker, ratio))
    return pairs


def report(counts: dict[str, Any], runs: list[dict[str, Any]]) -> Iterator[str]:
    walks: Figures = {
        name: {m: counts[name][m][0] for m in MODELS if counts[name].get(m, [None])[0] is not None}
        for name in PROBLEMS
    }
    conflicts = medians(runs, lambda run: run["statistics"].get("conflicts"))
    clauses = medians(runs, lambda run: run["statistics"].get("clauses"))
    solving = medians(runs, lambda run: 1000 * run["solve_seconds"])
    whole = medians(runs, lambda run: 1000 * (run["build_seconds"] + run["solve_seconds"]))
    # The clauses of a run that timed out would be infinite, and would flatter their correlation.
    for name in PROBLEMS:
        clauses[name] = {m: size for m, size in clauses[name].items() if math.isfinite(size)}
    relations = {
        "walks and conflicts": (walks, conflicts),
        "walks and solving time": (walks, solving),
        "walks and whole time": (walks, whole),
        "clauses and whole time": (clauses, whole),
    }
    rhos = {
        relation: [correlation(one[name], other[name]) for name in PROBLEMS]
        for relation, (one, other) in relations.items()
    }

    yield "# Strength and speed\n"
    yield (
        "Spearman's rank correlation over the CNF encodings, as the median of six problems: "
        + "; ".join(f"{relation} {median(own):.2f}" for relation, own in rhos.items())
        + ". At 1 the first figure would order the encodings just as the second does, and at 0 it "
        "would say nothing. Six small problems and a dozen related encodings are a thin sample."
    )
    by_size = median(rhos["clauses and whole time"]) > median(rhos["walks and whole time"])
    better, worse = ("size", "strength") if by_size else ("strength", "size")
    yield f"\nA formula's {better} predicts its whole time here better than its {worse} does."
    plus_one = {name: {m: c + 1 for m, c in own.items()} for name, own in conflicts.items()}
    for what, costs in ("conflicts", plus_one), ("whole time", whole):
        pairs = clear_pairs(walks, costs)
        exceptions = sorted((pair for pair in pairs if pair[3] > 1), key=lambda pair: -pair[3])
        yield (
            f"\nOf the {len(pairs)} pairs in which both the walks and the {what} differ by a "
            f"factor of {CLEARLY} or more, the stronger encoding is the better in "
            f"{len(pairs) - len(exceptions)}."
        )
        worst = {pair[1]: pair for pair in reversed(exceptions)}
        if worst:
            yield "These are the worst exceptions, one for each stronger encoding:\n"
        for name, stronger, weaker, _ in sorted(worst.values(), key=lambda pair: -pair[3])[:4]:
            source, unit = (conflicts, "conflicts") if costs is plus_one else (whole, "ms")
            yield (
                f"- On {name}, `{stronger}` allows {shown(walks[name][stronger])} walks and "
                f"`{weaker}` {shown(walks[name][weaker])}; {unit}: "
                f"{shown(source[name][stronger])} against {shown(source[name][weaker])}."
            )

    yield from table("Rank correlations", {r: [f"{x:.2f}" for x in own] for r, own in rhos.items()})

    def walks_cell(name: str, model: str) -> str:
        total, interval = counts[name].get(model, (None, None))
        if total is None:
            return "unknown" if model in counts[name] else "n/a"
        return f"~{shown(float(f'{total:.2g}'))}" if interval else f"{total:,}"

    rows = ["plain search", *MODELS, "ideal"]
    yield from table("Walks", {m: [walks_cell(name, m) for name in PROBLEMS] for m in rows})
    yield (
        "\n~: estimated; walks.json has the intervals. Those of sat-cuts and sat-propagator are of "
        "the first formula, before any cut. Closed 4x8 and GP(17,2) have no tour."
    )
    for title, figures in (
        ("Conflicts", conflicts),
        ("Solving, in milliseconds of CPU time", solving),
        ("Building and solving, in milliseconds of CPU time", whole),
    ):
        yield from table(title, {m: [shown(figures[p].get(m)) for p in PROBLEMS] for m in MODELS})
    machine = ", ".join(f"{key} {value}" for key, value in this_machine().items())
    yield (
        f"\nEach problem starts at its first square or vertex. Medians of {REPEATS} repeats, with "
        f"a limit of {LIMIT:g} s, by `python results/strength/benchmark.py`. Machine: {machine}."
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--walks", action="store_true", help="count the walks again, and stop")
    if parser.parse_args().walks:
        counts = {name: measure_walks(problem_named(name)) for name in PROBLEMS}
        lines = (f"{json.dumps(name)}: {json.dumps(own)}" for name, own in counts.items())
        with written_whole(WALKS_FILE) as draft:
            draft.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
        return 0
    problems = list(map(problem_named, PROBLEMS))
    comparison = api.compare(
        problems, MODELS, repeats=REPEATS, time_limit=LIMIT, clock="cpu", certify=False
    )
    print("\n".join(report(json.loads(WALKS_FILE.read_text(encoding="utf-8")), comparison.runs)))
    return int(not comparison.agreed)


if __name__ == "__main__":
    sys.exit(main())
