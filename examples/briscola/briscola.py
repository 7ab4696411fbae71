"""Briscola for two: twenty tricks, a trump suit, and 120 points to share."""

from random import Random
from typing import Any

from arena.game import Game, Outcome
from arena.game.drawing import CardTable

SUITS = {"d": "coins", "c": "cups", "s": "swords", "b": "batons"}
RANKS = (2, 4, 5, 6, 7, 8, 9, 10, 3, 1)  # from the lowest; 8 is the jack, 9 the knight and 10 the king
POINTS = {1: 11, 3: 10, 10: 4, 9: 3, 8: 2}
DECK = [f"{rank}{suit}" for suit in SUITS for rank in RANKS]
HAND_SIZE = 3


def rank(card: str) -> int:
    return int(card[:-1])


def points(cards: list[str]) -> int:
    return sum(POINTS.get(rank(card), 0) for card in cards)


def beats(card: str, led: str, trumps: str) -> bool:
    """Whether the second card of a trick wins it."""
    if card[-1] == led[-1]:
        return RANKS.index(rank(card)) > RANKS.index(rank(led))
    return card[-1] == trumps


class Briscola(Game):
    max_lead = 120

    def set_up(self, random: Random) -> None:
        deck = random.sample(DECK, len(DECK))
        self.hands = [deck[:HAND_SIZE], deck[HAND_SIZE : 2 * HAND_SIZE]]
        self.trump, *rest = deck[2 * HAND_SIZE :]
        self.stock = [*rest, self.trump]  # the card that was turned up is the last to be drawn
        self.leader = random.randrange(2)
        self.led: str | None = None
        self.taken: list[list[str]] = [[], []]
        self.last_trick: list[str] = []

    def seat_on_turn(self) -> int:
        return self.leader if self.led is None else 1 - self.leader

    def view(self, seat: int) -> dict[str, Any]:
        """Neither the other hand nor the order of the stock is in here."""
        return {
            "seat": seat,
            "hand": sorted(self.hands[seat], key=DECK.index),
            "trump": self.trump,
            "led": self.led,
            "stock": len(self.stock),
            "taken": self.taken,
            "score": [points(pile) for pile in self.taken],
        }

    def legal_plays(self) -> list[dict[str, Any]]:
        """There is no duty to follow suit."""
        return [{"card": card} for card in sorted(self.hands[self.seat_on_turn()], key=DECK.index)]

    def apply(self, play: dict[str, Any]) -> None:
        seat, card = self.seat_on_turn(), play["card"]
        self.hands[seat].remove(card)
        if self.led is None:
            self.led = card
            return
        if beats(card, self.led, self.trump[-1]):
            self.leader = seat
        self.last_trick, self.led = [self.led, card], None
        self.taken[self.leader] += self.last_trick
        for drawer in (self.leader, 1 - self.leader) if self.stock else ():
            self.hands[drawer].append(self.stock.pop(0))

    def outcome(self) -> Outcome | None:
        if any(self.hands):
            return None
        return Outcome.by_score(points(self.taken[0]), points(self.taken[1]))

    # The rest is for people.

    def hand_as_seen(self, owner: int, seat: int | None) -> list[str | None]:
        """None is a card that this seat cannot see."""
        hand = sorted(self.hands[owner], key=DECK.index)
        return [card if seat in (None, owner) else None for card in hand]

    def picture(self, seat: int | None) -> str:
        lines = [f"Trumps: {SUITS[self.trump[-1]]} ({self.trump})    Stock: {len(self.stock)}", ""]
        for each in (0, 1):
            cards = " ".join(card or "##" for card in self.hand_as_seen(each, seat))
            who = f"Seat {each}" if seat is None else "You" if each == seat else "Rival"
            lines.append(f"{who + ':':8}{cards:12}{points(self.taken[each]):4} points")
        lines += ["", f"Last trick: {' '.join(self.last_trick) or 'none'}", f"Led: {self.led or 'nothing yet'}"]
        return "\n".join(lines)

    def drawing(self, seat: int | None) -> str:
        table, own = CardTable(600, 680, "italian"), seat or 0
        for each, plate_y, hand_y, width in ((1 - own, 48, 156, 84), (own, 632, 508, 108)):
            on_turn = any(self.hands) and each == self.seat_on_turn()
            table.plate(300, plate_y, each, f"{points(self.taken[each])} points", on_turn=on_turn)
            table.hand(300, hand_y, self.hand_as_seen(each, seat), width)
        if self.stock:
            table.hand(100, 312, [self.trump, None][: len(self.stock)], 76, room=126)
            table.text(100, 394, f"Stock: {len(self.stock)}", 20)
        table.text(100, 232, f"Trumps: {SUITS[self.trump[-1]]}", 20)
        if self.led:
            table.card(300, 322, self.led, 96)
        elif self.last_trick:  # it stays in sight until the next card is led
            led, card = self.last_trick
            table.card(300, 322, led, 96, marked=not beats(card, led, self.trump[-1]))
            table.card(410, 322, card, 96, marked=beats(card, led, self.trump[-1]))
        return table.svg()

    def taps(self, seat: int, play: dict[str, Any]) -> list[str]:
        return [play["card"]]

    def commentary(self, seat: int | None) -> str:
        if self.led:
            return f"Seat {self.leader} leads {CardTable.name_of(self.led, 'italian')}."
        led, card = self.last_trick
        follower = self.leader if beats(card, led, self.trump[-1]) else 1 - self.leader
        played = f"Seat {follower} plays {CardTable.name_of(card, 'italian')}."
        worth = f", with {points(self.last_trick)} points" if points(self.last_trick) else ""
        return f"{played}\nSeat {self.leader} wins the trick{worth}."
