"""The covariance of the bots' strengths, in a form that needs no entry for each two of them."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from arena.ratings.design import Floats, Ints


class Shared(NamedTuple):
    """Doubt that bots have in common: `left[a] @ right[b]` for two bots of the same set, and none for any others."""

    left: Floats
    right: Floats
    sets: Ints


class Covariance(NamedTuple):
    variances: Floats
    shared: list[Shared]
    """It is whole in a small field. In a large one it lacks what only a few neighbours share."""
    times: Callable[[Floats], Floats]
    """The whole covariance times a vector."""

    @classmethod
    def of(cls, matrix: Floats) -> Covariance:
        size = len(matrix)
        return cls(matrix.diagonal(), [Shared(matrix, np.eye(size), np.zeros(size, np.int64))], matrix.__matmul__)

    def plus(self, moves: Floats, sets: Ints) -> Covariance:
        """With one more cause of doubt, whose standard error `moves` each bot by so much, within each of the `sets`."""

        def times(vector: Floats) -> Floats:
            return self.times(vector) + moves * np.bincount(sets, moves * vector)[sets]

        shared = Shared(moves[:, None], moves[:, None], sets)
        return Covariance(self.variances + moves**2, [*self.shared, shared], times)

    def unshared(self) -> Floats:
        """The part of each bot's variance that `shared` lacks."""
        return np.asarray(self.variances - sum(np.einsum("ij,ij->i", left, right) for left, right, _ in self.shared))
