"""Rating earlier versions against the present bots, which they must not move."""

from collections.abc import Mapping
from statistics import median

import numpy as np

from arena.ratings.dispersion import comparison_worth
from arena.ratings.elo import ELO_PER_LOGIT, Z_95, Elo
from arena.ratings.inverse import invert
from arena.ratings.matchups import Floats, Matchups, Outcomes
from arena.ratings.solving import chances, settle

_PRIOR_INFORMATION = 1 / 64  # it only keeps a version that won or lost every match finite


def rate_against(outcomes: Outcomes, fixed: Mapping[int, Elo], side_count: int) -> dict[int, Elo]:
    """The Elo of each other bot that matches link to the `fixed` ones, which must be of one group."""
    if not fixed or not len(outcomes.seats):
        return {}
    everyone, middle = Matchups.of(outcomes), median(rating.elo for rating in fixed.values())
    bots, group = everyone.bots.tolist(), next(iter(fixed.values())).group
    known = np.array([(fixed[bot].elo - middle) / ELO_PER_LOGIT if bot in fixed else 0 for bot in bots])
    is_fixed, sets = np.isin(everyone.bots, list(fixed)), everyone.linked_sets
    is_free = ~is_fixed & np.isin(sets, sets[is_fixed])
    if not is_free.any():
        return {}
    matchups = everyone.part(is_free[everyone.seats].max(axis=1), is_free, known)
    strengths, totals = _fit(matchups), matchups.totals
    information = totals.matches * chances(matchups.leads(strengths))[1] * comparison_worth(side_count)
    variances = invert(matchups, information, np.full(matchups.size, _PRIOR_INFORMATION)).variances
    reach = np.hypot(Z_95 * ELO_PER_LOGIT * np.sqrt(variances), _usual_reach(fixed))
    won = np.stack([totals.wins, totals.matches - totals.wins], axis=1)
    columns = middle + ELO_PER_LOGIT * strengths, reach, _sums(matchups, won), _sums(matchups, won[:, ::-1])
    return {
        bot: Elo(group, elo, elo - reach if wins else None, elo + reach if losses else None)
        for bot, elo, reach, wins, losses in zip(matchups.bots.tolist(), *(c.tolist() for c in columns), strict=True)
    }


def _fit(matchups: Matchups) -> Floats:
    """The free bots' strengths, by Newton's method."""
    prior, totals = np.full(matchups.size, _PRIOR_INFORMATION), matchups.totals

    def step_from(strengths: Floats) -> Floats:
        chance, variance = chances(matchups.leads(strengths))
        slope = matchups.by_bot(totals.wins - totals.matches * chance) - prior * strengths
        return invert(matchups, totals.matches * variance, prior).times(slope)

    return settle(matchups, step_from, lambda step: np.abs(step).max(), np.zeros(matchups.size), mixes=True)


def _sums(matchups: Matchups, values: Floats) -> Floats:
    """By bot, of values that go by matchup and side."""
    return np.bincount(matchups.seats.ravel(), (values * (matchups.weights != 0)).ravel(), matchups.size).astype(float)


def _usual_reach(ratings: Mapping[int, Elo]) -> float:
    """The doubt about the scale itself, which a placed bot inherits."""
    widths = [each.high - each.low for each in ratings.values() if each.low is not None and each.high is not None]
    return median([width for width in widths if width] or [0]) / 2
