"""A game, with a default for everything that the arena asks of it beyond its rules."""

from __future__ import annotations

import copy
import json
import math
import statistics
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from random import Random
from typing import Any, NamedTuple, Self

import msgspec

from arena.errors import InputError
from arena.game.errors import guarded
from arena.game.local_seats import CheckSeats, LocalSeats, PersonSeat, RandomSeats, Trial, last_play, play_words
from arena.game.records import DuelDetails, GameRecord, PlayedMatch, Result, Table, TextTable
from arena.game.replay import PictureReplay, Replay
from arena.game.rules import GameRules
from arena.game.session import JsonSession, Session, line_of, unpack_plays
from arena.game.values import make_settings_plain
from arena.text import one_line, suggestion
from arena.units import parse_choice, parse_switch

_OPENINGS_WANTED = 1000
_MATCHES_SAMPLED = 9


class PlayRow(NamedTuple):
    match: str
    play: int
    rated: bool
    seat: int
    bot: str
    opening: bool
    choice: str


class Game(GameRules):
    """The base of every game. Write the seven methods of the rules, and the arena does the rest.

    >>> from arena.game import Outcome, check_game
    >>> class Nim(Game):
    ...     has_chance = False
    ...     def set_up(self, random): self.sticks, self.mover = 10, 0
    ...     def seat_on_turn(self): return self.mover
    ...     def view(self, seat): return {"sticks": self.sticks}
    ...     def legal_plays(self): return [{"take": take} for take in (1, 2, 3) if take <= self.sticks]
    ...     def apply(self, play): self.sticks, self.mover = self.sticks - play["take"], 1 - self.mover
    ...     def outcome(self): return None if self.sticks else Outcome(winner=1 - self.mover)
    ...     def picture(self, seat): return "|" * self.sticks
    >>> check_game(Nim)

    The other methods are what the arena calls. A game may override them, as Scopa does for speed and richness, if it
    sets `replaces_defaults`. They may change from one release to the next.
    """

    title: str = ""
    """Its name for people. By default, the class's name."""
    replaces_defaults = False
    version = ""
    source: bytes | None = None
    """The text of its file, if it was given as one."""
    opening = 0
    """How many plays of each match are made at random."""
    unit = "match"
    """What margins are counted by."""
    usual_reason = "finished"
    has_draws = True
    score_type: Any = float | None
    house_bots: Mapping[str, str] = {"random": "any_random.py"}
    """The house bots that play it, weakest first, and their files in bots/."""
    quick_house_bots: Sequence[str] = ("random",)
    starters = "any"
    """The folder in bots/starters/ that `arena new` copies from."""
    table_names: Sequence[str] = ("plays",)
    point_items: Sequence[str] = ()
    """The columns of its table `points` that add up to `total`."""
    match_columns: Sequence[str] = ()
    positions_to_check: Sequence[str] = ()
    web_folder: Path | None = None
    """Templates and assets that replace or add to the report's."""

    def __init_subclass__(cls) -> None:
        cls.name = vars(cls).get("name") or cls.__name__.lower()
        cls.title = vars(cls).get("title") or cls.__name__
        for owner in (cls, *(mixin for mixin in cls.__mro__ if not issubclass(mixin, GameRules))):
            make_settings_plain(owner)

    # Options

    def configured(self, preset: str | None, options: Mapping[str, str]) -> Self:
        """A copy under a preset, if one is given, and then these options as typed. Raises `ValueError`."""
        chosen = dict(self.options)
        if preset is not None:
            if not self.presets:
                raise ValueError(f"{self.name} has no presets")
            chosen = {**type(self).options, **self.presets[parse_choice(self.presets, preset)]}
        for option, text in options.items():
            if option not in self.option_values():
                hint = suggestion(option, self.option_values()) if self.option_values() else "it has none"
                raise ValueError(f"{self.name} has no option '{one_line(option, 60)}'; {hint}")
            chosen[option] = self.parse_option(option, text)
        return self.with_options(chosen)

    def option_values(self) -> dict[str, Any]:
        """Every option that a user may set, as it stands."""
        return dict(self.options)

    def parse_option(self, option: str, text: str) -> Any:
        kind = type(type(self).options[option])
        try:
            return parse_switch(text) if kind is bool else kind(text) if kind in (int, float) else text
        except ValueError:
            raise ValueError(f"{option} is like {type(self).options[option]!r}, and {text!r} is not") from None

    def with_options(self, options: Mapping[str, Any]) -> Self:
        game = copy.copy(self)
        game.options = dict(options)
        return game

    def with_opening(self, plays: int) -> Self:
        game = copy.copy(self)
        game.opening = plays
        return game

    def usual_opening(self) -> int:
        """Without chance, enough rounds of plays for a thousand openings, within a third of a random match."""
        if self.has_chance and any(map(self._uses_chance, range(_MATCHES_SAMPLED))):
            return 0
        matches = [self._choices_in_random_match(b"%d" % number) for number in range(_MATCHES_SAMPLED)]
        seats, longest = len(self.sides), statistics.median(map(len, matches)) / 3
        plays = seats
        while plays + seats <= longest and math.prod(matches[0][:plays]) < _OPENINGS_WANTED:
            plays += seats
        return plays

    def _uses_chance(self, number: int) -> bool:
        """Whether a random match draws from its `random`, since an author may forget to say that none does."""
        session, plays = JsonSession(self, b"%d" % number, 0, 0), Random(number)
        unused = Random(b"%d" % number).getstate()
        while session.match._arena_random.getstate() == unused and session.seat >= 0:
            session.reply(line_of(plays.choice(session.legal)))
        return session.match._arena_random.getstate() != unused

    def _choices_in_random_match(self, key: bytes) -> list[int]:
        session, choices = JsonSession(self, key, 0, 0), []
        seats = RandomSeats(session, Trial(int(key), 0, self.max_plays), self.sides)
        while session.seat >= 0:
            choices.append(len(session.legal))
            session.reply(seats.choose() or b"")
        return choices

    def record(self) -> GameRecord:
        is_file, sides = self.source is not None, tuple(self.sides)
        return GameRecord(
            self.name, self.version, is_file, self.title, sides, self.has_chance, self.max_lead, self.stakes_vary
        )

    def label(self) -> str:
        """The name of its rules, for a message about a change of them."""
        return self.name

    def description(self) -> str:
        options = ", ".join(f"{option}: {str(value).lower()}" for option, value in self.options.items())
        return f"{self.title} ({options})" if options else self.title

    # Playing and storing

    def start_session(self, key: bytes, half: int) -> Session:
        return JsonSession(self, key, half, self.opening)

    def hello(self) -> bytes:
        return self.start_session(b"", 0).hello()

    def start_pair(self, key: bytes) -> Iterator[Session]:
        return (self.start_session(key, half) for half in (0, 1))

    def result_of(self, session: Any) -> Result:
        result: Result = session.result(guarded(self.name, session.match.own_export_fields))
        return result

    def own_export_fields(self) -> dict[str, Any]:
        """Asked of a match that has ended: JSON to store with it, which the export then has."""
        return {}

    def place_in(self, session: Any) -> str:
        return f"play {len(session.plays) + 1}"

    def last_play_in(self, session: Any) -> str:
        return play_words(last_play(session))

    # Reading what was stored. None of this may need the rules, since the game may not be at hand.

    @property
    def has_points(self) -> bool:
        return self.max_lead is not None

    def score_of(self, match: PlayedMatch) -> tuple[float, float] | None:
        """Points are known only at a match's end, so one that was forfeited has none."""
        return match.score if self.has_points and match.fault_seat is None else None

    def forfeit_lead(self, winners_score: float) -> float:
        """The lead that a forfeit gives away, beyond the stored score."""
        return self.max_lead or 0

    def replies_in(self, packed: bytes) -> list[tuple[int, bytes]]:
        """Each play that a bot made, with its seat."""
        stored = unpack_plays(packed)
        return [(made["seat"], line_of(made["play"])) for made in stored["plays"][stored["opening"] :]]

    def export_fields(self, packed: bytes) -> dict[str, Any]:
        return unpack_plays(packed)

    def export_json(self, packed: bytes) -> str:
        """`export_fields` as one JSON object in ASCII."""
        return json.dumps(self.export_fields(packed), separators=(",", ":"))

    def match_cells(self, packed: bytes) -> Sequence[int]:
        """Its `match_columns`."""
        return ()

    def build_table(self, name: str, matches: Iterable[PlayedMatch], bots: Sequence[str]) -> Table:
        """One of `table_names`. `bots` are in the order of the standings."""

        def rows_of(match: PlayedMatch) -> Iterator[PlayRow]:
            stored, names = unpack_plays(match.packed), match.names
            row = partial(PlayRow, match.id)
            for number, made in enumerate(stored["plays"], 1):
                seat, choice = made["seat"], msgspec.json.encode(made["play"]).decode()
                yield row(number, match.rated, seat, names[seat], number <= stored["opening"], choice)

        return Table(PlayRow, (row for match in matches for row in rows_of(match)))

    def points_tables(self, rows: Sequence[Any]) -> list[TextTable]:
        """Its table `points`, for a terminal."""
        return []

    def review_duel(self, pairs: Iterable[Sequence[PlayedMatch]], first_bot: str) -> DuelDetails:
        return DuelDetails(({}, {}), [])

    def swing_lines(self, swings: Sequence[Any], bots: Sequence[str], folder: str) -> list[str]:
        return []

    def turn_lines(self, turn: Mapping[str, Any]) -> list[str]:
        """A `turn` message, for the author of a bot that failed on it."""
        view, legal = (one_line(msgspec.json.encode(turn[field]).decode(), 1000) for field in ("view", "legal"))
        return [f"View      {view}", f"Legal     {legal}"]

    def coloured(self, text: str) -> str:
        return text

    # What needs the rules

    def problem_in(self, match: PlayedMatch, key: bytes) -> tuple[str | None, int]:
        """How a stored match disagrees with the rules and its key, if it does; and its `units`."""
        session = JsonSession(self, key, 0, self.opening)
        for _, line in self.replies_in(match.packed):
            if session.seat < 0:
                return "goes on after it was over", 0
            try:
                session.reply(line)
            except (session.illegal, session.malformed) as error:
                return f"{self.place_in(session)}: seat {session.seat} {error}", 0
        if match.fault_seat is not None:
            session.forfeit(match.fault_seat)
        if session.seat >= 0:
            return "ends before the match is over", 0
        result = self.result_of(session)
        if unpack_plays(result.packed) != unpack_plays(match.packed):
            return "its opening, its seats or its chance do not follow from the seed", 0
        if result[:3] != (match.winner, tuple(match.score), match.reason):
            return f"is stored as {match.winner, match.score, match.reason}, but its plays give {result[:3]}", 0
        return None, result.units

    def replay_of(self, match: PlayedMatch, key: bytes) -> Replay:
        return self._pictures_of(match, key)

    def _pictures_of(self, match: PlayedMatch, key: bytes) -> PictureReplay:
        if problem := self.problem_in(match, key)[0]:
            raise InputError(f"match {match.id} cannot be replayed under this game's rules: {problem}")
        return PictureReplay(self, match, key)

    def web_replay(self, match: PlayedMatch, key: bytes) -> dict[str, Any]:
        return self._pictures_of(match, key).web_fields()

    def web_table(self, session: Any, seat: int) -> dict[str, Any]:
        """A match in play, as a person in `seat` may see it. It has the shape of a replay with one frame."""
        drawing = guarded(self.name, session.match.drawing, seat)
        plays = [(made["seat"], play_words(msgspec.json.decode(made["play"]))) for made in session.plays[-20:]]
        return {
            "texts": [drawing or guarded(self.name, session.match.picture, seat)],
            "frames": [[[0] * (len(self.sides) + 1)]],
            "drawn": bool(drawing),
            "plays": [(mover, words if self.plays_are_public or mover == seat else "unseen") for mover, words in plays],
        }

    def trials(self) -> list[Trial]:
        """Every bot gets a short match in two seats. A quick one gets whole matches too."""
        last = len(self.sides) - 1
        return [Trial(0, 0, 10), Trial(1, last, 5), Trial(2, last, 300, True), Trial(3, 0, 300, True)]

    def check_seats(self, trial: Trial) -> CheckSeats:
        return RandomSeats(JsonSession(self, b"check %d" % trial.number, 0, 0), trial, self.sides)

    def person_seat(self, key: bytes, seat: int, names: Sequence[str]) -> tuple[LocalSeats, Session]:
        """A match with a person in `seat`, and the session beneath it."""
        session = JsonSession(self, key, 0, 0)
        return PersonSeat(session, self, seat, names), session

    def require_table(self, name: str) -> None:
        if name not in self.table_names:
            raise InputError(f"{self.name} has no table of {name}")
