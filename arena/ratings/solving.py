"""The numerical steps that both priors' fits share."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from arena.ratings.covariance import Covariance
from arena.ratings.design import Design, Floats
from arena.ratings.inverse import is_dense

_TOLERANCE = 1e-7
_SPARSE_TOLERANCE = 1e-4  # 0.02 Elo, which is finer than a sparse inverse is right
_MAX_STEPS = 500
_MAX_SPARSE_STEPS = 120
_LONGEST_STEP = 2.0
_SHORT_STEP = 0.5
_STEPS_MIXED = 6
_SETBACK = 3
"""A step that is so many times as long as the last starts the mixing afresh."""


class Fit(NamedTuple):
    """In log-odds."""

    strengths: Floats
    covariance: Covariance


def settle(
    design: Design,
    step_from: Callable[[Floats], Floats],
    length_of: Callable[[Floats], float],
    point: Floats,
    *,
    mixes: bool,
) -> Floats:
    """Take steps until they vanish, or else return the point whose step was shortest.

    A step takes the prior as fixed, though it moves with the strengths, so plain steps close in only slowly. `mixes`
    asks for Anderson's method: of the recent points and their steps, follow the mixture whose step is shortest.
    """
    recent: deque[tuple[Floats, Floats]] = deque(maxlen=_STEPS_MIXED if mixes else 1)
    last_length = shortest = np.inf
    best = point
    tolerance, most_steps = (_TOLERANCE, _MAX_STEPS) if is_dense(design) else (_SPARSE_TOLERANCE, _MAX_SPARSE_STEPS)
    for _ in range(most_steps):
        step = step_from(point)
        length = length_of(step)
        if length < shortest:
            best, shortest = point, length
        if length < tolerance:
            break
        if length > min(_SETBACK * last_length, _LONGEST_STEP):
            recent.clear()
        last_length = length
        recent.append((point, step * min(1.0, _LONGEST_STEP / length)))
        point = point + recent[-1][1]
        if len(recent) > 1:
            points, steps = (np.array(each) for each in zip(*recent, strict=True))
            shares = np.linalg.lstsq(np.diff(steps, axis=0).T, steps[-1], rcond=1e-10)[0]
            correction = shares @ np.diff(points + steps, axis=0)
            if correction @ step > step @ step:  # it would go backwards, to a point that the steps lead away from
                correction = -correction
            # Far from the recent points, they foretell nothing.
            point = point - correction * _SHORT_STEP / max(np.abs(correction).max(), _SHORT_STEP)
    return best


def chances(leads: Floats) -> tuple[Floats, Floats]:
    """The chance of a win at each lead, and the variance of one match."""
    surprise_win, surprise_loss = np.logaddexp(0, -leads), np.logaddexp(0, leads)
    return np.exp(-surprise_win), np.exp(-surprise_win - surprise_loss)
