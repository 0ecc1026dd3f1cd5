"""Measures and ends a process with those that it started, and measures the rest of the machine."""

import ctypes
import os
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

from runners._isolation.messages import MB

_PR_SET_PDEATHSIG = 1
# The system counts in ticks of 10 ms or more, which would swamp a shorter span.
_SHORTEST_LOAD_SECONDS = 0.1


class ProcessFamily:
    """A process, which must lead its process group if it has one, and the programs it started."""

    def __init__(self, leader: psutil.Process) -> None:
        self.leader = leader
        self.programs: list[psutil.Process] = []
        self._last_seen_cpu: dict[psutil.Process, float] = {}

    @property
    def had_programs(self) -> bool:
        return len(self._last_seen_cpu) > 1

    def find_programs(self) -> None:
        """This reads every process of the machine, so it is slow beside the measurements."""
        with suppress(psutil.Error):
            self.programs = self.leader.children(recursive=True)

    def peak_mb(self) -> float:
        return sum(map(peak_mb, [self.leader, *self.programs]))

    def cpu_seconds(self) -> float:
        """The greater of two lower bounds.

        Linux adds the time of a program that has ended to its parent's, and Windows does not.
        There, it is remembered as it was last seen.
        """
        of_the_living = 0.0
        for process in [self.leader, *self.programs]:
            with suppress(psutil.Error):
                times = process.cpu_times()
                self._last_seen_cpu[process] = own = times.user + times.system
                of_the_living += own + times.children_user + times.children_system
        return max(of_the_living, sum(self._last_seen_cpu.values()))

    def kill(self) -> None:
        seen_earlier = self.programs
        self.find_programs()
        for process in [self.leader, *self.programs, *seen_earlier]:
            with suppress(psutil.Error):
                process.kill()
        if sys.platform != "win32":
            # The group still holds the programs that a crashed leader left behind.
            with suppress(OSError):
                os.killpg(self.leader.pid, signal.SIGKILL)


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


def die_with(parent: int) -> None:
    """On Linux, ties this process to its parent, for when that is killed outright."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, int(signal.SIGKILL))
        if os.getppid() != parent:
            os._exit(1)


class MachineLoad:
    """How busy the rest of the machine is, from the moment when this is made."""

    def __init__(self) -> None:
        self._began = time.perf_counter()
        self._busy, self._idle = _core_seconds()

    def share_of_others(self, own_cpu_seconds: float) -> float | None:
        """The share of all cores that was used, less our own part; None if it is too soon."""
        if time.perf_counter() - self._began < _SHORTEST_LOAD_SECONDS:
            return None
        busy, idle = _core_seconds()
        busy, idle = busy - self._busy, idle - self._idle
        if busy + idle <= 0:  # Some sandboxes keep no such counts.
            return None
        return round(min(max((busy - own_cpu_seconds) / (busy + idle), 0.0), 1.0), 2)


def _core_seconds() -> tuple[float, float]:
    """The busy and the idle time of all cores together. What a hypervisor took counts as busy."""
    times = psutil.cpu_times()

    def total(*kinds: str) -> float:
        return float(sum(getattr(times, kind, 0) for kind in kinds))

    return total("user", "nice", "system", "irq", "softirq", "steal"), total("idle", "iowait")
