"""Every tour of a problem that is too large for brute force, from the model `frontier`."""

from models.catalog import choose_model
from models.model.run import Run
from models.model.solving import Status, solve
from models.problem.graph import Ints
from models.problem.problem import Problem
from runners._check.brute_force import TooLarge, Tours, identity

# From here on, brute force is not tried first.
FEWEST_VERTICES = 30
_MOST_TOURS = 20_000


def tours_by_frontier(problem: Problem) -> Tours:
    tours: Tours = {}

    def keep(labels: Ints) -> bool:
        """A case's graph is labelled by its vertices."""
        vertices = problem.board.vertex_grid()[tuple(labels.T)] if problem.board else labels
        tour = tuple(vertices.tolist())
        tours[identity(tour, problem.closed)] = tour
        return len(tours) <= _MOST_TOURS

    outcome = solve(problem, choose_model("frontier:max-states=1e6"), Run(wants_all=True), keep)
    if outcome.status not in (Status.FOUND, Status.INFEASIBLE) or len(tours) > _MOST_TOURS:
        raise TooLarge("the case is too large for brute force, and for frontier")
    return tours
