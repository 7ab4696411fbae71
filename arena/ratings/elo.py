"""Elo ratings with 95% intervals, from the outcomes of mirrored pairs."""

from __future__ import annotations

import math
from collections.abc import Container
from typing import NamedTuple

import numpy as np

from arena.ratings.comparable import chains_of_wins, groups, open_sides
from arena.ratings.strengths import Matchups, Outcomes, fit

MEAN = 1500.0
ELO_PER_LOGIT = 400 / math.log(10)
Z_95 = 1.959964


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
    if not len(outcomes.seats):
        return {}
    matchups = Matchups(outcomes)
    strengths, covariance, undetermined = fit(matchups)
    beat = chains_of_wins(matchups)
    ratings = {}
    for group, members in enumerate(groups(undetermined)):
        bots, among = matchups.bots[members].tolist(), np.ix_(members, members)
        pinned, level = (bots.index(anchor[0]), anchor[1]) if anchor and anchor[0] in bots else (None, MEAN)
        identity = np.eye(len(bots))
        from_origin = ELO_PER_LOGIT * (identity - (1 / len(bots) if pinned is None else identity[pinned]))
        elo = (level + from_origin @ strengths[members]).round(4)  # so that equal records give equal ranks
        errors = from_origin @ covariance[among] @ from_origin.T
        own = np.diag(errors)
        reach = Z_95 * np.sqrt(own)
        is_ranked = np.array([ranked is None or bot in ranked for bot in bots])
        ahead = elo[:, None] - elo
        clearly_ahead = ahead > Z_95 * np.sqrt(np.maximum(own[:, None] + own - 2 * errors, 0))
        no_low, no_high = open_sides(beat[among], pinned)
        alone = len(bots) == 1
        for place, bot in enumerate(bots):
            ratings[bot] = Rating(
                group,
                float(elo[place]),
                None if alone or no_low[place] else float(elo[place] - reach[place]),
                None if alone or no_high[place] else float(elo[place] + reach[place]),
                1 + int((ahead[is_ranked, place] > 0).sum()),
                1 + int(clearly_ahead[is_ranked, place].sum()),
                int((~clearly_ahead[place, is_ranked]).sum()),
            )
    return ratings
