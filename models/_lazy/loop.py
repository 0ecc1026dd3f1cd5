"""The lazy loop: solve, merge the subtours, cut off those that remain, and solve again."""

from collections import Counter
from collections.abc import Iterator, Set
from contextlib import suppress

from models._errors import GaveUp
from models._lazy.cover import Cover
from models._lazy.elimination import EliminatedFormula
from models._lazy.flow import cover_by_flow, find_colouring
from models._lazy.formulas import ArcFormula, EdgeFormula, LazyFormula
from models._lazy.merging import merge_subtours
from models._lazy.reordering import reordered
from models._lazy.rerouting import reroute_subtours
from models._lazy.settings import Settings
from models._lazy.sweep import cycle_by_sweep
from models._problems.graph import Graph, Ints
from models._run import Run

Cycle = list[int]

# What the plain formula may spend before the costlier techniques are set up.
_TRIAL_ROUNDS = 20
_TRIAL_CONFLICTS = 3000


def hamiltonian_cycles(graph: Graph, run: Run, settings: Settings) -> Iterator[Cycle]:
    """One cycle, or each of them once if the run wants all."""
    run.record(rounds=0)
    if not settings.reorder:
        yield from _Search(graph, run, settings).cycles()
        return
    graph, old_number = reordered(graph)
    for cycle in _Search(graph, run, settings).cycles():
        yield old_number[cycle].tolist()


class _Search:
    def __init__(self, graph: Graph, run: Run, settings: Settings) -> None:
        self.graph = graph
        self.run = run
        self.settings = settings
        self.rounds = 0
        self.cuts: list[Set[int]] = []
        self.formulas: list[LazyFormula] = []
        self.last_cover: Cover | None = None

    def cycles(self) -> Iterator[Cycle]:
        graph, settings = self.graph, self.settings
        if settings.flow and (colouring := find_colouring(graph)):
            self.run.record(decided_by="flow")
            chosen = cover_by_flow(graph, colouring)
            if chosen is None:
                return
            if not self.run.wants_all and (cycle := self._cycle_or_cuts(chosen)):
                yield cycle
                return
        formula = self._formula(EdgeFormula if settings.variables == "edges" else ArcFormula)
        if self.run.wants_all:
            while cycle := self._solve(formula):
                chosen = formula.chosen()
                yield cycle
                formula.block(chosen)
        elif cycle := self._one_cycle(formula):
            yield cycle

    def _one_cycle(self, formula: LazyFormula) -> Cycle | None:
        """Goes from the cheapest technique to the costliest."""
        with suppress(GaveUp):
            return self._solve(formula, _TRIAL_ROUNDS, _TRIAL_CONFLICTS)
        if self.settings.sweep:
            with suppress(GaveUp):
                edges = cycle_by_sweep(self.graph)
                self.run.record(decided_by="sweep")
                return None if edges is None else Cover(edges).cycles()[0]
        if self.settings.eliminate:
            formula = self._formula(EliminatedFormula)
        return self._solve(formula)

    def _formula(self, kind: type[LazyFormula]) -> LazyFormula:
        solver = self.settings.solver
        if solver == "auto":
            solver = {EdgeFormula: "minicard", EliminatedFormula: "gluecard4"}.get(
                kind, "cadical195"
            )
        formula = kind(self.graph, solver)
        for cut in self.cuts:
            formula.add_cut(cut)
        if self.last_cover and kind is EdgeFormula:
            formula.prefer(self.last_cover.chosen(self.graph))
        self.formulas.append(formula)
        self._record()
        self.run.built()
        return formula

    def _solve(
        self, formula: LazyFormula, rounds: int | None = None, conflicts: int | None = None
    ) -> Cycle | None:
        """A Hamiltonian cycle, or None if there is none. Gives up at the end of its budget."""
        last_round = None if rounds is None else self.rounds + rounds
        while self.rounds != last_round:
            left = (
                None
                if conflicts is None
                else conflicts - int(formula.clauses.effort()["conflicts"])
            )
            self.rounds += 1
            satisfiable = formula.clauses.solve(left)
            self._record()
            if satisfiable is None:
                break
            if not satisfiable:
                return None
            known = len(self.cuts)
            if cycle := self._cycle_or_cuts(formula.chosen()):
                return cycle
            for cut in self.cuts[known:]:
                formula.add_cut(cut)
        raise GaveUp

    def _cycle_or_cuts(self, chosen: Ints) -> Cycle | None:
        """The Hamiltonian cycle that this cover can be made into. Otherwise, notes new cuts."""
        cover = Cover(self.graph.edge_array[chosen])
        subtours = remaining = cover.cycles()
        if len(subtours) == 1:
            return subtours[0]
        # While listing, a merged cycle could be one that was listed before.
        if self.settings.merge and not self.run.wants_all:
            remaining = merge_subtours(cover, subtours, self.graph.neighbours)
            if len(remaining) == 1:
                return cover.cycles()[0]
            if self.settings.reroute:
                remaining = reroute_subtours(cover, self.graph.neighbours)
                if len(remaining) == 1:
                    return remaining[0]
        self.last_cover = cover
        self.cuts += _smaller_sides(remaining + subtours * self.settings.early_cuts, self.graph.n)
        return None

    def _record(self) -> None:
        clauses = self.formulas[-1].clauses
        effort: Counter[str] = Counter()
        for formula in self.formulas:
            effort.update(formula.clauses.effort())
        self.run.record(
            solver=clauses.name,
            decided_by=type(self.formulas[-1]).__name__,
            variables=clauses.top,
            clauses=clauses.count,
            rounds=self.rounds,
            **effort,
        )


def _smaller_sides(subtours: list[Cycle], n: int) -> list[Set[int]]:
    sides = (
        frozenset(s) if 2 * len(s) <= n else frozenset(range(n)).difference(s) for s in subtours
    )
    return list(dict.fromkeys(sides))
