"""Elo ratings with 95% intervals, from the outcomes of mirrored pairs."""

from __future__ import annotations

import math
from collections.abc import Container, Iterator
from typing import NamedTuple

import numpy as np

from arena.ratings.comparable import Flags, chains_of_wins, groups, open_sides, swept_gaps
from arena.ratings.strengths import Floats, Matchups, Outcomes, fit

MEAN = 1500.0
ELO_PER_LOGIT = 400 / math.log(10)
Z_95 = 1.959964
_UNSEEN_GAP = 0.8
"""How much larger than fitted a swept gap is taken to be: both the mean and the standard deviation of that share."""


class Rating(NamedTuple):
    """`low` or `high` is None where the results set no limit. Ratings and ranks compare only within a `group`."""

    group: int
    elo: float
    low: float | None
    high: float | None
    rank: int
    rank_low: int
    """The best rank that the results allow: one more than the number of bots shown to be stronger."""
    rank_high: int


def rate(
    outcomes: Outcomes, anchor: tuple[int, float] | None = None, ranked: Container[int] | None = None
) -> dict[int, Rating]:
    """The rating of each bot that played. A group's mean is 1500, unless it holds the anchor (a bot and its Elo).

    Only the `ranked` bots, by default all, take up a place in the ranks.
    """
    return Fitted(outcomes).ratings(anchor, ranked)


class Fitted:
    """The costly part of `rate`, which is the same for every anchor."""

    def __init__(self, outcomes: Outcomes) -> None:
        self._groups: list[_Group] = []
        if len(outcomes.seats):
            matchups = Matchups(outcomes)
            strengths, covariance, undetermined = fit(matchups)
            beat = chains_of_wins(matchups)
            for members in groups(undetermined):
                bots, among = matchups.bots[members].tolist(), np.ix_(members, members)
                self._groups.append(_Group(bots, strengths[members], covariance[among], beat[among]))

    def ratings(
        self, anchor: tuple[int, float] | None = None, ranked: Container[int] | None = None
    ) -> dict[int, Rating]:
        return dict(each for number, group in enumerate(self._groups) for each in group.ratings(number, anchor, ranked))


class _Group(NamedTuple):
    bots: list[int]
    strengths: Floats
    covariance: Floats
    beat: Flags

    def ratings(
        self, number: int, anchor: tuple[int, float] | None, ranked: Container[int] | None
    ) -> Iterator[tuple[int, Rating]]:
        bots = self.bots
        pinned, level = (bots.index(anchor[0]), anchor[1]) if anchor and anchor[0] in bots else (None, MEAN)
        origin = np.full(len(bots), 1 / len(bots)) if pinned is None else 1.0 * (np.arange(len(bots)) == pinned)
        # Rounded, so that equal records give equal ranks.
        elo = (level + ELO_PER_LOGIT * (self.strengths - origin @ self.strengths)).round(4)
        own, shared = np.diag(self.covariance), self.covariance @ origin
        variance = own - 2 * shared + origin @ shared
        # A sweep shows only how large a gap is at least. If it is larger, the origin moves away from either side.
        above, gaps = swept_gaps(self.beat, self.strengths)
        pulls = (above - (above @ origin)[:, None]) * (_UNSEEN_GAP * gaps[:, None])
        down, up = (
            ELO_PER_LOGIT * pull.sum(axis=0) + _reach(variance + (pull**2).sum(axis=0))
            for pull in (np.maximum(-pulls, 0), np.maximum(pulls, 0))
        )
        is_ranked = np.array([ranked is None or bot in ranked for bot in bots])
        ahead = elo[:, None] - elo
        clearly_ahead = ahead > _reach(own[:, None] + own - 2 * self.covariance)
        no_low, no_high = open_sides(self.beat, pinned)
        alone = len(bots) == 1
        for place, bot in enumerate(bots):
            rating = Rating(
                number,
                float(elo[place]),
                None if alone or no_low[place] else float(elo[place] - down[place]),
                None if alone or no_high[place] else float(elo[place] + up[place]),
                1 + int((ahead[is_ranked, place] > 0).sum()),
                1 + int(clearly_ahead[is_ranked, place].sum()),
                int((~clearly_ahead[place, is_ranked]).sum()),
            )
            yield bot, rating


def _reach(variance: Floats) -> Floats:
    """Half of a 95% interval, in Elo, from a variance in log-odds."""
    return np.asarray(Z_95 * ELO_PER_LOGIT * np.sqrt(np.maximum(variance, 0)))
