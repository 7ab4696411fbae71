# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, binding=False
"""The policy of `champion@1`. That version is released, so its ratings may not change."""

from collections.abc import Sequence

from arena.search import bits
from arena.search.board import Board
from arena.search.features_1 import Features1
from arena.search.policy import Policy

UNITS = 32  # written out in the loops below and in the .pxd, so that the compiler can unroll them
ONE = 512  # weights are 16-bit fixed-point numbers


class Policy1(Policy):
    """One layer of rectified units. `inputs` has `UNITS` weights for each feature, and `outputs` one for each unit."""

    def __init__(self, inputs: Sequence[int], outputs: Sequence[int]) -> None:
        super().__init__()
        self._inputs = inputs
        self._outputs = outputs
        self._point = float(ONE * ONE)
        self._shared = bits.zeros(UNITS)
        self._units = bits.zeros(UNITS)
        self._features = Features1()

    def _rate_each(self, board: Board) -> None:
        moves, features = self.moves, self._features
        features.read_position(board)
        for unit in range(32):
            self._units[unit] = 0
        self._add_inputs(features)
        for unit in range(32):
            self._shared[unit] = self._units[unit]
        for index in range(moves.size):
            features.read_move(board, moves.items[index])
            self.ratings[index] = self._output(features) / self._point

    def _add_inputs(self, features: Features1) -> None:
        for index in range(features.size):
            row = 32 * features.active[index]
            for unit in range(32):
                self._units[unit] += self._inputs[row + unit]

    def _output(self, features: Features1) -> int:
        for unit in range(32):
            self._units[unit] = self._shared[unit]
        self._add_inputs(features)
        total = 0
        for unit in range(32):
            active = max(self._units[unit], 0)
            total += active * self._outputs[unit]
        return total
