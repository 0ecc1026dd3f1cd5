import json
import re
import sys

import pytest
from pysat.formula import CNF
from pysat.solvers import Solver

from models import InputError
from models.backends.sat.solvers import new_solver
from models.catalog import choose_model
from runners import api, export
from runners._export import Export
from runners._run.checked_run import RunSettings
from tests.oracle import board


@pytest.fixture
def run(tmp_path, monkeypatch):
    """The command, in this process."""

    def call(line):
        words = [word.replace("@/", f"{tmp_path}/") for word in line.split()]
        monkeypatch.setattr(sys, "argv", ["export", *words])
        return export._main()

    return call


def answer_to(path):
    with Solver(name="cadical195", bootstrap_with=CNF(from_file=str(path)).clauses) as solver:
        assert solver.solve()
        return f"s SATISFIABLE\nv {' '.join(map(str, solver.get_model()))} 0\n"


@pytest.mark.parametrize("model", ["sat-position", "sat-crt", "sat-elimination"])
def test_out_and_back(run, tmp_path, capsys, model):
    problem = f"5 --start 0,4 --model {model}"
    assert run(f"{problem} --out @/f.cnf") == 0
    assert "c 1: " in (tmp_path / "f.cnf").read_text()
    (tmp_path / "answer").write_text(answer_to(tmp_path / "f.cnf"))
    assert run(f"{problem} --decode @/answer --format json") == 0
    tour = json.loads(capsys.readouterr().out)["tour"]
    assert (tour[0], len(tour)) == ([0, 4], 25)
    with pytest.raises(InputError, match="another formula"):
        run(f"5 --start 2,2 --model {model} --decode @/answer")


@pytest.mark.parametrize(("seed", "repeat"), [(0, 1), (5, 0)])
def test_a_repeat_is_the_formula_behind_a_cell(run, tmp_path, capsys, seed, repeat):
    runs = api.compare("6x7", "sat-lfsr", start="0,0", seed=seed, repeats=repeat + 1).runs
    (cell,) = (run for run in runs if run["repeat"] == repeat)
    problem = f"6x7 --start 0,0 --model sat-lfsr --seed {seed}"
    assert run(f"{problem} --repeat {repeat} --out @/f.cnf") == 0
    with new_solver("cadical195", {"reverse": 1}) as solver:
        solver.append_formula(CNF(from_file=str(tmp_path / "f.cnf")).clauses)
        assert solver.solve()
        assert solver.accum_stats()["decisions"] == cell["statistics"]["decisions"]
        (tmp_path / "answer").write_text(f"SAT\n{' '.join(map(str, solver.get_model()))} 0\n")
    capsys.readouterr()
    assert run(f"{problem} --repeat {repeat} --decode @/answer --format json") == 0
    assert json.loads(capsys.readouterr().out)["tour"][0] == [0, 0]
    with pytest.raises(InputError, match="--repeat must be as exported"):
        run(f"{problem} --decode @/answer")


@pytest.mark.parametrize("model", ["sat-crt", "sat-position:drop=moves-back"])
def test_a_formula_is_the_exported_one_and_names_every_variable(run, tmp_path, isolator, model):
    assert run(f"3x4 --uncrossed --model {model} --repeat 1 --out @/f.cnf") == 0
    asked = Export(board("3x4", uncrossed=True), choose_model(model), RunSettings(), repeat=1)
    formula = asked.formula(isolator)
    assert formula.clauses == CNF(from_file=str(tmp_path / "f.cnf")).clauses
    spans = re.findall(r"^c (\d+)(?:\.\.(\d+))?: \S", "\n".join(formula.comments), re.MULTILINE)
    named = [x for first, last in spans for x in range(int(first), int(last or first) + 1)]
    assert sorted(named) == list(range(1, formula.nv + 1))


def test_a_formula_keeps_its_empty_clause(isolator):
    asked = Export(board("3x3", closed=True), choose_model("sat-crt"), RunSettings())
    assert [] in asked.formula(isolator).clauses


@pytest.mark.parametrize(
    ("model", "ending", "theirs"),
    [
        ("sat-crt", ".cnf", "c my own formula\np cnf 1 1\n1 0\n"),
        ("sat-crt --explain", ".txt", ""),
        ("sat-crt --minimise turns", "-fewest-turns.wcnf", "c notes\n"),
        ("cpsat-circuit", ".pb.txt", 'name: "a model, by Ann"\n'),
        ("mip-flow", ".mps", "* mine\nNAME tour\n"),
    ],
)
def test_a_folder_keeps_a_file_that_the_lab_did_not_make(run, tmp_path, model, ending, theirs):
    (tmp_path / "né.txt").write_text("....\n....\n....\n")
    line, path = f"3x3 @/né.txt --model {model} --out @/f", tmp_path / f"f/3x3-open{ending}"
    assert run(line) == run(line) == 0
    (other,) = set(path.parent.iterdir()) - {path}
    other.write_text(theirs)
    path.unlink()
    with pytest.raises(InputError, match=f"{other.name} is in the way"):
        run(line)
    assert [(file, file.read_text()) for file in path.parent.iterdir()] == [(other, theirs)]


def test_unsat_is_marked_as_the_solvers_word(run, tmp_path, capsys):
    (tmp_path / "answer").write_text("UNSAT\n")
    assert run("4 --model sat-crt --decode @/answer") == 1
    assert "its word" in capsys.readouterr().out


def test_several_problems_get_a_file_each(run, tmp_path):
    assert run("5..6 5 --closed --model sat-lfsr --out @/new/folder") == 0
    names = sorted(path.name for path in (tmp_path / "new/folder").iterdir())
    assert names == ["5x5-closed-2.cnf", "5x5-closed.cnf", "6x6-closed.cnf"]


@pytest.mark.parametrize("ending", [".gz", ".bz2", ".xz"])
def test_a_name_that_says_compressed_is_compressed(run, tmp_path, ending):
    for name in ("f.cnf", f"f.cnf{ending}"):
        assert run(f"5 --model sat-crt --out @/{name}") == 0
    plain, packed = (CNF(from_file=str(path)) for path in sorted(tmp_path.iterdir()))
    assert plain.clauses == packed.clauses != []
    assert not (tmp_path / f"f.cnf{ending}").read_bytes().startswith(b"c ")


def test_a_solver_that_counts_leaves_no_constraint_out_of_the_file(run, tmp_path):
    (tmp_path / "m.py").write_text(
        "from models import cnf_model\n@cnf_model\ndef m(cnf, g): return cnf.cycle_edges(g)"
    )
    for solver in ("minicard", "glucose4"):
        assert run(f"6 --model @/m.py:solver={solver} --out @/{solver}.cnf") == 0
    one, other = (CNF(from_file=str(path)).clauses for path in tmp_path.glob("*.cnf"))
    assert one == other != []


def test_explain_names_the_variables_and_keeps_the_formula(run, tmp_path):
    for flags in ("--out @/plain.cnf", "--explain --out @/f.cnf", "--explain --out @/f.txt"):
        assert run(f"3x4 --model sat-crt {flags}") == 0
    plain, explained = (CNF(from_file=str(tmp_path / name)) for name in ("plain.cnf", "f.cnf"))
    assert sorted(plain.clauses) == sorted(explained.clauses)
    text = (tmp_path / "f.txt").read_text()
    assert "== one successor: 92 clauses ==\n[arc 0,0 -> 1,2] or [arc 0,0 -> 2,1] or" in text
    assert sum(map(int, re.findall(r": (\d+) clauses? ==", text))) == len(plain.clauses)


def test_a_cpsat_model_loads_and_solves(run, tmp_path):
    from ortools.sat.python import cp_model

    assert run("6 --closed --model cpsat-circuit --out @/model.pb.txt") == 0
    model = cp_model.CpModel()
    assert model.proto.parse_text_format((tmp_path / "model.pb.txt").read_text())
    assert "arc 0,0 -> 1,2" in [variable.name for variable in model.proto.variables]
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1
    assert solver.solve(model) == cp_model.OPTIMAL


def test_a_limit_leaves_the_old_file_and_nothing_else(run, tmp_path, capsys):
    (tmp_path / "f.cnf").write_text("old")
    assert run("60 --model sat-position --memory-limit 120 --out @/f.cnf") == 3
    assert "memout" in capsys.readouterr().err
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("f.cnf", "old")]


def test_an_input_is_not_overwritten(run, tmp_path):
    (tmp_path / "g.col").write_text("p edge 3 3\ne 1 2\ne 2 3\ne 1 3\n")
    with pytest.raises(InputError, match="overwrite"):
        run("@/g.col --model sat-crt --out @/g.col")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("8 --model sat-lazy --out @/f", "no one formula"),
        ("8 --model sat-crt:moduli=2+3 --out @/f", "no one formula"),
        ("8 --model warnsdorff --out @/f", "states nothing"),
        ("8 --model cpsat-circuit --out @/f.cnf", "cannot be written as .cnf"),
        ("8 --model cpsat-circuit --out @/new/f.cnf.gz", "cannot be written as .cnf"),
        *(
            (f"8 --model sat-crt --out @/f{ending}", "end the name in .cnf or .dimacs")
            for ending in (".lp", ".mzn", ".OPB", ".smt2", ".pb.txt", ".mps.gz", ".cnf.zip")
        ),
        (f"8 --model cpsat-circuit --decode {__file__}", "not CNF"),
        ("8 --model sat-crt", "either"),
        ("20 --model sat-crt --explain", "up to 50,000 clauses"),
        ("8 --model cpsat-circuit --explain", "not CNF"),
        ("8 9 --model sat-crt --decode @/f", "one problem"),
    ],
)
def test_refusals(run, tmp_path, line, cause):
    with pytest.raises(InputError, match=cause):
        run(line)
    assert not list(tmp_path.iterdir())
