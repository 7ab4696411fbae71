"""What the store holds."""

from __future__ import annotations

import re
from collections.abc import Container, Sequence
from typing import Any, Literal, NamedTuple, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from arena.game import Game
from arena.game.finding import load_stored_game, stored_game
from arena.game.records import GameRecord
from arena.referee.faults import Fault
from arena.referee.limits import Limits

T = TypeVar("T")
Protection = Literal["sandbox", "none"]
Lineup = tuple[int, int, int, int]
"""The bots of a pair, however many seats its game has: places 0 and 2 are one team, and 1 and 3 the other."""
DRAW = -1
"""What the column `winner` holds for a draw."""
LADDER = "ladder"
FORMAT_WORDS = {
    "round-robin": "round robin",
    "gauntlet": "gauntlet",
    "swiss": "Swiss",
    "knockout": "knockout",
    LADDER: "ladder",
}
UNRATED = 0
"""The round of a ladder's pairs that were played as a challenge. Every other round is 1 or more."""


def seating(lineup: Sequence[T], half: int, sides: Sequence[int]) -> tuple[T, ...]:
    """Who sits in each seat. The lineup's first team is side 0 in a pair's first match, and side 1 in its second."""
    return tuple(lineup[(half + side + 2 * sides[:seat].count(side)) % 4] for seat, side in enumerate(sides))


def match_id(pair: int, half: int) -> str:
    return f"{pair}{'ab'[half]}"


def parse_match_id(text: str) -> tuple[int, int] | None:
    """The pair and the half."""
    found = re.fullmatch(r"([0-9]{1,15})([ab])", text.strip().lower())
    return (int(found[1]), "ab".index(found[2])) if found else None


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
    is_duel: bool | None = None
    """Whether it stops at a verdict. Releases 1.0 and 1.1 did not store this: see `formats.was_a_duel`."""

    def description(self) -> str:
        """What was played, such as "round robin of Scopa d'Assi to 31"."""
        form = "duel" if self.is_duel else FORMAT_WORDS[self.format]
        partners = ", with mixed partners" if self.partners == "mixed" else ""
        return f"{form} of {self.stored_game().description()}{partners}"

    @property
    def default_name(self) -> str:
        description = self.description()
        return description[0].upper() + description[1:]

    @property
    def can_repeat(self) -> bool:
        """Whether nothing but the bots' own randomness makes one pair differ from another."""
        return not self.game.has_chance and not self.opening

    def stored_game(self) -> Game:
        """The game as far as reading needs it, which runs no code that the folder names."""
        return stored_game(self.game, self.rules, self.opening)

    def game_with_rules(self, given: Game | None) -> Game:
        return load_stored_game(self.game, self.rules, self.opening, given)

    def to_json(self) -> str:
        return msgspec.json.encode(self).decode()

    @classmethod
    def from_json(cls, text: str) -> Settings:
        return msgspec.json.decode(text, type=cls)


class BotRecord(Struct, frozen=True):
    """One version of a bot. A match counts for ratings only if all its bots are `rated`."""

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
    always_counts: bool = False
    """In a ladder, a version's matches still count once it is no longer active."""

    @property
    def rated(self) -> bool:
        return (self.active or self.always_counts) and self.benched is None


class MatchRecord(Struct, frozen=True):
    winner: int | None
    score: tuple[float, float]
    reason: str
    packed: bytes
    fault: Fault | None

    @property
    def fault_seat(self) -> int | None:
        return self.fault.seat if self.fault else None

    def won_by(self, side: int) -> float:
        """1, 0, or a half for a draw."""
        return 0.5 if self.winner is None else int(self.winner == side)


class Fixture(Struct, frozen=True):
    """A mirrored pair's place in the schedule."""

    id: int
    lineup: Lineup
    number: int
    round: int


class PairRecord(Struct, frozen=True):
    fixture: Fixture
    halves: tuple[MatchRecord, MatchRecord]
    units: int
    """Deals, or whatever the game's `unit` is, that were played to their end."""
    sides: tuple[int, ...] = (0, 1, 0, 1)

    @property
    def won(self) -> tuple[float, float]:
        """What the lineup's first team made of each match."""
        return self.halves[0].won_by(0), self.halves[1].won_by(1)

    @property
    def lead(self) -> float:
        """The first team's points less the second's."""
        first, second = self.halves
        return first.score[0] - first.score[1] + second.score[1] - second.score[0]

    def lead_with_forfeits(self, game: Game) -> float:
        """The lead as it is compared, so that giving up a match never keeps the points close."""
        return self.lead + sum(
            game.forfeit_lead(match.score[match.winner or 0]) * (1 if won else -1)
            for match, won in zip(self.halves, self.won, strict=True)
            if match.fault
        )

    def blamed(self, half: int) -> int | None:
        """The bot that forfeited one of the two matches."""
        fault = self.halves[half].fault
        return None if fault is None else seating(self.fixture.lineup, half, self.sides)[fault.seat]


class StoredMatch(MatchRecord, frozen=True):
    """A match as read back, with its place in the schedule and its bots by seat."""

    fixture: Fixture
    half: int
    seats: tuple[BotRecord, ...]

    @property
    def id(self) -> str:
        return match_id(self.fixture.id, self.half)

    @property
    def names(self) -> list[str]:
        return [bot.name for bot in self.seats]

    @property
    def rated(self) -> bool:
        return self.fixture.round != UNRATED and all(bot.rated for bot in self.seats)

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


class Tally(NamedTuple):
    """The pairs of two bots that ended alike. `wins` and `draws` are the first bot's in each, and the rest sums."""

    first: int
    second: int
    is_rated: bool
    wins: float
    """A draw counts as half."""
    draws: int
    pairs: int
    lead: float
    units: int
    first_faults: int
    second_faults: int
    next_number: int
    earliest: int
    latest: int
    """The first and the last pair's id."""


class History(Struct, frozen=True):
    """What earlier runs left, as far as a scheduler needs it."""

    bots: Sequence[BotRecord] = ()
    meetings: Sequence[Meeting] = ()
    earlier_lineups: Sequence[Lineup] = ()
    """The lineups that had played before the present schedule began, in the order that they did."""
    next_numbers: dict[Lineup, int] = msgspec.field(default_factory=dict)
    """One more than the highest number of each lineup's stored pairs."""
