import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from runners._isolation.isolator import Isolator

ROOT = Path(__file__).resolve().parent.parent

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture
def command(tmp_path):
    """Runs `python -m runners.NAME ARGUMENT...` in an empty folder, as a user would."""

    def run(name, *arguments, stdin="", env=None, timeout=120):
        return subprocess.run(
            [sys.executable, "-m", f"runners.{name}", *map(str, arguments)],
            cwd=tmp_path,
            env=os.environ | {"PYTHONPATH": str(ROOT)} | (env or {}),
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=timeout,
        )

    return run


@pytest.fixture(scope="session")
def isolator():
    with Isolator() as shared:
        yield shared
