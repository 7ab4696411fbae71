"""Moving a process's files between its folders, where the kernel will not let it do so itself.

The first version of Landlock, in Linux 5.13 to 5.18, refuses every such rename, and rustc cannot do without. There,
seccomp holds each rename. The arena makes those that later versions of Landlock allow, which stay within the folder
that the process may write in. All others go on to the kernel, to be judged by Landlock.
"""

import ctypes
import errno
from pathlib import Path
from typing import NamedTuple

from arena.sandbox.held_calls import AT_FDCWD, HeldCall

_RENAME_NOREPLACE = 1


class _Rename(NamedTuple):
    source: Path
    target: Path
    flags: int


def kernel_allows_moves() -> bool:
    """Whether a rule of Landlock can allow a rename between folders."""
    from landlock import FSAccess  # imports only on Linux

    return FSAccess.REFER in FSAccess.all()


class Renamer:
    """Answers the renames of one process. Its attendant passes on only those within the folder that it may write in."""

    def __init__(self) -> None:
        self._last_made: dict[int, _Rename] = {}

    def answer(self, call: HeldCall, source: str, target: str) -> None:
        flags = call.arguments[4] if call.name == "renameat2" else 0
        error = self._make(call.thread, _Rename(Path(source), Path(target), flags))
        if error is None:
            call.leave_to_kernel()
        else:
            call.answer(error=error)

    def _make(self, thread: int, rename: _Rename) -> int | None:
        """The move's error number, 0 if it was made, or None if it is not one for the arena to make."""
        if rename.source.parent == rename.target.parent:
            return None
        if rename.flags & ~_RENAME_NOREPLACE:
            return errno.EINVAL  # as from a file system that lacks the flag
        error = _rename(rename)
        if error == 0:
            self._last_made[thread] = rename
        # A signal can make a thread miss its answer, and it then asks again for a move that has been made.
        is_repeat = error == errno.ENOENT and self._last_made.get(thread) == rename
        return 0 if is_repeat else error


def _rename(rename: _Rename) -> int:
    """The error number, or 0. Python's own rename takes no flags."""
    renameat2 = ctypes.CDLL(None, use_errno=True).renameat2
    failed = renameat2(AT_FDCWD, bytes(rename.source), AT_FDCWD, bytes(rename.target), rename.flags)
    error = ctypes.set_errno(0)  # the landlock library would take a number that is left over for an error of its own
    return error if failed else 0
