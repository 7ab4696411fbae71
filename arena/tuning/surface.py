"""Where noisy trials say that the best values lie. The method is Rémi Coulom's CLOP, with plain least squares.

A parabola is fitted to the trials, and those that it shows to be clearly poor lose weight. That is repeated, so the
parabola need only hold near the top. No single trial decides anything, so a lucky one is not rewarded.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from arena.ratings.matchups import Floats, Ints

_PATIENCE = 3.0  # standard errors below the mean at which a trial's weight has fallen to 1/e
_MOST_FITS = 30
_WALK_STEPS = 200


class Trials(NamedTuple):
    positions: Floats
    """By trial and parameter: from -1 to 1."""
    results: Floats
    """Higher is better."""
    variances: Floats
    """Of each result, as far as its own matches show."""
    rivals: Ints
    """Results compare only among trials that have the same number here."""


class Surface:
    """A weight for each position, which is 1 wherever the trials cannot tell it from the best."""

    def __init__(self, trials: Trials) -> None:
        self._trials = trials
        self._parabolas: list[Floats] = []
        """Each gives a position the logarithm of a weight, and the lowest counts."""
        self._weights = np.ones(len(trials.results))
        while len(self._parabolas) < _MOST_FITS and trials.results.std() > 0:
            self._parabolas.append(self._fit())
            before, self._weights = self._weights.sum(), np.exp(self._log_weights(trials.positions))
            if self._weights.sum() > 0.99 * before:
                break

    def _fit(self) -> Floats:
        """Fit a parabola to the weighted trials, and scale it to give the logarithm of a position's weight."""
        trials, weights = self._trials, self._weights
        terms, levels = _terms(trials.positions)[:, 1:], np.eye(trials.rivals.max() + 1)[trials.rivals]
        design, noise = np.hstack([terms, levels]), max(trials.variances.mean(), 1e-3 * trials.results.var())
        # Early on there are more terms than trials. Two parameters are expected to interact less than each acts.
        size = trials.positions.shape[1]
        expected = trials.results.var() * np.where(np.arange(terms.shape[1]) < 2 * size, 1, 1 / size)
        penalties = np.concatenate([noise / expected, np.full(levels.shape[1], 1e-9)])
        gram = design.T @ (weights[:, None] * design)
        inverse = np.linalg.inv(gram + np.diag(penalties))
        coefficients = inverse @ design.T @ (weights * trials.results)
        squares = weights @ (trials.results - design @ coefficients) ** 2
        misfit = squares / max(weights.sum() - (inverse * gram).sum(), 1)
        error = np.sqrt(max(noise, misfit) / weights.sum())
        shape = coefficients[: terms.shape[1]]
        return np.asarray(np.r_[-np.average(terms @ shape, weights=weights), shape] / (_PATIENCE * error))

    def _log_weights(self, positions: Floats) -> Floats:
        terms = _terms(positions)
        return np.asarray((terms @ np.reshape(self._parabolas, (-1, terms.shape[1])).T).min(axis=1, initial=0))

    def best_of(self, positions: Floats) -> Floats:
        """The best guess: their mean, which luck moves less than the parabola's top, but leaning towards that top."""
        heights = _terms(positions) @ self._parabolas[-1] if self._parabolas else np.zeros(len(positions))
        return np.asarray(np.average(positions, axis=0, weights=np.exp(heights - heights.max())))

    def sample(self, count: int, random: np.random.Generator) -> Floats:
        """Positions that are drawn by their weight, each at the end of a random walk from a good trial."""
        positions = self._trials.positions[
            random.choice(len(self._weights), count, p=self._weights / self._weights.sum())
        ]
        levels = self._log_weights(positions)
        for step in range(_WALK_STEPS):
            moved, parameter = positions.copy(), step % positions.shape[1]
            moved[:, parameter] += random.normal(size=count) * 10 ** random.uniform(-1.5, 0, count)
            new_levels = self._log_weights(moved)
            is_taken = (np.abs(moved[:, parameter]) <= 1) & (np.log(random.random(count)) < new_levels - levels)
            positions[is_taken], levels[is_taken] = moved[is_taken], new_levels[is_taken]
        return positions


def _terms(positions: Floats) -> Floats:
    """One, each parameter, each one's square, and the product of each two."""
    one, other = np.triu_indices(positions.shape[1], 1)
    return np.hstack([np.ones((len(positions), 1)), positions, positions**2, positions[:, one] * positions[:, other]])
