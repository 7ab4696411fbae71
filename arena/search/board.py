# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, binding=False
"""A deal with open cards, as bitmaps: its moves and what they do. Nothing here checks its input."""

from __future__ import annotations

from arena.scopa import GameState
from arena.scopa.rules import SMALL_HAND
from arena.search import bits
from arena.search.chance import Chance

MAX_MOVES = 1024  # as in the .pxd files; `loading` refuses any table that could ever offer more
MAX_LATER_HANDS = 10  # as in board.pxd
_HAND = SMALL_HAND  # bound again so that board.pxd can give it a type

# What a seat has let on about a rank, from the weakest hint to the strongest. 0 is nothing.
_IGNORED = 1  # that rank could have taken, and the seat took with another
_LAID = 2  # it laid one, so it may hold more
_LAID_BOLDLY = 3  # and doing so offered a scopa to that rank
_PASSED = 4  # that rank could have taken, and the seat took nothing
_REFUSED = 5  # that rank would have made a scopa or taken a prized card


class Moves:
    """A list of moves that is filled again and again."""

    def __init__(self) -> None:
        self.items = bits.zeros(MAX_MOVES)
        self.size = 0

    def add(self, move: int) -> None:
        self.items[self.size] = move
        self.size += 1

    def add_sums(self, cards: int, total: int, move: int) -> None:
        """Add each way to extend `move` with `cards` whose ranks add up to `total`."""
        cards &= bits.only(4 * total) - 1
        while cards:
            card = bits.lowest(cards)
            cards &= cards - 1
            missing = total - (card >> 2) - 1
            if missing:
                self.add_sums(cards, missing, move | bits.only(card))
            else:
                self.add(move | bits.only(card))


class Board:
    """The cards left on the table after the last play stay there; `goal` hands them out.

    With two players, seats 2 and 3 hold nothing and `last_seat` is 1, which also serves as a mask. `stock` counts
    the `stock_cards`, and `later_hands` holds them as they will be dealt, from the last hand to the next.
    """

    def load(self, state: GameState) -> Board:
        self.hands = state.hand_bits + bits.zeros(4 - len(state.hand_bits))
        self.last_seat = len(state.hand_bits) - 1
        later = [hand.bits for hands in state.redeals for hand in hands]
        self.later_hands = later[::-1] + bits.zeros(MAX_LATER_HANDS - len(later))
        self.stock_cards = sum(later)
        self.stock = state.stock
        self.table = state.table_bits
        self.piles = list(state.pile_bits)
        self.scope = list(state.scope)
        self.last_capture = -1 if state.last_capture is None else state.last_capture
        self.seat = state.seat
        self.remaining = state.cards_remaining
        self.ace_sweeps = state.rules.ace_sweeps
        self.ace_scopa = state.rules.ace_scopa
        self.ace_takes_itself = state.rules.ace_takes_itself
        self.ace_takes_only_ace = state.rules.ace_takes_only_ace
        self.napula = state.rules.napula
        self.hints: list[int] = bits.zeros(4)
        return self

    def copy(self) -> Board:
        twin = Board()
        twin.hands, twin.hints = bits.zeros(4), bits.zeros(4)
        twin.piles, twin.scope = bits.zeros(2), bits.zeros(2)
        if self.stock:  # without one, nothing reads them
            twin.later_hands = bits.zeros(MAX_LATER_HANDS)
        twin.become(self)
        return twin

    def become(self, other: Board) -> None:
        for seat in range(4):
            self.hands[seat] = other.hands[seat]
            self.hints[seat] = other.hints[seat]
        for team in range(2):
            self.piles[team] = other.piles[team]
            self.scope[team] = other.scope[team]
        if other.stock:
            for index in range(other.stock // _HAND):
                self.later_hands[index] = other.later_hands[index]
        self.stock_cards = other.stock_cards
        self.stock = other.stock
        self.last_seat = other.last_seat
        self.table = other.table
        self.last_capture = other.last_capture
        self.seat = other.seat
        self.remaining = other.remaining
        self.ace_sweeps = other.ace_sweeps
        self.ace_scopa = other.ace_scopa
        self.ace_takes_itself = other.ace_takes_itself
        self.ace_takes_only_ace = other.ace_takes_only_ace
        self.napula = other.napula

    def list_moves(self, cards: int, moves: Moves) -> None:
        """Fill `moves` with every move of `cards`, in the protocol's order."""
        moves.size = 0
        sums = self.sums(self.table)
        while cards:
            card = bits.lowest(cards)
            cards &= cards - 1
            laid = card * bits.only(40)
            same_rank = self.table & 15 * bits.only(card & ~3)
            if card < 4 and self.ace_sweeps and not (same_rank and self.ace_takes_only_ace):
                moves.add(laid | (bits.only(card) if self.ace_takes_itself and not self.table else self.table))
                continue
            if sums >> (card >> 2) + 1 & 1:
                moves.add_sums(same_rank or self.table, (card >> 2) + 1, laid)
            else:
                moves.add(laid)

    def legal_moves(self, moves: Moves) -> list[int]:
        self.list_moves(self.hands[self.seat], moves)
        return [moves.items[index] for index in range(moves.size)]

    def is_scopa(self, move: int) -> bool:
        if not self.table or move & bits.DECK != self.table or self.remaining == 1:
            return False
        return move >> 40 >= 4 or not self.ace_sweeps or self.ace_scopa

    def apply(self, move: int) -> None:
        card_bit = bits.only(move >> 40)
        take = move & bits.DECK
        team = self.seat & 1
        self.hands[self.seat] &= ~card_bit
        if take:
            self.scope[team] += self.is_scopa(move)
            self.piles[team] |= take | card_bit
            self.table &= ~take
            self.last_capture = team
        else:
            self.table |= card_bit
        self.seat = self.seat + 1 & self.last_seat
        self.remaining -= 1
        if self.remaining == self.stock and self.stock:
            self._deal_again()

    def _deal_again(self) -> None:
        for seat in range(self.last_seat + 1):
            self.stock -= _HAND
            self.hands[seat] = self.later_hands[self.stock // _HAND]
            self.stock_cards ^= self.hands[seat]
            self.hints[seat] = 0

    def apply_and_note(self, move: int) -> None:
        """`apply`, noting what an onlooker learns about the seat's hand. `hints` has four bits for each rank."""
        self.hints[self.seat] = self._hints_after(move, self.sums(self.table))
        self.apply(move)

    def _hints_after(self, move: int, sums: int) -> int:
        card, take = move >> 40, move & bits.DECK
        left, hints = self.table & ~take, self.hints[self.seat]
        level = _IGNORED if take else _PASSED
        while sums:
            hints = _raised(hints, bits.lowest(sums), level)
            sums &= sums - 1
        total = self.total(self.table)
        if left and total <= 10:
            hints = _raised(hints, total, _REFUSED)
        cards = prized = left & (0x1000111 if self.napula else 0x1000000)
        while cards:
            hints = _raised(hints, (bits.lowest(cards) >> 2) + 1, _REFUSED)
            cards &= cards - 1
        if self.ace_sweeps and left:
            level = _PASSED if bits.count(left) + bits.count(left & bits.COINS) > 2 else _IGNORED
            hints = _raised(hints, 1, _REFUSED if prized else level)
        hints &= ~(15 * bits.only(card & ~3))
        return hints if take else _raised(hints, (card >> 2) + 1, _LAID if self.table else _LAID_BOLDLY)

    def total(self, cards: int) -> int:
        """The sum of the ranks of `cards`."""
        total = 0
        while cards:
            total += (bits.lowest(cards) >> 2) + 1
            cards &= cards - 1
        return total

    def sums(self, cards: int) -> int:
        """Bit r is set if some of `cards` add up to the rank r."""
        sums = 1
        while cards:
            sums |= sums << (bits.lowest(cards) >> 2) + 1 & 2047
            cards &= cards - 1
        return sums - 1

    def redeal(self, viewer: int, chance: Chance) -> None:
        """Shuffle the cards that `viewer` cannot see among the other hands and the stock."""
        unseen = self.hands[viewer + 1 & 3] | self.hands[viewer + 2 & 3] | self.hands[viewer + 3 & 3]
        if self.stock:
            unseen |= self.stock_cards
            self.stock_cards = 0
            for index in range(self.stock // _HAND):
                self.later_hands[index] = chance.cards(unseen, _HAND)
                self.stock_cards |= self.later_hands[index]
                unseen ^= self.later_hands[index]
        for offset in range(1, self.last_seat):
            seat = viewer + offset & self.last_seat
            self.hands[seat] = chance.cards(unseen, bits.count(self.hands[seat]))
            unseen ^= self.hands[seat]
        self.hands[viewer + self.last_seat & self.last_seat] = unseen


def _raised(hints: int, rank: int, level: int) -> int:
    shift = 4 * rank - 4
    old = hints >> shift & 15
    return hints + max(level - old, 0) * bits.only(shift)
