"""Symmetry, crossings and objectives, stated once on any encoding's tour variables.

A back end only has to copy a Question: its variables are 1, 2, 3, ..., and a literal is a
variable or its negative. Every new variable is defined by the tour, so costs are exact. Nothing
depends on the tour's direction or first square, so an encoding may break those symmetries.

Variables    move[u, v]: the tour joins u and v
             straight[e, f], crossing[e, f]: it makes both moves
             turn[v]: it does not pass v straight
Constraints  symmetry: a move implies its image
             uncrossed: of two moves that cross, one is not made
             longest: not every vertex is left out, and neither the start nor the end
Costs        see models/problem/problem.py
"""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

from models.errors import Unsupported
from models.model.tour_variables import Arcs, Edges, Positions, TourVariables
from models.problem import geometry
from models.problem.problem import Problem
from models.problem.reduction import required_pairs

# Every encoding gets these from its back end. For `longest` it must also honour `skips`.
FOR_EVERY_ENCODING = ("symmetry", "uncrossed", "minimise")


class Question:
    """inputs        the variables that are the encoding's own; the others, up to `top`, are new
    clauses       in each, at least one literal is true
    exactly_ones  in each, exactly one literal is true
    costs         lists of literals, each to have as few true as the lists before it allow
    """

    def __init__(self, problem: Problem, variables: TourVariables, is_cycle: bool) -> None:
        """`is_cycle` says that the variables spell a cycle, even where the tour is open."""
        self.top = 0
        self.inputs: dict[int, Any] = {}
        self.clauses: list[list[int]] = []
        self.exactly_ones: list[list[int]] = []
        self.costs: list[list[int]] = []
        board, graph = problem.board, problem.graph
        moves = self._moves(problem, variables, is_cycle)
        if problem.longest:
            skips = [self._input(variables.skips[vertex]) for vertex in range(problem.n)]
            self.clauses.append([-skip for skip in skips])
            self.clauses += ([-skips[v]] for v in (problem.start, problem.end) if v is not None)
            self.costs.append(skips)
        if board is None:
            return
        if problem.symmetry:
            images = geometry.move_images(board, graph, problem.symmetry).tolist()
            self.clauses += ([-moves[e], moves[f]] for e, f in enumerate(images) if e != f)
        if problem.uncrossed or problem.minimise == "crossings":
            pairs = geometry.crossing_pairs(board, graph).tolist()
            if problem.uncrossed:
                self.clauses += ([-moves[e], -moves[f]] for e, f in pairs)
            if problem.minimise == "crossings":
                self.costs.append([self._both(moves[e], moves[f]) for e, f in pairs])
        if problem.minimise == "turns":
            # Each vertex is a turn, or else is passed along one of its straight pairs of moves.
            passings = [[self._new()] for _ in range(problem.n)]
            for vertex, e, f in geometry.straight_pairs(board, graph).tolist():
                passings[vertex].append(self._both(moves[e], moves[f]))
            self.exactly_ones += passings
            self.costs.append([turn for turn, *_ in passings])

    def literals(self, new: Callable[[], Any], negative: Callable[[Any], Any]) -> dict[int, Any]:
        """The back end's literal for each of these, given how it makes and negates a variable."""
        numbers = range(1, self.top + 1)
        variables = {k: self.inputs[k] if k in self.inputs else new() for k in numbers}
        return variables | {-number: negative(variable) for number, variable in variables.items()}

    def _new(self) -> int:
        self.top += 1
        return self.top

    def _input(self, variable: Any) -> int:
        self.inputs[self._new()] = variable
        return self.top

    def _both(self, one: int, other: int) -> int:
        both = self._new()
        self.clauses += [-one, -other, both], [-both, one], [-both, other]
        return both

    def _moves(self, problem: Problem, variables: TourVariables, is_cycle: bool) -> list[int]:
        """A variable for each of the problem's moves."""
        if not isinstance(variables, Arcs | Edges | Positions):
            raise Unsupported("its variables do not say which moves the tour makes")
        at: dict[int, dict[int, int]] = defaultdict(dict)
        if isinstance(variables, Positions):
            for (vertex, step), variable in variables.items():
                at[vertex][step] = self._input(variable)
        required, moves = required_pairs(problem), []
        for u, v in problem.graph.edges:
            if (u, v) in required:
                # The reduction has replaced it by a path, which every cycle takes.
                move = self._new()
                self.clauses.append([move])
            elif isinstance(variables, Positions):
                move = self._in_succession(at[u], at[v], variables.n, is_cycle)
            elif isinstance(variables, Edges) and (u, v) in variables:
                move = self._input(variables[u, v])
            else:
                move = self._new()
                arcs = map(self._input, variables.present([(u, v), (v, u)]))
                self.exactly_ones.append([-move, *arcs])
            moves.append(move)
        return moves

    def _in_succession(
        self, one_at: dict[int, int], other_at: dict[int, int], n: int, is_cycle: bool
    ) -> int:
        move = self._new()
        for step, here in one_at.items():
            steps = {(step + shift) % n if is_cycle else step + shift for shift in (-1, 1)}
            beside = [other_at[other] for other in sorted(steps) if other in other_at]
            self.clauses.append([-here, -move, *beside])
            self.clauses += ([-here, -there, move] for there in beside)
        return move
