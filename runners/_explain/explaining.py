"""An explanation of some models on some problems: as JSON, as tables, and as pictures."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from models.errors import unknown
from models.model.choice import Choice
from models.model.solving import Status
from models.problem.problem import Problem
from runners._explain.measuring import NO_FAMILY, FamilyFigures, Measuring, ModelFigures, Yardsticks
from runners._explain.strength import DeadEnd, WalkCount
from runners._isolation.isolator import Isolator
from runners._isolation.messages import Limits
from runners._report.as_latex import latex_table
from runners._report.as_text import csv_table, escape, markdown_table, text_paragraph, text_table
from runners._report.folder import check_document, write_document
from runners._report.parts import (
    NO_FIGURE,
    Axis,
    BoardPicture,
    Cell,
    Gallery,
    Panel,
    Part,
    Plot,
    Sections,
    Series,
    Table,
    count_cell,
    figure,
    shareable,
)
from runners._report.plots import log_ticks, whole_axis
from runners._terminal.messages import counted
from runners._terminal.picture import save_picture

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMATS = ("text", "markdown", "latex", "csv", "json")
DEFAULT_MODELS = ("sat-position", "sat-crt")

_DOCUMENT, _JSON_FILE = "explain", "explain.jsonl"
_STRENGTH, _FAMILIES = "explain-strength", "explain-families"
_WALKS, _DEAD_ENDS = "explain-walks", "explain-dead-ends"
_PLAIN, _IDEAL = "plain search", "ideal"
_UNKNOWN = Cell("unknown")
_MOST_LENGTHS = 3
_MOST_PANELS, _MOST_BOARDS = 6, 12


@dataclass(frozen=True)
class Explained:
    """One problem, and the figures of each model on it."""

    yardsticks: Yardsticks
    models: list[tuple[Choice, ModelFigures]]
    one_based: bool = False

    @property
    def title(self) -> str:
        return shareable(self.yardsticks.problem.title(self.one_based))

    @property
    def notes(self) -> list[str]:
        failure = self.yardsticks.failure
        return [f"{_PLAIN} and the {_IDEAL}: {failure.reason or failure.status}"] if failure else []

    def name(self, vertex: int) -> str:
        return self.yardsticks.problem.layout.vertex_name(vertex, self.one_based)

    def dead_ends(self) -> list[tuple[str, DeadEnd]]:
        """Each with the encodings that miss it; or that of plain search, if they miss none."""
        labels: dict[DeadEnd, list[str]] = {}
        for choice, figures in self.models:
            if figures.dead_end:
                walk = replace(figures.dead_end, is_shortest=False)
                labels.setdefault(walk, []).append(shareable(choice.label))
        if not labels and self.yardsticks.dead_end:
            return [(_PLAIN, self.yardsticks.dead_end)]
        return [(", ".join(own), dead_end) for dead_end, own in labels.items()]

    def cause(self, dead_end: DeadEnd) -> str:
        """A sentence, or nothing."""
        cause = dead_end.cause.format(*map(self.name, dead_end.culprits))
        return cause and shareable(f"Then {cause}.")


def explain_all(
    isolator: Isolator,
    problems: Sequence[Problem],
    choices: Sequence[Choice],
    limits: Limits,
    seed: int = 0,
    one_based: bool = False,
    announce: Callable[[str], object] = lambda step: None,
) -> "Explanation":
    """The limits hold for each model on each problem."""
    measuring, explained = Measuring(isolator, limits, seed), []
    for problem in problems:
        announce(f"{problem.title(one_based)}: {_PLAIN} and the {_IDEAL}")
        yardsticks, models = measuring.yardsticks(problem), []
        for choice in choices:
            announce(f"{problem.title(one_based)}: {choice.label}")
            models.append((choice, measuring.model(choice, yardsticks)))
        explained.append(Explained(yardsticks, models, one_based))
    return Explanation(explained)


class Explanation:
    """What `runners.explain` prints. See docs/explain.md."""

    def __init__(self, problems: list[Explained]) -> None:
        self._problems = problems

    @property
    def records(self) -> list[dict[str, Any]]:
        """One for each problem and model, with the keys of `--format json`."""
        return [_record(problem, *model) for problem in self._problems for model in problem.models]

    def table(self, format: str = "text") -> str:
        """As text, markdown, latex, csv or json."""
        if format not in FORMATS:
            raise unknown("format", format, FORMATS)
        if format == "json":
            return "\n".join(map(json.dumps, self.records))
        if format == "csv":
            return csv_table(_flat_table(self._problems))
        blocks: list[str] = []
        for index, problem in enumerate(self._problems):
            tables = [table for table in _tables(problem, index) if table]
            if format == "latex":
                blocks += map(latex_table, tables)
            elif format == "markdown":
                blocks += [f"### {escape(problem.title)}", *map(markdown_table, tables)]
            else:
                blocks += [text_paragraph(problem.title), *map(text_table, tables)]
        return "\n\n".join(blocks)

    def plots(self) -> "dict[str, Figure]":
        """The walks by their number of moves, and the dead ends, as Matplotlib figures."""
        from runners._report.as_image import draw

        parts: dict[str, Plot | Gallery]
        parts = {"walks": _plot(self._problems), "dead-ends": _gallery(self._problems)}
        return {name: draw(part) for name, part in parts.items() if part}

    def __str__(self) -> str:
        return self.table()

    __repr__ = __str__

    def _repr_markdown_(self) -> str:
        return self.table("markdown")

    @property
    def sections(self) -> Sections:
        """For a report."""
        problems = self._problems
        tables = [table for i, problem in enumerate(problems) for table in _tables(problem, i)]
        return {"Strength of the encodings": [*tables, _plot(problems), _gallery(problems)]}


def failures(explanation: Explanation) -> Iterator[Status]:
    for problem in explanation._problems:
        if problem.yardsticks.failure:
            yield problem.yardsticks.failure.status
        yield from (figures.failure for _, figures in problem.models if figures.failure)


# Files.


def named_parts(problems: int) -> list[Part]:
    """Empty parts with the names that an explanation of so many problems may use for files."""
    names = [_numbered(name, i) for name in (_STRENGTH, _FAMILIES) for i in range(problems)]
    return [*map(Table, names), Plot(_WALKS), Gallery(_DEAD_ENDS, "", ())]


def check_folder(out: Path, problems: int) -> None:
    """Raises InputError if a file that the lab did not make is in the way."""
    check_document(out, _DOCUMENT, named_parts(problems), [_JSON_FILE])


def write_folder(explanation: Explanation, out: Path) -> Path:
    lines = f"{explanation.table('json')}\n".encode()
    return write_document(out, _DOCUMENT, "Explanation", explanation.sections, {_JSON_FILE: lines})


def save_dead_end(explanation: Explanation, path: str) -> str:
    """Draws the first dead end of the first problem, and says whose it is."""
    problem = explanation._problems[0]
    started, one_based = problem.yardsticks.started, problem.one_based
    if not problem.dead_ends():
        title = f"{problem.title}: no dead end was found"
        save_picture(path, started, title=title, one_based=one_based)
        return "no dead end was found"
    name, dead_end = problem.dead_ends()[0]
    words = f"a dead end of {name}"
    # A walk is drawn as it stands, with no closing move and none of the marks of an answer.
    bare = Problem(started.name, started.layout)
    labels = started.layout.labels(np.array(dead_end.walk))
    title = ". ".join(filter(None, [f"{problem.title}: {words}", problem.cause(dead_end)]))
    save_picture(path, bare, labels, marked=dead_end.culprits, title=title, one_based=one_based)
    return words


def _numbered(name: str, index: int) -> str:
    return f"{name}-{index + 1}" if index else name


# JSON.


def _record(problem: Explained, choice: Choice, figures: ModelFigures) -> dict[str, Any]:
    yardsticks, dead_end = problem.yardsticks, figures.dead_end
    start, labels = yardsticks.started.start, yardsticks.problem.layout.labels
    # A lazy encoding has no one formula, so its first one's walks go under another key.
    walks = WalkCount() if figures.is_lazy else figures.walks
    before_cuts = figures.walks if figures.is_lazy else WalkCount()
    return {
        "problem": yardsticks.problem.title(),
        "model": choice.text,
        "label": choice.label,
        "start": None if start is None else labels(np.array([start]))[0].tolist(),
        "variables": figures.variables,
        "clauses": figures.constraints,
        "lazy": figures.is_lazy,
        "families": list(map(_family_record, figures.families)),
        "estimated": walks.interval is not None,
        **_count_keys("walks", walks),
        **_count_keys("walks_before_cuts", before_cuts),
        **_count_keys("plain_walks", yardsticks.plain),
        **_count_keys("ideal_walks", yardsticks.ideal),
        "by_moves": {
            "walks": list(figures.walks.by_moves),
            "plain_walks": list(yardsticks.plain.by_moves),
            "ideal_walks": list(yardsticks.ideal.by_moves),
        },
        "dead_end": dead_end and labels(np.array(dead_end.walk)).tolist(),
        "dead_end_is_shortest": dead_end and dead_end.is_shortest,
        "notes": [*problem.notes, *figures.notes],
    }


def _family_record(family: FamilyFigures) -> dict[str, Any]:
    lengths = {str(length): count for length, count in (family.lengths or {}).items()}
    return {
        "name": family.name,
        "variables": family.variables,
        "clauses": family.constraints,
        "clauses_by_length": None if family.lengths is None else lengths,
        **_count_keys("walks_without", family.without),
        "tours_still_forced": True if family.is_idle else family.still_forced,
        "role": family.role.value,
    }


def _count_keys(key: str, count: WalkCount) -> dict[str, Any]:
    return {key: count.total, f"{key}_interval": count.interval and list(count.interval)}


# Tables.


def _tables(problem: Explained, index: int) -> list[Table]:
    return [
        _strength_table(problem, _numbered(_STRENGTH, index)),
        _family_table(problem, _numbered(_FAMILIES, index)),
    ]


def _strength_table(problem: Explained, name: str) -> Table:
    yardsticks, ideal = problem.yardsticks, problem.yardsticks.ideal
    counts = [yardsticks.plain, ideal, *(figures.walks for _, figures in problem.models)]
    has_estimates = any(count.interval for count in counts)
    headers = ["walks", *(["95% interval"] if has_estimates else []), "× ideal", "dead end after"]

    def about_walks(count: WalkCount, dead_end: DeadEnd | None, mark: str = "") -> list[Cell]:
        cells = [replace(_walks_cell(count), detail=mark)]
        if has_estimates:
            cells.append(Cell(" to ".join(map(_rough, count.interval or ()))))
        return [*cells, _ratio_cell(count, ideal), _dead_end_cell(dead_end, count, ideal)]

    rows, items = [], []
    for choice, figures in problem.models:
        label = shareable(choice.label)
        sizes = [figures.variables, figures.constraints]
        row = [Cell(label), *(NO_FIGURE if size is None else count_cell(size) for size in sizes)]
        if figures.has_walks:
            mark = "(before cuts)" if figures.is_lazy else ""
            rows.append(row + about_walks(figures.walks, figures.dead_end, mark))
        else:
            rows.append(row + [NO_FIGURE] + [Cell("")] * (len(headers) - 1))
        items += [f"{label}: {shareable(note)}." for note in figures.notes]
    notes = []
    if not yardsticks.problem.longest:
        blank = [Cell(""), Cell("")]
        rows.insert(0, [Cell(_PLAIN), *blank, *about_walks(yardsticks.plain, yardsticks.dead_end)])
        rows.append([Cell(_IDEAL), *blank, *about_walks(ideal, None)[:-1], Cell("")])
        notes = list(_strength_notes(problem, counts))
        items = [*_dead_end_lines(problem), *(f"{note}." for note in problem.notes), *items]
    caption = f"Size and strength of the encodings on {problem.title}."
    return Table(
        name, caption, ["model", "variables", "constraints", *headers], rows, notes, (0,), items
    )


def _strength_notes(problem: Explained, counts: list[WalkCount]) -> Iterator[str]:
    yardsticks = problem.yardsticks
    start = problem.name(yardsticks.started.start or 0)
    yield (
        f"Walks: those from {start} that unit propagation does not refute; fewer is stronger. "
        "The ideal allows only those that begin a tour. Any other is a dead end."
    )
    if yardsticks.begins_tour is False:
        yield f"No tour begins at {start}, so every walk is a dead end."
    if yardsticks.problem.start is None:
        yield f"The sizes are for the problem as given, and all else is for the start {start}."
        if yardsticks.begins_tour:
            noun = "square" if yardsticks.problem.board else "vertex"
            yield f"That is the first {noun} that begins a tour."
        elif yardsticks.begins_tour is None:
            yield "No tour from there was found in time."
    if any(count.interval for count in counts):
        yield "~: estimated by random probes."
    if any(figures.is_lazy and figures.has_walks for _, figures in problem.models):
        yield "A lazy encoding has no one formula, and grows stronger than its first, counted here."


def _dead_end_lines(problem: Explained) -> Iterator[str]:
    for names, dead_end in problem.dead_ends():
        walk = shareable(" ".join(map(problem.name, dead_end.walk)))
        yield f"Dead end of {names}: {walk}. {problem.cause(dead_end)}".rstrip()


def _family_table(problem: Explained, name: str) -> Table:
    rows = []
    for choice, figures in problem.models:
        shown = [family for family in figures.families if family.constraints or not family.is_idle]
        for family in shown:
            has_walks = figures.has_walks and not figures.is_lazy
            rows.append(
                [
                    Cell(shareable(choice.label) if family is shown[0] else ""),
                    Cell(shareable(family.name)),
                    count_cell(family.variables),
                    count_cell(family.constraints),
                    Cell(_lengths(family.lengths or {})),
                    _walks_cell(family.without) if has_walks else NO_FIGURE,
                    Cell(family.role),
                ]
            )
    headers = ["model", "family", "vars", "constr.", "by length", "walks without", "role"]
    notes = [
        "By length: 2:90 is 90 clauses of two literals. Needed: without it, some solution is no "
        "tour. Redundant: none is. Helps: without it, propagation refutes fewer walks. Does "
        "nothing: redundant, and no help. A role holds for this problem alone, with all the other "
        "families kept: one that is redundant here may be needed on a larger problem."
    ]
    if any(row[1].text == NO_FAMILY for row in rows):
        notes.append(
            'To split "(no family)", put constraints in `with cnf.family("name"):` blocks.'
        )
    if any(row[-1].text.startswith("unknown") and row[1].text != NO_FAMILY for row in rows):
        notes.append(
            "Unknown: unless the encoding is faulty, its solutions could not all be listed; "
            "try a smaller problem."
        )
    if any(row[-2].text.startswith("~") for row in rows):
        notes.append("~: a rough estimate, whose interval is in the JSON and CSV formats.")
    caption = f"Constraint families on {problem.title}."
    return Table(name, caption, headers, rows, notes, left=(0, 1, 4, 6))


def _flat_table(problems: list[Explained]) -> Table:
    """For a spreadsheet: a row for each model, and under it one for each of its families."""
    keys = ["variables", "clauses", "clauses_by_length", "walks", "walks_low", "walks_high"]
    keys += ["role", "walks_before_cuts", "plain_walks", "ideal_walks", "estimated", "notes"]

    def row(record: dict[str, Any], family: dict[str, Any] | None) -> list[Cell]:
        values, walks = (family, "walks_without") if family else (record, "walks")
        low, high = values[f"{walks}_interval"] or (None, None)
        values = values | {"walks": values[walks], "walks_low": low, "walks_high": high}
        values["estimated"] = str(low is not None).lower()
        values["notes"] = "; ".join(values.get("notes", ()))
        lengths = (values.get("clauses_by_length") or {}).items()
        values["clauses_by_length"] = " ".join(f"{count} of {size};" for size, count in lengths)
        names = [record["problem"], record["label"], family and family["name"]]
        return list(map(_plain_cell, [*names, *map(values.get, keys)]))

    records = Explanation(problems).records
    rows = [row(record, family) for record in records for family in [None, *record["families"]]]
    return Table(_STRENGTH, headers=["problem", "model", "without_family", *keys], rows=rows)


def _plain_cell(value: object) -> Cell:
    return Cell(str(value), value=value) if isinstance(value, int) else Cell(str(value or ""))


def _walks_cell(count: WalkCount) -> Cell:
    if count.total is None:
        return _UNKNOWN
    text = f"~{_rough(count.total)}" if count.interval else f"{count.total:,}"
    return Cell(text, value=count.total)


def _rough(number: float) -> str:
    """Two significant digits."""
    if number < 1e6:
        return f"{float(f'{number:.2g}'):,.0f}" if number >= 10 else f"{number:.1f}"
    mantissa, exponent = f"{number:.1e}".split("e")
    return f"{mantissa}e{int(exponent)}"


def _ratio_cell(count: WalkCount, ideal: WalkCount) -> Cell:
    if count.total is None or not ideal.total:
        return Cell("")
    ratio = count.total / ideal.total
    is_exact = count is ideal or (count.is_exact and ideal.is_exact)
    return Cell(figure(ratio) if is_exact else f"~{_rough(ratio)}", value=ratio)


def _dead_end_cell(dead_end: DeadEnd | None, count: WalkCount, ideal: WalkCount) -> Cell:
    if dead_end is None:
        return Cell("none") if count.is_exact and count == ideal else _UNKNOWN
    moves = counted(len(dead_end.walk) - 1, "move")
    return Cell(moves if dead_end.is_shortest else f"at most {moves}")


def _lengths(lengths: dict[int, int]) -> str:
    """If there are many lengths, the longest clauses are counted together."""
    items = list(lengths.items())
    words = [f"{length}:{count}" for length, count in items]
    if len(items) > _MOST_LENGTHS:
        longest = items[_MOST_LENGTHS - 1 :]
        words[_MOST_LENGTHS - 1 :] = [f"{longest[0][0]}+:{sum(count for _, count in longest)}"]
    return " ".join(words)


# Pictures.


def _plot(problems: list[Explained]) -> Plot:
    panels = [panel for problem in problems if (panel := _panel(problem))][:_MOST_PANELS]
    caption = (
        "Walks that are not refuted, by their number of moves. All that lies above the ideal is "
        "dead ends, which a search may have to try. A line of estimates ends where too few "
        "probes came."
    )
    return Plot(_WALKS, caption, panels)


def _panel(problem: Explained) -> Panel | None:
    yardsticks = problem.yardsticks
    counts = [(_PLAIN, yardsticks.plain)]
    for choice, figures in problem.models:
        label = shareable(choice.label)
        counts.append((f"{label} (before cuts)" if figures.is_lazy else label, figures.walks))
    counts.append((_IDEAL, yardsticks.ideal))
    series = [
        Series(name, style, list(enumerate(count.by_moves)))
        for style, (name, count) in enumerate(counts)
        if count.by_moves
    ]
    if not series:
        return None
    heights = [height for line in series for _, height in line.points]
    low, high = min(heights) / 1.5, max(heights) * 2
    moves = max(len(line.points) for line in series) - 1
    y = Axis("walks", low, high, log_ticks(low, high))
    title = shareable(yardsticks.started.title(problem.one_based))
    return Panel(title, whole_axis("moves", 0, max(moves, 1)), y, series, [])


def _gallery(problems: list[Explained]) -> Gallery:
    pictures = []
    for problem in problems:
        board = problem.yardsticks.problem.board
        for name, dead_end in problem.dead_ends() if board else ():
            assert board
            path = board.labels(np.array(dead_end.walk)).tolist()
            culprits = board.labels(np.array(dead_end.culprits, dtype=int)).tolist()
            title = name if len(problems) == 1 else f"{name}, {problem.title}"
            is_square, cause = board.vertex_grid() >= 0, problem.cause(dead_end)
            pictures.append(
                BoardPicture(title, cause, is_square, path, path[0], path[-1], marked=culprits)
            )
    caption = (
        "The shortest dead end found that is not refuted, from the disc to the small "
        "square. The squares that doom it are orange."
    )
    return Gallery(_DEAD_ENDS, caption, pictures[:_MOST_BOARDS])
