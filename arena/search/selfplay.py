# cython: boundscheck=False, wraparound=False, cdivision=True, initializedcheck=False, auto_pickle=False, binding=False
"""Examples to train the networks on. It is here, rather than in training/, to be compiled."""

import numpy as np

from arena.search import bits
from arena.search.board import MAX_MOVES, Board
from arena.search.chance import Chance
from arena.search.clock import Clock
from arena.search.features import Features
from arena.search.goal import Goal
from arena.search.lookahead import Lookahead
from arena.search.networks import Critic
from arena.search.policy import Policy

MAX_TRIED = 12  # moves at one decision


class Rows:
    """Lists of active features, laid out as a sparse matrix wants them, with a target for each."""

    def __init__(self, room: int) -> None:
        self.features = np.empty(192 * room, np.intc)
        self.ends = np.zeros(room + 1, np.intc)
        self.targets = np.empty(room, np.float32)
        self.size = 0

    def add(self, features: Features, target: float) -> None:
        start = self.ends[self.size]
        for index in range(features.size):
            self.features[start + index] = features.active[index]
        self.targets[self.size] = target
        self.size += 1
        self.ends[self.size] = start + features.size


class Examples:
    """The decisions of up to `deals` deals of self-play.

    The target of a row of `moves` is what the move led to, and that of `worlds` is what the best-rated move led to,
    less the scope already made. A row of `positions` has the number of its moves instead.
    """

    def __init__(self, policy: Policy, critic: Critic, plays: int, deals: int, seed: int) -> None:
        self.positions, self.moves, self.worlds = Rows(40 * deals), Rows(40 * MAX_TRIED * deals), Rows(40 * deals)
        self._policy, self._critic, self._plays = policy, critic, plays
        self._chance = Chance(seed)
        self._features = Features()
        self._lookaheads: dict[tuple[int, int], Lookahead] = {}
        self._tried = bits.zeros(MAX_MOVES)

    def play_deal(self, board: Board) -> None:
        policy, chance = self._policy, self._chance
        exact_cards = 8 if board.last_seat == 3 else 6
        if (kind := (exact_cards, board.stock)) not in self._lookaheads:
            clock = Clock(float("inf"))
            self._lookaheads[kind] = Lookahead(
                board, policy, self._critic, self._plays, exact_cards, Goal(), clock, 0.0
            )
        lookahead = self._lookaheads[kind]
        # Other players blunder, and the policy must know what to do then, and how far to trust their hints.
        careless_seat = chance.below(4 * (board.last_seat + 1))
        while board.remaining:
            best = policy.rate(board)
            temperature = 0.35 if board.seat == careless_seat else 0.04
            self._tried[0] = chosen = policy.moves.items[best]
            tried, highest = 1, -1e9
            for index in range(policy.moves.size):
                loss = policy.ratings[best] - policy.ratings[index]
                if index != best and tried < MAX_TRIED and chance.fraction() < 0.08 + 1.5 * bits.exp(-3 * loss):
                    self._tried[tried] = policy.moves.items[index]
                    tried += 1
                noisy = -loss - temperature * bits.log(-bits.log(chance.fraction() + 1e-10))  # samples a softmax
                if noisy > highest:
                    chosen, highest = policy.moves.items[index], noisy
            if chance.below(100) == 0:
                chosen = policy.moves.items[chance.below(policy.moves.size)]
            self._record(board, lookahead, tried)
            board.apply_and_note(chosen)

    def _record(self, board: Board, lookahead: Lookahead, tried: int) -> None:
        features, team = self._features, board.seat & 1
        value = lookahead.value(board, self._tried[0])
        if board.remaining > 6:  # the rest is always solved
            features.read_world(board)
            self.worlds.add(features, value - board.scope[team] + board.scope[1 - team])
        if tried > 1:
            features.read_position(board)
            self.positions.add(features, tried)
            for index in range(tried):
                features.read_move(board, self._tried[index])
                self.moves.add(features, lookahead.value(board, self._tried[index]) if index else value)
