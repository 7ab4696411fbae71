"""Giving a process a copy of a large file without copying it, until the process writes to it.

A stand-in is a file of the right name, size and mode that holds nothing. Seccomp holds each call that opens a file.
Whoever opens a stand-in to read it is handed the original, and a stand-in that is opened to be changed or run is
filled first. A link would be simpler, but SQLite follows a symbolic one to the shared folder and writes its journal
there, and a hard one shows every process how many others have deleted theirs.
"""

import errno
import os
import shutil

from arena.errors import HostError
from arena.sandbox.held_calls import OUR_FAILURES, HeldCall


class StandIns:
    """The stand-ins in one process's folder."""

    def __init__(self) -> None:
        self._originals: dict[tuple[int, int, int], str] = {}
        self._paths: list[str] = []

    def __bool__(self) -> bool:
        return bool(self._originals)

    def add(self, original: str, path: str) -> None:
        self._originals[_identity(path)] = original
        self._paths.append(path)

    def fill_all(self) -> None:
        """Make them all real copies, before the start of a process whose calls cannot be held."""
        for path in self._paths:
            shutil.copyfile(self._originals.pop(_identity(path)), path)

    def answer(self, call: HeldCall, path: str) -> None:
        """Answer a call that opens `path`, which lies in the process's own folder."""
        try:
            file = os.open(path, os.O_PATH)  # before it is looked at, so that no other can be put in its place
        except OSError as error:
            if error.errno in OUR_FAILURES:  # the process must not go on to read an empty stand-in
                raise
            call.leave_to_kernel()
            return
        try:
            identity = _identity(file)
            original = self._originals.get(identity)
            if original is None or call.flags & os.O_TRUNC:  # then nothing of the original is wanted
                call.leave_to_kernel()
            elif not os.path.exists(original):
                raise HostError(f"the arena's copy of a bot has gone, with {original}")
            elif call.is_write or call.name == "execve":
                shutil.copyfile(self._originals.pop(identity), f"/proc/self/fd/{file}")
                call.leave_to_kernel()
            else:
                _hand_over(original, call)
        finally:
            os.close(file)


def _identity(file: str | int) -> tuple[int, int, int]:
    """What tells a stand-in, even once renamed. An emptied file, or a new one with its inode, has a later time."""
    status = os.stat(file)
    return status.st_dev, status.st_ino, status.st_mtime_ns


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
