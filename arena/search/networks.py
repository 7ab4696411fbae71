# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, binding=False
"""The champion's kind of network, and the critic, which sees every hand and rates a board."""

from collections.abc import Sequence

from arena.search import bits, layers
from arena.search.board import Board
from arena.search.features import Features


class Network:
    """Active features lead to a layer of rectified units, a smaller one, and one number."""

    def __init__(self, rows: bytes, dense: Sequence[int]) -> None:
        self._bytes = rows  # compiled, `_rows` points into it
        self._rows = layers.signed_bytes(rows)
        self._dense = dense
        self._nothing, self._shared, self._units = bits.zeros(128), bits.zeros(128), bits.zeros(128)

    def share(self, features: Features) -> None:
        """Count these features in every `output` from now on."""
        layers.add_rows(self._shared, self._nothing, self._rows, features.active, features.size)

    def output(self, features: Features) -> float:
        layers.add_rows(self._units, self._shared, self._rows, features.active, features.size)
        return layers.output(self._units, self._dense)


class Critic:
    def __init__(self, network: Network) -> None:
        self._network = network
        self._features = Features()

    def value(self, board: Board) -> float:
        """Team 0's likely margin at the end of the deal, if every seat follows the policy."""
        self._features.read_world(board)
        return board.scope[0] - board.scope[1] + (1 - 2 * (board.seat & 1)) * self._network.output(self._features)
