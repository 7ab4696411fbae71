"""The fit for a schedule that was planned without regard to the results."""

import numpy as np

from arena.ratings.comparable import undetermined
from arena.ratings.dispersion import Dispersion
from arena.ratings.matchups import Floats, Matchups
from arena.ratings.solving import Fit, chances, inverse, settle

_SMALL_FIELD = 100  # its steps are cheap, and where sweeps leave two maxima, plain steps always find the same one


def fit_under_jeffreys_prior(matchups: Matchups) -> Fit:
    """Firth's method, which is finite after a perfect score and does not pull a wide field together."""
    hidden, totals = undetermined(matchups), matchups.totals

    def terms(strengths: Floats) -> tuple[Floats, Floats, Floats]:
        chance, variance = chances(matchups.leads(strengths))
        information = totals.matches * variance
        # The prior acts as drawn matches: each matchup gets its leverage, and they add up to one per free rating.
        return chance, variance, information * matchups.variance_of_leads(inverse(matchups.gram(information), hidden))

    def step_from(strengths: Floats) -> Floats:
        chance, variance, leverage = terms(strengths)
        slope = matchups.by_bot(totals.wins + leverage / 2 - (totals.matches + leverage) * chance)
        return np.asarray(np.linalg.solve(matchups.gram((totals.matches + leverage) * variance) + hidden, slope))

    def length_of(step: Floats) -> float:
        return float(np.abs(matchups.change_in_leads(step)).max(initial=0))

    strengths = settle(step_from, length_of, np.zeros(matchups.size), mixes=matchups.size > _SMALL_FIELD)
    chance, variance, leverage = terms(strengths)
    information = (totals.matches + leverage) * variance
    bread = inverse(matchups.gram(information), hidden)
    dispersion = Dispersion(matchups, chance, totals.matches * variance, leverage)
    return Fit(strengths, bread @ dispersion.noise(information) @ bread)
