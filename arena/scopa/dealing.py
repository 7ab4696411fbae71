"""Shuffling by hash: a key fixes every deal of a match, and the cards tell nothing about the key.

Stored tournaments are verified against this, so the deals of a key must never change.
"""

from collections.abc import Iterator
from hashlib import shake_256
from itertools import count

from arena.scopa.cards import CardSet
from arena.scopa.match import Layout
from arena.scopa.rules import Rules


def layouts(key: bytes, rules: Rules) -> Iterator[Layout]:
    """The endless sequence of deals that `key` stands for."""
    dealer = shake_256(b"dealer" + key).digest(1)[0] % 4
    hand_size = rules.plays_per_deal // 4
    for shuffle in count():
        deck = _shuffled(b"deck" + shuffle.to_bytes(4) + key)
        table = CardSet.from_bits(sum(deck[4 * hand_size :]))
        if table.count(10) >= 3:
            continue
        hands = [CardSet.from_bits(sum(deck[seat * hand_size : (seat + 1) * hand_size])) for seat in range(4)]
        yield Layout(dealer, tuple(hands), table)
        dealer = (dealer + 1) % 4


def _shuffled(key: bytes) -> list[int]:
    """The forty cards' bits in random order. 256 bits dwarf 40! (2^159), so the remainders are unbiased."""
    entropy = int.from_bytes(shake_256(key).digest(32))
    left = _CARD_BITS.copy()
    deck = []
    for size in range(40, 0, -1):
        entropy, pick = divmod(entropy, size)
        deck.append(left.pop(pick))
    return deck


_CARD_BITS = [1 << number for number in range(40)]
