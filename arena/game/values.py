"""Turning what a game hands to the arena, which may be NumPy's numbers and arrays, into plain values and JSON."""

from typing import Any

import msgspec

from arena.game.errors import GameError

_SETTINGS = {
    *("sides", "has_chance", "is_repeatable", "max_lead", "min_score", "stakes_vary", "plays_are_public"),
    *("max_plays", "default_limits", "options", "presets"),
}


def plain(value: Any) -> Any:
    """`value` with Python's numbers and lists in place of NumPy's, at any depth.

    >>> import numpy
    >>> plain({"cells": numpy.arange(2), "last": (numpy.float32(0.5), numpy.True_)})
    {'cells': [0, 1], 'last': (0.5, True)}
    """
    if type(value) is dict:
        return {plain(key): plain(each) for key, each in value.items()}
    if type(value) in (list, tuple):
        return type(value)(map(plain, value))
    if hasattr(value, "tolist"):  # known by this method, so that NumPy need not be imported
        return plain(from_numpy(value))
    return value


def from_numpy(value: Any) -> Any:
    """For a JSON encoder to call on a value that it does not know."""
    if not hasattr(value, "tolist"):
        raise TypeError(f"JSON has nothing for a value of type {type(value).__name__}")
    converted = value.tolist()
    return float(value) if type(converted) is type(value) else converted  # a long double gives itself


_encode = msgspec.json.Encoder(enc_hook=from_numpy).encode


def json_of(value: object, what: str, game: str) -> bytes:
    """Raises `GameError`, whose message calls the value `what`."""
    try:
        return _encode(value)
    except Exception as error:  # a value's own `tolist` may raise anything
        raise GameError(f"the game {game} is at fault: {what} is not JSON ({type(error).__name__}: {error})") from None


def make_settings_plain(owner: object) -> None:
    """For a game's class or an instance of it, so that no reader of `sides` or `options` has to think of NumPy."""
    for name in _SETTINGS & vars(owner).keys():
        value = vars(owner)[name]
        setattr(owner, name, _plain_property(value) if isinstance(value, property) else plain(value))


def _plain_property(original: property) -> property:
    return original.getter(lambda game: plain(original.__get__(game)))
