# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, binding=False
"""What a move leads to in one world: the policy plays on, and then the critic judges or the solver ends the deal."""

from arena.search.board import Board
from arena.search.clock import Clock
from arena.search.goal import Goal
from arena.search.networks import Critic
from arena.search.policy import Policy
from arena.search.solver import Solver


class Lookahead:
    """The policy makes `plays` plays after the move, or stops sooner at the last `exact_cards`.

    `critic_share` of the value is the critic's mean opinion of the boards on the way.
    """

    def __init__(
        self,
        board: Board,
        policy: Policy,
        critic: Critic,
        plays: int,
        exact_cards: int,
        goal: Goal,
        clock: Clock,
        critic_share: float,
    ) -> None:
        self._policy = policy
        self._critic = critic
        self._critic_share = critic_share
        self._plays = plays
        self._exact_cards = exact_cards
        self._clock = clock
        self._solver = Solver(board, goal, clock, exact_cards)
        self._trial = board.copy()

    def value(self, world: Board, move: int) -> float:
        """For the team that makes the move. It means nothing once time is up."""
        trial = self._trial
        trial.become(world)
        trial.apply_and_note(move)
        last = min(max(trial.remaining - self._plays, self._exact_cards), trial.remaining)
        opinion = 0.0
        if self._critic_share:
            for remaining in range(trial.remaining, last - 1, -1):
                self._policy.play_until(trial, remaining, self._clock)
                opinion += self._critic.value(trial) / (world.remaining - last)
        self._policy.play_until(trial, last, self._clock)
        if self._clock.expired:
            return 0.0
        if last > self._exact_cards:
            ending = self._critic.value(trial)
        else:
            ending = self._solver.value(trial, -1e9, 1e9)
        return (1 - 2 * (world.seat & 1)) * (self._critic_share * opinion + (1 - self._critic_share) * ending)
