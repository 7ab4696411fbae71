"""How a bot forfeits a match."""

from typing import Literal

from msgspec import Struct

from arena.errors import HostError

FaultKind = Literal["start", "crash", "timeout", "protocol", "illegal", "limit"]


class Fault(Struct, frozen=True):
    """A forfeit and its evidence. All its text is printable."""

    seat: int
    kind: FaultKind
    message: str
    stderr: str
    """The end of the bot's log."""
    turn: str | None
    """The `turn` message that the bot was answering, as `turn_to_store` gives it; None if it failed to start."""


class BotError(Exception):
    """Raised where a bot misbehaves; the match turns it into a `Fault`."""

    def __init__(self, kind: FaultKind, message: str, log: str = "") -> None:
        super().__init__(message)
        self.kind = kind
        self.log = log  # for a bot that has no process to read a log from


class BotKilled(HostError):
    """The host killed a bot that was within its limits."""
