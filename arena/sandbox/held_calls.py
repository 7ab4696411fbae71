"""System calls that seccomp holds until the arena has answered them.

No protection rests on an answer. A call that goes on to the kernel is judged by Landlock, and a call that nobody
answers fails. So a machine that lets no call be held, as some containers do, loses only comforts.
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
# SECCOMP_IOCTL_NOTIF_RECV, _SEND, _ID_VALID and _ADDFD
_RECEIVE, _ANSWER, _IS_WAITING, _ADD_FILE = 0xC0502100, 0xC0182101, 0x80082102, 0x40182103
_REQUEST = struct.Struct("=QI4xi12x6Q")  # seccomp_notif: its id, the thread, the call and its arguments
_RESPONSE = struct.Struct("=QqiI")  # seccomp_notif_resp: the id, the result, minus the error, and flags
_NEW_FILE = struct.Struct("=Q4xI4xI")  # seccomp_notif_addfd: the id, our descriptor, and the new one's flags
_LEAVE_TO_KERNEL = 1
_AT_FDCWD = -100
_PATH_MAX = 4096


@cache
def holding_filter(*, renames: bool, opens: bool) -> tuple[bytes, int]:
    """The BPF instructions that hold these calls and new internet sockets, and the system call that installs them."""
    import pyseccomp as seccomp

    rules = seccomp.SyscallFilter(seccomp.ALLOW)
    rules.add_rule(seccomp.NOTIFY, "socket", seccomp.Arg(0, seccomp.EQ, socket.AF_INET))
    for name in RENAMES if renames else ():
        rules.add_rule(seccomp.NOTIFY, name)
    if opens:
        rules.add_rule(seccomp.NOTIFY, "execve")
        for name, flags in (("open", 1), ("openat", 2)):
            rules.add_rule(seccomp.NOTIFY, name, seccomp.Arg(flags, seccomp.MASKED_EQ, os.O_DIRECTORY | os.O_PATH, 0))
    return export_filter(rules), seccomp.resolve_syscall(seccomp.Arch.NATIVE, "seccomp")


class HeldCall(NamedTuple):
    """Its methods raise `FileNotFoundError` or `ProcessLookupError` once a signal has interrupted the call."""

    listener: int
    id: int
    thread: int
    name: str
    arguments: list[int]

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
        return fcntl.ioctl(self.listener, _ADD_FILE, bytearray(_NEW_FILE.pack(self.id, descriptor, flags)))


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
