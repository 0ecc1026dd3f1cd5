"""What the reader of a format is given."""

import warnings
from dataclasses import dataclass

from models.errors import InputWarning
from models.problem.layouts import KNIGHT, NumberedGraph, Piece
from models.problem.problem import Problem


@dataclass(frozen=True)
class Source:
    """A file's text and name, and the options that say how to read it."""

    text: str
    name: str
    piece: Piece = KNIGHT
    hole: str | None = None
    directed: bool = False

    def problems(self, graphs: list[NumberedGraph]) -> list[Problem]:
        """Several graphs in one file are called `name#1`, `name#2`, and so on."""
        if len(graphs) == 1:
            return [Problem(self.name, graphs[0])]
        return [Problem(f"{self.name}#{number}", graph) for number, graph in enumerate(graphs, 1)]

    def warn(self, message: str) -> None:
        warnings.warn(f"{self.name}: {message}", InputWarning, stacklevel=2)
