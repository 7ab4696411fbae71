"""Which cores this process may use."""

import contextlib
import math
import os
from pathlib import Path

import psutil


def allowed_cores() -> list[int]:
    """Beginning with the present one, so that two small runs side by side tend to take different cores."""
    if not hasattr(os, "sched_getaffinity"):
        return list(range(os.cpu_count() or 1))
    cores = sorted(os.sched_getaffinity(0))
    present = psutil.Process().cpu_num()
    return sorted(cores, key=lambda core: core < present)


def default_jobs() -> int:
    """One for each allowed core, or fewer under a container's CPU quota."""
    jobs = len(allowed_cores())
    with contextlib.suppress(OSError, ValueError):  # no such file, or "max"
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        jobs = min(jobs, math.ceil(quota / period))
    return jobs


def pin_to(core: int) -> None:
    """A worker and its bots take turns, so on one core they never wait for another to wake."""
    if hasattr(os, "sched_setaffinity"):
        with contextlib.suppress(OSError):  # the core was taken away; this only costs speed
            os.sched_setaffinity(0, {core})
