"""The Bradley-Terry fit, in log-odds, and its covariance. docs/ratings.md gives the reasons for the method."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

_SEAT_WEIGHTS = np.array([0.5, -0.5, 0.5, -0.5])  # a side's strength is the mean of its two seats
_TOLERANCE = 1e-7
_MAX_STEPS = 500
_LONGEST_STEP = 2.0
_SHORT_STEP = 0.5
_STEPS_MIXED = 6
_SMALL_FIELD = 100  # its steps are cheap, and where sweeps leave two maxima, plain steps always find the same one
_PRIOR_INFORMATION = 2.5  # what five even pairs hold: the weight of the assumed spread against the observed one


class Outcomes(NamedTuple):
    """Independent observations, one per row: a mirrored pair."""

    seats: Ints
    """Four bot numbers. Columns 0 and 2 are one side, and 1 and 3 the other."""
    matches: Ints
    wins: Floats | Ints
    """Matches won by columns 0 and 2, with a draw as half."""
    times: Ints | None = None
    """How many pairs each row stands for, if not one."""


class Matchups:
    """Outcomes summed over each distinct matchup of two sides, with the bots that played numbered from 0."""

    def __init__(self, outcomes: Outcomes) -> None:
        size = int(outcomes.seats.max()) + 1
        first, second = (
            np.minimum(one, other) * size + np.maximum(one, other)
            for one, other in (outcomes.seats.T[0::2], outcomes.seats.T[1::2])
        )
        wins = np.where(first <= second, outcomes.wins, outcomes.matches - outcomes.wins)
        keys, matchup = np.unique(np.minimum(first, second) * size**2 + np.maximum(first, second), return_inverse=True)
        seat0, seat2, seat1, seat3 = np.unravel_index(keys, (size,) * 4)
        self.bots, seats = np.unique(np.stack([seat0, seat1, seat2, seat3], axis=1), return_inverse=True)
        self.seats = seats.reshape(-1, 4)
        self.size = len(self.bots)
        times, matches = np.ones(len(wins)) if outcomes.times is None else outcomes.times, outcomes.matches
        self.observations, self.matches, self.wins, *self._moments = (
            np.bincount(matchup, times * part) for part in (1, matches, wins, wins**2, wins * matches, matches**2)
        )
        self._cells = (self.seats[:, :, None] * self.size + self.seats[:, None, :]).reshape(-1, 16)
        self._cell_weights = np.outer(_SEAT_WEIGHTS, _SEAT_WEIGHTS).ravel()

    def chances(self, strengths: Floats) -> tuple[Floats, Floats]:
        """Each matchup's chance of a win for its first side, and the variance of one match."""
        lead = strengths[self.seats] @ _SEAT_WEIGHTS
        surprise_win, surprise_loss = np.logaddexp(0, -lead), np.logaddexp(0, lead)
        return np.exp(-surprise_win), np.exp(-surprise_win - surprise_loss)

    def by_bot(self, values: Floats) -> Floats:
        """X'v, where X is the design matrix, with a row per matchup."""
        return np.bincount(self.seats.ravel(), np.outer(values, _SEAT_WEIGHTS).ravel(), self.size).astype(float)

    def gram(self, weights: Floats) -> Floats:
        """X'WX."""
        cells = np.bincount(self._cells.ravel(), np.outer(weights, self._cell_weights).ravel(), self.size**2)
        return cells.reshape(self.size, self.size).astype(float, copy=False)

    def spread(self, covariance: Floats) -> Floats:
        """The diagonal of XCX'."""
        return np.asarray(covariance.ravel()[self._cells] @ self._cell_weights)

    def squared_residuals(self, chance: Floats) -> Floats:
        wins_squared, product, matches_squared = self._moments
        return np.maximum(wins_squared - 2 * chance * product + chance**2 * matches_squared, 0.0)


class Fit(NamedTuple):
    strengths: Floats
    covariance: Floats
    undetermined: Floats
    """The projection onto the changes of strength that no result could reveal, such as raising everyone."""


def fit(matchups: Matchups) -> Fit:
    """Maximise the likelihood under Jeffreys' prior (Firth's method), which is finite after a perfect score."""
    undetermined = _undetermined(matchups)

    def inverse(weights: Floats) -> Floats:
        return np.asarray(np.linalg.inv(matchups.gram(weights) + undetermined) - undetermined)

    strengths = np.zeros(matchups.size)
    recent: deque[tuple[Floats, Floats]] = deque(maxlen=_STEPS_MIXED if matchups.size > _SMALL_FIELD else 1)
    last_length = np.inf
    for _ in range(_MAX_STEPS):
        chance, variance = matchups.chances(strengths)
        information = matchups.matches * variance
        # The prior acts as drawn matches: each matchup gets its leverage, and they add up to one per free rating.
        leverage = information * matchups.spread(inverse(information))
        slope = matchups.by_bot(matchups.wins + leverage / 2 - (matchups.matches + leverage) * chance)
        step = np.linalg.solve(matchups.gram(information + leverage * variance) + undetermined, slope)
        length = np.abs(step[matchups.seats] @ _SEAT_WEIGHTS).max()
        if length < _TOLERANCE:
            break
        if length > min(last_length, _SHORT_STEP):
            recent.clear()
        last_length = length
        recent.append((strengths, step * min(1.0, _LONGEST_STEP / length)))
        strengths = _mixed(recent)
    bread = inverse(information + leverage * variance)
    dispersion = _dispersion(matchups, chance, information, leverage)
    meat = matchups.gram(dispersion * (information + leverage * variance))
    return Fit(strengths, bread @ meat @ bread, undetermined)


def _undetermined(matchups: Matchups) -> Floats:
    first, second, first_partner, second_partner = matchups.seats.T
    if (first != first_partner).any() or (second != second_partner).any():
        values, vectors = np.linalg.eigh(matchups.gram(np.ones(len(matchups.matches))))
        hidden = vectors[:, values <= 1e-11 * max(values[-1], 1)]
        return np.asarray(hidden @ hidden.T)
    # Without mixed partners it is the mean over each set of linked bots, which is far quicker to find.
    lowest = np.arange(matchups.size)
    while (lowest[first] != lowest[second]).any():
        for bots, rivals in ((first, second), (second, first)):
            np.minimum.at(lowest, bots, lowest[rivals])
        lowest = lowest[lowest]
    linked = lowest[:, None] == lowest
    return np.asarray(linked / linked.sum(axis=1))


def _mixed(recent: Sequence[tuple[Floats, Floats]]) -> Floats:
    """Anderson's method: of the recent points and their steps, follow the mixture whose step is shortest.

    A step takes the prior as fixed, though it moves with the strengths, so plain steps close in only slowly.
    """
    points, steps = (np.array(each) for each in zip(*recent, strict=True))
    shares = np.linalg.lstsq(np.diff(steps, axis=0).T, steps[-1], rcond=1e-10)[0]
    correction = shares @ np.diff(points + steps, axis=0)
    is_safe = np.abs(correction).max() < _SHORT_STEP  # far from the recent points, they foretell nothing
    return np.asarray(points[-1] + steps[-1] - is_safe * correction)


def _dispersion(matchups: Matchups, chance: Floats, information: Floats, leverage: Floats) -> Floats:
    """How much each matchup's pairs vary, where two independent matches make 1 and pairs that always split make 0.

    A few pairs say little, so each matchup borrows from the whole field; or from independence, as far as
    the ratings rest on that matchup alone. That keeps an interval from ever closing.
    """
    observed = matchups.squared_residuals(chance)
    expected = information * (1 - leverage / matchups.observations)
    field = (observed.sum() + _PRIOR_INFORMATION) / (expected.sum() + _PRIOR_INFORMATION)
    assumed = leverage + (1 - leverage) * field
    dispersion: Floats = (observed + _PRIOR_INFORMATION * assumed) / (expected + _PRIOR_INFORMATION)
    return dispersion
