"""The one place where bots and builds are started."""

from __future__ import annotations

import contextlib
import os
import resource
import select
import socket
import subprocess
import sys
from pathlib import Path
from typing import Any, Self

from arena.errors import HostError
from arena.sandbox import supervisor
from arena.sandbox.attendant import Attendant
from arena.sandbox.command import BUILD_FILE_SIZE, OPEN_FILES, STACK_SIZE, Command, open_ruleset
from arena.sandbox.held_calls import holding_filter, may_read_memory
from arena.sandbox.private_folder import PrivateFolder
from arena.sandbox.process import Ending, Process
from arena.sandbox.renames import Renamer, kernel_allows_moves
from arena.sandbox.stand_ins import StandIns
from arena.sandbox.syscalls import OWN_PID, compile_filter

MAX_FORK_SERVERS = 8
"""For one launcher. Each takes one of its open files."""
_GONE = "the process that keeps the bots has gone"
_ONE_PROCESS = {
    "SCOPA_ARENA_CONFINED": "1",  # for sitecustomize.py
    "JOBLIB_MULTIPROCESSING": "0",  # scikit-learn's n_jobs then runs its jobs one after another
}


class Launcher:
    """Starts processes through a supervisor, which ends them all when this closes or its process dies.

    If the owner is killed, the supervisor also removes `scratch`. If both are, it stays, for its user alone to read.
    """

    def __init__(self, *, confined: bool, scratch: Path | None = None) -> None:
        self.confined = confined
        self._fork_servers: dict[tuple[object, ...], socket.socket] = {}
        self._channel, supervisors_end = socket.socketpair()
        with supervisors_end:
            self._supervisor = subprocess.Popen(
                [sys.executable, "-I", "-S", supervisor.__file__, *([str(scratch)] if scratch else [])],
                stdin=supervisors_end.fileno(),
                stdout=subprocess.DEVNULL,
                process_group=0,  # not a session: Linux schedules each one apart, and would ignore `nice arena`
                cwd="/",
            )

    def start(self, command: Command, disk: int = 0) -> Process:
        """Start a process. `disk` is how much it may write in its private folder, if the command gives it one."""
        if command.scratch is None:
            return self._start(command, None)
        private = PrivateFolder(command.scratch, disk)
        try:
            private.fill(command.folder)
            if not self.confined:
                private.stand_ins.fill_all()
            return self._start(command, private)
        except BaseException:
            private.remove()
            raise

    def _start(self, command: Command, private: PrivateFolder | None) -> Process:
        writable = private.root if private else command.folder if command.is_build else None
        renamer = Renamer() if self.confined and writable and not kernel_allows_moves() else None
        stand_ins = private.stand_ins if private else None
        holds_calls = self.confined and bool(private or renamer)
        fork_server = self._fork_server(command)
        request = self._request(command, private) | {
            "is_forked": fork_server is not None,
            "filter": (compile_filter(is_build=command.is_build), OWN_PID) if self.confined else None,
            "holding_filter": holding_filter(renames=bool(renamer), reads=bool(stand_ins)) if holds_calls else None,
        }
        with contextlib.ExitStack() as ours, contextlib.ExitStack() as meanwhile:
            with contextlib.ExitStack() as theirs:  # closed early, or a process that died would be waited for
                their_stdin, stdin = _pipe(reader=theirs, writer=ours)
                stdout, their_stdout = _pipe(reader=ours, writer=theirs)
                stderr, their_stderr = _pipe(reader=ours, writer=theirs)
                descriptors = [their_stdin, their_stdout, their_stderr]
                if self.confined:
                    descriptors.append(open_ruleset(command, writable))
                    theirs.callback(os.close, descriptors[-1])
                if holds_calls:
                    to_process, to_arena = socket.socketpair()
                    meanwhile.enter_context(to_process)
                    descriptors.append(theirs.enter_context(to_arena).fileno())
                if fork_server:
                    descriptors.append(fork_server.fileno())
                self._send(request, tuple(descriptors))
            try:
                attendant = None
                if writable and holds_calls:
                    attendant = _take_over_calls(to_process, writable, renamer, stand_ins)
                if attendant:
                    ours.callback(attendant.close)
                    self._attend_until_started(attendant)
            except BaseException:
                self.interrupt()  # the supervisor's answer would be taken for that to the next request
                raise
            process = Process(self._receive(), stdin, stdout, stderr, self._end)
            process.attendant, process.private_folder = attendant, private
            ours.pop_all()
        return process

    def _request(self, command: Command, private: PrivateFolder | None) -> dict[str, Any]:
        """What the supervisor needs to start the command the ordinary way, with no seccomp filter."""
        return {
            "argv": command.argv,
            "folder": private.home if private else command.folder,
            "private_folder": private.root if private else None,
            "environment": self._environment(command, private),
            "rlimits": _rlimits(command, private),
            "confined": self.confined,
            "is_forked": False,
            "filter": None,
            "holding_filter": None,
        }

    def _environment(self, command: Command, private: PrivateFolder | None) -> dict[str, str]:
        if private is None:
            return command.environment
        places = {"HOME": private.home, "TMPDIR": private.temporary}
        return command.environment | places | (_ONE_PROCESS if self.confined else {})

    def _fork_server(self, command: Command) -> socket.socket | None:
        """The channel to the server that forks the command's processes, or None if they start the ordinary way."""
        server = command.fork_server
        if not (server and self.confined and command.scratch):
            return None
        if command.environment | {"HOME": server.environment["HOME"]} != server.environment:
            return None  # Python and its libraries read some variables only at their start
        key = (server.argv, *server.environment.items())
        if key not in self._fork_servers and len(self._fork_servers) < MAX_FORK_SERVERS:
            self._fork_servers[key] = self._start_fork_server(server, command.scratch)
        return self._fork_servers.get(key)

    def _start_fork_server(self, server: Command, scratch: str) -> socket.socket:
        """Start a fork server that cannot read the user's files, and return the channel to it.

        Its children can only narrow its Landlock rules, so those cover `scratch`, where their folders lie.
        """
        with contextlib.ExitStack() as ours:
            with contextlib.ExitStack() as theirs:
                channel, servers_end = socket.socketpair()
                ours.enter_context(channel)
                theirs.enter_context(servers_end)
                # Nobody reads this pipe. A Python that prints at its start fails, and each bot then prints for itself.
                unread, output = os.pipe()
                os.close(unread)
                theirs.callback(os.close, output)
                ruleset = open_ruleset(server, scratch)
                theirs.callback(os.close, ruleset)
                self._send(self._request(server, None), (servers_end.fileno(), output, output, ruleset))
            self._receive()
            ours.pop_all()
        return channel

    def _attend_until_started(self, attendant: Attendant) -> None:
        """Answer held calls until the supervisor replies. The call that executes the program may be one of them."""
        waiting = select.poll()
        for descriptor in (self._channel, attendant.listener):
            waiting.register(descriptor, select.POLLIN)
        while waiting.poll() == [(attendant.listener, select.POLLIN)]:
            attendant.answer()

    def _end(self, pid: int) -> Ending:
        self._send(pid)
        return Ending(*self._receive())

    def _send(self, request: object, descriptors: tuple[int, ...] = ()) -> None:
        try:
            supervisor.send(self._channel, request, descriptors)
        except OSError:
            raise HostError(_GONE) from None

    def _receive(self) -> Any:
        try:
            answer, _ = supervisor.receive(self._channel)
        except (EOFError, OSError):
            raise HostError(_GONE) from None
        if isinstance(answer, str):
            raise HostError(f"cannot start a process: {answer}")
        return answer

    def interrupt(self) -> None:
        """Have every process killed. Safe from another thread, which makes the one that uses them fail."""
        with contextlib.suppress(OSError):
            self._channel.shutdown(socket.SHUT_RDWR)  # closing is not enough while a forked worker holds a copy

    def close(self) -> None:
        """Kill every process, and wait until all are dead."""
        self.interrupt()
        for channel in (self._channel, *self._fork_servers.values()):
            channel.close()
        self._supervisor.wait()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _pipe(*, reader: contextlib.ExitStack, writer: contextlib.ExitStack) -> tuple[int, int]:
    """A new pipe, each end of which closes with its stack."""
    read_end, write_end = os.pipe()
    reader.callback(os.close, read_end)
    writer.callback(os.close, write_end)
    return read_end, write_end


def _take_over_calls(
    channel: socket.socket, folder: str, renamer: Renamer | None, stand_ins: StandIns | None
) -> Attendant | None:
    """The attendant of a new process, which waits until it is told to go on. None if no call can be held here."""
    try:
        pid, listeners = supervisor.receive(channel)
    except EOFError:  # the supervisor will say why
        return None
    can_read_paths = bool(listeners) and may_read_memory(pid)
    if stand_ins and not can_read_paths:
        stand_ins.fill_all()
    with contextlib.suppress(BrokenPipeError):
        supervisor.send(channel, None)
    return Attendant(listeners[0], folder, renamer if can_read_paths else None, stand_ins) if listeners else None


def _rlimits(command: Command, private: PrivateFolder | None) -> list[tuple[int, int, int]]:
    """Each one's kind, soft limit and hard limit."""
    limits = {resource.RLIMIT_CORE: 0, resource.RLIMIT_NOFILE: OPEN_FILES}
    if command.is_build:
        limits[resource.RLIMIT_FSIZE] = BUILD_FILE_SIZE
    elif private:
        limits[resource.RLIMIT_FSIZE] = private.largest_file
    if sys.platform != "linux":  # there only the referee's watch holds memory
        return [(kind, limit, limit) for kind, limit in limits.items()]
    # RLIMIT_AS would break Node and Java, which reserve gigabytes that they never touch.
    limits[resource.RLIMIT_DATA] = command.memory + command.reserved
    stack = (resource.RLIMIT_STACK, STACK_SIZE, max(command.memory, STACK_SIZE))
    return [*((kind, limit, limit) for kind, limit in limits.items()), stack]
