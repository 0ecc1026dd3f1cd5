"""The order of work: the cheap techniques one after another, and then the formulas by turns.

Forced edges, one cover, the flow and the sweep each decide many graphs. What is left goes to the
lazy loop, where the formula that suits the graph's structure gets most of the work.
"""

from collections.abc import Callable, Generator, Iterator
from functools import cached_property, partial

import numpy as np

from models.kernels.colouring import Colouring, find_colouring
from models.kernels.covers.first_cover import first_cover
from models.kernels.covers.links import cycles_of, links_of
from models.kernels.covers.merging import merge_subtours
from models.kernels.covers.rerouting import reroute_subtours
from models.kernels.flow import CoverFlow
from models.kernels.forcing import forced_edges_conflict
from models.kernels.pieces.gadgets import gadget_plan
from models.kernels.pieces.splitting import MOST_EDGES, NO_PLAN, Splitting
from models.kernels.relaxation import refute_by_relaxation
from models.kernels.reordering import reordered
from models.kernels.sparse import is_connected
from models.model.gc_pause import collector_paused
from models.model.run import Run
from models.problem.graph import Graph, Ints
from models.search.sat_lazy.elimination import EliminatedFormula, eliminates_all
from models.search.sat_lazy.formulas import ArcFormula, EdgeFormula, GraphFormula
from models.search.sat_lazy.loop import lazy_loop, next_round
from models.search.sat_lazy.piece_formula import PieceFormula
from models.search.sat_lazy.settings import Settings
from models.search.turns import (
    SMALL_SHARE,
    Contestant,
    Turns,
    answer_of,
    heuristic,
    is_tight,
    take_turns,
)

# Work for each edge, in the units of turns.py.
_PATIENCE = 100
_PATIENCE_WITH_GADGETS = 5
_SWEEP_WORK = 1500
_PLAIN_BUILDING = 500
_ELIMINATED_BUILDING = 4000

# A linear program is not cut short, and it soon either refutes or gives up.
_MOST_EDGES_TO_RELAX = 10_000
_RELAXATION_SHARE = 30
_COVERS_OF_A_BOARD = 3
_MOST_WAYS = 2000
# Of the edges' cost to a solver. Where the sweep leaves less, pieces are worth a formula.
_HALF_LEFT = 0.5
_LITTLE_LEFT = 0.1


def hamiltonian_cycles(graph: Graph, run: Run, settings: Settings) -> Iterator[Ints]:
    """One cycle, or each of them once if the run wants all."""
    if run.wants_all:
        yield from _Search(graph, run, settings).all_cycles()
    elif (cycle := answer_of(lazy_turns(graph, run, settings))) is not None:
        yield cycle


def lazy_turns(graph: Graph, run: Run, settings: Settings) -> Turns:
    search = _Search(graph, run, settings)
    cycle = yield from search.one_cycle()
    return None if cycle is None else search.old_number[cycle]


class _Search:
    def __init__(self, graph: Graph, run: Run, settings: Settings) -> None:
        self.graph = self.given_graph = graph
        self.old_number: Ints = np.arange(graph.n)
        self.run = run
        self.settings = settings
        # No structure speaks for any formula, so the covers are as likely to win.
        self._is_formless = False
        self.random = np.random.RandomState(run.seed)
        run.record(sat_calls=run.statistics.get("sat_calls", 0), rounds=0)

    def one_cycle(self) -> Turns:
        settings = self.settings
        if self._forcing_refutes():
            return None
        self._reorder()
        covers = self._by_covers()
        for attempt in range(_COVERS_OF_A_BOARD if settings.flow else 0):
            try:
                yield next(covers)
            except StopIteration as stop:
                cycle: Ints = stop.value
                return cycle
            if self._colouring is None:
                break
            if attempt == 0 and self._flow_refutes():
                return None
        splitting = None
        if (settings.sweep or settings.split) and self._can_split():
            self.run.built()
            self.run.record(technique="sweep")
            splitting = self._splitting(NO_PLAN) if settings.sweep else None
            if splitting and splitting.is_decided:
                return _cycle_of(splitting)
            yield splitting.work if splitting else 0
        contestants = self._formulas(splitting)
        if settings.flow and settings.merge:
            contestants.append(heuristic(covers, self.graph))
            if self._is_formless:
                contestants[-1].share = 1 / 2
        if (
            settings.relax
            and self._colouring
            and len(self.graph.edge_array) <= _MOST_EDGES_TO_RELAX
        ):
            contestants.insert(0, Contestant(self._by_relaxation(), _RELAXATION_SHARE))
        return (yield from take_turns(contestants))

    def all_cycles(self) -> Iterator[Ints]:
        if self._forcing_refutes():
            return
        self._reorder()
        if self.settings.flow and self._flow_refutes():
            return
        formula = self._graph_formula(self._plain_kind)
        while (cycle := answer_of(lazy_loop(formula, self.run))) is not None:
            yield self.old_number[cycle]
            formula.block(cycle)

    def _forcing_refutes(self) -> bool:
        if self.settings.force and forced_edges_conflict(self.graph):
            self.run.record(technique="forced edges")
            return True
        return False

    def _reorder(self) -> None:
        if self.settings.reorder:
            self.graph, self.old_number = reordered(self.graph)

    def _by_covers(self) -> Generator[int, None, Ints]:
        """Each turn makes a cover and merges it, with more patience than the last."""
        self.run.built()
        of_an_edge = _PATIENCE_WITH_GADGETS if self._has_gadgets else _PATIENCE
        patience = of_an_edge * len(self.graph.targets) // 2 + 10_000
        while True:
            next_round(self.run, "flow")
            arrays = self.graph.offsets, self.graph.targets
            links, is_whole, work = first_cover(*arrays, self._seed())
            if is_whole:
                if self.settings.merge:
                    merge_subtours(*arrays, links)
                if self.settings.merge and self.settings.reroute:
                    work += reroute_subtours(*arrays, links, self._seed(), patience)[1]
                if len(cycles := cycles_of(links)) == 1:
                    return cycles[0]
            yield work + 10_000
            patience += patience // 2 if is_whole and self.settings.reroute else 0

    @cached_property
    def _colouring(self) -> Colouring | None:
        # The dummy vertices are told by their given numbers.
        return find_colouring(self.given_graph)

    @property
    def _has_gadgets(self) -> bool:
        """A guess. A board with many holes has forced edges too."""
        return is_tight(self.graph) and not self._colouring

    def _flow_refutes(self) -> bool:
        """Also drops the edges that are in no cover."""
        graph = self.graph
        if self._colouring is None:
            return False
        self.run.record(technique="flow")
        flow = CoverFlow(graph, self._colouring.renumbered(self.old_number))
        if (cover := flow.first_cover()) is None:
            return True
        self.graph = Graph.from_edges(graph.n, graph.edge_array[flow.usable_edges(cover)])
        return not is_connected(self.graph)

    def _by_relaxation(self) -> Turns:
        self.run.record(technique="relaxation")
        for work in refute_by_relaxation(self.graph):
            yield work
            self.run.record(technique="relaxation")
        return None

    def _can_split(self) -> bool:
        return bool(len(self.graph.edge_array) <= MOST_EDGES and self.graph.degrees.min() >= 2)

    def _splitting(self, plan: Ints) -> Splitting:
        work = _SWEEP_WORK * len(self.graph.edge_array) if self.settings.sweep else 0
        return Splitting(self.graph, plan, _MOST_WAYS, work)

    def _formulas(self, swept: Splitting | None) -> list[Contestant]:
        """The main ones have a full share. The others wait until those have had some turns."""
        settings, m = self.settings, len(self.graph.edge_array)

        def on_the_graph(kind: type[GraphFormula], building: int) -> Contestant:
            turns = self._by_formula(partial(self._graph_formula, kind))
            return Contestant(turns, SMALL_SHARE, work=building * m)

        plain = on_the_graph(self._plain_kind, _PLAIN_BUILDING)
        eliminated = on_the_graph(EliminatedFormula, _ELIMINATED_BUILDING)
        left = swept.share_left if swept else 1
        can_split = settings.split and self._can_split()
        if can_split and left < _LITTLE_LEFT:
            main = [Contestant(self._by_pieces(swept))]
        elif can_split and self._has_gadgets:
            main = [Contestant(self._by_pieces(None))]
        elif settings.eliminate and eliminates_all(self.graph):
            main = [eliminated]
        elif settings.flow and self._colouring and settings.variables == "edges":
            # On boards, either one may be a hundred times as fast as the other.
            main = [plain, on_the_graph(ArcFormula, 0)]
        elif can_split and left < _HALF_LEFT:
            main = [Contestant(self._by_pieces(None))]
        else:
            main, self._is_formless = [plain], True
        for contestant in main:
            contestant.share, contestant.work = 1, 0
        others = [plain, eliminated] if settings.eliminate else [plain]
        return main + [contestant for contestant in others if contestant not in main]

    def _by_pieces(self, splitting: Splitting | None) -> Turns:
        if splitting is None:
            plan, work = gadget_plan(self.graph, self._seed())
            splitting = self._splitting(plan)
            if splitting.is_decided:
                self.run.record(technique="sweep")
                return _cycle_of(splitting)
            yield work + splitting.work
        solver, command = self.settings.solver_or(PieceFormula.best_solver), self.settings.command
        build = partial(PieceFormula, splitting, self.run, solver, command)
        return (yield from self._by_formula(build))

    @property
    def _plain_kind(self) -> type[GraphFormula]:
        return EdgeFormula if self.settings.variables == "edges" else ArcFormula

    def _graph_formula(self, kind: type[GraphFormula]) -> GraphFormula:
        settings = self.settings
        # A merged cycle could be one that was listed before.
        merge = settings.merge and not self.run.wants_all
        # MiniSat refutes a board much sooner, and a board that needs a formula is a hard one.
        is_hard_board = settings.flow and self._colouring and not self.run.wants_all
        solver = settings.solver_or("minisat22" if is_hard_board else kind.best_solver)
        return kind(self.graph, self.run, solver, settings.command, merge)

    def _by_formula(self, build: Callable[[], GraphFormula | PieceFormula]) -> Turns:
        with collector_paused():
            formula = build()
        return (yield from lazy_loop(formula, self.run))

    def _seed(self) -> int:
        return self.random.randint(2**30)


def _cycle_of(decided: Splitting) -> Ints | None:
    edges = decided.tour()
    return None if edges is None else cycles_of(links_of(edges))[0]
