"""Collecting what one bot process logs."""

import os
from collections.abc import Callable

from arena.referee.faults import BotError
from arena.referee.greeting import split_banner
from arena.referee.limits import Limits
from arena.referee.secrets import Secrets
from arena.referee.usage import Usage, as_text
from arena.units import show_size

_LAST_WORDS = 4 << 10
_LONGEST_HELD = 4 << 10


class ProcessLog:
    """Passes it on to the bot's `usage`, and keeps its end for a fault. `folder` is where the process works."""

    def __init__(self, usage: Usage, limits: Limits, folder: str, secrets: Secrets) -> None:
        self.banner = b""
        """The end of what the process has printed on stdout before its answer to hello."""
        self.label: Callable[[], str] = str
        """Gives what goes before each line in the bot's log. It is called only when something is logged."""
        self._usage = usage
        self._limits = limits
        self._secrets = secrets
        self._folder = os.fsencode(f"{folder}/")
        self._end = b""
        self._size_in_move = 0
        self._unfinished: bytes | None = None
        """The start of a line that is held back, or None if lines are passed on as they come."""

    def begin_move(self) -> None:
        self._size_in_move = 0

    def add(self, chunk: bytes) -> None:
        self._size_in_move += len(chunk)
        chunk = chunk.replace(self._folder, b"")  # its folder's path means nothing to an author
        self._end = (self._end + chunk)[-_LAST_WORDS:]
        if self._unfinished is not None:
            chunk = self._unfinished + chunk
            cut = max(chunk.rfind(b"\n") + 1, len(chunk) - _LONGEST_HELD)
            chunk, self._unfinished = chunk[:cut], chunk[cut:]
        self._pass_on(chunk)

    def keep_lines_whole(self) -> None:
        """Until `close`, for a process that runs at the same time as others that share its bot's log."""
        self._unfinished = b""

    def close(self) -> None:
        self._pass_on(self._unfinished or b"")
        self._unfinished = None

    def _pass_on(self, chunk: bytes) -> None:
        if chunk:
            self._usage.add_to_log(chunk, self.label().encode())

    def take_banner(self, output: bytes) -> bytes:
        """Log the part of its stdout that comes before the answer to hello, and return the rest."""
        banner, rest = split_banner(output, self._limits.reply_length)
        banner = self._secrets.hide(banner)
        self.banner = (self.banner + banner)[-_LAST_WORDS:]
        self.add(banner)
        return rest

    def check_size(self) -> None:
        if self._size_in_move > self._limits.log_size:
            limit = show_size(self._limits.log_size)
            raise BotError("limit", f"logged more than the log_size limit of {limit} in one move")

    def last_words(self) -> str:
        return as_text(self._end)
