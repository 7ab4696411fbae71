"""Measuring another process: its CPU time, whether it is asleep, and its size."""

import os
import re
import sys
import time
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

import psutil

from arena.errors import HostError

State = Literal["runnable", "asleep", "exited"]
_READ_CALL = {"x86_64": b"0", "aarch64": b"63"}.get(os.uname().machine)


class Footprint(NamedTuple):
    memory: int
    threads: int
    stack: int = 0


class PortableMeter:
    """Measures a process wherever psutil works."""

    cpu_clock = 0
    """The id of a clock that gives `cpu_ns`, or 0 if there is none."""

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

    def is_waiting_for_stdin(self) -> bool:
        """Whether it is certain that the process will do nothing until it is sent more."""
        return False

    def footprint(self) -> Footprint:
        try:
            process = psutil.Process(self._pid)
            return Footprint(process.memory_info().rss, process.num_threads())
        except psutil.NoSuchProcess:
            return Footprint(0, 0)

    def shared_memory(self) -> int:
        """The part of its footprint that would stay in use by other processes if it ended, as far as is known."""
        return 0


class LinuxMeter:
    """Measures a process and all its threads on Linux, to the nanosecond and forty times as quickly as psutil."""

    # Page tables count too: reading a huge untouched map fills them without adding resident pages.
    _MEMORY = (b"RssAnon", b"RssShmem", b"VmPTE", b"VmSwap")

    def __init__(self, pid: int) -> None:
        self.cpu_clock = ~pid << 3 | 2  # what clock_getcpuclockid() returns
        self.cpu_ns = partial(time.clock_gettime_ns, self.cpu_clock)
        self._status = f"/proc/{pid}/status"
        self._tasks = Path(f"/proc/{pid}/task")

    def state(self) -> State:
        letters = {_thread_state(task) for task in self._tasks.iterdir()}
        if letters & {b"R", b"D"}:
            return "runnable"
        return "exited" if letters <= {b"Z", b"X"} else "asleep"

    def is_waiting_for_stdin(self) -> bool:
        try:
            calls = [(task / "syscall").read_bytes().split()[:2] for task in self._tasks.iterdir()]
        except OSError:  # a thread has ended, or this machine lets no process look at another's calls
            return False
        return calls == [[_READ_CALL, b"0x0"]] and self.state() == "asleep"

    def footprint(self) -> Footprint:
        with open(self._status, "rb", buffering=0) as file:  # noqa: PTH123 - a Path would double the time
            status = file.read()
        if b"\nThreads:" not in status:
            raise HostError(f"{self._status} has no thread count")
        threads = _figure(status, b"Threads")
        if b"\nRssAnon:" not in status:  # the main thread has left; any other shows the same memory
            status = max((_read(task / "status") for task in self._tasks.iterdir()), key=len)
        memory = sum([_figure(status, name) for name in self._MEMORY])
        return Footprint(1024 * memory, threads, 1024 * _figure(status, b"VmStk"))

    def shared_memory(self) -> int:
        try:
            totals = self._tasks.with_name("smaps_rollup").read_bytes()
        except OSError:  # it has exited, or this machine lets no process look at another's maps
            return 0
        return 1024 * (_figure(totals, b"Anonymous") - _figure(totals, b"Pss_Anon")) if b"Pss_Anon" in totals else 0


def _figure(status: bytes, name: bytes) -> int:
    """The number on a line of a file like /proc/PID/status, or 0 if the line is missing."""
    start = status.find(b"\n" + name + b":")
    return int(status[start : start + 48].split(None, 2)[1]) if start >= 0 else 0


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
