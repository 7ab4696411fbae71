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
STEPS_PER_WORLD = 8
WORLDS_PER_LAP = 16
USUAL_VARIANCE = 15.0  # of the difference between two moves' playouts on one world
DROP_AT = 2.5  # standard errors behind the leader
NEGLIGIBLE = 0.02  # points


class Race:
    """Runners are numbered in the policy's order of preference."""

    def __init__(self, board: Board, policy: Policy, belief: Belief, goal: Goal, clock: Clock) -> None:
        self._policy = policy
        self._belief = belief
        self._clock = clock
        # A playout's last cards are solved. Early in the deal, more playouts are worth more than a longer ending.
        self._exact_cards = 12 if board.remaining <= 28 else 8
        self._solver = Solver(board, goal, clock, self._exact_cards)
        self._trial = board.copy()
        self._sign = 1 - 2 * (board.seat & 1)
        entries = _distinct(policy.ranking(board), board)[:MOST_RUNNERS]
        self._running = list(range(len(entries)))
        self._moves = [move for _, move in entries]
        self._results = bits.zeros(MOST_RUNNERS)
        self._totals = bits.zeros(MOST_RUNNERS)
        self._totals_a_lap_ago = bits.zeros(MOST_RUNNERS)
        self._squared_gaps = bits.zeros(MOST_RUNNERS * MOST_RUNNERS)
        # The policy's rating counts as this many worlds. It is worth less as the deal turns to tactics.
        self._rating_worlds = board.remaining * board.remaining / 7.0
        for runner, (loss, _) in enumerate(entries):
            self._totals[runner] = self._totals_a_lap_ago[runner] = -loss * self._rating_worlds
        self._worlds = 0

    def run(self, playouts: int) -> int:
        """The best move after about this many playouts, or fewer if the race is decided or time is up."""
        while len(self._running) > 1 and playouts > 0:
            self._belief.walk(STEPS_PER_WORLD if self._worlds else FIRST_STEPS, self._clock)
            if not self._play_world():
                break
            playouts -= len(self._running)
            if self._worlds % WORLDS_PER_LAP == 0:
                self._end_lap()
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
        self._worlds += 1
        return True

    def _end_lap(self) -> None:
        """Noise is measured between laps, because one world is much like the one before it."""
        for runner in self._running:
            self._results[runner] = self._totals[runner] - self._totals_a_lap_ago[runner]
            self._totals_a_lap_ago[runner] = self._totals[runner]
        for runner in self._running:
            for rival in self._running:
                gap = self._results[runner] - self._results[rival]
                self._squared_gaps[8 * runner + rival] += gap * gap
        leader = self._leader()
        self._running = [runner for runner in self._running if not self._is_beaten(runner, leader)]

    def _leader(self) -> int:
        leader = self._running[0]
        for runner in self._running:
            if self._totals[runner] > self._totals[leader]:
                leader = runner
        return leader

    def _is_beaten(self, runner: int, leader: int) -> bool:
        """Whether the runner can no longer be better than the leader by anything that matters."""
        worlds = self._worlds + self._rating_worlds
        behind = (self._totals[leader] - self._totals[runner]) / worlds
        error = bits.sqrt(self._squared_gaps[8 * runner + leader] + USUAL_VARIANCE * self._rating_worlds) / worlds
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
