"""Turns any problem without clues into a plain Hamiltonian cycle problem, and back.

Extra vertices, numbered from n, stand for all that is asked beyond a cycle:

- An open tour with free ends: one vertex, joined to all.
- An open tour with a start or an end: two joined vertices. One is joined to the start and the
  other to the end, or to all where that is free. One of them has degree 2, so a cycle takes both.
- A required edge u-v becomes a path u-a-b-v. Two vertices rather than one keep a graph bipartite.
  In a closed tour, a start and an end together require their edge.

The result has at least three vertices, and its cycles match the tours one to one, but that the
cycle of an open tour with free ends stands for the tour and its reverse. If the longest tour
is wanted, a cycle may leave out the problem's own vertices, but no extra one.

A problem with direction first becomes a directed cycle problem:

- An open tour is closed through one more vertex, with arcs to and from all the others.
- A required move u->v leaves no other arc out of u or into v. A start and an end are such moves.
- A required edge u-v becomes a path u-a-b-v, in each direction that the edge has.

Then each of the m vertices v becomes a path of three (Karp, 1972): its entry, m + v; v itself;
and its exit, 2m + v. An arc u->v joins the exit of u to the entry of v. A cycle must pass
every path of three from end to end, and so all of them in the same direction.

These cycles match the tours one to one. A closed tour needs three vertices here too, so two
opposite arcs are no cycle.
"""

import numpy as np

from models.errors import NotATour, Unsupported
from models.problem.graph import Graph, Ints
from models.problem.layouts import NumberedGraph
from models.problem.problem import BASIC_CONSTRAINTS, Problem

_REDUCED_CONSTRAINTS = BASIC_CONSTRAINTS | {"directed", "required_moves", "given_steps"}


def cycle_graph(problem: Problem) -> Graph:
    """The graph that has a Hamiltonian cycle exactly when the problem has a tour."""
    if problem.has_direction:
        return undirected_problem(problem).graph
    required = required_pairs(problem)
    if problem.closed and not required and problem.n >= 3:
        return problem.graph

    edges = problem.graph.edge_array
    added, n = ([], problem.n) if problem.closed else _join_ends(problem)
    for u, v in sorted(required):
        same = (edges[:, 0] == u) & (edges[:, 1] == v)
        # If u-v is no edge, the two new vertices stay isolated, and there is no cycle.
        if same.any():
            edges = edges[~same]
            added.append(np.array([(u, n), (n, n + 1), (n + 1, v)]))
        n += 2
    return Graph.from_edges(max(n, 3), np.concatenate([edges, *added]))


class QuestionGraph(Graph):
    """The cycle graph, with the problem whose question a back end adds to what an encoding says."""

    def __init__(self, problem: Problem) -> None:
        graph = cycle_graph(problem)
        super().__init__(graph.offsets, graph.targets)
        self.problem = problem


def required_pairs(problem: Problem) -> set[tuple[int, int]]:
    """The pairs (u, v), with u < v, that every tour joins."""
    required = {(min(edge), max(edge)) for edge in problem.required_edges}
    if problem.closed and problem.start is not None and problem.end is not None:
        required.add((min(problem.start, problem.end), max(problem.start, problem.end)))
    return required


def _join_ends(problem: Problem) -> tuple[list[Ints], int]:
    """The edges that close an open tour into a cycle, and the new number of vertices."""
    n = problem.n

    def join(extra: int, vertex: int | None) -> Ints:
        others = np.arange(n) if vertex is None else np.array([vertex])
        return np.column_stack([others, np.full(len(others), extra)])

    if reverse_is_a_tour(problem):
        if problem.longest and (problem.symmetry or not problem.graph.degrees.any()):
            # The longest tour may be a lone vertex, which makes no cycle with one other.
            return [join(n, None), join(n + 2, None), np.array([(n, n + 1), (n + 1, n + 2)])], n + 3
        return [join(n, None)], n + 1
    return [join(n, problem.start), join(n + 1, problem.end), np.array([(n, n + 1)])], n + 2


def tour_from_cycle(problem: Problem, cycle: Ints) -> Ints:
    """The tour that a cycle of `cycle_graph(problem)` stands for."""
    if problem.has_direction:
        return directed_tour(problem, cycle)
    n, start, end = problem.n, problem.start, problem.end
    if not problem.closed:
        cycle = _beginning_at(cycle, n)
        tour = cycle[cycle < n]
    else:
        tour = cycle[cycle < n]
        if start is not None:
            tour = _beginning_at(tour, start)
            if end is not None and tour[-1] != end:
                tour = np.roll(tour[::-1], 1)
        elif end is not None:
            tour = np.roll(_beginning_at(tour, end), -1)
        return tour
    backwards = len(tour) > 1 and (tour[-1] == start or tour[0] == end)
    return tour[::-1] if backwards else tour


def _beginning_at(cycle: Ints, vertex: int) -> Ints:
    return np.roll(cycle, -place_of(cycle, vertex))


def reverse_is_a_tour(problem: Problem) -> bool:
    """Whether every tour, read backwards, is another tour of the same problem."""
    has_ends = problem.start is not None or problem.end is not None
    is_one_way = has_ends or problem.given_steps or problem.has_direction
    return not (problem.closed or is_one_way or problem.n == 1)


def tour_identity(problem: Problem, tour: Ints) -> bytes:
    """Equal for two listings of one cycle, and for an open tour and a reverse that is a tour."""
    if problem.closed and len(tour):
        tour = np.roll(tour, -tour.argmin())
        if problem.has_direction:
            return tour.tobytes()
        return min(tour.tobytes(), np.roll(tour[::-1], 1).tobytes())
    if reverse_is_a_tour(problem):
        return min(tour.tobytes(), tour[::-1].tobytes())
    return tour.tobytes()


def counting_convention(problem: Problem) -> str:
    if problem.closed and problem.has_direction:
        return "a directed cycle counts once, whatever its start, and its reverse is another"
    if problem.closed:
        return "a closed tour counts once, whatever its start and direction"
    return "an open tour and its reverse count as two"


def undirected_problem(problem: Problem) -> Problem:
    """The closed problem without direction that stands for one with direction."""
    if beyond := " or ".join(sorted(problem.constraints - _REDUCED_CONSTRAINTS)).replace("_", " "):
        raise Unsupported(f"direction does not combine with {beyond}")
    arcs, m = _directed_cycle_problem(problem)
    own = np.arange(m)
    paths = np.column_stack([np.tile(own, 2), np.concatenate([m + own, 2 * m + own])])
    edges = np.concatenate([paths, arcs + np.array([2 * m, m])]).astype(np.int32)
    layout = NumberedGraph(np.arange(3 * m, dtype=np.int32), edges)
    if not problem.given_steps:
        return Problem(problem.name, layout, closed=True)
    if problem.required_edges:
        raise Unsupported("direction does not combine with both clues and required edges")
    # An open tour's extra vertex comes last. Two steps for each path of three fix the direction.
    steps = {**problem.given_steps, **({} if problem.closed else {problem.n: problem.n})}
    tripled = {m + v: 3 * step for v, step in steps.items()}
    tripled |= {2 * m + v: 3 * step + 2 for v, step in steps.items()}
    start = m + problem.start if problem.start is not None else None
    end = 2 * m + problem.end if problem.closed and problem.end is not None else None
    return Problem(problem.name, layout, True, start, end, given_steps=tripled)


def _directed_cycle_problem(problem: Problem) -> tuple[Ints, int]:
    """Its arcs, and its number of vertices."""
    n, start, end = problem.n, problem.start, problem.end
    arcs, m = problem.moves.astype(np.int64), n
    required = list(problem.required_moves)
    if not problem.closed:
        to_extra = np.column_stack([np.arange(n), np.full(n, n)])
        arcs, m = np.concatenate([arcs, to_extra, to_extra[:, ::-1]]), n + 1
        required += [(n, start)] if start is not None else []
        required += [(end, n)] if end is not None else []
    elif n < 3:
        arcs = arcs[:0]
    elif start is not None and end is not None:
        required.append((end, start))

    # An arc stays if it is every required move out of its tail, and every one into its head.
    moves = np.unique(np.array(required, dtype=np.int64).reshape(-1, 2), axis=0)
    is_required = np.isin(arcs @ (m, 1), moves @ (m, 1))
    for side in (0, 1):
        stays = np.bincount(moves[:, side], minlength=m)[arcs[:, side]] == is_required
        arcs, is_required = arcs[stays], is_required[stays]

    for u, v in sorted({(min(edge), max(edge)) for edge in problem.required_edges}):
        for path in ((u, m, m + 1, v), (v, m + 1, m, u)):
            same = (arcs == (path[0], path[-1])).all(axis=1)
            if same.any():
                arcs = np.concatenate([arcs[~same], np.column_stack([path[:-1], path[1:]])])
        m += 2
    return arcs, m


def directed_tour(problem: Problem, cycle: Ints) -> Ints:
    """The tour that a cycle of `undirected_problem(problem)` stands for."""
    n, exit_of_0 = problem.n, 2 * len(cycle) // 3
    if np.roll(cycle, -place_of(cycle, 0) - 1)[0] != exit_of_0:
        cycle = cycle[::-1]
    if not problem.closed:
        cycle = np.roll(cycle, -place_of(cycle, n))
        return cycle[cycle < n]
    tour = cycle[cycle < n]
    for vertex, step in ((problem.start, 0), (problem.end, -1), *problem.given_steps.items()):
        if vertex is not None:
            return np.roll(tour, step - place_of(tour, vertex))
    return tour


def place_of(cycle: Ints, vertex: int) -> int:
    places = np.flatnonzero(cycle == vertex)
    if not len(places):
        raise NotATour(f"the cycle leaves out vertex {vertex}")
    return int(places[0])
