"""Mean scores with 95% intervals, for games that are ranked by a bot's own score."""

from __future__ import annotations

from collections.abc import Container
from math import comb
from typing import NamedTuple

import numpy as np

from arena.ratings.design import Design, Flags, Floats, Ints
from arena.ratings.elo import Z_95
from arena.ratings.inverse import invert
from arena.ratings.solving import settle

_RIDGE = 0.1  # rotations: it keeps the effect of a rival that hardly anyone met near that of the average one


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
    """Each bot's. A rotation is one observation, and one more is assumed that is `surprise` away from the mean.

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
        shift, more_variance = _against_the_field(ids, bots, rivals, scores - means[bots], field)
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


def _against_the_field(
    ids: Ints, bots: Ints, rivals: Ints, residuals: Floats, field: Container[int]
) -> tuple[Floats, Floats]:
    """Least squares finds what each rival adds to a score. Returns the correction of each mean, and its variance."""
    everyone, played = np.union1d(ids, rivals), np.bincount(bots)
    own, size = np.arange(len(ids)), len(ids) + len(everyone)
    # The unknowns are each bot's own level, and then each one's effect as a rival.
    seats = np.column_stack([bots, len(ids) + everyone.searchsorted(rivals)])
    rows, counts = np.unique(seats, axis=0, return_counts=True)
    design, ridge = Design(size, rows, np.ones(rows.shape)), np.where(np.arange(size) < len(ids), 0.0, _RIDGE)
    inverse = invert(design, counts.astype(float), ridge)

    def solved(totals: Floats) -> Floats:
        def step_from(point: Floats) -> Floats:
            return inverse.times(totals / scale - design.by_bot(counts * design.times(point)) - ridge * point)

        scale = np.abs(inverse.times(totals)).max() or 1
        return scale * settle(design, step_from, lambda step: np.abs(step).max(), np.zeros(size), mixes=True)

    totals = np.bincount(seats.ravel(), residuals.repeat(seats.shape[1]), size).astype(float)
    effects = solved(totals)
    noise = max(float(residuals @ residuals - effects @ totals), 0) / max(len(residuals) - size + 1, 1)

    # A bot's corrected mean is its level, and a `share` of the effect of each of the field but itself.
    in_field = np.array([False] * len(ids) + [bot in field for bot in everyone.tolist()], float)
    itself = len(ids) + everyone.searchsorted(ids)
    less, with_field = in_field[itself], solved(in_field)
    others = in_field.sum() - less
    share = rivals.shape[1] / np.maximum(others, 1)
    shift = effects[own] + share * (in_field @ effects - less * effects[itself])
    variance = (
        inverse.variances[own]
        + 2 * share * (with_field[own] - less * inverse.at(own, itself))
        + share**2 * (in_field @ with_field + less * (inverse.variances[itself] - 2 * with_field[itself]))
    )
    return shift * (others > 0), noise * (variance - 1 / played).clip(0) * (others > 0)
