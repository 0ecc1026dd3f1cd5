"""Which moves the depth-first search tries from the head of its path, and in what order."""

from models.search.walking.walks import Walk


class NextMoves:
    """Follows the search through `enter` and `leave`. `visited` is the search's own list."""

    def __init__(
        self,
        walk: Walk,
        neighbours: list[list[int]],
        visited: list[bool],
        ordered: bool,
        prune: bool,
    ) -> None:
        self._walk = walk
        self._neighbours = neighbours
        self._visited = visited
        self._ordered = ordered
        self._prune = prune
        self._last = len(neighbours) - 1
        self._given = set(walk.vertex_at.values())
        self._constrained = bool(walk.partners or walk.vertex_at)
        # The ways out of each vertex: its unvisited neighbours. To stop is the end's way out.
        self._onward = [len(around) for around in neighbours]
        if walk.end is not None:
            self._onward[walk.end] += 1
        # For each step, how many more vertices may become dead ends.
        self._spare = [0] * (len(neighbours) + 1)
        dead_ends = sum(ways < 2 for ways in self._onward) - (self._onward[walk.start] < 2)
        self._spare[0] = (walk.end is None) - dead_ends

    def enter(self, vertex: int, step: int) -> list[int]:
        """The vertices to try next, now that the path has reached `vertex` at `step`."""
        onward, visited, end = self._onward, self._visited, self._walk.end
        moves = []
        for other in self._neighbours[vertex]:
            onward[other] -= 1
            if not visited[other]:
                moves.append(other)
        if step + 1 < self._last:
            if end is not None and onward[end] == 1:
                return []
            if self._prune:
                moves = self._without_dead_ends(vertex, step, moves)
            if end in moves:
                moves.remove(end)
        if step == 0:
            moves = [other for other in moves if other not in self._walk.barred_first]
        if self._constrained:
            moves = self._as_asked(vertex, step, moves)
        if self._ordered and len(moves) > 1:
            moves.sort(key=onward.__getitem__)
        return moves

    def leave(self, vertex: int) -> None:
        onward = self._onward
        for other in self._neighbours[vertex]:
            onward[other] += 1

    def _without_dead_ends(self, vertex: int, step: int, moves: list[int]) -> list[int]:
        """A neighbour with one way out becomes a dead end, unless the path goes there now."""
        onward = self._onward
        urgent = []
        for other in moves:
            if onward[other] < 2:
                if not onward[other]:
                    return []
                urgent.append(other)
        # The step before charged for all its urgent moves, and this vertex may be one of them.
        refund = step > 0 and onward[vertex] == 1
        self._spare[step + 1] = spare = self._spare[step] + refund - len(urgent)
        if spare >= 0:
            return moves
        return urgent if spare == -1 else []

    def _as_asked(self, vertex: int, step: int, moves: list[int]) -> list[int]:
        """The moves that keep to the required edges and the clues."""
        for partner in self._walk.partners.get(vertex, ()):
            if not self._visited[partner]:
                moves = [partner] if partner in moves else []
        if step + 1 in self._walk.vertex_at:
            return [other for other in moves if other == self._walk.vertex_at[step + 1]]
        moves = [other for other in moves if other not in self._given]
        if goal := self._walk.goals.get(step + 1):
            return [other for other in moves if goal.is_in_reach(other, step + 1)]
        return moves
