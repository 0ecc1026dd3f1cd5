import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
HELPER = "from models.kernels.compiling import inner\n@inner\ndef helper(x): return x + {}\n"
KERNEL = """
from helper import helper
from models.kernels.compiling import Kernels
kernel = Kernels("adding", seconds=1)
@kernel
def add(x: int) -> int: return helper(x)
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
    return done.stdout.strip(), done.stderr.count("Compiling")


def test_it_compiles_once_and_again_when_a_helper_changes_or_the_cache_is_damaged(tmp_path):
    (tmp_path / "helper.py").write_text(HELPER.format(1))
    (tmp_path / "sums.py").write_text(KERNEL)
    script = "import sums; print(sums.add(1))"
    assert [run(tmp_path, script) for _ in range(2)] == [("2", 1), ("2", 0)]
    (tmp_path / "helper.py").write_text(HELPER.format(2))
    assert run(tmp_path, script) == ("3", 1)
    for index in tmp_path.glob("__pycache__/*.nbi"):
        index.write_bytes(b"")
    assert run(tmp_path, script) == ("3", 1)


def test_it_works_where_no_cache_can_be_written(tmp_path):
    (tmp_path / "helper.py").write_text(HELPER.format(1))
    (tmp_path / "sums.py").write_text(KERNEL)
    # A file in the folder's place stops even the superuser.
    (blocked := tmp_path / "__pycache__").touch()
    homes = {"HOME": str(blocked), "XDG_CACHE_HOME": str(blocked)}
    assert run(tmp_path, "import sums; print(sums.add(1))", **homes) == ("2", 1)
