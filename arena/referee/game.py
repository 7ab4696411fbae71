"""All that the referee knows of a game."""

from typing import Protocol


class Game(Protocol):
    """One match, spoken in the protocol's lines."""

    seat: int
    """The seat on turn, or -1 once the match is over."""

    @property
    def malformed(self) -> type[Exception]: ...

    @property
    def illegal(self) -> type[Exception]: ...

    def hello(self) -> bytes: ...

    def turn(self, time_ms: int, bank_ms: int) -> bytes:
        """The messages for the seat on turn. The last line asks for a reply."""

    def reply(self, line: bytes) -> None:
        """Make the play, or raise `malformed` or `illegal` with the reason."""

    def forfeit(self, seat: int) -> None: ...

    def notices(self, seat: int) -> bytes:
        """Take the messages for `seat` that need no answer and have not been sent."""
