# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, binding=False
"""The champion's policy, which rates a seat's moves in points, without seeing the other hands."""

from arena.search import bits
from arena.search.board import MAX_MOVES, Board, Moves
from arena.search.clock import Clock
from arena.search.features import Features
from arena.search.networks import Network


class Policy:
    def __init__(self, network: Network) -> None:
        self._network = network
        self._features = Features()
        self.moves = Moves()
        self.ratings = bits.zeros(MAX_MOVES)

    def rate(self, board: Board) -> int:
        """Fill `moves` and their `ratings`, of which only differences mean anything. Returns the best one's index."""
        board.list_moves(board.hands[board.seat], self.moves)
        if self.moves.size == 1:
            self.ratings[0] = 0.0
            return 0
        self._rate_each(board)
        best = 0
        for index in range(self.moves.size):
            if self.ratings[index] > self.ratings[best]:
                best = index
        return best

    def _rate_each(self, board: Board) -> None:
        self._features.read_position(board)
        self._network.share(self._features)
        for index in range(self.moves.size):
            self._features.read_move(board, self.moves.items[index])
            self.ratings[index] = self._network.output(self._features)

    def ranking(self, board: Board) -> list[tuple[float, int]]:
        """Each move after the points it is thought to lose against the best one, which comes first."""
        best = self.rate(board)
        losses = [self.ratings[best] - self.ratings[index] for index in range(self.moves.size)]
        return sorted(zip(losses, board.legal_moves(self.moves), strict=True))

    def play(self, board: Board) -> None:
        """Make the best-rated move of the seat on turn."""
        best = self.rate(board)
        board.apply_and_note(self.moves.items[best])

    def play_until(self, board: Board, remaining: int, clock: Clock) -> None:
        """Play for every seat until `remaining` cards are left, or time is up."""
        while board.remaining > remaining and not clock.tick():
            self.play(board)
