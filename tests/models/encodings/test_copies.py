"""A user can copy any built-in encoding to a file, and run it."""

import ast
import re
import shutil
from pathlib import Path

import pytest

import models
from models.encodings import parts
from tests.oracle import board, checked_count

FILES = sorted(Path(parts.__file__).parent.glob("[a-z]*_*.py"))
MANUAL = (Path(models.__file__).parents[1] / "docs" / "python.md").read_text(encoding="utf-8")
every_encoding = pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)


@every_encoding
def test_it_uses_only_what_the_manual_offers(file):
    public = {"models": models.__all__, "models.encodings.parts": parts.__all__}
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        names = []
        if isinstance(node, ast.ImportFrom) and node.module.startswith("models"):
            names = [alias.name for alias in node.names]
            assert set(names) <= set(public[node.module])
        elif isinstance(node, ast.Attribute):
            ours = ("cnf", "mip", "graph", "problem", "run", "arcs", "edges", "at")
            if ast.unparse(node.value) in ours and not hasattr(dict, node.attr):
                names = [node.attr]
        assert [name for name in names if not re.search(rf"`[@\w.]*\b{name}\b", MANUAL)] == []


@every_encoding
def test_a_copy_counts_the_tours(file, tmp_path):
    if "clingo" in file.read_text(encoding="utf-8"):
        pytest.importorskip("clingo")
    assert checked_count(board("3x4"), shutil.copy(file, str(tmp_path / "mine.py"))) == 16
