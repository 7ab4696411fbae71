"""Reading the options that a user gives a game."""

import math
from collections.abc import Callable, Mapping
from typing import Any

from arena.game.game import Game
from arena.units import parse_switch


def parse_number(text: str) -> float:
    """A number that JSON can hold, which neither `nan` nor `inf` is."""
    if not math.isfinite(value := float(text)):
        raise ValueError(text)
    return value


_PARSERS: dict[type, Callable[[str], Any]] = {bool: parse_switch, int: int, float: parse_number}


class Options:
    """Reads and checks a game's options. Here an option has the type of its default, and any such value is good."""

    def __init__(self, rules: Game) -> None:
        self._rules = rules

    def values(self) -> dict[str, Any]:
        """Every option that a user may set, as it stands."""
        return dict(self._rules.options)

    def parse(self, option: str, text: str) -> Any:
        """An option's value from its text. Raises `ValueError`, as the methods below do."""
        default = type(self._rules).options[option]
        try:
            return _PARSERS.get(type(default), str)(text)
        except ValueError:
            raise ValueError(f"{option} is like {default!r}, and {text!r} is not") from None

    def checked(self, options: Mapping[str, Any]) -> dict[str, Any]:
        """These options as they are stored and sent."""
        return dict(options)

    def check_opening(self, plays: int) -> None:
        """Refuse too long an opening. Here none is, since one that would end the match is shortened."""
