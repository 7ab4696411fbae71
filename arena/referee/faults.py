"""How a bot forfeits a match."""

from typing import Literal

from msgspec import Struct

from arena.errors import HostError

FaultKind = Literal["start", "crash", "timeout", "protocol", "illegal", "limit"]
Cause = Literal["build", "error", "silence"]
"""Why a bot is not running: its build failed, it ended on an error that was not the sandbox's doing, or it ended
cleanly or ran out of time without an answer."""


class Fault(Struct, frozen=True):
    """A forfeit and its evidence. All its text is printable."""

    seat: int
    kind: FaultKind
    message: str
    stderr: str
    """The end of the bot's log."""
    turn: str | None
    """The `turn` message that the bot was answering, as `turn_to_store` gives it; None if it failed to start."""
    cause: Cause | None = None
    """Known only for a failure to start."""


class BotError(Exception):
    """Raised where a bot misbehaves; the match turns it into a `Fault`."""

    def __init__(self, kind: FaultKind, message: str, log: str = "", cause: Cause | None = None) -> None:
        super().__init__(message)
        self.kind = kind
        self.log = log  # for a bot that has no process to read a log from
        self.cause = cause


class BotKilled(HostError):
    """The host killed a bot that was within its limits."""


class ServiceFailed(HostError):
    """A trusted bot said that it cannot play, because a service that it calls is failing."""

    def __init__(self, reason: str, process: object) -> None:
        super().__init__(reason)
        self.process = process
