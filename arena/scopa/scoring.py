"""What a pile of cards is worth, and who has won the match."""

from __future__ import annotations

from typing import NamedTuple

from arena.scopa.cards import COIN_BITS, NUMBERS

PRIMIERA_VALUES = {7: 21, 6: 18, 1: 16, 5: 15, 4: 14, 3: 13, 2: 12, 8: 10, 9: 10, 10: 10}
NAPOLEONE = 10
_COINS = COIN_BITS
_SETTEBELLO = NUMBERS["7d"]
_RANKS_BY_VALUE, _VALUES = list(PRIMIERA_VALUES), list(PRIMIERA_VALUES.values())


def count_cards(pile: int) -> int:
    """`pile.bit_count()`, which compiled code could only ask of an object."""
    ranks = (pile & _COINS) + (pile >> 1 & _COINS) + (pile >> 2 & _COINS) + (pile >> 3 & _COINS)
    return (ranks + (ranks >> 4) & 15 * (_COINS // 17)) % 255


def count_coins(pile: int) -> int:
    return count_cards(pile & _COINS)


def has_settebello(pile: int) -> bool:
    return pile >> _SETTEBELLO & 1 == 1


def best_value(suit_bits: int) -> int:
    """The primiera value of the suit whose cards stand where the coins do."""
    for index in range(10):
        if suit_bits >> 4 * (_RANKS_BY_VALUE[index] - 1) & 1:
            return _VALUES[index]
    return 0


def napula_points(pile: int) -> int:
    run = 0
    while pile >> 4 * run & 1:
        run += 1
    return run if run >= 3 else 0


class Stats(NamedTuple):
    """A team's running statistics: what its pile holds towards each point.

    >>> from arena.scopa import CardSet
    >>> Stats.of(CardSet("1d 2d 3d 7c").bits)
    Stats(cards=4, coins=3, settebello=False, primiera=(16, 21, 0, 0), napula=3)
    """

    cards: int
    coins: int
    settebello: bool
    primiera: tuple[int, ...]
    """The best value in denari, coppe, spade and bastoni; 0 for a missing suit."""
    napula: int
    """The points of the run of coins from the ace; 0 under rules without the napula."""

    @classmethod
    def of(cls, pile: int, napula_counts: bool = True) -> Stats:
        """The statistics of a pile, given as a bitmap."""
        primiera = best_value(pile), best_value(pile >> 1), best_value(pile >> 2), best_value(pile >> 3)
        napula = napula_points(pile) if napula_counts else 0
        return cls(count_cards(pile), count_coins(pile), has_settebello(pile), primiera, napula)

    @property
    def primiera_total(self) -> int:
        """0 for a team that lacks a suit, since it cannot win the primiera."""
        return sum(self.primiera) if all(self.primiera) else 0


class Points(NamedTuple):
    """What a team scored in one deal.

    >>> Points(scope=2, cards=1, coins=0, settebello=1, primiera=0, napula=0).total
    4
    """

    scope: int
    cards: int
    coins: int
    settebello: int
    primiera: int
    napula: int

    @classmethod
    def of(cls, scope: int, ours: Stats, theirs: Stats) -> Points:
        return cls(
            scope,
            int(ours.cards > 20),
            int(ours.coins >= 6),
            int(ours.settebello),
            int(ours.primiera_total > theirs.primiera_total),
            ours.napula,
        )

    @property
    def total(self) -> int:
        return sum(self)


def match_result(score: tuple[int, int], points: tuple[Points, Points], target: int) -> tuple[int, str] | None:
    """The winning team and the reason, given the score after a deal and that deal's points."""
    for team in (0, 1):
        if points[team].napula == NAPOLEONE:
            return team, "napoleone"
    if max(score) >= target and score[0] != score[1]:
        return int(score[1] > score[0]), "target"
    return None
