"""A person who plays one seat at the terminal."""

from __future__ import annotations

import logging
import sys
from collections.abc import Callable, Sequence
from typing import TypeVar

from arena.game.captions import line_text, play_words, seat_names_of
from arena.game.errors import guarded
from arena.game.frames import picture_of
from arena.game.game import Game, SimultaneousGame
from arena.game.local_seats import LocalSeats
from arena.game.replies import shown
from arena.game.seated import SeatedSession
from arena.game.session import line_of
from arena.game.traits import has_method
from arena.text import one_line, printable

T = TypeVar("T")

log = logging.getLogger(__name__)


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
                reason = f"you {error}" if isinstance(error, self.illegal) else error
                print(printable(f"That is not allowed: {reason}"))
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
        """Print the finished steps. The person must learn nothing of a play before making their own."""
        while self._json.game_errors:
            log.warning("%s", self._json.game_errors.pop(0))
        news = self._json.captions[self._told :]
        while self._untold_forfeits and (news or not isinstance(self._game, SimultaneousGame)):
            print(printable(f"  {self._names[self._untold_forfeits.pop(0)]} is out of the match"))
        for caption in news:
            for line in caption:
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
    """The one play that the typed words mean. If there is none, it prints why."""
    if not typed and len(legal) == 1:
        return legal[0]
    choices = matching(typed.lower()) if typed else []
    if len(choices) == 1:
        return choices[0]
    if choices:
        print(f"That can be played in {len(choices)} ways: type the number of one.")
    else:
        print(f"'{one_line(typed, 30)}' is none of these plays.")
    return None


def _echo(typed: str) -> None:
    """Show what was typed, unless a terminal has done so."""
    print("" if sys.stdin.isatty() else printable(f"{typed}\n"))
