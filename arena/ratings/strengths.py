"""The Bradley-Terry fit and its covariance: the strengths that best explain all the matches, in whatever order.

A group's *core* is the largest set of its bots that have all taken matches from each other. It is fitted first, and the
rest are then placed against it, so that a bot that wins or loses everything changes nobody else's figures.

A match of more than two sides is split into its comparisons of two. The matches of a rotation share their chance, so a
rotation is one observation in the covariance, which is a sandwich estimate: see `dispersion`.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from arena.ratings.comparable import groups
from arena.ratings.covariance import Covariance, Shared
from arena.ratings.design import Flags, Floats
from arena.ratings.field_prior import fit_under_field_prior
from arena.ratings.inverse import invert
from arena.ratings.jeffreys_prior import fit_under_jeffreys_prior
from arena.ratings.matchups import Matchups
from arena.ratings.solving import Fit, chances

_MOST_WORKED_OUT = 50
"""Of the bots outside the core, so many get their variance by a product each. The others get an upper limit."""
_NEGLIGIBLE = 0.02


def fit(matchups: Matchups, cores: Flags, *, is_adaptive: bool) -> Fit:
    """Fit the bots in the `cores` on their own matches, and then place the rest, so that a sweep moves nobody else.

    `is_adaptive` says that who met whom depended on earlier results.
    """
    fit_core = fit_under_field_prior if is_adaptive else fit_under_jeffreys_prior
    if cores.all():
        return fit_core(matchups)
    strengths = np.zeros(matchups.size)
    is_inside = cores[matchups.seats].min(axis=1)
    inside = matchups.part(is_inside, cores, strengths)
    if len(groups(inside)) > len(groups(matchups)):  # mixed partners may need every table to be told apart
        return fit_core(matchups)
    strengths[cores], of_core = fit_core(inside)
    outside = matchups.part(~is_inside, ~cores, strengths)
    strengths[~cores], of_rest = fit_under_jeffreys_prior(outside)
    following = _Following(outside, matchups.part(~is_inside, cores, strengths), cores, strengths[~cores])
    return Fit(strengths, following.covariance(of_core, of_rest))


class _Following:
    """How the rest move with the core, whose doubt they inherit.

    `outside` and `rivals` are the same matchups, as rows of the rest's strengths and of the core's.
    """

    def __init__(self, outside: Matchups, rivals: Matchups, cores: Flags, strengths: Floats) -> None:
        self._outside, self._rivals, self._cores = outside, rivals, cores
        self._information = outside.totals.matches * chances(outside.leads(strengths))[1]
        self._inverse = invert(outside, self._information)

    def covariance(self, of_core: Covariance, of_rest: Covariance) -> Covariance:
        cores, rest = self._cores, ~self._cores
        one_set = np.zeros(len(cores), np.int64)
        shared = [Shared(self._everyone(left), self._everyone(right), one_set) for left, right, _ in of_core.shared]
        # In a large field `shared` lacks some of the core's doubt. A bot inherits at most the mean of its rivals'.
        at_most = self._everyone(np.sqrt(of_core.unshared().clip(0))[:, None])[:, 0] ** 2 * rest
        variances = at_most + sum(np.einsum("ij,ij->i", left, right) for left, right, _ in shared)
        variances[cores] = of_core.variances
        variances[rest] += of_rest.variances
        shared += [Shared._make(_spread_over(rest, each) for each in part) for part in of_rest.shared]

        def times(vector: Floats) -> Floats:
            leads = self._outside.times(self._inverse.times(vector[rest]))
            through_core = of_core.times(vector[cores] - self._rivals.by_bot(self._information * leads))
            return np.asarray(
                self._everyone(through_core[:, None])[:, 0] + _spread_over(rest, of_rest.times(vector[rest]))
            )

        for bot in np.argsort(-at_most / variances.clip(1e-12), kind="stable")[:_MOST_WORKED_OUT]:
            if at_most[bot] > _NEGLIGIBLE * variances[bot]:
                variances[bot] = times((np.arange(len(cores)) == bot).astype(float))[bot]
        return Covariance(variances, shared, times)

    def _everyone(self, moves: Floats) -> Floats:
        """How every bot moves, from some moves of the core, one in each column."""
        pulls = [self._outside.by_bot(self._information * self._rivals.times(move)) for move in moves.T]
        everyone = _spread_over(self._cores, moves)
        everyone[~self._cores] = -self._inverse.times(np.array(pulls).T)
        return everyone


def _spread_over(chosen: Flags, rows: NDArray[Any]) -> NDArray[Any]:
    """The rows of the chosen bots, with zeros for the others."""
    whole = np.zeros((len(chosen), *rows.shape[1:]), rows.dtype)
    whole[chosen] = rows
    return whole
