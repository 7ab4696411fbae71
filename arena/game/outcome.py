"""How a match ended, as a game tells it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(init=False)
class Outcome:
    """Give the `winner`, or each side's `places`, or let `by_score` work them out. Equal places are ties.

    >>> Outcome.by_score(12, 30, 30, 7).places
    (3, 1, 1, 4)
    >>> Outcome(places=[2, 1, 3]).winner, Outcome(winner=None).winner
    (1, None)
    """

    winner: int | None
    """The side that is first alone, or None."""
    score: tuple[float, ...] | None
    """Each side's points, if the game has any."""
    reason: str
    places: tuple[int, ...] | None
    """Each side's place, from 1. None if only the winner was given, and then the other sides tie behind it."""

    def __init__(
        self,
        winner: int | None = None,
        score: Iterable[float] | None = None,
        reason: str = "finished",
        *,
        places: Iterable[float] | None = None,
        scores: Iterable[float] | None = None,
    ) -> None:
        points = score if scores is None else scores
        self.score = None if points is None else tuple(points)
        self.places = None if places is None else ranks(list(places))
        self.winner = winner if self.places is None else winner_of(self.places)
        self.reason = reason

    @property
    def scores(self) -> tuple[float, ...] | None:
        return self.score

    @classmethod
    def by_score(cls, *scores: Any, reason: str = "finished") -> Outcome:
        """A score for each side. The highest comes first."""
        return cls(places=[sum(other > own for other in scores) for own in scores], scores=scores, reason=reason)


def ranks(values: Sequence[Any]) -> tuple[int, ...]:
    """The lowest value is 1st. Equal values share the best of their places."""
    return tuple(1 + sum(bool(other < own) for other in values) for own in values)


def winner_of(places: Sequence[int]) -> int | None:
    return places.index(1) if places.count(1) == 1 else None
