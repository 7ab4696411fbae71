# cython: boundscheck=False, wraparound=False, cdivision=True, auto_pickle=False, binding=False
"""Random numbers that are the same compiled or not."""

import random

from arena.search import bits


class Chance:
    """Marsaglia's xorshift generator."""

    def __init__(self, seed: int) -> None:
        self._state = random.Random(seed).getrandbits(64) | 1

    def below(self, limit: int) -> int:
        state = self._state
        state ^= state << 13 & bits.WORD
        state ^= state >> 7
        state ^= state << 17 & bits.WORD
        self._state = state
        return (state >> 32) * limit >> 32

    def fraction(self) -> float:
        return self.below(1 << 30) / 1073741824.0

    def card(self, cards: int) -> int:
        """The number of one of `cards`, which must not be empty."""
        for _ in range(self.below(bits.count(cards))):
            cards &= cards - 1
        return bits.lowest(cards)

    def cards(self, cards: int, size: int) -> int:
        """Any `size` of `cards`, each choice being equally likely."""
        chosen = 0
        left = bits.count(cards)
        while size:
            rest = cards & cards - 1
            wanted = self.below(left) < size
            chosen |= (cards ^ rest) * wanted  # no branch, since it could never be predicted
            size -= wanted
            left -= 1
            cards = rest
        return chosen
