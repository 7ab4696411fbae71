"""What the processes of one bot have used and logged. The log is bounded, whatever a bot writes."""

from __future__ import annotations

import copy
from collections import defaultdict

from arena.text import printable
from arena.units import show_size


class Usage:
    def __init__(self, log_kept: int) -> None:
        self._log_kept = log_kept
        self.think_times: defaultdict[int, int] = defaultdict(int)
        """Moves by `time_bucket`."""
        self.slept_ns = 0
        """While a move was due."""
        self.log = CappedLog(log_kept)
        self._match_log: CappedLog | None = None
        self._open_line: bytes | None = None
        """The label of the last line, until that line has ended."""

    def add_to_log(self, chunk: bytes, label: bytes) -> None:
        """Every line begins with its `label`, so one that another seat or an earlier play left open is ended first."""
        start = label if self._open_line is None else b"" if self._open_line == label else b"\n" + label
        self._open_line = None if chunk.endswith(b"\n") else label
        chunk = start + chunk[:-1].replace(b"\n", b"\n" + label) + chunk[-1:]
        self.log.add(chunk)
        if self._match_log is not None:
            self._match_log.add(chunk)

    def begin_match_log(self) -> CappedLog:
        """A second log, which fills until the next is begun or the usage is taken."""
        self._match_log = CappedLog(self._log_kept)
        return self._match_log

    @property
    def seconds(self) -> float:
        """How long its moves held up their matches. Waiting for a CPU is left out, so the machine's load is too."""
        return (sum(time * moves for time, moves in self.think_times.items()) + self.slept_ns) / 1e9

    def take(self) -> Usage:
        """A copy, after which this starts again from nothing."""
        self._match_log = None
        taken = copy.copy(self)
        self.think_times, self.slept_ns, self.log = defaultdict(int), 0, CappedLog(self._log_kept)
        return taken


class CappedLog:
    """Keeps the start and the end of a stream, half of `capacity` each."""

    def __init__(self, capacity: int) -> None:
        self._half = max(capacity // 2, 1)
        self._start = b""
        self._end = b""
        self._dropped = 0

    def add(self, chunk: bytes) -> None:
        room = self._half - len(self._start)
        self._start += chunk[:room]
        end = self._end + chunk[room:]
        self._end = end[-self._half :]
        self._dropped += len(end) - len(self._end)

    def extend(self, later: CappedLog) -> None:
        """Add a log of the same capacity."""
        self.add(later._start)
        self._dropped += later._dropped
        self.add(later._end)

    def __bool__(self) -> bool:
        return bool(self._start)

    def __str__(self) -> str:
        gap = f"\n[… {show_size(self._dropped)} left out …]\n".encode() if self._dropped else b""
        return as_text(self._start + gap + self._end)


def as_text(output: bytes) -> str:
    """A bot's bytes as text that is safe to show."""
    return printable(output.decode(errors="backslashreplace").replace("\r\n", "\n"))
