"""The rows of the tables that rank and compare the bots. docs/tables.md describes their columns."""

from collections.abc import Iterable
from typing import NamedTuple

STATUSES = ("rated", "provisional", "unplayed", "benched")


class Standing(NamedTuple):
    bot: str
    version: str
    status: str
    group: int | None
    elo: float | None
    low: float | None
    high: float | None
    margin: float | None
    matches: int
    wins: int
    faults: int
    rank: int | None
    rank_low: int | None
    rank_high: int | None
    reason: str | None
    draws: int
    margin_low: float | None
    """The margin's 95% interval, in a game whose stakes vary."""
    margin_high: float | None
    place: int | None
    """In a knockout: shared by the bots that reached the same round."""
    reached: str | None
    mean_place: float | None = None
    score: float | None = None
    """Its mean score and that mean's 95% interval, in a game that is ranked by score."""
    score_low: float | None = None
    score_high: float | None = None
    mean_score: float | None = None
    """The plain mean, in a game of more than two sides that has scores and is ranked by place."""
    trusted: bool = False
    limits: str | None = None
    """Those that were set for this bot alone, in words."""

    @property
    def share(self) -> float:
        """Of its matches, with a draw as half a win."""
        return (self.wins + self.draws / 2) / self.matches if self.matches else 0.0


def by_place(standings: Iterable[Standing]) -> list[Standing]:
    """A knockout's bots, from its winner down. Any other format has none."""
    return sorted((row for row in standings if row.place), key=lambda row: row.place or 0)


class Checkpoint(NamedTuple):
    matches: int
    bot: str
    group: int
    elo: float | None
    low: float | None
    high: float | None
    score: float | None = None
    score_low: float | None = None
    score_high: float | None = None


class HeadToHead(NamedTuple):
    bot: str
    opponent: str
    matches: int
    wins: int
    win_rate: float
    """A draw counts as half a win."""
    margin: float | None
    draws: int
    low: float
    """The win rate's 95% interval."""
    high: float
    score: float | None = None
    """The bot's mean score in those matches, in a game that is ranked by score."""


class Partnership(NamedTuple):
    bot: str
    partner: str
    matches: int
    wins: int
    win_rate: float
    margin: float | None
    draws: int
    low: float
    high: float
