"""A command that is refused shows the right one, where that can be told."""

import importlib
import shlex
import signal
import sys
from pathlib import Path

import pytest

from runners._cli.command import run_command

FIELDS = "{rows} {columns} {row} {column}"


@pytest.fixture
def refusal(monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(tmp_path)
    Path("knight").touch(0o755)
    Path("board.txt").touch(0o755)
    Path("knight.c").touch()
    Path("mine.py").touch()

    def refuse(line):
        name, *words = shlex.split(line)
        monkeypatch.setattr(sys, "argv", [name, *words])
        with pytest.raises(SystemExit) as ending:
            run_command(importlib.import_module(f"runners.{name}")._main)
        out, err = capsys.readouterr()
        assert (ending.value.code, out, err.count("\n")) == (2, "", 1)
        return err.rstrip()

    handler = signal.getsignal(signal.SIGINT)
    yield refuse
    signal.signal(signal.SIGINT, handler)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("compare --size 8", "compare 8"),
        ("solve --size=8 --start 3 4", "solve 8 --start 3,4"),
        ("verify t.txt --size 8", "verify t.txt --problem 8"),
        ("count --cols 6 --rows 5 -closed", "count 5x6 --closed"),
        ("solve 5 6", "solve 5x6"),
        ("compare 5-8", "compare 5..8"),
        ("compare 5,6", "compare 5 6"),
        ("compare 8 --start 3 4", "compare 8 --start 3,4"),
        ("solve --piece 2, 3", "solve --piece 2,3"),
        ("route 8 a1 h8", "route 8 --start a1 --end h8"),
        ("solve --order plain", "solve --model backtracking:order=plain"),
        ("solve --model backtracking:plain", "solve --model backtracking:order=plain"),
        (
            "compare 8 --models warnsdorff,backtracking --order plain",
            "compare 8 --models warnsdorff,backtracking:order=plain",
        ),
        ("compare --models sat-crt sat-cuts 8", "compare 8 --models sat-crt,sat-cuts"),
        ("compare 8 --models sat-crt, mine", "compare 8 --models sat-crt,mine.py"),
        ("compare 8 --models greedy,dfs", "compare 8 --models warnsdorff,backtracking"),
        ("check dfs", "check backtracking"),
        ("solve 8 warnsdorff", "solve 8 --model warnsdorff"),
        ("solve 8 --model tiles,auto", "compare 8 --models tiles,auto"),
        ("solve 8 --model sat-crt,amo=ladder", "solve 8 --model sat-crt:amo=ladder"),
        ("solve --model sat-crt amo=ladder :pin=on", "solve --model sat-crt:amo=ladder:pin=on"),
        (
            "compare 8 --models sat-crt,amo=ladder,sat-cuts",
            "compare 8 --models sat-crt:amo=ladder,sat-cuts",
        ),
        ("solve 5 --maximise moves", "solve 5 --longest"),
        ("solve 5..8 --model tiles", "compare 5..8 --models tiles"),
        ("count 5 --all", "solve 5 --all"),
        ("solve 5 --count", "count 5"),
        ("compare 8 --timeout 2m --latex", "compare 8 --time-limit 120 --format latex"),
        ("solve closed --output t.png", "solve --closed --picture t.png"),
        *(
            pytest.param(*pair, marks=pytest.mark.skipif(sys.platform == "win32", reason="quotes"))
            for pair in [
                (
                    "compare --models ./knight",
                    f"compare --models 'program:command=./knight {FIELDS}'",
                ),
                (
                    "compare --models auto knight",
                    f"compare --models 'auto,program:command=./knight {FIELDS}'",
                ),
            ]
        ),
    ],
)
def test_the_right_command_is_shown(refusal, typed, meant):
    assert refusal(typed).endswith(f" try: python -m runners.{meant}")


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("solve 8 --frobnicate", "'--frobnicate'; see --help"),
        ("solve tiles.txt", "neither a size"),
        ("solve 8 --start 8,8", "add --one-based"),
        ("solve 8 --start", "expected one argument"),
        ("compare --models auto board.txt", "it is empty"),
        ("compare 8 --models ./absent", "there is no file ./absent"),
        ("compare 8 --models knight.c", "must be compiled first"),
    ],
)
def test_another_refusal_stays_as_it_is(refusal, typed, cause):
    message = refusal(typed)
    assert cause in message and "try:" not in message
