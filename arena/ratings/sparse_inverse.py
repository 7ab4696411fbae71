"""The inverse of a large field's information, of which each linked set of bots has its own block."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from arena.ratings.covariance import Covariance, Shared
from arena.ratings.design import Design, Floats, Ints, members_of
from arena.ratings.elimination import FEWEST_LEFT, Elimination, diagonal_matrix

_NUDGE = 1e-5
"""The step of a finite difference."""


class SparseInverse:
    """An `Inverse` for a large field.

    Small sets are packed together, so that a thousand separate pairs do not need a thousand inverses.
    """

    def __init__(self, design: Design, values: Floats, prior: Floats | None) -> None:
        self._design = design
        information = self._gram(values)
        self._is_adrift = design.is_adrift & (prior is None)
        if prior is None:  # holding one bot of each set in place changes no difference
            prior = information.diagonal().clip(1) * self._is_adrift * _is_busiest(design, information.diagonal())
        self._information = information + diagonal_matrix(prior)
        self._block_of = _blocks(design.linked_sets)
        self._members = members_of(self._block_of)
        self._blocks = [Elimination(self._information[members][:, members]) for members in self._members]

    def _gram(self, values: Floats) -> csr_array:
        design = self._design
        entries = (values[:, None] * design.cell_weights).ravel()
        matrix = csr_array((entries, np.divmod(design.cells.ravel(), design.size)), (design.size, design.size))
        matrix.eliminate_zeros()
        return matrix

    def _joined(self, parts: Iterable[Floats]) -> Floats:
        """The blocks' vectors as one, or their matrices as one that is as wide as the widest."""
        parts = list(parts)
        joined = np.zeros((self._design.size, *max(part.shape[1:] for part in parts)))
        for members, part in zip(self._members, parts, strict=True):
            room = joined[:, : part.shape[1]] if part.ndim > 1 else joined
            room[members] = part
        return joined

    @cached_property
    def variances(self) -> Floats:
        return self._joined(block.variances for block in self._blocks)

    def at(self, rows: Ints, columns: Ints) -> Floats:
        entries, block_of = np.zeros(len(rows)), self._block_of
        inside = np.flatnonzero(block_of[rows] == block_of[columns])
        for wanted in members_of(block_of[rows[inside]]) if len(inside) else ():
            wanted = inside[wanted]
            block, members = (each[block_of[rows[wanted[0]]]] for each in (self._blocks, self._members))
            entries[wanted] = block.at(members.searchsorted(rows[wanted]), members.searchsorted(columns[wanted]))
        return entries

    def times(self, vectors: Floats) -> Floats:
        return self._joined(block.times(vectors[bots]) for block, bots in zip(self._blocks, self._members, strict=True))

    def sandwich(self, values: Floats, prior: Floats | float = 0, scale: Floats | float = 1) -> Covariance:
        """As `Inverse.sandwich`. That is how fast the inverse shrinks as the filling is added to the information."""
        ones = np.ones(self._design.size)
        scaling = diagonal_matrix(scale * ones)
        filling = scaling @ self._gram(values) @ scaling + diagonal_matrix(prior * ones)
        # Scaling leaves some noise in a set's total, which would all fall on the bot that is held in place.
        excess = (filling @ ones) * self._is_adrift
        filling = filling - diagonal_matrix(excess)
        own_excess = excess / self._information.diagonal() ** 2

        more = self._information + _NUDGE * filling
        pairs = [
            (block, Elimination(more[members][:, members], like=block))
            for block, members in zip(self._blocks, self._members, strict=True)
        ]
        variances = self._joined(block.variances - nudged.variances for block, nudged in pairs) / _NUDGE
        left = self._joined(np.hstack([block.left, nudged.left]) for block, nudged in pairs)
        right = self._joined(np.hstack([block.right, -nudged.right]) for block, nudged in pairs) / _NUDGE

        def times(vector: Floats) -> Floats:
            return np.asarray(self.times(filling @ self.times(vector)) + own_excess * vector)

        return Covariance(variances + own_excess, [Shared(left, right, self._block_of)], times)


def _is_busiest(design: Design, information: Floats) -> Ints:
    """1 for the bot of each linked set about which most is known, and 0 for the others."""
    order = np.argsort(-information, kind="stable")
    return np.bincount(order[np.unique(design.linked_sets[order], return_index=True)[1]], minlength=design.size)


def _blocks(sets: Ints) -> Ints:
    """A number for each bot, from 0, which the whole of its set has."""
    _, set_of, sizes = np.unique(sets, return_inverse=True, return_counts=True)
    is_small = sizes <= FEWEST_LEFT // 2
    labels = np.where(is_small, (sizes * is_small).cumsum() // (FEWEST_LEFT // 2), -1 - np.arange(len(sizes)))
    return np.unique(labels, return_inverse=True)[1][set_of]
