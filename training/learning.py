"""A network in floating point, its gradient and its optimiser. `arena.search.networks` plays the rounded weights."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from arena.search.layers import DENSE_ONE, HIDDEN, INPUT_ONE, UNITS
from arena.search.selfplay import Rows
from arena.search.weights import Weights

Floats = NDArray[np.float32]

FOCUS = 0.5  # a move rated this many points below the best counts 1/e as much
WEIGHT_DECAY = 0.05
FINE_FROM = 0.5  # the share of rows, least used first, that may be coarse
DENSE_SIZE = UNITS * (HIDDEN + 1) + HIDDEN


@dataclass
class Learner:
    """`values` holds the first layer's rows and then the dense weights. `mean` and `square` are Adam's averages."""

    values: Floats
    mean: Floats
    square: Floats

    @classmethod
    def of(cls, values: Floats) -> Self:
        return cls(values, np.zeros_like(values), np.zeros_like(values))

    @classmethod
    def at_random(cls, features: int, chance: np.random.Generator) -> Self:
        rows, dense = chance.normal(0, 0.03, features * UNITS), chance.normal(0, 0.1, DENSE_SIZE)
        return cls.of(np.concatenate([rows, dense], dtype=np.float32))

    @classmethod
    def from_weights(cls, weights: Weights) -> Self:
        rows, dense = np.frombuffer(weights.rows, np.int8) / INPUT_ONE, np.array(weights.dense) / DENSE_ONE
        return cls.of(np.concatenate([rows, dense], dtype=np.float32))

    @property
    def rows(self) -> Floats:
        return self.values[:-DENSE_SIZE].reshape(-1, UNITS)

    @property
    def dense(self) -> Floats:
        return self.values[-DENSE_SIZE:]

    def rounded(self) -> Weights:
        rows = np.rint(self.rows * INPUT_ONE).astype(np.int8)
        return Weights(rows.tobytes(), np.rint(self.dense * DENSE_ONE).astype(int).tolist())

    def compact(self) -> Weights:
        """Like `rounded`, but a row is coarser the less its errors cost, so that the file compresses better."""
        cost = self.square[:-DENSE_SIZE].reshape(-1, UNITS).mean(axis=1, keepdims=True)
        coarseness = np.clip(np.sqrt(np.quantile(cost, FINE_FROM) / (cost + 1e-30)), 1, 256).astype(int)
        rows = np.clip(np.rint(self.rows * INPUT_ONE / coarseness) * coarseness, -127, 127).astype(np.int8)
        return self.rounded()._replace(rows=rows.tobytes())

    def matrix(self, rows: Rows) -> csr_array:
        ends = np.asarray(rows.ends[: rows.size + 1])
        ones = np.ones(ends[-1], np.float32)
        return csr_array((ones, np.asarray(rows.features[: ends[-1]]), ends), shape=(rows.size, len(self.rows)))

    def step(self, to_rows: Floats, to_dense: Floats, rate: float, steps: int) -> None:
        """One step of Adam, which then keeps each weight within what its whole number can hold."""
        gradient = np.concatenate([to_rows.ravel(), to_dense])
        self.mean *= 0.9
        self.mean += 0.1 * gradient
        self.square *= 0.998
        self.square += 0.002 * np.square(gradient, out=gradient)
        change = self.mean / (np.sqrt(self.square / (1 - 0.998**steps)) + 1e-6)
        change[-DENSE_SIZE:] *= 0.3
        self.values *= 1 - rate * WEIGHT_DECAY
        self.values -= rate * change
        np.clip(self.rows, -127 / INPUT_ONE, 127 / INPUT_ONE, out=self.rows)
        np.clip(self.dense, -2, 2, out=self.dense)


class Pass:
    """The dense layers' outputs for some sums of rows, and the way back from their errors."""

    def __init__(self, sums: Floats, dense: Floats) -> None:
        self._layer, self._last = dense[:-HIDDEN].reshape(-1, UNITS), np.append(dense[-HIDDEN:], np.float32(1))
        self._units = np.maximum(sums, 0, out=sums)
        self._hidden = self._units @ self._layer.T
        np.maximum(self._hidden[:, :-1], 0, out=self._hidden[:, :-1])
        self.outputs: Floats = self._hidden @ self._last

    def back(self, errors: Floats) -> tuple[Floats, Floats]:
        """The gradient of the sums, and of the dense weights."""
        to_hidden = np.outer(errors, self._last)
        to_hidden[:, :-1] *= self._hidden[:, :-1] > 0
        to_sums = to_hidden @ self._layer
        to_sums *= self._units > 0
        return to_sums, np.concatenate([(to_hidden.T @ self._units).ravel(), errors @ self._hidden[:, :-1]])


def teach_critic(critic: Learner, worlds: Rows, rate: float, steps: int) -> float:
    """One step towards the targets. Returns the mean squared error."""
    matrix = critic.matrix(worlds)
    forward = Pass(matrix @ critic.rows, critic.dense)
    errors = forward.outputs - np.asarray(worlds.targets[: worlds.size])
    to_sums, to_dense = forward.back(errors / np.float32(worlds.size))
    critic.step(matrix.T @ to_sums, to_dense, rate, steps)
    return float(errors @ errors) / worlds.size


def teach_policy(policy: Learner, positions: Rows, moves: Rows, rate: float, steps: int) -> float:
    """One step towards the differences between each position's moves, caring most about the best moves."""
    counts = np.asarray(positions.targets[: positions.size]).astype(int)
    ends = np.append(0, np.cumsum(counts))
    by_position = csr_array((np.ones(moves.size, np.float32), np.arange(moves.size), ends))
    shared, own = policy.matrix(positions), policy.matrix(moves)
    sums = own @ policy.rows
    sums += np.repeat(shared @ policy.rows, counts, axis=0)
    forward = Pass(sums, policy.dense)
    ratings = forward.outputs
    care = np.exp((ratings - np.repeat(np.maximum.reduceat(ratings, ends[:-1]), counts)) / FOCUS)
    errors = ratings - np.asarray(moves.targets[: moves.size])
    errors -= np.repeat(by_position @ (care * errors) / (by_position @ care), counts)
    to_sums, to_dense = forward.back(care * errors / positions.size)
    policy.step(own.T @ to_sums + shared.T @ (by_position @ to_sums), to_dense, rate, steps)
    return float(care * errors @ errors) / positions.size
