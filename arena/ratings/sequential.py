"""A test of A against B that may be looked at after every rotation.

Each claim has a gambler who bets on it rotation by rotation, at odds that are fair if it is just false. Such a
gambler's wealth is a likelihood ratio, and by Ville's inequality it ever grows 25-fold with a chance of at
most 4%, however the matches of a rotation are correlated. That needs independent rotations and nothing else, so it
holds for any cap on a duel's length. This is a sequential probability ratio test in its betting form.
"""

from __future__ import annotations

import math
from typing import Literal

import numpy as np

from arena.ratings.elo import ELO_PER_LOGIT, Z_95_AFTER_STOPPING, rate
from arena.ratings.matchups import Outcomes

Verdict = Literal["stronger", "weaker", "equal"]

_ERROR_RATE = 0.04  # the bound is nearly reached, so this keeps the rate that anyone measures below the promised 5%
_BOLD_STAKES = (0.25, 0.5, 0.9)  # these end a lopsided duel early
_PURSES = (0.7, 0.1, 0.1, 0.1)  # the first is for the stake that suits a difference as large as the margin
_PILOT, _LONGEST_PILOT = 20, 100  # rotations


class _Claim:
    """That the mean of a result between -1 and 1 is above `floor`."""

    def __init__(self, floor: float, error_rate: float) -> None:
        self.proven = False
        self._floor = floor
        self._goal = 1 / error_rate
        self._purses = list(_PURSES)

    def bet(self, result: float, stake: float) -> None:
        if not self.proven:
            gain = result - self._floor
            purses = self._purses
            for purse, share in enumerate((stake, *_BOLD_STAKES)):
                purses[purse] *= 1 + share * gain
            self.proven = sum(purses) >= self._goal


class _Bets:
    """The four claims about results between -1 and 1, whose mean is `edge` at the margin."""

    def __init__(self, edge: float) -> None:
        self.verdict: Verdict | None = None
        self._edge = edge
        self._results = 0
        self._squares = 0.0
        self._better, self._worse = _Claim(0, _ERROR_RATE / 2), _Claim(0, _ERROR_RATE / 2)
        self._not_far_worse, self._not_far_better = _Claim(-edge, _ERROR_RATE), _Claim(-edge, _ERROR_RATE)

    def add(self, result: float, *, size_of_first: float = 1.0) -> None:
        """`size_of_first` is how large the results are taken to be before any is seen."""
        if self.verdict:
            return
        stake = min(self._edge * (self._results + 2) / (self._squares + size_of_first**2), _BOLD_STAKES[-1])
        self._results += 1
        self._squares += result**2
        self._better.bet(result, stake)
        self._not_far_worse.bet(result, stake)
        self._worse.bet(-result, stake)
        self._not_far_better.bet(-result, stake)
        # Every verdict that denies a lead of the margin needs the same claim, so they share one error rate.
        if self._better.proven and self._not_far_worse.proven:
            self.verdict = "stronger"
        elif self._worse.proven and self._not_far_better.proven:
            self.verdict = "weaker"
        elif self._not_far_worse.proven and self._not_far_better.proven:
            self.verdict = "equal"


def _edge_of(margin: float) -> float:
    """The mean of a result that is 1 for a win and -1 for a loss, at a lead of `margin` Elo."""
    if not 0 < margin < math.inf:
        raise ValueError(f"the margin must be a positive number of Elo, not {margin}")
    return math.tanh(margin / ELO_PER_LOGIT / 2)


class SequentialTest:
    """Is A stronger than B, weaker, or within `margin` Elo of it?

    >>> test = SequentialTest()
    >>> while test.verdict is None:
    ...     test.add(2)
    >>> test.verdict, test.rotations
    ('stronger', 10)
    """

    def __init__(self, margin: float = 20.0) -> None:
        self.margin = margin
        self._bets = _Bets(_edge_of(margin))
        self._wins: list[float] = []
        self.share = 0.5
        """Of the wins so far, A's."""

    @property
    def verdict(self) -> Verdict | None:
        return self._bets.verdict

    @property
    def rotations(self) -> int:
        return len(self._wins)

    def add(self, wins: float) -> None:
        """Count a rotation in which A won from 0 to 2 out of 2, with a draw as half."""
        self._bets.add(wins - 1)
        self._wins.append(wins)
        self.share += (wins / 2 - self.share) / len(self._wins)

    def estimate(self) -> tuple[float, float | None, float | None]:
        """A's Elo less B's and its 95% interval, with None for a side that the results leave open."""
        if not self._wins:
            return 0.0, None, None
        seats, matches = np.tile([0, 1, 0, 1], (self.rotations, 1)), np.full(self.rotations, 2)
        rating = rate(Outcomes(seats, matches, np.array(self._wins, float)), (1, 0.0), "stopped")[0]
        return rating.elo, rating.low, rating.high


class ScoreTest:
    """Does A score more than B, less, or the same within a margin?

    The first rotations only set the scale. The margin in points is then the same share of their typical lead as
    `margin` Elo is of a whole win. A lead counts up to `max_lead`, or without one, up to four times their largest.
    """

    def __init__(self, margin: float, max_lead: float | None) -> None:
        self._edge, self._bound = _edge_of(margin), max_lead
        self._bets: _Bets | None = None
        self._typical = 0.0
        self._leads: list[float] = []
        self.margin_in_points: float | None = None

    @property
    def verdict(self) -> Verdict | None:
        return self._bets.verdict if self._bets else None

    @property
    def rotations(self) -> int:
        return len(self._leads)

    def add(self, lead: float) -> None:
        """Count a rotation in which A scored this much more than B in a match."""
        self._leads.append(lead)
        if self._bets and self._bound:
            self._bets.add(min(max(lead / self._bound, -1), 1), size_of_first=self._typical / self._bound)
        elif len(self._leads) >= _PILOT and (any(self._leads) or len(self._leads) >= _LONGEST_PILOT):
            self._bound = self._bound or 4 * max(map(abs, self._leads)) or 1
            # A rotation is the mean of two matches or more, so one match's lead is at least this large.
            self._typical = min(math.sqrt(2 * np.mean(np.square(self._leads))) or self._bound, self._bound)
            self.margin_in_points = self._edge * self._typical
            self._bets = _Bets(self.margin_in_points / self._bound)

    def estimate(self) -> tuple[float, float, float]:
        """A's mean lead and its 95% interval. One more lead as large as the largest is assumed."""
        leads = np.array(self._leads)
        unseen = np.abs(leads).max()
        reach = Z_95_AFTER_STOPPING * math.sqrt(((leads - leads.mean()) ** 2).sum() + unseen**2) / len(leads)
        return float(leads.mean()), float(leads.mean() - reach), float(leads.mean() + reach)
