"""What a model's version follows, beyond its own file."""

import shlex
import sys

import pytest

from models import tour_model
from models.catalog import choose_declared, choose_model, choose_models
from models.model import version


@pytest.mark.skipif(sys.platform == "win32", reason="quotes paths as a POSIX shell does")
@pytest.mark.parametrize("edited", ["solver", "script.py"])
def test_each_file_of_an_external_solver(tmp_path, edited):
    folder = tmp_path / "my solvers"
    folder.mkdir()
    files = [folder / "solver", folder / "script.py"]
    for file in files:
        file.touch(0o755)
    model = f"sat-crt:command={shlex.join(map(str, files))} -q"
    before = choose_model(model).version
    assert choose_model(model).version == before
    (folder / edited).write_text("edited")
    assert choose_model(model).version != before


def test_a_module_that_a_neighbouring_package_imports_relatively(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    package = tmp_path / "version_package"
    package.mkdir()
    (package / "__init__.py").write_text("from .outer import inner\n")
    (package / "outer.py").write_text("from . import inner\n")
    (tmp_path / "mine.py").write_text(
        "import version_package\nfrom models import tour_model\n@tour_model\ndef f(problem): pass\n"
    )
    versions = set()
    for steps in (1, 2):
        (package / "inner.py").write_text(f"STEPS = {steps}\n")
        versions.add(choose_model(str(tmp_path / "mine.py")).version)
    assert len(versions) == 2


def versions_after(monkeypatch, file, edit):
    """The built-in models whose version changes when files of that name are edited."""

    def versions():
        return {choice.label: choice.version for choice in choose_models(["all"])}

    before, read = versions(), version._read
    monkeypatch.setattr(version, "_read", lambda p: edit(read(p)) if p.match(file) else read(p))
    return [name for name, now in versions().items() if now != before[name]]


def test_comments_and_docstrings_change_no_version(monkeypatch):
    def edit(source):
        return source and b"# New.\n" + source.replace(b'\n    """', b'\n    """ ') + b"\n\n"

    assert versions_after(monkeypatch, "*.py", edit) == []


@pytest.mark.parametrize("name", ["sat-adder", "sat-lfsr", "cpsat-mtz"])
def test_a_change_to_one_encoding_changes_no_other_version(monkeypatch, name):
    file = name.replace("-", "_") + ".py"
    assert versions_after(monkeypatch, file, lambda source: source + b"x = 1") == [name]


def test_a_change_to_one_back_end_leaves_the_other_alone(monkeypatch):
    changed = versions_after(monkeypatch, "backends/cpsat.py", lambda source: source + b"x = 1")
    assert "cpsat-circuit" in changed and not any(name.startswith("sat-") for name in changed)


def test_a_change_to_the_formula_leaves_the_models_that_share_only_parts_alone(monkeypatch):
    changed = versions_after(monkeypatch, "sat/formula.py", lambda source: source + b"x = 1")
    assert "sat-crt" in changed and not any(name.startswith(("cpsat", "mip")) for name in changed)


def test_a_comment_in_a_notebooks_cell_changes_no_version():
    def of_cell(source, name):
        cell = {"__name__": "__main__"}
        exec(compile(source, name, "exec"), cell)
        return choose_declared(tour_model(cell["f"]), {}).version

    plain = of_cell("def f(problem):\n    return [0]", "<cell 1>")
    assert of_cell("def f(problem):\n    # New.\n    return [0]", "<cell 2>") == plain
