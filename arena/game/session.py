"""What the referee knows of a game: one match, spoken in the protocol's lines."""

import hashlib
from typing import Protocol

import msgspec

PROTOCOL = 1


class Session(Protocol):
    """All that the referee knows of a game."""

    @property
    def seat(self) -> int:
        """The seat to ask next, or -1 once the match is over. Seats that move at once are asked one by one."""

    @property
    def malformed(self) -> type[Exception]: ...

    @property
    def illegal(self) -> type[Exception]: ...

    def hello(self) -> bytes: ...

    def turn(self, time_ms: int, bank_ms: int) -> bytes:
        """The messages for the seat on turn. The last line asks for a reply."""

    def reply(self, line: bytes) -> None:
        """Make the play, or raise `malformed` or `illegal` with the reason."""

    def forfeit(self, seat: int) -> None:
        """Never ask this seat again. The match may end there, or go on among the others."""

    def notices(self, seat: int) -> bytes:
        """Take the messages for `seat` that need no answer and have not been sent."""


def bot_seeds(key: bytes, leg: int, seats: int) -> list[int]:
    """The `seed` that each seat gets in one match of a rotation. It tells nothing about the game's chance."""
    digest = hashlib.shake_256(b"bots" + bytes([leg]) + key).digest(4 * seats)
    return [int.from_bytes(digest[start : start + 4]) for start in range(0, 4 * seats, 4)]


def line_of(message: object) -> bytes:
    return msgspec.json.encode(message) + b"\n"
