"""One deal in progress, with every card known."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from arena.scopa.captures import check_play, is_scopa, legal_plays, table_after
from arena.scopa.cards import CARDS, CardSet, Play, Played
from arena.scopa.layout import Layout, Redeals
from arena.scopa.rules import Rules
from arena.scopa.scoring import Points, Stats
from arena.scopa.view import View, position_of

_ONE = 1  # 64 bits wide when compiled, which a literal is not


class GameState:
    """The hands, the table, the piles and whose turn it is. Pairs are indexed by team.

    A deal may start part-way: the hands' sizes tell how far it has gone and who plays next.
    `stock` counts the undealt cards, `redeals` are the hands that they will make, and `cards_remaining` includes them.

    >>> from arena.scopa import ALL_PRESETS
    >>> from arena.scopa.dealing import layouts
    >>> rules = ALL_PRESETS["scopa"]
    >>> state = GameState.of(rules, next(layouts(b"any key", rules)))
    >>> for _ in range(6):
    ...     scopa = state.play(state.legal_plays()[0])
    >>> [len(hand) for hand in state.hands], state.stock, state.cards_remaining
    ([3, 3], 24, 30)
    """

    def __init__(
        self,
        rules: Rules,
        dealer: int,
        hands: Sequence[CardSet],
        table: CardSet,
        score: tuple[int, int] = (0, 0),
        deal: int = 1,
        redeals: Redeals | None = None,
    ) -> None:
        if len(hands) != rules.players:
            raise ValueError(f"these rules are for {rules.players} players, but there are {len(hands)} hands")
        if redeals is None and rules.has_stock:
            raise ValueError("these rules have a stock: start the deal with GameState.of(rules, layout)")
        self.rules = rules
        self.dealer = dealer
        self.score = score
        self.deal = deal
        self.hand_bits = [hand.bits for hand in hands]
        self.table_bits = table.bits
        self.pile_bits = [0, 0]
        self.scope = [0, 0]
        self.last_capture: int | None = None
        self.redeals = tuple(redeals or ())
        self.stock = sum([len(hand) for later in redeals for hand in later]) if redeals else 0
        self.cards_remaining = sum([bits.bit_count() for bits in self.hand_bits]) + self.stock
        self._last_seat = len(hands) - 1  # 1 or 3, so it also serves as a mask
        self.seat = (dealer + 1 - self.cards_remaining) % len(hands)
        self.moves: list[tuple[int, int, int]] = []

    @classmethod
    def of(cls, rules: Rules, layout: Layout, score: tuple[int, int] = (0, 0), deal: int = 1) -> GameState:
        """The start of a deal, with its stock if it has one."""
        dealer, hands, table = layout
        return cls(rules, dealer, hands, table, score, deal, layout.redeals)

    @property
    def hands(self) -> list[CardSet]:
        return [CardSet.from_bits(bits) for bits in self.hand_bits]

    @property
    def table(self) -> CardSet:
        return CardSet.from_bits(self.table_bits)

    @property
    def captured(self) -> list[CardSet]:
        return [CardSet.from_bits(bits) for bits in self.pile_bits]

    @property
    def stats(self) -> list[Stats]:
        return [Stats.of(bits, self.rules.napula) for bits in self.pile_bits]

    @property
    def history(self) -> list[Played]:
        return [Played(seat, CARDS[card], CardSet.from_bits(take)) for seat, card, take in self.moves]

    @property
    def is_over(self) -> bool:
        return self.cards_remaining == 0

    def legal_plays(self) -> list[Play]:
        return legal_plays(self.hands[self.seat], self.table, self.rules)

    def play(self, play: Play) -> bool:
        """Make a play for the seat on turn, or raise `IllegalPlay`. Returns whether it was a scopa."""
        check_play(play, self.hands[self.seat], self.table, self.rules)
        return self.apply(play.card.number, play.take.bits)

    def apply(self, card: int, take: int) -> bool:
        """`play` for a card number and a bitmap that are known to be legal."""
        seat = self.seat
        team = seat % 2
        self.cards_remaining -= 1
        last_card = self.cards_remaining == 0
        scopa = is_scopa(self.table_bits, card, take, last_card, self.rules)
        self.hand_bits[seat] ^= _ONE << card
        self.table_bits = table_after(self.table_bits, card, take)
        if take:
            self.pile_bits[team] |= take | _ONE << card
            self.scope[team] += scopa
            self.last_capture = team
        if last_card and self.last_capture is not None:
            self.pile_bits[self.last_capture] |= self.table_bits
            self.table_bits = 0
        self.moves.append((seat, card, take))
        self.seat = seat + 1 & self._last_seat
        if self.cards_remaining == self.stock and not last_card:
            self._deal_again()
        return scopa

    def _deal_again(self) -> None:
        hands, self.redeals = self.redeals[0], self.redeals[1:]
        self.hand_bits = [hand.bits for hand in hands]
        self.stock -= sum([len(hand) for hand in hands])

    def points(self) -> tuple[Points, Points]:
        """Each team's points from the piles as they stand: the deal's result once it is over."""
        first, second = self.stats
        return Points.of(self.scope[0], first, second), Points.of(self.scope[1], second, first)

    def view(self, time_ms: int = 1000) -> View:
        """What the seat on turn may know."""
        history = [played.fields() for played in self.history]
        players = self.rules.players
        legal = [{"card": str(card), "take": take.names()} for card, take in self.legal_plays()]
        fields: dict[str, Any] = {
            "seat": self.seat,
            "hand": self.hands[self.seat].names(),
            "hand_sizes": [len(hand) for hand in self.hands],
            "table": self.table.names(),
            "captured": [pile.names() for pile in self.captured],
            **({"stock": self.stock} if self.rules.has_stock else {}),
            "score": list(self.score),
            "scope": list(self.scope),
            "dealer": self.dealer,
            "position": position_of(self.seat, self.dealer, players),
            "deal": self.deal,
            "play": self.rules.plays_per_deal - self.cards_remaining + 1,
            "stats": [{**stats._asdict(), "primiera": list(stats.primiera)} for stats in self.stats],
            "last_capture": self.last_capture,
            "recent": history[-players:],
        }
        turn = {"type": "turn", "time_ms": time_ms, "bank_ms": 0, "view": fields, "legal": legal}
        return View(turn, self.rules, history)
