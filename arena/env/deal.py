# cython: boundscheck=False, wraparound=False, cdivision=True, initializedcheck=False, auto_pickle=False
"""A deal as the encoding needs it, and the one piece of code that encodes. Nothing here checks its input."""

from typing import Any

from arena.env.version0 import ACTION_AT, CARD_OF, CHOICE_OF, FIELDS
from arena.scopa import Rules
from arena.search import bits
from arena.search.board import Board, Moves

# Bound again so that deal.pxd can give them types.
_CARD_OF, _CHOICE_OF, _ACTION_AT, _ACTIONS = CARD_OF, CHOICE_OF, ACTION_AT, len(CARD_OF)
_HAND, _TABLE, _UNSEEN = FIELDS["hand"].start, FIELDS["table"].start, FIELDS["unseen"].start
_OUR_PILE, _THEIR_PILE = FIELDS["our_pile"].start, FIELDS["their_pile"].start
_PLAYED_BY, _PLAYED_AT, _TAKEN_AT = FIELDS["played_by_me"].start, FIELDS["played_at"].start, FIELDS["taken_at"].start
_HAND_RANKS, _TABLE_RANKS = FIELDS["hand_ranks"].start, FIELDS["table_ranks"].start
_UNSEEN_RANKS, _TABLE_TOTAL = FIELDS["unseen_ranks"].start, FIELDS["table_total"].start
_POSITION, _LAST_CAPTURE = FIELDS["position"].start, FIELDS["last_capture"].start
_SCOPE, _SCORE, _CARDS_REMAINING = FIELDS["scope"].start, FIELDS["score"].start, FIELDS["cards_remaining"].start
_STOCK, _TARGET, _RULES = FIELDS["stock"].start, FIELDS["target"].start, FIELDS["rules"].start


class Deal:
    """A board, with the plays that led to it and the match's score. A move is as in `arena.search.bits`."""

    def __init__(self, board: Board, rules: Rules, dealer: int, score: tuple[int, int]) -> None:
        self.board = board
        self.dealer = dealer
        self.score = list(score)
        self.target = rules.target
        self.plays_per_deal = rules.plays_per_deal
        self._played: list[int] = bits.zeros(4)
        self._played_at: list[float] = bits.zeros(40)
        self._taken_at: list[float] = bits.zeros(40)
        aces = [rules.ace_sweeps, rules.ace_scopa, rules.ace_takes_itself, rules.ace_takes_only_ace]
        self._rules = [*aces, rules.napula, rules.table_cards == 4, rules.players == 2, rules.has_stock]

    def forget_plays(self) -> None:
        for index in range(4):
            self._played[index] = 0
        for index in range(40):
            self._played_at[index] = self._taken_at[index] = 0

    def note(self, seat: int, move: int, number: int) -> None:
        """Record the deal's play of this number, counted from 1, and leave the board as it is."""
        card, taken, when = move >> 40, move & bits.DECK, number / 40.0
        self._played[seat] |= bits.only(card)
        self._played_at[card] = when
        if taken:
            self._taken_at[card] = when
        while taken:
            self._taken_at[bits.lowest(taken)] = when
            taken &= taken - 1

    def apply(self, move: int) -> None:
        self.note(self.board.seat, move, self.plays_per_deal - self.board.remaining + 1)
        self.board.apply(move)

    def move_of(self, action: int, moves: Moves) -> int:
        """The move for any whole number, or -1 unless that is a legal action. `moves` is overwritten."""
        if not 0 <= action < _ACTIONS:
            return -1
        board, card, choice = self.board, _CARD_OF[action], _CHOICE_OF[action]
        board.list_moves(board.hands[board.seat] & bits.only(card), moves)
        if not moves.size or choice > moves.size or (choice == 0) != (moves.items[0] & bits.DECK == 0):
            return -1
        move: int = moves.items[max(choice - 1, 0)]
        return move

    def action_of(self, move: int, moves: Moves) -> int:
        """The action for a move of one of the forty cards, or -1 unless it is legal. `moves` is overwritten."""
        card = move >> 40
        self.board.list_moves(self.board.hands[self.board.seat] & bits.only(card), moves)
        for index in range(moves.size):
            choice = index + 1 if move & bits.DECK else 0
            if moves.items[index] == move or _ACTION_AT[40 * choice + card] < 0:
                return _ACTION_AT[40 * choice + card]
        return -1


class Encoder:
    """Fills rows of two arrays, which must start as zeros. Of the hands, it reads only the observing seat's."""

    def __init__(self, observations: Any, masks: Any) -> None:
        self._observations = observations
        self._masks = masks.view("uint8")
        self._moves = Moves()
        self._row = 0

    def write(self, deal: Deal, seat: int, row: int) -> None:
        """A seat that is not on turn has no legal action."""
        self._row = row
        self._write_cards(deal, seat)
        self._write_progress(deal, seat)
        if seat == deal.board.seat:
            self._write_mask(deal.board)

    def _write_cards(self, deal: Deal, seat: int) -> None:
        board, team = deal.board, seat & 1
        unseen = bits.DECK ^ (board.hands[seat] | board.table | board.piles[0] | board.piles[1])
        self._mark(_HAND, board.hands[seat])
        self._mark(_TABLE, board.table)
        self._mark(_UNSEEN, unseen)
        self._mark(_OUR_PILE, board.piles[team])
        self._mark(_THEIR_PILE, board.piles[1 - team])
        for offset in range(board.last_seat + 1):
            self._mark(_PLAYED_BY + 40 * offset, deal._played[seat + offset & board.last_seat])
        for card in range(40):
            self._set(_PLAYED_AT + card, deal._played_at[card])
            self._set(_TAKEN_AT + card, deal._taken_at[card])
        self._count_ranks(_HAND_RANKS, board.hands[seat])
        self._count_ranks(_TABLE_RANKS, board.table)
        self._count_ranks(_UNSEEN_RANKS, unseen)
        total, cards = 0, board.table
        while cards:
            total += (bits.lowest(cards) >> 2) + 1
            cards &= cards - 1
        if 1 <= total <= 10:
            self._set(_TABLE_TOTAL + total - 1, 1)

    def _write_progress(self, deal: Deal, seat: int) -> None:
        board = deal.board
        place = 3 if seat == deal.dealer else seat + 3 - deal.dealer & board.last_seat
        self._set(_POSITION + place, 1)
        for side in range(2):
            team = seat + side & 1
            self._set(_LAST_CAPTURE + side, board.last_capture == team)
            self._set(_SCOPE + side, board.scope[team] / 20.0)
            self._set(_SCORE + side, min(deal.score[team] / deal.target, 1.0))
        self._set(_CARDS_REMAINING, board.remaining / 40.0)
        self._set(_STOCK, board.stock / 40.0)
        self._set(_TARGET, 1.0 / deal.target)
        for index in range(8):
            self._set(_RULES + index, deal._rules[index])

    def _write_mask(self, board: Board) -> int:
        moves, previous, choice = self._moves, -1, 0
        board.list_moves(board.hands[board.seat], moves)
        for index in range(moves.size):
            card = moves.items[index] >> 40
            choice = choice + 1 if card == previous else moves.items[index] & bits.DECK != 0
            action, previous = _ACTION_AT[40 * choice + card], card
            if action < 0:
                raise ValueError("no deal can lead to a table that gives one card so many captures")
            self._masks[self._row, action] = 1
        return 0

    def _set(self, index: int, value: float) -> None:
        self._observations[self._row, index] = value

    def _mark(self, start: int, cards: int) -> None:
        while cards:
            self._set(start + bits.lowest(cards), 1)
            cards &= cards - 1

    def _count_ranks(self, start: int, cards: int) -> None:
        counts = bits.rank_counts(cards)
        for rank in range(10):
            self._set(start + rank, (counts >> 4 * rank & 7) / 4.0)
