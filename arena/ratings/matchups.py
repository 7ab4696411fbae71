"""Results as the fit takes them: summed over each two sides that met, as the rows of a design."""

from __future__ import annotations

from typing import NamedTuple, Self

import numpy as np

from arena.ratings.design import Design
from arena.ratings.design import Flags as Flags
from arena.ratings.design import Floats as Floats
from arena.ratings.design import Ints as Ints


class Outcomes(NamedTuple):
    """A row for each two teams that met in a rotation. Different rotations are independent."""

    seats: Ints
    """Four bot numbers. Columns 0 and 2 are one side, and 1 and 3 the other."""
    matches: Ints
    wins: Floats | Ints
    """Matches won by columns 0 and 2, with a draw as half."""
    rotations: Ints | None = None
    """Each row's rotation, if a rotation has several rows, as it does with more than two sides."""


class Comparisons(NamedTuple):
    """The rows of `Outcomes`, where some share a rotation."""

    matchups: Ints
    rotations: Ints
    matches: Ints
    wins: Floats


class Totals(NamedTuple):
    """Sums over each matchup's observations. The last three tell how much those vary."""

    observations: Floats
    matches: Floats
    wins: Floats
    wins_squared: Floats
    wins_by_matches: Floats
    matches_squared: Floats

    def squared_residuals(self, chance: Floats) -> Floats:
        squares = self.wins_squared - 2 * chance * self.wins_by_matches + chance**2 * self.matches_squared
        return np.maximum(squares, 0.0)


class Matchups(Design):
    """A row for each two sides that met. The first side's lead is its `head_start` plus the weighted strengths.

    `bots` are the numbers that the outcomes use, and `seats` holds places in that list.
    """

    def __init__(
        self,
        bots: Ints,
        seats: Ints,
        weights: Floats,
        head_start: Floats,
        totals: Totals,
        comparisons: Comparisons | None,
    ) -> None:
        super().__init__(len(bots), seats, weights)
        self.bots = bots
        self.head_start = head_start
        self.totals = totals
        self.comparisons = comparisons

    @classmethod
    def of(cls, outcomes: Outcomes) -> Self:
        size = int(outcomes.seats.max()) + 1
        first, second = (
            np.minimum(one, other) * size + np.maximum(one, other)
            for one, other in (outcomes.seats.T[0::2], outcomes.seats.T[1::2])
        )
        wins = np.where(first <= second, outcomes.wins, outcomes.matches - outcomes.wins)
        keys, matchup = np.unique(np.minimum(first, second) * size**2 + np.maximum(first, second), return_inverse=True)
        seat0, seat2, seat1, seat3 = np.unravel_index(keys, (size,) * 4)
        if (seat0 == seat2).all() and (seat1 == seat3).all():
            columns, weights = [seat0, seat1], [1.0, -1.0]
        else:  # a side's strength is the mean of its two bots'
            columns, weights = [seat0, seat1, seat2, seat3], [0.5, -0.5, 0.5, -0.5]
        bots, seats = np.unique(np.stack(columns, axis=1), return_inverse=True)
        matches, rotations = outcomes.matches, outcomes.rotations
        parts = (np.ones(len(wins)), matches, wins, wins**2, wins * matches, matches**2)
        totals = Totals._make(np.bincount(matchup, part) for part in parts)
        comparisons = None if rotations is None else Comparisons(matchup, rotations, matches, wins)
        rows = len(keys)
        return cls(bots, seats.reshape(rows, -1), np.tile(weights, (rows, 1)), np.zeros(rows), totals, comparisons)

    def part(self, rows: Flags, free: Flags, strengths: Floats) -> Matchups:
        """Some rows, as matchups of the `free` bots alone. The other bots stay at their `strengths`."""
        seats, weights = self.seats[rows], self.weights[rows]
        is_free = free[seats]
        head_start = self.head_start[rows] + np.where(is_free, 0.0, weights * strengths[seats]).sum(axis=1)
        places = np.where(is_free, free.cumsum()[seats] - 1, 0)
        totals = Totals._make(column[rows] for column in self.totals)
        comparisons = self.comparisons
        if comparisons:
            comparisons = Comparisons._make(column[rows[comparisons.matchups]] for column in comparisons)
            comparisons = comparisons._replace(matchups=rows.cumsum()[comparisons.matchups] - 1)
        return Matchups(self.bots[free], places, weights * is_free, head_start, totals, comparisons)

    def leads(self, strengths: Floats) -> Floats:
        return self.head_start + self.times(strengths)
