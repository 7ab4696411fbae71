"""The parent of every bot: a small process that starts them confined, and kills them all when its socket closes.

It runs as a script on the standard library alone. With one thread it can fork safely, and in a process group
of its own it outlives whatever kills the referee. A fork server imports it, so that all bots are confined alike.
"""

from __future__ import annotations

import contextlib
import ctypes
import errno
import marshal
import os
import resource
import signal
import socket
import struct
import sys
import time

TYPE_CHECKING = False  # importing `typing` would add a quarter to this script's start
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any, NoReturn

_PR_SET_PDEATHSIG, _PR_SET_SECCOMP, _PR_SET_CHILD_SUBREAPER, _PR_SET_NO_NEW_PRIVS = 1, 22, 36, 38
_SECCOMP_MODE_FILTER = 2
_SECCOMP_SET_MODE_FILTER, _SECCOMP_NEW_LISTENER = 1, 8
_LANDLOCK_ADD_RULE, _LANDLOCK_RESTRICT_SELF = 445, 446
_LANDLOCK_PATH_BENEATH, _LANDLOCK_READ_FILE = 1, 4
_CAPABILITY_VERSION_3 = 0x20080522
_libc = ctypes.CDLL(None, use_errno=True)

Children = dict[int, str | None]
"""Each one's private folder, by its process id."""


def send(channel: socket.socket, message: Any, descriptors: tuple[int, ...] = ()) -> None:
    body = marshal.dumps(message)
    socket.send_fds(channel, [len(body).to_bytes(4)], descriptors)
    channel.sendall(body)


def receive(channel: socket.socket) -> tuple[Any, list[int]]:
    """The next message and its descriptors. Raises EOFError once the other side has gone."""
    header, descriptors, _, _ = socket.recv_fds(channel, 4, 6)
    body = channel.recv(int.from_bytes(header), socket.MSG_WAITALL) if header else b""
    return marshal.loads(body), descriptors


def _call(function: Any, *arguments: int | bytes) -> None:
    if function(*(ctypes.c_ulong(value) if isinstance(value, int) else value for value in arguments)) != 0:
        raise OSError(ctypes.get_errno(), f"{function.__name__}: {os.strerror(ctypes.get_errno())}")


def _allow_own_memory_map(ruleset: int) -> None:
    """Let it read /proc/self/maps, where libc learns the stack's size. Otherwise Python 3.14 assumes half of it."""
    with contextlib.suppress(OSError):
        maps = os.open("/proc/self/maps", os.O_PATH)
        # It stays open, because the rule is tied to an inode, which /proc may drop once nobody holds it.
        os.set_inheritable(maps, True)
        rule = struct.pack("=Qi", _LANDLOCK_READ_FILE, maps)
        _call(_libc.syscall, _LANDLOCK_ADD_RULE, ruleset, _LANDLOCK_PATH_BENEATH, rule, 0)


def _hand_over_calls(channel: int, instructions: bytes, seccomp_call: int) -> None:
    """Send the descriptor on which the arena hears of held calls, and wait for it. Some containers allow none."""
    held = ctypes.create_string_buffer(instructions)
    program = struct.pack("HP", len(instructions) // 8, ctypes.addressof(held))
    numbers = map(ctypes.c_ulong, (seccomp_call, _SECCOMP_SET_MODE_FILTER, _SECCOMP_NEW_LISTENER))
    listener = _libc.syscall(*numbers, program)
    with socket.socket(fileno=channel) as arena:
        send(arena, os.getpid(), (listener,) if listener >= 0 else ())
        if listener >= 0:
            os.close(listener)  # or a held call would wait for ever if the arena were killed
        receive(arena)


def _drop_privileges() -> None:
    # In case the supervisor itself is killed. A bot can shed this by `execve` from a second thread, but stays confined.
    _call(_libc.prctl, _PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0)
    _call(_libc.prctl, _PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)  # so that root does not regain its capabilities on exec
    _call(_libc.capset, struct.pack("Ii", _CAPABILITY_VERSION_3, 0), bytes(24))


def _install_filter(instructions: bytes, own_pid: int) -> None:
    patched = ctypes.create_string_buffer(
        instructions.replace(struct.pack("I", own_pid), struct.pack("I", os.getpid()))
    )
    program = struct.pack("HP", len(instructions) // 8, ctypes.addressof(patched))
    _call(_libc.prctl, _PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, program, 0, 0)


def _set_limits(rlimits: list[tuple[int, int, int]]) -> None:
    for kind, *wanted in rlimits:
        ceiling = resource.getrlimit(kind)[1]
        soft, hard = (value if ceiling == resource.RLIM_INFINITY else min(value, ceiling) for value in wanted)
        resource.setrlimit(kind, (soft, hard))


def set_up(request: dict[str, Any], descriptors: list[int]) -> None:
    """Give this new process its folder, its pipes and its limits, and confine it. This closes the descriptors.

    They are stdin, stdout and stderr, then the Landlock rules if it is confined, then a socket if calls are held.
    """
    os.setpgid(0, 0)
    os.chdir(request["folder"])
    for target, descriptor in enumerate(descriptors[:3]):
        os.dup2(descriptor, target)
    _set_limits(request["rlimits"])
    if request["confined"]:
        _drop_privileges()
        if request["filter"]:  # a fork server has none, and its children would inherit the open file
            _allow_own_memory_map(descriptors[3])
        if request["holding_filter"]:
            _hand_over_calls(os.dup(descriptors[4]), *request["holding_filter"])
        _call(_libc.syscall, _LANDLOCK_RESTRICT_SELF, descriptors[3], 0)
    if request["filter"]:
        _install_filter(*request["filter"])
    for descriptor in set(descriptors) - {0, 1, 2}:
        os.close(descriptor)


@contextlib.contextmanager
def reporting_failure(report: int) -> Iterator[None]:
    """In a new process. Whatever goes wrong is written to `report`, as the machine's failure, and ends the process."""
    try:
        yield
    except BaseException as error:
        try:
            os.write(report, repr(error).encode())
        finally:
            os._exit(126)


def _execute(argv: tuple[str, ...], environment: dict[str, str]) -> NoReturn:
    for _ in range(200):
        try:
            os.execve(argv[0], argv, environment)
        except (OSError, ValueError) as error:
            if getattr(error, "errno", None) != errno.ETXTBSY:  # then the failure is the program's own
                os.write(2, f"cannot execute the bot: {error}\n".encode(errors="replace"))
                os._exit(126)
        time.sleep(0.01)  # another of the arena's threads forked while the program was being copied
    raise OSError(f"{argv[0]} is still open for writing")


def _fork_and_execute(request: dict[str, Any], descriptors: list[int], report: int) -> int:
    if pid := os.fork():
        return pid
    with reporting_failure(report):
        for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these, and exec would keep it so
            signal.signal(number, signal.SIG_DFL)
        with contextlib.suppress(OSError):  # when memory runs out, lose a bot rather than the run
            os.write(os.open("/proc/self/oom_score_adj", os.O_WRONLY), b"1000")
        set_up(request, descriptors)
        _execute(request["argv"], request["environment"])


def _adopt(server: socket.socket, request: dict[str, Any], descriptors: list[int], report: int) -> int | None:
    """Have a fork server make an orphan, which becomes our child and alone gets the request. None if it has gone."""
    ours, theirs = socket.socketpair()
    with ours, theirs:
        _call(_libc.prctl, _PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        try:
            send(server, None, (theirs.fileno(),))
            theirs.close()
            receive(server)
            pid: int = receive(ours)[0]
            send(ours, request, (*descriptors, report))
        except (EOFError, OSError):
            return None
        finally:
            _call(_libc.prctl, _PR_SET_CHILD_SUBREAPER, 0, 0, 0, 0)  # nobody would reap the orphans of a build
    return pid


def _start(request: dict[str, Any], descriptors: list[int], children: Children) -> int:
    for descriptor in descriptors:
        os.set_inheritable(descriptor, False)
    failures, report = os.pipe()
    with os.fdopen(failures, "rb") as pipe:
        try:
            pid = None
            if request["is_forked"]:
                with socket.socket(fileno=descriptors.pop()) as server:
                    pid = _adopt(server, request, descriptors, report)
            if pid is None:
                pid = _fork_and_execute(request, descriptors, report)
            children[pid] = request["private_folder"]
        finally:
            for descriptor in (report, *descriptors):
                os.close(descriptor)
        if failure := pipe.read():
            raise OSError(failure.decode())
    return pid


def _kill(pid: int) -> None:
    """Kill a child and its group. Until it is reaped, the child holds its id, so this cannot hit a stranger."""
    for kill in (os.killpg, os.kill):
        with contextlib.suppress(ProcessLookupError, PermissionError):
            kill(pid, signal.SIGKILL)


def remove_tree(top: str) -> None:
    """Remove a folder. Unlike `shutil.rmtree`, this copes with endless nesting and folders that nobody may list."""
    folders = [top]
    while folders:
        folder = folders.pop()
        entries = []
        with contextlib.suppress(OSError):  # here and below, someone else may be removing it too
            entries = list(os.scandir(folder))
        for entry in entries:
            with contextlib.suppress(OSError):
                if entry.is_dir(follow_symlinks=False):
                    folders.append(f"{top}/{os.urandom(8).hex()}")
                    os.chmod(entry, 0o700)
                    os.rename(entry, folders[-1])
                else:
                    os.unlink(entry)
        with contextlib.suppress(OSError):
            os.rmdir(folder)
    with contextlib.suppress(OSError):
        os.rmdir(top)


def _end(pid: int, children: Children) -> tuple[int, int]:
    _kill(pid)
    private_folder = children.pop(pid)
    _, status, usage = os.wait4(pid, 0)
    if private_folder:
        remove_tree(private_folder)
    return os.waitstatus_to_exitcode(status), usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def _serve(channel: socket.socket, children: Children) -> None:
    while True:
        request, descriptors = receive(channel)
        try:
            if isinstance(request, int):
                answer: Any = _end(request, children)
            else:
                answer = _start(request, descriptors, children)
        except OSError as error:
            answer = str(error)
        send(channel, answer)


def main(scratch_folders: list[str]) -> None:
    children: Children = {}
    for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        signal.signal(number, lambda *_: None)  # whatever ends the referee, this stays to clean up
    signal.pthread_sigmask(signal.SIG_SETMASK, ())  # bots would inherit the mask
    try:
        with contextlib.suppress(EOFError, OSError):
            _serve(socket.socket(fileno=0), children)
    finally:
        for pid in children:
            _kill(pid)
        for pid in list(children):
            _end(pid, children)
        for folder in filter(os.path.exists, scratch_folders):  # left only by a referee that was killed
            time.sleep(0.2)  # its workers' supervisors are ending their bots too
            remove_tree(folder)


if __name__ == "__main__":
    main(sys.argv[1:])
