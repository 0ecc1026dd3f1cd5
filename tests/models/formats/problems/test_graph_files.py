"""Graphs as NetworkX, nauty, spreadsheets, editors and ASP instances have them."""

import random
import tracemalloc
import warnings
from contextlib import suppress

import networkx as nx
import pytest

from models.errors import InputError, InputWarning
from models.formats.loading import parse_problems
from models.formats.source import Source
from tests.oracle import board

PAIRS = [(1, 2), (2, 3), (3, 4), (4, 5), (5, 1), (1, 3)]
GRAPH = nx.Graph(PAIRS)
WEIGHTED = nx.Graph((u, v, {"weight": u + 0.5, "colour": "red"}) for u, v in PAIRS)
TSPLIB = "TYPE : HCP\nDIMENSION : 5\nEDGE_DATA_SECTION\n"


def read(text, name="file", **options):
    (problem,) = parse_problems(Source(text, name, **options))
    return problem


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
    "id;a;b\n" + each("{i};{u};{v}"),
    "Weight,Target,Source,Type\n" + each("1,{v},{u},Undirected"),
    "\n".join(nx.generate_graphml(WEIGHTED)),
    graphml(EDGE),
    graphml('<edge source="{u}" target="{v}" directed="false"/>', "directed"),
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
pytestmark = pytest.mark.filterwarnings("error::models.errors.InputWarning")


@pytest.mark.parametrize("text", UNDIRECTED, ids=range(len(UNDIRECTED)))
def test_the_same_graph_and_with_the_flag_the_same_arcs(text):
    problem = read(text)
    assert (problem.n, moves(problem)) == (5, ARCS | {arc[::-1] for arc in ARCS})
    assert read(text, directed=True).directed


@pytest.mark.parametrize("text", DIRECTED, ids=range(len(DIRECTED)))
def test_direction_is_kept(text):
    assert moves(read(text)) == moves(read(text, directed=True)) == ARCS


@pytest.mark.parametrize(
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


@pytest.mark.parametrize(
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


@pytest.mark.parametrize("write", [nx.to_graph6_bytes, nx.to_sparse6_bytes])
@pytest.mark.parametrize("header", [False, True])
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


def test_a_last_loop_at_a_known_vertex_counts_as_an_edge():
    assert read("3\n4\n0 1\n1 2\n2 0\n0 0").n == 3


def test_digraph6():
    # The example of nauty's formats.txt.
    assert read("&DI?AO?").moves.tolist() == [[0, 2], [0, 4], [3, 1], [3, 4]]


def test_a_title_or_a_narrow_board_is_no_graph():
    for text in ("Easy\n....\n....", "1 4 7\n10 2 5\n8 11 3\n6 9 12", "1 .\n. .\n. 2"):
        assert read(text).board


@pytest.mark.parametrize("body", ["1 2\n2 3\n", "EDGE_DATA_FORMAT : ADJ_LIST\n"])
def test_a_missing_terminator_gives_a_warning(body):
    text = TSPLIB + body if body[0] == "1" else body + TSPLIB + "1 2 -1\n2 3 -1"
    with pytest.warns(InputWarning, match="may be cut short"):
        assert read(text).graph.edges == [(0, 1), (1, 2)]


def test_intervals_of_holes_and_given_moves():
    problem = read("size(4). forbidden(1,1..2;4,4). givenmove(1,3,2,1).")
    assert problem.n == 13
    assert [problem.squares[v] for v in problem.required_moves[0]] == [(0, 2), (1, 0)]


LAUGHS = '<!DOCTYPE g [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;&a;">]>\n'


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (each("{u} {v}") + "\n4", "line 7: an edge needs two"),
        (each("{u} {v}") + "\n4 1 2", "line 7 has 3 fields"),
        (each("{u} {v}") + "\n4 -> 2", "line 7: some edges have a direction"),
        (each("{u} {v}") + "\nthe end", "line 7: 'the end' is not an edge"),
        (each("{u},{v}") + "\n#N/A,3", "line 7, column 1"),
        ("5 9\n" + each("{u} {v}"), "line 1: .*promises 9 edges"),
        ("4\n" + each("{u} {v}"), "line 1: it says 4 vertices"),
        ("4 3\n1 2\n2 3\n1 4", "line 1: '4 3' may be an edge"),
        ("# Nodes: 5 Edges: 9\n" + each("{u} {v}"), "line 1: .*promises 9 edges"),
        ("# undirected, from a directed graph\n" + each("{u} {v}"), "line 1: .*says both"),
        (each("{a} pp {b}"), "line 1: 'pp' is on every line"),
        (each("a {u} {v}"), "line 1: 'a' is on every line"),
        ("1 A\n2 B\n3 C\n#\n1 2\n2 3\n3 1", "TGF"),
        (graphml(EDGE).replace('target="4"', 'target="44"'), "line 10: '44' is not a node"),
        (each("{i} {u} {v}"), "line 1: the first column may number"),
        ("road,a,b\n" + each("{i},{u},{v}"), "line 2: the first column may number"),
        ("source,target\nb,c\n#a,b\nc,#a", "line 3 may be a comment"),
        ("town,village\n" + each("{a},{b}"), "line 1: .*a header"),
        (":Fa@x^\n;kgnn\n;kgnn", "line 2: incremental"),
        ("\n".join(f"{v} {(v + 1) % 5} {(v - 1) % 5}" for v in range(5)), "adjacency lists"),
        ("digraph G {\na -> b\nb -> c\nc -> a\n}", "DOT"),
        ("IheA@GUAo\nIheA@GU", "line 2: .*cut short"),
        ("IheA@GUAo\nIheA@GUAo\nIhe1@GUAo", "line 3: .* is not graph6"),
        (graphml(EDGE)[:-30], "cut short.*line 13"),
        (LAUGHS + graphml(EDGE), "line 1: XML entities"),
        (graphml(EDGE).replace('"2"/>\n<e', '"2" directed="true"/>\n<e'), "line 8: some edges"),
        (graphml('<edge source="{u}"/>'), "line 8: an edge needs"),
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
    ids=lambda value: value[:25],
)
def test_bad_graphs_are_refused_with_their_line(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


@pytest.mark.parametrize(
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
    assert peak < 2**20


def test_damaged_graphs_are_read_or_refused():
    rng = random.Random(0)
    pieces = [*' \n,;."()<>-#%:&~?9x²٣', "", "..", "->", "9" * 40]
    for text in [*UNDIRECTED, *DIRECTED, "IheA@GUAo\n:Fa@x^\n&DI?AO?"] * 8:
        for _ in range(rng.randint(1, 3)):
            at = rng.randint(0, len(text))
            text = text[:at] + rng.choice(pieces) + text[at + rng.choice([0, 1, 1, 20]) :]
        with suppress(InputError), warnings.catch_warnings(action="ignore"):
            assert all(p.graph.n == p.n > 0 for p in parse_problems(Source(text, "file")))
