"""Answer set programming: an instance's facts, and the atoms of clingo's answers.

A board is `size`, `forbidden` and `givenmove`, counted from 1, as in the ASP competition. A graph
is `edge` or `arc`. Any other fact could change the problem, so it is refused. An answer has the
moves in any order: `move(1,1,2,3)` on a board, `hc(1,2)` in a graph.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, groupby, product
from typing import Any

import numpy as np

from models.errors import InputError
from models.formats.source import GraphBuilder, Source
from models.formats.text_files import errors_in, json_at, numbered_lines, numbered_matches, quoted
from models.formats.written import LARGEST, Reading, Written, tour_spans
from models.problem.graph import MAX_VERTICES
from models.problem.layouts import Board, check_board_size
from models.problem.problem import Problem

_Term = int | str

_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_PLAIN = rf'{_STRING}|[^()"]++'
# A name and its arguments, in which brackets may nest twice more.
_ATOM = re.compile(rf"\b([a-z_]\w*+)[ \t]*+\(((?:{_PLAIN}|\((?:{_PLAIN}|\([^()]*+\))*+\))*+)\)")

_COMMENT = re.compile(rf"({_STRING})|%\*.*?(?:\*%|\Z)|%[^\n]*", re.S)
_NUMBERS = re.compile(r" ?-?\d{1,18}(?:, ?-?\d{1,18})* ?")
_NAME = re.compile(rf"_*[a-z][\w']*(?:\([\w,() -]*\))?|{_STRING}")


def _without_comments(text: str) -> str:
    """Lines keep their numbers."""
    return _COMMENT.sub(lambda found: found[1] or "\n" * found[0].count("\n"), text)


def _argument_lists(text: str, constants: Mapping[str, _Term]) -> list[tuple[_Term, ...]]:
    """What stands between an atom's brackets. A pool or an interval gives several lists."""
    if _NUMBERS.fullmatch(text):
        return [tuple(map(int, text.split(",")))]
    lists: list[tuple[_Term, ...]] = []
    for choice in _split(text, ";"):
        terms = [_values(term.strip(), constants) for term in _split(choice, ",")]
        if len(lists) + math.prod(map(len, terms)) > MAX_VERTICES:
            raise InputError(f"{quoted(text)} is too large: the limit is {MAX_VERTICES:,} facts")
        lists += product(*terms)
    return lists


def _split(text: str, separator: str) -> list[str]:
    """Not within brackets or strings."""
    parts, depth = [""], 0
    for token in re.findall(rf'{_STRING}|[^(),;"]+|.', text):
        depth += (token == "(") - (token == ")")
        if token == separator and not depth:
            parts.append("")
        else:
            parts[-1] += token
    return parts


def _values(term: str, constants: Mapping[str, _Term]) -> Sequence[_Term]:
    if term.startswith("(") and term.endswith(")"):
        lists = _argument_lists(term[1:-1], constants)
        return [each[0] if len(each) == 1 else f"({','.join(map(str, each))})" for each in lists]
    if _NAME.fullmatch(term):
        return [constants.get(term, term)]
    first, dots, last = term.partition("..")
    return range(_sum(first, constants), _sum(last if dots else first, constants) + 1)


def _sum(term: str, constants: Mapping[str, _Term]) -> int:
    """Such as `8` or `n-1`."""
    known = re.sub(r"[a-z]\w*", lambda name: str(constants.get(name[0], "?")), term).strip()
    if not re.fullmatch(r"-?\d{1,17}(?:\s*[-+]\s*\d{1,17}){0,8}", known):
        raise InputError(f"{quoted(term)} is not a number, a name, an interval or a pool")
    return sum(map(int, re.findall(r"-?\d+", "".join(known.split()))))


# Instances. What a fact says: the predicates that say it, and how many arguments they may have.
_KINDS = {
    "size": ("size n order nodes vertices num_nodes num_vertices numnodes", (1, 2)),
    "forbidden": ("forbidden", (2,)),
    "givenmove": ("givenmove", (4,)),
    "edge": ("edge", (2, 3)),
    "arc": ("arc", (2, 3)),
    "node": ("node vtx vertex", (1,)),
    "edges": ("e m edges arcs num_edges num_arcs numedges", (1,)),
    "start": ("start bound", (1,)),
    "cost": ("cost weight edgewt", (3,)),
}
_KIND_OF = {name: kind for kind, (names, _) in _KINDS.items() for name in names.split()}
_ON_BOARDS = {"size", "forbidden", "givenmove"}

_SIGNATURE = re.compile(
    r"\b(?:size|forbidden|givenmove|edge|arc)\s*\([^\n]{1,80}?\)\s*(?:\.|$)", re.I | re.M
)
_STATEMENT = re.compile(
    rf"{_ATOM.pattern}[ \t]*+\.?|#const\s+(\w+)\s*=([^.\n]+)\.|#(?:show|defined)[^.\n]*\.?|\S.*",
    re.I,
)

# The facts of each kind: a line, and the arguments.
_Facts = defaultdict[str, list[tuple[int, tuple[Any, ...]]]]


def read(source: Source) -> list[Problem]:
    # The pattern is slow to pass over a large drawing, which has no brackets.
    if "(" not in source.text or not _SIGNATURE.search(source.text):
        return []
    facts: _Facts = defaultdict(list)
    for count, (line, kind, arguments) in enumerate(_facts(_without_comments(source.text))):
        if count > 2 * MAX_VERTICES:
            raise InputError(f"line {line}: too many facts: the limit is {2 * MAX_VERTICES:,}")
        facts[kind].append((line, arguments))
    is_graph = "edge" in facts or "arc" in facts
    others = {"forbidden", "givenmove"} if is_graph else facts.keys() - _ON_BOARDS
    if strays := [facts[kind][0][0] for kind in others if kind in facts]:
        raise InputError(
            f"line {min(strays)}: a board has size, forbidden and givenmove, and a graph has "
            "edge or arc; this fact does not fit the others"
        )
    return [_graph(facts, source) if is_graph else _board(facts, source)]


def _facts(text: str) -> Iterator[tuple[int, str, tuple[_Term, ...]]]:
    """A title may come first."""
    named = re.findall(r"#const\s+(\w+)\s*=\s*(-?\d{1,17})\s*\.", text)
    constants = {name: int(value) for name, value in named}
    begun = False
    for line, statement in numbered_matches(_STATEMENT, text):
        kind = _KIND_OF.get((statement[1] or "").lower())
        if kind is None:
            is_code = re.search(r"\w\(|\d\)\.|:-|^#const|^(?:e )?\d+[ ,\t]+\d+$", statement[0])
            is_title = not (begun or is_code or _SIGNATURE.search(statement[0]))
            is_directive = statement[0].startswith(("#show", "#defined"))
            if is_title or is_directive or statement[3] in constants:
                continue
            raise InputError(
                f"line {line}: {quoted(statement[0])} is not a fact such as size(8). "
                "forbidden(1,2). givenmove(1,1,2,3). node(1..5). edge(1,2). or arc(1,2)."
            )
        begun = True
        with errors_in(f"line {line}"):
            lists = _argument_lists(statement[2], constants)
        counts = _KINDS[kind][1]
        for arguments in lists:
            has_names = kind in _ON_BOARDS | {"edges"} and str in map(type, arguments)
            if has_names or len(arguments) not in counts:
                needed = "numbers" if has_names else f"{' or '.join(map(str, counts))} arguments"
                raise InputError(f"line {line}: {quoted(statement[0])} needs {needed}")
            yield line, kind, arguments


def _board(facts: _Facts, source: Source) -> Problem:
    sizes = {(sides[0], sides[-1]) for _, sides in facts["size"]}
    if len(sizes) != 1:
        raise InputError(f"one fact size(N) is needed, and there are {len(sizes) or 'none'}")
    rows, columns = sizes.pop()
    check_board_size(rows, columns)

    def square(line: int, row: int, column: int) -> tuple[int, int]:
        if not (1 <= row <= rows and 1 <= column <= columns):
            raise InputError(
                f"line {line}: {row},{column} is off the {rows}x{columns} board; "
                "these facts count from 1"
            )
        return row - 1, column - 1

    is_square = np.ones((rows, columns), dtype=bool)
    for line, hole in facts["forbidden"]:
        is_square[square(line, *hole)] = False
    board = Board.of_squares(is_square, source.piece)
    vertex_at, moves = board.vertex_grid(), []
    for line, move in facts["givenmove"]:
        tail, head = (int(vertex_at[square(line, *end)]) for end in (move[:2], move[2:]))
        if min(tail, head) < 0:
            raise InputError(f"line {line}: the given move has a forbidden square")
        if (move[2] - move[0], move[3] - move[1]) not in source.piece.moves:
            raise InputError(f"line {line}: the given move is no move of the {source.piece.name}")
        moves.append((tail, head))
    return Problem(source.name, board, required_moves=tuple(dict.fromkeys(moves)))


def _graph(facts: _Facts, source: Source) -> Problem:
    edges = [(line, ends[:2], kind) for kind in ("edge", "arc") for line, ends in facts[kind]]
    terms = {str(v) for kind in ("edge", "arc", "node") for _, ends in facts[kind] for v in ends}
    # a and "a" are two terms, and keep their quotes only if both are there.
    quotes = '"' if len({term.strip('"') for term in terms}) == len(terms) else ""
    builder = GraphBuilder(source.directed, (str(v).strip(quotes) for _, (v,) in facts["node"]))
    for line, (tail, head), kind in edges:
        builder.add(line, str(tail).strip(quotes), str(head).strip(quotes), kind == "arc")
    builder.vertex_counts = [(line, str(size[0])) for line, size in facts["size"]]
    builder.edge_counts = [(line, str(count)) for line, (count,) in facts["edges"]]
    graph = builder.build(all_differ=True)
    for line, _ in facts["start"][1:]:
        raise InputError(f"line {line}: a second start")
    start = next((graph.parse_vertex(str(vertex)) for _, (vertex,) in facts["start"]), None)
    return Problem(source.name, graph, start=start)


# Answers: clingo's output as text or JSON, or bare facts


_ANSWER = re.compile(r'\n(?:Answer: ?\d+.*|ANSWER)\n|"Value": ?(?=\[)')
_MAY_HOLD_ATOMS = re.compile(r'\((?<=\w\()[-\w("]')
# An instance's facts are often shown beside the answer, and these name no moves.
_INSTANCE = {"edge", "arc", "givenmove", "jump", "knightmove", "valid", "other"}
_NO_MOVES = {"step", "pos", "position", "at", "order", "visit", "time", "reach", "reached", "size"}
_MOVES = {"move", "hc", "cycle", "in", "tour", "path", "next", "succ", "hamilton"}

# The line and the two ends of each move.
_Moves = list[tuple[int, tuple[int, ...], tuple[int, ...]]]


def read_tours(text: str, reading: Reading) -> tuple[list[Written], str]:
    if "Solving..." in text and "UNSATISFIABLE" in text and not _ANSWER.search(text):
        raise InputError("clingo says UNSATISFIABLE, so there is no tour to check")
    if not _MAY_HOLD_ATOMS.search(text, 0, 2**20):
        return [], text
    if answers := [_moves_in(lines, reading) for lines in _answers(text)]:
        name = _predicate(answers)
        if not name:
            return [], text
        for number, moves in enumerate(answers, 1):
            if name not in moves:
                raise InputError(f"answer {number} has no {quoted(name)} atoms: is it cut short?")
        return [_written(moves[name], reading) for moves in answers], ""
    lines = [(n, line) for n, line in numbered_lines(_without_comments(text)) if _is_facts(line)]
    moves = _moves_in(lines, reading)
    name = _predicate([moves])
    if len(moves[name]) < 2:
        return [], text
    taken = dict(lines)
    rest = "\n".join("" if n in taken else line for n, line in enumerate(text.split("\n"), 1))
    return [_written(tour, reading) for tour in _apart(moves[name])], rest


def _answers(text: str) -> Iterator[list[tuple[int, str]]]:
    """The lines of each of clingo's answers."""
    text = f"\n{text}"
    for line, mark in numbered_matches(_ANSWER, text):
        if mark[0].startswith('"'):
            yield [(line - 1, " ".join(map(str, json_at(text, mark.end(), line - 1))))]
            continue
        # A terminal may have wrapped the answer.
        lines = re.compile(r"(?:(?!Answer:).*\(.*\n?)*").match(text, mark.end())
        numbered = list(enumerate((lines[0] if lines else "").splitlines(), line + 1))
        for number, atoms in numbered:
            if atoms.count("(") > atoms.count(")"):
                raise InputError(f"line {number}: the answer is cut short in an atom")
        yield numbered


def _is_facts(line: str) -> bool:
    """A call in a program's source looks like an atom too, but seldom stands alone."""
    rest, atoms = _ATOM.subn("", line)
    return atoms > 4 or (atoms > 0 and not rest.strip(" \t.,{}[]\"'"))


def _moves_in(lines: list[tuple[int, str]], reading: Reading) -> defaultdict[str, _Moves]:
    moves: defaultdict[str, _Moves] = defaultdict(list)
    graph = reading.graph
    size = max(len(graph.shape), 1) if graph else 2
    for number, line in lines:
        for name, inside in _ATOM.findall(line):
            words = re.sub(r"[a-z]*\(|\)", "", inside).split(",")
            ends = []
            if graph and graph.names:
                ends = [graph.number_called(term.strip()) for term in _split(inside, ",")]
            elif all(re.fullmatch(r" *-?\d{1,30} *", word) for word in words):
                ends = [max(-LARGEST, min(int(word), LARGEST)) for word in words]
            if len(ends) == 2 * size and name not in _NO_MOVES:
                moves[name].append((number, tuple(ends[:size]), tuple(ends[size:])))
    return moves


def _predicate(answers: list[defaultdict[str, _Moves]]) -> str:
    """The one that holds the tour, or none."""
    names = {name for moves in answers for name in moves}
    names = names - _INSTANCE or names
    # Without #show, the moves that are possible stand beside those that are made.
    atoms = (pair for moves in answers for pair in moves.items())
    possible = {name for name, moves in atoms if len(moves) > 2 * len({m[1] for m in moves})}
    names = names - possible or names
    names = names & _MOVES or names
    if len(names) > 1:
        listed = " and ".join(map(quoted, sorted(names)))
        raise InputError(f"{listed} could each be the tour's moves: #show only one of them")
    return names.pop() if names else ""


def _written(moves: _Moves, reading: Reading) -> Written:
    ends = np.array([end for _, *move in moves for end in move], dtype=np.int32)
    if reading.graph and (shape := reading.graph.shape):
        cells = ends - (ends.min() > 0)
        inside = ((cells >= 0) & (cells < shape)).all(axis=1)
        ends = np.where(inside, np.ravel_multi_index(tuple(cells.T), shape, "clip"), -1)
    if reading.graph:
        return Written("vertices", ends.ravel(), moves[0][0], moves[-1][0], form="edges")
    return Written("coordinates", ends, moves[0][0], moves[-1][0], form="edges")


def _apart(moves: _Moves) -> Iterator[_Moves]:
    """Without `Answer:` between them, as under `clingo -V0`, a tour begins on a line."""
    lines = [list(part) for _, part in groupby(moves, key=lambda move: move[0])]
    for first, end in tour_spans([(line[0][0], [move[1] for move in line]) for line in lines]):
        yield list(chain(*lines[first:end]))
