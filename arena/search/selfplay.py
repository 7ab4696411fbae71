# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False
"""Examples to train the policy on. It is here, rather than with benchmarks/tune_policy.py, to be compiled."""

from array import array

from arena.search import bits
from arena.search.board import MOST_MOVES, Board
from arena.search.chance import Chance
from arena.search.clock import Clock
from arena.search.features import Features
from arena.search.goal import Goal
from arena.search.policy import Policy
from arena.search.solver import Solver


class Examples:
    """Decisions met in self-play, with the margin that each plausible move led to, from the same hidden cards."""

    def __init__(self, policy: Policy, seed: int) -> None:
        self.move_counts: list[int] = []
        self.margins: list[float] = []
        self.feature_counts: list[int] = []
        """For each decision, the position's count and then each move's."""
        self.features = array("h")
        self._policy = policy
        self._chance = Chance(seed)
        self._reader = Features()
        self._clock = Clock(float("inf"))
        self._tried = bits.zeros(MOST_MOVES)

    def play_deal(self, board: Board) -> None:
        policy, trial = self._policy, board.copy()
        solver = Solver(board, Goal(), self._clock, 8)
        while board.remaining:
            best = policy.rate(board)
            chosen, highest = 0, -1e9
            tried = 0
            for index in range(policy.moves.size):
                loss = policy.ratings[best] - policy.ratings[index]
                if self._chance.fraction() < 0.05 + 2 * bits.exp(-3 * loss):
                    self._tried[tried] = policy.moves.items[index]
                    tried += 1
                noisy = -loss - 0.08 * bits.log(-bits.log(self._chance.fraction() + 1e-10))  # samples a softmax
                if noisy > highest:
                    chosen, highest = policy.moves.items[index], noisy
            if self._chance.below(50) == 0:  # other players blunder, and the policy must know what to do then
                chosen = policy.moves.items[self._chance.below(policy.moves.size)]
            if tried > 1:
                self._record(board, trial, solver, tried)
            board.apply_and_note(chosen)

    def _record(self, board: Board, trial: Board, solver: Solver, tried: int) -> None:
        self.move_counts.append(tried)
        self._reader.read_position(board)
        self._keep_features()
        for index in range(tried):
            self._reader.read_move(board, self._tried[index])
            self._keep_features()
            trial.become(board)
            trial.apply_and_note(self._tried[index])
            self._policy.play_until(trial, 8, self._clock)
            self.margins.append((1 - 2 * (board.seat & 1)) * solver.value(trial, -1e9, 1e9))

    def _keep_features(self) -> None:
        self.feature_counts.append(self._reader.size)
        self.features.fromlist([self._reader.active[index] for index in range(self._reader.size)])
