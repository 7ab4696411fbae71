"""Rating a ladder's earlier versions against its leaderboard, which they must not move."""

from collections.abc import Mapping
from statistics import median

import numpy as np

from arena.ratings.comparable import linked_sets
from arena.ratings.elo import ELO_PER_LOGIT, Z_95, Elo, Rating
from arena.ratings.matchups import Floats, Matchups, Outcomes
from arena.ratings.solving import chances, settle

_PRIOR_INFORMATION = 1 / 64  # it only keeps a version that won or lost every match finite
_PASSES = 10


def rate_against(outcomes: Outcomes, fixed: Mapping[int, Rating], side_count: int) -> dict[int, Elo]:
    """The Elo of each other bot that matches link to the `fixed` ones, which must be of one group.

    There may be thousands, so the work grows only with the matchups: no matrix is inverted.
    """
    if not fixed or not len(outcomes.seats):
        return {}
    everyone, middle = Matchups.of(outcomes), median(rating.elo for rating in fixed.values())
    bots, group = everyone.bots.tolist(), next(iter(fixed.values())).group
    known = np.array([(fixed[bot].elo - middle) / ELO_PER_LOGIT if bot in fixed else 0 for bot in bots])
    is_fixed, sets = np.isin(everyone.bots, list(fixed)), linked_sets(everyone)
    is_free = ~is_fixed & np.isin(sets, sets[is_fixed])
    if not is_free.any():
        return {}
    matchups = everyone.part(is_free[everyone.seats].max(axis=1), is_free, known)
    strengths, totals = _fit(matchups), matchups.totals
    # The comparisons within one match are not independent, and this is about what each is worth.
    information = totals.matches * chances(matchups.leads(strengths))[1] * 3 / (side_count + 1)
    reach = np.hypot(Z_95 * ELO_PER_LOGIT / np.sqrt(_own_information(matchups, information)), _usual_reach(fixed))
    won = np.stack([totals.wins, totals.matches - totals.wins], axis=1)
    columns = middle + ELO_PER_LOGIT * strengths, reach, _sums(matchups, won), _sums(matchups, won[:, ::-1])
    return {
        bot: Elo(group, elo, elo - reach if wins else None, elo + reach if losses else None)
        for bot, elo, reach, wins, losses in zip(matchups.bots.tolist(), *(c.tolist() for c in columns), strict=True)
    }


def _fit(matchups: Matchups) -> Floats:
    """By Newton's method, with conjugate gradients for each step."""
    from scipy import sparse  # slow to import, and only a ladder's history needs it
    from scipy.sparse.linalg import cg

    rows = np.arange(len(matchups.seats)).repeat(2)
    design = sparse.csr_array(
        (matchups.weights.ravel(), (rows, matchups.seats.ravel())), (len(rows) // 2, matchups.size)
    )
    prior, totals = _PRIOR_INFORMATION * sparse.identity(matchups.size), matchups.totals

    def step_from(strengths: Floats) -> Floats:
        chance, variance = chances(matchups.leads(strengths))
        slope = matchups.by_bot(totals.wins - totals.matches * chance) - _PRIOR_INFORMATION * strengths
        curvature = design.T @ sparse.diags(totals.matches * variance) @ design + prior
        return np.asarray(cg(curvature, slope, M=sparse.diags(1 / curvature.diagonal()))[0])

    return settle(step_from, lambda step: np.abs(step).max(), np.zeros(matchups.size), mixes=False)


def _own_information(matchups: Matchups, information: Floats) -> Floats:
    """One over each bot's variance. A matchup tells a bot no more than its rival knows from other matchups."""
    is_rival_fixed, gained = matchups.weights[:, ::-1] == 0, np.zeros(matchups.seats.shape)
    for _ in range(_PASSES):
        from_elsewhere = (_sums(matchups, gained)[matchups.seats] - gained).clip(0) + _PRIOR_INFORMATION
        rivals_variance = np.where(is_rival_fixed, 0, 1 / from_elsewhere[:, ::-1])
        gained = information[:, None] / (1 + information[:, None] * rivals_variance)
    return _sums(matchups, gained) + _PRIOR_INFORMATION


def _sums(matchups: Matchups, values: Floats) -> Floats:
    """By bot, of values that go by matchup and side."""
    return np.bincount(matchups.seats.ravel(), (values * (matchups.weights != 0)).ravel(), matchups.size).astype(float)


def _usual_reach(ratings: Mapping[int, Rating]) -> float:
    """The doubt about the scale itself, which a placed bot inherits."""
    widths = [each.high - each.low for each in ratings.values() if each.low is not None and each.high is not None]
    return median([width for width in widths if width] or [0]) / 2
