import csv
import json
from pathlib import Path

import pytest

from runners._report import as_image
from tests.released.conftest import run  # noqa: F401 (a fixture)

DOCS = Path(__file__).resolve().parents[3] / "docs"

MODELS = """import time
from models import Arcs, cnf_model
from models.encodings.sat_elimination import sat_elimination

@cnf_model
def unnamed(cnf, graph):
    arcs = sat_elimination(cnf, graph, implied=False)
    cnf.extend([-arcs[u, v], -arcs[v, u]] for u, v in graph.edges)
    return arcs

@cnf_model
def loses(cnf, graph):
    arcs = sat_elimination(cnf, graph)
    cnf.add([-arcs[0, graph.neighbours[0][0]]])
    return arcs

@cnf_model
def mirrors(cnf, graph, run):
    arcs = sat_elimination(cnf, graph, symmetry=False)
    if not run.wants_all:
        cnf.breaks_symmetry = True
        with cnf.family("mirror"):
            cnf.add([-arcs[0, graph.neighbours[0][0]]])
    return arcs

@cnf_model
def spare_arc(cnf, graph):
    arcs = sat_elimination(cnf, graph)
    spare = cnf.variable()
    with cnf.family("no loop"):
        cnf.add([-spare])
    return Arcs(graph.n, {**arcs, (0, 0): spare})

@cnf_model
def crashes(cnf, graph):
    return 1 / 0

@cnf_model
def hangs(cnf, graph):
    time.sleep(100)
"""


@pytest.fixture
def explain(run, tmp_path, monkeypatch):  # noqa: F811
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(MODELS, encoding="utf-8")
    return lambda words: run("explain", *words.split())


@pytest.fixture
def records(explain):
    def call(words):
        done = explain(f"{words} --format json")
        assert done.returncode == 0, done.stderr
        return list(map(json.loads, done.stdout.splitlines()))

    return call


def roles(record):
    return {family["name"]: family["role"] for family in record["families"]}


def test_the_figures_of_each_family(records, run):  # noqa: F811
    whole, without = records("3x7 --start 0,0 --models sat-crt,sat-crt:drop=no-u-turns")
    assert (whole["problem"], whole["model"]) == ("3x7 open from 0,0", "sat-crt")
    assert whole["ideal_walks"] <= whole["walks"] < without["walks"] < whole["plain_walks"]
    assert (whole["estimated"], whole["walks_interval"]) == (False, None)
    families = {family["name"]: family for family in whole["families"]}
    assert families["no u-turns"]["walks_without"] == without["walks"]
    assert families["no u-turns"]["clauses_by_length"] == {"2": families["no u-turns"]["clauses"]}
    assert sum(family["clauses"] for family in families.values()) == whole["clauses"]
    assert "no u-turns" not in roles(without)
    assert {
        "one successor": "needed",
        "no u-turns": "redundant, helps",
        "one direction": "breaks symmetry",
        "valid position mod 4": "does nothing",
    }.items() <= roles(whole).items()
    formula = run("export", "3x7", "--start", "0,0", "--model", "sat-crt", "--out", "-").stdout
    assert f"p cnf {whole['variables']} {whole['clauses']}\n" in formula


def test_a_model_says_which_figures_have_no_meaning(records):
    Path("ring.txt").write_text("1 2\n2 3\n3 4\n4 5\n5 1\n1 3\n", encoding="utf-8")
    models = "warnsdorff,sat-cuts,cpsat-circuit,mip-flow"
    search, lazy, circuit, flow = records(f"ring.txt --models {models}")
    assert [record["walks"] for record in (search, lazy, circuit, flow)] == [None] * 4
    assert "no encoding" in search["notes"][0] and search["variables"] is None
    assert lazy["lazy"] and lazy["walks_before_cuts"] >= lazy["ideal_walks"] > 0
    assert "not CNF" in circuit["notes"][0] and roles(circuit) == {"circuit": "needed"}
    assert roles(flow)["no u-turns"] == "redundant"
    assert (circuit["problem"], circuit["start"]) == ("ring.txt open", 1)


def test_users_encodings(records):
    unnamed, loses, mirrors, spare = records(
        "3x4 --start 0,0 --models mine.py@unnamed,mine.py@loses,mine.py@mirrors,mine.py@spare-arc"
    )
    assert roles(unnamed)["(no family)"].startswith(("redundant", "does nothing"))
    assert loses["walks"] is None and "refutes some that begin a tour" in loses["notes"][0]
    assert mirrors["walks"] == unnamed["walks"] and roles(mirrors)["mirror"] == "breaks symmetry"
    # Without it, a tour with one more true variable is a solution.
    assert roles(spare)["no loop"] == "needed"


def test_a_faulty_encoding_gets_no_roles(records):
    (faulty,) = records(f"3x4 --models {DOCS / 'examples' / 'faulty_encoding.py'}")
    assert set(roles(faulty).values()) == {"unknown, helps"} and "no tour" in faulty["notes"][0]


def test_a_crash_and_a_limit_are_told_and_the_others_go_on(explain):
    done = explain("3x4 --models mine.py@crashes,sat-adder")
    assert done.returncode == 4 and "ZeroDivisionError" in done.stdout
    assert "next position" in done.stdout
    done = explain("3x4 --models mine.py@hangs --time-limit 0.5")
    assert done.returncode == 3 and "time limit of 0.5 s" in done.stdout


def test_too_many_walks_are_estimated(records):
    (record,) = records("8 --closed --models sat-cuts:drop=cuts --time-limit 4")
    low, high = record["ideal_walks_interval"]
    # Each of the closed tours is two walks from the corner, and has at most 64 beginnings.
    assert high > 2 * 13_267_364_410_532 and low < 128 * 13_267_364_410_532
    assert record["plain_walks"] > 1000 * record["walks_before_cuts"]


def test_a_limit_that_stops_plain_search_and_the_ideal_is_told(explain):
    done = explain("60 --models warnsdorff --time-limit 0.01")
    assert done.returncode == 3 and "the ideal: it met the time limit" in done.stdout


def test_a_graph_without_a_tour(explain):
    done = explain("petersen --closed --models sat-unary --picture end.svg")
    assert "No tour begins at 0" in done.stdout and "0 moves" in done.stdout
    assert "<svg" in Path("end.svg").read_text(encoding="utf-8")


def test_formats_and_files(explain, monkeypatch):
    monkeypatch.setattr(as_image, "png_and_pdf", lambda part: (b"", b""))
    words = "3x4 --start 0,0 --models sat-position"
    rows = list(csv.DictReader(explain(f"{words} --format csv --out why").stdout.splitlines()))
    stored = json.loads(Path("why/explain.jsonl").read_text(encoding="utf-8"))
    assert int(rows[0]["walks"]) == stored["walks"] and len(rows) == 1 + len(stored["families"])
    for name in ("explain.md", "explain.tex", "explain-walks.png", "table-explain-families.csv"):
        assert Path("why", name).is_file()
    assert "\\begin{tabular}" in explain(f"{words} --format latex --out why").stdout
    assert "| sat-position" in explain(f"{words} --format markdown").stdout


def test_a_file_of_the_user_is_never_overwritten(explain):
    Path("explain.md").write_text("my notes", encoding="utf-8")
    done = explain("3x4 --out .")
    assert (done.returncode, done.stdout) == (2, "") and "explain.md" in done.stderr
    assert Path("explain.md").read_text(encoding="utf-8") == "my notes"


@pytest.mark.parametrize("words", ["--format html", "--picture a.txt", "3 4 --picture a.png", "0"])
def test_bad_input(explain, words):
    done = explain(words)
    assert (done.returncode, done.stdout) == (2, "") and done.stderr.startswith("error: ")
