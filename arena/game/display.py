"""How a game is shown to people, and how they and a check take a seat in it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec

from arena.errors import InputError
from arena.game.captions import play_words
from arena.game.game import Game, Play
from arena.game.json_session import JsonSession
from arena.game.local_seats import CheckSeats, LocalSeats, RandomSeats, Trial
from arena.game.person import PersonSeat
from arena.game.records import PlayedMatch, TextTable
from arena.game.replay import PictureReplay, Replay
from arena.game.seated import SeatedSession
from arena.game.session import Session
from arena.game.storage import Storage
from arena.text import one_line


class Display:
    """Shows any game by its pictures. A game that brings its own `Storage` needs its own of these too."""

    web_folder: Path | None = None
    """Templates and assets that replace or add to the report's."""
    positions_to_check: Sequence[str] = ()

    def __init__(self, rules: Game, storage: Storage) -> None:
        self._rules = rules
        self._storage = storage

    # In words

    def description(self) -> str:
        options = ", ".join(f"{option}: {str(value).lower()}" for option, value in self._rules.options.items())
        return f"{self._rules.title} ({options})" if options else self._rules.title

    def label(self) -> str:
        """The name of its rules, for a message about a change of them."""
        return self._rules.name

    def last_play_of(self, session: Any, seat: int) -> str:
        made = next(made for made in reversed(session.plays) if made["seat"] == seat and "stand_in" not in made)
        return play_words(msgspec.json.decode(made["play"]))

    def turn_lines(self, turn: Mapping[str, Any]) -> list[str]:
        """A `turn` message, for the author of a bot that failed on it."""
        view, legal = (one_line(msgspec.json.encode(turn[field]).decode(), 1000) for field in ("view", "legal"))
        return [f"View      {view}", f"Legal     {legal}"]

    def coloured(self, text: str) -> str:
        return text

    def points_tables(self, rows: Sequence[Any]) -> list[TextTable]:
        """Its table `points`, for a terminal."""
        return []

    def duel_points(self, matches: Iterable[PlayedMatch], first_bot: str) -> tuple[dict[str, float], dict[str, float]]:
        """That bot's mean points by item and its rival's, in a game that has items."""
        return {}, {}

    # Replays

    def replay_of(self, match: PlayedMatch, key: bytes) -> Replay:
        return self._pictures_of(match, key)

    def web_replay(self, match: PlayedMatch, key: bytes) -> dict[str, Any]:
        return self._pictures_of(match, key).web_fields()

    def _pictures_of(self, match: PlayedMatch, key: bytes) -> PictureReplay:
        if self._storage.can_play_again(match.packed) and (problem := self._storage.problem_in(match, key)[0]):
            raise InputError(f"match {match.id} cannot be replayed under this game's rules: {problem}")
        return PictureReplay(self._rules, self._storage, match, key)

    # Taking a seat

    def table_session(self, key: bytes, seat: int) -> Session:
        """A match with a person in `seat`. The caller must have the storage close it."""
        return SeatedSession(self._rules, key, seat)

    def web_table(self, session: Any, seat: int) -> dict[str, Any]:
        """Such a match, as that person may see it."""
        fields: dict[str, Any] = session.web_fields()
        return fields

    def web_offers(self, session: Any, legal: Sequence[Play]) -> list[dict[str, Any]]:
        """The person's legal plays, with whatever the board needs to offer them."""
        return [{"play": play, **offer} for play, offer in zip(legal, session.offers(), strict=True)]

    def person_seat(self, key: bytes, seat: int, names: Sequence[str]) -> tuple[LocalSeats, Session]:
        """A match with a person at the terminal in `seat`, and the session beneath it."""
        session = SeatedSession(self._rules, key, seat)
        return PersonSeat(session, self._rules, seat, names), session

    def trials(self) -> list[Trial]:
        """Every bot gets a short match in two seats. A quick one gets whole matches too, and tries every seat."""
        last = len(self._rules.sides) - 1
        between = [Trial(3 + seat, seat, 10, True) for seat in range(1, last)]
        return [Trial(0, 0, 10), Trial(1, last, 5), Trial(2, last, 300, True), Trial(3, 0, 300, True), *between]

    def check_seats(self, trial: Trial) -> CheckSeats:
        return RandomSeats(JsonSession(self._rules, b"check %d" % trial.number), trial, self._rules.sides)
