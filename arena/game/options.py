"""Reading the options that a user gives a game."""

from collections.abc import Mapping
from typing import Any

from arena.game.game import Game
from arena.units import parse_switch


class Options:
    """By default an option has the type of its default, and any value of that type is good."""

    def __init__(self, rules: Game) -> None:
        self._rules = rules

    def values(self) -> dict[str, Any]:
        """Every option that a user may set, as it stands."""
        return dict(self._rules.options)

    def parse(self, option: str, text: str) -> Any:
        """Raises `ValueError`, as the methods below do."""
        default = type(self._rules).options[option]
        kind = type(default)
        try:
            return parse_switch(text) if kind is bool else kind(text) if kind in (int, float) else text
        except ValueError:
            raise ValueError(f"{option} is like {default!r}, and {text!r} is not") from None

    def checked(self, options: Mapping[str, Any]) -> dict[str, Any]:
        """These options as they are stored and sent."""
        return dict(options)

    def check_opening(self, plays: int) -> None:
        """Any length will do, since an opening that would end the match is shortened."""
