import re
from pathlib import Path

import pytest

from models.errors import InputError
from models.model.command import command_words
from runners._experiment.experiment import Experiment, Family, read_experiments
from runners._experiment.plan import Plan

ROOT = Path(__file__).resolve().parents[3]
FAMILY = '[[family]]\nproblems = ["5"]\n'


def plan_of(folder, text):
    (folder / "e.toml").write_text(text, encoding="utf-8")
    (experiment,) = read_experiments(str(folder / "e.toml"))
    return Plan(experiment)


def test_the_documented_examples(tmp_path):
    page = (ROOT / "docs" / "experiments.md").read_text(encoding="utf-8")
    whole, sweep, *_ = re.findall(r"```toml\n(.*?)```", page, re.DOTALL)
    plan = plan_of(tmp_path, whole)
    assert len(list(plan.runs())) == 6 * 4 * 5
    assert [row.expected for row, _ in plan.rows] == ["found"] * 4 + ["infeasible"] * 2
    labels = [choice.label for choice in plan_of(tmp_path, sweep + FAMILY).choices]
    assert labels == ["ties by first", "ties by pohl", "ties by roth"]


@pytest.mark.parametrize("path", sorted(ROOT.glob("results/*/*.toml")), ids=lambda p: p.parent.name)
def test_the_reference_experiments_can_be_read(path):
    assert read_experiments(str(path))[0].families


def test_paths_are_relative_to_the_file(tmp_path):
    (tmp_path / "board.txt").write_text("....\n....\n....\n")
    (tmp_path / "mine.py").write_text(
        "from models import tour_model\n@tour_model\ndef mine(problem): pass\n"
    )
    plan = plan_of(
        tmp_path, 'models = "mine.py"\nseeds = [1, 2]\n[[family]]\nproblems = "board.txt"'
    )
    assert [(r.problem.n, r.column.model, r.settings.seed) for r in plan.runs()] == [
        (12, "mine.py", 1),
        (12, "mine.py", 2),
    ]


def test_an_external_solver_is_relative_to_the_file(tmp_path):
    folder = tmp_path / "a b, c"
    folder.mkdir()
    for name in ("solver.exe", "settings.ini"):
        (folder / name).touch(0o755)
    model = "sat-crt:command=./solver.exe settings.ini -q"
    (choice,) = plan_of(folder, f'models = "{model}"\n{FAMILY}').choices
    stored = choice.shown_options, choice.version
    words = [str(folder.resolve() / name) for name in ("solver.exe", "settings.ini")]
    assert command_words(choice.options["command"]) == [*words, "-q"]
    assert choice.label == model
    moved = folder.rename(tmp_path / "moved")
    (column,) = plan_of(moved, f'models = "{model}"\n{FAMILY}').columns
    assert (column.options, column.model_version) == stored


def test_no_two_runs_give_a_model_the_same_seed(tmp_path):
    plan = plan_of(tmp_path, f'models = "warnsdorff"\nseeds = [0, 1, 2]\nrepeats = 5\n{FAMILY}')
    seeds = [run.settings.model_seed for run in plan.runs()]
    assert (len(set(seeds)), seeds[::5]) == (15, [0, 1, 2])


def test_unnamed_families_of_different_pieces_stay_apart(tmp_path):
    plan = plan_of(tmp_path, f'{FAMILY}{FAMILY}piece = "zebra"\nclosed = true')
    assert [row.family for row, _ in plan.rows] == ["5", "5 zebra closed"]


def test_a_sweep_over_several_models(tmp_path):
    sweep = '[[sweep]]\nmodel = ["sat-crt", "sat-lfsr"]\namo = "ladder"\nlabel = "{model} {amo}"'
    labels = [choice.label for choice in plan_of(tmp_path, FAMILY + sweep).choices]
    assert labels == ["sat-crt ladder", "sat-lfsr ladder"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("repeat = 3\n" + FAMILY, "'repeat'; did you mean 'repeats'"),
        ("time_limit = 3\n" + FAMILY, "did you mean 'time-limit'"),
        ('repeats = "3"\n' + FAMILY, "'repeats' must be a whole number"),
        ("repeats = true\n" + FAMILY, "'repeats' must be"),
        ("time-limit = nan\n" + FAMILY, "'time-limit' must be a number above 0"),
        ("repeats = 9999999999\n" + FAMILY, "the limit is 1,000,000"),
        ("seed = 0\nseeds = [1]\n" + FAMILY, "'seed' and 'seeds'"),
        ("models = []\n" + FAMILY, "'models' is an empty list"),
        ("models = [1]\n" + FAMILY, "each item of 'models'"),
        ("format = 2\n" + FAMILY, "format 2"),
        ('problems = ["5"]', "belongs under a [[family]]"),
        (FAMILY + "repeats = 3", "'repeats' belongs at the top"),
        (FAMILY + "closd = true", "[[family]] 1: unknown key 'closd'"),
        (FAMILY + 'expected = "fund"', "did you mean 'found'"),
        (FAMILY + 'start = "a1"\nall-starts = true', "'start' and 'all-starts'"),
        (FAMILY + 'starts = ["9,9"]', "off the 5x5 board"),
        (FAMILY + 'expected = "found"\n' + FAMILY + 'expected = "infeasible"', "both found and"),
        (FAMILY + '[[sweep]]\ntie = ["roth"]', "'model' is missing"),
        (FAMILY + '[[sweep]]\nmodel = "warnsdorff"\ntei = ["roth"]', "did you mean 'tie'"),
        (FAMILY + '[[sweep]]\nmodel = "warnsdorff"\nlabel = "{tie}"', "in the label 'tie'"),
        (FAMILY + '[[sweep]]\nmodel = "sat-crt,sat-lfsr"\namo = "ladder"', "models as a list"),
        ("[[family]]\nclosed = true", "'problems' is missing"),
        ('models = [{ label = "x" }]\n' + FAMILY, "'model' is missing"),
        ('models = [{ model = "m.py", folder = "gone" }]\n' + FAMILY, "gone, the folder of"),
        ("[[comparison]]\nrepeats = 2", "[[comparison]] 1: it names no problems"),
        ("", "names no problems"),
        ("models = [", "not valid TOML"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, words):
    with pytest.raises(InputError, match=re.escape(words)):
        list(plan_of(tmp_path, text).runs())


def starts(seed=0, **asked):
    plan = Plan(Experiment((Family(("5",), **asked),), ("warnsdorff",), (seed,)))
    return [problem.start for _, problem in plan.problems]


def test_random_starts_are_distinct_seeded_and_extend_each_other():
    assert starts(random_starts=9)[:4] == starts(random_starts=4) != starts(1, random_starts=4)
    assert sorted(starts(random_starts=99)) == starts(all_starts=True) == list(range(25))


def test_a_problem_named_twice_runs_once_and_no_graph_is_kept():
    plan = Plan(Experiment((Family(("5", "5x5", "4..5")),), ("warnsdorff",)))
    assert [run.row.problem for run in plan.runs()] == ["5x5 open", "4x4 open"]
    assert not any("graph" in vars(problem) for _, problem in plan.rows)
