"""The reasons that a person can follow. Each takes lists of vertices, and words what they show."""

import math
from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from models.no_tour.verifier.problem import (
    Conclusion,
    InvalidCertificate,
    Numbers,
    StoredProblem,
    Vertices,
    counted,
    mask,
    pieces,
    require,
)

# The moves that a separator leaves show its pieces, unless they are too many to follow.
_MOST_MOVES_DRAWN = 40


def question(problem: StoredProblem, listed: Numbers) -> Conclusion:
    """What is asked contradicts itself."""
    if problem.closed and problem.n < 3:
        return Conclusion(f"a closed tour needs three {problem.many} or more")
    if not problem.closed and problem.n > 1 and len(set(problem.ends)) < len(problem.ends):
        place = problem.name(problem.ends[0])
        return Conclusion(f"an open tour cannot both start and end at {place}", problem.ends[:1])
    if move := problem.missing_edge():
        between = problem.names(list(move))
        return Conclusion(
            f"the tour must move between {between}, and there is no such move", list(move)
        )
    wanted = np.array(sorted(move for move in problem.circuit_moves if problem.n not in move))
    if problem.directed and len(wanted):
        for against in wanted[~np.isin(wanted @ (problem.n, 1), problem.arcs @ (problem.n, 1))]:
            here, there = map(problem.name, against)
            sentence = (
                f"the tour must move from {here} to {there}, and that move leads the other way"
            )
            return Conclusion(sentence, against)
    raise InvalidCertificate("nothing in the question itself rules out a tour")


def few_moves(problem: StoredProblem, listed: Numbers) -> Conclusion:
    """Only the ends of an open tour get by with one move, and no vertex with none."""
    degrees = np.bincount(problem.moves_at(listed)[:, 0], minlength=problem.n)
    require(len(listed), f"no {problem.one} is listed")
    for vertex in listed:
        name = problem.name(vertex)
        require(degrees[vertex] < 2, f"{name} has {degrees[vertex]} moves, which is enough")
        if degrees[vertex] == 0:
            return Conclusion(f"{name} has no move", [vertex])
        if problem.closed:
            return Conclusion(f"{name} has only one move, and a closed tour needs two", [vertex])
    require(len({*listed, *problem.ends}) > 2, f"the listed {problem.many} can be the tour's ends")
    have = "has" if len(listed) == 1 else "each have"
    asked = " and ".join(f"{role}s at {problem.name(end)}" for role, end in problem.roles.items())
    but = f"the tour {asked}" if asked else "a tour has only two ends"
    return Conclusion(
        f"{problem.names(listed)} {have} only one move and so must be an end, but {but}", listed
    )


def colours(problem: StoredProblem, listed: Numbers) -> Conclusion:
    """Every move joins a listed vertex to an unlisted one, so a tour alternates."""
    common = mask(problem.n, listed)
    if not _is_chequered(problem, common):
        same = problem.edges[common[problem.edges[:, 0]] == common[problem.edges[:, 1]]]
        if len(same):
            raise InvalidCertificate(
                f"the move between {problem.names(same[0])} does not change colour"
            )
    if 2 * len(listed) < problem.n:
        common = ~common
    more, fewer = int(np.count_nonzero(common)), int(np.count_nonzero(~common))
    on_rare = [f"{role}, {problem.name(v)}" for role, v in problem.roles.items() if not common[v]]
    counts = f"{problem.count(more)} of one colour and {fewer:,} of the other"
    if problem.closed:
        require(more != fewer, f"{counts} allow a closed tour")
        so = "a closed tour needs as many of each"
    elif more - fewer > 1:
        so = "a tour needs the counts to differ by one at most"
    elif more - fewer == 1:
        require(on_rare, f"{counts} allow this open tour")
        so = f"a tour starts and ends on the commoner colour, and the {on_rare[0]}, is on the other"
    else:
        require(len(problem.ends) == 2 and len(on_rare) != 1, f"{counts} allow this open tour")
        so = f"a tour's ends differ in colour, and {problem.names(problem.ends)} do not"
    verb = "is" if more == 1 else "are"
    return Conclusion(f"there {verb} {counts}; every move changes colour, so {so}", listed)


def _chessboard(problem: StoredProblem) -> Numbers:
    """The colour of each square, as 0 or 1."""
    colour = np.zeros((problem.rows, problem.columns), dtype=np.int8)
    colour[::2, 1::2] = colour[1::2, ::2] = 1
    return colour.ravel()[problem.numbers]


def _is_chequered(problem: StoredProblem, marked: NDArray[np.bool_]) -> bool:
    """Whether these are one colour of a chessboard, which a leap of odd length changes."""
    if sum(problem.leap) % 2 == 0:
        return False
    agrees = _chessboard(problem) == marked
    return bool(agrees.all() or not agrees.any())


def _disconnected(problem: StoredProblem) -> Conclusion:
    piece = _kept_by_the_leap(problem)
    if piece is None or (piece == piece[0]).all():
        piece = pieces(problem.n, problem.edges)
    there = int((piece != piece[0]).argmax())
    require(there, "the problem is in one piece")
    sizes = np.bincount(piece)
    smallest = np.where(sizes, sizes, problem.n).argmin()
    sentence = f"no sequence of moves leads from {problem.name(0)} to {problem.name(there)}"
    return Conclusion(sentence, np.flatnonzero(piece == smallest))


def _kept_by_the_leap(problem: StoredProblem) -> Numbers | None:
    """Something about each square that no move changes. It saves building a large graph."""
    if not problem.on_board:
        return None
    if sum(problem.leap) % 2 == 0:
        return _chessboard(problem)
    return problem.numbers % problem.columns % min(math.gcd(*problem.leap), problem.columns)


def separator(problem: StoredProblem, listed: Numbers) -> Conclusion:
    """Without k vertices a cycle falls into k stretches at most, and each stays in one piece."""
    if not len(listed):
        return _disconnected(problem)
    removed = mask(problem.n + 1, [*listed, problem.n])
    kept = problem.edges[~removed[problem.edges].any(axis=1)]
    piece = pieces(problem.n, kept)
    count = len(np.unique(piece)) - len(listed)

    tour = "a closed tour" if problem.closed else "an open tour"
    most = len(listed) if problem.closed else len(listed) + 1
    # No stretch lies between two removed vertices that follow each other, or beyond an end.
    inner = [edge for edge in problem.circuit_required if removed[list(edge)].all()]
    most -= len(inner)
    if any(v == problem.n for _, v in inner):
        tour += " that starts or ends among them"
    elif not problem.closed and len(problem.ends) == 2 and len(set(piece[problem.ends])) == 1:
        most -= 1
        tour += " with both ends in one piece"
    if any(v < problem.n for _, v in inner):
        tour += " with the required moves"
    leaves = (
        f"removing {problem.count(len(listed))} ({problem.names(listed)}) "
        f"leaves {counted(count, 'piece')}"
    )
    require(count > max(most, 0), f"{leaves}, which {tour} could join")
    moves = [(u, v) for u, v in kept.tolist()] if len(kept) <= _MOST_MOVES_DRAWN else []
    return Conclusion(f"{leaves}, and {tour} can join {max(most, 0):,} at most", listed, moves)


def forced_moves(problem: StoredProblem, listed: Numbers) -> Conclusion:
    """Each listed vertex in turn has just two moves left, and takes both."""
    taken: dict[int, set[int]] = defaultdict(set)
    for u, v in problem.circuit_required:
        taken[u].add(v)
        taken[v].add(u)
    edges = problem.circuit_edges
    neighbours: dict[int, list[int]] = defaultdict(list)
    for u, v in edges[mask(problem.circuit_size, listed)[edges].any(axis=1)].tolist():
        neighbours[u].append(v)
        neighbours[v].append(u)

    def conclusion(sentence: str, vertices: list[int]) -> Conclusion:
        moves = sorted((u, v) for u in taken for v in taken[u] if u < v < problem.n)
        return Conclusion(sentence, [vertex for vertex in vertices if vertex < problem.n], moves)

    def cause(vertices: Vertices) -> str:
        forced = f"the moves forced at {problem.names(vertices)}" if len(vertices) else ""
        asked = "what is asked of the tour" if problem.circuit_required else ""
        return f"{forced}, with {asked}," if forced and asked else forced or "the required moves"

    for vertex, others in taken.items():
        if len(others) > 2:
            return conclusion(f"too many moves are required at {problem.name(vertex)}", [vertex])
    for done, vertex in enumerate(listed.tolist()):
        left = [w for w in neighbours[vertex] if w in taken[vertex] or len(taken[w]) < 2]
        name = problem.name(vertex)
        require(len(left) <= 2, f"{name} has more than two moves left, so none is forced")
        if len(left) < 2:
            return conclusion(f"{cause(listed[:done])} leave {name} too few moves", [vertex])
        for other in left:
            taken[vertex].add(other)
            taken[other].add(vertex)

    cycle = _short_cycle(taken, problem.circuit_size)
    if problem.n in cycle:
        what = f"make a path from end to end through only {len(cycle) - 1:,}"
    else:
        what = f"close a cycle through only {len(cycle):,}"
    return conclusion(f"{cause(listed)} {what} of the {problem.count(problem.n)}", cycle)


def _short_cycle(taken: dict[int, set[int]], size: int) -> list[int]:
    """A connected part of the taken moves in which every vertex has two."""
    seen: set[int] = set()
    for first in taken:
        part = [] if first in seen else [first]
        seen.add(first)
        for vertex in part:
            part += taken[vertex] - seen
            seen |= taken[vertex]
        if 0 < len(part) < size and all(len(taken[vertex]) == 2 for vertex in part):
            return part
    raise InvalidCertificate("the forced moves lead to no contradiction")


def one_way(problem: StoredProblem, listed: Numbers, others: Numbers) -> Conclusion:
    """A tour ends in each set that no move leaves, and starts in each that no move enters."""
    require(0 < len(listed) < problem.n, f"some {problem.many} must be listed, and not all")
    inside, beside = mask(problem.n, listed), mask(problem.n, others)
    require(not (inside & beside).any(), "the two lists overlap")
    tails, heads = problem.arcs.T
    for direction, role, here, there in (
        ("out of", "end", tails, heads),
        ("into", "start", heads, tails),
    ):
        if any((trap[here] & ~trap[there]).any() for trap in (inside, beside)):
            continue
        fact = f"no move leads {direction} {problem.names(listed)}"
        if problem.closed:
            return Conclusion(f"{fact}, and a closed tour needs one", listed)
        if len(others):
            sentence = (
                f"{fact}, nor {direction} {problem.names(others)}, and a tour has only one {role}"
            )
            return Conclusion(sentence, [*listed, *others])
        for asked, vertex in problem.roles.items():
            if inside[vertex] != (asked == role):
                so = f"so a tour {role}s there, and cannot {asked} at {problem.name(vertex)}"
                return Conclusion(f"{fact}, {so}", listed)
    raise InvalidCertificate(f"a tour could pass through the listed {problem.many}")


def crowding(problem: StoredProblem, listed: Numbers) -> Conclusion:
    """The listed vertices need more moves than their neighbours can take."""
    return Conclusion(_shortfall(problem, listed, [], 0), listed)


def enclosure(problem: StoredProblem, listed: Numbers, enclosed: Numbers) -> Conclusion:
    """The same, given that a tour has fewer than k moves among k vertices that are not all."""
    require(
        0 < len(enclosed) < problem.circuit_size,
        f"some {problem.many} must be enclosed, and not all",
    )
    inside = set(enclosed.tolist())
    most = len(inside) - 1 - sum(u in inside and v in inside for u, v in problem.circuit_required)
    do = "close a cycle of their own"
    has_both_ends = not problem.closed and len(inside.intersection(problem.ends)) == 2
    if has_both_ends and len(inside) < problem.n:
        # The tour leaves them and comes back.
        most -= 1
        do += " or make a path from end to end"
    shortfall = _shortfall(problem, listed, enclosed, most)
    return Conclusion(
        f"{problem.names(enclosed)} would have to {do}: otherwise {shortfall}", enclosed
    )


def _shortfall(problem: StoredProblem, listed: Numbers, enclosed: Vertices, most: int) -> str:
    """A tour has at most `most` moves among the enclosed vertices, beyond those required."""
    size, edges = problem.circuit_size, problem.circuit_edges
    required = np.array(sorted(problem.circuit_required), dtype=np.int64).reshape(-1, 2)
    need = np.maximum(2 - np.bincount(required.ravel(), minlength=size), 0)
    key = np.array([size, 1])
    free = edges[~np.isin(edges @ key, required @ key)]
    crowded, inner = mask(size, listed), mask(size, enclosed)[free].all(axis=1)
    # Such a move would serve two listed vertices, and is counted once.
    require(not crowded[free[inner]].all(axis=1).any(), "an enclosed move has both ends listed")
    u, v = free[~inner].T
    offered = np.bincount(np.concatenate([v[crowded[u]], u[crowded[v]]]), minlength=size)
    room = np.minimum(offered, need)
    needed = int(need[crowded].sum())
    taken = int(room[: problem.n].sum()) + most
    if not problem.closed:
        # A free end of the tour saves a move.
        needed -= int(room[problem.n])
    require(needed > taken, f"the neighbours can take the moves of the listed {problem.many}")
    more = " beyond those required" if problem.required_edges or problem.required_moves else ""
    return (
        f"a tour needs {counted(needed, 'move')}{more} at {problem.count(len(listed))} "
        f"({problem.names(listed)}), and their neighbours, which have two moves each in a tour, "
        f"can take only {taken:,}"
    )
