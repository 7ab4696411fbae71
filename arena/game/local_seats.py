"""Matches in which this process plays some seats: for a check of a bot, or for a person at the terminal."""

from __future__ import annotations

import logging
import sys
import time
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from random import Random
from typing import NamedTuple, Self, TypeVar

from arena.game.captions import line_text, play_words, seat_names_of
from arena.game.errors import GameError, guarded
from arena.game.frames import picture_of
from arena.game.game import Game, SimultaneousGame
from arena.game.json_session import JsonSession
from arena.game.replies import shown
from arena.game.seated import SeatedSession
from arena.game.session import Session, line_of
from arena.game.traits import has_method
from arena.text import one_line, printable

_OPTIONAL_TRIAL_SECONDS = 3

T = TypeVar("T")

log = logging.getLogger(__name__)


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
    """It ends the match as soon as the bot has made its plays, since no other side may ever get a turn."""

    def __init__(self, session: JsonSession, trial: Trial, sides: Sequence[int]) -> None:
        super().__init__(session, trial, sides)
        self._json = session
        self._random = Random(trial.number)
        self._first_reply_at: float | None = None

    def take_turn(self) -> None:
        self._json.play_listed(self._random.choice(range(len(self._json.legal))))

    def make(self, line: bytes) -> None:
        super().make(line)
        for error in self._json.game_errors:  # a tournament would play on, but a check is the time to hear of it
            raise GameError(error)
        if self.seat >= 0 and self._has_seen_enough():
            own = self._sides[self.trial.seat]
            self._json.stop(next((seat for seat, side in enumerate(self._sides) if side != own), None))

    def _has_seen_enough(self) -> bool:
        """A bot that seemed quick may sleep, or think only in later turns."""
        self._first_reply_at = self._first_reply_at or time.monotonic()
        self.ran_late = self.trial.is_optional and time.monotonic() - self._first_reply_at > _OPTIONAL_TRIAL_SECONDS
        return self.ran_late or len(self.plays) >= self.trial.turns

    def forfeit(self, seat: int) -> None:
        if self.seat >= 0:
            self._json.stop(seat)

    def close(self) -> None:
        self._json.close()


class PersonSeat(LocalSeats):
    """A person at the terminal, in one seat. `names` are those of all the seats."""

    def __init__(self, session: SeatedSession, game: Game, seat: int, names: Sequence[str]) -> None:
        super().__init__(session, set(range(len(names))) - {seat})
        self._json = session
        self._game = game
        self._seat = seat
        seat_names = seat_names_of(game)
        self._names = [f"{name} ({seat_name})" for name, seat_name in zip(names, seat_names, strict=True)]
        self._names[seat] = f"{seat_names[seat][:1].upper()}{seat_names[seat][1:]} (you)"
        self._is_free_form = has_method(type(game), "check_play")
        self._told = 1
        """How many frames the person has been told of."""
        self._untold_forfeits: list[int] = []

    def take_turn(self) -> None:
        self._show_position()
        legal = self._json.legal
        print("\n".join(f"{number:4}) {self._json.name_of(play)}" for number, play in enumerate(legal, 1)))
        hint = "its number"
        if self._is_free_form:
            print(f"These are examples. You may also type a play as JSON, such as {shown(line_of(legal[0]))}")
            hint = "its number or JSON"
        while (typed := _read_play(hint)) is not None:
            if self._try_to_play(typed):
                self._tell()
                return
        self.has_left = True
        self._json.stop(self._seat)

    def _try_to_play(self, typed: str) -> bool:
        if self._is_free_form and typed.startswith("{"):
            try:
                self._json.reply(typed.encode())
            except (self.malformed, self.illegal) as error:
                print(printable(f"That is not allowed: {'you ' * isinstance(error, self.illegal)}{error}"))
                return False
        else:
            place = _only_choice(typed, range(len(self._json.legal)), self._places_named)
            if place is None:
                return False
            self._json.play_listed(place)
        _echo(typed)
        return True

    def _places_named(self, typed: str) -> list[int]:
        legal = self._json.legal
        numbered = [place for place in range(len(legal)) if typed == str(place + 1)]
        names = [(self._json.name_of(play).lower(), play_words(play).lower()) for play in legal]
        return numbered or [place for place, each in enumerate(names) if typed in each]

    def make(self, line: bytes) -> None:
        super().make(line)
        self._tell()

    def _take_out(self, seat: int) -> None:
        self._untold_forfeits.append(seat)
        super()._take_out(seat)
        self._tell()

    def _tell(self) -> None:
        """Only what happened in finished steps, so that the person learns nothing of a play before making their own."""
        while self._json.game_errors:
            log.warning("%s", self._json.game_errors.pop(0))
        news = self._json.captions[self._told :]
        while self._untold_forfeits and (news or not isinstance(self._game, SimultaneousGame)):
            print(printable(f"  {self._names[self._untold_forfeits.pop(0)]} is out of the match"))
        for line in (line for caption in news for line in caption):
            print(printable(f"  {line_text(line, self._names)}"))
        self._told += len(news)
        if self.seat < 0:
            self._show_position()

    def _show_position(self) -> None:
        print(printable(f"\n{guarded(self._game.name, picture_of, self._json.match, self._seat)}\n"))


def ask(hint: str, legal: Sequence[T], matching: Callable[[str], list[T]]) -> T | None:
    """The play that the person types, or None if they leave."""
    while (typed := _read_play(hint)) is not None:
        if (choice := _only_choice(typed, legal, matching)) is not None:
            _echo(typed.lower())
            return choice
    return None


def _read_play(hint: str) -> str | None:
    """None if the person leaves."""
    print(f"Your play ({hint}, or q to leave): ", end="", flush=True)
    line = sys.stdin.buffer.readline().decode(errors="replace")
    return None if not line or line.strip().lower() in ("q", "quit", "exit") else line.strip()


def _only_choice(typed: str, legal: Sequence[T], matching: Callable[[str], list[T]]) -> T | None:
    """It says why if there is none. A bare Enter makes the only play."""
    choices = matching(typed.lower()) if typed else list(legal) * (len(legal) == 1)
    if len(choices) == 1:
        return choices[0]
    if choices:
        print(f"That can be played in {len(choices)} ways: type the number of one.")
    else:
        print(f"'{one_line(typed, 30)}' is none of these plays.")
    return None


def _echo(typed: str) -> None:
    """A terminal has shown it already."""
    print("" if sys.stdin.isatty() else printable(f"{typed}\n"))
