"""What each release wrote and offered, which every later release must honour.

Release 0.2.0 (commit 3ce8bad) made fixtures/0.2.0/, and 0.1.0 (commit 48703ac) the rest of
fixtures/. Those files never change. The tests use only public names, and they allow additions.
"""

import runpy
import shutil
import signal
import sys
from pathlib import Path
from subprocess import CompletedProcess

import pytest


@pytest.fixture
def released(tmp_path, monkeypatch):
    """A copy of fixtures/, as the working folder."""
    copy = shutil.copytree(Path(__file__).with_name("fixtures"), tmp_path / "released")
    monkeypatch.chdir(copy)
    return copy


@pytest.fixture
def run(monkeypatch, capsys):
    """Runs `python -m runners.NAME ARGUMENT...` in this process, to save importing it all again."""

    def run_command(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *arguments])
        monkeypatch.delitem(sys.modules, f"runners.{name}", raising=False)
        with pytest.raises(SystemExit) as ending:
            runpy.run_module(f"runners.{name}", run_name="__main__")
        return CompletedProcess(arguments, ending.value.code or 0, *capsys.readouterr())

    handler = signal.getsignal(signal.SIGINT)
    yield run_command
    signal.signal(signal.SIGINT, handler)
