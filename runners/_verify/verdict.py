"""A tour on its board or graph, and what was found about it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from models.checker import Fault, count_crossings, symmetries, turns
from models.formats.loading import ProblemOptions, with_options
from models.formats.tours.writing import label_namer
from models.formats.tours.written import Written
from models.problem.graph import Ints
from models.problem.layouts import KNIGHT, Board, chess_name
from models.problem.problem import Problem


@dataclass(frozen=True, eq=False)
class Verdict:
    """`tour` holds labels, and `step_numbers` what the file calls each step.

    `closed` says that a legal tour can return to its start, and `problem.closed` that this move
    counts as one of its own.
    """

    written: Written
    problem: Problem
    tour: Ints
    step_numbers: Ints
    read_as: str
    chess_names: bool
    one_based: bool
    ranks_from_zero: bool = False
    fault: Fault | None = None
    closed: bool = False
    is_measured: bool = False
    hints: list[str] = field(default_factory=list)

    @property
    def name(self) -> Callable[[Any], str]:
        """Words a square as the file does."""
        board = self.problem.board
        if board is None or not self.chess_names:
            return label_namer(self.problem, self.one_based)
        top = board.rows - self.ranks_from_zero
        return lambda label: chess_name((int(label[0]), int(label[1])), top)

    @property
    def board_name(self) -> str:
        problem, board = self.problem, self.problem.board
        if board is None:
            return f"{problem.name} with {problem.n} vertices"
        holes = board.rows * board.columns - board.n
        words = f"{board.rows}x{board.columns}"
        words += f" with {holes} hole{'s' * (holes != 1)}" if holes else ""
        return words if board.piece == KNIGHT else f"{words}, {board.piece.name}"

    @cached_property
    def measures(self) -> dict[str, Any]:
        problem, tour = self.problem, self.tour
        found: dict[str, Any] = dict.fromkeys(("moves", "turns", "crossings", "symmetries"))
        if self.is_measured:
            found["moves"] = len(tour) - (not problem.closed)
        if self.is_measured and problem.board:
            found["turns"] = len(turns(problem, tour))
            found["crossings"] = count_crossings(problem, tour)
            found["symmetries"] = symmetries(problem, tour)
        return found

    def _measures_in_words(self) -> str:
        *counts, (_, maps) = self.measures.items()
        words = [f"{n} {unit[:-1] if n == 1 else unit}" for unit, n in counts if n is not None]
        if maps is not None:
            words.append(f"{' and '.join(maps) or 'no'} symmetry")
        return f": {', '.join(words)}" if words else ""

    def line(self, route: bool) -> str:
        """Such as `legal, open, 8x8 (lines 1-8: a grid numbered from 1): 63 moves, ...`."""
        source = f"{self.board_name} ({self.written.place}: {self.read_as})"
        if self.fault:
            return f"illegal, {source}: {self.fault.message}"
        source += self._measures_in_words()
        if route:
            jumps = len(self.tour) - 1 + self.problem.closed
            return f"legal, a route of {jumps} jump{'s' * (jumps != 1)}, {source}"
        return f"legal, {'closed' if self.closed else 'open'}, {source}"

    def fields(self) -> dict[str, Any]:
        board = self.problem.board
        return {
            "legal": self.fault is None,
            "closed": self.closed,
            "fault": self.fault and self.fault.message,
            "board": self.board_name,
            "rows": board and board.rows,
            "columns": board and board.columns,
            "steps": len(self.tour),
            "read_as": self.read_as,
            "lines": [self.written.first_line, self.written.last_line],
            **self.measures,
        }


def problem_on(board: Board, options: ProblemOptions) -> Problem:
    return with_options(Problem(f"{board.rows}x{board.columns}", board), options)
