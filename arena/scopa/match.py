"""A match: deals one after another until a team has won."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from arena.scopa.cards import CARDS, CardSet, Played
from arena.scopa.layout import Layout
from arena.scopa.rules import Rules
from arena.scopa.scoring import Points, match_result
from arena.scopa.state import GameState


class DealRecord(NamedTuple):
    """A deal as played. `points` is None if a forfeit cut it short."""

    layout: Layout
    moves: list[tuple[int, int, int]]
    """Seat, card number and bitmap taken: `plays` without the cost of its objects."""
    points: tuple[Points, Points] | None

    @property
    def plays(self) -> list[Played]:
        return [Played(seat, CARDS[card], CardSet.from_bits(take)) for seat, card, take in self.moves]


class Match:
    """Play on `state`, and call `end_deal` each time it is over, until there is a `winner`.

    >>> from arena.scopa.dealing import layouts
    >>> rules = Rules(target=11)
    >>> match = Match(rules, layouts(b"any key", rules))
    >>> while match.winner is None:
    ...     while not match.state.is_over:
    ...         scopa = match.state.play(match.state.legal_plays()[0])
    ...     points = match.end_deal()
    >>> match.reason, match.score[match.winner] >= 11
    ('target', True)
    """

    def __init__(self, rules: Rules, layouts: Iterator[Layout]) -> None:
        self.rules = rules
        self.score = (0, 0)
        self.deals: list[DealRecord] = []
        self.winner: int | None = None
        self.reason = ""
        self._layouts = layouts
        self._start_deal()

    def _start_deal(self) -> None:
        self._layout = next(self._layouts)
        self.state = GameState.of(self.rules, self._layout, self.score, len(self.deals) + 1)

    def end_deal(self) -> tuple[Points, Points]:
        """Score the finished deal, then deal again or declare the winner."""
        points = self.state.points()
        self.deals.append(DealRecord(self._layout, self.state.moves, points))
        self.score = (self.score[0] + points[0].total, self.score[1] + points[1].total)
        if result := match_result(self.score, points, self.rules.target):
            self.winner, self.reason = result
        else:
            self._start_deal()
        return points

    @property
    def deal_so_far(self) -> DealRecord:
        return DealRecord(self._layout, self.state.moves, None)

    def forfeit(self, seat: int) -> None:
        self.deals.append(self.deal_so_far)
        self.winner, self.reason = 1 - seat % 2, "forfeit"
