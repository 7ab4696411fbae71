"""The fit for a schedule that pairs bots by their results, as a Swiss and a ladder do.

Such a schedule pairs lucky bots with each other, which a plain fit takes for a difference in level. A posterior does
not depend on how the pairings were chosen, so this one is right as long as its prior resembles the field. The prior is
therefore a t distribution whose spread is learned from the results.
"""

import numpy as np

from arena.ratings.covariance import Covariance
from arena.ratings.dispersion import Dispersion
from arena.ratings.inverse import invert, variance_of_rows
from arena.ratings.matchups import Floats, Matchups
from arena.ratings.solving import Fit, chances, settle

_TAILS = 6  # the degrees of freedom: a normal distribution would pull true outliers in too far
_ASSUMED_SPREAD = 2.0  # about 350 Elo: it keeps a small field from collapsing
_WIDEST_SPREAD = 7.0  # about 1,200 Elo: where the stronger always wins, the estimate would grow without end
_ASSUMED_BOTS = 0.3  # its weight, chosen by simulation: more would rank the bots of an even field apart


def fit_under_field_prior(matchups: Matchups) -> Fit:
    """The posterior's mean and covariance."""
    start = np.zeros(2 * matchups.size + len(matchups.seats) + 2)
    point = settle(
        matchups, lambda at: _Guess(matchups, at).improved() - at, lambda step: np.abs(step).max(), start, mixes=True
    )
    guess = _Guess(matchups, point)
    return Fit(guess.strengths, guess.covariance())


class _Guess:
    """All the unknowns at one point of the search.

    The point holds the strengths, and then the logarithms of four variances: each bot's under the prior, each lead's
    under the posterior, the field's, and the results' dispersion.
    """

    def __init__(self, matchups: Matchups, point: Floats) -> None:
        self._matchups = matchups
        self.strengths, *logarithms = np.split(point, np.cumsum([matchups.size, matchups.size, len(matchups.seats), 1]))
        self._prior_variance, lead_variance, self._field_variance, self._dispersion = map(np.exp, logarithms)
        # Averaging each chance over the doubt about its lead gives the mean. The mode would lie too near the middle.
        damping = 1 / np.sqrt(1 + np.pi / 8 * lead_variance)
        self._chance, variance = chances(damping * matchups.leads(self.strengths))
        self._information = matchups.totals.matches * variance * damping
        self._posterior = invert(matchups, self._information / self._dispersion, 1 / self._prior_variance)
        self._lead_variance = variance_of_rows(matchups, self._information / self._dispersion, self._posterior)
        leverage = self._information / self._dispersion * self._lead_variance
        self._observed = Dispersion(matchups, self._chance, self._information, leverage)

    def improved(self) -> Floats:
        """The next point."""
        matchups, doubt = self._matchups, self._posterior.variances
        surprise = matchups.by_bot(matchups.totals.wins - matchups.totals.matches * self._chance) / self._dispersion
        strengths = self.strengths + self._posterior.times(surprise - self.strengths / self._prior_variance)
        # MacKay's update: the estimates' squares, over the number of strengths that the results determine.
        squares = self._field_variance * (strengths**2 / self._prior_variance).sum()
        determined = matchups.size - (doubt / self._prior_variance).sum()
        field_variance = (squares + _ASSUMED_BOTS * _ASSUMED_SPREAD**2) / (determined + _ASSUMED_BOTS)
        prior_variance = (_TAILS * field_variance + strengths**2 + doubt) / (_TAILS + 1)
        prior_variance, field_variance = (each.clip(max=_WIDEST_SPREAD**2) for each in (prior_variance, field_variance))
        dispersion = np.sqrt(self._dispersion * self._observed.of_field)  # a whole step would swing to and fro
        variances = np.concatenate([prior_variance, self._lead_variance, field_variance, dispersion])
        return np.concatenate([strengths, np.log(variances)])

    def covariance(self) -> Covariance:
        posterior, prior, observed = self._posterior, 1 / self._prior_variance, self._observed
        noise = observed.by_matchup * self._information / self._dispersion**2
        # The field's variance is an estimate too, and every strength moves with it.
        squared = posterior.sandwich(np.zeros_like(noise), prior).variances
        from_results = (1 - 2 * prior * posterior.variances + prior * squared).sum()
        moves = np.sqrt(2 / (from_results + 1)) * posterior.times(self.strengths * prior)
        return posterior.sandwich(noise, prior, observed.scale).plus(moves, self._matchups.linked_sets)
