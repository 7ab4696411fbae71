"""Running a command to its end, within limits, and keeping what it prints."""

import contextlib
import os
import select
import time
from pathlib import Path
from typing import NamedTuple

import psutil

from arena.errors import HostError
from arena.sandbox.command import BUILD_FILE_SIZE, Command
from arena.sandbox.launcher import Launcher
from arena.sandbox.process import Process
from arena.sandbox.renames import kernel_allows_moves
from arena.units import show_duration, show_size

MAX_PROCESSES = 64
_OUTPUT_KEPT = 16 << 10
_TICK = 0.05


class Captured(NamedTuple):
    output: str
    """The start of stdout and stderr together."""
    failure: str | None


def capture(launcher: Launcher, command: Command, time_limit: float, disk: int = 0) -> Captured:
    process = launcher.start(command, disk)
    has_renamer = process.attendant is not None and process.attendant.renamer is not None
    can_move = not launcher.confined or has_renamer or kernel_allows_moves()
    with contextlib.closing(process):
        process.close_stdin()
        output = bytearray()
        try:
            excess = _follow(process, command, time_limit, output)
        finally:
            ending = process.end()
    if ending.status and not can_move and b"cross-device link" in output.lower():
        raise HostError(
            "a build moves files between folders, which this kernel's Landlock forbids, and this machine does not "
            "let the arena move them for it. That is no fault of the bot's: use Linux 5.19 or newer"
        )
    return Captured(output.decode(errors="replace"), excess or (str(ending) if ending.status else None))


def _follow(process: Process, command: Command, time_limit: float, output: bytearray) -> str | None:
    """Read until the process has exited, or return the limit that it passed."""
    pipes = select.poll()
    for pipe in (process.stdout, process.stderr):
        pipes.register(pipe, select.POLLIN)
    if attendant := process.attendant:
        pipes.register(attendant.listener, select.POLLIN)
    brought = _size_of(command.folder) if command.is_build else 0  # an entry may be larger than a build may write
    started = checked = time.monotonic()
    while True:
        exited = process.meter.state() == "exited"
        ready = pipes.poll(0 if exited else 5)
        if exited and not ready:
            return None
        for pipe, events in ready:
            if attendant and pipe == attendant.listener:
                if events & select.POLLIN:
                    attendant.answer()
                elif events & select.POLLHUP:
                    pipes.unregister(pipe)
            elif chunk := os.read(pipe, 1 << 16):
                output += chunk[: _OUTPUT_KEPT - len(output)]
            else:
                pipes.unregister(pipe)
        if (now := time.monotonic()) - started > time_limit:
            return f"took longer than {show_duration(time_limit)}"
        if command.is_build and now - checked > _TICK:
            if excess := _build_excess(process.pid, command, brought):
                return excess
            checked = time.monotonic()


def _build_excess(group: int, command: Command, brought: int) -> str | None:
    """The limit that a build has passed, if any. Its rlimits are not enough: they are per process and per file."""
    sizes = []
    for pid in psutil.pids():
        with contextlib.suppress(OSError, psutil.Error):
            if os.getpgid(pid) == group:
                sizes.append(psutil.Process(pid).memory_info().rss)
    if len(sizes) > MAX_PROCESSES:
        return f"ran more than {MAX_PROCESSES} processes at once"
    if sum(sizes) > command.memory:
        return f"used more than {show_size(command.memory)} of memory"
    written = _size_of(command.folder) - brought
    return f"wrote more than {show_size(BUILD_FILE_SIZE)}" if written > BUILD_FILE_SIZE else None


def _size_of(folder: str) -> int:
    size = 0
    with contextlib.suppress(OSError):  # its files come and go
        for path in Path(folder).rglob("*"):
            size += max(path.lstat().st_size, 4096)
    return size
