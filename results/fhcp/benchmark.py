"""Solves graphs of the FHCP Challenge Set, one run at a time, every tour checked. Prints Markdown.

python results/fhcp/benchmark.py paper|eager GRAPHS PUBLISHED.csv

GRAPHS is a folder of files named graphN.col. PUBLISHED.csv has a row for each N, in the column
`graph`, and the published CPU seconds in the columns named below.
"""

import argparse
import csv
import sys
from dataclasses import dataclass
from pathlib import Path

from tabulate import tabulate

sys.path.insert(0, str(Path(__file__).resolve().parents[2]))

from models.catalog import choose_model
from models.formats.loading import ProblemOptions, load_problems
from runners._isolation.isolator import Isolator
from runners._isolation.messages import Limits
from runners._run.checked_run import RunSettings, find_tour
from runners._store.machine import this_machine


@dataclass(frozen=True)
class Study:
    models: tuple[str, ...]
    published: tuple[str, ...] = ()
    graphs: range = range(50)
    seconds: float = 10


STUDIES = {
    "paper": Study(("auto", "sat-cuts:variables=arcs", "sat-lazy:preset=paper")),
    "eager": Study(("sat-crt:moduli=4+3+5+7", "sat-adder"), ("crt_s", "adder_s"), range(20)),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=STUDIES)
    parser.add_argument("graphs")
    parser.add_argument("published", type=Path)
    arguments = parser.parse_args()
    study = STUDIES[arguments.study]
    models = {name: choose_model(name) for name in study.models}
    with arguments.published.open(encoding="utf-8", newline="") as file:
        published = {f"graph{row['graph']}.col": row for row in csv.DictReader(file)}
    found = load_problems(arguments.graphs, ProblemOptions(closed=True))
    problems = [problem for index, problem in enumerate(found) if index in study.graphs]
    # Repeat 1 shuffles the vertices, so that no model gains from the order in the files.
    settings = RunSettings(Limits(study.seconds), repeat=1)

    rows = []
    solved = [0] * (len(models) + len(study.published))
    with Isolator() as isolator:
        for problem in problems:
            results = [find_tour(isolator, problem, model, settings) for model in models.values()]
            if any(result.status not in ("found", "timeout") for result in results):
                sys.exit(f"{problem.name}: {[(r.status, r.reason) for r in results]}")
            times = [result.seconds if result.status == "found" else None for result in results]
            times += [float(published[problem.name][key] or 0) or None for key in study.published]
            for column, seconds in enumerate(times):
                solved[column] += seconds is not None and seconds <= study.seconds
            cells = ["–" if seconds is None else f"{seconds:.2f}" for seconds in times]
            rows.append([problem.name.removesuffix(".col"), problem.n, *cells])
            print(*rows[-1], file=sys.stderr)

    rows.append([f"**within {study.seconds:g} s**", "", *(f"**{n}**" for n in solved)])
    headers = ["graph", "vertices", *models, *(f"published {key}" for key in study.published)]
    print(f"# FHCP graphs: {arguments.study}\n")
    print(f"Seconds for one run on shuffled vertices; – is unsolved in {study.seconds:g} s.")
    if study.published:
        print("Published times are CPU seconds on their authors' machine, with a limit of 1,800 s.")
    print(f"\n{tabulate(rows, headers, tablefmt='github', disable_numparse=True)}\n")
    print("\n".join(f"- {key}: {value}" for key, value in this_machine().items()))


if __name__ == "__main__":
    main()
