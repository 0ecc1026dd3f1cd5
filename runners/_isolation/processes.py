"""Measuring and ending a process together with those that it started."""

import ctypes
import os
import signal
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import psutil

from runners._isolation.messages import MB

_PR_SET_PDEATHSIG = 1


def descendants(process: psutil.Process) -> list[psutil.Process]:
    try:
        return process.children(recursive=True)
    except psutil.Error:
        return []


def peak_mb(process: psutil.Process) -> float:
    """The most resident memory so far, where the system keeps that; otherwise the present."""
    with suppress(OSError, psutil.Error):
        if sys.platform == "linux":
            # Unlike ru_maxrss, VmHWM does not inherit the parent's peak.
            status = Path(f"/proc/{process.pid}/status").read_bytes()
            if b"VmHWM:" in status:
                return int(status.partition(b"VmHWM:")[2].split()[0]) / 1024
        memory = process.memory_info()
        return float(getattr(memory, "peak_wset", memory.rss) / MB)
    return 0.0


def cpu_seconds(process: psutil.Process) -> float:
    try:
        times = process.cpu_times()
    except psutil.Error:
        return 0.0
    return times.user + times.system + times.children_user + times.children_system


def die_with(parent: int) -> None:
    """On Linux, ties this process to its parent, for when that is killed outright."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, int(signal.SIGKILL))
        if os.getppid() != parent:
            os._exit(1)


def kill_family(leader: psutil.Process, seen_earlier: Iterable[psutil.Process] = ()) -> None:
    """Kills a process and all that it started. It must lead its process group, if any."""
    for process in [leader, *descendants(leader), *seen_earlier]:
        with suppress(psutil.Error):
            process.kill()
    if sys.platform != "win32":
        # The group still holds the programs that a crashed leader left behind.
        with suppress(OSError):
            os.killpg(leader.pid, signal.SIGKILL)
