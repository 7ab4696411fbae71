"""What the store holds."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator, Sequence
from string import ascii_lowercase
from typing import Any, Literal, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from arena.game.hosted import HostedGame
from arena.game.outcome import winner_of
from arena.game.records import GameRecord
from arena.game.reloading import load_stored_game, stored_game
from arena.referee.faults import Fault
from arena.referee.grants import NO_GRANT, Grant
from arena.referee.limits import Limits

T = TypeVar("T")
Protection = Literal["sandbox", "none"]
Lineup = tuple[int, ...]
"""The bots of a rotation: one for each side, in the order of the sides in its first match.

Mixed partners make it twice as long, with the partners in its second half.
"""
BenchCause = Literal["start", "timeout", "never played", "unplayable"]
LADDER = "ladder"
FORMAT_WORDS = {
    "round-robin": "round robin",
    "gauntlet": "gauntlet",
    "swiss": "Swiss",
    "knockout": "knockout",
    LADDER: "ladder",
}
UNRATED = 0
"""The round of a ladder's rotations that were played as a challenge. Every other round is 1 or more."""


def seating(lineup: Sequence[T], leg: int, sides: Sequence[int]) -> tuple[T, ...]:
    """Who sits in each seat. From one match of a rotation to the next, every bot moves to the side before.

    >>> seating("abc", 1, (0, 1, 2)), seating("abcd", 0, (0, 1, 0, 1))
    (('b', 'c', 'a'), ('a', 'b', 'c', 'd'))
    """
    count = max(sides) + 1
    places = (leg + side + count * sides[:seat].count(side) for seat, side in enumerate(sides))
    return tuple(lineup[place % len(lineup)] for place in places)


def match_id(rotation: int, leg: int) -> str:
    """A leg is one match of a rotation, counted from 0."""
    return f"{rotation}{ascii_lowercase[leg]}"


def parse_match_id(text: str) -> tuple[int, int] | None:
    """The rotation and the leg."""
    found = re.fullmatch(r"([0-9]{1,15})([a-p])", text.strip().lower())
    return (int(found[1]), ascii_lowercase.index(found[2])) if found else None


def counts_for_ratings(lineup: Sequence[BotRecord], side_count: int) -> bool:
    """Whether two different teams at the table count, or the one team of a solo task."""
    teams = (lineup[first::side_count] for first in range(side_count))
    rated = {tuple(bot.id for bot in team) for team in teams if all(bot.rated for bot in team)}
    return len(rated) >= min(side_count, 2)


class Settings(Struct, frozen=True, kw_only=True):
    """A tournament's configuration, apart from its bots."""

    name: str
    seed: str
    """Secret: it must reach no bot, report or export."""
    protection: Protection
    format: str = "round-robin"
    """`round-robin`, `gauntlet`, `swiss`, `knockout` or `ladder`."""
    partners: str = "same"
    """`same` or `mixed`."""
    matches: int = 20
    game: GameRecord = GameRecord()
    rules: dict[str, Any] = msgspec.field(default_factory=dict)
    """The game's options."""
    opening: int = 0
    limits: Limits = Limits()
    challengers: tuple[str, ...] = ()
    one_challenger_at_a_time: bool = False
    rounds: int | None = None
    seeding: tuple[str, ...] = ()
    """The bots in the order listed, for the formats where that matters."""
    house: tuple[str, ...] = ()
    """A ladder's own bots."""
    anchor: str | None = None
    """The one of them whose rating is fixed."""
    alias_seed: str | None = None
    """Secret too. A ladder's final has the ladder's seed here, so that everyone keeps their alias."""
    precision: int = 25
    """A ladder plays a version until its own matches leave about this many Elo either way."""
    renamed: dict[str, str] = msgspec.field(default_factory=dict)
    """The present name of each of a ladder's participants whose name was mended, by the name that is stored."""
    is_duel: bool | None = None
    """Whether it stops at a verdict. Releases 1.0 and 1.1 did not store this: see `formats.was_a_duel`."""

    def description(self) -> str:
        """What was played, such as "round robin of Scopa d'Assi to 31"."""
        form = "duel" if self.is_duel else FORMAT_WORDS[self.format]
        if self.game.side_count == 1 and form == FORMAT_WORDS["round-robin"]:
            form = "tournament"
        partners = ", with mixed partners" if self.partners == "mixed" else ""
        return f"{form} of {self.stored_game().description()}{partners}"

    @property
    def default_name(self) -> str:
        description = self.description()
        return description[0].upper() + description[1:]

    @property
    def rotations(self) -> int:
        """For each table."""
        return -(-self.matches // self.game.side_count)

    @property
    def can_repeat(self) -> bool:
        """Whether nothing but the bots' own randomness makes one rotation differ from another."""
        return not self.game.has_chance and not self.opening

    def stored_game(self) -> HostedGame:
        """The game as far as reading needs it, which runs no code that the folder names."""
        return stored_game(self.game, self.rules, self.opening)

    def game_with_rules(self, given: HostedGame | None) -> HostedGame:
        return load_stored_game(self.game, self.rules, self.opening, given)

    def to_json(self) -> str:
        return msgspec.json.encode(self).decode()

    @classmethod
    def from_json(cls, text: str) -> Settings:
        return msgspec.json.decode(text, type=cls)


class BotRecord(Struct, frozen=True):
    """One version of a bot. Only the results between bots that are `rated` count."""

    id: int
    name: str
    version: str
    generation: int
    source: str
    """A house bot's name, or a path on the host, which reports leave out."""
    args: tuple[str, ...]
    active: bool
    """False once the bot was removed, or replaced by another version."""
    benched: str | None
    is_earlier_version: bool = False
    """Of a bot that is still on a ladder. It keeps a rating, though its matches no longer move the leaderboard."""
    bench_cause: BenchCause | None = None
    renamed_from: str | None = None
    grant: Grant = NO_GRANT

    @property
    def entered_as(self) -> str:
        """The name that is stored, from which its deals and its alias follow."""
        return self.renamed_from or self.name

    @property
    def rated(self) -> bool:
        return (self.active or self.is_earlier_version) and self.benched is None


class MatchRecord(Struct, frozen=True):
    places: tuple[int, ...]
    """By side, as `score` is."""
    score: tuple[float, ...] | None
    reason: str
    packed: bytes
    faults: tuple[Fault, ...]

    @property
    def fault(self) -> Fault | None:
        """The first."""
        return self.faults[0] if self.faults else None

    @property
    def fault_seats(self) -> list[int]:
        return [fault.seat for fault in self.faults]

    @property
    def winner(self) -> int | None:
        """The side that is first alone. A solo task has none if it was forfeited."""
        return None if len(self.places) == 1 and self.faults else winner_of(self.places)

    def won_by(self, side: int) -> float:
        """The share of the other sides that it finished ahead of, with a tie as half. Of two, that is 1, 0 or 0.5."""
        own = self.places[side]
        beaten = sum(place > own for place in self.places) + (self.places.count(own) - 1) / 2
        return beaten / max(len(self.places) - 1, 1)


class Fixture(Struct, frozen=True):
    """A rotation's place in the schedule."""

    id: int
    lineup: Lineup
    number: int
    round: int


class Rotation(Struct, frozen=True):
    """A lineup's matches on one chance, in which each of its teams takes each side."""

    fixture: Fixture
    matches: tuple[MatchRecord, ...]
    units: int
    """Deals, or whatever the game's `unit` is, that were played to their end."""
    sides: tuple[int, ...] = (0, 1, 0, 1)
    notes: tuple[dict[int, bytes], ...] = ()
    """On its way to the store: for each match, the packed notes of each seat that sent any."""

    def faults(self) -> Iterator[tuple[int, int, Fault]]:
        """Each with its leg and its bot."""
        for leg, match in enumerate(self.matches):
            for fault in match.faults:
                yield leg, seating(self.fixture.lineup, leg, self.sides)[fault.seat], fault


class StoredMatch(MatchRecord, frozen=True):
    """A match as read back, with its place in the schedule and its bots by seat."""

    fixture: Fixture
    leg: int
    seats: tuple[BotRecord, ...]
    rated: bool

    @property
    def id(self) -> str:
        return match_id(self.fixture.id, self.leg)

    @property
    def names(self) -> list[str]:
        return [bot.name for bot in self.seats]

    def team(self, side: int, sides: Sequence[int]) -> tuple[str, ...]:
        """The names of a side's one or two bots."""
        return tuple(dict.fromkeys(bot.name for bot, own in zip(self.seats, sides, strict=True) if own == side))


class Meeting(Struct, frozen=True):
    """Two bots' meeting in a Swiss or knockout round. Knockout slots 2n and 2n+1 feed slot n of the next round."""

    round: int
    slot: int
    first: int
    second: int | None
    """None for a bye."""
    first_wins: float = 0
    """A draw counts as half a win."""
    second_wins: float = 0
    winner: int | None = None
    decided_by: str | None = None
    """`bye`, `walkover`, `wins`, `points`, `seeding`, or `draw` in a Swiss; None while it is being played."""

    def without(self, benched: Container[int]) -> Meeting:
        """The meeting as a Swiss counts it: one with a benched bot is a walkover, whenever it was played."""
        left = [bot for bot in (self.first, self.second) if bot is not None and bot not in benched]
        if self.second is None or self.decided_by is None or len(left) == 2:
            return self
        return replace(self, winner=next(iter(left), None), decided_by="walkover")


class History(Struct, frozen=True):
    """What earlier runs left, as far as a scheduler needs it."""

    bots: Sequence[BotRecord] = ()
    meetings: Sequence[Meeting] = ()
    earlier_lineups: Sequence[Lineup] = ()
    """The lineups that had played before the present schedule began, in the order that they did."""
    next_numbers: dict[Lineup, int] = msgspec.field(default_factory=dict)
    """One more than the highest number of each lineup's stored rotations."""
    benched_at: dict[int, int] = msgspec.field(default_factory=dict)
    """The rotation that benched each benched bot."""
    first_rotation: int = 1
    """Where the numbering of the present schedule starts."""
