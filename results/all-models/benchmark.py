"""Every exact model on boards, boards with holes and graphs; and a profile of mip-cuts.

python results/all-models/benchmark.py GRAPHS

GRAPHS is a folder, of which the first 20 graphs are taken. It prints Markdown.
"""

import argparse
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from statistics import median

from tabulate import tabulate

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

import plain_script

from models import Graph, Problem, tour_model
from models.catalog import choose_declared, choose_model, choose_models
from models.formats.loading import ProblemOptions, load_problem, load_problems
from models.model.choice import Choice
from runners._isolation.isolator import Isolator
from runners._isolation.messages import Limits
from runners._run.checked_run import RunSettings, find_tour
from runners._store.machine import this_machine
from runners._store.record import Record

CLOSED = ProblemOptions(closed=True)
BOARDS = ["8", "12", "20", "30", "50"]
HOLES = [f"holey:{side}x{side}:holes=20%:seed=1" for side in (12, 20, 30, 50)]
VARIANTS = "mip-cuts:solver=highs,mip-cuts:solver=cbc,mip-cuts:merge=off,sat-cuts:merge=off"
PROFILE_REPEATS = 21
TIMEOUT, SKIPPED = "–", "·"


def timed(
    isolator: Isolator, problem: Problem, choice: Choice, seconds: float, repeat: int = 1
) -> Record:
    return find_tour(isolator, problem, choice, RunSettings(Limits(seconds), repeat=repeat))


def family(
    isolator: Isolator, problems: Sequence[Problem], seconds: float, skip_after: int
) -> list[list[str]]:
    """The models take turns. One that has timed out `skip_after` times in a row runs no more."""
    choices = [choice for choice in choose_models(["all", VARIANTS]) if choice.model.exact]
    cells: dict[Choice, list[str]] = {choice: [] for choice in choices}
    solved = Counter[Choice]()
    for problem in problems:
        print(problem.name, file=sys.stderr)
        for choice, row in cells.items():
            if sum(cell in (TIMEOUT, SKIPPED) for cell in row[-skip_after:]) == skip_after:
                row.append(SKIPPED)
            elif (result := timed(isolator, problem, choice, seconds)).status == "found":
                row.append(f"{result.seconds:.3f}")
                solved[choice] += 1
            else:
                row.append(TIMEOUT if result.status == "timeout" else str(result.status))
    names = (problem.name.removesuffix(".col") for problem in problems)
    ranked = sorted(choices, key=lambda choice: -solved[choice])
    return [["model", "solved", *names], *([c.label, str(solved[c]), *cells[c]] for c in ranked)]


@tour_model(takes="graph", name="plain-script", imports="ortools.linear_solver.pywraplp")
def plain(graph: Graph) -> list[int]:
    return plain_script.closed_tour(graph.neighbours)


def profile(isolator: Isolator) -> list[list[str]]:
    problem, choices = (
        load_problem("30", CLOSED),
        [choose_model("mip-cuts"), choose_declared(plain, {})],
    )
    pairs = [
        [timed(isolator, problem, choice, 10, repeat) for choice in choices]
        for repeat in range(PROFILE_REPEATS)
    ]
    if failed := [run for pair in pairs for run in pair if run.status != "found"]:
        sys.exit(f"the profile has a run without a tour: {failed[0]}")
    figures = {
        "mip-cuts (s)": [ours.seconds for ours, _ in pairs],
        "building's share of that": [ours.build_seconds / ours.seconds for ours, _ in pairs],
        "plain script (s)": [theirs.seconds for _, theirs in pairs],
        "mip-cuts / plain script": [ours.seconds / theirs.seconds for ours, theirs in pairs],
    }
    rows = (
        [name, *(f"{f(values):.3f}" for f in (median, min, max))]
        for name, values in figures.items()
    )
    return [["", "median", "least", "most"], *rows]


def show(heading: str, words: str, table: list[list[str]]) -> None:
    text = tabulate(table, "firstrow", tablefmt="github", disable_numparse=True)
    print(f"## {heading}\n\n{words}\n\n{text}\n", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graphs")
    parser.add_argument("--time-limit", type=float, default=2)
    arguments = parser.parse_args()
    seconds = arguments.time_limit
    families = [
        ("Boards", [load_problem(text, CLOSED) for text in BOARDS], 1),
        ("Boards with holes", [load_problem(text, CLOSED) for text in HOLES], 1),
        ("Graphs", list(load_problems(arguments.graphs, CLOSED))[:20], 5),
    ]
    print("# All exact models\n")
    print("Seconds for one run to a checked closed tour, on shuffled vertices, without presolve.")
    print(
        f"{TIMEOUT} is unsolved in {seconds:g} s. {SKIPPED} was not run, and counts as unsolved.\n"
    )
    with Isolator() as isolator:
        for heading, problems, skip_after in families:
            words = f"Timeouts in a row after which a model runs no more: {skip_after}."
            show(heading, words, family(isolator, problems, seconds, skip_after))
        words = (
            f"{PROFILE_REPEATS} numberings, in turns with [a plain script](plain_script.py) of the "
            "same method on SCIP."
        )
        show("mip-cuts on closed 30x30", words, profile(isolator))
    print("\n".join(f"- {key}: {value}" for key, value in this_machine().items()))


if __name__ == "__main__":
    main()
