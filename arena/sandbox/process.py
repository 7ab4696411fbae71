"""A running process and its three pipes."""

import contextlib
import os
import signal
from collections.abc import Callable
from typing import NamedTuple

import psutil

from arena.sandbox.attendant import Attendant
from arena.sandbox.meter import meter_for
from arena.sandbox.private_folder import PrivateFolder


class Ending(NamedTuple):
    status: int
    """The exit status, or minus the number of the fatal signal."""
    peak_memory: int

    def __str__(self) -> str:
        if self.status >= 0:
            return f"exited with status {self.status}"
        return f"was ended by signal {-self.status} ({signal.strsignal(-self.status)})"


class Process:
    """A process that `Launcher.start` made. Its id stays valid, even if it exits, until `end`."""

    def __init__(self, pid: int, stdin: int, stdout: int, stderr: int, end: Callable[[int], Ending]) -> None:
        self.pid = pid
        self.stdin = stdin
        self.stdout = stdout
        self.stderr = stderr
        self.meter = meter_for(pid)
        self.attendant: Attendant | None = None
        """If some of its calls are held. Whoever waits for the process must have this answer them."""
        self.private_folder: PrivateFolder | None = None
        self._end = end
        self._open = {stdin, stdout, stderr}
        for pipe in (stdin, stderr):  # neither a full stdin nor an empty log may stall the referee
            os.set_blocking(pipe, False)

    def freeze(self) -> None:
        self._signal(signal.SIGSTOP)

    def thaw(self) -> None:
        self._signal(signal.SIGCONT)

    def _signal(self, number: int) -> None:
        with contextlib.suppress(ProcessLookupError, PermissionError):  # it has exited; the pipes will tell
            os.killpg(self.pid, number)

    def may_have_written(self) -> bool:
        return self.attendant.has_written if self.attendant else self.private_folder is not None

    def refused_write(self) -> str | None:
        """Where it last tried to write, if that was outside its own folder."""
        return self.attendant.refused_write if self.attendant else None

    def wants_network(self) -> bool:
        """Whether it was refused a connection or, without the sandbox, has one."""
        if self.attendant:
            return self.attendant.refused_network
        try:
            return bool(psutil.Process(self.pid).net_connections())
        except psutil.Error:
            return False

    def close_stdin(self) -> None:
        self._open.remove(self.stdin)
        os.close(self.stdin)

    def end(self) -> Ending:
        """Kill it, with anything it started. What it wrote can be read until `close`."""
        return self._end(self.pid)

    def close(self) -> None:
        if self.attendant:
            self.attendant.close()
            self.attendant = None
        if self.private_folder:
            self.private_folder.remove()  # the supervisor has done so, unless it was killed
        while self._open:
            os.close(self._open.pop())
