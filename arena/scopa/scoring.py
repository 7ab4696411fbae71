"""What a pile of cards is worth, and who has won the match."""

from __future__ import annotations

from typing import NamedTuple

from arena.scopa.cards import COIN_BITS, NUMBERS

PRIMIERA_VALUES = {7: 21, 6: 18, 1: 16, 5: 15, 4: 14, 3: 13, 2: 12, 8: 10, 9: 10, 10: 10}
NAPOLEONE = 10
_COINS = COIN_BITS
_SETTEBELLO = NUMBERS["7d"]
_BY_VALUE = tuple(PRIMIERA_VALUES.items())


def _best_value(suit_bits: int) -> int:
    """The primiera value of the suit whose cards stand where the coins do."""
    for rank, value in _BY_VALUE:
        shift = 4 * (rank - 1)
        if suit_bits >> shift & 1:
            return value
    return 0


def _napula(pile: int) -> int:
    run = 0
    while pile >> 4 * run & 1:
        run += 1
    return run if run >= 3 else 0


def pile_stats(pile: int, napula_counts: bool) -> tuple[int, int, bool, tuple[int, ...], int]:
    """The fields of `Stats`, for the referee, which has no time for the class."""
    primiera = _best_value(pile), _best_value(pile >> 1), _best_value(pile >> 2), _best_value(pile >> 3)
    napula = _napula(pile) if napula_counts else 0
    return int.bit_count(pile), int.bit_count(pile & _COINS), bool(pile >> _SETTEBELLO & 1), primiera, napula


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
        return cls(*pile_stats(pile, napula_counts))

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
