# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False
"""A small network, trained by self-play, that rates a seat's moves in points without seeing the other hands."""

from collections.abc import Sequence

from arena.search import bits
from arena.search.board import MOST_MOVES, Board, Moves
from arena.search.clock import Clock
from arena.search.features import Features

UNITS = 32  # written out in the loops below and in the .pxd, so that the compiler can unroll them
ONE = 512  # weights are 16-bit fixed-point numbers


class Policy:
    """One layer of rectified units. `inputs` has `UNITS` weights for each feature, and `outputs` one for each unit."""

    def __init__(self, inputs: Sequence[int], outputs: Sequence[int]) -> None:
        self._inputs = inputs
        self._outputs = outputs
        self._point = float(ONE * ONE)
        self._shared = bits.zeros(UNITS)
        self._units = bits.zeros(UNITS)
        self._features = Features()
        self.moves = Moves()
        self.ratings = bits.zeros(MOST_MOVES)

    def rate(self, board: Board) -> int:
        """Fill `moves` and their `ratings`, of which only differences mean anything. Returns the best one's index."""
        moves, features = self.moves, self._features
        board.list_moves(board.hands[board.seat], moves)
        if moves.size == 1:
            self.ratings[0] = 0.0
            return 0
        features.read_position(board)
        for unit in range(32):
            self._units[unit] = 0
        self._add_inputs(features)
        for unit in range(32):
            self._shared[unit] = self._units[unit]
        best = 0
        for index in range(moves.size):
            features.read_move(board, moves.items[index])
            self.ratings[index] = self._output(features) / self._point
            if self.ratings[index] > self.ratings[best]:
                best = index
        return best

    def ranking(self, board: Board) -> list[tuple[float, int]]:
        """Each move after the points it is thought to lose against the best one, which comes first."""
        best = self.rate(board)
        losses = [self.ratings[best] - self.ratings[index] for index in range(self.moves.size)]
        return sorted(zip(losses, board.legal_moves(self.moves), strict=True))

    def play_until(self, board: Board, remaining: int, clock: Clock) -> None:
        """Make every seat's best-rated move until `remaining` cards are left, or time is up."""
        while board.remaining > remaining and not clock.tick():
            best = self.rate(board)
            board.apply_and_note(self.moves.items[best])

    def _add_inputs(self, features: Features) -> None:
        for index in range(features.size):
            row = 32 * features.active[index]
            for unit in range(32):
                self._units[unit] += self._inputs[row + unit]

    def _output(self, features: Features) -> int:
        for unit in range(32):
            self._units[unit] = self._shared[unit]
        self._add_inputs(features)
        total = 0
        for unit in range(32):
            active = max(self._units[unit], 0)
            total += active * self._outputs[unit]
        return total
