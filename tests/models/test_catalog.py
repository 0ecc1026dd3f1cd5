import pickle
import re
import sys
from dataclasses import replace

import cloudpickle
import pytest

from models import InputError, catalog, cnf_model, tour_model
from models.catalog import built_in_models, choose_declared, choose_model, choose_models
from models.model import version
from models.model.choice import models_in
from models.model.run import Run
from models.model.solving import solve
from tests.oracle import board

ONE = """from models import tour_model

@tour_model
def my_walk(problem, steps: int = 1):
    return [0] * steps
"""
TWO = ONE + "\n@tour_model(name='other')\ndef second(problem, steps=2):\n    return None\n"


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))

    def write(source, name="mine.py", encoding="utf-8"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(source, encoding=encoding)
        return name

    return write


def refusal(*lists):
    with pytest.raises(InputError) as caught:
        choose_models(lists)
    return str(caught.value)


def test_a_file_stands_for_all_its_models_and_a_name_for_one(write):
    write(TWO)
    choices = choose_models(["mine.py:steps=3,warnsdorff", "mine.py@my_walk:label=x,"])
    assert [(c.text, c.label, c.options.get("steps")) for c in choices] == [
        ("mine.py@my-walk:steps=3", "my-walk:steps=3", 3),
        ("mine.py@other:steps=3", "other:steps=3", 3),
        ("warnsdorff", "warnsdorff", None),
        ("mine.py@my_walk:label=x", "x", 1),
    ]
    with pytest.raises(InputError, match=r"several models.*mine\.py@other"):
        choose_model("mine.py")
    assert "did you mean 'other'" in refusal("mine.py@othr")


@pytest.mark.parametrize("name", ["a b.py", "a,b.py", "me@home/mine.py", "模型.PY", "models.py"])
def test_odd_paths(write, name):
    choices = choose_models([f"{write(ONE, name)}:steps=2,warnsdorff"])
    assert [choice.label for choice in choices] == ["my-walk:steps=2", "warnsdorff"]


def test_a_drive_letter_is_no_option(write):
    assert refusal(r"Q:\none\mine.py:steps=1").startswith(r"Q:\none\mine.py: ")


def test_a_file_is_relative_to_the_folder_that_is_given(write, tmp_path):
    write(ONE, "sub/mine.py")
    assert choose_models(["mine.py"], tmp_path / "sub")[0].text == "mine.py"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_a_file_in_any_encoding(write, encoding):
    name = write("# 骑士巡游问题\n" + ONE, encoding=encoding)
    assert choose_model(name).label == "my-walk"


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("x = 1\ndef f(:\n", "mine.py, line 2: SyntaxError"),
        ("x = 1\n  y = 2\n", "mine.py, line 2: IndentationError"),
        ("\n\nimport no_such_module\n", "mine.py, line 3: ModuleNotFoundError"),
        ("import json\njson.loads('{')\n", "mine.py, line 2: JSONDecodeError"),
        ("import sys\nsys.exit(0)\n", "mine.py, line 2: SystemExit"),
        ("def f(cnf, graph): pass\n", "declares no model: put @cnf_model"),
        ("", "declares no model"),
        (ONE.replace("@tour_model", "@tour_model(exakt=True)"), "did you mean 'exact'"),
        (ONE.replace("@tour_model", "@tour_model('mine')"), "line 3: InputError: the decorator"),
        (ONE.replace("@tour_model", "@tour_model(name='a,b')"), "cannot name a model"),
        (ONE.replace("steps", "label"), "the option label is taken"),
        (TWO.replace("other", "my-walk"), "two models named 'my-walk'"),
        (ONE + "from runners.api import solve\nsolve(5)\n", 'under if __name__ == "__main__"'),
    ],
)
def test_a_faulty_file_is_bad_input(write, source, words):
    assert words in refusal(write(source))


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("def f(cnf, graph):\n    x = 1\n    cnf.add([0])", "line 5: ValueError: 0 is no literal"),
        ("def f(cnf, graph):\n    pass", "line 2: TypeError: an encoding must return its Arcs"),
        ("def f(graph):\n    pass", "line 2: TypeError: f() takes 1 positional argument"),
    ],
)
def test_an_error_in_a_run_names_the_file_and_line(write, body, words):
    choice = choose_model(write(f"from models import cnf_model\n@cnf_model\n{body}\n"))
    outcome = solve(board("5"), choice, Run())
    assert outcome.status == "error"
    assert f"mine.py, {words}" in outcome.reason


def test_a_list_is_refused_where_one_model_is_needed():
    with pytest.raises(InputError, match="several models"):
        choose_model("sat-crt,sat-lazy")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("warnsdorf", "did you mean 'warnsdorff'"),
        ("warnsdorff:tie", "write an option as :name=value"),
        ("warnsdorff tie=roth", "write an option as :name=value, not ' tie=roth'"),
        ("mine.py(tie=roth)", "write an option as :name=value"),
        ("warnsdorff:tie=roth:tie=pohl", "tie is given 2 times"),
        ("warnsdorff:label=", "the label is empty"),
        ("warnsdorff,warnsdorff", "2 models would be shown as 'warnsdorff'"),
        ("warnsdorff:label=a,backtracking:label=a", "2 models would be shown as 'a'"),
        ("mine.py,mine.py", "2 models would be shown"),
        (" , ", "empty"),
        ("mine", "did you mean the file mine.py"),
        ("absent.py", "absent.py: no such file"),
    ],
)
def test_bad_lists(write, text, words):
    write(ONE)
    assert words in refusal(text)


def test_two_files_may_use_one_name(write):
    choices = choose_models([write(ONE, "old.py"), write(ONE, "new.py")])
    assert [choice.label for choice in choices] == ["old.py", "new.py"]


def test_a_model_that_a_file_only_imports_is_not_among_its_own(write):
    write(TWO, "catalog_neighbour.py")
    source = "from catalog_neighbour import *\n@tour_model\ndef outer(p):\n    return my_walk(p)\n"
    choice = choose_model(write(source))
    assert solve(board("1"), choice, Run()).status == "found"


def test_what_a_file_prints_stays_out_of_the_results(write, capsys):
    choose_model(write(ONE + "print('hello')\n"))
    assert capsys.readouterr() == ("", "hello\n")


def test_a_choice_travels_as_its_source(write, tmp_path):
    source = ONE.replace("steps: int = 1", "steps: int = 2, style=Style()")
    choice = choose_model(write("class Style: pass\n" + source) + ":steps=1")
    pickled = cloudpickle.dumps(choice)
    (tmp_path / "mine.py").unlink()
    models_in.cache_clear()
    del sys.modules[choice.model.function.__module__]
    arrived = pickle.loads(pickled)
    assert solve(board("1"), arrived, Run()).status == "found"
    assert (arrived.label, arrived.version) == (choice.label, choice.version)


def test_the_version_follows_the_source_and_its_neighbours(write):
    def version():
        return choose_model("mine.py").version

    write("STEPS = 1\n", "version_neighbour.py")
    write("import version_neighbour\n" + ONE)
    first = version()
    assert re.fullmatch(r"[0-9a-f]{12}", first)
    write("unrelated = 1\n", "other.py")
    assert version() == first
    write("STEPS = 2\n", "version_neighbour.py")
    second = version()
    write("import version_neighbour\n" + ONE.replace("[0]", "[1]"))
    assert len({first, second, version()}) == 3


def test_the_version_follows_the_solver_and_the_shared_code(monkeypatch):
    def versions():
        return [choose_model(name).version for name in ("sat-lfsr", "cpsat-circuit", "sat-lazy")]

    def changed(before):
        return [old != new for old, new in zip(before, versions(), strict=True)]

    before, read = versions(), version._read
    monkeypatch.setattr(version, "_read", lambda p: read(p) + b"x = 1" * (p.name == "formula.py"))
    assert changed(before) == [True, False, True]
    before, installed = versions(), version._installed_version
    monkeypatch.setattr(
        version, "_installed_version", lambda p: installed(p) + "+" * (p == "pysat")
    )
    assert changed(before) == [True, False, True]


def test_the_version_of_a_function_without_a_file_follows_its_code():
    def version(body):
        cell = {"__name__": "__main__"}
        exec(compile(f"def f(problem): return {body}", "<cell>", "exec"), cell)
        return choose_declared(tour_model(cell["f"]), {}).version

    assert version("[0]") == version("[0]") != version("[1]")


def test_a_missing_extra_is_left_out_of_all_and_explained_by_name(monkeypatch):
    absent = replace(built_in_models()["asp-reach"], imports=("not_installed.part",))
    monkeypatch.setitem(built_in_models(), "asp-reach", absent)
    monkeypatch.setitem(catalog._EXTRAS, "not_installed", "asp")
    names = [choice.label for choice in choose_models(["all"])]
    assert names == [name for name in built_in_models() if name not in ("asp-reach", "program")]
    assert 'pip install ".[asp]"' in refusal("asp-reach")


def test_options_take_their_kind_from_the_default_or_the_annotation():
    @cnf_model(defaults={"solver": "glucose4"})
    def model(cnf, graph, a=1, b=0.5, c=True, d: "list[int]" = (), e: int | None = None, f=(1,)):
        pass

    typed = {"a": "1e3", "b": "2", "c": "off", "d": "2+3", "e": "none", "f": "4"}
    options = choose_declared(model, typed).options
    assert [options[name] for name in "abcdef"] == [1000, 2.0, False, (2, 3), None, (4,)]
    assert options["solver"] == "glucose4"
