# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, binding=False
"""The champion's search: the policy's favourite moves are played out on the same worlds until one stands out."""

from arena.search import bits
from arena.search.belief import Belief
from arena.search.board import Board
from arena.search.clock import Clock
from arena.search.lookahead import Lookahead
from arena.search.tuning import Tuning

MAX_RUNNERS = 8  # as in the .pxd
WORLDS_PER_LAP = 16
NEGLIGIBLE = 0.02  # points


class Race:
    """Runners are numbered in the policy's order of preference."""

    def __init__(
        self, ranking: list[tuple[float, int]], belief: Belief, lookahead: Lookahead, tuning: Tuning, clock: Clock
    ) -> None:
        self._belief = belief
        self._lookahead = lookahead
        self._clock = clock
        self._first_steps, self._steps_per_world = tuning.first_steps, tuning.steps_per_world
        self._rating_worlds = tuning.rating_worlds
        self._usual_variance, self._drop_at = tuning.usual_variance, tuning.drop_at
        entries = _distinct(ranking, belief.world)[:MAX_RUNNERS]
        self._running = list(range(len(entries)))
        self._moves = [move for _, move in entries]
        self._results = bits.zeros(MAX_RUNNERS)
        self._totals = bits.zeros(MAX_RUNNERS)
        self._totals_a_lap_ago = bits.zeros(MAX_RUNNERS)
        self._squared_gaps = bits.zeros(MAX_RUNNERS * MAX_RUNNERS)
        for runner, (loss, _) in enumerate(entries):
            self._totals[runner] = self._totals_a_lap_ago[runner] = -loss * self._rating_worlds
        self._worlds = 0

    def run(self, playouts: int) -> int:
        """The best move after about this many playouts, or fewer if the race is decided or time is up."""
        while len(self._running) > 1 and playouts > 0:
            self._belief.walk(self._steps_per_world if self._worlds else self._first_steps, self._clock)
            if not self._play_world():
                break
            playouts -= len(self._running)
            if self._worlds % WORLDS_PER_LAP == 0:
                self._end_lap()
        return self._moves[self._leader()]

    def _play_world(self) -> bool:
        """Play every runner out on the belief's world. A world that the clock cuts short does not count."""
        for runner in self._running:
            self._results[runner] = self._lookahead.value(self._belief.world, self._moves[runner])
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
        error = bits.sqrt(self._squared_gaps[8 * runner + leader] + self._usual_variance * self._rating_worlds)
        return runner != leader and behind + NEGLIGIBLE > self._drop_at * (error / worlds)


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
