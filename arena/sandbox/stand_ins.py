"""Giving a process a copy of a large file without copying it, until the process writes to it.

A stand-in is a file of the right name, size and mode that holds nothing. Seccomp holds each call that opens a file.
Whoever opens a stand-in to read it is handed the original, and a stand-in that is opened to be changed or run is
filled first. A link would be simpler, but SQLite follows a symbolic one to the shared folder and writes its journal
there, and a hard one shows every process how many others have deleted theirs.
"""

import errno
import os
import shutil

from arena.sandbox.held_calls import HeldCall

_OUR_FAILURES = (errno.EMFILE, errno.ENFILE, errno.ENOMEM)


class StandIns:
    """Those of one process."""

    def __init__(self) -> None:
        self._originals: dict[tuple[int, int, int], str] = {}
        self._paths: list[str] = []

    def __bool__(self) -> bool:
        return bool(self._originals)

    def add(self, original: str, path: str) -> None:
        self._originals[_identity(path)] = original
        self._paths.append(path)

    def fill_all(self) -> None:
        """For a process whose calls cannot be held, before it starts."""
        for path in self._paths:
            self._fill(path)

    def answer(self, call: HeldCall) -> None:
        file = _file_in(call)
        if file is None:
            call.leave_to_kernel()
            return
        try:
            original = self._originals.get(_identity(file))
            if original is None or call.flags & os.O_TRUNC:  # then nothing of the original is wanted
                call.leave_to_kernel()
            elif call.is_write or call.name == "execve":
                self._fill(f"/proc/self/fd/{file}")
                call.leave_to_kernel()
            else:
                _hand_over(original, call)
        finally:
            os.close(file)

    def _fill(self, path: str) -> None:
        original = self._originals.pop(_identity(path))
        shutil.copyfile(original, path)


def _identity(file: str | int) -> tuple[int, int, int]:
    """It survives a rename. A file that was emptied, or a new one with the same inode, has a later time."""
    status = os.stat(file)
    return status.st_dev, status.st_ino, status.st_mtime_ns


def _file_in(call: HeldCall) -> int | None:
    """The file is opened before it is looked at, so that the process cannot put another in its place."""
    arguments = call.arguments
    try:
        path = call.path(arguments[1], arguments[0]) if call.name == "openat" else call.path(arguments[0])
        return os.open(path, os.O_PATH)
    except (OverflowError, ValueError):
        return None
    except OSError as error:
        if error.errno in _OUR_FAILURES:  # the process must not go on to read an empty stand-in
            raise
        return None


def _hand_over(original: str, call: HeldCall) -> None:
    file = os.open(original, os.O_RDONLY)
    try:
        call.answer(result=call.add_file(file, call.flags & os.O_CLOEXEC))
    except OSError as error:
        if error.errno not in (errno.EMFILE, errno.EBADF):  # the second is how early kernels say the first
            raise
        call.answer(error=errno.EMFILE)
    finally:
        os.close(file)
