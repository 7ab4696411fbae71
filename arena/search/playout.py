# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, binding=False
"""A quick way to finish a deal: epsilon-greedy play, each seat looking only at its own hand."""

from arena.search import bits
from arena.search.board import Board, Moves
from arena.search.chance import Chance

# In tenths of a point, roughly.
_SCOPA = 10
_SCOPA_RISK = 3  # for each unseen card that could make one
_SWEEPING_ACE = 6
_WORTH = [1 + 2 * (card % 4 == 0) + 10 * (card == 24) + {6: 3, 5: 1, 0: 1}.get(card // 4, 0) for card in range(40)]
_NAPULA_WORTH = [6 * (card in (0, 4, 8)) + 2 * (card == 12) for card in range(40)]


class Playout:
    """Each move is the greedy one, except for `random_percent` of them."""

    def __init__(self, board: Board, chance: Chance, random_percent: int) -> None:
        self._chance = chance
        self._random_percent = random_percent
        self._moves = Moves()
        self._worth = [_WORTH[card] + board.napula * _NAPULA_WORTH[card] for card in range(40)]

    def finish(self, board: Board) -> None:
        moves, chance = self._moves, self._chance
        while board.remaining:
            if chance.below(100) < self._random_percent:
                board.list_moves(bits.only(chance.card(board.hands[board.seat])), moves)
                board.apply(moves.items[chance.below(moves.size)])
            else:
                board.apply(self._greedy_move(board))

    def _greedy_move(self, board: Board) -> int:
        """The richest capture, or else the cheapest card; in either case, loath to leave a scopa."""
        moves = self._moves
        board.list_moves(board.hands[board.seat], moves)
        others = board.hands[board.seat + 1 & 3] | board.hands[board.seat + 2 & 3] | board.hands[board.seat + 3 & 3]
        unseen = bits.rank_counts(others | board.stock_cards)
        total, cards = 0, board.table
        while cards:
            total += (bits.lowest(cards) >> 2) + 1
            cards &= cards - 1
        luck = self._chance.below(1 << 30)
        best, highest = 0, -1000000
        for index in range(moves.size):
            move = moves.items[index]
            card, take = move >> 40, move & bits.DECK
            gain, left = -self._worth[card], total + (card >> 2) + 1
            if take:
                gain = -_SWEEPING_ACE if card < 4 and board.ace_sweeps else self._worth[card]
                if take == board.table:
                    gain += _SCOPA * board.is_scopa(move)
                left = total
                while take:
                    taken = bits.lowest(take)
                    take &= take - 1
                    gain += self._worth[taken]
                    left -= (taken >> 2) + 1
            risky_total = left * (left > 0) * (left <= 10)  # arithmetic, since such branches cannot be predicted
            gain -= _SCOPA_RISK * (unseen << 4 >> 4 * risky_total & 7)
            gain = 8 * gain + (luck >> 3 * (index % 10) & 7)  # ties fall at random
            best = move if gain > highest else best
            highest = max(gain, highest)
        return best
