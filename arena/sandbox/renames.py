"""Moving a build's files between its folders, where the kernel will not let it do so itself.

The first version of Landlock, in Linux 5.13 to 5.18, refuses every such rename, and rustc cannot do without. There,
seccomp holds each of a build's renames and asks the arena about it. The arena makes those that later versions of
Landlock allow, which stay within the build's folder. All others go on to the kernel, to be judged by Landlock.
"""

import contextlib
import ctypes
import errno
import fcntl
import os
import struct
import tempfile
from functools import cache
from pathlib import Path
from typing import NamedTuple

_CALLS = ("rename", "renameat", "renameat2")
_RECEIVE, _ANSWER, _IS_WAITING = 0xC0502100, 0xC0182101, 0x80082102  # SECCOMP_IOCTL_NOTIF_RECV, _SEND and _ID_VALID
_REQUEST = struct.Struct("=QI4xi12x6Q")  # seccomp_notif: its id, the thread, the call and its arguments
_RESPONSE = struct.Struct("=QqiI")  # seccomp_notif_resp: the id, the result, minus the error, and flags
_LEAVE_TO_KERNEL = 1
_AT_FDCWD = -100
_RENAME_NOREPLACE = 1
_PATH_MAX = 4096


class _Rename(NamedTuple):
    """Its paths lead to the same files from the arena's process as they did from the build's."""

    source: Path
    target: Path
    flags: int


def kernel_allows_moves() -> bool:
    """Whether a rule of Landlock can allow a rename between folders."""
    from landlock import FSAccess  # imports only on Linux

    return FSAccess.REFER in FSAccess.all()


@cache
def rename_filter() -> tuple[bytes, int]:
    """The BPF instructions that hold every rename, and the number of the system call that installs them."""
    import pyseccomp as seccomp

    rules = seccomp.SyscallFilter(seccomp.ALLOW)
    for name in _CALLS:
        rules.add_rule(seccomp.NOTIFY, name)
    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read(), seccomp.resolve_syscall(seccomp.Arch.NATIVE, "seccomp")


class Renamer:
    """Answers the renames of one build. `listener` can be read when one waits, and is None if the host gave none."""

    def __init__(self, listener: int | None, folder: str) -> None:
        self.listener = listener
        self.is_hindered = listener is None
        """Whether this host has kept the arena from making a move that the build may have needed."""
        self._folder = Path(folder).resolve()
        self._last_made: dict[int, _Rename] = {}

    def answer(self) -> None:
        """Deal with the rename that is waiting."""
        assert self.listener is not None
        with contextlib.suppress(FileNotFoundError):  # a signal has interrupted the call, or ended its process
            request, thread, call, *arguments = _REQUEST.unpack(
                fcntl.ioctl(self.listener, _RECEIVE, bytes(_REQUEST.size))
            )
            rename = self._read(thread, call, arguments)
            fcntl.ioctl(self.listener, _IS_WAITING, struct.pack("=Q", request))  # so that was no other process
            error = self._make(thread, rename) if rename else None
            response = (0, _LEAVE_TO_KERNEL) if error is None else (-error, 0)
            fcntl.ioctl(self.listener, _ANSWER, _RESPONSE.pack(request, 0, *response))

    def close(self) -> None:
        if self.listener is not None:
            os.close(self.listener)
            self.listener = None

    def _read(self, thread: int, call: int, arguments: list[int]) -> _Rename | None:
        import pyseccomp as seccomp

        name = seccomp.resolve_syscall(seccomp.Arch.NATIVE, call)
        if name == b"rename":
            arguments = [_AT_FDCWD, arguments[0], _AT_FDCWD, arguments[1]]
        try:
            source, target = _path_at(thread, *arguments[0:2]), _path_at(thread, *arguments[2:4])
        except PermissionError:
            self.is_hindered = True
            return None
        except (OSError, OverflowError, ValueError):  # no path is there, which the kernel will tell the build
            return None
        return _Rename(source, target, arguments[4] if name == b"renameat2" else 0)

    def _make(self, thread: int, rename: _Rename) -> int | None:
        """The move's error number, 0 if it was made, or None if it is not one for the arena to make."""
        with contextlib.ExitStack() as opened:
            source, target = (self._open_own_folder(path.parent, opened) for path in (rename.source, rename.target))
            if source is None or target is None or os.path.sameopenfile(source, target):
                return None
            if rename.flags & ~_RENAME_NOREPLACE:
                return errno.EINVAL  # as from a file system that lacks the flag
            error = _rename_at(source, rename.source.name, target, rename.target.name, rename.flags)
        if error == 0:
            self._last_made[thread] = rename
        # A signal can make a thread miss its answer, and it then asks again for a move that has been made.
        is_repeat = error == errno.ENOENT and self._last_made.get(thread) == rename
        return 0 if is_repeat else error

    def _open_own_folder(self, path: Path, opened: contextlib.ExitStack) -> int | None:
        """The folder is opened before it is checked, so that the build cannot put another in its place."""
        try:
            descriptor = os.open(path, os.O_PATH | os.O_DIRECTORY)
            opened.callback(os.close, descriptor)
            real = Path(f"/proc/self/fd/{descriptor}").readlink()
        except OSError:
            return None
        return descriptor if real.is_relative_to(self._folder) else None


def _path_at(thread: int, folder: int, address: int) -> Path:
    """The path that a thread gave to a system call, from the folder that it gave with it."""
    folder = ctypes.c_int(folder).value
    start = f"/proc/{thread}/cwd" if folder == _AT_FDCWD else f"/proc/{thread}/fd/{folder}"
    text = _text_at(thread, address)
    if Path(text).name in ("", "..") or text.rstrip("/").endswith("/."):
        raise ValueError(f"{text!r} names no entry of a folder")
    return Path(start, text)


def _text_at(thread: int, address: int) -> str:
    with Path(f"/proc/{thread}/mem").open("rb", buffering=0) as memory:
        text, end, _ = os.pread(memory.fileno(), _PATH_MAX, address).partition(b"\0")
    if not end:
        raise ValueError("the path is too long")
    return os.fsdecode(text)


def _rename_at(source_folder: int, source: str, target_folder: int, target: str, flags: int) -> int:
    """The error number, or 0. Python's own rename takes no flags."""
    renameat2 = ctypes.CDLL(None, use_errno=True).renameat2
    failed = renameat2(source_folder, os.fsencode(source), target_folder, os.fsencode(target), flags)
    error = ctypes.set_errno(0)  # the landlock library would take a number that is left over for an error of its own
    return error if failed else 0
