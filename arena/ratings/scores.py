"""Mean scores with 95% intervals, for games that are ranked by a bot's own score."""

from __future__ import annotations

from collections.abc import Container
from math import comb
from typing import NamedTuple

import numpy as np

from arena.ratings.design import Flags, Floats, Ints
from arena.ratings.elo import Z_95
from arena.ratings.rivals import against_the_field


class Score(NamedTuple):
    """The mean for one match."""

    mean: float
    low: float
    high: float


class Tables(NamedTuple):
    """By rotation and team."""

    bots: Ints
    scores: Floats
    """The mean over the rotation's matches."""
    counts: Flags
    """Whether that score counts."""


def surprise_of(
    tables: Tables,
    forfeits: Flags,
    max_lead: float | None,
    *,
    can_repeat: bool = False,
    is_adaptive: bool = False,
) -> float:
    """How far from its mean a rotation that has not come yet may be, for `mean_scores`.

    It is the most that `max_lead` allows. Without one, or without chance, it is the largest deviation seen at one
    table. Where results choose the tables, or no table was played twice, it is half the range of the scores.

    `forfeits` marks the scores that hold one. `can_repeat` is for play without chance, and `is_adaptive` for results
    that chose who met whom.
    """
    sides = tables.bots.shape[1]
    is_adaptive = is_adaptive and sides > 1
    # Without chance there is no rare deal to wait for, and bots that always play alike have exact scores.
    may_be_exact = can_repeat and not is_adaptive
    if max_lead and not may_be_exact:
        return float(max_lead / sides)
    # A forfeit's score is no surprise for the bots that never forfeit.
    played_out = tables.counts & ~forfeits
    if played_out.any():
        tables = tables._replace(counts=played_out)
    seen = None if is_adaptive else _largest_deviation(tables)
    if seen or (may_be_exact and seen is not None):
        return seen
    return float(np.ptp(tables.scores[tables.counts])) / 2


def _largest_deviation(tables: Tables) -> float | None:
    """The furthest that a bot's score was from its mean at that table. None if no table was played twice."""
    numbers = _table_numbers(tables)
    if numbers.max() + 1 == len(numbers):
        return None
    rows, teams = np.nonzero(tables.counts)
    sitting = np.unique(numbers[rows] * (tables.bots.max() + 1) + tables.bots[rows, teams], return_inverse=True)[1]
    scores = tables.scores[rows, teams]
    return float(np.abs(scores - (np.bincount(sitting, scores) / np.bincount(sitting))[sitting]).max())


def _table_numbers(tables: Tables) -> Ints:
    return np.asarray(np.unique(np.sort(tables.bots, axis=1), axis=0, return_inverse=True)[1].ravel())


def mean_scores(tables: Tables, surprise: float, field: Container[int] | None = None) -> dict[int, Score]:
    """Each bot's mean. A rotation is one observation, and one more is assumed that is `surprise` away from it.

    Big stakes are rare and may not have come yet, so without that the first intervals would be too narrow.

    If results chose who met whom, give the `field`. Each mean is then corrected to what the bot would score against
    all of those bots equally.
    """
    rows, teams = np.nonzero(tables.counts)
    if not len(rows):
        return {}
    ids, bots = np.unique(tables.bots[rows, teams], return_inverse=True)
    scores, played = tables.scores[rows, teams], np.bincount(bots)
    means = np.bincount(bots, scores) / played
    variance = (_squares(tables, rows, bots, scores - means[bots]) + surprise**2) / played**2
    if field is not None and tables.bots.shape[1] > 1:
        rivals = tables.bots[rows][np.arange(tables.bots.shape[1]) != teams[:, None]].reshape(len(rows), -1)
        shift, more_variance = against_the_field(ids, bots, rivals, scores - means[bots], field)
        means, variance = (means + shift).clip(scores.min(), scores.max()), variance + more_variance
    reach = (Z_95 * np.sqrt(variance)).round(9)
    return dict(
        zip(ids.tolist(), map(Score, *(each.tolist() for each in (means, means - reach, means + reach))), strict=True)
    )


def _squares(tables: Tables, rows: Ints, bots: Ints, residuals: Floats) -> Floats:
    """The variance of each bot's total.

    Where every table is played, a score that differs from table to table is no chance, and only the variation at
    each counts. Where the tables are a sample, so is that difference.
    """
    size, sides = int(bots.max()) + 1, tables.bots.shape[1]
    table_of = _table_numbers(tables)
    # Copies of a bot in one rotation make one observation.
    cells, cell = np.unique(rows * size + bots, return_inverse=True)
    sums, owners = np.bincount(cell, residuals), cells % size
    sittings, sitting = np.unique(table_of[cells // size] * size + owners, return_inverse=True)
    rotations, totals = np.bincount(sitting), np.bincount(sitting, sums)
    observations, tables_played = np.bincount(owners), np.bincount(sittings % size)

    within = np.bincount(owners, (sums - (totals / rotations)[sitting]) ** 2)
    within *= observations / np.maximum(observations - tables_played, 1)
    between = np.bincount(sittings % size, totals**2) * tables_played / np.maximum(tables_played - 1, 1)
    is_sample = sides > 2 and table_of.max() + 1 < comb(size, sides)
    return np.asarray(np.where(is_sample | (observations < 2 * tables_played), np.maximum(within, between), within))
