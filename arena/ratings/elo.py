"""Elo ratings with 95% intervals, from the outcomes of rotations."""

from __future__ import annotations

import math
from collections.abc import Container, Iterator
from typing import Literal, NamedTuple

import numpy as np

from arena.ratings.comparable import chains_of_wins, core_of, groups, without_clear_sweeps
from arena.ratings.matchups import Flags, Floats, Matchups, Outcomes
from arena.ratings.strengths import fit

MEAN = 1500.0
ELO_PER_LOGIT = 400 / math.log(10)
Z_95 = 1.959964
Z_95_AFTER_STOPPING = 2.35
"""A duel tends to stop when luck flatters its verdict. This many standard errors hold 95% at the worst true lead."""

Schedule = Literal["planned", "adaptive", "stopped"]
"""How the results steered the play: not at all, by choosing who meets whom, or by ending a duel."""


class Elo(NamedTuple):
    """`low` or `high` is None where the results set no limit. Ratings compare only within a `group`."""

    group: int
    elo: float
    low: float | None
    high: float | None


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

    def moved(self, shift: float) -> Rating:
        low, high = (None if end is None else end + shift for end in (self.low, self.high))
        return self._replace(elo=self.elo + shift, low=low, high=high)


def rate(
    outcomes: Outcomes, anchor: tuple[int, float] | None = None, schedule: Schedule = "planned"
) -> dict[int, Rating]:
    """The rating of each bot that played. The mean of a group's core is 1500, unless the group holds the anchor."""
    return Fitted(outcomes, schedule).ratings(anchor)


class Fitted:
    """The costly part of `rate`, which is the same for every anchor."""

    def __init__(self, outcomes: Outcomes, schedule: Schedule) -> None:
        self._groups: list[_Group] = []
        if not len(outcomes.seats):
            return
        matchups = Matchups.of(outcomes)
        beat, found = chains_of_wins(matchups), groups(matchups)
        # The field's prior limits a rating on both sides, so under it a bot need not have both won and lost.
        cores = without_clear_sweeps(matchups) if schedule == "adaptive" else np.zeros(matchups.size, bool)
        for members in found:
            among = np.ix_(members, members)
            if cores[members].any():
                reach_core, reached = (
                    beat[among][:, cores[members]].any(axis=1),
                    beat[among][cores[members]].any(axis=0),
                )
                beat[among] |= np.outer(reach_core, reached)
            else:
                cores[members] = core_of(beat[among])
        strengths, covariance = fit(matchups, cores, is_adaptive=schedule == "adaptive")
        errors = Z_95_AFTER_STOPPING if schedule == "stopped" else Z_95
        for members in found:
            bots, among = matchups.bots[members].tolist(), np.ix_(members, members)
            self._groups.append(
                _Group(bots, strengths[members], covariance[among], beat[among], cores[members], errors)
            )

    def ratings(
        self, anchor: tuple[int, float] | None = None, ranked: Container[int] | None = None
    ) -> dict[int, Rating]:
        """`anchor` is a bot and its Elo. Only the `ranked` bots, by default all, take up a place in the ranks."""
        return dict(each for number, group in enumerate(self._groups) for each in group.ratings(number, anchor, ranked))


class _Group(NamedTuple):
    bots: list[int]
    strengths: Floats
    covariance: Floats
    beat: Flags
    core: Flags
    errors: float
    """How many standard errors an interval reaches to each side."""

    def ratings(
        self, number: int, anchor: tuple[int, float] | None, ranked: Container[int] | None
    ) -> Iterator[tuple[int, Rating]]:
        bots = self.bots
        if anchor and anchor[0] in bots:
            is_origin, level = np.array(bots) == anchor[0], anchor[1]
        else:  # of two bots, neither is the one that the other is measured from
            is_origin, level = self.core | (len(bots) == 2), MEAN
        origin = is_origin / is_origin.sum()
        # Rounded, so that equal records give equal ranks.
        elo = (level + ELO_PER_LOGIT * (self.strengths - origin @ self.strengths)).round(4)
        own, shared = np.diag(self.covariance), self.covariance @ origin
        reach = self._reach(own - 2 * shared + origin @ shared)
        is_ranked = np.array([ranked is None or bot in ranked for bot in bots])
        ahead = elo[:, None] - elo
        clearly_ahead = ahead > self._reach(own[:, None] + own - 2 * self.covariance)
        # Only a win sets a lower limit, and only a loss an upper one.
        has_low, has_high = self.beat[:, is_origin].min(axis=1), self.beat[is_origin].min(axis=0)
        alone = len(bots) == 1
        for place, bot in enumerate(bots):
            rating = Rating(
                number,
                float(elo[place]),
                float(elo[place] - reach[place]) if has_low[place] and not alone else None,
                float(elo[place] + reach[place]) if has_high[place] and not alone else None,
                1 + int((ahead[is_ranked, place] > 0).sum()),
                1 + int(clearly_ahead[is_ranked, place].sum()),
                int((~clearly_ahead[place, is_ranked]).sum()),
            )
            yield bot, rating

    def _reach(self, variance: Floats) -> Floats:
        """Half of a 95% interval, in Elo, from a variance in log-odds."""
        return np.asarray(self.errors * ELO_PER_LOGIT * np.sqrt(np.maximum(variance, 0)))
