import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[3]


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
