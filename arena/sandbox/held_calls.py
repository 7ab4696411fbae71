"""System calls that seccomp holds until the arena has answered them.

What a process may touch never rests on an answer: a call that goes on to the kernel is judged by Landlock, and one
that nobody answers fails. So a machine that lets no call be held, as some containers do, is as safe, only slower.
"""

import ctypes
import errno
import fcntl
import os
import re
import socket
import struct
from functools import cache
from pathlib import Path
from typing import NamedTuple

from arena.sandbox.syscalls import export_filter

RENAMES = ("rename", "renameat", "renameat2")
OPENS = ("open", "openat", "execve")
_MAKING = ("creat", "mkdir", "mkdirat")
_FLAGS_AT = {"open": 1, "openat": 2}
_PATHS_AT = {"openat": [1], "mkdirat": [1], "rename": [0, 1], "renameat": [1, 3], "renameat2": [1, 3]}
"""Which arguments are paths, if not just the first."""
_FROM_A_FOLDER = ("openat", "mkdirat", "renameat", "renameat2")
"""In these, the argument before a path is the open folder that it starts from."""
_THROUGH_PROC = re.compile(r"/proc/self/(cwd|fd/\d+)(?:/+|$)")
OUR_FAILURES = (errno.EMFILE, errno.ENFILE, errno.ENOMEM)
"""Of the errors in following a caller's path, those that the caller would not have met itself."""
# SECCOMP_IOCTL_NOTIF_RECV, _SEND, _ID_VALID and _ADDFD
_RECEIVE, _ANSWER, _IS_WAITING, _ADD_FILE = 0xC0502100, 0xC0182101, 0x80082102, 0x40182103
_REQUEST = struct.Struct("=QI4xi12x6Q")  # seccomp_notif: its id, the thread, the call and its arguments
_RESPONSE = struct.Struct("=QqiI")  # seccomp_notif_resp: the id, the result, minus the error, and flags
_NEW_FILE = struct.Struct("=Q4xI4xI")  # seccomp_notif_addfd: the id, our descriptor, and the new one's flags
_LEAVE_TO_KERNEL = 1
AT_FDCWD = -100
_PATH_MAX = 4096


@cache
def holding_filter(*, renames: bool, reads: bool) -> tuple[bytes, int]:
    """The BPF instructions, and the number of the system call that installs them.

    They always hold a call that opens a file for writing, makes a folder, or asks for a socket to the internet.
    """
    import pyseccomp as seccomp

    rules = seccomp.SyscallFilter(seccomp.ALLOW)
    rules.add_rule(seccomp.NOTIFY, "socket", seccomp.Arg(0, seccomp.EQ, socket.AF_INET))
    for name in (*_MAKING, *(RENAMES if renames else ()), *(["execve"] if reads else ())):
        rules.add_rule(seccomp.NOTIFY, name)
    patterns = [(flag, flag) for flag in (os.O_WRONLY, os.O_RDWR, os.O_CREAT)]
    if reads:
        patterns.append((os.O_DIRECTORY | os.O_PATH, 0))
    for name, flags in _FLAGS_AT.items():
        for mask, value in patterns:
            rules.add_rule(seccomp.NOTIFY, name, seccomp.Arg(flags, seccomp.MASKED_EQ, mask, value))
    return export_filter(rules), seccomp.resolve_syscall(seccomp.Arch.NATIVE, "seccomp")


class HeldCall(NamedTuple):
    """A system call that waits for the arena's answer.

    Its methods raise `FileNotFoundError` or `ProcessLookupError` once a signal has interrupted the call.
    """

    listener: int
    id: int
    thread: int
    name: str
    arguments: list[int]

    @property
    def flags(self) -> int:
        """Those with which it opens a file, or 0."""
        return self.arguments[_FLAGS_AT[self.name]] if self.name in _FLAGS_AT else 0

    @property
    def is_write(self) -> bool:
        return self.name in _MAKING or bool(self.flags & (os.O_ACCMODE | os.O_CREAT))

    def paths(self) -> list[str]:
        """Those that it names, from the root, or none if they cannot be read.

        They are worked out from their text, since looking them up would let the caller lead the arena anywhere.
        """
        try:
            return [self._path(index) for index in _PATHS_AT.get(self.name, [0])]
        except (OverflowError, ValueError):
            return []
        except OSError as error:
            if error.errno in OUR_FAILURES:
                raise
            return []

    def _path(self, index: int) -> str:
        path = self._text(self.arguments[index])
        folder = ctypes.c_int(self.arguments[index - 1]).value if self.name in _FROM_A_FOLDER else AT_FDCWD
        start = "cwd" if folder == AT_FDCWD else f"fd/{folder}"
        if found := _THROUGH_PROC.match(path):
            start, path = found[1], path[found.end() :]
        if not path.startswith("/"):
            path = f"{Path(f'/proc/{self.thread}/{start}').readlink()}/{path}"
        return os.path.normpath("/" + path.lstrip("/"))

    def _text(self, address: int) -> str:
        memory = os.open(f"/proc/{self.thread}/mem", os.O_RDONLY)
        try:
            text, end, _ = os.pread(memory, _PATH_MAX, address).partition(b"\0")
        finally:
            os.close(memory)
        fcntl.ioctl(self.listener, _IS_WAITING, struct.pack("=Q", self.id))  # so that was no other process
        if not text or not end:
            raise ValueError("the path is empty or too long")
        return os.fsdecode(text)

    def leave_to_kernel(self) -> None:
        fcntl.ioctl(self.listener, _ANSWER, _RESPONSE.pack(self.id, 0, 0, _LEAVE_TO_KERNEL))

    def answer(self, *, result: int = 0, error: int = 0) -> None:
        fcntl.ioctl(self.listener, _ANSWER, _RESPONSE.pack(self.id, result, -error, 0))

    def add_file(self, descriptor: int, flags: int) -> int:
        """Give the caller one of our open files, and return the number that it has there."""
        number: int = fcntl.ioctl(self.listener, _ADD_FILE, bytearray(_NEW_FILE.pack(self.id, descriptor, flags)))
        return number


def next_call(listener: int) -> HeldCall:
    """The next call that is held. This waits for one, unless `listener` can be read."""
    request, thread, number, *arguments = _REQUEST.unpack(fcntl.ioctl(listener, _RECEIVE, bytes(_REQUEST.size)))
    return HeldCall(listener, request, thread, _name_of(number), arguments)


def may_read_memory(pid: int) -> bool:
    """Whether this machine lets the arena read the paths in a process's calls."""
    try:
        os.close(os.open(f"/proc/{pid}/mem", os.O_RDONLY))
    except OSError:
        return False
    return True


@cache
def _name_of(number: int) -> str:
    import pyseccomp as seccomp

    return str(seccomp.resolve_syscall(seccomp.Arch.NATIVE, number).decode())
