"""The inverse of a fit's information, X'VX plus a prior: a full matrix in a small field, and sparse in a large one."""

from __future__ import annotations

from functools import cached_property
from typing import Protocol

import numpy as np

from arena.ratings.covariance import Covariance
from arena.ratings.design import Design, Floats, Ints

MOST_DENSE = 500
"""Unknowns. Up to here, full matrices take less time than SciPy's import and its sparse ones."""


class Inverse(Protocol):
    @property
    def variances(self) -> Floats:
        """The diagonal."""

    def at(self, rows: Ints, columns: Ints) -> Floats:
        """Some other entries. They are most accurate for unknowns that share a row of the design."""

    def times(self, vectors: Floats) -> Floats:
        """A vector or a matrix. In a large field this is close, and repeating it on what is left makes it exact."""

    def sandwich(self, values: Floats, prior: Floats | float = 0, scale: Floats | float = 1) -> Covariance:
        """Itself on both sides of X'VX, whose rows and columns are scaled, plus a prior."""


def is_dense(design: Design) -> bool:
    """Where a good share of all pairs have met, as in a round robin, a full matrix is no larger than the results."""
    return design.size <= MOST_DENSE or design.size**2 <= 4 * design.cells.size or design.needs_full_matrices


def invert(design: Design, values: Floats, prior: Floats | None = None) -> Inverse:
    """`prior` is added to the diagonal. Without one, only the differences within each linked set have a meaning."""
    if is_dense(design):
        return DenseInverse(design, values, prior)
    from arena.ratings.sparse_inverse import SparseInverse  # SciPy is slow to import

    return SparseInverse(design, values, prior)


def variance_of_rows(design: Design, values: Floats, inverse: Inverse) -> Floats:
    """The diagonal of XCX', where C is the inverse for these values."""
    seats, weights = design.seats.T, design.weights.T
    total = (weights**2 * inverse.variances[seats]).sum(axis=0)
    for one in range(len(seats)):
        for other in range(one):
            total += 2 * weights[one] * weights[other] * inverse.at(seats[one], seats[other])
    # A sparse inverse may miss by a little, but no row is in more doubt than its own matches leave.
    return np.asarray(total.clip(1e-12, 1 / values.clip(1e-300)))


class DenseInverse:
    def __init__(self, design: Design, values: Floats, prior: Floats | None) -> None:
        self._design = design
        self._hidden = design.undetermined if prior is None else np.zeros((design.size, design.size))
        self._information = design.gram(values) + (self._hidden if prior is None else np.diag(prior))

    @cached_property
    def _matrix(self) -> Floats:
        return np.asarray(np.linalg.inv(self._information) - self._hidden)

    @property
    def variances(self) -> Floats:
        return self._matrix.diagonal()

    def at(self, rows: Ints, columns: Ints) -> Floats:
        return self._matrix[rows, columns]

    def times(self, vectors: Floats) -> Floats:
        return self._matrix @ vectors

    def sandwich(self, values: Floats, prior: Floats | float = 0, scale: Floats | float = 1) -> Covariance:
        filling = np.outer(scale, scale) * self._design.gram(values) + prior * np.eye(self._design.size)
        return Covariance.of(self._matrix @ filling @ self._matrix)
