"""What an author tries on an encoding: dropping a family, the solver's options, and budgets."""

from itertools import combinations
from pathlib import Path

import pytest

from models import InputError, Problem, Run, cnf_model, cpsat_model
from models.backends.sat.solver_options import CONFIGURABLE_SOLVERS, option_ranges
from models.backends.sat.solvers import INCREMENTAL_SOLVERS, engine_of
from models.catalog import built_in_models, choose_declared, choose_model
from models.model.solving import solve, subject_of
from tests.oracle import board, checked_count, checked_outcome

EXAMPLES = Path(__file__).resolve().parents[3] / "docs" / "examples"
TWO_TRIANGLES = Problem.from_edges(
    6, [(0, 1), (1, 2), (0, 2), (3, 4), (4, 5), (3, 5), (0, 3)], closed=True
)


def built(problem, text, **how):
    choice = choose_model(text)
    return choice.model.build(subject_of(problem, choice.model), choice.options, Run(), **how)[0]


def effort(problem, text, lists=False):
    run, each_tour = Run(wants_all=lists), (lambda tour: True) if lists else None
    outcome = solve(problem, choose_model(text), run, each_tour)
    return outcome.status, run.statistics["conflicts"]


@pytest.mark.parametrize(
    "model",
    [
        "sat-crt:drop=next-position-mod-4+next-position-mod-3",
        "sat-elimination:drop=no-return+shortcuts",
        "sat-cuts:drop=cuts",
        "cpsat-mtz:drop=ranks",
        "mip-flow:drop=units",
        "mip-cuts:drop=cuts",
        f"{EXAMPLES / 'my_encoding.py'}:drop=arcs-go-forward",
        f"{EXAMPLES / 'lazy_encoding.py'}:drop=cuts",
    ],
)
def test_without_a_needed_family_subtours_are_wrong(model):
    assert checked_outcome(TWO_TRIANGLES, model.partition(":drop")[0]).status == "infeasible"
    assert checked_outcome(TWO_TRIANGLES, model).status == "wrong"


def test_dropping_a_family_is_the_same_as_never_stating_it():
    problem = board("3x4")
    dropped = built(problem, "sat-crt:drop=no-u-turns+one-direction")
    assert dropped.clauses == built(problem, "sat-crt:implied=off:symmetry=off").clauses
    assert checked_count(problem, "sat-crt:drop=no-u-turns+one-direction") == 16


@pytest.mark.parametrize(
    ("model", "listed"),
    [
        ("sat-crt:drop=no-turns", "no-u-turns"),
        ("sat-crt:drop=parity+", "parity"),
        ("sat-crt:implied=off:drop=no-u-turns", "one-successor"),
        ("sat-cuts:drop=cut", "two-edges, cuts"),
        ("cpsat-circuit:drop=circuits", "circuit"),
        ("mip-flow:drop=flow", "one-root"),
    ],
)
def test_an_unknown_family_is_refused_with_the_list(model, listed):
    with pytest.raises(InputError, match=f"no constraint family .* Choose from: .*{listed}"):
        choose_model(model)


def test_a_numbered_family_may_exist_on_large_problems_alone():
    model = "sat-crt:drop=next-position-mod-7"
    assert len(built(board("8"), model).clauses) < len(built(board("8"), "sat-crt").clauses)
    outcome = checked_outcome(board("5"), model)
    assert outcome.status == "unsupported" and "next-position-mod-5" in outcome.reason


def test_an_encoding_keeps_options_of_its_own_by_these_names():
    @cnf_model
    def mine(cnf, graph, drop="none", max_conflicts=0, phase="any"):
        assert (drop, max_conflicts, phase) == ("all", -1, "late")
        return built_in_models()["sat-crt"](cnf, graph)

    choice = choose_declared(mine, {"drop": "all", "max-conflicts": "-1", "phase": "late"})
    assert solve(board("5"), choice, Run()).status == "found"


@pytest.mark.parametrize(
    ("model", "dropped"),
    [("sat-position", "moves-back"), ("cpsat-mtz", "one-direction"), ("mip-flow", "no-u-turns")],
)
def test_the_families_share_out_the_whole_statement(model, dropped):
    for text in model, f"{model}:drop={dropped}":
        statement = built(board("3x4"), text, for_any_solver=True)
        families = statement.by_family().values()
        made = sum(family.variables for family in families)
        constraints = [index for family in families for index in family.constraints]
        assert sorted([made, len(constraints)]) == sorted(statement.size().values())
        assert len({x for index in constraints for x in statement.variables_of(index)}) == made


@pytest.mark.parametrize("solver", CONFIGURABLE_SOLVERS)
def test_the_solvers_own_options_reach_it(solver):
    options = "rnd-freq=0.5:rnd-pol=on" if solver == "glucose42" else "phase=0:chrono=0"
    model, problem = f"sat-position:solver={solver}", board("4")
    plain, changed = effort(problem, model), effort(problem, f"{model}:{options}")
    assert plain[0] == changed[0] == "infeasible" and plain[1] != changed[1]


def test_a_command_has_the_engine_of_its_program_and_not_of_its_folder():
    solvers = "minicard", "cadical300", "/opt/kissat/bin/CaDiCaL -q", "/opt/kissat/run kissat"
    assert list(map(engine_of, solvers)) == ["MiniSat", "CaDiCaL", "CaDiCaL", ""]


def test_no_option_of_a_solver_hides_one_of_a_built_in_encoding():
    names = {name for solver in CONFIGURABLE_SOLVERS for name in option_ranges(solver)}
    for model in built_in_models().values():
        if "max-conflicts" in model.options:
            assert not names & model.options.keys()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("krono=0", "did you mean 'chrono'"),
        ("prun=off", "did you mean 'prune'.*Choose from"),
        ("chrono=3", "from 0 to 2, not '3'"),
        ("chrono=0.5", "a whole number"),
        ("restartint=fast", "from 1 to 2,000,000,000"),
        ("solver=minisat22:chrono=0", "minisat22 has no option chrono"),
        ("sweep=0", "needs solver=cadical300"),
        ("solver=cadical300:factor=1", "unknown option"),
        ("max-conflicts=0", "1 or more"),
        ("max-conflicts=9:solver=kissat404", "kissat404 gives none"),
    ],
)
def test_a_bad_setting_is_refused_before_any_run(options, cause):
    with pytest.raises(InputError, match=cause):
        choose_model(f"sat-crt:{options}")


def test_every_eager_cnf_encoding_has_the_same_solver_and_settings():
    eager = [name for name, m in built_in_models().items() if "amo" in m.options and not m.lazy]
    choices = [choose_model(text) for text in [*eager, str(EXAMPLES / "my_encoding.py")]]
    assert len(choices) >= 7
    for choice in choices:
        assert (choice.solver, choice.solver_settings) == ("CaDiCaL 1.9.5", {"reverse": "1"})
    assert choose_model("sat-crt:branch=solver:chrono=0").solver_settings == {"chrono": "0"}


@pytest.mark.parametrize(
    ("problem", "model", "lists"),
    [
        *((board("4"), f"sat-position:solver={name}", False) for name in INCREMENTAL_SOLVERS),
        (board("4x6", closed=True), "sat-cuts:merge=off", False),
        (board("4x8", closed=True), "sat-propagator", False),
        (board("5x6", closed=True), "sat-crt", True),
        (board("5x6", closed=True, minimise="turns"), "sat-crt", False),
    ],
)
def test_max_conflicts_counts_those_of_every_call(problem, model, lists):
    status, needed = effort(problem, model, lists)
    assert status != "gave-up" and needed >= 4
    assert effort(problem, f"{model}:max-conflicts={needed + 1}", lists) == (status, needed)
    assert effort(problem, f"{model}:max-conflicts={2**32 + 1}", lists) == (status, needed)
    status, used = effort(problem, f"{model}:max-conflicts={needed // 2}", lists)
    assert status == "gave-up" and used >= needed // 2


@pytest.mark.parametrize(
    "limit", ["max_number_of_conflicts=50", "max_deterministic_time=0.01", "max_time_in_seconds=0"]
)
def test_a_limit_of_cpsat_holds_for_a_whole_count(limit):
    status, conflicts = effort(board("6", closed=True), f"cpsat-circuit:{limit}", lists=True)
    assert status == "gave-up" and conflicts < 500


def test_a_limit_of_cpsat_holds_for_the_whole_way_to_a_best_tour():
    problem = board("6", closed=True, minimise="turns")
    status, conflicts = effort(problem, "cpsat-circuit:max_number_of_conflicts=50")
    assert status == "gave-up" and conflicts <= 150


def test_a_limit_of_cpsat_is_not_renewed_when_a_listing_restarts():
    @cpsat_model
    def noisy(cp, graph):
        for _ in range(20):
            cp.new_bool_var("")
        return built_in_models()["cpsat-circuit"](cp, graph)

    complete = Problem.from_edges(7, combinations(range(7), 2), closed=True)
    choice = choose_declared(noisy, {"max_deterministic_time": "0.002"})
    assert solve(complete, choice, Run(wants_all=True), lambda tour: True).status == "gave-up"
