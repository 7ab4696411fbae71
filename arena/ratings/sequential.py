"""A test of A against B that may be looked at after every mirrored pair.

Each claim has a gambler who bets on it pair by pair, at odds that are fair if it is just false. Such a
gambler's wealth is a likelihood ratio, and by Ville's inequality it ever grows 25-fold with a chance of at
most 4%, however the two halves of a pair are correlated.
"""

from __future__ import annotations

import math
from collections import Counter
from typing import Literal

import numpy as np

from arena.ratings.elo import ELO_PER_LOGIT, rate
from arena.ratings.matchups import Outcomes

Verdict = Literal["stronger", "weaker", "equal"]

_ERROR_RATE = 0.04  # the bound is nearly reached, so this keeps the rate that anyone measures below the promised 5%
_BOLD_STAKES = (0.25, 0.5, 0.9)  # these end a lopsided duel early
_PURSES = (0.7, 0.1, 0.1, 0.1)  # the first is for the stake that suits a difference as large as the margin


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


class SequentialTest:
    """Is A stronger than B, weaker, or within `margin` Elo of it?

    >>> test = SequentialTest()
    >>> while test.verdict is None:
    ...     test.add(2)
    >>> test.verdict, test.pairs
    ('stronger', 10)
    """

    def __init__(self, margin: float = 20.0) -> None:
        if not 0 < margin < math.inf:
            raise ValueError(f"the margin must be a positive number of Elo, not {margin}")
        self.margin = margin
        self.pairs = 0
        self.verdict: Verdict | None = None
        self._pairs_by_wins: Counter[float] = Counter()
        self._edge = math.tanh(margin / ELO_PER_LOGIT / 2)  # the mean of wins - 1 at the margin
        self._better, self._worse = _Claim(0, _ERROR_RATE / 2), _Claim(0, _ERROR_RATE / 2)
        self._not_far_worse, self._not_far_better = _Claim(-self._edge, _ERROR_RATE), _Claim(-self._edge, _ERROR_RATE)

    def add(self, wins: float) -> None:
        """Count a pair in which A won from 0 to 2 matches, with a draw as half."""
        if self.verdict is None:
            self._bet(wins - 1)
        self._pairs_by_wins[wins] += 1
        self.pairs += 1

    def _bet(self, result: float) -> None:
        squares = sum((wins - 1) ** 2 * pairs for wins, pairs in self._pairs_by_wins.items())  # of earlier pairs only
        stake = min(self._edge * (self.pairs + 2) / (squares + 1), _BOLD_STAKES[-1])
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

    def estimate(self) -> tuple[float, float | None, float | None]:
        """A's Elo less B's and its 95% interval, with None for a side that the results leave open."""
        if not self.pairs:
            return 0.0, None, None
        wins = np.array(sorted(self._pairs_by_wins.elements()), float)
        outcomes = Outcomes(np.tile([0, 1, 0, 1], (self.pairs, 1)), np.full(self.pairs, 2), wins)
        rating = rate(outcomes, (1, 0.0), "stopped")[0]
        return rating.elo, rating.low, rating.high
