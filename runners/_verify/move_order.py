"""Puts moves that come in any order into the order of a tour."""

from dataclasses import replace
from typing import Any

import numpy as np

from models.checker import Fault
from models.problem.problem import Problem
from runners._verify.verdict import Verdict

_Move = tuple[Any, Any]


def in_order(verdict: Verdict) -> Verdict:
    """`verdict.tour` has both ends of each move in turn."""
    problem, name = verdict.problem, verdict.name
    ends = list(map(tuple, verdict.tour.tolist())) if problem.board else verdict.tour.tolist()
    moves = list(dict.fromkeys(zip(ends[::2], ends[1::2], strict=True)))
    two_way = _lack_direction(moves, problem)
    onward: dict[Any, dict[Any, None]] = {end: {} for end in ends}
    for tail, head in moves + [(head, tail) for tail, head in moves if two_way]:
        onward[tail][head] = None
    start, end = (_label(problem, vertex) for vertex in (problem.start, problem.end))
    heads = set(ends[1::2])
    loose = [v for v in onward if (len(onward[v]) == 1 if two_way else v not in heads)]
    firsts = sorted(loose or onward, key=lambda v: (v != start, v == end))

    tour, seen, fault = [firsts[0]], {firsts[0]}, None
    while choices := [v for v in onward[tour[-1]] if not (two_way and [v] == tour[-2:-1])]:
        if len(onward[tour[-1]]) > 1 + two_way:
            places = " and to ".join(map(name, choices[:2]))
            fault = Fault(f"moves lead from {name(tour[-1])} to {places}", (len(tour) - 1,))
        if fault or choices[0] == tour[0]:
            break
        tour.append(choices[0])
        if choices[0] in seen:
            break  # the checker names the square that is visited twice
        seen.add(choices[0])
    returns = bool(choices) and choices[0] == tour[0] and not fault
    if not fault and len(seen) == len(tour) < len(onward):
        other = next(v for v in onward if v not in seen)
        piece = f"a cycle of {len(tour)}" if returns else f"a path of {len(tour)}"
        fault = Fault(
            f"the moves fall apart: {piece} from {name(tour[0])} does not reach {name(other)}"
        )
    if returns and start is None and end in seen:
        tour = tour[tour.index(end) + 1 :] + tour[: tour.index(end) + 1]
    return replace(
        verdict,
        problem=replace(problem, closed=problem.closed or returns),
        tour=np.array(tour),
        step_numbers=np.arange(1, len(tour) + 1),
        read_as=f"moves in any order, as {verdict.read_as}",
        fault=fault,
    )


def _label(problem: Problem, vertex: int | None) -> Any:
    if vertex is None:
        return None
    (label,) = problem.layout.labels(np.array([vertex])).tolist()
    return tuple(label) if problem.board else label


def _lack_direction(moves: list[_Move], problem: Problem) -> bool:
    """An encoding may choose edges: each with its lower end first, both ways, or as given."""
    if problem.has_direction:
        return False
    given = set(moves)
    if all(tail < head for tail, head in moves) or all(move[::-1] in given for move in moves):
        return True
    layout: Any = problem.layout
    if problem.board or len({tail for tail, _ in moves}) == len(moves):
        return False
    return given <= set(map(tuple, layout.labels(layout.edges).tolist()))
