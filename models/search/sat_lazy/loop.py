"""The lazy loop: find a cover, cut off its subtours, and go again."""

from models.model.run import Run
from models.search.sat_lazy.formulas import GraphFormula
from models.search.sat_lazy.piece_formula import PieceFormula
from models.search.turns import Turns


def lazy_loop(formula: GraphFormula | PieceFormula, run: Run) -> Turns:
    loop = formula.solving.lazy_loop(formula.cycle_or_cuts, in_turns=True)
    while True:
        run.record(technique=formula.name)
        try:
            yield next(loop)
        except StopIteration as end:
            return end.value  # type: ignore[no-any-return]


def next_round(run: Run, technique: str) -> None:
    run.record(technique=technique, rounds=int(run.statistics["rounds"]) + 1)
