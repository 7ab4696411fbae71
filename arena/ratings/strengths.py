"""The Bradley-Terry fit and its covariance. docs/ratings.md gives the reasons for the method."""

import numpy as np

from arena.ratings.comparable import groups, undetermined
from arena.ratings.field_prior import fit_under_field_prior
from arena.ratings.jeffreys_prior import fit_under_jeffreys_prior
from arena.ratings.matchups import Flags, Matchups
from arena.ratings.solving import Fit, chances, inverse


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
    strengths[cores], core_covariance = fit_core(inside)
    outside = matchups.part(~is_inside, ~cores, strengths)
    strengths[~cores], own_covariance = fit_under_jeffreys_prior(outside)

    # The rest also inherit the doubt about the bots that they were placed against.
    information = matchups.gram(~is_inside * matchups.totals.matches * chances(matchups.leads(strengths))[1])
    among_the_rest = np.ix_(~cores, ~cores)
    follows = np.eye(matchups.size)[:, cores]
    follows[~cores] = -inverse(information[among_the_rest], undetermined(outside)) @ information[np.ix_(~cores, cores)]
    covariance = follows @ core_covariance @ follows.T
    covariance[among_the_rest] += own_covariance
    return Fit(strengths, covariance)
