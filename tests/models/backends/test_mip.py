"""The MIP back end. What every model must do is in test_contract.py and test_questions.py."""

import re
import shutil
import subprocess
from math import inf
from pathlib import Path

import pytest
from ortools.linear_solver import pywraplp
from ortools.linear_solver.python import model_builder

from models import Mip, Problem, Run, mip_model
from models.backends.mip import MipSolving, lp_lines, mps_lines
from models.catalog import choose_declared, choose_model
from models.checker import rank_of, value_of
from models.model.solving import solve
from runners._check.cases import PlantedCase
from runners._check.examination import Examination, _stages
from runners._check.trial import Candidate, Result, trials_of
from runners._export import Export, export_all
from runners._run.checked_run import RunSettings
from tests.models.test_questions import agrees_on_the_best, cases
from tests.oracle import board, checked_count, checked_outcome

EXAMPLE = str(Path(__file__).resolve().parents[3] / "docs" / "examples" / "mip_encoding.py")
TWO_TRIANGLES = Problem.from_edges(
    6, [(0, 1), (1, 2), (0, 2), (3, 4), (4, 5), (3, 5), (0, 3)], closed=True
)


@pytest.mark.parametrize("solver", ["highs", "cbc"])
@pytest.mark.parametrize("model", ["mip-cuts:merge=off", "mip-flow"])
def test_the_other_solvers_count_refute_and_optimise_in_silence(model, solver, capfd):
    model += f":solver={solver}"
    assert checked_count(board("3x4", start="1,0"), model) == 4
    for problem in TWO_TRIANGLES, board("2x2", closed=True), board("3x3", closed=True):
        assert checked_outcome(problem, model).status == "infeasible"
    problem = board("3x3", longest=True)
    assert value_of(problem, rank_of(problem, checked_outcome(problem, model).tour)) == 7
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("model", ["mip-cuts", "mip-flow"])
def test_symmetric_and_best_tours_agree_with_brute_force(model):
    for problem, ranks in cases(False, 8) + cases(True, 9):
        agrees_on_the_best(model, problem, ranks)
    assert checked_count(board("3x10", closed=True, symmetry="left-right"), model) == 4


def test_statistics():
    run = Run()
    assert solve(TWO_TRIANGLES, choose_model("mip-cuts"), run).status == "infeasible"
    wanted = {"solver": "SCIP", "columns": 7, "rows": 8, "rounds": 2, "cuts": 2}
    assert wanted.items() <= run.statistics.items() and "nodes" in run.statistics


def test_a_merged_tour_must_satisfy_every_row():
    problem = board("8", closed=True, symmetry="half-turn")
    assert checked_outcome(problem, "mip-cuts").status == "found"


def test_accepts_has_the_solver_fill_in_other_variables():
    mip = Mip()
    x, y, z = mip.variables(3)
    half = mip.variable(0, 0.5, integer=False)
    mip.add({x: 1, half: -2}, 0, 0)
    mip.add([x, y], high=1)
    solving = MipSolving(mip, "scip", Run())
    assert mip.accepts([y, z]) and not mip.accepts([x, y]) and mip.accepts([x])
    assert solving.next_solution()(half) == 0.5


@pytest.mark.parametrize("status", ["ABNORMAL", "NOT_SOLVED", "UNBOUNDED", "FEASIBLE"])
def test_a_solver_that_fails_has_refuted_nothing(status, monkeypatch):
    monkeypatch.setattr(pywraplp.Solver, "Solve", lambda *_: getattr(pywraplp.Solver, status))
    outcome = checked_outcome(TWO_TRIANGLES, "mip-flow")
    assert outcome.status == "error" and "SCIP failed" in outcome.reason


def test_a_solution_that_rounding_breaks_is_a_numerical_failure(monkeypatch):
    fill = pywraplp.Solver.FillSolutionResponseProto

    def blur(solver, solution):
        fill(solver, solution)
        solution.variable_value[:] = [abs(x - noise) for x in solution.variable_value]

    monkeypatch.setattr(pywraplp.Solver, "FillSolutionResponseProto", blur)
    noise = 1e-6
    assert checked_outcome(board("3x4"), "mip-flow").status == "found"
    noise = 0.6
    for model in "mip-flow", "mip-cuts":
        outcome = checked_outcome(board("3x4"), model)
        assert outcome.status == "error" and "numerical failure" in outcome.reason


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda mip: mip.variable(0, inf), "finite bounds"),
        (lambda mip: mip.add(mip.variable() <= 1), "a row is terms and a bound"),
        (lambda mip: mip.add([0, 1]), "a row is terms and a bound"),
        (lambda mip: mip.add([999], low=1), "999"),
        (lambda mip: mip.add({0: float("nan")}, low=1), "nan"),
    ],
)
def test_a_malformed_program_is_an_error(mistake, words):
    @mip_model
    def mistaken(mip, graph):
        mistake(mip)
        return mip.successor_arcs(graph)

    outcome = solve(TWO_TRIANGLES, choose_declared(mistaken, {}), Run())
    assert outcome.status == "error" and words in outcome.reason


@pytest.mark.parametrize("model", [EXAMPLE, "mip-cuts", "mip-flow"])
def test_check_passes_planted_cases_and_misses_no_dropped_family(model):
    family = {"mip-cuts": "cuts", "mip-flow": "units"}.get(model, "ranks-rise")
    tour, pair = PlantedCase(16, True, "tour"), PlantedCase(16, True, "pair", (3, 8))
    whole = Candidate(choose_model(model))
    assert [result_of(whole, case) for case in (tour, pair)] == [Result.RIGHT] * 2
    assert result_of(Candidate(choose_model(f"{model}:drop={family}")), pair) != Result.RIGHT


def test_check_asks_for_no_long_lists():
    stages = _stages(Candidate(choose_model(EXAMPLE)), Examination())
    listed = [len(case.tours()) for case in next(stages)[1] if case.ask == "all"]
    assert 0 < max(listed) <= 16


def result_of(candidate, case):
    (finding,) = trials_of(candidate, [(case, candidate.known_tours(case))])
    return finding.result


def glpsol(path):
    """The optimum and each column's value, or None."""
    form, answer = "--lp" if path.suffix == ".lp" else "--freemps", path.with_suffix(".out")
    subprocess.run(["glpsol", form, path, "-o", answer], check=True, capture_output=True)
    text = answer.read_text()
    if "INTEGER EMPTY" in text:
        return None
    assert "INTEGER OPTIMAL" in text
    values = {int(x): float(v) for x, v in re.findall(r" x(\d+) +\*? +(\S+)", text)}
    return float(re.search(r"cost = (\S+)", text)[1]), values


def highs(path):
    model, solver = model_builder.Model(), model_builder.Solver("highs")
    assert model.import_from_mps_file(str(path))
    status = solver.solve(model)
    if status == model_builder.SolveStatus.INFEASIBLE:
        return None
    assert status == model_builder.SolveStatus.OPTIMAL
    columns = map(model.var_from_index, range(model.num_variables))
    return solver.objective_value, {int(x.name[1:]): solver.value(x) for x in columns}


needs_glpsol = pytest.mark.skipif(not shutil.which("glpsol"), reason="GLPK is not installed")
every_reader = pytest.mark.parametrize(
    ("ending", "reader"),
    [
        ("mps", highs),
        *(pytest.param(ending, glpsol, marks=needs_glpsol) for ending in ("mps", "lp")),
    ],
)


@every_reader
def test_a_second_solver_reads_the_export_and_agrees(ending, reader, isolator, tmp_path):
    def answer_to(problem):
        choice, path = choose_model("mip-flow"), tmp_path / f"flow.{ending}"
        list(export_all(isolator, [Export(problem, choice, RunSettings())], str(path), []))
        return reader(path), path.read_text()

    for problem in TWO_TRIANGLES, board("3x3", closed=True), board("2x2", closed=True):
        assert answer_to(problem)[0] is None
    problem = board("3x4", start="1,0", minimise="crossings")
    (cost, values), text = answer_to(problem)
    best = checked_outcome(problem, "mip-flow").tour
    assert cost == pytest.approx(value_of(problem, rank_of(problem, best)))

    arcs = re.findall(r"x(\d+): arc (\S+) -> (\S+)", text)
    after = {tail: head for x, tail, head in arcs if values[int(x)] > 0.5}
    cycle = ["1,0"]
    while after[cycle[-1]] != "1,0":
        cycle.append(after[cycle[-1]])
    assert len(cycle) == len(after) > problem.n


@every_reader
def test_a_file_keeps_digits_ranges_and_negative_bounds(ending, reader, tmp_path):
    mip = Mip()
    x, y = mip.variable(-3, 3, integer=False), mip.variable(-10_000_000, 10_000_000)
    mip.add({y: 1, x: 1}, 1_234_567.25, 1_234_570.5)
    mip.add([x, x], -5, -5)
    mip.add([], high=0)
    mip.minimise({y: -1})
    path = tmp_path / f"digits.{ending}"
    lines = (lp_lines if ending == "lp" else mps_lines)(mip.model, ["two\nlines"])
    path.write_text("\n".join(lines) + "\n")
    assert reader(path)[0] == -1_234_573 == -MipSolving(mip, "scip", Run()).next_solution()(y)


def test_a_refused_trial_is_not_taken_for_a_numerical_failure():
    @mip_model
    def without_cuts(mip, graph):
        edges = mip.cycle_edges(graph)
        mip.refine(lambda value: mip.accepts(edges.values()))
        return edges

    outcome = solve(TWO_TRIANGLES, choose_declared(without_cuts, {}), Run())
    assert outcome.status == "wrong" and "2 cycles" in outcome.reason
