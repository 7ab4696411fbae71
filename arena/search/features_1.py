# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, binding=False
"""A position and a move as the policy of `champion@1` sees them: a few active features out of 2,048.

Only what the seat on turn may know is read. That version is released, so nothing here may change.
"""

from arena.search import bits
from arena.search.board import Board


class Features1:
    """Each `read_…` leaves its features in `active[:size]`. Groups of features take consecutive ranges."""

    def __init__(self) -> None:
        self.active = bits.zeros(64)
        self.size = 0

    def read_position(self, board: Board) -> None:
        """The features that all moves share. Call it before `read_move`."""
        team = board.seat & 1
        hand, ours, theirs = board.hands[board.seat], board.piles[team], board.piles[1 - team]
        unseen = bits.DECK & ~(hand | ours | theirs | board.table)
        self._held, self._unseen = bits.rank_counts(hand), bits.rank_counts(unseen)
        self._we_want = _wanted(ours, theirs, board.napula)
        self._they_want = _wanted(theirs, ours, board.napula)
        self._round = board.remaining - 1 >> 2
        self.size = self._base = 0
        self._one_of(board.remaining - 1, 40)
        self._one_of(board.ace_scopa + 2 * board.ace_takes_itself + 4 * board.ace_takes_only_ace + 8 * board.napula, 16)
        self._one_of(5 * (self._held & 7) + (self._unseen & 7), 25)
        self._one_of(7 * min(bits.count(ours & bits.COINS), 6) + min(bits.count(theirs & bits.COINS), 6), 49)
        self._one_of(8 * min(bits.count(ours) // 3, 7) + min(bits.count(theirs) // 3, 7), 64)
        self._one_of(5 * bits.count(ours >> 24 & 15) + bits.count(theirs >> 24 & 15), 25)
        self._one_of(5 * (self._held >> 24 & 7) + (self._unseen >> 24 & 7), 25)
        self._one_of((hand >> 24 & 1) + 2 * (unseen >> 24 & 1) + 3 * (board.table >> 24 & 1), 4)
        self._one_of(2 * min(self._round, 3) + (board.last_capture == team), 8)
        low_coins = 0  # where each of 1d, 2d and 3d is
        for card in range(0, 12, 4):
            place = (hand >> card & 1) + 2 * (unseen >> card & 1) + 3 * (ours >> card & 1) + 4 * (theirs >> card & 1)
            low_coins = 5 * low_coins + place
        self._one_of(low_coins, 125)
        self._move_base = self._base

    def read_move(self, board: Board, move: int) -> None:
        card, take = move >> 40, move & bits.DECK
        takes = take != 0
        table = board.table & ~take if takes else board.table | bits.only(card)
        held = self._held - bits.only(card & ~3)
        same_held, same_unseen = held >> (card & ~3) & 7, self._unseen >> (card & ~3) & 7
        self.size, self._base = 0, self._move_base
        self._one_of(2 * self._kind(card) + takes, 160)
        self._one_of(32 * (card >> 2) + 8 * same_held + 2 * same_unseen + takes, 320)
        self._one_of(2 * self._hints(board, (card >> 2) + 1) + takes, 32)
        self._one_of(4 * self._round + (takes + (take & take - 1 != 0) if not board.is_scopa(move) else 3), 40)
        while take:
            self._add(self._kind(bits.lowest(take)))
            take &= take - 1
        self._base += 80
        self._read_table(board, table, held)

    def _read_table(self, board: Board, table: int, held: int) -> None:
        """What the move leaves to the next player."""
        total = singles = 0
        cards = table
        while cards:
            card = bits.lowest(cards)
            cards &= cards - 1
            rank = (card >> 2) + 1
            total += rank
            singles |= 1 << rank
            self._add(4 * self._kind(card) + (self._unseen >> (card & ~3) & 3))
            self._add(320 + self._takers(board, rank, held))
        self._base += 320 + 160
        sums = board.sums(table) & ~singles
        while sums:
            rank = bits.lowest(sums)
            sums &= sums - 1
            self._add(10 * (rank - 1) + 2 * (self._unseen >> 4 * rank - 4 & 7) + (held >> 4 * rank - 4 & 7 != 0))
        self._base += 100
        if 0 < total <= 10:  # a scopa is on offer
            self._add(self._takers(board, total, held))
            self._add(160 + 5 * self._round + (self._unseen >> 4 * total - 4 & 7))
        self._base += 160 + 50
        self._one_of(min(total, 31), 32)
        self._one_of(10 * min(bits.count(table), 4) + 2 * (self._unseen & 7) + (held & 7 != 0), 50)
        unpaired = bits.count((held + self._unseen + bits.rank_counts(table)) & bits.COINS)
        self._one_of(4 * min(unpaired, 7) + (board.remaining & 3), 32)

    def _kind(self, card: int) -> int:
        """0 to 79: the card's rank, whether it is a coin, and which teams have a special use for it."""
        return 8 * (card >> 2) + 4 * (card & 3 == 0) + 2 * (self._we_want >> card & 1) + (self._they_want >> card & 1)

    def _hints(self, board: Board, rank: int) -> int:
        """0 to 15: what the next player and the partner have let on about this rank."""
        following, partner = board.seat + 1 & 3, board.seat + 2 & 3
        shown = (board.shown[following] >> rank & 1) + 2 * (board.shown[partner] >> rank & 1)
        return shown + 4 * (board.passed[following] >> rank & 1) + 8 * (board.passed[partner] >> rank & 1)

    def _takers(self, board: Board, rank: int, held: int) -> int:
        """0 to 159: who may hold a card of this rank."""
        unseen = self._unseen >> 4 * rank - 4 & 7
        return 32 * unseen + 16 * (held >> 4 * rank - 4 & 7 != 0) + (self._hints(board, rank) if unseen else 0)

    def _add(self, value: int) -> None:
        self.active[self.size] = self._base + value
        self.size += 1

    def _one_of(self, value: int, values: int) -> None:
        self._add(value)
        self._base += values


def _wanted(pile: int, rival_pile: int, napula: bool) -> int:
    """The coins that could still be in this pile's napula, and the other suits' cards that would lift its primiera."""
    no_seven = ~pile >> 24 & 14
    no_six = no_seven & ~pile >> 20
    no_ace = no_six & ~pile
    wanted = no_seven << 24 | no_six << 20 | no_ace | (no_ace & ~pile >> 16) << 16
    if napula and not rival_pile & 0x111:
        wanted |= bits.COINS & bits.only(bits.lowest(rival_pile & bits.COINS | bits.only(40))) - 1
    return wanted
