"""The lazy loop."""

from collections.abc import Iterator

import numpy as np
from pysat.solvers import Solver

from models._lazy.cover import Cover
from models._lazy.merging import merge_subtours
from models._problems.graph import Graph
from models._run import Run


def hamiltonian_cycles(graph: Graph, run: Run, merge: bool) -> Iterator[list[int]]:
    if graph.degrees.min() < 2:
        return
    edges = graph.edge_array
    incident: list[list[int]] = [[] for _ in range(graph.n)]
    for variable, (u, v) in enumerate(graph.edges, 1):
        incident[u].append(variable)
        incident[v].append(variable)
    solver = Solver(name="minicard")
    for literals in incident:
        solver.add_atmost(literals, 2)
        solver.add_atmost([-literal for literal in literals], len(literals) - 2)
    run.record(solver="minicard", variables=len(edges), clauses=2 * graph.n)
    run.built()
    rounds = 0
    while solver.solve():
        rounds += 1
        run.record(rounds=rounds)
        chosen = np.flatnonzero(np.array(solver.get_model()) > 0)
        cover = Cover(edges[chosen])
        groups = cover.cycles()
        if merge and not run.wants_all:
            groups = merge_subtours(cover, groups, graph.neighbours)
        if len(groups) == 1:
            yield cover.cycles()[0]
            solver.add_clause((-1 - chosen).tolist())
            continue
        for group in groups:
            inside = np.zeros(graph.n, dtype=bool)
            inside[group] = True
            cut = np.flatnonzero(inside[edges[:, 0]] != inside[edges[:, 1]]) + 1
            if len(cut) < 2:
                return
            solver.add_atmost((-cut).tolist(), len(cut) - 2)
