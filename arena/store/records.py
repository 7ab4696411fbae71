"""What the store holds."""

from __future__ import annotations

from collections.abc import Container
from typing import Literal, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from arena.games.scopa.packing import unpack_deals
from arena.referee.faults import Fault
from arena.referee.limits import Limits
from arena.scopa import DealRecord, Rules
from arena.scopa.forfeits import forfeit_lead

T = TypeVar("T")
Protection = Literal["sandbox", "none"]
Lineup = tuple[int, int, int, int]
"""Bot ids by seat in a pair's first match. Its seats 0 and 2 are "side 0" in both matches."""


def seating(lineup: tuple[T, ...], half: int) -> tuple[T, ...]:
    """Who sits where in a pair's first (0) or second (1) match: moving down one seat swaps the teams."""
    return lineup[half:] + lineup[:half]


def match_id(pair: int, half: int) -> str:
    return f"{pair}{'ab'[half]}"


class Settings(Struct, frozen=True, kw_only=True):
    """A tournament's configuration, apart from its bots."""

    name: str
    seed: str
    """Secret: it must reach no bot, report or export."""
    protection: Protection
    format: str = "round-robin"
    """`round-robin`, `gauntlet`, `swiss` or `knockout`."""
    partners: str = "same"
    """`same` or `mixed`."""
    matches: int = 20
    rules: Rules = msgspec.field(default_factory=Rules)
    limits: Limits = Limits()
    challengers: tuple[str, ...] = ()
    rounds: int | None = None
    seeding: tuple[str, ...] = ()
    """The bots in the order listed, for the formats where that matters."""

    def to_json(self) -> str:
        return msgspec.json.encode(msgspec.to_builtins(self) | {"rules": self.rules._asdict()}).decode()

    @classmethod
    def from_json(cls, text: str) -> Settings:
        fields = msgspec.json.decode(text)
        return msgspec.convert(fields | {"rules": Rules(**fields["rules"])}, cls)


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

    @property
    def rated(self) -> bool:
        return self.active and self.benched is None


class MatchRecord(Struct, frozen=True):
    winner: int
    score: tuple[int, int]
    reason: str
    packed_deals: bytes
    fault: Fault | None

    @property
    def deals(self) -> list[DealRecord]:
        return unpack_deals(self.packed_deals)


class Fixture(Struct, frozen=True):
    """A mirrored pair's place in the schedule."""

    id: int
    lineup: Lineup
    number: int
    round: int


class PairRecord(Struct, frozen=True):
    fixture: Fixture
    halves: tuple[MatchRecord, MatchRecord]
    deals: int
    """Deals played to their end."""

    @property
    def won(self) -> tuple[bool, bool]:
        """Whether side 0 won each match."""
        return self.halves[0].winner == 0, self.halves[1].winner == 1

    @property
    def lead(self) -> int:
        """Side 0's points less side 1's."""
        first, second = self.halves
        return first.score[0] - first.score[1] + second.score[1] - second.score[0]

    def lead_with_forfeits(self, rules: Rules) -> int:
        """The lead as it is compared, so that giving up a match never keeps the points close."""
        return self.lead + sum(
            forfeit_lead(rules, match.score[match.winner]) * (1 if won else -1)
            for match, won in zip(self.halves, self.won, strict=True)
            if match.fault
        )

    def blamed(self, half: int) -> int | None:
        """The bot that forfeited one of the two matches."""
        fault = self.halves[half].fault
        return None if fault is None else seating(self.fixture.lineup, half)[fault.seat]


class StoredMatch(MatchRecord, frozen=True):
    """A match as read back, with its place in the schedule and its bots by seat."""

    fixture: Fixture
    half: int
    seats: tuple[BotRecord, ...]

    @property
    def id(self) -> str:
        return match_id(self.fixture.id, self.half)


class Meeting(Struct, frozen=True):
    """Two bots' meeting in a Swiss or knockout round. Knockout slots 2n and 2n+1 feed slot n of the next round."""

    round: int
    slot: int
    first: int
    second: int | None
    """None for a bye."""
    first_wins: int = 0
    second_wins: int = 0
    winner: int | None = None
    decided_by: str | None = None
    """`bye`, `walkover`, `wins`, `points`, `seeding`, or `draw` in a Swiss; None while it is being played."""

    def without(self, benched: Container[int]) -> Meeting:
        """The meeting as a Swiss counts it: one with a benched bot is a walkover, whenever it was played."""
        left = [bot for bot in (self.first, self.second) if bot is not None and bot not in benched]
        if self.second is None or self.decided_by is None or len(left) == 2:
            return self
        return replace(self, winner=next(iter(left), None), decided_by="walkover")
