"""The part of a game that its author writes."""

from __future__ import annotations

import copy
from collections.abc import Mapping
from random import Random
from typing import Any, NamedTuple, Self

from arena.game.errors import GameError

Play = dict[str, Any]


class Outcome(NamedTuple):
    """How a match ended.

    >>> Outcome.by_score(61, 59), Outcome(winner=None).winner
    (Outcome(winner=0, score=(61, 59), reason='finished'), None)
    """

    winner: int | None
    """The winning side, 0 or 1, or None for a draw."""
    score: tuple[float, float] | None = None
    """Each side's points, in a game that has a `max_lead`."""
    reason: str = "finished"

    @classmethod
    def by_score(cls, first: float, second: float) -> Outcome:
        """The side with more points wins."""
        return cls(None if first == second else int(second > first), (first, second))


class GameRules:
    """The attributes and methods that make a game. `Game` adds everything else."""

    name: str = ""
    """What `hello` calls it. By default, the class's name in lower case."""
    sides: tuple[int, ...] = (0, 1)
    """The side of each seat."""
    has_chance: bool = True
    """Whether `set_up` or `apply` uses `random`. Without chance, matches begin with a random opening."""
    max_lead: float | None = None
    """The most points by which a side can win, which is what a forfeit costs. None if there are no points."""
    stakes_vary: bool = False
    """Whether the size of a win matters more than how often a side wins, as in poker."""
    plays_are_public: bool = True
    """Whether every seat may be shown what the others played."""
    max_plays: int = 10_000
    """A match that goes on for longer is the game's error."""
    options: Mapping[str, Any] = {}
    """Each option and its default: a number, a switch or a text. On an instance, the values that were chosen."""
    presets: Mapping[str, Mapping[str, Any]] = {}
    """Named sets of options, for `--rules`."""
    _arena_random: Random

    def set_up(self, random: Random) -> None:
        """Start a match. Take all chance from `random`, now or later, and keep the whole position on `self`."""
        raise NotImplementedError("a game needs set_up(self, random)")

    def seat_on_turn(self) -> int:
        """The seat that plays next. It is asked only while the match goes on."""
        raise NotImplementedError("a game needs seat_on_turn(self)")

    def view(self, seat: int) -> dict[str, Any]:
        """All that this seat may know, as JSON."""
        raise NotImplementedError("a game needs view(self, seat)")

    def legal_plays(self) -> list[Play]:
        """What the seat on turn may do, each as a JSON object. There is always at least one."""
        raise NotImplementedError("a game needs legal_plays(self)")

    def apply(self, play: Play) -> None:
        """Make one of the legal plays. The arena has checked that it is one."""
        raise NotImplementedError("a game needs apply(self, play)")

    def outcome(self) -> Outcome | None:
        """None while the match goes on."""
        raise NotImplementedError("a game needs outcome(self)")

    def picture(self, seat: int | None) -> str:
        """The position as text for a person: what this seat may know, or everything for None."""
        raise NotImplementedError("a game needs picture(self, seat)")

    def drawing(self, seat: int | None) -> str | None:
        """Optional: the same as an SVG image, which the web viewer then shows instead."""
        return None

    def new_match(self, key: bytes) -> Self:
        """A match at its start. The same key gives the same match."""
        match = copy.copy(self)
        match._arena_random = Random(key)
        match.set_up(match._arena_random)
        if hidden := [name for name in vars(match).keys() - vars(self).keys() if callable(vars(GameRules).get(name))]:
            raise GameError(f"self.{hidden[0]} hides the method {hidden[0]}() of {self.name}: rename the attribute")
        return match
