"""An environment's configuration, and its number of players, as the options of a game."""

from collections.abc import Callable, Mapping
from typing import Any

from arena.adapters.kaggle.episode import SEED_SETTINGS
from arena.adapters.kaggle.kinds import KINDS
from arena.adapters.kaggle.library import library
from arena.adapters.kaggle.rules import PLAYERS, Kaggle, environment_of
from arena.game.options import Options, parse_number
from arena.units import parse_switch

_UNUSED = ("runTimeout", "agentTimeout", "timeout")
"""The limit of a whole episode, which would be no bot's fault, and two that Kaggle calls obsolete."""


def _number(text: str) -> float:
    value = parse_number(text)
    return int(value) if value.is_integer() else value


_PARSERS: dict[str, Callable[[str], Any]] = {"integer": int, "number": _number, "boolean": parse_switch, "string": str}


class KaggleOptions(Options):
    """Checks options by Kaggle's schemas. The rules hold only the chosen ones, so that a heading lists no others."""

    _rules: Kaggle

    def _schemas(self) -> dict[str, Any]:
        """Each option's schema. Bots are told the options, so a seed is among them only where Kaggle tells that too."""
        name = self._rules.short_name
        specification, kind = environment_of(name, ()).specification, KINDS[name]
        left_out = (*_UNUSED, *(() if kind.tells_seed else SEED_SETTINGS))
        players = {"type": "integer", "enum": specification.agents, "default": kind.players}
        schemas = {PLAYERS: players, **specification.configuration}
        return {name: schema for name, schema in schemas.items() if name not in left_out and _type_of(schema)}

    def values(self) -> dict[str, Any]:
        return {name: schema.get("default") for name, schema in self._schemas().items()} | dict(self._rules.options)

    def parse(self, option: str, text: str) -> Any:
        kind = _type_of(self._schemas()[option])
        try:
            return _PARSERS[kind](text)
        except ValueError:
            raise ValueError(f"{option} must be of the type {kind}, and {text!r} is not") from None

    def checked(self, options: Mapping[str, Any]) -> dict[str, Any]:
        schemas, validator = self._schemas(), library("utils").jsonschema.Draft7Validator
        for option, value in options.items():
            if error := next(validator(schemas.get(option, False)).iter_errors(value), None):
                raise ValueError(f"{option}: {error.message}")
        return {option: options[option] for option in schemas if option in options}


def _type_of(schema: Mapping[str, Any]) -> str:
    """Empty for a list or an object, which no option can be."""
    types = schema["type"] if isinstance(schema["type"], list) else [schema["type"]]
    return next((each for each in types if each in _PARSERS), "")
