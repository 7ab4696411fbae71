"""A table for cards, with an Italian and a French deck."""

from __future__ import annotations

from collections.abc import Container, Sequence
from functools import cache
from typing import NamedTuple

from arena.game.drawing.canvas import GOLD, Canvas, check_choice, placed, tag

_HEIGHT = 1.56
"""Of a card, in widths."""


class _Deck(NamedTuple):
    prefix: str
    """Of its shapes' ids."""
    ranks: dict[str, str]
    suits: dict[str, str]


_DECKS = {
    "french": _Deck(
        "french",
        {str(rank): str(rank) for rank in range(2, 10)}
        | {"t": "10", "j": "jack", "q": "queen", "k": "king", "a": "ace"},
        {"s": "spades", "h": "hearts", "d": "diamonds", "c": "clubs"},
    ),
    "italian": _Deck(
        "card",
        {str(rank): str(rank) for rank in range(2, 8)} | {"1": "ace", "8": "jack", "9": "knight", "10": "king"},
        {"d": "coins", "c": "cups", "s": "swords", "b": "batons"},
    ),
}


class CardTable(Canvas):
    """Green felt. A card is its rank and its suit, such as "QS" or, in the Italian deck, "10d". None is face down.

    Each card that is face up is a spot, named as it was given.

    >>> table = CardTable(600, 400, "italian")
    >>> table.hand(300, 300, ["7d", "1c", None])
    >>> table.svg().spots["1c"].label
    'the ace of cups'
    """

    def __init__(self, width: float, height: float, deck: str = "french") -> None:
        check_choice("deck", deck, _DECKS)
        super().__init__(width, height, "#5a3b22")
        self._deck = deck
        self._shapes.add("felt")
        self.box(width / 2, height / 2, width - 12, height - 12, "url(#felt)", radius=10)

    def card(self, x: float, y: float, card: str | None, width: float = 90, *, marked: bool = False) -> None:
        """A marked card has a golden edge."""
        height, prefix = width * _HEIGHT, _DECKS[self._deck].prefix
        if marked:
            self.box(x, y, width + 10, height + 10, GOLD, radius=width * 0.08 + 5)
        shape = "card-back" if card is None else f"{prefix}-{''.join(_rank_and_suit(card, self._deck))}"
        self._use(shape, width=100, height=156, transform=placed(x - width / 2, y - height / 2, width / 100))
        if card is not None:
            self.spot(card, x, y, width, height, self.name_of(card, self._deck))

    def hand(
        self,
        x: float,
        y: float,
        cards: Sequence[str | None],
        width: float = 90,
        *,
        room: float | None = None,
        marked: Container[str | None] = (),
    ) -> None:
        """A row of cards, which overlap as much as they must to fit the room. By default that is the table's width."""
        room = room or self.width - 40
        step = min(width * 1.08, (room - width) / max(len(cards) - 1, 1))
        for place, card in enumerate(cards):
            self.card(x + step * (place - (len(cards) - 1) / 2), y, card, width, marked=card in marked)
            if card is not None and place < len(cards) - 1:
                self._spots[card] = self._spots[card]._replace(width=min(width, step))

    def space(self, x: float, y: float, width: float = 90) -> None:
        """The outline of a card that is yet to come."""
        height = width * _HEIGHT
        outline: dict[str, str | float] = {
            "fill": "none",
            "stroke": "#fff4",
            "stroke_width": 2,
            "stroke_dasharray": "8 6",
            "rx": width * 0.08,
        }
        self.add(tag("rect", x=x - width / 2, y=y - height / 2, width=width, height=height, **outline))

    @staticmethod
    def name_of(card: str, deck: str = "french") -> str:
        """Such as "the queen of spades"."""
        rank, suit = _rank_and_suit(card, deck)
        return f"the {_DECKS[deck].ranks[rank]} of {_DECKS[deck].suits[suit]}"


@cache
def _rank_and_suit(card: str, deck: str) -> tuple[str, str]:
    _, ranks, suits = _DECKS[deck]
    rank, suit = str(card)[:-1].lower(), str(card)[-1:].lower()
    if (deck, rank) == ("french", "10"):
        rank = "t"
    if rank not in ranks or suit not in suits:
        raise ValueError(
            f"the {deck.capitalize()} deck has no card {card!r}: write one of the ranks {' '.join(ranks)}, "
            f"and then one of the suits {' '.join(suits)}"
        )
    return rank, suit
