"""Outside programs, with Python scripts as stand-ins."""

import shlex
import sys
import time

import networkx as nx
import psutil
import pytest

from models import InputError, Problem
from runners import api
from tests.reading import GRID, SWAPPED, for_each, saved

WARNSDORFF = """
import sys
rows, columns, *at = map(int, sys.argv[1:] or sys.stdin.read().split())
at, steps = (at[0] - FIRST, at[1] - FIRST), {}
def onward(r, c):
    near = [(r + a, c + b) for a in range(-2, 3) for b in range(-2, 3) if abs(a * b) == 2]
    return [s for s in near if 0 <= s[0] < rows and 0 <= s[1] < columns and s not in steps]
while at:
    steps[at] = len(steps) + 1
    at = min(onward(*at), key=lambda square: len(onward(*square)), default=None)
print("Solution found:")
for r in range(rows):
    print(*(steps.get((r, c), 0) for c in range(columns)))
"""
BRUTE_FORCE = """
import itertools, sys
header, *lines = map(str.split, open(sys.argv[1]))
edges = {frozenset(line[1:]) for line in lines}
def cycles(walk):
    rest = [str(v) for v in range(1, int(header[2]) + 1) if str(v) not in walk]
    if not rest and frozenset((walk[0], walk[-1])) in edges:
        yield walk
    for v in rest:
        if frozenset((walk[-1], v)) in edges:
            yield from cycles([*walk, v])
for cycle in itertools.islice(cycles(["1"]), 1):
    print("solution:", *cycle, "\\ns SATISFIABLE")
    sys.exit(10)
print("s UNSATISFIABLE")
sys.exit(20)
"""
BOARD = " {rows} {columns} {row} {column}"


def model(source, rest=BOARD):
    script = saved(source, "my program; $HOME.py")
    return f"program:command={shlex.join([sys.executable, '-S', str(script)])}{rest}"


@for_each(("first", "rest"), [(0, BOARD), (1, r":input={rows} {columns}\n{row1} {column1}")])
def test_it_is_told_the_size_and_the_start(first, rest):
    answer = api.solve("6x7", model(f"FIRST = {first}{WARNSDORFF}", rest), start="0,6")
    assert (answer.status, answer.tour[0], len(answer.tour)) == ("found", (0, 6), 42)


@for_each(
    ("source", "status", "reason"),
    [
        (f"print([[0] * 6] * 5); print({GRID})", "found", ""),
        ("print('No solution exists')", "gave-up", "no tour"),
        ("print([[-1] * 6] * 5)", "gave-up", "no tour"),
        (f"print({SWAPPED})", "wrong", "step 19 (a5) to step 20 (d4) is not a knight's move"),
        (f"print({GRID}); 1 / 0", "error", "status 1: ZeroDivisionError"),
        ("import os; os.kill(os.getpid(), 15)", "error", "signal 15"),
    ],
)
def test_only_a_checked_tour_is_an_answer(source, status, reason):
    answer = api.solve("5x6", model(source), start="3,1")
    assert answer.status == status
    assert reason in (answer.reason or "")


@for_each(
    ("problem", "options", "rest", "status"),
    [
        ("5x6", {"start": "3,1"}, "", "found"),
        ("5x6", {"start": "0,0"}, BOARD, "wrong"),
        ("5x6", {"start": "0,0"}, " {rows} {columns}", "unsupported"),
        ("5x6", {"closed": True, "start": "3,1"}, BOARD, "unsupported"),
        ("6x6", {}, BOARD, "wrong"),
        ("6x6", {}, "", "unsupported"),
        ("5x6", {"end": "4,1"}, BOARD, "unsupported"),
        ("5x6", {"piece": "0,1"}, BOARD, "unsupported"),
        (str(saved("#....\n.....\n.....\n.....", "holes")), {}, BOARD, "unsupported"),
        ("petersen", {}, BOARD, "unsupported"),
    ],
)
def test_it_is_held_only_to_what_it_was_told(problem, options, rest, status):
    assert api.solve(problem, model(f"print({GRID})", rest), **options).status == status


def test_a_solver_for_cycles_gets_any_problem_as_a_graph():
    ring = Problem.from_edges(4, [(0, 2), (2, 1), (1, 3), (3, 0)], directed=True, start=1)
    problems = [ring, "3x4", nx.cycle_graph("abcde"), "3x3"]
    runs = api.compare(problems, model(BRUTE_FORCE, " {in}"), repeats=2, certify=False).runs
    assert [run["status"] for run in runs] == [*["found"] * 6, "gave-up", "gave-up"]
    answer = api.solve("petersen", model("print(*range(1, 11))", " {in}"), closed=True)
    assert (answer.status, answer.reason[-14:]) == ("wrong", "is not an edge")


def test_its_own_children_end_with_it_at_the_limit(tmp_path):
    source = f"""
import subprocess, sys
child = subprocess.Popen([sys.executable, "-S", "-c", "import time; time.sleep(60)"])
with open({str(tmp_path / "pid")!r}, "w") as file:
    print(child.pid, file=file)
child.wait()
"""
    assert api.solve(5, model(source), time_limit=1).status == "timeout"
    pid = int((tmp_path / "pid").read_text())

    def is_alive():
        try:
            return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    assert not all(is_alive() and not time.sleep(0.05) for _ in range(100))


def test_its_memory_counts():
    source = "import time; held = b'x' * 2**29; time.sleep(60)"
    assert api.solve(5, model(source), memory_limit=400).status == "memout"


def test_commas_and_colons_stay_in_the_command():
    source = f"import sys; assert sys.argv[1:] == ['5x6', '3,1', 'a:b', '{{x}}']; print({GRID})"
    models = model(source, " {rows}x{columns} {row},{column} a:b {x}:label=mine") + ",warnsdorff"
    runs = api.compare("5x6", models, start="3,1").runs
    assert (runs[0]["label"], runs[0]["status"]) == ("mine", "found")
    assert len(runs) == 2


@for_each(
    ("text", "cause"),
    [
        ("program", "needs a command"),
        ("program:command=no-such-program", "not found"),
        (model("", " {cols}"), "unknown field 'cols'; did you mean"),
    ],
)
def test_a_bad_command_is_refused_before_any_run(text, cause):
    with pytest.raises(InputError, match=cause):
        api.solve(5, text)
