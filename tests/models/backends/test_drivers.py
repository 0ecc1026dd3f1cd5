import shlex
import shutil
import sys
from itertools import combinations

import numpy as np
import pytest

from models import InputError, Problem, Run, cnf_model, cpsat_model
from models.backends.sat.dimacs import check_answer, read_answer
from models.catalog import choose_model
from models.encodings.cpsat_circuit import cpsat_circuit
from models.model.choice import Choice
from models.model.solving import solve
from tests.oracle import board, checked_count, checked_outcome

SMALL = board("5x6", closed=True)


def listed(model, each_tour=None, problem=SMALL):
    tours = []
    choice = Choice(model, model.resolve({}), model.name, model.name)
    keep = each_tour or (lambda tour: tours.append(tour) or True)
    return solve(problem, choice, Run(wants_all=True), each_tour=keep), len(tours)


def test_cpsat_counts_tours_despite_free_variables_and_an_objective():
    @cpsat_model
    def noisy(cp, graph):
        arcs = cpsat_circuit.function(cp, graph)
        cp.maximize(sum(cp.new_bool_var("") for _ in range(60)))
        return arcs

    outcome, count = listed(noisy)
    assert (outcome.status, count) == ("found", 8)


def test_cpsat_restarts_at_most_once_a_tour(monkeypatch):
    from ortools.sat.python.cp_model import CpSolver

    @cpsat_model
    def loose_ranks(cp, graph):
        arcs = cp.successor_arcs(graph)
        rank = [cp.new_int_var(0, 99, "") for _ in range(graph.n)]
        for (u, v), arc in arcs.items():
            if v:
                cp.add(rank[v] > rank[u]).only_enforce_if(arc)
        return arcs

    calls, plain_solve = [], CpSolver.solve
    monkeypatch.setattr(CpSolver, "solve", lambda *given: calls.append(1) or plain_solve(*given))
    complete = Problem.from_edges(5, combinations(range(5), 2), closed=True)
    outcome, count = listed(loose_ranks, problem=complete)
    assert (outcome.status, count) == ("found", 12) and len(calls) <= 13


def test_an_exception_in_the_cpsat_callback_is_reported():
    def fail(tour):
        raise KeyError("from the callback")

    outcome, _ = listed(cpsat_circuit, fail)
    assert outcome.status == "error"
    assert "from the callback" in outcome.reason


def test_cpsat_subtours_are_wrong():
    assert listed(cpsat_model(lambda cp, g: cp.successor_arcs(g), name="x"))[0].status == "wrong"


def test_a_limit_of_cpsats_own_is_not_infeasible():
    outcome = checked_outcome(board("12", closed=True), "cpsat-mtz:max_time_in_seconds=0")
    assert outcome.status == "gave-up"


def test_cpsat_gets_the_seed_and_the_parameters():
    choice = choose_model("cpsat-circuit:search=restarts:cp-model-presolve=off")
    parameters = choice.model._solver(choice.options, seed=7).parameters
    assert (parameters.random_seed, parameters.cp_model_presolve) == (7, False)
    assert "QUICK_RESTART" in str(parameters.search_branching)


@pytest.mark.parametrize(
    "option",
    [
        "keep_all_feasible_solutions_in_presolve=false",
        "instantiate_all_variables=false",
        "enumerate_all_solutions=false",
        "stop_after_presolve=true",
        "use_lns_only=true",
        "symmetry_level=4",
    ],
)
@pytest.mark.parametrize("model", ["cpsat-alldiff", "cpsat-circuit"])
def test_no_parameter_of_cpsat_breaks_a_count(model, option):
    complete = Problem.from_edges(6, combinations(range(6), 2), closed=True)
    assert checked_count(complete, f"{model}:{option}") == 60


def test_a_column_names_its_solver_and_what_is_not_its_default():
    crt, circuit = choose_model("sat-crt"), choose_model("cpsat-circuit:symmetry_level=0")
    assert circuit.solver_settings.items() >= {"num_workers": "1", "symmetry_level": "0"}.items()
    assert crt.model.source == "Heule, SAT 2021, doi:10.1007/978-3-030-80223-3_15"


def test_a_lazy_encoding_on_edges():
    @cnf_model(lazy=True)
    def cuts(cnf, graph):
        edges = cnf.cycle_edges(graph)
        cnf.refine(
            lambda value: cnf.extend(edges.leaving(cycle) for cycle in edges.cycles(value)[1:])
        )
        return edges

    assert listed(cuts)[1] == 8
    with pytest.raises(InputError, match="not incremental"):
        cuts.resolve({"solver": "kissat404"})


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda cnf: cnf.extend([1, 2]), "lists as clauses, not int"),
        (lambda cnf: cnf.extend([{1, 2}]), "lists as clauses, not set"),
        (lambda cnf: cnf.extend([np.array([1, 2])]), "lists as clauses, not ndarray"),
        (lambda cnf: cnf.extend([[np.int32(1), 2]]), "Python ints as literals, not int32"),
        (lambda cnf: cnf.extend([[0, 2]]), "0 is no literal"),
        (lambda cnf: cnf.refine(lambda value: [[1, 2]]), "add its clauses, not return them"),
    ],
)
def test_a_slip_with_clauses_is_named(mistake, words):
    @cnf_model
    def slips(cnf, graph):
        arcs = cnf.successor_arcs(graph)
        mistake(cnf)
        return arcs

    outcome, _ = listed(slips)
    assert outcome.status == "error" and words in outcome.reason


@pytest.mark.skipif(not shutil.which("cadical"), reason="cadical is not installed")
def test_an_outside_program_solves_counts_and_refutes():
    assert checked_count(SMALL, "sat-crt:command=cadical -q") == 8
    assert checked_outcome(board("4"), "sat-position:command=cadical").status == "infeasible"


def program(tmp_path, source, *arguments):
    script = tmp_path / "my solver.py"
    script.write_text(source, encoding="utf-8")
    words = [sys.executable.replace("\\", "/"), "-S", script.as_posix(), *arguments]
    return "sat-crt:command=" + " ".join(f'"{word}"' for word in words)


@pytest.mark.parametrize(
    ("source", "status", "words"),
    [
        ("print('hello')", "error", "no complete answer"),
        ("raise SystemExit(20)", "error", "no complete answer"),
        ("print('s UNSATISFIABLE'); raise SystemExit('out of memory')", "error", "out of memory"),
        ("print('s SATISFIABLE\\nv 1 2 0')", "error", "does not satisfy"),
        ("print('s SATISFIABLE\\nv 1 2')", "error", "cut short"),
        ("print('s INDETERMINATE'); raise SystemExit(15)", "gave-up", "without an answer"),
        ("print('s UNSATISFIABLE'); raise SystemExit(15)", "error", "does not go with"),
        ("print('s UNKNOWN')", "gave-up", "without an answer"),
    ],
)
def test_a_program_without_a_sound_answer_is_never_infeasible(tmp_path, source, status, words):
    outcome = checked_outcome(SMALL, program(tmp_path, source))
    assert outcome.status == status
    assert words in outcome.reason and ", line " not in outcome.reason


def test_a_rounded_or_garbled_statistic_is_left_out(tmp_path):
    lines = ["conflicts : 12", "decisions : 7", "decisions : 34K", "propagations : 1.5e9"]
    source = "".join(f"print('c {line}');" for line in lines) + "print('s UNSATISFIABLE')"
    run = Run()
    assert solve(board("4"), choose_model(program(tmp_path, source)), run).status == "infeasible"
    assert run.statistics.keys() & {"conflicts", "decisions", "propagations"} == {"conflicts"}


@pytest.mark.skipif(not shutil.which("cryptominisat5"), reason="it is not installed")
@pytest.mark.parametrize(
    ("size", "flags", "status"),
    [("6", "", "found"), ("4", "", "infeasible"), ("12", " --maxconfl 1", "gave-up")],
)
def test_cryptominisat(size, flags, status):
    assert checked_outcome(board(size), f"sat-crt:command=cryptominisat5{flags}").status == status


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no paths for nameless files")
def test_a_program_with_a_result_file_and_no_shell(tmp_path):
    source = (
        "import sys; assert open(sys.argv[1]).read().startswith('p cnf');"
        "assert sys.argv[3] == '$HOME; *'; open(sys.argv[2], 'w').write('INDET')"
    )
    model = program(tmp_path, source, "{in}", "{out}", "$HOME; *")
    assert checked_outcome(SMALL, model).status == "gave-up"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("command=no-such-solver", "not found"),
        ("command=", "not found"),
        ('command="unclosed', "cannot read"),
        (f"command={shlex.quote(sys.executable)}:solver=glucose4", "give one"),
    ],
)
def test_a_bad_command_is_refused_before_any_run(options, cause):
    with pytest.raises(InputError, match=cause):
        choose_model(f"sat-crt:{options}")


@pytest.mark.parametrize(
    "text",
    [
        "c 12\ns SATISFIABLE\nv 1\nv -2 0\nc exit 10\n",
        "SAT\r\n1 -2 0\r\n",
        "1 -2 0",
        "restarts : 1\n\nsat\n  1\t-2\n0",
    ],
)
def test_styles_of_answer(text):
    answer = read_answer(text)
    assert (answer.claim, answer.literals) == ("sat", [1, -2])


@pytest.mark.parametrize(
    "text",
    [
        "",
        "c UNSATISFIABLE",
        "SAT",
        "SAT\n1 -2",
        "SAT\n1 -",
        "s SATISFIABLE\nv 1 -",
        "SAT\n1 -2 0\nUNSAT",
        "s UNSATISFIABLE\nv 1 -2 0",
        "SAT\n1 -2 0\n1 -2 0",
        "SAT\n1 -1 0",
        "SAT\n1 -2 3 0",
        "SAT\n-1 -2 0",
        "p cnf 2 1\n1 0",
        "c found 'p cnf 9 9' header\ns UNSATISFIABLE",
    ],
)
def test_answers_that_are_refused(text):
    with pytest.raises(InputError):
        check_answer(read_answer(text), 2, [[1, 2]])


@pytest.mark.skipif(not shutil.which("cadical"), reason="cadical is not installed")
@pytest.mark.parametrize("model", ["sat-position", "sat-cuts:merge=off:reorder=off"])
def test_cadical_at_its_own_limit_gives_up(model):
    assert checked_outcome(board("4"), f"{model}:command=cadical -c 1").status == "gave-up"
