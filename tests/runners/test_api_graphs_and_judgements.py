from contextlib import nullcontext

import networkx as nx
import numpy as np
import pytest

from models import InputError, tour_model
from runners.api import certify, check, compare, count, solve, verify
from tests.runners.verify.test_tour_shapes import GRID, SWAPPED, squares, table


@pytest.fixture(autouse=True)
def shared_isolator(monkeypatch, isolator):
    """Starting one takes longer than any of these runs."""
    monkeypatch.setattr("runners.api.Isolator", lambda: nullcontext(isolator))


class Town:
    def __reduce__(self):
        raise TypeError("it cannot be pickled")


def test_a_graph_is_answered_in_its_own_labels():
    labels = [(0, 1), "=x y", 1, "1", Town(), -3]
    graph = nx.cycle_graph(labels, nx.DiGraph)
    answer = solve(graph, "backtracking", start=(0, 1))
    assert answer.tour == labels
    assert verify(answer, graph).closed
    assert "direction" in verify(labels[::-1], graph).fault
    assert solve(nx.path_graph(["30", "10", "20"]), "backtracking", end=30).tour == [
        "20",
        "10",
        "30",
    ]


def test_graphs_are_counted_and_compared():
    assert count(nx.dodecahedral_graph(), "backtracking", closed=True).count == 30
    graphs = [nx.grid_2d_graph(3, 3), nx.grid_2d_graph(2, 3)]
    runs = compare(graphs, "backtracking", closed=True).runs
    assert [run["status"] for run in runs] == ["infeasible", "found"]


@pytest.mark.parametrize(
    ("graph", "options", "cause"),
    [
        (nx.Graph(), {}, "no vertices"),
        (nx.path_graph("abc"), {"start": "z"}, "'z' is not a vertex"),
        (nx.path_graph(3), {"directed": True}, "has no direction"),
    ],
)
def test_bad_graphs(graph, options, cause):
    with pytest.raises(InputError, match=cause):
        solve(graph, **options)


@pytest.mark.parametrize("form", [list, np.array, table, squares, lambda g: np.array(squares(g))])
def test_verify_takes_a_grid_a_list_or_a_text(form):
    assert verify(form(GRID))
    assert not verify(form(GRID), closed=True)
    assert verify(form(SWAPPED), "5x6").fault.startswith("step 19 ")


def test_a_certificate_is_made_and_verified(tmp_path):
    made = certify(nx.petersen_graph(), tmp_path / "proof", closed=True)
    assert (made.certified, made.folder) == (True, str(tmp_path / "proof"))
    assert verify(tmp_path / "proof", nx.petersen_graph(), closed=True)
    assert not verify(tmp_path / "proof", nx.petersen_graph())
    assert str(certify("5x5")).startswith("not certified")


def test_check_finds_a_wrong_model():
    @tour_model
    def in_order(problem):
        return list(range(problem.n))

    result = check(in_order)
    assert (bool(result), result.failed) == (False, True)
    assert "in-order" in str(result)
    # A notebook looks for this in the class itself, and would otherwise show the dataclass.
    assert "_repr_pretty_" in vars(type(result))
