"""A problem that has no file of its own, as JSON: one from Python, or from standard input."""

import json
from dataclasses import fields
from typing import Any

import numpy as np

from models.errors import InputError
from models.formats.text_files import errors_in, read_text
from models.problem.layouts import Board, NumberedGraph, Piece
from models.problem.problem import Problem, checked_constraints, checked_edges

SUFFIX = ".problem.json"


def saved_problem(problem: Problem) -> bytes:
    layout = problem.layout
    saved: dict[str, Any] = {"format": 1, "name": problem.name}
    if isinstance(layout, Board):
        size, leap = [layout.rows, layout.columns], [layout.piece.short, layout.piece.long]
        saved["board"] = {"size": size, "leap": leap, "cells": layout.cells}
    else:
        saved["graph"] = {item.name: getattr(layout, item.name) for item in fields(NumberedGraph)}
    asked = sorted(problem.constraints - {"directed"})
    saved["asked"] = {name: getattr(problem, name) for name in asked}
    return json.dumps(saved, default=lambda array: array.tolist()).encode() + b"\n"


def read_saved_problem(path: str) -> Problem:
    text = read_text(path)
    with errors_in(path):
        try:
            saved = json.loads(text)
            layout = _board(**saved["board"]) if "board" in saved else _graph(**saved["graph"])
            asked = dict(saved["asked"])
            if clues := asked.get("given_steps"):
                asked["given_steps"] = {int(vertex): step for vertex, step in clues.items()}
            return Problem(str(saved["name"]), layout, **checked_constraints(asked, layout.n))
        except InputError:
            raise
        except (ValueError, KeyError, TypeError, AttributeError, OverflowError):
            raise InputError("it is not a problem as a folder of runs keeps it") from None


def _board(size: list[int], leap: list[int], cells: list[int]) -> Board:
    rows, columns = size
    return Board(rows, columns, np.array(cells, dtype=np.int32), Piece(*leap))


def _graph(
    numbers: list[int], edges: list[list[int]], directed: bool, names: list[str], shape: list[int]
) -> NumberedGraph:
    pairs = checked_edges(edges, len(numbers), "edges")
    return NumberedGraph(np.array(numbers), pairs, directed, tuple(names), tuple(shape))
