import os
import subprocess
import sys
from pathlib import Path

from runners import api

ROOT = Path(__file__).resolve().parents[3]
HELPER = "from models.kernels.compiling import inner\n@inner\ndef helper(x): return x + {}\n"
KERNEL = """
from helper import helper
from models.kernels.compiling import Kernels
kernel = Kernels("adding", seconds=1)
@kernel
def add(x: int) -> int: return helper(x)
"""
SCRIPT = "import sums; print(sums.add(1))"
# The example of its parameter is made while it is compiled, and takes longer than the run may.
LATE_KERNEL = """
import time
from typing import Annotated
from models import GaveUp, tour_model
from models.kernels.compiling import Kernels
kernel = Kernels("adding", seconds=1)
@kernel
def add(x: Annotated[int, lambda: time.sleep(1) or 0]) -> int: return x + 1
@tour_model
def late(problem): raise GaveUp(str(add(1)))
"""


def run(folder, script, **environment):
    done = subprocess.run(
        [sys.executable, "-B", "-c", script],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(ROOT), "NUMBA_CACHE_DIR": ""} | environment,
        capture_output=True,
        text=True,
        check=True,
    )
    return done.stdout.strip(), done.stderr


def test_it_compiles_once_and_again_when_a_helper_changes_or_the_cache_is_damaged(tmp_path):
    (tmp_path / "helper.py").write_text(HELPER.format(1))
    (tmp_path / "sums.py").write_text(KERNEL)
    notice = (
        "Compiling the code for adding, which takes about 1 s. "
        "This happens once, and counts in no timing or limit.\n"
    )
    assert [run(tmp_path, SCRIPT) for _ in range(2)] == [("2", notice), ("2", "")]
    (tmp_path / "helper.py").write_text(HELPER.format(2))
    assert run(tmp_path, SCRIPT) == ("3", notice)
    for index in tmp_path.glob("__pycache__/*.nbi"):
        index.write_bytes(b"")
    assert run(tmp_path, SCRIPT) == ("3", notice)


def test_where_no_cache_can_be_written_it_works_and_says_what_to_do(tmp_path):
    (tmp_path / "helper.py").write_text(HELPER.format(1))
    (tmp_path / "sums.py").write_text(KERNEL)
    # A file in the folder's place stops even the superuser.
    (blocked := tmp_path / "__pycache__").touch()
    answer, notice = run(tmp_path, SCRIPT, HOME=str(blocked), XDG_CACHE_HOME=str(blocked))
    assert answer == "2"
    assert "every time" in notice and "NUMBA_CACHE_DIR" in notice and "once" not in notice


def test_a_kernel_that_is_first_needed_in_a_run_is_compiled_off_the_clock(tmp_path, monkeypatch):
    (tmp_path / "late.py").write_text(LATE_KERNEL)
    monkeypatch.chdir(tmp_path)
    answer = api.solve("3x4", "late.py", time_limit=1)
    assert (answer.status, answer.reason) == ("gave-up", "2")
