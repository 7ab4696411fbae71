"""System calls that seccomp holds until the arena has answered them.

What a process may touch never rests on an answer: a call that goes on to the kernel is judged by Landlock, and one
that nobody answers fails. So a machine that lets no call be held, as some containers do, is as safe, only slower.
"""

import ctypes
import fcntl
import os
import re
import socket
import struct
from functools import cache
from typing import NamedTuple

from arena.sandbox.syscalls import export_filter

RENAMES = ("rename", "renameat", "renameat2")
OPENS = ("open", "openat", "execve")
_MAKING = ("creat", "mkdir", "mkdirat")
_FLAGS_AT = {"open": 1, "openat": 2}
# SECCOMP_IOCTL_NOTIF_RECV, _SEND, _ID_VALID and _ADDFD
_RECEIVE, _ANSWER, _IS_WAITING, _ADD_FILE = 0xC0502100, 0xC0182101, 0x80082102, 0x40182103
_REQUEST = struct.Struct("=QI4xi12x6Q")  # seccomp_notif: its id, the thread, the call and its arguments
_RESPONSE = struct.Struct("=QqiI")  # seccomp_notif_resp: the id, the result, minus the error, and flags
_NEW_FILE = struct.Struct("=Q4xI4xI")  # seccomp_notif_addfd: the id, our descriptor, and the new one's flags
_LEAVE_TO_KERNEL = 1
_AT_FDCWD = -100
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
    """Its methods raise `FileNotFoundError` or `ProcessLookupError` once a signal has interrupted the call."""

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

    def path(self, address: int, folder: int = _AT_FDCWD) -> str:
        """A path among its arguments, such that it leads from the arena's process to where it does from the caller."""
        memory = os.open(f"/proc/{self.thread}/mem", os.O_RDONLY)
        try:
            text, end, _ = os.pread(memory, _PATH_MAX, address).partition(b"\0")
        finally:
            os.close(memory)
        fcntl.ioctl(self.listener, _IS_WAITING, struct.pack("=Q", self.id))  # so that was no other process
        if not text or not end:
            raise ValueError("the path is empty or too long")
        if text.startswith(b"/"):
            return re.sub("^/proc/self/", f"/proc/{self.thread}/", os.fsdecode(text))
        folder = ctypes.c_int(folder).value
        start = "cwd" if folder == _AT_FDCWD else f"fd/{folder}"
        return f"/proc/{self.thread}/{start}/{os.fsdecode(text)}"

    def leave_to_kernel(self) -> None:
        fcntl.ioctl(self.listener, _ANSWER, _RESPONSE.pack(self.id, 0, 0, _LEAVE_TO_KERNEL))

    def answer(self, *, result: int = 0, error: int = 0) -> None:
        fcntl.ioctl(self.listener, _ANSWER, _RESPONSE.pack(self.id, result, -error, 0))

    def add_file(self, descriptor: int, flags: int) -> int:
        """Give the caller one of our open files, and return the number that it has there."""
        number: int = fcntl.ioctl(self.listener, _ADD_FILE, bytearray(_NEW_FILE.pack(self.id, descriptor, flags)))
        return number


def next_call(listener: int) -> HeldCall:
    """Waits, unless `listener` can be read."""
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
