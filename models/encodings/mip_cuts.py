"""Dantzig, Fulkerson and Johnson's integer program: degrees, and a cut for each subtour.

Variables    edge[u, v]: 1 if the cycle joins u and v
Constraints  two edges: at each vertex, they sum to 2
             cuts: those that leave a subtour's vertices sum to at least 2. If vertices may be
                 left out, that holds only while one inside and one outside are both visited.
Size         m columns and n rows, before the cuts
Source       Dantzig, Fulkerson and Johnson 1954, doi:10.1287/opre.2.4.393
"""

from collections.abc import Callable
from itertools import cycle
from typing import Annotated

from models import Edges, Graph, Mip, mip_model
from models.encodings.parts import KERNELS, merged


@mip_model(lazy=True, handles="longest", imports=KERNELS)
def mip_cuts(
    mip: Mip,
    graph: Graph,
    merge: Annotated[bool, "join subtours by swapping two edges, before cutting"] = True,
) -> Edges:
    """The lazy integer program: two edges at each vertex, and cuts only when subtours appear.

    Every 2-factor of the graph comes from the MIP solver. Its subtours are merged where
    swapping two edges joins them. One cycle that satisfies every row is the answer; otherwise two
    edges are required to leave each subtour, and the program is solved again.
    """
    edges = mip.cycle_edges(graph)

    def cut_subtours(value: Callable[[int], int]) -> None:
        subtours = edges.cycles(value)
        if len(subtours) == 1:
            return
        if mip.skips:
            return _cut_if_on_both_sides(mip, edges, subtours)
        if merge:
            fewer = merged(graph, subtours)
            if len(fewer) > 1:
                subtours = fewer
            elif mip.accepts(edges.present(edges.pairs_of(fewer[0]))):
                return
        for subtour in subtours:
            mip.add(edges.leaving(subtour), low=2)

    mip.refine(cut_subtours)
    return edges


def _cut_if_on_both_sides(mip: Mip, edges: Edges, subtours: list[list[int]]) -> None:
    def witnesses(vertices: list[int]) -> list[int]:
        """One vertex that must be visited is as good as all the others."""
        return [v for v in vertices if v not in mip.skips][:1] or vertices

    for subtour in subtours:
        leaving = dict.fromkeys(edges.leaving(subtour), 1)
        others = [v for other in subtours if other is not subtour for v in other]
        for pair in zip(witnesses(subtour), cycle(witnesses(others))):
            mip.add(leaving | {mip.skips[v]: 2 for v in pair if v in mip.skips}, low=2)
