"""Shuffling by hash: a key fixes every deal of a match, and the cards tell nothing about the key.

Stored tournaments are verified against this, so the deals of a key must never change.
"""

from collections.abc import Iterator
from hashlib import shake_256
from itertools import count

from arena.scopa.cards import CardSet
from arena.scopa.layout import Layout
from arena.scopa.rules import Rules

_ONE = 1  # 64 bits wide when compiled, which a literal is not


def layouts(key: bytes, rules: Rules) -> Iterator[Layout]:
    """The endless sequence of deals that `key` stands for. Raises `ValueError` for rules that cannot be played."""
    rules.check()
    return _layouts(key, rules)


def _layouts(key: bytes, rules: Rules) -> Iterator[Layout]:
    players, size, plays = rules.players, rules.cards_per_hand, rules.plays_per_deal
    dealer = shake_256(b"dealer" + key).digest(1)[0] % players
    for shuffle in count():
        deck = _shuffled(b"deck" + shuffle.to_bytes(4) + key)
        table = CardSet.from_bits(sum(deck[plays:]))
        if table.count(10) >= 3:
            continue
        hands = [CardSet.from_bits(sum(deck[start : start + size])) for start in range(0, plays, size)]
        layout = Layout(dealer, tuple(hands[:players]), table)
        if len(hands) > players:
            layout = layout.with_redeals(hands[at : at + players] for at in range(players, len(hands), players))
        yield layout
        dealer = (dealer + 1) % players


def _shuffled(key: bytes) -> list[int]:
    """The forty cards' bits in random order. 256 bits dwarf 40! (2^159), so the remainders are unbiased."""
    entropy = int.from_bytes(shake_256(key).digest(32))
    left, deck = (_ONE << 40) - 1, []
    for size in range(40, 0, -10):  # ten picks at a time fit in 64 bits, and are the same as one at a time
        ways = 1
        for index in range(10):
            ways *= size - index
        entropy, picks = divmod(entropy, int(ways))
        for index in range(10):
            picks, pick, rest = picks // (size - index), picks % (size - index), left
            while pick:
                rest, pick = rest & rest - 1, pick - 1
            card = rest & ~(rest - 1)
            left ^= card
            deck.append(card)
    return deck
