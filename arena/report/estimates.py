"""The figure that a game is ranked by, in words: an Elo rating or a mean score, with its interval."""

from __future__ import annotations

import math
from collections.abc import Iterable
from statistics import median_high
from typing import NamedTuple, Self

from arena.game.hosted import HostedGame
from arena.results.rows import Checkpoint, Standing

ELO, SCORE = "Elo", "Score"
_MOST_DECIMALS = 6


class Estimate(NamedTuple):
    """A figure and its 95% interval. An Elo's lacks a side where the results set no limit."""

    value: float
    low: float | None
    high: float | None
    name: str = ELO
    decimals: int = 0

    @classmethod
    def of(cls, row: Standing | Checkpoint) -> Self | None:
        """Its score if the game is ranked by that, and otherwise its Elo, if it has one."""
        if row.score is not None and row.score_low is not None and row.score_high is not None:
            return cls.of_score(row.score, row.score_low, row.score_high)
        return None if row.elo is None else cls(row.elo, row.low, row.high)

    @classmethod
    def of_score(cls, mean: float, low: float, high: float) -> Self:
        """With the decimals that give the interval's width two digits, whatever the game's scale."""
        width = round(high - low, 9) or abs(mean) / 100 or 1
        return cls(mean, low, high, SCORE, min(max(1 - math.floor(math.log10(width)), 0), _MOST_DECIMALS))

    @property
    def is_known(self) -> bool:
        """Whether the results limit it on both sides. Otherwise `value` rests on the prior, and is never shown."""
        return self.low is not None and self.high is not None

    @property
    def is_fixed(self) -> bool:
        """Whether this is the bot that the others are measured from."""
        return self.name == ELO and self.is_known and self.low == self.high

    def figure(self, value: float | None, sign: str = "") -> str:
        """A value on the same scale, as precise as this one."""
        return f"{value:{sign}z.{self.decimals}f}"

    @property
    def text(self) -> str:
        if self.is_known:
            return self.figure(self.value)
        if self.low is not None:
            return f"≥ {self.figure(self.low)}"
        return "unknown" if self.high is None else f"≤ {self.figure(self.high)}"

    @property
    def interval_text(self) -> str:
        if self.is_known and self.low == self.high:
            return "fixed" if self.is_fixed else "exact"
        if self.is_known:
            return f"{self.figure(self.low)} to {self.figure(self.high)}"
        if self.low is not None:
            return f"at least {self.figure(self.low)}"
        return "no limits yet" if self.high is None else f"at most {self.figure(self.high)}"

    @property
    def in_words(self) -> str:
        unit = ELO if self.name == ELO else "points a match"
        if self.is_known:
            return f"{self.text} {unit} (95% interval {self.interval_text})"
        return "no estimate yet" if self.low == self.high else f"{self.interval_text} {unit} (95% confidence)"


def estimate_name(game: HostedGame) -> str:
    return SCORE if game.is_ranked_by_score else ELO


def estimates_of(rows: Iterable[Standing | Checkpoint]) -> list[Estimate | None]:
    """For a column: all have the same decimals."""
    estimates = [Estimate.of(row) for row in rows]
    decimals = median_high([estimate.decimals for estimate in estimates if estimate] or [0])
    return [estimate._replace(decimals=decimals) if estimate else None for estimate in estimates]
