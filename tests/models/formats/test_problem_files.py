"""Graphs as NetworkX, nauty, spreadsheets, editors and ASP instances have them."""

import json
import random
import tracemalloc
import warnings
from contextlib import suppress
from itertools import product

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.errors import InputError, InputWarning
from models.formats.loading import ProblemOptions, load_problems
from tests.oracle import board, checked_count
from tests.reading import (
    INPUTS,
    for_each,
    read,
    read_all,
)

PAIRS = [(1, 2), (2, 3), (3, 4), (4, 5), (5, 1), (1, 3)]
GRAPH = nx.Graph(PAIRS)
WEIGHTED = nx.Graph((u, v, {"weight": u + 0.5, "colour": "red"}) for u, v in PAIRS)
TSPLIB = "TYPE : HCP\nDIMENSION : 5\nEDGE_DATA_SECTION\n"


def moves(problem):
    name = problem.layout.vertex_name
    return {(name(u), name(v)) for u, v in problem.moves.tolist()}


def each(line, between="\n"):
    letters = " abcde"
    return between.join(
        line.format(u=u, v=v, a=letters[u], b=letters[v], i=i) for i, (u, v) in enumerate(PAIRS)
    )


def graphml(edge, default="undirected", head="<graphml>"):
    nodes = "".join(f'<node id="{v}"/>\n' for v in GRAPH)
    return f'{head}\n<graph edgedefault="{default}">\n{nodes}{each(edge)}\n</graph></graphml>'


YED = (
    '<?xml version="1.0" encoding="UTF-8" standalone="no"?>\n<graphml xmlns="http://graphml.graph'
    'drawing.org/xmlns" xmlns:y="http://www.yworks.com/xml/graphml">\n'
    '<key for="edge" id="d9" yfiles.type="edgegraphics"/>'
)
EDGE = '<edge source="{u}" target="{v}"/>'
UNDIRECTED = [
    *(each(f"{{u}}{gap}{{v}}") for gap in (" ", "\t", ",", ";", ", ", " -- ", "-", " - ", "   ")),
    *(each(line) for line in ("({u}, {v})", "[{u}, {v}],", '"{u}","{v}"', "{u}.0 {v}.0")),
    *(
        each(line)
        for line in ("{u} {v} 7", "{u} {v} 1 1700000", "{u};{v};0,5", "{u} {v} 0,5", "{u} {v} # no")
    ),
    *(
        "\n".join(nx.generate_edgelist(WEIGHTED, data=data))
        for data in (True, ["weight", "colour"])
    ),
    "\n".join(nx.generate_edgelist(WEIGHTED, delimiter=",")),
    *(
        f"{top}\n{each('{u} {v}')}"
        for top in ("5", "6", "5 6", "5\n6", "My graph", "# Undirected graph\n% 5 6", "u v", "a b")
    ),
    *(
        f"{top}\n{each('{u} {v}')}"
        for top in ("# directed: false", "A non-directed graph", "# Nodes: 5 Edges: 6")
    ),
    *(f"5 6\n{each('{u} {v}')}\n{end}\n" for end in ("-1", "-1 -1", "0 0")),
    "source,target,directed\n" + each("{u},{v},false"),
    "5 6\n" + each("{u} {v} 3"),
    "5 6\n" + each("{u} {v}\n{v} {u}"),
    "Roads,,\n,,\nsep=,\nfrom,to,km\n" + each("{u},{v},{i}"),
    "```\n" + each(",{u},,{v}") + "\n```",
    "| from | to |\n|---|---|\n" + each("| {u} | {v} |"),
    each("{u:.2E};{v:.2E}"),
    ",source,target\n" + each("{i},{u},{v}"),
    *(
        f"{top}\n{each('{i},{u},{v}')}"
        for top in ("edge_id,a,b", "km,source_id,target_id", "w,FromNode,ToNode", '"","V1","V2"')
    ),
    "   source  target\n" + each("{i}  {u}  {v}"),
    "id;a;b\n" + each("{i};{u};{v}"),
    "Weight,Target,Source,Type\n" + each("1,{v},{u},Undirected"),
    "\n".join(nx.generate_graphml(WEIGHTED)),
    graphml(EDGE),
    graphml(EDGE + '<!-- <edge source="2" target="9" directed="true"/> <hyperedge> -->'),
    graphml(EDGE, head='<graphml><key id="k" for="graphml"/><data key="k">x</data>'),
    graphml('<edge source="{u}" target="{v}" directed="0"/>', "directed"),
    graphml('<edge source="{u}" target="{v}" directed="false"/>', "directed"),
    *(f"Road map\nsource{gap}target\n" + each(f"{{u}}{gap}{{v}}") for gap in " ,;"),
    "source,target,note\n" + each("{u},{v},a;b;c").replace("a;b;c", '"two\nlines"', 1),
    repr(PAIRS),
    f"```json\n// edges\n{json.dumps(PAIRS, indent=1)}\n```",
    json.dumps(PAIRS).translate(str.maketrans("[]", "{}")),
    json.dumps([{"from": u, "to": v} for u, v in PAIRS]),
    json.dumps(PAIRS, indent=1),
    json.dumps({"n": 5, "edges": PAIRS}),
    json.dumps([[u, v, 7] for u, v in PAIRS]),
    json.dumps(nx.node_link_data(WEIGHTED, edges="links")),
    each("edge({u},{v})."),
    "#const n = 5. % edge(9,9).\nvtx(1..n). %* a\nb *%\n" + each("edge( {u}, {v} ).", " "),
    "node(1;2;3;4;5). edge(1,(2;3;5)). edge(2,3;4,5). edge(4,3..3). #show in/2.",
    "n(5). m(6).\n" + each("edge({u},{v},7). cost({u},{v},2)."),
    "p edge 5 6\nd 2 L2\nv 0.5 1\nx SEED 3\nn 1 4\n" + each("e {u} {v}"),
    TSPLIB + each("{u} {v}") + "\nDISPLAY_DATA_SECTION\n1 0.5 -1.0\nEOF",
    TSPLIB.replace("EDGE_", "NODE_COORD_SECTION\n1 2.5 3\nEDGE_") + each("{u} {v}") + "\n-1",
]
DIRECTED = [
    each("{u} -> {v}"),
    each("{u}->{v};"),
    "# Directed graph\n" + each("{u}\t{v}"),
    *(f"{top}\n{each('{u} {v}')}" for top in ("Directed graph", "// directed, no loops")),
    "source,target,directed\n" + each("{u},{v},yes"),
    each("{u} {v}") + "\n# directed",
    "Source,Target,Type,Id\n" + each("{u},{v},Directed,{i}"),
    "\n".join(nx.generate_graphml(nx.DiGraph(PAIRS))),
    graphml('<edge source="{u}" target="{v}" directed="true"/>'),
    graphml('<edge source="{u}" target="{v}" directed="1"/>'),
    json.dumps(nx.node_link_data(nx.DiGraph(PAIRS), edges="edges")),
    graphml(
        '<edge source="{u}" target="{v}"><data key="d9"><y:PolyLineEdge/></data></edge>',
        "directed",
        YED,
    ),
    "vertex(1..5).\n" + each("arc({u},{v})."),
    "p sp 5 6\n" + each("a {u} {v} 10"),
    TSPLIB.replace("HCP", "DHCP") + each("{u} {v}") + "\n-1",
]
ARCS = {(str(u), str(v)) for u, v in PAIRS}
pytestmark = pytest.mark.filterwarnings("error:.*cut short", "ignore:.*clash")


@for_each("text", UNDIRECTED)
def test_the_same_graph_and_with_the_flag_the_same_arcs(text):
    problem = read(text)
    assert (problem.n, moves(problem)) == (5, ARCS | {arc[::-1] for arc in ARCS})
    assert read(text, directed=True).directed


@for_each("text", DIRECTED)
def test_direction_is_kept(text):
    assert moves(read(text)) == moves(read(text, directed=True)) == ARCS


@for_each(
    "text",
    [
        each("{u} {v}"),
        each("edge({u},{v})."),
        graphml(EDGE),
        "p edge 5 6\n" + each("e {u} {v}"),
        TSPLIB + each("{u} {v}") + "\n-1",
    ],
)
def test_the_flag_makes_edges_arcs(text):
    assert moves(read(text, directed=True)) == ARCS


@for_each(
    "text",
    [
        each("{a} {b}"),
        "5 6\n" + each("{a} {b}"),
        "Node 1,Node 2\n" + each("{a},{b}"),
        "city,neighbour,km\n" + each("{a},{b},3"),
        each('edge({a},"{b}").').replace('"', ""),
        each('edge("{a}","{b}").'),
    ],
)
def test_vertices_may_have_names(text):
    assert moves(read(text, directed=True)) == {(" abcde"[u], " abcde"[v]) for u, v in PAIRS}


def test_names_may_be_tuples_and_numbers_may_leave_gaps():
    for gap in " ,":
        problem = read("\n".join(nx.generate_edgelist(nx.grid_2d_graph(2, 3), gap)))
        assert (problem.n, problem.graph.degrees[problem.layout.parse_vertex("0,1")]) == (6, 3)
    assert len(read("start end\nend mid\nmid start").graph.edges) == 3
    assert read("0 1 {}").graph.edges == [(0, 1)]
    assert read("10 20\n20 70\n70 10").layout.numbers.tolist() == [10, 20, 70]
    assert read("7 6\n" + each("{u} {v}")).n == 7


@for_each("write", [nx.to_graph6_bytes, nx.to_sparse6_bytes])
@for_each("header", [False, True])
def test_each_line_of_graph6_is_a_problem(write, header, tmp_path):
    graphs = [nx.gnp_random_graph(n, 0.4, seed=n) for n in (1, 2, 4, 9, 64)]
    text = ">A geng -c\n" + b"".join(write(graph, header=header) for graph in graphs).decode()
    (tmp_path / "g").write_text(text)
    for number, graph in enumerate(graphs, 1):
        problem = board(f"{tmp_path / 'g'}#{number}")
        assert (problem.name, problem.graph.edges) == (f"g#{number}", sorted(graph.edges))


def test_terms_that_differ_are_different_vertices():
    assert read('edge(1,"1"). edge("1",2).').layout.names == ("1", '"1"', "2")
    assert read('edge("01","1"). edge("1","2").').n == 3


def test_a_csv_file_has_one_separator():
    rows = "Smith; J.,Lee\nLee,Kim\nKim,Park"
    for text in (rows, f"source,target\n{rows}", f"Our friends\nsource,target\n{rows}"):
        assert set(read(text).layout.names) == {"Smith; J.", "Lee", "Kim", "Park"}
    assert read("Ng; J.,Lee\nLee,Kim; K.\nKim; K.,Ng; J.").n == 3
    with pytest.raises(InputError, match="quote left open"):
        read('a,b\nb,"c\nc,a')


def adjacency_texts(graph, first, gap):
    """Each way of writing the graph, with the name that --read-as has for it."""
    lists = {v + first: [u + first for u in graph[v]] for v in sorted(graph)}
    once = {v: [u for u in row if u > v] for v, row in lists.items()}
    matrix = nx.to_numpy_array(graph, sorted(graph), int).tolist()

    def lines(rows, before=""):
        return before + "\n".join(gap.join(map(str, row)) for row in rows) + "\n"

    for table, head in product((lists, once), ("{}: ", "{} : ", "  {}:", "Vertex {}: ")):
        yield "lists", "\n".join(head.format(v) + lines([row])[:-1] for v, row in table.items())
    yield (
        "lists",
        f"Graph 1, order {len(lists)}.\n"
        + "".join(f" {v} : {lines([r])[:-1]};\n" for v, r in lists.items()),
    )
    for before in ("", f"{len(lists)} {len(graph.edges)}\n", "My graph\n"):
        yield "lists", lines(lists.values(), before)
    yield "lists", lines([len(row), *row] for row in lists.values())
    for table in (lists, once):
        yield "lists", lines([v, *row] for v, row in table.items())
        yield "lists", json.dumps(table, indent=first or None)
    yield "lists", f"graph = {lists}"
    yield "lists", json.dumps(list(lists.values()))
    yield "edges", json.dumps([[u, v] for u, row in once.items() for v in row])
    for before in ("", f"{len(matrix)}\n", "Adjacency matrix\n"):
        yield "matrix", lines(matrix, before)
    yield (
        "matrix",
        lines([["", *lists], *([v, *row] for v, row in zip(lists, matrix, strict=True))]),
    )
    yield "matrix", lines([[f"{entry:.18e}" for entry in row] for row in matrix])
    yield "matrix", lines([lists, *matrix])
    yield "matrix", lines([[entry * 2.5 for entry in row] for row in matrix])
    yield "matrix", "\n".join("".join(map(str, row)) for row in matrix)
    yield "matrix", json.dumps({"name": "g", "matrix": matrix})
    yield "matrix", "int g[N][N] = " + repr(matrix).translate(str.maketrans("[]", "{}")) + ";"


def test_lists_and_matrices_are_read_right_or_refused_with_both_readings():
    refusals = 0
    for seed in range(12):
        rng = random.Random(seed)
        n = rng.randrange(6, 30, 2)
        graph = nx.random_regular_graph(rng.choice([2, 3, 4, 5]), n, seed)
        if seed % 2:
            graph.add_edges_from([rng.sample(range(n), 2) for _ in range(n // 2)])
        edges = sorted(map(tuple, map(sorted, graph.edges)))
        gap, end = rng.choice([" ", "\t", ", ", ","]), rng.choice(["\n", "\r\n", "\r"])
        for shape, text in adjacency_texts(graph, rng.randrange(2), gap):
            try:
                problem = read(text.replace("\n", end))
            except InputError as error:
                assert f"--read-as {shape}" in str(error) and ":" not in text, text
                problem, refusals = read(text, read_as=shape), refusals + 1
            assert (problem.n, problem.directed, problem.graph.edges) == (n, False, edges), text
    assert 0 < refusals < 30


def test_large_lists_and_matrices_are_known_too():
    ring = nx.circulant_graph(5000, [1, 7])
    ring.add_edge(0, 2500)
    lists = "".join(f"{' '.join(map(str, ring[v]))}\n" for v in range(5000))
    assert len(read(lists).graph.edges) == 10_001
    matrix = nx.to_numpy_array(nx.cycle_graph(260), dtype=int).tolist()
    for gap in ("", " "):
        assert len(read("\n".join(gap.join(map(str, row)) for row in matrix)).graph.edges) == 260


def test_a_file_of_lists_or_matrices_may_hold_several_graphs():
    triangle = "1: 2 3\n2: 1 3\n3: 1 2\n"
    for text in (
        f"{triangle}Girth: 3\n" * 2,
        "1[2 3] 2[1 3] 3[1 2]\n" * 2,
        "3 bc,ac,ab\n" * 2,
        "011\n101\n110\n\n" * 2,
    ):
        assert [len(problem.graph.edges) for problem in read_all(text)] == [3, 3]


def test_lists_and_matrices_keep_their_direction():
    ring = {("0", "1"), ("1", "2"), ("2", "0")}
    for text, shape in ("0: 1\n1: 2\n2: 0", "lists"), ("0 1 0\n0 0 1\n1 0 0", "matrix"):
        assert moves(read(text, directed=True)) == moves(read(text, read_as=shape)) == ring
        with pytest.raises(InputError, match=r"--directed|--read-as"):
            read(text)


def test_a_format_that_is_asked_for_must_fit():
    with pytest.raises(InputError, match="cannot be read as an adjacency matrix"):
        read(each("{u} {v} 4 4"), read_as="matrix")
    with pytest.raises(InputError, match="did you mean 'lists'"):
        read(each("{u} {v}"), read_as="list")


def test_a_last_loop_at_a_known_vertex_counts_as_an_edge():
    assert read("3\n4\n0 1\n1 2\n2 0\n0 0").n == 3


def test_digraph6():
    # The example of nauty's formats.txt.
    assert read("&DI?AO?").moves.tolist() == [[0, 2], [0, 4], [3, 1], [3, 4]]


def test_a_title_or_a_narrow_board_is_no_graph():
    for text in ("Easy\n....\n....", "1 4 7\n10 2 5\n8 11 3\n6 9 12", "1 .\n. .\n. 2"):
        assert read(text).board


@for_each("body", ["1 2\n2 3\n", "EDGE_DATA_FORMAT : ADJ_LIST\n"])
def test_a_missing_terminator_gives_a_warning(body):
    text = TSPLIB + body if body[0] == "1" else body + TSPLIB + "1 2 -1\n2 3 -1"
    with pytest.warns(InputWarning, match="may be cut short"):
        assert read(text).graph.edges == [(0, 1), (1, 2)]


def test_intervals_of_holes_and_given_moves():
    problem = read("size(4). forbidden(1,1..2;4,4). givenmove(1,3,2,1).")
    assert problem.n == 13
    assert [problem.squares[v] for v in problem.required_moves[0]] == [(0, 2), (1, 0)]


LAUGHS = '<!DOCTYPE g [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;&a;">]>\n'


@for_each(
    ("text", "cause"),
    [
        (each("{u} {v}") + "\n4", "line 7: an edge needs two"),
        (each("{u} {v}") + "\n4 1 2", "line 7 has 3 fields"),
        (each("{u} {v}") + "\n4 -> 2", "line 7: some edges have a direction"),
        (each("{u} {v}") + "\nthe end", "line 7: 'the' is no vertex"),
        (each("{u},{v}") + "\n#N/A,3", "line 7, column 1"),
        ("5 9\n" + each("{u} {v}"), "line 1: .*promises 9 edges"),
        ("4\n" + each("{u} {v}"), "line 5: '5' is not a vertex: the header says that there are 4"),
        ("4 3\n1 2\n2 3\n1 4", "line 1: '4 3' may be an edge"),
        ("# Nodes: 5 Edges: 9\n" + each("{u} {v}"), "line 1: .*promises 9 edges"),
        ("# undirected, from a directed graph\n" + each("{u} {v}"), "line 1: .*says both"),
        (each("{a} pp {b}"), "line 1: 'pp' is on every line"),
        (each("a {u} {v}"), "line 1: 'a' is on every line"),
        ("1 A\n2 B\n3 C\n#\n1 2\n2 3\n3 1", "TGF"),
        (graphml(EDGE).replace('target="4"', 'target="44"'), "'44' is not a node"),
        (each("{i} {u} {v}"), "line 1: the first column may number"),
        ("road,a,b\n" + each("{i},{u},{v}"), "line 2: the first column may number"),
        ("source,target\nb,c\n#a,b\nc,#a", "line 4: '#a' is no vertex"),
        ("town,village\n" + each("{a},{b}"), "line 1: .*a header"),
        (":Fa@x^\n;kgnn\n;kgnn", "line 2: incremental"),
        ("1: 2 3\n2: 3 1\n3: 1 4\n4: 2", "'2' has the neighbour '3', but not .*--directed"),
        ("1: 2 3\n2: 1 3\n3: 1 2 4", "cut short"),
        ("1: 2 3\n2: 1 3\n2: 1 3\n3: 1 2", "line 3: a second list"),
        ("1: 2 3\n2: 1 3\n3: 1 2(5)", "line 3"),
        (json.dumps(PAIRS, indent=1)[:-20], "cut short"),
        ("[[1, 2], [2, null]]", "'None' stands where a vertex should"),
        ('{"nodes": [1, 2], "edges": [[1, 3]]}', "'3' is not a node"),
        (graphml('<edge source="{u}" target="{v}" directed="maybe"/>'), "directed='maybe'"),
        ("digraph G {\na -> b\nb -> c\nc -> a\n}", "DOT"),
        ("IheA@GUAo\nIheA@GU", "line 2: .*cut short"),
        ("IheA@GUAo\nIheA@GUAo\nIhe1@GUAo", "line 3: .* is not graph6"),
        (graphml(EDGE)[:-30], "cut short.*line 13"),
        (LAUGHS + graphml(EDGE), "XML entities"),
        (graphml(EDGE).replace('"2"/>\n<e', '"2" directed="true"/>\n<e'), "some edges"),
        (graphml('<edge source="{u}"/>'), "an edge has no 'target'"),
        (graphml(EDGE).replace('"1"/>', '"1">\n<graph/></node>', 1), "ungroup"),
        (f"from,to\n{each('{a},{b}')}\n" * 2, "line 8: a second header"),
        ("1 2\n2 3\nedge(3,1).", "line 1"),
        ("edge(1,2).\narc(2,3).", "line 2: some edges"),
        ("edge(1,2).\nforbidden(2,3).", "line 2: a board has"),
        ("node(1..2).\nedge(1,3).", "line 2: '3' is not a node"),
        ("e(3).\nedge(1,2).", "line 1: .*promises 3"),
        ("edge(1,2).\nedge(X,Y) :- edge(Y,X).", "line 2"),
        ("edge(1,2).\nedge(2,", "line 2"),
        ("size(4).\ngivenmove(1,1,2,2).", "line 2: .*no move of the knight"),
        ("size(4). forbidden(1,1).\ngivenmove(1,1,2,3).", "line 2: .*forbidden"),
        ("p edge 3 2\ne 1 2\na 2 3", "line 3: some edges"),
        (TSPLIB + "1 2\n2", "line 5: .*cut short"),
    ],
)
def test_bad_graphs_are_refused_with_their_line(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


@for_each(
    "text",
    [
        "4000000000\n" + each("{u} {v}"),
        "4000000000 6\n" + each("{u} {v}"),
        "~~~~~~~~ABCDEFGH",
        ":~~~~~~~~AB",
        ":~~??O???AB",
        "node(1..4000000000). edge(1,2).",
        "edge(1..900000,1..900000).",
        "n(4000000000). edge(1,2).",
    ],
)
def test_a_huge_promise_allocates_nothing(text):
    tracemalloc.start()
    with pytest.raises(InputError, match=r"too large|cut short"):
        read(text)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2**22


def test_damaged_graphs_are_read_or_refused():
    rng = random.Random(0)
    pieces = [*' \n,;."()<>-#%:&~?9x²٣', "", "..", "->", "9" * 40]
    for text in [*UNDIRECTED, *DIRECTED, "IheA@GUAo\n:Fa@x^\n&DI?AO?"] * 8:
        for _ in range(rng.randint(1, 3)):
            at = rng.randint(0, len(text))
            text = text[:at] + rng.choice(pieces) + text[at + rng.choice([0, 1, 1, 20]) :]
        with suppress(InputError), warnings.catch_warnings(action="ignore"):
            assert all(p.graph.n == p.n > 0 for p in read_all(text))


DIAMOND = [(0, 1), (0, 2), (0, 3), (1, 2), (2, 3)]
DIMACS = "p edge 4 5\ne 1 2\ne 2 3\ne 3 4\ne 4 1\ne 1 3\n"
HEADER = "NAME : x\nTYPE : HCP\nDIMENSION : 4\nEDGE_DATA_FORMAT : EDGE_LIST\nEDGE_DATA_SECTION\n"
HCP = HEADER + "1 2\n2 3\n3 4\n4 1\n1 3\n-1\nEOF\n"
ADJACENCY = HEADER.replace("EDGE_LIST", "ADJ_LIST") + "1 2 3 4 -1\n2 3 -1\n3\n4 -1\n4 -1\n-1\n"


@for_each(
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
        HCP,
        HCP.lower().replace(" : ", ":"),
        HCP.replace("-1\n", ""),
        "Type of graph we drew\n" + HCP.replace("EOF\n", "").replace("2\n2", "2 2"),
        ADJACENCY,
        HCP.replace("-1\n", "") + "2 4\n-1\n",
        HCP + "Solved in 2 s\n2 4\n",
    ],
)
def test_the_same_graph_however_it_is_saved(text):
    problem = read(text)
    assert problem.graph.edges == DIAMOND
    assert problem.layout.numbers.tolist() == [1, 2, 3, 4]
    assert problem.closed == ("dimension" in text.lower())


def test_vertices_keep_numbers_that_count_from_zero():
    assert read("p 3 2\ne 0 1\ne 1 2").layout.numbers.tolist() == [0, 1, 2]


@for_each("keyword", ["FIXED_EDGES :", "FIXED_EDGES_SECTION"])
def test_fixed_edges_are_honoured(keyword):
    assert checked_count(read(HCP.replace("EOF", f"{keyword}\n2 1\n-1")), "backtracking") == 1
    assert checked_count(read(HCP.replace("EOF", f"{keyword}\n3 1\n-1")), "backtracking") == 0


@for_each(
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


@for_each(
    ("text", "cause"),
    [
        (DIMACS + "e 2 4", "promises 5 edges, and the file holds 6"),
        (DIMACS.replace("4 5", "4 10"), "promises 10 edges"),
        (DIMACS + "e 2 5", "line 7: '5' is not a vertex"),
        (DIMACS + "e 2", "line 7"),
        (DIMACS + "a 2 4 1", "line 7"),
        (DIMACS + DIMACS, "second header"),
        (DIMACS.replace("e 1 2", "e 0 2"), "'4' is not a vertex: .* count from 0"),
        (DIMACS.partition("\n")[2], "header"),
        ("p cnf 3 1\n1 2 0", "is not a graph"),
        ("p edge 0 0", "no vertices"),
        ("p edge -4 1\ne 1 2", "not a whole number"),
        (HCP + HCP, "a second graph"),
        (HEADER + "1 2\n2\n-1", "only one end"),
        (HEADER + "1 2\n-1\n2 3\n-1", "goes on after"),
        (HEADER + "1 2 1\n2 3 1\n-1", "line 6: an edge is two vertices"),
        (ADJACENCY.replace(" -1", "") + "EOF", "each adjacency list"),
        ("forbiden (1,1).\nsize(4).", "line 1"),
        (HEADER + "1 2\nl 3\n-1", "line 7"),
        (HCP.replace("HCP", "TSP"), "only TSPLIB's type HCP"),
        (HCP.replace("DIMENSION : 4", ""), "DIMENSION"),
        (HCP.replace("EOF", "FIXED_EDGES :\n2 4\n-1"), "fixed edge 2 4 is not an edge"),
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


@for_each("n", ["1000000000", "9" * 5000])
@for_each("text", ["p edge {} 1\ne 1 2", "size({}).", HCP.replace(": 4", ": {}")])
def test_a_huge_header_allocates_nothing(text, n):
    tracemalloc.start()
    with pytest.raises(InputError):
        read(text.format(n))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2**22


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


def read_or_refuse(data, hole):
    try:
        problem = read_all(data, hole=hole)[0]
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
    samples = [
        path.read_text() for path in sorted([*INPUTS.glob("boards/*"), *INPUTS.glob("kinds/*")])
    ]
    samples += [HCP, ADJACENCY, "", ",1,2\n1,.,\n2,,#", "+--+\n|..|\n+--+", "2 .\n1 .\n  a"]
    pieces = [*".#SE019 \n\n\t,;|-x%()²٣", "", "-1", "p ", "FIXED_EDGES\n", "9" * 40]
    for _ in range(600):
        text = rng.choice(samples)
        for _ in range(rng.randint(1, 5)):
            at = rng.randint(0, len(text))
            text = text[:at] + rng.choice(pieces) + text[at + rng.choice([0, 1, 1, 30]) :]
        read_or_refuse(text.encode(), rng.choice([None, None, "-", " ", "0", "#,"]))
