"""What a reader must be told for a figure not to mislead."""

import csv
import json

import pytest

from runners import api
from runners._report.contents import grid_text, make_report
from runners._report.grid import TIME
from runners._report.plots import Medians, cactus_plot
from runners._report.rankings import family_table
from runners._report.selection import read_grid
from runners._store.store import read_store
from tests.runners.report.made_up_runs import (
    by_name,
    comparison_text,
    grid,
    read_csv,
    repeats,
    run,
    store,
)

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
    later = {"clock", "engine", "picked", "sat_solver", "without_sat"}
    older = [{key: line[key] for key in line.keys() - later} for line in lines]
    (file / "runs.jsonl").write_text("".join(json.dumps(line) + "\n" for line in older))
    main("a")
    out = tmp_path / "a" / "report"
    times = read_csv(out / "table-time.csv")
    assert [(line["m"], line["no SAT solver"]) for line in times] == [("1", "m")] * 3 + [("1", "")]
    sizes = [line["m (variables / clauses)"] for line in read_csv(out / "table-size.csv")]
    assert sizes == ["n/a †", "n/a †", "5 / 6 †", "7 / 8"]
    for name, cell in [
        ("report.md", "1.00 †"),
        ("report.html", "1.00 <small>†"),
        ("table-time.tex", r"1.00 {\textdagger}"),
    ]:
        text = (out / name).read_text(encoding="utf-8")
        assert text.count(cell) == 3
        assert "none was called" in text
        assert "SciPy max flow" not in text
    assert comparison_text(read_store(file).select().records).count("1.00†") == 3


def test_a_model_that_picks_its_solver_names_only_those_that_ran():
    fields = {"options": {"solver": "auto"}, "solver": "A, B or C", "solver_settings": ""}
    records = [run("p", "m", sat_solver="minisat22", **fields)]
    records.append(run("q", "m", without_sat=True, **fields))
    assert "m: MiniSat 2.2 (default settings)" in comparison_text(records).splitlines()


def test_a_cell_with_some_runs_of_the_solver_has_its_own_mark():
    records = [run("p", "m", repeat=n, without_sat=bool(n)) for n in (0, 1)]
    assert "1.00‡" in comparison_text(records)
    assert list(csv.reader(comparison_text(records, "csv").splitlines()))[1][-1] == "m (some runs)"


def test_a_timeout_while_building_is_no_result_and_has_no_mark():
    records = [run("p", "m", sat_solver="cadical195"), run("q", "m", "timeout", without_sat=True)]
    assert not set("†‡") & set(comparison_text(records))


def size_note(runs):
    return next(table.note() for table in make_report(runs).tables if table.name == "size")


def test_real_runs_carry_their_solver_settings_description_and_clock(tmp_path, without_plots):
    model = "sat-crt:solver=cadical195:branch=low-false"
    api.compare("5", [model], clock="cpu", out=tmp_path)
    runs, _ = read_grid([tmp_path], [], [])
    (record,) = runs.records
    assert (record.without_sat, record.clock) == (False, "cpu")
    assert f"{model}: CaDiCaL 1.9.5 (reverse=1, phase=0)" in grid_text(runs, "text").splitlines()
    assert "counts as one clause" not in size_note(runs)
    native = grid([run("p", "m", sat_solver="minicard", statistics={"clauses": 2})])
    assert "counts as one clause" in size_note(native)
    paragraph = make_report(runs).sections["Models"][0]
    assert paragraph.startswith(f"sat-crt: {record.description} Source: ")
    assert len(record.description) > 50


def test_the_cpu_clock_fills_tables_and_par2():
    fields = {"clock": "cpu", "cpu_seconds": 2.0, "seconds": 9.0}
    records = [run("p", "a", **fields), run("q", "a", "timeout", clock="cpu")]
    report = make_report(grid(records))
    assert by_name(report.headline[0])["a"]["PAR-2 (s)"].value == (2 + 20) / 2
    assert "2.00" in comparison_text(records)
    assert "CPU times in seconds" in comparison_text(records)
    assert "9.00" in comparison_text(records, metric="wall")
    assert "limits on CPU time" in report.sections["Method"][0]
    assert "clocks differ" in make_report(grid([*records, run("p", "b")])).warnings[0]


@pytest.mark.parametrize(("share", "warnings"), [(None, 0), (0.1, 0), (0.6, 1)])
def test_a_busy_machine_is_warned_of(share, warnings):
    records = [run("p", "a", busy_share=share)]
    assert (
        sum("machine was busy" in text for text in make_report(grid(records)).warnings) == warnings
    )
    assert comparison_text(records).count("machine was busy") == warnings


def method(**fields):
    return make_report(grid([run("p", "a", **fields)])).sections["Method"][0]


def test_the_method_names_each_outside_program_with_its_version_or_digest():
    pinned = method(program="java Rival", program_version="2.1", pinned=True)
    assert "“java Rival” (version 2.1)" in pinned
    assert "chose its own number" in pinned
    assert "(rival.py sha256:0a1b)" in method(
        program="python rival.py", program_version="rival.py sha256:0a1b"
    )
    assert "outside program" not in method()


def test_the_method_claims_no_more_than_is_known_of_numberings():
    assert "renumbers" in method(seed=1, solver_settings="")
    assert "renumbers" not in method(seed=1) + method(solver_settings="")


def test_medians_by_family_with_the_virtual_best():
    times = {"a": [1.0, 5.0, "timeout"], "b": [4.0, "timeout", "timeout"], "c": [9.0, 2.0, 3.0]}
    cells = [(p, m, [t, t]) for m, own in times.items() for p, t in zip("pqr", own, strict=True)]
    records = [record for cell in cells for record in repeats(*cell)]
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
