"""Scopa's options, which are the fields of its `Rules`."""

from collections.abc import Mapping
from typing import Any

from arena.game.options import Options
from arena.scopa import Rules
from arena.units import parse_choice, parse_count, parse_switch, within

_LONGEST_OPENING = 24
_CHOICES = {"table_cards": ("0", "4"), "players": ("2", "4")}


class ScopaOptions(Options):
    def values(self) -> dict[str, Any]:
        return {option: value for option, value in Rules(**self._rules.options)._asdict().items() if option != "name"}

    def parse(self, option: str, text: str) -> Any:
        if option == "target":
            return within(parse_count, 1, 1000)(text)
        if option in _CHOICES:
            return int(parse_choice(_CHOICES[option], text))
        return parse_switch(text) if isinstance(getattr(Rules(), option), bool) else parse_count(text)

    def checked(self, options: Mapping[str, Any]) -> dict[str, Any]:
        rules = Rules(**options)
        rules.check()
        return rules.options()

    def check_opening(self, plays: int) -> None:
        if plays > _LONGEST_OPENING:
            raise ValueError(f"an opening in Scopa has at most {_LONGEST_OPENING} plays")
