# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, binding=False
"""When a search must stop."""

from time import process_time

COMPILED = not __file__.endswith(".py")
"""Whether the search core was compiled. If not, it makes the same plays, but far more slowly."""


class Clock:
    """A deadline in CPU time that is cheap enough to ask at every play of a search."""

    def __init__(self, seconds: float) -> None:
        self._deadline = process_time() + seconds
        self._ticks_per_reading = 512 if COMPILED else 1
        self._ticks_left = 1
        self.expired = False

    def tick(self) -> bool:
        """Count one small step of work, and say whether time is up."""
        self._ticks_left -= 1
        if self._ticks_left == 0:
            self._ticks_left = self._ticks_per_reading
            self.expired = process_time() >= self._deadline
        return self.expired
