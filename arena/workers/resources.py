"""How much of this machine a run may use: cores, memory and open files, under a container's limits too."""

import contextlib
import logging
import math
import multiprocessing
import os
import resource
import threading
from collections.abc import Iterator
from pathlib import Path

import psutil

from arena.errors import HostError
from arena.sandbox.launcher import MAX_FORK_SERVERS

_CGROUPS = Path("/sys/fs/cgroup")
_OWN_CGROUPS = Path("/proc/self/cgroup")
_FILES_EACH = 4
"""A bot's process costs its worker this many open files, and a worker costs its parent no more."""
_SPARE_FILES = 12 + MAX_FORK_SERVERS
_PROCESSES_IN_A_PAIR = 8
_MANY_FILES = 10_240  # the most that macOS allows
_MOST_WAITING = 256

log = logging.getLogger(__name__)


def allowed_cores() -> list[int]:
    """Beginning with the present one, so that two small runs side by side tend to take different cores."""
    if not hasattr(os, "sched_getaffinity"):
        return list(range(os.cpu_count() or 1))
    cores = sorted(os.sched_getaffinity(0))
    present = psutil.Process().cpu_num()
    return sorted(cores, key=lambda core: core < present)


def pin_to(core: int) -> None:
    """A worker and its bots take turns, so on one core they never wait for another to wake."""
    if hasattr(os, "sched_setaffinity"):
        with contextlib.suppress(OSError):  # the core was taken away; this only costs speed
            os.sched_setaffinity(0, {core})


def exit_with_parent() -> None:
    """For a process that `multiprocessing` has started: end it at once if its parent is killed."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def choose_jobs(wanted: int | None, bot_memory: int) -> int:
    """By default one for each core, as far as each has the memory that one bot may use."""
    jobs = wanted or max(1, min(len(allowed_cores()), *_cpu_quotas(), available_memory() // bot_memory))
    most = _most_workers()
    limit = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    if most < 1:
        raise HostError(f"a limit of {limit} open files is too low to play: raise it, as with `ulimit -n 1024`")
    if jobs > most:
        log.warning("Playing %d matches at once, not %d: `ulimit -n` allows only %d open files", most, jobs, limit)
    return min(jobs, most)


def usual_at_once() -> int:
    """How many matches an agent plays at once by default. More would soon meet a service's rate limit."""
    return max(8, 2 * len(allowed_cores()))


def choose_waiting_jobs(wanted: int, jobs: int, bot_memory: int) -> int:
    """How many matches that mostly wait can be played beside the `jobs`."""
    return max(0, min(wanted, _MOST_WAITING, available_memory() // bot_memory - jobs, _most_workers() - jobs))


def _most_workers() -> int:
    """Each inherits the files that its parent holds for the earlier ones."""
    return max(idle_process_room() - _SPARE_FILES // _FILES_EACH, min(idle_process_room(), 1))


def idle_process_room(threads: int = 1, starting: int = _PROCESSES_IN_A_PAIR) -> int:
    """How many processes each of this one's `threads` can hold pipes to, and still be `starting` so many more."""
    limit = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    free = (1 << 20 if limit == resource.RLIM_INFINITY else limit) - psutil.Process().num_fds()
    return max((free // threads - _SPARE_FILES) // _FILES_EACH - starting, 0)


def allow_many_open_files() -> None:
    """For a process whose threads each keep bots running, for which the usual limit is too low."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < _MANY_FILES:
        resource.setrlimit(resource.RLIMIT_NOFILE, (hard if 0 <= hard < _MANY_FILES else _MANY_FILES, hard))


def available_memory() -> int:
    """psutil sees the host's, of which a container may have much less."""
    available = [psutil.virtual_memory().available]
    for group in _control_groups("memory"):
        for limit, usage, cache in (
            ("memory.max", "memory.current", "inactive_file"),
            ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
        ):
            with contextlib.suppress(OSError, ValueError):  # the other version's file, or "max"
                stats = dict(line.split() for line in (group / "memory.stat").read_text().splitlines())
                used = int((group / usage).read_text()) - int(stats.get(cache, 0))
                available.append(max(int((group / limit).read_text()) - used, 0))
    return min(available)


def _cpu_quotas() -> Iterator[int]:
    for group in _control_groups("cpu"):
        for files in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
            with contextlib.suppress(OSError, ValueError):
                quota, period = map(int, " ".join((group / file).read_text() for file in files).split())
                if quota > 0:
                    yield math.ceil(quota / period)


def _control_groups(controller: str) -> Iterator[Path]:
    """This process's group and those above it, in either version of cgroups."""
    for line in _OWN_CGROUPS.read_text().splitlines() if _OWN_CGROUPS.exists() else ():
        _, controllers, name = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            group = Path(name.lstrip("/"))
            yield from (_CGROUPS / (controllers and controller) / each for each in (group, *group.parents))
