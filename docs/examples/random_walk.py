"""A model that is a plain function. See docs/own-encoding.md."""

import random

from models import Problem, Run, Unsupported, tour_model


@tour_model
def random_walk(problem: Problem, run: Run, tries: int = 20) -> list[int] | None:
    """Warnsdorff's rule with random ties, begun again when it gets stuck."""
    if problem.closed or problem.end is not None or problem.required_edges:
        raise Unsupported("it finds only open tours with a free end")
    neighbours, rng = problem.graph.neighbours, random.Random(run.seed)
    for attempt in range(tries):
        run.record(attempts=attempt + 1)
        tour = [rng.randrange(problem.n) if problem.start is None else problem.start]
        free = set(range(problem.n)) - {tour[0]}
        while onward := [v for v in neighbours[tour[-1]] if v in free]:
            rng.shuffle(onward)
            tour.append(min(onward, key=lambda v: len(free.intersection(neighbours[v]))))
            free.remove(tour[-1])
        if not free:
            return tour
    return None
