from dataclasses import replace

from models.problem.layouts import Board
from models.problem.problem import Problem
from runners._report.plots import start_maps
from runners._report.tables import success_table
from runners._store.record import problem_facts
from tests.runners.report.made_up_runs import by_name, grid, run

OPEN = Problem("8x8", Board.rectangle(8, 8))
CLOSED = replace(OPEN, closed=True)


def from_starts(problem, outcomes, model="h", **fields):
    fields["exact"] = model != "h"
    starts = [replace(problem, start=start) for start in range(len(outcomes))]
    return [
        run(asked.title(), model, outcome, **problem_facts(asked), **fields)
        for asked, outcome in zip(starts, outcomes, strict=True)
    ]


def line(records, title="8x8 open"):
    return [cell.whole for cell in by_name(success_table(grid(records)))[title].values()][1:]


def test_one_closed_tour_settles_every_start_closed_or_open():
    records = from_starts(CLOSED, ["found"] * 31 + ["gave-up"] * 33)
    records += from_starts(OPEN, ["found"] * 63 + ["gave-up"])
    assert line(records, "8x8 closed") == ["64", "64", "48.4% (31/64)"]
    assert line(records) == ["64", "64", "98.4% (63/64)"]
    assert grid(records + from_starts(OPEN, ["found"] * 63 + ["infeasible"], "a")).verdict.faulty


def test_a_closed_tour_settles_nothing_where_steps_are_given():
    records = from_starts(replace(CLOSED, given_steps={10: 1}), ["found", "infeasible"], "a")
    assert not grid(records).verdict.faulty


def test_starts_without_a_tour_are_left_out_and_undecided_ones_give_a_range():
    records = from_starts(OPEN, ["found", "gave-up", "gave-up", "gave-up"], random_starts=4)
    exact = ["found", "found", "infeasible", "timeout"]
    records += from_starts(OPEN, exact, "a", random_starts=4)
    assert line(records) == ["4", "2", "1", "33.3%–50.0% (1/2–3)"]
    (picture,) = start_maps(grid(records)).boards
    assert picture.starts == {(0, 0): 1, (0, 1): 0, (0, 2): "–", (0, 3): "?"}


def test_chosen_starts_give_no_rate_and_nor_does_part_of_a_draw():
    assert not success_table(grid(from_starts(OPEN, ["found", "gave-up"])))
    assert not success_table(grid(from_starts(OPEN, ["found", "gave-up"], random_starts=3)))


def test_a_heuristic_that_missed_some_starts_has_no_rate():
    records = from_starts(OPEN, ["found"] * 64, "a") + from_starts(OPEN, ["found"] * 2)
    assert line(records)[-1] == "n/a"
