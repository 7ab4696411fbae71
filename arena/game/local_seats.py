"""Matches in which this process plays some seats: for a check of a bot, or for a person at the terminal."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from random import Random
from typing import NamedTuple, Self, TypeVar

import msgspec

from arena.game.errors import GameError, guarded
from arena.game.game import Game, Play
from arena.game.json_session import JsonSession
from arena.game.session import Session, line_of
from arena.text import one_line, printable

T = TypeVar("T")


class LocalSeats:
    """A `Session` that asks the referee only for `bot_seats`, and plays the others by `choose`."""

    def __init__(self, session: Session, bot_seats: Collection[int]) -> None:
        self.bot_seats = sorted(bot_seats)
        self.malformed, self.illegal = session.malformed, session.illegal
        self.last_reply: bytes | None = None
        """The answer to the latest turn, once it has come."""
        self.has_left = False
        """Whether a seat of ours gave the match up."""
        self._session = session

    def choose(self) -> bytes | None:
        """The reply of the seat on turn, or None to give the match up."""
        raise NotImplementedError

    def make(self, line: bytes) -> None:
        """Every play passes through here."""
        self._session.reply(line)

    def begin(self) -> Self:
        """Play up to a bot's turn."""
        while (seat := self.seat) >= 0 and seat not in self.bot_seats:
            if line := self.choose():
                self.make(line)
            else:
                self.has_left = True
                self.give_up(seat)
        return self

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
        if self.seat >= 0:
            self._session.forfeit(seat)
            self.begin()

    def notices(self, seat: int) -> bytes:
        return self._session.notices(seat)


class Trial(NamedTuple):
    """One match of a check. The other side gives up once the bot has made `turns` plays."""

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
        self._sides = sides

    def reply(self, line: bytes) -> None:
        self.plays.append(line.decode(errors="replace"))
        super().reply(line)

    @property
    def gives_up(self) -> bool:
        return len(self.plays) >= self.trial.turns and self._sides[self.seat] != self._sides[self.trial.seat]


class RandomSeats(CheckSeats):
    def __init__(self, session: JsonSession, trial: Trial, sides: Sequence[int]) -> None:
        super().__init__(session, trial, sides)
        self._json = session
        self._random = Random(trial.number)

    def choose(self) -> bytes | None:
        return None if self.gives_up else line_of(self._random.choice(self._json.legal))

    def make(self, line: bytes) -> None:
        """A check is the time to hear of the game's own error, and it must end even if no other side gets a turn."""
        super().make(line)
        for error in self._json.game_errors:
            raise GameError(error)
        if self.seat >= 0 and len(self.plays) >= 2 * self.trial.turns:
            self._json.stop()

    def give_up(self, seat: int) -> None:
        self._json.stop(seat)

    def forfeit(self, seat: int) -> None:
        if self.seat >= 0:
            self._json.stop(seat)

    def close(self) -> None:
        self._json.close()


class PersonSeat(LocalSeats):
    """A person at the terminal, in one seat. `names` are those of all the seats."""

    def __init__(self, session: JsonSession, game: Game, seat: int, names: Sequence[str]) -> None:
        super().__init__(session, set(range(len(names))) - {seat})
        self._json = session
        self._game = game
        self._seat = seat
        self._names = names
        self._told = 0
        """How many plays the person has been told of, or -1 once there is no more to tell."""

    def choose(self) -> bytes | None:
        self._show_position()
        legal = self._json.legal
        print(printable("\n".join(f"{number:4}) {play_words(play)}" for number, play in enumerate(legal, 1))))

        def matching(typed: str) -> list[Play]:
            named = [play for play in legal if typed in (play_words(play).lower(), str(play.get("name")).lower())]
            return [play for number, play in enumerate(legal, 1) if typed == str(number)] or named

        play = ask("its number", legal, matching)
        return None if play is None else line_of(play)

    def make(self, line: bytes) -> None:
        super().make(line)
        self._tell_plays()

    def forfeit(self, seat: int) -> None:
        super().forfeit(seat)
        self._tell_plays()

    def give_up(self, seat: int) -> None:
        self._json.stop(seat)
        self._told = -1

    def _tell_plays(self) -> None:
        """Only those of finished steps, so that the person never sees a play before making their own."""
        if self._told < 0:
            return
        for made in self._json.plays[self._told : self._json.applied]:
            if (seat := made["seat"]) != self._seat:
                words = play_words(msgspec.json.decode(made["play"])) if self._game.plays_are_public else "unseen"
                print(printable(f"  {self._names[seat]} (seat {seat}) plays {words}"))
        self._told = self._json.applied
        if self.seat < 0:
            self._show_position()
            self._told = -1

    def _show_position(self) -> None:
        print(printable(f"\n{guarded(self._game.name, self._json.match.picture, self._seat)}\n"))


def ask(hint: str, legal: list[T], matching: Callable[[str], list[T]]) -> T | None:
    """The play that the person types, or None if they leave. A bare Enter makes the only play."""
    while True:
        print(f"Your play ({hint}, or q to leave): ", end="", flush=True)
        line = sys.stdin.buffer.readline().decode(errors="replace")
        typed = line.strip().lower()
        if not line or typed in ("q", "quit", "exit"):
            return None
        choices = matching(typed) if typed else legal * (len(legal) == 1)
        if len(choices) == 1:
            print("" if sys.stdin.isatty() else printable(f"{typed}\n"))
            return choices[0]
        if choices:
            print(f"That can be played in {len(choices)} ways: type the number of one.")
        else:
            print(f"'{one_line(typed, 30)}' is none of these plays.")


def play_words(play: object) -> str:
    """A play for a person: its `name` if it has one, and otherwise its fields. `check_play` may give any JSON."""
    if not isinstance(play, dict) or not play:
        return one_line(str(play))
    if isinstance(play.get("name"), str) and play["name"].strip():
        return one_line(play["name"])
    return one_line(", ".join(field if value is True else f"{field} {value}" for field, value in play.items()))
