"""The cards of one deal, before any is played."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from arena.scopa.cards import CardSet
from arena.scopa.rules import Rules

Redeals = tuple[tuple[CardSet, ...], ...]


class Layout(NamedTuple):
    """The cards as dealt. It unpacks as three items, and `hands` are the first ones, by seat.

    >>> layout = Layout(1, (CardSet("1d"), CardSet("2d")), CardSet("3d"))
    >>> layout.redeals
    ()
    >>> layout.with_redeals([(CardSet("4d"), CardSet("5d"))]).redeals
    ((CardSet('4d'), CardSet('5d')),)
    """

    dealer: int
    hands: tuple[CardSet, ...]
    table: CardSet

    @property
    def redeals(self) -> Redeals:
        """The later `hands` in order, which make up the stock."""
        return ()

    def with_redeals(self, redeals: Iterable[Iterable[CardSet]]) -> Layout:
        """This layout with these later hands."""
        later = tuple(map(tuple, redeals))
        if not later:
            return Layout(*self)
        layout = _StockedLayout(*self)
        layout._redeals = later
        return layout


class _StockedLayout(Layout):
    """The stock is no fourth item, because callers unpack three. So a tuple's methods must be told about it."""

    _redeals: Redeals

    @property
    def redeals(self) -> Redeals:
        return self._redeals

    def _replace(self, **changes: Any) -> Layout:  # type: ignore[override]
        return Layout(*self)._replace(**changes).with_redeals(self._redeals)

    __replace__ = _replace  # for copy.replace, from Python 3.13

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Layout) and self[:] == other[:] and self._redeals == other.redeals

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash((*self, self._redeals))

    def __repr__(self) -> str:
        return f"{Layout(*self)!r}.with_redeals({self._redeals!r})"


def redeals_of(stock: Sequence[str], rules: Rules) -> Redeals:
    """The hands that a stock makes when it is dealt in order."""
    size = rules.cards_per_hand
    hands = [CardSet(stock[start : start + size]) for start in range(0, len(stock), size)]
    return tuple(tuple(hands[start : start + rules.players]) for start in range(0, len(hands), rules.players))
