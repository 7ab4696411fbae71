"""Answering the held calls of one process."""

import contextlib
import errno
import os

from arena.sandbox.held_calls import OPENS, RENAMES, next_call
from arena.sandbox.renames import Renamer
from arena.sandbox.stand_ins import StandIns


class Attendant:
    """`listener` can be read when a call waits, and the process goes on only once `answer` has dealt with it."""

    def __init__(self, listener: int, renamer: Renamer | None, stand_ins: StandIns | None) -> None:
        self.listener = listener
        self.refused_network = False
        """Whether the process has asked for a socket to the internet. Its owner may reset this."""
        self.has_written = False
        """Whether it has ever tried to make a file or folder, or to open a file for writing."""
        self.renamer = renamer
        self._stand_ins = stand_ins

    def answer(self) -> None:
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):  # a signal has interrupted the call
            call = next_call(self.listener)
            self.has_written |= call.is_write
            if call.name == "socket":
                self.refused_network = True
                call.answer(error=errno.EPERM)
            elif call.name in RENAMES and self.renamer:
                self.renamer.answer(call)
            elif call.name in OPENS and self._stand_ins:
                self._stand_ins.answer(call)
            else:
                call.leave_to_kernel()

    def close(self) -> None:
        os.close(self.listener)
