"""The boards with a tour on each, and maps of the starts from which a heuristic succeeds."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from runners._report.grid import Grid, ModelColumn, ProblemRow, grouped
from runners._report.parts import BoardPicture, Gallery
from runners._report.tables.success import fair_starts
from runners._report.wording import shareable
from runners._store.problem_facts import squares_in
from runners._store.store import read_tours

_MOST_PICTURES = 12
_ANSWERS = {True: "", False: ": no tour", None: ": undecided"}


def board_gallery(grid: Grid, folders: Sequence[Path]) -> Gallery:
    """Of a problem with many starts, one start stands for all."""
    on_boards = (row for row in grid.rows if row.first.board)
    rows = [
        row
        for starts in grouped(on_boards, lambda row: row.first.instance).values()
        for row in (starts if len(starts) <= 3 else [max(starts, key=_has_own_tour)])
    ]
    shown = rows[:_MOST_PICTURES]
    runs = {row: run for row in shown if (run := grid.run_with_best_tour(row))}
    tours = read_tours(folders, list(runs.values()))
    pictures = []
    for row in shown:
        tour = tours.get(row.first.problem_id, [])
        title = row.title + _ANSWERS[row.finding.has_tour]
        ends = (tour[0] if tour else row.first.start), row.first.end
        path = tour + tour[: row.first.closed]
        finder = f"by {shareable(runs[row].label)}" if tour else ""
        if tour and row.first.objective and runs[row].value == row.finding.value:
            finder += f": {row.finding.value} {row.first.objective}"
        pictures.append(BoardPicture(title, finder, squares_in(row.first.board), path, *ends))
    caption = (
        "The boards, each with a checked tour if one was stored. A green disc is the start, a "
        "purple square an end that was asked for, and a dark square a hole."
    )
    return Gallery("boards", caption + _first_of(len(rows)), pictures)


def start_maps(grid: Grid) -> Gallery:
    pairs = [
        (title, column, rows)
        for title, rows in fair_starts(grid).items()
        for column in grid.heuristics
        if rows[0].first.board and all(row in column.cells for row in rows)
    ]
    pictures = [
        BoardPicture(
            title, column.label, squares_in(rows[0].first.board), starts=_map(column, rows)
        )
        for title, column, rows in pairs[:_MOST_PICTURES]
    ]
    caption = (
        "The starts from which each heuristic found a tour. Blue: it did, in every run. Orange "
        "with a cross: it did not, though there is one. In between: in some of its runs. A dash: "
        "there is no tour. A question mark: it found none, and none is known. Blank: not tried."
    )
    return Gallery("starts", caption + _first_of(len(pairs)), pictures)


def _map(column: ModelColumn, rows: list[ProblemRow]) -> dict[tuple[int, ...], float | str]:
    signs = {False: "–", None: "?"}
    return {
        row.first.start: signs.get(row.finding.has_tour) or fmean(column.cells[row].solved)
        for row in rows
    }


def _has_own_tour(row: ProblemRow) -> bool:
    return row.finding.finder is not None and not row.finding.by_cycle


def _first_of(count: int) -> str:
    return f" These are the first {_MOST_PICTURES} of {count:,}." * (count > _MOST_PICTURES)
