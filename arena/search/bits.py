"""Arithmetic on bitmaps of cards. Compiled modules get the same names from `c_bits.pxd`, as inline C.

Bit `4 * (rank - 1) + suit` stands for a card. A *move* is the bitmap that it takes, with the card's number above it.
"""

import math
from typing import Any

DECK = 0xFFFFFFFFFF
COINS = 0x1111111111
WORD = 0xFFFFFFFFFFFFFFFF

exp = math.exp
log = math.log
sqrt = math.sqrt
count = int.bit_count


def only(card: int) -> int:
    return 1 << card


def lowest(cards: int) -> int:
    return (cards & -cards).bit_length() - 1


def rank_counts(cards: int) -> int:
    """Each rank's four bits replaced by the number of its cards."""
    return (cards & COINS) + (cards >> 1 & COINS) + (cards >> 2 & COINS) + (cards >> 3 & COINS)


def zeros(size: int) -> list[Any]:
    """What a C array starts from: Cython copies any list into one, but refuses `[0] * size` written in place."""
    return [0] * size
