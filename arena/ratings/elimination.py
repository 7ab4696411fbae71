"""The parts of a large sparse matrix's inverse that a fit needs, at a cost that grows with the matrix's entries.

Bots with few rivals are eliminated first, as in Gauss's method, which is exact. That takes a knockout, a chain or a
gauntlet down to a few bots, whose matrix is inverted whole. In a Swiss or on a ladder many are left, but all of those
have many rivals. Their doubt is then nearly all in two parts: what a bot shares with its own rivals, and a few *modes*
in which much of the field moves together, such as the strong against the weak.

`benchmarks/fit.py --accuracy` compares this with the whole inverse. The error grows in a very wide field: with
strengths spread over 10,000 Elo, some intervals differ by 10% or more.
"""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, dia_array

from arena.ratings.design import Flags, Floats, Ints

FEWEST_LEFT = 100
_MOST_RIVALS = 32
_MOST_GROWTH = 2.0
"""Eliminating a bot links its rivals with each other. That stops when it has multiplied the entries by this."""
_FEWEST_MODES = 12
_WEAKEST_MODE = 0.75
"""Modes are added until one is as weak as this. A mode of strength s holds 1 / (1 - s) times a bot's own doubt."""
_DAMPED, _DEGREE = 0.5, 8
"""Chebyshev's polynomial of this degree keeps the modes that are weaker than this small, and magnifies the rest."""
_PASSES = 4
_ROWS_AT_ONCE = 4096


def diagonal_matrix(values: Floats) -> csr_array:
    return dia_array((values[None], [0]), (len(values), len(values))).tocsr()


class _Step(NamedTuple):
    """The elimination of some bots, no two of which have met."""

    gone: Ints
    kept: Ints
    variances: Floats
    """Of those that are gone, if the strengths of the others were known."""
    follows: csr_array
    """How far each of them moves with each that is kept."""


class _Parts(NamedTuple):
    """An inverse as `near + left @ right.T`."""

    near: csr_array
    left: Floats
    right: Floats


class Elimination:
    """The inverse of a symmetric, positive definite matrix. One that is nearly `like` another is treated alike."""

    def __init__(self, matrix: csr_array, like: Elimination | None = None) -> None:
        self._steps: list[_Step] = []
        most_entries = _MOST_GROWTH * matrix.nnz
        while matrix.shape[0] > FEWEST_LEFT and matrix.nnz < most_entries and (is_gone := _next_to_go(matrix)).any():
            gone, kept = np.flatnonzero(is_gone), np.flatnonzero(~is_gone)
            variances, links = 1 / matrix.diagonal()[gone], matrix[gone][:, kept]
            follows = diagonal_matrix(-variances) @ links
            matrix = matrix[kept][:, kept] + (links.T @ follows).tocsr()
            self._steps.append(_Step(gone, kept, variances, follows))
        size = matrix.shape[0]
        if size <= FEWEST_LEFT:
            self._rest = _Parts(csr_array((size, size)), np.linalg.inv(matrix.toarray()), np.eye(size))
        else:
            self._rest = _by_modes(matrix, like._rest.left.shape[1] if like else None)

    def times(self, vectors: Floats) -> Floats:
        own = []
        for step in self._steps:
            own.append((step.variances * vectors[step.gone].T).T)
            vectors = vectors[step.kept] + step.follows.T @ vectors[step.gone]
        near, left, right = self._rest
        result = near @ vectors + left @ (right.T @ vectors)
        for step in reversed(self._steps):
            result = _with_the_gone(step, result, own.pop() + step.follows @ result)
        return np.asarray(result)

    @cached_property
    def left(self) -> Floats:
        return self._for_everyone(self._rest.left)

    @cached_property
    def right(self) -> Floats:
        return self._for_everyone(self._rest.right)

    def _for_everyone(self, modes: Floats) -> Floats:
        for step in reversed(self._steps):
            modes = _with_the_gone(step, modes, step.follows @ modes)
        return modes

    @cached_property
    def _near(self) -> csr_array:
        """The inverse's entries for bots that have met, or that an elimination linked, by Takahashi's equations."""
        near = self._rest.near
        for gone, kept, variances, follows in reversed(self._steps):
            across = (follows @ near).multiply(follows != 0).tocoo()
            own, among = variances + follows.multiply(across).sum(axis=1), near.tocoo()
            rows = np.concatenate([kept[among.row], gone[across.row], kept[across.col], gone])
            columns = np.concatenate([kept[among.col], kept[across.col], gone[across.row], gone])
            size = len(gone) + len(kept)
            near = csr_array(
                (np.concatenate([among.data, across.data, across.data, own]), (rows, columns)), (size, size)
            )
        near.sum_duplicates()
        return near

    @cached_property
    def variances(self) -> Floats:
        return np.asarray(self._near.diagonal() + np.einsum("ij,ij->i", self.left, self.right))

    def at(self, rows: Ints, columns: Ints) -> Floats:
        entries = np.array(self._near[rows, columns]).ravel()
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            some = slice(start, start + _ROWS_AT_ONCE)
            entries[some] += np.einsum("ij,ij->i", self.left[rows[some]], self.right[columns[some]])
        return entries


def _next_to_go(matrix: csr_array) -> Flags:
    """The bots that have few rivals, and fewer than any of those has. It is none if they are too few to be worth it."""
    size, rivals = matrix.shape[0], np.diff(matrix.indptr) - 1
    turn = rivals + np.arange(size) * 0.6180339887 % 1  # ties are scattered, or a chain would lose only its end
    is_gone = (turn == np.minimum.reduceat(turn[matrix.indices], matrix.indptr[:-1])) & (rivals <= _MOST_RIVALS)
    is_gone[turn.argsort()[-FEWEST_LEFT:]] = False
    return np.asarray(is_gone & (is_gone.sum() >= size // 100))


def _with_the_gone(step: _Step, of_kept: Floats, of_gone: Floats) -> Floats:
    whole = np.empty((len(of_kept) + len(of_gone), *of_kept.shape[1:]))
    whole[step.kept], whole[step.gone] = of_kept, of_gone
    return whole


def _by_modes(matrix: csr_array, count: int | None) -> _Parts:
    """The inverse of a matrix that is left too well linked to eliminate.

    Scaled to a diagonal of ones, the matrix is I - A. Its modes are the eigenvectors of A far from 0.
    """
    size, scale = matrix.shape[0], 1 / np.sqrt(matrix.diagonal())
    scaling = diagonal_matrix(scale)
    links = scaling @ (diagonal_matrix(matrix.diagonal()) - matrix) @ scaling
    strengths, modes = _modes(links, count or _FEWEST_MODES)
    while not count and np.abs(strengths).min() > _WEAKEST_MODE and 2 * len(strengths) < size:
        strengths, modes = _modes(links, 2 * len(strengths))
    near = _as_if_without_loops(links)
    # Along the modes, the exact inverse takes the place of that. Weak ones are mostly noise, and fade out.
    fade = (3 * np.abs(strengths) - 0.3).clip(0, 1)
    missing = np.outer(fade, fade) * (np.diag(1 / (1 - strengths)) - modes.T @ (near @ modes))
    modes *= scale[:, None]
    return _Parts(scaling @ near @ scaling, modes @ missing, modes)


def _as_if_without_loops(links: csr_array) -> csr_array:
    """The inverse of I - A on the links and the diagonal, by belief propagation, which is exact on a tree."""
    links.sort_indices()
    size, squares = links.shape[0], links.data**2
    rows, backwards = np.arange(size).repeat(np.diff(links.indptr)), links.indices.argsort(kind="stable")
    rivals_doubt = np.ones(links.nnz)  # by link: the variance of the rival, if it had not met this bot
    for _ in range(_PASSES):
        precision = 1 - np.bincount(rows, squares * rivals_doubt, size)
        told, rivals_doubt = rivals_doubt, 1 / (precision[rows] + squares * rivals_doubt)[backwards]
    shared = csr_array((links.data * told / precision[rows], links.indices, links.indptr), links.shape)
    return shared + diagonal_matrix(1 / precision)


def _modes(links: csr_array, count: int) -> tuple[Floats, Floats]:
    """The strongest, by Chebyshev's iteration from a fixed start.

    SciPy's eigensolvers stop at a tolerance, so their answer jumps as the matrix changes, and a fit would never settle.
    """
    modes, doubled = np.random.default_rng(0).standard_normal((links.shape[0], count)), links * (2 / _DAMPED)
    for _ in range(2):
        before, modes = modes, doubled @ modes / 2
        for _ in range(_DEGREE - 1):
            before, modes = modes, doubled @ modes - before
        modes = np.linalg.qr(modes)[0]
    strengths, mixes = np.linalg.eigh(modes.T @ (links @ modes))
    return strengths, modes @ mixes
