# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, binding=False
"""What the champion's networks see: a few dozen active features out of some thousands.

Seats and teams are counted from the seat on turn. Any change here needs new weights: see training/train_champion.py.
"""

from arena.search import bits
from arena.search.board import Board

POLICY_FEATURES = 3806
CRITIC_FEATURES = 3041


class Features:
    """Each `read_…` leaves its features in `active[:size]`. Groups of features take consecutive ranges."""

    def __init__(self) -> None:
        self.active = bits.zeros(192)
        self.size = self.base = 0
        self._hints: list[int] = bits.zeros(4)
        self._counts = bits.zeros(4)

    def read_position(self, board: Board) -> None:
        """What all the moves of a position share. It reads only what the seat on turn may know."""
        self._read_public(board)
        hand, ours, theirs = board.hands[board.seat], self._ours, self._theirs
        unseen = bits.DECK & ~(hand | ours | theirs | board.table)
        self._held, self._unseen = bits.rank_counts(hand), bits.rank_counts(unseen)
        for rank in range(10):
            self._one_of(5 * (self._held >> 4 * rank & 7) + (self._unseen >> 4 * rank & 7), 21)
        coins = 0  # where three coins at a time are
        for rank in range(9):
            card = 4 * rank
            place = (hand >> card & 1) + 2 * (unseen >> card & 1) + 3 * (ours >> card & 1) + 4 * (theirs >> card & 1)
            coins = 5 * coins + place
            if rank == 2 or rank == 5:
                self._one_of(coins if board.napula else 0, 125)
                coins = 0
            elif rank == 6:
                self._one_of(place, 5)
        self._one_of(6 * min(bits.count(hand & bits.COINS), 5) + min(bits.count(unseen & bits.COINS), 5), 36)
        self._one_of(self._pair_of_hints(0), 36)
        self._one_of(self._pair_of_hints(6), 36)
        self._move_base = self.base

    def read_move(self, board: Board, move: int) -> None:
        """Call `read_position` first."""
        card, take = move >> 40, move & bits.DECK
        rank, takes = card >> 2, take != 0
        held = self._held - bits.only(4 * rank)
        same_held, same_unseen = held >> 4 * rank & 7, self._unseen >> 4 * rank & 7
        self.size, self.base = 0, self._move_base
        self._one_of(2 * self._kind(card) + takes, 160)
        self._one_of(32 * rank + 8 * same_held + 2 * same_unseen + takes, 320)
        self._one_of(2 * self._pair_of_hints(rank) + takes, 72)
        self._one_of(24 * self._hint(0, rank) + 4 * self._hint(3, rank) + 2 * (same_held != 0) + takes, 144)
        self._one_of(4 * self._round + (takes + (take & take - 1 != 0) if not board.is_scopa(move) else 3), 40)
        cards = take
        while cards:
            self._add(self._kind(bits.lowest(cards)))
            cards &= cards - 1
        self.base += 80
        self._read_table_left(board, board.table & ~take if takes else board.table | bits.only(card), held)

    def _read_table_left(self, board: Board, table: int, held: int) -> None:
        total = singles = worth = 0
        cards = table
        while cards:
            card = bits.lowest(cards)
            cards &= cards - 1
            rank, grade = card >> 2, self._grade(card)
            unseen, ours = self._unseen >> 4 * rank & 3, held >> 4 * rank & 7 != 0
            total += rank + 1
            singles |= 2 << rank
            worth += 1 + grade + 4 * (grade == 3)
            self._add(8 * self._kind(card) + 2 * unseen + ours)
            if unseen:
                self._add(640 + 108 * grade + 36 * (unseen - 1) + self._pair_of_hints(rank))
                self._add(640 + 432 + 36 * grade + 12 * (unseen - 1) + 2 * self._hint(3, rank) + ours)
        self.base += 640 + 432 + 144
        sums = board.sums(table) & ~singles
        while sums:
            rank = bits.lowest(sums) - 1
            sums &= sums - 1
            unseen = self._unseen >> 4 * rank & 7
            self._add(10 * rank + 2 * unseen + (held >> 4 * rank & 7 != 0))
            if unseen:
                self._add(100 + 36 * (min(unseen, 3) - 1) + self._pair_of_hints(rank))
        self.base += 100 + 108
        if 0 < total <= 10:  # a scopa is on offer
            unseen, ours = self._unseen >> 4 * total - 4 & 7, held >> 4 * total - 4 & 7 != 0
            self._add(10 * self._round + 2 * unseen + ours)
            if unseen:
                self._add(100 + 72 * (unseen - 1) + 2 * self._pair_of_hints(total - 1) + ours)
                self._add(100 + 288 + 12 * (unseen - 1) + 2 * self._hint(3, total - 1) + ours)
        self.base += 100 + 288 + 48
        self._one_of(min(total, 31), 32)
        self._one_of(10 * min(bits.count(table), 4) + 2 * (self._unseen & 7) + (held & 7 != 0), 50)
        if board.ace_sweeps and self._unseen & 7:
            self._add(24 * min(worth + 1 >> 1, 7) + 6 * ((self._unseen & 7) - 1) + self._hint(1, 0))
        self.base += 192
        unpaired = bits.count((held + self._unseen + bits.rank_counts(table)) & bits.COINS)
        self._one_of(4 * min(unpaired, 7) + (board.remaining & 3), 32)

    def read_world(self, board: Board) -> None:
        """The board with every hand open. The order of the stock is not read."""
        self._read_public(board)
        for offset in range(4):
            self._counts[offset] = bits.rank_counts(self._hand(board, offset))
        table_counts = bits.rank_counts(board.table)
        sums, total = board.sums(board.table), board.total(board.table)
        for rank in range(10):
            shares = 0
            for offset in range(4):
                count = self._counts[offset] >> 4 * rank & 7
                shares = 3 * shares + min(count, 2)
            shares = 2 * shares + (table_counts >> 4 * rank & 7 != 0)
            self._add(162 * rank + shares)
            if sums >> rank + 1 & 1:
                self._add(1620 + 32 * (total == rank + 1) + 16 * (shares & 1) + self._holders(rank))
        self.base += 1620 + 64
        low_coins = 0
        for rank in range(10):
            place = self._place(board, 4 * rank)
            self._one_of(place, 8)
            if rank < 3:
                low_coins = 8 * low_coins + place
        self._one_of(low_coins if board.napula else 0, 512)
        for offset in range(5):
            self._read_stakes(self._hand(board, offset) if offset < 4 else board.table, offset)
        self.base += 5 * 48
        for offset in range(4):
            self._read_hints(offset)
        self.base += 4 * 24
        stock_counts = bits.rank_counts(board.stock_cards)
        for rank in range(10 if board.stock else 0):
            self._add(5 * rank + (stock_counts >> 4 * rank & 7))
        self.base += 50
        self._one_of(16 * min(bits.count(board.table), 5) + self._holders(0), 96)
        self._one_of(min(total, 31), 32)

    def _read_stakes(self, cards: int, place: int) -> None:
        """Each card that matters, with the seats that could take it."""
        cards &= bits.COINS | self._prized
        while cards:
            card = bits.lowest(cards)
            cards &= cards - 1
            self._add(48 * place + 16 * (self._grade(card) - 1) + self._holders(card >> 2))

    def _read_hints(self, offset: int) -> None:
        """Whether a seat's stronger hints are true."""
        live = self._counts[0] + self._counts[1] + self._counts[2] + self._counts[3]
        for rank in range(10):
            hint, count = self._hint(offset, rank), self._counts[offset] >> 4 * rank & 7
            others = (live >> 4 * rank & 7) - count
            if hint > 1 and count + others:
                self._add(24 * offset + 6 * (hint - 2) + 3 * (count != 0) + min(others, 2))

    def _read_public(self, board: Board) -> None:
        team = board.seat & 1
        self._ours, self._theirs = ours, theirs = board.piles[team], board.piles[1 - team]
        self._we_want = _wanted(ours, theirs, board.napula)
        self._they_want = _wanted(theirs, ours, board.napula)
        self._prized = self._we_want | self._they_want | 0x1000000
        self._round = board.remaining - 1 >> 2
        for offset in range(4):
            self._hints[offset] = board.hints[board.seat + offset & board.last_seat] if offset <= board.last_seat else 0
        self.size = self.base = 0
        self._one_of(board.remaining - 1, 40)
        self._one_of(board.ace_scopa + 2 * board.ace_takes_itself + 4 * board.ace_takes_only_ace + 8 * board.napula, 16)
        self._one_of(board.ace_sweeps + 2 * (board.last_seat == 1) + 4 * (board.stock != 0), 8)
        self._one_of(7 * min(bits.count(ours & bits.COINS), 6) + min(bits.count(theirs & bits.COINS), 6), 49)
        self._one_of(min(bits.count(ours), 21), 22)
        self._one_of(min(bits.count(theirs), 21), 22)
        self._one_of(5 * bits.count(ours >> 24 & 15) + bits.count(theirs >> 24 & 15), 25)
        self._one_of(5 * bits.count(ours >> 20 & 15) + bits.count(theirs >> 20 & 15), 25)
        self._one_of(2 * min(self._round, 3) + (board.last_capture == team), 8)
        for suit in range(4):
            self._add(6 * _best_in_suit(ours >> suit) + _best_in_suit(theirs >> suit))
        self.base += 36

    def _hand(self, board: Board, offset: int) -> int:
        return board.hands[board.seat + offset & board.last_seat] if offset <= board.last_seat else 0

    def _place(self, board: Board, card: int) -> int:
        """0 to 7: a seat's hand, the table, either pile, or the stock."""
        place = 4 * (board.table >> card & 1) + 5 * (self._ours >> card & 1) + 6 * (self._theirs >> card & 1)
        for offset in range(1, 4):
            place += offset * (self._hand(board, offset) >> card & 1)
        return place + 7 * (board.stock_cards >> card & 1)

    def _holders(self, rank: int) -> int:
        """0 to 15: a bit for each seat that holds this rank."""
        holders = 0
        for offset in range(4):
            holders |= (self._counts[offset] >> 4 * rank & 7 != 0) << offset
        return holders

    def _kind(self, card: int) -> int:
        """0 to 79: the card's rank, whether it is a coin, and which teams have a special use for it."""
        return 8 * (card >> 2) + 4 * (card & 3 == 0) + 2 * (self._we_want >> card & 1) + (self._they_want >> card & 1)

    def _grade(self, card: int) -> int:
        """0 to 3: a plain card, a coin, a card for the primiera, or a prized coin."""
        return (card & 3 == 0) + 2 * (self._prized >> card & 1)

    def _hint(self, offset: int, rank: int) -> int:
        """0 to 5. Here and in the rest of this class, ranks count from 0."""
        return self._hints[offset] >> 4 * rank & 7

    def _pair_of_hints(self, rank: int) -> int:
        """0 to 35: what the next player and the partner have let on about this rank."""
        return 6 * self._hint(1, rank) + self._hint(2, rank)

    def _add(self, value: int) -> None:
        self.active[self.size] = self.base + value
        self.size += 1

    def _one_of(self, value: int, values: int) -> None:
        self._add(value)
        self.base += values


def _best_in_suit(pile: int) -> int:
    """0 to 5: the pile's best coin for the primiera, as none, a face, a 2 to 5, the ace, the 6 or the 7."""
    best = max(5 * (pile >> 24 & 1), 4 * (pile >> 20 & 1), 3 * (pile & 1))
    return max(best, (pile & bits.COINS != 0) + (pile & 0x11110 != 0))


def _wanted(pile: int, rival_pile: int, napula: bool) -> int:
    """The next coins of this pile's napula, and the sevens and sixes of other suits that would lift its primiera."""
    no_seven = ~pile >> 24 & 14
    wanted = no_seven << 24 | (no_seven & ~pile >> 20 & rival_pile >> 24) << 20
    if napula and not rival_pile & 0x111:
        run = bits.lowest(bits.COINS & ~pile | bits.only(40))
        end = min(bits.lowest(rival_pile & bits.COINS | bits.only(40)), max(run + 8, 16))
        wanted |= bits.COINS & bits.only(end) - 1
    return wanted
