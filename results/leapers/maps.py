"""Draws the census of leapers, one map for each piece, and prints its report.

Run as `python results/leapers/maps.py RUNS`, on the folder that experiment.toml was run into. The
maps are written beside this file. Exits 1 if a problem is undecided or differs from what is known.
"""

import argparse
import json
import sys
from collections import Counter
from pathlib import Path
from typing import Any

from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MultipleLocator
from tabulate import tabulate

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parents[1]))

from runners._files import written_whole  # noqa: E402

# The evidence for each board of one piece, by rows, columns and whether the tour is closed.
Census = dict[tuple[int, int, bool], str]

TOUR, UNDECIDED = "tour", "undecided"
NAMES = {
    "(0,1)": "wazir",
    "(1,2)": "knight",
    "(1,4)": "giraffe",
    "(2,3)": "zebra",
    "(3,4)": "antelope",
}
# Each kind of evidence has a letter too, so that a map can be read without its colours.
STYLES = {
    TOUR: ("T", "#1b5e8c"),
    "question": ("q", "#ffffff"),
    "few-moves": ("m", "#efefef"),
    "colours": ("c", "#d4d4d4"),
    "forced-moves": ("f", "#fbf0c4"),
    "separator": ("s", "#f3d48b"),
    "crowding": ("r", "#c9e3b8"),
    "enclosure": ("e", "#8cc98a"),
    "weights": ("W", "#ee8f4d"),
    "frontier": ("F", "#c9a3dc"),
    "drat": ("D", "#f2a6c4"),
    UNDECIDED: ("?", "#ff2020"),
}
KNOWN_LEAPERS = {
    "(1,4)": {(8, 8, True): False, (9, 10, True): True, (10, 10, True): True}
    | {(11, 11, False): False},
    "(2,3)": {(8, 8, True): False, (10, 10, True): True, (12, 12, True): False}
    | {(14, 14, True): True},
    "(3,4)": {(12, 12, True): False, (14, 14, True): True},
}


def known_answer(piece: str, m: int, n: int, closed: bool) -> bool | None:
    """Whether there is a tour, for m <= n. The closed knight's tour is Schwenk's theorem (1991)."""
    if piece == "(0,1)":
        return not closed or (m > 1 and m * n % 2 == 0)
    if piece == "(1,2)" and closed:
        return not (m * n % 2 or m in (1, 2, 4) or (m, n) in ((3, 4), (3, 6), (3, 8)))
    if piece == "(1,2)":
        return n == 1 or not (m < 3 or (m, n) in ((3, 3), (3, 5), (3, 6), (4, 4)))
    return KNOWN_LEAPERS.get(piece, {}).get((m, n, closed))


def read_lines(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def read_censuses(folder: Path, runs: list[dict[str, Any]]) -> dict[str, Census]:
    kinds = {
        line["problem_id"]: json.loads((folder / line["folder"] / "certificate.json").read_bytes())[
            "kind"
        ]
        for line in read_lines(folder / "certificates.jsonl")
        if line["certified"]
    }
    censuses: dict[str, Census] = {}
    for run in runs:
        m, n = map(int, run["board"].split("x"))
        evidence = TOUR if run["status"] == "found" else kinds.get(run["problem_id"], UNDECIDED)
        censuses.setdefault(run["family"], {})[m, n, run["closed"]] = evidence
    return censuses


def title(piece: str) -> str:
    return f"The {piece}-leaper" + (f", or {NAMES[piece]}" if piece in NAMES else "")


def draw(piece: str, census: Census) -> str:
    """Returns the name of the picture."""
    sides = range(1, max(n for _, n, _ in census) + 1)
    figure = Figure(figsize=(9, 5.8), layout="constrained")
    figure.suptitle(title(piece))
    for axes, closed in zip(figure.subplots(1, 2), (False, True), strict=True):
        cells = {(m, n): census[min(m, n), max(m, n), closed] for m in sides for n in sides}
        colours = [[to_rgb(STYLES[cells[m, n]][1]) for n in sides] for m in sides]
        axes.imshow(colours, extent=(0.5, len(sides) + 0.5, len(sides) + 0.5, 0.5))
        for (m, n), evidence in cells.items():
            ink = "white" if evidence == TOUR else "#444444"
            axes.text(n, m, STYLES[evidence][0], ha="center", va="center", size=7, color=ink)
        axes.set(title="closed" if closed else "open", xlabel="columns", ylabel="rows")
        axes.xaxis.set_major_locator(MultipleLocator(2))
        axes.yaxis.set_major_locator(MultipleLocator(2))
    keys = [
        Patch(facecolor=colour, edgecolor="grey", label=f"{letter}: {evidence}")
        for evidence, (letter, colour) in STYLES.items()
        if evidence in census.values()
    ]
    meaning = "A checked tour, or the kind of certificate that there is none"
    figure.legend(handles=keys, title=meaning, loc="outside lower center", ncols=5, frameon=False)
    name = "leaper-{}-{}.png".format(*piece.strip("()").split(","))
    with written_whole(HERE / name) as draft:
        figure.savefig(draft, dpi=100)
    return name


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="RUNS")
    folder = parser.parse_args().folder
    runs = read_lines(folder / "runs.jsonl")
    censuses = read_censuses(folder, runs)
    cases = [(piece, *case) for piece, census in censuses.items() for case in census.items()]
    undecided = [(piece, board) for piece, board, evidence in cases if evidence == UNDECIDED]
    agrees = [
        evidence != UNDECIDED and (evidence == TOUR) == known
        for piece, board, evidence in cases
        if (known := known_answer(piece, *board)) is not None
    ]
    slowest = max(runs, key=lambda run: run["cpu_seconds"] or 0)
    machine = slowest["machine"]
    cpu, wall = (sum(run[key] or 0 for run in runs) for key in ("cpu_seconds", "seconds"))

    print("# A certified census of leapers\n")
    print("```sh")
    print("python -m runners.compare --experiment results/leapers/experiment.toml --out RUNS")
    print("python results/leapers/maps.py RUNS")
    print("```\n")
    print(
        f"Of {len(cases):,} problems, {len(cases) - len(undecided):,} are decided by a checked "
        "tour or a verified [certificate](../../docs/certificates.md), and "
        f"{len(undecided)} are not. Theorems and earlier searches give the answers to "
        f"{len(agrees)}, and {sum(agrees)} of ours agree.\n"
    )
    for piece, (m, n, closed) in undecided:
        print(f"- Undecided: {piece} on {m}x{n}, {'closed' if closed else 'open'}.\n")
    print(
        f"Each search, and each certificate, had a limit of {slowest['time_limit']:g} s of CPU "
        f"time. The searches took {cpu:.0f} s of CPU time in all, and {wall:.0f} s of wall time. "
        f"The slowest, {slowest['problem']}, took {slowest['cpu_seconds']:.2f} s of CPU time. "
        "These times leave out starting a process for each run, and the certificates. The "
        f"machine was {machine['cpu']} ({machine['cores']} cores, {machine['memory']}), with "
        f"Python {machine['python']}.\n"
    )
    print("The table counts the problems with rows ≤ columns by their evidence.\n")
    counts = {piece: Counter(census.values()) for piece, census in censuses.items()}
    counts["all"] = Counter(evidence for *_, evidence in cases)
    kinds = [kind for kind in STYLES if counts["all"][kind]]
    rows = [[piece, *(count[kind] for kind in kinds)] for piece, count in counts.items()]
    print(tabulate(rows, ["leaper", *kinds], "github"))
    for piece, census in censuses.items():
        print(f"\n![{title(piece)}]({draw(piece, census)})")
    return 0 if all(agrees) and not undecided else 1


if __name__ == "__main__":
    sys.exit(main())
