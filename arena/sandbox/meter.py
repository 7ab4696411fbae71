"""Measuring another process: its CPU time, whether it is asleep, and its size."""

import re
import sys
import time
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

import psutil

from arena.errors import HostError

State = Literal["runnable", "asleep", "exited"]


class Footprint(NamedTuple):
    memory: int
    threads: int
    stack: int = 0


class PortableMeter:
    """Works wherever psutil does."""

    def __init__(self, pid: int) -> None:
        self._pid = pid
        self._cpu_ns = 0

    def cpu_ns(self) -> int:
        """CPU time so far, over all threads."""
        try:
            times = psutil.Process(self._pid).cpu_times()
        except psutil.NoSuchProcess:
            return self._cpu_ns
        self._cpu_ns = round((times.user + times.system) * 1e9)
        return self._cpu_ns

    def state(self) -> State:
        try:
            status = psutil.Process(self._pid).status()
        except psutil.NoSuchProcess:
            return "exited"
        if status == psutil.STATUS_ZOMBIE:
            return "exited"
        return "runnable" if status in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP) else "asleep"

    def footprint(self) -> Footprint:
        try:
            process = psutil.Process(self._pid)
            return Footprint(process.memory_info().rss, process.num_threads())
        except psutil.NoSuchProcess:
            return Footprint(0, 0)


class LinuxMeter:
    """Exact to the nanosecond, forty times quicker than psutil, and aware of every thread."""

    # Page tables count too: reading a huge untouched map fills them without adding resident pages.
    _MEMORY = re.compile(rb"\n(?:RssAnon|RssShmem|VmPTE|VmSwap):\s*(\d+)")
    _STACK = re.compile(rb"\nVmStk:\s*(\d+)")
    _THREADS = re.compile(rb"\nThreads:\s*(\d+)")

    def __init__(self, pid: int) -> None:
        self.cpu_ns = partial(time.clock_gettime_ns, ~pid << 3 | 2)  # the id that clock_getcpuclockid() returns
        self._status = Path(f"/proc/{pid}/status")
        self._tasks = Path(f"/proc/{pid}/task")

    def state(self) -> State:
        letters = {_thread_state(task) for task in self._tasks.iterdir()}
        if letters & {b"R", b"D"}:
            return "runnable"
        return "exited" if letters <= {b"Z", b"X"} else "asleep"

    def footprint(self) -> Footprint:
        status = self._status.read_bytes()
        threads = self._THREADS.search(status)
        if threads is None:
            raise HostError(f"{self._status} has no thread count")
        if b"\nRssAnon:" not in status:  # the main thread has left; any other shows the same memory
            status = max((_read(task / "status") for task in self._tasks.iterdir()), key=len)
        memory, stack = (1024 * sum(map(int, field.findall(status))) for field in (self._MEMORY, self._STACK))
        return Footprint(memory, int(threads[1]), stack)


def _read(path: Path) -> bytes:
    """A file of /proc, or nothing if it is not there, as when a thread has just ended."""
    try:
        return path.read_bytes()
    except (FileNotFoundError, ProcessLookupError):
        return b""


def _thread_state(task: Path) -> bytes:
    return _read(task / "stat").rpartition(b") ")[2][:1] or b"X"


def meter_for(pid: int) -> LinuxMeter | PortableMeter:
    return LinuxMeter(pid) if sys.platform == "linux" else PortableMeter(pid)


def out_of_memory_kills() -> int:
    """How many processes the kernel has killed for lack of memory, on the whole machine."""
    found = re.search(rb"^oom_kill (\d+)", _read(Path("/proc/vmstat")), re.MULTILINE)
    return int(found[1]) if found else 0
