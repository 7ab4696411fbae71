"""The one place where bots and builds are started."""

from __future__ import annotations

import contextlib
import os
import resource
import socket
import subprocess
import sys
from pathlib import Path
from typing import Any, Self

from arena.errors import HostError
from arena.sandbox import supervisor
from arena.sandbox.command import BUILD_FILE_SIZE, OPEN_FILES, STACK_SIZE, Command, open_ruleset
from arena.sandbox.process import Ending, Process
from arena.sandbox.renames import Renamer, kernel_allows_moves, rename_filter
from arena.sandbox.syscalls import OWN_PID, compile_filter


class Launcher:
    """Starts processes through a supervisor, which ends them all when this closes or its process dies.

    If the owner is killed, the supervisor also removes `scratch`.
    """

    def __init__(self, *, confined: bool, scratch: Path | None = None) -> None:
        self.confined = confined
        self._channel, supervisors_end = socket.socketpair()
        with supervisors_end:
            self._supervisor = subprocess.Popen(
                [sys.executable, "-I", "-S", supervisor.__file__, *([str(scratch)] if scratch else [])],
                stdin=supervisors_end.fileno(),
                stdout=subprocess.DEVNULL,
                process_group=0,  # not a session: Linux schedules each one apart, and would ignore `nice arena`
                cwd="/",
            )

    def start(self, command: Command) -> Process:
        needs_renamer = self.confined and command.is_build and not kernel_allows_moves()
        request = {
            "argv": command.argv,
            "folder": command.folder,
            "environment": command.environment,
            "rlimits": _rlimits(command),
            "filter": (compile_filter(is_build=command.is_build), OWN_PID) if self.confined else None,
            "rename_filter": rename_filter() if needs_renamer else None,
        }
        with contextlib.ExitStack() as theirs, contextlib.ExitStack() as ours:
            pipes = [os.pipe()[::-1], os.pipe(), os.pipe()]  # our end first
            for our_end, their_end in pipes:
                ours.callback(os.close, our_end)
                theirs.callback(os.close, their_end)
            descriptors = [their_end for _, their_end in pipes]
            if self.confined:
                descriptors.append(open_ruleset(command))
                theirs.callback(os.close, descriptors[-1])
            if needs_renamer:
                from_build, to_arena = map(theirs.enter_context, socket.socketpair())
                descriptors.append(to_arena.fileno())
            pid = self._ask(request, tuple(descriptors))
            process = Process(pid, pipes[0][0], pipes[1][0], pipes[2][0], self._end)
            if needs_renamer:
                to_arena.close()  # or a build that was killed at its start would be waited for
                process.renamer = Renamer(_listener_from(from_build), command.folder)
            ours.pop_all()
        return process

    def _end(self, pid: int) -> Ending:
        return Ending(*self._ask(pid))

    def _ask(self, request: object, descriptors: tuple[int, ...] = ()) -> Any:
        try:
            supervisor.send(self._channel, request, descriptors)
            answer, _ = supervisor.receive(self._channel)
        except (EOFError, OSError):
            raise HostError("the process that keeps the bots has gone") from None
        if isinstance(answer, str):
            raise HostError(f"cannot start a process: {answer}")
        return answer

    def interrupt(self) -> None:
        """Have every process killed. Safe from another thread, which makes the one that uses them fail."""
        with contextlib.suppress(OSError):
            self._channel.shutdown(socket.SHUT_RDWR)  # closing is not enough while a forked worker holds a copy

    def close(self) -> None:
        """Returns once every process is dead."""
        self.interrupt()
        self._channel.close()
        self._supervisor.wait()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _listener_from(channel: socket.socket) -> int | None:
    try:
        _, descriptors = supervisor.receive(channel)
    except EOFError:
        return None
    return descriptors[0] if descriptors else None


def _rlimits(command: Command) -> list[tuple[int, int, int]]:
    """Each one's kind, soft limit and hard limit."""
    limits = {resource.RLIMIT_CORE: 0, resource.RLIMIT_NOFILE: OPEN_FILES}
    if command.is_build:
        limits[resource.RLIMIT_FSIZE] = BUILD_FILE_SIZE
    if sys.platform != "linux":  # there only the referee's watch holds memory
        return [(kind, limit, limit) for kind, limit in limits.items()]
    # RLIMIT_AS would break Node and Java, which reserve gigabytes that they never touch.
    limits[resource.RLIMIT_DATA] = command.memory + command.reserved
    stack = (resource.RLIMIT_STACK, STACK_SIZE, max(command.memory, STACK_SIZE))
    return [*((kind, limit, limit) for kind, limit in limits.items()), stack]
