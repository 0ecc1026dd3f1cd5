"""What a reader must be told for a figure not to mislead."""

import csv
import json

import pytest

from runners import api
from runners._report.contents import grid_text, make_report
from runners._report.grid import TIME
from runners._report.plots import Medians, cactus_plot
from runners._report.tables import family_table
from runners._store.store import read_store
from tests.runners.report.made_up_runs import (
    by_name,
    comparison_text,
    grid,
    read_csv,
    run,
    store,
)

SIZES = "Sizes, effort and memory"
FLOW = {"technique": "flow", "solver": "SciPy max flow", "variables": 168, "clauses": 64}


def test_the_releases_flow_runs_are_marked_in_every_format_and_have_no_formula(tmp_path, main):
    techniques = {
        "p": FLOW,
        "q": {"technique": "forced edges"},
        "r": {"technique": "sweep", "solver": "minicard", "variables": 5, "clauses": 6},
        "s": {"technique": "edge formula", "solver": "minicard", "variables": 7, "clauses": 8},
    }
    records = [run(p, "m", name="sat-lazy", statistics=s) for p, s in techniques.items()]
    file = store(tmp_path / "a", records)
    lines = list(map(json.loads, (file / "runs.jsonl").read_text().splitlines()))
    older = [{key: value for key, value in line.items() if key != "clock"} for line in lines]
    (file / "runs.jsonl").write_text("".join(json.dumps(line) + "\n" for line in older))
    main("a")
    out = tmp_path / "a" / "report"
    times = read_csv(out / "table-time.csv")
    assert [(line["m"], line["no SAT solver"]) for line in times] == [("1", "m")] * 3 + [("1", "")]
    sizes = [line["m (variables / clauses)"] for line in read_csv(out / "table-size.csv")]
    assert sizes == ["n/a †", "n/a †", "5 / 6 †", "7 / 8"]
    for name, cell in [
        ("report.md", "**1.00** †"),
        ("report.html", "<b>1.00</b> <small>†"),
        ("table-time.tex", r"\textbf{1.00} {\textdagger}"),
    ]:
        text = (out / name).read_text(encoding="utf-8")
        assert text.count(cell) == 3
        assert "none was called" in text
        assert "SciPy max flow" not in text
    assert comparison_text(read_store(file).select().records).count("1.00†*") == 3


CALLED = {"sat_calls": 3, "solver": "minisat22"}


@pytest.mark.parametrize(
    ("name", "status", "statistics", "is_marked"),
    [
        ("auto", "found", {"picked": "tiles"}, True),
        ("auto", "found", {"picked": "sat-position", **CALLED}, False),
        ("auto", "found", {"technique": "rotations", **CALLED}, True),
        ("sat-lazy", "infeasible", {"technique": "a new one", **CALLED}, True),
        ("sat-lazy", "found", {"technique": "piece formula", **CALLED}, False),
        ("sat-lazy", "timeout", {"technique": "flow", **CALLED}, False),
        ("mine", "found", {"technique": "sweep"}, False),
    ],
)
def test_a_hybrid_is_marked_unless_a_formula_answered(name, status, statistics, is_marked):
    assert run("p", name, status, statistics=statistics).without_sat == is_marked


def test_a_model_that_picks_its_solver_names_only_those_that_ran():
    fields = {"options": {"solver": "auto"}, "solver": "A, B or C", "solver_settings": ""}
    idle = {"sat_calls": 0, "solver": "minicard"}
    records = [run(p, "m", statistics=s, **fields) for p, s in [("p", CALLED), ("q", idle)]]
    assert "m: MiniSat 2.2 (default settings)" in comparison_text(records).splitlines()


def test_a_cell_with_some_runs_of_the_solver_has_its_own_mark():
    records = [run("p", "m", repeat=calls, statistics={"sat_calls": calls}) for calls in (0, 1)]
    assert "1.00‡*" in comparison_text(records)
    assert list(csv.reader(comparison_text(records, "csv").splitlines()))[1][-1] == "m (some runs)"


def test_real_runs_carry_their_solver_settings_description_and_clock():
    models = ["sat-cuts:solver=cadical195:branch=low-false", "sat-lazy"]
    runs = grid(api.compare("6", models, closed=True, clock="cpu")._verdict.records)
    cuts, lazy = runs.records
    assert (cuts.without_sat, lazy.without_sat, cuts.clock) == (False, True, "cpu")
    lines = grid_text(runs, "text", "seconds").splitlines()
    assert f"{models[0]}: CaDiCaL 1.9.5 (reverse=1, phase=0)" in lines
    assert "sat-lazy: no solver called" in lines
    assert "counts as one clause" not in make_report(runs).sections[SIZES][0].note
    native = grid([run("p", "m", statistics={"solver": "minicard", "clauses": 2})])
    assert "counts as one clause" in make_report(native).sections[SIZES][0].note
    paragraph = make_report(runs).sections["Models"][0]
    assert paragraph.startswith(f"sat-cuts: {cuts.description} Source: ")
    assert len(cuts.description) > 50


def test_the_cpu_clock_fills_tables_and_par2():
    fields = {"clock": "cpu", "cpu_seconds": 2.0, "seconds": 9.0}
    records = [run("p", "a", **fields), run("q", "a", "timeout", clock="cpu")]
    report = make_report(grid(records))
    assert by_name(report.headline[0])["a"]["PAR-2 (s)"].value == (2 + 20) / 2
    assert "2.00*" in comparison_text(records)
    assert "CPU times in seconds" in comparison_text(records)
    assert "9.00*" in comparison_text(records, metric="wall")
    assert "limits on CPU time" in report.sections["Method"][0]
    assert "clocks differ" in make_report(grid([*records, run("p", "b")])).warnings[0]


@pytest.mark.parametrize(("share", "warnings"), [(None, 0), (0.1, 0), (0.6, 1)])
def test_a_busy_machine_is_warned_of(share, warnings):
    report = make_report(grid([run("p", "a", busy_share=share)]))
    assert sum("machine was busy" in text for text in report.warnings) == warnings


def test_the_method_claims_no_more_than_is_known_of_threads_and_numberings():
    def method(**fields):
        return make_report(grid([run("p", "a", **fields)])).sections["Method"][0]

    assert "outside program" in method(options={"command": "plingeling"})
    assert "outside program" not in method(options={"command": "none"})
    assert "renumbers" in method(seed=1, solver_settings="")
    assert "renumbers" not in method(seed=1) + method(solver_settings="")


def test_medians_by_family_with_the_virtual_best():
    times = {"a": [1.0, 5.0, "timeout"], "b": [4.0, "timeout", "timeout"], "c": [9.0, 2.0, 3.0]}
    records = [run(p, m, t) for m, own in times.items() for p, t in zip("pqr", own, strict=True)]
    (row,) = family_table(grid(records), TIME).rows
    assert [cell.whole for cell in row[1:]] == ["5.00 (2/3)", "∞ (1/3)", "3.00 (3/3)", "2.00 (3/3)"]
    assert [cell.best for cell in row[1:]] == [False, False, True, False]


def test_a_plot_marks_a_model_that_was_wrong_and_keeps_it_out_of_the_virtual_best():
    records = [run(problem, "liar", "infeasible", seconds=0.1) for problem in "pq"]
    for model, seconds in ("a", 1.0), ("b", 2.0):
        records += [run("p", model, 3 - seconds), run("q", model, "infeasible", seconds=seconds)]
    liar, a, _, best = cactus_plot(Medians(grid(records), TIME)).panels[0].series
    assert (liar.name, liar.doubted, a.doubted) == ("liar (gave a wrong answer)", True, False)
    assert (best.name, best.points) == ("virtual best", [(1, 1.0), (2, 1.0)])
