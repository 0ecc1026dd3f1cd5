"""A folder of runs repeats itself anywhere, and nothing of the user's is lost in it."""

import io
import shutil
import sys
from pathlib import Path

import networkx as nx
import pytest

from models import InputError, Problem
from runners import api
from runners._experiment import archive
from tests.watching import stored_lines

MINE = "from models import tour_model\n@tour_model\ndef mine(problem, k={}):\n    return None\n"
IDENTITY = ("problem", "problem_id", "family", "expected", "label", "name", "seed", "repeat")
IDENTITY += ("time_limit", "clock", "presolve", "random_starts")


@pytest.fixture
def home(tmp_path, monkeypatch):
    (tmp_path / "home").mkdir()
    monkeypatch.chdir(tmp_path / "home")
    monkeypatch.setattr(sys, "path", list(sys.path))
    return tmp_path / "home"


@pytest.fixture
def elsewhere(home, monkeypatch):
    """Leaves nothing of the user's but the folder `out`, and repeats that."""

    def repeat(name="experiment.toml"):
        far = home.parent / "far away"
        shutil.move(home / "out", far / "sent")
        monkeypatch.chdir(far)
        shutil.rmtree(home)
        return api.compare(experiment=f"sent/{name}", out="again")

    return repeat


def table(folder):
    records = api.load(folder)._grid.verdict.records
    return sorted(
        (*(str(getattr(run, key)) for key in IDENTITY), str(run.options)) for run in records
    )


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text, encoding="utf-8")


def files_in(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_a_model_runs_elsewhere_with_the_modules_that_it_imports(elsewhere):
    write("lib/archived_steps/__init__.py", "from .order import ORDER\n")
    write("lib/archived_steps/order.py", "ORDER = [0, 1, 2]\n")
    model = "from models import tour_model\n@tour_model\ndef mine(problem):\n"
    write("lib/mine.py", model + "    from archived_steps import ORDER\n    return ORDER\n")
    write("lib/private.txt", "not part of the model")
    write("path.col", "p edge 3 2\ne 1 2\ne 2 3\n")
    api.compare("path.col", "lib/mine.py", out="out")
    copies = {path.name for path in files_in("out/inputs")}
    assert copies == {"mine.py", "__init__.py", "order.py", "path.col"}
    assert [run["status"] for run in elsewhere().runs] == ["found"]
    assert table("again") == table("sent")


def test_a_notebooks_function_and_graphs_run_elsewhere(elsewhere):
    cell = {"__name__": "__main__"}
    source = "from models import tour_model\nORDER = [0, 1, 2]\n"
    exec(source + "@tour_model\ndef mine(problem, k=1):\n    return ORDER\n", cell)
    named = nx.DiGraph([("a", "b"), ("b", "c")], name="Ünï, named")
    asked = Problem.from_edges(3, [(0, 1), (1, 2)], "clues", required_edges=[(0, 1)], start=0)
    api.compare([named, asked, nx.path_graph(3)], api.with_options(cell["mine"], k=2), out="out")
    before = [(run["problem"], run["status"]) for run in api.load("out").runs]
    assert before[1:] == [("clues open from 0", "found"), ("graph 3 open", "found")]
    assert [(run["problem"], run["status"]) for run in elsewhere().runs] == before
    assert table("again") == table("sent")


def test_every_setting_is_repeated(elsewhere, workers, monkeypatch):
    for folder, drawing in (("a", "...\n...\n"), ("b", "..x.\n....\n")):
        write(f"{folder}/board.txt", drawing)
    write("several.g6", "Bw\nCF\nC~\n")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"....\n.x..\n....\n")))
    models = ['warnsdorff:tie=roth:label="R" \\ é', "sat-crt:moduli=2+3"]
    settings = {"repeats": 2, "seed": 7, "time_limit": 99, "clock": "cpu", "presolve": True}
    boards = ["3..4", "a", "b/board.txt", "-"]
    api.compare(boards, models, out="out", hole="x", piece="zebra", random_starts=2, **settings)
    api.compare("5", models, out="out", start="2,2", end="1,1", one_based=True, **settings)
    api.compare("several.g6#2", models, out="out", closed=True)
    elsewhere()
    assert table("again") == table("sent")
    assert len(table("again")) == (5 * 2 + 1) * 2 * 2 + 2


def test_several_commands_are_repeated_without_what_was_replaced(elsewhere, workers):
    write("mine.py", MINE.format(1))
    write("board.txt", "...\n...\n")
    api.compare(["3", "board.txt"], "mine.py,warnsdorff", out="out", repeats=2)
    write("mine.py", MINE.format(2))
    write("board.txt", "....\n....\n")
    api.compare(["3", "board.txt"], "mine.py", out="out", time_limit=50)
    api.compare("3", "warnsdorff", out="out")
    kept = [text.decode() for path, text in files_in("out").items() if path.name == "mine.py"]
    assert sorted(kept) == [MINE.format(1), MINE.format(2)]
    workers.started.clear()
    assert len(elsewhere().runs) == len(workers.started) == 4
    assert table("again") == table("sent")


def test_the_same_command_again_is_written_once_and_its_file_resumes(home, workers):
    write("mine.py", MINE.format(1))
    write("board.txt", "...\n...\n")
    for limit in (20, 30):
        api.compare("board.txt", "mine.py", out="out", time_limit=limit)
    text = Path("out/experiment.toml").read_text(encoding="utf-8")
    assert "time-limit = 30" in text and "[[comparison]]" not in text
    api.compare(experiment="out/experiment.toml", out="out")
    assert len(workers.started) == 1
    assert Path("out/experiment.toml").read_text(encoding="utf-8") == text
    write("board.txt", "....\n....\n")
    api.compare("board.txt", "mine.py", out="out")
    assert [run["problem"] for run in api.load("out").runs] == ["board.txt open"]


def test_an_outside_program_travels_with_the_files_that_its_command_names(home, elsewhere):
    write("tools/rival.py", "import answer\nprint(answer.TEXT)\n")
    write("tools/answer.py", "TEXT = 's UNSATISFIABLE'\n")
    python = Path(sys.executable).as_posix()
    relative, absolute = "tools/rival.py", (home / "tools" / "rival.py").as_posix()
    models = [f"sat-crt:command={python} {file}" for file in (relative, absolute)]
    before = api.compare("4", models, out="out", certify=False).runs
    after = elsewhere().runs
    assert [run["status"] for run in before + after] == ["infeasible"] * 4
    assert [run["label"] for run in after] == models


def test_a_large_file_is_named_by_its_digest(home, elsewhere, workers, monkeypatch):
    monkeypatch.setattr(archive, "LARGEST_COPY", 5)
    write("big.txt", "...\n...\n")
    api.compare("big.txt", "warnsdorff", out="out")
    assert not Path("out/inputs").exists()
    assert len(api.compare(experiment="out/experiment.toml").runs) == 1
    write("big.txt", "....\n....\n")
    with pytest.raises(InputError, match=r"big\.txt has changed.*SHA-256 is [0-9a-f]{64}"):
        api.compare(experiment="out/experiment.toml")
    with pytest.raises(InputError, match=r"big\.txt is missing"):
        elsewhere()
    write("sent/big.txt", "...\n...\n")
    api.compare(experiment="sent/experiment.toml", out="again")
    assert table("again") == table("sent")


def test_the_users_own_experiment_may_run_into_its_own_folder(elsewhere, workers):
    write("board.txt", "...\n...\n")
    own = 'models = "warnsdorff"  # mine\n[[family]]\nproblems = "../board.txt"\n'
    write("out/experiment.toml", own)
    api.compare(experiment="out/experiment.toml", out="out")
    api.compare("3", "warnsdorff", out="out")
    assert Path("out/experiment.toml").read_text(encoding="utf-8") == own
    elsewhere("experiment-as-run.toml")
    assert table("again") == table("sent")


@pytest.mark.parametrize("text", ['{"format": 1, "run": 3}\n', "my notes", '{"problem": 1'])
@pytest.mark.parametrize(
    "name",
    [
        *("runs.jsonl", "requests.jsonl", "certificates.jsonl", ".lock", "experiment.toml"),
        *("inputs", "certificates", "report", "report/report.md", "report/table-time.tex"),
    ],
)
def test_a_users_file_in_the_way_is_named_before_anything_happens(home, workers, name, text):
    write("mine.py", MINE.format(1))
    write(f"out/{name}", text)
    before = files_in(".")
    with pytest.raises(InputError, match=Path(name).name):
        api.compare("3", "mine.py", out="out", report=True)
    assert (files_in("."), workers.started) == (before, [])


@pytest.mark.parametrize("name", ["experiment.toml", "mine.py", "certificate.json"])
def test_a_file_of_the_labs_that_the_user_has_rewritten_is_the_users(home, name):
    write("mine.py", MINE.format(1))
    api.compare("3", "mine.py,backtracking", out="out")
    (path,) = Path("out").rglob(name)
    path.write_text("# a note\n" if name.endswith("json") else path.read_text() + "# a note\n")
    before = files_in(".")
    with pytest.raises(InputError, match=name):
        api.compare("3", "mine.py,backtracking", out="out", repeats=2)
    assert files_in(".") == before


def test_other_files_in_the_folder_stay(home):
    api.compare("3", "backtracking", out="out")
    (certificate,) = Path("out/certificates").iterdir()
    mine = [certificate / "notes.txt", Path("out/certificates/mine.pdf"), Path("out/inputs/x.txt")]
    for path in mine:
        write(path, "precious")
    Path("out/certificates.jsonl").unlink()
    api.compare("3", "backtracking", out="out")
    assert stored_lines(Path("out"), "certificates.jsonl")[0]["certified"]
    assert [path.read_text() for path in mine] == ["precious"] * 3


def test_a_folder_of_an_older_release_may_hold_its_experiment(home, workers):
    shutil.copytree(Path(__file__).parents[2] / "released" / "fixtures" / "skips", "out")
    own = Path("out/experiment.toml").read_bytes()
    api.compare("3", "warnsdorff", out="out")
    assert Path("out/experiment.toml").read_bytes() == own
    assert "leaves out" in Path("out/experiment-as-run.toml").read_text(encoding="utf-8")
