"""The verifier, on the released certificates and on spoilt copies of them."""

import ast
import hashlib
import json
import shutil
from itertools import combinations, permutations, product
from pathlib import Path

import pytest
from dratify import check_proof, parse_dimacs

from models.backends.sat.solvers import new_solver
from models.errors import InputError
from models.no_tour import verifier
from models.no_tour.verifier.certificate import KINDS, check_evidence
from models.no_tour.verifier.drat import TourFormula, _check_proof
from models.no_tour.verifier.problem import InvalidCertificate, stored_problem
from models.problem.problem import Problem
from runners._run.certify import verify_certificate
from tests.oracle import board, brute_force_count, random_directed_problem, random_problem

STORED = Path(__file__).parents[2] / "released" / "fixtures" / "certificates"
ENCLOSING_EDGES = "01 04 05 06 08 12 23 25 26 27 28 37 38 47 48 56"
PROBLEMS = {
    "question": board("5", start="0,0", end="0,0"),
    "few-moves": board("2x7"),
    "colours": board("5", closed=True),
    "forced-moves": board("4", closed=True),
    "separator": board("4x8", closed=True),
    "crowding": board("3x6"),
    "enclosure": Problem.from_edges(
        9, [tuple(map(int, e)) for e in ENCLOSING_EDGES.split()], closed=True
    ),
    "drat": board("3x7", start="1,3"),
}


@pytest.fixture
def copy(tmp_path):
    return lambda kind: shutil.copytree(STORED / kind, tmp_path / kind)


def edit_document(folder, change):
    path = folder / "certificate.json"
    document = json.loads(path.read_text())
    change(document)
    path.write_text(json.dumps(document))


def edit_lines(path, change):
    path.write_text("\n".join(change(path.read_text().splitlines())) + "\n")


def rejection(folder, problem=None):
    holds, sentence = verify_certificate(folder, problem)
    assert not holds
    return sentence


@pytest.mark.parametrize("kind", PROBLEMS)
def test_format_1_is_accepted_for_its_own_problem_alone(kind):
    assert verify_certificate(STORED / kind, PROBLEMS[kind])[0]
    for other in PROBLEMS.keys() - {kind}:
        assert "about a problem with another" in rejection(STORED / kind, PROBLEMS[other])


@pytest.mark.parametrize(
    ("options", "respect"),
    [
        ({"start": "0,0"}, "start"),
        ({"start": "1,3", "end": "0,0"}, "end"),
        ({"start": "1,3", "closed": True}, "closure"),
        ({"start": "1,3", "piece": "zebra"}, "piece"),
    ],
)
def test_the_difference_is_named(options, respect):
    assert f"another {respect}" in rejection(STORED / "drat", board("3x7", **options))


@pytest.mark.parametrize(
    ("kind", "change"),
    [
        ("question", {"end": 24}),
        ("few-moves", {"rows": 3}),
        ("colours", {"closed": False}),
        ("colours", {"columns": 6}),
        ("forced-moves", {"rows": 6, "columns": 6}),
        ("separator", {"closed": False}),
        ("crowding", {"columns": 7}),
        ("enclosure", {"closed": False}),
        ("drat", {"start": 0}),
        ("drat", {"start": None}),
    ],
)
def test_a_changed_problem_fails(copy, kind, change):
    folder = copy(kind)
    edit_document(folder, lambda document: document["problem"].update(change))
    assert rejection(folder)


def test_no_evidence_at_all_rules_out_a_problem_with_a_tour():
    problems = [p for p in (random_problem(seed, 5) for seed in range(70)) if brute_force_count(p)]
    assert len(problems) > 15
    for problem in problems:
        stated = stored_problem(problem)
        # One square is turned away before any argument is heard.
        for size in range(problem.n + 1 if problem.n > 1 else 0):
            for kind in (kind for kind, (_, keys) in KINDS.items() if keys == ["vertices"]):
                choose = permutations if kind == "forced-moves" else combinations
                for listed in choose(range(problem.n), size):
                    with pytest.raises(InvalidCertificate):
                        check_evidence(stated, kind, {"vertices": list(listed)})


def test_no_enclosure_rules_out_a_problem_with_a_tour():
    problems = [p for p in (random_problem(seed, 5) for seed in range(70)) if brute_force_count(p)]
    for problem in (p for p in problems if p.n > 1):
        stated, vertices = stored_problem(problem), range(problem.n)
        subsets = [list(s) for size in range(problem.n + 1) for s in combinations(vertices, size)]
        for listed, enclosed in product(subsets, repeat=2):
            with pytest.raises(InvalidCertificate):
                check_evidence(stated, "enclosure", {"vertices": listed, "enclosed": enclosed})


def test_no_one_way_set_rules_out_a_problem_with_a_tour():
    problems = filter(brute_force_count, (random_directed_problem(seed, 4) for seed in range(80)))
    for problem in (p for p in problems if p.n > 1):
        stated, vertices = stored_problem(problem), range(problem.n)
        subsets = [list(s) for size in range(problem.n + 1) for s in combinations(vertices, size)]
        for listed, others in product(subsets, repeat=2):
            with pytest.raises(InvalidCertificate):
                check_evidence(stated, "one-way", {"vertices": listed, "others": others})


def test_one_square_has_an_open_tour(copy):
    folder = copy("few-moves")
    edit_document(folder, lambda document: document["problem"].update(rows=1, columns=1))
    edit_document(folder, lambda document: document.update(vertices=[0]))
    assert "one square is an open tour" in rejection(folder)


@pytest.mark.parametrize("closed", [False, True])
def test_every_tour_satisfies_the_formula(closed):
    n = 11
    problem = Problem.from_edges(n, combinations(range(n), 2), closed=closed)
    formula = TourFormula(stored_problem(problem), [[0, 1], [2, 5, 7, 8], list(range(n - 1))])
    with new_solver("minisat22") as solver:
        solver.append_formula(clause for clause, _ in formula.clauses())
        for stride in range(1, n):
            cycle = [step * stride % n for step in range(n)] + [n] * (not closed)
            moves = [sorted((cycle[i - 1], cycle[i])) for i in range(len(cycle))]
            assert solver.solve([x if e in moves else -x for x, e in enumerate(formula.edges, 1)])


def test_the_formula_is_that_of_the_release():
    """The digest is of the clauses that the release's prover and verifier both built."""
    formulas = []
    for closed in (False, True):
        problem = board("6", closed=closed, start="0,0", end="1,2")
        # Cuts of every width, on both sides of the format's limit of 24 edges.
        formula = TourFormula(stored_problem(problem), [list(range(size)) for size in range(1, 36)])
        formulas.append([formula.variables, [clause for clause, _ in formula.clauses()]])
    assert hashlib.sha256(json.dumps(formulas).encode()).hexdigest()[:16] == "5cef4a18b0bdc6c1"


def test_a_dropped_proof_line_fails_exactly_when_it_is_needed(copy):
    folder = copy("drat")
    lines = (folder / "proof.drat").read_text().splitlines()
    cnf = parse_dimacs((folder / "formula.cnf").read_text())
    needed = 0
    for index in [i for i, line in enumerate(lines) if not line.startswith("d")][::4]:
        text = "\n".join(lines[:index] + lines[index + 1 :])
        (folder / "proof.drat").write_text(text)
        holds, sentence = verify_certificate(folder)
        assert holds == check_proof(cnf, text, check_rat=False).ok
        needed += "proof.drat" in sentence
    assert needed


@pytest.mark.parametrize(
    ("name", "change", "words"),
    [
        ("formula.cnf", lambda lines: [*lines, "1 0"], "do not give this clause"),
        ("formula.cnf", lambda lines: [*lines[:5], "0", *lines[5:]], "line 6"),
        ("formula.cnf", lambda lines: lines[:-1], "ends early"),
        ("formula.cnf", lambda lines: ["p cnf 1 1", *lines[2:]], "header"),
        ("formula.cnf", lambda lines: [], "too short"),
        ("proof.drat", lambda lines: ["0"], "does not follow"),
        ("proof.drat", lambda lines: lines[:-1], "ends before the empty clause"),
        ("proof.drat", lambda lines: ["99999999999999 0", *lines], "no such variable"),
        ("proof.drat", lambda lines: ["9" * 5000 + " 0"], "plain ASCII"),
        ("proof.drat", lambda lines: ["d"], "cut off"),
    ],
)
def test_an_edited_file_fails(copy, name, change, words):
    folder = copy("drat")
    edit_lines(folder / name, change)
    assert words in rejection(folder)


@pytest.mark.parametrize("name", ["certificate.json", "formula.cnf", "proof.drat"])
def test_a_cut_off_file_fails(copy, name):
    folder = copy("drat")
    data = (folder / name).read_bytes().rstrip()
    for length in [*range(0, len(data), len(data) // 9), len(data) - 1]:
        (folder / name).write_bytes(data[:length])
        assert name in rejection(folder)


def test_windows_line_ends_and_a_byte_order_mark_are_harmless(copy):
    folder = copy("drat")
    for path in folder.iterdir():
        path.write_text(path.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert verify_certificate(folder)[0]


@pytest.mark.parametrize(
    ("cut", "words"),
    [([], "cut 1 is false"), ([0, 1], "cut 1"), ([21], "not a square"), ([3, 3], "twice")],
)
def test_a_false_cut_fails(copy, cut, words):
    folder = copy("drat")
    edit_document(folder, lambda document: document["cuts"].__setitem__(0, cut))
    assert words in rejection(folder)


def test_a_deleted_reason_does_not_refute_a_satisfiable_formula(tmp_path):
    proof = tmp_path / "proof.drat"
    proof.write_text("d -1 2 0\n-2 0\n0\n")
    with pytest.raises(InvalidCertificate, match="line 2"):
        _check_proof(2, [[1], [-1, 2]], proof)


@pytest.mark.parametrize("kind", ["drat", "separator", "graph"])
def test_any_value_in_any_place_gives_a_message(copy, kind):
    folder = copy("separator" if kind == "graph" else kind)
    path = folder / "certificate.json"
    original = json.loads(path.read_text())
    if kind == "graph":
        asked = {"closed": True, "start": None, "end": None, "required_edges": []}
        original["problem"] = {"vertices": [1, 2, 3], "edges": [[1, 2], [2, 3]], **asked}
        original["vertices"] = [2]
    junk = ["x", -1, 1.5, 10**30, 10**9, {}, [[]], [None], [-1], [10**30], [[0, 10**9]], [True]]
    for value in junk:
        for key in original.keys() | original["problem"].keys() | {"extra"}:
            document = json.loads(json.dumps(original))
            (document if key in original else document["problem"])[key] = value
            path.write_text(json.dumps(document))
            assert rejection(folder), (key, value)
    for text in ["", "[]", "null", "[" * 100_000, "9" * 5000, '{"a": 1, "a": 2}', "\udcff"]:
        path.write_text(text, errors="surrogateescape")
        assert rejection(folder)


def test_a_later_format_and_a_missing_certificate_are_bad_input(copy, tmp_path):
    folder = copy("colours")
    edit_document(folder, lambda document: document.update(format=4))
    with pytest.raises(InputError, match="format 4"):
        verify_certificate(folder)
    with pytest.raises(InputError, match="not a certificate"):
        verify_certificate(tmp_path)


def test_the_verifier_imports_nothing_else_of_the_project_and_no_solver():
    imported = set()
    for path in Path(verifier.__file__).parent.glob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom):
                imported.add(node.module)
            elif isinstance(node, ast.Import):
                imported |= {alias.name for alias in node.names}
    others = {name.split(".")[0] for name in imported if not name.startswith(verifier.__name__)}
    assert "dratify" in others
    assert not others & {"models", "runners", "pysat", "ortools"}
