"""Making a `HostedGame` of an author's class, and refusing one whose attributes make no sense."""

from __future__ import annotations

import inspect
import logging

import msgspec

from arena.game.errors import GameError, guarded
from arena.game.game import Game
from arena.game.hosted import HostedGame, Parts
from arena.game.records import GameRecord
from arena.game.traits import OPTIONAL_METHODS, has_method
from arena.game.values import make_settings_plain

_GAMES_LIMITS = {**dict.fromkeys(("move_time", "time_bank", "start_time"), (int, float)), "memory": (int,)}

log = logging.getLogger(__name__)


def hosted(
    kind: object, origin: str, version: str = "", source: bytes | None = None, parts: Parts | None = None
) -> HostedGame:
    """The `HostedGame` of a game or its class. Raises `GameError` if its attributes make no sense."""
    rules = kind if isinstance(kind, Game) else _instance_of(kind, origin)
    guarded(rules.name, make_settings_plain, rules)
    if rules.ranked_by not in (None, "place", "score"):
        raise GameError(f'`ranked_by` of {rules.name} must be "place" or "score", not {rules.ranked_by!r}')
    game = guarded(rules.name, HostedGame, rules, version, source, 0, parts)
    guarded(game.name, lambda: msgspec.convert(msgspec.to_builtins(game.record()), GameRecord))
    if game.side_count == 1 and not game.is_ranked_by_score:
        raise GameError(f"{game.name} has one side, so it can only be ranked by score")
    if not all(isinstance(value, str | int | float) for value in game.options.values()):
        raise GameError(f"each option of {game.name} must be an int, a float, a bool or a str")
    for limit, value in rules.default_limits.items():
        if limit not in _GAMES_LIMITS or not isinstance(value, _GAMES_LIMITS[limit]) or value < 0:
            raise GameError(
                f"`default_limits` of {game.name} may give move_time, time_bank and start_time in seconds, and memory "
                f"in bytes, not {limit!r}: {value!r}"
            )
    for preset, options in game.presets.items():
        if unknown := options.keys() - game.options.keys() - game.option_values().keys():
            option = min(unknown)
            raise GameError(f"the preset '{preset}' of {game.name} sets '{option}', which is not among its `options`")
    return game


def _instance_of(kind: object, origin: str) -> Game:
    if not (isinstance(kind, type) and issubclass(kind, Game)):
        raise GameError(f"{origin} is not a subclass of arena.game.Game")
    for name, value in vars(Game).items():
        if not name.startswith("_") and callable(getattr(kind, name)) != callable(value):
            raise GameError(f"the arena uses the name `{name}` itself: rename the one in {kind.__name__}")
    for name, arguments in OPTIONAL_METHODS.items():
        if callable(getattr(kind, name, None)) and not has_method(kind, name):
            wanted = ", ".join(("self", *arguments))
            log.warning("The arena will not call %s of %s, because it is not %s(%s)", name, kind.name, name, wanted)
    try:
        if kind.__init__ is not object.__init__:  # Python is slow to work out that one's signature
            inspect.signature(kind).bind()
    except TypeError:
        raise GameError(f"the __init__ of {kind.__name__} gets no arguments: put its settings in `options`") from None
    return guarded(kind.name, kind)
