"""The walls between the parts, and the public surface."""

import ast
import inspect
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import models
from runners import api

ROOT = Path(__file__).resolve().parent.parent
COMMANDS = [
    "check",
    "compare",
    "count",
    "explain",
    "export",
    "list",
    "report",
    "route",
    "solve",
    "verify",
]
HEAVY = (
    "pysat",
    "ortools",
    "clingo",
    "dratify",
    "scipy",
    "matplotlib",
    "distributed",
    "networkx",
    "numba",
)

SHARED_BY_BUILDERS = "breaks_symmetry family one_direction skips successor_arcs"
PUBLIC_MEMBERS = {
    "Graph": "arcs degrees distances edges n neighbours",
    "Problem": "closed end from_edges given_steps graph n name required_edges squares start "
    "longest minimise symmetry uncrossed",
    "Formula": f"{SHARED_BY_BUILDERS} add at_most_one cycle_edges equal exactly_one exactly_two "
    "accepts at_least_two attach extend no_u_turns refine spell variable variables "
    "vertex_variables xor",
    "CpSat": f"{SHARED_BY_BUILDERS} arc_variables decisions model positions_of",
    "Mip": f"{SHARED_BY_BUILDERS} accepts add cycle_edges refine variable variables",
    "Arcs": "chosen cycles leaving pairs_of present",
    "Edges": "chosen cycles leaving pairs_of present",
    "Positions": "chosen present",
    "Run": "built record seed wants_all",
    "Answer": "best bound history peak_mb reason seconds statistics status tour tours value walk",
    "Count": "checked complete convention count counted_by reason status",
    "Comparison": "agreed plots runs table",
    "Explanation": "plots records table",
    "Verification": "closed fault legal verdicts",
    "Check": "failed passed",
    "Certificate": "certified folder reason",
}
PUBLIC_FUNCTIONS = (
    "cnf_model cpsat_model mip_model tour_model "
    "certify check compare count explain formula load solve verify with_options"
)
PUBLIC_EXCEPTIONS = "GaveUp InputError Unsupported"


def imports_of(path, skip_type_checking=False):
    tree = ast.parse(path.read_text(encoding="utf-8"))
    if skip_type_checking:
        tree.body = [
            node
            for node in tree.body
            if not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING")
        ]
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield "." * node.level + (node.module or "")


# Each imports only from those before it.
ORDER = [
    *("models.errors", "models.clock"),
    *("models.problem", "models.checker", "models.kernels", "models.formats"),
    *("models.model", "models.backends", "models", "models.encodings", "models.search"),
    *("models.no_tour", "models.catalog", "runners._files", "runners._terminal"),
    *("runners._isolation", "runners._store", "runners._run", "runners._check"),
    *("runners._verify", "runners._export", "runners._report", "runners._explain"),
    "runners._experiment",
    *("runners._api", "runners.api", "runners._cli"),
    *(f"runners.{command}" for command in [*COMMANDS, "__main__"]),
    "runners",
]


def test_the_folders_import_in_their_order():
    def place(module):
        return ORDER.index(".".join(module.removesuffix(".__init__").split(".")[:2]))

    arrows = [
        (".".join(path.relative_to(ROOT).with_suffix("").parts), name)
        for path in [*ROOT.glob("models/**/*.py"), *ROOT.glob("runners/**/*.py")]
        for name in imports_of(path)
        if name.partition(".")[0] in ("models", "runners", "")
    ]
    assert ("runners.api", "models.catalog") in arrows
    assert [(one, other) for one, other in arrows if place(other) > place(one)] == []


def test_the_checker_imports_no_code_of_ours():
    imports = set(imports_of(ROOT / "models" / "checker.py", skip_type_checking=True))
    assert {name.partition(".")[0] for name in imports} - sys.stdlib_module_names == {"numpy"}


def test_no_model_imports_the_checker():
    files = [path for path in (ROOT / "models").rglob("*.py") if "verifier" not in path.parts]
    assert [path.name for path in files if "models.checker" in imports_of(path)] == []


def test_help_has_examples_and_imports_no_solver(tmp_path):
    script = f"""
import runpy, sys
for name in {COMMANDS!r}:
    sys.argv = [name, "--help"]
    try:
        runpy.run_module("runners." + name, run_name="__main__")
    except SystemExit as stop:
        assert not stop.code, name
import runners.api
from models.catalog import choose_models
assert all(choice.version for choice in choose_models(["all"]))
print("loaded:", [name for name in {HEAVY!r} if name in sys.modules])
"""
    done = subprocess.run(
        [sys.executable, "-c", script],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(ROOT), "PYTHONIOENCODING": "utf-8"},
        capture_output=True,
        encoding="utf-8",
    )
    assert done.stdout.endswith("loaded: []\n"), done.stderr
    for name in COMMANDS:
        assert re.search(rf"examples:\n  python -m runners\.{name}\b", done.stdout)


def test_every_module_is_a_command_or_private():
    def public(package):
        paths = (ROOT / package).iterdir()
        return sorted(p.stem for p in paths if not p.name.startswith(("_", ".", "py.typed")))

    assert public("runners") == ["api", *COMMANDS]


def test_the_public_names_are_these():
    names = [*PUBLIC_MEMBERS, *PUBLIC_FUNCTIONS.split(), *PUBLIC_EXCEPTIONS.split()]
    assert sorted([*models.__all__, *api.__all__]) == sorted(names)
    manual = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")
    assert [name for name in names if not re.search(rf"`@?{name}\b", manual)] == []


@pytest.mark.parametrize("name", PUBLIC_MEMBERS)
def test_the_public_members_exist_and_are_those_in_the_manual(name):
    kind = getattr(models, name, None) or getattr(api, name)
    members = set(PUBLIC_MEMBERS[name].split())
    ours = [base for base in kind.__mro__ if base.__module__.startswith(("models", "runners"))]
    set_on_self = re.findall(r"self\.(\w+)(?::.*)? = ", "".join(map(inspect.getsource, ours)))
    assert members <= {*dir(kind), *inspect.get_annotations(kind), *set_on_self}

    manual = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")
    sections = [part for part in re.split(r"\n#+ ", manual) if f"`{name}`" in part.split("\n")[0]]
    first_cells = re.findall(r"^\| (`.*?) \|", "\n".join(sections), re.MULTILINE)
    assert set(re.findall(r"`(?:\w+\.)?(\w+)[^`]*`", " ".join(first_cells))) == members
