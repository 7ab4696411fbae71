"""Matches in which this process plays some of the seats, as it does to check a bot."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Collection, Sequence
from random import Random
from typing import NamedTuple, Self

from arena.game.errors import GameError
from arena.game.json_session import JsonSession
from arena.game.session import Session

_OPTIONAL_TRIAL_SECONDS = 3


class LocalSeats:
    """A `Session` that asks the referee only for `bot_seats`, and plays the others by `choose` or `take_turn`."""

    def __init__(self, session: Session, bot_seats: Collection[int]) -> None:
        self.bot_seats = sorted(bot_seats)
        self.malformed, self.illegal = session.malformed, session.illegal
        self.last_reply: bytes | None = None
        """The answer to the latest turn, once it has come."""
        self.faulty_replies: dict[int, bytes | None] = {}
        """That answer, for each seat that has forfeited."""
        self.has_left = False
        """Whether a seat of ours gave the match up."""
        self._session = session

    def choose(self) -> bytes | None:
        """The reply of the seat on turn, or None to give the match up."""
        raise NotImplementedError

    def make(self, line: bytes) -> None:
        """Every reply passes through here."""
        self._session.reply(line)

    def begin(self) -> Self:
        """Play up to a bot's turn."""
        while self.seat >= 0 and self.seat not in self.bot_seats:
            self.take_turn()
        return self

    def take_turn(self) -> None:
        if line := self.choose():
            self.make(line)
        else:
            self.has_left = True
            self.give_up(self.seat)

    def give_up(self, seat: int) -> None:
        """End the match, for a seat of ours that leaves."""
        self._session.forfeit(seat)

    def close(self) -> None:
        """Free what the match holds."""

    @property
    def seat(self) -> int:
        return self._session.seat

    def hello(self) -> bytes:
        return self._session.hello()

    def turn(self, time_ms: int, bank_ms: int) -> bytes:
        self.last_reply = None
        return self._session.turn(time_ms, bank_ms)

    def reply(self, line: bytes) -> None:
        self.last_reply = line
        self.make(line)
        self.begin()

    def forfeit(self, seat: int) -> None:
        self.faulty_replies[seat] = self.last_reply
        if self.seat >= 0:
            self._take_out(seat)
            self.begin()

    def _take_out(self, seat: int) -> None:
        self._session.forfeit(seat)

    def notices(self, seat: int) -> bytes:
        return self._session.notices(seat)


class Trial(NamedTuple):
    """One match of a check. It is cut short once the bot has made `turns` plays."""

    number: int
    seat: int
    turns: int
    is_optional: bool = False
    """Whether only a quick bot plays it."""


class CheckSeats(LocalSeats):
    """The other seats of a trial. The same plays by the bot give the same match."""

    def __init__(self, session: Session, trial: Trial, sides: Sequence[int]) -> None:
        super().__init__(session, [trial.seat])
        self.trial = trial
        self.plays: list[str] = []
        """The bot's, as it sent them."""
        self.positions: Counter[str] = Counter()
        """The bot's turns, by the kinds of position that the game counts."""
        self.ran_late = False
        """Whether the trial was cut short by the clock."""
        self._sides = sides

    def reply(self, line: bytes) -> None:
        self.plays.append(line.decode(errors="replace"))
        super().reply(line)

    @property
    def gives_up(self) -> bool:
        return len(self.plays) >= self.trial.turns and self._sides[self.seat] != self._sides[self.trial.seat]


class RandomSeats(CheckSeats):
    """Plays the other seats at random.

    It ends the match as soon as the bot has made its plays, since no other side may ever get a turn.
    """

    def __init__(self, session: JsonSession, trial: Trial, sides: Sequence[int]) -> None:
        super().__init__(session, trial, sides)
        self._json = session
        self._random = Random(trial.number)
        self._first_reply_at: float | None = None

    def take_turn(self) -> None:
        self._json.play_listed(self._random.choice(range(len(self._json.legal))))

    def make(self, line: bytes) -> None:
        super().make(line)
        if self._json.game_errors:  # a tournament would play on, but a check is the time to hear of it
            raise GameError(self._json.game_errors[0])
        if self.seat >= 0 and self._has_seen_enough():
            own = self._sides[self.trial.seat]
            self._json.stop(next((seat for seat, side in enumerate(self._sides) if side != own), None))

    def _has_seen_enough(self) -> bool:
        """Whether to end the trial. It is timed too, since a bot that seemed quick may think only in later turns."""
        self._first_reply_at = self._first_reply_at or time.monotonic()
        self.ran_late = self.trial.is_optional and time.monotonic() - self._first_reply_at > _OPTIONAL_TRIAL_SECONDS
        return self.ran_late or len(self.plays) >= self.trial.turns

    def forfeit(self, seat: int) -> None:
        if self.seat >= 0:
            self._json.stop(seat)

    def close(self) -> None:
        self._json.close()
