"""The exit status does not depend on whether anybody reads the output."""

import errno
import os
import signal
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import pytest

from models.errors import InputError
from runners._cli.command import run_command
from runners._terminal.messages import say, until_the_pipe_closes

ROOT = Path(__file__).resolve().parents[3]


def ending_in(outcome):
    def main():
        print("a result")
        say("a message")
        if isinstance(outcome, BaseException):
            raise outcome
        return outcome

    return main


@pytest.mark.parametrize("streams", ["closed pipes", "none"])
@pytest.mark.parametrize(
    ("outcome", "status"),
    [(1, 1), (SystemExit(0), 0), (InputError(), 2), (KeyError(), 4), (KeyboardInterrupt(), 130)],
)
def test_the_status_survives_unread_output(streams, outcome, status):
    with ExitStack() as stack, pytest.MonkeyPatch.context() as patch:
        for name in ("stdout", "stderr"):
            stream = None
            if streams == "closed pipes":
                reading, writing = os.pipe()
                os.close(reading)
                stream = os.fdopen(writing, "w", encoding="utf-8")
            patch.setattr(sys, name, stream)
        with pytest.raises(SystemExit) as ending:
            run_command(ending_in(outcome))
        # Closing flushes, as Python does on exit, and must not fail.
        stack.enter_context(sys.stdout)
        stack.enter_context(sys.stderr)
    assert ending.value.code == status


def test_windows_words_a_closed_pipe_differently(monkeypatch):
    monkeypatch.setattr("runners._terminal.messages.sys", SimpleNamespace(platform="win32"))
    with until_the_pipe_closes():
        raise OSError(errno.EINVAL, "Invalid argument")
    with pytest.raises(OSError, match="a:b"), until_the_pipe_closes():
        raise OSError(errno.EINVAL, "Invalid argument", "a:b")


@pytest.mark.parametrize("arguments", [["runners.verify", "-"], ["runners.solve", "3"]])
def test_no_stays_no_when_nobody_reads(arguments):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-u", "-m", *arguments]
    done = subprocess.run(command, input=b"1 2 3\n4 5 6\n7 8 9\n", stdout=writer, cwd=ROOT)
    os.close(writer)
    assert done.returncode == 1


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_ctrl_c_during_the_imports(tmp_path):
    (tmp_path / "numpy.py").write_text(f"import os\nos.kill(os.getpid(), {signal.SIGINT:d})\n")
    done = subprocess.run(
        [sys.executable, "-m", "runners.solve", "8"],
        cwd=ROOT,
        env=os.environ | {"PYTHONPATH": str(tmp_path)},
        capture_output=True,
    )
    assert (done.returncode, done.stderr) == (130, b"")
