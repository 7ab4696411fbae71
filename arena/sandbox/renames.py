"""Moving a process's files between its folders, where the kernel will not let it do so itself.

The first version of Landlock, in Linux 5.13 to 5.18, refuses every such rename, and rustc cannot do without. There,
seccomp holds each rename. The arena makes those that later versions of Landlock allow, which stay within the folder
that the process may write in. All others go on to the kernel, to be judged by Landlock.
"""

import contextlib
import ctypes
import errno
import os
from pathlib import Path
from typing import NamedTuple

from arena.sandbox.held_calls import HeldCall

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
    """Answers the renames of one process, which may write in `folder`."""

    def __init__(self, folder: str) -> None:
        self._folder = Path(folder).resolve()
        self._last_made: dict[int, _Rename] = {}

    def answer(self, call: HeldCall) -> None:
        rename = _read(call)
        error = self._make(call.thread, rename) if rename else None
        if error is None:
            call.leave_to_kernel()
        else:
            call.answer(error=error)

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
        """The folder is opened before it is checked, so that the process cannot put another in its place."""
        try:
            descriptor = os.open(path, os.O_PATH | os.O_DIRECTORY)
            opened.callback(os.close, descriptor)
            real = Path(f"/proc/self/fd/{descriptor}").readlink()
        except OSError:
            return None
        return descriptor if real.is_relative_to(self._folder) else None


def _read(call: HeldCall) -> _Rename | None:
    """None if its paths name no entries of folders, which the kernel will tell the caller."""
    arguments = call.arguments
    try:
        if call.name == "rename":
            source, target = call.path(arguments[0]), call.path(arguments[1])
        else:
            source, target = call.path(arguments[1], arguments[0]), call.path(arguments[3], arguments[2])
    except (OSError, OverflowError, ValueError):
        return None
    if any(path.rstrip("/").rpartition("/")[2] in ("", ".", "..") for path in (source, target)):
        return None
    return _Rename(Path(source), Path(target), arguments[4] if call.name == "renameat2" else 0)


def _rename_at(source_folder: int, source: str, target_folder: int, target: str, flags: int) -> int:
    """The error number, or 0. Python's own rename takes no flags."""
    renameat2 = ctypes.CDLL(None, use_errno=True).renameat2
    failed = renameat2(source_folder, os.fsencode(source), target_folder, os.fsencode(target), flags)
    error = ctypes.set_errno(0)  # the landlock library would take a number that is left over for an error of its own
    return error if failed else 0
