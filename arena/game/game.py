"""A game's rules: all that its author writes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from random import Random
from typing import Any

from arena.game.outcome import Outcome
from arena.game.values import make_settings_plain

Play = dict[str, Any]


class Game:
    """The base of every game. Write the seven methods of the rules, and the arena does the rest.

    >>> from arena.game import Outcome, check_game
    >>> class Nim(Game):
    ...     has_chance = False
    ...     def set_up(self, random): self.sticks, self.mover = 10, 0
    ...     def seat_on_turn(self): return self.mover
    ...     def view(self, seat): return {"sticks": self.sticks}
    ...     def legal_plays(self): return [{"take": take} for take in (1, 2, 3) if take <= self.sticks]
    ...     def apply(self, play): self.sticks, self.mover = self.sticks - play["take"], 1 - self.mover
    ...     def outcome(self): return None if self.sticks else Outcome(winner=1 - self.mover)
    ...     def picture(self, seat): return "|" * self.sticks
    >>> check_game(Nim)

    A game may also have these methods, which the arena calls only if they are there:

    - `check_play(seat, reply)` takes any JSON object as a reply. It returns the play, or raises `IllegalPlay`.
    - `eliminate(seat)` takes a seat that has forfeited out of the match.
    - `close()` frees what a match holds, however the match ends.
    - `commentary(seat)` says what has just happened, as that seat may know it.
    - `play_name(seat, play)` is what a person who may make a play sees it called.
    - `taps(seat, play)` lists the spots of the drawing that a person taps to make a play.
    - `judge(view, plays, random)` values each of the plays from a seat's view alone, for `arena review`.
    """

    name: str = ""
    """What `hello` calls it. By default, the class's name in lower case."""
    title: str = ""
    """Its name for people. By default, the class's name."""
    sides: Sequence[int] = (0, 1)
    """The side of each seat."""
    seat_names: Sequence[str] = ()
    """What people call each seat, such as White and Black."""
    has_chance: bool = True
    """Whether `set_up` or `apply` uses `random`. Without chance, matches may begin with a random opening."""
    is_repeatable: bool = True
    """Whether the same `random` and the same plays give the same match. If not, its pictures are stored."""
    ranked_by: str | None = None
    """`place` or `score`. By default it is the score with one side or where the stakes vary, and else the place."""
    max_lead: float | None = None
    """The most points by which a side can win. With two sides that are ranked by place, a forfeit costs this."""
    min_score: float | None = None
    """The lowest score that a side can get, which is what a side that forfeits gets."""
    stakes_vary: bool = False
    """Whether the size of a win matters more than how often a side wins, as in poker."""
    plays_are_public: bool = True
    """Whether every seat may be shown what the others played."""
    max_plays: int = 10_000
    """A match that goes on for longer is the game's error. Plays that are made at once count as one."""
    default_limits: Mapping[str, float] = {}
    """The limits that hold unless the user sets them: `move_time`, `time_bank` and `start_time` in seconds, and
    `memory` in bytes."""
    options: Mapping[str, Any] = {}
    """Each option and its default: a number, a switch or a text. On an instance, the values that were chosen."""
    presets: Mapping[str, Mapping[str, Any]] = {}
    """Named sets of options, for `--rules`."""

    def __init_subclass__(cls) -> None:
        cls.name = vars(cls).get("name") or cls.__name__.lower()
        cls.title = vars(cls).get("title") or cls.__name__
        for owner in (cls, *(mixin for mixin in cls.__mro__ if not issubclass(mixin, Game))):
            make_settings_plain(owner)

    def set_up(self, random: Random) -> None:
        """Start a match. Take all chance from `random`, now or later, and keep the whole position on `self`."""
        raise NotImplementedError("a game needs set_up(self, random)")

    def seat_on_turn(self) -> int:
        """The seat that plays next. It is asked only while the match goes on."""
        raise NotImplementedError("a game needs seat_on_turn(self). For seats_on_turn, subclass SimultaneousGame")

    def view(self, seat: int) -> dict[str, Any]:
        """All that this seat may know, as JSON."""
        raise NotImplementedError("a game needs view(self, seat)")

    def legal_plays(self) -> list[Play]:
        """What the seat on turn may do, each as a JSON object. There is always at least one."""
        raise NotImplementedError("a game needs legal_plays(self)")

    def apply(self, play: Any) -> None:
        """Make a play. The arena has checked that it is legal."""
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

    def own_export_fields(self) -> dict[str, Any]:
        """Optional, and asked of a match that has ended: JSON to store with it, which the export then has."""
        return {}


class SimultaneousGame(Game):
    """A game in which several seats may move at once. None of them learns another's play before its own is in.

    >>> from arena.game import Outcome, check_game
    >>> class Pennies(SimultaneousGame):
    ...     has_chance = False
    ...     def set_up(self, random): self.coins = None
    ...     def seats_on_turn(self): return [0, 1]
    ...     def view(self, seat): return {"seat": seat}
    ...     def legal_plays(self, seat): return [{"coin": "heads"}, {"coin": "tails"}]
    ...     def apply(self, plays): self.coins = plays[0]["coin"], plays[1]["coin"]
    ...     def outcome(self): return self.coins and Outcome(winner=int(self.coins[0] != self.coins[1]))
    ...     def picture(self, seat): return str(self.coins)
    >>> check_game(Pennies)
    """

    def seats_on_turn(self) -> Sequence[int]:
        """The seats that play next. One seat makes an ordinary turn."""
        raise NotImplementedError("a simultaneous game needs seats_on_turn(self)")

    def legal_plays(self, seat: int) -> list[Play]:  # type: ignore[override]
        """What one of those seats may do, each as a JSON object. There is always at least one."""
        raise NotImplementedError("a simultaneous game needs legal_plays(self, seat)")

    def apply(self, plays: dict[int, Any]) -> None:
        """Make the play of each seat on turn."""
        raise NotImplementedError("a simultaneous game needs apply(self, plays)")
