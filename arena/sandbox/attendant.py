"""Answering the held calls of one process."""

import contextlib
import errno
import os

from arena.sandbox.held_calls import OPENS, RENAMES, HeldCall, next_call
from arena.sandbox.renames import Renamer
from arena.sandbox.stand_ins import StandIns

_NO_FILES = ("/dev/", "/proc/")
"""Folders in which a refused write explains no crash: /dev/null works, and Java always tries one in /proc."""


class Attendant:
    """Answers the system calls that seccomp holds for one process, and remembers what the process tried.

    `listener` can be read when a call waits, and the process goes on only once `answer` has dealt with it.
    The arena acts only on paths inside `folder`, where the process may write, and which can hold no links.
    """

    def __init__(self, listener: int, folder: str, renamer: Renamer | None, stand_ins: StandIns | None) -> None:
        self.listener = listener
        self.refused_network = False
        """Whether the process has asked for a socket to the internet. Its owner may reset this."""
        self.has_written = False
        """Whether it has ever tried to make a file or folder, or to open a file for writing."""
        self.refused_write: str | None = None
        """The path of its latest such try, if that lay outside its folder."""
        self.renamer = renamer
        self._inside = f"{folder}/"
        self._stand_ins = stand_ins

    def answer(self) -> None:
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):  # a signal has interrupted the call
            call = next_call(self.listener)
            if call.name == "socket":
                self.refused_network = True
                call.answer(error=errno.EPERM)
            else:
                self._answer_about_files(call)

    def _answer_about_files(self, call: HeldCall) -> None:
        paths = call.paths()
        outside = next((path for path in paths if not path.startswith(self._inside)), None)
        if call.is_write:
            self.has_written = True
            if not (outside and outside.startswith(_NO_FILES)):
                self.refused_write = outside
        if outside or not paths:
            call.leave_to_kernel()
        elif call.name in RENAMES and self.renamer:
            self.renamer.answer(call, *paths)
        elif call.name in OPENS and self._stand_ins:
            self._stand_ins.answer(call, *paths)
        else:
            call.leave_to_kernel()

    def close(self) -> None:
        os.close(self.listener)
