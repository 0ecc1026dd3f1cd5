import random
import tracemalloc
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.errors import InputError
from models.formats.loading import ProblemOptions, load_problems, parse_problems
from models.formats.source import Source
from models.formats.text_files import decode_text
from tests.oracle import board, checked_count, checked_outcome

BOARDS = Path(__file__).parent / "boards"
DIAMOND = [(0, 1), (0, 2), (0, 3), (1, 2), (2, 3)]
DIMACS = "p edge 4 5\ne 1 2\ne 2 3\ne 3 4\ne 4 1\ne 1 3\n"
HEADER = "NAME : x\nTYPE : HCP\nDIMENSION : 4\nEDGE_DATA_FORMAT : EDGE_LIST\nEDGE_DATA_SECTION\n"
TSPLIB = HEADER + "1 2\n2 3\n3 4\n4 1\n1 3\n-1\nEOF\n"
ADJACENCY = HEADER.replace("EDGE_LIST", "ADJ_LIST") + "1 2 3 4 -1\n2 3 -1\n3\n4 -1\n4 -1\n-1\n"


def read(text, **options):
    (problem,) = parse_problems(Source(text, "file", **options))
    return problem


@pytest.mark.parametrize(
    ("name", "options", "n", "status"),
    [
        ("ring.txt", {"closed": True}, 60, "found"),
        ("start-and-end.txt", {}, 36, "found"),
        ("mutilated.txt", {}, 62, "infeasible"),
        ("mutilated.txt", {"closed": True}, 62, "infeasible"),
        ("given-steps.txt", {}, 64, "found"),
        ("facts.lp", {"closed": True}, 96, "found"),
        ("unclear-symbols.txt", {"closed": True, "hole": "-"}, 32, "found"),
        ("petersen.col", {}, 10, "found"),
        ("petersen.col", {"closed": True}, 10, "infeasible"),
    ],
)
def test_samples(name, options, n, status):
    problem = board(str(BOARDS / name), **options)
    assert (problem.n, checked_outcome(problem, "auto").status) == (n, status)


@pytest.mark.parametrize(
    ("name", "cause"),
    [("unclear-symbols.txt", "--hole"), ("cut-short.col", "promises 15 edges.* holds 11")],
)
def test_unclear_samples(name, cause):
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        board(str(BOARDS / name))


@pytest.mark.parametrize(
    "text",
    [
        DIMACS,
        DIMACS.replace("p edge", "p"),
        DIMACS.replace("p edge", "p col").upper(),
        DIMACS.replace(" ", ";"),
        DIMACS.replace(" ", "\t").replace("\n", "\n\n"),
        DIMACS.replace("\ne ", "\n"),
        "My graph\nc TYPE : HCP\nc EDGE_DATA_SECTION\nc size(3).\n" + DIMACS + "c done",
        "P is for graph\n" + DIMACS,
        DIMACS.replace("4 5", "4 5 % four vertices").replace("e 1 3", "e 1 3 # the diagonal"),
        DIMACS + "e 2 1\ne 3 2\ne 4 3\ne 1 4\ne 3 1\n",
        DIMACS.replace("4 5", "4 7") + "e 2 1\ne 2 2\n",
        TSPLIB,
        TSPLIB.lower().replace(" : ", ":"),
        TSPLIB.replace("-1\n", ""),
        "Type of graph we drew\n" + TSPLIB.replace("EOF\n", "").replace("2\n2", "2 2"),
        ADJACENCY,
    ],
)
def test_the_same_graph_however_it_is_saved(text):
    problem = read(text)
    assert problem.graph.edges == DIAMOND
    assert problem.layout.numbers.tolist() == [1, 2, 3, 4]
    assert problem.closed == ("dimension" in text.lower())


def test_vertices_keep_numbers_that_count_from_zero():
    assert read("p 3 2\ne 0 1\ne 1 2").layout.numbers.tolist() == [0, 1, 2]


@pytest.mark.parametrize("keyword", ["FIXED_EDGES :", "FIXED_EDGES_SECTION"])
def test_fixed_edges_are_honoured(keyword):
    assert checked_count(read(TSPLIB.replace("EOF", f"{keyword}\n2 1\n-1")), "backtracking") == 1
    assert checked_count(read(TSPLIB.replace("EOF", f"{keyword}\n3 1\n-1")), "backtracking") == 0


@pytest.mark.parametrize(
    "text",
    [
        "size(3).\nforbidden(1,2).",
        "My board\n\nFORBIDDEN( 1 , 2 ) . Size(3). forbidden(1,2).",
        "%* size(9).\nforbidden(2,2). *% size(3,3). % forbidden(3,3).\nforbidden(1,2)\n#show a/1.",
        "% TYPE : HCP\nsize(3).forbidden(1,2).",
    ],
)
def test_facts_count_from_one_and_name_the_row_first(text):
    assert read(text).digest() == read(".#.\n...\n...").digest()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (DIMACS + "e 2 4", "promises 5 edges, and the file holds 6"),
        (DIMACS.replace("4 5", "4 10"), "promises 10 edges"),
        (DIMACS + "e 2 5", "line 7: '5' is not a vertex"),
        (DIMACS + "e 2", "line 7"),
        (DIMACS + "a 2 4 1", "line 7"),
        (DIMACS + DIMACS, "second header"),
        (DIMACS.replace("e 1 2", "e 0 2"), "both vertex 0 and vertex 4"),
        (DIMACS.partition("\n")[2], "header"),
        ("p cnf 3 1\n1 2 0", "is not a graph"),
        ("p edge 0 0", "no vertices"),
        ("p edge -4 1\ne 1 2", "not a whole number"),
        (HEADER + "1 2\n2\n-1", "only one end"),
        (HEADER + "1 2\n-1\n2 3\n-1", "goes on after"),
        (HEADER + "1 2 1\n2 3 1\n-1", "line 6: an edge is two vertices"),
        (ADJACENCY.replace(" -1", "") + "EOF", "each adjacency list"),
        ("forbiden (1,1).\nsize(4).", "line 1"),
        (HEADER + "1 2\nl 3\n-1", "line 7"),
        (TSPLIB.replace("HCP", "TSP"), "only TSPLIB's type HCP"),
        (TSPLIB.replace("DIMENSION : 4", ""), "DIMENSION"),
        (TSPLIB.replace("EOF", "FIXED_EDGES :\n2 4\n-1"), "fixed edge 2 4 is not an edge"),
        ("TYPE : TOUR\nTOUR_SECTION\n1 2 3\n-1", "runners.verify"),
        ("size(4). forbidden(0,1).", "count from 1"),
        ("forbidden(1,1).", "size"),
        ("size(4). size(5).", "there are 2"),
        ("size(4).\ngivenmove(1,1,2).", "line 2"),
        ("size(4).\nforbidden(1,1..5).", "line 2"),
        ("size(4).\nforbidden(1,1) :- a.", "line 2"),
        ("size(4).\nforbidden(1,", "line 2"),
        ("size(1). forbidden(1,1).", "no squares"),
    ],
)
def test_bad_files_are_refused_with_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


@pytest.mark.parametrize("n", ["1000000000", "9" * 5000], ids=["billion", "endless"])
@pytest.mark.parametrize("text", ["p edge {} 1\ne 1 2", "size({}).", TSPLIB.replace(": 4", ": {}")])
def test_a_huge_header_allocates_nothing(text, n):
    tracemalloc.start()
    with pytest.raises(InputError):
        read(text.format(n))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2**20


def test_a_folder_comes_in_natural_order_without_what_lies_beside_problems(tmp_path):
    for name in ("g100.col", "G3.col", "g20.col"):
        (tmp_path / name).write_text(DIMACS)
    for name in ("README", "readme.txt", "g3.opt.tour", ".DS_Store", "notes.md"):
        (tmp_path / name).write_text("no problem")
    (tmp_path / "inner").mkdir()
    problems = load_problems(str(tmp_path), ProblemOptions())
    assert [problem.name for problem in problems] == ["G3.col", "g20.col", "g100.col"]
    with pytest.raises(InputError, match="no problem files"):
        board(str(tmp_path / "inner"))
    (tmp_path / "g4.col").write_text(DIMACS + "e 2")
    with pytest.raises(InputError, match=r"g4\.col"):
        load_problems(str(tmp_path), ProblemOptions())


@given(st.sets(st.tuples(st.integers(0, 8), st.integers(0, 8)).filter(lambda e: e[0] < e[1])))
def test_any_graph_reads_back_from_both_formats(edges):
    dimacs = f"p 9 {len(edges)}\n" + "".join(f"e {v + 1} {u + 1}\n" for u, v in edges)
    tsplib = HEADER.replace("4", "9") + "".join(f"{u + 1} {v + 1}\n" for u, v in edges) + "-1"
    assert read(dimacs).graph.edges == read(tsplib).graph.edges == sorted(edges)


def read_or_refuse(data, hole):
    try:
        problem = read(decode_text(data), hole=hole)
    except InputError:
        return
    assert problem.graph.n == problem.n > 0
    assert all(0 <= step < problem.n for step in problem.given_steps.values())


@given(st.binary() | st.text().map(str.encode), st.none() | st.text(max_size=2))
def test_random_text_is_read_or_refused(data, hole):
    read_or_refuse(data, hole)


@pytest.mark.filterwarnings("ignore::models.errors.InputWarning")
def test_damaged_files_are_read_or_refused():
    rng = random.Random(0)
    samples = [path.read_text() for path in sorted(BOARDS.iterdir())]
    samples += [TSPLIB, ADJACENCY, "", ",1,2\n1,.,\n2,,#", "+--+\n|..|\n+--+", "2 .\n1 .\n  a"]
    pieces = [*".#SE019 \n\n\t,;|-x%()²٣", "", "-1", "p ", "FIXED_EDGES\n", "9" * 40]
    for _ in range(4000):
        text = rng.choice(samples)
        for _ in range(rng.randint(1, 5)):
            at = rng.randint(0, len(text))
            text = text[:at] + rng.choice(pieces) + text[at + rng.choice([0, 1, 1, 30]) :]
        read_or_refuse(text.encode(), rng.choice([None, None, "-", " ", "0", "#,"]))
