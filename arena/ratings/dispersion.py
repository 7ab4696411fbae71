"""How much the results vary about the fit, which sets the width of the intervals.

The matches of a pair tend to split, since good cards change sides, so pairs usually vary less than independent matches.
"""

import numpy as np

from arena.ratings.matchups import Comparisons, Floats, Matchups

_PRIOR_INFORMATION = 2.5  # what five even pairs hold: the weight of the assumed dispersion against the observed one
_PRIOR_ROTATIONS = 5


class Dispersion:
    """How much the rotations vary, as a multiple of what independent matches would.

    Independent matches make 1, and rotations that always split evenly make 0.

    A few rotations say little, so each matchup borrows from the whole field; or from independence, as far as
    the ratings rest on that matchup alone. That keeps an interval from ever closing.
    """

    def __init__(self, matchups: Matchups, chance: Floats, information: Floats, leverage: Floats) -> None:
        observed = matchups.totals.squared_residuals(chance)
        expected = information * (1 - leverage / matchups.totals.observations)
        field = (observed.sum() + _PRIOR_INFORMATION) / (expected.sum() + _PRIOR_INFORMATION)
        assumed = leverage + (1 - leverage) * field
        self.by_matchup = (observed + _PRIOR_INFORMATION * assumed) / (expected + _PRIOR_INFORMATION)
        by_bot = np.ones(matchups.size)
        if matchups.comparisons and len(chance):
            by_bot = _shared_luck(matchups, matchups.comparisons, chance)
        self.scale = np.sqrt(by_bot)
        """Of each bot's surprises."""
        self.of_field = float(field * by_bot.mean())


def comparison_worth(side_count: float) -> float:
    """How much a comparison of two sides tells within a match of so many equal sides, as a share of a match of two."""
    return 3 / (side_count + 1)


def _shared_luck(matchups: Matchups, comparisons: Comparisons, chance: Floats) -> Floats:
    """How many times more each bot's rotations vary than they would if its comparisons in each were independent.

    A bot that has a good match beats several rivals at once.
    """
    size, rows = matchups.size, comparisons.matchups
    residuals = (comparisons.wins - comparisons.matches * chance[rows])[:, None] * matchups.weights[rows]
    is_free = matchups.weights[rows] != 0
    bots, residuals = matchups.seats[rows][is_free], residuals[is_free]
    keys = (comparisons.rotations[:, None] * size + matchups.seats[rows])[is_free]
    cells, cell = np.unique(keys, return_inverse=True)
    rotations = np.bincount(cells % size, minlength=size)
    together = np.bincount(cells % size, np.bincount(cell, residuals) ** 2, size)
    apart = np.bincount(bots, residuals**2, size)
    # The fit has used up one of each bot's rotations.
    evidence = np.where(apart > 1e-9, np.maximum(rotations - 1, 0), 0)
    observed = np.where(evidence > 0, rotations * together / np.maximum(apart, 1e-9), 0)
    assumed = 1 / comparison_worth(comparisons.matches.mean())
    field = (observed.sum() + _PRIOR_ROTATIONS * assumed) / (evidence.sum() + _PRIOR_ROTATIONS)
    # A few rotations leave this in doubt too, which widens the interval as Student's t would.
    doubt = 1 + 1 / np.maximum(rotations, 1)
    return np.asarray(doubt * (observed + _PRIOR_ROTATIONS * field) / (evidence + _PRIOR_ROTATIONS))
