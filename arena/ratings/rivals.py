"""Correcting mean scores for the rivals that each bot happened to meet."""

from __future__ import annotations

from collections.abc import Callable, Container
from typing import TYPE_CHECKING

import numpy as np

from arena.ratings import inverse
from arena.ratings.design import Floats, Ints

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_RIDGE = 0.1  # rotations: it keeps the effect of a rival that hardly anyone met near that of the average one
_SAMPLES = 200


def against_the_field(
    ids: Ints, bots: Ints, rivals: Ints, residuals: Floats, field: Container[int]
) -> tuple[Floats, Floats]:
    """Least squares finds what each rival adds to a score. Returns the correction of each mean, and its variance.

    Each score has its bot's place in `ids`, a row of `rivals`, and its `residual` from that bot's mean.
    """
    everyone, played = np.union1d(ids, rivals), np.bincount(bots)
    size, rivals = len(everyone), everyone.searchsorted(rivals)
    totals = np.bincount(rivals.ravel(), residuals.repeat(rivals.shape[1]), size).astype(float)
    solve = _solve_whole if size <= inverse.MOST_DENSE else _solve_by_samples
    met, effects, errors = solve(bots, rivals, totals)
    noise = max(float(residuals @ residuals - effects @ totals), 0) / max(len(residuals) - len(ids) - size + 1, 1)

    # A bot should have met each of the field but itself equally often.
    columns, in_field = np.column_stack([effects, errors]), np.array([bot in field for bot in everyone.tolist()])
    itself = everyone.searchsorted(ids)[:, None]
    others, wanted = in_field.sum() - in_field[itself], in_field @ columns - in_field[itself] * columns[itself[:, 0]]
    missing = (wanted * rivals.shape[1] / np.maximum(others, 1) - met @ columns / played[:, None]) * (others > 0)
    return missing[:, 0], noise * (missing[:, 1:] ** 2).sum(axis=1)


def _solve_whole(bots: Ints, rivals: Ints, totals: Floats) -> tuple[Floats, Floats, Floats]:
    """How often each bot met each rival, the rivals' effects, and a square root of their covariance."""
    size, played = len(totals), np.bincount(bots)
    met = np.bincount((bots[:, None] * size + rivals).ravel(), minlength=len(played) * size).reshape(-1, size)
    together = np.bincount((rivals[:, :, None] * size + rivals[:, None, :]).ravel(), minlength=size**2)
    information = together.reshape(size, size) - met.T @ (met / played[:, None]) + _RIDGE * np.eye(size)
    errors = np.linalg.inv(np.linalg.cholesky(information)).T
    return met.astype(float), errors @ (errors.T @ totals), errors


def _solve_by_samples(bots: Ints, rivals: Ints, totals: Floats) -> tuple[csr_array, Floats, Floats]:
    """The same for a large field, where the errors are those of some fits to pure noise, from a fixed seed.

    The effects are exact. The intervals differ by up to 5% after eight rounds of a Swiss, and by 15% after two.
    Rivals that sit together pull their effects in opposite directions, which the Elo's sparse inverse cannot follow.
    """
    from scipy.sparse import csr_array  # slow to import

    size, rows, played = len(totals), np.arange(len(bots)), np.bincount(bots)[:, None]
    sat = csr_array((np.ones(rivals.size), (rivals.ravel(), rows.repeat(rivals.shape[1]))), (size, len(rows)))
    met = csr_array((np.ones(len(rows)), (bots, rows))) @ sat.T
    together, random = sat @ sat.T, np.random.default_rng(0)
    noise = np.sqrt(_RIDGE) * random.standard_normal((size, _SAMPLES))
    for sample in noise.T:
        scores = random.standard_normal(len(rows))
        sample += sat @ scores - met.T @ (np.bincount(bots, scores) / played[:, 0])

    def information_times(columns: Floats) -> Floats:
        return np.asarray(together @ columns - met.T @ (met @ columns / played) + _RIDGE * columns)

    scale = 1 / (together.diagonal()[:, None] + _RIDGE)
    effects = _conjugate_gradients(information_times, scale, totals[:, None], 1e-8)[:, 0]
    return met, effects, _conjugate_gradients(information_times, scale, noise, 1e-3) / np.sqrt(_SAMPLES)


def _conjugate_gradients(times: Callable[[Floats], Floats], scale: Floats, goals: Floats, tolerance: float) -> Floats:
    """For all the columns of `goals` at once, which SciPy's cannot do."""
    solution, left, direction = np.zeros_like(goals), goals.copy(), scale * goals
    squares = first = np.einsum("ij,ij->j", left, direction)
    while (squares > tolerance**2 * first).any():
        change = times(direction)
        length = squares / np.einsum("ij,ij->j", direction, change)
        solution += length * direction
        left -= length * change
        scaled = scale * left
        before, squares = squares, np.einsum("ij,ij->j", left, scaled)
        direction = scaled + squares / before * direction
    return solution
