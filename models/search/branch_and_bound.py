"""A compiled search for symmetric, uncrossed and best tours. Two searches take turns.

The proof searches the whole tree for a tour that costs little more than the bound. Each time that
it finds none, the bound rises. The other search finds good tours early: it dives for one, and then
frees one region of it at a time. The best tour is proved when the bound meets its cost.

For the longest uncrossed path of a small board, the search in uncrossed.py takes turns too.
"""

from collections.abc import Iterator
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from models.kernels.compiling import Int32s, Kernels, array_of, inner
from models.kernels.two_factor import cycles_of, links_of
from models.model.declaration import tour_model
from models.model.run import Run
from models.problem import geometry
from models.problem.geometry import symmetry_obstacle
from models.problem.graph import Ints
from models.problem.problem import QUESTION_CONSTRAINTS, Problem
from models.problem.reduction import required_pairs, tour_from_cycle
from models.search.turns import SMALL_SHARE, Contestant, Incumbent, Turns, take_turns
from models.search.uncrossed import can_grow, growing_turns

kernel = Kernels("branch and bound", seconds=4)


def _record(names: str, kind: type = np.int32) -> np.dtype[Any]:
    return np.dtype([(name, kind) for name in names.split()])


# `lists[first:last]` holds a vertex's edges, or the edges that cross an edge.
# `lists[first_straight:last_straight]` holds the straight pairs of edges at a vertex.
# `mate` is the other end of the path that ends at a vertex. `crossed` counts taken crossers.
# Among equals, the search begins with the vertex or edge of least `rank`.
VERTEX = _record(
    "first last first_straight last_straight optional colour rank taken undecided mate seen"
)
EDGE = _record("u v image first last rank state is_choice crossed mate_of_u mate_of_v")
# Vertices from `real` on close an open tour. `unmet` counts needed vertices without an edge.
SEARCH = _record(
    "real uncrossed bipartite per_skip per_turn per_crossing limit cost nodes "
    "decided propagated is_stuck taken paths unmet crossings",
    np.int64,
)
Vertices = Annotated[NDArray[Any], array_of(VERTEX)]
Edges = Annotated[NDArray[Any], array_of(EDGE)]
Searches = Annotated[NDArray[Any], array_of(SEARCH)]

UNDECIDED, TAKEN, LEFT = 0, 1, 2
FOUND, EXHAUSTED, PAUSED = 0, 1, 2
ANY_COST = 2**62
_LATE = 1 << 20

# In the units of turns.py: of a node, for each vertex; and of a step of the other search.
_NODE_WORK = 2
_STEP_WORK = 60_000
# Branching finds long paths sooner, and growing them is by far the likelier to finish.
_WORK_TO_FIND_A_PATH = 50_000_000
# About as long as a step of the other search takes.
_NODES_OF_A_TURN = 300


@tour_model(
    exact=True,
    engine="branch-and-bound",
    handles=QUESTION_CONSTRAINTS,
    imports=(__name__, "models.kernels.two_factor"),
)
def branch_and_bound(
    problem: Problem,
    run: Run,
    regions: Annotated[bool, "also restart, and improve a tour one region at a time"] = True,
) -> Iterator[Ints]:
    """Branch and bound on moves, for symmetric, uncrossed and best tours."""
    if run.wants_all:
        yield from _every_tour(problem, run)
        return
    better: list[Ints] = []

    def keep(tour: Ints) -> bool:
        better.append(tour)
        return True

    for _ in improving_turns(problem, run, Incumbent(problem, keep), regions):
        yield from better
        better.clear()
    yield from better


def _every_tour(problem: Problem, run: Run) -> Iterator[Ints]:
    tree = Tree(problem)
    run.built()
    yield from _lone_square(problem)
    if not _has_no_move(tree):
        search = TreeSearch(tree, np.random.default_rng(run.seed))
        while found := search.next_tour(ANY_COST):
            yield tree.tour(found[1])


def improving_turns(
    problem: Problem, run: Run, incumbent: Incumbent, regions: bool = True
) -> Turns:
    """Ends when no tour is better than the incumbent."""
    tree = Tree(problem)
    run.built()
    for tour in _lone_square(problem):
        incumbent.consider(tour)
    if _has_no_move(tree):
        return None
    branching = _branching_turns(tree, run, incumbent, regions)
    if not can_grow(problem):
        return (yield from branching)
    finding = Contestant(branching, SMALL_SHARE, trial=_WORK_TO_FIND_A_PATH)
    return (yield from take_turns([finding, Contestant(growing_turns(problem, incumbent))]))


def _branching_turns(tree: "Tree", run: Run, incumbent: Incumbent, regions: bool) -> Turns:
    rng, unit = np.random.default_rng(run.seed), max(tree.per_skip, 1)
    proof, walk = TreeSearch(tree, rng), Regions(tree, rng)
    bound, stride, last_nodes = 0, 1, _NODES_OF_A_TURN
    while True:
        found = proof.next_tour(proof.nodes + _NODES_OF_A_TURN)
        tours = [found] if found else walk.step() if regions and not proof.is_exhausted else []
        for cost, taken in tours:
            if cost < tree.cost_of(incumbent):
                incumbent.consider(tree.tour(taken))
                yield 0
        # The stride is such that each proof takes a few times the nodes of the one before.
        if proof.is_exhausted:
            stride *= 2 if proof.nodes < 3 * last_nodes else 1
            last_nodes = max(proof.nodes, _NODES_OF_A_TURN)
            bound = proof.limit + 1
        elif proof.nodes > 10 * last_nodes:
            stride = max(stride // 2, 1)
        # Another member of a portfolio may have a higher bound, or a better tour.
        bound = max(bound, unit * (run.account.least_cost or 0))
        best = tree.cost_of(incumbent)
        if run.wants_best and best <= ANY_COST:
            run.bound_cost(min(bound, best) // unit)
        if bound >= best:
            return None
        if proof.limit < bound:
            proof = TreeSearch(tree, rng)
        if best <= ANY_COST:
            proof.limit = min(proof.limit, bound + stride * unit - 1, best - 1)
        yield _NODE_WORK * _NODES_OF_A_TURN * tree.problem.n + _STEP_WORK


def _has_no_move(tree: "Tree") -> bool:
    """Cases that the search would miss, or see only after very long."""
    problem = tree.problem
    board, closed, visits_all = problem.board, problem.closed, not problem.longest
    return bool(
        (tree.given < 0).any()
        or (not closed and problem.start is not None and problem.start == problem.end)
        or (visits_all and not problem.graph.degrees.all())
        or (
            board
            and problem.symmetry
            and symmetry_obstacle(board, problem.symmetry, closed, visits_all)
        )
    )


def _lone_square(problem: Problem) -> Iterator[Ints]:
    """A tour without moves is no cycle through the dummy."""
    ends = {problem.start, problem.end} - {None}
    may_stay = not (problem.closed or problem.required_edges or len(ends) > 1)
    if may_stay and (problem.longest or problem.n == 1):
        yield np.array([*ends] or [0])


class Tree:
    """A problem as the arrays of the kernel.

    The edges are the problem's moves, and if it is open, one from each vertex to a dummy.

    Every tour takes the `given` edges; -1 among them is a required move that does not exist.
    """

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        n, moves = problem.n, problem.graph.edge_array
        spokes = np.column_stack([np.arange(n), np.full(n, n)])
        self.ends = moves if problem.closed else np.concatenate([moves, spokes])
        outer = [vertex for vertex in (problem.start, problem.end) if vertex is not None]
        required = np.array(sorted(required_pairs(problem)), dtype=np.int64).reshape(-1, 2)
        self.given = geometry.moves_between(problem.graph, *required.T)
        if not problem.closed:
            self.given = np.append(self.given, len(moves) + np.array(outer, dtype=np.int64))

        self.vertices = np.zeros(n + (not problem.closed), VERTEX)
        self.edges = np.zeros(len(self.ends), EDGE)
        self.search = np.zeros(1, SEARCH)
        self.lists = np.empty(0, dtype=np.int32)
        self._lay_out_graph()
        self._lay_out_geometry()
        if problem.longest:
            self._allow_skips(outer)
        self.search["unmet"] = (self.vertices["optional"] == 0).sum()

    def _lay_out_graph(self) -> None:
        vertices, edges = self.vertices, self.edges
        edges["u"], edges["v"] = self.ends.T
        at_each_end = np.arange(len(edges)).repeat(2)
        vertices["first"], vertices["last"] = self._list(vertices, self.ends.ravel(), at_each_end)
        vertices["undecided"] = vertices["last"] - vertices["first"]
        vertices["mate"] = np.arange(len(vertices))
        self.search["real"] = self.problem.n

    def _lay_out_geometry(self) -> None:
        problem, vertices, edges = self.problem, self.vertices, self.edges
        board, graph = problem.board, problem.graph
        edges["image"] = np.arange(len(edges))
        if board is None:
            return
        # From the rim inwards, so that the tour is completed where there is most freedom.
        offsets = 2 * board.labels(np.arange(board.n)) - (board.rows - 1, board.columns - 1)
        vertices["rank"][: board.n] = -np.hypot(*offsets.T) * 100
        if problem.symmetry:
            images = geometry.move_images(board, graph, problem.symmetry)
            edges["image"][: len(images)] = images
        if problem.uncrossed or problem.minimise == "crossings":
            pairs = geometry.crossing_pairs(board, graph)
            edges["first"], edges["last"] = self._list(edges, pairs.ravel(), pairs[:, ::-1].ravel())
            self.search["uncrossed"] = problem.uncrossed
            self.search["per_crossing"] = not problem.uncrossed
        if problem.minimise == "turns":
            rows = geometry.straight_pairs(board, graph)
            places = self._list(vertices, rows[:, 0].repeat(2), rows[:, 1:].ravel())
            vertices["first_straight"], vertices["last_straight"] = places
            self.search["per_turn"] = 1

    def _allow_skips(self, outer: list[int]) -> None:
        problem = self.problem
        self.vertices["optional"][: problem.n] = True
        self.vertices["optional"][outer] = False
        # More than all turns or crossings together, which only break ties.
        self.search["per_skip"] = len(self.lists) + problem.n if problem.minimise else 1
        colours = np.array(problem.graph.distances(0)) % 2
        self.vertices["colour"][: problem.n] = colours
        self.search["bipartite"] = np.diff(colours[problem.graph.edge_array]).all()

    def _list(self, records: Ints, owners: Ints, items: Ints) -> tuple[Ints, Ints]:
        """Appends the items to `lists`, by owner. Returns where each owner's begin and end."""
        order = owners.argsort(kind="stable")
        places = len(self.lists) + np.searchsorted(owners[order], np.arange(len(records) + 1))
        self.lists = np.append(self.lists, items[order].astype(np.int32))
        return places[:-1], places[1:]

    @property
    def per_skip(self) -> int:
        return int(self.search["per_skip"][0])

    def cost_of(self, incumbent: Incumbent) -> int:
        """As the kernel counts it. Without a tour, it is more than any."""
        if incumbent.costs is None:
            return ANY_COST + 1
        skips, *others = incumbent.costs if self.problem.longest else (0, *incumbent.costs)
        return skips * self.per_skip + sum(others)

    def tour(self, taken: Ints) -> Ints:
        visited, ends = np.unique(self.ends[taken].ravel(), return_inverse=True)
        (cycle,) = cycles_of(links_of(ends.reshape(-1, 2)))
        return tour_from_cycle(self.problem, visited[cycle])


class TreeSearch:
    """For tours that cost at most `limit`, take each edge e in `given`, and leave out each ~e."""

    def __init__(
        self, tree: Tree, rng: np.random.Generator, limit: int = ANY_COST, given: Ints | None = None
    ) -> None:
        self.limit = limit
        self.is_exhausted = False
        self._search, self._edges = tree.search.copy(), tree.edges.copy()
        self._edges["rank"] = rng.integers(2**30, size=len(tree.edges))
        self._arrays = (
            self._search,
            tree.vertices.copy(),
            self._edges,
            tree.lists,
            np.empty(len(tree.edges), dtype=np.int32),
            np.empty(len(tree.vertices), dtype=np.int32),
            np.concatenate([tree.given, [] if given is None else given]).astype(np.int32),
        )

    @property
    def nodes(self) -> int:
        return int(self._search["nodes"][0])

    def next_tour(self, most_nodes: int) -> tuple[int, Ints] | None:
        """Its cost and its edges. None if there is no more, or at `most_nodes` in all."""
        self._search["limit"] = self.limit
        ending = next_cycle(*self._arrays, most_nodes)
        self.is_exhausted = ending == EXHAUSTED
        if ending != FOUND:
            return None
        return int(self._search["cost"][0]), np.flatnonzero(self._edges["state"] == TAKEN)


_NODES_OF_A_STEP = 1000
_STEPS_BEFORE_RESTART = 1000


class Regions:
    """Improves a tour by freeing one region at a time, and searching for a better path through it.

    Each step must change the tour, and may make it a little worse.
    """

    def __init__(self, tree: Tree, rng: np.random.Generator) -> None:
        self._tree, self._rng = tree, rng
        self._taken: Ints | None = None
        self._cost = self._least_cost = ANY_COST
        self._steps_in_vain = 0
        self._size = 20.0
        board = tree.problem.board
        self._squares = board.labels(np.arange(board.n)) if board else None

    def step(self) -> Iterator[tuple[int, Ints]]:
        """Yields the cost and the edges of each tour that it comes to."""
        tree, nodes = self._tree, _NODES_OF_A_STEP
        self._steps_in_vain += 1
        if self._taken is None or self._steps_in_vain > _STEPS_BEFORE_RESTART:
            search, self._least_cost = TreeSearch(tree, self._rng), ANY_COST
            nodes += tree.problem.n
        else:
            worse = int(self._rng.exponential()) * max(tree.per_skip, 1)
            search = TreeSearch(tree, self._rng, self._cost + worse, self._given(self._taken))
        while found := search.next_tour(nodes):
            self._cost, self._taken = found
            search.limit = self._cost - 1
            if self._cost < self._least_cost:
                self._least_cost, self._steps_in_vain = self._cost, 0
            yield found
        # The size settles where three searches in four finish.
        growth = 0.2 if search.is_exhausted else -0.6
        self._size = min(max(self._size + growth, 3), tree.problem.n)

    def _given(self, taken: Ints) -> Ints:
        """The tour's edges outside a region are kept, and one of those inside is ruled out."""
        tree = self._tree
        in_region = np.zeros(tree.problem.n + 1, dtype=bool)
        in_region[self._distances().argsort()[: int(self._size)]] = True
        in_region[-1] = self._rng.random() < 0.5  # the dummy, which frees both ends
        is_free = in_region[tree.ends[:, 0]] | in_region[tree.ends[:, 1]]
        if tree.problem.symmetry:
            for _ in range(3):
                is_free |= is_free[tree.edges["image"]]
        inside = self._rng.permutation(taken[is_free[taken]])
        return np.append(taken[~is_free[taken]], ~inside[:1])

    def _distances(self) -> Ints:
        """From a random centre. On a board they are skewed, so that regions are ellipses."""
        problem, rng = self._tree.problem, self._rng
        centre = int(rng.integers(problem.n))
        if self._squares is None:
            return np.asarray(problem.graph.distances(centre) + rng.random(problem.n))
        offsets = self._squares - self._squares[centre] + rng.normal(size=2)
        return np.asarray(np.hypot(*(offsets @ rng.normal(size=(2, 2))).T))


# Branch and bound for the cheapest cycle of a graph: take an edge, or else leave it out.
#
# After each choice, what follows from it is decided too: a vertex has two edges, or none if it is
# optional; an edge and its image go together; no cycle closes early; and if `uncrossed`, no two
# edges cross. The trail lists the decided edges in order, so that they can be undone.
#
# A cycle costs `per_skip` for each vertex that it leaves out, `per_turn` for each that it does not
# pass straight, and `per_crossing` for each crossing. The whole search is in the arrays that are
# passed, so it can stop and go on. Its own numbers are in the record `s`.


@inner
def _count(s: Any, vertices: Vertices, edges: Edges, lists: Int32s, edge: Any, sign: int) -> None:
    """Enters a decided edge in the counts, or with a `sign` of -1 takes it out again."""
    for end in (edge.u, edge.v):
        vertex = vertices[end]
        vertex.undecided -= sign
        if edge.state == TAKEN:
            is_only_edge = vertex.taken == (sign < 0)
            vertex.taken += sign
            s.paths += sign * is_only_edge
            s.unmet -= sign * (is_only_edge and not vertex.optional)
    if edge.state == TAKEN:
        s.taken += sign
        s.paths -= sign
        s.crossings += sign * edge.crossed
        for index in range(edge.first, edge.last):
            edges[lists[index]].crossed += sign


@inner
def _decide(
    s: Any, vertices: Vertices, edges: Edges, lists: Int32s, trail: Int32s, e: int, state: int
) -> None:
    edge = edges[e]
    u, v = vertices[edge.u], vertices[edge.v]
    if edge.state != UNDECIDED:
        s.is_stuck |= edge.state != state
        return
    if state == TAKEN:
        is_closed = s.taken > 0 and s.paths == 0
        closes_early = u.mate == edge.v and (s.paths > 1 or s.unmet > 0)
        if is_closed or closes_early or u.taken == 2 or v.taken == 2:
            s.is_stuck = True
            return
        edge.mate_of_u, edge.mate_of_v = u.mate, v.mate
        vertices[edge.mate_of_u].mate = edge.mate_of_v
        vertices[edge.mate_of_v].mate = edge.mate_of_u
    edge.state, edge.is_choice = state, False
    trail[s.decided] = e
    s.decided += 1
    _count(s, vertices, edges, lists, edge, 1)


@inner
def _backtrack(s: Any, vertices: Vertices, edges: Edges, lists: Int32s, trail: Int32s) -> int:
    """Undoes the last choice and all after it. Returns its edge, or -1 if there was none."""
    while s.decided:
        s.decided -= 1
        s.propagated = s.decided
        edge = edges[trail[s.decided]]
        _count(s, vertices, edges, lists, edge, -1)
        if edge.state == TAKEN:
            vertices[edge.mate_of_u].mate = edge.u
            vertices[edge.mate_of_v].mate = edge.v
        edge.state = UNDECIDED
        if edge.is_choice:
            return int(trail[s.decided])
    return -1


@inner
def _propagate(s: Any, vertices: Vertices, edges: Edges, lists: Int32s, trail: Int32s) -> None:
    while s.propagated < s.decided and not s.is_stuck:
        edge = edges[trail[s.propagated]]
        s.propagated += 1
        if edge.image >= 0:
            _decide(s, vertices, edges, lists, trail, edge.image, edge.state)
        if edge.state == TAKEN and s.uncrossed:
            for index in range(edge.first, edge.last):
                _decide(s, vertices, edges, lists, trail, lists[index], LEFT)
        for end in (edge.u, edge.v):
            vertex = vertices[end]
            spare = vertex.taken + vertex.undecided - 2
            is_needed = vertex.taken > 0 or not vertex.optional
            if is_needed and spare < 0:
                s.is_stuck = True
            elif vertex.undecided and (vertex.taken == 2 or spare < 0 or (is_needed and not spare)):
                state = LEFT if spare else TAKEN
                for index in range(vertex.first, vertex.last):
                    if edges[lists[index]].state == UNDECIDED:
                        _decide(s, vertices, edges, lists, trail, lists[index], state)
        a, b = edge.mate_of_u, edge.mate_of_v
        if edge.state == TAKEN and (s.paths > 1 or s.unmet > 0):
            near = vertices[min(a, b)]
            for index in range(near.first, near.last):
                closing = edges[lists[index]]
                if closing.u + closing.v == a + b and closing.state == UNDECIDED:
                    _decide(s, vertices, edges, lists, trail, lists[index], LEFT)


@inner
def _least_skips(s: Any, vertices: Vertices, edges: Edges, lists: Int32s, queue: Int32s) -> int:
    """The cycle gains only vertices that its paths can reach, and it alternates in colour."""
    reached = 0
    for v in range(s.real):
        vertices[v].seen = vertices[v].taken > 0
        queue[reached] = v
        reached += vertices[v].seen
    if not reached:
        for v in range(s.real):
            vertices[v].seen = vertices[v].undecided > 0
            queue[reached] = v
            reached += vertices[v].seen
    done = dark = 0
    while done < reached:
        v = queue[done]
        done += 1
        dark += vertices[v].colour
        if vertices[v].undecided:
            for index in range(vertices[v].first, vertices[v].last):
                edge = edges[lists[index]]
                other = edge.u + edge.v - v
                if edge.state == UNDECIDED and other < s.real and not vertices[other].seen:
                    vertices[other].seen = True
                    queue[reached] = other
                    reached += 1
    if s.bipartite:
        reached = min(reached, 2 * min(dark, reached - dark) + (len(vertices) > s.real))
    return int(s.real - reached)


@inner
def _least_turns(s: Any, vertices: Vertices, edges: Edges, lists: Int32s) -> int:
    turns = s.real
    for vertex in vertices:
        if s.taken and not s.paths and not vertex.taken:
            continue  # The cycle has closed without it.
        for index in range(vertex.first_straight, vertex.last_straight, 2):
            one, other = edges[lists[index]].state, edges[lists[index + 1]].state
            if one != LEFT and other != LEFT and (one == TAKEN) + (other == TAKEN) == vertex.taken:
                turns -= 1
                break
    return int(turns)


@inner
def _least_crossings(s: Any, vertices: Vertices, edges: Edges, lists: Int32s) -> int:
    """Each vertex still needs edges, which cross taken ones. An edge is seen from both ends."""
    twice = 0
    for vertex in vertices:
        if vertex.taken == 1 or (vertex.taken == 0 and not vertex.optional):
            least = second = _LATE
            for index in range(vertex.first, vertex.last):
                edge = edges[lists[index]]
                if edge.state == UNDECIDED:
                    least, second = min(least, edge.crossed), min(second, max(least, edge.crossed))
            twice += least if vertex.taken else least + second
    return int(s.crossings + (twice + 1) // 2)


@inner
def _next_edge(s: Any, vertices: Vertices, edges: Edges, lists: Int32s) -> int:
    """At the vertex with the least choice, the edge to the vertex with the least choice."""
    at, least = -1, (_LATE * 4, 0)
    for v in range(len(vertices)):
        vertex = vertices[v]
        if vertex.undecided:
            key = (vertex.undecided + (not vertex.taken) * vertex.optional * _LATE, vertex.rank + 0)
            if key < least:
                at, least = v, key
    if at < 0:
        return -1
    best, least = -1, (_LATE * 4, 0)
    for index in range(vertices[at].first, vertices[at].last):
        edge = edges[lists[index]]
        if edge.state == UNDECIDED:
            other = vertices[edge.u + edge.v - at]
            key = (other.undecided + 2 * s.per_crossing * edge.crossed, edge.rank + 0)
            if key < least:
                best, least = lists[index], key
    return best


@kernel
def next_cycle(
    search: Searches,
    vertices: Vertices,
    edges: Edges,
    lists: Int32s,
    trail: Int32s,
    queue: Int32s,
    given: Int32s,
    most_nodes: int,
) -> int:
    """Goes on to the next cycle that costs at most `limit`, or until `nodes` is `most_nodes`.

    At first, each edge e in `given` is taken, and each ~e is left out.
    """
    s = search[0]
    if not s.nodes:
        for e in given:
            _decide(s, vertices, edges, lists, trail, max(e, ~e), TAKEN if e >= 0 else LEFT)
    while s.nodes < most_nodes:
        s.nodes += 1
        _propagate(s, vertices, edges, lists, trail)
        is_closed, s.cost = s.taken and not s.paths, 0
        if not s.is_stuck and (is_closed or s.limit < ANY_COST):
            if s.per_skip:
                s.cost += s.per_skip * _least_skips(s, vertices, edges, lists, queue)
            if s.per_turn:
                s.cost += s.per_turn * _least_turns(s, vertices, edges, lists)
            if s.per_crossing:
                s.cost += s.per_crossing * _least_crossings(s, vertices, edges, lists)
        if s.is_stuck or s.cost > s.limit or not (s.taken or s.decided < len(edges)):
            e = _backtrack(s, vertices, edges, lists, trail)
            if e < 0:
                return EXHAUSTED
            s.is_stuck = False
            _decide(s, vertices, edges, lists, trail, e, LEFT)
        elif is_closed:
            s.is_stuck = True
            return FOUND
        else:
            e = _next_edge(s, vertices, edges, lists)
            _decide(s, vertices, edges, lists, trail, e, TAKEN)
            if s.is_stuck:
                s.is_stuck = False
                _decide(s, vertices, edges, lists, trail, e, LEFT)
            else:
                edges[e].is_choice = True
    return PAUSED
