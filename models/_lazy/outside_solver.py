"""A DIMACS program, behind the methods of a python-sat solver that `Clauses` calls."""

from collections import Counter

from models._sat.program import run_program


class OutsideSolver:
    """Starts the program afresh for each round. It can be given neither phases nor a budget."""

    def __init__(self, command: str) -> None:
        self._command = command
        self._clauses: list[list[int]] = []
        self._variables = 0
        self._true: set[int] = set()
        self._effort: Counter[str] = Counter()

    def add_clause(self, clause: list[int]) -> None:
        self._clauses.append(clause)
        self._variables = max(self._variables, *map(abs, clause))

    def set_phases(self, literals: list[int]) -> None:
        pass

    def conf_budget(self, conflicts: int) -> None:
        pass

    def solve(self) -> bool:
        literals, effort = run_program(self._command, self._variables, self._clauses)
        self._effort.update(effort)
        self._true = set(literals or ())
        return literals is not None

    solve_limited = solve

    def get_model(self) -> list[int]:
        return [v if v in self._true else -v for v in range(1, self._variables + 1)]

    def accum_stats(self) -> Counter[str]:
        if not self._effort:
            raise NotImplementedError("the program prints no statistics")
        return self._effort
