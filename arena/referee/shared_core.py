"""Taking turns on a core that several matches share, because some of them wait for an agent."""

import fcntl
import time
from pathlib import Path

_TURN_SECONDS = 0.01


class SharedCore:
    """One worker's hold on it. Only the holder lets a bot think, so one that goes by the wall clock loses nothing.

    filelock polls, which would leave the core idle between turns. These locks too are freed when their process ends.
    """

    def __init__(self, path: Path) -> None:
        self._core = path.with_suffix(".core").open("wb")
        self._next_in_line = path.with_suffix(".next").open("wb")
        self._held_until = 0.0

    @property
    def is_held(self) -> bool:
        """False too once its turn is over."""
        return time.monotonic() < self._held_until

    def take(self) -> None:
        """Without the second lock, a worker would take the core back before the one that waits for it had woken."""
        self.leave()
        fcntl.flock(self._next_in_line, fcntl.LOCK_EX)
        fcntl.flock(self._core, fcntl.LOCK_EX)
        fcntl.flock(self._next_in_line, fcntl.LOCK_UN)
        self._held_until = time.monotonic() + _TURN_SECONDS

    def leave(self) -> None:
        fcntl.flock(self._core, fcntl.LOCK_UN)
        self._held_until = 0.0

    def close(self) -> None:
        self._core.close()
        self._next_in_line.close()
