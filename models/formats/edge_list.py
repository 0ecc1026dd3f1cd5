"""Edge lists: two vertices to a line, by number or by name. Weights and other data are dropped.

Titles, the sizes and a header may come first. Arrows, Gephi's column of types, or a title or
comment that says "directed" make the edges arcs.
"""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice, pairwise

from models.errors import InputError
from models.formats.cells import counts_up, refuse_error_values
from models.formats.source import GraphBuilder, Source
from models.formats.text_files import numbered_lines, numbered_matches, quoted
from models.problem.problem import Problem

_SAMPLE = 200
_TOP = 10  # the rows in which a header may stand
_ARROW = "->"
_ENDING = r"(?:[ _]?(?:node|vertex))?(?:[ _]?id)?"
_TAIL = rf":?(?:source|from|src|tail|start|origin|(?:node|vertex)[ _]?[1a]){_ENDING}|u|i"
_HEAD = rf":?(?:target|to|dst|dest|destination|head|end|(?:node|vertex)[ _]?[2b]){_ENDING}|v|j"

# Comments, Excel's line about the separator, and Markdown's fences and rules.
_REMARK = re.compile(r"^ *(?:[#%]|//).*|^sep=.$|^```.*|^\|[-:| ]+$", re.M)
# A comment after an edge, or NetworkX's dictionary of data.
_AFTER_EDGE = re.compile(r"""[ \t][#%](?: [^,;"\n]*)?$|[ \t,;]\{(?:['"].*)?\}$""", re.M)
_PAIR = re.compile(r"^ *\[?[(\[]([^()\[\]\n]*)[)\]],?\]? *$", re.M)
_TUPLE = re.compile(r"(?:^|(?<=[ \t,;>]))\(\d+(?:, ?\d+)+\)", re.M)
_LINK = re.compile(r"\s*(-+>|→|--|\s-\s|(?<=\d)-(?=\d+$))\s*")
_WORD = re.compile(r""""[^"]*"|'[^']*'|\S+""")
_PLAIN = re.compile(r" *\w[\w. \t]*")
_DIRECTED = re.compile(r"\b(?:directed|digraph|asym)\b", re.I)
_UNDIRECTED = re.compile(r"\b(?:un|no[nt])[- ]?directed|directed\W+(?:false|no|0)\b(?! \w)", re.I)
_SNAP_SIZES = re.compile(r"^# Nodes: \d+ Edges: (\d{1,30})$", re.M)
_END_MARK = re.compile(r"\n *(-1|0(?=[ \t,]+0))(?:[ \t,]+\1)?\s*\Z")
_EDGE_ID = re.compile(r"(?:edge)?[ _]?(?:id|index|no|nr)?", re.I)
_YES = ("directed", "true", "yes")
_HAS_DATA = re.compile(r"\w+ \w+ \{(?:'.*)?\}$", re.M)  # as NetworkX writes an edge
_OTHER_FORMAT = re.compile(
    r"^ *(?:(?:strict )?(?:di)?graph\b[\w \"]*\s*[{\[]$|\*vertices|%%MatrixMarket|<gexf)"
    r"|\A1 .*\n2 .*\n(?:\d.*\n)*#\n",
    re.I | re.M,
)


def read(source: Source) -> list[Problem]:
    text = unicodedata.normalize("NFC", source.text)  # an accent can be written in two ways
    if _OTHER_FORMAT.search(text, 0, 2000):
        raise InputError("DOT, GML, GEXF, TGF, Pajek and Matrix Market are not read: use GraphML")
    start = text[: 2**16].rpartition("\n")[0] if len(text) > 2**16 else text
    sample = list(islice(_rows_of(start), _SAMPLE))
    rows = [fields for _, fields in sample]
    if not rows or not (source.read_as or _HAS_DATA.match(text) or is_edge_list(rows)):
        return []
    refuse_error_values(text, remarks_pass=False)
    top = _first_edge(rows)
    if top == len(rows):
        return []
    header = rows[top - 1] if top and not _is_number(rows[top - 1][-1]) else []
    line, first = sample[top]
    tail, head = _columns(header, line, rows[top:], asked=bool(source.read_as))
    others = set(range(len(header))) - {tail, head}
    types = [at for at in others if header[at].lower() in ("type", "directed")]
    lines = enumerate(text[: 2**16].split("\n"), 1)
    remarks = [each if at < line or each.startswith(("#", "%", "//")) else "" for at, each in lines]
    if types:
        remarks[sample[top - 1][0] - 1] = ""  # a column may be called "directed"
    graph = GraphBuilder(source.directed or _says_directed(remarks))
    usual = rows[top : top + 2][-1]

    def add(line: int, fields: list[str]) -> None:
        if len(fields) <= max(tail, head) or not (fields[tail] and fields[head]):
            raise InputError(f"line {line}: an edge needs two vertices: is the file cut short?")
        if fields == header:
            raise InputError(f"line {line}: a second header; keep one graph in each file")
        if len(fields) != len(usual) and not (len(header) > 2 or _may_differ(usual, fields)):
            raise InputError(
                f"line {line} has {len(fields)} fields, and other lines have {len(usual)}: "
                "give each edge a line of its own, or say --read-as lists for adjacency lists"
            )
        is_arc = fields[-1] == _ARROW
        for at in types:
            is_arc = is_arc or "".join(fields[at : at + 1]).lower() in _YES
        graph.add(line, fields[tail], fields[head], is_arc)

    for edge in islice(_rows_of(_without_end_mark(text)), top + 1, None):
        add(*edge)
    sizes = [(at, word) for at, row in sample[:top] if _are_whole(row) for word in row]
    if not sizes and not _end_columns(header) and _are_sizes(line, first, graph):
        sizes = [(line, word) for word in first]
    else:
        add(line, first)
    _refuse_odd_vertices(graph, text)
    # A lone number that counts the lines, and is too large for the vertices, counts the edges.
    m = len(graph.ends) // 2
    if not (len(sizes) == 1 and sizes[0][1] == str(m) and m > len(graph.index)):
        graph.vertex_counts = sizes[:1]
    snap = [(at, found[1]) for at, found in numbered_matches(_SNAP_SIZES, "\n".join(remarks))]
    graph.edge_counts = sizes[1:][-1:] + snap
    return [Problem(source.name, graph.build())]


def _without_end_mark(text: str) -> str:
    """A last line `-1`, `-1 -1` or `0 0` would add a vertex that no tour can reach."""
    mark = _END_MARK.search(text, max(len(text) - 1000, 0))
    is_new = mark and not re.search(rf"(?<![\w.-]){mark[1]}(?![\w.])", text[: mark.start()])
    return text[: mark.start()] if mark and is_new else text


def _refuse_odd_vertices(graph: GraphBuilder, text: str) -> None:
    """Among numbers, a lone word is a remark. A name such as #a would lose edges as comments."""
    odd = r":$|\n|^(?:[#%]|//)" if _REMARK.search(text) else r":$|\n"
    words = [name for name in graph.index if not (name.isdecimal() or _is_number(name))]
    is_remark = len(words) < 3 < len(graph.index)
    for name in words:
        at = graph.index[name]
        if re.search(odd, name) or (is_remark and graph.ends.count(at) == 1):
            raise InputError(
                f"line {graph.first_lines[at]}: {quoted(name)} is no vertex: "
                "is this a comment or a list, or is a quote left open?"
            )


def _says_directed(lines: list[str]) -> bool:
    says = [n for n, line in enumerate(lines, 1) if _DIRECTED.search(_UNDIRECTED.sub("", line))]
    if says and any(map(_UNDIRECTED.search, lines)):
        raise InputError(
            f"line {says[0]}: the file says both directed and undirected: "
            "give --directed, or remove the word"
        )
    return bool(says)


def _are_whole(fields: list[str]) -> bool:
    return all(map(str.isdecimal, fields))


def _may_differ(*rows: list[str]) -> bool:
    """A weight such as 0.5 may be left out, but any other field could be one more vertex."""
    others = set(max(rows, key=len)[2:]) - {_ARROW}
    return all(_is_number(field) and not field.isdecimal() for field in others)


def _are_sizes(line: int, first: list[str], graph: GraphBuilder) -> bool:
    """Whether the line above the graph's edges holds its sizes, and not one more edge."""
    names, edges = list(graph.index), len(graph.ends) // 2
    known = sum(word in graph.index for word in first[:2])
    if len(first) == 2 and _are_whole(first):
        n, m = (int(word[:30]) for word in first)
        is_numbered = _are_whole(names)
        largest = max((int(v[:30]) for v in names), default=0) if is_numbered else len(names)
        if not edges or largest > n or not (edges in (m, 2 * m) or m >= n or not is_numbered):
            return False
        if known < 2 or m == n:
            return True
        what = "the numbers of vertices and edges: write 'p edge' before the sizes"
    elif known or len(names) < 3 or _is_number(first[0]):
        return False
    else:
        what = "a header: call the columns source and target"
    raise InputError(
        f"line {line}: {quoted(' '.join(first))} may be an edge, or {what}, or move the edge down"
    )


def _rows_of(text: str) -> Iterator[tuple[int, list[str]]]:
    """Each line that has fields, with its number. An arrow becomes a last field, _ARROW."""
    text = _AFTER_EDGE.sub("", _REMARK.sub("", text))
    if "(" in text or "[" in text:
        text = _PAIR.sub(lambda pair: pair[1].replace("'", '"'), text)
        text = _TUPLE.sub(r'"\g<0>"', text)
    samples = {mark: list(islice(_split(text[: 2**16], mark), _SAMPLE)) for mark in "\t;,| "}
    separator = max(samples, key=lambda mark: _fit(mark, [row for _, row in samples[mark]]))
    used = {at for _, fields in samples[separator] for at, field in enumerate(fields) if field}
    unused = set(range(max(used, default=0))) - used  # a spreadsheet's empty columns
    for number, fields in _split(text, separator):
        yield number, [f for at, f in enumerate(fields) if at not in unused] if unused else fields


def _fit(separator: str, rows: list[list[str]]) -> tuple[bool, bool, int, int]:
    """A file has one separator: that of its header, or else the one that parts most lines."""
    # In `1 2 0,5` and in `(0, 0) (0, 1)`, the comma parts no fields.
    parted = sum(len(row) > 1 and not re.match(r'\d+ +\d+ |\(.*\) +"', row[0]) for row in rows)
    parts_most = 2 * parted > len(rows)
    vertices = {field for row in rows for field in row[:2]}
    has_header = any(map(_end_columns, rows[:_TOP]))
    return parts_most and separator != " ", has_header, parted, -len(vertices)


def _split(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    if separator == " ":
        for number, line in numbered_lines(text):
            if _PLAIN.fullmatch(line):
                yield number, line.split()
                continue
            link = _LINK.search(re.sub(r'"[^"]*"', "x", line))
            line = (_LINK.sub(" ", line, 1) if link else line).rstrip(";, \t")
            if words := [word.strip("\"'") for word in _WORD.findall(line)]:
                yield number, [*words, _ARROW] if link and link[1][-1] in ">→" else words
        return
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            fields = [cell.strip() for cell in cells]
            while fields and not fields[-1]:
                fields.pop()
            if fields:
                yield reader.line_num, fields
    except csv.Error as error:
        raise InputError(f"line {reader.line_num}: the CSV is damaged: {error}") from None


def _is_number(field: str) -> bool:
    return re.fullmatch(r"[-+]?\d+(?:[.,]\d*)?(?:[eE][-+]?\d+)?", field) is not None


def _end_columns(header: list[str]) -> tuple[int, int] | None:
    """Where a header names the two ends, or None if the row is no such header."""
    if header in (["", "V1", "V2"], ["", "X1", "X2"]):  # as R writes a matrix
        return 1, 2
    tails, heads = (
        [place for place, name in enumerate(header) if re.fullmatch(pattern, name, re.I)]
        for pattern in (_TAIL, _HEAD)
    )
    return (tails[0], heads[0]) if tails and heads else None


def is_edge_list(rows: list[list[str]]) -> bool:
    """A drawing may be narrow too, but its steps all differ, and its other cells are all alike."""
    if any(
        _end_columns(row) and 1 < len(after) <= len(row) for row, after in pairwise(rows[:_TOP])
    ):
        return True
    if not rows or any("." in row or "_" in row for row in rows) or rows.count(["0", "0"]) > 1:
        return False
    width, lines = Counter(map(len, rows)).most_common(1)[0]
    pairs = [row[:2] for row in rows if len(row) > 1 and row[0] != row[1]]
    edges = {(u, v) for u, v in pairs if re.search(r"\w", u) and re.search(r"\w", v)}
    vertices = len({*chain(*edges)})
    if width > 2:
        cells = [cell for row in rows if len(row) == width for cell in row]
        clues = [cell for cell in cells if cell.strip("0")]
        # In a puzzle only 0 comes again and again, even where a clue is given twice.
        is_puzzle = len(clues) < len(cells) - 1 and len(clues) - len(set(clues)) <= lines // 3
        is_grid = len(set(cells)) == len(cells) or is_puzzle or lines <= width > 3
        if is_grid or 4 * len(edges) <= 3 * lines:
            return False
    recurs = (
        vertices < 2 * len(edges)
        or len(rows) == _SAMPLE
        or (width > 2 and all(map(_is_number, cells)))
    )
    return vertices > 2 and recurs and 2 * min(lines, len(edges)) >= len(rows)


def _first_edge(rows: list[list[str]]) -> int:
    """How many rows are surely titles, sizes or a header."""
    width = Counter(map(len, rows)).most_common(1)[0][0]
    uses = Counter(field for row in rows for field in row[:2])
    in_edges = {field for row in rows if not _end_columns(row) for field in row[:2]}
    numbers = Counter(at for row in rows for at, field in enumerate(row) if _is_number(field))
    for place, row in enumerate(rows[:_TOP]):
        if _end_columns(row) and in_edges.isdisjoint(row[:2]):
            return place + 1
        if len(row) > 1 and all(uses[field] > 1 for field in row[:2]):
            break  # an edge, and no title
    for place, row in enumerate(rows):
        is_new = all(uses[field] == 1 for field in row[:2])
        has_words = any(
            2 * numbers[at] > len(rows) and not _is_number(field) for at, field in enumerate(row)
        )
        is_sizes = len(row) < min(width, 3) and all(map(str.isdecimal, row))
        if not (is_sizes or len(row) < 2 or (is_new and (has_words or len(row) != width))):
            return place
    return len(rows)


def _columns(header: list[str], line: int, rows: list[list[str]], asked: bool) -> tuple[int, int]:
    """Those of the two ends. `line` is that of the first row."""
    columns = list(zip(*rows, strict=False))
    has_numbers = all(field.isdecimal() and len(field) < 10 for field in columns[0])
    counts = has_numbers and len(columns) > 2 and counts_up([*map(int, columns[0])])
    if counts and len(header) == len(columns) - 1:
        header = ["", *header]  # pandas and R print no name above the index
    if named := _end_columns(header):
        return named
    if len(header) > 2 and _EDGE_ID.fullmatch(header[0]):
        return 1, 2
    if asked or len(columns) < 3:
        return 0, 1
    tag, vertices = sorted(map(set, columns[:2]), key=len)
    # As in `a 1 2`, or in Cytoscape's `x pp y`.
    if len(tag) == 1 and not _is_number(word := min(tag)) and vertices & set(columns[2]):
        doubt = f"{quoted(word)} is on every line, so it may be no vertex"
    elif counts and len(set(columns[1])) < len(rows):
        doubt = "the first column may number the edges"
    else:
        return 0, 1
    raise InputError(
        f"line {line}: {doubt}: give two columns the headers source and target, or say --read-as "
        "edges if the first two are the ends, or --read-as lists for adjacency lists"
    )
