"""How a game's matches are played for the record, stored, exported and verified."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import msgspec

from arena.game.finish import FORFEIT
from arena.game.frames import Watcher, show_stored_frames
from arena.game.game import Game
from arena.game.json_session import JsonSession, unpack_plays
from arena.game.records import DataTable, Event, Place, PlayedMatch, Result
from arena.game.session import Session, line_of
from arena.game.traits import count_sides


class PlayRow(NamedTuple):
    match: str
    play: int
    rated: bool
    seat: int
    bot: str
    opening: bool
    choice: str
    step: int
    stand_in: bool


class Storage:
    """Stores any game's plays as JSON. A game may bring its own, to be quicker or to say more.

    Only playing, `problem_in` and `show_positions` may use the rules, since a reader may not have the game at hand.
    """

    unit = "match"
    """What margins are counted by."""
    usual_reason = "finished"
    has_draws = True
    score_type: Any = float | None
    table_names: Sequence[str] = ("plays",)
    point_items: Sequence[str] = ()
    """The columns of its table `points` that add up to `total`."""
    match_columns: Sequence[str] = ()

    def __init__(self, rules: Game, opening: int) -> None:
        self._rules = rules
        self._opening = opening

    # Playing

    def start_session(self, key: bytes, leg: int) -> Session:
        """A new match, which the caller must end with `close_session`."""
        return JsonSession(self._rules, key, leg, self._opening)

    def restart_session(self, match: PlayedMatch, key: bytes, leg: int) -> Session:
        """The same, to send a stored match's messages again."""
        session = self.start_session(key, leg)
        if isinstance(session, JsonSession):
            session.plays_on &= _played_on(match)
        return session

    def start_rotation(self, key: bytes) -> Iterator[Session]:
        return (self.start_session(key, leg) for leg in range(count_sides(self._rules)))

    def place_in(self, session: Any) -> Place:
        """Of the play that is being asked for."""
        return Place(None, len(session.plays) + 1)

    def result_of(self, session: Any) -> Result:
        result: Result = session.result()
        return result

    def errors_in(self, session: Any) -> list[str]:
        """The game's own errors that the match survived."""
        return list(session.game_errors)

    def close_session(self, session: Any) -> None:
        session.close()

    # Reading

    def forfeit_lead(self, winners_score: float) -> float:
        """The lead that a forfeit gives away if it cuts a match of two sides short, beyond the stored score."""
        return self._rules.max_lead or 0

    def replies_in(self, packed: bytes) -> list[Event]:
        """Each play that a bot made."""
        stored = unpack_plays(packed)
        return [_reply(made) for made in stored["plays"][stored["opening"] :] if "stand_in" not in made]

    def events_in(self, match: PlayedMatch) -> list[Event]:
        """The replies and the forfeits, in their order."""
        stored = unpack_plays(match.packed)
        return _events(stored, match, stored["opening"])

    def can_play_again(self, packed: bytes) -> bool:
        return "stored_frames" not in unpack_plays(packed)

    def export_json(self, packed: bytes) -> str:
        """The game's own fields of the export, as one JSON object in ASCII."""
        fields = unpack_plays(packed)
        fields.pop("stored_frames", None)
        for made in fields["plays"]:
            made.pop("reply", None)  # it may hold whatever the bot wrote
        return json.dumps(fields, separators=(",", ":"))

    def match_cells(self, packed: bytes) -> Sequence[int]:
        """Its `match_columns`."""
        return ()

    def build_table(self, name: str, matches: Iterable[PlayedMatch], bots: Sequence[str]) -> DataTable:
        """One of `table_names`. `bots` are in the order of the standings."""

        def rows_of(match: PlayedMatch) -> Iterator[PlayRow]:
            stored, names = unpack_plays(match.packed), match.names
            row = partial(PlayRow, match.id)
            for number, made in enumerate(stored["plays"], 1):
                seat, choice = made["seat"], msgspec.json.encode(made["play"]).decode()
                is_opening, step = number <= stored["opening"], made.get("step", number)
                yield row(number, match.rated, seat, names[seat], is_opening, choice, step, "stand_in" in made)

        return DataTable(PlayRow, (row for match in matches for row in rows_of(match)))

    # What needs the rules

    def problem_in(self, match: PlayedMatch, key: bytes) -> tuple[str | None, int]:
        """How a stored match disagrees with the rules and its key, if it does; and its `units`."""
        return self._verify(match, key, None)

    def _verify(self, match: PlayedMatch, key: bytes, watch: Watcher | None) -> tuple[str | None, int]:
        events = self.events_in(match)
        if [seat for seat, reply in events if reply is None] != match.fault_seats:
            return "its faults are not those of its plays", 0
        with self._session_for(match, key, self._opening, watch) as session:
            if problem := _play_again(session, events):
                return problem, 0
            result = session.result()
        if unpack_plays(result.packed) != unpack_plays(match.packed):
            return "its opening, its seats or its chance do not follow from the seed", 0
        # A game may have learnt to say why its matches end, since this one was played.
        has_gained_reason = match.reason == self.usual_reason and result.reason != FORFEIT
        if result[:3] != (match.places, match.score, result.reason if has_gained_reason else match.reason):
            return f"is stored as {match.places, match.score, match.reason}, but its plays give {result[:3]}", 0
        return None, result.units

    def _session_for(self, match: PlayedMatch, key: bytes, opening: int, watch: Watcher | None = None) -> JsonSession:
        """To play a stored match again."""
        session = JsonSession(self._rules, key, 0, opening, watch)
        session.plays_on &= _played_on(match)
        return session

    def show_positions(self, match: PlayedMatch, key: bytes, watch: Watcher) -> None:
        stored = unpack_plays(match.packed)
        if "stored_frames" in stored:
            show_stored_frames(stored["stored_frames"], watch)
        else:
            with self._session_for(match, key, 0, watch) as session:
                _play_again(session, _events(stored, match, 0))


def _played_on(match: PlayedMatch) -> bool:
    """Whether a match went on after a forfeit. Up to format 2 none did, whatever its game is ranked by."""
    return "forfeits" in unpack_plays(match.packed)


def _reply(made: dict[str, Any]) -> Event:
    return Event(made["seat"], line_of(made.get("reply", made["play"])))


def _events(stored: dict[str, Any], match: PlayedMatch, start: int) -> list[Event]:
    """The replies from `start` on, and the forfeits. One that ended its match at once is not stored with them."""
    plays = stored["plays"]
    forfeits = stored.get("forfeits") or [{"seat": seat, "after": len(plays)} for seat in match.fault_seats]
    timed = [(forfeit["after"], Event(forfeit["seat"], None)) for forfeit in forfeits]
    timed += [(place + 0.5, _reply(made)) for place, made in enumerate(plays[start:], start) if "stand_in" not in made]
    return [event for _, event in sorted(timed, key=lambda each: each[0])]


def _play_again(session: JsonSession, events: Sequence[Event]) -> str | None:
    """Returns what kept the match from ending with the last event, if anything did."""
    for seat, reply in events:
        if reply is None:
            session.forfeit(seat)
        elif session.seat < 0:
            return "goes on after it was over"
        else:
            try:
                session.reply(reply)
            except (session.illegal, session.malformed) as error:
                return f"play {len(session.plays) + 1}: seat {session.seat} {error}"
    return "ends before the match is over" if session.seat >= 0 else None
