"""What a record says of its run: whose word it is, its phases, and the command that repeats it."""

import json
import shlex
import sys
import time
from dataclasses import replace
from pathlib import Path

import pytest

from models import cpsat_model, tour_model
from models.catalog import choose_declared, choose_model
from runners import compare, solve
from runners._isolation.messages import Limits
from runners._run.checked_run import RunSettings, find_tour
from runners._run.rerun import command_of
from runners._store.agreement import Standing, judge
from runners._store.record_line import RecordReader
from tests.oracle import board
from tests.watching import stored_lines

RELEASED = Path(__file__).resolve().parents[2] / "released" / "fixtures"


def claim(isolator, problem, choice):
    record = find_tour(isolator, problem, choice, RunSettings())
    return replace(record, name=choice.model.name, label=choice.label)


@pytest.mark.parametrize(
    ("models", "standing"),
    [
        ("cpsat-circuit cpsat-mtz", Standing.UNCONFIRMED),
        ("sat-position sat-crt:solver=cadical153", Standing.UNCONFIRMED),
        ("sat-position:solver=glucose4 sat-crt:solver=minisat22", Standing.UNCONFIRMED),
        ("sat-crt sat-crt:solver=minisat22", Standing.UNCONFIRMED),
        ("sat-crt sat-position:solver=minisat22", Standing.UNANIMOUS),
        ("cpsat-circuit backtracking", Standing.UNANIMOUS),
    ],
)
def test_only_two_models_on_two_engines_are_unanimous(isolator, models, standing):
    records = [claim(isolator, board("4"), choose_model(text)) for text in models.split()]
    assert [record.status for record in records] == ["infeasible"] * 2
    assert judge(records).findings[""].standing is standing


@pytest.mark.parametrize(("engine", "standing"), [("", "unconfirmed"), ("mine", "unanimous")])
def test_a_function_is_independent_only_if_it_names_its_engine(isolator, engine, standing):
    denies = tour_model(lambda problem: None, name="denies", exact=True, engine=engine)
    choices = choose_declared(denies, {}), choose_model("backtracking")
    records = [claim(isolator, board("4"), choice) for choice in choices]
    assert judge(records).findings[""].standing == standing


def test_a_fault_of_cp_sat_is_not_confirmed_by_cp_sat(isolator):
    """The presolve of OR-Tools 9.15 calls this infeasible, and 6x6 has closed tours."""

    def by_inverse(cp, graph):
        n = graph.n
        order, steps = ([cp.new_int_var(0, n - 1, "") for _ in range(n)] for _ in range(2))
        cp.add_inverse(order, steps)
        moves = [(u, v) for u in range(n) for v in graph.neighbours[u]]
        for step in range(n):
            cp.add_allowed_assignments([order[step], order[(step + 1) % n]], moves)
        cp.add(order[0] == 0)
        return cp.positions_of(order)

    choices = [choose_declared(cpsat_model(by_inverse, name=name), {}) for name in "ab"]
    records = [claim(isolator, board("6", closed=True), choice) for choice in choices]
    if records[0].status == "found":
        pytest.skip("this OR-Tools does not have the fault")
    finding = judge(records).findings[""]
    assert (finding.standing, finding.witnesses, finding.echoes) == ("unconfirmed", ("a",), ("b",))


@pytest.mark.parametrize(
    ("model", "picked", "sat_solver", "without_sat"),
    [
        ("sat-crt", "", "cadical195", False),
        ("sat-lazy", "", "", True),
        ("auto", "tiles", "", True),
        ("backtracking", "", "", False),
    ],
)
def test_who_answered(isolator, model, picked, sat_solver, without_sat):
    size = "30" if model == "auto" else "5"
    record = find_tour(
        isolator, board(size, closed=model == "auto"), choose_model(model), RunSettings()
    )
    assert (record.picked, record.sat_solver, record.without_sat) == (
        picked,
        sat_solver,
        without_sat,
    )


def test_older_lines_get_their_engine_and_their_dagger():
    read = RecordReader()
    folders = RELEASED / "campaign" / "results", RELEASED / "0.2.0" / "results"
    records = [read(line) for folder in folders for line in stored_lines(folder)]
    credits = {(record.name, record.engine, record.without_sat) for record in records}
    assert credits >= {
        ("cpsat-circuit", "CP-SAT", False),
        ("sat-position", "CaDiCaL", False),
        ("sat-cuts", "MiniSat", False),
        ("mip-encoding", "SCIP", False),
        ("sat-lazy", "flow", True),
        ("random-walk", "", False),
    }


def test_the_phases_are_on_the_clock_of_the_run(isolator):
    @tour_model
    def waits(problem, run):
        time.sleep(0.1)
        run.built()
        time.sleep(0.1)

    settings = RunSettings(Limits(clock="cpu"))
    record = find_tour(isolator, board("5"), choose_declared(waits, {}), settings)
    assert record.build_seconds + record.solve_seconds == pytest.approx(record.cpu_seconds)
    assert record.cpu_seconds < 0.1
    on_the_wall = record.on_clock("wall")
    assert min(on_the_wall.build_seconds, on_the_wall.solve_seconds) >= 0.1


TELLS = """
from models import GaveUp, tour_model

@tour_model(takes="graph")
def other(graph): pass

@tour_model(takes="graph")
def tells(graph, run, word=""):
    raise GaveUp(run.seed, word, graph.neighbours)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="splits the command as a POSIX shell does")
@pytest.mark.parametrize(
    "problem",
    [
        "5..6 --closed --start 2,2 --one-based --seed 7",
        "holey:6x6:holes=2:seed=1..2 --closed",
        "torus:4x4 --piece zebra --end 1,1",
        "'my boards' --hole=- --random-starts 1",
        "named.csv --directed --start 'a b'",
        "two.g6 --open",
    ],
)
def test_the_command_of_a_record_repeats_its_run(problem, monkeypatch, capsys, tmp_path):
    def run(command, *words):
        monkeypatch.setattr(sys, "argv", ["command", *words])
        command._main()
        return capsys.readouterr().out

    monkeypatch.chdir(tmp_path)
    Path("it's.py").write_text(TELLS)
    Path("my boards").mkdir()
    Path("my boards/$x;.txt").write_text("....\n.-..\n....\n")
    Path("named.csv").write_text("source,target\na b,c\nc,d\nd,a b\n")
    Path("two.g6").write_text("C~\nD~{\n")
    model = "it's.py@tells:word=$(true) `x`:label=mine"
    run(
        compare,
        *shlex.split(problem),
        "--models",
        model,
        "--repeats",
        "2",
        "--out",
        "out",
        "--time-limit",
        "5",
    )
    records = list(map(RecordReader(), stored_lines(Path("out"))))
    assert len({record.reason for record in records}) == len(records) >= 2
    for record in records:
        again = json.loads(run(solve, *shlex.split(command_of(record))[3:], "--format", "json"))
        assert (again["status"], again["reason"]) == ("gave-up", record.reason)
