"""Tries every way to give each vertex two moves, in the order that the certificate lists.

The moves so far form paths. Choices that look alike from the vertices still to come are kept once,
as a state: for each of those vertices, the other end of its path, which is the vertex itself while
it has no move, or FULL once it has two. Any order is sound. A poor one meets the limits below.
"""

from itertools import combinations

from models.no_tour.verifier.problem import Conclusion, InvalidCertificate, StoredProblem, require

WIDEST = 32
MOST_STATES_AT_ONCE = 200_000
MOST_TRIES = 5_000_000

_FULL = -1
_PAST_THE_LIMIT = "replaying this order would take the verifier past its limit of"


def frontier(problem: StoredProblem, listed: list[int]) -> Conclusion:
    require(len(listed) == problem.n, f"the order does not list all the {problem.many}")
    require(problem.circuit_size >= 3, "the problem is too small for an order to settle it")
    order = [*listed, *range(problem.n, problem.circuit_size)]
    onward: list[set[int]] = [set() for _ in order]
    for u, v in problem.circuit_edges.tolist():
        onward[u].add(v)
        onward[v].add(u)
    required = {*problem.circuit_required, *((v, u) for u, v in problem.circuit_required)}
    waiting: list[int] = []
    states: set[tuple[int, ...]] = {()}
    tries = widest = 0
    for done, v in enumerate(order):
        for u in onward[v]:
            onward[u].remove(v)
        known = [*waiting, *({v, *onward[v]} - set(waiting))]
        unmet, waiting = known[len(waiting) :], [u for u in known if u != v]
        widest = max(widest, len(waiting))
        require(widest <= WIDEST, f"{_PAST_THE_LIMIT} {WIDEST} {problem.many} half done")
        must = {u for u in onward[v] if (v, u) in required}
        all_are_known = done + len(known) == len(order)
        before, states = states, set()
        for state in before:
            ends = dict(zip(known, (*state, *unmet), strict=True))
            for chosen in combinations(onward[v], _lacking(ends, v)):
                tries += 1
                after = ends.copy()
                if (
                    must.issubset(chosen)
                    and all(_join(after, v, u, all_are_known) for u in chosen)
                    and all(_lacking(after, u) <= len(onward[u]) for u in onward[v])
                ):
                    states.add(tuple(map(after.__getitem__, waiting)))
            if tries > MOST_TRIES:
                raise InvalidCertificate(f"{_PAST_THE_LIMIT} {MOST_TRIES:,} tries")
            if len(states) > MOST_STATES_AT_ONCE:
                raise InvalidCertificate(
                    f"{_PAST_THE_LIMIT} {MOST_STATES_AT_ONCE:,} states at once"
                )
        if not states:
            return Conclusion(
                f"taking the {problem.many} in the given order, with at most {widest} half done "
                "at once, every choice of moves ends in a short cycle or a dead end"
            )
    raise InvalidCertificate("replaying the order finds a tour")


def _lacking(ends: dict[int, int], v: int) -> int:
    return 0 if ends[v] == _FULL else 2 if ends[v] == v else 1


def _join(ends: dict[int, int], v: int, u: int, all_are_known: bool) -> bool:
    """Adds a move. False if it is a third at u, or closes a cycle that leaves out some vertex."""
    a, b = ends[v], ends[u]
    if b == _FULL:
        return False
    ends[v] = ends[u] = _FULL
    if a == u:
        return all_are_known and set(ends.values()) == {_FULL}
    ends[a], ends[b] = b, a
    return True
