"""What the processes of one bot have used and logged."""

from __future__ import annotations

import copy
from collections import defaultdict

from arena.referee.logs import CappedLog


class Usage:
    def __init__(self, log_kept: int) -> None:
        self._log_kept = log_kept
        self.think_times: defaultdict[int, int] = defaultdict(int)
        """Moves by `time_bucket`."""
        self.log = CappedLog(log_kept)

    def take(self) -> Usage:
        """A copy, after which this starts again from nothing."""
        taken = copy.copy(self)
        self.think_times, self.log = defaultdict(int), CappedLog(self._log_kept)
        return taken
