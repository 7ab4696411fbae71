"""A card, a set of cards and a play.

Card number `4 * (rank - 1) + suit` is also the card's bit in a set, so bit order is the protocol's order.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

SUITS = "dcsb"
SUIT_NAMES = {"d": "denari", "c": "coppe", "s": "spade", "b": "bastoni"}
NAMES = tuple(f"{rank}{suit}" for rank in range(1, 11) for suit in SUITS)
NUMBERS = {name: number for number, name in enumerate(NAMES)}
COIN_BITS = 0x1111111111


class Card(str):
    """One of the forty cards. It equals its own name, and is ordered by rank and then by suit.

    >>> Card("7d").rank, Card("7d").suit, Card("7d") == "7d", Card("10d") > Card("9b")
    (7, 'd', True, True)
    """

    number: int
    rank: int
    suit: str

    def __new__(cls, name: str) -> Card:
        if name.lower() not in NUMBERS:
            raise ValueError(f"{name!r} is not a card: write a rank from 1 to 10 and d, c, s or b, as in 7d")
        card = super().__new__(cls, name.lower())
        card.number = NUMBERS[card]
        card.rank = card.number // 4 + 1
        card.suit = card[-1]
        return card

    def __repr__(self) -> str:
        return str(self)

    def __lt__(self, other: str) -> bool:
        return self.number < NUMBERS[other]

    def __le__(self, other: str) -> bool:
        return self.number <= NUMBERS[other]

    def __gt__(self, other: str) -> bool:
        return self.number > NUMBERS[other]

    def __ge__(self, other: str) -> bool:
        return self.number >= NUMBERS[other]


CARDS = tuple(map(Card, NAMES))


def numbers_in(bits: int) -> list[int]:
    """The card numbers in a bitmap, in order."""
    numbers = []
    while bits:
        lowest = bits & -bits
        numbers.append(lowest.bit_length() - 1)
        bits ^= lowest
    return numbers


class CardSet:
    """An immutable set of cards, held as a bitmap.

    >>> hand = CardSet("9b 7d 7s")
    >>> "7d" in hand, hand.count(7), list(hand)
    (True, 2, [7d, 7s, 9b])
    """

    __slots__ = ("bits",)
    bits: int

    def __init__(self, cards: str | Iterable[str] = ()) -> None:
        bits = 0
        for card in cards.replace(",", " ").split() if isinstance(cards, str) else cards:
            bits |= 1 << (NUMBERS[card] if card in NUMBERS else Card(card).number)
        self.bits = bits

    @classmethod
    def from_bits(cls, bits: int) -> CardSet:
        cards = cls.__new__(cls)
        cards.bits = bits
        return cards

    def count(self, rank: int) -> int:
        """How many cards have this rank."""
        return len(self.of_rank(rank))

    def of_rank(self, rank: int) -> CardSet:
        return CardSet.from_bits(self.bits & 15 << 4 * (rank - 1) if rank >= 1 else 0)

    def of_suit(self, suit: str) -> CardSet:
        return CardSet.from_bits(self.bits & COIN_BITS << SUITS.index(suit))

    def names(self) -> list[str]:
        """The cards as the protocol writes them."""
        return [NAMES[number] for number in numbers_in(self.bits)]

    def __contains__(self, card: str) -> bool:
        return bool(self.bits >> (NUMBERS[card] if card in NUMBERS else Card(card).number) & 1)

    def __iter__(self) -> Iterator[Card]:
        return iter([CARDS[number] for number in numbers_in(self.bits)])

    def __len__(self) -> int:
        return self.bits.bit_count()

    def __or__(self, other: CardSet) -> CardSet:
        return CardSet.from_bits(self.bits | other.bits)

    def __and__(self, other: CardSet) -> CardSet:
        return CardSet.from_bits(self.bits & other.bits)

    def __sub__(self, other: CardSet) -> CardSet:
        return CardSet.from_bits(self.bits & ~other.bits)

    def __le__(self, other: CardSet) -> bool:
        return not self.bits & ~other.bits

    def __eq__(self, other: object) -> bool:
        return isinstance(other, CardSet) and self.bits == other.bits

    def __hash__(self) -> int:
        return hash(self.bits)

    def __str__(self) -> str:
        return " ".join(self.names())

    def __repr__(self) -> str:
        return f"CardSet({str(self)!r})"


NO_CARDS = CardSet()
DECK = CardSet(CARDS)
"""All forty cards."""


class Play(NamedTuple):
    """A card and the table cards it takes. Taking nothing lays the card.

    >>> str(Play.of("7d", "3c 4s")), str(Play.of("9b"))
    ('7d taking 3c 4s', '9b taking nothing')
    """

    card: Card
    take: CardSet = NO_CARDS

    @classmethod
    def of(cls, card: str, take: str | Iterable[str] = "") -> Play:
        """A play from text, as in `Play.of("7d", "3c 4s")`."""
        return cls(Card(card), CardSet(take))

    def __str__(self) -> str:
        return f"{self.card} taking {self.take or 'nothing'}"


class Played(NamedTuple):
    """A play that was made, and by which seat."""

    seat: int
    card: Card
    take: CardSet

    def fields(self) -> dict[str, object]:
        """The play as the protocol and the export write it."""
        return {"seat": self.seat, "card": str(self.card), "take": self.take.names()}
