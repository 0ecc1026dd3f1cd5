"""A tour of a graph: its vertices by number, by name or by coordinates, line by line.

Whether they are steps, successors or the ends of edges is left to `written.meanings`.
"""

import json
import math
import re
from collections.abc import Iterator
from itertools import accumulate, chain, dropwhile, pairwise

import numpy as np

from models.errors import InputError
from models.formats.cells import distinct, is_numbering
from models.formats.text_files import json_at, numbered_lines, quoted
from models.formats.tokens import COLON, EDGE_WORD, WORD, Passage, passages, without_source
from models.formats.written import LARGEST, Reading, Written, numbers_in, tour_spans
from models.problem.graph import Ints
from models.problem.layouts import NumberedGraph

_NAME = re.compile(r""""(?:[^"\\]|\\.)*"|'[^']*'|\([^()]*\)|[^\s,;|\[\]{}]+""")
_LABEL = re.compile(r"^([^:\"{]*):\s|^\s*\d+[.)]\s")
_GRID_ROW = re.compile(r"[\d\s,;|\[\].]+")
_OPEN_LIST = re.compile(r"^[^\n=:]*[=:] *(\[.*)", re.M)

_Lines = Iterator[tuple[int, list[int]]]


def find_vertex_lists(text: str, graph: NumberedGraph, reading: Reading) -> list[Written]:
    is_named = bool(graph.names or graph.shape)
    lines = list(_named(text, graph, reading) if is_named else _numbered(text, graph.n, reading))
    values = np.fromiter(chain.from_iterable(steps for _, steps in lines), np.int32)
    starts = [0, *accumulate(len(steps) for _, steps in lines)]

    def visits(at: int) -> int:
        """Edges name each vertex twice, and some of them early."""
        if reading.route or not lines or len(lines[at][1]) % 2:
            return 1
        ahead = values[starts[at] :][: graph.n]
        return 2 if len(ahead) - distinct(ahead) > 2 else 1

    # Routes may share little but their start.
    homes = [at for at, (_, steps) in enumerate(lines) if steps[1:] and steps[0] == values[0]]
    cuts = {len(lines), *chain(*tour_spans(lines, visits)), *(homes if reading.route else [])}
    tours = []
    for first, end in pairwise(sorted(cuts)):
        steps, head = values[starts[first] : starts[end]], len(lines[first][1])
        is_sized = len(steps) - head in (graph.n, 2 * graph.n) and steps[0] == graph.n
        if is_sized and head < 3 and (steps[-1] != graph.n or 0 in steps or head > 1):
            # Concorde and others write the number of vertices first, and some that of the edges.
            steps, first = steps[head:], first + 1
        tours.append(Written("vertices", steps, lines[first][0], lines[end - 1][0]))
    # A vertex or two are a tour only where nothing else can be meant.
    fewest = 2 if reading.route else min(graph.n, 3)
    reading.skipped += [(t.first_line, t.last_line) for t in tours if len(t.values) < fewest]
    sure = [tour for tour in tours if len(tour.values) >= fewest]
    if graph.shape and not tours:
        return list(_grids(text, graph.shape))
    return sure or (tours if len(text.split()) < 7 else [])


def _numbered(text: str, n: int, reading: Reading) -> _Lines:
    # A list that goes on over several lines may have very few vertices after its name.
    text = _OPEN_LIST.sub(lambda m: m[1] if m[1].count("[") > m[1].count("]") else m[0], text)
    for passage in passages(without_source(text), ""):
        numbers = _vertices(passage, n, reading)
        if "..." in passage.form.texts and (numbers.size or not passage.form.words):
            reading.elided.append(int(passage.lines[0]))
        for line, steps in zip(passage.lines.tolist(), numbers.tolist(), strict=True):
            # -1 closes a list as in TSPLIB, but inside one it marks a missing successor.
            if steps := steps[:-1] if steps[-1:] == [-1] and len(steps) != n else steps:
                yield line, steps


def _vertices(passage: Passage, n: int, reading: Reading) -> Ints:
    """For each line, its numbers without those of labels, steps and weights."""
    form, numbers = passage.form, passage.numbers
    width = numbers.shape[1]
    if form.words == ["step"] and COLON in form.kinds:
        return numbers[:, sum(form.numbers_in[: form.kinds.index(COLON)]) :]
    if width == 2 and len(passage) > 2:
        return numbers
    if len(passage) in (n - 1, n) and n > width + 1 > 3:
        # A table of moves has their two ends side by side.
        shares = [
            max(reading.share_of_moves(tails + shift, heads + shift) for shift in (0, 1))
            for tails, heads in pairwise(numbers.T)
        ]
        if max(shares) > 0.5:
            return numbers[:, np.argmax(shares) :][:, :2]
    dividers = WORD if form.kinds.count(COLON) > 2 else WORD + COLON  # a dictionary has many
    run = max(re.finditer(f"[^{dividers}]*", form.kinds), key=lambda run: len(run[0]))
    first, end = (sum(form.numbers_in[:token]) for token in run.span())
    return numbers[:, :0] if form.words and end - first < 3 else numbers[:, first:end]


def _named(text: str, graph: NumberedGraph, reading: Reading) -> _Lines:
    """The vertices on each line that is not a title."""
    for number, line in numbered_lines(text):
        label = _LABEL.match(line)
        rest = line[label.end() :] if label and graph.number_called(label[1] or "") < 0 else line
        if array := re.search(r'"(?:tour|route)": ?', line):
            words = [json.dumps(v, ensure_ascii=False) for v in json_at(line, array.end(), number)]
        elif graph.shape:
            cell = rf"(?<![\d,])\d+(?:, ?\d+){{{len(graph.shape) - 1}}}(?![\d]|,\d)"
            words = re.findall(cell, rest)
        elif graph.number_called(line) >= 0:
            words = [line]
        else:
            words = _NAME.findall(re.sub(rf"<?-+>|[→↔]|=>| - |{EDGE_WORD}", " ", rest))
            words = [part for word in words for part in _names_in(word, graph)]
            known = list(dropwhile(lambda word: graph.number_called(word) < 0, words))
            words = known if len(known) > 1 else words  # without a title or a step number
        one_based = reading.options.one_based and not array
        steps = [graph.number_called(word, one_based) for word in words]
        if -1 in steps and (array or graph.shape or 2 * steps.count(-1) < len(steps)):
            raise InputError(f"line {number}: {quoted(words[steps.index(-1)])} is not a vertex")
        if steps and -1 not in steps:
            yield number, steps


def _names_in(word: str, graph: NumberedGraph) -> list[str]:
    """Dashes and brackets may be part of a name, and names of one letter may be run together."""
    if graph.number_called(word) >= 0:
        return [word]
    is_run = len(word) >= graph.n and set(word) <= set(graph.names)
    return list(word) if is_run else re.findall(r"\w+", word)


def _grids(text: str, shape: tuple[int, ...]) -> Iterator[Written]:
    """Step numbers in the cells' places. A box has a grid for each value of its first axis."""
    lines = [(n, line) for n, line in numbered_lines(text) if _GRID_ROW.fullmatch(line)]
    rows = [(n, numbers_in(re.sub(r"(?<!\d)\.", str(LARGEST), line))) for n, line in lines]
    rows, height = [row for row in rows if len(row[1]) == shape[-1]], math.prod(shape[:-1])
    for top in range(0, len(rows), height):
        numbers, cells = zip(*rows[top : top + height], strict=True)
        steps = np.concatenate(cells)
        order = np.argsort(steps)[: np.count_nonzero(steps < LARGEST)]
        if len(cells) < height or not (len(order) and is_numbering(steps[order])):
            raise InputError(f"line {numbers[0]}: this grid is short, or repeats or skips a step")
        yield Written("vertices", order, numbers[0], numbers[-1], int(steps.min()))
