"""Holding a bot to the limit on what it writes."""

import errno
import shutil
import time

from arena.errors import HostError
from arena.referee.diagnosis import disk_fault
from arena.referee.faults import BotError
from arena.referee.limits import Limits
from arena.sandbox.private_folder import MAX_NEW_FILES, Growth, PrivateFolder
from arena.sandbox.process import Process
from arena.units import show_size

_THINKING_PER_LOOK = 10
_LONGEST_GAP_NS = 100_000_000
_FULL_DISK = 1 << 20
_HIDDEN = (errno.EACCES, errno.EPERM, errno.ENAMETOOLONG)


class DiskWatch:
    """Measures the private folder of one process, once that has begun to write.

    Writing takes CPU time, so a look is due by the bot's CPU time: ten times what the last look took, but at most a
    tenth of a second.
    """

    def __init__(self, process: Process, limits: Limits) -> None:
        self.is_filling_up = False
        """Whether it has used half of the room that it had when it answered hello."""
        self._process = process
        self._limits = limits
        self._due_ns = 0
        self._halfway = Growth(limits.disk // 2, MAX_NEW_FILES // 2)

    def check_start(self) -> None:
        """For a bot that has just answered hello, and is frozen."""
        if (folder := self._process.private_folder) and self._process.may_have_written():
            size, files = self._look(folder)
            self._halfway = Growth((size + self._limits.disk) // 2, (files + MAX_NEW_FILES) // 2)

    def check(self, cpu_ns: int, *, is_frozen: bool) -> None:
        folder = self._process.private_folder
        if folder is None or cpu_ns < self._due_ns or not self._process.may_have_written():
            return
        self._process.freeze()  # or it could move its files out of the way
        size, files = self._look(folder)
        self.is_filling_up = size > self._halfway.size or files > self._halfway.files
        if not is_frozen:
            self._process.thaw()

    def check_room(self) -> None:
        """For a bot that has died, perhaps because the machine had no room for what it may write."""
        folder = self._process.private_folder
        if folder and shutil.disk_usage(folder.root).free < _FULL_DISK:
            raise HostError("the temporary folder's disk is full. Set TMPDIR to a folder with more room")

    def _look(self, folder: PrivateFolder) -> Growth:
        started = time.thread_time_ns()
        try:
            growth = folder.growth(self._process.pid)
        except OSError as error:
            if error.errno not in _HIDDEN:
                raise
            if self._process.meter.footprint().memory:
                raise disk_fault(self._limits, f"its files cannot be measured ({error.strerror})") from None
            return Growth(0, 0)  # it is exiting, and /proc no longer tells of it
        gap_ns = min(_THINKING_PER_LOOK * (time.thread_time_ns() - started), _LONGEST_GAP_NS)
        self._due_ns = self._process.meter.cpu_ns() + gap_ns
        if growth.files > MAX_NEW_FILES:
            raise BotError("limit", f"made more than the limit of {MAX_NEW_FILES} files and folders")
        if growth.size > self._limits.disk:
            raise disk_fault(self._limits, f"it wrote {show_size(growth.size)}")
        return growth
