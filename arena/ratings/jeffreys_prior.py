"""The fit for a schedule that was planned without regard to the results.

Jeffreys's prior adds one drawn match for each rating, so that 49-1 between two bots is read as 49.5-1.5.
"""

from contextlib import suppress

import numpy as np

from arena.ratings.dispersion import Dispersion
from arena.ratings.inverse import invert, is_dense, variance_of_rows
from arena.ratings.matchups import Floats, Matchups
from arena.ratings.solving import Fit, chances, settle

_SMALL_FIELD = 100  # its steps are cheap, and where sweeps leave two maxima, plain steps always find the same one
_NEARLY_SETTLED = 0.02  # about 3 Elo


def fit_under_jeffreys_prior(matchups: Matchups) -> Fit:
    """Firth's method, which is finite after a perfect score and does not pull a wide field together."""
    if not is_dense(matchups):
        # Where nearly every meeting is a sweep, the ratings spread so far that the sparse inverse may never settle.
        # Full matrices then take about 13 seconds for 600 bots, which grows with the cube of the field.
        with suppress(FloatingPointError, np.linalg.LinAlgError), np.errstate(invalid="raise", divide="raise"):
            return _fit(matchups)
        matchups.needs_full_matrices = True
    return _fit(matchups)


def _fit(matchups: Matchups) -> Fit:
    totals = matchups.totals

    def terms(strengths: Floats) -> tuple[Floats, Floats, Floats]:
        chance, variance = chances(matchups.leads(strengths))
        information = totals.matches * variance
        # The prior acts as drawn matches: each matchup gets its leverage, and they add up to one per free rating.
        return chance, variance, information * variance_of_rows(matchups, information, invert(matchups, information))

    def step_from(strengths: Floats) -> Floats:
        chance, variance, leverage = terms(strengths)
        slope = matchups.by_bot(totals.wins + leverage / 2 - (totals.matches + leverage) * chance)
        return invert(matchups, (totals.matches + leverage) * variance).times(slope)

    def length_of(step: Floats) -> float:
        return float(np.abs(matchups.times(step)).max(initial=0))

    strengths = settle(matchups, step_from, length_of, np.zeros(matchups.size), mixes=matchups.size > _SMALL_FIELD)
    if not is_dense(matchups) and not length_of(step_from(strengths)) < _NEARLY_SETTLED:
        raise np.linalg.LinAlgError("the sparse fit has not settled")
    chance, variance, leverage = terms(strengths)
    information = (totals.matches + leverage) * variance
    dispersion = Dispersion(matchups, chance, totals.matches * variance, leverage)
    return Fit(
        strengths, invert(matchups, information).sandwich(dispersion.by_matchup * information, scale=dispersion.scale)
    )
