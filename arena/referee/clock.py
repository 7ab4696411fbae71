"""Charging a bot for its own time only."""

import time

from arena.sandbox.meter import State

TICK_MS = 10
"""How often the referee looks at a bot that has not answered."""
_TICK_NS = TICK_MS * 1_000_000
_STALL_TICKS = 300


class SleepWatch:
    """The wall-clock backstop: how long a bot has slept while the referee waited for it.

    Time spent waiting for a CPU is not sleep. Neither is time in which the referee itself did not run, such as
    a suspended laptop, so no look at the bot counts for more than two ticks.
    """

    def __init__(self, cpu_ns: int, is_asleep: bool = False) -> None:
        """`is_asleep` is what to assume until the first look."""
        self.slept_ns = 0
        self._waited_ns = 0
        self._was_asleep = is_asleep
        self._looked_at = time.monotonic_ns()
        self._cpu_ns = cpu_ns
        self._stalled_ticks = 0

    def is_due(self) -> bool:
        return time.monotonic_ns() - self._looked_at >= _TICK_NS

    def look(self, state: State, cpu_ns: int) -> None:
        now = time.monotonic_ns()
        worked = cpu_ns - self._cpu_ns
        self._stalled_ticks = 0 if worked else self._stalled_ticks + 1
        # Seconds without any CPU are a hang too: macOS calls every process runnable, and Linux one stuck on a disk.
        if state == "asleep" or self._stalled_ticks > _STALL_TICKS:
            self.slept_ns += max(0, min(now - self._looked_at, 2 * _TICK_NS) - worked)
        if state == "asleep" or self._was_asleep:
            self._waited_ns += max(0, now - self._looked_at - worked)
        self._looked_at, self._cpu_ns, self._was_asleep = now, cpu_ns, state == "asleep"

    def waited_ns(self, cpu_ns: int) -> int:
        """For the think times, once the bot has answered. `slept_ns` errs in the bot's favour, and this is nearer."""
        self.look("runnable", cpu_ns)
        return self._waited_ns


def time_bucket(nanoseconds: int) -> int:
    """The start of the histogram's bucket: the time with all but its top four bits cleared."""
    shift = 0
    while nanoseconds >> shift >= 16:
        shift += 1
    return nanoseconds >> shift << shift
