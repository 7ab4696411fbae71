"""Rules alone, as strong players know them. Each rule adds to a play's worth, in points, and the best play is made.

It counts the cards, leaves no scopa, protects sevens and low coins, keeps the ranks paired on the dealer's team and
unpairs them on the other (spariglio), and spends an ace only on a table that is worth it.
"""

from math import comb

from arena.sdk import Card, CardSet, Play, View, run

# What cards are worth. training/tune_expert.py suggests values for all these numbers.
CARD = 0.18
COIN = 0.34
SETTEBELLO = 0.57
SEVEN = 0.10
SIX = 0.06
NAPULA_CARD = 0.93  # the last of 1d, 2d and 3d that a team needs
NAPULA_RUN = 0.26  # the coin that would lengthen its run

# How much each rule counts.
SCOPA_RISK = 1.80
EXPOSURE = 0.86  # of the cards that the next player could take
ACE_EXPOSURE = 0.20  # the same, with an ace
PROSPECT = 0.56  # of table cards that we can match later
CARD_SPENT = 0.68
ACE_KEPT = 1.15
EMPTY_TABLE = 0.04  # the next player must lay a card, and our partner may sweep it
PAIRING = 0.03
LAST_CAPTURE = 1.14

# How a laid card changes the odds that its player holds a rank.
SAME_RANK = 2.81  # players lay from a pair
PASSED_UP = 0.45  # this rank could have taken


class Position:
    """What counting the cards tells the seat on turn."""

    def __init__(self, view: View) -> None:
        self.view = view
        self.rules = view.rules
        self.hand, self.unseen = view.hand, view.unseen
        self.ours, self.theirs = view.captured[view.team], view.captured[1 - view.team]
        self.worth = {card: self.card_worth(card) for card in view.in_play}
        self.next_holds = self.chances_of_holding((view.seat + 1) % view.rules.players)

    def card_worth(self, card: Card) -> float:
        """What it is worth that our team takes this card, for the points that are still open."""
        worth = CARD if max(len(self.ours), len(self.theirs)) <= 20 else CARD / 4
        worth += SEVEN * (card.rank == 7) + SIX * (card.rank == 6) + SETTEBELLO * (card == "7d")
        if card.suit == "d":
            coins = [pile.of_suit("d") for pile in (self.ours, self.theirs)]
            worth += COIN if max(map(len, coins)) < 6 else 0
            if self.rules.napula:
                worth += napula_worth(card, coins[0], coins[1]) + napula_worth(card, coins[1], coins[0])
        return worth

    def chances_of_holding(self, seat: int) -> dict[int, float]:
        """The chance that a seat holds each rank: by counting, and then by what it laid and did not take."""
        size, unseen = self.view.hand_sizes[seat], len(self.unseen)
        history = self.view.history
        if self.rules.has_stock:
            # Earlier hands tell nothing about this one, and a seat with no cards is about to get new ones.
            since_dealt = self.rules.players * self.rules.cards_per_hand - sum(self.view.hand_sizes)
            history = history[-since_dealt:] if size and since_dealt else []
            size = size or (self.rules.cards_per_hand if self.view.stock else 0)
        hints = dict.fromkeys(range(1, 11), 1.0)
        table = self.view.table
        for played in reversed(history):
            table = (table | played.take) - CardSet([played.card])
            if played.seat == seat and not played.take:
                hints[played.card.rank] *= SAME_RANK
                for rank in takes_by_rank(table):
                    hints[rank] *= PASSED_UP
        chances = {}
        for rank, hint in hints.items():
            lacks = comb(unseen - self.unseen.count(rank), size) / comb(unseen, size)
            chances[rank] = hint * (1 - lacks) / (hint * (1 - lacks) + lacks)
        return chances

    def play_worth(self, play: Play) -> float:
        taken, scopa, table = self.view.outcome(play)
        hand = self.hand - CardSet([play.card])
        takes = takes_by_rank(table)
        worth = sum(self.worth[card] for card in taken) + scopa
        worth -= self.cost_of_spending(play.card)
        worth -= self.danger(table, takes)
        worth += self.prospects(table, takes, hand)
        worth += self.pairing(table | hand | self.unseen)
        if taken and self.view.cards_remaining <= 8:
            worth += LAST_CAPTURE * sum(self.worth[card] for card in table) / (1 + self.view.cards_remaining // 4)
        return worth

    def cost_of_spending(self, card: Card) -> float:
        """A good card may still be banked later, and an ace may sweep a richer table."""
        cost = CARD_SPENT * self.worth[card]
        if card.rank == 1 and self.rules.ace_sweeps:
            cost += ACE_KEPT * min(1, (len(self.hand) - self.hand.count(1)) / 3)
        return cost

    def danger(self, table: CardSet, takes: dict[int, list[CardSet]]) -> float:
        """What the next player can expect from this table, making the best capture that it has a card for."""
        threats = []
        for rank, options in takes.items():
            if self.unseen.count(rank) and not (rank == 1 and self.rules.ace_sweeps):
                loot = max(sum(self.worth[card] for card in take) for take in options) + self.usual_worth(rank)
                scopa = table in options and self.view.cards_remaining > 2
                threats.append((EXPOSURE * loot + SCOPA_RISK * scopa, self.next_holds[rank]))
        if self.rules.ace_sweeps and table:
            loot = sum(self.worth[card] for card in table)
            threats.append((ACE_EXPOSURE * loot + SCOPA_RISK * self.rules.ace_scopa, self.next_holds[1]))
        danger, none_better = 0.0, 1.0
        for loss, chance in sorted(threats, reverse=True):
            danger += none_better * chance * loss
            none_better *= 1 - chance
        return danger

    def usual_worth(self, rank: int) -> float:
        cards = self.unseen.of_rank(rank)
        return sum(self.worth[card] for card in cards) / len(cards)

    def prospects(self, table: CardSet, takes: dict[int, list[CardSet]], hand: CardSet) -> float:
        """Cards that we can take back later, or an opponent's trouble with an empty table."""
        if not table:
            return EMPTY_TABLE
        return PROSPECT * sum(
            (self.worth[card] + CARD) * hand.count(card.rank) / (hand.count(card.rank) + self.unseen.count(card.rank))
            for card in table
            if hand.count(card.rank)
        )

    def pairing(self, in_play: CardSet) -> float:
        """While every rank is paired, the dealer takes last and has the last word on each rank."""
        unpaired = sum(in_play.count(rank) % 2 for rank in range(1, 11))
        return PAIRING * unpaired * (-1 if self.view.dealer % 2 == self.view.team else 1)


def napula_worth(coin: Card, pile: CardSet, rival_pile: CardSet) -> float:
    """What a coin adds to one team's hope of the napula."""
    if any(card.rank <= max(coin.rank, 3) for card in rival_pile):
        return 0
    missing = max(coin.rank, 3) - 1 - sum(card.rank <= max(coin.rank, 3) for card in pile)
    return (NAPULA_CARD if coin.rank <= 3 else NAPULA_RUN) * 0.5**missing


def takes_by_rank(table: CardSet) -> dict[int, list[CardSet]]:
    """What an ordinary card of each rank could take."""
    sums = [(0, 0)]
    for card in table:
        sums += [(total + card.rank, bits | 1 << card.number) for total, bits in sums if total + card.rank <= 10]
    takes: dict[int, list[CardSet]] = {}
    for total, bits in sums[1:]:
        if bits.bit_count() == 1 or not table.count(total):
            takes.setdefault(total, []).append(CardSet.from_bits(bits))
    return takes


def play(view: View) -> Play:
    return max(view.legal, key=Position(view).play_worth)


if __name__ == "__main__":
    run(play)
