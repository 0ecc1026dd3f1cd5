"""Each technique of sat-lazy on its own, since the whole rarely gets past the first."""

import shutil
import sys
from contextlib import suppress

import pytest

from models import GaveUp, Run
from models.catalog import choose_model
from models.kernels.relaxation import refute_by_relaxation
from models.model.run import to_the_end
from models.model.solving import solve
from models.problem.reduction import cycle_graph
from models.search import sat_lazy
from models.search.sat_lazy.formulas import EdgeFormula
from tests.graphs import gadget_ring, sparse_problem
from tests.oracle import board, brute_force_count, checked_count, checked_outcome, random_problem


@pytest.fixture(scope="module")
def judged():
    problems = map(sparse_problem, range(140))
    pairs = [(p, checked_outcome(p, "backtracking:prune=on").status) for p in problems]
    assert 25 < sum(status == "found" for _, status in pairs) < 125
    return pairs


def statistics(problem, model):
    run = Run()
    solve(problem, choose_model(model), run)
    return run.statistics


@pytest.mark.parametrize(
    "options",
    [
        "",
        ":merge=off",
        ":force=off",
        ":force=off:flow=off:relax=off",
        ":reorder=off",
        ":preset=plain",
        ":preset=paper",
    ],
)
def test_settings_agree_with_exhaustive_search(judged, options):
    for problem, status in judged:
        assert checked_outcome(problem, f"sat-lazy{options}").status == status


@pytest.mark.parametrize("options", ["sweep=on", "sweep=off", "sweep=off:solver=cadical195"])
def test_late_techniques_agree_with_exhaustive_search(judged, options):
    model = f"sat-lazy:force=off:flow=off:relax=off:{options}"
    for problem, status in judged:
        assert checked_outcome(problem, model).status == status
    for problem in map(random_problem, range(100)):
        assert (checked_outcome(problem, model).status == "found") == bool(
            brute_force_count(problem)
        )


@pytest.mark.parametrize("most_links", [2, 3, 4])
def test_cuts_on_links_lose_no_tour(judged, most_links, monkeypatch):
    monkeypatch.setattr(sat_lazy, "eliminates_all", lambda graph: True)
    monkeypatch.setattr("models.search.sat_lazy.formulas._MOST_LINKS", most_links)
    for problem, status in judged:
        assert (
            checked_outcome(
                problem, "sat-lazy:force=off:flow=off:relax=off:sweep=off:merge=off"
            ).status
            == status
        )


@pytest.mark.parametrize("most_states", [2, 3, 6])
def test_the_piece_formula_agrees_with_exhaustive_search(judged, most_states, monkeypatch):
    monkeypatch.setattr(sat_lazy, "_MOST_STATES", most_states)
    monkeypatch.setattr(sat_lazy, "_LITTLE_LEFT", 2)
    model = "sat-lazy:force=off:flow=off:relax=off"
    for problem, status in judged:
        assert checked_outcome(problem, model).status == status
    techniques = [statistics(problem, model)["technique"] for problem, _ in judged]
    assert techniques.count("piece formula") > 15


@pytest.mark.parametrize("seed", range(4))
def test_gadgets_go_to_the_piece_formula(seed):
    problem, model = gadget_ring(60, seed), "sat-lazy:flow=off"
    assert checked_outcome(problem, model).status == "found"
    assert statistics(problem, model)["technique"] == "piece formula"


@pytest.mark.parametrize("preset", ["plain", "paper"])
def test_presets_count_tours(preset):
    assert checked_count(board("3x10", closed=True), f"sat-lazy:preset={preset}") == 16
    assert checked_count(board("3x7"), f"sat-lazy:preset={preset}") == 104


@pytest.mark.skipif(not shutil.which("cadical"), reason="cadical is not installed")
@pytest.mark.parametrize("options", ["preset=plain", "preset=paper", "flow=off:sweep=off"])
@pytest.mark.parametrize("command", ["cadical", "cadical -q"])
def test_an_outside_solver_stands_in(judged, options, command):
    model = f"sat-lazy:{options}:command={command}"
    for problem, status in judged[:25]:
        assert checked_outcome(problem, model).status == status
    assert checked_count(board("3x4"), model) == 16
    assert statistics(board("6"), model)["solver"] == command


def test_an_outside_solver_that_fails_is_an_error():
    outcome = checked_outcome(
        board("6"), f'sat-lazy:flow=off:sweep=off:command="{sys.executable}" -V'
    )
    assert outcome.status == "error" and outcome.reason.startswith("'")


def test_a_typed_option_beats_the_preset():
    options = choose_model("sat-lazy:merge=off:sweep=on:preset=paper").shown_options
    assert (options["variables"], options["flow"], options["merge"]) == ("arcs", "off", "off")
    assert options["sweep"] == "on"


@pytest.mark.parametrize(
    "problem",
    [
        board("9", closed=True),
        board("7", start="0,1"),
        board("8", start="0,0", end="7,7"),
        board("9", start="0,0", end="0,1"),
        board("4x60", closed=True),
    ],
)
def test_counting_arguments_need_no_formula(problem):
    assert checked_outcome(problem, "sat-lazy").status == "infeasible"
    assert statistics(problem, "sat-lazy")["technique"] == "flow"


def test_the_relaxation_refutes_only_what_has_no_tour(judged):
    refuted = []
    for problem, status in judged:
        with suppress(GaveUp):
            to_the_end(refute_by_relaxation(cycle_graph(problem)))
            refuted.append(status)
    assert len(refuted) > 10 and set(refuted) == {"infeasible"}


def test_the_relaxation_refutes_what_the_solvers_find_hard():
    problem = board("16", piece="2,5")
    assert statistics(problem, "sat-lazy")["technique"] == "relaxation"


def test_the_formula_of_an_open_tour_stays_linear():
    graphs = (cycle_graph(board(side)) for side in ("20", "40"))
    small, large = (EdgeFormula(graph, Run(), "cadical195") for graph in graphs)
    assert len(large.cnf.clauses) < 6 * len(small.cnf.clauses)


def test_merging_saves_rounds():
    problem = board("12", closed=True)
    merged, unmerged = (statistics(problem, f"sat-lazy:preset=plain:merge={m}") for m in (1, 0))
    assert merged["rounds"] < unmerged["rounds"]


def test_rerouting_deals_with_the_many_subtours_of_a_large_board():
    problem = board("holey:100x100:holes=25%:seed=2", closed=True)
    assert statistics(problem, "sat-lazy")["sat_calls"] == 0
