"""The design matrix X of a fit, which has only a few entries in each row."""

from __future__ import annotations

from functools import cached_property
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

Flags = NDArray[np.bool_]
Floats = NDArray[np.float64]
Ints = NDArray[np.int64]


class Design:
    """Each row is a weighted sum of a few of `size` unknowns, such as one bot's strength less another's.

    `seats` says which. A weight of 0 stands for a bot whose strength is fixed.
    """

    def __init__(self, size: int, seats: Ints, weights: Floats) -> None:
        self.size = size
        self.seats = seats
        self.weights = weights
        self.needs_full_matrices = seats.shape[1] > 2
        """True of mixed partners, whose schedule seats each two bots together anyway, and once a sparse fit failed."""

    def times(self, unknowns: Floats) -> Floats:
        """Xv."""
        return np.asarray((unknowns[self.seats] * self.weights).sum(axis=1))

    def by_bot(self, values: Floats) -> Floats:
        """X'v."""
        return np.bincount(self.seats.ravel(), (values[:, None] * self.weights).ravel(), self.size).astype(float)

    def gram(self, values: Floats) -> Floats:
        """X'VX, where V has the values on its diagonal."""
        cells = np.bincount(self.cells.ravel(), (values[:, None] * self.cell_weights).ravel(), self.size**2)
        return cells.reshape(self.size, self.size).astype(float, copy=False)

    @cached_property
    def cells(self) -> Ints:
        """By row: the places in X'X that it adds to."""
        cells = self.seats[:, :, None] * self.size + self.seats[:, None, :]
        return cells.reshape(len(self.seats), self.seats.shape[1] ** 2)

    @cached_property
    def cell_weights(self) -> Floats:
        return (self.weights[:, :, None] * self.weights[:, None, :]).reshape(self.cells.shape)

    @cached_property
    def linked_sets(self) -> Ints:
        """For each unknown, the first of those that a chain of rows links it with."""
        is_free, lowest = self.weights != 0, np.arange(self.size)
        twos = map(list, combinations(range(self.seats.shape[1]), 2))
        first, second = np.concatenate([self.seats[:, two][is_free[:, two].all(axis=1)] for two in twos]).T
        while ((ours := lowest[first]) != (theirs := lowest[second])).any():
            np.minimum.at(lowest, np.maximum(ours, theirs), np.minimum(ours, theirs))
            while (lowest != lowest[lowest]).any():
                lowest = lowest[lowest]
        return lowest

    @cached_property
    def is_adrift(self) -> Flags:
        """Whether no chain of rows links an unknown with a fixed bot, so that only differences are known of it."""
        is_free = self.weights != 0
        met_a_fixed_bot = self.seats[is_free & ~is_free.all(axis=1, keepdims=True)]
        return ~np.isin(self.linked_sets, self.linked_sets[met_a_fixed_bot])

    @cached_property
    def undetermined(self) -> Floats:
        """The projection onto the changes that no row could reveal, such as raising everyone. It is a full matrix."""
        if self.seats.shape[1] > 2:
            values, vectors = np.linalg.eigh(self.gram(np.ones(len(self.seats))))
            hidden = vectors[:, values <= 1e-11 * max(values[-1], 1)]
            return np.asarray(hidden @ hidden.T)
        return mean_over_sets(self.linked_sets, self.is_adrift)


def mean_over_sets(sets: Ints, chosen: Flags) -> Floats:
    """The matrix that gives each chosen unknown the mean of its set."""
    linked = sets[:, None] == sets
    return np.asarray(linked * chosen / linked.sum(axis=1))


def members_of(sets: Ints) -> list[Ints]:
    """The places of each label in `sets`, in the order of the labels."""
    order = sets.argsort(kind="stable")
    return np.split(order, np.flatnonzero(np.diff(sets[order])) + 1)
