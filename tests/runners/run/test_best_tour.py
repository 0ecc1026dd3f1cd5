"""What a run with an objective keeps, whether it ends, is killed, or is wrong."""

import json
import sys
import time

import pytest
from pysat.examples.rc2 import RC2
from pysat.formula import WCNF

from models import InputError, Problem, cpsat_model, tour_model
from models.catalog import choose_model
from models.encodings.cpsat_circuit import cpsat_circuit
from runners import compare
from runners._export import Export
from runners._run.checked_run import RunSettings
from runners.api import count, solve
from tests.oracle import board

PATH = Problem.from_edges(5, [(0, 1), (1, 2), (2, 3), (3, 4)], longest=True)


def scripted(*tours, least_cost=0, hang=False, exact=True):
    @tour_model(handles="longest", exact=exact)
    def script(problem, run):
        run.bound_cost(least_cost)
        yield from tours
        time.sleep(60 * hang)

    return script


def test_the_best_tour_and_the_bound_survive_a_kill():
    model = scripted([0, 1], [0, 1, 2], [3], least_cost=1, hang=True)
    answer = solve(PATH, model, time_limit=0.3)
    assert (answer.status, answer.tour, answer.best) == ("timeout", None, [0, 1, 2])
    assert (answer.value, answer.bound) == (2, 3)
    assert str(answer).endswith("; 2 moves, bound 3, not proved best")
    assert [value for _, value in answer.history] == [1, 2]


def test_only_an_exact_model_proves_its_best_tour():
    answer = solve(PATH, scripted([0, 1, 2, 3, 4], [0, 1]))
    assert (answer.status, len(answer.tour), answer.best) == ("found", 5, None)
    assert answer.value == answer.bound == 4 and str(answer).endswith("4 moves, proved best")
    answer = solve(PATH, scripted([0, 1], exact=False))
    assert (answer.status, answer.best, answer.value, answer.bound) == ("gave-up", [0, 1], 1, None)


@pytest.mark.parametrize(
    ("model", "words"),
    [
        (scripted([0, 2], [0, 1, 2]), "is not an edge"),
        (scripted([0, 1, 2, 3], least_cost=2), "a bound of 2 moves, and its own tour has 3"),
    ],
)
def test_a_false_tour_or_bound_is_wrong(model, words):
    answer = solve(PATH, model)
    assert (answer.status, answer.tour, answer.best, answer.bound) == ("wrong", None, None, None)
    assert words in answer.reason


def test_presolve_says_nothing_of_the_longest_tour():
    assert solve("4x4", closed=True, minimise="turns").status == "infeasible"
    assert solve("5x5", "sat-cuts", closed=True, longest=True).value == 24


def test_there_is_no_count_of_best_tours():
    with pytest.raises(InputError, match="--minimise asks for one best tour"):
        count("5x5", minimize="turns")


def test_an_encodings_own_objective_is_met():
    @cpsat_model
    def dearest_edges(cp, graph):
        arcs = cpsat_circuit(cp, graph)
        cp.maximize(sum(u * v * arc for (u, v), arc in arcs.items()))
        return arcs

    edges = [(u, v) for u in range(6) for v in range(u)]
    answer = solve(Problem.from_edges(6, edges, closed=True), dearest_edges)
    tour = answer.tour
    # The best order is 0, 2, 4, 5, 3, 1.
    assert sum(u * v for u, v in zip(tour, tour[1:] + tour[:1], strict=True)) == 46
    assert answer.statistics["own_objective"] == answer.statistics["own_bound"] == 46
    assert solve("3x4", dearest_edges, minimise="turns").status == "unsupported"


def test_a_gap_limit_proves_nothing():
    answer = solve("6x6", "cpsat-circuit:absolute_gap_limit=99", closed=True, minimise="crossings")
    assert answer.status == "gave-up"
    assert answer.bound < 52 <= answer.value


@pytest.mark.parametrize("as_bits", [False, True])
def test_a_maxsat_solver_finds_the_optimum_of_an_export(isolator, tmp_path, as_bits):
    export = Export(
        board("3x10", closed=True, minimise="turns"), choose_model("sat-crt"), RunSettings()
    )
    export.write(isolator, "DIMACS", tmp_path / "f.wcnf")
    with RC2(WCNF(from_file=str(tmp_path / "f.wcnf"))) as solver:
        literals, cost = solver.compute(), solver.cost
    values = "".join("01"[x > 0] for x in literals) if as_bits else " ".join(map(str, literals))
    (tmp_path / "answer").write_text(f"s OPTIMUM FOUND\no {cost}\nv {values}\n")
    result = export.decode(isolator, str(tmp_path / "answer"))
    assert (result.status, result.value, cost) == ("gave-up", 26, 26)


def test_an_experiment_stores_the_best_tour(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["compare", "--experiment", "e.toml", "--out", "out"])
    (tmp_path / "e.toml").write_text(
        'models = ["cpsat-circuit:stop_after_first_solution=true", "sat-cuts"]\n'
        '[[family]]\nproblems = ["6x6"]\nclosed = true\nminimise = "turns"\n'
    )
    assert compare._main() == 0
    stopped, proved = map(json.loads, (tmp_path / "out/runs.jsonl").read_text().splitlines())
    assert (stopped["status"], stopped["tour"], len(stopped["best"])) == ("gave-up", None, 36)
    assert (proved["status"], proved["best"], len(proved["tour"])) == ("found", None, 36)
    assert stopped["bound"] <= proved["bound"] == proved["value"] == 32 <= stopped["value"]
