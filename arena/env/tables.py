# cython: boundscheck=False, wraparound=False, cdivision=True, initializedcheck=False, auto_pickle=False
"""The loops behind `Batch`: endless matches at many tables. Nothing here checks an array's shape."""

from typing import Any

import numpy as np

from arena.env.deal import Deal, Encoder
from arena.scopa import GameState, Rules
from arena.scopa.dealing import layouts
from arena.search import bits
from arena.search.board import Board, Moves
from arena.search.chance import Chance
from arena.search.goal import Goal

_KINGS = 0xF000000000


class Tables:
    """An episode is a match if `by_match`, and otherwise each deal of one."""

    def __init__(self, size: int, rules: Rules, by_match: bool, seed: int) -> None:
        self._chance, self._goal, self._moves = Chance(seed), Goal(), Moves()
        self._chosen = np.zeros(size, np.longlong)
        self._by_match = by_match
        self._players, self._hand_size, self._table_cards = rules.players, rules.cards_per_hand, rules.table_cards
        board = Board().load(GameState.of(rules, next(layouts(b"", rules))))  # for its rules; the cards are replaced
        self._deals: list[Deal] = []
        for _ in range(size):
            self._deals.append(Deal(board.copy(), rules, 0, (0, 0)))
            self._start_match(self._deals[len(self._deals) - 1])

    def observe(self, encoder: Encoder, seats: Any) -> None:
        for row in range(len(self._deals)):
            deal = self._deals[row]
            seats[row] = deal.board.seat
            encoder.write(deal, deal.board.seat, row)

    def choose(self, actions: Any) -> int:
        """Look up each table's move for `play`. Returns the first table whose action is not legal, or -1."""
        for row in range(len(self._deals)):
            deal = self._deals[row]
            self._chosen[row] = deal.move_of(actions[row], self._moves)
            if self._chosen[row] < 0:
                return row
        return -1

    def play(self, rewards: Any, done: Any) -> None:
        """Make the chosen moves, and deal again where a deal ends. Both arrays must start as zeros."""
        for row in range(len(self._deals)):
            deal = self._deals[row]
            deal.apply(int(self._chosen[row]))
            if deal.board.remaining:
                continue
            winner = self._score(deal)
            if winner >= 0 or not self._by_match:
                lead = 1 - 2 * winner if self._by_match else self._goal.points[0] - self._goal.points[1]
                done[row] = 1
                for seat in range(self._players):
                    rewards[row, seat] = -lead if seat & 1 else lead
            if winner >= 0:
                self._start_match(deal)
            else:
                deal.dealer = deal.dealer + 1 & deal.board.last_seat
                self._start_deal(deal)

    def _score(self, deal: Deal) -> int:
        """Add a finished deal's points. Returns the team that has won the match, or -1."""
        goal = self._goal
        goal.count(deal.board)
        for team in range(2):
            deal.score[team] += goal.points[team]
        if goal.napoleone < 0 and max(deal.score[0], deal.score[1]) >= deal.target and deal.score[0] != deal.score[1]:
            return deal.score[1] > deal.score[0]
        return goal.napoleone

    def _start_match(self, deal: Deal) -> None:
        deal.score[0] = deal.score[1] = 0
        deal.dealer = self._chance.below(self._players)
        self._start_deal(deal)

    def _start_deal(self, deal: Deal) -> None:
        board = deal.board
        board.table = _KINGS
        while bits.count(board.table & _KINGS) >= 3:
            board.table = self._chance.cards(bits.DECK, self._table_cards)
        rest = bits.DECK ^ board.table
        for index in range(self._players):
            board.hands[index] = self._chance.cards(rest, self._hand_size)
            rest ^= board.hands[index]
        board.stock_cards, board.stock = rest, bits.count(rest)
        for index in range(board.stock // self._hand_size):
            board.later_hands[index] = self._chance.cards(rest, self._hand_size)
            rest ^= board.later_hands[index]
        for index in range(2):
            board.piles[index] = 0
            board.scope[index] = 0
        board.last_capture = -1
        board.seat = deal.dealer + 1 & board.last_seat
        board.remaining = deal.plays_per_deal
        deal.forget_plays()
