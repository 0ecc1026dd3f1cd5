import math

import pytest

from models.errors import InputError
from runners._report.published import read_published
from tests.runners.report.made_up_runs import grid, read_csv, run, store

RUNS = [run(f"graph{n}.col closed", "a", 2.0, vertices=n + 100) for n in (20, 40, 200)]


def times_in(tmp_path, text):
    (tmp_path / "theirs.csv").write_text(text, encoding="utf-8")
    published = read_published(str(tmp_path / "theirs.csv"), grid(RUNS))
    return published.methods, {row.title[:7]: own for row, own in published.times.items()}


@pytest.mark.parametrize(
    "text",
    [
        "graph,vertices,edges,x,y\n20,120,9,0.5,\n40,140,9,1186.73,3\n",
        "\ufeffTable 2;;\n\nname;x;y\ngraph20;0,5;TO\n;;\nGRAPH40.col;1.186,73;3 s\n",
        "instance,size,,seconds\ngraph,vertices,x,y\n20,120,0.5,\n40,140,1186.73,3\n",
        "x,remark,y,graph\n0.5,checked,,20\n1186.73,,3,40\n",
        'problem\tx\ty\ngraph20.col closed\t.5\t>1800\n040\t"1,186.73"\t3e0\n',
        "Table 2: times\ngraph vertices x y\n20 120 0.5 TO\n40 140 1,186.73 3 s\n",
        "problem x y\ngraph20.col closed 0,5 > 1800\ngraph40.col closed 1186,73 3\n",
        "graph         x      y\n-----   -------   ----\n20          0.5\n40      1186.73      3\n",
        "graph\u00a0x\u00a0y\r\n20 .5 \u2014\r\n40 1186.73 3\r\n",
    ],
)
def test_a_table_as_people_save_it(tmp_path, text):
    times = {"graph20": [0.5, math.inf], "graph40": [1186.73, 3]}
    assert times_in(tmp_path, text) == (["x", "y"], times)


def test_an_aligned_table_may_have_spaces_in_its_headings_and_a_gap_in_a_row(tmp_path):
    text = "graph    SAT crt   SAT adder\n20                     0.5\n40          1.5      3\n"
    times = {"graph20": [math.inf, 0.5], "graph40": [1.5, 3]}
    assert times_in(tmp_path, text) == (["SAT crt", "SAT adder"], times)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "needs a heading"),
        ("20,0.5\n40,3\n", "must name the methods"),
        ("graph,x\n21,1\n", "names none of: graph20.col"),
        ("graph,x\n20,soon\n40,1\n", "line 2: 'soon' is not a time"),
        ("graph,x\n20,-1\n", "not a time"),
        ("graph;x\n20;1,234\n", "could be a decimal point"),
        ("graph,x\n20,0,5\n", "more cells than the heading"),
        ("graph x y\n20 1 2\n40 3\n", "line 3: it has 2 cells under 3 headings"),
        ("graph,x\n20,1\ngraph20,2\n", "second row"),
        ("graph,vertices,x\n20,7,1\n", "7 vertices, and graph20.col closed has 120"),
    ],
)
def test_what_could_be_misread_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        times_in(tmp_path, text)


def test_their_times_are_marked_as_another_machines_and_never_as_best(tmp_path, main, capsys):
    store(tmp_path / "a", RUNS)
    (tmp_path / "theirs.csv").write_text("graph,x\n20,0.5\n40,\n60,1\n")
    assert main("a", "--published", "theirs.csv") == 0
    lines = read_csv(tmp_path / "a" / "report" / "table-time.csv")
    assert [line["x (other machine)"] for line in lines] == ["0.5", "unsolved", "not given"]
    printed = capsys.readouterr()
    assert ["graph20.col", "closed", "tour", "2.00", "0.5"] in map(
        str.split, printed.out.splitlines()
    )
    assert "Left out of theirs.csv, as no run is on them: 60." in printed.err
