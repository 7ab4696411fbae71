# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, binding=False
"""What a finished deal is worth to team 0. Team 1 wants the opposite."""

from arena.scopa import Rules
from arena.scopa.scoring import PRIMIERA_VALUES
from arena.search import bits
from arena.search.board import Board

# The ranks from the best for the primiera to the worst, each as the number of its coin, and their values.
_PRIMIERA_CARDS = [4 * (rank - 1) for rank in PRIMIERA_VALUES]
_PRIMIERA_VALUES = list(PRIMIERA_VALUES.values())


class Goal:
    """The deal's margin in points."""

    def __init__(self) -> None:
        self.points = [0, 0]
        self.napoleone = -1

    def count(self, board: Board) -> None:
        """Set each team's `points`, and `napoleone` to the team that made one, or -1."""
        self.napoleone = -1
        primiera_lead = 0
        for team in range(2):
            pile = board.piles[team] | (board.table if board.last_capture == team else 0)
            points = board.scope[team] + (bits.count(pile) > 20) + (bits.count(pile & bits.COINS) > 5)
            points += pile >> 24 & 1
            if board.napula and pile & 0x111 == 0x111:
                run = bits.lowest(bits.COINS & ~pile | bits.only(40)) >> 2
                points += run
                if run == 10:
                    self.napoleone = team
            self.points[team] = points
            primiera_lead += (1 - 2 * team) * _primiera(pile)
        if primiera_lead:
            self.points[primiera_lead < 0] += 1

    def value(self, board: Board) -> float:
        self.count(board)
        return self.points[0] - self.points[1]


class MatchGoal(Goal):
    """The chance of winning the match, scaled so that one more point in this deal is worth about 1."""

    def __init__(self, rules: Rules, score: tuple[int, int]) -> None:
        super().__init__()
        self._target = rules.target
        self._first, self._second = score
        # A team's usual points in a deal, and the standard deviation of a deal's margin, between equals.
        self._pace, self._spread = (3.4, 5.0) if rules.napula else (3.0, 3.5)
        chance = self._chance(self._first, self._second, 0.0)
        slope = self._chance(self._first + 0.5, self._second - 0.5, 0.0) - chance
        self._scale = 1 / max(slope, 0.02) if max(score) < rules.target else 8.0

    def _chance(self, first: float, second: float, extra_deals: float) -> float:
        """The lead as a random walk over the deals that are likely to remain."""
        deals = max(self._target - max(first, second), 0.0) / self._pace + extra_deals
        surprise = 1.7 * (first - second) / (self._spread * bits.sqrt(max(deals, 0.5)))
        return 0.5 + 0.5 * surprise / bits.sqrt(3.2 + surprise * surprise)

    def value(self, board: Board) -> float:
        self.count(board)
        first, second = self._first + self.points[0], self._second + self.points[1]
        if self.napoleone >= 0:
            chance = 1.0 - self.napoleone
        elif max(first, second) >= self._target and first != second:
            chance = 1.0 if first > second else 0.0
        else:
            chance = self._chance(first, second, 0.2)
        # The margin keeps play sound in a match that looks decided.
        return 0.9 * self._scale * (chance - 0.5) + 0.1 * (self.points[0] - self.points[1])


def _primiera(pile: int) -> int:
    total = 0
    missing_suits = 15
    for index in range(10):
        found = pile >> _PRIMIERA_CARDS[index] & missing_suits
        total += _PRIMIERA_VALUES[index] * ((found & 1) + (found >> 1 & 1) + (found >> 2 & 1) + (found >> 3))
        missing_suits ^= found
        if not missing_suits:
            return total
    return 0
