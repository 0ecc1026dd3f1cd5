import os
import pkgutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from hypothesis import settings

import models
from models.kernels.compiling import load
from runners._isolation.isolator import Isolator

ROOT = Path(__file__).resolve().parent.parent

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

# Hundreds of commands are started, and each would otherwise compile the same source again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def pytest_collection():
    """Two workers compile the kernels from opposite ends, and each loads the other's half."""
    if worker := os.environ.get("PYTEST_XDIST_WORKER"):
        names = [found.name for found in pkgutil.walk_packages(models.__path__, "models.")]
        load(sorted(names, reverse=int(worker.removeprefix("gw")) % 2 == 1))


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


@pytest.fixture
def launch(tmp_path):
    """Starts `python -m MODULE ARGUMENT...` in the test's folder, and kills it after the test."""
    started = []

    def start(module, *arguments, env=None, cwd=tmp_path, **streams):
        started.append(
            psutil.Popen(
                [sys.executable, "-m", module, *map(str, arguments)],
                cwd=cwd,
                env=os.environ | {"PYTHONPATH": str(ROOT)} | (env or {}),
                encoding="utf-8",
                **{"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL} | streams,
            )
        )
        return started[-1]

    yield start
    for process in started:
        if process.poll() is None:
            process.kill()
        process.communicate()
