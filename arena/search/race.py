# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False
"""The champion's search: the policy's favourite moves are played out on the same worlds until one stands out."""

from arena.search import bits
from arena.search.belief import FIRST_STEPS, Belief
from arena.search.board import Board
from arena.search.clock import Clock
from arena.search.goal import Goal
from arena.search.policy import Policy
from arena.search.solver import Solver

MOST_RUNNERS = 8  # as in the .pxd
EXACT_CARDS = 8  # a playout's last cards are solved
RATING_WORLDS = 40  # the policy's rating of a move counts as much as this many playouts
USUAL_VARIANCE = 8.0  # of the difference between two moves' playouts
DROP_AT = 2.6  # standard errors behind the leader
NEGLIGIBLE = 0.02  # points
WORLDS_PER_LAP = 16
STEPS_PER_WORLD = 3


class Race:
    """Runners are numbered in the policy's order of preference."""

    def __init__(self, board: Board, policy: Policy, belief: Belief, goal: Goal, clock: Clock) -> None:
        self._policy = policy
        self._belief = belief
        self._clock = clock
        self._exact_cards = EXACT_CARDS
        self._solver = Solver(board, goal, clock, EXACT_CARDS)
        self._trial = board.copy()
        self._sign = 1 - 2 * (board.seat & 1)
        entries = _distinct(policy.ranking(board), board)[:MOST_RUNNERS]
        self._running = list(range(len(entries)))
        self._moves = [move for _, move in entries]
        self._totals = bits.zeros(MOST_RUNNERS)
        self._results = bits.zeros(MOST_RUNNERS)
        self._squared_gaps = bits.zeros(MOST_RUNNERS * MOST_RUNNERS)
        for runner, (loss, _) in enumerate(entries):
            self._totals[runner] = -loss * RATING_WORLDS
        self.worlds = self.playouts = 0

    def run(self, playouts: int) -> int:
        """The best move after about this many playouts, or fewer if the race is decided or time is up."""
        steps = FIRST_STEPS
        while len(self._running) > 1 and self.playouts < playouts:
            self._belief.walk(steps, self._clock)
            steps = STEPS_PER_WORLD
            if not self._play_world():
                break
            if self.worlds % WORLDS_PER_LAP == 0:
                leader = self._leader()
                self._running = [runner for runner in self._running if not self._is_beaten(runner, leader)]
        return self._moves[self._leader()]

    def _play_world(self) -> bool:
        """Play every runner out on the belief's world. A world that the clock cuts short does not count."""
        for runner in self._running:
            self._trial.become(self._belief.world)
            self._trial.apply_and_note(self._moves[runner])
            self._policy.play_until(self._trial, self._exact_cards, self._clock)
            if self._clock.expired:
                return False
            self._results[runner] = self._sign * self._solver.value(self._trial, -1e9, 1e9)
        if self._clock.expired:
            return False
        for runner in self._running:
            self._totals[runner] += self._results[runner]
            for rival in self._running:
                gap = self._results[runner] - self._results[rival]
                self._squared_gaps[8 * runner + rival] += gap * gap
        self.worlds += 1
        self.playouts += len(self._running)
        return True

    def _leader(self) -> int:
        leader = self._running[0]
        for runner in self._running:
            if self._totals[runner] > self._totals[leader]:
                leader = runner
        return leader

    def _is_beaten(self, runner: int, leader: int) -> bool:
        """Whether the runner can no longer be better than the leader by anything that matters."""
        worlds = self.worlds + RATING_WORLDS
        behind = (self._totals[leader] - self._totals[runner]) / worlds
        error = bits.sqrt(self._squared_gaps[8 * runner + leader] + USUAL_VARIANCE * WORLDS_PER_LAP) / worlds
        return runner != leader and behind + NEGLIGIBLE > DROP_AT * error


def _distinct(ranking: list[tuple[float, int]], board: Board) -> list[tuple[float, int]]:
    """Drop a move that repeats an earlier one with another suit, unless the suit could well count."""
    seen, distinct = set(), []
    for loss, move in ranking:
        card = move >> 40
        suit_counts = card & 3 == 0 or (card >> 2) + 1 in (1, 6, 7) or board.remaining <= 16
        key = (card if suit_counts else card | 3, move & bits.DECK)
        if key not in seen:
            seen.add(key)
            distinct.append((loss, move))
    return distinct
